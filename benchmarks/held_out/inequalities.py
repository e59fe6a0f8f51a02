"""Inequalities with sums, norms, exponentials and logarithms."""

from collections.abc import Iterator

import rsvm_sym as rs
from benchmarks.seen_results import sources
from rsvm_sym import data, dot, eq, exp, holds, log, norm, sqrt


def claims() -> Iterator[rs.Claim]:
    m, n = rs.dims("m n")
    i, k, l = rs.index("i", m), rs.index("k", n), rs.index("l", n)
    u, v, loss = data("u", n), data("v", n), data("loss", n, nonneg=True)
    p, q = data("p", n, positive=True), data("q", n, positive=True)
    a, b, t = (data(name, nonneg=True) for name in "abt")
    c, gamma = data("c", positive=True), data("gamma", above=0, below=1)
    distribution = [eq(rs.sum(p), 1)]
    both = [*distribution, eq(rs.sum(q), 1)]

    S = data("S", n, values=(0, 1))
    yield holds(
        norm(u, 1) <= 4 * sqrt(rs.sum(S)) * norm(u),
        given=[rs.sum((1 - S[k]) * abs(u[k]), k) <= 3 * rs.sum(S[k] * abs(u[k]), k)],
        name="norms_on_the_restricted_cone",
        place=sources.HASTIE_SPARSITY,
    )
    yield holds(
        dot(u, v) / norm(v) >= norm(u) / 3 - 8 * norm(v - u) / 3,
        name="normalised_direction",
        place="Cutkosky and Mehta, Momentum Improves Normalized SGD",
    )
    yield holds(
        norm(rs.min(1, c / norm(u)) * u - u) <= norm(u) ** 2 / c,
        name="bias_of_clipping",
        place="Zhang et al., Why Are Adaptive Methods Good for Attention Models?",
    )
    yield holds(
        rs.sum(rs.min(p[k], q[k]), k) >= rs.sum(sqrt(p[k] * q[k]), k) ** 2 / 2,
        given=both,
        name="le_cam",
        place=sources.TSYBAKOV,
    )
    yield holds(
        rs.sum(rs.min(1, loss[k]), k) <= 2 * rs.sum(log(1 + loss[k]), k),
        name="elliptical_potential",
        place="Lattimore and Szepesvári, Bandit Algorithms",
    )
    yield holds(
        log(rs.sum(p[k] * exp(-c * loss[k]), k))
        <= -c * dot(p, loss) + c**2 / 2 * rs.sum(p[k] * loss[k] ** 2, k),
        given=distribution,
        name="potential_of_exponential_weights",
        place="Bubeck and Cesa-Bianchi, Regret Analysis of Stochastic and Nonstochastic Bandits",
    )
    yield holds(
        t <= a + b**2 + b * sqrt(a),
        given=[t <= a + b * sqrt(t)],
        name="self_bounding",
        place="Srebro, Sridharan and Tewari, Smoothness, Low Noise and Fast Rates",
    )
    yield holds(
        rs.sum(gamma**k * u[k], k) <= c / (1 - gamma),
        given=[abs(u) <= c],
        name="discounted_return",
        place=sources.PUTERMAN,
    )
    yield holds(
        (1 + t) * log(1 + t) - t >= t**2 / (2 + 2 * t / 3),
        name="from_bennett_to_bernstein",
        place="Boucheron, Lugosi and Massart, Concentration Inequalities",
    )
    yield holds(
        rs.sum(p[k], k, where=loss[k] >= c) <= dot(p, loss) / c,
        given=distribution,
        name="markov",
        place=sources.MOHRI,
    )
    reward, P = data("reward", m), data("P", m, n, nonneg=True)
    backups = [rs.max(reward[i] + gamma * dot(P[i], value), i) for value in (u, v)]
    yield holds(
        abs(backups[0] - backups[1]) <= gamma * norm(u - v, rs.inf),
        given=[eq(rs.sum(P[i, k], k), 1)],
        name="bellman_backup_contracts",
        place=sources.PUTERMAN,
    )
    middle = (p[k] + q[k]) / 2
    yield holds(
        rs.sum(p[k] * log(p[k] / middle) + q[k] * log(q[k] / middle), k) / 2 <= log(2),
        given=both,
        name="jensen_shannon_is_bounded",
        place="Lin, Divergence Measures Based on the Shannon Entropy",
    )
    yield holds(
        (rs.pos(t - b) + a) ** 2 <= t**2 + a**2 + b**2 + 2 * t * (a - b),
        name="drift_of_a_queue",
        place="Neely, Stochastic Network Optimization",
    )
    W = data("W", n, n, nonneg=True)
    yield holds(
        norm(W @ u) <= norm(u),
        given=[eq(rs.sum(W[k, l], l), 1), eq(rs.sum(W[k, l], k), 1)],
        name="mixing_does_not_expand",
        place="Nedić, Olshevsky, Ozdaglar and Tsitsiklis, On Distributed Averaging Algorithms",
    )
