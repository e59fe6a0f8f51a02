"""The root of the sum of the squares of a matrix's entries."""

from typing import Any

import numpy as np

from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import sqrt
from rsvm_sym.language.atoms import Atom, built_in, cvxpy
from rsvm_sym.language.conditions import all_of, eq, ne
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import inner_product


def _cones(cones: Any, matrices: np.ndarray) -> np.ndarray:
    bounds = cones.fresh(len(matrices))
    cones.second_order(bounds, matrices.reshape(len(matrices), -1, matrices.shape[-1]))
    return bounds


FROBENIUS: Atom = Atom(
    name="frobenius_norm",
    argument="matrix",
    value=np.linalg.norm,
    formula=lambda A: sqrt(sum_over(A**2)),
    square=lambda A: inner_product(A, A),
    derivative=lambda A: provided(A / FROBENIUS(A), ne(A, 0)),
    subdifferential=lambda g, A: all_of(FROBENIUS(g) <= 1, eq(inner_product(g, A), FROBENIUS(A))),
    curvature="convex",
    monotonicity="even",
    sign="definite",
    cvxpy=lambda matrix: cvxpy().norm(matrix, "fro"),
    cones=_cones,
    conjugate=lambda s: (0, [FROBENIUS(s) <= 1]),
    brackets="norm",
    subscript="F",
)
built_in(FROBENIUS, f"{__name__}:FROBENIUS")
