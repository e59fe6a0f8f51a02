"""Minimisers and optimal values in closed form."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, identity, maximize, minimize, norm, variable


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    i, k = rs.index("i", m), rs.index("k", n)
    A, b, v = data("A", m, n), data("b", m), data("v", n)
    a, lam, S = data("a", n, positive=True), data("lam", positive=True), data("S", n, n, pd=True)
    x = variable("x", n)
    distance, total = norm(x - v) ** 2 / 2, rs.sum(x)

    yield identity(
        minimize(lam * norm(x) + distance).optimum()["x"],
        (1 - lam / rs.max(norm(v), lam)) * v,
        name="block_soft_thresholding",
        place=sources.BECK,
    )
    yield identity(
        minimize(distance - lam * rs.sum(rs.log(x[k]), k)).optimum()["x"][k],
        (v[k] + rs.sqrt(v[k] ** 2 + 4 * lam)) / 2,
        name="prox_of_the_log_barrier",
        place=sources.PARIKH,
    )
    low, high = data("low", n), data("high", n)
    yield identity(
        minimize(distance, above=x >= low, below=x <= high).optimum()["x"][k],
        rs.min(rs.max(v[k], low[k]), high[k]),
        given=[low <= high],
        name="projection_on_a_box",
        place=sources.BECK,
    )
    yield identity(
        minimize(distance, nu=rs.eq(A @ x, b)).optimum()["x"],
        v - A.T @ rs.inv(A @ A.T) @ (A @ v - b),
        name="projection_on_an_affine_set",
        place=sources.PARIKH,
    )
    yield identity(
        minimize(dot(v, x), nu=rs.eq(total, 1), sign=x >= 0).optimum().value,
        rs.min(v[k], k),
        name="linear_over_the_simplex",
        place=sources.BUBECK,
    )
    yield identity(
        minimize(rs.sum(norm(A[i] - x) ** 2, i)).optimum()["x"],
        rs.sum(A[i], i) / m,
        name="centroid",
        place=sources.SHALEV_SHWARTZ,
    )
    yield identity(
        maximize(rs.sum(a[k] * rs.log(x[k]), k), nu=rs.eq(total, 1)).optimum()["x"],
        a / rs.sum(a),
        name="proportional_betting",
        place=sources.COVER,
    )

    rate = rs.sum(rs.log(1 + x[k] / a[k]), k) / 2
    channel = maximize(rate, nu=rs.eq(total, lam), sign=x >= 0).optimum()
    yield identity(
        channel["x"][k],
        rs.pos(1 / (2 * channel["nu"]) - a[k]),
        name="water_filling",
        place=sources.COVER,
    )

    ones = rs.ones(n)
    yield identity(
        minimize(dot(x, S @ x), nu=rs.eq(total, 1)).optimum()["x"],
        rs.inv(S) @ ones / dot(ones, rs.inv(S) @ ones),
        name="least_variance_portfolio",
        place=sources.CALAFIORE,
    )
    Theta = variable("Theta", n, n, symmetric=True)
    yield identity(
        maximize(rs.logdet(Theta) - rs.trace(S @ Theta)).optimum()["Theta"],
        rs.inv(S),
        name="gaussian_precision",
        place=sources.HASTIE,
    )
    error, step = data("error", above=0, below=1), variable("step")
    yield identity(
        minimize((1 - error) * rs.exp(-step) + error * rs.exp(step)).optimum().value,
        2 * rs.sqrt(error * (1 - error)),
        name="adaboost_normaliser",
        place=sources.MOHRI,
    )
    yield identity(
        minimize(rs.sum(a[k] ** 2 / x[k], k), budget=total <= lam, sign=x >= 0).optimum().value,
        rs.sum(a) ** 2 / lam,
        name="best_diagonal_scaling",
        place=sources.DUCHI,
    )
