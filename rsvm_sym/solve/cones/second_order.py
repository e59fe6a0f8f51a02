"""The second-order cone s₀ ≥ ‖s₁…‖₂."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import clarabel
import numpy as np

from rsvm_sym.solve.cones.contract import RayFacedCone, simple_ratios
from rsvm_sym.solve.conic import Cone

_ROUNDING = 1e-13


class LorentzCone(RayFacedCone):
    cvxpy_name, dual_map, is_round = "soc", None, True
    signed_rows, edge_prices = (0,), None

    def __init__(self, cone: Cone) -> None:
        super().__init__(cone)
        self.flat_face = dict.fromkeys(range(cone.size), 0)

    @staticmethod
    def from_cvxpy(field: list[int]) -> list[Cone]:
        return [Cone("soc", size) for size in field]

    @property
    def inward(self) -> np.ndarray:
        return np.eye(1, self.cone.size)[0]

    def for_clarabel(self) -> object:
        return clarabel.SecondOrderConeT(self.cone.size)

    def _depth(self, s: Any, margin: float) -> Any:
        return (1 - margin) * s[0] - math.sqrt(s[1:] @ s[1:])

    def derivatives(self, s: Any) -> tuple[Any, Any]:
        hessian, length = np.zeros((len(s), len(s))), np.sqrt(s[1:] @ s[1:])
        unit = s[1:] / length
        hessian[1:, 1:] = (unit[:, None] * unit - np.eye(len(unit))) / length
        return np.concatenate([[1.0], -unit]), hessian

    def is_smooth_at(self, s: Any, zeros: Any) -> bool:
        return True

    def flattened(self, s: Any, *, dual: bool) -> Any:
        face = np.zeros(len(s))
        if len(s) > 1 and s[0] > 0:
            k = 1 + int(abs(s[1:]).argmax())
            is_within = abs(s[k]) <= (1 + _ROUNDING) * s[0]
            face[0], face[k] = s[0], s[k] if is_within else np.sign(s[k]) * s[0]
        return face

    def is_near_flat_face(self, s: Any, negligible: float) -> bool:
        return s[0] <= negligible

    def simple_ray(self, s: Any, tolerance: float, largest: int) -> list[Fraction] | None:
        """Stereographic projection maps the rational points of the sphere onto those of a plane."""
        tail = s[1:]
        if not (length := float(np.linalg.norm(tail))):
            return None
        pole = int(np.abs(tail).argmax())
        plane = simple_ratios(np.delete(tail, pole), length + abs(tail[pole]), tolerance, largest)
        if plane is None:
            return None
        square = sum((value * value for value in plane), Fraction(0))
        direction = [2 * value / (1 + square) for value in plane]
        direction.insert(pole, (1 - square) / (1 + square) * (1 if tail[pole] > 0 else -1))
        return direction


def is_plane(cone: Cone) -> bool:
    """Whether the cone is s₀ ≥ |s₁| or s₀ ≥ 0, and so polyhedral after all."""
    return cone.kind == "soc" and cone.size <= 2


def product_heads(cones: Sequence[Cone]) -> list[int]:
    """The first row of each cone that may be z² ≤ x·y, as the rows (x + y, x − y, 2z)."""
    start, heads = 0, []
    for cone in cones:
        if cone.kind == "soc" and cone.size > 2:
            heads.append(start)
        start += cone.size
    return heads
