"""The spectral and the nuclear norm, each of which is the dual of the other."""

from typing import Any

import numpy as np

from rsvm_sym.atoms.eigenvalues import without_a_gradient
from rsvm_sym.language.atoms import Atom, Law, built_in, cvxpy
from rsvm_sym.language.conditions import all_of, eq, relation
from rsvm_sym.language.expression import Size
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.matrices import eye, inner_product, singular_values
from rsvm_sym.language.symbols import symbol

_BOOK = "Boyd and Vandenberghe, Convex Optimization, sections A.1.5 and A.1.6"


def _bordered(cones: Any, first: np.ndarray, matrices: np.ndarray, second: np.ndarray) -> None:
    """[[first, A], [Aᵀ, second]] ⪰ 0."""
    first, matrices, second = map(cones.wide, (first, matrices, second))
    rows = [(first, matrices), (matrices.swapaxes(1, 2), second)]
    cones.semidefinite(np.concatenate([np.concatenate(row, axis=2) for row in rows], axis=1))


def _spectral_cones(cones: Any, matrices: np.ndarray) -> np.ndarray:
    bounds = cones.fresh(len(matrices))
    first, second = (cones.times_identity(bounds, size) for size in matrices.shape[1:3])
    _bordered(cones, first, matrices, second)
    return bounds


def _nuclear_cones(cones: Any, matrices: np.ndarray) -> np.ndarray:
    """The least tr U + tr V with [[2U, A], [Aᵀ, 2V]] ⪰ 0."""
    first, second = (cones.fresh_symmetric(len(matrices), size) for size in matrices.shape[1:3])
    _bordered(cones, 2 * first, matrices, 2 * second)
    return (cones.wide(first).trace(axis1=1, axis2=2)) + second.trace(axis1=1, axis2=2)


def _spectral_laws(rows: Size, columns: Size) -> list[Law]:
    A, v = symbol("A", (rows, columns), "variable"), symbol("v", (columns,), "variable")
    top, image = SPECTRAL(A), dot(A, v)
    above = relation(">>", top**2 * eye(columns), dot(A.T, A))
    attained = eq(dot(v, v), 1) & eq(dot(image, image), top**2)
    return [
        Law("0 ≤ ‖A‖₂ ≤ ‖A‖_F.", _BOOK, (A,), (top >= 0) & (top**2 <= inner_product(A, A))),
        Law("‖A‖₂²·I − AᵀA is semidefinite.", _BOOK, (A,), above),
        Law("Some unit vector v has ‖Av‖ = ‖A‖₂.", _BOOK, (A,), attained, (v,)),
    ]


def _nuclear_laws(rows: Size, columns: Size) -> list[Law]:
    A, B = (symbol(name, (rows, columns), "variable") for name in "AB")
    total = NUCLEAR(A)
    between = all_of(
        total >= 0, total**2 >= inner_product(A, A), total**2 <= columns * inner_product(A, A)
    )
    attained = (SPECTRAL(B) <= 1) & eq(inner_product(A, B), total)
    return [
        Law("‖A‖_F ≤ ‖A‖_* ≤ √n·‖A‖_F, with n columns.", _BOOK, (A,), between),
        Law("⟨A, B⟩ ≤ ‖A‖_*·‖B‖₂.", _BOOK, (A, B), inner_product(A, B) <= total * SPECTRAL(B)),
        Law("Some B with ‖B‖₂ ≤ 1 has ⟨A, B⟩ = ‖A‖_*.", _BOOK, (A,), attained, (B,)),
    ]


SPECTRAL: Atom = Atom(
    name="spectral_norm",
    argument="matrix",
    value=lambda matrix: np.linalg.norm(matrix, 2),
    of_spectrum=lambda A: singular_values(A)[-1],
    derivative=without_a_gradient,
    subdifferential=lambda g, A: all_of(NUCLEAR(g) <= 1, eq(inner_product(g, A), SPECTRAL(A))),
    curvature="convex",
    sign="definite",
    cvxpy=lambda matrix: cvxpy().sigma_max(matrix),
    cones=_spectral_cones,
    conjugate=lambda s: (0, [NUCLEAR(s) <= 1]),
    laws=_spectral_laws,
    brackets="norm",
    subscript="2",
)
built_in(SPECTRAL, f"{__name__}:SPECTRAL")

NUCLEAR: Atom = Atom(
    name="nuclear_norm",
    argument="matrix",
    value=lambda matrix: np.linalg.norm(matrix, "nuc"),
    of_spectrum=lambda A: sum_over(singular_values(A)),
    derivative=without_a_gradient,
    subdifferential=lambda g, A: all_of(SPECTRAL(g) <= 1, eq(inner_product(g, A), NUCLEAR(A))),
    curvature="convex",
    sign="definite",
    cvxpy=lambda matrix: cvxpy().normNuc(matrix),
    cones=_nuclear_cones,
    conjugate=lambda s: (0, [SPECTRAL(s) <= 1]),
    laws=_nuclear_laws,
    brackets="norm",
    subscript="*",
)
built_in(NUCLEAR, f"{__name__}:NUCLEAR")
