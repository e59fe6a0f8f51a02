"""The arithmetic under evaluation: floats, and exact numbers.

Each method takes whole arrays that broadcast. NaN stands for an undefined value.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import sympy

from rsvm_sym.atoms.norm import NORM
from rsvm_sym.errors import ModelError
from rsvm_sym.language.atoms import Atom
from rsvm_sym.language.expression import COMPARISONS, as_float
from rsvm_sym.numbers.arrays import as_fractions
from rsvm_sym.numbers.matrix_functions import (
    characteristic_factors,
    each_matrix,
    float_inverses,
    float_spectra,
    rational_inverse,
)

# MAYBE is undefined, or too close to call. In this order, "and" is the minimum, "or" the maximum.
NO, MAYBE, YES = 0, 1, 2
# Below this many entries, planning a contraction costs more than it saves.
_PLANNED_CONTRACTION = 2000


class Arithmetic:
    """Floats. Another arithmetic overrides what it must. An `axis` is counted from the end."""

    # The number of axes, before all others, that run over a batch of points.
    batch_axes = 0
    # Whether a value outside its domain is NaN. If not, the caller must check the domain.
    marks_undefined = True
    # Whether a sum of products may be contracted, with its guard put on each factor.
    contracts_sums = True

    array: Any = staticmethod(np.asarray)
    add: Any = np.add
    multiply: Any = np.multiply
    absolute: Any = np.abs

    def constant(self, value: Fraction | float | int) -> Any:
        """A rational number, ±∞ or NaN."""
        return np.array(as_float(value))

    def load(self, array: Any) -> Any:
        """An array of an instance, or of integers."""
        return np.asarray(array, dtype=float)

    def moved(self, move: Callable[..., Any], *arrays: Any) -> Any:
        """The image under a function that only moves or repeats entries."""
        return move(*arrays)

    def total(self, terms: Any, axis: int) -> Any:
        return np.einsum("...k->...", np.moveaxis(terms, axis, -1))  # Quicker than `sum` on rows.

    def contract(self, subscripts: str, operands: Sequence[Any]) -> Any:
        """As `numpy.einsum`."""
        large = len(operands) > 1 and max(a.size for a in operands) > _PLANNED_CONTRACTION
        return np.einsum(subscripts, *operands, optimize=large and operands[0].dtype != object)

    def power(self, base: Any, exponent: Any) -> Any:
        undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
        return np.where(undefined, np.nan, base**exponent)

    def maximum(self, *operands: Any) -> Any:
        return reduce(np.maximum, operands)

    def largest(self, terms: Any, axis: int, members: Any = None) -> Any:
        """The maximum along an axis, of the terms at which the truth `members` holds."""
        if not terms.shape[axis]:
            return np.full_like(terms.sum(axis), math.nan)
        if members is None:
            return terms.max(axis)
        top = self.largest(self.choose(members, terms, self.constant(-math.inf)), axis)
        return self.choose(members.max(axis), top, self.constant(math.nan))

    def dual_exponent(self, order: Any) -> Any:
        if not order.ndim and 1 < (plain := float(order)) < math.inf:
            return np.array(plain / (plain - 1))
        return np.where(order == np.inf, 1.0, np.where(order >= 1, order / (order - 1), np.nan))

    def integers(self, array: Any) -> np.ndarray:
        """Labels, which are the same at each point of a batch, as plain integers."""
        return np.asarray(array).astype(int)

    def inverse(self, matrices: Any) -> Any:
        return float_inverses(matrices)

    def spectrum(self, matrices: Any, is_singular: bool) -> Any:
        values, rounding = float_spectra(matrices, is_singular)
        return np.where(abs(values) <= rounding, 0.0, values)

    def unfolds(self, atom: Atom) -> bool:
        """Whether the atom's formula, if it has one, serves better than `apply`."""
        return False

    def apply(self, atom: Atom, operand: Any, *parameters: Any) -> Any:
        """The atom's value. What it gives outside the atom's domain is discarded."""
        values = atom_values(atom, operand, *parameters)
        return values if atom.rank else np.where(np.isnan(sum(parameters, operand)), np.nan, values)

    def choose(self, truth: Any, then: Any, otherwise: Any) -> Any:
        taken, unsure = np.where(truth == YES, then, otherwise), truth == MAYBE
        return np.where(unsure, math.nan, taken) if unsure.any() else taken

    def compare(self, relation: str, left: Any, right: Any) -> Any:
        """The truth of one of `COMPARISONS`, entry by entry."""
        truth = np.int8(YES) * COMPARISONS[relation](left, right)
        return np.where(np.isnan(left) | np.isnan(right), MAYBE, truth)

    def truth(self, holds: bool) -> Any:
        return np.full([1] * self.batch_axes, YES if holds else NO, np.int8)

    def negation(self, truth: Any) -> Any:
        return YES - truth

    def all_of(self, *truths: Any) -> Any:
        return reduce(np.minimum, truths)

    def any_of(self, *truths: Any) -> Any:
        return reduce(np.maximum, truths)

    def every(self, truth: Any) -> Any:
        """The conjunction along the last axis."""
        return truth.min(-1, initial=YES)


def atom_values(atom: Atom, operand: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
    """`atom.value` at each number, or at each array in the last axes that holds no NaN."""
    if not atom.rank or atom is NORM:  # Both broadcast, over their parameters too.
        return np.asarray(atom.value(operand, *parameters), dtype=float)
    shape, entries = operand.shape[-atom.rank :], tuple(range(-atom.rank, 0))
    undefined, *settings = np.broadcast_arrays(np.isnan(operand).any(entries), *parameters)
    arrays = np.broadcast_to(operand, undefined.shape + shape).reshape(-1, *shape)
    groups: dict[tuple[float, ...], list[int]] = {}
    for row in np.flatnonzero(~undefined & ~np.isnan(sum(settings))).tolist():
        groups.setdefault(tuple([setting.flat[row] for setting in settings]), []).append(row)
    values = np.full(len(arrays), np.nan)
    for setting, rows in groups.items():
        for key in [rows] if atom.is_batched else rows:
            found = atom.value(arrays[key], *setting)
            if np.shape(found) != np.shape(key):
                raise ModelError(
                    f"the value= of the atom {atom.name} gave the shape {np.shape(found)} for "
                    f"{arrays[key].shape}. It must give one number for each {atom.argument}."
                )
            values[key] = found
    return values.reshape(undefined.shape)


class ExactArithmetic(Arithmetic):
    """`Fraction`s, and sympy's numbers for irrational values. A user's atom gives floats."""

    def array(self, found: Any) -> np.ndarray:
        # numpy unwraps a lone object, and so loses that a Python integer was exact.
        array = np.asarray(found)
        return array.astype(object) if array.dtype == int else array

    def constant(self, value: Fraction | float | int) -> np.ndarray:
        return np.array(value if isinstance(value, float) else Fraction(value), dtype=object)

    def load(self, array: np.ndarray) -> np.ndarray:
        array = np.asarray(array)
        return array if array.dtype == object else as_fractions(array)

    def power(self, base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
        return _each(_power, base, exponent)

    def maximum(self, *operands: np.ndarray) -> np.ndarray:
        return _each(lambda *numbers: max(numbers), *operands)

    def largest(self, terms: np.ndarray, axis: int, members: Any = None) -> np.ndarray:
        if members is None and terms.shape[axis]:
            return self.maximum(*np.moveaxis(terms, axis, 0))
        return super().largest(terms, axis, members)

    def dual_exponent(self, order: np.ndarray) -> np.ndarray:
        return _each(_dual_exponent, order)

    def inverse(self, matrices: np.ndarray) -> np.ndarray:
        return each_matrix(_inverse, matrices, matrices.shape[-2:])

    def spectrum(self, matrices: np.ndarray, is_singular: bool) -> np.ndarray:
        return each_matrix(lambda a: _spectrum(a, is_singular), matrices, matrices.shape[-1:])

    def unfolds(self, atom: Atom) -> bool:
        return atom is not NORM if atom.rank else atom.sympy is None

    def apply(self, atom: Atom, operand: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
        if atom is NORM:  # It has no formula for an order that may be ∞.
            return _each(_norm, *parameters, *np.moveaxis(operand, -1, 0))
        if (exact := atom.sympy) is not None and not atom.rank:
            return _each(lambda *numbers: exact(*map(sympy.S, numbers)), operand, *parameters)
        floats = (np.asarray(array, dtype=float) for array in (operand, *parameters))
        return super().apply(atom, *floats).astype(object)

    def compare(self, relation: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        truth = _each(lambda a, b: _compare(relation, a, b), left, right).astype(float)
        return np.where(np.isnan(truth), MAYBE, truth).astype(np.int8)


def simplest(number: Any) -> Any:
    """A `Fraction` if the number is evidently rational, and NaN if it is undefined."""
    if isinstance(number, sympy.Rational):
        return Fraction(int(number.p), int(number.q))
    return math.nan if number is sympy.nan else number


def _each(function: Callable[..., Any], *arrays: Any) -> np.ndarray:
    def guarded(*numbers: Any) -> Any:
        plain = [simplest(number) for number in numbers]
        undefined = any(isinstance(number, float) and math.isnan(number) for number in plain)
        return math.nan if undefined else simplest(function(*plain))

    arrays = np.broadcast_arrays(*(np.asarray(array, dtype=object) for array in arrays))
    result = np.empty(arrays[0].shape, dtype=object)
    for position in np.ndindex(result.shape):
        result[position] = guarded(*(array[position] for array in arrays))
    return result


def _is_rational(matrix: np.ndarray) -> bool:
    return all(isinstance(entry, Fraction | int) for entry in matrix.flat)


def _inverse(matrix: np.ndarray) -> Any:
    if not _is_rational(matrix):
        whole = sympy.Matrix(matrix.tolist())
        is_regular = not whole.has(sympy.nan) and whole.det().equals(0) is False
        return _each(simplest, np.array(whole.inv().tolist())) if is_regular else math.nan
    rows = rational_inverse(matrix)
    return [[Fraction(int(e.p), int(e.q)) for e in row] for row in rows] if rows else math.nan


def _spectrum(matrix: np.ndarray, is_singular: bool) -> Any:
    if not _is_rational(matrix):
        return Arithmetic().spectrum(matrix.astype(float), is_singular)
    roots = []
    for factor, power in characteristic_factors(matrix, is_singular):
        coefficients = [sympy.Rational(int(c.p), int(c.q)) for c in factor.coeffs()[::-1]]
        roots += sympy.Poly(coefficients, sympy.Symbol("x")).real_roots() * power
    ordered = sorted(roots, key=lambda root: root.evalf(50))
    return [simplest(sympy.sqrt(root) if is_singular else root) for root in ordered]


def _power(base: Any, exponent: Any) -> Any:
    whole = isinstance(exponent, Fraction | int) and exponent.denominator == 1
    if (base == 0 and exponent < 0) or (not whole and base < 0):
        return math.nan
    if whole and isinstance(base, Fraction | int):
        return Fraction(base) ** int(exponent)
    return sympy.Pow(base, exponent)


def _norm(order: Any, *entries: Any) -> Any:
    if order < 1:
        return math.nan
    if order == math.inf:
        return max(map(abs, entries), default=Fraction(0))
    return _power(sum(_power(abs(entry), order) for entry in entries), Fraction(1) / order)


def _dual_exponent(order: Any) -> Any:
    if order <= 1:
        return math.inf if order == 1 else math.nan
    return Fraction(1) if order == math.inf else order / (order - Fraction(1))


def _compare(relation: str, left: Any, right: Any) -> int:
    irrational = isinstance(left, sympy.Basic) or isinstance(right, sympy.Basic)
    if irrational and math.inf not in (left, right):
        difference = sympy.sympify(left - right)
        vanishes = difference.equals(0)
        if vanishes is None:
            return MAYBE
        left, right = 0 if vanishes else difference.evalf(30), 0
    return YES if COMPARISONS[relation](left, right) else NO
