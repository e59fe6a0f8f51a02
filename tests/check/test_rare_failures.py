"""Claims about an optimum that fail only in a special position, or in a narrow region."""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

m, n = rs.dims("m n")
i, k, j = rs.index("i", m), rs.index("k", m), rs.index("j", n)
X, t, lam = rs.data("X", m, n), rs.data("t", m), rs.data("lam", positive=True)
w, r = rs.variable("w", n), rs.variable("r")
LASSO = rs.minimize(rs.norm(t - X @ w) ** 2 / 2 + lam * rs.norm(w, 1)).optimum()


@pytest.mark.parametrize(("square", "is_true"), [(3, False), (2, True)])
def test_jungs_bound_in_the_plane_fails_at_a_regular_tetrahedron(square, is_true):
    # By hand: the unit vectors of R⁴ are √2 apart, and need a ball of radius √3/2 > √(2/3).
    ball = rs.minimize(r, inside=rs.norm(X[i] - w) <= r).optimum()
    diameter = rs.max(rs.max(rs.norm(X[i] - X[k]), k), i)
    verdict = grade(rs.holds(ball.value <= diameter / rs.sqrt(square)), examples=10, prove=False)
    assert verdict.meets("tested") if is_true else verdict.status == "refuted"


def test_a_screening_rule_is_tried_where_the_optimum_is_not_zero():
    # By hand: X = [[1, 3], [0, 1]], t = (1, −3) and λ = 3/5 discard w₂, and w* = (2.2, −0.6).
    discards = abs(rs.dot(X[:, j], t)) < 2 * lam - rs.norm(X.T @ t, 1)
    claim = rs.holds(rs.implies(discards, rs.eq(LASSO["w"][j], 0)))
    assert any(grade(claim, seed=seed, prove=False).status == "refuted" for seed in range(3))


def test_the_reason_says_when_most_optima_were_zero():
    claim = rs.holds(rs.eq(LASSO["w"], 0), given=[rs.norm(X.T @ t, rs.inf) <= lam])
    assert "the optimum was 0 on 10 of" in grade(claim, examples=10, prove=False).reason


def test_a_long_array_is_tried_with_a_scalar_at_its_bound():
    # By hand: at v = (−1, 0, …, 0), n = 7 and λ = 3/5 the formula is positive, and no v_j is.
    v = rs.data("v", n)
    mean = rs.sum(v) / n
    ball = rs.norm(n * w - 1) ** 2 / 2 <= lam
    worst = rs.maximize(rs.dot(v, w), sign=w >= 0, total=rs.eq(rs.sum(w), 1), ball=ball).optimum()
    formula = mean + rs.sqrt(2 * lam) * rs.norm(v - mean) / n
    claim = rs.identity(worst.value, formula, given=[5 * lam <= 3, n >= 2])
    assert grade(claim, examples=40, prove=False).status == "refuted"
