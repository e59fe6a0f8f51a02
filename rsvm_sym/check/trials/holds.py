"""The test that a condition holds: identities, inequalities and uniqueness."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import itemgetter
from typing import Any

import numpy as np

from rsvm_sym.atoms.eigenvalues import LAMBDA_MIN
from rsvm_sym.check.findings import TOO_CLOSE, Failure, Held, Vacuous, Violated
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims.claim import Claim
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import (
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    all_of,
    any_of,
    exists,
    forall,
    negation,
)
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.numbers.elementary import failing, lowered, needs, residuals, slack
from rsvm_sym.numbers.point import MAYBE, NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive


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


def _labelled_sides(relation: Relation) -> dict[str, Expression]:
    """An order of matrices has been lowered to the sign of an eigenvalue."""
    left, right = relation.args
    if isinstance(left, Application) and left.atom is LAMBDA_MIN and right == ZERO:
        return {f"least eigenvalue of {left.operand}": left}
    return {"left side": left, "right side": right}


def failing_sides(point: Point, conditions: Iterable[Condition]) -> dict[str, Any]:
    """For the first comparison that fails, both sides, and the indices at which it does."""
    for part in (part.condition for condition in conditions for part in residuals(condition)):
        if point.decides(part) != NO:
            continue
        indices, where = part.free_indices, np.argwhere(point[part] == NO)[0, 1:].tolist()
        values: dict[str, Any] = {i.name: k for i, k in zip(indices, where, strict=True)}
        while isinstance(part, Or):
            part = part.args[-1]
        if isinstance(part, Relation):
            for label, side in _labelled_sides(part).items():
                key = (slice(None), *(where[indices.index(i)] for i in side.free_indices))
                values[label] = point[side].map(itemgetter(key)).plain()
        return values
    return {}


def shortfall(point: Point, condition: Condition) -> float:
    """By how much the condition fails at the centre of a point, relative to its sides' size."""
    worst = 0.0
    for part in residuals(condition):
        missing, size = -point[slack(part.condition)].floats().min(initial=0), 1.0
        if missing > 0 and isinstance(part.condition, Relation):
            size += min(abs(point[side].floats()).max(initial=0) for side in part.condition.args)
        worst = max(worst, float(missing / size))
    return worst


def _implications_in(condition: Condition) -> Iterator[tuple[Condition, Condition]]:
    """For each implication in a conjunction, its premise and its conclusion."""
    if isinstance(condition, And | ForAll):
        for part in condition.args[: 1 if isinstance(condition, ForAll) else None]:
            yield from _implications_in(part)
    elif isinstance(condition, Or):
        denied = list(takewhile(lambda part: isinstance(part, Not), condition.args[:-1]))
        if denied:
            yield all_of(*map(negation, denied)), any_of(*condition.args[len(denied) :])


def _is_strict(condition: Condition, holds: bool = True) -> bool:
    """Whether a comparison in it needs its sides to differ, for its truth to be `holds`."""
    if isinstance(condition, Relation):
        return (condition.operator in (">", "<", "!=")) == holds
    parts = (part for part in condition.args if isinstance(part, Condition))
    return any(_is_strict(part, holds != isinstance(condition, Not)) for part in parts)


def _somewhere(condition: Condition) -> Condition:
    return exists(condition, *condition.free_indices)


class HoldsTrial(Trial):
    """The condition, wherever it is defined. Each value of a free index is a case of its own.

    An instance is evidence for an implication only if its premise holds there.
    """

    def __init__(self, claim: Claim, condition: Condition, reference: bool) -> None:
        stated, defined = lowered(condition), needs(condition)
        in_this_case = all_of(*(c for c in defined if c.free_indices))
        self._condition = any_of(negation(in_this_case), stated)
        self.implied_by = {
            f"the premise {written}": _somewhere(all_of(in_this_case, *needs(p), lowered(p)))
            for p, _ in _implications_in(condition)
            for written in [_somewhere(p)]
        }
        premises = [c for c in defined if not c.free_indices]
        premises += [_somewhere(in_this_case)] * bool(in_this_case.free_indices)
        aims = list(self.implied_by.values()) if isinstance(condition, Or) else []
        super().__init__(claim, reference, [self._condition], premises=premises, aims=aims)
        self._implications = [
            (lowered(premise), lowered(conclusion))
            for premise, conclusion in _implications_in(condition)
            if set(lowered(premise).symbols) <= set(self.space.symbols)
        ]
        self.is_strict = _is_strict(stated)
        self.can_certify = any(s.role == "optimal" for s in condition.symbols)
        is_identity = isinstance(stated, Relation) and stated.operator == "=="
        self._reason = "the two sides differ" if is_identity else "the condition fails"

    def slack(self, *, relative: bool = True) -> Expression:
        return slack(forall(self._condition, *self._condition.free_indices), relative=relative)

    def failures(self) -> Iterator[Failure]:
        yield Failure(self._reason, (failing(self._condition),))

    def conclude(self, point: Point) -> Held | Violated:
        condition = self._condition
        if truth_of(point, condition):
            if any(self._is_saved_by_a_tie(point, *pair) for pair in self._implications):
                if point.rigorous:
                    raise Inconclusive("a premise is too close to call")
                return Violated(self._reason, point)
            met = tuple(kind for kind, c in self.implied_by.items() if point.decides(c) == YES)
            if self.implied_by and not met:
                raise Vacuous
            return (
                Held(met, float(point[self.slack()].floats())) if self.tracks_slack else Held(met)
            )
        if isinstance(condition, UniqueOptimum):
            return Violated("two optima differ", point, point.differences)
        values = failing_sides(point, [condition]) if point.rigorous else {}
        return Violated(self._reason, point, values)

    def _is_saved_by_a_tie(self, point: Point, premise: Condition, conclusion: Condition) -> bool:
        """Whether the conclusion fails where the premise only seems to."""
        indices, tied = (premise | conclusion).free_indices, point.snapping()
        failed = (tied.over(premise, indices) == NO) & (tied.over(conclusion, indices) == NO)
        if failed.any():
            failed = failed & (point.snapping(False).over(premise, indices) != NO)
        return bool(failed.any() and (failed & self.may_hold(premise, indices)).any())

    def gap(self, point: Point) -> float:
        if point.decides(self._condition) != YES:
            return float("inf")
        return shortfall(point, self._condition)
