"""`rsvm compare`: cross-validate the classifiers side by side on a table."""

import argparse
from pathlib import Path

from rsvm_sym.cli import learning
from rsvm_sym.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    learning.add_table_arguments(parser)
    add, whole = parser.add_argument, learning.whole_number
    add(
        "--methods",
        nargs="+",
        choices=learning.METHODS,
        default=learning.METHODS,
        type=str.lower,
        metavar="NAME",
        help=f"some of {', '.join(learning.METHODS)} (default: all)",
    )
    add("--folds", type=whole(3, 100), default=5, metavar="K", help="outer folds (default 5)")
    add("--seeds", type=whole(1, 1000), default=3, metavar="N", help="fold seeds (default 3)")
    add("--checkpoints", type=Path, metavar="DIR", help="keep finished work here, and resume it")
    learning.add_runner_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print each method's nested cross-validation scores, with their spread."""
    learning.start("compare")
    from rsvm_sym.experiments.comparison import compare
    from rsvm_sym.experiments.validation import Design

    table = learning.load_table(arguments)
    design = Design(tuple(range(arguments.seeds)), arguments.folds, min(4, arguments.folds - 1))
    runner = learning.make_runner(arguments, arguments.checkpoints)
    report = compare(table, arguments.methods, design, runner)
    print(report.text, flush=True)
    if arguments.json:
        write_atomically(arguments.json, report.to_json())
    return 0
