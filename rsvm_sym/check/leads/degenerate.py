"""Small degenerate instances: zeros, constant, equal or parallel arrays, rank one."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np
from scipy.linalg import hadamard

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.random_instances import draw_at
from rsvm_sym.check.instances.space import Space
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

_MOST_TWINS = 20
_REGULAR_SIDES, _MOST_REGULAR_WORK = (4, 8), 5000


def degenerate_instances(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """First with all symbols at their least, then with each alone, then with a random choice."""
    plans = [space.symbols, *((s,) for s in space.symbols if len(space.symbols) > 1)]
    for number in range(count):
        sizes = {size: random.choice((1, 2, 2, 3)) for size in space.sizes}
        instance = draw_at(space, sizes, number % 2, random)
        if instance is None:
            continue
        is_planned = number < min(len(plans), count // 2)
        for s in plans[number] if is_planned else space.symbols:
            options = [a for a in _degenerate(s, instance, random) if meets_declaration(s, a)]
            if options and (is_planned or random.random() < 0.6):
                instance = instance.extended(
                    {s: random.choice(options[: 1 if is_planned else None])}
                )
        yield instance if space.admits(instance) else space.pinned(instance)


def zero_one_instances(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Sizes of 1 and 2, with each symbol 0 or a unit: as textbooks write their counterexamples.

    A unit is an identity matrix, or a vector that is 1 in its last entry.
    """
    choices = len(space.sizes) + len(space.continuous)
    numbers = random.sample(range(2 ** min(choices, 60)), min(count, 2**choices))
    for number in sorted(numbers):
        bits = ((number >> place) & 1 for place in range(choices))
        sizes = {size: 1 + next(bits) for size in space.sizes}
        if drawn := draw_at(space, sizes, 0, random):
            units = {s: _unit(drawn.values[s].shape, next(bits)) for s in space.continuous}
            instance = drawn.extended({s: a for s, a in units.items() if meets_declaration(s, a)})
            if space.admits(instance):
                yield instance


def regular_configurations(space: Space, random: Random) -> Iterator[Instance]:
    """Square matrices whose rows are equally far apart, where many geometric bounds are tight."""
    matrices = [s for s in space.continuous if len(s.shape) == 2]
    for side in _REGULAR_SIDES if matrices else ():
        sizes = dict.fromkeys(space.sizes, side)
        if space.work(sizes) > _MOST_REGULAR_WORK or not (
            drawn := draw_at(space, sizes, 1, random)
        ):
            continue
        squares = [s for s in matrices if drawn.values[s].shape == (side, side)]
        unit = _unit((side, side), 1)
        for array in (unit, unit - Fraction(1, side), 0 * unit + hadamard(side)):
            instance = drawn.extended({s: array for s in squares if meets_declaration(s, array)})
            if space.admits(instance):
                yield instance


def sparse_matrices(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Matrices of side 3 with a few entries of 1, which meet the semidefinite cone in a face."""
    arrays = [s for s in space.symbols if s.shape and not s.declaration.is_discrete]
    sizes = {size: 2 + space.is_side_of_a_matrix(size) for size in space.sizes}
    for _ in range(count if any(s.declaration.is_symmetric for s in arrays) else 0):
        if drawn := draw_at(space, sizes, 0, random):
            values = {}
            for s in arrays:
                shape = drawn.values[s].shape
                ones = np.array([random.random() < 0.2 for _ in np.ndindex(shape)]).reshape(shape)
                ones = ones | ones.swapaxes(-1, -2) if s.declaration.is_symmetric else ones
                ones = ones & np.eye(shape[-1], dtype=bool) if s.declaration.psd else ones
                values[s] = 0 * drawn.values[s] + ones.astype(int)
            instance = drawn.extended({s: a for s, a in values.items() if meets_declaration(s, a)})
            if space.admits(instance):
                yield instance


def _unit(shape: tuple[int, ...], length: int) -> np.ndarray:
    unit = np.full(shape, Fraction(0), dtype=object)
    if len(shape) < 2:
        unit.flat[-1:] = Fraction(length)
        return unit
    return unit + length * np.eye(shape[-2], shape[-1], dtype=int)


def _degenerate(symbol: Symbol, instance: Instance, random: Random) -> Iterator[np.ndarray]:
    array, declared = instance.values[symbol], symbol.declaration
    if not array.size:
        return
    for level in declared.values or (
        declared.lower or Fraction(0),
        declared.upper or Fraction(1),
        array.flat[0],
    ):
        yield np.full(array.shape, level, dtype=object)
    if declared.is_discrete or symbol.may_be_infinite:
        return
    if array.size > 1:
        is_first = np.arange(array.size).reshape(array.shape) == random.randrange(array.size)
        yield 0 * array + is_first.astype(int)
        yield array * (~is_first).astype(int)
        yield _unit(array.shape, 1)
    if array.ndim == 2:
        yield np.outer(array[:, 0], array[:, 0] if declared.is_symmetric else array[0])
    for other, value in islice(instance.values.items(), _MOST_TWINS):
        if other != symbol and other.shape == symbol.shape and not other.may_be_infinite:
            yield from (np.asarray(factor * value, dtype=object) for factor in (1, -1, 2))
