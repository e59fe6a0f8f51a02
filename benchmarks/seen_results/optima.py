"""Uniqueness, bounds, monotonicity and optimality conditions."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, holds, minimize, norm, variable


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    i, k = rs.index("i", m), rs.index("k", n)
    A, b, c, z = data("A", m, n), data("b", m), data("c", n), data("z", n)
    lam, Q, x = data("lam", positive=True), data("Q", n, n, psd=True), variable("x", n)
    simplex = {"total": eq(rs.sum(x), 1), "sign": x >= 0}

    def lasso(response: rs.Expression) -> rs.Expression:
        return minimize(norm(response - A @ x) ** 2 / (2 * m) + lam * norm(x, 1)).optimum()["x"]

    yield rs.identity(
        A @ lasso(b), A @ lasso(b), name="lasso_fit_is_unique", place=sources.HASTIE_SPARSITY
    )
    noise = data("noise", m)
    yield holds(
        norm(A @ (lasso(A @ z + noise) - z)) ** 2 / m <= 12 * lam * norm(z, 1),
        given=[lam >= 2 * norm(A.T @ noise, rs.inf) / m],
        name="lasso_slow_rate",
        place=sources.HASTIE_SPARSITY,
    )

    p = data("p", n, positive=True)
    yield rs.unique(
        rs.maximize(rs.sum(rs.entropy(x[k]), k), moments=eq(A @ x, A @ p), **simplex),
        given=[eq(rs.sum(p), 1)],
        name="largest_entropy_is_unique",
        place=sources.COVER,
    )

    nearest = minimize(norm(x - c) ** 2, mu=A @ x <= b).optimum()["x"]
    yield holds(
        dot(c - nearest, z - nearest) <= 0,
        given=[A @ z <= b],
        name="projection_theorem",
        place=sources.BERTSEKAS,
    )

    f = rs.convex_function("f", n, strongly_convex=lam)
    least = minimize(f(x)).optimum()
    yield holds(
        f(z) >= least.value + lam / 2 * norm(z - least["x"]) ** 2,
        name="quadratic_growth",
        place=sources.NESTEROV,
    )

    cost, shift = dot(x, Q @ x) / 2 + dot(c, x), data("shift", m)
    constrained = minimize(cost, mu=A @ x <= b).optimum()
    yield holds(
        minimize(cost, mu=A @ x <= b + shift).optimum().value
        >= constrained.value - dot(constrained["mu"], shift),
        name="multipliers_bound_the_sensitivity",
        place=sources.BERTSEKAS,
    )
    penalised = minimize(cost + lam * rs.sum(rs.pos(dot(A[i], x) - b[i]), i)).optimum()
    yield holds(
        A @ penalised["x"] <= b,
        given=[lam > norm(constrained["mu"], rs.inf)],
        name="exact_penalty",
        place=sources.NOCEDAL,
    )

    central = minimize(lam * dot(c, x) - rs.sum(rs.log(b[i] - dot(A[i], x)), i)).optimum()
    yield holds(
        dot(c, central["x"]) - dot(c, z) <= m / lam,
        given=[A @ z <= b],
        name="gap_on_the_central_path",
        place=sources.NESTEROV,
    )

    fit = minimize(norm(A @ x - b) ** 2, mu=x >= 0).optimum()["x"]
    slope = A.T @ (A @ fit - b)
    yield holds(
        (slope[k] >= 0) & eq(fit[k] * slope[k], 0),
        name="nonnegative_least_squares",
        place=sources.BECK_INTRODUCTION,
    )

    y, offset = data("y", m, values=(0, 1)), variable("offset")
    score = dot(A[i], x) + offset
    logistic = minimize(rs.sum(rs.softplus(score) - y[i] * score, i) + lam * dot(x, x)).optimum()
    yield rs.identity(
        logistic.at(rs.sum(1 / (1 + rs.exp(-score)), i)),
        rs.sum(y),
        name="logistic_fit_matches_the_class_count",
        place=sources.HASTIE,
    )

    def learner(last: rs.Expression) -> rs.Expression:
        """Each sample is multiplied by its label."""
        loss = rs.sum(rs.pos(1 - dot(A[i], x)), i) + rs.pos(1 - dot(last, x))
        return minimize(loss / (m + 1) + lam * norm(x) ** 2).optimum()["x"]

    rho = data("rho", positive=True)
    yield holds(
        norm(learner(c) - learner(z)) <= 2 * rho / (lam * (m + 1)),
        given=[norm(c) <= rho, norm(z) <= rho],
        name="regularisation_is_stable",
        place=sources.SHALEV_SHWARTZ,
    )

    def risk(target: rs.Expression) -> rs.Expression:
        return minimize(dot(x, Q @ x), gain=dot(c, x) >= target, **simplex).optimum().value

    modest, bold = data("modest"), data("bold")
    yield holds(
        risk(modest) <= risk(bold),
        given=[modest <= bold],
        name="efficient_frontier_rises",
        place=sources.CALAFIORE,
    )
