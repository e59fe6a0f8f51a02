"""The hard margin, as one second-order cone program.

Minimise s₋(w) + s₊(w), with s_K(w) = √(wᵀS_K w), subject to y_i(w·x_i + c) ≥ 1. The hyperplane then
divides the gap between the classes in the ratio of their spreads.
"""

import numpy as np

from rsvm_sym.errors import DataError, SolverError
from rsvm_sym.estimators.hinge.reference import solve_quietly
from rsvm_sym.estimators.spread.covariances import Whitened
from rsvm_sym.estimators.spread.soft_margin import Hyperplane


def hard_margin(data: Whitened) -> Hyperplane:
    import cvxpy as cp  # A second to import, and the soft margin never needs it.

    w, c = cp.Variable(data.Z.shape[1]), cp.Variable()
    margins = cp.multiply(data.y, data.Z @ w + c) >= 1
    spread = sum(cp.norm(cp.multiply(np.sqrt(variance), w)) for variance in data.variances)
    status = solve_quietly(spread, [margins])
    if status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE):
        raise DataError(
            "No hyperplane separates the classes, so there is no hard margin. "
            "Give C a positive value for the soft margin."
        )
    failure = SolverError(
        f"The hard margin's cone program ended as {status!r} without a separating hyperplane; "
        "the classes may touch. Give C a positive value for the soft margin."
    )
    if status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise failure
    scores, spreads = data.Z @ w.value, data.spreads(w.value)
    low, high = scores[data.y < 0].max(), scores[data.y > 0].min()
    if not high > low:
        raise failure
    if spreads.min() < 1e-6 * spreads.max():
        raise DataError(
            "One class has no variance along the best direction, so the hyperplane would pass "
            "through it. Set shrinkage above 0."
        )
    r = spreads.sum() / (high - low)
    # For the objective ½‖β‖², the multipliers are the program's times σ_i, and sum to ‖β‖².
    alpha = np.maximum(margins.dual_value, 0) * spreads[data.side]
    return Hyperplane(w.value, r, spreads[1] - r * high, alpha * (r * r / alpha.sum()), r * r / 2)
