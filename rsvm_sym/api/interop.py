"""The public functions that exchange things with other tools."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rsvm_sym.api.claims import as_system
from rsvm_sym.api.problem import Problem, maximize, minimize
from rsvm_sym.claims.claim import Claim
from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.interop import to_sympy as stock
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import as_expression
from rsvm_sym.language.uncertainty import UncertaintySet

if TYPE_CHECKING:
    import cvxpy


def to_sympy(thing: Any, /, **sizes: int) -> Any:
    """An expression, a condition, a system or a problem in stock sympy, at these sizes.

    Each entry of a symbol becomes a plain symbol, whose assumptions come from the declaration.
    """
    if isinstance(thing, Claim | UncertaintySet):
        raise ModelError(
            "sympy has no form for a claim or a set. Convert the claim's expressions, conditions "
            "or problems, or rs.support(set, direction)."
        )
    if isinstance(thing, Problem):
        return stock.to_sympy(thing.program, sizes)
    if isinstance(thing, Mapping):
        return stock.to_sympy(as_system(thing), sizes)
    return stock.to_sympy(thing if isinstance(thing, Condition) else as_expression(thing), sizes)


def from_cvxpy(model: "cvxpy.Problem", /, names: Sequence[str | None] | None = None) -> Problem:
    """A cvxpy model as a problem. Its parameters become data, and its sizes stay fixed.

    `names` lists a name for the multiplier of each constraint, which has the sign of `dual_value`.
    """
    # Deferred, since cvxpy takes seconds to load.
    from rsvm_sym.interop.from_cvxpy import objective_and_constraints

    try:
        objective, constraints = objective_and_constraints(model, names)
    except RecursionError:
        raise LimitError(
            "the model's expressions are nested too deeply. Give its steps variables of their own."
        ) from None
    return (minimize if model.objective.NAME == "minimize" else maximize)(objective, **constraints)
