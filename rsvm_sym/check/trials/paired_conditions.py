"""Matching the conditions of two systems one by one.

Two comparisons say the same wherever the difference of the sides of one is a constant multiple of
the other's, positive for inequalities. That is an identity between numbers, so a random point is
evidence for it even where both comparisons are false.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.check.instances.random_instances import STYLES, Recipe, draw
from rsvm_sym.check.instances.space import Space
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.program import programs_in
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.elementary import Residual, residuals
from rsvm_sym.numbers.point import Point

_GENERIC_POINTS = 3
_RENAMINGS = 24


class Pair(NamedTuple):
    """The entries of one residual on the left are `factor` times those of one on the right."""

    left: Residual
    right: Residual
    factor: Fraction

    def holds(self, point: Point) -> bool:
        if self.left == self.right:
            return True
        left, right = point[self.left.value], point[self.right.value]
        factor = point.numbers.number(self.factor)
        if left.centre.size != right.centre.size:
            return False
        if not left.centre.size:
            return True
        if self.left.operator == "|":
            first, second = (np.sort(point[part.condition], axis=None) for part in self[:2])
            if not np.array_equal(first, second):
                return False
        # Sorting makes the order of the axes immaterial.
        gap = abs(np.sort(left.centre, axis=None) - np.sort(right.centre * factor, axis=None))
        return bool(gap.max() <= 10 * (left.radius.max() + abs(factor) * right.radius.max()))


class Pairing:
    """The pairs that hold at a few generic points.

    `renaming` maps each free subgradient on the right to the one on the left that it stands for.
    """

    def __init__(
        self,
        left: Sequence[Condition],
        right: Sequence[Condition],
        free: tuple[Sequence[Symbol], Sequence[Symbol]],
        space: Space,
    ) -> None:
        self._parts = [[p for c in side for p in residuals(c)] for side in (left, right)]
        self.renaming: dict[Symbol, Symbol] = {}
        self._pairs: list[Pair] = []
        if programs_in(*left, *right) or any(
            s not in space.symbols for c in (*left, *right) for s in c.symbols
        ):
            return
        with np.errstate(all="ignore"):
            points = list(itertools.islice(self._generic_points(space), _GENERIC_POINTS))
            for renaming in _renamings(*free):
                moved = [
                    p.updated({own: p[other] for own, other in renaming.items()}) for p in points
                ]
                pairs = list(self._pairs_at(moved)) if points else []
                if len(pairs) > len(self._pairs):
                    self.renaming, self._pairs = renaming, pairs

    def _generic_points(self, space: Space) -> Iterator[Point]:
        for seed in range(40):
            choices = tuple(9 + (seed + k) % 4 for k in range(len(space.sizes)))
            instance = draw(space, Recipe(choices, STYLES - 1, seed))
            if instance is not None:
                point = Point.of(instance, rigorous=False)
                values = [point[part.value] for side in self._parts for part in side]
                telling = seed > 20 or all(value.centre.any() for value in values)
                if telling and all(value.noise < 1e-6 for value in values):
                    yield point

    def _pairs_at(self, points: Sequence[Point]) -> Iterator[Pair]:
        for left, right in itertools.product(*self._parts):
            sizes = [sum(abs(p[part.value].centre).sum() for p in points) for part in (left, right)]
            if left.operator != right.operator or not np.isfinite(sizes).all():
                continue
            ratio = Fraction(sizes[0] / sizes[1] if all(sizes) else 1).limit_denominator(1000)
            # The outline of a condition without a residual, such as ≠, tells nothing apart.
            if left != right and not (ratio and left.value.symbols):
                continue
            for factor in (ratio, -ratio) if left.operator == "==" else (ratio,):
                pair = Pair(left, right, factor)
                if all(pair.holds(point) for point in points):
                    yield pair
                    break

    def _covered(self, pairs: Sequence[Any]) -> list[bool]:
        return [set(self._parts[side]) <= {pair[side] for pair in pairs} for side in (1, 0)]

    @property
    def is_complete(self) -> bool:
        return all(self._covered(self._pairs))

    def implications(self, point: Point) -> list[bool]:
        """Whether the left side has all the right's conditions at this point, and conversely."""
        return self._covered([pair for pair in self._pairs if pair.holds(point)])


def _renamings(left: Sequence[Symbol], right: Sequence[Symbol]) -> Iterator[dict[Symbol, Symbol]]:
    options: list[list[Any]] = [
        [other for other in left if other.shape == own.shape] or [None] for own in right
    ]
    choices = itertools.islice(itertools.product(*options), 100 * _RENAMINGS)
    found = [{a: b for a, b in zip(right, c, strict=True) if b is not None} for c in choices]
    injective = [r for r in found if len(set(r.values())) == len(r)]
    yield from injective[:_RENAMINGS] or [{}]
