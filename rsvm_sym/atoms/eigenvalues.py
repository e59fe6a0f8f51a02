"""The largest and the least eigenvalue of a symmetric matrix."""

from typing import Any, NoReturn

import numpy as np

from rsvm_sym.errors import DerivationError
from rsvm_sym.language.atoms import Atom, Law, built_in, cvxpy
from rsvm_sym.language.conditions import Condition, all_of, eq, relation
from rsvm_sym.language.domain import matrix_conditions
from rsvm_sym.language.expression import Expression, ExpressionLike, Size
from rsvm_sym.language.linear import dot
from rsvm_sym.language.matrices import eigenvalues, eye, inner_product, trace
from rsvm_sym.language.symbols import SYMMETRIC, Declaration, symbol
from rsvm_sym.language.symmetry import checked_symmetric

_BOOK = "Horn and Johnson, Matrix Analysis, Theorem 4.2.2"


def lambda_max(matrix: ExpressionLike) -> Expression:
    """The largest eigenvalue of a symmetric matrix."""
    return LAMBDA_MAX(checked_symmetric(matrix, "rs.lambda_max"))


def lambda_min(matrix: ExpressionLike) -> Expression:
    """The least eigenvalue of a symmetric matrix."""
    return LAMBDA_MIN(checked_symmetric(matrix, "rs.lambda_min"))


def without_a_gradient(matrix: Expression) -> NoReturn:
    raise DerivationError("That would name an eigenvector, so use rs.subgradient")


def _is_a_density(matrix: Expression) -> list[Condition]:
    return [*matrix_conditions(matrix, Declaration(psd=True)), eq(trace(matrix), 1)]


def _cones(cones: Any, matrices: np.ndarray) -> np.ndarray:
    bounds = cones.fresh(len(matrices))
    cones.semidefinite(cones.times_identity(bounds, matrices.shape[1]) - cones.wide(matrices))
    return bounds


def _laws(size: Size, _: Size) -> list[Law]:
    A, v = symbol("A", (size, size), "variable", SYMMETRIC), symbol("v", (size,), "variable")
    top = LAMBDA_MAX(A)
    attained = eq(dot(v, v), 1) & eq(dot(v, dot(A, v)), top)
    return [
        Law("λmax(A)·I − A is semidefinite.", _BOOK, (A,), relation(">>", top * eye(size), A)),
        Law("Some unit vector v has vᵀAv = λmax(A).", _BOOK, (A,), attained, (v,)),
    ]


LAMBDA_MAX: Atom = Atom(
    name="lambda_max",
    argument="matrix",
    takes_symmetric=True,
    value=lambda matrix: np.linalg.eigvalsh(matrix)[-1],
    of_spectrum=lambda matrix: eigenvalues(matrix)[-1],
    derivative=without_a_gradient,
    subdifferential=lambda g, A: all_of(*_is_a_density(g), eq(inner_product(g, A), LAMBDA_MAX(A))),
    curvature="convex",
    cvxpy=lambda matrix: cvxpy().lambda_max(cvxpy().symmetric_wrap(matrix)),
    cones=_cones,
    conjugate=lambda s: (0, _is_a_density(s)),
    laws=_laws,
    latex=r"\lambda_{\max}",
)
built_in(LAMBDA_MAX, f"{__name__}:LAMBDA_MAX")

LAMBDA_MIN: Atom = Atom(
    name="lambda_min",
    argument="matrix",
    takes_symmetric=True,
    value=lambda matrix: np.linalg.eigvalsh(matrix)[0],
    of_spectrum=lambda matrix: eigenvalues(matrix)[0],
    formula=lambda matrix: -LAMBDA_MAX(-matrix),
    derivative=lambda matrix: None,
    curvature="concave",
    latex=r"\lambda_{\min}",
)
built_in(LAMBDA_MIN, f"{__name__}:LAMBDA_MIN")
