"""`rsvm read FILE`: show how a document is read, and check nothing."""

import argparse
import sys
from pathlib import Path

from rsvm_sym.errors import DataError, Error
from rsvm_sym.files import write_atomically
from rsvm_sym.report.summary import printable, remark_lines
from rsvm_sym.runner.collection import DOCUMENTS, is_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a {', '.join(DOCUMENTS)} file")
    parser.add_argument(
        "--python",
        nargs="?",
        const="-",
        metavar="OUT",
        help="write the claims as a Python file, or with no OUT print it",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print each problem and each reading of a claim, or write them as Python."""
    from rsvm_sym.documents.reading import read_document
    from rsvm_sym.report.readings import claim_file, readings_text

    file, out = arguments.file, arguments.python
    if not is_document(file):
        raise DataError(f"{file} is not a document. Name a {', '.join(DOCUMENTS)} file.")
    if out not in (None, "-") and Path(out).suffix != ".py":
        raise DataError(f"--python names where to write, and {out} is not Python. End it in .py.")
    try:
        document = read_document(file, file.as_posix())
    except Error as error:
        raise DataError(f"{file}: {error}") from None
    if out is None:
        print(printable("\n\n".join(readings_text(document))))
        return 0
    for line in remark_lines(document.warnings, document.unread):
        print(printable(line), file=sys.stderr)
    if out == "-":
        print(claim_file(document), end="")
    else:
        write_atomically(out, claim_file(document))
    return 0
