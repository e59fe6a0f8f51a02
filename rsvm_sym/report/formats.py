"""Reports for other programs: JSON, JUnit XML, LaTeX, SMT-LIB and proofs. None holds a date."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rsvm_sym.report.summary import explanation, printable
from rsvm_sym.runner.results import ClaimResult, Fault, Remark, Run
from rsvm_sym.runner.stored_proofs import proof_name, stems

JSON_FORMAT = 1
LATEX_HEADING = "% Written by rsvm check --latex, which overwrites it. Copy what you need.\n"
# Readers of JUnit parse a time unguarded, and a true one would make each report differ.
_NO_TIME = "0"


def _record(finding: ClaimResult) -> dict[str, Any]:
    return {
        "id": finding.id,
        "status": finding.status,
        "expected": finding.expected,
        "ok": finding.ok,
        "reason": finding.reason,
        "witness": None,
        "says": finding.says,
        "place": finding.place,
        "category": None,
        "file": finding.file or finding.source.shown,
        "line": finding.line,
        "assumed": list(finding.assumed),
        "comment": finding.comment or None,
        "statement": finding.statement.text,
        "conditions": [],
        "lemmas": dict(finding.lemmas),
        "oracles": list(finding.oracles),
        "steps": finding.steps.splitlines(),
        "argument": finding.argument.text or None,
        "sampling": None,
        "refutation": None,
        "stuck": None,
        "notes": [],
        "error": finding.error,
        **finding.data,
    }


def _remark(remark: Remark) -> dict[str, Any]:
    return {"path": remark.path, "line": remark.line, "message": remark.message}


def json_report(run: Run) -> str:
    """Strict JSON, in ASCII, so that it reads alike under every default encoding."""
    report = {
        "format": JSON_FORMAT,
        "seed": run.settings.seed,
        "examples": run.settings.examples,
        "reference": run.settings.reference,
        "claims": [_record(finding) for finding in run.findings],
        "errors": [{"path": fault.path, "message": fault.message} for fault in run.faults],
        "warnings": list(map(_remark, run.warnings)),
        "unread": list(map(_remark, run.unread)),
    }
    return json.dumps(report, indent=1, allow_nan=False) + "\n"


def junit_report(run: Run) -> str:
    """One test case a claim, which fails if it missed its expectation, and one for each fault."""
    missing = (r for r in run.unread if r.is_required)
    faults = [*run.faults, *(Fault(f"{r.path}:{r.line}", r.message) for r in missing)]
    errors = len(faults) + sum(finding.error for finding in run.findings)
    counts = {
        "tests": str(len(run.findings) + len(faults)),
        "failures": str(sum(not (finding.ok or finding.error) for finding in run.findings)),
        "errors": str(errors),
        "time": _NO_TIME,
    }
    skipped = sum(finding.ok and finding.status == "unknown" for finding in run.findings)
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(
        root, "testsuite", counts, name="rsvm check", skipped=str(skipped)
    )

    def add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> Any:
        child = ElementTree.SubElement(
            parent, tag, {k: printable(v) for k, v in attributes.items()}
        )
        child.text = printable(text)
        return child

    for finding in run.findings:
        file = finding.file or finding.source.shown
        case = add(suite, "testcase", name=finding.id, classname=file, file=file, time=_NO_TIME)
        if finding.line is not None:
            case.set("line", str(finding.line))
        if finding.ok and finding.status == "unknown":
            add(case, "skipped", message=finding.reason)
        elif finding.ok:
            add(case, "system-out", finding.verdict_text)
        else:
            message = f"expected {finding.expected}, got {finding.status}: {finding.reason}"
            tag = "error" if finding.error else "failure"
            add(case, tag, explanation(finding), message=message, type=finding.status)
    for fault in faults:
        case = add(suite, "testcase", name="collection", classname=fault.path, time=_NO_TIME)
        add(case, "error", fault.message, message=fault.message, type="collection")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def latex_report(run: Run) -> str:
    """A lemma and its proof for each proved claim, and a line for each other."""
    # Imported here, since it loads the whole language.
    from rsvm_sym.claims.argument_text import latex_document, no_proof_latex

    lemmas = (f.latex or no_proof_latex(f.id, f.status) for f in run.findings)
    return LATEX_HEADING + latex_document(lemmas)


def _named(run: Run) -> Iterator[tuple[str, ClaimResult]]:
    """Each finding with a file name that is its own, even where letter case is ignored."""
    spellings = Counter(finding.id.lower() for finding in run.findings)
    for finding in run.findings:
        plain, hashed = stems(finding.id)
        yield plain if plain == finding.id and spellings[plain.lower()] == 1 else hashed, finding


def proof_files(run: Run) -> dict[str, str | None]:
    """By file name, each proof. A claim that was graded lower has None, for a stale file to go."""
    return {proof_name(stem): f.proof or None for stem, f in _named(run) if f.status != "unknown"}


def smt_files(run: Run) -> dict[str, str]:
    """By file name, each obligation of each proof. Every script should be unsatisfiable."""
    files = {}
    for stem, finding in _named(run):
        for number, (title, script) in enumerate(finding.obligations, 1):
            files[f"{stem}.{number:03}.smt2"] = (
                f"{_heading(finding.id, title)}\n{script.rstrip()}\n"
            )
    return files


def earlier_smt_files(run: Run, folder: Path) -> list[Path]:
    """The files that have both the name and the heading of an export of one of these claims."""
    headings = defaultdict(list)
    for finding in run.findings:
        for stem in stems(finding.id):
            headings[stem].append(_heading(finding.id, "").encode())
    found = []
    for path in folder.glob("*.smt2"):
        name = re.fullmatch(r"(.*)\.[0-9]{3,}\.smt2", path.name)
        starts = tuple(headings.get(name[1], ())) if name else ()
        with suppress(OSError):
            if starts and path.is_file() and path.read_bytes().startswith(starts):
                found.append(path)
    return found


def _heading(identifier: str, title: str) -> str:
    return "; " + printable(" ".join(f"{identifier}: {title}".split()))
