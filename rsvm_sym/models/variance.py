"""The problems of Parker and Parker, "A Modified Construction for a Support Vector Machine".

The paper's margins are measured in each class's standard deviation along the normal.
"""

from rsvm_sym.api.problem import Problem, maximize, minimize
from rsvm_sym.atoms.norm import norm
from rsvm_sym.language.annotations import define
from rsvm_sym.language.arithmetic import sqrt
from rsvm_sym.language.conditions import eq
from rsvm_sym.language.declaring import data, variable
from rsvm_sym.language.expression import Expression, ExpressionLike
from rsvm_sym.language.indexing import outer
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.symbols import dims, index

__all__ = [
    "C",
    "M",
    "N",
    "beta",
    "beta_0",
    "centred",
    "class_size",
    "class_sum",
    "cone_program",
    "covariance",
    "f",
    "hard_margin_svm",
    "hard_variance_margin",
    "i",
    "j",
    "maximum_margin",
    "p",
    "scatter_sigma",
    "sigma",
    "slack_budget",
    "slack_budget_svm",
    "soft_margin",
    "soft_margin_svm",
    "soft_variance_margin",
    "spread",
    "u",
    "whitened_svm",
    "x",
    "y",
    "zeta",
]

N, p = dims("N p")
i, j = index("i", N), index("j", N)
x, y = data("x", N, p), data("y", N, values=(-1, 1))
C, slack_budget = data("C", positive=True), data("slack_budget", nonneg=True)
beta, beta_0, zeta, M = variable("beta", p), variable("beta_0"), variable("zeta", N), variable("M")

f = dot(x[i], beta) + beta_0
u = define("u", beta / norm(beta))


def class_sum(term: ExpressionLike, label: ExpressionLike) -> Expression:
    """The sum of `term` over the samples j of the class with this label."""
    return sum_over(term, j, where=eq(y[j], label))


def class_size(label: ExpressionLike) -> Expression:
    """The number of samples with this label."""
    return define("n", class_sum(1, label))


def centred(label: ExpressionLike) -> Expression:
    """x_j less the mean of the class with this label."""
    return x[j] - define("xbar", class_sum(x[j], label) / class_size(label))


def covariance(label: ExpressionLike) -> Expression:
    """The covariance matrix of the class with this label, with the class size as the divisor."""
    return class_sum(outer(centred(label), centred(label)), label) / class_size(label)


def spread(direction: Expression, label: ExpressionLike) -> Expression:
    """√(vᵀ S v), for the direction v and the covariance S of the class with this label."""
    return sqrt(class_sum(dot(centred(label), direction) ** 2, label) / class_size(label))


# The standard deviation of sample i's class along the normal, and the same without the divisor.
sigma = define("sigma", spread(u, y[i]))
scatter_sigma = define("sigma", sqrt(class_sum(dot(centred(y[i]), u) ** 2, y[i])))


def soft_margin(margins: Expression) -> Problem:
    """Minimise ½‖β‖² + C Σζ subject to margins_i ≥ 1 − ζ_i (alpha) and ζ_i ≥ 0 (mu)."""
    objective = norm(beta) ** 2 / 2 + C * sum_over(zeta[i], i)
    return minimize(objective, alpha=margins >= 1 - zeta[i], mu=zeta[i] >= 0)


maximum_margin = maximize(M, nu=eq(norm(beta), 1), alpha=y[i] * f >= M).named("(3)–(4)")
hard_margin_svm = minimize(norm(beta), alpha=y[i] * f >= 1).named("(5)–(6)")
slack_budget_svm = minimize(
    norm(beta) ** 2 / 2,
    alpha=y[i] * f >= 1 - zeta[i],
    mu=zeta[i] >= 0,
    nu=sum_over(zeta[i], i) <= slack_budget,
).named("the SVM with the budget (8)")
soft_margin_svm = soft_margin(y[i] * f).named("(9)–(10)")
hard_variance_margin = minimize(norm(beta), alpha=y[i] * f / sigma >= 1).named("(24)–(25)")
soft_variance_margin = soft_margin(y[i] * f / sigma).named("(27)–(28)")
# Not in the paper: a convex problem whose optimum, rescaled, solves `hard_variance_margin`.
cone_program = minimize(spread(beta, 1) + spread(beta, -1), alpha=y[i] * f >= 1).named(
    "the cone program"
)
# Nor is this: the SVM of S^(−1/2) x, whose normal has the length √(βᵀSβ), with S from class +1.
whitened_svm = minimize(spread(beta, 1), alpha=y[i] * f >= 1).named("the whitened SVM")
