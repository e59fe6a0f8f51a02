"""The test that a written problem has the value of a Lagrange dual."""

import itertools
import math
from contextlib import suppress

from rsvm_sym.check.findings import Held, Violated, WrongDerivation
from rsvm_sym.check.problems.optimal_value import least_cost
from rsvm_sym.check.problems.stability import slater
from rsvm_sym.check.problems.tested_problem import tested_problem
from rsvm_sym.check.trials.same_value import SameValueTrial
from rsvm_sym.claims.claim import DualValue
from rsvm_sym.errors import Error
from rsvm_sym.numbers.point import Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside

_AUDITED_AT_FIRST = 12
# Infinite values are common and show little, so only one such instance in this many counts.
_THINNING = 10
# Relative to 1 + |value|, and far beyond any solver's error.
_WIDE = 1e-2


class DualValueTrial(SameValueTrial):
    """Infinite values count too. The derived dual is itself held against the primal."""

    labels = ("value of the Lagrange dual", "written value")

    def __init__(self, claim: DualValue, reference: bool) -> None:
        super().__init__(claim, reference)
        self._primal, self._audits = tested_problem(claim.primal), _AUDITED_AT_FIRST
        self._infinite = itertools.count()

    def _both_infinite(self) -> Held:
        if next(self._infinite) % _THINNING:
            return super()._both_infinite()
        return Held(("infinite values",))

    def conclude(self, point: Point) -> Held | Violated:
        found = super().conclude(point)
        self._audits -= 1
        is_due = point.rigorous if isinstance(found, Violated) else self._audits >= 0
        if is_due and all(s in point.balls for s in self._primal.stated.data):
            with suppress(Error, Inconclusive, Outside):
                self._require_duality(point.in_floats())
        return found

    def _require_duality(self, point: Point) -> None:
        """Weak duality always holds, and strong duality does under Slater's condition."""
        primal, derived = self._primal, self._models[0]
        if not set(primal.stated.sizes) <= set(point.sizes):
            return
        gap = (cost := least_cost(primal, point).value) + least_cost(derived, point).value
        if math.isfinite(gap) and abs(gap) > _WIDE * (1 + abs(cost)):
            is_trusted = math.isfinite(slater(derived, point).width())
            is_strong = not primal.obstacle and math.isfinite(slater(primal, point).width())
            if is_trusted and (is_strong or (gap < 0 and primal.obstacle)):
                raise WrongDerivation("the derived dual disagrees with the primal's value")
