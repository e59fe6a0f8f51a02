"""The support function σ(d) = max d·δ of each uncertainty set."""

from __future__ import annotations

import math

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.membership import Auxiliaries, length_of, projection, total_of
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.conditions import Condition, all_of, eq
from rsvm_sym.language.expression import Expression, constant
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import dot, dual_exponent, sum_over
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.node import unknown
from rsvm_sym.language.piecewise import choose, largest, maximum, pos
from rsvm_sym.language.signs import is_nonneg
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
    support,
)

INFINITY = constant(math.inf)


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
        case NormBall():
            return simplified(abs(region.args[1]) * length_of(d, dual_exponent(region.args[0])))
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
    if not isinstance(region, Polyhedron | Budget | Intersection):
        raise unknown(region, "the table of support functions")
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
        return total_of(largest(simplified(multiply(lower, d)), simplified(multiply(upper, d))))
    spread = inner_product(half, abs(d)) if half.shape else half * length_of(d, constant(1))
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
        return total * level + total_of(pos(simplified(abs(multiply(deviation, d))) - level))
    share = extra.variable(f"{name}_share", indices, d.shape)
    first = support_function(region.args[0], share, name, extra, scope)
    return first + support_function(region.args[1], d - share, name, extra, scope)


def has_projection(region: UncertaintySet) -> bool:
    return isinstance(region, EachRow | SharedBudget | Box | NormBall)


def is_product(region: UncertaintySet) -> bool:
    """Whether each row or entry can take its own worst value."""
    return isinstance(region, EachRow | Box) or (
        isinstance(region, NormBall) and region.args[0] == INFINITY
    )


def is_hull_of_rows(region: UncertaintySet) -> bool:
    """Whether each extreme point is 0 in all rows or entries but one."""
    return isinstance(region, SharedBudget) or (
        isinstance(region, NormBall) and region.args[0] == constant(1)
    )


def is_symmetric(region: UncertaintySet) -> bool:
    """Whether −δ is in the set whenever δ is."""
    if isinstance(region, Box):
        return likeness(simplified(-region.args[0])) == likeness(simplified(region.args[1]))
    if isinstance(region, SetSum | Intersection | EachRow):
        return all(is_symmetric(part) for part in region.args if isinstance(part, UncertaintySet))
    return isinstance(region, NormBall | Ellipsoid | Budget | SharedBudget)


def own_conditions(region: UncertaintySet) -> list[Condition]:
    """What the parameters of one set must meet. Its parts have conditions of their own."""
    match region:
        case NormBall() | SharedBudget():
            return [region.args[0] >= 1, region.args[1] >= 0]
        case Ellipsoid():
            return [region.args[1] >= 0]
        case Budget():
            return [region.args[0] >= 0, region.args[1] >= 0]
        case Box():
            return [simplified(region.args[1] - region.args[0]) >= 0]
        case Polyhedron() | ConvexSet() | SetSum() | Intersection() | EachRow():
            return []
    raise unknown(region, "the table of support functions")
