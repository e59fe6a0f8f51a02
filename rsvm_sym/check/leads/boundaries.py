"""Instances on the boundary of a comparison in the claim, and just to either side of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.check.instances.random_instances import STYLES, draw_at
from rsvm_sym.check.instances.space import Space
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import FLOATS, Ball
from rsvm_sym.numbers.elementary import Probed
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import Point

_SUBDIVISIONS, _REFINEMENTS, _TO_THE_LAST_BIT, _SHORT = 64, 5, 9, 10**5
# How far the line is followed, as a power of 10, and how far beside the boundary instances lie.
_REACH, _REACH_IF_SOLVED = 12, 2
_BESIDE, _BESIDE_IF_SOLVED = (10**2, 10**6), (10**2,)


def comparisons_of(space: Space, formulas: Sequence[Node]) -> tuple[Relation, ...]:
    """The comparisons, at any depth, that the drawn symbols alone decide."""

    def inside(node: Node) -> Iterator[Node]:
        yield node
        for child in () if isinstance(node, Probed) else node.args:
            yield from inside(child) if child.symbols else ()

    return distinct(
        part
        for formula in formulas
        for part in inside(formula)
        if isinstance(part, Relation) and set(part.symbols) <= set(space.symbols)
        if any(map(_can_move, part.symbols))
    )


def vanishing_coefficients(space: Space, programs: Sequence[Program]) -> tuple[Relation, ...]:
    """That a problem's slope, or a sum of its data, is 0. That is where optima tie or run off."""
    slopes = []
    for program in programs:
        for variable in program.variables:
            with suppress(Error):
                slopes.append(simplified(grad(program.cost, variable)))
    parts = (p for node in (*slopes, *(q for p in programs for q in p.parts)) for p in node.walk())
    sums = (p for p in parts if isinstance(p, Plus) and not p.may_be_infinite)
    return comparisons_of(space, [whole >= 0 for whole in sums])


def _can_move(symbol: Symbol) -> bool:
    return not (symbol.declaration.is_discrete or symbol.declaration.psd)


def _lines(
    space: Space, comparisons: Sequence[Relation], random: Random, count: int
) -> Iterator[tuple[_Line, Relation]]:
    """Through random instances, along one entry of a comparison's symbol or along its scale."""
    for number in range(count if comparisons else 0):
        sizes = {size: random.choice((1, 2, 2, 3, 3)) for size in space.sizes}
        base = draw_at(space, sizes, random.randrange(STYLES), random)
        comparison = comparisons[number % len(comparisons)]
        if base is None:
            continue
        movable = list(filter(_can_move, comparison.symbols))
        # A scalar is most often the parameter that a premise bounds.
        (symbol,) = random.choices(movable, [1 if s.shape else 3 for s in movable])
        if base.values[symbol].size:
            yield _Line(base, symbol, random), comparison


def at_boundaries(
    space: Space, comparisons: Sequence[Relation], random: Random, count: int
) -> Iterator[Instance]:
    """Where a comparison turns, and just to either side."""
    for line, comparison in _lines(space, comparisons, random, count):
        turn = line.turning_point(comparison, _REACH_IF_SOLVED if space.is_solved else _REACH)
        if turn is None:
            continue
        steps = [Fraction(1, n) for n in (_BESIDE_IF_SOLVED if space.is_solved else _BESIDE)]
        for shift in (Fraction(0), *steps, *(-step for step in steps)):
            moved = line.at(turn + shift * (max(turn, -turn) or 1))
            if space.is_declared(moved):
                yield moved if space.admits(moved) else space.pinned(moved)


def at_irrational_roots(
    space: Space, comparisons: Sequence[Relation], random: Random, count: int
) -> Iterator[Instance]:
    """Within rounding of where the sides of an equation cross, if no short fraction is there."""
    equations = [c for c in comparisons if c.operator in ("==", "!=")]
    for line, equation in _lines(space, equations, random, count):
        root = line.turning_point(equation, _REACH_IF_SOLVED, _TO_THE_LAST_BIT)
        if root and root.denominator > _SHORT and space.is_declared(moved := line.at(root)):
            yield moved


def at_corners(space: Space, random: Random, count: int) -> Iterator[Instance]:
    """Where several premises are tight at once, or a matrix inequality is tight in full."""
    for number in range(count if space.pins.can_be_tight else 0):
        sizes = {size: random.choice((1, 1, 2, 3)) for size in space.sizes}
        if base := draw_at(space, sizes, number % STYLES, random):
            with suppress(Error):
                corner = space.pins.tight(base, random)
                yield from [corner] if space.admits(corner) else ()


class _Line:
    """The instances in which one symbol is `offset` + t·`direction`."""

    def __init__(self, base: Instance, symbol: Symbol, random: Random) -> None:
        self.base, self.symbol, self.random = base, symbol, random
        array = base.values[symbol]
        is_scaled = array.size > 1 and not symbol.may_be_infinite and random.random() < 0.4
        chosen = np.arange(array.size).reshape(array.shape) == random.randrange(array.size)
        if symbol.declaration.symmetric:
            chosen = chosen | chosen.swapaxes(-1, -2)
        zeros = np.full(array.shape, Fraction(0), dtype=object)
        self.offset: Any = np.where(chosen | is_scaled, zeros, array)
        self.direction: Any = array if is_scaled else np.where(chosen, zeros + 1, zeros)

    def at(self, t: Fraction) -> Instance:
        value = np.asarray(self.offset + t * self.direction, dtype=object)
        return self.base.extended({self.symbol: value})

    def _signs(self, comparison: Relation, places: Any, margin: int = 2) -> Any:
        """For each place and each entry of the comparison, which side is larger, or 0 or NaN."""
        offset, direction = (FLOATS.ball(a).centre for a in (self.offset, self.direction))
        values = offset + places.reshape(-1, *[1] * self.offset.ndim) * direction
        point = Point.of(self.base, rigorous=False)
        point = point.updated({self.symbol: Ball(values, 1e-15 * abs(values))})
        indices, rank = comparison.free_indices, len(comparison.operand_shape)
        left, right = (point.over(side, indices, rank) for side in comparison.args)
        gap = left - right
        signs = np.sign(gap.centre) * (abs(gap.centre) > margin * gap.radius)
        return signs.reshape(len(signs), signs[0, ...].size)

    def turning_point(
        self, comparison: Relation, reach: int, refinements: int = _REFINEMENTS
    ) -> Fraction | None:
        """A t, as round as it can be, at which some entry of the comparison changes sides."""
        above = np.logspace(-reach, reach, 8 * reach + 1) * 1.03
        places = np.concatenate([-above[::-1], above])
        signs = self._signs(comparison, places)
        turns = np.argwhere(signs[:-1] * signs[1:] < 0).tolist()
        if not turns:
            return None
        step, entry = self.random.choice(turns)
        low, high, side = places[step], places[step + 1], signs[step, entry]
        for done in range(refinements):
            places = np.linspace(low, high, _SUBDIVISIONS + 1)
            signs = self._signs(comparison, places, 2 * (done < _REFINEMENTS))
            step = max(1, int((signs[:, entry] != side).argmax()))
            low, high = places[step - 1], places[step]
        middle, width = Fraction(high), Fraction(high - low)
        options = (middle.limit_denominator(10**digits) for digits in range(30))
        return next((o for o in options if abs(o - middle) <= 2 * width), middle)
