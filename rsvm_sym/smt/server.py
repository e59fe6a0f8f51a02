"""Answers each question on standard input, one JSON line for each. It imports z3 alone."""

import json
import sys
import time
from collections.abc import Iterable
from typing import Any

import z3


def _number(value: Any) -> Any:
    """A rational as text, or a root as its polynomial's coefficients and its place."""
    if z3.is_rational_value(value):
        return value.as_string()
    if z3.is_algebraic_value(value):
        return [[c.as_string() for c in value.poly()], value.index()]
    return None


def _labelled(script: str, optional: int) -> str:
    """The script in which a label switches on each of the assertions that end it."""
    start, *assertions = script.replace("(check-sat)", "").rsplit("(assert ", optional)
    return start + "".join(
        f"(declare-const use{number} Bool) (assert (=> use{number} {rest})"
        for number, rest in enumerate(assertions)
    )


class _Question:
    """A context is not used again, since what was broken off in it may have left it damaged."""

    def __init__(self, script: str, optional: int, seconds: float, patience: float) -> None:
        self._context, self._script = z3.Context(), _labelled(script, optional)
        self._labels = [z3.Bool(f"use{number}", self._context) for number in range(optional)]
        self._end, self._patience = time.monotonic() + seconds, patience
        self._solvers: dict[int, Any] = {}

    def _solver(self, method: int) -> Any:
        if method not in self._solvers:
            context = self._context
            new = z3.Tactic("qfnra-nlsat", context).solver() if method else z3.SimpleSolver(context)
            new.set(ctrl_c=False, unsat_core=bool(self._labels))
            new.from_string(self._script)
            self._solvers[method] = new
        return self._solvers[method]

    def answer(self, used: Iterable[int], effort: int, values: bool) -> dict[str, Any]:
        labels = [self._labels[number] for number in used]
        for method in (0, 1):
            solver, left = self._solver(method), max(self._end - time.monotonic(), 0)
            solver.set(rlimit=effort, timeout=int(1000 * left) + 1)
            before = time.process_time()
            found = solver.check(*labels)
            if found == z3.unsat:
                core = solver.unsat_core() if labels else ()
                return {"core": sorted(int(label.decl().name()[3:]) for label in core)}
            if time.process_time() - before > self._patience:
                return {"has_stalled": True}
            if found == z3.sat:
                model = solver.model() if values else {}
                return {"model": {name.name(): _number(model[name]) for name in model}}
            del self._solvers[method]
        return {}

    def least(self, core: list[int], effort: int) -> list[int]:
        """The core without each assertion that it can spare."""
        for number in core if len(core) > 2 else ():
            if number in core:
                found = self.answer((k for k in core if k != number), effort, False)
                if "has_stalled" in found:
                    break
                core = found.get("core", core)
        return core


def _answer(
    script: str,
    optional: int,
    effort: int,
    seconds: float,
    patience: float,
    values: bool,
    effort_to_spare: int,
) -> dict[str, Any]:
    question = _Question(script, optional, seconds, patience)
    found = question.answer(range(optional), effort, values)
    if effort_to_spare and "core" in found:
        return {"core": question.least(found["core"], effort_to_spare)}
    return found


if __name__ == "__main__":
    for line in sys.stdin:
        start = time.process_time()
        try:
            reply = _answer(*json.loads(line))
        except z3.Z3Exception as error:
            reply = {"error": str(error)}
        print(json.dumps(reply | {"seconds": time.process_time() - start}), flush=True)
