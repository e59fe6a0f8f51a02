"""Subscripts such as k + 1, n − 1 and y[i], and whether they stay on their axes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rsvm_sym.language.expression import ONE, Expression, Size
from rsvm_sym.language.sizes import (
    Dim,
    LinearForm,
    combined,
    form_of_size,
    linear_form,
    may_be_empty,
    written,
)
from rsvm_sym.language.symbols import Declaration, Index, Symbol

if TYPE_CHECKING:
    from rsvm_sym.language.conditions import Condition


def _is_whole(leaf: Expression) -> bool:
    if isinstance(leaf, Index | Dim) or leaf == ONE:
        return True
    declared = _declaration_of(leaf)
    return declared.is_discrete and all(value % 1 == 0 for value in declared.values or ())


def _declaration_of(leaf: Expression) -> Declaration:
    while leaf.is_subscripted:
        leaf = leaf.args[0]
    return leaf.declaration if isinstance(leaf, Symbol) else Declaration()


def form_of_position(position: Expression) -> LinearForm | None:
    """None unless it adds up whole multiples of indices, sizes and data that are integers."""
    form = linear_form(position)
    return form if form is not None and all(map(_is_whole, form)) else None


def _end(leaf: Expression, *, upper: bool) -> LinearForm:
    if isinstance(leaf, Dim) or leaf == ONE:
        return {leaf: 1}
    declared = _declaration_of(leaf)
    if size := leaf.size if isinstance(leaf, Index) else declared.classes:
        return combined((1, form_of_size(size)), (-1, {ONE: 1})) if upper else {}
    ends = [int(value) for value in declared.values or ()] + [0] * _may_be_padding(leaf)
    return {ONE: max(ends) if upper else min(ends)}


def _may_be_padding(leaf: Expression) -> bool:
    return any(getattr(part, "is_padded", False) for part in leaf.walk())


def is_never_negative(form: LinearForm, indices: Iterable[Index] = ()) -> bool:
    """At all sizes at which its indices, and these others, have a value."""
    least = combined(*((count, _end(leaf, upper=count < 0)) for leaf, count in form.items()))
    ranges = [i.size for i in (*form, *indices) if isinstance(i, Index) and may_be_empty(i.size)]
    # An index has a value only if its size less 1 is not negative.
    rooms = [{}, *(combined((1, form_of_size(size)), (-1, {ONE: 1})) for size in ranges)]
    rests = (combined((1, least), (-1, room)) for room in rooms)
    return any(
        sum(rest.values()) >= 0 and all(count > 0 for leaf, count in rest.items() if leaf != ONE)
        for rest in rests
    )


def _room(form: LinearForm, size: Size) -> LinearForm:
    return combined((1, form_of_size(size)), (-1, form), (-1, {ONE: 1}))


def bounds_to_keep(form: LinearForm, size: Size) -> list[Condition]:
    """Those of 0 ≤ position and position < size that may fail."""
    return [
        _as_comparison(side)
        for side in (form, _room(form, size))
        if not is_never_negative(side, (leaf for leaf in form if isinstance(leaf, Index)))
    ]


def _as_comparison(nonnegative: LinearForm) -> Condition:
    leaves = sorted(nonnegative, key=lambda leaf: (leaf == ONE, isinstance(leaf, Dim)))
    sign = 1 if nonnegative[leaves[0]] > 0 else -1
    lead = {leaves[0]: abs(nonnegative[leaves[0]])}
    left, right = written(lead), written(combined((-sign, nonnegative), (1, lead)))
    return left >= right if sign > 0 else left <= right


def is_ever_inside(form: LinearForm, size: Size) -> bool:
    """False if the position is off the axis at every size."""
    sides = (combined((-1, side), (-1, {ONE: 1})) for side in (form, _room(form, size)))
    return not any(map(is_never_negative, sides))
