"""The `rsvm` command. A command's module is imported only when that command runs."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Container, Sequence

from rsvm_sym.errors import Error
from rsvm_sym.files import escape_unencodable_output, handling

# Each has a module of its name here, with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "check": "prove, test or refute the claims in documents and Python files",
    "read": "show how the problems and claims of a document are read",
    "derive": "print the Lagrangian, KKT system and dual of each problem in a file",
    "verify": "check a saved proof or certificate in exact arithmetic",
    "fit": "train one classifier on a table",
    "compare": "cross-validate the classifiers side by side on a table",
    "reproduce": "run one of the papers' experiments",
}
BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    escape_unencodable_output()
    try:
        # CI cancels a job by SIGTERM, which should stop the workers as Ctrl-C does.
        with handling(signal.default_int_handler, signal.SIGTERM):
            return _run(list(sys.argv[1:] if argv is None else argv))
    except Error as error:
        print(f"rsvm: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BAD_INPUT
    except KeyboardInterrupt:
        print("rsvm: interrupted", file=sys.stderr)
        return INTERRUPTED


def parser_of(chosen: Container[str] = COMMANDS) -> argparse.ArgumentParser:
    """The parser, with the options of the chosen commands."""
    parser = argparse.ArgumentParser(
        prog="rsvm", description="Derive, solve, and prove or refute claims about optimisation."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in chosen:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _run(words: list[str]) -> int:
    arguments = parser_of(words[:1]).parse_args(words)
    return int(arguments.run(arguments))
