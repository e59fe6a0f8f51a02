"""False claims that fail only far away, at one value of the data, or at an irrational root."""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.errors import DerivationError

x, t, p = rs.variable("x"), rs.data("t"), rs.data("p", positive=True)


def status(claim):
    return rs.check(claim, examples=30).status


def test_a_renamed_label_is_still_behind_the_gradient_that_it_simplified():
    y, z = rs.data("y", values=(-1, 1)), rs.data("z", values=(-1, 1))
    for renamed in (rs.grad(y**3, y).subs({y: z}), rs.grad(y**3, y).subs({y: t}).subs({t: z})):
        with pytest.raises(DerivationError, match="simplified by what is declared"):
            rs.grad(renamed, z)
    assert status(rs.identity(rs.grad(rs.grad(x**3, x).subs({x: t}), t), 6 * t)) == "proved"


@pytest.mark.parametrize(
    ("slope", "function"),
    [
        (2 * x, rs.min(x**2, 100)),
        (2 * x - 4 * x**3 / 10**6, x**2 - x**4 / 10**6),
        (2 * x + 3 * x**2 / 10**9, x**2 + x**3 / 10**9),
    ],
)
def test_a_tangent_that_crosses_far_away_is_no_subgradient(slope, function):
    assert status(rs.holds(rs.subgradient(slope, function, x), given=[x > 0, x < 1])) == "refuted"


@pytest.mark.parametrize("cost", [(7 * t - 3) * x, 7 * t * x - 3 * x, (t - 11 * p) * x])
def test_optima_tie_where_a_coefficient_vanishes(cost):
    assert status(rs.unique(rs.minimize(cost, a=x >= 1, b=x <= 2), of=x)) == "refuted"


@pytest.mark.parametrize("sides", [(rs.exp(t), 2), (rs.log(p), 1), (rs.exp(t), 3 + t)])
def test_sides_that_cross_at_no_rational_are_not_said_to_differ(sides):
    assert status(rs.holds(rs.ne(*sides))) in ("unknown", "refuted")


def test_an_irrational_root_casts_no_doubt_on_a_true_claim():
    assert status(rs.holds(rs.ne(rs.exp(t), 2) | (t > 0.69))) in ("tested", "proved")


@pytest.mark.parametrize("seed", range(3))
def test_squaring_keeps_no_order_of_matrices_however_wide_the_gap(seed):
    # By hand: A = [[391, 95], [95, 27]] and B = diag(15, 1) give det(A² − B²) = −9307.
    (n,) = rs.dims("n")
    A, B = rs.data("A", n, n, pd=True), rs.data("B", n, n, pd=True)
    claim = rs.holds(A @ A >> B @ B, given=[A >> 2 * B])
    assert grade(claim, examples=50, seed=seed, prove=False).status == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_a_gradient_step_is_worst_on_a_huber_function(seed):
    # By hand: Huber's function of width 1/3, from u = 1, leaves a gap of 1/6.
    (n,) = rs.dims("n")
    u, z, f = rs.data("u", n), rs.data("z", n), rs.convex_function("f", n, smooth=p)
    gap = f(u - f.grad(u) / p) - f(z)
    claim = rs.holds(gap <= p * rs.norm(u - z) ** 2 / 8, given=[rs.eq(f.grad(z), 0)])
    assert grade(claim, examples=50, seed=seed, prove=False).status == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_a_projection_on_a_ball_can_stretch_the_one_norm(seed):
    # By hand: u = (24, 7)/25 and v = (24, 10)/25 give 46/325 on the left and 3/25 on the right.
    (n,) = rs.dims("n")
    u, v, w = rs.data("u", n), rs.data("v", n), rs.variable("w", n)
    near = [rs.minimize(rs.norm(w - z) ** 2, ball=rs.norm(w) <= 1).optimum()["w"] for z in (u, v)]
    claim = rs.holds(rs.norm(near[0] - near[1], 1) <= rs.norm(u - v, 1))
    assert grade(claim, examples=50, seed=seed, prove=False).status == "refuted"


@pytest.mark.parametrize("order", [1, rs.inf])
def test_a_ridge_estimate_can_grow_in_another_norm(order):
    # By hand, for ∞: X = [[1, 3], [−1, −2]] and y = (2, −3) give 11/17 at 1 and 23/35 at 2.
    m, n = rs.dims("m n")
    X, y, w = rs.data("X", m, n), rs.data("y", m), rs.variable("w", n)
    weights = p, p + rs.data("more", positive=True)
    fits = (rs.minimize(rs.norm(X @ w - y) ** 2 + c * rs.norm(w) ** 2).optimum() for c in weights)
    light, heavy = (rs.norm(fit["w"], order) for fit in fits)
    assert grade(rs.holds(heavy <= light), examples=60, prove=False).status == "refuted"


def test_comparisons_of_norms_fail_at_vectors_of_two_levels():
    # By hand: (4, 1, …, 1) at n = 10 breaks the first, and four ones among 17 the second.
    (n,) = rs.dims("n")
    u = rs.data("u", n)
    one, two, top = (rs.norm(u, order) for order in (1, 2, rs.inf))
    for condition in (one * top <= 2 * two**2, two - one / rs.sqrt(n) <= top - rs.min(abs(u))):
        assert grade(rs.holds(condition), examples=20, prove=False).status == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_the_trace_of_an_inverse_is_not_supermodular(seed):
    # By hand: A = diag(66, 1), B = [[23, −13], [−13, 8]] and C = [[50, −7], [−7, 12]] give
    # 244338/1387969 on the left and 272427/1546540 on the right.
    (n,) = rs.dims("n")
    A, B, C = (rs.data(name, n, n, pd=True) for name in "ABC")
    whole, least, first, second = (rs.trace(rs.inv(M)) for M in (A + B + C, C, A + C, B + C))
    claim = rs.holds(whole + least >= first + second)
    assert grade(claim, examples=20, seed=seed, prove=False).status == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_a_product_of_three_definite_matrices_can_have_a_trace_far_below_zero(seed):
    # By hand: projections on three lines at 60° give tr ABC = −1/8, and each has trace 1.
    (n,) = rs.dims("n")
    A, B, C = (rs.data(name, n, n, pd=True) for name in "ABC")
    claim = rs.holds(9 * rs.trace(A @ B @ C) >= -rs.trace(A) * rs.trace(B) * rs.trace(C))
    assert grade(claim, examples=20, seed=seed, prove=False).status == "refuted"


def test_a_failed_order_of_matrices_names_its_eigenvalue():
    (n,) = rs.dims("n")
    A, B = rs.data("A", n, n, pd=True), rs.data("B", n, n, pd=True)
    ((label, value),) = grade(rs.holds(A >> B), prove=False).refutation.values.items()
    assert label == "least eigenvalue of A − B" and value < 0


def test_a_recurrence_is_worst_with_equality():
    # By hand: 1/2, 1/4, 3/16, 39/256 and 8463/65536, which is above 1/8.
    (n,) = rs.dims("n")
    d, k = rs.data("d", n + 1, nonneg=True), rs.index("k", n)
    claim = rs.holds(d[n] <= 1 / (2 * p * n), given=[d[k + 1] <= d[k] - p * d[k] ** 2])
    assert grade(claim, examples=20, prove=False).status == "refuted"


(T,) = rs.dims("T")
step, share = rs.index("k", T), rs.data("beta", above=0, below=1)
# By plain sums, these first fail at T = 33 (for β = 0.95), at T = 73 and at T = 204.
LATE = {
    "geometric": rs.sum((step + 1) * share**step, step) <= 10 / (1 - share),
    "harmonic": rs.sum(1 / (step + 1), step) <= 1 + 0.9 * rs.log(T + 1),
    "roots": rs.sum(1 / rs.sqrt(step + 1), step) <= 1.9 * rs.sqrt(T),
}


@pytest.mark.parametrize("name", LATE)
def test_a_sum_outgrows_its_bound_only_after_many_terms(name):
    assert grade(rs.holds(LATE[name]), examples=20, prove=False).status == "refuted"


def test_gradient_descent_has_no_linear_rate_without_strong_convexity():
    # By hand: Huber's function of width 1/121, from 1, leaves 1/242 after 60 steps; 0.9⁶⁰ < 1/500.
    (n,) = rs.dims("n")
    u, z, f = rs.data("u", T + 1, n), rs.data("z", n), rs.convex_function("f", n, smooth=p)
    given = [rs.eq(u[step + 1], u[step] - f.grad(u[step]) / p), rs.eq(f.grad(z), 0)]
    claim = rs.holds(f(u[T]) - f(z) <= p * rs.norm(u[0] - z) ** 2 * 0.9**T, given=given)
    assert grade(claim, examples=10, prove=False).status == "refuted"


def test_a_long_fraction_beside_a_witness_is_shown_by_its_first_digits():
    verdict = grade(rs.holds(LATE["harmonic"]), examples=20, prove=False)
    assert "left side = 4.8745" in str(verdict)


def test_a_determinant_vanishes_whatever_the_slack_and_no_guess_is_offered_for_it():
    # By hand: at P = 1 and Q = 10⁻⁶ the sides are 10⁻⁶ and −3.1.
    (n,) = rs.dims("n")
    P, Q = rs.data("P", n, n, pd=True), rs.data("Q", n, n, pd=True)
    bound = rs.logdet(P + rs.eye(n)) + rs.logdet(Q) + 10 * n
    verdict = grade(rs.holds(rs.logdet(P + Q) <= bound), examples=40)
    assert verdict.status == "refuted" and verdict.refutation.repair is None


def test_a_thin_tail_lies_more_than_three_deviations_out():
    # By hand: for a unit vector of 20 entries and β = 0.95, the sides are 1 and 0.70.
    u = rs.data("u", T)
    tail = rs.minimize(x + rs.sum(rs.pos(u[step] - x), step) / (T * (1 - share))).optimum().value
    mean = rs.sum(u) / T
    claim = rs.holds(tail <= mean + 3 * rs.norm(u - mean) / rs.sqrt(T))
    assert grade(claim, prove=False).status == "refuted"
