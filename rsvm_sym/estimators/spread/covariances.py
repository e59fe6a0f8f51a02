"""The two classes' covariances, and coordinates in which both are diagonal.

The margins y_i(x_i·β + β₀)/σ_K depend on the metric of the features only through ‖β‖. Writing
β = r·w/‖w‖ and β₀ = b/‖w‖ turns them into y_i(r·x_i·w + b)/√(wᵀS_K w), which any change of
coordinates leaves alone. So both problems are solved where S₋ + S₊ = I and each is diagonal.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from rsvm_sym.errors import DataError
from rsvm_sym.estimators.hinge.problem import Matrix, Vector

AUTOMATIC_SHRINKAGE = 0.1
_NO_VARIANCE = 1e-13  # as a share of the variance of all samples in the same direction


@dataclass(frozen=True)
class Covariance:
    """S = rootᵀ·root + ridge·I."""

    root: Matrix
    ridge: float

    def times(self, u: Vector) -> Vector:
        return self.root @ u @ self.root + self.ridge * u

    def in_basis(self, basis: Matrix) -> Matrix:
        image = self.root @ basis
        return image.T @ image + self.ridge * (basis.T @ basis)


@dataclass(frozen=True)
class Whitened:
    """Samples Z = (X − centre)·basis. Class `side[i]` has covariance diag(variances[side[i]])."""

    Z: Matrix
    y: Vector
    side: NDArray[np.intp]
    variances: Matrix
    basis: Matrix
    centre: Vector

    def spreads(self, w: Vector) -> Vector:
        return np.sqrt(self.variances @ (w * w))


class Classes:
    """The samples' span and covariances. With `shrinkage` None, they shrink only at need."""

    def __init__(
        self, X: Matrix, y: Vector, weight: Vector, shrinkage: float | None, must_shrink: bool
    ) -> None:
        self.X, self.y = X, y
        self.centre = weight @ X / weight.sum()
        roots = [_root(X[y == sign], weight[y == sign]) for sign in (-1, 1)]
        whitening, span = _span(_root(X, weight))
        self.singular = [
            whitening.shape[1] >= len(root)
            or linalg.eigvalsh(Covariance(root, 0).in_basis(whitening))[0] < _NO_VARIANCE
            for root in roots
        ]
        if shrinkage is None:
            shrinkage = AUTOMATIC_SHRINKAGE if must_shrink or any(self.singular) else 0.0
        self.shrinkage = shrinkage
        self.span = span if shrinkage else whitening
        if shrinkage:
            # A single point says nothing about its class's spread, so it borrows the other's.
            spread_out = [root for root in roots if root.any()] or [_root(X, weight)]
            roots = [root if root.any() else spread_out[0] for root in roots]
        self.covariances = [
            Covariance(np.sqrt(1 - shrinkage) * root, shrinkage * (root**2).sum() / X.shape[1])
            for root in roots
        ]

    def whitened(self) -> Whitened:
        minus, plus = (covariance.in_basis(self.span) for covariance in self.covariances)
        both = minus + plus
        if self.shrinkage == 0 and linalg.eigvalsh(both)[0] < _NO_VARIANCE:
            raise DataError(
                "Along some direction neither class has any variance, so margins in units of "
                "the spread are unbounded. Set shrinkage above 0."
            )
        try:
            share, rotation = linalg.eigh(plus, both)
        except linalg.LinAlgError:
            raise DataError(
                "The covariances are singular to working precision. Standardise the features, "
                "or raise shrinkage."
            ) from None
        basis = self.span @ rotation
        variances = np.maximum([np.einsum("ij,ij->j", rotation, minus @ rotation), share], 1e-30)
        Z = (self.X - self.centre) @ basis
        return Whitened(Z, self.y, (self.y > 0).astype(np.intp), variances, basis, self.centre)

    def stationarity(self, beta: Vector, intercept: float, alpha: Vector) -> Vector:
        """The gradient of the Lagrangian in β:

        β − Σ α_i y_i x_i/σ_i + Σ α_i y_i f_i (S_i u − σ_i² u)/(σ_i³‖β‖),  u = β/‖β‖.
        """
        length = np.linalg.norm(beta)
        u, scores = beta / length, self.X @ beta + intercept
        gradient = beta.copy()
        for k, sign in enumerate((-1, 1)):
            image = self.covariances[k].times(u)
            sigma = np.sqrt(u @ image)
            signed = sign * alpha * (self.y == sign)
            gradient -= signed @ self.X / sigma
            gradient += (signed @ scores) * (image - sigma**2 * u) / (sigma**3 * length)
        return gradient


def _root(X: Matrix, weight: Vector) -> Matrix:
    """R with RᵀR the covariance. Starting from a sample keeps constant columns exactly 0."""
    share, moved = weight / weight.sum(), X - X[0]
    return (moved - share @ moved) * np.sqrt(share)[:, None]


def _span(root: Matrix) -> tuple[Matrix, Matrix]:
    """Two bases of the directions along which samples differ: a whitening and an orthogonal one."""
    scale = np.linalg.norm(root, axis=0)
    if not scale.any():
        raise DataError("All samples are the same point, so no direction tells the classes apart.")
    inverse = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
    scaled = root * inverse
    if len(scaled) > 2 * len(scale):
        scaled = np.linalg.qr(scaled, mode="r")
    _, singular, right = linalg.svd(scaled, full_matrices=False)
    rank = np.count_nonzero(singular > 1e-7 * singular[0])
    whitening = right[:rank].T * inverse[:, None] / singular[:rank]
    if rank == len(scale):
        return whitening, np.diag(inverse)
    return whitening, np.linalg.qr(right[:rank].T * scale[:, None])[0] * (scale > 0)[:, None]
