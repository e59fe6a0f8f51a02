"""What the file of a cone must say. No fact about a cone has a default."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.solve.conic import Cone


class Geometry(ABC):
    """The facts about one `cone`. `cvxpy_name` is the field of cvxpy's dimensions that lists it."""

    cvxpy_name: str

    def __init__(self, cone: Cone) -> None:
        self.cone = cone

    @staticmethod
    @abstractmethod
    def from_cvxpy(field: Any) -> list[Cone]: ...

    @abstractmethod
    def for_clarabel(self) -> Any: ...


class LinearCone(Geometry):
    """Each row is = 0 with a free multiplier, or else ≥ 0 with a multiplier ≥ 0."""

    is_equality: bool


class Contact(NamedTuple):
    """The equations that hold s to a smooth part of the boundary, with their gradients `normals`.

    z lies in the span of `pushes`, where `price` is its projection. `bend` is the sum of the
    equations' Hessians, each times its share in z.
    """

    misses: np.ndarray
    normals: np.ndarray
    pushes: np.ndarray
    price: np.ndarray
    bend: np.ndarray


class CurvedCone(Geometry):
    """K = {s : g(s) ≥ 0}, for a concave g that is homogeneous of degree 1."""

    # The rational M with z ∈ K* if and only if Mz ∈ K, or None if K* = K.
    dual_map: np.ndarray | None
    # Whether K* = K, and the multipliers of a boundary ray (1, r) lie along (1, −r).
    is_round: bool
    # The rows that are ≥ 0 throughout K.
    signed_rows: Sequence[int]
    # With those, a face of K: a row maps to 0 if it is 0 there, and to ±1 if it keeps that sign.
    flat_face: dict[int, int]
    # The rows that may have a multiplier where K is not smooth, or None if zeros state no face.
    edge_prices: Sequence[bool] | None

    @property
    @abstractmethod
    def inward(self) -> np.ndarray:
        """A point in the interior of both K and K*."""

    @cached_property
    def float_dual_map(self) -> np.ndarray:
        return np.array(self.dual_map, dtype=float)

    def depth(self, s: Any, *, dual: bool = False, margin: float = 0.0) -> float:
        """g(s), or g(Ms) for the dual cone, less the share `margin` of its terms."""
        if dual and self.dual_map is not None:
            s = self.float_dual_map @ s
        return float(self._depth(s, margin))

    @abstractmethod
    def _depth(self, s: Any, margin: float) -> Any: ...

    @abstractmethod
    def tangents(self, s: Any) -> Iterable[np.ndarray]:
        """The inward normals of planes that touch the cone near s."""

    @abstractmethod
    def ranks(self, s: Any, z: Any, small: float) -> tuple[int, int]:
        """In how many directions s is on the boundary, and in how many of those z is not 0."""

    @abstractmethod
    def contact(self, s: Any, z: Any, ranks: tuple[int, int]) -> Contact: ...

    @abstractmethod
    def off_its_face(self, s: Any, rates: Any, zero: float, *, dual: bool) -> np.ndarray:
        """For s ≠ 0 on the boundary, an image of the rates that is 0 along its smallest face."""

    @abstractmethod
    def room_in_face(self, s: Any, rate: Any, zero: float, *, dual: bool) -> float:
        """How far s on the boundary can move at a rate that keeps it in the span of that face."""

    @abstractmethod
    def is_smooth_at(self, s: Any, zeros: Any) -> bool:
        """Whether Newton's method can use g near s ≠ 0. `zeros` marks the negligible entries."""

    @abstractmethod
    def flattened(self, s: Any, *, dual: bool) -> Any:
        """A nearby point that is in K, or K*, by its zeros and by linear inequalities alone."""

    @abstractmethod
    def is_near_flat_face(self, s: Any, negligible: float) -> bool: ...

    def simple_ray(self, s: Any, tolerance: float, largest: int) -> list[Fraction] | None:
        """An r of small denominators with s nearly along (1, r), for an s near the boundary."""
        return simple_ratios(s[1:], s[0], tolerance, largest)


class RayFacedCone(CurvedCone):
    """Where its boundary is smooth, each face is a ray, and g = 0 is the one equation."""

    @abstractmethod
    def derivatives(self, s: Any) -> tuple[Any, Any]:
        """The gradient and the Hessian of g."""

    def tangents(self, s: Any) -> Iterable[np.ndarray]:
        unit, signed = s.copy(), list(self.signed_rows)
        # The gradient may be infinite where a signed row is 0.
        unit[signed] = np.where(unit[signed] > 1e-100, unit[signed], 1e-14)
        return [self.derivatives(unit)[0]]

    def ranks(self, s: Any, z: Any, small: float) -> tuple[int, int]:
        is_priced = bool(abs(z).max() >= small)
        return int(is_priced or self.depth(s) < small), int(is_priced)

    def contact(self, s: Any, z: Any, ranks: tuple[int, int]) -> Contact:
        gradient, hessian = self.derivatives(s)
        weight = z @ gradient / (gradient @ gradient) if ranks[1] else 0.0
        normals, misses = gradient[None], np.array([self.depth(s)])
        return Contact(misses, normals, normals[: ranks[1]], weight * gradient, weight * hessian)

    def off_its_face(self, s: Any, rates: Any, zero: float, *, dual: bool) -> np.ndarray:
        along = s / np.linalg.norm(s)
        return rates - along[:, None] * (along @ rates)

    def room_in_face(self, s: Any, rate: Any, zero: float, *, dual: bool) -> float:
        shrinking = -(s @ rate)
        return s @ s / shrinking if shrinking > 0 else math.inf


def simple_ratios(
    tops: Any, bottom: float, tolerance: float, largest: int
) -> list[Fraction] | None:
    """Fractions near each top / bottom, with denominators up to `largest`, if all have one."""
    if not bottom > 0:
        return None
    ratios = []
    for value in tops / bottom:
        near = (Fraction(value).limit_denominator(bound) for bound in (10, 100, largest))
        if (ratio := next((r for r in near if abs(r - value) <= tolerance), None)) is None:
            return None
        ratios.append(ratio)
    return ratios
