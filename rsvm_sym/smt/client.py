"""Asking z3 whether the assertions of an SMT-LIB script can hold together."""

import atexit
import json
import math
import os
import subprocess
import sys
import threading
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from rsvm_sym.deadline import check_time, seconds_left
from rsvm_sym.errors import SolverError

# How long past its own time limit z3 is left running. This covers its start as well.
_SECONDS_TO_START, _GRACE_SECONDS = 10, 2


class SmtAnswer(NamedTuple):
    """With no solution there is a `core`: the numbers of the optional assertions that it needs.

    A `model` gives each real unknown as a fraction, or as the coefficients of a polynomial and the
    place of one of its roots. With neither, z3 does not know. `seconds` is its CPU time.
    """

    core: list[int] | None = None
    model: dict[str, Fraction | tuple[tuple[int, ...], int]] | None = None
    has_stalled: bool = False
    seconds: float = 0.0


class _Server:
    def __init__(self) -> None:
        self._grace = _SECONDS_TO_START
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("server.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def reply(self, question: bytes, seconds: float) -> bytes:
        """One line, or nothing if the process has ended or had to be stopped."""
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        watchdog = threading.Timer(seconds + self._grace, self.process.kill)
        watchdog.start()
        try:
            self.process.stdin.write(question)
            self.process.stdin.flush()
            return self.process.stdout.readline()
        except OSError:
            return b""
        finally:
            watchdog.cancel()
            self._grace = _GRACE_SECONDS

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


# By the process that started them, since a forked child must not share its parent's pipes.
_idle: dict[int, list[_Server]] = {}


@atexit.register
def _stop_all() -> None:
    for server in _idle.pop(os.getpid(), ()):
        server.stop()


def ask(
    script: str,
    effort: int,
    seconds: float,
    *,
    optional: int = 0,
    patience: float = math.inf,
    values: bool = True,
    effort_to_spare: int = 0,
) -> SmtAnswer:
    """The last assertions are `optional`, and `effort` is z3's own count of work.

    The answer `has_stalled` if a method finds no proof in `patience` seconds of CPU time. Without
    `values`, a model is empty. `effort_to_spare` is spent on doing without each part of a core.
    """
    idle, is_new = _idle.setdefault(os.getpid(), []), False
    # An old process may have died of an earlier question, so only a new one's death is final.
    while not is_new:
        check_time()
        try:
            server = idle.pop()
        except IndexError:
            server, is_new = _Server(), True
        limit, line = min(seconds, max(seconds_left(), 0)), b""
        fields = [script, optional, effort, limit, patience, values, effort_to_spare]
        question = json.dumps(fields) + "\n"
        try:
            line = server.reply(question.encode("ascii"), limit)
        finally:
            if line.endswith(b"\n"):
                idle.append(server)
            else:
                server.stop()
        if line.endswith(b"\n"):
            return _read(json.loads(line))
    return SmtAnswer()


def _read(reply: dict[str, Any]) -> SmtAnswer:
    if "error" in reply:
        raise SolverError(f"z3 refused a question: {reply['error']}. Please report it.")
    if "model" in reply:
        values = reply["model"].items()
        return SmtAnswer(
            model={name: _number(v) for name, v in values if v is not None},
            seconds=reply["seconds"],
        )
    return SmtAnswer(**reply)


def _number(value: Any) -> Any:
    # Decimal has no limit on digits, where int(str) has one.
    if isinstance(value, str):
        return Fraction(*(int(Decimal(part)) for part in value.split("/")))
    return tuple(int(Decimal(c)) for c in value[0]), value[1]
