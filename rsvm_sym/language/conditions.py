"""Conditions: comparisons, their connectives and quantifiers, and subgradients.

A condition is one truth value. A comparison of arrays holds when it holds in every entry, except
≠, which is the negation of =. Where a condition is asserted, it holds for all its free indices.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NoReturn

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.binders import Binder, checked_index
from rsvm_sym.language.expression import (
    ZERO,
    Expression,
    ExpressionLike,
    Shape,
    as_expression,
    common_shape,
    finite,
    scalar,
)
from rsvm_sym.language.indexing import broadcast, subscripts_of
from rsvm_sym.language.node import Node, unknown
from rsvm_sym.language.symbols import SYMMETRIC, Index, Symbol, symbol


class Condition(Node):
    """A statement about symbols."""

    def __and__(self, other: Any) -> Condition:
        return all_of(self, other)

    def __or__(self, other: Any) -> Condition:
        return any_of(self, other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Condition:
        return negation(self)

    def __bool__(self) -> NoReturn:
        raise ModelError(
            f"{self} is symbolic, so Python cannot branch on it. Join conditions with &, | and ~, "
            "each in brackets; write a <= x <= b as two; use rs.max and rs.cases for max and if."
        )


class Truth(Condition):
    """True or false."""

    value: bool

    def _finish(self) -> None:
        (self.value,) = self.attributes


TRUE, FALSE = Truth.make((), (True,)), Truth.make((), (False,))


ConeName = Literal["zero", "nonnegative", "psd"]
# The relations that can be constraints, and the cone in which each puts the gap between its sides.
CONES: dict[str, ConeName] = {">=": "nonnegative", "<=": "nonnegative", "==": "zero"}
CONES |= {">>": "psd", "<<": "psd"}
ENTRYWISE = (">=", "<=", "==", ">", "<", "!=")
# Between symmetric matrices: the gap is positive semidefinite, or for the last two, definite.
LOEWNER = (">>", "<<", "≻", "≺")


class Relation(Condition):
    """`left sign right`. A scalar side broadcasts."""

    sign: str
    left: Expression
    right: Expression
    operand_shape: Shape

    def _finish(self) -> None:
        (self.sign,), (self.left, self.right) = self.attributes, self.args
        self.operand_shape = self.left.shape or self.right.shape

    @property
    def operator(self) -> str:
        """The comparison of each entry. A pass that reads this raises on any other relation."""
        if self.sign not in ENTRYWISE:
            raise unknown(self.sign, "a pass that compares entry by entry")
        return self.sign

    @property
    def is_loewner(self) -> bool:
        return self.sign in LOEWNER

    @property
    def is_strict(self) -> bool:
        return self.sign in ("<", ">", "!=", "≻", "≺")

    @property
    def gap(self) -> Expression:
        """The side that is to be larger less the other; of an equation, left less right."""
        high, low = self.args[:: -1 if self.sign in ("<", "<=", "<<", "≺") else 1]
        return high if low == ZERO else high - low

    def rebuild(self, args: Sequence[Any]) -> Relation:
        return relation(self.sign, *args)


class And(Condition):
    """All of `args` hold."""


class Or(Condition):
    """At least one of `args` holds."""


class Not(Condition):
    """`args[0]` does not hold."""


class ForAll(Binder, Condition):
    """`args[0]` holds for every value of `bound_index`."""


class Subgradient(Condition):
    """`slope` is a subgradient, at `point`, of the function `argument` ↦ `function`."""

    slope: Expression
    function: Expression
    point: Expression
    argument: Symbol

    def _finish(self) -> None:
        self.slope, self.function, self.point = self.args
        mirrored = argument_of_shape(self.point.shape, symmetric=True)
        is_mirrored = len(self.point.shape) > 1 and mirrored in self.function.walk()
        self.argument = mirrored if is_mirrored else argument_of_shape(self.point.shape)


def argument_of_shape(shape: Shape, *, symmetric: bool = False) -> Symbol:
    """The placeholder that stands for the argument in `Subgradient.function`."""
    return symbol("·", shape, "argument", SYMMETRIC if symmetric else None)


def as_condition(value: Any) -> Condition:
    """`value`, which must be a condition."""
    if isinstance(value, Condition):
        return value
    if isinstance(value, bool):
        raise ModelError(
            f"got the Python value {value} where a condition belongs, which is what == and != "
            "give. Write rs.eq(a, b) or rs.ne(a, b)."
        )
    raise ModelError(f"{value} is not a condition. Compare it, with >=, <= or rs.eq.")


def relation(operator: str, left: ExpressionLike, right: ExpressionLike) -> Relation:
    """A comparison."""
    sides = as_expression(left), as_expression(right)
    common_shape(sides, "compare")
    return Relation.make(sides, (operator,))


def eq(a: ExpressionLike, b: ExpressionLike) -> Relation:
    """a = b, in every entry."""
    return relation("==", a, b)


def ne(a: ExpressionLike, b: ExpressionLike) -> Relation:
    """a ≠ b: they differ in at least one entry."""
    return relation("!=", a, b)


def _joined(kind: type[Condition], neutral: Truth, conditions: Sequence[Any]) -> Condition:
    checked = map(as_condition, conditions)
    parts = [p for c in checked for p in (c.args if isinstance(c, kind) else (c,)) if p != neutral]
    return kind.make(parts) if len(parts) > 1 else parts[0] if parts else neutral


def all_of(*conditions: Any) -> Condition:
    """The conjunction."""
    return _joined(And, TRUE, conditions)


def any_of(*conditions: Any) -> Condition:
    """The disjunction."""
    return _joined(Or, FALSE, conditions)


def negation(condition: Condition) -> Condition:
    """The opposite condition."""
    if isinstance(condition, Truth):
        return FALSE if condition.value else TRUE
    return condition.args[0] if isinstance(condition, Not) else Not.make((condition,))


def implies(premise: Any, conclusion: Any) -> Condition:
    """The conclusion holds wherever the premise does."""
    checked = as_condition(premise)
    # A double negation is kept, since a leading `Not` is what marks a premise.
    denied = Not.make((checked,)) if isinstance(checked, Not) else negation(checked)
    return any_of(denied, conclusion)


def forall(condition: Any, *indices: Index, where: Any = None) -> Condition:
    """The condition holds for every value of the indices that meets `where`."""
    body = as_condition(condition) if where is None else implies(where, condition)
    for index in reversed(indices):
        body = ForAll.make((body, checked_index(index, "quantify over")))
    return body


def exists(condition: Any, *indices: Index, where: Any = None) -> Condition:
    """The condition holds for some value of the indices that meets `where`."""
    return negation(forall(negation(as_condition(condition)), *indices, where=where))


def subgradient(g: ExpressionLike, expr: ExpressionLike, v: Expression) -> Subgradient:
    """g is a subgradient of the scalar `expr`, as a function of `v`, at `v`.

    `v` is a symbol, or the whole of what `expr` is applied to, such as w[k] in abs(w[k]).
    """
    value, point = finite(scalar(expr, "the function of a subgradient")), finite(v)
    root = subscripts_of(point)[0]
    is_symmetric = isinstance(root, Symbol) and root.declaration.is_symmetric
    argument = argument_of_shape(point.shape, symmetric=is_symmetric and len(point.shape) > 1)

    def abstracted(node: Node) -> Node:
        if node == point:
            return argument
        return node if node.bound_index in point.free_indices else node.map(abstracted)

    if any(isinstance(part, Subgradient) for part in value.walk()):
        raise ModelError(f"{value} itself mentions a subgradient. State the two separately.")
    if isinstance(point, Symbol):
        return Subgradient.make((broadcast(g, point.shape), value.subs({point: argument}), point))
    function = abstracted(value)
    moving = {root} if isinstance(root, Symbol) else {s for s in root.symbols if s.role != "data"}
    if function == value or moving & set(function.symbols):
        raise ShapeError(
            f"{value} is not a function of {point} alone. Take the subgradient in a whole symbol."
        )
    return Subgradient.make((broadcast(g, point.shape), function, point))
