"""The logarithm of the determinant of a positive definite matrix."""

from typing import Any

import numpy as np
import sympy

from rsvm_sym.atoms.log import log
from rsvm_sym.language.atoms import Atom, Law, built_in, cvxpy
from rsvm_sym.language.conditions import eq, implies, relation
from rsvm_sym.language.expression import Expression, ExpressionLike, Size
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import eigenvalues, eye, inner_product, inv
from rsvm_sym.language.symbols import SYMMETRIC, symbol
from rsvm_sym.language.symmetry import checked_symmetric

_BOOK = "Boyd and Vandenberghe, Convex Optimization, sections 3.1.5 and A.4.1"


def logdet(matrix: ExpressionLike) -> Expression:
    """log det, of a symmetric matrix. It is defined where the matrix is positive definite."""
    return LOGDET(checked_symmetric(matrix, "rs.logdet"))


def _cones(cones: Any, matrices: np.ndarray) -> np.ndarray:
    """The largest Σ log L_kk over the triangular L with [[A, L], [Lᵀ, diag L]] ⪰ 0."""
    (count, size), (rows, columns) = matrices.shape[:2], np.tril_indices(matrices.shape[1])
    entries = cones.fresh(count * len(rows)).reshape(count, len(rows), -1)
    whole = np.zeros((count, 2 * size, 2 * size, cones.width), cones.dtype)
    whole[:, :size, :size] = cones.wide(matrices)
    whole[:, rows, size + columns] = whole[:, size + columns, rows] = entries
    pivots, below = entries[:, rows == columns], size + np.arange(size)
    whole[:, below, below] = pivots
    cones.semidefinite(whole)
    logs = log.declared("cones")(cones, pivots.reshape(count * size, -1))
    return logs.reshape(count, size, -1).sum(axis=1)


def _laws(size: Size, _: Size) -> list[Law]:
    A, B = (symbol(name, (size, size), "variable", SYMMETRIC) for name in "AB")
    tangent = LOGDET(A) <= LOGDET(B) + inner_product(inv(B), A) - size
    tangent &= eq(inner_product(inv(B), B), size) & relation(">>", inv(B), 0)
    is_definite, of_the_inverse = relation("≻", A, 0), eq(LOGDET(inv(A)), -LOGDET(A))
    are_definite = is_definite & relation("≻", B, 0)
    return [
        Law("log det I = 0.", _BOOK, (), eq(LOGDET(eye(size)), 0)),
        Law("log det A⁻¹ = −log det A.", _BOOK, (A,), implies(is_definite, of_the_inverse)),
        Law("log det lies below its tangents.", _BOOK, (A, B), implies(are_definite, tangent)),
    ]


LOGDET: Atom = Atom(
    name="logdet",
    argument="matrix",
    takes_symmetric=True,
    value=lambda matrix: np.linalg.slogdet(matrix)[1],
    of_spectrum=lambda matrix: sum_over(log(eigenvalues(matrix))),
    sympy=lambda matrix: sympy.log(matrix.det(method="berkowitz")),
    derivative=inv,
    curvature="concave",
    domain=lambda matrix: [relation("≻", matrix, 0)],
    cvxpy=lambda matrix: cvxpy().log_det(cvxpy().symmetric_wrap(matrix)),
    cones=_cones,
    conjugate=lambda s: (-LOGDET(-s) - s.shape[0], []),
    laws=_laws,
    latex=r"\log\det",
)
built_in(LOGDET, f"{__name__}:LOGDET")
