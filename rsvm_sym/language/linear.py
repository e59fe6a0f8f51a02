"""Inner and matrix products, the orders of norms, and sums over an index."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.binders import Binder, checked_index
from rsvm_sym.language.conditions import TRUE, Condition, as_condition, exists
from rsvm_sym.language.expression import (
    Constant,
    Expression,
    ExpressionLike,
    constant,
    describe_shape,
    finite,
    scalar,
)
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.symbols import Index


class Dot(Expression):
    """The sum over the last axis of `left` and the first of `right`: vectors or matrices."""

    left: Expression
    right: Expression

    def _finish(self) -> None:
        self.left, self.right = self.args
        self.shape = self.left.shape[:-1] + self.right.shape[1:]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return dot(*args)

    def entry(self, index: Expression) -> Expression:
        if len(self.left.shape) == 2:
            return dot(self.left[index], self.right)
        return dot(self.left, self.right.T[index])


class DualExponent(Expression):
    """The p with 1/p + 1/q = 1, for q = `args[0]`."""

    may_be_infinite = True

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return dual_exponent(*args)


class Reduction(Binder, Expression):
    """`body` combined, entry by entry, over the values of `bound_index` that meet `where`."""

    body: Expression
    where: Condition

    def _finish(self) -> None:
        self.body, self.where = self.args[:2]
        self.shape = self.body.shape

    def entry(self, index: Expression) -> Expression:
        safe = self.renamed_away_from(index)
        return self.make((safe.body[index], safe.where, safe.bound_index))


class Sum(Reduction):
    """A finite sum. An empty one is 0."""


def dot(left: ExpressionLike, right: ExpressionLike) -> Expression:
    """The inner product of vectors, or the product of a matrix with a vector or a matrix."""
    left, right = finite(left), finite(right)
    ranks_fit = {len(left.shape), len(right.shape)} <= {1, 2}
    if not ranks_fit or left.shape[-1] != right.shape[0]:
        raise ShapeError(
            f"cannot take the dot product of {left}, {describe_shape(left.shape)}, and {right}, "
            f"{describe_shape(right.shape)}. The inner sizes must be equal: index a matrix, "
            "transpose it with .T, or use * for a scalar."
        )
    return Dot.make((left, right))


def checked_order(value: ExpressionLike) -> Expression:
    """The order of a norm, which is at least 1 and does not depend on a variable."""
    if isinstance(value, str):
        raise ModelError(f"the order {value!r} of a norm must be a number from 1, or rs.inf.")
    order = scalar(value, "the order of a norm")
    if isinstance(order, Constant) and order.value < 1:
        raise ModelError(f"the order of a norm must be at least 1 or rs.inf, not {order}.")
    if any(symbol.role in ("variable", "uncertain") for symbol in order.symbols):
        raise ModelError(f"the order {order} of a norm must be data. Declare it by rs.exponent.")
    return order


def dual_exponent(q: ExpressionLike) -> Expression:
    """The p with 1/p + 1/q = 1."""
    order = checked_order(q)
    if isinstance(order, Constant):
        value = order.value
        return constant(1 if value == math.inf else math.inf if value == 1 else value / (value - 1))
    return DualExponent.make((order,))


def reduce_over(
    kind: type[Reduction], operand: ExpressionLike, indices: Sequence[Index], where: Any
) -> Expression:
    """Nested reductions, the first index outermost. With no index, over the operand's entries."""
    body = finite(operand)
    guard = TRUE if where is None else as_condition(where)
    if not indices:
        if not body.shape or where is not None:
            call = "rs.sum(v[i], i)" if kind is Sum else "rs.max(v[i], i) or rs.min(v[i], i)"
            raise ShapeError(f"name the index to run over in {body}, as in {call}.")
        indices = fresh_indices(body.shape, body)
        body = body[indices]
    if len({checked_index(index, "run over") for index in indices}) != len(indices):
        raise ShapeError(f"an index is listed twice in {list(indices)}. Use different indices.")
    for index in reversed(indices):
        body = kind.make((body, guard, index))
        # An empty sum is 0, but an empty maximum is undefined and must be left out further up.
        guard = TRUE if kind is Sum or guard == TRUE else exists(guard, index)
    return body


def sum_over(
    expr: ExpressionLike, *indices: Index, where: Any = None, **options: NoReturn
) -> Expression:
    """The sum of scalars or arrays over the indices that meet `where`, or of an array's entries."""
    for option in options:
        raise ModelError(
            f"rs.sum has no {option}=. Name the index: rs.sum(W[i], i) is numpy's axis=0, and "
            "rs.sum(W[:, k], k) is axis=1."
        )
    return reduce_over(Sum, expr, indices, where)
