"""Arrays of numbers with error bounds, in floats or in rationals."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from rsvm_sym.atoms.norm import NORM
from rsvm_sym.language.atoms import Atom
from rsvm_sym.language.node import unknown
from rsvm_sym.numbers.arithmetic import MAYBE, NO, YES, Arithmetic, atom_values
from rsvm_sym.numbers.matrix_functions import (
    characteristic_factors,
    each_matrix,
    float_inverses,
    float_spectra,
    rational_inverse,
)

_ROUNDING, _UNDERFLOW = 1e-15, 1e-307
_BITS = 256
_MAX_BITS = 4000
_HUGE: Any = fmpq(10) ** 301
# With `snaps`, a difference of up to its error is a tie, unless that error passes _WIDEST_TIE of
# the sides' size, and one of over _CLEAR times its error is real.
_WIDEST_TIE = Fraction(1, 1000)
_CLEAR = 10


class Ball:
    """Each entry lies within `radius` of `centre`. The first axis runs over a batch of points."""

    __slots__ = ("centre", "radius")

    def __init__(self, centre: Any, radius: Any) -> None:
        self.centre, self.radius = centre, radius

    def __add__(self, other: Ball) -> Ball:
        return Ball(self.centre + other.centre, self.radius + other.radius)

    def __sub__(self, other: Ball) -> Ball:
        return Ball(self.centre - other.centre, self.radius + other.radius)

    def __abs__(self) -> Ball:
        return Ball(abs(self.centre), self.radius)

    def times(self, other: Ball, product: Callable[[Any, Any], Any] = operator.mul) -> Ball:
        """The image under a bilinear map that only multiplies and adds entries."""
        first = product(abs(self.centre), other.radius)
        spread = first + product(self.radius, abs(other.centre) + other.radius)
        return Ball(product(self.centre, other.centre), spread)

    __mul__ = times
    shape = property(operator.attrgetter("centre.shape"))
    ndim = property(operator.attrgetter("centre.ndim"))

    def map(self, linear: Callable[[Any], Any]) -> Ball:
        """The image under a map that only moves or adds entries."""
        return Ball(linear(self.centre), linear(self.radius))

    @property
    def is_exact(self) -> bool:
        return self.centre.dtype == object and not any(self.radius.flat)

    def floats(self) -> Any:
        """The first point of the batch."""
        values = _as_floats(self.centre)[0, ...]
        return np.where(values >= FLOATS.infinity, math.inf, values)

    def errors(self) -> Any:
        """The radii of the first point of the batch, as floats."""
        return _as_floats(self.radius)[0, ...]

    def fractions(self) -> Any:
        """The first point of a batch of rationals."""
        return np.asarray(_to_fractions(self.centre)[0, ...], dtype=object)

    def plain(self) -> Any:
        """Nested lists for a report: of `Fraction`s if exact, else of the digits that are known."""
        if self.is_exact:
            return self.fractions().tolist()
        error = float(self.errors().max(initial=0))
        digits = 12 if not 1e-12 < error < 1 else max(3, int(-math.log10(error)) + 2)
        return (np.round(self.floats(), digits) + 0.0).tolist()

    @property
    def noise(self) -> float:
        """The largest radius, relative to 1 + |centre|."""
        return float((_as_floats(self.radius) / (1 + abs(_as_floats(self.centre)))).max(initial=0))


def _as_floats(array: Any) -> Any:
    return np.clip(array, -_HUGE, _HUGE).astype(float) if array.dtype == object else array


def _chosen(mask: Any, then: Ball, otherwise: Ball) -> Ball:
    return Ball(
        np.where(mask, then.centre, otherwise.centre), np.where(mask, then.radius, otherwise.radius)
    )


class Floats(Arithmetic):
    """Fast balls. Each input gets a radius that covers the rounding of what follows.

    Without `snaps`, YES and NO hold for all numbers in the balls. With it, numbers that agree to
    within their error count as equal, which is right for ties of real problems but proves nothing.
    """

    batch_axes, marks_undefined = 1, False
    # A guard that is too close to call would widen each factor, and their product more than once.
    contracts_sums = False
    infinity: Any = 1e300
    zero: Any = 0.0

    array = staticmethod(lambda found: found)
    add, multiply, absolute = operator.add, operator.mul, operator.abs

    def __init__(self, snaps: bool = False) -> None:
        self.snaps = snaps

    @cached_property
    def snapping(self) -> Floats:
        return type(self)(snaps=True)

    def ball(self, values: Any, error: Any = 0) -> Ball:
        centre = np.minimum(np.asarray(values, dtype=float)[None], self.infinity)
        return Ball(centre, _ROUNDING * abs(centre) + error)

    def number(self, value: float | Fraction) -> Any:
        return float(value)

    def constant(self, value: Fraction | float | int) -> Ball:
        return _constant(self, value)

    def load(self, array: Any) -> Ball:
        return array if isinstance(array, Ball) else self.ball(array)

    def moved(self, move: Callable[..., Any], *arrays: Any) -> Any:
        first = arrays[0]
        if type(first) is not Ball:
            return move(*arrays)
        if len(arrays) == 1:
            return Ball(move(first.centre), move(first.radius))
        return Ball(move(*[a.centre for a in arrays]), move(*[a.radius for a in arrays]))

    def total(self, terms: Ball, axis: int) -> Ball:
        return terms.map(lambda array: array.sum(axis, initial=self.zero))

    def contract(self, subscripts: str, operands: Sequence[Ball]) -> Ball:
        left, right = operands
        if not (left.centre.size and right.centre.size):
            zeros = np.einsum(subscripts, np.zeros(left.shape), np.zeros(right.shape))
            return Ball(*[np.full(zeros.shape, self.zero, left.centre.dtype)] * 2)
        return left.times(right, partial(np.einsum, subscripts))

    def maximum(self, *operands: Ball) -> Ball:
        return self.largest(self.moved(lambda *a: np.stack(np.broadcast_arrays(*a)), *operands), 0)

    def largest(self, terms: Ball, axis: int, members: Any = None) -> Ball:
        if not terms.shape[axis]:
            return self.total(terms, axis) + self.constant(math.nan)
        centre, low, high = terms.centre, terms.centre - terms.radius, terms.centre + terms.radius
        if members is not None:
            centre, high = (np.where(members == NO, -self.infinity, a) for a in (centre, high))
            low = np.where(members == YES, low, -self.infinity)
        top = centre.max(axis)
        found = Ball(top, np.maximum(high.max(axis) - top, top - low.max(axis)))
        if members is None:
            return found
        return _chosen((members == NO).all(axis), self.constant(math.nan), found)

    def choose(self, truth: Any, then: Ball, otherwise: Ball) -> Ball:
        taken, unsure = _chosen(truth == YES, then, otherwise), truth == MAYBE
        if not unsure.any():
            return taken
        spread = abs(then.centre - otherwise.centre) / 2 + np.maximum(then.radius, otherwise.radius)
        return _chosen(unsure, Ball((then.centre + otherwise.centre) / 2, spread), taken)

    def compare(self, relation: str, left: Ball, right: Ball) -> Any:
        if relation in ("<", "<="):
            left, right = right, left
        difference, error = left.centre - right.centre, left.radius + right.radius
        tied = abs(difference) <= error
        if self.snaps:
            size = 1 + abs(left.centre) + abs(right.centre)
            tied, error = tied & (error <= self.number(_WIDEST_TIE) * size), error * _CLEAR
        else:
            tied = tied & (error == 0)
        above, below = difference > error, difference < -error
        if relation in (">=", "<="):
            yes, no = above | tied if self.snaps else difference >= error, below
        elif relation in (">", "<"):
            yes, no = above, below | tied if self.snaps else difference <= -error
        elif relation == "==":
            yes, no = tied, above | below
        else:
            raise unknown(relation, "the comparison of balls")
        return MAYBE + yes.astype(np.int8) - no

    def dual_exponent(self, order: Ball) -> Ball:
        one = self.constant(1)
        dual = one + self.power(order - one, self.constant(-1))
        dual = _chosen(abs(order.centre - 1) <= order.radius, Ball(self.infinity, self.zero), dual)
        return _chosen(order.centre >= self.infinity, one, dual)

    def power(self, base: Ball, exponent: Ball) -> Ball:
        degree = exponent.centre
        whole = abs(degree - np.rint(degree)) <= exponent.radius
        degree = np.where(whole, np.rint(degree), degree)
        size = abs(base.centre)
        centre = np.where(whole | (size > base.radius), base.centre, size) ** degree
        ends = (size + base.radius) ** degree, np.maximum(size - base.radius, 0) ** degree
        radius = abs(ends[0] - ends[1]) + _ROUNDING * abs(centre)
        if not whole.all():
            radius = radius + abs(centre * np.log(size + (size == 0))) * exponent.radius
        return Ball(centre, radius)

    def integers(self, array: Ball) -> np.ndarray:
        return np.rint(array.floats()).astype(int)

    def inverse(self, matrices: Ball) -> Ball:
        centre = float_inverses(matrices.centre)
        rounding = (
            _ROUNDING * matrices.shape[-1] * abs(matrices.centre).max((-1, -2), keepdims=True)
        )
        return self._around_inverse(centre, matrices.radius + rounding)

    def _around_inverse(self, centre: Any, radius: Any) -> Ball:
        """By Neumann's series, from the matrix's radius and the centre of its inverse."""
        share = (abs(centre) @ radius).sum(-1, keepdims=True).max(-2, keepdims=True)
        spread = 2 * share * abs(centre).max((-1, -2), keepdims=True) + 0 * centre
        return _chosen(2 * share < 1, Ball(centre, spread), self.constant(math.nan))

    def spectrum(self, matrices: Ball, is_singular: bool) -> Ball:
        """By Weyl's inequality, no value moves by more than the matrix does."""
        values, rounding = float_spectra(matrices.centre, is_singular)
        moved = np.sqrt((matrices.radius**2).sum((-1, -2)))[..., None]
        return Ball(values, moved + rounding + 0 * values)

    def unfolds(self, atom: Atom) -> bool:
        return atom.enclosure is None and atom is not NORM

    def apply(self, atom: Atom, operand: Ball, *parameters: Ball) -> Ball:
        if atom is NORM:
            return self._norm(operand, *parameters)
        return self._enclosed(atom, operand, *parameters)

    def _enclosed(self, atom: Atom, operand: Ball, *parameters: Ball) -> Ball:
        """The value, with what it changes as all entries move together, and as each moves alone."""
        fixed, shape = [p.centre for p in parameters], operand.shape[operand.ndim - atom.rank :]
        inside = np.where(abs(operand.centre) <= operand.radius, 0.0, operand.centre)
        centre = atom_values(atom, inside, *fixed)
        radius = 4 * _ROUNDING * abs(centre) + _UNDERFLOW
        for moving in (1, *(np.eye(math.prod(shape)).reshape(-1, *shape) if shape else ())):
            ends = (inside + side * moving * operand.radius for side in (-2, 2))
            radius = radius + np.fmax(*(abs(atom_values(atom, e, *fixed) - centre) for e in ends))
        return Ball(centre, radius)

    def _norm(self, vector: Ball, order: Ball) -> Ball:
        """Its error is at most the 1-norm of the radii, which is sharper near 0 than a root's."""
        sizes, infinite = abs(vector), order.centre >= self.infinity
        if not vector.shape[-1]:
            return self.total(sizes, -1)
        if infinite.all():
            return self.largest(sizes, -1)
        error = vector.radius.sum(-1)
        if order.centre.dtype != object and order.centre.size == 1 and order.centre.item() >= 1:
            degree = order.centre.item()
            length = (sizes.centre**degree).sum(-1) ** (1 / degree)
            return Ball(length, error + _ROUNDING * length)
        p = _chosen(infinite, self.constant(1), order)
        powers = self.power(Ball(sizes.centre, sizes.radius * 0), p.map(lambda a: a[..., None]))
        root = self.power(self.total(powers, -1), self.power(p, self.constant(-1)))
        return _chosen(infinite, self.largest(sizes, -1), Ball(root.centre, root.radius + error))


class Rationals(Floats):
    """Exact arithmetic, with rigorous balls for roots, exp and log.

    A user's atom has only a floating-point formula, which is taken to be good to 1e-10.
    """

    infinity = fmpq(10) ** 2000
    zero = fmpq(0)

    def ball(self, values: Any, error: Any = 0) -> Ball:
        centre = _to_rationals(np.asarray(values, dtype=object)[None])
        return Ball(centre, np.full(centre.shape, _rational(error), dtype=object))

    def number(self, value: float | Fraction) -> Any:
        return _rational(value)

    def power(self, base: Ball, exponent: Ball) -> Ball:
        with ctx.workprec(_BITS):
            return Ball(*_powers(base.centre, base.radius, exponent.centre, exponent.radius))

    def inverse(self, matrices: Ball) -> Ball:
        centres, shape = matrices.centre, matrices.shape[-2:]
        found = each_matrix(lambda a: rational_inverse(a) or self.zero, centres, shape)
        is_regular = (found != self.zero).any((-1, -2), keepdims=True)
        return _chosen(
            is_regular, self._around_inverse(found, matrices.radius), self.constant(math.nan)
        )

    def spectrum(self, matrices: Ball, is_singular: bool) -> Ball:
        shape = (matrices.shape[-1], 2)
        pairs = each_matrix(lambda a: _eigenvalues(a, is_singular), matrices.centre, shape)
        values = Ball(pairs[..., 0], pairs[..., 1])
        values = self.power(values, self.constant(Fraction(1, 2))) if is_singular else values
        return Ball(values.centre, values.radius + matrices.radius.sum((-1, -2))[..., None])

    def _enclosed(self, atom: Atom, operand: Ball, *parameters: Ball) -> Ball:
        if atom.enclosure is None:
            image = FLOATS.apply(atom, *(ball.map(_as_floats) for ball in (operand, *parameters)))
            radius = image.radius + 1e-10 * (1 + abs(image.centre))
            known = np.isfinite(radius)
            found = Ball(np.where(known, image.centre, 0), np.where(known, radius, math.inf))
            return found.map(_to_rationals)
        signature = ("()", "(n)", "(m,n)")[atom.rank] + ",()" * len(parameters) + "->()"
        each = np.vectorize(atom.enclosure, [object], signature=signature if atom.rank else None)
        with ctx.workprec(_BITS):
            images = each(*(_arbs(ball.centre, ball.radius) for ball in (operand, *parameters)))
            return Ball(*_enclosures(images))


FLOATS, RATIONALS = Floats(), Rationals()
_UNDEFINED = (RATIONALS.zero, RATIONALS.infinity)


@lru_cache(maxsize=4096)
def _constant(numbers: Floats, value: Fraction | float | int) -> Ball:
    is_unbounded = value is math.nan and isinstance(numbers, Rationals)
    return numbers.ball(0, math.inf) if is_unbounded else numbers.ball(value)


def _rational(value: Any) -> fmpq:
    if isinstance(value, fmpq):
        return value
    return RATIONALS.infinity if value == math.inf else fmpq(*value.as_integer_ratio())


def _fraction(value: fmpq) -> Fraction | float:
    return math.inf if value == RATIONALS.infinity else Fraction(int(value.p), int(value.q))


def _arb(centre: fmpq, radius: fmpq) -> arb:
    return arb(centre) + arb(0, arb(radius).abs_upper()) if radius else arb(centre)


def _enclosure(value: arb) -> tuple[fmpq, fmpq]:
    if not value.is_finite():
        return _UNDEFINED
    parts = [part.man_exp() for part in (value.mid(), value.rad())]
    if any(abs(exponent) > _MAX_BITS for _, exponent in parts):
        raise OverflowError("a number is too large for exact arithmetic")
    centre, radius = (fmpq(mantissa) * fmpq(2) ** int(exponent) for mantissa, exponent in parts)
    return centre, radius


def _eigenvalues(matrix: np.ndarray, is_singular: bool) -> list[tuple[fmpq, fmpq]]:
    """A centre and a radius for each, in rising order. A rational one is exact."""
    found = []
    for factor, power in characteristic_factors(matrix, is_singular):
        if factor.degree() == 1:
            found += [(-factor[0] / factor[1], RATIONALS.zero)] * power
            continue
        with ctx.workprec(_BITS):
            found += [_enclosure(root.real) for root, _ in factor.complex_roots()] * power
    return sorted(found)


def _power(base: fmpq, radius: fmpq, degree: fmpq, degree_radius: fmpq) -> tuple[fmpq, fmpq]:
    size, zero = abs(base), RATIONALS.zero
    if radius >= RATIONALS.infinity or (size <= radius and degree - degree_radius < 0):
        return _UNDEFINED
    if not degree_radius and abs(degree.p) * base.height_bits() < 50 * _MAX_BITS:
        if degree.q == 1:
            k = int(degree.p)
            return base**k, abs((size + radius) ** k - (size - min(radius, size)) ** k)
        if not radius and base >= 0 and degree.q <= 64:
            root = fmpq(*(fmpz(part).root(int(degree.q)) for part in (base.p, base.q)))
            if root ** int(degree.q) == base:
                return root ** int(degree.p), zero
    exponent = _arb(degree, degree_radius)
    if size <= radius:
        top = sum(_enclosure(arb(size + radius) ** exponent), zero) if radius else zero
        return (zero, top) if degree > degree_radius else _UNDEFINED
    return _enclosure(_arb(base, radius) ** exponent)


_to_rationals = np.frompyfunc(_rational, 1, 1)
_to_fractions = np.frompyfunc(_fraction, 1, 1)
_powers = np.frompyfunc(_power, 4, 2)
_arbs = np.frompyfunc(_arb, 2, 1)
_enclosures: Any = np.frompyfunc(_enclosure, 1, 2)
