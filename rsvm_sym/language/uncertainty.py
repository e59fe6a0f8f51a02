"""Uncertainty sets, uncertain symbols and worst cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rsvm_sym.errors import ModelError
from rsvm_sym.language.expression import (
    Constant,
    Expression,
    ExpressionLike,
    Size,
    finite,
    scalar,
)
from rsvm_sym.language.indexing import Binder
from rsvm_sym.language.linear import checked_order
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import (
    Declaration,
    Symbol,
    checked_name,
    checked_shape,
    fresh_index,
)


class UncertaintySet(Node):
    """A closed convex set. Sets add with `+`."""

    def __add__(self, other: Any) -> UncertaintySet:
        return SetSum.make((self, _checked_set(other)))


class Ball(UncertaintySet):
    """{δ : ‖δ‖_q ≤ radius}, with `args` = (q, radius)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return ball(*args)


class SetSum(UncertaintySet):
    """{a + b : a in args[0], b in args[1]}."""


class EachRow(Binder, UncertaintySet):
    """The matrices whose row at `bound_index` lies in `args[0]`."""


class Uncertain(Symbol):
    """A symbol that can be any point of the set `args[0]`."""


class WorstCase(Expression):
    """The largest value of `args[0]` over the uncertain symbol `args[1]`."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape


def _checked_set(value: Any) -> UncertaintySet:
    if not isinstance(value, UncertaintySet):
        raise ModelError(f"{value} is not an uncertainty set. Make one, as in rs.ball(2, radius).")
    return value


def ball(q: ExpressionLike, radius: ExpressionLike) -> UncertaintySet:
    """{δ : ‖δ‖_q ≤ radius}. The radius may carry an index."""
    size = finite(scalar(radius, "a radius"))
    if isinstance(size, Constant) and size.value < 0:
        raise ModelError(f"the radius {size} is negative. Use a radius of at least 0.")
    return Ball.make((checked_order(q), size))


def uncertain(name: str, *shape: Size, within: UncertaintySet) -> Uncertain:
    """A perturbation that lies in a set. A matrix has each row in the set."""
    sizes, region = checked_shape(checked_name(name), shape), _checked_set(within)
    if len(sizes) == 2:
        rows = [index for index in region.free_indices if index.size == sizes[0]]
        region = EachRow.make((region, rows[0] if rows else fresh_index(sizes[0], region)))
    return Uncertain.make((region,), (name, sizes, "uncertain", Declaration()))


def worst_case(expr: ExpressionLike, delta: Uncertain) -> Expression:
    """The worst value of `expr` over `delta`."""
    return WorstCase.make((finite(expr), delta))
