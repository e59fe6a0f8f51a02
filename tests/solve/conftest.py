"""Problems that use every part of the vocabulary, each beside the same problem in plain cvxpy."""

from collections.abc import Callable
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pytest

import rsvm_sym as rs

m, n, l = rs.dims("m n l")
i, j, k, h = rs.index("i", m), rs.index("j", m), rs.index("k", n), rs.index("h", l)
x, t, c = rs.data("x", m, n), rs.data("t", m), rs.data("c", n)
y, C = rs.data("y", m, values=(-1, 1)), rs.data("C", m, positive=True)
r, lam = rs.data("r", m, nonneg=True), rs.data("lam", positive=True)
K, S = rs.data("K", m, m, psd=True), rs.data("S", n, n, psd=True)
q, p, d = rs.exponent("q"), rs.exponent("p", l), rs.data("d", l, at_least=1)
eta = rs.data("eta", l, nonneg=True)
w, b, z, a = rs.variable("w", n), rs.variable("b"), rs.variable("z", m), rs.variable("a", m)
W = rs.variable("W", m, n)
residual, ridge = t[i] - rs.dot(x[i], w), rs.dot(w, w)
ORDERS = [1, 2, np.inf, 1.5, 3]


class Numbers:
    """Random data for every symbol above, and cvxpy variables of the same sizes."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        rows, columns, terms = rng.integers(2, 8), rng.integers(1, 5), rng.integers(1, 4)
        self.x = rng.normal(size=(rows, columns)).round(2)
        if seed % 3 == 0:
            self.x[-1] = self.x[0]
        self.t, self.c = rng.normal(size=rows).round(2), rng.normal(size=columns).round(2)
        self.y = np.array([1, -1, *rng.choice([-1, 1], rows - 2)])
        self.C, self.r = rng.uniform(0.5, 2, rows).round(2), rng.choice([0, 0.1, 0.4], rows)
        self.lam, self.q = round(rng.uniform(0.2, 2), 2), rng.choice(ORDERS)
        self.p, self.d = rng.choice(ORDERS, terms), rng.choice([1, 2, 1.5, 3], terms)
        self.eta = np.array([0.5, *rng.choice([0, 0.25, 1], terms - 1)])
        self.F, self.G = rng.integers(-2, 3, (rows, 2)), rng.integers(-2, 3, (columns, 2))
        self.K, self.S = self.F @ self.F.T, self.G @ self.G.T
        self.w, self.b, self.z = cp.Variable(columns), cp.Variable(), cp.Variable(rows)
        self.a, self.W = cp.Variable(rows), cp.Variable((rows, columns))
        self.derive()

    def derive(self):
        self.residual, self.ridge = self.t - self.x @ self.w, cp.sum_squares(self.w)
        self.margin = cp.multiply(self.y, self.x @ self.w + self.b)
        self.dual_order = {1: np.inf, np.inf: 1}.get(self.q) or self.q / (self.q - 1)

    def of(self, problem):
        return {symbol.name: getattr(self, symbol.name) for symbol in problem.program.data}

    def centred(self, label):
        rows = self.x[self.y == label]
        return (rows - rows.mean(axis=0)) / np.sqrt(len(rows))


@dataclass
class Case:
    """`by_hand` gives cvxpy's objective, and its constraints in the order of the problem's."""

    problem: object
    by_hand: Callable
    unique_multipliers: bool = False
    has_roots_at_zero: bool = False


def spread(label):
    size = rs.sum(1, j, where=rs.eq(y[j], label))
    mean = rs.sum(rs.dot(x[j], w), j, where=rs.eq(y[j], label)) / size
    return rs.sqrt(rs.sum((rs.dot(x[j], w) - mean) ** 2, j, where=rs.eq(y[j], label)) / size)


def margin(perturbation=0):
    return y[i] * (rs.dot(w, x[i] + perturbation) + b)


cosh = rs.Atom(
    name="cosh",
    value=np.cosh,
    derivative=lambda s: (rs.exp(s) - rs.exp(-s)) / 2,
    curvature="convex",
    cvxpy=lambda s: (cp.exp(s) + cp.exp(-s)) / 2,
)

CASES = {
    "robust svm": Case(
        rs.minimize(
            rs.sum(eta[h] * rs.norm(w, p[h]) ** d[h], h) + rs.dot(C, z),
            alpha=margin(rs.uncertain("delta", n, within=rs.ball(q, r[i]))) >= 1 - z[i],
            mu=z >= 0,
        ),
        lambda v: (
            cp.Minimize(
                sum(e * cp.norm(v.w, p) ** d for e, p, d in zip(v.eta, v.p, v.d, strict=True))
                + v.C @ v.z
            ),
            [v.margin - v.r * cp.norm(v.w, v.dual_order) >= 1 - v.z, v.z >= 0],
        ),
    ),
    "slack penalty": Case(
        rs.minimize(
            ridge + b * b + rs.sum(C[i] * z[i] ** 3, i), alpha=1 - z[i] <= margin(), mu=z >= 0
        ),
        lambda v: (
            cp.Minimize(v.ridge + v.b**2 + v.C @ v.z**3),
            [1 - v.z <= v.margin, v.z >= 0],
        ),
    ),
    "equalities": Case(
        rs.maximize(-rs.dot(z, z) / 2 - lam * ridge + 3, nu=rs.eq(residual, z[i])),
        lambda v: (
            cp.Maximize(-cp.sum_squares(v.z) / 2 - v.lam * v.ridge + 3),
            [v.residual == v.z],
        ),
        unique_multipliers=True,
    ),
    "gram dual": Case(
        rs.maximize(
            rs.sum(a) - rs.sum(a[i] * a[j] * y[i] * y[j] * rs.dot(x[i], x[j]), i, j) / 2,
            low=a[i] >= 0,
            high=a[i] <= C[i],
            balance=rs.eq(rs.dot(a, y), 0),
        ),
        lambda v: (
            cp.Maximize(cp.sum(v.a) - cp.sum_squares(v.x.T @ cp.multiply(v.y, v.a)) / 2),
            [v.a >= 0, v.a <= v.C, v.y @ v.a == 0],
        ),
    ),
    "kernel": Case(
        rs.minimize(rs.sum(a[i] * K[i, j] * a[j], i, j) + rs.dot(a - t, a - t), cap=a <= C),
        lambda v: (
            cp.Minimize(cp.sum_squares(v.F.T @ v.a) + cp.sum_squares(v.a - v.t)),
            [v.a <= v.C],
        ),
        unique_multipliers=True,
    ),
    "risk": Case(
        rs.maximize(rs.dot(c, w) - rs.sqrt(w @ S @ w + 1), ball=ridge + w @ (S @ w) <= lam),
        lambda v: (
            cp.Maximize(v.c @ v.w - cp.norm(cp.hstack([v.G.T @ v.w, np.ones(1)]))),
            [v.ridge + cp.sum_squares(v.G.T @ v.w) <= v.lam],
        ),
        unique_multipliers=True,
    ),
    "class spreads": Case(
        rs.minimize(spread(1) + 2 * spread(-1) + rs.norm(w - c) ** 2),
        lambda v: (
            cp.Minimize(
                cp.norm(v.centred(1) @ v.w)
                + 2 * cp.norm(v.centred(-1) @ v.w)
                + cp.sum_squares(v.w - v.c)
            ),
            [],
        ),
        has_roots_at_zero=True,
    ),
    "matrix": Case(
        rs.minimize(
            rs.sum((W[i, k] - x[i, k]) ** 2, i, k), floor=W >= -0.25, total=c + 4 >= W.T @ C
        ),
        lambda v: (
            cp.Minimize(cp.sum_squares(v.W - v.x)),
            [v.W >= -0.25, v.c + 4 >= v.W.T @ v.C],
        ),
        unique_multipliers=True,
    ),
    "two indices": Case(
        rs.minimize(rs.sum(rs.norm(W[i] - x[i]) ** 2, i), top=c[k] * C[i] >= 2 * W[i, k]),
        lambda v: (cp.Minimize(cp.sum_squares(v.W - v.x)), [np.outer(v.c, v.C) >= 2 * v.W.T]),
        unique_multipliers=True,
    ),
    "row norms": Case(
        rs.maximize(rs.sum(rs.dot(W[i], x[i]), i), size=rs.norm(W[i], q) <= C[i]),
        lambda v: (
            cp.Maximize(cp.sum(cp.multiply(v.W, v.x))),
            [cp.hstack([cp.norm(row, v.q) for row in v.W]) <= v.C],
        ),
        unique_multipliers=True,
    ),
    "lasso": Case(
        rs.minimize(rs.norm(x @ w - t) ** 2 / 2 + lam * rs.sum(abs(w[k]), k)),
        lambda v: (cp.Minimize(cp.sum_squares(v.residual) / 2 + v.lam * cp.norm1(v.w)), []),
    ),
    "nested kinks": Case(
        rs.minimize(rs.norm(rs.pos(x @ w - t + 1), q) + rs.max(abs(w[0]), b, -b) + ridge),
        lambda v: (
            cp.Minimize(
                cp.norm(cp.pos(1 - v.residual), v.q)
                + cp.maximum(cp.abs(v.w[0]), v.b, -v.b)
                + v.ridge
            ),
            [],
        ),
    ),
    "class maxima": Case(
        rs.minimize(
            rs.max(abs(residual), i, where=y[i] > 0)
            + rs.sum(rs.cases((y[i] < 0, rs.pos(residual) ** 2), r[i] * residual), i)
            + ridge
        ),
        lambda v: (
            cp.Minimize(
                cp.max(cp.abs(v.residual[v.y > 0]))
                + cp.sum(cp.pos(v.residual[v.y < 0]) ** 2)
                + (v.r * (v.y > 0)) @ v.residual
                + v.ridge
            ),
            [],
        ),
    ),
    "huber": Case(
        rs.minimize(rs.sum(rs.huber(residual, C[i]), i) + ridge),
        lambda v: (
            cp.Minimize(sum(map(cp.huber, v.residual, v.C)) + v.ridge),
            [],
        ),
    ),
    "logistic": Case(
        rs.minimize(rs.sum(C[i] * rs.softplus(-margin()), i) + lam * rs.norm(w, 1) + ridge),
        lambda v: (
            cp.Minimize(v.C @ cp.logistic(-v.margin) + v.lam * cp.norm1(v.w) + v.ridge),
            [],
        ),
    ),
    "entropy": Case(
        rs.minimize(rs.sum(a[i] * rs.log(a[i] / C[i]) + t[i] * a[i], i), one=rs.eq(rs.sum(a), 1)),
        lambda v: (cp.Minimize(cp.sum(cp.rel_entr(v.a, v.C)) + v.t @ v.a), [cp.sum(v.a) == 1]),
        unique_multipliers=True,
    ),
    "log-sum-exp": Case(
        rs.minimize(rs.log(1 + rs.sum(C[i] * rs.exp(residual), i, where=y[i] > 0)) + ridge),
        lambda v: (
            cp.Minimize(
                cp.log_sum_exp(cp.hstack([np.zeros(1), (v.residual + np.log(v.C))[v.y > 0]]))
                + v.ridge
            ),
            [],
        ),
    ),
    "utility": Case(
        rs.maximize(
            rs.sum(rs.log(a[i]), i, where=y[i] > 0) + rs.sum(rs.sqrt(a[i] + 2), i, where=y[i] < 0),
            spent=rs.dot(C, a) <= 3,
        ),
        lambda v: (
            cp.Maximize(cp.sum(cp.log(v.a[v.y > 0])) + cp.sum(cp.sqrt(v.a[v.y < 0] + 2))),
            [v.C @ v.a <= 3],
        ),
        unique_multipliers=True,
    ),
    "square over affine": Case(
        rs.minimize(
            (rs.norm(w - c) ** 2 + 1) / b + rs.sum(1 / a[i] + C[i] * a[i], i) + b + ridge,
            up=b >= 0,
            on=a >= 0,
        ),
        lambda v: (
            cp.Minimize(
                cp.quad_over_lin(cp.hstack([v.w - v.c, np.ones(1)]), v.b)
                + cp.sum(cp.inv_pos(v.a))
                + v.C @ v.a
                + v.b
                + v.ridge
            ),
            [v.b >= 0, v.a >= 0],
        ),
        unique_multipliers=True,
    ),
    "awkward exponents": Case(
        rs.minimize(rs.norm(w - c, 2.718) + rs.sum(abs(residual) ** 1.2345, i) + ridge),
        lambda v: (
            cp.Minimize(
                cp.pnorm(v.w - v.c, 2.718, max_denom=4096)
                + cp.sum(cp.power(cp.abs(v.residual), 1.2345, max_denom=4096))
                + v.ridge
            ),
            [],
        ),
    ),
    "own atom": Case(
        rs.minimize(rs.sum(cosh(residual), i) + ridge),
        lambda v: (cp.Minimize(cp.sum(cp.exp(v.residual) + cp.exp(-v.residual)) / 2 + v.ridge), []),
    ),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture
def cases():
    return CASES


@pytest.fixture
def numbers():
    return Numbers
