"""The verdict on a claim of a document. A refutation must survive every plausible reading."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from rsvm_sym.check.grading import grade, replay
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.documents.finding.assertions import Assertion, Reading
from rsvm_sym.documents.notation import repair_text
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.errors import Error
from rsvm_sym.runner.results import Settings
from rsvm_sym.runner.stored_proofs import stored_theorems

_EXAMPLES_FOR_AN_EXCUSE = 20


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
        return weakest
    if passing:
        return _disputed(weakest.reading, passing[0], assertion)
    doubts = [reason for reading in assertion.readings for reason in reading.doubts]
    doubts += ["its sizes clash" for _, text in meaning.warnings if not text.startswith("a range")]
    if not doubts:
        try:
            sources = (*(reading.excuses for reading in assertion.readings), assertion.excuses)
            if excuse := judge.excuse(sources, verdict):
                return _disputed(weakest.reading, excuse, assertion)
        except UnreadError as error:
            doubts.append(str(error))
    if doubts:
        reason = f"it fails as it was read, but that may be a misreading: {doubts[0]}"
        comment = (
            ""
            if assertion.is_commented
            else "; ".join(filter(None, [_variables(first), assertion.remedy]))
        )
        return Ruling(
            Verdict("unknown", reason, notes=(*verdict.notes, *doubts[1:])), first, comment
        )
    refutation = verdict.refutation
    if refutation and refutation.repair:
        text = repair_text(refutation.repair, meaning.spellings, source) or refutation.correction
        verdict = replace(verdict, refutation=replace(refutation, correction=text))
    return replace(weakest, verdict=verdict)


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

    def graded(self, reading: Reading, is_an_excuse: bool = False) -> Verdict:
        settings = self.settings
        return grade(
            reading.claim,
            seed=settings.seed,
            examples=min(settings.examples, _EXAMPLES_FOR_AN_EXCUSE)
            if is_an_excuse
            else settings.examples,
            timeout=max(0.01, self.deadline - time.monotonic()),
            reference=settings.reference,
            prove=not is_an_excuse,
            stored=self.stored,
        )

    def fails(self, reading: Reading, refuted: Verdict) -> bool:
        """Whether it is refuted too. The witness that is at hand mostly settles that."""
        with suppress(Error):
            if replay(reading.claim, refuted.witness or {}).status == "refuted":
                return True
        return self.graded(reading, is_an_excuse=True).status == "refuted"

    def plain_or_adjusted(self, reading: Reading) -> Ruling:
        verdict = self.graded(reading)
        for other in reading.adjusted() if verdict.status == "refuted" else ():
            if not self.fails(other, verdict):
                reading, verdict = other, self.graded(other)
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
