"""Taking entries of arrays, and building arrays from entries."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rsvm_sym.language.conditions import Condition

import numbers
from collections.abc import Sequence
from typing import Any

from rsvm_sym.errors import ShapeError
from rsvm_sym.language.binders import Binder, checked_index
from rsvm_sym.language.expression import (
    ONE,
    Constant,
    Expression,
    ExpressionLike,
    Shape,
    Size,
    as_expression,
    describe_shape,
    finite,
)
from rsvm_sym.language.node import Node
from rsvm_sym.language.positions import bounds_to_keep, form_of_position, is_ever_inside
from rsvm_sym.language.sizes import (
    Dim,
    Extent,
    LinearForm,
    combined,
    form_of_size,
    linear_form,
    size_of_form,
    written,
)
from rsvm_sym.language.symbols import Index, fresh_index


class Entry(Expression):
    """`base` at `index` of its first axis; x[i, k] is x[i][k]. The index may be a `Constant`."""

    base: Expression
    index: Expression
    is_subscripted = True

    def _finish(self) -> None:
        self.base, self.index = self.args
        self.shape = self.base.shape[1:]
        self.may_be_infinite = self.base.may_be_infinite

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return _at(*args)

    def entry(self, index: Expression) -> Expression | None:

        return self.base.args[0][index][self.index] if isinstance(self.base, Transpose) else None


class Lookup(Expression):
    """`base` at a `position` of its first axis that is neither an index of that size nor a number.

    Off the axis it is undefined, or 0 if it `is_padded`, as only derived formulas are. One that is
    not padded can be off the axis only if its position is fixed, and the axis is too short.
    """

    base: Expression
    position: Expression
    is_subscripted = True

    def _finish(self) -> None:
        (self.base, self.position), (self.is_padded,) = self.args, self.attributes
        self.shape = self.base.shape[1:]
        self.may_be_infinite = self.base.may_be_infinite

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return (padded if self.is_padded else _at)(*args)

    @property
    def bounds_to_keep(self) -> list[Condition]:
        return bounds_to_keep(linear_form(self.position) or {}, self.base.shape[0])


class Transpose(Expression):
    """The transpose of the matrix `args[0]`."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape[::-1]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return transpose(*args)


def transpose(matrix: Expression) -> Expression:
    """The transpose of a matrix. A vector or a scalar is its own."""
    if len(matrix.shape) > 2:
        raise ShapeError(f"{matrix} has more than two axes. Index it before transposing it.")
    if len(matrix.shape) < 2:
        return matrix
    return matrix.args[0] if isinstance(matrix, Transpose) else Transpose.make((finite(matrix),))


class Stack(Binder, Expression):
    """The array whose entry at `bound_index` is `body`."""

    body: Expression

    def _finish(self) -> None:
        self.body = self.args[0]
        self.shape = (self.bound_index.size, *self.body.shape)
        self.may_be_infinite = self.body.may_be_infinite

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return stack(*args)

    def entry(self, index: Expression) -> Expression:
        return self.body.subs({self.bound_index: index})


def stack(body: ExpressionLike, *indices: Index) -> Expression:
    """The array with one axis for each index, whose entry there is `body`."""
    array = as_expression(body)
    for index in reversed(indices):
        checked_index(index, "stack over")
        match array:
            case Entry(base=base) if array.index == index and index not in base.free_indices:
                array = base
            case _:
                array = Stack.make((array, index))
    return array


def broadcast(value: ExpressionLike, shape: Shape) -> Expression:
    """`value` if it has this shape, or the array that repeats a scalar."""
    array = as_expression(value)
    if array.shape == shape:
        return array
    if array.shape:
        raise ShapeError(
            f"{array} is {describe_shape(array.shape)}, where {describe_shape(shape)} is needed."
        )
    return stack(array, *fresh_indices(shape, array))


def fresh_indices(shape: Shape, *avoiding: Node) -> tuple[Index, ...]:
    """One new index for each axis."""
    indices: list[Index] = []
    for size in shape:
        indices.append(fresh_index(size, *avoiding, *indices))
    return tuple(indices)


def outer(left: ExpressionLike, right: ExpressionLike) -> Expression:
    """The matrix of left[i]·right[k]."""
    left, right = finite(left), finite(right)
    if len(left.shape) != 1 or len(right.shape) != 1:
        raise ShapeError(f"rs.outer takes two vectors, not {left} and {right}. Index a matrix.")
    row = fresh_index(left.shape[0], left, right)
    return stack(left[row] * right, row)


def subscript(array: Expression, key: Any) -> Expression:
    """array[key], where each part of the key is a position or a slice."""
    parts = key if isinstance(key, tuple) else (key,)
    if len(parts) > len(array.shape):
        raise ShapeError(
            f"{array} is {describe_shape(array.shape)}, so it cannot take {len(parts)} "
            "more subscript(s). Declare it with a size for each axis, or drop a subscript."
        )
    kept: list[Index] = []
    for part in parts:
        if isinstance(part, slice):
            start, size = _sliced(array, part)
            others = [other for other in parts if isinstance(other, Node)]
            kept.append(fresh_index(size, array, *others))
            part = kept[-1] + written(start)
        elif (form := counted_from_the_end(part, array.shape[0])) is not None:
            part = written(form)
        array = _at(array, part)
    return stack(array, *kept)


def counted_from_the_end(position: Any, size: Size) -> LinearForm | None:
    """The position that a negative integer stands for."""
    if isinstance(position, numbers.Integral) and position < 0:
        return combined((1, form_of_size(size)), (int(position), {ONE: 1}))
    return None


def _sliced(array: Expression, part: slice) -> tuple[LinearForm, Size]:
    """Where a slice starts, and its length. It is never cut short, as Python's would be."""
    size = array.shape[0]
    start, stop = (
        counted_from_the_end(end, size) or linear_form(as_expression(end))
        for end in (part.start or 0, size if part.stop is None else part.stop)
    )
    stop = form_of_size(size) if part.stop is None else stop
    if part.step in (None, 1) and start is not None and stop is not None:
        length = size_of_form(combined((1, stop), (-1, start)))
        if length is not None and form_of_position(written(start)) is not None:
            return start, length
    raise ShapeError(
        f"this slice of {array} has no length that is a size. Take one such as [1:], [:-1] or "
        "[m:], with no step and not always empty, or state the subscript, as in v[n - 1 - k]."
    )


def _at(array: Expression, position: Any) -> Expression:
    size = array.shape[0]
    kind: type[Expression]
    attributes: tuple[bool, ...]
    if not (isinstance(position, Index) and position.size == size):
        position = written(_checked_position(array, position))
    if isinstance(position, Constant) or getattr(position, "size", None) == size:
        kind, attributes = Entry, ()
    elif isinstance(array, Transpose):
        row = fresh_index(array.shape[1], array, position)
        return stack(_at(array.args[0][row], position), row)
    else:
        kind, attributes = Lookup, (False,)
    inside = array.entry(position)
    if inside is None:
        return kind.make((array, position), attributes)
    return inside.noting(array.gradients)


def _checked_position(array: Expression, position: Any) -> LinearForm:
    size, form = array.shape[0], _checked_form(position)
    is_fixed = all(isinstance(leaf, Dim) or leaf == ONE for leaf in form)
    if not bounds_to_keep(form, size) or (is_fixed and is_ever_inside(form, size)):
        return form
    if isinstance(position, Index):
        raise ShapeError(
            f"{array} has size {size} there, but the index {position} runs over "
            f"{position.size}. Use an index made by rs.index(name, {size})."
        )
    remedy = (
        "Use an integer below the size"
        if is_fixed
        else ("Let each index run over fewer entries: for v[k + 1], take k = rs.index('k', n - 1)")
    )
    raise ShapeError(
        f"{position} cannot index {array}, which has size {size}: it can leave the axis. {remedy}."
    )


def padded(array: Expression, position: Expression) -> Expression:
    """array[position], or 0 if that is off the axis. `padding.py` takes the array apart too."""
    form = _checked_form(position)
    if not bounds_to_keep(form, array.shape[0]):
        return _at(array, position)
    if not is_ever_inside(form, array.shape[0]):
        return broadcast(0, array.shape[1:])
    return Lookup.make((finite(array), written(form)), (True,))


def _checked_form(position: Any) -> LinearForm:
    is_number = isinstance(position, Expression | Extent) or hasattr(position, "__index__")
    form = form_of_position(as_expression(position)) if is_number else None
    if form is None:
        raise ShapeError(
            f"{position} cannot be a subscript. Use an integer, an index, an entry of rs.labels, "
            "or a sum of those and of sizes, such as k + 1."
        )
    return form


def subscripts_of(expression: Expression) -> tuple[Expression, tuple[Expression, ...]]:
    """x, and x[i] and x[i, k + 1], for x[i, k + 1]."""
    steps: list[Expression] = []
    while expression.is_subscripted:
        steps.insert(0, expression)
        expression = expression.args[0]
    return expression, tuple(steps)


def root_and_positions(expression: Expression) -> tuple[Expression, tuple[Expression, ...]]:
    """x and (i, k) for x[i, k]."""
    positions: list[Expression] = []
    while isinstance(expression, Entry):
        positions.insert(0, expression.index)
        expression = expression.base
    return expression, tuple(positions)
