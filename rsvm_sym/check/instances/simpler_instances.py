"""Making a failing instance small and round, entry by entry."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, takewhile
from typing import Any

import numpy as np

from rsvm_sym.check.instances.space import Space
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

_ROUND = tuple(map(Fraction, ("0", "1", "-1", "2", "-2", "1/2")))


def _complexity(value: Any) -> Any:
    return 3 if value == math.inf else abs(value.numerator) + 2 * value.denominator - 2


def entries(instance: Instance) -> int:
    return sum(array.size for array in instance.values.values()) + sum(instance.sizes.values())


def complexity(space: Space, instance: Instance) -> tuple[bool, int, int]:
    """The order of preference for witnesses: informative, then few numbers, then round ones."""
    arrays = instance.values.values()
    digits = sum(2 * _complexity(e) + (e < 0) for array in arrays for e in array.flat)
    return space.is_uninformative(instance), entries(instance), digits


def shrunk(
    space: Space,
    instance: Instance,
    fails: Callable[[Instance], bool],
    budget: int,
    is_late: Callable[[], bool],
) -> list[Instance]:
    """Ever simpler instances that fail, from the given one on. At most `budget` are tried."""
    trail = [instance]
    tried: set[tuple[Any, ...]] = set()

    def improves(candidate: Instance) -> bool:
        key = (*candidate.sizes.values(), *(e for a in candidate.values.values() for e in a.flat))
        if key in tried or not space.is_declared(candidate):
            return False
        tried.add(key)
        candidate = space.pinned(candidate)
        if complexity(space, candidate) >= complexity(space, trail[-1]) or not fails(candidate):
            return False
        trail.append(candidate)
        return True

    def some_improves(candidates: Iterator[Instance]) -> bool:
        affordable = takewhile(lambda _: len(tried) < budget and not is_late(), candidates)
        return any(map(improves, affordable))

    length = 0
    while length < len(trail):
        length = len(trail)
        for size in space.sizes:
            while some_improves(_shorter(trail[-1], size)):
                pass
        for symbol in space.symbols:
            some_improves(_rounder(trail[-1], symbol))
        for symbol in space.symbols:
            for position in np.ndindex(trail[-1].values[symbol].shape):
                if len(tried) < budget:
                    some_improves(_rounder_entry(trail[-1], symbol, position))
    return trail


def _shorter(instance: Instance, size: Dim) -> Iterator[Instance]:
    count = instance.sizes[size]
    everything = list(range(count))
    halves = [everything[: count // 2], everything[count // 2 :]] if count > 3 else []
    shorter = [everything[: -(count >> k)] for k in range(2, count.bit_length() - 2)]
    fewer = (everything[:k] + everything[k + 1 :] for k in reversed(everything))
    for kept in chain(halves, shorter, fewer) if count > 1 else []:
        cut = Instance({**instance.sizes, size: len(kept)}, dict(instance.values))
        for symbol, array in instance.values.items():
            for axis, length in enumerate(symbol.shape):
                array = array.take(kept if length == size else range(cut.size(length)), axis)
            if symbol.declaration.classes == size:
                relabelled = [Fraction(max(0, bisect(kept, label) - 1)) for label in array.flat]
                array = np.array(relabelled, dtype=object).reshape(array.shape)
            cut.values[symbol] = array
        yield cut


def _rounder(instance: Instance, symbol: Symbol) -> Iterator[Instance]:
    array = instance.values[symbol]
    options = [np.full(array.shape, value, dtype=object) for value in _ROUND[:2]]
    if symbol.declaration.is_symmetric:
        options.append(options[0] + np.eye(array.shape[-1], dtype=int))
    if math.inf not in array.ravel().tolist():
        for scale in (1 / (np.abs(array.ravel()).max(initial=0) or Fraction(1)), Fraction(1)):
            for grid in (1, 2):
                rounded = [Fraction(round(e * scale * grid), grid) for e in array.flat]
                options.append(np.array(rounded, dtype=object).reshape(array.shape))
    return (instance.extended({symbol: option}) for option in options)


def _rounder_entry(
    instance: Instance, symbol: Symbol, position: tuple[int, ...]
) -> Iterator[Instance]:
    entry = instance.values[symbol][position]
    options = list(symbol.declaration.values or _ROUND)
    if entry != math.inf:
        options += [
            Fraction(whole) for whole in (int(entry / 2), math.floor(entry), math.ceil(entry))
        ]
        options += [entry.limit_denominator(denominator) for denominator in (2, 4, 10, 100)]
    for option in sorted(set(options), key=lambda value: (_complexity(value), -value)):
        if (_complexity(option), option < 0) < (_complexity(entry), entry < 0):
            array = instance.values[symbol].copy()
            array[position] = option
            if symbol.declaration.is_symmetric:
                array[(*position[:-2], position[-1], position[-2])] = option
            yield instance.extended({symbol: array})
