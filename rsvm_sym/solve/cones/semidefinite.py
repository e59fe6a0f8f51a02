"""The cone of positive semidefinite matrices, each as the rows of its lower triangle.

Solvers multiply the entries off the diagonal by √2, which is not rational. Here they stand as they
are, so the multiplier of such a row is twice the entry of its matrix.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import clarabel
import numpy as np

from rsvm_sym.solve.cones.contract import Contact, CurvedCone
from rsvm_sym.solve.conic import Cone

_NEARLY_SINGULAR = 1e-9


def triangle_size(side: int) -> int:
    return side * (side + 1) // 2


@lru_cache(maxsize=64)
def triangle_places(side: int) -> np.ndarray:
    """For each entry of a symmetric matrix, its row in the cone."""
    rows, columns = np.indices((side, side))
    high, low = np.maximum(rows, columns), np.minimum(rows, columns)
    return high * (high + 1) // 2 + low


def solver_scales(cones: Sequence[Cone], height: int) -> np.ndarray | None:
    """What a solver multiplies each row by, unless that is 1 throughout."""
    if all(cone.kind != "psd" for cone in cones):
        return None
    scales, start = np.ones(height), 0
    for cone in cones:
        if cone.kind == "psd":
            scales[start : start + cone.size] = math.sqrt(2)
            scales[start + triangle_places(math.isqrt(2 * cone.size)).diagonal()] = 1
        start += cone.size
    return scales


class SemidefiniteCone(CurvedCone):
    cvxpy_name, is_round, edge_prices = "psd", False, None

    def __init__(self, cone: Cone) -> None:
        super().__init__(cone)
        self._side = math.isqrt(2 * cone.size)
        self._rows, self._columns = np.tril_indices(self._side)
        self._is_diagonal = self._rows == self._columns
        self._halves = np.where(self._is_diagonal, 1.0, 0.5)
        self.signed_rows = np.flatnonzero(self._is_diagonal).tolist()
        self.flat_face = dict.fromkeys(range(cone.size), 0)

    @property
    def dual_map(self) -> np.ndarray:  # type: ignore[override]
        return np.diag(np.array([*map(Fraction, self._halves)]))

    @staticmethod
    def from_cvxpy(field: list[int]) -> list[Cone]:
        return [Cone("psd", triangle_size(side)) for side in field]

    @property
    def inward(self) -> np.ndarray:
        return self._is_diagonal.astype(float)

    def for_clarabel(self) -> object:
        return clarabel.PSDTriangleConeT(self._side)

    def _matrix(self, s: Any, *, dual: bool = False) -> np.ndarray:
        return (s * self._halves if dual else np.asarray(s))[triangle_places(self._side)]

    def _slopes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each column u of `left` and v of `right`, the gradient of uᵀSv in s."""
        first = left[self._rows].T[:, None] * right[self._columns].T
        return first + ~self._is_diagonal * left[self._columns].T[:, None] * right[self._rows].T

    def depth(self, s: Any, *, dual: bool = False, margin: float = 0.0) -> float:
        return float(self._depth(s * self._halves if dual else s, margin))

    def _depth(self, s: Any, margin: float) -> Any:
        if not np.isfinite(s).all():
            return -math.inf
        values = np.linalg.eigvalsh(self._matrix(s))
        return values[0] - margin * abs(values).max()

    def tangents(self, s: Any) -> Iterable[np.ndarray]:
        values, vectors = np.linalg.eigh(self._matrix(s))
        weak = vectors[:, : max(1, int((values <= 0).sum()))]
        return self._slopes(weak, weak).diagonal().T

    def ranks(self, s: Any, z: Any, small: float) -> tuple[int, int]:
        priced = int((np.linalg.eigvalsh(self._matrix(z, dual=True)) >= small).sum())
        return max(priced, int((np.linalg.eigvalsh(self._matrix(s)) < small).sum())), priced

    def contact(self, s: Any, z: Any, ranks: tuple[int, int]) -> Contact:
        """The equations say that the Schur complement on the null space is 0."""
        (tight, priced), S = ranks, self._matrix(s)
        values, vectors = np.linalg.eigh(S)
        null, rest = vectors[:, :tight], vectors[:, tight:]
        prices, turn = np.linalg.eigh(null.T @ self._matrix(z, dual=True) @ null)
        null, prices = null @ turn[:, ::-1], prices[::-1][:priced]
        pairs, slopes = np.tril_indices(tight), self._slopes(null, null)
        across = self._slopes(null[:, :priced], rest).reshape(-1, len(s))
        weights = (-2 * prices[:, None] / values[tight:]).ravel()
        return Contact(
            (null.T @ S @ null)[pairs],
            slopes[pairs],
            slopes[np.tril_indices(priced)],
            slopes.diagonal()[:, :priced] @ prices,
            (across.T * weights) @ across,
        )

    def off_its_face(self, s: Any, rates: Any, zero: float, *, dual: bool) -> np.ndarray:
        values, vectors = np.linalg.eigh(self._matrix(s, dual=dual))
        slopes = self._slopes(vectors, vectors[:, values <= zero]).reshape(-1, len(s))
        return (slopes * self._halves if dual else slopes) @ rates

    def room_in_face(self, s: Any, rate: Any, zero: float, *, dual: bool) -> float:
        values, vectors = np.linalg.eigh(self._matrix(s, dual=dual))
        scaled = vectors[:, values > zero] / np.sqrt(values[values > zero])
        fall = -np.linalg.eigvalsh(scaled.T @ self._matrix(rate, dual=dual) @ scaled).min(initial=0)
        return 1 / fall if fall > 0 else math.inf

    def is_smooth_at(self, s: Any, zeros: Any) -> bool:
        return True

    def flattened(self, s: Any, *, dual: bool) -> Any:
        """Rows with no weight on the diagonal become 0, and the rest is definite or diagonal."""
        matrix = self._matrix(s, dual=dual)
        used = matrix.diagonal() > 0
        values = np.linalg.eigvalsh(matrix[np.ix_(used, used)])
        is_definite = values.min(initial=1) > _NEARLY_SINGULAR * values.max(initial=0)
        kept = used[self._rows] & used[self._columns] & (is_definite | self._is_diagonal)
        return np.where(kept, s, 0.0)

    def is_near_flat_face(self, s: Any, negligible: float) -> bool:
        return abs(s).max() <= negligible
