"""A verdict in words: what was found, on what evidence, and how to see it again."""

import itertools
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from rsvm_sym.claims.verdict import Proof, Sampling, Verdict
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.printing.marks import Marks
from rsvm_sym.language.printing.notation import TEXT, Row
from rsvm_sym.language.printing.page import Page

_LONGEST_PROVISO = 160
_LONGEST_DENOMINATOR = 10**15


def value_text(value: Any) -> str:
    """A number or nested lists of them: exact ones in full, floats to ten digits."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, Real) and not isinstance(value, Fraction | Integral):
        return f"{float(value) + 0.0:.10g}"
    return str(value)


def _legible(value: Any) -> str:
    """As `value_text`, but a fraction that nobody could compare by eye is cut to ten digits."""
    if isinstance(value, Fraction) and value.denominator > _LONGEST_DENOMINATOR:
        return f"{Decimal(value.numerator) / value.denominator:.10g}…"
    return value_text(value)


def counted(number: int, noun: str) -> str:
    """The number with its noun, in the plural where it must be."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def proviso(conditions: Sequence[Condition], page: Page) -> str:
    """The side conditions for a verdict's first line. Those that do not fit it are counted."""
    texts = [page.formula(condition) for condition in conditions]
    ends = itertools.accumulate(map(len, texts))
    shown = [text for text, end in zip(texts, ends, strict=True) if end <= _LONGEST_PROVISO]
    if left_out := len(texts) - len(shown):
        more = "more side condition" if shown else "side condition"
        shown.append(f"{counted(left_out, more)}, as listed")
    return f", provided {'; '.join(shown)}" if shown else ""


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{kind} ({count})" for kind, count in counts.items())


def _sampling_facts(sampling: Sampling) -> dict[str, list[str]]:
    seen = [f"{sampling.held} held"]
    if sampling.at_zero:
        seen.append(f"{sampling.at_zero} more held with an optimum of 0")
    if sampling.vacuous:
        seen.append(f"{sampling.vacuous} were true only since the implication's premise failed")
    if sampling.outside_given:
        seen.append(f"{sampling.outside_given} did not meet the premises")
    if sampling.inconclusive:
        seen.append(f"{sum(sampling.inconclusive.values())} inconclusive")
    gap = sampling.certified_gap
    return {
        "instances": [", ".join(seen)] if sampling.held or len(seen) > 1 else [],
        "edge cases": [_tally(sampling.covered)],
        "inconclusive": [_tally(sampling.inconclusive)],
        "certified gap": [] if gap is None else [f"at most {gap:.3g}"],
    }


def _witness_facts(verdict: Verdict, witness: Mapping[str, Any]) -> dict[str, list[str]]:
    """The witness under the statement's marks, whose optima they are, and the keys that differ."""
    marks = verdict.marks or Marks()
    labels, owners = dict[str, str](), dict[str, str]()
    for key, symbol in verdict.optima.items():
        mark = marks.of_optimum(symbol.program, TEXT)
        labels[key] = symbol.name + mark
        title = marks.titles.get(marks.originals.get(symbol.program, symbol.program), "a problem")
        owner = f"{mark} marks the optimum of {title}"
        if labels[key] != key:
            owner += f"; in the replay and in JSON, {labels[key]} has the key {key!r}"
        owners.setdefault(mark, owner)
    lines = [f"{labels.get(key, key)} = {value_text(value)}" for key, value in witness.items()]
    return {"witness": lines or ["no data are needed"], "marks": list(owners.values())}


def evidence(verdict: Verdict) -> dict[str, list[str]]:
    """Lines of plain text under their labels: all of a verdict but its reason and formulas."""
    facts: dict[str, list[str]] = {}
    if verdict.witness is not None:
        facts |= _witness_facts(verdict, verdict.witness)
    if refutation := verdict.refutation:
        facts["there"] = [f"{name} = {_legible(v)}" for name, v in refutation.values.items()]
        facts["broken"] = list(refutation.broken)
        facts["arithmetic"] = ["exact" if refutation.exact else "floating point"]
        facts["correction"] = (refutation.correction or "").splitlines()
    if proof := verdict.proof:
        steps = counted(len(proof.steps), "step")
        facts["proof"] = [f"{steps}, {counted(len(proof.obligations), 'SMT obligation')}"]
        facts["lemmas"] = [f"{name}: {statement}" for name, statement in proof.lemmas.items()]
        facts["oracles"] = [f"{name}: {statement}" for name, statement in proof.oracles.items()]
    if verdict.sampling:
        facts |= _sampling_facts(verdict.sampling)
    if verdict.status != "refuted":
        facts["proof stuck at"] = (verdict.stuck or "").splitlines()
    facts["notes"] = [line for note in verdict.notes for line in note.splitlines()]
    if verdict.refutation:
        facts["replay"] = verdict.refutation.replay.splitlines()
    return {label: lines for label, lines in facts.items() if any(lines)}


def verdict_text(verdict: Verdict, page: Page | None = None) -> str:
    """The status and its reason, then the side conditions and the evidence."""
    page = page or Page(TEXT, verdict.conditions, verdict.marks)
    rows = page.rows("provided", verdict.conditions) + page.legend()
    facts = evidence(verdict)
    # Code stays unindented, so that it can be pasted.
    replay = ["  replay:", *facts.pop("replay")] if "replay" in facts else []
    for label, lines in facts.items():
        rows += [("" if k else label, line, "") for k, line in enumerate(lines)]
    details = [f"  {line}".rstrip() for line in TEXT.table(rows).splitlines()]
    return "\n".join([f"{verdict.status}: {verdict.reason}", *details, *replay])


def step_rows(proof: Proof, page: Page) -> list[Row]:
    """Each step of a proof: its number, what it shows, and why."""
    words, rows = page.notation.words, []
    for number, step in enumerate(proof.steps, 1):
        shown = step.statement
        sources = f", from {', '.join(f'({used})' for used in step.uses)}" if step.uses else ""
        lines = map(words, shown.split("\n")) if isinstance(shown, str) else [page.formula(shown)]
        first, *more = lines
        rows.append((words(f"({number})"), first, words(f"[{step.reason}{sources}]")))
        rows += [("", line, "") for line in more]
    return rows
