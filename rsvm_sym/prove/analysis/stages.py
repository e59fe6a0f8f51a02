"""Inequalities and equations between sums, norms, exponentials and logarithms.

The lemmas that the goal's own terms suggest are added in stages, and z3 is asked after each. A goal
about sums is then taken term by term, alone or less multiples of what is known.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial

from rsvm_sym.kernel.algebra import conjuncts
from rsvm_sym.kernel.polynomials import NOTHING, Polynomial
from rsvm_sym.kernel.ring import alone
from rsvm_sym.kernel.terms import Term, make, number, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.cancellation import factor_of, remainders
from rsvm_sym.prove.analysis.combining import Combining
from rsvm_sym.prove.analysis.in_play import InPlay, comparisons_in
from rsvm_sym.prove.analysis.index_facts import (
    at_the_goals_indices,
    triangle_inequalities,
    typical_terms,
)
from rsvm_sym.prove.analysis.inner_products import (
    at_each_index,
    between_roots,
    cauchy_schwarz,
    definite_forms,
    entry_bounds,
    hoelder,
    supporting_planes,
)
from rsvm_sym.prove.analysis.lengths import by_a_dual_unit_vector, by_lengths
from rsvm_sym.prove.analysis.monotonicity import by_derivatives
from rsvm_sym.prove.analysis.shares import complements
from rsvm_sym.prove.analysis.solved_arrays import solved_arrays, with_it_put_in
from rsvm_sym.prove.analysis.tangents import (
    finer_bounds,
    scalar_tangents,
    split_logarithms,
    summed_tangents,
)
from rsvm_sym.prove.analysis.telescopes import by_telescoping
from rsvm_sym.prove.analysis.termwise import outright
from rsvm_sym.prove.analysis.weighted_facts import weighted_sums
from rsvm_sym.prove.tactics.context import Context, Tactic, deducing
from rsvm_sym.prove.tactics.contractions import Contractions
from rsvm_sym.prove.tactics.inequalities import surplus
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    by_axiom,
    discharge,
    generalise,
    parts,
)
from rsvm_sym.prove.tactics.networks import at_new_indices
from rsvm_sym.prove.tactics.replacement import replaced
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT, Stalled
from rsvm_sym.prove.tactics.spelling import (
    atom_term,
    polynomial_term,
)

MAX_CONTRACTIONS, MAX_REMAINDERS, MAX_SOLVED, MAX_POWERS = 32, 80, 2, 3
MAX_QUESTIONS_A_GOAL, MAX_BRIEF_LEMMAS = 40, 6


def by_analysis(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    """For `Context.last_resort`."""
    return _opened(_with_arrays_put_in, context, goal, facts)


def by_fitted_weights(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    """For `Context.last_resort` too. It gives up much sooner."""
    return _opened(_fitted, context, goal, facts)


def by_squeezing(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    """For `Context.last_resort`, where the last fact is that a sum of gaps is at most 0."""
    return _opened(lambda inner, each: _Analysis(inner, 1).squeezed(each), context, goal, facts)


def _fitted(context: Context, goal: Term) -> Theorem:
    with context.session.at_most(MAX_QUESTIONS_A_GOAL):
        if found := _Analysis(context, 1).fitted_in_each_case(goal):
            return found
    raise Stuck("no weights were found for what is known")


def _opened(tactic: Tactic, context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    inner = context.only(p for fact in facts for p in parts(fact) if _is_of_numbers(p.conclusion))
    inner.last_resort = None
    has_failed = any(
        goal is other and found for (other, _), found in context.session.failures.items()
    )
    with suppress(Stuck, Stalled):
        if not (has_failed and tactic is _fitted and any(part.op == "sum" for part in goal.walk())):
            return inner.deduce(goal, facts, QUICK_EFFORT)
    if goal.op == "call" and goal.label.name == "semidefinite":
        return context.only(facts).folded(goal, deducing)
    if goal.op in ("or", "implies") and goal.args:
        *others, last = goal.args
        denied = (
            others if goal.op == "implies" else [p.args[0] if p.op == "not" else ~p for p in others]
        )
        premise = make("and", *denied)
        supposed = context.only([*facts, context.because("suppose", assume(premise))])
        supposed.note_signs(goal)
        return context.by_algebra(goal, discharge(supposed.deduce(last), premise))
    inner.has_fallbacks = False
    inner.facts = [
        piece for fact in inner.facts for piece in _without_evident_premises(inner, fact)
    ]
    _learn_signs(inner)
    return inner.closed(tactic(inner, goal), context)


@contextmanager
def analysing(context: Context) -> Iterator[None]:
    before, context.last_resort = context.last_resort, by_analysis
    try:
        yield
    finally:
        context.last_resort = before


def _is_of_numbers(formula: Term) -> bool:
    return formula.op != "call" or formula.label.name not in ("optimal", "feasible", "multipliers")


def _without_evident_premises(context: Context, fact: Theorem) -> list[Theorem]:
    if fact.conclusion.op != "implies":
        return [fact]
    pieces = conjuncts(context.normaliser.polynomial(fact.conclusion.args[0]))
    known = (conjuncts(context.normaliser.polynomial(f.conclusion)) for f in context.facts)
    is_met = not pieces or set(pieces) <= set(itertools.chain(*known))
    return parts(context.apply(fact)) if is_met else [fact]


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


class _Analysis(Combining):
    def _analysed(self, context: Context, goal: Term) -> Theorem:
        return _analysed(context, goal, self._depth - 1)

    def _briefly(self, context: Context, goal: Term) -> Theorem:
        inner = context.branch()
        return inner.closed(_Analysis(inner, self._depth).proof(goal, is_brief=True), context)

    def _with(self, goal: Term, lemmas: Iterable[Theorem], *, keep: bool = True) -> Theorem | None:
        """The goal from the stated facts and these lemmas, if one is new."""
        known = {self._normal(fact.conclusion) for fact in self._context.facts}
        forms = {self._normal(lemma.conclusion): lemma for lemma in lemmas}
        new = [lemma for form, lemma in forms.items() if form.atom and form not in known]
        self._context.facts += new * keep
        return outright(self._context, goal, [*self._stated, *new]) if new else None

    def proof(self, goal: Term, *, is_brief: bool = False) -> Theorem:
        if found := next(
            filter(None, (self._few_stages if is_brief else self._stages)(goal)), None
        ):
            return found
        raise Stuck("no bound on its terms shows it")

    def fitted_in_each_case(self, goal: Term) -> Theorem | None:
        side = self._normal(surplus(goal)) if goal.op in ("le", "lt") else NOTHING
        found = by_lengths(self._play(goal)) or by_a_dual_unit_vector(self._play(goal), _fitted)
        if not found and any(atom.kind == "largest" for atom in side.atoms):
            found = self._with(goal, typical_terms(self._play(goal)), keep=False)
        return found or self.fitted(goal) or self._by_branches(goal, side)

    def squeezed(self, goal: Term) -> Theorem:
        sums = [
            f for f in self._stated if f.conclusion.op == "le" and self._normal(f.conclusion).height
        ]
        self._stated = [fact for fact in self._stated if fact not in sums]
        play = InPlay(self._context.only(sums[-1:]), goal, self._indices)
        if not (zeros := list(self._squeezed(play))):
            raise Stuck("no term is shown to be 0")
        at = at_the_goals_indices(self._context, goal, zeros, of_sums=False)
        return _analysed(self._context.only([*self._stated, *at]), goal, 0)

    def _few_stages(self, goal: Term) -> Iterator[Theorem | None]:
        """For the rest of a fit, which may only seem to hold."""
        side = self._normal(surplus(goal))
        yield outright(self._context, goal, ()) if side.constant is not None else None
        self._context.facts += entry_bounds(self._play(goal))
        self._stated = list(self._context.facts)
        yield self._by_branches(goal, side)
        yield self._term_by_term(goal)
        yield self._without_squares(goal)
        if self._depth and any(self._without_roots(fact.conclusion) for fact in self._stated):
            yield _Analysis(self._context, 0).fitted(goal)
        play = self._play(goal)
        self._context.facts += (bounds := list(hoelder(play)))
        yield self._less_what_is_known(goal) if bounds else None
        lemmas = [*cauchy_schwarz(play), *at_each_index(play)]
        yield outright(self._context, goal, [*self._context.facts, *lemmas[:MAX_BRIEF_LEMMAS]])

    def _stages(self, goal: Term) -> Iterator[Theorem | None]:
        context = self._context
        yield outright(context, goal, context.facts)
        yield self._telescoped(goal)
        yield by_lengths(self._play(goal))
        if rooted := list(between_roots(self._play(goal))):
            yield outright(context, goal, [*context.facts, *rooted])
        if self._depth:
            yield by_a_dual_unit_vector(self._play(goal), _analysed)
        if (squared := self._without_roots(goal)) is not None:
            yield outright(context, goal, [_analysed(context, squared, self._depth)])
            return
        yield self._without_powers(goal)
        yield self._with(goal, complements(self._play(goal)))
        yield self._term_by_term(goal)
        yield self._without_squares(goal)
        play = self._play(goal)
        yield self._with(goal, [*supporting_planes(play), *split_logarithms(play)])
        context.facts += [*entry_bounds(play := self._play(goal)), *triangle_inequalities(play)]
        self._stated, play = list(context.facts), self._play(goal)
        if squares := self._squares(goal):
            seen = InPlay(context.only([*context.facts, *squares]), goal, self._indices)
            yield self._with(goal, [*squares, *definite_forms(seen)], keep=False)
        if self._depth and goal.op in ("le", "lt"):
            yield self._less_what_is_known(goal)
        yield self._with(goal, weighted_sums(play))
        yield self._with(goal, typical_terms(play), keep=False)
        yield self._with_known_sums(goal)
        yield from (self._with(goal, lemmas) for lemmas in summed_tangents(play))
        yield self._with(goal, [*cauchy_schwarz(play), *hoelder(play), *at_each_index(play)])
        if tangents := scalar_tangents(play):
            yield outright(context, goal, [*context.facts, *tangents])
        yield from (self._with(goal, bounds, keep=False) for bounds in finer_bounds(play))
        yield by_derivatives(context.only(self._stated), goal)
        if not self._depth:
            return
        yield self._with(goal, self._below_a_product(play))
        if squeezed := list(self._squeezed(play)):
            self._tried.clear()
            yield self._with(goal, squeezed)
            self._stated += squeezed
            yield self._term_by_term(goal)
        products = Contractions(context, self._stated, ("eq", "le", "lt"), MAX_CONTRACTIONS)
        formulas = [goal, *(fact.conclusion for fact in self._stated)]
        yield self._with(goal, products.about(formulas))
        yield outright(context, goal, [*context.facts, *self._squares(goal)])
        yield self._by_cancelling(goal)
        yield self._term_by_term(goal, is_thorough=True)

    def _without_powers(self, goal: Term) -> Theorem | None:
        """The goal with exp(b log a) for each power aᵇ, where a is positive."""
        powers = [p for p in goal.walk() if p.op == "raise" and p.args[1].op != "number"]
        powers = [p for p in powers if all(v.op == "variable" for v in p.free)][:MAX_POWERS]
        if not powers or not self._depth:
            return None
        inner, positive = self._context.branch(), make("and", *(p.args[0] > 0 for p in powers))
        inner.learn(inner.suppose(positive))
        rules = [
            inner.because(
                "a power is an exponential", by_axiom("power_by_exp", a=p.args[0], b=p.args[1])
            )
            for p in powers
        ]
        values = {p: rule.conclusion.args[1].args[1] for p, rule in zip(powers, rules, strict=True)}
        there = replaced(goal, lambda p: p if p.op == "function" else values.get(p))
        with suppress(Stuck):
            shown = _analysed(inner, there, self._depth - 1)
            if found := outright(inner, goal, [shown, *rules]):
                return outright(self._context, goal, [discharge(found, positive), *self._stated])
        return None

    def _with_known_sums(self, goal: Term) -> Theorem | None:
        """With the value of each sum that is known, inside logarithms and exponentials."""
        play, values = self._play(goal), {}
        for each in (c for c in play.comparisons if c.is_equation and not c.indices):
            for atom in (a for a in each.value.atoms if a.kind == "sum"):
                slope = factor_of(self._algebra, each.value, atom)
                rest = each.value - self._algebra.expanded(slope * alone(atom))
                if not slope.factors and slope.coefficient and rest.constant is not None:
                    values[atom_term(atom)] = number(-Fraction(rest.constant) / slope.coefficient)

        def inside(part: Term) -> Term | None:
            if part.op not in ("log", "exp") or any(v.op != "variable" for v in part.free):
                return None
            return make(part.op, replaced(polynomial_term(self._normal(part.args[0])), values.get))

        there = replaced(goal, inside) if values and self._depth else goal
        if self._normal(there) != self._normal(goal):
            with suppress(Stuck):
                shown = _analysed(self._context.only(self._stated), there, self._depth)
                return outright(self._context, goal, [shown, *self._stated])
        return None

    def _telescoped(self, goal: Term) -> Theorem | None:
        with suppress(Stuck):
            if self._depth and goal.op in ("le", "lt"):
                return by_telescoping(self._context, goal, self._analysed)
        return None

    def _by_cancelling(self, goal: Term) -> Theorem | None:
        context = self._context
        if goal.op == "eq":
            at, miss = self._at_any_index(goal)
            if at and (small := self._inequality(total(at, miss**2) <= 0)):
                return outright(context, goal, [small, *self._squares(goal)])
            low, high = goal.args
            if (first := self._inequality(low <= high)) and (
                second := self._inequality(high <= low)
            ):
                return outright(context, goal, [first, second])
        return self._inequality(goal) if goal.op in ("le", "lt") else None

    def _inequality(self, goal: Term) -> Theorem | None:
        context, side = self._context, self._normal(surplus(goal))
        if found := outright(context, goal, context.facts) or self._term_by_term(goal):
            return found
        if self._branches(side):
            return self._by_branches(goal, side)
        return self._less_what_is_known(goal)

    def _by_branches(self, goal: Term, side: Polynomial) -> Theorem | None:
        branches = self._branches(side)
        shown = [*filter(None, itertools.takewhile(bool, (self._branch(*b) for b in branches)))]
        return outright(self._context, goal, shown) if len(shown) == len(branches) > 0 else None

    def _less_what_is_known(self, goal: Term) -> Theorem | None:
        context, side = self._context, self._normal(surplus(goal))
        known = [each for each in self._play(goal).comparisons if not each.indices]
        known += comparisons_in(context, self._below_maxima(side))
        for form in (*self._other_forms(side), side):
            rests = remainders(self._algebra, form, known)
            plain = (r for r in rests if not any(atom.kind == "apply" for atom in r[0].atoms))
            for rest, used in itertools.islice(plain, MAX_REMAINDERS):
                for lemmas in self._summed(rest, "le") if rest.constant is None else [[]]:
                    facts = [*lemmas[:1], *(each.theorem for each in used)]
                    if form is not side:
                        facts = [
                            *filter(None, [outright(context, polynomial_term(form) >= 0, facts)])
                        ]
                    if found := outright(context, goal, facts) or outright(
                        context, goal, [*facts, *self._stated]
                    ):
                        return found
        return None

    def _branch(self, indices: list[Term], goal: Term) -> Theorem | None:
        with suppress(Stuck):
            inner = self._context.only(self._stated)
            analysis, side = _Analysis(inner, self._depth), self._normal(surplus(goal))
            each = (
                analysis._by_branches(goal, side) if self._branches(side) else analysis.fitted(goal)
            )
            each = (
                inner.closed(each, self._context) if each else _analysed(inner, goal, self._depth)
            )
            return generalise(self._context.because("one case of the maximum", each), indices)
        return None
