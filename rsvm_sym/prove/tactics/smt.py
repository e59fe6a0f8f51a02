"""Asking z3 whether assertions about real numbers can hold together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rsvm_sym.deadline import OutOfTime
from rsvm_sym.prove.tactics.encoding import Encoding, SmtTerm
from rsvm_sym.smt.client import SmtAnswer, ask

# z3's own count of work, not seconds, so that a verdict does not depend on the machine's load.
GLANCE, QUICK_EFFORT, FULL_EFFORT = 15_000, 60_000, 600_000
# Some of z3's algebraic routines do not count their work.
MAX_SECONDS_A_CALL, _LEAST_SECONDS = 5, 0.2
# After a call that takes this much CPU time in vain, further ones seldom do better.
STALLED_SECONDS = 1
MAX_SCRIPT_LENGTH = 15_000


class Stalled(OutOfTime):
    """z3 spent its time on one question in vain."""


class Smt:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, int, int, bool, bool], SmtAnswer] = {}
        self.seconds = 0.0
        self.allowance: Callable[[], float] = lambda: MAX_SECONDS_A_CALL

    def ask(
        self,
        encoding: Encoding,
        fixed: Sequence[SmtTerm],
        optional: Sequence[SmtTerm],
        effort: int,
        *,
        values: bool = False,
        least: bool = False,
    ) -> SmtAnswer:
        script = encoding.script([*fixed, *optional])
        if len(script) > MAX_SCRIPT_LENGTH:
            return SmtAnswer()
        key = script, len(optional), effort, values, least
        if key not in self._answers:
            seconds = MAX_SECONDS_A_CALL if effort > QUICK_EFFORT else 1.2 * STALLED_SECONDS
            answer = ask(
                script,
                effort,
                min(seconds, max(self.allowance(), _LEAST_SECONDS)),
                optional=len(optional),
                patience=STALLED_SECONDS,
                values=values,
                effort_to_spare=QUICK_EFFORT * least,
            )
            self.seconds += answer.seconds
            if answer.has_stalled:
                raise Stalled("z3 stalled on a nonlinear obligation. A hint may split it up")
            self._answers[key] = answer
        return self._answers[key]
