"""Steps of methods, gradients and facts about matrices."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, holds, identity, norm, outer


def claims() -> Iterator[rs.Claim]:
    m, n, T = rs.dims("m n T")
    i, t = rs.index("i", m), rs.index("t", T)
    u, v, z, x = data("u", n), data("v", n), data("z", n), rs.variable("x", n)
    L, mu, lam, eta = (data(name, positive=True) for name in ("L", "mu", "lam", "eta"))
    f = rs.convex_function("f", n, smooth=L)

    g = rs.convex_function("g", n, smooth=L, strongly_convex=mu)
    best = rs.minimize(g(x)).optimum()["x"]
    yield holds(
        norm(u - g.grad(u) / L - best) ** 2 <= (1 - mu / L) * norm(u - best) ** 2,
        given=[mu <= L],
        name="gradient_step_contracts",
        place=sources.BUBECK,
    )

    model = dot(f.grad(u), x - u) + L / 2 * norm(x - u) ** 2 + lam * norm(x, 1)
    new = rs.minimize(model).optimum()["x"]
    yield holds(
        f(new) + lam * norm(new, 1) <= f(u) + lam * norm(u, 1) - L / 2 * norm(new - u) ** 2,
        name="proximal_gradient_decreases",
        place=sources.BECK,
    )

    gamma = data("gamma", at_least=0, at_most=1)
    yield holds(
        f(u + gamma * (v - u)) - f(z)
        <= (1 - gamma) * (f(u) - f(z)) + L / 2 * gamma**2 * norm(v - u) ** 2,
        given=[dot(f.grad(u), v) <= dot(f.grad(u), z)],
        name="frank_wolfe_step",
        place=sources.BUBECK,
    )

    w, slopes = data("w", T + 1, n), data("slopes", T, n)
    yield holds(
        rs.sum(dot(w[t] - z, slopes[t]), t)
        <= norm(z) ** 2 / (2 * eta) + eta / 2 * rs.sum(norm(slopes[t]) ** 2, t),
        given=[rs.eq(w[0], 0), rs.eq(w[t + 1], w[t] - eta * slopes[t])],
        name="regret_of_gradient_descent",
        place=sources.SHALEV_SHWARTZ,
    )

    X, y = data("X", m, n), data("y", m, values=(0, 1))
    score = dot(X[i], x)
    yield identity(
        rs.grad(rs.sum(y[i] * score - rs.log(1 + rs.exp(score)), i), x),
        rs.sum((y[i] - 1 / (1 + rs.exp(-score))) * X[i], i),
        name="gradient_of_the_logistic_likelihood",
        place=sources.HASTIE,
    )

    A = data("A", n, n)
    yield identity(
        rs.inv(A + outer(u, v)),
        rs.inv(A) - rs.inv(A) @ outer(u, v) @ rs.inv(A) / (1 + dot(v, rs.inv(A) @ u)),
        name="sherman_morrison",
        place=sources.NOCEDAL,
    )

    H, rho = data("H", n, n, pd=True), 1 / dot(u, v)
    V = rs.eye(n) - rho * outer(v, u)
    yield identity(
        (V.T @ H @ V + rho * outer(u, u)) @ v,
        u,
        given=[dot(u, v) > 0],
        name="bfgs_meets_the_secant_equation",
        place=sources.NOCEDAL,
    )

    B, C = data("B", n, n, symmetric=True), data("C", n, n, symmetric=True)
    yield holds(
        rs.lambda_max(B + C) <= rs.lambda_max(B) + rs.lambda_max(C),
        name="largest_eigenvalue_of_a_sum",
        place=sources.CALAFIORE,
    )
