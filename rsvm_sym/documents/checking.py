"""The verdict on a claim of a document. A refutation must survive every plausible reading."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from rsvm_sym.check.grading import grade, replay
from rsvm_sym.claims.claim import IsDual, SameValue, symbols_of
from rsvm_sym.claims.verdict import Repair, Verdict
from rsvm_sym.claims.verdict_text import proviso
from rsvm_sym.documents.finding.assertions import NEGATED, Assertion, Reading
from rsvm_sym.documents.meaning.declarations import COMPARED_SIZES
from rsvm_sym.documents.notation import repair_text
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import split_coefficient
from rsvm_sym.language.assumptions import HasOptimum
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.printing.notation import TEXT
from rsvm_sym.language.printing.page import Page
from rsvm_sym.runner.results import Settings
from rsvm_sym.runner.stored_proofs import stored_theorems

_EXAMPLES_AT_FIRST, _EXAMPLES_FOR_AN_EXCUSE = 5, 20


@dataclass(frozen=True)
class Ruling:
    """A verdict, the reading that it is on, and a comment that would settle an `unknown`."""

    verdict: Verdict
    reading: Reading
    comment: str = ""


def ruling(assertion: Assertion, identifier: str, source: str, settings: Settings) -> Ruling:
    """`source` is the LaTeX of the claim's display."""
    judge, first = _Judge(settings, identifier), assertion.readings[0]
    if first.obstacle:
        return Ruling(Verdict("unknown", first.obstacle), first)
    rulings = [judge.plain_or_adjusted(reading) for reading in assertion.readings]
    weakest = min(
        rulings,
        key=lambda r: (
            r.verdict.meets("tested"),
            r.verdict.status != "unknown",
            r.verdict.meets("proved"),
        ),
    )
    passing = [r.reading for r in rulings if r.verdict.meets("tested")]
    verdict, meaning = weakest.verdict, weakest.reading.meaning
    if verdict.status == "unknown":
        return weakest
    if verdict.status != "refuted":
        if meaning.clashes:
            equal = ", ".join(dict.fromkeys(f"{a} = {b}" for a, b in meaning.clashes))
            return Ruling(Verdict("unknown", f"sizes clash, and it holds if {equal}"), first, equal)
        if assertion.contrary:
            declared = "; ".join(filter(_is_a_declaration, meaning.assumed))
            return Ruling(Verdict("unknown", assertion.contrary), first, declared)
        if provided(verdict) and COMPARED_SIZES in meaning.doubts:
            reason = f"it holds{provided(verdict)}, which may never be so: {COMPARED_SIZES}"
            return Ruling(Verdict("unknown", reason), first)
        if provided(verdict) and assertion.generality:
            reason = f"it holds{provided(verdict)}, and the text has `{assertion.generality}`"
            return Ruling(Verdict("unknown", reason), first, assertion.remedy)
        sources = dict.fromkeys([first.implied, weakest.reading.implied])
        for other in (reading for source in sources for reading in source()):
            if judge.graded(other, 1 / 4, _EXAMPLES_FOR_AN_EXCUSE, prove=False).status == "refuted":
                needed = (text for text in meaning.assumed if text not in other.meaning.assumed)
                comment = assertion.remedy or "; ".join(filter(_is_a_declaration, needed))
                return Ruling(Verdict("unknown", other.gloss), first, comment)
        return weakest
    if passing:
        return _disputed(weakest.reading, passing[0], assertion)
    doubts = [reason for reading in assertion.readings for reason in reading.doubts]
    doubts += [text for _, text in meaning.warnings if not text.startswith("a range")]
    if not doubts and _is_off_by_a_constant(weakest.reading, verdict):
        doubts.append("the values seem to differ only by a constant")
    if doubts:
        return _doubted(assertion, verdict, doubts)
    try:
        excuses = (*(reading.excuses for reading in assertion.readings), assertion.excuses)
        if excuse := judge.excuse(excuses, verdict):
            return _disputed(weakest.reading, excuse, assertion)
    except UnreadError as error:
        doubts.append(str(error))
    verdict = judge.with_repair(weakest.reading, verdict)
    refutation = verdict.refutation
    assert refutation is not None
    if refutation.repair:
        is_negated = weakest.reading.gloss == NEGATED
        text = repair_text(refutation.repair, meaning.spellings, source, is_negated)
        refutation = replace(refutation, correction=text or refutation.correction)
    is_a_plain_slip = assertion.is_sentence_plain and _is_a_sign_or_a_number(refutation.repair)
    if assertion.not_understood and not is_a_plain_slip:
        doubts.append(f"the text has `{assertion.not_understood}`, which may state a condition")
    if doubts:
        return _doubted(assertion, verdict, [*doubts, *filter(None, [refutation.correction])])
    return replace(weakest, verdict=replace(verdict, refutation=refutation))


def provided(verdict: Verdict) -> str:
    """Its side conditions as a clause, but for that a problem has an optimum."""
    needs = [condition for condition in verdict.conditions if not isinstance(condition, HasOptimum)]
    return proviso(needs, Page(TEXT, needs))


def _doubted(assertion: Assertion, refuted: Verdict, doubts: Sequence[str]) -> Ruling:
    first = assertion.readings[0]
    reason = f"it fails as it was read, but that may be a misreading: {doubts[0]}"
    comment = "; ".join(filter(None, [_variables(first), assertion.remedy]))
    verdict = Verdict("unknown", reason, notes=(*refuted.notes, *doubts[1:]))
    return Ruling(verdict, first, "" if assertion.is_commented else comment)


def _is_a_sign_or_a_number(repair: Repair | None) -> bool:
    """No condition on the data excuses such a slip, unless it makes the whole term vanish."""
    if not (repair and isinstance(repair.old, Expression) and isinstance(repair.new, Expression)):
        return False
    (_, old), (factor, new) = split_coefficient(repair.old), split_coefficient(repair.new)
    return repair.kind == "wrong sign" or (old == new and bool(factor))


def _is_off_by_a_constant(reading: Reading, verdict: Verdict) -> bool:
    """Whether two optimal values move, and their gap does not, when the witness's arrays grow."""
    if not isinstance(reading.claim, IsDual | SameValue) or not verdict.witness:
        return False
    arrays = [s.name for s in symbols_of(reading.claim) if s.shape and not s.declaration.values]
    seen = [verdict]
    with suppress(Error):
        for step in (1, 2):
            grown = {
                name: np.array(verdict.witness[name], dtype=float) * (1 + step / (k + 2))
                for k, name in enumerate(arrays)
                if name in verdict.witness
            }
            seen.append(replay(reading.claim, {**verdict.witness, **grown}))
    pairs = [list(found.refutation.values.values()) for found in seen if found.refutation]
    if [len(pair) for pair in pairs] != [2] * 3 or not all(
        isinstance(v, Real) for pair in pairs for v in pair
    ):
        return False
    first, second = np.array(pairs, dtype=float).T
    return bool(
        np.isfinite([first, second]).all() and np.ptp(first - second) < 1e-5 < np.ptp(first) / 100
    )


def _variables(reading: Reading) -> str:
    meaning = reading.meaning
    if not meaning.parts[-1].sense:
        return ""
    return "over " + ", ".join(meaning.spellings.get(n, n) for n in meaning.roles[-1].variables)


def _disputed(failing: Reading, holding: Reading, assertion: Assertion) -> Ruling:
    """Unknown, with what the reading that holds has and the other lacks."""
    ours, theirs = failing.meaning, holding.meaning
    stated = [text for text in theirs.declarations if text not in ours.declarations]
    stated += [
        text for text in theirs.assumed if text not in ours.assumed and _is_a_declaration(text)
    ]
    choices = [
        f"{q} is taken as {a}" for q, a in theirs.choices.items() if ours.choices.get(q) != a
    ]
    how = holding.gloss or "if " + " and ".join([*choices, *stated] or ["it is read another way"])
    reason = f"its readings disagree: it fails as it was read, and is not refuted {how}"
    comment = "; ".join(stated) or "; ".join(filter(None, [_variables(holding), assertion.remedy]))
    return Ruling(Verdict("unknown", reason), failing, comment)


def _is_a_declaration(text: str) -> bool:
    return text.endswith(("> 0", "definite", "symmetric", r"\}"))


class _Judge:
    def __init__(self, settings: Settings, identifier: str) -> None:
        self.settings, self.deadline = settings, time.monotonic() + settings.timeout
        self.stored = stored_theorems(settings.proofs, identifier)

    def graded(self, reading: Reading, share: float, examples: int, prove: bool) -> Verdict:
        """Within this share of the claim's time."""
        settings = self.settings
        return grade(
            reading.claim,
            seed=settings.seed,
            examples=min(settings.examples, examples),
            timeout=max(0.01, min(share * settings.timeout, self.deadline - time.monotonic())),
            reference=settings.reference,
            prove=prove,
            stored=self.stored,
            argues=settings.argues,
        )

    def verdict(self, reading: Reading) -> Verdict:
        """A short test comes first, since the prover can spend minutes on a false claim."""
        verdict = self.graded(reading, 1 / 4, _EXAMPLES_AT_FIRST, prove=False)
        if verdict.status == "refuted":
            return verdict
        return self.graded(reading, 1 / 4, self.settings.examples, prove=True)

    def with_repair(self, reading: Reading, refuted: Verdict) -> Verdict:
        """Only a full grading looks for a repair."""
        if refuted.refutation and refuted.refutation.repair:
            return refuted
        again = self.graded(reading, 1 / 12, _EXAMPLES_AT_FIRST, prove=True)
        return again if again.status == "refuted" else refuted

    def fails(self, reading: Reading, refuted: Verdict) -> bool:
        """Whether it is refuted too. The witness that is at hand mostly settles that."""
        with suppress(Error):
            if replay(reading.claim, refuted.witness or {}).status == "refuted":
                return True
        return self.graded(reading, 1 / 4, _EXAMPLES_FOR_AN_EXCUSE, prove=False).status == "refuted"

    def plain_or_adjusted(self, reading: Reading) -> Ruling:
        verdict = self.verdict(reading)
        values = verdict.refutation.values.values() if verdict.refutation else ()
        # A problem with no solution would make any claim about its solutions hold.
        is_void = isinstance(reading.claim, SameValue) and any(
            isinstance(value, float) and np.isinf(value) for value in values
        )
        for other in reading.adjusted() if verdict.status == "refuted" and not is_void else ():
            if not self.fails(other, verdict):
                reading, verdict = other, self.verdict(other)
                break
        if reading.gloss and verdict.status != "refuted":
            verdict = replace(verdict, reason=f"{reading.gloss}: {verdict.reason}")
        return Ruling(verdict, reading)

    def excuse(
        self, sources: Iterable[Callable[[], Iterable[Reading]]], refuted: Verdict
    ) -> Reading | None:
        """A less likely reading that is not refuted."""
        for reading in (reading for source in sources for reading in source()):
            if not all(self.fails(other, refuted) for other in (reading, *reading.adjusted())):
                return reading
        return None
