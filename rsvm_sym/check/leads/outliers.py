"""A few instances that are larger than the rest, in their sizes or in their numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import islice, product
from random import Random

import numpy as np

from rsvm_sym.check.instances.random_instances import STYLES, Stretch, draw_at
from rsvm_sym.check.instances.space import LARGEST_SIZE, Space
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

_SMALL, _SMALLEST_LARGE, _LARGEST_SOLVED = 3, 13, 30
_MOST_WORK, _LONGEST = 5000, 1024
_LONG_SIZES = (256, _LONGEST, 4096)
_SIZES_TRIED = 4
_NUMBERS_TRIED = 2
_PROFILES: tuple[Callable[[int, int], float], ...] = (
    lambda k, n: k,
    lambda k, n: n - 1 - k,
    lambda k, n: 2 * k - n + 1,
    lambda k, n: k * (n - 1 - k),
    lambda k, n: 10 / (k + 1) ** 0.6,
    lambda k, n: (-1) ** k,
)


def at_large_sizes(space: Space, seed: int, *, is_costly: bool) -> Iterator[Instance]:
    """Each size large on its own, then all together. Equal entries are the worst case of many."""
    random = Random(seed)
    plans = [(LARGEST_SIZE, 1, True), (LARGEST_SIZE, 1, False), (2 * _SMALLEST_LARGE, 3, False)]
    if is_costly:
        plans = [(_LARGEST_SOLVED, 1, True), (_LARGEST_SOLVED, 3, False)]
        # One draw may be all zeros. With a single size there is time for another.
        plans += plans[1:] * (len(space.sizes) == 1)
    draws = [([size], *plan) for size in space.sizes[:_SIZES_TRIED] for plan in plans]
    if len(space.sizes) > 1:
        draws.append((list(space.sizes), _SMALLEST_LARGE, 2, False))
    for large, most, style, is_level in draws:
        options = (_sizes(space, large, count) for count in range(most, _SMALLEST_LARGE - 1, -1))
        sizes = next((sizes for sizes in options if space.work(sizes) <= _MOST_WORK), None)
        if sizes and (found := draw_at(space, sizes, style, random, Stretch(is_level=is_level))):
            yield found
            yield from () if is_level else _at_the_claims_own_numbers(space, found)


def at_long_sizes(space: Space, seed: int) -> Iterator[Instance]:
    """Each size in the hundreds and thousands, where a wrong constant beside log n or √n shows."""
    random = Random(seed)
    for size, count in product(space.sizes[:_SIZES_TRIED], _LONG_SIZES):
        sizes = dict.fromkeys(space.sizes, 1) | {size: count}
        for is_level in (True, False) if space.work(sizes) <= _MOST_WORK else ():
            if found := draw_at(space, sizes, 1, random, Stretch(is_level=is_level)):
                yield found


def _at_the_claims_own_numbers(space: Space, instance: Instance) -> Iterator[Instance]:
    """With a scalar at a number that the claim mentions: a share of 5% bites from 21 entries."""
    pairs = ((s, c) for s in space.symbols if not s.shape for c in space.constants)
    moved = (instance.extended({s: np.array(c, dtype=object)}) for s, c in pairs)
    return islice((i for i in moved if space.contains(i)), _NUMBERS_TRIED)


def _vectors(space: Space) -> list[Symbol]:
    return [s for s in space.continuous if len(s.shape) == 1 and s.role != "optimal"]


def _with_entries(base: Instance, symbol: Symbol, entries: Iterable[float]) -> Instance:
    fractions = [Fraction(entry).limit_denominator(100) for entry in entries]
    return base.extended({symbol: np.array(fractions, dtype=object)})


def with_smooth_profiles(space: Space, seed: int) -> Iterator[Instance]:
    """Long vectors that are ramps, power laws or sawteeth, as the worst of ordered sums are."""
    random, vectors = Random(seed), _vectors(space)
    for count in (2 * _SMALLEST_LARGE, LARGEST_SIZE) if vectors and space.has_an_order else ():
        sizes = dict.fromkeys(space.sizes, count)
        if space.work(sizes) > _MOST_WORK or not (base := draw_at(space, sizes, 1, random)):
            continue
        for profile, symbol in product(_PROFILES, vectors):
            length = len(base.values[symbol])
            moved = _with_entries(base, symbol, (profile(k, length) for k in range(length)))
            moved = moved if space.admits(moved) else space.pinned(moved)
            if space.contains(moved):
                yield moved


def with_a_few_spikes(space: Space, seed: int) -> Iterator[Instance]:
    """Long vectors of two levels, at which comparisons of norms are tight."""
    random, vectors = Random(seed), _vectors(space)
    for count in (LARGEST_SIZE, _LONGEST) if vectors else ():
        sizes = {
            size: count if any(size in s.shape for s in vectors) else 2 for size in space.sizes
        }
        if space.work(sizes) > _MOST_WORK or not (base := draw_at(space, sizes, 1, random)):
            continue
        for symbol in vectors[:_SIZES_TRIED]:
            root = math.isqrt(length := len(base.values[symbol]))
            levels = (1, root, 1), (1, length, 1), (root, 1, 0), (length // 4, 1, 0)
            for spikes, height, rest in levels:
                entries = (height if k < spikes else rest for k in range(length))
                moved = _with_entries(base, symbol, entries)
                if space.contains(moved):
                    yield moved


def at_large_numbers(space: Space, seed: int) -> Iterator[Instance]:
    """Small sizes with numbers up to 10¹², or to 10⁴ where a solver has to cope with them."""
    random = Random(seed)
    exponents = (3, 3, 4, 4) if space.is_solved else (4, 6, 9, 9, 12, 12, 12, 12)
    for number, exponent in enumerate(exponents if space.symbols else ()):
        sizes, style = dict.fromkeys(space.sizes, 2 + number % 2), STYLES - 1 - number % 2
        if found := draw_at(space, sizes, style, random, Stretch(10**exponent)):
            yield found


def _sizes(space: Space, large: list[Dim], count: int) -> dict[Dim, int]:
    return {size: count if size in large else _SMALL for size in space.sizes}
