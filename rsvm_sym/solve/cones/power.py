"""The cone s₀^a · s₁^(1−a) ≥ |s₂| with s₀, s₁ ≥ 0, where a is the exponent."""

from fractions import Fraction
from typing import Any

import clarabel
import numpy as np

from rsvm_sym.errors import ModelError
from rsvm_sym.solve.cones.contract import RayFacedCone
from rsvm_sym.solve.conic import Cone


class PowerCone(RayFacedCone):
    cvxpy_name, is_round = "p3d", False
    signed_rows, flat_face, edge_prices = (0, 1), {2: 0}, (True, True, False)

    def __init__(self, cone: Cone) -> None:
        if cone.exponent is None or not 0 < cone.exponent < 1:
            raise ModelError("a power cone needs an exponent strictly between 0 and 1")
        # cvxpy's exponent is a float, and shares its place in the cache with the equal fraction.
        a = Fraction(cone.exponent)
        super().__init__(cone._replace(exponent=a))
        self._a, self.dual_map = float(a), np.diag(np.array([1 / a, 1 / (1 - a), 1]))

    @staticmethod
    def from_cvxpy(field: list[Any]) -> list[Cone]:
        return [Cone("power", 3, exponent) for exponent in field]

    @property
    def inward(self) -> np.ndarray:
        return np.array([1.0, 1.0, 0.0])

    def for_clarabel(self) -> object:
        return clarabel.PowerConeT(self._a)

    def _depth(self, s: Any, margin: float) -> Any:
        a, u, v = self._a, s[0], s[1]
        return ((1 - margin) * u**a * v ** (1 - a) if min(u, v) > 0 else min(u, v)) - abs(s[2])

    def derivatives(self, s: Any) -> tuple[Any, Any]:
        a, hessian = self._a, np.zeros((3, 3))
        mean, turn = s[0] ** a * s[1] ** (1 - a), np.array([1 / s[0], -1 / s[1]])
        hessian[:2, :2] = -a * (1 - a) * mean * turn[:, None] * turn
        return np.array([a * mean / s[0], (1 - a) * mean / s[1], -np.sign(s[2])]), hessian

    def is_smooth_at(self, s: Any, zeros: Any) -> bool:
        return not (zeros[2] and zeros[:2].any())

    def flattened(self, s: Any, *, dual: bool) -> Any:
        return [max(s[0], 0), max(s[1], 0), 0]

    def is_near_flat_face(self, s: Any, negligible: float) -> bool:
        return abs(s[2]) <= negligible and min(s[:2]) <= negligible
