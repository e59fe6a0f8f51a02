"""Results that need weights, derivatives, telescoping or a well-chosen point, and their slips."""

import pytest

import rsvm_sym as rs
from rsvm_sym import dot, eq, exp, holds, log, maximize, minimize, norm, same_value, sqrt
from rsvm_sym.check.grading import grade

m, n, T = rs.dims("m n T")
i, k, l, t = rs.index("i", m), rs.index("k", n), rs.index("l", n), rs.index("t", T)
u, v, A, b = rs.data("u", n), rs.data("v", n), rs.data("A", m, n), rs.data("b", m)
a, lam, s = rs.data("a", n, positive=True), rs.data("lam", positive=True), rs.data("s")
share, K = rs.data("share", above=0, below=1), rs.data("K", m, n, positive=True)
Q, S = rs.data("Q", n, n, psd=True), rs.data("S", n, n, pd=True)
W, G = rs.data("W", T + 1, n), rs.data("G", T, n)
x, w, X = rs.variable("x", n), rs.variable("w", n), rs.variable("X", n, n, symmetric=True)
f = rs.convex_function("f", n, smooth=lam)


def projection(point):
    return minimize(norm(x - point) ** 2, mu=A @ x <= b).optimum()["x"]


def fairness(c):
    rates = maximize(rs.sum(log(x[k]), k), price=K @ x <= 1).optimum()["x"]
    return holds(c * rs.sum(a[k] / rates[k], k) <= n, given=[K @ a <= 1])


def convex_value(c):
    def value(point):
        return minimize(norm(x, 1), mu=A @ x <= A @ point).optimum().value

    mixed = value(share * u + (1 - share) * v)
    return holds(c * mixed <= share * value(u) + (1 - share) * value(v))


def regret(c):
    bound = norm(W[0] - u) ** 2 / (2 * lam) + lam / 2 * rs.sum(norm(G[t]) ** 2, t)
    steps = [eq(W[t + 1], W[t] - lam * G[t])]
    return holds(c * rs.sum(dot(G[t], W[t] - u), t) <= bound, given=steps)


def distance_to_a_set(c):
    near, far = projection(u), projection(v)
    return holds(c * abs(norm(near - u) - norm(far - v)) <= norm(u - v))


def ridge(target):
    return minimize(norm(A @ x - target) ** 2 + lam * norm(x) ** 2).optimum()["x"]


def lasso_cone(c):
    miss = minimize(norm(A @ u + b - A @ x) ** 2 / 2 + lam * norm(x, 1)).optimum()["x"] - u
    off, on = (rs.sum(abs(miss[k]), k, where=test(u[k], 0)) for test in (eq, rs.ne))
    return holds(c**4 * off <= 3 * on, given=[lam >= 2 * norm(A.T @ b, rs.inf)])


def least_step(c):
    level = rs.data("level", T + 1, nonneg=True)
    falls = level[t + 1] <= level[t] - lam * norm(G[t]) ** 2
    return holds(c * rs.min(norm(G[t]) ** 2, t) <= level[0] / (lam * T), given=[falls])


def summed_gradients(c):
    steps = [eq(W[t + 1], W[t] - f.grad(W[t]) / lam)]
    total = rs.sum(norm(f.grad(W[t])) ** 2, t)
    return holds(c**2 * total <= 2 * lam * (f(W[0]) - f(W[T])), given=steps)


def centring(c):
    means, intercept = rs.sum(A[i], i) / m, rs.variable("intercept")
    centred = b[i] - rs.sum(b) / m - dot(A[i] - means, x)
    return same_value(
        minimize(rs.sum((b[i] - dot(A[i], x) - intercept) ** 2, i)),
        minimize(c * rs.sum(centred**2, i)),
    )


def laplacian(c):
    weights = rs.data("weights", n, n, symmetric=True, nonneg=True)
    degrees = rs.diag(rs.stack(rs.sum(weights[k, l], l), k))
    return holds(degrees - c * weights >> 0)


def spectraplex(c):
    Z = rs.variable("Z", n, n, psd=True)
    best = maximize(rs.inner(S, Z), budget=rs.trace(Z) <= 1).optimum()
    return rs.identity(best.value, c * best["budget"])


def tight_margin(c):
    w = minimize(norm(x) ** 2, margin=K @ x >= 1).optimum()["x"]
    return rs.identity(rs.min(dot(K[i], w), i), c)


def squared_epigraph(c):
    top = rs.variable("top")
    return same_value(
        minimize(c * norm(A @ x - b) ** 2 + lam * norm(x)),
        minimize(top**2 + lam * norm(x), cone=norm(A @ x - b) <= top),
    )


# Each is true at c = 1, by a textbook's proof, and false at c = 2.
RESULTS = {
    "projection": lambda c: holds(c * norm(projection(u) - projection(v)) <= norm(u - v)),
    "fairness": fairness,
    "convex value": convex_value,
    "conjugate": lambda c: rs.identity(
        maximize(dot(v, x) + sqrt(1 - norm(x) ** 2)).optimum().value, sqrt(norm(v) ** 2 + c)
    ),
    "precision": lambda c: rs.identity(
        maximize(rs.logdet(X) - rs.trace(S @ X)).optimum()["X"], c * rs.inv(S)
    ),
    "gradient and gap": lambda c: holds(
        c * norm(f.grad(u)) ** 2 <= 2 * lam * (f(u) - minimize(f(x)).optimum().value)
    ),
    "Hoeffding": lambda c: holds(log(1 - share + share * exp(s)) <= share * s + s**2 / (8 * c)),
    "inverse roots": lambda c: holds(c * rs.sum(1 / sqrt(k + 1), k) <= 2 * sqrt(n) - 1),
    "adaptive steps": lambda c: holds(
        c * rs.sum(a[k] / sqrt(rs.sum(a[l], l, where=l <= k)), k) <= 2 * sqrt(rs.sum(a))
    ),
    "regret": regret,
    "stochastic matrix": lambda c: holds(
        c * norm(K @ u, 1) <= norm(u, 1), given=[eq(rs.sum(K[i, k], i), 1)]
    ),
    "semidefinite": lambda c: holds(c * dot(u, Q @ v) ** 2 <= dot(u, Q @ u) * dot(v, Q @ v)),
    "mediant": lambda c: holds(c * rs.sum(a) / rs.sum(a**2) <= rs.max(1 / a[k], k)),
    "logarithms": lambda c: same_value(
        minimize(rs.sum(a[k] * x[k] + 1 / x[k], k), sign=x >= 0),
        minimize(rs.sum(c * a[k] * exp(w[k]) + exp(-w[k]), k)),
    ),
    "distance to a set": distance_to_a_set,
    "columns": lambda c: holds(c * norm(A @ u) <= rs.max(norm(A[:, k]), k) * norm(u, 1)),
    "chord": lambda c: holds(
        c * rs.logsumexp(share * u + (1 - share) * v)
        <= share * rs.logsumexp(u) + (1 - share) * rs.logsumexp(v)
    ),
    "superposition": lambda c: rs.identity(ridge(b + A @ u), ridge(b) + c * ridge(A @ u)),
    "least step": least_step,
    "lasso cone": lasso_cone,
    "summed gradients": summed_gradients,
    "within the sample": lambda c: holds(
        minimize(rs.sum(rs.huber(b[i] - rs.variable("r"), lam), i)).optimum()["r"] + c - 1
        <= rs.max(b[i], i)
    ),
    "centring": centring,
    "Laplacian": laplacian,
    "log det rises": lambda c: holds(rs.logdet(S + Q) >= rs.logdet(c * S)),
    "spectraplex": spectraplex,
    "tight margin": tight_margin,
    "squared epigraph": squared_epigraph,
    "distance to a ball": lambda c: holds(
        minimize(norm(x - u), ball=norm(x - v) <= lam).optimum().value >= c * norm(u - v) - lam
    ),
}


@pytest.mark.parametrize("name", RESULTS)
def test_it_is_proved(name):
    verdict = grade(RESULTS[name](1), test=False)
    assert verdict.status == "proved", verdict.stuck
    assert "The kernel checked this proof" in " ".join(str(verdict.proof).split())


def test_an_induction_shows_its_step():
    level = rs.data("level", T + 1, nonneg=True)
    bound = share**T * level[0] + lam / (1 - share)
    claim = holds(level[T] <= bound, given=[level[t + 1] <= share * level[t] + lam])
    assert "⟹ level_{t + 1} ≤" in str(grade(claim, test=False).proof)


def test_a_proof_through_two_duals_states_both():
    r = rs.variable("r", m)
    claim = same_value(
        minimize(norm(A @ x - b - r) ** 2 + 2 * lam * norm(r, 1) + norm(x) ** 2),
        minimize(rs.sum(rs.huber(dot(A[i], x) - b[i], lam), i) + norm(x) ** 2),
    )
    text = str(grade(claim, test=False).proof)
    assert "problem 3:" in text
    assert "problem 4:" in text


def test_a_chord_is_not_passed_off_as_a_hypothesis():
    text = str(grade(RESULTS["chord"](1), test=False).proof)
    assert text.startswith("Since the rules of composition show the formula to be convex")


@pytest.mark.parametrize("name", [*RESULTS][::2])
def test_its_slip_is_not(name):
    assert grade(RESULTS[name](2), test=False, timeout=8).status == "unknown"
