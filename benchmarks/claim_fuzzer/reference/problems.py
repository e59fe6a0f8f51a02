"""Optimal values and optima, with margins far wider than the solver's error.

A finite value counts only once the problem is shown feasible on the domain that was written. The
solver's word that a problem is infeasible or unbounded counts only where all numbers are moderate.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.claim_fuzzer.reference import reals, sets
from benchmarks.claim_fuzzer.reference.evaluation import (
    Point,
    Truth,
    array,
    attempt,
    entrywise,
    every,
    flat,
    means,
    over,
    truth,
    value,
)
from benchmarks.claim_fuzzer.reference.expressions import substituted
from benchmarks.claim_fuzzer.reference.models import (
    Model,
    declared_cones,
    floats,
    members,
    quadratic_form,
)
from benchmarks.claim_fuzzer.reference.reals import Ball, Doubt, Undefined
from benchmarks.claim_fuzzer.symbols import SYMBOLS, VARIABLES
from benchmarks.claim_fuzzer.trees import Tree

VALUE_MARGIN = 1e-4
POINT_MARGIN = 2e-3
_MODERATE = (1 / 200, 200)
_INSIDE = (Fraction(1, 2), Fraction(1, 3), Fraction(3, 4))

# One optimum or one perturbation can show a claim false, but not true. At a point with this key,
# what rests on such a sample is doubtful.
NO_SAMPLING = "no sampling"
# Under this key a point keeps the problems that were solved at it.
SOLVED = "solved problems"


def asserted(condition: Tree, point: Point) -> Truth:
    """The truth of a condition for all its free indices and all points of its uncertain symbol."""
    delta = sets.free_perturbation(condition)

    def at(inner: Point) -> Truth:
        if delta is None:
            return truth(condition, inner)
        moves = sets.perturbations(condition, delta, inner)
        moves += [moves[0] * (1 - share) + moves[1] * share for share in _INSIDE]
        found = every(truth(condition, inner | {sets.key(delta): move}) for move in moves)
        return Truth.DOUBTFUL if NO_SAMPLING in point and found is not Truth.FALSE else found

    return every(attempt(at, inner) for inner in over(condition.free_indices, point))


def is_feasible(problem: Tree, point: Point) -> bool:
    """Whether the objective and all constraints are defined, and the constraints hold."""

    def has_cost() -> Truth:
        value(problem.args[0], point)
        return Truth.TRUE

    constraints = [*problem.keywords.values(), *declared_cones(problem)]
    parts = [attempt(has_cost), *(asserted(c, point) for c in constraints)]
    return bool(every(Truth.FALSE if part is Truth.UNDEFINED else part for part in parts))


def minimum(cost: Any, constraints: Sequence[Any]) -> float:
    """cvxpy's value, which may be infinite."""
    problem = cp.Problem(cp.Minimize(cost), list(constraints))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            problem.solve(solver=cp.CLARABEL)
    except (cp.SolverError, cp.DCPError):
        # A slip in a premise can leave a weight negative, and the problem not convex.
        raise Doubt from None
    if problem.status not in (cp.OPTIMAL, cp.INFEASIBLE, cp.UNBOUNDED) or np.isnan(problem.value):
        raise Doubt
    if problem.status == cp.OPTIMAL and math.isinf(problem.value):
        # The solver's point is a hair outside a closed domain.
        return float(problem.solution.opt_val)
    return float(problem.value)


def _tightened(constraint: Any, room: Any) -> Any:
    if isinstance(constraint, cp.PSD):
        return constraint.expr >> room * np.eye(constraint.shape[0])
    is_equation = isinstance(constraint, cp.constraints.Equality)
    return constraint if is_equation else constraint.expr + room <= 0


def blurred(item: Any, margin: float) -> Any:
    """Floats as numbers that are known to within `margin`, relative to the largest."""
    radius = margin * (1 + float(np.max(np.abs(item))))
    return entrywise(lambda entry: reals.around(float(entry), radius), np.asarray(item))


def _is_moderate(problem: Tree, point: Point) -> bool:
    data = [e for name in problem.names & SYMBOLS.keys() - VARIABLES for e in flat(point[name])]
    sizes = {abs(float(entry)) for entry in (*data, *problem.numbers)} - {0, math.inf}
    return all(_MODERATE[0] <= size <= _MODERATE[1] for size in sizes)


class Solved:
    """One instance. `least` is the infimum of the cost, which is negated in a maximisation."""

    def __init__(self, problem: Tree, point: Point) -> None:
        self.problem, self.point = problem, point
        self.model = model = Model(problem, point)
        self.is_moderate = _is_moderate(problem, point)
        self.least = minimum(model.cost, model.constraints)
        if math.isinf(self.least):
            if not self.is_moderate:
                raise Doubt
            return
        self.optimum = {name: variable.value for name, variable in model.variables.items()}
        if any(found is None for found in self.optimum.values()):
            raise Doubt
        self.multipliers = {
            name: [member.dual_value for member in family]
            for name, family in model.families.items()
        }
        self.clearance = min((np.min(p.value) for p in model.positives), default=math.inf)
        if not any(map(self._bears_out, self._roundings())):
            self._look_for_room()
        if not self.is_moderate:
            self._look_for_descent()

    def _at(self, values: dict[str, Any], denominator: int) -> Point:
        def rounded(entry: float) -> Fraction:
            return Fraction(float(entry)).limit_denominator(denominator)

        return self.point | {name: entrywise(rounded, item) for name, item in values.items()}

    def _roundings(self) -> Iterator[Point]:
        for denominator in (1000, 10**12):
            yield self._at(self.optimum, denominator)
        for shift in (1e-3, -1e-3):
            yield self._at({name: item + shift for name, item in self.optimum.items()}, 10**6)

    def _is_feasible(self, point: Point) -> bool:
        return attempt(lambda: Truth.of(is_feasible(self.problem, point))) is Truth.TRUE

    def _bears_out(self, point: Point) -> bool:
        """Where constraints only touch, a nearly feasible point beats every feasible one by far."""
        if not self._is_feasible(point):
            return False
        cost = self.model.sense * float(value(self.problem.args[0], point))
        return cost < self.least + VALUE_MARGIN * (1 + abs(self.least)) / 2

    def _look_for_room(self) -> None:
        """Show that the problem is feasible by a point with slack, or that its domain is missed."""
        model, room = self.model, cp.Variable()
        inside = [room <= 1, *(positive >= room for positive in model.positives)]
        is_linear = all(c.expr.is_affine() and not isinstance(c, cp.PSD) for c in model.constraints)
        if is_linear and self.is_moderate:
            # With such numbers, a polyhedron that is empty is so by more than the tolerance.
            if model.positives and -minimum(-room, [*model.constraints, *inside]) < 1e-8:
                self.least = math.inf
            return
        tight = [_tightened(c, room) for c in model.constraints]
        if -minimum(-room, [*tight, *inside]) < 1e-4:
            raise Doubt

    def _look_for_descent(self) -> None:
        """Among extreme numbers the solver may stop early, so try steps of every length."""
        for name, item in self.optimum.items():
            for step in (s * 10.0**k for k in range(-6, 15, 2) for s in (1, -1)):
                moved = self._at(self.optimum | {name: item + step}, 10**12)
                if self._is_feasible(moved):
                    cost = self.model.sense * float(value(self.problem.args[0], moved))
                    if cost < self.least - VALUE_MARGIN * (1 + abs(self.least)) / 2:
                        raise Doubt

    @property
    def value(self) -> Ball | float:
        """The optimal value in the extended reals."""
        signed = self.model.sense * self.least
        return signed if math.isinf(signed) else blurred(signed, VALUE_MARGIN)

    def require_optimum(self) -> None:
        """Raise `Undefined` if none exists. The laws about optima have no infimum at infinity."""
        if math.isinf(self.least) or (self.clearance < 1e-7 and self.is_moderate):
            raise Undefined
        if self.clearance < 1e-2 or not self.is_moderate:
            raise Doubt

    @cached_property
    def widths(self) -> dict[str, float]:
        """How far apart two points that are optimal to 1e-7 lie, along a generic direction."""
        level = [*self.model.constraints, self.model.cost <= self.least + 1e-7]
        found = {}
        for name, variable in self.model.variables.items():
            height = cp.vec(variable, order="C") @ np.cos(np.arange(variable.size) * 2.4)
            near = [*level, cp.abs(variable - self.optimum[name]) <= 1]
            found[name] = -minimum(-height, near) - minimum(height, near)
        return found

    def at_optimum(self, point: Point, names: frozenset[str] | set[str]) -> Point:
        """The point with these variables and multipliers at an optimum."""
        self.require_optimum()
        found = {}
        for name in sorted(names & {*self.optimum, *self.multipliers}):
            if NO_SAMPLING in point and not abs(self.widths.get(name, math.inf)) < POINT_MARGIN:
                raise Doubt
            if name in self.optimum:
                found[name] = blurred(self.optimum[name], POINT_MARGIN)
            else:
                duals = floats(self.multipliers[name])
                is_family = bool(self.problem.keywords[name].free_indices)
                found[name] = blurred(duals if is_family else duals[0], POINT_MARGIN)
        return point | found


def solved(problem: Tree, point: Point) -> Solved:
    """The instance at the point's data."""
    match problem.op:
        case "subs":
            return solved(problem.args[0], substituted(problem.args[1], point))
        case "counterpart":
            return solved(problem.args[0], point)
        case "dual":
            # The laws take duals only of problems that have no duality gap when they are feasible.
            primal = solved(problem.args[0], point)
            if primal.least == math.inf:
                raise Doubt
            return primal
    data = sorted(problem.names & SYMBOLS.keys() - VARIABLES)
    key = (problem, *(tuple(flat(array(point[name]))) for name in data))
    known = point.setdefault(SOLVED, {})
    if key not in known:
        known[key] = Solved(problem, point)
    return known[key]


def dual_value(problem: Tree, point: Point) -> Ball | float:
    """The largest γ that stays below the Lagrangian for some multipliers.

    A cost that cvxpy does not see to be convex is quadratic in w, as its constraints are then, and
    a quadratic is never negative just where its matrix is semidefinite.
    """
    if Model(problem, point).cost.is_convex():
        return solved(Tree("dual", (problem,)), point).value

    def form(tree: Tree, inner: Point) -> Any:
        return quadratic_form(lambda w: float(value(tree, inner | {"w": w})), point["n"])

    sense, level, signs = 1 if problem.op == "minimize" else -1, cp.Variable(), []
    whole = sense * form(problem.args[0], point) - level * np.diag([0] * point["n"] + [1])
    for tree, inner in (m for c in problem.keywords.values() for m in members(c, point)):
        price = cp.Variable()
        whole += price * form(Tree("-", tree.args), inner)
        signs += {"<=": [price >= 0], ">=": [price <= 0], "eq": []}[tree.op]
    if not _is_moderate(problem, point):
        raise Doubt
    return blurred(-sense * minimum(-level, [whole >> 0, *signs]), VALUE_MARGIN)


@means("optimum", "at")
def _at_optimum(tree: Tree, point: Point) -> Any:
    problem, body = tree.args
    return value(body, solved(problem, point).at_optimum(point, body.names))


@means("value")
def _optimal_value(tree: Tree, point: Point) -> Any:
    instance = solved(tree.args[0], point)
    instance.require_optimum()
    return instance.value
