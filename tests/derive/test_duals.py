"""Derived duals, against the same primal problems written by hand in cvxpy."""

import cvxpy as cp
import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.errors import DerivationError, ModelError
from rsvm_sym.language.likeness import likeness

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
x, y, t = rs.data("x", m, n), rs.data("y", m, values=(-1, 1)), rs.data("t", m)
c, Q = rs.data("c", n), rs.data("Q", n, n, psd=True)
C, lam, eps = rs.data("C", positive=True), rs.data("lam", nonneg=True), rs.data("eps", nonneg=True)
w, b, rho = rs.variable("w", n), rs.variable("b"), rs.variable("rho")
zeta, e = rs.variable("zeta", m), rs.variable("e", m)
margin, residual = y[i] * (rs.dot(w, x[i]) + b), t[i] - rs.dot(w, x[i])
half_square, slack = rs.dot(w, w) / 2, rs.sum(zeta[i], i)
hinge = {"alpha": margin >= 1 - zeta[i], "mu": zeta[i] >= 0}
svm = rs.minimize(half_square + C * slack, **hinge)

generator = np.random.default_rng(0)
X, T, COST = generator.normal(size=(7, 3)), generator.normal(size=7), generator.normal(size=3)
X[5] = X[6]
Y = np.array([1, -1, 1, -1, 1, -1, 1])
ROOT = generator.normal(size=(2, 3))
DATA = {"x": X, "y": Y, "t": T, "c": COST, "Q": ROOT.T @ ROOT, "C": 1.5, "lam": 0.3, "eps": 0.1}
W, B, RHO, Z = cp.Variable(3), cp.Variable(), cp.Variable(), cp.Variable(7)
MARGIN, RESIDUAL, HALF_SQUARE = cp.multiply(Y, X @ W + B), T - X @ W, cp.sum_squares(W) / 2
HINGE = cp.sum(cp.pos(1 - MARGIN))


def least(objective, *constraints):
    return cp.Problem(cp.Minimize(objective), list(constraints))


def most(objective, *constraints):
    return cp.Problem(cp.Maximize(objective), list(constraints))


def loss(term, **where):
    return rs.sum(term, i, **where)


CASES = {
    "linear": (
        rs.maximize(c @ w, a=x @ w <= abs(t), s=rs.sum(w) <= 1, mu=w >= 0),
        most(COST @ W, abs(T) >= X @ W, cp.sum(W) <= 1, W >= 0),
    ),
    "quadratic": (
        rs.minimize(w @ Q @ w / 2 + c @ w, a=w <= 1, mu=w >= -1),
        least(cp.sum_squares(ROOT @ W) / 2 + COST @ W, cp.abs(W) <= 1),
    ),
    "ridge": (
        rs.minimize(loss(e[i] ** 2) / 2 + C * half_square, nu=rs.eq(residual, e[i])),
        least(cp.sum_squares(RESIDUAL) / 2 + 1.5 * HALF_SQUARE),
    ),
    "lasso": (
        rs.minimize(rs.norm(t - x @ w) ** 2 / 2 + lam * rs.norm(w, 1)),
        least(cp.sum_squares(RESIDUAL) / 2 + 0.3 * cp.norm1(W)),
    ),
    "lasso with residuals": (
        rs.minimize(e @ e / 2 + lam * rs.sum(abs(w[k]), k), nu=rs.eq(t - x @ w, e)),
        least(cp.sum_squares(RESIDUAL) / 2 + 0.3 * cp.norm1(W)),
    ),
    "non-negative elastic net": (
        rs.minimize(loss(residual**2) + lam * rs.norm(w, 1) + C * half_square, mu=w >= 0),
        least(cp.sum_squares(RESIDUAL) + 0.3 * cp.norm1(W) + 1.5 * HALF_SQUARE, W >= 0),
    ),
    "svm": (svm, least(HALF_SQUARE + 1.5 * HINGE)),
    "hinge loss": (
        rs.minimize(rs.sum(w[k] ** 2, k) / 2 + C * loss(rs.pos(1 - margin))),
        least(HALF_SQUARE + 1.5 * HINGE),
    ),
    "costs by class": (
        rs.minimize(
            half_square
            + C * loss(rs.pos(1 - margin), where=y[i] > 0)
            + lam * loss(rs.pos(1 - margin), where=y[i] < 0)
        ),
        least(HALF_SQUARE + np.where(Y > 0, 1.5, 0.3) @ cp.pos(1 - MARGIN)),
    ),
    "squared hinge": (
        rs.minimize(half_square + C * loss(zeta[i] ** 2), **hinge),
        least(HALF_SQUARE + 1.5 * cp.sum_squares(cp.pos(1 - MARGIN))),
    ),
    "squared hinge loss": (
        rs.minimize(half_square + C * loss(rs.pos(1 - margin) ** 2)),
        least(HALF_SQUARE + 1.5 * cp.sum_squares(cp.pos(1 - MARGIN))),
    ),
    "epsilon-SVR": (
        rs.minimize(
            half_square + C * loss(zeta[i] + e[i]),
            alpha=residual - b <= eps + zeta[i],
            beta=b - residual <= eps + e[i],
            mu=zeta[i] >= 0,
            nu=e[i] >= 0,
        ),
        least(HALF_SQUARE + 1.5 * cp.sum(cp.pos(cp.abs(RESIDUAL - B) - 0.1))),
    ),
    "insensitive loss": (
        rs.minimize(half_square + C * loss(rs.pos(abs(residual - b) - eps))),
        least(HALF_SQUARE + 1.5 * cp.sum(cp.pos(cp.abs(RESIDUAL - B) - 0.1))),
    ),
    "nu-SVM": (
        rs.minimize(
            half_square - 3 * lam * rho + slack / m,
            alpha=margin >= rho - zeta[i],
            mu=zeta[i] >= 0,
            nu=rho >= 0,
        ),
        least(HALF_SQUARE - 0.9 * RHO + cp.sum(cp.pos(RHO - MARGIN)) / 7, RHO >= 0),
    ),
    "one-class SVM": (
        rs.minimize(
            half_square + 2 * slack / (C * m) - rho, alpha=w @ x[i] >= rho - zeta[i], mu=zeta >= 0
        ),
        least(HALF_SQUARE + 2 * cp.sum(cp.pos(RHO - X @ W)) / 10.5 - RHO),
    ),
    "logistic": (
        rs.minimize(half_square + C * loss(rs.log(1 + rs.exp(-margin)))),
        least(HALF_SQUARE + 1.5 * cp.sum(cp.logistic(-MARGIN))),
    ),
    "robust logistic": (
        rs.minimize(lam * half_square + loss(rs.softplus(eps * rs.norm(w, 1) - margin))),
        least(0.3 * HALF_SQUARE + cp.sum(cp.logistic(0.1 * cp.norm1(W) - MARGIN))),
    ),
    "huber": (
        rs.minimize(loss(rs.huber(residual, eps)) + half_square),
        least(cp.sum(cp.huber(RESIDUAL, 0.1)) + HALF_SQUARE),
    ),
    "maximum entropy": (
        rs.maximize(rs.sum(rs.entropy(e)), a=x.T @ e <= 0, nu=rs.eq(rs.sum(e), 1), mu=e >= 0),
        most(cp.sum(cp.entr(Z)), X.T @ Z <= 0, cp.sum(Z) == 1),
    ),
    "t log t": (
        rs.minimize(loss(e[i] * rs.log(e[i]) + t[i] * e[i]), nu=rs.eq(rs.sum(e), 1)),
        least(T @ Z - cp.sum(cp.entr(Z)), cp.sum(Z) == 1),
    ),
    "log barrier": (
        rs.maximize(loss(rs.log(1 + abs(t[i]) - w @ x[i])) - half_square),
        most(cp.sum(cp.log(1 + abs(T) - X @ W)) - HALF_SQUARE),
    ),
    "log-sum-exp": (
        rs.minimize(C * rs.logsumexp(residual, i) + half_square),
        least(1.5 * cp.log_sum_exp(RESIDUAL) + HALF_SQUARE),
    ),
    "maxima": (
        rs.minimize(rs.max(rs.max(residual, i, where=y[i] > 0), c @ w, -1) + half_square),
        least(cp.maximum(cp.max(RESIDUAL[Y > 0]), COST @ W, -1) + HALF_SQUARE),
    ),
    "p-norms": (
        rs.minimize(rs.norm(t - x @ w, 3) + C * rs.norm(w, 1.5) ** 3),
        least(cp.pnorm(RESIDUAL, 3) + 1.5 * cp.pnorm(W, 1.5) ** 3),
    ),
    "roots": (
        rs.maximize(loss(rs.sqrt(e[i]) + t[i] * e[i]) - rs.sum(e**1.5)),
        most(cp.sum(cp.sqrt(Z)) + T @ Z - cp.sum(Z**1.5)),
    ),
    "norm constraint": (
        rs.maximize(c @ w, a=rs.norm(w, 3) <= C),
        most(COST @ W, cp.pnorm(W, 3) <= 1.5),
    ),
    "disc": (rs.maximize(c @ w, a=w @ w <= C), most(COST @ W, cp.sum_squares(W) <= 1.5)),
    "paraboloid": (
        rs.minimize(c @ w + b, a=w @ w <= b + 1),
        least(COST @ W + B, cp.sum_squares(W) <= B + 1),
    ),
    "deviation": (
        rs.minimize(rs.sqrt(w @ Q @ w) + rs.sqrt(1 + loss(residual**2))),
        least(cp.norm(ROOT @ W) + cp.norm(cp.hstack([np.ones(1), RESIDUAL]))),
    ),
    "robust svm": (
        rs.minimize(
            half_square + C * slack,
            alpha=y[i] * (w @ (x[i] + rs.uncertain("d", n, within=rs.ball(2, eps))) + b)
            >= 1 - zeta[i],
            mu=zeta[i] >= 0,
        ),
        least(HALF_SQUARE + 1.5 * cp.sum(cp.pos(1 - MARGIN + 0.1 * cp.norm(W)))),
    ),
    "dual of the svm's dual": (svm.dual(), least(HALF_SQUARE + 1.5 * HINGE)),
}


def solved(problem, **changes):
    given = DATA | changes
    return problem.solve(**{s.name: given[s.name] for s in problem.program.data})


@pytest.mark.parametrize("name", CASES)
def test_the_dual_has_the_value_of_the_primal(name):
    problem, by_hand = CASES[name]
    dual = problem.dual()
    assert set(dual.program.data) == set(problem.program.data)
    assert solved(dual).value == pytest.approx(by_hand.solve(solver="CLARABEL"), abs=2e-5)


def test_the_svm_has_its_textbook_dual():
    alpha, dual = svm.multiplier("alpha"), svm.dual().program
    gram = rs.sum(alpha[i] * alpha[j] * y[i] * y[j] * rs.dot(x[i], x[j]), i, j)
    assert likeness(dual.objective) == likeness(rs.sum(alpha[i], i) - gram / 2)
    assert {c.relation for c in dual.constraints} == {
        alpha[i] >= 0,
        alpha[i] <= C,
        rs.eq(rs.sum(alpha[i] * y[i], i), 0),
    }
    assert "strong duality" in dual.notes[-1]


def test_the_multipliers_of_the_dual_are_the_primal_variables():
    primal, dual = solved(svm), solved(svm.dual())
    assert dual["b"] == pytest.approx(primal["b"], abs=1e-4)
    assert dual["zeta"] == pytest.approx(primal["zeta"], abs=1e-4)


@pytest.mark.parametrize(
    "term",
    [half_square, rs.norm(w) ** 3, rs.sum(rs.exp(w)), rs.logsumexp(w), rs.sum(rs.huber(w))],
    ids=str,
)
def test_a_weight_of_zero_is_not_divided_by(term):
    dual = rs.minimize(loss(residual**2) + lam * term).dual()
    assert solved(dual, lam=0).value == pytest.approx(np.linalg.lstsq(X, T)[1][0], abs=1e-5)


def test_a_multiplier_that_must_be_zero_is_not_divided_by():
    problem = rs.minimize(rs.norm(w - c), a=w @ w <= b)
    assert solved(problem.dual()).value == pytest.approx(0, abs=1e-4)


def test_data_that_leave_the_primal_unbounded_make_the_dual_infeasible():
    dual = rs.minimize(c[0] * b - rs.log(b)).dual()
    assert solved(dual, c=[2.0]).value == pytest.approx(1 + np.log(2))
    assert solved(dual, c=[-1.0]).status == "infeasible"


def test_a_slope_that_stands_in_two_balances_is_not_taken_at_its_cheapest():
    problem = rs.minimize((b - rho) ** 2 + b**2 - 2 * b + rho, mu=rho >= 0)
    assert solved(problem.dual()).value == pytest.approx(-0.5, abs=1e-6)


def test_a_dual_may_have_more_families_than_a_stated_problem():
    limits = {f"a{number}": b >= number for number in range(200)}
    assert solved(rs.minimize(b, **limits).dual()).value == pytest.approx(199)


def test_names():
    def variables(problem, names):
        return {v.name for v in problem.dual(names=names).program.variables}

    mixed = rs.minimize(loss(abs(residual)), a=x @ w <= 1)
    assert variables(mixed, None) == {"a", "u"}
    assert variables(mixed, ["r"]) == {"a", "r"}
    assert variables(mixed, "p r") == {"p", "r"}
    assert variables(svm, {"alpha": "b"}) == {"b"}
    for names in ({"mu": "a"}, ["a", "b"], {"alpha": "C"}, 3):
        with pytest.raises(ModelError):
            svm.dual(names=names)


@pytest.mark.parametrize(
    ("problem", "term"),
    [
        (rs.maximize(rs.norm(w)), rs.norm(w)),
        (rs.minimize(b, a=rs.eq(rs.norm(w), b)), rs.norm(w)),
        (rs.minimize(b * rs.exp(rho)), b * rs.exp(rho)),
        (rs.minimize(abs(w) @ Q @ abs(w)), abs(w[k])),
        (rs.minimize(b**3), b**3),
        (rs.minimize(rs.sqrt(b) ** 2), rs.sqrt(b) ** 2),
        (rs.minimize(t[0] * abs(b)), abs(b)),
        (rs.minimize(rs.convex_function("f", n)(w)), rs.convex_function("f", n)(w)),
    ],
)
def test_a_refusal_names_the_term(problem, term):
    with pytest.raises(DerivationError) as refusal:
        problem.dual()
    assert str(term) in str(refusal.value)
