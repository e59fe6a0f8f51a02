"""Random points at which formulas are compared. They serve a diagnosis, and grade nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

import numpy as np

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import Error
from rsvm_sym.language.conditions import Condition, forall
from rsvm_sym.language.domain import declared_conditions, matrix_conditions
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import Symbol, sizes_in
from rsvm_sym.numbers.balls import FLOATS
from rsvm_sym.numbers.elementary import lowered, needs, slack
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Equations
from rsvm_sym.numbers.matrix_functions import mirrored
from rsvm_sym.numbers.point import Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside

UNEVALUABLE = (Error, Inconclusive, Outside, OverflowError, np.linalg.LinAlgError)
_SIZES = (3, 2, 4)
_DRAWS, _STARTS = 40, 3
_CLEARLY = Fraction(1, 20)


def room(condition: Condition) -> Expression:
    """A scalar that is negative where the condition fails for some index."""
    return slack(lowered(forall(condition, *condition.free_indices)))


def moved(point: Point, conditions: Sequence[Condition], free: Sequence[Symbol]) -> Point | None:
    """The point with the `free` symbols moved so that the lowered conditions hold, if they can."""
    check_time()
    equations = Equations(conditions, free)
    with suppress(*UNEVALUABLE), np.errstate(all="ignore"):
        values = equations.solve(point, margin=0.02)
        if values is not None and not equations.is_solved(point, values):
            values = equations.solve(_at(point, values))
        if values is not None and equations.is_solved(point, values):
            return _at(point, values)
    return None


def _at(point: Point, values: dict[Symbol, Any]) -> Point:
    return point.updated({s: FLOATS.ball(value) for s, value in values.items()})


def drawn(symbol: Symbol, instance: Instance, random: np.random.Generator) -> Any:
    """Generic numbers that meet the symbol's declaration."""
    declared, shape = symbol.declaration, instance.shape(symbol.shape)
    if declared.is_discrete:
        options = declared.values or range(instance.size(declared.classes or 1))
        values = np.array(options, dtype=float)
        if len(shape) == 1:  # Labels that are all equal would hide a lost label.
            return random.permutation(np.resize(values, shape))
        return random.choice(values, shape)
    array, share = random.normal(size=shape), random.uniform(0.2, 0.9, shape)
    if declared.psd:
        return array @ array.swapaxes(-1, -2)
    if declared.lower is not None:
        width = 2 if declared.upper is None else declared.upper - declared.lower
        array = float(declared.lower) + float(width) * share
    elif declared.upper is not None:
        array = float(declared.upper) - 2 * share
    return mirrored(array) if declared.symmetric else array


class Probes:
    """Points for the symbols of some formulas, at small sizes, whose data meet `given`."""

    def __init__(self, nodes: Sequence[Node], given: Sequence[Condition]) -> None:
        given = [c for g in given for c in (*needs(g), lowered(g))]
        nodes = [*map(lowered, nodes), *given]
        self._symbols = distinct(s for node in nodes for s in node.symbols)
        self._sizes = Instance(dict(zip(sizes_in(*nodes), cycle(_SIZES), strict=False)), {})
        self._free = [s for s in self._symbols if not s.declaration.is_discrete]
        self._free = [s for s in self._free if not s.may_be_infinite]
        rules = (declared_conditions, matrix_conditions)
        declared = (c for s in self._free for rule in rules for c in rule(s, s.declaration))
        self._premises = [*given, *map(lowered, declared)]
        self.points = list(islice(self._points(), _STARTS))

    def _points(self) -> Iterator[Point]:
        random = np.random.default_rng(0)
        for _ in range(_DRAWS):
            values = {s: drawn(s, self._sizes, random) for s in self._symbols}
            point = Point.of(self._sizes.extended(values), rigorous=False)
            if found := moved(point, self._premises, self._free):
                yield found

    def breaks(self, condition: Condition, known: Sequence[Condition]) -> bool:
        """Whether a point is found that meets all of `known`, and clearly fails the condition."""
        met = [*self._premises, *needs(*known, condition), *map(lowered, known)]
        starts = filter(None, (moved(point, met, self._free) for point in self.points))
        return any(moved(p, [*met, room(condition) <= -_CLEARLY], self._free) for p in starts)
