"""Answers each question on standard input, one JSON line for each. It imports z3 alone."""

import json
import sys
import time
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


def _answer(
    script: str, optional: int, effort: int, seconds: float, patience: float, values: bool
) -> Any:
    # A context is not used again, since what was broken off in it may have left it damaged.
    context, start = z3.Context(), time.monotonic()
    labels = [z3.Bool(f"use{number}", context) for number in range(optional)]
    for new in (lambda: z3.SimpleSolver(context), z3.Tactic("qfnra-nlsat", context).solver):
        solver, left = new(), max(seconds - (time.monotonic() - start), 0)
        solver.set(rlimit=effort, timeout=int(1000 * left) + 1, ctrl_c=False)
        solver.set(unsat_core=bool(optional))
        solver.from_string(_labelled(script, optional))
        before = time.process_time()
        found = solver.check(*labels)
        if found == z3.unsat:
            used = (int(label.decl().name()[3:]) for label in solver.unsat_core())
            return {"core": sorted(used) if labels else []}
        if time.process_time() - before > patience:
            return {"has_stalled": True}
        if found == z3.sat:
            model = solver.model() if values else {}
            return {"model": {name.name(): _number(model[name]) for name in model}}
    return {}


if __name__ == "__main__":
    for line in sys.stdin:
        start = time.process_time()
        try:
            reply = _answer(*json.loads(line))
        except z3.Z3Exception as error:
            reply = {"error": str(error)}
        print(json.dumps(reply | {"seconds": time.process_time() - start}), flush=True)
