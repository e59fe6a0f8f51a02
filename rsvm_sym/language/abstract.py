"""A convex function or a convex set of which nothing else is known.

Derivations and proofs use only the stated properties. Numbers come from `concrete()`, a family
of such functions over ordinary data, from which tests draw.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from rsvm_sym.language.expression import Expression, ExpressionLike, Size, finite
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.linear import dot
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import maximum, pos
from rsvm_sym.language.symbols import checked_name, data, dims


class Abstract(Expression):
    """An unknown function at the vector `operand`. Its `name` and `tables` say which function.

    Of kind "convex", it is finite and convex. Of kind "support", it is the support function of a
    compact convex set that contains 0: convex, positively homogeneous and not negative.
    """

    name: str
    kind: Literal["convex", "support"]
    operand: Expression
    tables: tuple[Expression, ...]

    def _finish(self) -> None:
        self.name, self.kind = self.attributes
        self.operand, self.tables = self.args[0], self.args[1:]

    def concrete(self) -> Expression:
        """max(slopes·v + offsets) + curvature·‖v‖², or the support of the hull of 0 and points."""
        if self.kind == "support":
            return pos(maximum(dot(self.tables[0], self.operand)))
        slopes, offsets, curvature = self.tables
        pieces = dot(slopes, self.operand) + offsets
        return maximum(pieces) + curvature * dot(self.operand, self.operand)


def concretised(node: Node) -> Any:
    """The tree with each abstract function replaced by its concrete family."""
    inner = node.map(concretised)
    return inner.concrete() if isinstance(inner, Abstract) else inner


@dataclass(frozen=True)
class ConvexFunction:
    """Call it on a vector."""

    name: str
    tables: tuple[Expression, ...]

    def __call__(self, operand: ExpressionLike) -> Expression:
        vector = broadcast(finite(operand), self.tables[0].shape[1:])
        return Abstract.make((vector, *self.tables), (self.name, "convex"))


def convex_function(name: str, size: Size) -> ConvexFunction:
    """Any finite convex function of a vector of this size."""
    (pieces,) = dims(f"{checked_name(name)}_pieces")
    tables = (
        data(f"{name}_slopes", pieces, size),
        data(f"{name}_offsets", pieces),
        data(f"{name}_curvature", nonneg=True),
    )
    return ConvexFunction(name, tables)
