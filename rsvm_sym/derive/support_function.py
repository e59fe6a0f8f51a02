"""The support function σ(d) = max d·δ of each uncertainty set, and the set as constraints."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from rsvm_sym.calculus.chain_rule import inner_product
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import likeness, unused_name
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.conditions import Condition, all_of, eq
from rsvm_sym.language.expression import Expression, Shape, constant
from rsvm_sym.language.indexing import broadcast, fresh_indices
from rsvm_sym.language.linear import dot, dual_exponent, norm, sum_over
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import choose, largest, maximum, pos
from rsvm_sym.language.program import Constraint, constraint
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.symbols import Index, symbol
from rsvm_sym.language.uncertainty import (
    Ball,
    Box,
    Budget,
    ConvexSet,
    EachRow,
    Ellipsoid,
    Intersection,
    Polyhedron,
    SetSum,
    SharedBudget,
    UncertaintySet,
    ball,
    support,
)

INFINITY = constant(math.inf)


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


def _length(v: Expression, order: Expression) -> Expression:
    return norm(v, order) if v.shape else abs(v)


def _total(array: Expression) -> Expression:
    return sum_over(array) if array.shape else array


def support_function(
    region: UncertaintySet, d: Expression, name: str, extra: Auxiliaries | None, scope: Scope
) -> Expression:
    """σ(d) for the set of the symbol `name`.

    Where it has no closed form it is the least value of the result over new variables, subject to
    new constraints, which go into `extra`.
    """
    d = simplified(d)
    # A radius that is not declared non-negative keeps its bars, so that convexity shows.
    match region:
        case Ball():
            return simplified(abs(region.args[1]) * _length(d, dual_exponent(region.args[0])))
        case Box():
            return _of_box(region.args[0], region.args[1], d)
        case Ellipsoid():
            return simplified(abs(region.args[1]) * norm(dot(region.args[0].T, d)))
        case ConvexSet():
            return support(region, d)
        case SetSum():
            first, second = (support_function(part, d, name, extra, scope) for part in region.args)
            return first + second
        case EachRow() | SharedBudget():
            inside, (i,) = scope.over_entries(d.shape[:1], d, region)
            row = support_function(projection(region, i), d[i], name, extra, inside)
            return simplified(sum_over(row, i) if isinstance(region, EachRow) else maximum(row, i))
    if extra is None or any(s.role == "uncertain" for s in d.symbols):
        raise DerivationError(
            f"the worst case over {region} has no closed form. It can stand only in a problem, "
            "where a smaller value is better, and not multiplied by another uncertain symbol."
        )
    value = _by_duality(region, d, name, extra, scope)
    extra.minimised.append(value)
    return value


def _of_box(lower: Expression, upper: Expression, d: Expression) -> Expression:
    centre, half = simplified((lower + upper) / 2), simplified((upper - lower) / 2)
    if not is_nonneg(half):
        return _total(largest(simplified(multiply(lower, d)), simplified(multiply(upper, d))))
    spread = inner_product(half, abs(d)) if half.shape else half * _length(d, constant(1))
    return simplified(inner_product(broadcast(centre, d.shape), d) + spread)


def _by_duality(
    region: UncertaintySet, d: Expression, name: str, extra: Auxiliaries, scope: Scope
) -> Expression:
    if isinstance(region, Polyhedron):
        # A term that a sum leaves out must not be constrained.
        d = choose(all_of(*(guard for _, guard in scope.frames)), d, 0)
    indices = (*d.free_indices, *region.free_indices)
    if isinstance(region, Polyhedron):
        matrix, limits = region.args
        price = extra.variable(f"{name}_price", indices, limits.shape)
        extra.require(f"{name}_price_sign", price >= 0)
        extra.require(f"{name}_balance", eq(dot(matrix.T, price), d))
        return dot(limits, price)
    if isinstance(region, Budget):
        total, deviation = region.args
        level = extra.variable(f"{name}_level", indices, ())
        extra.require(f"{name}_level_sign", level >= 0)
        return total * level + _total(pos(simplified(abs(multiply(deviation, d))) - level))
    share = extra.variable(f"{name}_share", indices, d.shape)
    first = support_function(region.args[0], share, name, extra, scope)
    return first + support_function(region.args[1], d - share, name, extra, scope)


def projection(region: UncertaintySet, position: Expression) -> UncertaintySet:
    """The set of one row or entry, for a set that `has_projection`."""
    if isinstance(region, EachRow):
        return region.args[0].subs({region.bound_index: position})
    if isinstance(region, Box):
        return region.map(lambda side: side[position] if side.shape else side)
    return ball(*region.args)


def has_projection(region: UncertaintySet) -> bool:
    return isinstance(region, EachRow | SharedBudget | Box | Ball)


def is_product(region: UncertaintySet) -> bool:
    """Whether each row or entry can take its own worst value."""
    return isinstance(region, EachRow | Box) or (
        isinstance(region, Ball) and region.args[0] == INFINITY
    )


def is_hull_of_rows(region: UncertaintySet) -> bool:
    """Whether each extreme point is 0 in all rows or entries but one."""
    return isinstance(region, SharedBudget) or (
        isinstance(region, Ball) and region.args[0] == constant(1)
    )


def is_symmetric(region: UncertaintySet) -> bool:
    """Whether −δ is in the set whenever δ is."""
    if isinstance(region, Box):
        return likeness(simplified(-region.args[0])) == likeness(simplified(region.args[1]))
    if isinstance(region, SetSum | Intersection | EachRow):
        return all(is_symmetric(part) for part in region.args if isinstance(part, UncertaintySet))
    return isinstance(region, Ball | Ellipsoid | Budget | SharedBudget)


def own_conditions(region: Node) -> list[Condition]:
    """What the parameters of one set must meet. Its parts have conditions of their own."""
    match region:
        case Ball() | SharedBudget():
            return [region.args[0] >= 1, region.args[1] >= 0]
        case Ellipsoid():
            return [region.args[1] >= 0]
        case Budget():
            return [region.args[0] >= 0, region.args[1] >= 0]
        case Box():
            return [simplified(region.args[1] - region.args[0]) >= 0]
    return []


def require_member(region: UncertaintySet, point: Expression, extra: Auxiliaries) -> None:
    """Add constraints, in new variables too, that can be met just if the point is in the set."""
    indices = (*point.free_indices, *region.free_indices)
    conditions: list[Condition] = []
    match region:
        case Ball():
            conditions = [_length(point, region.args[0]) <= region.args[1]]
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
            conditions.append(_total(abs(z)) <= region.args[0])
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
        case _:
            (i,) = fresh_indices(point.shape[:1], point, region)
            if isinstance(region, EachRow):
                require_member(projection(region, i), point[i], extra)
            else:
                conditions = [sum_over(norm(point[i], region.args[0]), i) <= region.args[1]]
    for condition in conditions:
        extra.require("inside", condition)
