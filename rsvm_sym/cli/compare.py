"""`rsvm compare`: cross-validate the classifiers side by side on a table."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rsvm_sym.cli import learning
from rsvm_sym.errors import DataError
from rsvm_sym.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    learning.add_table_arguments(parser)
    add, whole = parser.add_argument, learning.whole_number
    add(
        "--methods",
        nargs="+",
        default=[],
        metavar="NAME",
        help=f"some of {', '.join(learning.METHODS)} (default: all), or of those of --model",
    )
    learning.add_model_argument(parser)
    add("--folds", type=whole(3, 100), default=5, metavar="K", help="outer folds (default 5)")
    add("--seeds", type=whole(1, 1000), default=3, metavar="N", help="fold seeds (default 3)")
    add("--checkpoints", type=Path, metavar="DIR", help="keep finished work here, and resume it")
    learning.add_runner_arguments(parser)


def _chosen(wanted: Sequence[str], own: Sequence[str]) -> list[str]:
    """The methods that are named. If none of a model file's is, then all of those too."""
    known = {name.lower(): name for name in (*learning.METHODS, *own)}
    if strangers := [name for name in wanted if name.lower() not in known]:
        raise DataError(
            f"--methods: invalid choice {strangers[0]!r}. Choose from {', '.join(known.values())}."
        )
    names = [known[name.lower()] for name in wanted] or list(learning.METHODS)
    return names if set(names) & set(own) else [*names, *own]


def run(arguments: argparse.Namespace) -> int:
    """Print each method's nested cross-validation scores, with their spread."""
    learning.start("compare")
    from rsvm_sym.experiments.comparison import compare
    from rsvm_sym.experiments.model_files import methods_in
    from rsvm_sym.experiments.validation import Design

    own = methods_in(arguments.model, learning.METHODS)
    names = _chosen(arguments.methods, list(own))
    table = learning.load_table(arguments)
    design = Design(tuple(range(arguments.seeds)), arguments.folds, min(4, arguments.folds - 1))
    runner = learning.make_runner(arguments, arguments.checkpoints)
    report = compare(table, names, design, runner, own)
    print(report.text, flush=True)
    if arguments.json:
        write_atomically(arguments.json, report.to_json())
    return 0
