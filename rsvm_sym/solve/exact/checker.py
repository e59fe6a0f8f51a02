"""The checker of certificates: rational arithmetic, no solver and no tolerance.

Write f(x) = ½ xᵀPx + qᵀx + c and K* for the dual cone. Any feasible x bounds the infimum from
above. If P ⪰ 0, z ∈ K* and Pu + q + Aᵀz = 0, then every feasible x has

    f(x) ≥ f(x) − zᵀ(b − Ax) = ½ (x − u)ᵀP(x − u) + c − ½ uᵀPu − bᵀz ≥ c − ½ uᵀPu − bᵀz.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from rsvm_sym.errors import CertificateError
from rsvm_sym.solve.conic import Cone
from rsvm_sym.solve.exact.program import Entry, RationalProgram, TooLargeError

__all__ = ["Checker"]

# An operation on numbers of w words of 64 bits in all costs about w², as their gcd does.
MAX_WORK = 2 * 10**8
_LARGEST_EXACT_ROOT = 64
_LOG_UNIT = 1 << 200

Numbers = Sequence[Fraction]


class Checker:
    """Statements about one program. A method returns only if its statement is proved."""

    def __init__(self, program: RationalProgram) -> None:
        self.program = program
        self._work = 0

    def upper_bound(self, x: Numbers) -> Fraction:
        """f(x), for a feasible x."""
        p = self.program
        slack = [b - ax for b, ax in zip(p.b, self._times(p.A, x, len(p.b)), strict=True)]
        self._require_in_cones(slack, "the primal point is not feasible")
        return self._dot(x, self._times_P(x)) / 2 + self._dot(p.q, x) + p.constant

    def lower_bound(self, z: Numbers, tangent: Numbers) -> Fraction:
        """c − ½ uᵀPu − bᵀz, for a feasible (u, z). `tangent` is u on the variables in P."""
        p = self.program
        self.require_convex()
        self._require_in_cones(z, "the dual point is not feasible", dual=True)
        known = dict(zip(p.curved(), tangent, strict=True))
        u = [known.get(j, Fraction(0)) for j in range(len(p.q))]
        Pu = self._times_P(u)
        for j, terms in enumerate(zip(Pu, p.q, self._times_transpose(z), strict=True)):
            _require(sum(terms) == 0, f"the dual point is not stationary in variable {j}")
        return p.constant - self._dot(u, Pu) / 2 - self._dot(p.b, z)

    def infeasible(self, z: Numbers) -> None:
        """z ∈ K*, Aᵀz = 0 and bᵀz = −1, so a feasible x would give 0 ≤ zᵀ(b − Ax) = −1."""
        self._require_in_cones(z, "the ray is outside the dual cone", dual=True)
        _require(not any(self._times_transpose(z)), "the ray z does not have Aᵀz = 0")
        _require(self._dot(self.program.b, z) == -1, "the ray z does not have bᵀz = −1")

    def unbounded(self, x: Numbers, d: Numbers) -> None:
        """x is feasible, −Ad ∈ K, Pd = 0 and qᵀd = −1, so f(x + td) = f(x) − t for all t ≥ 0."""
        p = self.program
        self.upper_bound(x)
        growth = [-value for value in self._times(p.A, d, len(p.b))]
        self._require_in_cones(growth, "the ray leaves the feasible set")
        _require(not any(self._times_P(d)), "the ray d does not have Pd = 0")
        _require(self._dot(p.q, d) == -1, "the ray d does not have qᵀd = −1")

    def contains(self, cone: Cone, s: Numbers) -> bool:
        """True only if s is in the cone. Where a logarithm decides, False may mean too close."""
        if cone.kind == "zero":
            return not any(s)
        if cone.kind == "nonneg":
            return all(value >= 0 for value in s)
        if cone.kind == "soc":
            return s[0] >= 0 and self._dot(s[:1], s[:1]) >= self._dot(s[1:], s[1:])
        if cone.kind == "psd":
            side = math.isqrt(2 * cone.size)
            pairs = zip(_triangle(cone), s, strict=True)
            return self._is_semidefinite(((j, i, value) for (i, j), value in pairs), side)
        self._spend(*s)
        if cone.kind == "exp":
            if s[1] == 0:
                return s[0] <= 0 <= s[2]
            return s[1] > 0 and s[2] > 0 and s[0] <= s[1] * log_from_below(s[2] / s[1])
        _require(cone.kind == "power", f"the checker has no rule for a cone of kind {cone.kind}")
        if s[2] == 0 or s[0] <= 0 or s[1] <= 0:
            return s[2] == 0 and s[0] >= 0 and s[1] >= 0
        a, first, second = _exponent(cone), s[0] / abs(s[2]), s[1] / abs(s[2])
        if a.denominator > _LARGEST_EXACT_ROOT:
            return a * log_from_below(first) + (1 - a) * log_from_below(second) >= 0
        self._spend(first, second, repeats=a.denominator)
        return first**a.numerator >= second ** (a.numerator - a.denominator)

    def _require_in_cones(self, s: Numbers, failure: str, *, dual: bool = False) -> None:
        _require(len(s) == len(self.program.b), f"{failure}: it has the wrong length")
        for number, (cone, rows) in enumerate(self.program.blocks()):
            block = s[rows]
            if dual and cone.kind == "zero":
                continue
            if dual and cone.kind == "exp":
                block = [block[0] - block[1], -block[0], block[2]]
            elif dual and cone.kind == "power":
                block = [block[0] / _exponent(cone), block[1] / (1 - _exponent(cone)), block[2]]
            elif dual and cone.kind == "psd":
                # An entry off the diagonal counts twice in the inner product of two matrices.
                pairs = zip(_triangle(cone), block, strict=True)
                block = [value if i == j else value / Fraction(2) for (i, j), value in pairs]
            elif dual and cone.kind not in ("nonneg", "soc"):
                raise CertificateError(f"the checker has no dual for a cone of kind {cone.kind}")
            _require(
                self.contains(cone, block),
                f"{failure} in cone {number} ({cone.kind}, rows {rows.start} to {rows.stop - 1})",
            )

    def require_convex(self) -> None:
        """P ⪰ 0."""
        is_convex = self._is_semidefinite(self.program.P, len(self.program.q))
        _require(is_convex, "P is not positive semidefinite")

    def _is_semidefinite(self, upper_triangle: Iterable[Entry], side: int) -> bool:
        """By LDLᵀ: the first pivot is positive, or zero with a zero row, and the rest is ⪰ 0."""
        upper: list[dict[int, Fraction]] = [{} for _ in range(side)]
        for i, j, value in upper_triangle:
            upper[i][j] = Fraction(value)
        for i, row in enumerate(upper):
            pivot = row.pop(i, Fraction(0))
            rest = sorted((j, value) for j, value in row.items() if value)
            if pivot < 0 or (pivot == 0 and rest):
                return False
            for position, (j, value) in enumerate(rest):
                factor = value / pivot
                for k, other in rest[position:]:
                    entry = upper[j].get(k, Fraction(0))
                    self._spend(entry, factor, other)
                    upper[j][k] = entry - factor * other
        return True

    def _times(self, entries: Iterable[Entry], x: Numbers, height: int) -> list[Fraction]:
        product = [Fraction(0)] * height
        for i, j, value in entries:
            if x[j]:
                self._spend(product[i], value, x[j])
                product[i] += value * x[j]
        return product

    def _times_P(self, x: Numbers) -> list[Fraction]:
        return self._times(self.program.full_P(), x, len(self.program.q))

    def _times_transpose(self, z: Numbers) -> list[Fraction]:
        return self._times(((j, i, a) for i, j, a in self.program.A), z, len(self.program.q))

    def _dot(self, left: Numbers, right: Numbers) -> Fraction:
        _require(len(left) == len(right), "a point has the wrong length")
        return self._times(((0, j, a) for j, a in enumerate(left) if a), right, 1)[0]

    def _spend(self, *operands: Fraction, repeats: int = 1) -> None:
        bits = sum(v.numerator.bit_length() + v.denominator.bit_length() for v in operands)
        self._work += 500 + (repeats * bits // 64) ** 2 // 4
        if self._work > MAX_WORK:
            raise TooLargeError(
                "the numbers are too many and too long to check within the limit on work. "
                "Certify a smaller instance, or data with fewer digits."
            )


def log_from_below(ratio: Fraction) -> Fraction:
    """A lower bound on log(ratio) for ratio = 2ᵏm > 0, within (|k| + 1)·10⁻⁵⁷, and 0 at 1."""
    k = ratio.numerator.bit_length() - ratio.denominator.bit_length()
    if ratio < Fraction(2) ** k:
        k -= 1
    # The series loses under 1,000 units, so adding them bounds log 2 from above.
    log_two = _LOG_TWO if k >= 0 else _LOG_TWO + 1000
    return Fraction(k * log_two + _log_series(ratio / Fraction(2) ** k), _LOG_UNIT)


def _log_series(m: Fraction) -> int:
    """log m = 2(t + t³/3 + …) with t = (m − 1)/(m + 1) ∈ [0, ⅓], each step rounded down."""
    t = (m.numerator - m.denominator) * _LOG_UNIT // (m.numerator + m.denominator)
    total, power, square = 0, t, t * t // _LOG_UNIT
    for odd in range(1, 130, 2):
        total += power // odd
        power = power * square // _LOG_UNIT
    return 2 * total


_LOG_TWO = _log_series(Fraction(2))


def _triangle(cone: Cone) -> list[tuple[int, int]]:
    return [(i, j) for i in range(math.isqrt(2 * cone.size)) for j in range(i + 1)]


def _exponent(cone: Cone) -> Fraction:
    assert cone.exponent is not None  # Program has seen to it
    return cone.exponent


def _require(holds: bool, failure: str) -> None:
    if not holds:
        raise CertificateError(failure)
