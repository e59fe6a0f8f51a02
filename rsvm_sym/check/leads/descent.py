"""Instances that are reached by small steps, most of them downhill on a claim's slack."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.check.instances.random_instances import STYLES, draw_at
from rsvm_sym.check.instances.simpler_instances import entries
from rsvm_sym.check.instances.space import Space
from rsvm_sym.check.problems.local_optima import Descent
from rsvm_sym.language.domain import declared_conditions
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import distinct
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Unknowns
from rsvm_sym.numbers.point import Point

_SIZES = (2, 3, 1, 5, 2, 4)
_INSIDE = Fraction(1, 10**6)
_NOISE = 1e-11
_ROUNDINGS_TRIED = 8
_STARTS, _WALKS = 8, 12
_FACTORS = tuple(map(Fraction, ("-1", "1/2", "2", "3/4", "4/3")))


def by_gradient(space: Space, slack: Expression, random: Random, count: int) -> Iterator[Instance]:
    """Local minima of the slack under the premises, where they are not clearly above 0."""
    declared = [c for s in space.continuous for c in declared_conditions(s, s.declaration)]
    rooms = [
        (part.value - _INSIDE if part.operator == ">" else part.value, part.operator == "==")
        for condition in (*space.premises, *declared)
        for part in residuals(condition)
        if set(part.value.symbols) & set(space.continuous)
    ]
    for number in range(count if set(slack.symbols) & set(space.continuous) else 0):
        sizes = dict.fromkeys(space.sizes, _SIZES[number % len(_SIZES)])
        if (start := draw_at(space, sizes, STYLES - 1, random)) is None:
            continue
        unknowns = Unknowns(space.continuous, Point.of(start, rigorous=False))
        if values := Descent(slack, rooms, unknowns).run():
            there = Point.of(start.extended(values), rigorous=False)
            if there[slack].floats() < -_NOISE:
                yield from islice(space.rounded(start, values), _ROUNDINGS_TRIED)


def by_trial_and_error(
    space: Space, slack_at: Callable[[Instance], float], random: Random, count: int
) -> None:
    """Call `slack_at` on about twice `count` instances, each a step from the best one so far.

    This is for a slack that takes a solver to find, and so has no gradient at hand. A tie, as at an
    optimum of 0, is no progress. Nor is a weight that only tends to 0, so arrays move alone too.
    """
    arrays = tuple(symbol for symbol in space.continuous if symbol.shape)
    for moving in filter(None, distinct((space.continuous, arrays))):
        sizes = ({size: random.choice((2, 2, 3)) for size in space.sizes} for _ in range(_STARTS))
        starts = (draw_at(space, wanted, 2, random) for wanted in sizes)
        scored = [(slack_at(start), start) for start in starts if start is not None]
        if not (scored := [pair for pair in scored if _NOISE < pair[0] < np.inf]):
            return
        least, best = min(scored, key=lambda pair: pair[0])
        for _ in range(count - _STARTS):
            candidate = _a_step_from(space, best, moving, random)
            if space.is_declared(candidate) and _NOISE < (found := slack_at(candidate)) < least:
                least, best = found, candidate


def by_wandering(
    space: Space,
    starts: Sequence[Instance],
    is_inside: Callable[[Instance], bool],
    random: Random,
    count: int,
) -> None:
    """Call `is_inside` on `count` steps of random walks in a region that draws seldom meet."""
    starts = sorted(starts, key=lambda start: (1 in start.sizes.values(), entries(start)))[:_WALKS]
    for here in starts if space.continuous else ():
        for _ in range(count // len(starts)):
            if random.random() < 0.3:
                candidate = _a_step_from(space, here, space.continuous, random)
            else:
                candidate = _with_a_slice_scaled(space, here, random)
            if space.is_declared(candidate) and is_inside(candidate):
                here = candidate


def _a_step_from(
    space: Space, instance: Instance, moving: Sequence[Symbol], random: Random
) -> Instance:
    symbol, reach = random.choice(moving), random.choice((2, 6, 16))
    step = np.frompyfunc(lambda entry: entry + Fraction(random.randint(-reach, reach), 8), 1, 1)
    array, is_scaled = instance.values[symbol], moving is space.continuous and random.random() < 0.3
    moved = array * random.choice((2, Fraction(1, 2))) if is_scaled else step(array)
    return space.pinned(instance.extended({symbol: np.asarray(moved, dtype=object)}))


def _with_a_slice_scaled(space: Space, instance: Instance, random: Random) -> Instance:
    """An entry, a row or a column changes alone, which seldom leaves a narrow region."""
    symbol = random.choice(space.continuous)
    array = instance.values[symbol].copy()
    places: list[Any] = [slice(k := random.randrange(length or 1), k + 1) for length in array.shape]
    if array.ndim > 1 and random.random() < 0.7:
        places[random.randrange(array.ndim)] = slice(None)
    array[(*places, ...)] *= random.choice(_FACTORS)
    return space.pinned(instance.extended({symbol: array}))
