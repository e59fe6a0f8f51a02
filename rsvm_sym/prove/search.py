"""The search for a proof. It only guesses: the kernel checks each step."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import Any

from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.claims.claim import (
    Claim,
    Convex,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    SameValue,
    Together,
    Transfer,
)
from rsvm_sym.claims.hints import Attains, Compare, Hint, Interior, Show, Try, Use
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.deadline import OutOfTime, seconds_left, unless, until
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import DerivationError, Error, ModelError, ShapeError
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import ONE
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program, programs_in
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import KktKey, KktKind, System
from rsvm_sym.prove.analysis.stages import analysing, by_analysis, by_fitted_weights, by_squeezing
from rsvm_sym.prove.analysis.termwise import STALL
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.completion import (
    kkt_points,
    memberships,
    scaling_of,
    subgradient_choices,
    with_slacks,
)
from rsvm_sym.prove.derivations import Derivations
from rsvm_sym.prove.equal_values import equal_values
from rsvm_sym.prove.facts import Fact
from rsvm_sym.prove.fallbacks import fallbacks_for, positions_in
from rsvm_sym.prove.interpolation import (
    Pairs,
    add_squares,
    gradient_steps,
    interpolate,
    stated_gradients,
    with_quadratic_bounds,
)
from rsvm_sym.prove.isolated_unknown import completed
from rsvm_sym.prove.matrix_points import cite_laws, compare_with_points
from rsvm_sym.prove.multipliers import value_identity, with_interior_point
from rsvm_sym.prove.open_goals import open_goal
from rsvm_sym.prove.optima import Point, require_convex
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
from rsvm_sym.prove.scripts import hints_of
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.statement.empty_ranges import with_empty_ranges
from rsvm_sym.prove.statement.restated import as_proved
from rsvm_sym.prove.sums import added_up_in_full, sum_termwise, try_termwise
from rsvm_sym.prove.tactics.logic import Stuck, first_success
from rsvm_sym.prove.tactics.session import MAX_SECONDS_TO_SEARCH, Session
from rsvm_sym.prove.tactics.smt import FULL_EFFORT, QUICK_EFFORT, Stalled
from rsvm_sym.prove.verdicts import proved, proved_before, theorem_of, together, whole_statement

Stored = Sequence[Theorem]
Route = Callable[[], Established]
Source = Callable[[ClaimProof, Program], Iterable[Point]]


@dataclass(frozen=True)
class Attempt:
    """A verdict of `proved` or `unknown`, and SMT models that may lead to a counterexample."""

    verdict: Verdict
    leads: tuple[dict[Symbol, Fraction], ...] = ()


def attempt(
    claim: Claim,
    *,
    deadline: float | None = None,
    stored: Stored = (),
    seems_false: Callable[[], bool] = bool,
) -> Attempt:
    """Try to prove the claim before `deadline`, a reading of `time.monotonic`.

    If one of the `stored` theorems has the claim's statement, nothing is searched for. The slow
    tactics are left out if the claim `seems_false`.
    """
    try:
        with until(deadline):
            return Attempt(_prove(claim, stored, cache(seems_false)))
    except Stuck as failure:
        stuck, model = str(failure), failure.model
    except (Error, OutOfTime) as error:
        stuck, model = str(error), None
    except RecursionError:
        stuck, model = "the claim is nested too deeply for the prover. Split it", None
    return Attempt(
        Verdict("unknown", "no proof was found", stuck=stuck), (dict(model),) if model else ()
    )


def _prove(claim: Claim, stored: Stored = (), seems_false: Callable[[], bool] = bool) -> Verdict:
    if isinstance(claim, Together):
        return together([_prove(piece, stored, seems_false) for piece in claim.parts])
    statement = StatedClaim(claim := as_proved(claim))
    smaller = with_empty_ranges(
        claim, statement.extents, hints_of(claim) if statement.extents else ()
    )
    verdict = _proved_as_stated(statement, stored, seems_false)
    return (
        together([verdict, *(_prove(case, stored, seems_false) for case in smaller)])
        if smaller
        else verdict
    )


def _proved_as_stated(
    statement: StatedClaim, stored: Stored, seems_false: Callable[[], bool]
) -> Verdict:
    lemmas = Lemmas(Session())
    lemmas.session.seems_false = seems_false
    lemmas.session.fallbacks += fallbacks_for(statement)
    derivations = Derivations(statement, lemmas).all()
    for theorem in stored:
        if theorem.conclusion is whole_statement(statement, derivations):
            return proved_before(statement, theorem)
    return proved(statement, _established(ClaimProof(statement, lemmas)), derivations)


def _established(proof: ClaimProof) -> Established:
    claim = proof.claim
    search = _ProofSearch(proof, hints_of(claim))
    match claim:
        case Holds():
            return search.condition()
        case Transfer():
            return search.transfer(claim)
        case SameValue():
            return equal_values(search.prepared(), search.hints)
        case EquivalentSystems():
            return search.prepared().systems(_matching_subgradients)
        case EquivalentProblems():
            return search.prepared().problems()
        case Convex():
            return search.prepared().convex()
    raise Stuck("there is no proof search for this kind of claim")


@lru_cache(maxsize=32)
def _lemma(claim: Claim) -> Theorem:
    try:
        return theorem_of(_prove(claim))
    except Stuck as failure:
        cause = f"{claim.name or 'the claim'} is not proved, so it cannot be used"
        raise Stuck(f"{cause}. Its proof is stuck at {failure}") from None


class _ProofSearch:
    def __init__(self, theorem: ClaimProof, hints: Sequence[Hint]) -> None:
        self.theorem, self.hints = theorem, hints
        # Whoever writes hints has asked for those steps, however long they take.
        theorem.session.seconds_to_search += MAX_SECONDS_TO_SEARCH * len(hints)
        self.without_multipliers, self._has_stalled = theorem.branch(), False
        self.systems: dict[Program, dict[KktKey, Fact]] = {}
        self.obstacles: dict[Program, Stuck] = {}
        for program in theorem.programs:
            try:
                interior = with_interior_point(theorem, program, hints)
                self.systems[program] = theorem.stationary(program, interior)
            except (Stuck, DerivationError) as obstacle:
                self.obstacles[program] = Stuck(str(obstacle))

    def prepared(
        self, theorem: ClaimProof | None = None, hints: Sequence[Hint] | None = None
    ) -> ClaimProof:
        """The theorem with the hints followed, in order."""
        theorem = theorem or self.theorem
        for hint in self.hints if hints is None else hints:
            match hint:
                case Show():
                    fact = self.show(theorem, hint)
                    if hint.summed is not None:
                        theorem.add_up(fact, hint.summed)
                case Compare():
                    self.compare(theorem, hint.program, hint.point)
                case Attains():
                    self.attains(theorem, hint)
                case Use():
                    theorem.use(hint, _lemma(hint.claim))
                case Try() | Interior():
                    pass  # Each is read by the step that needs a point.
                case _:
                    raise ModelError(f"{type(hint).__name__} is no kind of hint. Use rs.hint.")
        return theorem

    def show(self, theorem: ClaimProof, hint: Show) -> Fact:
        direct = partial(theorem.show, hint.condition, "a step of the script")

        def by_termwise() -> Fact:
            sum_termwise(theorem, hint.condition)
            return direct()

        def thorough() -> Fact:
            with analysing(theorem):
                return direct()

        return first_success([direct, by_termwise, thorough])

    def compare(self, theorem: ClaimProof, program: Program, point: Point) -> Fact:
        certain = counterpart(program)
        missing = [v for v in certain.variables if v not in point]
        slacks = completed([c.relation for c in certain.constraints], missing, dict(point))
        return theorem.compare(program, {**slacks, **point})

    def attains(self, theorem: ClaimProof, hint: Attains) -> None:
        source = (*programs_in(*hint.point.values()), hint.program)[0]
        guesses = kkt_points(theorem, source, hint.program, {}, hint.point)
        first_success(partial(theorem.optimal_value, hint.program, guess) for guess in guesses)

    def with_identities(self, theorem: ClaimProof) -> ClaimProof:
        for program, system in self.systems.items():
            with contextlib.suppress(Stuck):
                value_identity(theorem, program, system)
        return theorem

    def condition(self) -> Established:
        pairs = interpolate(self.theorem, self.theorem.statement.nodes)
        witnesses, plain = cite_laws(self.theorem), self.theorem.branch()
        further = self._further_routes(witnesses) if self.theorem.session.fallbacks else ()
        if any(isinstance(p, Lookup) for c in self.theorem.claim.given for p in c.walk()):
            with contextlib.suppress(Stuck, ShapeError):
                recurrence = Recurrence(self.theorem)
                if recurrence.is_summed():
                    return recurrence.by_a_potential()
                return recurrence.by(recurrence.invariant())
        session, theorem = self.theorem.session, self.theorem
        # Where the facts have sums, z3 seldom gains by trying harder, so that comes late.
        effort = QUICK_EFFORT if theorem.programs or pairs else FULL_EFFORT
        first: list[Route] = [partial(theorem.holds, effort)]
        quick: list[Route]
        if self.hints:
            first, quick = (
                [],
                [partial(self._with_sums, self.prepared(self.with_identities(theorem)))],
            )
        else:
            first += [partial(self._between_parabolas, plain, pairs)] * bool(
                stated_gradients(plain)
            )
            quick = [
                lambda: self._with_sums(self.with_identities(theorem), effort),
                self._with_squares,
            ]
        thorough = self._thorough_routes(plain, [theorem.holds] * (effort != FULL_EFFORT))
        routes = itertools.chain(
            first,
            itertools.takewhile(lambda _: not self._has_stalled, quick),
            further,
            itertools.takewhile(lambda _: session.may_search, thorough),
        )
        try:
            with unless(session.is_spent):
                return first_success(partial(self._unless_stalled, route) for route in routes)
        except OutOfTime:
            if seconds_left() < 0 or session.seems_false():
                raise
            raise Stuck(open_goal(plain, self.obstacles)) from None
        except Stuck as stuck:
            if not str(stuck).startswith(("the claim:", "z3 stalled")) or session.seems_false():
                raise
            raise Stuck(open_goal(plain, self.obstacles), stuck.model) from None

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
        """Analysis, beside the claimed optima, by the KKT system, and beside simple points."""
        needs_kkt = with_kkt.statement.priced or (self.systems and self.obstacles)
        start = with_kkt if needs_kkt else self.without_multipliers

        @cache
        def beside(theorem: ClaimProof, source: Source | None = None) -> ClaimProof | None:
            theorem = self.prepared(theorem.branch())
            # A point that is only guessed is mostly not feasible, and analysis of that is slow.
            theorem.last_resort = None if source is simple_points else by_analysis
            count = len(theorem.facts)
            for program in theorem.programs if source else ():
                assert source is not None
                points = (p for p in source(theorem, program) if compared(theorem, program, p))
                list(itertools.islice(points, MAX_RIVALS))
            return None if source and len(theorem.facts) == count else theorem

        def route(is_brief: bool, *place: Any) -> Established:
            is_of_both = is_brief and place[0] is with_kkt is not start
            if (prepared := beside(*place) or (beside(with_kkt) if is_of_both else None)) is None:
                raise Stuck("there is no point to compare with")
            theorem = prepared.branch()
            theorem.last_resort = by_fitted_weights if is_brief else by_analysis
            return (
                self.with_identities(theorem) if is_brief and place[0] is with_kkt else theorem
            ).holds()

        claimed, by_kkt, simple = (start, claimed_points), (with_kkt,), (start, simple_points)
        places: list[tuple[Any, ...]]
        if not with_kkt.programs:
            places = [by_kkt]
        elif not self.systems:
            places = [claimed, (with_kkt, stationary_points), simple]
        elif with_kkt.programs[1:]:
            places = [claimed, by_kkt, simple]
        elif any(p.sign == "==" for p in comparisons_of(with_kkt.goal)):
            places = [by_kkt, claimed, simple]
        else:
            places = [simple, by_kkt]
        both = (with_kkt, claimed_points) if with_kkt.programs[1:] else by_kkt
        yield from (partial(route, True, *(both if p is by_kkt else p)) for p in places)
        yield partial(self._by_strict_convexity, start)
        yield from () if self._has_stalled else harder
        yield from (partial(route, False, *place) for place in places)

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

    def _between_parabolas(self, plain: ClaimProof, pairs: Pairs) -> Established:
        theorem, steps = plain.branch(), gradient_steps(plain)
        if steps:
            pairs = pairs | interpolate(theorem, [*theorem.statement.nodes, *steps])
        theorem = with_quadratic_bounds(theorem, pairs)
        for program in theorem.programs:
            (variable, *others), points = program.variables, simple_points(theorem, program)
            further = [
                {variable: s.operand}
                for s in steps
                if not others and s.operand.shape == variable.shape
            ]
            for point in (*itertools.islice(points, 1), *further):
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

    def transfer(self, claim: Transfer) -> Established:
        about_rival = [hint for hint in self.hints if _is_about_a_rival(hint)]
        self.prepared(hints=[hint for hint in self.hints if hint not in about_rival])
        given = {**claim.point, **claim.multipliers}
        for hint in self.hints:
            given = dict(hint.values) | given if isinstance(hint, Try) else given
        routes: list[Route] = [
            partial(self._by_kkt, claim, given),
            partial(self._by_comparison, claim, given, about_rival),
        ]
        routes = routes[1:] if about_rival else routes

        def thorough(route: Route) -> Established:
            with analysing(self.theorem):
                return route()

        slow = (partial(thorough, r) for r in routes[::-1] if self.theorem.session.may_search)
        return first_success(itertools.chain(routes, slow))

    def _by_kkt(self, claim: Transfer, given: Point) -> Established:
        require_convex(claim.target)
        if claim.source in self.obstacles:
            raise self.obstacles[claim.source]
        theorem = self.with_identities(self.theorem.branch())
        # Claimed multipliers may be the carried ones in disguise, which sums would not reveal.
        plain = {key: value for key, value in given.items() if key not in claim.multipliers}
        starts = [given, plain] if claim.multipliers else [given]
        guesses = (
            g
            for s in starts
            for g in kkt_points(theorem, claim.source, claim.target, claim.data, s)
        )
        return first_success(partial(theorem.branch().transfer_by_kkt, guess) for guess in guesses)

    def _by_comparison(self, claim: Transfer, given: Point, hints: Sequence[Hint]) -> Established:
        """Without hints, the rival is compared in the source with the scaling undone."""
        point = with_slacks(claim.source, claim.target, claim.data, given)

        def against_the_source(rival: ClaimProof) -> None:
            source, target = counterpart(claim.source), counterpart(claim.target)
            scaling = scaling_of(claim.point)
            back = {v: tidy(v / scaling) for v in source.variables if v in claim.point}
            compared = self.compare(rival, claim.source, back).statement
            if scaling == ONE and isinstance(compared, Relation):
                try_termwise(rival, target.cost.subs({**claim.data, **point}) <= compared.left)
                try_termwise(rival, compared.right <= target.cost.subs(claim.data))

        tactic = partial(self.prepared, hints=hints) if hints else against_the_source
        return self.theorem.branch().transfer_by_comparison(point, tactic)


def _is_about_a_rival(hint: Hint) -> bool:
    if isinstance(hint, Compare):
        return any(map(has_variables, hint.point.values()))
    return isinstance(hint, Show) and has_variables(hint.condition)


def _matching_subgradients(theorem: ClaimProof, premise: System, conclusion: System) -> Point:
    wanted = memberships(list(conclusion.values()), conclusion.subgradients)
    return subgradient_choices(theorem, wanted, {}, list(premise.values()))
