"""The grade of a claim: ask the prover, then test it whatever the prover says."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from rsvm_sym.check.corrected_map import correction
from rsvm_sym.check.findings import Held, Vacuous, Violated, WrongDerivation
from rsvm_sym.check.given_signs import with_given_signs
from rsvm_sym.check.leads.smt_models import examined
from rsvm_sym.check.problems.optimal_value import NOT_SHOWN_FEASIBLE
from rsvm_sym.check.repairs.screen import drawn_cases
from rsvm_sym.check.repairs.search import repair_of
from rsvm_sym.check.repairs.wording import sentence
from rsvm_sym.check.sample import Sample
from rsvm_sym.check.trials.kinds import trial_of
from rsvm_sym.check.trials.transfer import TransferTrial
from rsvm_sym.check.trials.trial import SOLVER_FAILED, Trial
from rsvm_sym.check.witness import instance_from, refuted
from rsvm_sym.claims import claim as kinds
from rsvm_sym.claims.claim import Claim, leaves_of, nodes_of
from rsvm_sym.claims.derived_dual import with_derived_dual
from rsvm_sym.claims.side_conditions import side_conditions
from rsvm_sym.claims.statement import with_the_claims_marks
from rsvm_sym.claims.verdict import Repair, Sampling, Verdict
from rsvm_sym.claims.verdict_text import counted, proviso
from rsvm_sym.deadline import OutOfTime, until
from rsvm_sym.errors import (
    DataError,
    DerivationError,
    Error,
    LimitError,
    ModelError,
    NotConvexError,
)
from rsvm_sym.garbage import seldom_collecting
from rsvm_sym.language.node import distinct
from rsvm_sym.language.printing.notation import TEXT
from rsvm_sym.language.printing.page import Page
from rsvm_sym.language.program import programs_in
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.prove import differences, search
from rsvm_sym.prove.implied_conditions import without_implied
from rsvm_sym.prove.verdicts import together
from rsvm_sym.solve.optimal_set.other_optima import Depth

_THREAD_POOLS = ThreadpoolController()
_WEAKEST_FIRST = ("refuted", "unknown", "tested", "certified", "proved")
_CORRECTION_SECONDS = 60
_EXAMPLES_FOR_A_REPAIR = 40
_STRAY_FAILURES = 2
_UNTESTABLE = (DerivationError, LimitError, ModelError, NotConvexError)
_LOCAL = "a problem is not shown to be convex, so only local search could stand in for its optimum"

_A_SAMPLE = "a sample, not a proof: "
_IN_THE_HUNT = "during the hunt for a counterexample"
_ONE_OPTIMUM = (
    "The bounds are at one exactly feasible point within that gap of optimal. Other optima, and "
    "the premises, were checked in floating point."
)
_SAMPLED_OPTIMA = (
    "The claim speaks of every optimum, and the optimum was not shown to be unique. Only sampled "
    "optima were visited."
)


class ContradictionError(Error):
    """A claim was both proved and refuted, so the toolkit itself is at fault."""


@with_the_claims_marks
def grade(
    claim: Claim,
    *,
    seed: int = 0,
    examples: int = 200,
    timeout: float | None = None,
    reference: bool = False,
    prove: bool = True,
    test: bool = True,
    stored: search.Stored = (),
    argues: bool = False,
) -> Verdict:
    """The verdict on a claim. With `reference`, every problem is solved through cvxpy.

    A `stored` theorem with the statement of the claim, or of a part, saves the search for it. If
    it `argues`, a proof is put into words within the time limit, and not when it is first read.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    grader = _Grader(claim, seed, examples, deadline, reference, prove, test, stored, argues)
    verdicts = []
    # The matrices are tiny. On a busy machine, BLAS threads made one claim 40 times slower.
    with _THREAD_POOLS.limit(limits=1), seldom_collecting():
        for part in leaves_of(claim):
            verdicts.append(grader.verdict(part))
            if verdicts[-1].status == "refuted":
                break
    verdict = _together(claim, verdicts) if isinstance(claim, kinds.Together) else verdicts[0]
    if not verdict.meets("tested"):
        return verdict
    page = Page(TEXT, verdict.conditions)
    return replace(verdict, reason=verdict.reason + proviso(verdict.conditions, page))


@with_the_claims_marks
def replay(claim: Claim, witness: Mapping[str, Any]) -> Verdict:
    """The verdict on one instance: `refuted`, or `unknown` with what was seen there."""
    reasons, errors = [], []
    for part in leaves_of(claim):
        trial = trial_of(with_derived_dual(with_given_signs(part)), reference=True)
        try:
            trial.depth = Depth.THOROUGH
            found = examined(trial, instance_from(trial, witness))
        except DataError as error:
            errors.append(error)
            continue
        except WrongDerivation as fault:
            found = Inconclusive(str(fault))
        if isinstance(found, Violated):
            return refuted(claim, trial, found)
        if isinstance(found, Outside) and not isinstance(found, Vacuous):
            reasons.append("the claim does not speak of this instance")
        else:
            held = isinstance(found, Held | Vacuous)
            reasons.append("it holds on this one instance" if held else f"inconclusive: {found}")
    if not reasons:
        raise errors[0]
    return Verdict("unknown", "; ".join(distinct(reasons)))


_NOT_TRIED = search.Attempt(Verdict("unknown", "no proof was attempted"))


@dataclass(frozen=True)
class _Grader:
    whole: Claim
    seed: int
    examples: int
    deadline: float | None
    reference: bool
    prove: bool
    test: bool
    stored: search.Stored
    argues: bool

    def verdict(self, claim: Claim) -> Verdict:
        """The grade of one claim, with all that narrows it."""
        try:
            ready = with_derived_dual(with_given_signs(claim))
        except DerivationError as error:
            return Verdict("unknown", f"its Lagrange dual cannot be derived: {error}")
        verdict = self._graded(ready, claim)
        try:
            narrowing = side_conditions(claim, has_multipliers=verdict.status == "proved")
        except _UNTESTABLE as error:
            if not verdict.meets("tested"):
                return verdict
            return Verdict("unknown", f"its side conditions cannot be stated: {error}")
        conditions = narrowing
        with suppress(OutOfTime), until(self.deadline):
            conditions = without_implied(narrowing, claim.given) if self.prove else narrowing
        proof = verdict.proof and replace(verdict.proof, conditions=conditions)
        return replace(verdict, conditions=conditions, proof=proof)

    def _graded(self, claim: Claim, stated: Claim) -> Verdict:
        # The prover gets half the time, so that a hard proof leaves room for testing.
        halfway = self.deadline and (time.monotonic() + self.deadline) / 2
        attempt = (
            search.attempt(
                claim,
                deadline=halfway,
                stored=self.stored,
                seems_false=partial(self._seems_false, claim),
            )
            if self.prove
            else _NOT_TRIED
        )
        proof = attempt.verdict
        is_proved = proof.status == "proved"
        if self.argues and proof.proof and proof.proof.argument:
            for _, passages in proof.proof.argument.parts:
                passages.written()
        if not self.test:
            return proof
        try:
            trial = trial_of(claim, self.reference)
            wanted = (
                min(self.examples, max(8, self.examples // 20)) if trial.is_local else self.examples
            )
            run = Sample(trial, wanted, self.deadline, is_proved=is_proved)
            run.go(self.seed, attempt.leads)
        except WrongDerivation as fault:
            return Verdict("unknown", str(fault))
        except _UNTESTABLE as error:
            if is_proved and not (claim.given or _mentions_an_optimum(claim)):
                return replace(proof, notes=(*proof.notes, f"It cannot be tested: {error}"))
            return Verdict("unknown", f"it cannot be tested: {error}", stuck=proof.stuck)
        if run.refutation is None:
            return _cross_checked(proof, run) if is_proved else _sampled(run, proof.stuck)
        verdict = refuted(self.whole, trial, run.refutation[1])
        if is_proved:
            raise ContradictionError(
                "this claim was proved, and yet an instance refutes it. That is a fault in "
                f"rsvm-sym: trust neither verdict, and report it.\n{claim}\n{verdict}"
            )
        if not self.prove:
            return verdict
        witness, violation = run.refutation
        deadline = min(self.deadline or math.inf, time.monotonic() + _CORRECTION_SECONDS)
        if isinstance(trial, TransferTrial) and trial.may_mend(violation):
            assert isinstance(claim, kinds.Transfer)
            if better := correction(claim, witness, deadline):
                return _with_other_data(verdict, claim, better)
        with suppress(OutOfTime), until(deadline):
            verdict = replace(verdict, notes=(*verdict.notes, *differences.behind(claim)))
            repair = repair_of(stated, witness, violation.point, self._tested)
            # Where the claim itself passed the random instances, that a repair does says little.
            if repair and (repair.status == "proved" or not run.needed_the_hunt):
                verdict = _corrected(verdict, sentence(repair), repair)
        return verdict

    def _seems_false(self, claim: Claim) -> bool:
        """Whether one of a few small instances fails in floats."""
        if self.test:
            with suppress(WrongDerivation, OverflowError, *_UNTESTABLE), np.errstate(all="ignore"):
                trial = trial_of(claim, self.reference)
                return not trial.is_local and any(case.fails for case in drawn_cases(trial))
        return False

    def _tested(self, trial: Trial, in_full: bool) -> tuple[bool, Instance | None]:
        """Whether a repaired claim earns `tested`, and the instance that refutes it, if any."""
        wanted = max(self.examples * in_full, _EXAMPLES_FOR_A_REPAIR)
        run = Sample(trial, wanted, self.deadline, is_proved=False)
        run.is_certified = False
        run.go(self.seed, (), shrinks=False)
        if run.refutation:
            return False, run.refutation[0]
        return _sampled(run, None).meets("tested"), None


def _corrected(verdict: Verdict, text: str, repair: Repair | None) -> Verdict:
    assert verdict.refutation is not None
    return replace(verdict, refutation=replace(verdict.refutation, correction=text, repair=repair))


def _with_other_data(verdict: Verdict, claim: kinds.Transfer, better: kinds.Transfer) -> Verdict:
    changed = [(k, v) for k, v in better.data.items() if claim.data.get(k) != v]
    repairs = [
        Repair("wrong map", claim.data[key], value, f"the map of {key.name}", "proved")
        for key, value in changed
    ]
    text = "\n".join(f"{key} = {value}" for key, value in changed)
    return _corrected(verdict, text, repairs[0] if len(repairs) == 1 else None)


def _mentions_an_optimum(claim: Claim) -> bool:
    return isinstance(claim, kinds.Transfer | kinds.Unique) or bool(programs_in(*nodes_of(claim)))


def _cross_checked(proof: Verdict, run: Sample) -> Verdict:
    trial = run.trial
    never_overlaps = trial.needs_overlap and not run.held
    if never_overlaps or (trial.has_hypotheses and not trial.met_hypotheses):
        cause = "the time limit came first" if run.timed_out else "they may contradict each other"
        reason = f"a proof was found, but no instance that meets its hypotheses: {cause}"
        return Verdict("unknown", reason, sampling=run.sampling)
    notes = [*proof.notes, *trial.notes]
    if trial.is_local:
        notes.append(f"In the numerical cross-check, {_LOCAL}.")
    if run.timed_out:
        notes.append("The time limit cut the numerical cross-check short.")
    return replace(proof, sampling=run.sampling, notes=distinct(notes))


def _sampled(run: Sample, stuck: str | None) -> Verdict:
    trial, sampling = run.trial, run.sampling
    count = f"{run.held} instance{'' if run.held == 1 else 's'}"
    verdict = Verdict(
        "unknown",
        "",
        stuck=stuck,
        sampling=sampling,
        notes=distinct((*trial.notes, *[_SAMPLED_OPTIMA] * trial.samples_optima)),
    )
    where = ", at sampled optima only" if trial.samples_optima else ""
    drawn = run.held + sampling.vacuous
    rarity = f"; the premise held on {run.held} of {drawn} drawn" if trial.implied_by else ""
    if run.is_mostly_zero:
        rarity += f"; the optimum was 0 on {run.held_at_zero} of those that held"
    if (undecided := sum(sampling.inconclusive.values())) > run.held // 5 > 0:
        rarity += f"; {undecided} more decided nothing"
    if run.suspects:
        reason = (
            f"it seemed to fail on {counted(run.suspects, 'instance')}, where that could be "
            "neither confirmed nor cleared: by too little, or too near a tie, to rule out the "
            "solver's error"
        )
    elif run.timed_out:
        stage = f"after {count} of {run.wanted}" if run.held < run.wanted else _IN_THE_HUNT
        reason = f"the time limit came {stage}"
    elif trial.is_local:
        reason = f"no counterexample was found, but {_LOCAL} ({trial.obstacle})"
    elif run.held < run.wanted:
        doubts = run.inconclusive.most_common(1)
        common = doubts[0][0] if doubts and doubts[0][1] > run.outside + run.vacuous else None
        cause = f"mostly, {common}" if common else "too few met the premises"
        reason = f"only {count} of the {run.wanted} needed could be judged: {cause}{rarity}"
    elif (failures := run.inconclusive[SOLVER_FAILED]) > _STRAY_FAILURES + run.held // 5:
        reason = f"it held on {count}, but the solver failed on {failures} more, where it may not"
    elif (doubted := run.inconclusive[NOT_SHOWN_FEASIBLE]) > _STRAY_FAILURES + run.held // 5:
        reason = f"it held on {count}, but on {doubted} more {NOT_SHOWN_FEASIBLE}"
    elif run.unmet_premises:
        reason = f"no instance met {run.unmet_premises[0]}"
    elif sampling.certified_gap is None or (run.has_one_instance and trial.samples_optima):
        # Bounds on a claim's only instance would read as a proof of it.
        sampling = replace(sampling, certified_gap=None)
        reason = f"it held on {count}{where}{rarity}"
        return replace(verdict, status="tested", reason=reason, sampling=sampling)
    else:
        gap = sampling.certified_gap
        within = f"to within {gap:.1g}" if gap else "exactly"
        reason = f"{_A_SAMPLE}rational bounds confirm it on {count}, {within}{where}{rarity}"
        notes = (*verdict.notes, _ONE_OPTIMUM) if trial.is_about_a_point else verdict.notes
        return replace(verdict, status="certified", reason=reason, notes=notes)
    return replace(verdict, reason=reason)


def _together(claim: kinds.Together, verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict of the weakest part, with the evidence of all."""
    number, weakest = min(enumerate(verdicts, 1), key=lambda v: _WEAKEST_FIRST.index(v[1].status))
    if weakest.status in ("refuted", "unknown"):
        return replace(weakest, reason=f"in part {number}, {weakest.reason}")
    samplings = [v.sampling for v in verdicts if v.sampling]
    gaps = [s.certified_gap for s in samplings if s.certified_gap is not None]
    sampling = Sampling(
        sum(s.held for s in samplings),
        sum(s.outside_given for s in samplings),
        dict(sorted(sum((Counter(s.inconclusive) for s in samplings), Counter()).items())),
        dict(sorted(sum((Counter(s.covered) for s in samplings), Counter()).items())),
        max(gaps) if weakest.status == "certified" else None,
        sum(s.vacuous for s in samplings),
        sum(s.at_zero for s in samplings),
    )
    reasons = distinct(v.reason for v in verdicts)
    reason = "; ".join(f"part {k} {v.status}: {v.reason}" for k, v in enumerate(verdicts, 1))
    reason = f"in each part, {reasons[0]}" if len(reasons) == 1 else reason
    if weakest.status == "certified":
        reason = _A_SAMPLE + reason.replace(_A_SAMPLE, "")
    if weakest.status == "proved":
        weakest = together(verdicts)
        reason = weakest.reason
    return replace(
        weakest,
        reason=reason,
        conditions=distinct(c for v in verdicts for c in v.conditions),
        sampling=sampling,
        notes=distinct(note for v in verdicts for note in v.notes),
    )
