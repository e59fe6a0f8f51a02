"""Lemke's method in exact arithmetic, which settles any convex LP or QP without a good guess.

With each free unknown split into two nonnegative ones, the KKT system is the complementarity
problem w = Mv + r ≥ 0, v ≥ 0, vᵀw = 0 with M + Mᵀ ⪰ 0. For such an M the method, with the
lexicographic rule, ends at a solution or at a ray that shows there is none, from any starting
basis (Cottle, Pang and Stone, The Linear Complementarity Problem).
"""

from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat

from rsvm_sym.solve.exact.complementary import scales
from rsvm_sym.solve.exact.floating import Guess
from rsvm_sym.solve.exact.polyhedron import pivot_columns, to_flint, to_fraction
from rsvm_sym.solve.exact.program import Program, TooLargeError, Vector

MAX_WORK = 10**9  # entries of the tableau that are updated, weighted by their length


class Outcome(NamedTuple):
    """An optimum (x, z); or a ray with z ∈ K*, Aᵀz = 0, −Ax ∈ K, Px = 0 and qᵀx + bᵀz < 0."""

    optimal: bool
    x: Vector
    z: Vector


def lemke(program: Program, guess: Guess | None) -> Outcome:
    """Solve a program of zero and nonneg cones, starting from the guess's active set if any."""
    n = len(program.q)
    kinds = [cone.kind for cone in program.cones for _ in range(cone.size)]
    free = [*range(n), *(n + i for i, kind in enumerate(kinds) if kind == "zero")]
    parts = [(k, 1) for k in range(n + len(kinds))] + [(k, -1) for k in free]
    places: dict[int, list[tuple[int, int]]] = {}
    for place, (k, sign) in enumerate(parts):
        places.setdefault(k, []).append((place, sign))
    entries = [*program.full_P()]
    for i, j, value in program.A:
        entries += [(j, n + i, value), (n + i, j, -value)]
    M = {
        (row, column): to_flint(value) * row_sign * column_sign
        for i, j, value in entries
        for row, row_sign in places[i]
        for column, column_sign in places[j]
    }
    offsets = program.q + program.b
    r = [to_flint(offsets[k]) * sign for k, sign in parts]
    start = [] if guess is None else _likely_positive(program, guess, parts, set(free))
    optimal, v = _Tableau(M, r, _nonsingular_part(M, start)).run()
    point = [Fraction(0)] * len(offsets)
    for (k, sign), value in zip(parts, v, strict=True):
        point[k] += sign * value
    return Outcome(optimal, tuple(point[:n]), tuple(point[n:]))


def _likely_positive(
    program: Program, guess: Guess, parts: list[tuple[int, int]], free: set[int]
) -> list[int]:
    """The unknowns that the guess has in the basis, the surest first."""
    n, values = len(program.q), [*guess.x, *guess.z]
    s_scale, z_scale = scales(program)
    ranked = []
    for place, (k, sign) in enumerate(parts):
        if k in free:
            if (values[k] >= 0) == (sign > 0):
                ranked.append((0, -abs(values[k]), place))
        elif values[k] / z_scale > guess.s[k - n] / s_scale:
            ranked.append((1, -values[k], place))
    return [place for _, _, place in sorted(ranked)]


def _nonsingular_part(M: dict[tuple[int, int], fmpq], chosen: list[int]) -> list[int]:
    """M + Mᵀ ⪰ 0 gives a principal block and its transpose one kernel, so a basis of the block's
    columns picks out a nonsingular principal block."""
    position = {k: place for place, k in enumerate(chosen)}
    block = fmpq_mat(len(chosen), len(chosen))
    for (i, j), value in M.items():
        if i in position and j in position:
            block[position[i], position[j]] = value
    return [chosen[column] for column in pivot_columns(*block.rref())]


class _Tableau:
    """basic + T · nonbasic = the last column of T, held as integers over `denominator`.

    Variables have labels: k for vₖ, size + k for wₖ, and 2·size for the artificial one.
    """

    def __init__(self, M: dict[tuple[int, int], fmpq], r: list[fmpq], start: list[int]) -> None:
        size = self.size = len(r)
        chosen = set(start)
        self.basic = [k if k in chosen else size + k for k in range(size)]
        self.nonbasic = [size + k if k in chosen else k for k in range(size)] + [2 * size]
        self.first_basis = list(self.basic)
        basis, rest = fmpq_mat(size, size), fmpq_mat(size, size + 2)
        for (i, j), value in M.items():
            (basis if j in chosen else rest)[i, j] = -value
        for k in range(size):
            (rest if k in chosen else basis)[k, k] = 1
            rest[k, size + 1] = r[k]
        self.work = 0
        self.T, self.denominator = basis.solve(rest).numer_denom()
        for k in range(size):
            self.T[k, size] = -self.denominator

    def run(self) -> tuple[bool, list[Fraction]]:
        """Whether there is a solution; and v, or else the direction of v along the last ray."""
        size = self.size
        if all(self.T[i, size + 1] >= 0 for i in range(size)):
            return True, self._read(size + 1, 1)
        column = size
        row = self._leaving(list(range(size)), column)
        while True:
            left = self._pivot(row, column)
            if left == 2 * size:
                return True, self._read(size + 1, 1)
            entering = (left + size) % (2 * size)
            column = self.nonbasic.index(entering)
            blocking = [i for i in range(size) if self.T[i, column] > 0]
            if not blocking:
                ray = self._read(column, -1)
                if entering < size:
                    ray[entering] = Fraction(1)
                return False, ray
            row = self._leaving(blocking, column)

    def _read(self, column: int, sign: int) -> list[Fraction]:
        v = [Fraction(0)] * self.size
        for row, label in enumerate(self.basic):
            if label < self.size:
                v[label] = sign * to_fraction(fmpq(self.T[row, column], self.denominator))
        return v

    def _leaving(self, rows: list[int], column: int) -> int:
        """The ratio test, with ties broken by the columns of the first basis."""
        for label in (None, *self.first_basis):
            if label in self.basic:
                rows = [i for i in rows if self.basic[i] != label] or rows
            else:
                key = self.size + 1 if label is None else self.nonbasic.index(label)
                ratios = [fmpq(self.T[i, key], abs(self.T[i, column])) for i in rows]
                least = min(ratios)
                rows = [i for i, ratio in zip(rows, ratios, strict=True) if ratio == least]
            if len(rows) == 1:
                break
        return rows[0]

    def _pivot(self, row: int, column: int) -> int:
        """Exchange two variables, and return the label of the one that left the basis."""
        size, T, d = self.size, self.T, self.denominator
        self.work += size * size * int((5 + d.bit_length() // 64) ** 1.5)
        if self.work > MAX_WORK:
            raise TooLargeError(
                "the solver's answer was too rough to round, and exact pivoting passed its limit "
                "on work. Rescale the data, or certify a smaller instance."
            )
        pivot = T[row, column]
        down = fmpz_mat(size, 1, [T[i, column] for i in range(size)])
        across = fmpz_mat(1, size + 2, [T[row, j] for j in range(size + 2)])
        down[row, 0] -= d
        across[0, column] += d
        updated = fmpq_mat(T * pivot - down * across) / (d * pivot)
        self.T, self.denominator = updated.numer_denom()
        self.basic[row], self.nonbasic[column] = self.nonbasic[column], self.basic[row]
        return self.nonbasic[column]
