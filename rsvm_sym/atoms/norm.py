"""The p-norm of a vector."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from rsvm_sym.atoms.frobenius_norm import FROBENIUS
from rsvm_sym.atoms.singular_values import NUCLEAR, SPECTRAL
from rsvm_sym.errors import DerivationError, ShapeError
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import as_ratio, multiply
from rsvm_sym.language.atoms import ApplyToArray, Atom, built_in, cvxpy
from rsvm_sym.language.conditions import Condition, all_of, eq, ne
from rsvm_sym.language.expression import (
    Expression,
    ExpressionLike,
    constant,
    describe_shape,
    finite,
)
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import checked_order, dot, dual_exponent, sum_over
from rsvm_sym.language.matrices import never_empty
from rsvm_sym.language.piecewise import choose, maximum, pos
from rsvm_sym.language.signs import bounds
from rsvm_sym.language.sizes import has_entries, may_be_empty

_INFINITY = constant(math.inf)
_OF_MATRICES = {"fro": FROBENIUS, "nuc": NUCLEAR, "spectral": SPECTRAL}
# cvxpy's own p-norm takes one vector at a time, and writes its power as a tree of cones.
_SEPARATE_NORMS, _LARGEST_TREE = 16, 64


class Norm(ApplyToArray):
    """`NORM` applied. It has a class of its own for the identities that hold of one order."""

    order: Expression

    def _finish(self) -> None:
        super()._finish()
        self.order = self.args[1]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return norm(*args)


def norm(v: ExpressionLike, p: ExpressionLike = 2) -> Expression:
    """The p-norm of a vector, for any p from 1 to `inf`, or symbolic.

    The norm of a matrix is named: "fro", "nuc" or "spectral".
    """
    operand = finite(v)
    if len(operand.shape) == 2 and isinstance(p, str) and p in _OF_MATRICES:
        return _OF_MATRICES[p](operand if p == "fro" else never_empty(operand, "this norm"))
    if len(operand.shape) != 1:
        raise ShapeError(
            f"rs.norm takes a vector, but {operand} is {describe_shape(operand.shape)}. Use abs "
            'for a scalar. For a matrix A, name the norm, as in rs.norm(A, "fro"), "nuc" or '
            '"spectral", or take that of a row, rs.norm(A[i]).'
        )
    return Norm.make((operand, checked_order(p)), (NORM,))


def _value(vectors: np.ndarray, order: np.ndarray) -> np.ndarray:
    magnitudes = np.abs(vectors)
    if order.size == 1 and order.item() == 1:
        return magnitudes.sum(axis=-1)
    # Dividing by the largest entry keeps high powers in range, and makes ∞ no special case.
    top = magnitudes.max(axis=-1, initial=0)
    ratios = magnitudes / np.where(top > 0, top, 1.0)[..., None]
    norms = top * (ratios ** order[..., None]).sum(axis=-1) ** (1 / order)
    return np.where(order >= 1, norms, np.nan)


def _formula(v: Expression, p: Expression) -> Expression | None:
    if p.may_be_infinite:
        if p == _INFINITY and may_be_empty(*v.shape):
            return choose(has_entries(v.shape[0]), maximum(abs(v)), 0)
        return maximum(abs(v)) if p == _INFINITY else None
    return sum_over(abs(v) ** p) ** (1 / p)


def _derivative(v: Expression, p: Expression) -> Expression | None:
    if p == _INFINITY:
        return None
    if p.may_be_infinite:
        raise DerivationError("Its order may be ∞: use rs.subgradient, or data with at_least=1")
    least = bounds(p).lower
    if 1 < least < 2:
        signed_power = pos(v) ** (p - 1) - pos(-v) ** (p - 1)
    else:
        signed_power = v if p == constant(2) else multiply(v, abs(v) ** (p - 2))
    smooth = ne(v if least > 1 else v[fresh_indices(v.shape, v, p)], 0)
    return provided(norm(v, p) ** (1 - p) * signed_power, smooth)


def _subdifferential(g: Expression, v: Expression, p: Expression) -> Condition:
    return all_of(norm(g, dual_exponent(p)) <= 1, eq(dot(g, v), norm(v, p)))


def _cvxpy(rows: Any, order: float) -> Any:
    cp, (count, size) = cvxpy(), rows.shape
    if order == math.inf or size == 1:
        return cp.norm_inf(rows, axis=1)
    if order == 1:
        return cp.sum(cp.abs(rows), axis=1)
    if order == 2:
        return cp.norm(rows, 2, axis=1)
    exponent: Fraction = as_ratio(order)
    if count <= _SEPARATE_NORMS and exponent.numerator <= _LARGEST_TREE:
        return cp.hstack([cp.pnorm(rows[row], exponent) for row in range(count)])
    norms, shares = cp.Variable(count), cp.Variable(count * size)
    entries, constraints = cp.vec(rows, order="C"), []
    if not entries.is_affine():
        above = cp.Variable(count * size)
        entries, constraints = above, [entries <= above]
    return norms, [
        *constraints,
        cp.PowCone3D(shares, norms[np.arange(count).repeat(size)], entries, 1 / order),
        cp.sum(cp.reshape(shares, (count, size), order="C"), axis=1) <= norms,
    ]


def _cones(cones: Any, operands: np.ndarray, order: Any) -> np.ndarray:
    count, size, width = operands.shape
    if order == 1 and size > 1:
        return cones.magnitudes(operands.reshape(-1, width)).reshape(count, size, -1).sum(axis=1)
    norms = cones.fresh(count)
    if order == math.inf or size == 1:
        cones.at_most(np.concatenate([operands, -operands], axis=1), norms[:, None])
    elif order == 2:
        cones.second_order(norms, operands)
    else:
        # ‖v‖_p ≤ t says that |v_k| ≤ r_k^(1/p)·t^(1−1/p) for some shares r that add up to t.
        shares, repeated = cones.fresh(count * size), norms.repeat(size, axis=0)
        cones.at_most(shares.reshape(count, size, -1).sum(axis=1), norms)
        cones.below_mean(operands.reshape(-1, width), shares, repeated, 1 / as_ratio(order))
    return norms


NORM = Atom(
    name="norm",
    argument="vector",
    parameters=1,
    is_batched=True,
    value=_value,
    formula=_formula,
    derivative=_derivative,
    subdifferential=_subdifferential,
    curvature="convex",
    monotonicity="even",
    sign="definite",
    domain=lambda v, p: [p >= 1],
    cvxpy=_cvxpy,
    cones=_cones,
    conjugate=lambda s, p: (0, [norm(s, dual_exponent(p)) <= 1]),
    brackets="norm",
)
built_in(NORM, f"{__name__}:NORM")
