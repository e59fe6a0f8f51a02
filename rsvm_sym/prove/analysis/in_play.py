"""The comparisons, the sums and the subterms that a goal and its facts bring into play."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import FREE, Indeterminate, Polynomial, Product
from rsvm_sym.kernel.terms import IndexType, Term, function, make
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import added_up, surplus
from rsvm_sym.prove.tactics.logic import conjoined, generalise
from rsvm_sym.prove.tactics.networks import at_new_indices


class Comparison(NamedTuple):
    """The theorem says that `value` is at least 0, or is 0, at arbitrary `indices`."""

    indices: tuple[Term, ...]
    theorem: Theorem
    value: Polynomial

    @property
    def is_equation(self) -> bool:
        return self.theorem.conclusion.op == "eq"


def comparisons_in(context: Context, facts: Iterable[Theorem]) -> Iterator[Comparison]:
    for indices, piece in (p for fact in facts for p in at_new_indices(context.session, fact)):
        formula = piece.conclusion
        if formula.op == "not" and formula.args[0].op in ("le", "lt"):
            turned = {"le": "lt", "lt": "le"}[formula.args[0].op]
            formula = make(turned, *formula.args[0].args[::-1])
            piece = context.by_algebra(formula, piece)
        if formula.op in ("le", "lt", "eq"):
            value = context.normaliser.polynomial(surplus(formula))
            if value.constant is None:
                used = tuple(index for index in indices if slot_of(index) in value.slots)
                yield Comparison(used, piece, value)


def is_ground(atom: Indeterminate) -> bool:
    return all(slot.level <= FREE for slot in atom.slots)


def products_of(polynomial: Polynomial) -> list[Product]:
    return [Product(c, dict(monomial)) for monomial, c in polynomial.terms]


class InPlay:
    """A view of the context's facts, and of a goal, at the time when it was made."""

    def __init__(self, context: Context, goal: Term, indices: dict[object, Term]) -> None:
        self.context, self.goal, self._indices = context, goal, indices
        self.normal, self.algebra = context.normaliser.polynomial, context.normaliser.algebra
        self.comparisons = list(comparisons_in(context, context.facts))
        self.formulas = [goal, *(fact.conclusion for fact in context.facts)]
        each = (sorted(self.normal(formula).walk()) for formula in self.formulas)
        self.atoms = list(dict.fromkeys(atom for atoms in each for atom in atoms))
        self.sums = [atom for atom in self.atoms if atom.kind == "sum" and is_ground(atom)]
        self._shapes = {atom.order[1] for atom in self.atoms}

    def indices(self, types: Iterable[IndexType]) -> list[Term]:
        """Arbitrary indices, the same on every call, so that normal forms are shared."""
        found, counts = [], Counter[IndexType]()
        for kind in types:
            counts[kind] += 1
            if (kind, counts[kind]) not in self._indices:
                self._indices[kind, counts[kind]] = self.context.session.fresh("k", kind)
            found.append(self._indices[kind, counts[kind]])
        return found

    def term_of(self, binder: Indeterminate) -> tuple[list[Term], Product]:
        """Arbitrary indices for a sum or a maximum, and its term there."""
        at = self.indices(slot.type for slot in binder.bound)
        return at, self.algebra.factored(self.algebra.instance(binder, [*map(slot_of, at)]))

    def sides(self) -> Iterator[tuple[tuple[Term, ...], Polynomial]]:
        """Each polynomial that the goal or a fact compares with 0, and its arbitrary indices."""
        tests = (a for a in self.normal(self.goal).walk() if a.kind in ("nonneg", "zero"))
        yield from (((), test.args[0]) for test in sorted(filter(is_ground, tests)))
        yield from ((each.indices, each.value) for each in self.comparisons)

    def stated(self, is_wanted: Callable[[Term], bool]) -> list[tuple[list[Term], Term]]:
        """Subterms as they were written, with arbitrary indices for those bound around them."""
        found: dict[Polynomial, tuple[list[Term], Term]] = {}
        for part in (part for formula in self.formulas for part in formula.walk()):
            if is_wanted(part):
                loose = [v for v in part.walk() if v.op == "bound" and v in part.free]
                if all(isinstance(v.type, IndexType) for v in loose):
                    at = self.indices(v.type for v in loose)
                    there = function(loose, part)(*at)
                    found.setdefault(self.normal(there), (at, there))
        return list(found.values())

    def strangers(self, term: Term) -> int:
        """How many of its sums are not yet in play."""
        sums = (atom for atom in self.normal(term).walk() if atom.kind == "sum")
        return sum(atom.order[1] not in self._shapes for atom in sums)

    def summed(self, indices: Sequence[Term], each: Theorem, reason: str) -> list[Theorem]:
        """From 0 ≤ t at arbitrary indices: 0 ≤ Σ t, and then that no term is above the sum."""
        whole, steps = added_up(indices, self.context.because(reason, each))
        self.context.because("added up", whole)
        for step in steps:
            self.context.because("no term is above the sum", step)
        return [whole, generalise(conjoined(*steps), indices)] if indices else [whole]
