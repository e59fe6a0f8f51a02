"""Wrappers that leave a value as it is, and give it a name or side conditions."""

from collections.abc import Sequence
from typing import Any

from rsvm_sym.language.conditions import Condition, forall
from rsvm_sym.language.expression import Constant, Expression, ExpressionLike, finite
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import checked_name


class Annotated(Expression):
    """An expression with the value of `body`."""

    body: Expression

    def _finish(self) -> None:
        self.body = self.args[0]
        self.shape = self.body.shape


class Named(Annotated):
    """`body`, printed as `name` with the body's free indices as subscripts."""

    @property
    def name(self) -> str:
        return self.attributes[0]

    def entry(self, index: Expression) -> Expression | None:
        is_plain = isinstance(index, Constant) or getattr(index, "size", None) == self.shape[0]
        return None if is_plain else self.body[index]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        # Once a symbol is replaced, the name would stand for something else.
        (body,) = args
        same = set(body.symbols) == set(self.symbols)
        same = same and len(body.free_indices) == len(self.free_indices)
        return self.make(args, self.attributes) if same else body


class Provided(Annotated):
    """`body`, defined only where each of `conditions` holds."""

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.args[1:]

    def entry(self, index: Expression) -> Expression:
        return self.make((self.body[index], *self.conditions), self.attributes)


class OfKnownSign(Provided):
    """`body`, whose conditions give each entry the `sign` 1 or −1, or 0 unless it `is_strict`."""

    def _finish(self) -> None:
        super()._finish()
        self.sign, self.is_strict = self.attributes


def define(name: str, expr: ExpressionLike) -> Expression:
    """`expr` under a short name, which derived formulas keep: `define("tau", 1 / (1 + r))`."""
    return Named.make((finite(expr),), (checked_name(name),))


def provided(body: Expression, *conditions: Condition) -> Expression:
    """`body` with side conditions. An index that is free only in a condition ranges over all."""
    closed = distinct(
        forall(condition, *(i for i in condition.free_indices if i not in body.free_indices))
        for condition in conditions
    )
    return Provided.make((body, *closed)) if closed else body


def unannotated(node: Node) -> Any:
    """The same tree without names or side conditions."""
    return unannotated(node.body) if isinstance(node, Annotated) else node.map(unannotated)
