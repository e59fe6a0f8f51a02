"""Uniqueness, bounds, monotonicity and optimality conditions."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, holds, maximize, minimize, norm, variable


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    i, j, k, l = rs.index("i", m), rs.index("j", m), rs.index("k", n), rs.index("l", n)
    A, b, c, z = data("A", m, n), data("b", m), data("c", n), data("z", n)
    lam, ridge = data("lam", positive=True), data("ridge", positive=True)
    Q, mass = data("Q", n, n, psd=True), data("mass", m, positive=True)
    x, t, X = variable("x", n), variable("t"), variable("X", m, n)

    net = minimize(norm(b - A @ x) ** 2 + ridge * norm(x) ** 2 + lam * norm(x, 1)).optimum()["x"]
    yield holds(
        rs.implies(
            net[k] * net[l] > 0, abs(net[k] - net[l]) <= norm(b) * norm(A[:, k] - A[:, l]) / ridge
        ),
        name="grouping_effect",
        place="Zou and Hastie, Regularization and Variable Selection via the Elastic Net",
    )

    nu, xi = data("nu", above=0, below=1), variable("xi", m)
    machine = minimize(
        norm(x) ** 2 / 2 + rs.sum(xi) / (nu * m) - t, alpha=dot(A[i], x) >= t - xi[i], beta=xi >= 0
    ).optimum()
    yield holds(
        rs.sum(1, i, where=machine["xi"][i] > 0) <= nu * m,
        name="nu_bounds_the_outliers",
        place="Schölkopf et al., Estimating the Support of a High-Dimensional Distribution",
    )

    def supply(price: rs.Expression) -> rs.Expression:
        return maximize(dot(price, x), mu=A @ x <= b, sign=x >= 0).optimum()["x"]

    yield holds(
        dot(c - z, supply(c) - supply(z)) >= 0,
        name="law_of_supply",
        place="Mas-Colell, Whinston and Green, Microeconomic Theory",
    )

    weighted = minimize(dot(mass, A @ x), total=eq(rs.sum(x), 1), sign=x >= 0).optimum()["x"]
    yield holds(
        rs.implies(A @ z <= A @ weighted, eq(A @ z, A @ weighted)),
        given=[eq(rs.sum(z), 1), z >= 0],
        name="scalarisation_is_pareto_optimal",
        place=sources.BOYD,
    )

    f = rs.convex_function("f", n)
    constrained = minimize(f(x), mu=A @ x <= b).optimum()
    yield holds(
        norm(constrained["mu"], 1) <= (f(z) - constrained.value) / lam,
        given=[A @ z + lam <= b],
        name="slater_point_bounds_the_multipliers",
        place="Nedić and Ozdaglar, Approximate Primal Solutions for Dual Subgradient Methods",
    )

    utility = data("utility", m, n, positive=True)
    market = maximize(
        rs.sum(mass[i] * rs.log(dot(utility[i], X[i])), i),
        price=rs.sum(X[i, k], i) <= 1,
        sign=X >= 0,
    ).optimum()
    yield rs.identity(
        dot(market["price"], market["X"][i]),
        mass[i],
        name="buyers_spend_their_budgets",
        place="Nisan, Roughgarden, Tardos and Vazirani, Algorithmic Game Theory",
    )

    model = minimize(dot(c, x) + dot(x, Q @ x) / 2, region=norm(x) <= lam).optimum()
    yield holds(
        -model.value >= norm(c) / 2 * rs.min(lam, norm(c) / norm(Q, "spectral")),
        name="cauchy_decrease",
        place=sources.NOCEDAL,
    )
    yield rs.unique(
        minimize(t, cover=norm(A[i] - x) ** 2 <= t),
        of=x,
        name="smallest_enclosing_ball_is_unique",
        place="Gärtner and Matoušek, Understanding and Using Linear Programming",
    )

    Theta = variable("Theta", n, n, symmetric=True)
    graph = maximize(rs.logdet(Theta) - rs.trace(Q @ Theta) - lam * rs.sum(abs(Theta))).optimum()
    yield rs.identity(
        rs.inv(graph["Theta"])[k, k],
        Q[k, k] + lam,
        name="diagonal_of_the_graphical_lasso",
        place="Friedman, Hastie and Tibshirani, Sparse Inverse Covariance Estimation",
    )

    error = minimize(norm(x, 1), fit=eq(A @ x, A @ z)).optimum()["x"] - z
    yield holds(
        rs.sum(abs(error[k]), k, where=eq(z[k], 0))
        <= rs.sum(abs(error[k]), k, where=rs.ne(z[k], 0)),
        name="error_of_basis_pursuit_lies_in_a_cone",
        place=sources.HASTIE_SPARSITY,
    )

    W = data("W", n, n, nonneg=True)
    smooth = minimize(norm(x - z) ** 2 + lam * rs.sum(W[k, l] * (x[k] - x[l]) ** 2, k, l)).optimum()
    yield holds(
        smooth["x"][k] <= rs.max(z[l], l),
        name="maximum_principle",
        place="Calder, The Calculus of Variations",
    )

    demand = data("demand", n, positive=True)
    plan = minimize(
        rs.inner(A, X),
        rows=eq(rs.sum(X[i, k], k), mass[i]),
        columns=eq(rs.sum(X[i, k], i), demand[k]),
        sign=X >= 0,
    ).optimum()["X"]
    yield holds(
        rs.implies((plan[i, k] > 0) & (plan[j, l] > 0), A[i, k] + A[j, l] <= A[i, l] + A[j, k]),
        given=[eq(rs.sum(mass), 1), eq(rs.sum(demand), 1)],
        name="optimal_plan_is_monotone",
        place="Villani, Topics in Optimal Transportation",
    )
