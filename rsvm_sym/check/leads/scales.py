"""Instances at the scales and sizes that the numbers in a claim suggest.

A bound of 10⁶ bites past 10⁶, a penalty of 10⁶ on a square near 10⁻³, and a slack of 5 beside a
logarithm at e⁵.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np

from rsvm_sym.check.instances.normalising import normalised
from rsvm_sym.check.instances.random_instances import Stretch, draw_at
from rsvm_sym.check.instances.space import Space
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

# Random instances cover scales between these, and sizes up to the next.
_USUAL_SCALES, _USUAL_SIZE = (Fraction(1, 12), 12), 7
_SIDES = tuple(map(Fraction, ("1", "101/100", "99/100", "3", "1/3")))
_TINY_GAPS = (Fraction(1, 10**3), Fraction(1, 10**6))
_TINY_ENTRIES = tuple(Fraction(1, 10**k) for k in (6, 12, 24, 48))
_LARGEST_EXPONENT = 200
_MOST_WORK, _MOST_WORK_IF_COSTLY = 20_000, 400


def thresholds(space: Space) -> list[Fraction]:
    """Each number in the claim, then their reciprocals, powers, exponentials and logarithms."""
    numbers = [c for c in space.constants if c > Fraction(1, 10**100)]
    found = [*numbers, *(1 / c for c in numbers)]
    floats = [float(c) for c in found]
    derived = [math.sqrt(c) for c in floats] + [c * c for c in floats]
    small = [float(c) for c in numbers if c < _LARGEST_EXPONENT]
    derived += [base ** (sign * c) for base in (math.e, 2) for c in small for sign in (1, -1)]
    derived += [abs(math.log(c, base)) for base in (math.e, 2) for c in floats]
    return list(dict.fromkeys(found + [Fraction(f"{c:.4g}") for c in derived if c]))


def at_suggested_scales(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Small instances with one symbol, or all, at a threshold or to one side of it."""
    low, high = _USUAL_SCALES
    unusual = [t for t in thresholds(space) if not low <= t <= high]
    options: list[tuple[tuple[Symbol, ...], Fraction]]
    options = [((s,), t) for t in unusual for s in space.real]
    options += [(space.real, t) for t in unusual if len(space.real) > 1]
    options += [((s,), t) for t in space.constants for s in space.symbols if s.may_be_infinite]
    plans = [(symbols, t * side) for symbols, t in options for side in _SIDES]
    # The farthest scales come first, since random instances are least likely to reach them.
    plans.sort(key=lambda plan: -abs(math.log(plan[1])) * random.random())
    for symbols, scale in plans[:count]:
        sizes = {size: random.choice((1, 2, 2, 3)) for size in space.sizes}
        if base := draw_at(space, sizes, 0, random):
            for sign in (1, -1):
                moved = base.extended({s: _scaled(s, base, sign * scale) for s in symbols})
                if space.is_declared(moved):
                    yield moved if space.admits(moved) else space.pinned(moved)


def beside_bounds(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Small instances with a symbol a threshold, or very little, away from a bound other than 0."""
    gaps = [t / side for t in thresholds(space) if t < _USUAL_SCALES[0] for side in (1, 3)]
    plans = [(s, bound, gap) for s, bound in space.ends if bound for gap in (*gaps, *_TINY_GAPS)]
    for symbol, bound, gap in random.sample(plans, min(count, len(plans))):
        sizes = {size: random.choice((1, 2, 2, 3)) for size in space.sizes}
        if base := draw_at(space, sizes, 0, random):
            for value in (bound - gap, bound + gap):
                moved = base.extended({symbol: np.full(base.values[symbol].shape, value, object)})
                if space.contains(moved):
                    yield moved


def with_a_tiny_entry(space: Space, random: Random) -> Iterator[Instance]:
    """One entry of a positive array all but 0, where its logarithm or its reciprocal is huge."""
    positive = (s for s in space.continuous if s.declaration.lower == 0 and s.declaration.strict)
    for symbol, tiny in product((s for s in positive if s.shape), _TINY_ENTRIES):
        base = draw_at(space, dict.fromkeys(space.sizes, 2), 1, random)
        if base and (array := base.values[symbol].copy()).size:
            array.flat[0] = tiny
            moved = normalised(space.premises, base.extended({symbol: array}))
            if space.contains(moved):
                yield moved


def _scaled(symbol: Symbol, base: Instance, scale: Fraction) -> np.ndarray:
    array = base.values[symbol]
    if array.size <= 1 or symbol.may_be_infinite or not array.any():
        return np.full(array.shape, scale, dtype=object)
    return array * (scale / abs(array).max())


def at_suggested_sizes(
    space: Space, random: Random, count: int, *, is_costly: bool
) -> Iterator[Instance]:
    """Each size at a whole number of the claim, or just past a threshold, level or random."""
    most = _MOST_WORK_IF_COSTLY if is_costly else _MOST_WORK
    lengths = [math.floor(t) + 1 for t in thresholds(space) if _USUAL_SIZE <= t < most]
    lengths += [int(c) for c in space.constants if c % 1 == 0 and _USUAL_SIZE < c < most]
    # A recurrence of n entries has taken only n − 1 steps.
    lengths += [length + 2 for length in lengths if space.pins.has_recurrences]
    lengths += [math.isqrt(most) - 1] * space.pins.has_recurrences
    lengths = sorted(set(lengths))
    plans: list[dict[Dim, int]] = [
        {size: length if size == large else 2 for size in space.sizes}
        for length in reversed(lengths)
        for large in space.sizes
    ]
    for sizes in [sizes for sizes in plans if space.work(sizes) <= most][:count]:
        for is_level in (True, False):
            if found := draw_at(space, sizes, 1, random, Stretch(is_level=is_level)):
                yield found
                if space.pins.has_recurrences:
                    yield space.pins.stepped(found, is_tight=True)
