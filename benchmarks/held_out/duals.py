"""Duals and equivalent problems, as their authors write them."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, maximize, minimize, norm, same_value, variable


def claims() -> Iterator[rs.Claim]:
    m, n, p = rs.dims("m n p")
    i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
    A, b, c = data("A", m, n), data("b", m), data("c", n)
    lam, weight = data("lam", positive=True), data("weight", n, positive=True)
    x, z, u, t = variable("x", n), variable("z", n), variable("u", m), variable("t")
    simplex = {"total": eq(rs.sum(u), 1), "sign": u >= 0}

    mass, plan = data("mass", m, positive=True), variable("plan", m, n)
    yield same_value(
        minimize(
            rs.inner(A, plan),
            rows=eq(rs.sum(plan[i, k], k), mass[i]),
            columns=eq(rs.sum(plan[i, k], i), weight[k]),
            sign=plan >= 0,
        ),
        maximize(dot(mass, u) + dot(weight, z), cap=u[i] + z[k] <= A[i, k]),
        given=[eq(rs.sum(mass), 1), eq(rs.sum(weight), 1)],
        name="kantorovich_duality",
        place=sources.PEYRE,
    )
    yield same_value(
        minimize(norm(x, 1), fit=norm(A.T @ (b - A @ x), rs.inf) <= lam),
        maximize(dot(A.T @ b, z) - lam * norm(z, 1), box=norm(A.T @ A @ z, rs.inf) <= 1),
        name="dantzig_selector",
        place="Asif and Romberg, Dantzig Selector Homotopy with Dynamic Measurements",
    )

    y, xi = data("y", m, values=(-1, 1)), variable("xi", m)
    yield same_value(
        maximize(
            t - lam * rs.sum(xi),
            margin=y[i] * dot(A[i], x) + xi[i] >= t,
            total=eq(rs.sum(x), 1),
            sign=x >= 0,
            slack=xi >= 0,
        ),
        minimize(t, edge=rs.sum(u[i] * y[i] * A[i, k], i) <= t, cap=u <= lam, **simplex),
        given=[lam * m >= 1],
        name="lp_boost",
        place="Demiriz, Bennett and Shawe-Taylor, Linear Programming Boosting",
    )

    gamma, P = data("gamma", at_least=0, below=1), data("P", m, n, m, nonneg=True)
    inflow = rs.sum(P[i, k, j] * plan[i, k], i, k)
    yield same_value(
        minimize(dot(mass, u), bellman=u[i] >= A[i, k] + gamma * dot(P[i, k], u)),
        maximize(
            rs.inner(A, plan),
            flow=eq(rs.sum(plan[j, k], k) - gamma * inflow, mass[j]),
            sign=plan >= 0,
        ),
        given=[eq(rs.sum(P[i, k, j], j), 1)],
        name="occupancy_measures",
        place=sources.PUTERMAN,
    )

    fit = norm(b - A @ x) ** 2 / 2
    yield same_value(
        minimize(fit + lam * norm(x, 1)),
        minimize(fit + lam / 2 * rs.sum(x[k] ** 2 / z[k] + z[k], k), sign=z >= 0),
        name="reweighted_least_squares",
        place="Bach, Jenatton, Mairal and Obozinski, Optimization with Sparsity-Inducing Penalties",
    )

    count = data("count", m, nonneg=True)
    yield same_value(
        minimize(
            rs.sum(rs.exp(dot(A[i], x)) - count[i] * dot(A[i], x), i) + lam / 2 * norm(x) ** 2
        ),
        maximize(rs.sum(rs.entropy(u[i]) + u[i], i) - norm(A.T @ (count - u)) ** 2 / (2 * lam)),
        name="poisson_regression",
        place="Jaakkola and Haussler, Probabilistic Kernel Regression Models",
    )

    blocks, targets, local = data("blocks", m, p, n), data("targets", m, p), variable("local", m, n)
    yield same_value(
        minimize(rs.sum(norm(blocks[i] @ x - targets[i]) ** 2, i) / 2 + lam * norm(x, 1)),
        minimize(
            rs.sum(norm(blocks[i] @ local[i] - targets[i]) ** 2, i) / 2 + lam * norm(z, 1),
            agree=eq(local[i], z),
        ),
        name="consensus_form",
        place="Boyd et al., Distributed Optimization and Statistical Learning via ADMM",
    )

    distance, moved = data("distance", m, m, nonneg=True), variable("moved", m, m)
    yield same_value(
        maximize(
            rs.sum(moved[i, j] * b[j], i, j),
            rows=eq(rs.sum(moved[i, j], j), 1 / m),
            budget=rs.inner(distance, moved) <= lam,
            sign=moved >= 0,
        ),
        minimize(lam * t + rs.sum(rs.max(b[j] - t * distance[i, j], j), i) / m, sign=t >= 0),
        given=[eq(distance[i, i], 0)],
        name="worst_case_in_a_wasserstein_ball",
        place="Gao and Kleywegt, Distributionally Robust Stochastic Optimization",
    )
    yield same_value(
        minimize(rs.max(dot(A[i], x) + b[i], i) + norm(x - c) ** 2 / (2 * lam)),
        maximize(dot(u, A @ c + b) - lam / 2 * norm(A.T @ u) ** 2, **simplex),
        name="bundle_subproblem",
        place="Hiriart-Urruty and Lemaréchal, Convex Analysis and Minimization Algorithms II",
    )

    G, X = data("G", n, n, symmetric=True), variable("X", n, n, symmetric=True)
    Z = variable("Z", n, n, symmetric=True)
    yield same_value(
        minimize(norm(X - G, "fro") ** 2 / 2, unit=eq(rs.diag(X), 1), cone=X >> 0),
        maximize(
            rs.sum(z) - norm(G + rs.diag(z) + Z, "fro") ** 2 / 2 + norm(G, "fro") ** 2 / 2,
            cone=Z >> 0,
        ),
        name="nearest_correlation_matrix",
        place="Boyd and Xiao, Least-Squares Covariance Matrix Adjustment",
    )

    row = rs.uncertain("row", n, within=rs.polyhedron(A, count))
    yield same_value(
        minimize(dot(c, x), robust=dot(row, x) <= lam),
        minimize(dot(c, x), cost=dot(count, u) <= lam, match=eq(A.T @ u, x), sign=u >= 0),
        name="polyhedral_counterpart",
        place="Bertsimas, Brown and Caramanis, Theory and Applications of Robust Optimization",
    )
    yield rs.is_dual(
        minimize(rs.sum(weight[k] * x[k] ** 2, k) / 2, u=eq(b, A @ x)),
        maximize(dot(b, u) - rs.sum(dot(A[:, k], u) ** 2 / weight[k], k) / 2),
        name="electrical_flow",
        place="Bertsekas, Network Optimization: Continuous and Discrete Models",
    )

    scaled = rs.stack(A[:, k] / weight[k], k).T
    plain = minimize(norm(b - scaled @ z) ** 2 + lam * norm(z, 1))
    yield rs.transfer(
        plain,
        minimize(norm(b - A @ x) ** 2 + lam * rs.sum(weight[k] * abs(x[k]), k)),
        point={x: rs.stack(plain.optimum()["z"][k] / weight[k], k)},
        name="adaptive_lasso_by_rescaling",
        place="Zou, The Adaptive Lasso and Its Oracle Properties",
    )

    centred = b[i] - rs.sum(b) / m - dot(A[i] - rs.sum(A[j], j) / m, x)
    yield same_value(
        minimize(rs.sum((b[i] - t - dot(A[i], x)) ** 2, i) + lam * norm(x) ** 2),
        minimize(rs.sum(centred**2, i) + lam * norm(x) ** 2),
        name="centring_removes_the_intercept",
        place=sources.HASTIE,
    )
