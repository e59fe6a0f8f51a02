"""Long arrays whose first entry stands out from the rest, in all of a claim's symbols at once.

A bound that holds in the 2-norm often fails in another norm by about √n, and only at such arrays.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random

import numpy as np

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.normalising import normalised
from rsvm_sym.check.instances.random_instances import draw_at, table_of
from rsvm_sym.check.instances.space import Space
from rsvm_sym.check.leads.evolution import costs
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Unknowns
from rsvm_sym.numbers.point import Point

# Each length, with the most work that an instance of it may take.
_LENGTHS, _SIZES_TRIED = {100: 400, 25: 20_000}, 3
_SCALES = (1, 1, 1, -1, 10, 100, Fraction(1, 10), Fraction(1, 1000), Fraction(-1, 1000))
_CHOICES, _MOST_COMBINATIONS, _WORK_OF_ALL = 60, 4000, 4_000_000
_PATIENCE, _NOISE, _MOST_NUMBERS = 25, 1e-6, 8

Choices = dict[Symbol, list[np.ndarray]]


def at_two_levels(space: Space, slack: Expression, random: Random) -> Iterator[Instance]:
    """The worst of thousands of combinations, if its slack is below 0."""
    for start, choices in _starts(space, random, others=(1, 2)):
        count = min(_MOST_COMBINATIONS, _WORK_OF_ALL // space.work(dict(start.sizes)))
        picks = {s: random.choices(range(len(arrays)), k=count) for s, arrays in choices.items()}
        columns = [np.array(choices[s], float)[picks[s]].reshape(count, -1) for s in choices]
        unknowns = Unknowns(list(choices), Point.of(start, rigorous=False))
        found = costs(space, slack, unknowns, np.hstack(columns))
        worst = start.extended({s: choices[s][picks[s][found.argmin()]] for s in choices})
        if found.min() < -_NOISE and space.contains(worst):
            yield worst


def among_two_levels(
    space: Space, slack_at: Callable[[Instance], float], random: Random, count: int
) -> None:
    """For a slack that takes a solver: `count` steps, each from the best so far in one symbol."""
    for best, choices in _starts(space, random, others=(2,)):
        least, failures = math.inf, 0
        for _ in range(count):
            if failures > _PATIENCE:
                least, failures = math.inf, 0
            moving = choices if least == math.inf else [random.choice([*choices])]
            candidate = space.pinned(best.extended({s: random.choice(choices[s]) for s in moving}))
            found = slack_at(candidate) if space.contains(candidate) else math.inf
            failures += 1
            if _NOISE < found < least + _NOISE:
                failures *= found > least - _NOISE
                least, best = found, candidate


def _starts(
    space: Space, random: Random, others: tuple[int, ...]
) -> Iterator[tuple[Instance, Choices]]:
    """For each size, an instance in which it is long, and the arrays that each symbol may take."""
    symbols = [s for s in space.real if s.role != "optimal"]
    for long in [k for k in space.sizes if any(k in s.shape for s in symbols)][:_SIZES_TRIED]:
        for other in others if space.sizes[1:] else others[:1]:
            options = (dict.fromkeys(space.sizes, other) | {long: length} for length in _LENGTHS)
            sizes = next((each for each in options if space.work(each) <= _LENGTHS[each[long]]), {})
            if sizes and (start := draw_at(space, sizes, 1, random)):
                yield start, {s: _choices(space, s, start, long, random) for s in symbols}


def _choices(
    space: Space, symbol: Symbol, start: Instance, long: Dim, random: Random
) -> list[np.ndarray]:
    drawn = start.values[symbol]
    arrays = [_array(symbol, drawn.shape, long, random) for _ in range(_CHOICES)]
    if not symbol.shape and symbol.declaration.upper is not None:
        arrays += [np.array(share, dtype=object) for share in table_of(symbol.declaration, 2)]
    own = [premise for premise in space.premises if premise.symbols == (symbol,)]
    if own and not symbol.shape:
        arrays += _extremes(space, symbol, start) * (_CHOICES // 4)
    allowed = (start.extended({symbol: a}) for a in arrays if meets_declaration(symbol, a))
    return [drawn, *(normalised(own, instance).values[symbol] for instance in allowed)]


def _extremes(space: Space, scalar: Symbol, start: Instance) -> list[np.ndarray]:
    """The least and the greatest quotient of the claim's numbers that the premises allow it."""
    numbers = [Fraction(1), *filter(None, space.constants)][:_MOST_NUMBERS]
    quotients = (
        np.array(q, dtype=object) for q in sorted({a / b for a in numbers for b in numbers})
    )
    allowed = [q for q in quotients if space.contains(start.extended({scalar: q}))]
    return allowed[:1] + allowed[-1:]


def _vector(length: int, random: Random) -> np.ndarray:
    # These hold half of the squared length, and half of the sum.
    spike, tall = (math.isqrt(length), 1), (length, 1)
    first, rest = random.choice((spike, spike, tall, (1, 0), (-1, 1), (0, 0), (1, 1)))
    return np.array([first] + [rest] * (length - 1))[:length]


def _array(symbol: Symbol, shape: tuple[int, ...], long: Dim, random: Random) -> np.ndarray:
    """Such vectors along the long axis, or the outer product of two where there are two."""
    axes, declared = [k for k, size in enumerate(symbol.shape) if size == long], symbol.declaration
    array = np.zeros(shape, dtype=int)
    view = np.moveaxis(array, axes, range(-len(axes), 0))
    for place in np.ndindex(view.shape[: view.ndim - len(axes)]):
        vectors = [_vector(shape[axis], random) for axis in axes] or [np.array(random.randrange(2))]
        is_square = len(vectors) > 1
        second = vectors[not declared.is_symmetric] if is_square else 1
        view[place] = np.multiply.outer(vectors[0], second)
    scaled = array.astype(object) * Fraction(random.choice(_SCALES))
    if declared.pd:
        scaled = scaled + np.eye(shape[-1], dtype=int) * Fraction(1, 100)
    return np.asarray(scaled if declared.lower is None else abs(scaled), dtype=object)
