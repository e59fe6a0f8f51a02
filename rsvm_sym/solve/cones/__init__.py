"""One file for each kind of cone. The checker of certificates uses none of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rsvm_sym.errors import ModelError
from rsvm_sym.solve.cones.contract import CurvedCone, LinearCone
from rsvm_sym.solve.cones.exponential import ExponentialCone
from rsvm_sym.solve.cones.nonnegative import NonnegativeCone
from rsvm_sym.solve.cones.power import PowerCone
from rsvm_sym.solve.cones.second_order import LorentzCone
from rsvm_sym.solve.cones.semidefinite import SemidefiniteCone
from rsvm_sym.solve.cones.zero import ZeroCone
from rsvm_sym.solve.conic import Cone

# In the order of cvxpy's rows.
KINDS: dict[str, type[LinearCone | CurvedCone]] = {
    "zero": ZeroCone,
    "nonneg": NonnegativeCone,
    "soc": LorentzCone,
    "psd": SemidefiniteCone,
    "exp": ExponentialCone,
    "power": PowerCone,
}


@lru_cache(maxsize=1024)
def geometry(cone: Cone) -> LinearCone | CurvedCone:
    if cone.kind not in KINDS:
        raise ModelError(f"no cone is of kind {cone.kind!r}. Use one of {', '.join(KINDS)}.")
    return KINDS[cone.kind](cone)


def is_polyhedral(cones: Sequence[Cone]) -> bool:
    return not ConeRows(cones).curved


def leading_cones(dimensions: Any) -> tuple[Cone, ...]:
    """The cones of cvxpy's conic program. Any of a kind that has no file come after them."""
    found = (kind.from_cvxpy(getattr(dimensions, kind.cvxpy_name)) for kind in KINDS.values())
    return tuple(cone for cones in found for cone in cones if cone.size)


class ConeRows:
    """Masks of the rows that are `equal` to 0 or `signed`, and the rows of each `curved` cone."""

    def __init__(self, cones: Sequence[Cone]) -> None:
        self.equal, self.signed = np.zeros((2, sum(cone.size for cone in cones)), dtype=bool)
        self.curved: list[tuple[CurvedCone, slice]] = []
        start = 0
        for cone in cones:
            shape, rows = geometry(cone), slice(start, start := start + cone.size)
            if isinstance(shape, LinearCone):
                (self.equal if shape.is_equality else self.signed)[rows] = True
            else:
                self.curved.append((shape, rows))

    @property
    def inward(self) -> np.ndarray:
        """A direction into each curved cone and its dual, which leaves linear rows alone."""
        direction = np.zeros(len(self.equal))
        for shape, rows in self.curved:
            direction[rows] = shape.inward
        return direction
