"""Which variable of a written problem is which of a derived one, up to sign, scale and shift."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.language.arithmetic import add, multiply, power
from rsvm_sym.language.expression import ONE, ZERO, Expression, constant
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import FLOATS, Ball
from rsvm_sym.numbers.elementary import lowered, needs
from rsvm_sym.numbers.point import Point
from rsvm_sym.prove.differences.probes import UNEVALUABLE, Probes, drawn, moved, room
from rsvm_sym.prove.differences.terms import expanded_terms

_MOST_ORDERS, _MOST_PAIRINGS, _MOST_CHANGES = 5000, 24, 300
_PAIRS_OF_POINTS = 3
# An equal objective counts for this many equal terms or constraints.
_WHOLE_OBJECTIVE = 3


class _Change(NamedTuple):
    """A variable v stands as `scale`·v + `shift`."""

    scale: Expression = ONE
    shift: Expression = ZERO


_Map = Mapping[Symbol, tuple[Symbol, _Change]]


@dataclass(frozen=True)
class Matching:
    """With `renaming` put into the derived problem, the `twins` are the same constraint.

    Each pair of twins has the derived name first.
    """

    renaming: Mapping[Symbol, Expression]
    twins: tuple[tuple[str, str], ...]
    has_equal_objectives: bool


def pairings(ours: Sequence[Symbol], theirs: Sequence[Symbol]) -> Iterator[dict[Symbol, Symbol]]:
    """Ways to give each of `ours` its own one of `theirs`, of its shape. Names are kept first."""

    def alike(u: Symbol) -> list[Symbol]:
        return sorted((v for v in theirs if v.shape == u.shape), key=lambda v: v.name != u.name)

    orders = (o for o in islice(product(*map(alike, ours)), _MOST_ORDERS) if len(set(o)) == len(o))
    return (dict(zip(ours, order, strict=True)) for order in islice(orders, _MOST_PAIRINGS))


def matching(derived: Program, written: Program, probes: Probes) -> Matching | None:
    """The change of variables under which most parts agree. None if too few do to trust it."""
    if len(derived.variables) != len(written.variables):
        return None
    with suppress(*UNEVALUABLE), np.errstate(all="ignore"):
        maps: list[_Map] = [
            {u: (v, _Change()) for u, v in pairing.items()}
            for pairing in pairings(derived.variables, written.variables)
        ]
        if maps and (points := _varied(probes, written)):
            return _Comparison(derived, written, points).search(maps)
    return None


def _varied(probes: Probes, written: Program) -> list[Point]:
    """Points with the same data, in the problem's domain. Each comes with its mirror image."""
    random, domain, points = np.random.default_rng(1), needs(*written.parts), []
    for base in probes.points[:1] * _PAIRS_OF_POINTS:
        values = {v: drawn(v, base.instance, random) for v in written.variables}
        for sign in (1, -1):
            start = base.updated({v: FLOATS.ball(sign * a) for v, a in values.items()})
            points.append(moved(start, domain, written.variables))
    inside = [point for point in points if point]
    return inside if len(inside) >= _PAIRS_OF_POINTS else []


def _agree(a: Any, b: Any) -> Any:
    """Whether two tables, with a column for each point, are equal in each row."""
    return (abs(a - b) < 1e-7 * (abs(a) + abs(b)) + 1e-12).all(-1)


def _direction(table: Any) -> Any:
    return table / (np.linalg.norm(table, axis=-1, keepdims=True) + 1e-300)


class _Comparison:
    """Many changes of variables are tried at once, as one batch of points."""

    def __init__(self, derived: Program, written: Program, points: Sequence[Point]) -> None:
        self._derived, self._written, self._base = derived, written, points[0]
        self._values = {v: np.stack([p[v].floats() for p in points]) for v in written.variables}
        self._count = len(points)
        self._theirs = self._tables(written, self._values, 1)

    def _tables(self, program: Program, values: Mapping[Symbol, Any], rows: int) -> list[list[Any]]:
        """The values of the objective, of its terms in the variables, and of each constraint."""
        there = self._base.updated({v: Ball(a, 0 * a) for v, a in values.items()})
        terms = [t for t in expanded_terms(program.objective) if set(t.symbols) & set(values)]
        groups = [program.objective], terms, [room(c.relation) for c in program.constraints]
        size = rows * self._count
        return [
            [np.broadcast_to(there[lowered(e)].centre, size).reshape(rows, -1) for e in group]
            for group in groups
        ]

    def _agreements(self, maps: Sequence[_Map]) -> tuple[Any, Any, Any]:
        """For each map: whether the objectives agree, how many terms do, and which constraints."""

        def image(v: Symbol, change: _Change) -> Any:
            scale, shift = (self._base[part].floats() for part in change)
            return scale * self._values[v] + shift

        values = {u: np.concatenate([image(*m[u]) for m in maps]) for u in self._derived.variables}
        (objective,), terms, rooms = self._tables(self._derived, values, len(maps))
        (written,), their_terms, their_rooms = self._theirs
        shared = np.zeros(len(maps))
        for term in terms:
            shared += np.any([_agree(term, other) for other in their_terms], axis=0)
        twins = np.zeros((len(maps), len(rooms), len(their_rooms)), dtype=bool)
        for a, b in np.ndindex(twins.shape[1:]):
            twins[:, a, b] = _agree(_direction(rooms[a]), _direction(their_rooms[b]))
        return _agree(objective, written), shared, twins

    def _best(self, maps: Sequence[_Map]) -> _Map:
        """The first of those under which most agrees."""
        equal, shared, twins = self._agreements(maps)
        whole = shared.max() + _WHOLE_OBJECTIVE
        return maps[int((np.where(equal, whole, shared) + twins.any(2).sum(1)).argmax())]

    def _changes(self, shape: tuple[Any, ...]) -> list[_Change]:
        """Those that suit a variable of this shape, the plainest first."""
        data = distinct((*self._written.data, *self._derived.data))
        data = tuple(s for s in data if s.shape in ((), shape) and not s.may_be_infinite)
        weights = [s for s in data if not s.shape or s.declaration.strict or s.declaration.values]
        factors: list[Expression] = [*weights, *self._written.sizes]
        scales: list[Expression] = [ONE, constant(2), constant(Fraction(1, 2)), *factors]
        scales += [power(factor, -1) for factor in factors]
        scales += [multiply(2, s) for s in factors] + [power(multiply(2, s), -1) for s in factors]
        scales = [signed for scale in scales for signed in (scale, -scale)]
        changes = [_Change(scale) for scale in scales]
        for scale, shift in product(scales, (*data, ONE)):
            shifts = distinct((shift, -shift, multiply(scale, shift), -multiply(scale, shift)))
            changes += [_Change(scale, s) for s in shifts]
            if len(changes) > _MOST_CHANGES:
                break
        return changes

    def search(self, maps: Sequence[_Map]) -> Matching | None:
        """From the best pairing, change all variables alike, and then each on its own."""
        scalings = [c for c in self._changes(()) if c.shift == ZERO]
        best = self._best([{u: (m[u][0], c) for u in m} for c in scalings for m in maps])
        for u in self._derived.variables:
            options = ({**best, u: (best[u][0], c)} for c in self._changes(u.shape))
            best = self._best([best, *options])
        (equal,), (shared,), (twins,) = self._agreements([best])
        if not (equal or shared or (twins.any(0).all() and twins.any(1).all())):
            return None
        ours, theirs = self._derived.constraints, self._written.constraints
        return Matching(
            {u: add(multiply(c.scale, v), c.shift) for u, (v, c) in best.items()},
            tuple((ours[a].name, theirs[b].name) for a, b in np.argwhere(twins)),
            bool(equal),
        )
