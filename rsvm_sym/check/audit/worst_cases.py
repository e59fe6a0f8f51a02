"""A derived worst case, against the expression at points of its set.

No vertex or random point may exceed it, and the claimed maximiser must reach it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.calculus.membership import Auxiliaries
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.check.audit.set_points import farthest
from rsvm_sym.check.findings import WrongDerivation
from rsvm_sym.derive.adversary import facing
from rsvm_sym.derive.counterpart import for_every_case, open_in, resolved, set_conditions
from rsvm_sym.errors import DerivationError, Error
from rsvm_sym.language.assumptions import doubtful_sets
from rsvm_sym.language.conditions import Relation, all_of
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import broadcast, fresh_indices
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol, sizes_in, stand_in, symbol
from rsvm_sym.language.uncertainty import WorstCase
from rsvm_sym.numbers.balls import FLOATS, Ball
from rsvm_sym.numbers.elementary import lowered, needs
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import YES, Point
from rsvm_sym.solve.dispatch import solve_program

_DIRECTIONS = 2
_TOLERANCE, _TOLERANCE_IF_SOLVED = 1e-7, 1e-4
# A solver is asked only where no number is larger than this, or smaller than its reciprocal.
_MODERATE = 200


@lru_cache(maxsize=1024)
def worst_case_audits(node: Node) -> tuple[WorstCaseAudit, ...]:
    """One for each worst case in the node, and for each inequality that must hold in all cases."""
    audits = []
    for subject in distinct(_subjects(node)):
        # What has no derivation on its own has none in the claim, which is then refused.
        with suppress(DerivationError):
            audits.append(WorstCaseAudit(subject))
    return tuple(audits)


def _excess(relation: Relation) -> Expression:
    left, right = relation.args[:: 1 if "<" in relation.operator else -1]
    return left - right


def _as_worst_case(subject: Relation | WorstCase) -> Any:
    whole: Any = _excess(subject) if isinstance(subject, Relation) else subject
    for delta in open_in(subject) if isinstance(subject, Relation) else ():
        whole = WorstCase.make((whole, delta), (True,))
    return whole


def _subjects(node: Node) -> Iterator[Relation | WorstCase]:
    for part in node.walk() if any(s.role == "uncertain" for s in node.symbols) else ():
        if isinstance(part, WorstCase):
            yield part
        elif isinstance(part, Relation) and open_in(part):
            yield part
            yield from _subjects(_as_worst_case(part).args[0])


class WorstCaseAudit:
    """Inner worst cases stand as derived, since each has an audit of its own."""

    def __init__(self, subject: Relation | WorstCase) -> None:
        self._stated = _as_worst_case(subject)
        outer = open_in(self._stated)
        moving = [*(s for s in subject.symbols if s.role == "variable"), *outer]
        self._frozen = {s: stand_in(s, f"_at_{s.name}", "data") for s in moving}
        self._outer = {self._frozen[delta] for delta in outer}
        subject = subject.subs(self._frozen)
        whole = _as_worst_case(subject)
        entries = fresh_indices(whole.shape, whole)
        self._indices = (*whole.free_indices, *entries)
        scope, self._delta = Scope(self._indices), whole.args[1]
        body = resolved(whole.args[0], 1, None, scope)[entries]

        extra = Auxiliaries({s.name for s in whole.symbols})
        if isinstance(subject, Relation):
            derived = _excess(for_every_case(subject, extra))
        else:
            derived = resolved(subject, 1, extra, Scope(subject.free_indices))
        derived = broadcast(derived, whole.shape)[entries]
        total = sum_over(derived, *self._indices) if self._indices else derived
        self._supports = Program("minimize", total, tuple(extra.constraints))
        self._derived = lowered(derived)
        self._defined = all_of(*map(lowered, set_conditions(whole)), *needs(derived))
        self._is_solved = bool(extra.minimised or doubtful_sets(self._delta))

        self._direction = None
        with suppress(DerivationError):
            adversary, exposed = facing(self._delta, body, Auxiliaries(set(extra.taken)), scope)
            direction = broadcast(adversary.extreme(exposed, 1).direction(), self._delta.shape)
            if not any(s.role == "variable" for s in direction.symbols):
                self._direction = lowered(direction)
        shape = (*(index.size for index in self._indices), *self._delta.shape)
        self._points = symbol("_points", shape, "data")
        self._literal = lowered(body.subs({self._delta: self._points[self._indices]}))

        thawed = {data: s for s, data in self._frozen.items() if data not in self._outer}
        nodes = (self._literal, self._derived, self._delta.args[0], whole)
        mentioned = distinct(s for node in nodes for s in node.symbols if s != self._points)
        self.symbols = tuple(thawed.get(s, s) for s in mentioned if s.role in ("data", "optimal"))
        self.sizes = sizes_in(*nodes)

    def at(self, instance: Instance, random: Random) -> None:
        values = {self._frozen.get(s, s): array for s, array in instance.values.items()}
        instance = Instance(instance.sizes, values)
        # A failure to solve shows nothing about the derivation.
        with suppress(Error):
            point = Point.of(instance, rigorous=False)
            points = self._points_of_the_set(point, np.random.default_rng(random.getrandbits(32)))
            if not self._is_solved or _is_moderate(instance):
                self._compare(self._with_supports(point, instance), points)

    def _points_of_the_set(self, point: Point, random: np.random.Generator) -> Any:
        """The claimed maximiser, far points in opposite directions, vertices, and inner points."""
        shape = point.shape(self._points.shape)
        directions = random.normal(size=(_DIRECTIONS, *shape))
        claimed = directions[:1]
        if self._direction is not None:
            found = point.over(self._direction, self._indices, len(self._delta.shape)).centre
            claimed = np.broadcast_to(np.nan_to_num(found), (1, *shape))
        sparse = directions * (random.random(directions.shape) < 0.4)
        directions = np.concatenate([claimed, directions, -directions, np.sign(sparse)])
        lists = directions if self._delta.shape else directions[..., None]
        far = farthest(self._delta.args[0], lists, point, self._indices).reshape(directions.shape)
        share = random.random()
        return np.concatenate([far, share * far[1:3] + (1 - share) * far[3:5]])

    def _with_supports(self, point: Point, instance: Instance) -> Point:
        if not self._supports.variables:
            return point
        outcome = solve_program(self._supports, instance)
        if outcome.status != "optimal":
            raise DerivationError("the support function has no finite value here.")
        found: dict[Symbol, Ball] = {s: FLOATS.ball(v, 1e-7) for s, v in outcome.values.items()}
        return point.updated(found)

    def _compare(self, point: Point, points: Any) -> None:
        error = (1e-6 if self._is_solved else 1e-13) * (
            abs(points).max(initial=0) + self._is_solved
        )
        there = point.updated({self._points: Ball(points, error + 0 * points)})
        literal, derived = (there.over(e, self._indices) for e in (self._literal, self._derived))
        tolerance = _TOLERANCE_IF_SOLVED if self._is_solved else _TOLERANCE
        doubt = tolerance * (1 + abs(derived.centre)) + 100 * (literal.radius + derived.radius)
        above = (literal.centre - derived.centre) / doubt
        is_defined = point.over(self._defined, self._indices) == YES
        if np.any(is_defined & (above > 1)):
            raise WrongDerivation(f"a point of its set exceeds the derived value of {self._stated}")
        if self._direction is not None and np.any(is_defined & (above < -1).all(0)):
            raise WrongDerivation(
                f"no point of its set reaches the derived value of {self._stated}"
            )


def _is_moderate(instance: Instance) -> bool:
    sizes = np.concatenate([np.ones(1), *(abs(a).ravel() for a in instance.values.values())])
    sizes = sizes[(sizes > 1e-9) & np.isfinite(sizes)]
    return bool(np.all((sizes < _MODERATE) & (sizes > 1 / _MODERATE)))
