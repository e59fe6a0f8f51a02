"""The linear system of one interior-point step, solved in the smaller of its two dimensions.

P dz − Aᵀ dα = r        z = (t, w, b), where t bounds ‖w‖_p
A dz + dα/W  = g        row i of A is (−γ_i, y_i x_i, y_i), and W is positive and diagonal
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, cg

from rsvm_sym.estimators.hinge.problem import HingeProblem, Matrix, Vector

Step = Callable[[Vector, Vector], tuple[Vector, Vector]]

# For sparse data: the orders up to which a dense factor is cheap, and up to which it is affordable.
CHEAP_FACTOR, LARGEST_FACTOR = 1500, 6000


@dataclass
class Curvature:
    """P = diag(diagonal) + Σ κ·r rᵀ over `outer`, with `cross` in the entries that join t to w."""

    diagonal: Vector
    cross: Vector | None = None
    outer: list[tuple[float, Vector]] = field(default_factory=list)

    def times(self, z: Vector) -> Vector:
        product = self.diagonal * z
        if self.cross is not None:
            product[0] += self.cross.dot(z[1:-1])
            product[1:-1] += self.cross * z[0]
        for weight, direction in self.outer:
            product += weight * direction.dot(z) * direction
        return product


def newton_system(problem: HingeProblem) -> "FeatureSystem | SampleSystem":
    m, n = problem.X.shape
    wide = n > max(1.5 * m, 60)
    if sparse.issparse(problem.X):
        # Only the samples' system has an iterative solver, which suits a smooth objective best.
        wide |= n > (CHEAP_FACTOR if problem.l2 > 0 and problem.l1 == 0 else LARGEST_FACTOR)
    return SampleSystem(problem) if wide else FeatureSystem(problem)


def _transposed_rows(problem: HingeProblem) -> Matrix:
    m, n = problem.X.shape
    if sparse.issparse(problem.X):
        signed = problem.X.multiply(problem.y[:, None]).T
        ends = sparse.csr_array(-problem.radius[None]), sparse.csr_array(problem.y[None])
        return sparse.csr_array(sparse.vstack([ends[0], signed, ends[1]]))
    At = np.empty((n + 2, m))
    At[0], At[-1] = -problem.radius, problem.y
    np.multiply(problem.X.T, problem.y, out=At[1:-1])
    return At


def _gram(rows: Matrix, weights: Vector) -> Matrix:
    """The upper triangle, at least, of rows·diag(weights)·rowsᵀ."""
    if sparse.issparse(rows):
        return (rows.multiply(weights[None]) @ rows.T).toarray(order="F")
    return blas.dsyrk(1.0, (rows * np.sqrt(weights)).T, trans=1)


def _cholesky(matrix: Matrix, diagonal: Vector) -> Callable[[Matrix], Matrix]:
    """A solver for matrix + diag(diagonal), with the least relative ridge that lets it factor."""
    diagonal = matrix.diagonal() + diagonal
    for ridge in (1e-15, 1e-13, 1e-10, 1e-7):
        matrix.flat[:: len(diagonal) + 1] = diagonal * (1 + ridge) + 1e-300
        factor, failed = lapack.dpotrf(matrix, clean=0)
        if not failed:
            return lambda right: lapack.dpotrs(factor, right)[0]
    raise np.linalg.LinAlgError("the Newton system is not positive definite")


class FeatureSystem:
    """Eliminates dα, which leaves (P + AᵀWA) dz = r + AᵀW g, of order n + 2."""

    def __init__(self, problem: HingeProblem) -> None:
        self.At = _transposed_rows(problem)
        self.A = self.At.T

    def factor(self, curvature: Curvature, W: Vector) -> Step:
        matrix = _gram(self.At, W)
        for weight, direction in curvature.outer:
            matrix = blas.dsyr(weight, direction, a=matrix, overwrite_a=1)
        if curvature.cross is not None:
            matrix[0, 1:-1] += curvature.cross
        solve = _cholesky(matrix, curvature.diagonal)

        def step(r: Vector, g: Vector) -> tuple[Vector, Vector]:
            dz = solve(r + self.At @ (W * g))
            return dz, W * (g - self.A @ dz)

        return step


class SampleSystem:
    """Eliminates dw, on which P is diagonal, which leaves order m and a border of a few unknowns.

    The border holds dt, db and one unknown κ·r·dz for each outer product in P.
    """

    def __init__(self, problem: HingeProblem) -> None:
        self.At = _transposed_rows(problem)
        self.A = self.At.T
        signed = self.At[1:-1].T
        self.signed = sparse.csr_array(signed) if sparse.issparse(signed) else signed
        self.ends = np.column_stack([-problem.radius, problem.y])
        self.iterative = sparse.issparse(signed) and len(problem.y) > CHEAP_FACTOR
        self.plain_gram: Matrix = None
        self.damping = 1e-6 * problem.cost.mean() * problem.scale**2

    def _factored(self, D: Vector, W: Vector) -> Callable[[Matrix], Matrix]:
        """A solver for 1/W + X D⁻¹ Xᵀ."""
        if D.min() < D.max():
            return _cholesky(_gram(self.signed, 1 / D), 1 / W)
        if self.plain_gram is None:
            self.plain_gram = _gram(self.signed, np.ones_like(D))
        return _cholesky(self.plain_gram / D[0], 1 / W)

    def _iterated(self, D: Vector, W: Vector) -> Callable[[Matrix], Matrix]:
        """The same by conjugate gradients. If they struggle, factors take over where they fit."""
        X, Xt, can_factor = self.signed, self.signed.T, len(W) <= LARGEST_FACTOR
        operator = LinearOperator((len(W),) * 2, lambda a: a / W + X @ (Xt @ a / D), dtype=float)
        jacobi = sparse.diags_array(1 / (1 / W + X.power(2) @ (1 / D)))
        patience = 500 if can_factor else 3000

        factored = cache(lambda: self._factored(D, W))

        def solve(right: Matrix) -> Matrix:
            if not self.iterative:
                return factored()(right)
            if right.ndim == 2:
                return np.column_stack([solve(column) for column in right.T])
            solution, unfinished = cg(operator, right, rtol=1e-11, maxiter=patience, M=jacobi)
            if unfinished and can_factor:
                self.iterative = False
                return solve(right)
            return solution

        return solve

    def factor(self, curvature: Curvature, W: Vector) -> Step:
        X, D = self.signed, curvature.diagonal[1:-1]
        if not D.any():  # With no radius and no regulariser, a slight damping stands in.
            D = self.damping
        size = 2 + len(curvature.outer)
        B, E = np.zeros((len(D), size)), np.zeros((size, size))
        E[0, 0] = curvature.diagonal[0]
        if curvature.cross is not None:
            B[:, 0] = curvature.cross
        for k, (weight, direction) in enumerate(curvature.outer, start=2):
            B[:, k], E[k, k] = direction[1:-1], -1 / weight
            E[0, k] = E[k, 0] = direction[0]
        reduced = B / D[:, None]
        border = -(X @ reduced)
        border[:, :2] += self.ends
        solve = self._iterated(D, W) if self.iterative else self._factored(D, W)
        solved_border = solve(border)
        corner = E - B.T @ reduced + border.T @ solved_border

        def step(r: Vector, g: Vector) -> tuple[Vector, Vector]:
            free = solve(g - X @ (r[1:-1] / D))
            right = border.T @ free - r[1:-1] @ reduced
            right[:2] += r[0], r[-1]
            ends = np.linalg.solve(corner, right)
            dalpha = free - solved_border @ ends
            dw = (r[1:-1] + dalpha @ X) / D - reduced @ ends
            return np.concatenate([ends[:1], dw, ends[1:2]]), dalpha

        return step
