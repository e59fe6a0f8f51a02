"""Which matrices are symmetric, semidefinite or definite by the way that they are written."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.annotations import Annotated
from rsvm_sym.language.arithmetic import Plus, Times, multiply
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.expression import (
    ZERO,
    Elementwise,
    Expression,
    ExpressionLike,
    Vector,
    finite,
)
from rsvm_sym.language.indexing import Stack, Transpose, fresh_indices, root_and_positions, stack
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Reduction, Sum
from rsvm_sym.language.matrices import Block, Diagonal, Inverse, never_empty, square
from rsvm_sym.language.piecewise import Maximum
from rsvm_sym.language.signs import is_nonneg, is_positive
from rsvm_sym.language.symbols import Index, Symbol


def _chain(
    matrix: Expression, turned: bool
) -> tuple[list[Expression], list[tuple[Expression, bool]]]:
    """The scalars and the matrices, each perhaps transposed, whose product is the matrix."""
    if isinstance(matrix, Annotated):
        return _chain(matrix.body, turned)
    if isinstance(matrix, Transpose):
        return _chain(matrix.args[0], not turned)
    if isinstance(matrix, Dot):
        (a, first), (b, second) = (_chain(side, turned) for side in matrix.args)
        return a + b, second + first if turned else first + second
    arrays = [factor for factor in matrix.args if getattr(factor, "shape", ())]
    if isinstance(matrix, Times) and len(arrays) == 1:
        scalars, factors = _chain(arrays[0], turned)
        return [*(factor for factor in matrix.args if not factor.shape), *scalars], factors
    return [], [(matrix, turned)]


@lru_cache(maxsize=20_000)
def _key(matrix: Expression, turned: bool) -> Any:
    """Two matrices, each perhaps transposed, are equal if their keys are."""
    if len(matrix.shape) < 2:
        return likeness(matrix)
    scalars, factors = _chain(matrix, turned)
    if scalars or factors != [(matrix, turned)]:
        if not scalars and len(factors) == 1:
            return _key(*factors[0])
        return likeness(multiply(*scalars)), tuple(_key(*factor) for factor in factors)
    match matrix:
        case Plus() | Times() | Maximum():
            return type(matrix), frozenset(Counter(_key(a, turned) for a in matrix.args).items())
        case Block():
            rows = zip(*matrix.rows, strict=True) if turned else matrix.rows
            return Block, tuple(tuple(_key(part, turned) for part in row) for row in rows)
        case Diagonal():
            return likeness(matrix)
        case Vector() if all(isinstance(row, Vector) for row in matrix.args):
            grid = [[*map(likeness, row.args)] for row in matrix.args]
            return Vector, tuple(map(tuple, zip(*grid, strict=True) if turned else grid))
        case Inverse() | Elementwise() | Reduction():
            parts = (_key(a, turned) if isinstance(a, Expression) else a for a in matrix.args)
            return type(matrix), matrix.attributes, tuple(parts)
    sizes = matrix.shape[:: -1 if turned else 1]
    row, column = (Index.make((), (f"·{k}", size)) for k, size in enumerate(sizes))
    return sizes, likeness(matrix[column, row] if turned else matrix[row, column])


def is_symmetric_matrix(matrix: Expression) -> bool:
    is_square = len(matrix.shape) == 2 and matrix.shape[0] == matrix.shape[1]
    return is_square and _key(matrix, False) == _key(matrix, True)


def are_symmetric(array: Expression) -> bool:
    """Whether each matrix in the last two axes is."""
    return is_symmetric_matrix(array[fresh_indices(array.shape[:-2], array)])


def symmetric_part(matrix: Expression) -> Expression:
    return matrix if is_symmetric_matrix(matrix) else (matrix + matrix.T) / 2


def checked_symmetric(value: ExpressionLike, function: str) -> Expression:
    """`value`, which must be shown to be a symmetric matrix."""
    matrix = never_empty(square(value, function), function)
    if not is_symmetric_matrix(matrix):
        raise ModelError(
            f"{function} takes a symmetric matrix, and {matrix} is not shown to be one. Declare "
            "its matrices with symmetric=True, or take the symmetric part, (M + M.T) / 2."
        )
    return matrix


def loewner(sign: str, left: ExpressionLike, right: ExpressionLike) -> Relation:
    """left >> right or left << right: the gap between the sides is positive semidefinite."""
    sides = finite(left), finite(right)
    if any(not side.shape and side != ZERO for side in sides) or sides == (ZERO, ZERO):
        raise ShapeError(
            f"{sign} compares symmetric matrices, or one of them with 0. For a multiple of the "
            f"identity write t * rs.eye(n), and to compare entries write {sign[0]}=."
        )
    return relation(sign, *(checked_symmetric(s, sign) if s.shape else s for s in sides))


@lru_cache(maxsize=20_000)
def definiteness(matrix: Expression) -> int:
    """2 if it is positive definite wherever it is defined, 1 if semidefinite, and otherwise 0."""
    scalars, factors = _chain(matrix, False)
    if scalars or factors != [(matrix, False)]:
        return min(_of_a_number(multiply(*scalars)), _of_a_product(factors))
    match matrix:
        case Plus():
            terms = [definiteness(t) if t.shape else min(_of_a_number(t), 1) for t in matrix.args]
            return max(terms) if min(terms) else 0
        case Sum():
            return min(definiteness(matrix.body), 1)
        case Inverse():
            return 2 if definiteness(matrix.args[0]) else 0
        case Diagonal():
            return _of_a_number(matrix.args[0])
    if (pair := outer_factors(matrix)) is not None:
        return int(likeness(pair[0]) == likeness(pair[1]))
    root = root_and_positions(matrix)[0]
    return root.declaration.psd + root.declaration.pd if isinstance(root, Symbol) else 0


def _of_a_number(e: Expression) -> int:
    return is_nonneg(e) + is_positive(e)


def _of_a_product(factors: Sequence[tuple[Expression, bool]]) -> int:
    """BᵀKB is semidefinite if K is."""
    if len(factors) < 2:
        return definiteness(factors[0][0]) if factors else 1
    (first, turned), last = factors[0], factors[-1]
    return int(_key(first, not turned) == _key(*last) and _of_a_product(factors[1:-1]) > 0)


def outer_factors(matrix: Expression) -> tuple[Expression, Expression] | None:
    """u and v, for uvᵀ as `outer` writes it."""
    if isinstance(matrix, Stack) and len(matrix.shape) == 2 and isinstance(matrix.body, Times):
        k, factors = matrix.bound_index, matrix.body.args
        left, right = (
            multiply(*(f for f in factors if bool(f.shape) == has)) for has in (False, True)
        )
        if k in left.free_indices and k not in right.free_indices:
            return stack(left, k), right
    return None
