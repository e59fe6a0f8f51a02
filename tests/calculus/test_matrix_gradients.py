"""Gradients of the operations on matrices and ranges, against differences of numpy's functions."""

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.errors import DerivationError
from rsvm_sym.numbers.evaluation import Evaluator
from rsvm_sym.numbers.instance import Instance

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", n - 1), rs.index("k", n)
X, M = rs.variable("X", n, n, symmetric=True), rs.variable("M", n, n)
B, w = rs.variable("B", m, n), rs.variable("w", n)
C, y = rs.data("C", n, n), rs.labels("y", m, n)
inv, logdet = np.linalg.inv, lambda matrix: np.linalg.slogdet(matrix)[1]
bordered = rs.block([[X, w], [w.T, 9]])
tall = rs.block([[M], [B]])

CASES = [
    (rs.trace(C @ X @ M), lambda X, M, C, **_: np.trace(C @ X @ M)),
    (rs.inner(M @ X, C @ M.T), lambda X, M, C, **_: np.sum(M @ X * (C @ M.T))),
    (rs.dot(rs.diag(X @ M), w), lambda X, M, w, **_: np.diag(X @ M) @ w),
    (rs.inner(rs.diag(w) @ M, X), lambda X, M, w, **_: np.sum(np.diag(w) @ M * X)),
    (rs.inner(rs.ones(n, n), M @ X), lambda X, M, **_: np.sum(M @ X)),
    (rs.logdet(X + B.T @ B), lambda X, B, **_: logdet(X + B.T @ B)),
    (rs.logdet(M @ X @ M.T), lambda X, M, **_: logdet(M @ X @ M.T)),
    (rs.logdet(X + w[0] * rs.eye(n)), lambda X, w, **_: logdet(X + w[0] * np.eye(len(w)))),
    (rs.logdet(bordered), lambda X, w, **_: logdet(np.block([[X, w[:, None]], [w, 9]]))),
    (rs.trace(bordered @ bordered), lambda X, w, **_: np.sum(X**2) + 2 * w @ w + 81),
    (rs.norm(tall @ w) ** 2, lambda M, B, w, **_: np.sum((np.vstack([M, B]) @ w) ** 2)),
    (rs.dot(w, rs.inv(X) @ w), lambda X, w, **_: w @ inv(X) @ w),
    (rs.trace(C @ rs.inv(M)), lambda M, C, **_: np.trace(C @ inv(M))),
    (rs.inv(M + X)[0, -1], lambda X, M, **_: inv(M + X)[0, -1]),
    (rs.sum(rs.inv(M)[k, k] * w[k], k), lambda M, w, **_: np.diag(inv(M)) @ w),
    (rs.norm(B @ X, "fro"), lambda X, B, **_: np.linalg.norm(B @ X)),
    (rs.norm(B @ M, "fro") ** 3, lambda M, B, **_: np.linalg.norm(B @ M) ** 3),
    (rs.dot(rs.sign(w), M @ w), lambda M, w, **_: np.sign(w) @ M @ w),
    (rs.sum(rs.exp(w[j + 1]) * w[j], j), lambda w, **_: np.exp(w[1:]) @ w[:-1]),
    (rs.norm(w[1:] - 2 * w[:-1]) ** 2, lambda w, **_: np.sum((w[1:] - 2 * w[:-1]) ** 2)),
    (rs.sum(X[j, j + 1] * M[j + 1, j], j), lambda X, M, **_: np.diag(X, 1) @ np.diag(M, -1)),
    (rs.inner(X[1:, :-1], M[:-1, 1:]), lambda X, M, **_: np.sum(X[1:, :-1] * M[:-1, 1:])),
    (rs.sum(w[n - 1 - k] * X[k, 0], k) * w[-1], lambda X, w, **_: w[::-1] @ X[:, 0] * w[-1]),
    (rs.sum(w[y[i]] * B[i, y[i]], i), lambda B, w, y, **_: w[y] @ B[range(len(y)), y]),
    (rs.sum(rs.dot(X[y[i]], B[i]) ** 2, i), lambda X, B, y, **_: np.sum((X[y] * B).sum(1) ** 2)),
]


@pytest.mark.parametrize("side", [1, 3])
@pytest.mark.parametrize(("function", "plain"), CASES, ids=[str(f) for f, _ in CASES])
def test_a_gradient_gives_the_slope_in_each_direction(function, plain, side):
    random = np.random.default_rng(side)
    values = {s: random.normal(size=(side, side)) / 2 for s in (X, M, C)}
    values[X] = values[X] @ values[X].T + np.eye(side)
    values |= {B: random.normal(size=(4, side)), w: random.normal(size=side) / 2}
    values[y] = random.integers(side, size=4)
    point = Evaluator(Instance({m: 4, n: side}, {s: 1.0 * v for s, v in values.items()}))
    named = {s.name: value for s, value in values.items()}
    for v in (v for v in (X, M, B, w) if v in function.symbols):
        gradient, differences = point.evaluate(rs.grad(function, v)), np.zeros(values[v].shape)
        for place in np.ndindex(differences.shape):
            step = np.zeros(differences.shape)
            step[place] = 1e-6
            step = (step + step.T) / 2 if v is X else step
            ends = [plain(**named | {v.name: values[v] + sign * step}) for sign in (1, -1)]
            differences[place] = (ends[0] - ends[1]) / 2e-6
        assert gradient == pytest.approx(differences, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    "function", [rs.lambda_max(X), rs.lambda_min(X), rs.norm(X, "nuc"), rs.norm(X, "spectral")]
)
def test_a_spectral_atom_sends_the_user_to_subgradients(function):
    with pytest.raises(DerivationError, match=r"rs\.subgradient"):
        rs.grad(function, X)
