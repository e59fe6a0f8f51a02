"""The sizes of axes: integers, symbolic sizes, and sums of those, such as n − 1 or m + n."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rsvm_sym.errors import LimitError, ShapeError
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply, split_coefficient
from rsvm_sym.language.expression import ONE, Expression, Shape, Size

if TYPE_CHECKING:
    from rsvm_sym.language.conditions import Condition

MAX_AXES = 4
# Integer coefficients, by what they multiply. The constant term is that of `ONE`.
LinearForm = dict[Expression, int]


class Dim(Expression):
    """A symbolic size: an integer, at least 1."""

    name: str

    def _finish(self) -> None:
        (self.name,) = self.attributes


@dataclass(frozen=True, repr=False)
class Extent:
    """Σ count·size + offset, or 0 where that is negative. Each count is positive."""

    terms: tuple[tuple[Dim, int], ...]
    offset: int

    @property
    def name(self) -> str:
        text = " + ".join(d.name if count == 1 else f"{count} {d.name}" for d, count in self.terms)
        return text + f" {'+' if self.offset > 0 else '−'} {abs(self.offset)}" * bool(self.offset)

    def __repr__(self) -> str:
        return self.name

    def at(self, sizes: Mapping[Dim, int]) -> int:
        return max(0, self.offset + sum(count * sizes[d] for d, count in self.terms))


def linear_form(e: Expression) -> LinearForm | None:
    """The terms of a scalar sum with their numerical factors, if those are integers."""
    if isinstance(e, Plus):
        parts = [linear_form(term) for term in e.args]
        return None if None in parts else combined(*((1, part or {}) for part in parts))
    if e.shape or e.may_be_infinite:
        return None
    factor, rest = split_coefficient(e)
    inner = linear_form(rest) if isinstance(rest, Plus) else {rest: 1}
    return None if inner is None or factor % 1 else combined((int(factor), inner))


def combined(*scaled: tuple[int, LinearForm]) -> LinearForm:
    total: LinearForm = {}
    for factor, form in scaled:
        for leaf, count in form.items():
            total[leaf] = total.get(leaf, 0) + factor * count
    return {leaf: count for leaf, count in total.items() if count}


def written(form: LinearForm) -> Expression:
    """The form as an expression, with what is added first and the constant last."""
    terms = sorted(form.items(), key=lambda term: (term[0] == ONE, term[1] < 0))
    return add(*(multiply(count, leaf) for leaf, count in terms))


def form_of_size(size: Size) -> LinearForm:
    """It is below 0 where an `Extent` is cut off at 0."""
    if isinstance(size, Extent):
        return combined((1, dict(size.terms)), (size.offset, {ONE: 1}))
    return {ONE: size} if isinstance(size, int) else {size: 1}


def size_of_form(form: LinearForm) -> Size | None:
    """None unless it adds up symbolic sizes and an integer, or is a positive integer."""
    terms = [(d, count) for d, count in form.items() if isinstance(d, Dim) and count > 0]
    offset = form.get(ONE, 0)
    if len(terms) + bool(offset) != len(form):
        return None
    if not terms:
        return offset if offset > 0 else None
    if not offset and [count for _, count in terms] == [1]:
        return terms[0][0]
    return Extent(tuple(sorted(terms, key=lambda term: term[0].name)), offset)


def may_be_empty(*sizes: Size) -> bool:
    return any(isinstance(s, Extent) and sum(form_of_size(s).values()) < 1 for s in sizes)


def has_entries(size: Size, count: int = 1) -> Condition:
    """That the axis has at least this many entries."""
    form = form_of_size(size)
    offset = form.pop(ONE, 0)
    return written(form) >= count - offset


def dims_of(size: Size | None) -> tuple[Dim, ...]:
    if isinstance(size, Extent):
        return tuple(d for d, _ in size.terms)
    return (size,) if isinstance(size, Dim) else ()


def _checked_size(name: str, size: Any) -> Size:
    found: Size | None = size if isinstance(size, Dim | Extent) else None
    if isinstance(size, numbers.Integral) and not isinstance(size, bool) and int(size) >= 1:
        found = int(size)
    elif isinstance(size, Plus | Times):
        found = size_of_form(linear_form(size) or {})
    if found is None:
        raise ShapeError(
            f"{size!r} cannot be a size of {name}. Give each size as an argument of its own: an "
            "integer of at least 1, one from rs.dims, as in (n,) = rs.dims('n'), or a sum such as "
            "n - 1 or m + n."
        )
    return found


def checked_shape(name: str, sizes: Iterable[Any]) -> Shape:
    shape = tuple(_checked_size(name, size) for size in sizes)
    if len(shape) > MAX_AXES:
        raise LimitError(
            f"{name} has {len(shape)} axes, and the limit is {MAX_AXES}. Merge two of them, or "
            "declare a symbol for each entry along one."
        )
    return shape
