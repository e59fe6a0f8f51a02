"""The least cost of a problem at a point, with how well it is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from rsvm_sym.check.problems.global_bounds import bracket_of_infimum, has_nothing_below
from rsvm_sym.check.problems.local_optima import local_optima
from rsvm_sym.check.problems.stability import UNSTABLE, is_near_a_solution, slater
from rsvm_sym.check.problems.tested_problem import TestedProblem
from rsvm_sym.errors import CertificateError, NotConvexError, SolverError
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import FLOATS, RATIONALS, Ball
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Values, nearest_fractions
from rsvm_sym.numbers.point import YES, Point
from rsvm_sym.numbers.undecided import Inconclusive
from rsvm_sym.solve.dispatch import conic_program, solve_program
from rsvm_sym.solve.exact.search import NoOptimumError, certify
from rsvm_sym.solve.feasibility import NEAR_THE_EDGE, is_feasible, margin_problem
from rsvm_sym.solve.optimal_set.other_optima import largest_entry

# Relative to 1 + |value|. Two solved values agree within 1e-6, and differ beyond 1e-5.
_AGREEMENT, _DISAGREEMENT = 5e-7, 5e-6
# An optimum this far out may be a solver's stop on the way to an infimum that is not attained.
_REMOTE = 300
NOT_SHOWN_FEASIBLE = "the solver finds a value, but no point is shown to be feasible"
NO_POINT_THAT_GOOD = "local search found no point that good"
_DISAGREE = "cvxpy and the exact certificate disagree"


class NoFiniteValue(CertificateError):
    """A problem is shown exactly to be infeasible or unbounded, whatever the solver said."""


@dataclass(frozen=True)
class Cost:
    """A value within `error` of the truth, and certainly within `doubt`, and where it is reached.

    If `exact`, these are `Fraction`s and rest on no solver.
    """

    value: Any
    error: Any = 0
    doubt: Any = 0
    exact: bool = False
    best: Values | None = None

    @classmethod
    def of(cls, ball: Ball, *, centre_only: bool = False) -> Cost:
        if ball.centre.dtype != object:
            value, error = float(ball.floats()), float(ball.radius[0])
            return cls(value, error, 10 * error)
        radius = 0 if centre_only else Ball(ball.radius, 0).fractions().item()
        return cls(ball.fractions().item(), radius, radius, True)

    def agrees_with(self, other: Cost) -> bool:
        return (
            self.value == other.value or abs(self.value - other.value) <= self.error + other.error
        )

    def is_clearly_above(self, other: Cost) -> bool:
        return self.value - other.value > self.doubt + other.doubt

    def relative_distance(self, other: Cost) -> float:
        """The most by which the two can differ."""
        widest = abs(self.value - other.value) + self.error + other.error
        return float(widest / (1 + abs(other.value)))

    def plain(self) -> Any:
        """The value for a report, or both ends if it is only roughly enclosed."""
        if self.exact and self.error > _DISAGREEMENT * (1 + abs(self.value)):
            return [self.value - self.error, self.value + self.error]
        return self.value if self.exact and not self.error else round(float(self.value), 8) + 0.0

    def shown(self, symbols: Sequence[Symbol]) -> dict[Symbol, Any]:
        return {s: plain(value) for s, value in (self.best or {}).items() if s in symbols}


def as_objective(program: Program, cost: Cost) -> Cost:
    """The value of the objective at this cost, or the cost at this value."""
    return cost if program.sense == "minimize" else replace(cost, value=-cost.value)


def plain(array: Any) -> Any:
    """Nested lists for a report."""
    return (RATIONALS.ball(array) if array.dtype == object else FLOATS.ball(array, 1e-6)).plain()


def least_cost(
    model: TestedProblem, point: Point, *, near: Values | None = None, below: Cost | None = None
) -> Cost:
    """The infimum of the cost. If the problem is not convex, the cost of a good feasible point.

    That search starts `near` some values, and prefers a round point that is `below` some cost.
    """
    if model.obstacle:
        return _searched(model, point, near or {}, below)
    try:
        cost = _over_the_closure(model, point)
    except (Inconclusive, SolverError) as doubt:
        if point.rigorous and str(doubt) != _DISAGREE and (bracket := _bracketed(model, point)):
            return bracket
        raise
    if cost.value == math.inf:
        return cost
    is_inside = not model.open_domain
    if cost.best is not None:
        there = _as_written(model, point, cost)
        is_inside = there.decides(*model.open_domain) == YES
    if not point.rigorous:
        is_empty = not is_inside and _margin(model, point) <= NEAR_THE_EDGE
    elif is_inside and (cost.exact or math.isinf(cost.value)):
        is_empty = False
    else:
        is_empty = not _is_feasible(model, point, cost.best)
    if is_empty and model.open_domain and model.may_mean_entropy:
        raise Inconclusive("the value depends on whether 0·log 0 is read as 0")
    return Cost(math.inf, exact=point.rigorous) if is_empty else cost


def _over_the_closure(model: TestedProblem, point: Point) -> Cost:
    noise = model.noise(point)
    if not point.rigorous:
        return _solved(model, model.floats(point), point.by_cvxpy, noise)
    if (instance := model.exact(point)) is not None:
        with suppress(CertificateError):
            exact = _certified(model, instance)
            if point.by_cvxpy:
                require_agreement(model, point, exact)
            return exact
    return _solved_carefully(model, point, noise)


def _as_written(model: TestedProblem, point: Point, cost: Cost) -> Point:
    """The solver's point, once the written constraints and cost bear its value out."""
    assert cost.best is not None
    if not cost.exact:
        point = point.in_floats()
    balls = {
        v: point.numbers.ball(
            value, 0 if cost.exact else _DISAGREEMENT * (1 + largest_entry(value))
        )
        for v, value in cost.best.items()
        if v in model.certain.variables
    }
    there = model.at(point, balls)
    if there.decides(*model.domain) == YES:
        written = Cost.of(there[model.cost])
        if written.is_clearly_above(cost) or cost.is_clearly_above(written):
            raise Inconclusive("the solver's value is not the written cost of its point")
    return there


def _margin(model: TestedProblem, point: Point) -> float:
    try:
        return solve_program(margin_problem(model.program), model.floats(point)).value
    except (CertificateError, NotConvexError):
        raise Inconclusive(NOT_SHOWN_FEASIBLE) from None


def _is_feasible(model: TestedProblem, point: Point, near: Values | None) -> bool:
    """By a certificate, whether there is a feasible point. A solver's own is only nearly one."""
    if near is not None:
        guess = {v: np.asarray(near[v], dtype=float) for v in model.certain.variables}
        if any(True for _ in model.feasibility.exact_solutions(point, guess)):
            return True
    instance = model.exact(point)
    # No rational point meets an equation whose data are only enclosed, so those are rounded.
    is_rounded = instance is None and any(c.is_equality for c in model.certain.constraints)
    with suppress(CertificateError):
        if instance is not None:
            return is_feasible(model.program, instance)
        if is_rounded and is_feasible(model.program, model.rounded(point)):
            return True
    if has_nothing_below(model, point, math.inf):
        return False
    raise Inconclusive(NOT_SHOWN_FEASIBLE)


def is_borne_out(model: TestedProblem, point: Point, cost: Cost) -> bool:
    """Whether a point is strictly feasible, or else exactly so with about the solver's cost."""
    if cost.exact or cost.best is None or model.obstacle or model.has_linear_constraints:
        return True
    with suppress(Inconclusive):
        if slater(model, point).holds():
            return True
    near = {v: np.asarray(cost.best[v], dtype=float) for v in model.certain.variables}
    data = {s: point[s].floats() for s in model.stated.data}
    data = {s: a if np.isinf(a).any() else nearest_fractions(a, 10**9) for s, a in data.items()}
    rounded = Point.of(Instance(dict(point.sizes), data), rigorous=True)
    found = model.feasibility.exact_solutions(rounded, near)
    return any(not Cost.of(there[model.cost]).is_clearly_above(cost) for there in found)


def _bracketed(model: TestedProblem, point: Point) -> Cost | None:
    bounds = bracket_of_infimum(model, point)
    if bounds is None:
        return None
    low, high = bounds
    half = (high - low) / 2 if low < high else 0
    return Cost(low + half, half, half, exact=True)


def require_agreement(model: TestedProblem, point: Point, exact: Cost) -> None:
    """Go on unless cvxpy finds another finite value, which would point to a fault in a lowering.

    The two lowerings share the disciplined rewrite, so a fault there goes unseen. A solver's
    failure, or its word on whether there is an optimum, counts for nothing against a certificate.
    """
    if math.isinf(exact.value):
        return
    try:
        solved = _solved(model, model.floats(point), True, 0.0)
    except SolverError:
        return
    differ = solved.is_clearly_above(exact) or exact.is_clearly_above(solved)
    if differ and math.isfinite(solved.value):
        raise Inconclusive(_DISAGREE)


def _solved(
    model: TestedProblem,
    instance: Instance,
    by_cvxpy: bool,
    noise: float,
    *,
    accurate: bool = False,
) -> Cost:
    outcome = solve_program(model.program, instance, reference=by_cvxpy, accurate=accurate)
    value = outcome.value if model.program.sense == "minimize" else -outcome.value
    if outcome.status != "optimal":
        return Cost(value)
    error = _AGREEMENT + 30 * noise
    doubt = _DISAGREEMENT + 300 * noise + 10 * outcome.accuracy
    reach = max((largest_entry(outcome.values[v]) for v in model.program.variables), default=0.0)
    doubt += 10 / reach if reach > _REMOTE else 0.0
    return Cost(value, error * (1 + abs(value)), doubt * (1 + abs(value)), best=outcome.values)


def _solved_carefully(model: TestedProblem, point: Point, noise: float) -> Cost:
    """At high accuracy, with the doubt widened by how the value moves with tolerance and data.

    It also spans the gap between strictly feasible primal and dual points.
    """
    instance, jolt = model.floats(point), np.random.default_rng(0)
    fine = _solved(model, instance, point.by_cvxpy, noise / 100, accurate=True)
    nearby = [instance, *(model.floats(point, jolt) for _ in range(2 if noise > 1e-15 else 0))]
    others = [_solved(model, other, False, 0.0).value for other in nearby]
    if math.isinf(fine.value) or not np.isfinite(others).all():
        if any(other != fine.value for other in others):
            raise Inconclusive("the problem is on the edge of having no optimum")
        with suppress(CertificateError):
            if _certified(model, model.rounded(point)).value == fine.value:
                return fine
        raise Inconclusive("the solver finds no optimum, but no certificate bears that out")
    if math.isinf(width := slater(model, point).width()):
        raise Inconclusive(UNSTABLE)
    spread = max(abs(other - fine.value) for other in others)
    return replace(fine, error=fine.error + spread, doubt=fine.doubt + 10 * spread + width)


def _certified(model: TestedProblem, instance: Instance) -> Cost:
    conic, _, read = conic_program(model.program, instance)
    try:
        found = certify(conic)
    except NoOptimumError as proof:
        return Cost(math.inf if proof.certificate.status == "infeasible" else -math.inf, exact=True)
    best = read(np.array(found.primal, dtype=object), np.array(found.dual, dtype=object))
    half = Fraction(found.gap) / 2
    return Cost(found.lower + half, half, half, True, best)


def certified_cost(model: TestedProblem, point: Point) -> Cost:
    """Rational bounds on the least cost, for the data as `TestedProblem.rounded` gives them."""
    cost = _certified(model, model.rounded(point))
    if cost.best is None:
        raise NoFiniteValue("the problem has no optimum for the rounded data")
    if model.open_domain:
        there = point.updated({v: RATIONALS.ball(value) for v, value in cost.best.items()})
        if there.decides(*model.open_domain) != YES and not is_feasible(
            model.program, model.rounded(point)
        ):
            raise NoFiniteValue("no feasible point lies where the problem is defined")
    return cost


def _searched(model: TestedProblem, point: Point, near: Values, below: Cost | None) -> Cost:
    near = {symbol: np.asarray(value, dtype=float) for symbol, value in near.items()}
    found = local_optima(model, point, 2 if near else 3, near)
    if not found:
        if point.rigorous and has_nothing_below(model, point, math.inf):
            return Cost(math.inf, exact=True)
        raise Inconclusive("local search found no feasible point")
    value, values = found[0]
    scale = 1 + abs(value)
    if not point.rigorous:
        error = (10 * _AGREEMENT + 30 * model.noise(point)) * scale
        return Cost(value, error, 10 * error, best=values)
    for there in model.feasibility.exact_solutions(point, values):
        best = {variable: there[variable].fractions() for variable in values}
        cost = replace(Cost.of(there[model.cost]), best=best)
        if below.is_clearly_above(cost) if below else cost.value <= value + _AGREEMENT * scale:
            return cost
    if not is_near_a_solution(model.feasibility, point, values):
        raise Inconclusive(NOT_SHOWN_FEASIBLE)
    there = model.feasibility.near(point, values)
    error = float(there[model.cost].errors()) + 100 * model.noise(point) * scale
    return Cost(value, error + _AGREEMENT * scale, error + 10 * _DISAGREEMENT * scale, best=values)
