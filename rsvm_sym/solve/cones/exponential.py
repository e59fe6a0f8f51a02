"""The closure of the cone s₁·exp(s₀/s₁) ≤ s₂ with s₁ > 0."""

from typing import Any

import clarabel
import numpy as np

from rsvm_sym.solve.cones.contract import RayFacedCone
from rsvm_sym.solve.conic import Cone


class ExponentialCone(RayFacedCone):
    cvxpy_name, is_round = "exp", False
    dual_map = np.array([[1, -1, 0], [-1, 0, 0], [0, 0, 1]], dtype=object)
    signed_rows, flat_face, edge_prices = (1, 2), {1: 0, 0: -1}, None

    @staticmethod
    def from_cvxpy(field: int) -> list[Cone]:
        return [Cone("exp", 3)] * field

    @property
    def inward(self) -> np.ndarray:
        return np.array([-1.0, 0.5, 1.0])

    def for_clarabel(self) -> object:
        return clarabel.ExponentialConeT()

    def _depth(self, s: Any, margin: float) -> Any:
        u, v, w = s
        if not min(v, w) > 0:
            return min(v, w, -u)
        return v * (np.log(w / v) - margin) - u - margin * abs(u)

    def derivatives(self, s: Any) -> tuple[Any, Any]:
        hessian, ratio = np.zeros((3, 3)), s[1] / s[2]
        hessian[1:, 1:] = np.array([[-1, ratio], [ratio, -ratio * ratio]]) / s[1]
        return np.array([-1, -np.log(ratio) - 1, ratio]), hessian

    def is_smooth_at(self, s: Any, zeros: Any) -> bool:
        return not s[1:].min() < 1e-7 * abs(s).max()

    def flattened(self, s: Any, *, dual: bool) -> Any:
        return [0, max(s[1], 0), max(s[2], 0)] if dual else [min(s[0], 0), 0, max(s[2], 0)]

    def is_near_flat_face(self, s: Any, negligible: float) -> bool:
        return s[1] <= negligible
