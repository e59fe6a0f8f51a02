"""Good feasible points of a problem that is not known to be convex. None is known to be best."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import lsq_linear, minimize

from rsvm_sym.atoms.eigenvalues import LAMBDA_MIN
from rsvm_sym.check.problems.tested_problem import TestedProblem
from rsvm_sym.language.expression import Expression
from rsvm_sym.numbers.balls import FLOATS
from rsvm_sym.numbers.elementary import lowered
from rsvm_sym.numbers.least_squares import Unknowns, Values
from rsvm_sym.numbers.point import Point

_ITERATIONS = 40
_FARTHEST = 1e5


class LocalOptimum(NamedTuple):
    cost: float
    values: Values


def local_optima(
    model: TestedProblem, point: Point, starts: int, near: Values
) -> list[LocalOptimum]:
    """Feasible points where SLSQP stops, best first. The first start is close to `near`."""
    point = point.in_floats()
    return sorted(_searches(model, point, starts, near), key=lambda found: found.cost)


def _searches(
    model: TestedProblem, point: Point, starts: int, near: Values
) -> Iterator[LocalOptimum]:
    random, feasibility = np.random.default_rng(0), model.feasibility
    for number in range(starts):
        start = {}
        for variable in model.certain.variables:
            noise = random.normal(size=point.shape(variable.shape))
            close = number == 0 and variable in near
            start[variable] = near[variable] + noise / 20 if close else noise * 2.0 ** (number % 4)
        values: Values | None = _search(model, _at(point, start)).run()
        values = values and feasibility.solve(_at(point, values))
        if values and feasibility.is_solved(point, values):
            cost = float(_at(point, values)[model.cost].floats())
            if np.isfinite(cost):
                yield LocalOptimum(cost, values)


def _at(point: Point, values: Values) -> Point:
    return point.updated({variable: FLOATS.ball(value) for variable, value in values.items()})


def _search(model: TestedProblem, start: Point) -> Descent:
    rooms = [
        (lowered(LAMBDA_MIN(-c.excess) if c.cone == "psd" else -c.excess), c.is_equality)
        for c in model.certain.constraints
    ]
    return Descent(model.cost, rooms, Unknowns(model.certain.variables, start))


class Descent:
    """SLSQP on a lowered cost. Each of `rooms` is kept at least 0, or with its flag at 0."""

    def __init__(
        self, cost: Expression, rooms: Sequence[tuple[Expression, bool]], unknowns: Unknowns
    ) -> None:
        self.rooms, self.unknowns = rooms, unknowns
        self.expressions = [cost, *(room for room, _ in rooms)]
        self._last: tuple[bytes | None, Any] = (None, None)

    def linearised(self, at: Any) -> list[tuple[Any, Any]]:
        if self._last[0] != at.tobytes():
            found = self.unknowns.linearised(self.expressions, at)
            self._last = (
                at.tobytes(),
                [
                    (np.nan_to_num(v, nan=-1e9 if k else 1e9), np.nan_to_num(j))
                    for k, (v, j) in enumerate(found)
                ],
            )
        return self._last[1]

    def run(self) -> Values | None:
        if not self.unknowns.start.size:
            return self.unknowns.split(self.unknowns.start)
        constraints = [
            {
                "type": "eq" if is_equation else "ineq",
                "fun": lambda at, k=k: self.linearised(at)[k][0],
                "jac": lambda at, k=k: self.linearised(at)[k][1],
            }
            for k, (_, is_equation) in enumerate(self.rooms, 1)
        ]
        with warnings.catch_warnings(action="ignore"):
            found = minimize(
                lambda at: self.linearised(at)[0][0][0],
                self.unknowns.start,
                jac=lambda at: self.linearised(at)[0][1][0].copy(),
                method="SLSQP",
                constraints=constraints,
                options={"maxiter": _ITERATIONS, "ftol": 1e-12},
            ).x
        return self.unknowns.split(found) if abs(found).max(initial=0) < _FARTHEST else None


def local_multipliers(model: TestedProblem, point: Point, values: Values) -> Values:
    """The multipliers that come closest to stationarity and complementary slackness."""
    search = _search(model, _at(point.in_floats(), values))
    (_, gradient), *families = search.linearised(search.unknowns.start)
    if not families:
        return {}
    excesses, slopes = (-np.concatenate(part) for part in zip(*families, strict=True))
    counts = [len(excess) for excess, _ in families]
    lower = np.repeat([-np.inf if c.is_equality else 0 for c in model.certain.constraints], counts)
    matrix = np.vstack([slopes.T, 1e3 * np.diag(excesses)])
    wanted = np.concatenate([-gradient[0], 0 * excesses])
    found = lsq_linear(matrix, wanted, (lower, np.inf), method="bvls").x
    multipliers = {}
    for family, part in zip(
        model.certain.constraints, np.split(found, np.cumsum(counts)), strict=False
    ):
        order = lowered(family.excess).free_indices
        if set(order) == set(family.indices) and family.cone != "psd":
            array = part.reshape(point.shape([*(i.size for i in order), *family.excess.shape]))
            axes = [order.index(index) for index in family.indices]
            multipliers[family.multiplier] = np.moveaxis(array, axes, range(len(axes)))
    return multipliers
