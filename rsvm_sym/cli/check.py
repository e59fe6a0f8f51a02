"""`rsvm check [PATH…]`: grade the claims in files and folders."""

import argparse
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rsvm_sym.cli import BAD_INPUT
from rsvm_sym.errors import DataError
from rsvm_sym.files import Contents, write_together
from rsvm_sym.report.formats import (
    LATEX_HEADING,
    earlier_smt_files,
    json_report,
    junit_report,
    latex_report,
    proof_files,
    smt_files,
)
from rsvm_sym.report.terminal import print_errors, print_run, progress_bar
from rsvm_sym.report.webpage import html_report
from rsvm_sym.runner import check_paths
from rsvm_sym.runner.collection import is_document
from rsvm_sym.runner.pool import PYTHON_WORKER
from rsvm_sym.runner.results import (
    DEFAULT_EXAMPLES,
    DEFAULT_TIMEOUT,
    EXAMPLES_FOR_DOCUMENTS,
    TIMEOUT_FOR_DOCUMENTS,
    Run,
    Settings,
)

MISSED = 1
_DOCUMENT_WORKER = "rsvm_sym.documents.worker"
# The folder of the built-in checks that is no paper's.
_GALLERY = "classics"
_FILE_OPTIONS, _FOLDER_OPTIONS = ("json", "junit", "latex"), ("html", "export", "proofs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a document (.tex, .md, .rst, .ipynb), a Python file, or a folder of Python files",
    )
    add = parser.add_argument
    add("-k", action="append", default=[], metavar="TEXT", help="only ids that contain TEXT")
    add("--seed", type=int, default=0, metavar="N", help="seed of the instances (default 0)")
    add(
        "--examples",
        type=int,
        metavar="N",
        help=f"instances for each claim (default {DEFAULT_EXAMPLES}, or "
        f"{EXAMPLES_FOR_DOCUMENTS} for documents alone)",
    )
    add(
        "--timeout",
        type=float,
        metavar="S",
        help=f"seconds after which a claim is unknown (default {DEFAULT_TIMEOUT:g}, or "
        f"{TIMEOUT_FOR_DOCUMENTS:g} for documents alone)",
    )
    add("--jobs", type=int, metavar="N", help="processes, or -1 for one a core (default: by load)")
    add("--reference", action="store_true", help="solve through cvxpy alone, with no fast path")
    add("--explain", action="store_true", help="print each statement and proof")
    add("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    add("--junit", type=Path, metavar="FILE", help="write them as JUnit XML")
    add("--html", type=Path, metavar="DIR", help="write a report that works offline")
    add("--latex", type=Path, metavar="FILE", help="write each proof as a lemma in LaTeX")
    add("--export", type=Path, metavar="DIR", help="write the proofs' obligations as SMT-LIB")
    add("--proofs", type=Path, metavar="DIR", help="write ID.proof.json, and reuse those there")
    parser.epilog = (
        "With no PATH, the claims of the two papers, and then a gallery of classic problems "
        "with planted slips. "
        "Exit status: 0 all as expected, 1 a claim missed its expectation, 2 bad usage or input."
    )


def _check_usage(arguments: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail, or do harm, after the whole run."""
    if arguments.jobs is not None and arguments.jobs < 1 and arguments.jobs != -1:
        raise DataError(f"--jobs is {arguments.jobs}. Use at least 1, or -1 for one a core.")
    written: dict[Path, str] = {}
    for option in (*_FILE_OPTIONS, *_FOLDER_OPTIONS):
        path, wants_folder = getattr(arguments, option), option in _FOLDER_OPTIONS
        if path is None:
            continue
        if path.suffix == ".py":
            raise DataError(f"--{option} names where to write, and {path} is Python. Name another.")
        if path.exists() and path.is_dir() != wants_folder:
            kind = "folder" if wants_folder else "file"
            raise DataError(f"--{option} needs a {kind}, and {path} is not one. Name a {kind}.")
        if is_document(path) and path.is_file() and not _is_an_earlier_report(path, arguments):
            raise DataError(f"--{option} would overwrite the document {path}. Name another file.")
        if not wants_folder and (other := written.setdefault(path.resolve(), option)) != option:
            raise DataError(f"--{other} and --{option} both name {path}. Give each its own file.")


def _is_an_earlier_report(path: Path, arguments: argparse.Namespace) -> bool:
    is_checked = any(path.samefile(other) for other in arguments.paths if other.exists())
    with suppress(OSError), path.open(errors="replace") as file:
        return path == arguments.latex and not is_checked and file.readline(200) == LATEX_HEADING
    return False


def _write_reports(result: Run, arguments: argparse.Namespace) -> list[DataError]:
    """Write every report that can be written, and return the errors of the others."""
    reports: list[Contents] = []
    if arguments.json:
        reports.append({arguments.json: json_report(result)})
    if arguments.junit:
        reports.append({arguments.junit: junit_report(result)})
    if arguments.latex:
        reports.append({arguments.latex: latex_report(result)})
    if arguments.html:
        reports.append({arguments.html / "index.html": html_report(result)})
    if arguments.export:
        scripts = {arguments.export / name: text for name, text in smt_files(result).items()}
        reports.append(dict.fromkeys(earlier_smt_files(result, arguments.export)) | scripts)
        if not scripts:
            print("rsvm: no proof has an SMT obligation, so none is exported", file=sys.stderr)
    if arguments.proofs:
        reports.append({arguments.proofs / k: text for k, text in proof_files(result).items()})
    return write_together(*reports)


def _gallery_last(result: Run) -> Run:
    findings = sorted(result.findings, key=lambda f: f.source.path.parent.name == _GALLERY)
    return replace(result, findings=tuple(findings))


def run(arguments: argparse.Namespace) -> int:
    """Check the claims, write the reports and print the verdicts."""
    proofs = arguments.proofs and arguments.proofs.absolute()
    are_documents = [is_document(path) for path in arguments.paths] or [False]
    examples = EXAMPLES_FOR_DOCUMENTS if all(are_documents) else DEFAULT_EXAMPLES
    timeout = TIMEOUT_FOR_DOCUMENTS if all(are_documents) else DEFAULT_TIMEOUT
    settings = Settings(
        arguments.seed,
        examples if arguments.examples is None else arguments.examples,
        timeout if arguments.timeout is None else arguments.timeout,
        arguments.reference,
        proofs,
        latex=arguments.latex is not None,
        argues=arguments.explain
        or any((arguments.json, arguments.junit, arguments.html, arguments.latex)),
    )
    _check_usage(arguments)
    with progress_bar() as progress:
        result = check_paths(
            arguments.paths,
            settings,
            keywords=arguments.k,
            jobs=arguments.jobs,
            progress=progress,
            worker=_DOCUMENT_WORKER if any(are_documents) else PYTHON_WORKER,
        )
    if not arguments.paths:
        result = _gallery_last(result)
    unwritten = _write_reports(result, arguments)
    if (
        result.findings
        or (any(are_documents) and not result.faults)
        or result.warnings
        or result.unread
    ):
        print_run(result, explain=arguments.explain)
    print_errors(result)
    for error in unwritten:
        print(f"rsvm: {error}", file=sys.stderr)
    if unwritten or result.faults or any(finding.bad_input for finding in result.findings):
        return BAD_INPUT
    return 0 if result.ok else MISSED
