"""Duals of quadratic problems that are not convex, against Shor's relaxation written in cvxpy."""

import cvxpy as cp
import numpy as np
import pytest

import rsvm_sym as rs

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", n - 1), rs.index("k", n)
Q, F = rs.data("Q", n, n), rs.data("F", m, n, n, symmetric=True)
A, c, y = rs.data("A", m, n), rs.data("c", n), rs.data("y", m, values=(-1, 1))
w, t = rs.variable("w", n), rs.variable("t")
cost, ball = rs.dot(w, Q @ w) + rs.dot(c, w), rs.dot(w, w) <= 1


def lifted(given):
    """W stands for wwᵀ, u for tw and s for t²."""
    side = len(given["c"])
    whole = cp.Variable((side + 2, side + 2), PSD=True)
    W, w = whole[:side, :side], whole[:side, -1]
    parts = {"W": W, "w": w, "u": whole[:side, side], "s": whole[side, side], "t": whole[side, -1]}
    return parts | {"cost": cp.trace(given["Q"] @ W) + given["c"] @ w}, whole[-1, -1] == 1


CASES = {
    "trust region": (rs.minimize(cost, mu=ball), lambda cost, W, **_: (cost, [cp.trace(W) <= 1])),
    "partition": (
        rs.maximize(rs.dot(w, Q @ w), nu=rs.eq(w[k] ** 2, 1)),
        lambda W, Q, **_: (cp.trace(Q @ W), [cp.diag(W) == 1]),
    ),
    "binary": (
        rs.minimize(cost, nu=rs.eq(rs.hadamard(w, 1 - w), 0), alpha=A @ w <= 1),
        lambda cost, W, w, A, **_: (cost, [cp.vec(cp.diag(W), order="C") == w, A @ w <= 1]),
    ),
    "family": (
        rs.maximize(cost, mu=ball, alpha=rs.dot(w, F[i] @ w) + rs.dot(A[i], w) <= 0.2),
        lambda cost, W, w, A, F, **_: (
            cost,
            [
                cp.trace(W) <= 1,
                *(cp.trace(f @ W) + a @ w <= 0.2 for f, a in zip(F, A, strict=True)),
            ],
        ),
    ),
    "subset": (
        rs.minimize(cost, mu=ball, alpha=rs.forall(rs.dot(A[i], w) ** 2 <= 0.1, i, where=y[i] > 0)),
        lambda cost, W, A, y, **_: (
            cost,
            [cp.trace(W) <= 1, *(a @ W @ a <= 0.1 for a in A[y > 0])],
        ),
    ),
    "neighbours": (
        rs.minimize(rs.sum(w[j] * w[j + 1], j) + rs.dot(c, w), alpha=w[k] ** 2 <= 1),
        lambda W, w, c, **_: (
            cp.sum(cp.multiply(np.eye(len(c), k=1), W)) + c @ w,
            [cp.diag(W) <= 1],
        ),
    ),
    "two variables": (
        rs.minimize(cost + t * rs.dot(c, w) - t, mu=rs.eq(rs.norm(w) ** 2 + 2 * t**2, 1)),
        lambda cost, W, u, s, t, c, **_: (cost + c @ u - t, [cp.trace(W) + 2 * s == 1]),
    ),
    "epigraph": (
        rs.minimize(t, mu=ball, nu=cost <= t),
        lambda cost, W, t, **_: (cost, [cp.trace(W) <= 1]),
    ),
}


@pytest.mark.parametrize("side", [1, 2, 4])
@pytest.mark.parametrize("name", CASES)
def test_the_dual_has_the_value_of_the_relaxation(name, side):
    random, (problem, relaxation) = np.random.default_rng(side), CASES[name]
    shapes = {"Q": (side, side), "F": (3, side, side), "A": (3, side), "c": side}
    given = {key: random.normal(size=shape) for key, shape in shapes.items()}
    given |= {"F": given["F"] + given["F"].swapaxes(1, 2), "y": np.array([1, -1, 1])}
    parts, corner = lifted(given)
    value, constraints = relaxation(**parts, **given)
    sense = cp.Minimize if problem.program.sense == "minimize" else cp.Maximize
    expected = cp.Problem(sense(value), [corner, *constraints]).solve("CLARABEL")
    assert problem.dual().solve(**given).value == pytest.approx(expected, abs=1e-6)
    assert "only a bound" in str(problem.dual())


def test_a_saddle_with_no_constraint_has_no_bound():
    assert rs.minimize(t * rs.variable("s")).dual().solve().value == -np.inf
