"""The search for a proof. It only guesses: the kernel checks each step."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial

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
from rsvm_sym.claims.hints import Compare, Hint, Show, Try
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.deadline import OutOfTime, until
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import Error
from rsvm_sym.garbage import seldom_collecting
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import ONE
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import System
from rsvm_sym.prove.analysis.stages import analysing
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.completion import (
    kkt_points,
    memberships,
    scaling_of,
    subgradient_choices,
    with_slacks,
)
from rsvm_sym.prove.condition_search import ConditionSearch
from rsvm_sym.prove.derivations import Derivations
from rsvm_sym.prove.equal_values import equal_values
from rsvm_sym.prove.fallbacks import fallbacks_for
from rsvm_sym.prove.guided_search import GuidedSearch, Route
from rsvm_sym.prove.optima import Point, require_convex
from rsvm_sym.prove.scripts import hints_of
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.statement.empty_ranges import with_empty_ranges
from rsvm_sym.prove.statement.restated import as_proved
from rsvm_sym.prove.sums import try_termwise
from rsvm_sym.prove.tactics.logic import Stuck, first_success
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.verdicts import (
    proved,
    proved_before,
    theorem_of,
    together,
    whole_statement,
    with_cases,
)

Stored = Sequence[Theorem]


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
        with until(deadline), seldom_collecting():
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
    cases = [(sizes, _prove(case, stored, seems_false)) for sizes, case in smaller]
    return with_cases(verdict, cases) if cases else verdict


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
    start = proof, hints_of(claim), _lemma
    match claim:
        case Holds():
            return ConditionSearch(*start).condition()
        case Transfer():
            return _TransferSearch(*start).transfer(claim)
        case SameValue():
            return equal_values(GuidedSearch(*start).prepared(), hints_of(claim))
        case EquivalentSystems():
            return GuidedSearch(*start).prepared().systems(_matching_subgradients)
        case EquivalentProblems():
            return GuidedSearch(*start).prepared().problems()
        case Convex():
            return GuidedSearch(*start).prepared().convex()
    raise Stuck("there is no proof search for this kind of claim")


@lru_cache(maxsize=32)
def _lemma(claim: Claim) -> Theorem:
    try:
        return theorem_of(_prove(claim))
    except Stuck as failure:
        cause = f"{claim.name or 'the claim'} is not proved, so it cannot be used"
        raise Stuck(f"{cause}. Its proof is stuck at {failure}") from None


class _TransferSearch(GuidedSearch):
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
