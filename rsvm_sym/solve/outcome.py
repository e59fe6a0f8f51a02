"""What a solver found."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rsvm_sym.language.symbols import Symbol

Status = Literal["optimal", "infeasible", "unbounded"]


@dataclass(frozen=True)
class Outcome:
    """The optimal value in the extended reals, and the variables and multipliers at an optimum.

    `accuracy` is the largest of the relative primal residual, dual residual and duality gap that
    were reached. It is about the error of `value`; the point may be off by its square root.
    """

    status: Status
    value: float
    values: dict[Symbol, np.ndarray] = field(default_factory=dict)
    accuracy: float = 0.0


def without_optimum(status: Status, sense: str) -> Outcome:
    worst = math.inf if sense == "minimize" else -math.inf
    return Outcome(status, worst if status == "infeasible" else -worst)
