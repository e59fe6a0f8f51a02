"""Goals about sums, one term at a time."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from rsvm_sym.kernel.definitions import entrywise
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import NOTHING, Polynomial, Product
from rsvm_sym.kernel.ring import MINUS, positive_part
from rsvm_sym.kernel.terms import TRUE, IndexType, Term, make, substitute, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.cancellation import factor_of
from rsvm_sym.prove.analysis.in_play import InPlay, comparisons_in, is_ground, products_of
from rsvm_sym.prove.analysis.inner_products import between_sums
from rsvm_sym.prove.analysis.screen import SmallInstances, seems_false
from rsvm_sym.prove.analysis.shares import opened, shares, summed_axes
from rsvm_sym.prove.analysis.tangents import (
    scalar_tangents,
)
from rsvm_sym.prove.tactics.atom_facts import bound_at
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.elimination import times
from rsvm_sym.prove.tactics.inequalities import nonneg, note_sums_of_squares, sum_of_zeros, surplus
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    generalise,
    specialise,
)
from rsvm_sym.prove.tactics.networks import at_new_indices
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT, Stalled
from rsvm_sym.prove.tactics.spelling import (
    body_term,
    polynomial_term,
    product_term,
    slot_term,
)

MAX_SQUEEZED = 8
# What a question on which z3 stalls costs, in ordinary ones.
STALL = 25
_TERM_BY_TERM = "term by term"


def outright(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    context.session.spend()
    try:
        return context.deduce(goal, facts, QUICK_EFFORT)
    except Stuck:
        return None
    except Stalled:
        context.session.spend(STALL)
        return None


class Termwise(ABC):
    """`depth` is how often a term of a sum may be analysed in turn."""

    def __init__(self, context: Context, depth: int) -> None:
        self._context, self._depth = context, depth
        self._normal, self._algebra = context.normaliser.polynomial, context.normaliser.algebra
        self._indices: dict[object, Term] = {}
        self._stated = list(context.facts)
        self._tried: set[tuple[Polynomial, bool]] = set()
        self._rests: set[tuple[Polynomial, int]] = set()

    def _play(self, goal: Term) -> InPlay:
        return InPlay(self._context, goal, self._indices)

    @abstractmethod
    def _analysed(self, context: Context, goal: Term) -> Theorem: ...

    @abstractmethod
    def _briefly(self, context: Context, goal: Term) -> Theorem: ...

    def _term(self, goal: Term, *, is_thorough: bool) -> Theorem | None:
        """One term of a sum, from the facts that were stated. It may need analysis in turn."""
        form, inner = self._normal(goal), self._context.only(self._stated)
        kinds = {atom.kind for atom in form.walk()}
        is_deep = bool(
            self._depth
            and ("sum" in kinds if is_thorough else kinds & {"exp", "log"} and "sum" not in kinds)
        )
        if (form, is_deep) in self._tried or (is_thorough and not is_deep):
            return None
        self._tried.add((form, is_deep))
        if not is_thorough and seems_false(form, self._about(form)):
            return None
        if not is_deep:
            return outright(inner, goal, inner.facts)
        note_sums_of_squares(inner, goal)
        with suppress(Stuck):
            return self._analysed(inner, goal)
        return None

    def _fails_often(self, goal: Term) -> bool:
        """On instances that meet all the facts. That says nothing if those are few."""
        form = self._normal(goal)
        if (kinds := {atom.kind for atom in form.walk()}) & {
            "apply",
            "support",
        } or "sum" not in kinds:
            return False
        facts = [*(self._normal(fact.conclusion) for fact in self._stated), *self._absorbed]
        with np.errstate(all="ignore"):
            fails = self._instances.at_some_indices(form) == 0
            for fact in facts:
                fails &= self._instances.meeting(fact)
        return bool((fails & self._instances.is_possible).sum() > 2)

    @cached_property
    def _absorbed(self) -> list[Polynomial]:
        """The bounds that the normal form knows, and so takes for true on any instance."""
        known = comparisons_in(self._context, self._context.signed)
        bounds = (c.value for c in known if not (c.is_equation or c.value.known.is_nonneg))
        return [value for value in dict.fromkeys(bounds) if not value.height]

    @cached_property
    def _instances(self) -> SmallInstances:
        return SmallInstances(self._algebra, 2, 0)

    def _about(self, form: Polynomial) -> Iterator[Polynomial]:
        """The stated facts that share an atom with a formula and add no sum, at its indices."""
        atoms, context = set(form.walk()), self._context
        stated = (atom for fact in self._stated for atom in self._normal(fact.conclusion).walk())
        tops = (Polynomial.single(atom) for atom in stated if atom.kind == "largest")
        atoms.update(atom for top in tops for atom in top.walk())
        slots = sorted((slot for slot in form.slots if slot.is_index), key=repr)
        for atom, slot in itertools.product(sorted(filter(is_ground, atoms)), slots):
            if atom.bound[:1] and atom.bound[0].type == slot.type and not atom.bound[1:]:
                signs = context.session.chained(context.signed)
                if bound := bound_at(atom, (slot_term(slot),), signs):
                    yield self._normal(bound.conclusion)
        pieces = (p for fact in self._stated for p in at_new_indices(context.session, fact))
        for indices, piece in sorted(pieces, key=lambda pair: not pair[0]):
            for at in itertools.product(*([s for s in slots if s.type == i.type] for i in indices)):
                fact = self._algebra.renamed(
                    self._normal(piece.conclusion),
                    dict(zip(map(slot_of, indices), at, strict=True)),
                )
                if all(atom in atoms for atom in fact.walk() if atom.bound and not indices):
                    yield fact

    def _summed(
        self, side: Polynomial, sign: str, *, is_thorough: bool = False
    ) -> Iterator[list[Theorem]]:
        """That the side's sums are 0 or at least 0, since each term is."""
        play = InPlay(self._context.only(()), TRUE, self._indices)
        for types in summed_axes(side)[:3]:
            at = play.indices(types)
            for term in shares(self._context, side, at):
                if self._fails_often(make(sign, 0, term)):
                    continue
                if each := self._term(make(sign, 0, term), is_thorough=is_thorough):
                    if sign == "eq":
                        yield [
                            self._context.because(
                                "added up",
                                sum_of_zeros(
                                    self._context, at, self._context.because(_TERM_BY_TERM, each)
                                ),
                            )
                        ]
                    else:
                        yield play.summed(at, each, _TERM_BY_TERM)

    def _term_by_term(self, goal: Term, *, is_thorough: bool = False) -> Theorem | None:
        if goal.op not in ("le", "lt", "eq"):
            return None
        side, sign = self._normal(surplus(goal)), "eq" if goal.op == "eq" else "le"
        for form in (side, *self._other_forms(side)):
            for lemmas in self._summed(form, sign, is_thorough=is_thorough):
                facts = [*self._context.facts, *lemmas]
                tangents = scalar_tangents(
                    InPlay(self._context.only(lemmas[:1]), goal, self._indices)
                )
                if found := outright(self._context, goal, facts) or (
                    tangents and outright(self._context, goal, [*facts, *tangents])
                ):
                    return found
        return None

    def _other_forms(self, side: Polynomial) -> Iterator[Polynomial]:
        """The comparison with no sum below a fraction bar, or squared, or exponentiated."""
        algebra, terms = self._algebra, products_of(side)
        divisors = {
            a: e
            for t in terms
            for a, e in t.factors.items()
            if e < 0 and (a.height or a.kind == "group")
        }
        for factor in (algebra.power(Product(s, divisors), -1) for s in (1, -1) if divisors):
            if factor.known.is_positive or self._is_positive(factor):
                yield times(algebra, factor, side)
                break
        if any(
            e % 1
            for term in terms
            for atom, e in term.factors.items()
            if atom.kind in ("sum", "group")
        ):
            above = algebra.add(term for term in terms if term.coefficient > 0)
            below = algebra.add(term for term in terms if term.coefficient < 0)
            yield algebra.expanded(above * above) - algebra.expanded(below * below)
        for log in [atom for atom in side.atoms if atom.kind == "log"][:1]:
            scale, _ = positive_part(factor_of(algebra, side, log))
            unit = algebra.power(Product(1, scale.factors), -1)
            ratio = algebra.exp(times(algebra, unit, side))
            top, bottom = (
                {a: s * e for a, e in ratio.factors.items() if s * e > 0} for s in (1, -1)
            )
            yield algebra.expanded(Product(ratio.coefficient, top)) - algebra.expanded(
                Product(1, bottom)
            )

    def _squares(self, goal: Term) -> list[Theorem]:
        """An equation at an index holds if the sum of the squares of its misses is 0."""
        at, miss = self._at_any_index(goal)
        play = self._play(goal)
        return play.summed(at, nonneg(self._context, miss**2), "a square") if at else []

    def _at_any_index(self, goal: Term) -> tuple[list[Term], Term]:
        own = [v for v in goal.walk() if v.op == "variable" and isinstance(v.type, IndexType)]
        if goal.op != "eq":
            return [], goal
        at = self._play(goal).indices(v.type for v in own)
        return at, substitute(surplus(goal), dict(zip(own, at, strict=True)))

    def _without_roots(self, goal: Term) -> Term | None:
        """The same comparison of squares, if it is one of two lengths."""
        terms = products_of(self._normal(surplus(goal))) if goal.op in ("le", "eq") else []
        has_a_root = any(
            e % 1 and atom.kind in ("sum", "group") for t in terms for atom, e in t.factors.items()
        )
        if len(terms) != 2 or not has_a_root:
            return None
        low, high = sorted(terms, key=lambda term: term.coefficient)
        if not ((MINUS * low).known.is_nonneg and high.known.is_nonneg):
            return None
        return make(goal.op, *(polynomial_term(self._algebra.expanded(t * t)) for t in (low, high)))

    def _is_positive(self, factor: Product) -> bool:
        goal = product_term(factor) > 0
        if all(fact.conclusion is not goal for fact in self._stated):
            if (sign := outright(self._context, goal, self._stated)) is None:
                return False
            self._stated.append(self._context.add(sign))
        return True

    def _without_squares(self, goal: Term) -> Theorem | None:
        """Of sums over two axes, the quadratic form along one is dropped."""
        side = self._normal(surplus(goal)) if goal.op == "le" else NOTHING
        axes = [types for types in summed_axes(side) if not types[1:]]
        play = InPlay(self._context.only(()), TRUE, self._indices)
        for at in map(play.indices, axes if axes[1:] else ()):
            terms = products_of(opened(self._algebra, side, at)[0])
            moving = [t.split([slot_of(at[0])])[1].factors for t in terms]
            squared = {atom for factors in moving if [*factors.values()] == [2] for atom in factors}
            kept = (t for t, own in zip(terms, moving, strict=True) if own.keys() <= squared)
            form = product_term(self._algebra.add(kept))
            rest = side - self._normal(total(at, form))
            if squared and rest.terms and (each := self._term(form >= 0, is_thorough=False)):
                with suppress(Stuck):
                    inner = self._context.only(self._stated)
                    shown = self._briefly(inner, polynomial_term(rest) >= 0)
                    dropped = play.summed(at, each, "a sum of squares")[0]
                    return outright(self._context, goal, [dropped, shown])
        return None

    def _below_a_product(self, play: InPlay) -> Iterator[Theorem]:
        """For Σ u · Σ v in the goal: Cauchy and Schwarz, and the sums that are below Σ √(uv)."""
        side = self._normal(surplus(play.goal)) if play.goal.op in ("le", "lt") else NOTHING
        single = [a for a in side.atoms if a in play.sums and not a.bound[1:]]
        signed = [a for a in single if a.args[0].known.is_nonneg]
        for u, v in itertools.combinations(signed, 2):
            if u.bound == v.bound and any({u, v} <= {*t.factors} for t in products_of(side)):
                at, bodies = play.indices([u.bound[0].type]), (body_term(u), body_term(v))
                mean = entrywise(lambda a, b: (a * b) ** Fraction(1, 2), *bodies)
                yield between_sums(self._context, *bodies, mean)
                for w in (w for w in single if w.bound == u.bound and w not in (u, v)):
                    for term in (body_term(w)(*at), -body_term(w)(*at)):
                        if each := self._term(mean(*at) - term >= 0, is_thorough=False):
                            yield play.summed(at, each, _TERM_BY_TERM)[0]

    def _squeezed(self, play: InPlay) -> Iterator[Theorem]:
        """A sum that is at most 0, of terms that are not negative, has all its terms 0."""
        sides = (
            (each, each.value.scaled(sign))
            for each in play.comparisons
            for sign in ((-1, 1) if each.is_equation else (-1,))
            if not each.indices and each.value.terms[1:] and summed_axes(each.value)
        )
        for known, side in itertools.islice(sides, MAX_SQUEEZED):
            for _, steps in self._summed(side, "le"):
                at = self._context.session.fresh_for(steps.conclusion.args[0])
                each = specialise(steps, at)
                term = each.conclusion.args[0].args[0]
                if zero := outright(self._context, term <= 0, [each, known.theorem]):
                    yield (
                        generalise(
                            self._context.because(
                                "the terms add up to 0, and none is negative", zero
                            ),
                            at,
                        )
                    )
                    break
