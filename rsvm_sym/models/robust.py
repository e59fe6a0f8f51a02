"""The problems of Katsumata and Takeda, "Robust Cost Sensitive Support Vector Machine".

Costs, weights and radii are only declared non-negative wherever a map can make them 0.
"""

from rsvm_sym.api.problem import Problem, minimize
from rsvm_sym.atoms.norm import norm
from rsvm_sym.language.declaring import data, exponent, variable
from rsvm_sym.language.expression import Expression, ExpressionLike
from rsvm_sym.language.linear import dot, dual_exponent, sum_over
from rsvm_sym.language.piecewise import pos
from rsvm_sym.language.symbols import dims, index
from rsvm_sym.language.uncertainty import ball, shared_budget, uncertain, worst_case

__all__ = [
    "C",
    "C_reg",
    "R",
    "b",
    "box_radius",
    "box_robust_svm",
    "budget_per_constraint_svm",
    "c_svm",
    "cost",
    "d",
    "elastic_net_svm",
    "equal_radii_svm",
    "eta",
    "eta_reg",
    "gamma",
    "hinge_loss_svm",
    "hinge_problem",
    "i",
    "k",
    "lambda_1",
    "lambda_2",
    "m",
    "margin",
    "n",
    "norm_regularised_svm",
    "p",
    "q",
    "radius",
    "regularised_svm",
    "regulariser",
    "robust_counterpart",
    "robust_svm",
    "rounded_box_svm",
    "shared_budget_svm",
    "total_slack",
    "w",
    "weight",
    "x",
    "y",
    "zeta",
]

m, n, l = dims("m n l")
i, k = index("i", m), index("k", l)
x, y = data("x", m, n), data("y", m, values=(-1, 1))
w, b, zeta = variable("w", n), variable("b"), variable("zeta", m)

q = exponent("q")  # the order of the uncertainty balls
p, d = exponent("p", l), data("d", l, at_least=1)  # the order and power of each regulariser term
C, C_reg = data("C", m, positive=True), data("C_reg", m, nonneg=True)
eta, eta_reg = data("eta", l, nonneg=True), data("eta_reg", l, nonneg=True)
gamma, R = data("gamma", m, nonneg=True), data("R", nonneg=True)
radius, box_radius = data("radius", nonneg=True), data("box_radius", nonneg=True)
cost, weight = data("cost", positive=True), data("weight", nonneg=True)
lambda_1, lambda_2 = data("lambda_1", nonneg=True), data("lambda_2", nonneg=True)

total_slack = sum_over(zeta[i], i)


def regulariser(weights: Expression) -> Expression:
    """Σ_k weights_k ‖w‖_{p_k}^{d_k}."""
    return sum_over(weights[k] * norm(w, p[k]) ** d[k], k)


def margin(perturbation: ExpressionLike = 0) -> Expression:
    """y_i (w·(x_i + perturbation) + b)."""
    return y[i] * (dot(w, x[i] + perturbation) + b)


def hinge_problem(objective: Expression, margins: Expression) -> Problem:
    """Minimise subject to margins_i ≥ 1 − ζ_i (multiplier alpha) and ζ_i ≥ 0 (multiplier beta)."""
    return minimize(objective, alpha=margins >= 1 - zeta[i], beta=zeta[i] >= 0)


_dual_norm = norm(w, dual_exponent(q))
_robust_cost = regulariser(eta) + sum_over(C[i] * zeta[i], i)
_box = ball(float("inf"), box_radius)

c_svm = hinge_problem(norm(w) ** 2 / 2 + cost * total_slack, margin()).named("the C-SVM")
robust_svm = hinge_problem(
    _robust_cost, margin(uncertain("delta", n, within=ball(q, gamma[i])))
).named("(3)")
robust_counterpart = hinge_problem(_robust_cost, margin() - gamma[i] * _dual_norm).named("(5)")
regularised_svm = hinge_problem(
    regulariser(eta_reg) + R * _dual_norm + sum_over(C_reg[i] * zeta[i], i), margin()
).named("(4)")
equal_radii_svm = hinge_problem(
    total_slack, margin(uncertain("delta", n, within=ball(q, radius)))
).named("(6)")
norm_regularised_svm = hinge_problem(R * _dual_norm + total_slack, margin()).named("(7)")
rounded_box = uncertain("delta", n, within=ball(2, radius) + _box)
rounded_box_svm = hinge_problem(total_slack, margin(rounded_box)).named("(10)")
box_robust_svm = hinge_problem(
    weight * norm(w) ** 2 + total_slack, margin(uncertain("delta", n, within=_box))
).named("(11)")
elastic_net_svm = hinge_problem(
    lambda_2 / 2 * norm(w) ** 2 + lambda_1 * norm(w, 1) + total_slack, margin()
).named("(12)")
hinge_loss_svm = hinge_problem(total_slack, margin()).named("the unregularised SVM")

# Two readings of one budget R for the perturbations of all samples.
_shared = uncertain("delta", m, n, within=shared_budget(q, R))
budget_per_constraint_svm = hinge_problem(total_slack, margin(_shared[i])).named(
    "(8) read by constraint"
)
shared_budget_svm = minimize(worst_case(sum_over(pos(1 - margin(_shared[i])), i), _shared)).named(
    "(8)"
)
