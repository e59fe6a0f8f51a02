"""Traces, diagonals, blocks and inverses."""

from collections.abc import Iterator, Sequence
from typing import Any

from rsvm_sym.errors import ShapeError
from rsvm_sym.language.arithmetic import add, multiply
from rsvm_sym.language.conditions import Condition, all_of, eq
from rsvm_sym.language.expression import (
    ONE,
    ZERO,
    Expression,
    ExpressionLike,
    Size,
    describe_shape,
    finite,
)
from rsvm_sym.language.indexing import broadcast, fresh_indices, stack
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.node import Computed, distinct
from rsvm_sym.language.padding import entry_or_zero
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.sizes import (
    LinearForm,
    checked_shape,
    combined,
    form_of_size,
    may_be_empty,
    size_of_form,
    written,
)
from rsvm_sym.language.symbols import fresh_index


class Inner(Shorthand):
    """The sum of the products of the entries of two arrays of one shape."""

    def _spelt_out(self) -> Expression:
        return sum_over(multiply(*self.args))


class Trace(Shorthand):
    def _spelt_out(self) -> Expression:
        return sum_over(DiagonalOf.make(self.args))


class DiagonalOf(Shorthand):
    """The vector on the diagonal of a square matrix."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape[:1]

    def _spelt_out(self) -> Expression:
        k = fresh_index(self.shape[0], self)
        return stack(self.args[0][k, k], k)


class Diagonal(Shorthand):
    """The matrix with a vector on its diagonal, and 0 elsewhere."""

    def _finish(self) -> None:
        self.shape = 2 * self.args[0].shape

    def _spelt_out(self) -> Expression:
        k, l = fresh_indices(self.shape, self)
        return stack(multiply(choose(eq(k, l), 1, 0), self.args[0][k]), k, l)

    @property
    def is_identity(self) -> bool:
        return isinstance(self.args[0], Ones)


class Ones(Shorthand):
    """`args[0]`, all of whose entries are 1."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape

    def _spelt_out(self) -> Expression:
        return self.args[0]


class Block(Shorthand):
    """The matrix made of `args`, row by row. A vector is a column or a row, as its place needs."""

    def _finish(self) -> None:
        (self.width,) = self.attributes
        self.heights, self.widths = _layout(self.rows)
        self.shape = (_total(self.heights), _total(self.widths))

    @property
    def rows(self) -> list[tuple[Expression, ...]]:
        return [self.args[k : k + self.width] for k in range(0, len(self.args), self.width)]

    def places(self) -> Iterator[tuple[Expression, tuple[LinearForm, ...], tuple[bool, ...]]]:
        """Each block, its first row and column, and which of those two its axes run along."""
        for r, row in enumerate(self.rows):
            for c, part in enumerate(row):
                starts = _sum_of(self.heights[:r]), _sum_of(self.widths[:c])
                is_column = part.shape == (self.heights[r],) and self.widths[c] == 1
                runs = {0: (False, False), 1: (is_column, not is_column), 2: (True, True)}
                yield part, starts, runs[len(part.shape)]

    def _spelt_out(self) -> Expression:
        indices, terms = fresh_indices(self.shape, self), []
        for part, starts, runs in (place for place in self.places() if place[0] != ZERO):
            tests = []
            for index, start, has_an_axis in zip(indices, starts, runs, strict=True):
                if has_an_axis:
                    part = entry_or_zero(part, index - written(start))
                else:
                    tests.append(eq(index, written(start)))
            terms.append(choose(all_of(*tests), part, 0))
        return stack(add(*terms), *indices)


class Inverse(Expression):
    """The inverse of the square matrix `args[0]`."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape


class Invertible(Condition):
    """The square matrix `args[0]` has an inverse."""


class Spectrum(Expression, Computed):
    """The eigenvalues of the symmetric part of a matrix, or its singular values, in rising order.

    There is a singular value for each column. Only numbers are computed from it.
    """

    def _finish(self) -> None:
        self.shape, (self.is_singular,) = self.args[0].shape[1:], self.attributes


def eigenvalues(matrix: Expression) -> Expression:
    return Spectrum.make((matrix,), (False,))


def singular_values(matrix: Expression) -> Expression:
    return Spectrum.make((matrix,), (True,))


def square(value: ExpressionLike, function: str) -> Expression:
    """`value`, which must be a square matrix."""
    matrix = finite(value)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ShapeError(
            f"{function} takes a square matrix, but {matrix} is {describe_shape(matrix.shape)}. "
            "Index it, or declare equal sizes."
        )
    return matrix


def never_empty(matrix: Expression, function: str) -> Expression:
    if may_be_empty(*matrix.shape):
        raise ShapeError(
            f"{function} takes a matrix that is never empty, and {matrix} is "
            f"{describe_shape(matrix.shape)}. Name the smallest size, and add to it."
        )
    return matrix


def inner_product(left: ExpressionLike, right: ExpressionLike) -> Expression:
    """The sum of the products of the entries of two arrays of one shape: tr(AᵀB) for matrices."""
    left, right = finite(left), finite(right)
    if left.shape != right.shape:
        raise ShapeError(
            f"cannot take the inner product of {left}, {describe_shape(left.shape)}, and {right}, "
            f"{describe_shape(right.shape)}. Give two of one shape."
        )
    if len(left.shape) < 2:
        return dot(left, right) if left.shape else multiply(left, right)
    return Inner.make((left, right))


def trace(matrix: ExpressionLike) -> Expression:
    """The sum of the diagonal of a square matrix."""
    return Trace.make((square(matrix, "rs.trace"),))


def diag(array: ExpressionLike) -> Expression:
    """The diagonal of a square matrix, or the diagonal matrix of a vector."""
    if len((array := finite(array)).shape) == 1:
        return Diagonal.make((array,))
    return DiagonalOf.make((square(array, "rs.diag, if not a vector,"),))


def ones(*shape: Size) -> Expression:
    """The array of this shape whose entries are all 1."""
    return Ones.make((broadcast(1, checked_shape("rs.ones", shape)),)) if shape else ONE


def eye(size: Size) -> Expression:
    """The identity matrix."""
    return diag(ones(size))


def inv(matrix: ExpressionLike) -> Expression:
    """The inverse of a square matrix. It is undefined where the matrix is singular."""
    return Inverse.make((never_empty(square(matrix, "rs.inv"), "rs.inv"),))


def block(rows: Sequence[Sequence[ExpressionLike]]) -> Expression:
    """The matrix with these rows of blocks. A scalar is 1 × 1, except that 0 fits anywhere."""
    is_listed = isinstance(rows, list | tuple) and all(isinstance(r, list | tuple) for r in rows)
    if not is_listed or len({len(row) for row in rows}) != 1 or not rows[0]:
        raise ShapeError("rs.block takes a list of rows of one length, as [[A, b], [b.T, c]].")
    return Block.make([finite(part) for row in rows for part in row], (len(rows[0]),))


def _sum_of(sizes: Sequence[Size]) -> LinearForm:
    return combined(*((1, form_of_size(size)) for size in sizes))


def _total(sizes: Sequence[Size]) -> Size:
    total = size_of_form(_sum_of(sizes))
    if total is None or any(sum(form_of_size(size).values()) < 0 for size in sizes):
        raise ShapeError(
            "a block's size, such as n - 2, may not be below 0 for any n. Name the smallest size, "
            "and add to it."
        )
    return total


def _layout(rows: Sequence[Sequence[Expression]]) -> tuple[list[Size], list[Size]]:
    """The height of each row of blocks, and the width of each column."""
    sizes: dict[tuple[int, int], Size] = {}
    cells = [(r, c, part) for r, row in enumerate(rows) for c, part in enumerate(row)]
    pending = [cell for cell in cells if cell[2] != ZERO]
    while pending:
        options = [
            [s for s in _readings(part) if (sizes.get((0, r), s[0]), sizes.get((1, c), s[1])) == s]
            for r, c, part in pending
        ]
        number = min(range(len(pending)), key=lambda k: len(options[k]))
        r, c, part = pending.pop(number)
        if len(options[number]) != 1:
            cause = "may be a row or a column" if options[number] else "does not fit its neighbours"
            raise ShapeError(
                f"the block {part}, {describe_shape(part.shape)}, {cause}. The blocks of a row "
                "need one height, and those of a column one width. For a multiple of the identity, "
                "write t * rs.eye(n)."
            )
        sizes[0, r], sizes[1, c] = options[number][0]
    heights = [sizes.get((0, r), 1) for r in range(len(rows))]
    return heights, [sizes.get((1, c), 1) for c in range(len(rows[0]))]


def _readings(part: Expression) -> tuple[tuple[Any, ...], ...]:
    if len(part.shape) == 1:
        return distinct(((part.shape[0], 1), (1, part.shape[0])))
    return (part.shape or (1, 1),) if len(part.shape) < 3 else ()
