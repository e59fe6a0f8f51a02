"""The progress bar and the table of verdicts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from rsvm_sym.report.overview import overview
from rsvm_sym.report.summary import (
    category,
    category_counts,
    claim_in_words,
    expectation,
    explanation,
    printable,
    remark_lines,
    summary,
)
from rsvm_sym.runner.results import ClaimResult, Run

_COLOURS = {"proved": "green", "certified": "green", "tested": "cyan", "refuted": "magenta"}
_WIDTH_OF_A_LOG = 120
_LONGEST_CELL = 120
_WIDTH_OF_THE_OVERVIEW = 100
# The table of so few claims is its own overview.
_FEW_CLAIMS = 5
_SECONDS_BETWEEN_LOG_LINES = 20


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, or a line now and then in a log. Pass it (done, total)."""
    columns = "checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    last_line = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES and 0 < done < total:
            print(f"checked {done} of {total} claims", file=sys.stderr)
            last_line = time.monotonic()

    if not console.is_terminal:
        yield log
        return
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _text(content: str, style: str = "") -> Text:
    """Users' words as they are, with no markup read into them."""
    return Text(printable(content), style)


def _small_print(finding: ClaimResult) -> str:
    """A refutation's witness, or side conditions that the reason lacks, if they fit in a cell."""
    if finding.status == "refuted":
        text, elsewhere = "; ".join(finding.evidence.get("witness", ())), "the witness is above"
    elif finding.status != "unknown":
        # The reason of a passing verdict gives its side conditions, or counts those that are long.
        return "--explain lists them" if finding.reason.endswith(", as listed") else ""
    else:
        conditions = finding.data.get("conditions", ())
        text = "provided " + "; ".join(conditions) if conditions else ""
        elsewhere = "under side conditions, which --explain lists"
    return text if len(text) <= _LONGEST_CELL else elsewhere


def _table(findings: tuple[ClaimResult, ...], width: int) -> Table:
    table = Table(box=box.HORIZONTALS, show_lines=True, show_edge=False, pad_edge=False)
    longest_id = max(cell_len(finding.id) for finding in findings)
    verdict_width = 11 if all(finding.ok for finding in findings) else 18
    room = max(20, width - verdict_width - 6)
    claim_width = min(max(longest_id, room * 11 // 20), room * 3 // 4)
    table.add_column("claim", overflow="fold", width=claim_width)
    table.add_column("verdict", overflow="fold", width=verdict_width)
    table.add_column("evidence", overflow="fold", width=room - claim_width)
    for finding in findings:
        claim = [_text(finding.id, "bold"), _text(claim_in_words(finding))]
        claim.append(_text(finding.place or finding.source.shown, "dim"))
        verdict = [
            _text(finding.status, f"bold {_COLOURS.get(finding.status, 'yellow')}"),
            _text(expectation(finding), "dim" if finding.ok else "bold red"),
        ]
        evidence = [_text(category(finding), "bold"), _text(finding.reason)]
        evidence.append(_text(_small_print(finding), "dim"))
        table.add_row(*(Text("\n").join(filter(None, c)) for c in (claim, verdict, evidence)))
    return table


def _print_overview(run: Run, console: Console) -> None:
    for line, is_heading in overview(run):
        text = _text(line.replace("\n", " ").expandtabs(), "bold" if is_heading else "")
        text.truncate(min(console.width, _WIDTH_OF_THE_OVERVIEW), overflow="ellipsis")
        console.print(text, soft_wrap=True)
    console.print()


def _print_reading(finding: ClaimResult, console: Console, explain: bool) -> None:
    """What was read of a document's claim, and the evidence unless it passed."""
    is_short = finding.status in ("proved", "certified", "tested") and not explain
    verdict = f"{finding.status}: {finding.reason}" if is_short else finding.verdict_text
    body = explanation(finding) if explain else f"{finding.statement.text}\n{verdict}"
    console.print(_text(f"── {finding.id} ──", "bold"), _text(body), "", sep="\n", soft_wrap=True)


def _diagnostics(run: Run) -> list[str]:
    """A line for each claim of a document and each remark, as compilers print them."""
    lines = []
    for finding in (finding for finding in run.findings if finding.line is not None):
        name = "" if finding.id == finding.place else f"{finding.id}: "
        advice = " ".join(finding.evidence.get("correction", ())) or finding.comment
        doubt = "whether " * (finding.status == "unknown")
        line = f"{finding.place}: {finding.status}: {name}{doubt}{finding.says}"
        line += f", assuming that {' and that '.join(finding.assumed)}" * bool(finding.assumed)
        line += ". It fails as it was read" * ("it fails as it was read" in finding.reason)
        lines.append(line + f". Try: {advice}" * bool(advice))
    return lines + remark_lines(run.warnings, run.unread)


def print_run(run: Run, *, explain: bool = False) -> None:
    """An overview; the evidence for each refuted or missed claim, or for all; a table; totals."""
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_LOG, highlight=False)
    in_python = tuple(finding for finding in run.findings if finding.line is None)
    if len(in_python) > _FEW_CLAIMS:
        _print_overview(run, console)
    for finding in run.findings:
        if finding.line is not None:
            _print_reading(finding, console, explain)
        elif explain or not finding.ok or finding.status == "refuted":
            heading = _text(f"── {finding.id} ({expectation(finding)}) ──", "bold")
            lines = (finding.says, finding.place, category(finding))
            about = [_text(line, "dim") for line in lines if line]
            body = _text(explanation(finding) if explain else finding.verdict_text)
            # Not wrapped, so that the lines of a replay can be pasted.
            console.print(heading, *about, body, "", sep="\n", soft_wrap=True)
    if in_python:
        console.print(_table(in_python, console.width), "")
    for line in _diagnostics(run):
        console.print(_text(line), soft_wrap=True)
    for line in category_counts(run):
        console.print(_text(line), soft_wrap=True)
    fine = not run.faults and run.ok
    console.print(_text(summary(run), "bold green" if fine else "bold red"), soft_wrap=True)


def print_errors(run: Run) -> None:
    """Each bad path, and each error that grading raised, on standard error."""
    errors = [f"{fault.path}: {fault.message}" for fault in run.faults]
    errors += [f"ERROR in the claim {f.id}: {f.reason}" for f in run.findings if f.error]
    for error in errors:
        print(f"rsvm: {printable(error)}", file=sys.stderr)
