"""Equations between arrays, multiplied by the rest of a product in which one of their terms occurs.

From A·B = I this gives Σ x·A·B·y = Σ x·y, and so on, until the goal is linear in such sums.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import Indeterminate, Monomial, Polynomial, Slot
from rsvm_sym.kernel.terms import Term, make, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import added_up, nonneg, scaled, sum_of_zeros, surplus
from rsvm_sym.prove.tactics.logic import instantiate
from rsvm_sym.prove.tactics.networks import (
    Network,
    at_new_indices,
    embeddings,
    fresh_slots,
    ground_atoms,
    network_of,
)
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import product_term, slot_term

MAX_CONTRACTIONS, MAX_FACTORS = 70, 10
MULTIPLIED = "multiplied by the same factor throughout, and added up"


class _Pattern(NamedTuple):
    """One term of an equation: its factors that have an index, summed over the `inner` slots."""

    factors: list[Indeterminate]
    inner: tuple[Slot, ...]


class _Equation(NamedTuple):
    """It holds for all its `slots`. With an identity matrix, it `can_expand` a product."""

    theorem: Theorem
    slots: tuple[Slot, ...]
    patterns: list[_Pattern]
    growing: list[_Pattern]
    can_expand: bool


class Contractions:
    """Each call of `about` gives the facts that earlier ones have not.

    Facts with the `signs` ≤ or < are multiplied only by what is not negative.
    """

    def __init__(
        self,
        context: Context,
        facts: Sequence[Theorem],
        signs: Sequence[str] = ("eq",),
        limit: int = MAX_CONTRACTIONS,
    ) -> None:
        self._context, self._algebra, self._limit = context, context.normaliser.algebra, limit
        pieces = (piece for fact in facts for piece in at_new_indices(context.session, fact))
        self._equations = [
            self._equation(*p) for p in pieces if p[0] and p[1].conclusion.op in signs
        ]
        self._met: set[Indeterminate] = set()
        self._known: set[Polynomial] = set()

    def _equation(self, indices: Sequence[Term], theorem: Theorem) -> _Equation:
        value = self._context.normaliser.polynomial(surplus(theorem.conclusion))
        slots = tuple(slot for slot in map(slot_of, indices) if slot in value.slots)
        patterns = [self._pattern(monomial, frozenset(slots)) for monomial, _ in value.terms]
        tests = [p for p in patterns if [factor.kind for factor in p.factors] == ["zero"]]
        uses = [factor.order[1] for pattern in patterns for factor in pattern.factors]
        # An array that occurs in other terms too would be replaced in them, and so on for ever.
        kept = [
            p
            for p in patterns
            if p.inner or p.factors[1:] or (p.factors and uses.count(p.factors[0].order[1]) == 1)
        ]
        if not kept and len(patterns) == 2 and all(p.factors for p in patterns):
            # One column of an array equals another, and is replaced by it.
            ours, theirs = (p.factors[0].slots for p in patterns)
            kept = patterns[: bool(ours - theirs - set(slots))]
        growing = [p for p in patterns if p.factors and p not in kept and p not in tests]
        can_expand = bool(tests) and len(slots) == 2 and slots[0].type == slots[1].type
        return _Equation(theorem, slots, [p for p in kept if p not in tests], growing, can_expand)

    def _pattern(self, monomial: Monomial, slots: frozenset[Slot]) -> _Pattern:
        networks = [
            network_of(self._context, atom)
            for atom, exponent in monomial
            for _ in range(max(int(exponent), 1) * bool(atom.slots & slots))
        ]
        factors = [
            a
            for n in networks
            for a, e in sorted(n.body.factors.items())
            for _ in range(max(int(e), 1))
        ]
        return _Pattern(factors, tuple(slot for network in networks for slot in network.summed))

    def about(self, formulas: Sequence[Term], *, expanding: bool = False) -> list[Theorem]:
        """With `expanding`, the products of the formulas are also made longer, once."""
        atoms, found = ground_atoms(self._context, formulas), list[Theorem]()
        for atom in (a for a in atoms if expanding and a.kind in ("entry", "apply", "sum")):
            found += self._expansions(atom)
            found += self._matches(network_of(self._context, atom), growing=True)
        atoms += ground_atoms(self._context, (fact.conclusion for fact in found))
        for atom in atoms:
            if atom.kind == "sum" and atom not in self._met:
                self._met.add(atom)
                found += (new := list(self._matches(network_of(self._context, atom))))
                atoms += ground_atoms(self._context, (fact.conclusion for fact in new))
        return found

    def _expansions(self, atom: Indeterminate) -> Iterator[Theorem]:
        for equation in (equation for equation in self._equations if equation.can_expand):
            for slot in sorted(
                (s for s in atom.slots if s.type == equation.slots[0].type), key=repr
            )[:1]:
                (joint,) = fresh_slots(self._context, [slot])
                rest = self._algebra.factored(
                    self._algebra.renamed(Polynomial.single(atom), {slot: joint})
                )
                for images in ((slot, joint), (joint, slot)):
                    mapping = dict(zip(equation.slots, images, strict=True))
                    yield from self._contracted(equation, mapping, Network(rest, (joint,)))

    def _matches(self, target: Network, *, growing: bool = False) -> Iterator[Theorem]:
        for equation in self._equations if sum(target.body.factors.values()) <= MAX_FACTORS else ():
            for factors, inner in equation.growing if growing else equation.patterns:
                movable = frozenset((*equation.slots, *inner))
                for mapping, rest in embeddings(self._algebra, factors, movable, target.body, {}):
                    used = {mapping.get(slot) for slot in inner}
                    outside = {
                        *map(mapping.get, equation.slots),
                        *(s for a in rest.factors for s in a.slots),
                    }
                    is_apart = len(used) == len(inner) and used.isdisjoint(outside)
                    if is_apart and used <= {*target.summed} and None not in outside:
                        summed = tuple(slot for slot in target.summed if slot not in used)
                        yield from self._contracted(equation, mapping, Network(rest, summed))

    def _contracted(
        self, equation: _Equation, mapping: Mapping[Slot, Slot], rest: Network
    ) -> Iterator[Theorem]:
        if len(self._known) >= self._limit:
            return
        context, weight = self._context, product_term(rest.body)
        each = instantiate(
            equation.theorem, {slot_term(s): slot_term(mapping[s]) for s in equation.slots}
        )
        indices = [*map(slot_term, rest.summed)]
        sign = "eq" if each.conclusion.op == "eq" else "le"
        form = context.normaliser.polynomial(
            make(sign, 0, total(indices, weight * surplus(each.conclusion)))
        )
        if not form.atom or form in self._known or not (sign == "eq" or rest.body.known.is_nonneg):
            return
        self._known.add(form)
        if sign == "eq":
            whole = sum_of_zeros(
                context, indices, context.equal_under(lambda side: weight * side, each)
            )
        else:
            weak = context.deduce(make("le", *each.conclusion.args), [each], QUICK_EFFORT)
            whole = added_up(indices, scaled(weak, nonneg(context, weight)))[0]
        yield context.because(MULTIPLIED, whole)
