"""Inequalities with sums, norms, exponentials and logarithms."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, exp, holds, log, norm, sqrt


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    k, l = rs.index("k", n), rs.index("l", n)
    u, v, s = data("u", n), data("v", n), data("s")
    a, b = data("a", n, positive=True), data("b", n, positive=True)
    p, q = data("p", n, nonneg=True), data("q", n, nonneg=True)
    c, t = data("c", positive=True), data("t", positive=True)
    distribution = [rs.eq(rs.sum(p), 1)]

    yield holds(
        abs(dot(u, v)) <= norm(u, 1) * norm(v, rs.inf), name="hoelder", place=sources.STEELE
    )
    yield holds(
        abs(norm(u) - norm(v)) <= norm(u - v), name="reverse_triangle", place=sources.CALAFIORE
    )
    yield holds(
        norm(u + v) ** 2 <= (1 + c) * norm(u) ** 2 + (1 + 1 / c) * norm(v) ** 2,
        name="relaxed_triangle",
        place="Karimireddy et al., SCAFFOLD: Stochastic Controlled Averaging",
    )
    yield holds(
        exp(rs.sum(p[k] * log(a[k]), k)) <= dot(p, a),
        given=distribution,
        name="arithmetic_and_geometric_means",
        place=sources.STEELE,
    )
    yield holds(
        dot(p, u) * dot(p, v) <= rs.sum(p[k] * u[k] * v[k], k),
        given=[*distribution, (u[k] - u[l]) * (v[k] - v[l]) >= 0],
        name="chebyshev_order",
        place=sources.STEELE,
    )
    f, X = rs.convex_function("f", m), data("X", n, m)
    yield holds(
        f(rs.sum(p[k] * X[k], k)) <= rs.sum(p[k] * f(X[k]), k),
        given=distribution,
        name="jensen",
        place=sources.BECK,
    )
    low, high = data("low"), data("high")
    yield holds(
        rs.sum(p[k] * u[k] ** 2, k) - dot(p, u) ** 2 <= (high - low) ** 2 / 4,
        given=[*distribution, u >= low, u <= high],
        name="variance_of_a_bounded_variable",
        place=sources.MOHRI,
    )
    yield holds(
        rs.sum(a[k] * log(a[k] / b[k]), k) >= rs.sum(a) * log(rs.sum(a) / rs.sum(b)),
        name="log_sum",
        place=sources.COVER,
    )
    yield holds(
        rs.sum(rs.entropy(p[k]), k) <= log(n),
        given=distribution,
        name="largest_entropy",
        place=sources.COVER,
    )
    yield holds(
        rs.sum((sqrt(p[k]) - sqrt(q[k])) ** 2, k) <= norm(p - q, 1),
        given=[*distribution, rs.eq(rs.sum(q), 1)],
        name="hellinger_and_total_variation",
        place=sources.TSYBAKOV,
    )
    yield holds(
        rs.sum(a[k] / sqrt(rs.sum(a[l], l, where=l <= k)), k) <= 2 * sqrt(rs.sum(a)),
        name="adaptive_steps",
        place=sources.DUCHI,
    )
    yield holds(rs.sum(1 / (k + 1), k) <= 1 + log(n), name="harmonic_sum", place=sources.HAZAN)
    yield holds(
        (exp(s) + exp(-s)) / 2 <= exp(s**2 / 2), name="cosh_bound", place=sources.SHALEV_SHWARTZ
    )
    yield holds(
        t >= c * log(t),
        given=[t >= 2 * c * log(c)],
        name="inverting_a_logarithm",
        place=sources.SHALEV_SHWARTZ,
    )
