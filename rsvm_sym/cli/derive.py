"""`rsvm derive [FILE]`: print the Lagrangian, KKT system and dual of each problem."""

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import Any

from rsvm_sym.errors import DataError, Error
from rsvm_sym.python_files import load, members
from rsvm_sym.runner.collection import claim_files, is_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a Python file or a document"
    )
    parser.add_argument("-k", default="", metavar="TEXT", help="only names that contain TEXT")
    parser.add_argument("--latex", action="store_true", help="print a LaTeX document")
    parser.epilog = "With no FILE, the problems of the two papers."


def _namespaces(file: Path | None) -> dict[str, dict[str, object]]:
    """The variables to look in, by the prefix of their names."""
    if file is None:
        from rsvm_sym import models

        return {f"{name}.": vars(getattr(models, name)) for name in models.__all__}
    if claim_files(file) != [file]:
        raise DataError(f"{file} is a folder. Name one Python file.")
    try:
        # What the file prints must not land in a LaTeX document.
        with contextlib.redirect_stdout(sys.stderr):
            return {"": vars(load(file))}
    except DataError as error:
        raise DataError(f"{file}: {error}") from None


def _in_a_document(file: Path) -> dict[str, Any]:
    """Its problems. What was assumed or not read goes to standard error."""
    from rsvm_sym.documents.reading import read_document
    from rsvm_sym.report.summary import printable, remark_lines

    try:
        document = read_document(file, file.as_posix())
    except Error as error:
        raise DataError(f"{file}: {error}") from None
    lines = remark_lines(document.warnings, document.unread)
    for read in (read for read in document.problems.values() if read.meaning.assumed):
        assumed = "; ".join(read.meaning.assumed)
        lines.append(f"{read.passage.path}:{read.passage.line}: assuming that {assumed}")
    for line in lines:
        print(printable(line), file=sys.stderr)
    if not document.problems:
        raise DataError(f"no problem of {file} was read. `rsvm read` shows what was.")
    return {name: read.problem for name, read in document.problems.items()}


def run(arguments: argparse.Namespace) -> int:
    """Print each derivation, or the term that stands in its way."""
    from rsvm_sym.api.problem import Problem
    from rsvm_sym.report.derivation import derivations_latex, derivations_text
    from rsvm_sym.report.summary import printable

    if arguments.file and is_document(arguments.file):
        problems = _in_a_document(arguments.file)
    else:
        problems = {
            prefix + member.label: member.value
            for prefix, namespace in _namespaces(arguments.file).items()
            for member in members(namespace, Problem)
        }
    if not problems:
        raise DataError(
            f"{arguments.file} states no problem. Assign one at its top level: "
            "problem = rs.minimize(…)."
        )
    chosen = {name: p for name, p in problems.items() if arguments.k.casefold() in name.casefold()}
    if not chosen:
        raise DataError(f"-k {arguments.k} matches no problem. Use one of {', '.join(problems)}.")
    try:
        for part in (derivations_latex if arguments.latex else derivations_text)(chosen):
            print(printable(part), flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
