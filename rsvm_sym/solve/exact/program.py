"""A conic program in sparse rationals, and the limits on its size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from rsvm_sym.errors import CertificateError, DataError, LimitError
from rsvm_sym.solve.conic import Cone

__all__ = ["MAX_DIGITS", "MAX_SIZE", "RationalProgram", "TooLargeError"]

MAX_SIZE = 1000  # variables and rows together
MAX_DIGITS = 10_000  # of a numerator or a denominator

Vector = tuple[Fraction, ...]
Entry = tuple[int, int, Fraction]


class TooLargeError(CertificateError, LimitError):
    """A program or a certificate is past a stated limit."""


def require_size(variables: int, rows: int) -> None:
    """Refuse a program past `MAX_SIZE`."""
    if variables + rows > MAX_SIZE:
        raise TooLargeError(
            f"the conic program has {variables} variables and {rows} rows, and exact certificates "
            f"are limited to {MAX_SIZE} of both together. Certify a smaller instance."
        )


@dataclass(frozen=True)
class RationalProgram:
    """Minimise ½ xᵀPx + qᵀx + constant subject to b − Ax ∈ the product of `cones`.

    A and P list (row, column, value). P lists its upper triangle, so it is symmetric by design.
    """

    P: tuple[Entry, ...]
    q: Vector
    constant: Fraction
    A: tuple[Entry, ...]
    b: Vector
    cones: tuple[Cone, ...]

    def __post_init__(self) -> None:
        variables, rows = len(self.q), len(self.b)
        require_size(variables, rows)
        for name, entries, height in (("P", self.P, variables), ("A", self.A, rows)):
            if any(not (0 <= i < height and 0 <= j < variables) for i, j, _ in entries):
                raise DataError(f"{name} has an entry outside its {height} × {variables} shape")
            if len({(i, j) for i, j, _ in entries}) != len(entries):
                raise DataError(f"{name} lists one position twice")
        if any(i > j for i, j, _ in self.P):
            raise DataError("P has an entry below the diagonal, but lists its upper triangle only")
        for cone in self.cones:
            _require_well_formed(cone)
        if sum(cone.size for cone in self.cones) != rows:
            raise DataError(f"the sizes of the cones do not add up to the {rows} rows of b")

    def blocks(self) -> Iterator[tuple[Cone, slice]]:
        """Each cone with its rows."""
        start = 0
        for cone in self.cones:
            yield cone, slice(start, start + cone.size)
            start += cone.size

    def full_P(self) -> tuple[Entry, ...]:
        """The entries of both triangles of P."""
        return self.P + tuple((j, i, value) for i, j, value in self.P if i != j)

    def curved(self) -> list[int]:
        """The variables that occur in P, in ascending order."""
        return sorted({k for i, j, _ in self.P for k in (i, j)})


def _require_well_formed(cone: Cone) -> None:
    if cone.kind not in ("zero", "nonneg", "soc", "psd", "exp", "power"):
        raise DataError("a cone's kind must be zero, nonneg, soc, psd, exp or power")
    least, most = {"soc": (1, MAX_SIZE), "exp": (3, 3), "power": (3, 3)}.get(
        cone.kind, (0, MAX_SIZE)
    )
    if not least <= cone.size <= most:
        raise DataError(f"a cone of kind {cone.kind} cannot have {cone.size} rows")
    if cone.kind == "psd" and math.isqrt(8 * cone.size + 1) ** 2 != 8 * cone.size + 1:
        raise DataError(f"{cone.size} rows are no triangle of a matrix, as a psd cone needs")
    if cone.kind == "power" and (cone.exponent is None or not 0 < cone.exponent < 1):
        raise DataError("a power cone needs an exponent strictly between 0 and 1")
    if cone.kind != "power" and cone.exponent is not None:
        raise DataError(f"a cone of kind {cone.kind} takes no exponent")
