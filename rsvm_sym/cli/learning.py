"""What `fit`, `compare` and `reproduce` share: their options, and the check for the extra."""

import argparse
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rsvm_sym.errors import DataError, Error

if TYPE_CHECKING:
    from rsvm_sym.experiments.jobs import Runner
    from rsvm_sym.experiments.tables import Table

METHODS = ("c-svm", "bmsvm", "cssvm", "rcssvm-l2", "rcssvm-linf", "variance-margin")
_PACKAGES = {
    "arff": "liac-arff",
    "charset_normalizer": "charset-normalizer",
    "clevercsv": "clevercsv",
    "cloudpickle": "cloudpickle",
    "highspy": "highspy",
    "matplotlib": "matplotlib",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
}


def start(command: str) -> None:
    """Stop with the remedy if the `learn` extra is missing."""
    if absent := [package for module, package in _PACKAGES.items() if find_spec(module) is None]:
        raise Error(
            f"`rsvm {command}` needs {', '.join(absent)}, from the `learn` extra. "
            "Install it with: pip install 'rsvm-sym[learn]'"
        )


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """Return an argparse type for the integers from `least` to `most`."""

    def convert(text: str) -> int:
        if not text.isdecimal() or len(text) > 20 or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return convert


def _typed(text: str) -> str:
    # Under an ASCII locale, the bytes of a UTF-8 argument arrive as surrogates.
    return text.encode(errors="surrogateescape").decode(errors="replace")


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the file, its target and the options that settle an ambiguous file."""
    add = parser.add_argument
    add("file", type=Path, help="a CSV, TSV or ARFF file")
    add(
        "--target",
        required=True,
        type=_typed,
        metavar="COL",
        help="the column of labels: its name, its number from 1, 'first' or 'last'",
    )
    add(
        "--positive",
        required=True,
        type=_typed,
        metavar="LABEL",
        help="the class to find; every other label is negative",
    )
    add("--json", type=Path, metavar="F", help="write the result to this file too")
    add = parser.add_argument_group("reading the file (worked out unless given)").add_argument
    add("--separator", metavar="CHAR", help="one character, 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", metavar="NAME", help="such as cp1251")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    for option, metavar, meaning in (
        ("--ignore", "COL", "leave this column out"),
        ("--nominal", "COL", "read this column as categories"),
        ("--missing", "TEXT", "read this as a missing value"),
    ):
        meaning += " (can be repeated)"
        add(option, action="append", default=[], type=_typed, metavar=metavar, help=meaning)


def load_table(arguments: argparse.Namespace) -> "Table":
    """Read the table and print what was understood. Notes go to standard error."""
    from dataclasses import fields

    from rsvm_sym.experiments.tables import ReadOptions, read_table

    options = ReadOptions(**{f.name: getattr(arguments, f.name) for f in fields(ReadOptions)})
    table = read_table(arguments.file, arguments.target, arguments.positive, options)
    if arguments.json and arguments.json.exists() and arguments.json.samefile(arguments.file):
        raise DataError(f"--json {arguments.json} would overwrite the table. Name another file.")
    for note in table.notes:
        print(f"note: {note}", file=sys.stderr)
    print(table.describe(), end="\n\n", flush=True)
    return table


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    """Add the option that brings in a user's own classifiers."""
    meaning = "a Python file, each of whose classifiers becomes a method (can be repeated)"
    parser.add_argument(
        "--model", action="append", default=[], type=Path, metavar="FILE", help=meaning
    )


def add_runner_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that say where the work is done."""
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        "--jobs", type=whole_number(1, 1024), default=1, metavar="N", help="processes to use"
    )
    place.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster (needs the `dask` extra)"
    )


def make_runner(arguments: argparse.Namespace, checkpoints: Path | None) -> "Runner":
    """Return the runner that the options describe."""
    from rsvm_sym.experiments.jobs import Runner

    return Runner(checkpoints, arguments.jobs, arguments.scheduler, progress=True)
