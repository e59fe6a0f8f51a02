"""Inverses, eigenvalues and singular values of stacks of matrices, in floats and exactly."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from rsvm_sym.deadline import check_time

_EPSILON = np.finfo(float).eps


def _finite(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which matrices are finite, and the stack with zeros in place of the others."""
    is_finite = np.isfinite(matrices).all((-1, -2))
    return is_finite, np.where(is_finite[..., None, None], matrices, 0.0)


def float_spectra(matrices: np.ndarray, is_singular: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values of a `Spectrum`, and a bound on their rounding errors."""
    is_finite, safe = _finite(matrices)
    if is_singular:
        found = np.linalg.svd(safe, compute_uv=False)[..., ::-1]
        zeros = np.zeros((*found.shape[:-1], safe.shape[-1] - found.shape[-1]))
        values = np.concatenate([zeros, found], axis=-1)
    else:
        values = np.linalg.eigvalsh((safe + safe.swapaxes(-1, -2)) / 2)
    rounding = 4 * max(safe.shape[-2:]) * _EPSILON * abs(values).max(-1, keepdims=True)
    return np.where(is_finite[..., None], values, np.nan), rounding


def float_inverses(matrices: np.ndarray) -> np.ndarray:
    """NaN for a matrix that is singular to within rounding."""
    values, rounding = float_spectra(matrices, True)
    is_regular = (values[..., :1] > rounding)[..., None]
    safe = np.where(is_regular, matrices, np.eye(matrices.shape[-1]))
    return np.where(is_regular, np.linalg.inv(safe), np.nan)


def each_matrix(
    function: Callable[[Any], Any], matrices: np.ndarray, shape: Sequence[int]
) -> np.ndarray:
    """A stack of objects, in which each matrix gives an array of this shape."""
    found = np.empty((*matrices.shape[:-2], *shape), dtype=object)
    for place in np.ndindex(matrices.shape[:-2]):
        check_time()
        found[place] = function(matrices[place])
    return found


def _in_flint(matrix: np.ndarray) -> Any:
    return fmpq_mat([[fmpq(int(e.numerator), int(e.denominator)) for e in row] for row in matrix])


def rational_inverse(matrix: np.ndarray) -> list[list[Any]] | None:
    """In flint's rationals. None if the matrix is singular."""
    try:
        return _in_flint(matrix).inv().tolist()
    except ZeroDivisionError:
        return None


def characteristic_factors(matrix: np.ndarray, is_singular: bool) -> list[tuple[Any, int]]:
    """The irreducible polynomials, with their powers, whose roots are the eigenvalues.

    Those are of the symmetric part of a rational matrix A, or else of AᵀA.
    """
    whole = _in_flint(matrix)
    whole = whole.transpose() * whole if is_singular else (whole + whole.transpose()) / 2
    return whole.charpoly().factor()[1]


def mirrored(matrices: np.ndarray) -> np.ndarray:
    """The symmetric matrices with these upper triangles."""
    return np.where(np.tri(matrices.shape[-1], dtype=bool), matrices.swapaxes(-1, -2), matrices)
