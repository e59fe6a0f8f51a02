"""A convex function or a convex set of which nothing else is known.

Derivations and proofs use only the stated properties. Numbers come from `concrete()`, a family
of such functions over ordinary data, from which tests draw.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from rsvm_sym.errors import ModelError
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import maximum, pos
from rsvm_sym.language.symbols import NONNEGATIVE

Kind = Literal["convex", "strongly convex", "smooth", "support"]
# How many of the tables, at their end, say which class the function is of.
_PARAMETERS = {"convex": 0, "support": 0, "strongly convex": 1, "smooth": 2}


class OfAClass(Expression):
    """An unknown function, or its gradient, at the vector `operand`.

    Its `name` and `tables` say which function. Of kind "support", it is the support function of a
    compact convex set that contains 0: convex, positively homogeneous and not negative. Of any
    other, it is finite and convex. The `parameters` are μ if it is "strongly convex", and μ and L
    if it is "smooth": f − μ‖·‖²/2 is convex, and the gradient is L-Lipschitz.
    """

    name: str
    kind: Kind
    operand: Expression
    tables: tuple[Expression, ...]
    parameters: tuple[Expression, ...]

    def _finish(self) -> None:
        self.name, self.kind, self.is_abstract = *self.attributes[:2], True
        self.operand, self.tables = self.args[0], self.args[1:]
        self.parameters = self.tables[len(self.tables) - _PARAMETERS[self.kind] :]

    @property
    def class_conditions(self) -> list[Condition]:
        """0 ≤ μ ≤ L, without which there is no such function."""
        bounds = zip((ZERO, *self.parameters), self.parameters, strict=False)
        found = [high >= low for low, high in bounds if high != ZERO or low != ZERO]
        # A curvature or a width is declared nonneg, but something else may have been put there.
        signed = self.tables[2:3]
        return found + [t >= 0 for t in signed if getattr(t, "declaration", None) != NONNEGATIVE]

    def _smooth_part(self, v: Expression) -> tuple[Expression, Expression]:
        """c and Av + b, such that c·Σ huber(Av + b) is (L − μ)-smooth.

        The largest eigenvalue of AAᵀ is at most the largest sum of magnitudes in a row of it.
        """
        slopes, offsets, *_, modulus, smoothness = self.tables
        (row,) = fresh_indices(offsets.shape, self)
        bound = maximum(sum_over(abs(dot(slopes, slopes[row]))), row)
        return pos(smoothness - modulus) / (2 * maximum(bound, 1)), dot(slopes, v) + offsets


class Abstract(OfAClass):
    """The function's value."""

    def concrete(self) -> Expression:
        """A member of the class. The smooth ones include linear, quadratic and Huber functions."""
        v = self.operand
        if self.kind == "support":
            return pos(maximum(dot(self.tables[0], v)))
        if self.kind == "smooth":
            (weight, rows), (width, tilt, level) = self._smooth_part(v), self.tables[2:5]
            rest = weight * sum_over(self.attributes[2](rows, width)) + dot(tilt, v) + level
        else:
            slopes, offsets, curvature = self.tables[:3]
            rest = maximum(dot(slopes, v) + offsets) + curvature * dot(v, v)
        is_strong = self.parameters and self.parameters[0] != ZERO
        return rest + pos(self.parameters[0]) * dot(v, v) / 2 if is_strong else rest

    @property
    def gradient(self) -> AbstractGradient:
        return AbstractGradient.make(self.args, self.attributes)


class AbstractGradient(OfAClass):
    """The gradient of a smooth function."""

    def _finish(self) -> None:
        super()._finish()
        self.shape = self.operand.shape

    def concrete(self) -> Expression:
        (weight, rows), (width, tilt) = self._smooth_part(self.operand), self.tables[2:4]
        slope = self.attributes[2].derivative(rows, width)
        return weight * dot(slope, self.tables[0]) + tilt + pos(self.parameters[0]) * self.operand


def concretised(node: Node) -> Any:
    """The tree with each abstract function replaced by its concrete family."""
    if not node.is_abstract:
        return node
    inner = node.map(concretised)
    if isinstance(inner, Abstract | AbstractGradient):
        return provided(inner.concrete(), *inner.class_conditions)
    return inner


def require_one_class_each(nodes: Iterable[Node]) -> None:
    """Refuse a function that is of one class here and of another there, as it would be two."""
    classes: dict[str, Any] = {}
    for f in (part for node in nodes for part in node.walk() if isinstance(part, OfAClass)):
        own = f.kind, f.parameters
        if f.kind != "support" and classes.setdefault(f.name, own) != own:
            raise ModelError(
                f"the function {f.name} is of two classes in this claim, by two declarations, or "
                "by a substitution or a map that changes its smooth= or strongly_convex=. Declare "
                "it once, with data of its own for those, or give the other function another name."
            )
