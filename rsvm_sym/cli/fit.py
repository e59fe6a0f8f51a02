"""`rsvm fit`: train one classifier on a table."""

import argparse
import json
import math
import sys
import warnings

from rsvm_sym.cli import learning
from rsvm_sym.files import write_atomically


def _size(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a finite number of at least 0, such as 0.05")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    learning.add_table_arguments(parser)
    add = parser.add_argument_group("the model, on standardised features").add_argument
    add(
        "--method",
        choices=learning.METHODS,
        default="rcssvm-l2",
        type=str.lower,
        help="default: rcssvm-l2",
    )
    for option, meaning in {
        "--C": "the cost of errors, for all but rcssvm (default 1)",
        "--radius": "for rcssvm, the radius around each sample (default 0.05)",
        "--positive-radius": "for rcssvm, another radius for the positive class",
        "--positive-weight": "the positive class's cost (default: balanced for cssvm and rcssvm)",
        "--l1": "the weight of an added 1-norm penalty (default 0)",
        "--l2": "for rcssvm, the weight of an added ridge penalty (default 0)",
        "--shrinkage": "for variance-margin, how far to shrink the covariances (default 0.1)",
    }.items():
        add(option, type=_size, metavar="X", help=meaning)


def run(arguments: argparse.Namespace) -> int:
    """Train, and print the hyperplane in the file's own units."""
    learning.start("fit")
    from rsvm_sym.experiments import training

    given = {name: getattr(arguments, name) for name in training.PARAMETERS}
    settings = training.settle(arguments.method, {k: v for k, v in given.items() if v is not None})
    table = learning.load_table(arguments)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        model = training.train(table, arguments.method, settings)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"warning: {message}", file=sys.stderr)
    print(training.describe(model), flush=True)
    if arguments.json:
        write_atomically(arguments.json, json.dumps(model, indent=1, allow_nan=False) + "\n")
    return 0
