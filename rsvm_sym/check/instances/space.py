"""The instances that a claim ranges over, and the premises that are met by construction."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from rsvm_sym.calculus.terms import unbroadcast
from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.normalising import normalised
from rsvm_sym.check.instances.pins import Pins
from rsvm_sym.check.instances.structures import Structure, structures_among
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.domain import declared_conditions
from rsvm_sym.language.expression import Constant
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import programs_in
from rsvm_sym.language.sizes import Dim, dims_of
from rsvm_sym.language.symbols import Index, Symbol, sizes_in
from rsvm_sym.numbers.balls import RATIONALS
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Equations, Values, roundings
from rsvm_sym.numbers.matrix_functions import mirrored
from rsvm_sym.numbers.point import NO, YES, Point

LARGEST_SIZE = 64
MAX_ENTRIES = 20_000
# Each step of least squares costs the cube of the number of unknowns.
_MOST_SETTLED = 600
_LARGEST_USUAL = 12


class Space:
    """Exact values for `symbols`, at all sizes. `premises` are the lowered ones on them alone."""

    def __init__(
        self, symbols: Sequence[Symbol], nodes: Sequence[Node], premises: Sequence[Condition]
    ) -> None:
        self.symbols = tuple(symbols)
        self.sizes = sizes_in(*symbols, *nodes, *premises)
        self.is_solved = False
        self._last: tuple[Instance, Point] | None = None
        self._credit = 30  # settling is slow, so it is given up on premises that it never meets
        self._nodes = (*premises, *nodes)
        self.premises = tuple(
            c for c in premises if set(c.symbols) <= set(symbols) and not programs_in(c)
        )
        self._parts = [part for c in self.premises for part in residuals(c)]
        on_sizes = (p.condition for p in self._parts if not p.condition.symbols)
        self._on_sizes = {condition: sizes_in(condition) for condition in on_sizes}
        self.pins = Pins(self.premises)
        self._labels = [s for s in symbols if s.declaration.classes]

    @cached_property
    def constants(self) -> tuple[Fraction, ...]:
        """The numbers that the claim mentions, at which its truth may well change."""
        found: Iterator[Any] = (
            p.value for n in self._nodes for p in n.walk() if isinstance(p, Constant)
        )
        return tuple(sorted({abs(Fraction(v)) for v in found if abs(v) < 10**100} - {0, 1}))

    @cached_property
    def has_an_order(self) -> bool:
        """Whether the claim reads where on its axis an entry stands."""
        parts = (part for node in self._nodes for part in node.walk())
        return any(
            isinstance(p, Plus | Times | Power | Relation | Lookup)
            and any(isinstance(arg, Index) for arg in p.args)
            for p in parts
        )

    @cached_property
    def ends(self) -> list[tuple[Symbol, Fraction]]:
        """Each number that a declaration or a premise sets as a bound on a continuous symbol."""
        found = [(s, bound) for s in self.continuous for _, bound in s.declaration.limits]
        for symbol, operator, bound in self.pins.whole:
            number = unbroadcast(bound)
            is_finite = isinstance(number, Constant) and not number.may_be_infinite
            if is_finite and operator != "==" and symbol in self.continuous:
                found.append((symbol, Fraction(number.value)))
        return found

    @cached_property
    def structures(self) -> list[Structure]:
        return structures_among(self.symbols, self.matrices)

    def is_uninformative(self, instance: Instance) -> bool:
        return any(structure.is_uninformative(instance) for structure in self.structures)

    @cached_property
    def matrices(self) -> tuple[Symbol, ...]:
        return tuple(
            s
            for s in self.symbols
            if len(s.shape) == 2 and s.role == "data" and not s.declaration.is_symmetric
            if not s.declaration.is_discrete
        )

    @cached_property
    def movable(self) -> tuple[Symbol, ...]:
        """The symbols of equations among the premises that can vary continuously."""
        equations = [p.value for p in self._parts if p.operator == "=="]
        return tuple(s for s in self._constrained if any(s in e.symbols for e in equations))

    @cached_property
    def real(self) -> tuple[Symbol, ...]:
        """The symbols whose entries are real numbers, semidefinite matrices too."""
        return tuple(
            s for s in self.symbols if not (s.declaration.is_discrete or s.may_be_infinite)
        )

    @cached_property
    def continuous(self) -> tuple[Symbol, ...]:
        """The symbols whose entries can each move a little, on their own or with their mirrors."""
        return tuple(s for s in self.real if not s.declaration.psd)

    @cached_property
    def _constrained(self) -> tuple[Symbol, ...]:
        mentioned = distinct(s for c in self.premises for s in c.symbols)
        return tuple(s for s in mentioned if s in self.continuous)

    @cached_property
    def equations(self) -> Equations:
        declared = [c for s in self._constrained for c in declared_conditions(s, s.declaration)]
        return Equations((*self.premises, *declared), self._constrained)

    @cached_property
    def _axes(self) -> set[tuple[Any, ...]]:
        parts = (part for node in (*self._nodes, *self.symbols) for part in node.walk())
        found = {(*(i.size for i in p.free_indices), *getattr(p, "shape", ())) for p in parts}
        return found | {(*s.shape, s.shape[-1]) for s in self._symmetric}

    @cached_property
    def _symmetric(self) -> tuple[Symbol, ...]:
        mentioned = distinct(s for node in (*self._nodes, *self.symbols) for s in node.symbols)
        return tuple(s for s in mentioned if s.declaration.is_symmetric)

    def is_side_of_a_matrix(self, size: Dim) -> bool:
        """Whether a symmetric matrix has this size, and no other array has it for its rows."""
        is_rows = any(matrix.shape[0] == size for matrix in self.matrices)
        return not is_rows and any(size in dims_of(s.shape[-1]) for s in self._symmetric)

    def work(self, sizes: dict[Dim, int]) -> int:
        """About the most numbers that one step of drawing or evaluating handles."""
        shape = Instance(defaultdict(lambda: 1, sizes), {}).shape
        rounds = max(sizes.values(), default=1) if self.pins.has_recurrences else 1
        return rounds * max((math.prod(shape(axes)) for axes in self._axes), default=1)

    def fitted_sizes(self, wanted: dict[Dim, int]) -> dict[Dim, int]:
        """The wanted sizes, moved as little as it takes to meet the premises on sizes."""
        sizes = dict(wanted)
        for condition, own in self._on_sizes.items():
            changes = (
                {**sizes, size: value}
                for step in range(LARGEST_SIZE)
                for size, side in itertools.product(own, (1, -1))
                if 1 <= (value := sizes[size] + side * step) <= LARGEST_SIZE
            )
            sizes = next((s for s in changes if _holds(condition, tuple(s.items()))), sizes)
        return sizes

    def contains(self, instance: Instance) -> bool:
        return self.is_declared(instance) and self.admits(instance)

    def admits(self, instance: Instance) -> bool:
        """Whether the premises may hold."""
        return not self.premises or self.point(instance).decides(*self.premises) != NO

    def point(self, instance: Instance) -> Point:
        """The instance in floats. The last one is kept, with all that was worked out there."""
        if self._last is None or self._last[0] is not instance:
            self._last = instance, Point.of(instance, rigorous=False)
        return self._last[1]

    def pinned(self, instance: Instance) -> Instance:
        """The instance with each pinned symbol moved to its side of the bound."""
        matrices = (s for s in self.symbols if s.declaration.symmetric)
        if symmetric := {s: mirrored(instance.values[s]) for s in matrices}:
            instance = instance.extended(symmetric)
        if max(instance.sizes.values(), default=0) > _LARGEST_USUAL:
            # Least squares seldom finds long arrays that are exact, and it flattens their shape.
            instance = normalised(self.premises, instance)
        return self.pins.met(instance)

    def settled(self, instance: Instance) -> Instance | None:
        """A nearby instance that meets the premises, with round numbers if there is one."""
        unknowns = sum(instance.values[symbol].size for symbol in self._constrained)
        if not 0 < unknowns <= _MOST_SETTLED or self._credit <= 0:
            return None
        self._credit -= 1
        found = self.equations.solve(Point.of(instance, rigorous=False))
        candidate = next(self.rounded(instance, found), None) if found else None
        self._credit += 10 * (candidate is not None)
        return candidate

    def rounded(self, instance: Instance, values: Values) -> Iterator[Instance]:
        """The instance with these values as fractions that meet the premises, roundest first."""
        exact = Point.of(instance, rigorous=True)
        moving = {s: values[s] for s in self.equations.unknowns}
        others = {s: value for s, value in values.items() if s not in moving}
        for rest in roundings(others) if others else [{}]:
            exact = exact.updated({s: RATIONALS.ball(value) for s, value in rest.items()})
            for found in self.equations.roundings(exact, moving, finest=True) if moving else [{}]:
                candidate = self.pins.stepped(instance.extended(rest | found))
                point = Point.of(candidate, rigorous=False)
                if point.decides(*self.premises) == YES and self.is_declared(candidate):
                    yield candidate

    def is_declared(self, instance: Instance) -> bool:
        values = instance.values
        return self.has_its_classes(instance) and all(
            meets_declaration(s, values[s]) for s in self.symbols
        )

    def has_its_classes(self, instance: Instance) -> bool:
        """Whether each label is below the number of classes."""
        return all(
            (instance.values[s] < instance.size(s.declaration.classes or 0)).all()
            for s in self._labels
        )


@lru_cache(maxsize=4096)
def _holds(condition: Condition, sizes: tuple[tuple[Dim, int], ...]) -> bool:
    return Point.of(Instance(dict(sizes), {}), rigorous=False).decides(condition) == YES
