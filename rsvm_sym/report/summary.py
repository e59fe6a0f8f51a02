"""The sentences that every report shares."""

import re
from collections import Counter
from collections.abc import Iterable

from rsvm_sym.runner.results import ClaimResult, Remark, Run

# In order of strength, with what each means to a reader.
MEANINGS = {
    "proved": "holds for all sizes and data, by a checked proof",
    "certified": "confirmed on every sampled instance by exact bounds that trust no solver",
    "tested": "held on every sampled instance, in floating point",
    "refuted": "fails on a concrete instance, which was replayed",
    "unknown": "neither shown nor refuted",
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text, with escapes for the characters that XML forbids or a terminal would obey."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def claim_in_words(finding: ClaimResult) -> str:
    """What the claim says, or else the first line of its statement."""
    return finding.says or finding.statement.text.partition("\n")[0].removeprefix("claim").strip()


def category(finding: ClaimResult) -> str:
    """The category that the claim was given, or nothing."""
    return finding.data.get("category") or ""


def expectation(finding: ClaimResult) -> str:
    """How the verdict stands to what was expected."""
    if finding.error:
        return "ERROR"
    if finding.line is not None and (finding.ok or finding.status == "refuted"):
        # A document expects nothing but to be right.
        return ""
    return "as expected" if finding.ok else f"MISSED: expected {finding.expected}"


def explanation(finding: ClaimResult) -> str:
    """The statement, the verdict with its evidence, and the proof."""
    proof = f"proof:\n{finding.argument.text}" if finding.argument.text else ""
    return "\n\n".join(filter(None, [finding.statement.text, finding.verdict_text, proof]))


def tally(findings: Iterable[ClaimResult]) -> str:
    """How many have each verdict, the strongest first."""
    counts = Counter(finding.status for finding in findings)
    return ", ".join(f"{counts[status]} {status}" for status in MEANINGS if counts[status])


def summary(run: Run) -> str:
    """One line on the whole run."""
    counts, total = tally(run.findings), len(run.findings)
    missed = sum(not finding.ok for finding in run.findings)
    outcome = f"{missed} not as expected" if missed else "All as expected"
    if not missed and any(f.line is not None for f in run.findings):
        outcome = "None is refuted" if all(f.status != "refuted" for f in run.findings) else outcome
    line = f"{total} claim{'s' * (total != 1)}: {counts}. {outcome}." if total else "No claims."
    faults, warnings = len(run.faults), len(run.warnings)
    line += f" {warnings} warning{'s' * (warnings != 1)}." * bool(warnings)
    line += f" {len(run.unread)} not read." * bool(run.unread)
    return line + (f" {faults} error{'s' * (faults != 1)} in the input." if faults else "")


def remark_lines(warnings: Iterable[Remark], unread: Iterable[Remark]) -> list[str]:
    """Each as compilers print it: file:line: kind: message."""
    kinds = [(r, "warning") for r in warnings]
    kinds += [(r, "error" if r.is_required else "note") for r in unread]
    return [f"{remark.path}:{remark.line}: {kind}: {remark.message}" for remark, kind in kinds]


def category_counts(run: Run) -> list[str]:
    """A line for each verdict under which some claim has a category."""
    lines = []
    for status in MEANINGS:
        counts = Counter(category(f) for f in run.findings if f.status == status)
        without = counts.pop("", 0)
        if counts:
            parts = [f"{name} ({counts[name]})" for name in sorted(counts)]
            parts += [f"no category ({without})"] if without else []
            lines.append(f"{status.capitalize()}, by category: {'; '.join(parts)}.")
    return lines
