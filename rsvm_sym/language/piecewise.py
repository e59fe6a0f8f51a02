"""Absolute values, maxima and definitions by cases."""

from collections.abc import Sequence
from typing import Any

from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import Condition, Truth, as_condition
from rsvm_sym.language.expression import (
    Constant,
    Elementwise,
    Expression,
    ExpressionLike,
    common_shape,
    constant,
    finite,
)
from rsvm_sym.language.indexing import broadcast, fresh_indices, stack
from rsvm_sym.language.linear import Reduction, reduce_over
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.symbols import Index


class Abs(Elementwise):
    """|args[0]|, entry by entry."""

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return absolute(*args)


class Maximum(Elementwise):
    """The largest of `args`, entry by entry. pos(t) is Maximum(0, t); a minimum is negated."""

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return largest(*args)


class MaxOver(Reduction):
    """The largest term. It is undefined when no index meets `where`."""


class Cases(Elementwise):
    """`then` where `condition` holds, else `otherwise`. Only the branch taken must be defined."""

    condition: Condition
    then: Expression
    otherwise: Expression

    def _finish(self) -> None:
        super()._finish()
        self.condition, self.then, self.otherwise = self.args

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return choose(*args)


def absolute(operand: ExpressionLike) -> Expression:
    """The absolute value, entry by entry."""
    value = finite(operand)
    return constant(abs(value.value)) if isinstance(value, Constant) else Abs.make((value,))


def largest(*operands: ExpressionLike) -> Expression:
    """The largest operand, entry by entry."""
    values = [finite(operand) for operand in operands]
    common_shape(values, "take the maximum of")
    numbers = [value.value for value in values if isinstance(value, Constant)]
    return constant(max(numbers)) if len(numbers) == len(values) else Maximum.make(values)


def maximum(expr: ExpressionLike, *others: ExpressionLike, where: Any = None) -> Expression:
    """`max(a[i], i)` over indices, `max(a, b, …)` entry by entry, or `max(v)` of all entries."""
    over_indices = [isinstance(other, Index) for other in others]
    if all(over_indices):
        return reduce_over(MaxOver, expr, others, where)
    if any(over_indices) or where is not None:
        raise ModelError("write either max(a[i], i, where=…) or max(a, b), and nest them for both.")
    return largest(expr, *others)


def minimum(expr: ExpressionLike, *others: ExpressionLike, where: Any = None) -> Expression:
    """The smallest, in each form that `maximum` takes."""
    negated = [other if isinstance(other, Index) else -finite(other) for other in others]
    return -maximum(-finite(expr), *negated, where=where)


def pos(operand: ExpressionLike) -> Expression:
    """max(0, operand), entry by entry."""
    return largest(0, operand)


def choose(condition: Condition, then: ExpressionLike, otherwise: ExpressionLike) -> Expression:
    """One of two expressions."""
    branches = finite(then), finite(otherwise)
    shape = common_shape(branches, "choose between")
    if isinstance(condition, Truth):
        return broadcast(branches[not condition.value], shape)
    return Cases.make((condition, *branches))


def cases(*branches: Any, otherwise: ExpressionLike = None) -> Expression:
    """The value of the first branch that holds: `cases((condition, value), …, default)`.

    A pair may be in either order, and the default may be named `otherwise`.
    """
    if len(branches) in (2, 3) and isinstance(branches[0], Condition):
        branches = (branches[:2], *branches[2:])
    pairs = list(branches)
    if otherwise is None and pairs:
        last = pairs[-1]
        if not isinstance(last, tuple):
            otherwise = pairs.pop()
        elif len(last) == 2 and any(part is True for part in last):
            otherwise = pairs.pop()[last[0] is True]
    if otherwise is None or not all(isinstance(p, tuple) and len(p) == 2 for p in pairs):
        raise ModelError("write rs.cases((condition, value), …, default), ending in a default.")
    result = finite(otherwise)
    for first, second in reversed(pairs):
        swapped = isinstance(second, Condition | bool)
        condition, value = (second, first) if swapped else (first, second)
        result = choose(as_condition(condition), value, result)
    return result


class Sign(Elementwise, Shorthand):
    """1, 0 or −1, entry by entry."""

    def _spelt_out(self) -> Expression:
        indices = fresh_indices(self.shape, self)
        t = self.args[0][indices]
        return stack(choose(t > 0, 1, choose(t < 0, -1, 0)), *indices)


def sign(operand: ExpressionLike) -> Expression:
    """1 above 0, −1 below it and 0 at it, entry by entry."""
    return Sign.make((finite(operand),))
