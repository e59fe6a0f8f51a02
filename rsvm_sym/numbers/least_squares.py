"""Moving a point until it meets given conditions, by damped least squares."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_mat

from rsvm_sym.deadline import check_time
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import RATIONALS, Ball
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.linear_systems import least_squares
from rsvm_sym.numbers.matrix_functions import mirrored
from rsvm_sym.numbers.point import YES, Point

Values = dict[Symbol, Any]

_ITERATIONS = 40
_SOLVED = 1e-14
_DIFFERENCE = 1e-7
_DAMPINGS = np.array([1e-13, 1e-8, 1e-5, 1e-3, 1e-2, 1e-1, 1, 10])
# Newton's step covers 1/k of the way to a root of order k.
_STRETCHES = np.array([[1 / 2], [2], [3], [4]])
_STRICT_MARGIN = 1 / 8
_MOST_REPAIRED = 60


class Unknowns:
    """Some symbols of a point as one vector."""

    def __init__(self, symbols: Sequence[Symbol], point: Point) -> None:
        self.point = point
        self.shapes = {symbol: point.shape(symbol.shape) for symbol in symbols}
        self.start = np.concatenate([point[symbol].floats().ravel() for symbol in symbols] or [[]])

    def split(self, vectors: Any) -> Values:
        """The symbols' values, with the leading axes of `vectors`."""
        values, first = {}, 0
        for symbol, shape in self.shapes.items():
            last = first + math.prod(shape)
            array = vectors[..., first:last].reshape(vectors.shape[:-1] + shape)
            values[symbol] = mirrored(array) if symbol.declaration.is_symmetric else array
            first = last
        return values

    def table(self, expressions: Sequence[Expression], vectors: Any) -> list[Any]:
        """For each expression, its entries at each of the vectors, one a row."""
        balls = {s: Ball(value, 1e-15 * abs(value)) for s, value in self.split(vectors).items()}
        moved, count = self.point.updated(balls), len(vectors)
        found = (moved[expression].centre for expression in expressions)
        return [
            np.broadcast_to(a.reshape(len(a), a[0, ...].size), (count, a[0, ...].size))
            for a in found
        ]

    def linearised(self, expressions: Sequence[Expression], at: Any) -> list[tuple[Any, Any]]:
        """For each expression, its entries and their Jacobian, by forward differences."""
        steps = _DIFFERENCE * (1 + abs(at))
        tables = self.table(expressions, np.vstack([at, at + np.diag(steps)]))
        return [(table[0], (table[1:] - table[0]).T / steps) for table in tables]


class Equations:
    """Lowered conditions, to be met by choosing `unknowns`."""

    def __init__(self, conditions: Sequence[Condition], unknowns: Sequence[Symbol]) -> None:
        self.conditions, self.unknowns = tuple(conditions), tuple(unknowns)
        parts = [part for condition in conditions for part in residuals(condition)]
        self._parts = [p for p in parts if set(p.value.symbols) & set(unknowns)]
        self._values = [part.value for part in self._parts]

    def _misses(self, tables: Sequence[Any], margin: float) -> Any:
        return np.concatenate(
            [
                table
                if part.operator == "=="
                else np.minimum(table - (_STRICT_MARGIN if part.operator == ">" else margin), 0)
                for part, table in zip(self._parts, tables, strict=True)
            ],
            axis=-1,
        )

    def _linearised(self, unknowns: Unknowns, at: Any, margin: float) -> tuple[Any, Any]:
        values, slopes = zip(*unknowns.linearised(self._values, at), strict=True)
        misses = self._misses(values, margin)
        equal = np.repeat([p.operator == "==" for p in self._parts], [len(v) for v in values])
        active = equal | (misses != 0)
        return misses[active], np.vstack(slopes)[active]

    def solve(self, point: Point, margin: float = 0.0) -> Values | None:
        """The values at which the search from `point` comes to rest, which may be no solution.

        Inequalities are aimed at with `margin` to spare.
        """
        unknowns = Unknowns(self.unknowns, point.in_floats())
        at, stalls = unknowns.start, 0
        for _ in range(_ITERATIONS if self._parts else 0):
            check_time()
            misses, jacobian = self._linearised(unknowns, at, margin)
            if not (np.isfinite(misses).all() and np.isfinite(jacobian).all()):
                return None
            if abs(misses).max(initial=0) <= _SOLVED * (1 + abs(at).max(initial=0)):
                break
            left, values, right = np.linalg.svd(jacobian, full_matrices=False)
            gains = values / (values**2 + _DAMPINGS[:, None])
            steps = (gains * (misses @ left)) @ right
            trials = at - np.vstack([steps, _STRETCHES * steps[0]])
            costs = (self._misses(unknowns.table(self._values, trials), margin) ** 2).sum(1)
            best = int(np.nan_to_num(costs, nan=math.inf).argmin())
            progress = costs[best] / (misses @ misses)
            stalls += progress > 0.8
            if not progress < 1 or stalls > 6:
                break
            at = trials[best]
        return unknowns.split(at)

    def near(self, point: Point, values: Values) -> Point:
        """`point` at values that solve the equations in floats, with radii that hold a solution.

        At a repeated root, rounding hides the residual well before the root is reached, so the
        radii are never small, however short Newton's next step is.
        """
        at = point.in_floats()
        at = at.updated({s: at.numbers.ball(value) for s, value in values.items()})
        unknowns, error = Unknowns(self.unknowns, at), 0.0
        if self._parts:
            misses, jacobian = self._linearised(unknowns, unknowns.start, 0.0)
            lengths = np.linalg.norm(jacobian, axis=1) + 1e-10
            if len(misses) and np.isfinite(jacobian).all() and np.isfinite(misses).all():
                step = least_squares(jacobian / lengths[:, None], misses / lengths, 1e-6)
                error += 20 * abs(step).max(initial=0)
        error = 10 * error + 1e-3 if point.rigorous else error + 1e-7
        radii = {s: float(error * (1 + abs(value).max(initial=0))) for s, value in values.items()}
        return point.updated({s: point.numbers.ball(v, radii[s]) for s, v in values.items()})

    def is_solved(self, point: Point, values: Values) -> bool:
        """Whether the values meet the conditions to within rounding."""
        at = point.in_floats()
        balls = {
            s: at.numbers.ball(v, 1e-12 * (1 + abs(v).max(initial=0))) for s, v in values.items()
        }
        return at.updated(balls).decides(*self.conditions) == YES

    def exact_solutions(self, point: Point, values: Values) -> Iterator[Point]:
        """Rigorous points near the values at which the conditions provably hold, roundest first."""
        floats = point.in_floats()
        for margin in (None, 1e-1, 1e-3, 1e-6):
            start = floats.updated({s: floats.numbers.ball(value) for s, value in values.items()})
            found = values if margin is None else self.solve(start, margin)
            if found is None or not self.is_solved(floats, found):
                continue
            for rounded in self.roundings(point, found):
                if self.is_solved(floats, {s: v.astype(float) for s, v in rounded.items()}):
                    moved = point.updated({s: RATIONALS.ball(v) for s, v in rounded.items()})
                    if moved.decides(*self.conditions) == YES:
                        yield moved

    def roundings(self, point: Point, values: Values, *, finest: bool = False) -> Iterator[Values]:
        """The values as fractions, ever closer, and then moved exactly onto the equations.

        The point is rigorous, and holds the other symbols.
        """
        yield from roundings(values)
        equations = [part.value for part in self._parts if part.operator == "=="]
        if equations and sum(value.size for value in values.values()) <= _MOST_REPAIRED:
            for denominator in (100, 10**7):
                rounded = {s: nearest_fractions(values[s], denominator) for s in self.unknowns}
                if (repaired := _on_equations(equations, point, rounded)) is not None:
                    yield repaired
        if finest:
            yield {s: nearest_fractions(value, 10**17) for s, value in values.items()}


def _on_equations(equations: Sequence[Expression], point: Point, values: Values) -> Values | None:
    """One exact step of Newton's method in few entries. It solves linear equations."""
    unknowns = Unknowns(
        list(values), point.updated({s: RATIONALS.ball(v) for s, v in values.items()})
    )
    at = np.concatenate([value.ravel() for value in values.values()])
    # The largest entries move, since one at 0 is often on a bound.
    order = np.argsort(-abs(unknowns.start), kind="stable")
    trials = RATIONALS.ball(np.vstack([at, at + np.eye(len(at), dtype=int)[order]])).centre[0]
    moved = point.updated({s: Ball(v, 0 * v) for s, v in unknowns.split(trials).items()})
    try:
        balls = [moved[equation] for equation in equations]
    except OverflowError:
        return None
    if not all(ball.is_exact for ball in balls):
        return None
    table = np.hstack(
        [ball.centre.reshape(len(trials), ball.centre[0, ...].size) for ball in balls]
    )
    reduced, rank = fmpq_mat(np.vstack([table[1:] - table[0], -table[:1]]).T.tolist()).rref()
    for row in reduced.tolist()[:rank]:
        pivot = next(column for column, entry in enumerate(row) if entry)
        if pivot == len(at):
            return None
        at[order[pivot]] += Fraction(int(row[-1].p), int(row[-1].q))
    return unknowns.split(at)


def nearest_fractions(array: Any, denominator: int) -> Any:
    """The nearest fractions with at most this denominator."""
    entries = [Fraction(entry).limit_denominator(denominator) for entry in np.ravel(array).tolist()]
    return np.array(entries, dtype=object).reshape(np.shape(array))


def roundings(values: Mapping[Symbol, Any]) -> Iterator[Values]:
    """The values as fractions, ever closer."""
    for denominator in (1, 2, 12, 1000, 10**6):
        yield {symbol: nearest_fractions(value, denominator) for symbol, value in values.items()}
