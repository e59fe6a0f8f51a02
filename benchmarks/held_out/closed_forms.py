"""Minimisers and optimal values in closed form."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, identity, maximize, minimize, norm, variable


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    i, k, l = rs.index("i", m), rs.index("k", n), rs.index("l", n)
    A, b, u, v, s = data("A", m, n), data("b", m), data("u", n), data("v", n), data("s")
    p, q = data("p", n, positive=True), data("q", n, positive=True)
    lam, Q = data("lam", positive=True), data("Q", n, n, pd=True)
    x, t, X = variable("x", n), variable("t"), variable("X", m, n)

    yield identity(
        minimize(norm(x - v) ** 2 + (t - s) ** 2, cone=norm(x) <= t).optimum()["x"],
        (1 + s / norm(v)) / 2 * v,
        given=[norm(v) > abs(s)],
        name="projection_on_the_second_order_cone",
        place=sources.PARIKH,
    )
    yield identity(
        minimize(norm(X - A, "fro") ** 2, secant=rs.eq(X @ u, b)).optimum()["X"],
        A + rs.outer(b - A @ u, u) / dot(u, u),
        name="broyden_update",
        place=sources.NOCEDAL,
    )
    slope = Q @ u - v
    moved = u - t * slope
    yield identity(
        minimize(dot(moved, Q @ moved) / 2 - dot(v, moved)).optimum()["t"],
        dot(slope, slope) / dot(slope, Q @ slope),
        name="exact_line_search",
        place=sources.NOCEDAL,
    )
    yield identity(
        minimize(dot(v, x) + lam / 3 * norm(x) ** 3).optimum().value,
        -2 * norm(v) ** 1.5 / (3 * rs.sqrt(lam)),
        name="cubic_model",
        place="Nesterov, Accelerating the Cubic Regularization of Newton's Method",
    )
    yield identity(
        maximize(rs.sum(p[k] * rs.log(x[k]) + q[k] * rs.log(1 - x[k]), k)).optimum()["x"][k],
        p[k] / (p[k] + q[k]),
        name="optimal_discriminator",
        place="Goodfellow et al., Generative Adversarial Nets",
    )
    eta = data("eta", at_least=0, at_most=1)
    yield identity(
        minimize(eta * rs.pos(1 - t) + (1 - eta) * rs.pos(1 + t)).optimum().value,
        2 * rs.min(eta, 1 - eta),
        name="conditional_hinge_risk",
        place="Bartlett, Jordan and McAuliffe, Convexity, Classification, and Risk Bounds",
    )
    yield identity(
        minimize(rs.sum(v[k] * t + p[k] * t**2 / 2, k) + lam * t**2 / 2).optimum().value,
        -(rs.sum(v) ** 2) / (2 * (rs.sum(p) + lam)),
        name="score_of_a_leaf",
        place="Chen and Guestrin, XGBoost: A Scalable Tree Boosting System",
    )
    offset, centred = variable("offset"), u[k] - rs.sum(u) / n
    yield identity(
        minimize(rs.sum((v[k] - offset - t * u[k]) ** 2, k)).optimum()["t"],
        rs.sum(centred * (v[k] - rs.sum(v) / n), k) / rs.sum(centred**2, k),
        name="slope_of_a_regression_line",
        place="James, Witten, Hastie and Tibshirani, An Introduction to Statistical Learning",
    )
    yield identity(
        minimize(norm(t * u + (1 - t) * v) ** 2, low=t >= 0, high=t <= 1).optimum()["t"],
        rs.max(rs.min(dot(v - u, v) / norm(u - v) ** 2, 1), 0),
        name="shortest_mix_of_two_gradients",
        place="Sener and Koltun, Multi-Task Learning as Multi-Objective Optimization",
    )
    K, mass = data("K", m, n, positive=True), data("mass", m, positive=True)
    divergence = rs.sum(-rs.entropy(X[i, k]) - X[i, k] * rs.log(K[i, k]) - X[i, k] + K[i, k], i, k)
    yield identity(
        minimize(divergence, rows=rs.eq(rs.sum(X[i, k], k), mass[i])).optimum()["X"][i, k],
        mass[i] * K[i, k] / rs.sum(K[i, l], l),
        name="bregman_projection_on_row_sums",
        place=sources.PEYRE,
    )
    garrote = rs.sum((v[k] - x[k] * v[k]) ** 2, k) / 2 + lam * rs.sum(x)
    yield identity(
        minimize(garrote, sign=x >= 0).optimum()["x"][k],
        rs.pos(1 - lam / v[k] ** 2),
        name="nonnegative_garrote",
        place=sources.HASTIE_SPARSITY,
    )
    P = data("P", m, m, psd=True)
    state = b + A @ x
    yield identity(
        minimize(dot(x, Q @ x) + dot(state, P @ state)).optimum()["x"],
        -rs.inv(Q + A.T @ P @ A) @ A.T @ P @ b,
        name="linear_quadratic_control",
        place="Bertsekas, Dynamic Programming and Optimal Control",
    )
