import rsvm_sym as rs
from rsvm_sym.models.variance import C, N, beta, f, i, j, soft_margin_svm, x, y, zeta

alpha, mu, a = (rs.variable(name, N) for name in ("alpha", "mu", "a"))
SYSTEM = {
    "normal": rs.eq(2 * beta, 2 * rs.sum(alpha[j] * y[j] * x[j], j)),
    "balance": rs.eq(rs.dot(alpha, y), 0),
    "cost": rs.eq(alpha[i], C - mu[i]),
    "signs": (alpha >= 0) & (mu >= 0) & (zeta >= 0),
    "margin": y[i] * f >= 1 - zeta[i],
    "slackness": rs.eq(alpha[i] * (y[i] * f - 1 + zeta[i]), 0) & rs.eq(mu[i] * zeta[i], 0),
}


def dual(gram, ceiling):
    return rs.maximize(
        rs.sum(a[i], i) - rs.sum(a[i] * a[j] * gram, i, j) / 2,
        balance=rs.eq(rs.dot(a, y), 0),
        low=a >= 0,
        high=a <= ceiling,
    )


def test_rearranged_conditions_and_renamed_variables_are_no_difference():
    assert not rs.differences(soft_margin_svm.kkt(), SYSTEM)
    assert not rs.differences(soft_margin_svm.dual(), dual(y[i] * y[j] * rs.dot(x[i], x[j]), C))


def test_a_wrong_sign_is_traced_to_its_term():
    (found,) = rs.differences(soft_margin_svm.kkt(), SYSTEM | {"cost": rs.eq(alpha[i], C + mu[i])})
    assert "stationarity in zeta" in found
    assert "has −μ_i where yours has μ_i" in found


def test_a_missing_and_an_extra_condition_are_named():
    written = SYSTEM | {"signs": (alpha >= 0) & (zeta >= 0), "cap": C <= 5}
    missing, extra = rs.differences(soft_margin_svm.kkt(), written)
    assert missing.startswith("Yours lacks dual feasibility of mu")
    assert extra.startswith("Only yours has cap")


def test_a_dual_with_lost_labels_and_a_loose_bound():
    objective, bound = rs.differences(soft_margin_svm.dual(), dual(rs.dot(x[i], x[j]), 2 * C))
    assert objective.startswith("In the objective") and "y_j" in objective
    assert "≤ 2 C" in bound


def lasso_and_dual():
    """The lasso's derived dual, and its usual form in θ = u/λ, by weight and radius."""
    lam, t, theta = rs.data("lam", positive=True), rs.data("t", N), rs.variable("theta", N)
    lasso = rs.minimize(rs.norm(t - x @ beta) ** 2 / 2 + lam * rs.norm(beta, 1))

    def written(power, radius):
        gain = rs.dot(t, t) / 2 - lam**power * rs.norm(theta - t / lam) ** 2 / 2
        return rs.maximize(gain, ball=abs(x.T @ theta) <= radius)

    return lasso.dual(), written


def test_a_scaled_variable_is_matched_and_only_the_wrong_part_is_blamed():
    derived, written = lasso_and_dual()
    assert not rs.differences(derived, written(2, 1))
    (objective,) = rs.differences(derived, written(1, 1))
    assert objective.startswith("In the objective") and "λ θ in place of" in objective
    (bound,) = rs.differences(derived, written(2, 3))
    assert bound.startswith("In constraint")


def test_a_shifted_and_negated_variable_is_matched():
    room = C - a[i]
    gain = rs.sum(room, i) - rs.norm(rs.sum(room * y[i] * x[i], i)) ** 2 / 2
    written = rs.maximize(gain, low=a >= 0, high=a <= C)
    (found,) = rs.differences(soft_margin_svm.dual(), written)
    assert found.startswith("Yours lacks constraint beta_0")


def test_a_constraint_in_other_words_is_not_blamed_for_a_lost_one():
    gain = rs.sum(a) - rs.norm(rs.sum(a[i] * y[i] * x[i], i)) ** 2 / 2
    written = rs.maximize(gain, box=a[i] * (C - a[i]) >= 0)
    (found,) = rs.differences(soft_margin_svm.dual(), written)
    assert found.startswith("Yours lacks constraint beta_0")


def test_problems_that_cannot_be_matched_are_not_compared():
    written = rs.maximize(-rs.sum(rs.exp(a[i]), i), low=a >= -1)
    (found,) = rs.differences(soft_margin_svm.dual(), written)
    assert "could not be matched" in found
    assert not any("constraint" in n for n in rs.check(rs.is_dual(soft_margin_svm, written)).notes)
