"""The test that two optimal values are equal."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from rsvm_sym.check.findings import TOO_CLOSE, Discrepancy, Failure, Held, Violated
from rsvm_sym.check.problems.global_bounds import has_nothing_below
from rsvm_sym.check.problems.kkt_points import at_a_kkt_point
from rsvm_sym.check.problems.optimal_value import (
    NO_POINT_THAT_GOOD,
    Cost,
    as_objective,
    certified_cost,
    is_borne_out,
    least_cost,
)
from rsvm_sym.check.problems.stability import slater
from rsvm_sym.check.problems.tested_problem import tested_problem
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims.claim import SameValue
from rsvm_sym.errors import Error
from rsvm_sym.language.conditions import ne
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import Point
from rsvm_sym.numbers.undecided import Inconclusive

_NO_INTERIOR = (
    "On some instances neither problem is strictly feasible, and a duality gap is not ruled out. "
    "State Slater's condition in given=, or claim only rs.is_dual."
)


def _between(low: Cost, high: Cost) -> Fraction | None:
    """A round number between two costs, and well past halfway, so that two never cross."""
    top = Fraction(high.value)
    floor = top - 2 if low.value == -math.inf else Fraction(low.value) + Fraction(low.doubt)
    aim = top - (top - floor) / 4
    options = (aim.limit_denominator(10**digits) for digits in range(9))
    return next((o for o in options if abs(o - aim) < (top - floor) / 8), None)


class SameValueTrial(Trial):
    """Two optimal values. Only a finite one counts as evidence."""

    can_certify = True
    labels = ("first value", "second value")

    def __init__(self, claim: SameValue, reference: bool) -> None:
        self._models = tested_problem(claim.left), tested_problem(claim.right)
        defined = [c for model in self._models for c in model.defined]
        super().__init__(claim, reference, (), premises=defined, valued=(claim.left, claim.right))

    def conclude(self, point: Point) -> Held | Violated:
        costs = [least_cost(model, point) for model in self._models]
        left, right = (as_objective(m.stated, c) for m, c in zip(self._models, costs, strict=True))
        if left.agrees_with(right):
            if math.isinf(left.value):
                return self._both_infinite()
            pairs = zip(self._models, costs, strict=True)
            return Held(provisos=tuple(partial(is_borne_out, m, point, c) for m, c in pairs))
        if not (left.is_clearly_above(right) or right.is_clearly_above(left)):
            raise Discrepancy(TOO_CLOSE)
        values = dict(zip(self.labels, (left.plain(), right.plain()), strict=True))
        sides = zip(self._models, costs, (right, left), self.labels, strict=True)
        for model, own, other, label in sides:
            # A local search shows only that the optimum is at least as good as what it found.
            rival = as_objective(model.stated, other)
            if model.obstacle and rival.value < own.value < math.inf:
                bound = _between(rival, own)
                if not point.rigorous:
                    raise Discrepancy(NO_POINT_THAT_GOOD)
                if bound is None or not has_nothing_below(model, point, bound):
                    raise Inconclusive(NO_POINT_THAT_GOOD)
                values[f"{label}, by z3 no better than"] = as_objective(
                    model.stated, Cost(bound)
                ).value
                values[f"{label}, at best found"] = values.pop(f"{label}")
        return Violated(
            "the optimal values differ", point, values, exact=left.exact and right.exact
        )

    def casts_doubt(self, instance: Instance) -> bool:
        """No certificate shows a gap between semidefinite programs, so it can only be suspected."""
        programs, point = [model.certain for model in self._models], self.space.point(instance)
        is_conic = any(c.cone == "psd" for program in programs for c in program.constraints)
        if not is_conic or programs[0].sense == programs[1].sense:
            return False
        with suppress(Error, Inconclusive):
            if not any(model.obstacle or slater(model, point).holds() for model in self._models):
                self.notes += (_NO_INTERIOR,)
        return _NO_INTERIOR in self.notes

    def _both_infinite(self) -> Held:
        raise Inconclusive("both values are infinite")

    def failures(self) -> Iterator[Failure]:
        (left, first), (right, second) = (
            at_a_kkt_point(model, str(number)) for number, model in enumerate(self._models)
        )
        yield Failure("the optimal values differ", (*first, *second, ne(left, right)))

    def gap(self, point: Point) -> float:
        left, right = (as_objective(m.stated, certified_cost(m, point)) for m in self._models)
        return left.relative_distance(right)
