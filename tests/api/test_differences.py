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
