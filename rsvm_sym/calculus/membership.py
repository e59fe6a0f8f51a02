"""What it means to lie in each uncertainty set, as constraints."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.terms import unused_name
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.conditions import Condition, eq
from rsvm_sym.language.constraints import Constraint, constraint
from rsvm_sym.language.expression import Expression, Shape
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.node import distinct, unknown
from rsvm_sym.language.symbols import Index, symbol
from rsvm_sym.language.uncertainty import (
    Box,
    Budget,
    ConvexSet,
    EachRow,
    Ellipsoid,
    Intersection,
    NormBall,
    Polyhedron,
    SetSum,
    SharedBudget,
    UncertaintySet,
    ball,
)


@dataclass
class Auxiliaries:
    """The variables and constraints that a derivation brings in, under names not yet `taken`.

    `minimised` lists the terms that equal a support function only at their least.
    """

    taken: set[str]
    constraints: list[Constraint] = field(default_factory=list)
    minimised: list[Expression] = field(default_factory=list)

    def name(self, wanted: str) -> str:
        name = unused_name(self.taken, wanted)
        self.taken.add(name)
        return name

    def variable(self, wanted: str, indices: Iterable[Index], shape: Shape) -> Expression:
        """A new variable of this shape for each value of the indices."""
        axes = distinct(indices)
        return symbol(self.name(wanted), (*(i.size for i in axes), *shape), "variable")[axes]

    def require(self, wanted: str, condition: Condition) -> None:
        self.constraints.append(constraint(self.name(wanted), condition))


def length_of(v: Expression, order: Expression) -> Expression:
    return norm(v, order) if v.shape else abs(v)


def total_of(array: Expression) -> Expression:
    return sum_over(array) if array.shape else array


def projection(region: UncertaintySet, position: Expression) -> UncertaintySet:
    """The set of one row or entry, for a set that `has_projection`."""
    if isinstance(region, EachRow):
        return region.args[0].subs({region.bound_index: position})
    if isinstance(region, Box):
        return region.map(lambda side: side[position] if side.shape else side)
    return ball(*region.args)


def require_member(region: UncertaintySet, point: Expression, extra: Auxiliaries) -> None:
    """Add constraints, in new variables too, that can be met just if the point is in the set."""
    indices = (*point.free_indices, *region.free_indices)
    conditions: list[Condition] = []
    match region:
        case NormBall():
            conditions = [length_of(point, region.args[0]) <= region.args[1]]
        case Box():
            conditions = [point >= region.args[0], point <= region.args[1]]
        case Polyhedron():
            conditions = [dot(region.args[0], point) <= region.args[1]]
        case Ellipsoid():
            u = extra.variable("u", indices, region.args[0].shape[1:])
            conditions = [eq(point, dot(region.args[0], u)), norm(u) <= region.args[1]]
        case Budget():
            z = extra.variable("z", indices, point.shape)
            conditions = [eq(point, multiply(region.args[1], z)), abs(z) <= 1]
            conditions.append(total_of(abs(z)) <= region.args[0])
        case ConvexSet():
            mix = extra.variable("mix", indices, region.args[0].shape[:1])
            conditions = [eq(point, dot(region.args[0].T, mix)), mix >= 0, sum_over(mix) <= 1]
        case SetSum():
            part = extra.variable("part", indices, point.shape)
            require_member(region.args[0], part, extra)
            require_member(region.args[1], point - part, extra)
        case Intersection():
            for side in region.args:
                require_member(side, point, extra)
        case EachRow() | SharedBudget():
            (i,) = fresh_indices(point.shape[:1], point, region)
            if isinstance(region, EachRow):
                require_member(projection(region, i), point[i], extra)
            else:
                conditions = [sum_over(norm(point[i], region.args[0]), i) <= region.args[1]]
        case _:
            raise unknown(region, "the analysis of membership")
    for condition in conditions:
        extra.require("inside", condition)
