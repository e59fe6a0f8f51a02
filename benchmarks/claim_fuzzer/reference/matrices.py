"""Matrices: by elimination where that decides, and otherwise in floats with an error bound."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from benchmarks.claim_fuzzer.reference import reals
from benchmarks.claim_fuzzer.reference.evaluation import Truth, array, entrywise, flat
from benchmarks.claim_fuzzer.reference.reals import Ball, Doubt, Real, Undefined


def ones(*shape: int | Fraction) -> np.ndarray:
    return np.full([int(size) for size in shape], Fraction(1))


def eye(size: int | Fraction) -> np.ndarray:
    return np.diag(ones(size))


def tiles(rows: Sequence[Sequence[Any]], fitted: Callable[..., Any]) -> list[list[Any]]:
    """Each block in the shape of its place. In the laws, the diagonal blocks are square."""
    sizes = [(*np.shape(row[k]), 1)[0] for k, row in enumerate(rows)]
    return [
        [fitted(part, (sizes[r], sizes[c])) for c, part in enumerate(row)]
        for r, row in enumerate(rows)
    ]


def inverse(matrix: np.ndarray) -> np.ndarray:
    size = len(matrix)
    rows = np.hstack([matrix, eye(size)])
    for k in range(size):
        best = max(range(k, size), key=lambda r: abs(float(rows[r, k])))
        rows[[k, best]] = rows[[best, k]]
        row = rows[k] * reals.reciprocal(rows[k, k])
        rows = rows - np.outer(rows[:, k], row)
        rows[k] = row
    return rows[:, size:]


def _require_symmetry(matrix: np.ndarray) -> None:
    """A slip can break it, and then the claim has no meaning."""
    if not np.allclose(matrix.astype(float), matrix.T.astype(float), rtol=1e-9, atol=0):
        raise Doubt


def pivots(matrix: np.ndarray) -> list[Real] | None:
    """The diagonal of D in LDLᵀ, or None if the matrix is not positive semidefinite."""
    _require_symmetry(matrix)
    found = []
    while matrix.size:
        pivot, column, matrix = matrix[0, 0], matrix[1:, 0], matrix[1:, 1:]
        side = reals.sign(pivot)
        if side < 0 or (side == 0 and any(map(reals.sign, column))):
            return None
        if side:
            matrix = matrix - np.outer(column, column) * reals.reciprocal(pivot)
        found.append(pivot)
    return found


def is_above(left: Any, right: Any) -> Truth:
    return Truth.of(pivots(left - right) is not None)


def logdet(matrix: np.ndarray) -> Real:
    if (found := pivots(matrix)) is None:
        raise Undefined
    return reals.log(math.prod(found))


def _error(matrix: np.ndarray) -> float:
    """By Weyl's inequality, it bounds the error of any sum of eigenvalues or singular values."""
    error = sum(float(reals.ball(e).radius) + 1e-13 * abs(float(e)) + 1e-300 for e in flat(matrix))
    if error > 1e100:
        raise Doubt
    return 2 * min(matrix.shape) * error


def lambda_max(matrix: np.ndarray) -> Real:
    """It is exactly λ if λI − A is semidefinite and singular."""
    _require_symmetry(matrix)
    error, top = _error(matrix), float(np.linalg.eigvalsh(matrix.astype(float))[-1])
    guess = Fraction(top).limit_denominator(1000)
    is_exact = not any(isinstance(entry, Ball) for entry in flat(matrix))
    if is_exact and 0 in (pivots(guess * eye(len(matrix)) - matrix) or ()):
        return guess
    return reals.around(top, error)


def norm(matrix: np.ndarray, kind: str) -> Real:
    if kind == "fro":
        return reals.norm(flat(matrix), Fraction(2))
    error, values = _error(matrix), np.linalg.svd(matrix.astype(float), compute_uv=False)
    return reals.around(float(sum(values) if kind == "nuc" else values[0]), error)


OF_MATRICES: dict[str, Callable[..., Any]] = {
    "ones": ones,
    "eye": eye,
    "diag": np.diag,
    "trace": np.trace,
    "inner": lambda left, right: sum(flat(entrywise(lambda a, b: a * b, left, right))),
    "inv": inverse,
    "logdet": logdet,
    "lambda_max": lambda_max,
    "lambda_min": lambda matrix: -lambda_max(-matrix),
    ">>": is_above,
    "<<": lambda left, right: is_above(right, left),
}


def block(rows: Sequence[Sequence[Any]]) -> np.ndarray:
    return np.block(tiles(rows, lambda part, shape: np.resize(array(part), shape)))
