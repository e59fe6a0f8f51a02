"""Inequalities and equations between sums, norms, exponentials and logarithms.

The lemmas that the goal's own terms suggest are added in stages, and z3 is asked after each. A goal
about sums is then taken term by term, alone or less multiples of what is known.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial, Product
from rsvm_sym.kernel.ring import MINUS
from rsvm_sym.kernel.terms import TRUE, IndexType, Term, make, substitute, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.cancellation import factor_of, remainders
from rsvm_sym.prove.analysis.in_play import InPlay, comparisons_in, products_of
from rsvm_sym.prove.analysis.inner_products import (
    cauchy_schwarz,
    entry_bounds,
    hoelder,
    supporting_planes,
)
from rsvm_sym.prove.analysis.screen import seems_false
from rsvm_sym.prove.analysis.shares import shares, summed_axes
from rsvm_sym.prove.analysis.solved_arrays import solved_arrays, with_it_put_in
from rsvm_sym.prove.analysis.tangents import scalar_tangents, summed_tangents
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.contractions import Contractions
from rsvm_sym.prove.tactics.inequalities import nonneg, note_sums_of_squares, sum_of_zeros, surplus
from rsvm_sym.prove.tactics.logic import Stuck, assume, discharge, generalise, parts, specialise
from rsvm_sym.prove.tactics.networks import at_new_indices
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT, Stalled
from rsvm_sym.prove.tactics.spelling import atom_term, body_term, polynomial_term, product_term

MAX_CONTRACTIONS, MAX_REMAINDERS, MAX_SOLVED, MAX_SQUEEZED = 32, 80, 2, 8
# What a question on which z3 stalls costs, in ordinary ones.
STALL, MAX_QUESTIONS_A_GOAL = 25, 40
_TERM_BY_TERM = "term by term"


def by_analysis(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    """For `Context.last_resort`."""
    inner = context.only(p for fact in facts for p in parts(fact) if _is_of_numbers(p.conclusion))
    inner.last_resort = None
    with suppress(Stuck, Stalled):
        return inner.deduce(goal, facts, QUICK_EFFORT)
    if goal.op in ("or", "implies") and goal.args:
        *others, last = goal.args
        denied = (
            others if goal.op == "implies" else [p.args[0] if p.op == "not" else ~p for p in others]
        )
        premise = make("and", *denied)
        supposed = context.only([*facts, context.because("suppose", assume(premise))])
        supposed.note_signs(goal)
        return context.by_algebra(goal, discharge(supposed.deduce(last), premise))
    _learn_signs(inner)
    return inner.closed(_with_arrays_put_in(inner, goal), context)


def _is_of_numbers(formula: Term) -> bool:
    return formula.op != "call" or formula.label.name not in ("optimal", "feasible", "multipliers")


def _learn_signs(context: Context) -> None:
    """An entry that is known not to be negative can weight an inequality."""
    found = (
        generalise(each.theorem, [v for v in own if v in each.theorem.conclusion.free])
        for fact in context.facts
        for own, _ in at_new_indices(context.session, fact)[:1]
        for each in comparisons_in(context, [fact])
        if each.value.atom and each.value.atom.kind == "entry" and not each.is_equation
        if not each.value.known.is_nonneg and {*each.indices} <= {*own}
    )
    context.learn(*found)


def _with_arrays_put_in(context: Context, goal: Term) -> Theorem:
    solved = solved_arrays(context)[:MAX_SOLVED]
    routes = [partial(with_it_put_in, context, goal, *pair, _analysed) for pair in solved]
    routes.insert(
        int(bool(solved) and solved[0][0] in goal.free), partial(_analysed, context, goal)
    )
    for route in routes[:-1]:
        with suppress(Stuck):
            return route()
    return routes[-1]()


def _analysed(context: Context, goal: Term, depth: int = 1) -> Theorem:
    inner = context.branch()
    with context.session.at_most(MAX_QUESTIONS_A_GOAL):
        return inner.closed(_Analysis(inner, depth).proof(goal), context)


def _outright(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    context.session.spend()
    try:
        return context.deduce(goal, facts, QUICK_EFFORT)
    except Stuck:
        return None
    except Stalled:
        context.session.spend(STALL)
        return None


class _Analysis:
    """`depth` is how often a term of a sum may be analysed in turn."""

    def __init__(self, context: Context, depth: int) -> None:
        self._context, self._depth = context, depth
        self._normal, self._algebra = context.normaliser.polynomial, context.normaliser.algebra
        self._indices: dict[object, Term] = {}
        self._stated = list(context.facts)
        self._tried: set[Polynomial] = set()

    def _play(self, goal: Term) -> InPlay:
        return InPlay(self._context, goal, self._indices)

    def _with(self, goal: Term, lemmas: Iterable[Theorem], *, keep: bool = True) -> Theorem | None:
        """The goal from the stated facts and these lemmas, if one is new."""
        known = {self._normal(fact.conclusion) for fact in self._context.facts}
        forms = {self._normal(lemma.conclusion): lemma for lemma in lemmas}
        new = [lemma for form, lemma in forms.items() if form.atom and form not in known]
        self._context.facts += new * keep
        return _outright(self._context, goal, [*self._stated, *new]) if new else None

    def proof(self, goal: Term) -> Theorem:
        if found := next(filter(None, self._stages(goal)), None):
            return found
        raise Stuck("no bound on its terms shows it")

    def _stages(self, goal: Term) -> Iterator[Theorem | None]:
        context = self._context
        yield _outright(context, goal, context.facts)
        yield self._term_by_term(goal)
        yield self._with(goal, supporting_planes(self._play(goal)))
        context.facts += entry_bounds(self._play(goal))
        self._stated, play = list(context.facts), self._play(goal)
        yield self._with(goal, self._squares(goal), keep=False)
        yield self._with(goal, summed_tangents(play))
        yield self._with(goal, [*cauchy_schwarz(play), *hoelder(play)])
        if tangents := scalar_tangents(play):
            yield _outright(context, goal, [*context.facts, *tangents])
        if not self._depth:
            return
        if squeezed := list(self._squeezed(play)):
            self._tried.clear()
            yield self._with(goal, squeezed)
            self._stated += squeezed
            yield self._term_by_term(goal)
        products = Contractions(context, self._stated, ("eq", "le", "lt"), MAX_CONTRACTIONS)
        formulas = [goal, *(fact.conclusion for fact in self._stated)]
        yield self._with(goal, products.about(formulas))
        yield _outright(context, goal, [*context.facts, *self._squares(goal)])
        yield self._by_cancelling(goal)

    def _squares(self, goal: Term) -> list[Theorem]:
        """An equation at an index holds if the sum of the squares of its misses is 0."""
        at, miss = self._at_any_index(goal)
        play = self._play(goal)
        return play.summed(at, nonneg(self._context, miss**2), "a square") if at else []

    def _at_any_index(self, goal: Term) -> tuple[list[Term], Term]:
        if goal.op != "eq":
            return [], goal
        own = [v for v in goal.walk() if v.op == "variable" and isinstance(v.type, IndexType)]
        at = self._play(goal).indices(v.type for v in own)
        return at, substitute(surplus(goal), dict(zip(own, at, strict=True)))

    def _term(self, goal: Term, *, is_thorough: bool) -> Theorem | None:
        """One term of a sum, from the facts that were stated."""
        form = self._normal(goal)
        if form in self._tried:
            return None
        self._tried.add(form)
        inner, opaque = (
            self._context.only(self._stated),
            [a for a in form.walk() if a.bound or a.kind == "apply"],
        )
        if not (opaque and is_thorough) and seems_false(form, self._about(form)):
            return None
        if (
            is_thorough
            and self._depth
            and any(a.kind in ("sum", "exp", "log") for a in form.walk())
        ):
            note_sums_of_squares(inner, goal)
            with suppress(Stuck):
                return _analysed(inner, goal, self._depth - 1)
            return None
        return _outright(inner, goal, inner.facts)

    def _about(self, form: Polynomial) -> Iterator[Polynomial]:
        """The stated facts that share an atom with a formula and add no sum, at its indices."""
        atoms, context = set(form.walk()), self._context
        slots = sorted((slot for slot in form.slots if slot.is_index), key=repr)
        for indices, piece in (
            p for fact in self._stated for p in at_new_indices(context.session, fact)
        ):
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

    def _term_by_term(self, goal: Term) -> Theorem | None:
        if goal.op not in ("le", "lt", "eq"):
            return None
        side, sign = self._normal(surplus(goal)), "eq" if goal.op == "eq" else "le"
        for form in (side, *self._other_forms(side)):
            for lemmas in self._summed(form, sign, is_thorough=True):
                facts = [*self._context.facts, *lemmas]
                tangents = scalar_tangents(
                    InPlay(self._context.only(lemmas[:1]), goal, self._indices)
                )
                if found := _outright(self._context, goal, facts) or (
                    tangents and _outright(self._context, goal, [*facts, *tangents])
                ):
                    return found
        return None

    def _other_forms(self, side: Polynomial) -> Iterator[Polynomial]:
        """The comparison with both sides squared, or exponentiated."""
        algebra, terms = self._algebra, products_of(side)
        if any(
            e % 1
            for term in terms
            for atom, e in term.factors.items()
            if atom.kind in ("sum", "group")
        ):
            above = algebra.add(term for term in terms if term.coefficient > 0)
            below = algebra.add(term for term in terms if term.coefficient < 0)
            yield algebra.expanded(above * above) - algebra.expanded(below * below)
        if any(atom.kind == "log" for atom in side.atoms):
            ratio = algebra.exp(side)
            above, below = (
                {a: s * e for a, e in ratio.factors.items() if s * e > 0} for s in (1, -1)
            )
            yield algebra.expanded(Product(ratio.coefficient, above)) - algebra.expanded(
                Product(1, below)
            )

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
                if zero := _outright(self._context, term <= 0, [each, known.theorem]):
                    yield (
                        generalise(
                            self._context.because(
                                "the terms add up to 0, and none is negative", zero
                            ),
                            at,
                        )
                    )
                    break

    def _by_cancelling(self, goal: Term) -> Theorem | None:
        context = self._context
        if goal.op == "eq":
            at, miss = self._at_any_index(goal)
            if at and (small := self._inequality(total(at, miss**2) <= 0)):
                return _outright(context, goal, [small, *self._squares(goal)])
            low, high = goal.args
            if (first := self._inequality(low <= high)) and (
                second := self._inequality(high <= low)
            ):
                return _outright(context, goal, [first, second])
        return self._inequality(goal) if goal.op in ("le", "lt") else None

    def _inequality(self, goal: Term) -> Theorem | None:
        context, side = self._context, self._normal(surplus(goal))
        if found := _outright(context, goal, context.facts) or self._term_by_term(goal):
            return found
        if branches := self._branches(side):
            shown = list(itertools.takewhile(bool, (self._branch(*each) for each in branches)))
            return _outright(context, goal, shown) if len(shown) == len(branches) else None
        known = [each for each in self._play(goal).comparisons if not each.indices]
        known += comparisons_in(context, self._below_maxima(side))
        rests = (
            r
            for r in remainders(self._algebra, side, known)
            if not any(a.kind == "apply" for a in r[0].atoms)
        )
        for rest, used in itertools.islice(rests, MAX_REMAINDERS):
            for lemmas in self._summed(rest, "le") if rest.constant is None else [[]]:
                facts = [*lemmas, *(each.theorem for each in used)]
                if found := _outright(context, goal, facts) or _outright(
                    context, goal, [*facts, *self._stated]
                ):
                    return found
        return None

    def _pieces(self, atom: Indeterminate) -> list[Polynomial]:
        return [atom.args[0], atom.args[0].scaled(-1)] if atom.kind == "abs" else list(atom.args)

    def _kinks(self, side: Polynomial) -> Iterator[tuple[Indeterminate, Product]]:
        for atom in side.atoms:
            if atom.kind in ("abs", "max", "largest") and any(
                a.kind == "sum" for arg in atom.args for a in arg.walk()
            ):
                yield atom, factor_of(self._algebra, side, atom)

    def _below_maxima(self, side: Polynomial) -> Iterator[Theorem]:
        for atom, _ in self._kinks(side):
            for piece in self._pieces(atom) if atom.kind != "largest" else ():
                yield self._context.deduce(
                    polynomial_term(piece) <= atom_term(atom), (), QUICK_EFFORT
                )

    def _branches(self, side: Polynomial) -> list[tuple[list[Term], Term]]:
        """A maximum of sums is at most a bound if each of them is."""
        for atom, factor in self._kinks(side):
            if factor.coefficient and (MINUS * factor).known.is_nonneg:
                rest = polynomial_term(side) - product_term(factor) * atom_term(atom)
                if atom.kind != "largest":
                    return [
                        ([], rest + product_term(factor) * polynomial_term(p) >= 0)
                        for p in self._pieces(atom)
                    ]
                index = self._context.session.fresh("i", atom.bound[0].type)
                return [([index], rest + product_term(factor) * body_term(atom)(index) >= 0)]
        return []

    def _branch(self, indices: list[Term], goal: Term) -> Theorem | None:
        with suppress(Stuck):
            each = _analysed(self._context.only(self._stated), goal, self._depth)
            return generalise(self._context.because("one case of the maximum", each), indices)
        return None
