"""Second looks at Clarabel's answers, in ways that do not depend on the scale of the data.

Its own tests are partly absolute. They take x·1e-9 ≥ 1 for infeasible, and a point that is running
off to infinity, as in the maximum of log x, for optimal.
"""

from typing import Any, NamedTuple

import numpy as np

# A ray must cancel each row or column to this share of that row's or column's own size.
_RAY_TOLERANCE = 1e-5
_NOISE_LEVELS = np.array([1e-6, 1e-4, 1e-8, 1e-2, 1e-10, 0.0])
# An error in stationarity, times the point, may move the value by this share.
_DRIFT_TOLERANCE = 1e-4
# Only a point this far out can hide such an error.
REMOTE = 1e5


class Matrices(NamedTuple):
    """A conic program's data, dense or sparse, with the whole of P."""

    P: Any
    q: Any
    A: Any
    b: Any


def shows_infeasibility(program: Matrices, raw: Any) -> bool:
    """Whether bᵀz < 0 and the terms of each entry of Aᵀz cancel, once z is rid of its noise."""
    found, transposed = np.array(raw.z), program.A.T
    for noise in _NOISE_LEVELS * np.abs(found).max():
        z = np.where(np.abs(found) > noise, found, 0.0)
        cancels = np.abs(transposed @ z) <= _RAY_TOLERANCE * (abs(transposed) @ np.abs(z))
        if cancels.all() and program.b @ z < 0:
            return True
    return False


def shows_descent_for_ever(program: Matrices, raw: Any) -> bool:
    """Whether Px = 0 and Ax + s = 0."""
    ray = np.array(raw.x)
    return _cancels(program.P, ray, 0.0) and _cancels(program.A, ray, np.array(raw.s))


def has_settled(program: Matrices, raw: Any) -> bool:
    """Whether Px + q + Aᵀz = 0, to a precision that suits the size of x."""
    x = np.array(raw.x)
    drift = np.abs(x) @ np.abs(program.P @ x + program.q + program.A.T @ np.array(raw.z))
    return bool(drift <= _DRIFT_TOLERANCE * max(1.0, abs(raw.obj_val)))


def _cancels(matrix: Any, ray: np.ndarray, offset: Any) -> bool:
    sizes = abs(matrix) @ np.ones(len(ray))
    allowed = _RAY_TOLERANCE * sizes * np.abs(ray).max()
    return bool(((np.abs(matrix @ ray + offset) <= allowed) | (sizes == 0)).all())
