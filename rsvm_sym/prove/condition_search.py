"""The routes to a proof that a condition holds, the cheapest first."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from rsvm_sym.deadline import OutOfTime, seconds_left
from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.kernel.terms import Term
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import KktKind
from rsvm_sym.prove.analysis.stages import by_analysis, by_fitted_weights, by_squeezing
from rsvm_sym.prove.analysis.termwise import STALL
from rsvm_sym.prove.chords import by_a_chord
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.fallbacks import positions_in
from rsvm_sym.prove.guided_search import GuidedSearch, Route
from rsvm_sym.prove.interpolation import (
    Pairs,
    add_squares,
    gradient_steps,
    interpolate,
    stated_gradients,
    with_quadratic_bounds,
)
from rsvm_sym.prove.matrix_points import cite_laws, compare_with_points
from rsvm_sym.prove.open_goals import open_goal
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.recurrences import Recurrence
from rsvm_sym.prove.rivals import (
    MAX_RIVALS,
    between_two_optima,
    claimed_points,
    compared,
    comparisons_of,
    simple_points,
    stationary_points,
)
from rsvm_sym.prove.summed_steps import by_summed_steps
from rsvm_sym.prove.sums import added_up_in_full, sum_termwise
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import Stuck, first_success
from rsvm_sym.prove.tactics.smt import FULL_EFFORT, QUICK_EFFORT, Stalled

Source = Callable[[ClaimProof, Program], Iterable[Point]]


class _Start(NamedTuple):
    """Whether a slow route has the KKT systems, and the points that it compares with.

    A point that is only guessed is mostly not feasible, so few starts `analyse` that.
    """

    has_kkt: bool
    source: Source | None = None
    analyses: bool = False


class ConditionSearch(GuidedSearch):
    def condition(self) -> Established:
        pairs = interpolate(self.theorem, self.theorem.statement.nodes)
        witnesses, plain = cite_laws(self.theorem), self.theorem.branch()
        session = self.theorem.session
        further = self._further_routes(witnesses) if session.fallbacks else ()
        if any(isinstance(p, Lookup) for c in self.theorem.claim.given for p in c.walk()):
            with contextlib.suppress(Stuck, ShapeError, OutOfTime), session.within_its_time():
                recurrence = Recurrence(self.theorem)
                if recurrence.is_summed():
                    return recurrence.by_a_potential()
                return recurrence.by(recurrence.invariant())
        if self.hints:
            self.prepared(self.with_identities(self.theorem))
        routes = self._routes(plain, pairs, further)
        try:
            with session.within_its_time():
                return first_success(partial(self._unless_stalled, route) for route in routes)
        except OutOfTime:
            if seconds_left() < 0 or session.seems_false():
                raise
            raise Stuck(open_goal(plain, self.obstacles)) from None
        except Stuck as stuck:
            if not str(stuck).startswith(("the claim:", "z3 stalled")) or session.seems_false():
                raise
            raise Stuck(open_goal(plain, self.obstacles), stuck.model) from None

    def _routes(self, plain: ClaimProof, pairs: Pairs, further: Iterable[Route]) -> Iterator[Route]:
        theorem = self.theorem
        # Where the facts have sums, z3 seldom gains by trying harder, so that comes late.
        effort = QUICK_EFFORT if theorem.programs or pairs else FULL_EFFORT
        quick: list[Route]
        if self.hints:
            quick = [partial(self._with_sums, theorem)]
        else:
            yield partial(theorem.holds, effort)
            if stated_gradients(plain):
                yield partial(self._between_parabolas, plain, pairs)
            quick = [
                lambda: self._with_sums(self.with_identities(theorem), effort),
                self._with_squares,
            ]
        yield from itertools.takewhile(lambda _: not self._has_stalled, quick)
        yield from further
        yield from [partial(by_a_chord, plain)] * (not theorem.programs)
        slow = self._thorough_routes(plain, [theorem.holds] * (effort != FULL_EFFORT))
        yield from itertools.takewhile(lambda _: theorem.session.may_search, slow)

    def _unless_stalled(self, route: Route) -> Established:
        try:
            return route()
        except ModelError as error:
            raise Stuck(str(error)) from None
        except Stalled as stalled:
            self._has_stalled = True
            with contextlib.suppress(Stuck):
                self.theorem.session.spend(STALL)
            raise Stuck(str(stalled)) from None

    def _thorough_routes(self, with_kkt: ClaimProof, harder: Sequence[Route]) -> Iterator[Route]:
        """Weights for the facts of each start, and then all of analysis from each."""
        needs_kkt = bool(with_kkt.statement.priced or (self.systems and self.obstacles))
        beside = cache(partial(self._beside, with_kkt))

        tried = set[tuple[bool, frozenset[Term]]]()

        def route(start: _Start, is_brief: bool) -> Established:
            prepared = beside(start) or (is_brief and start.has_kkt and beside(_Start(True)))
            if not prepared:
                raise Stuck("there is no point to compare with")
            if (key := (is_brief, frozenset(f.conclusion for f in prepared.facts))) in tried:
                raise Stuck("those facts were tried")
            tried.add(key)
            theorem = prepared.branch()
            theorem.last_resort = by_fitted_weights if is_brief else by_analysis
            return (
                self.with_identities(theorem) if is_brief and start.has_kkt else theorem
            ).holds()

        starts = self._starts(with_kkt, needs_kkt)
        both = {_Start(True): _Start(True, claimed_points)} if with_kkt.programs[1:] else {}
        if self.systems and _is_between_three_optima(with_kkt):
            yield partial(route, _Start(True), True)
        for start in dict.fromkeys(both.get(start, start) for start in starts):
            yield partial(route, start, True)
        yield partial(
            self._by_strict_convexity, with_kkt if needs_kkt else self.without_multipliers
        )
        yield from () if self._has_stalled else harder
        yield from (partial(route, start, False) for start in starts)

    def _starts(self, proof: ClaimProof, needs_kkt: bool) -> list[_Start]:
        claimed, simple = _Start(needs_kkt, claimed_points, True), _Start(needs_kkt, simple_points)
        by_kkt = _Start(True)
        if not proof.programs:
            return [by_kkt]
        is_an_equation = any(each.sign == "==" for each in comparisons_of(proof.goal))
        if not self.systems:
            others = [_Start(True, stationary_points, True), simple]
            return [claimed, *others[:: 1 if is_an_equation else -1]]
        if proof.programs[1:]:
            return [claimed._replace(analyses=False), by_kkt, claimed, simple]
        return [by_kkt, claimed, simple] if is_an_equation else [simple, by_kkt]

    def _beside(self, with_kkt: ClaimProof, start: _Start) -> ClaimProof | None:
        """With each optimum compared with the start's points, unless none is feasible."""
        theorem = self.prepared((with_kkt if start.has_kkt else self.without_multipliers).branch())
        if (source := start.source) is None:
            return theorem
        theorem.last_resort = by_analysis if start.analyses else _at_a_glance
        count = len(theorem.facts)
        for program in theorem.programs:
            points = (p for p in source(theorem, program) if compared(theorem, program, p))
            list(itertools.islice(points, MAX_RIVALS))
        return theorem if len(theorem.facts) > count else None

    def _by_strict_convexity(self, start: ClaimProof) -> Established:
        theorem = start.branch()
        if not between_two_optima(theorem):
            raise Stuck("the claim is not about two optima of one problem")
        theorem.last_resort = by_squeezing
        return theorem.holds()

    def _further_routes(self, witnesses: list[Symbol]) -> Iterator[Callable[[], Established]]:
        """For matrices and ranges: other points, families added up, and induction."""
        theorem, families = self.theorem, [c for c in self.theorem.claim.given if c.free_indices]
        if theorem.programs:
            compare_with_points(theorem, witnesses)
            yield theorem.holds
        stationary = (
            f for s in self.systems.values() for k, f in s.items() if k.kind is KktKind.STATIONARITY
        )
        known = [*stationary, *(theorem.show(c, "given") for c in families)]
        if added_up_in_full(theorem, known):
            yield theorem.holds
        positions = positions_in(theorem.statement)
        for size in distinct(i.size for c in families for i in c.free_indices):
            for index in (*theorem.goal.free_indices, None) if theorem.statement.extents else ():
                yield partial(theorem.branch().by_induction, positions, size, index)
        yield from [partial(by_summed_steps, theorem)] * bool(theorem.statement.extents)

    def _between_parabolas(self, plain: ClaimProof, pairs: Pairs) -> Established:
        theorem, steps = plain.branch(), gradient_steps(plain)
        if steps:
            pairs = pairs | interpolate(theorem, [*theorem.statement.nodes, *steps])
        theorem = with_quadratic_bounds(theorem, pairs)
        for program in theorem.programs:
            points = [*itertools.islice(simple_points(theorem, program), 1)]
            if len(program.variables) == 1:
                points += [
                    {program.variables[0]: s.operand}
                    for s in steps
                    if s.tables == getattr(program.cost, "tables", None)
                ]
            for point in points:
                compared(theorem, program, point)
        with contextlib.suppress(Stuck):
            return theorem.holds(QUICK_EFFORT)
        theorem.last_resort = by_fitted_weights
        return theorem.holds()

    def _with_squares(self) -> Established:
        if not add_squares(self.theorem, self.theorem.statement.nodes):
            raise Stuck("the claim has no smooth function")
        return self.theorem.holds()

    def _with_sums(self, theorem: ClaimProof, effort: int = FULL_EFFORT) -> Established:
        return first_success(
            [
                partial(theorem.holds, effort),
                lambda: sum_termwise(theorem, theorem.goal) and theorem.holds(),
            ]
        )


def _is_between_three_optima(proof: ClaimProof) -> bool:
    """Comparisons would then be too many, and would crowd out the KKT systems."""
    return len(proof.programs) > 2 and all(c.sign == "==" for c in comparisons_of(proof.goal))


def _at_a_glance(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem:
    return context.deduce(goal, facts, QUICK_EFFORT)
