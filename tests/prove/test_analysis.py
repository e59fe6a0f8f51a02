"""Results of an appendix are proved with no hints, and the same with a slip put in are not."""

import pytest

import rsvm_sym as rs
from rsvm_sym import dot, eq, exp, holds, log, maximize, minimize, norm, pos, same_value
from rsvm_sym.check.grading import grade

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", n), rs.index("k", n)
u, v, z, A, b = (*(rs.data(name, n) for name in "uvz"), rs.data("A", m, n), rs.data("b", m))
p, q = rs.data("p", n, positive=True), rs.data("q", n, positive=True)
s, lam, y = rs.data("s"), rs.data("lam", positive=True), rs.data("y", m, values=(-1, 1))
x, w, r, nu = rs.variable("x", n), rs.variable("w", n), rs.variable("r"), rs.variable("nu", m)
f, g = rs.convex_function("f", n), rs.convex_function("g", n, smooth=lam)
IS_A_SHARE = [eq(rs.sum(p), 1)]


def square(vector):
    return norm(vector) ** 2


def nearest(penalty, to=v, **constraints):
    return minimize(penalty + square(x - to) / 2, **constraints).optimum()["x"]


def lasso(weight):
    return minimize(square(b - A @ x) / 2 + weight * norm(x, 1))


def firmly_nonexpansive(c):
    step = nearest(f(x)) - nearest(f(x), u)
    return holds(c * square(step) <= dot(step, v - u))


def softmax(c):
    best = maximize(dot(u, x) + rs.sum(rs.entropy(x[k]), k), nu=eq(rs.sum(x), 1)).optimum()
    return holds(eq(best["x"][k], exp(c * u[k] - rs.logsumexp(c * u))))


def hinge_dual(c):
    primal = minimize(rs.sum(pos(1 - y[i] * dot(A[i], x)), i) / m + lam * square(x) / 2)
    gain = rs.sum(nu) / m - square(rs.sum(nu[i] * y[i] * A[i], i)) / (2 * lam * m**2)
    return same_value(primal, maximize(gain, low=nu >= 0, high=nu <= c))


# Each is true at c = 1, by a textbook's proof, and false at c = 2.
RESULTS = {
    "Young": lambda c: holds(c * dot(u, v) <= lam * square(u) / 2 + square(v) / (2 * lam)),
    "Minkowski": lambda c: holds(c * norm(u + v, 3) <= norm(u, 3) + norm(v, 3)),
    "Hölder": lambda c: holds(c * dot(u, v) <= norm(u, 1) * norm(v, rs.inf)),
    "two norms": lambda c: holds(c * norm(u) <= norm(u, 1)),
    "harmonic mean": lambda c: holds(rs.sum(p) * rs.sum(1 / p[k], k) >= c * n**2),
    "geometric mean": lambda c: holds(rs.sum(log(c * p[k]), k) / n <= log(rs.sum(p) / n)),
    "Jensen for exp": lambda c: holds(c * exp(dot(p, u)) <= dot(p, exp(u)), given=IS_A_SHARE),
    "Jensen": lambda c: holds(f(c * rs.sum(A[i], i) / m) <= rs.sum(f(A[i]), i) / m),
    "log-sum-exp": lambda c: holds(rs.logsumexp(u) <= rs.max(u[k], k) + log(n) / c),
    "series": lambda c: holds(exp(s) <= 1 + s + s**2 / c, given=[s <= 1]),
    "logarithm": lambda c: holds(log(1 + lam) >= lam - lam**2 / (2 * c)),
    "Chebyshev's order": lambda c: holds(
        c * rs.sum(u) * rs.sum(v) <= n * dot(u, v), given=[(u[k] - u[j]) * (v[k] - v[j]) >= 0]
    ),
    "bounded variable": lambda c: holds(
        dot(p, u**2) - dot(p, u) ** 2 <= (lam - s) ** 2 / (4 * c**3),
        given=[*IS_A_SHARE, u[k] >= s, u[k] <= lam],
    ),
    "quadratic upper bound": lambda c: holds(
        g(u) <= g(v) + dot(g.grad(v), u - v) + lam * square(u - v) / (2 * c)
    ),
    "soft threshold": lambda c: holds(
        eq(nearest(c * lam * norm(x, 1))[k], pos(v[k] - lam) - pos(-v[k] - lam))
    ),
    "half-space": lambda c: holds(
        eq(nearest(0, mu=dot(u, x) <= s), v - c * pos(dot(u, v) - s) / square(u) * u)
    ),
    "softmax": softmax,
    "firmly nonexpansive": firmly_nonexpansive,
    "bound by 0": lambda c: holds(
        norm(lasso(lam).optimum()["x"], 1) <= square(b) / (2 * lam * c**4)
    ),
    "unique": lambda c: rs.unique(minimize(square(b - A @ x) + (2 - c) * lam * square(x)), of=x),
    "scaled dual": hinge_dual,
    "split variable": lambda c: same_value(
        lasso(c * lam),
        minimize(square(b - A @ (x - w)) / 2 + lam * rs.sum(x + w), up=x >= 0, down=w >= 0),
    ),
    "variable minimised out": lambda c: same_value(
        minimize(rs.sum(rs.huber(dot(A[i], x) - b[i], lam), i)),
        minimize(square(A @ x - b - nu) + 2 * c * lam * norm(nu, 1)),
    ),
    "radius squared": lambda c: same_value(
        minimize(r**2, cover=square(A[i] - x) <= r**2), minimize(c * r, cover=square(A[i] - x) <= r)
    ),
}


@pytest.mark.parametrize("name", RESULTS)
def test_it_is_proved(name):
    verdict = grade(RESULTS[name](1), test=False)
    assert verdict.status == "proved", verdict.stuck


@pytest.mark.parametrize("name", [*RESULTS][::2])
def test_its_slip_is_not(name):
    claim = RESULTS[name](2)
    assert grade(claim, examples=40, prove=False).status == "refuted"
    assert grade(claim, test=False, timeout=8).status == "unknown"


def test_a_search_names_the_part_that_is_open_and_a_hint():
    divergence = rs.sum(p[k] * log(p[k] / q[k]), k)
    both = (rs.sum(p) > 0) & (s + divergence >= s + norm(p - q, 1) ** 2 / 2)
    stuck = grade(holds(both, given=[*IS_A_SHARE, eq(rs.sum(q), 1)]), test=False).stuck
    goal, hint = stuck.splitlines()
    assert goal.endswith("remains open. It has shown that Σ_k p_k > 0.") and "s +" not in goal
    assert "rs.hint.show" in hint
