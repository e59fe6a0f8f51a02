"""The search for a certificate. It may guess freely, since the checker has the last word."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.errors import CertificateError, DataError
from rsvm_sym.solve.cones import is_polyhedral
from rsvm_sym.solve.cones.second_order import is_plane
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.exact.certificate import Certificate, RayCertificate
from rsvm_sym.solve.exact.checker import Checker
from rsvm_sym.solve.exact.complementary import complementary_point
from rsvm_sym.solve.exact.feasible import dual_point, primal_point
from rsvm_sym.solve.exact.guesses import Guess, guesses
from rsvm_sym.solve.exact.lemke import lemke
from rsvm_sym.solve.exact.polyhedron import Empty
from rsvm_sym.solve.exact.program import Entry, RationalProgram, TooLargeError, Vector, require_size

__all__ = ["NoOptimumError", "certify"]

_GUESSES_BEFORE_PIVOTING = 4
_ROUNDING = 1e-13
_LARGEST = 10**100  # keeps every float of the search finite


class NoOptimumError(CertificateError):
    """The program is infeasible or unbounded, as `certificate` proves."""

    def __init__(self, certificate: RayCertificate) -> None:
        super().__init__(certificate)
        self.certificate = certificate

    def __str__(self) -> str:
        return (
            f"there is no optimal value to bound: the program is {self.certificate.status}. "
            "This error's `certificate` proves it."
        )


class _Primal(NamedTuple):
    value: Fraction
    x: Vector


class _Dual(NamedTuple):
    value: Fraction
    z: Vector
    tangent: Vector


def certify(
    program: ConicProgram,
    *,
    maximise: bool = False,
    description: str = "",
    tolerance: float = 1e-8,
) -> Certificate:
    """Rational bounds on the optimal value, verified by the checker.

    They are equal for an LP or a QP. Otherwise the search aims at a gap of `tolerance` · |value|,
    and returns none wider than `tolerance` · max(1, |value|). With `maximise`, the program
    minimises the negated objective, and the bounds are those of the maximum.

    Raises `NoOptimumError` if the program is proved infeasible or unbounded, `TooLargeError` past
    a limit, and `CertificateError`, the base of both, if no certificate is found.
    """
    if not 0 <= tolerance < float("inf"):
        raise DataError(f"tolerance is {tolerance}. Pass a finite number that is at least 0.")
    stated = _rational_program(program)
    if not _seems_convex(stated):
        Checker(stated).require_convex()
    flat, folded = _flatten_plane_cones(stated)
    search = _Search(flat, _rational(tolerance))
    found = search.run()
    if isinstance(found, RayCertificate):
        ray = _unfold(found.ray, folded) if found.status == "infeasible" else found.ray
        proof = RayCertificate(stated, found.status, ray, found.primal, maximise, description)
        proof.verify()
        raise NoOptimumError(proof)
    primal, dual = found
    lower, upper = (-primal.value, -dual.value) if maximise else (dual.value, primal.value)
    certificate = Certificate(
        stated, lower, upper, primal.x, _unfold(dual.z, folded), dual.tangent, maximise, description
    )
    certificate.verify()
    return certificate


def _seems_convex(program: RationalProgram) -> bool:
    """The exact test is slow, and the checker makes it anyway before it accepts a lower bound."""
    upper = np.zeros((len(program.q),) * 2)
    for i, j, value in program.P:
        upper[i, j] = value
    curved = program.curved()
    spectrum = np.linalg.eigvalsh(upper[np.ix_(curved, curved)], "U")
    return spectrum.min(initial=0) >= -_ROUNDING * spectrum.max(initial=0)


class _Search:
    """The best primal and dual points so far."""

    def __init__(self, program: RationalProgram, tolerance: Fraction) -> None:
        self.program = program
        self.tolerance = tolerance
        self.primal: _Primal | None = None
        self.dual: _Dual | None = None

    def run(self) -> tuple[_Primal, _Dual] | RayCertificate:
        if is_polyhedral(self.program.cones):
            return self._polyhedral()
        statuses = []
        for guess in guesses(self.program):
            statuses.append(guess.status)
            with _attempt():
                if guess.is_ray:
                    return self._ray(guess)
            if not guess.is_ray:
                self._improve(guess)
            if found := self._within(0):
                return found
        if found := self._within(1):
            return found
        raise CertificateError(self._shortfall(statuses))

    def _polyhedral(self) -> tuple[_Primal, _Dual] | RayCertificate:
        program = self.program
        start = None
        for guess in islice(guesses(program), _GUESSES_BEFORE_PIVOTING):
            with _attempt():
                if guess.is_ray:
                    return self._ray(guess)
                start = guess
                return self._optimum(*complementary_point(program, guess))
        optimal, x, z = lemke(program, start)
        if optimal:
            return self._optimum(x, z)
        if _dot(program.b, z) >= 0:
            descent = tuple(value / -_dot(program.q, x) for value in x)
            feasible, x, z = lemke(_without_objective(program), None)
            if feasible:
                return RayCertificate(program, "unbounded", descent, x)
        scale = -_dot(program.b, z)
        return RayCertificate(program, "infeasible", tuple(value / scale for value in z))

    def _optimum(self, x: Vector, z: Vector) -> tuple[_Primal, _Dual]:
        tangent = tuple(x[j] for j in self.program.curved())
        return self._primal(x), self._dual(z, tangent)

    def _primal(self, x: Vector) -> _Primal:
        p = self.program
        return _Primal(p.constant + _half_quadratic(p, dict(enumerate(x))) + _dot(p.q, x), x)

    def _dual(self, z: Vector, tangent: Vector) -> _Dual:
        p = self.program
        u = dict(zip(p.curved(), tangent, strict=True))
        return _Dual(p.constant - _half_quadratic(p, u) - _dot(p.b, z), z, tangent)

    def _improve(self, guess: Guess) -> None:
        with _attempt():
            primal, dual = self._optimum(*complementary_point(self.program, guess))
            checker = Checker(self.program)
            with suppress(CertificateError):
                checker.upper_bound(primal.x)
                self._offer(primal=primal)
            with suppress(CertificateError):
                checker.lower_bound(dual.z, dual.tangent)
                self._offer(dual=dual)
        # Only an exact point has a small relative gap at a value of 0, and noise would spoil it.
        for x, z in ((guess.x, guess.z), (guess.x.round(6), guess.z.round(6))):
            if self._within(0):
                return
            with _attempt():
                self._offer(primal=self._primal(primal_point(self.program, x)))
            with _attempt():
                self._offer(dual=self._dual(*dual_point(self.program, z, x)))

    def _offer(self, primal: _Primal | None = None, dual: _Dual | None = None) -> None:
        if primal and (self.primal is None or primal.value < self.primal.value):
            self.primal = primal
        if dual and (self.dual is None or dual.value > self.dual.value):
            self.dual = dual

    def _within(self, floor: int) -> tuple[_Primal, _Dual] | None:
        """The two points, if their gap is at most tolerance · max(floor, |value|)."""
        if self.primal is None or self.dual is None:
            return None
        low, high = self.dual.value, self.primal.value
        size = max(Fraction(floor), low, -high)
        return (self.primal, self.dual) if high - low <= self.tolerance * size else None

    def _ray(self, guess: Guess) -> RayCertificate:
        program = self.program
        if "Primal" in guess.status:
            z = _scaled_to_minus_one(guess.z, program.b)
            return RayCertificate(program, "infeasible", dual_point(program, z)[0])
        descent = primal_point(program, _scaled_to_minus_one(guess.x, program.q), ray=True)
        for start in guesses(_without_objective(program)):
            with _attempt():
                if "PrimalInfeasible" in start.status:
                    return self._ray(start)
                return RayCertificate(program, "unbounded", descent, primal_point(program, start.x))
        raise Empty(())

    def _shortfall(self, statuses: list[str]) -> str:
        if self.primal and self.dual:
            gap = float(min(self.primal.value - self.dual.value, Fraction(_LARGEST)))
            return (
                f"the closest bounds found are {gap:.2g} apart, which is past the tolerance. The "
                "optimum may not be attained. Rescale the data, or allow a larger tolerance."
            )
        side = "primal" if self.primal is None else "dual"
        return (
            f"found no exactly feasible {side} point near the solver's answers "
            f"({', '.join(dict.fromkeys(statuses)) or 'it gave none'}). The {side} may have no "
            "rational point or none at all. Rescale the data, or loosen a constraint that only "
            "just holds."
        )


@contextmanager
def _attempt() -> Iterator[None]:
    """Leave the block if a guess leads nowhere, or beyond the range of floats."""
    with (
        suppress(Empty, OverflowError, FloatingPointError),
        np.errstate(all="raise", under="ignore"),
    ):
        yield


def _dot(left: Vector, right: Vector) -> Fraction:
    return sum((a * b for a, b in zip(left, right, strict=True) if a and b), Fraction(0))


def _half_quadratic(program: RationalProgram, x: dict[int, Fraction]) -> Fraction:
    terms = (value * x[i] * x[j] / (2 if i == j else 1) for i, j, value in program.P)
    return sum(terms, Fraction(0))


def _without_objective(program: RationalProgram) -> RationalProgram:
    return replace(program, P=(), q=(Fraction(0),) * len(program.q))


def _scaled_to_minus_one(ray: np.ndarray, weights: Vector) -> np.ndarray:
    product = float(ray @ np.array(weights, dtype=float))
    if not product < -1e-100:
        raise Empty(())
    return ray / -product


def _flatten_plane_cones(program: RationalProgram) -> tuple[RationalProgram, list[int]]:
    """Write s₀ ≥ |s₁| as s₀ ± s₁ ≥ 0. Also returns the first row of each such pair."""
    if not any(map(is_plane, program.cones)):
        return program, []
    folded = [rows.start for cone, rows in program.blocks() if is_plane(cone) and cone.size == 2]
    images = {i: ((i, 1), (i + 1, 1)) for i in folded}
    images |= {i + 1: ((i, 1), (i + 1, -1)) for i in folded}
    A: dict[tuple[int, int], Fraction] = {}
    for i, j, value in program.A:
        for row, sign in images.get(i, ((i, 1),)):
            A[row, j] = A.get((row, j), 0) + sign * value
    flat = replace(
        program,
        A=tuple((i, j, value) for (i, j), value in A.items() if value),
        b=_unfold(program.b, folded),
        cones=tuple(Cone("nonneg", c.size) if is_plane(c) else c for c in program.cones),
    )
    return flat, folded


def _unfold(vector: Vector, folded: list[int]) -> Vector:
    """(v₀ + v₁, v₀ − v₁) on each pair. The map is its own transpose, so it serves b and z."""
    image = list(vector)
    for i in folded:
        image[i : i + 2] = vector[i] + vector[i + 1], vector[i] - vector[i + 1]
    return tuple(image)


def _rational_program(program: ConicProgram) -> RationalProgram:
    n, m = len(program.q), len(program.b)
    require_size(n, m)
    P = _entries(program.P, n, n, "P")
    if set(P) != {(j, i, value) for i, j, value in P}:
        raise DataError("P is not symmetric. Pass (P + Pᵀ)/2.")
    return RationalProgram(
        P=tuple(entry for entry in P if entry[0] <= entry[1]),
        q=tuple(map(_rational, program.q)),
        constant=_rational(program.constant),
        A=_entries(program.A, m, n, "A"),
        b=tuple(map(_rational, program.b)),
        cones=tuple(
            Cone(kind, int(size), None if exponent is None else _rational(exponent))
            for kind, size, exponent in program.cones
            if size
        ),
    )


def _entries(matrix: Any, height: int, width: int, name: str) -> tuple[Entry, ...]:
    array = np.asarray(matrix)
    if array.shape != (height, width) and (array.size or height * width):
        raise DataError(f"{name} has shape {array.shape}, where q and b need {(height, width)}.")
    return tuple(
        (i, j, _rational(value))
        for i, row in enumerate(array.tolist())
        for j, value in enumerate(row)
        if value
    )


def _rational(value: Any) -> Fraction:
    """The number as a `Fraction` of plain integers. A float means its shortest decimal."""
    if isinstance(value, Rational):
        if type(value) is not Fraction or type(value.numerator) is not int:
            value = Fraction(int(value.numerator), int(value.denominator))
    elif np.isfinite(value := float(value)):
        value = Fraction(repr(value))
    else:
        raise DataError(f"the program contains {value}. Only finite numbers can be certified.")
    if abs(value.numerator) > _LARGEST * value.denominator:
        raise TooLargeError("the program has a number beyond 1e100. Rescale the data.")
    return value
