"""Solving a problem again and again, as a grid search does, with each structure compiled once."""

import threading

from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.binding import require_conditions
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.lowering.parametrised import ParametrisedModel, dependence
from rsvm_sym.solve.outcome import Outcome
from rsvm_sym.solve.prepared_problem import prepared
from rsvm_sym.solve.through_cvxpy import solve_model

# Enough for the training sets of a ten-fold search, each with a few structures.
_MOST_MODELS, _MOST_ENTRIES = 32, 5_000_000

# The models that are not in use, the oldest first, each with the number of entries of its data.
_idle: dict[tuple[DisciplinedProgram, bytes], tuple[ParametrisedModel, int]] = {}
_lock = threading.Lock()


def solve_repeatedly(program: Program, instance: Instance, fixed: frozenset[Symbol]) -> Outcome:
    """The outcome does not depend on what was solved before. Other `fixed` data compile anew."""
    problem, conditions, _ = prepared(program)
    require_conditions(conditions, instance)
    inputs = dependence(problem, fixed)
    key = problem, inputs.structure(instance)
    with _lock:
        model, _ = _idle.pop(key, (None, 0))
    model = model or ParametrisedModel(problem, instance, inputs.free)
    model.fill(instance)
    outcome = solve_model(problem, model)
    with _lock:
        _idle[key] = model, sum(array.size for array in instance.values.values())
        while len(_idle) > _MOST_MODELS or (
            len(_idle) > 1 and sum(size for _, size in _idle.values()) > _MOST_ENTRIES
        ):
            del _idle[next(iter(_idle))]
    return outcome
