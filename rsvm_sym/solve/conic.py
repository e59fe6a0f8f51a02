"""A conic program in the form that Clarabel takes, in floats or in exact rationals."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple


class Cone(NamedTuple):
    """A block of rows.

    zero: s = 0. nonneg: s ≥ 0. soc: s₀ ≥ ‖s₁…‖₂. exp: the closure of s₁·exp(s₀/s₁) ≤ s₂ with
    s₁ > 0. power: s₀^a · s₁^(1−a) ≥ |s₂| with s₀, s₁ ≥ 0, where a is `exponent`. psd: s lists the
    lower triangle of a positive semidefinite matrix, row by row, with no entry scaled.
    """

    kind: str
    size: int
    exponent: Fraction | None = None


@dataclass(frozen=True)
class ConicProgram:
    """Minimise ½ xᵀPx + qᵀx + constant subject to b − Ax ∈ the product of `cones`.

    The arrays are dense numpy arrays, of floats or of `Fraction` objects. P is symmetric. Only
    between cvxpy and Clarabel are P and A sparse.
    """

    P: Any
    q: Any
    constant: Any
    A: Any
    b: Any
    cones: tuple[Cone, ...]
