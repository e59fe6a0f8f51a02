"""Instances at which bounds on matrices, sequences, functions and optima are often tight."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import combinations
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.random_instances import draw_at
from rsvm_sym.check.instances.space import Space
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

_EIGENVALUES = (1, 1, 30, 1000)
_STEPS, _MOST_WORK = (4, 7), 100
_HORIZONS, _MOST_WORK_OF_A_DESCENT = (10, 60, 150), 25_000
_WIDTHS = tuple(Fraction(1, k) for k in (1, 2, 3, 4, 5, 7, 10))


def _rank_one(side: int, random: Random) -> np.ndarray:
    row = _whole_numbers(random, 5, (side,))
    return random.choice(_EIGENVALUES) * np.outer(row, row)


def _of_all_scales(side: int, random: Random) -> np.ndarray:
    scales = [random.choice((1, 3, 10)) for _ in range(side)]
    factor = _whole_numbers(random, 9, (side, side)) * scales
    return factor @ factor.T


def ill_conditioned(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Semidefinite matrices of widely spread eigenvalues, whose orders have gaps of rank one."""
    matrices = [s for s in space.symbols if s.declaration.psd and len(s.shape) == 2]
    for _ in range(count if matrices else 0):
        sizes = dict.fromkeys(space.sizes, random.choice((2, 2, 3)))
        if drawn := draw_at(space, sizes, 0, random):
            sides = {s: len(drawn.values[s]) for s in matrices}
            kind = random.choice((_rank_one, _of_all_scales, _of_all_scales))
            spread = {s: kind(n, random) + np.eye(n, dtype=int) for s, n in sides.items()}
            tight, s = space.pins.tight(drawn.extended(spread), random), random.choice(matrices)
            gap = _rank_one(sides[s], random) * bool(space.premises)
            instance = tight.extended({s: tight.values[s] + gap})
            if space.contains(instance):
                yield instance


def _smooth_functions(nodes: Iterable[Node]) -> list[tuple[Expression, ...]]:
    """The tables of each: its slopes, offsets, width, tilt and level."""
    parts = (part for node in nodes for part in node.walk() if isinstance(part, OfAClass))
    return list(dict.fromkeys(f.tables[:5] for f in parts if f.kind == "smooth"))


def _points(space: Space) -> list[Symbol]:
    return [s for s in space.continuous if s.shape and s.declaration.lower is None]


def _huber(tables: tuple[Expression, ...], width: Fraction) -> dict[Expression, int | Fraction]:
    return dict(zip(tables, (1, 0, width, 0, 0), strict=True))


def _levelled(space: Space, base: Instance, levels: Mapping[Any, Any]) -> Iterator[Instance]:
    values = {
        s: np.full(base.shape(s.shape), Fraction(level), dtype=object)
        for s, level in levels.items()
        if s in space.symbols
    }
    if space.contains(instance := space.pinned(base.extended(values))):
        yield instance


def huber_functions(
    space: Space, nodes: Iterable[Node], random: Random, count: int
) -> Iterator[Instance]:
    """Each smooth function as Huber's on a line, the worst case of most first-order methods."""
    functions = _smooth_functions(nodes)
    axes = {size for tables in functions for size in tables[0].shape}
    bases: dict[tuple[int, ...], Instance | None] = {}
    for _ in range(count if functions else 0):
        sizes = {size: 1 if size in axes else random.choice((1, 2, 3)) for size in space.sizes}
        # Drawing is slow where it has to solve a premise.
        if (key := tuple(sizes.values())) not in bases:
            bases[key] = draw_at(space, sizes, 0, random)
        if drawn := bases[key]:
            levels: dict[Any, Any] = {s: random.randrange(2) for s in _points(space)}
            for tables in functions:
                levels |= _huber(tables, random.choice(_WIDTHS))
            yield from _levelled(space, drawn, levels)


def long_descents(space: Space, nodes: Iterable[Node], random: Random) -> Iterator[Instance]:
    """Many steps from 1 towards 0 on a narrow Huber function, on which no linear rate holds."""
    functions = _smooth_functions(nodes)
    axes = {size for tables in functions for size in tables[0].shape}
    for count in _HORIZONS if functions and space.pins.has_recurrences else ():
        if short := draw_at(space, dict.fromkeys(space.sizes, 1), 0, random):
            sizes = {size: k if size in axes else count for size, k in short.sizes.items()}
            base = Instance(sizes, dict(short.values))
            longer = [s for s, a in short.values.items() if a.shape != base.shape(s.shape)]
            levels: dict[Any, Any] = {s: next(iter(short.values[s].flat), 0) for s in longer}
            levels |= {s: int(s in longer) for s in _points(space)}
            for tables in functions:
                levels |= _huber(tables, Fraction(1, 2 * count + 1))
            if space.work(sizes) <= _MOST_WORK_OF_A_DESCENT:
                yield from _levelled(space, base, levels)


def tight_recurrences(space: Space) -> Iterator[Instance]:
    """Each step with equality, from several starts, and with each parameter at 1 if it may be."""
    for count in _STEPS if space.pins.has_recurrences else ():
        sizes = dict.fromkeys(space.sizes, count)
        if space.work(sizes) > _MOST_WORK or not (drawn := draw_at(space, sizes, 0, Random(0))):
            continue
        for start in _WIDTHS:
            levels = {
                s: np.full(drawn.values[s].shape, start if s.shape else Fraction(1), dtype=object)
                for s in space.continuous
            }
            level = drawn.extended({s: a for s, a in levels.items() if meets_declaration(s, a)})
            instance = space.pins.stepped(level, is_tight=True)
            if space.contains(instance):
                yield instance


def nearby_points(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Two vectors that differ a little in one entry, mostly just outside a ball of the claim."""
    vectors = [s for s in space.continuous if len(s.shape) == 1]
    pairs = [(u, v) for u, v in combinations(vectors, 2) if u.shape == v.shape]
    for _ in range(count if pairs else 0):
        if drawn := draw_at(space, dict.fromkeys(space.sizes, 2), 2, random):
            u, v = random.choice(pairs)
            point = np.array([Fraction(random.randint(-9, 9) or 1, 4) for _ in drawn.values[u]])
            radii = [1, *(abs(drawn.values[s].item()) for s in space.continuous if not s.shape)]
            if point.size and random.random() < 0.7:
                length = np.linalg.norm(point.astype(float), random.choice((1, 2, 2, np.inf)))
                point = point * random.choice(radii) * Fraction(round(103 / length), 100)
            step = Fraction(random.choice((1, -1)), 20) * np.eye(len(point), dtype=int)
            instance = drawn.extended({u: point, v: point + random.choice([*step] or [0])})
            if space.contains(instance):
                yield instance


def exact_fits(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Nearly parallel columns, targets that a sparse or a level vector fits, and light weights."""
    arrays = space.continuous
    pairs = [(X, y) for X in arrays for y in arrays if X.shape[1:] and X.shape[:-1] == y.shape]
    for _ in range(count if pairs else 0):
        if drawn := draw_at(space, dict.fromkeys(space.sizes, 2), 1, random):
            X, y = random.choice(pairs)
            shape, whole = drawn.values[X].shape, partial(_whole_numbers, random)
            matrix = whole(2, (*shape[:-1], 1)) * whole(3, shape[-1:]) + whole(1, shape)
            scalars = (s for s in arrays if not s.shape and s.declaration.lower == 0)
            values = {s: np.array(random.choice(_WIDTHS), dtype=object) for s in scalars}
            instance = drawn.extended(values | {X: matrix, y: matrix @ whole(1, shape[-1:])})
            if space.contains(instance := space.pinned(instance)):
                yield instance


def _whole_numbers(random: Random, largest: int, shape: tuple[int, ...]) -> np.ndarray:
    entries = [Fraction(random.randint(-largest, largest)) for _ in np.ndindex(shape)]
    return np.array(entries, dtype=object).reshape(shape)
