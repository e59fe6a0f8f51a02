"""Inverses and definiteness in stock sympy, by determinants."""

from itertools import combinations
from typing import Any

import sympy

from rsvm_sym.errors import LimitError
from rsvm_sym.interop.sympy_guards import UNDEFINED, nonzero

# A determinant in symbols has a term for each permutation.
MAX_ORDER = 5


def determinant(matrix: sympy.Matrix) -> Any:
    if matrix.rows > MAX_ORDER:
        raise LimitError(f"sympy gets determinants of order up to {MAX_ORDER}. Take smaller sizes.")
    return matrix.det(method="berkowitz")


def entry_of_inverse(position: tuple[int, ...], is_total: bool, matrix: sympy.Matrix) -> Any:
    """By Cramer's rule. One that `is_total` is some real number even if the matrix is singular."""
    (row, column), whole = position, determinant(matrix)
    if whole == 0:
        return UNDEFINED
    cofactor = (-1) ** (row + column) * determinant(matrix.minor_submatrix(column, row))
    return cofactor / (nonzero(whole) if is_total else whole)


def signs_of_minors(matrix: sympy.Matrix, *, is_strict: bool) -> list[Any]:
    """By Sylvester's criterion, that a symmetric matrix is positive definite, or semidefinite."""
    orders, rows = range(1, matrix.rows + 1), range(matrix.rows)
    if is_strict:
        return [determinant(matrix[:k, :k]) > 0 for k in orders]
    determinant(matrix)  # Past the limit, this refuses before the subsets are listed.
    subsets = (list(subset) for k in orders for subset in combinations(rows, k))
    return [determinant(matrix.extract(subset, subset)) >= 0 for subset in subsets]
