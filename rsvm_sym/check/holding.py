"""Testing that a condition holds: identities, inequalities and uniqueness."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import numpy as np

from rsvm_sym.check.findings import TOO_CLOSE, Held, Inconclusive, Violated
from rsvm_sym.check.lowering import lowered, needs, residuals, slack
from rsvm_sym.check.point import MAYBE, NO, YES, Point
from rsvm_sym.check.trial import Trial
from rsvm_sym.claims.claim import Claim
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.program import UniqueOptimum


def truth_of(point: Point, *conditions: Condition) -> bool:
    """Whether a conclusion holds. At a rigorous point, False is certain."""
    answer = point.decides(*conditions)
    if answer == MAYBE and point.rigorous and not point.snaps:
        sharp = all(point[s].noise < 1e-30 for c in conditions for s in c.symbols)
        if sharp and point.snapping().decides(*conditions) == YES:
            return True
    if answer == MAYBE:
        raise Inconclusive(TOO_CLOSE)
    return answer == YES


def failing_sides(point: Point, conditions: Iterable[Condition]) -> dict[str, Any]:
    """For the first comparison that fails, both sides, and the indices at which it does."""
    for part in (part.condition for condition in conditions for part in residuals(condition)):
        if point.decides(part) != NO:
            continue
        where = np.argwhere(point[part] == NO)[0, 1:].tolist()
        values: dict[str, Any] = {i.name: k for i, k in zip(part.free_indices, where, strict=True)}
        if isinstance(part, Relation):
            for label, side in zip(("left side", "right side"), part.args, strict=True):
                key = (slice(None), *(where[part.free_indices.index(i)] for i in side.free_indices))
                values[label] = point[side].map(itemgetter(key)).plain()
        return values
    return {}


def shortfall(point: Point, condition: Condition) -> float:
    """By how much the condition fails at the centre of a point, relative to its sides' size."""
    worst = 0.0
    for part in residuals(condition):
        missing, size = -point[slack(part.condition)].floats().min(), 1.0
        if missing > 0 and isinstance(part.condition, Relation):
            size += min(abs(point[side].floats()).max() for side in part.condition.args)
        worst = max(worst, float(missing / size))
    return worst


class HoldsTrial(Trial):
    """The condition, wherever it is defined."""

    def __init__(self, claim: Claim, condition: Condition, reference: bool) -> None:
        self._condition = lowered(condition)
        super().__init__(claim, reference, [self._condition], premises=needs(condition))
        self.conditions = domain(condition)
        self.can_certify = any(s.role == "optimal" for s in condition.symbols)

    def conclude(self, point: Point) -> Held | Violated:
        condition = self._condition
        if truth_of(point, condition):
            return Held()
        if isinstance(condition, UniqueOptimum):
            return Violated("two optima differ", point, point.differences)
        is_identity = isinstance(condition, Relation) and condition.operator == "=="
        reason = "the two sides differ" if is_identity else "the condition fails"
        return Violated(reason, point, failing_sides(point, [condition]) if point.rigorous else {})

    def gap(self, point: Point) -> float:
        if point.decides(self._condition) != YES:
            return float("inf")
        return shortfall(point, self._condition)
