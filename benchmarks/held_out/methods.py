"""Steps of methods, gradients and facts about matrices."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, holds, identity, norm, outer


def claims() -> Iterator[rs.Claim]:
    m, n, r, T = rs.dims("m n r T")
    i, j, t = rs.index("i", m), rs.index("j", m), rs.index("t", T)
    u, v, z, g = (data(name, n) for name in "uvzg")
    L, eta = data("L", positive=True), data("eta", positive=True)
    beta, A, b = data("beta", above=0, below=1), data("A", m, n), data("b", m)

    new = u + (b[i] - dot(A[i], u)) / norm(A[i]) ** 2 * A[i]
    yield identity(
        norm(new - z) ** 2,
        norm(u - z) ** 2 - (dot(A[i], u) - b[i]) ** 2 / norm(A[i]) ** 2,
        given=[eq(A @ z, b)],
        name="kaczmarz_step",
        place="Strohmer and Vershynin, A Randomized Kaczmarz Algorithm",
    )

    f = rs.convex_function("f", n, smooth=L)
    new = u - eta * f.grad(u) + beta * (u - v)
    yield identity(
        new + beta / (1 - beta) * (new - u),
        u + beta / (1 - beta) * (u - v) - eta / (1 - beta) * f.grad(u),
        name="heavy_ball_as_a_gradient_step",
        place="Ghadimi, Feyzmahdavian and Johansson, Global Convergence of the Heavy-Ball Method",
    )
    yield holds(
        f(u - eta * g)
        <= f(u) - eta / 2 * norm(f.grad(u)) ** 2 + eta / 2 * norm(g - f.grad(u)) ** 2,
        given=[eta <= 1 / L],
        name="descent_with_an_inexact_gradient",
        place="Ajalloeian and Stich, On the Convergence of SGD with Biased Gradients",
    )

    W, tracker = data("W", m, m, nonneg=True), data("tracker", m, n)
    before, after = data("before", m, n), data("after", m, n)
    yield identity(
        rs.sum(rs.sum(W[i, j] * tracker[j], j) + after[i] - before[i], i),
        rs.sum(after[i], i),
        given=[eq(rs.sum(W[i, j], i), 1), eq(rs.sum(tracker[i], i), rs.sum(before[i], i))],
        name="gradient_tracking_keeps_the_sum",
        place="Qu and Li, Harnessing Smoothness to Accelerate Distributed Optimization",
    )

    error, noise = data("error", T + 1, nonneg=True), data("noise", nonneg=True)
    yield holds(
        error[-1] <= beta**T * error[0] + noise / (1 - beta),
        given=[error[t + 1] <= beta * error[t] + noise],
        name="linear_rate_to_a_noise_floor",
        place="Gower et al., SGD: General Analysis and Improved Rates",
    )

    U, V = rs.variable("U", m, r), rs.variable("V", n, r)
    yield identity(
        rs.grad(norm(U @ V.T - A, "fro") ** 2 / 2, U),
        (U @ V.T - A) @ V,
        name="gradient_of_a_factorisation",
        place="Chi, Lu and Chen, Nonconvex Optimization Meets Low-Rank Matrix Factorization",
    )

    p = data("p", n, nonneg=True)
    yield holds(
        rs.diag(p) - outer(p, p) >> 0,
        given=[eq(rs.sum(p), 1)],
        name="softmax_hessian_is_semidefinite",
        place=sources.BOYD,
    )

    H = data("H", n, n, pd=True)
    yield identity(
        rs.logdet(H + outer(u, u)),
        rs.logdet(H) + rs.log(1 + dot(u, rs.inv(H) @ u)),
        name="determinant_after_a_rank_one_update",
        place="Cesa-Bianchi and Lugosi, Prediction, Learning, and Games",
    )
