"""Duals and equivalent problems, as their authors write them."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, maximize, minimize, norm, same_value, variable


def claims() -> Iterator[rs.Claim]:
    m, n, p = rs.dims("m n p")
    i, k = rs.index("i", m), rs.index("k", n)
    A, b, c = data("A", m, n), data("b", m), data("c", n)
    lam = data("lam", positive=True)
    x, u, t, s = variable("x", n), variable("u", m), variable("t"), variable("s")
    simplex = {"total": eq(rs.sum(u), 1), "sign": u >= 0}

    yield same_value(
        minimize(norm(x, 1), fit=eq(A @ x, b)),
        maximize(dot(b, u), box=norm(A.T @ u, rs.inf) <= 1),
        name="basis_pursuit",
        place=sources.CALAFIORE,
    )
    yield same_value(
        minimize(rs.max((A @ x)[i], i), total=eq(rs.sum(x), 1), sign=x >= 0),
        maximize(rs.min((A.T @ u)[k], k), **simplex),
        name="matrix_game",
        place=sources.BERTSEKAS,
    )
    yield same_value(
        minimize(norm(A @ x - b) + lam * norm(x, 1)),
        maximize(dot(b, u), ball=norm(u) <= 1, box=abs(dot(A[:, k], u)) <= lam),
        name="square_root_lasso",
        place=sources.CALAFIORE,
    )
    yield same_value(
        minimize(norm(A @ x - b, rs.inf)),
        minimize(t, above=dot(A[i], x) - b[i] <= t, below=dot(A[i], x) - b[i] >= -t),
        name="uniform_fit_as_a_linear_program",
        place=sources.CALAFIORE,
    )

    ridge = data("ridge", positive=True)
    tall = rs.block([[A], [rs.sqrt(ridge) * rs.eye(n)]])
    padded = rs.block([[b], [0 * rs.ones(n, 1)]])[:, 0]
    yield rs.equivalent(
        minimize(norm(b - A @ x) ** 2 + ridge * norm(x) ** 2 + lam * norm(x, 1)),
        minimize(norm(padded - tall @ x) ** 2 + lam * norm(x, 1)),
        name="elastic_net_as_a_lasso",
        place=sources.HASTIE,
    )

    radius = data("radius", nonneg=True)
    penalised = minimize(norm(b - A @ x) ** 2 / (2 * m) + lam * norm(x, 1))
    fit = penalised.optimum()["x"]
    yield rs.transfer(
        penalised,
        minimize(norm(b - A @ x) ** 2 / (2 * m), budget=norm(x, 1) <= radius),
        data={radius: norm(fit, 1)},
        point={x: fit},
        name="penalty_as_a_constraint",
        place=sources.HASTIE_SPARSITY,
    )

    prior, seen = data("prior", m, positive=True), data("seen", m, nonneg=True)
    divergence = rs.sum(-rs.entropy(u[i]) - u[i] * rs.log(prior[i]), i)
    partition = rs.sum(prior[i] * rs.exp(dot(A[i], x)), i)
    yield same_value(
        minimize(divergence, moments=norm(A.T @ u - A.T @ seen, rs.inf) <= lam, **simplex),
        maximize(dot(seen, A @ x) - rs.log(partition) - lam * norm(x, 1)),
        given=[eq(rs.sum(prior), 1), eq(rs.sum(seen), 1)],
        name="maxent_duality",
        place=sources.MOHRI,
    )

    B, v = data("B", p, n), variable("v", p)
    yield same_value(
        minimize(norm(A.T @ u - B.T @ v) ** 2 / 2, **simplex, mass=eq(rs.sum(v), 1), low=v >= 0),
        maximize(t - s - norm(x) ** 2 / 2, first=A @ x >= t, second=B @ x <= s),
        name="closest_points_of_two_hulls",
        place=sources.BENNETT,
    )

    a, limit, z = data("a", n), data("limit", nonneg=True), variable("z", n)
    zeta = rs.uncertain("zeta", n, within=rs.ball(rs.inf, 1) & rs.ball(2, lam))
    yield same_value(
        maximize(dot(c, x), row=dot(a + zeta, x) <= limit),
        maximize(dot(c, x), row=dot(a, x) + norm(z, 1) + lam * norm(x - z) <= limit),
        name="ball_box_counterpart",
        place=sources.BEN_TAL,
    )

    weight, Y = data("weight", m, positive=True), variable("Y", m, n)
    yield same_value(
        minimize(rs.sum(weight[i] * norm(x - A[i]), i)),
        maximize(
            rs.sum(dot(A[i], Y[i]), i), balance=eq(rs.sum(Y[i], i), 0), cap=norm(Y[i]) <= weight[i]
        ),
        name="fermat_weber",
        place=sources.BECK_INTRODUCTION,
    )

    tau, error = data("tau", above=0, below=1), b[i] - dot(A[i], x)
    yield same_value(
        minimize(rs.sum(tau * rs.pos(error) + (1 - tau) * rs.pos(-error), i)),
        maximize(
            dot(b, u) - (1 - tau) * rs.sum(b),
            balance=eq(A.T @ u, (1 - tau) * A.T @ rs.ones(m)),
            low=u >= 0,
            high=u <= 1,
        ),
        name="quantile_regression",
        place=sources.KOENKER,
    )

    Q = data("Q", n, n, symmetric=True)
    yield rs.is_dual(
        minimize(dot(x, Q @ x) + 2 * dot(c, x), s=dot(x, x) <= 1),
        maximize(t, cone=rs.block([[Q + s * rs.eye(n), c], [c.T, -s - t]]) >> 0, sign=s >= 0),
        name="trust_region_dual",
        place=sources.CALAFIORE,
    )

    X = variable("X", m, n)
    U, V = variable("U", m, m, symmetric=True), variable("V", n, n, symmetric=True)
    measured = eq(rs.inner(A, X), lam)
    yield same_value(
        minimize(norm(X, "nuc"), fit=measured),
        minimize(
            (rs.trace(U) + rs.trace(V)) / 2, fit=measured, cone=rs.block([[U, X], [X.T, V]]) >> 0
        ),
        name="nuclear_norm_as_a_semidefinite_program",
        place=sources.RECHT,
    )

    routes, capacity = data("routes", m, n, values=(0, 1)), data("capacity", m, positive=True)
    yield same_value(
        maximize(rs.sum(rs.log(x[k]), k), u=routes @ x <= capacity),
        minimize(dot(capacity, u) - rs.sum(rs.log(dot(routes[:, k], u)), k) - n, sign=u >= 0),
        given=[rs.sum(routes[i, k], i) >= 1],
        name="network_utility",
        place=sources.BECK,
    )
