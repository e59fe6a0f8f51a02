"""Katsumata and Takeda, Theorem 1, from Xu, Caramanis and Mannor: one budget for all samples."""

import rsvm_sym as rs
from rsvm_sym.models import robust as paper
from rsvm_sym.models.robust import b, i, radius, w

PLACE = "Katsumata and Takeda, Theorem 1"

non_separable = paper.hinge_loss_svm.optimum().value > 0
problem_9 = paper.norm_regularised_svm
optimum = problem_9.optimum()
hyperplane = {w: optimum["w"], b: optimum["b"]}

shared = rs.together(
    rs.same_value(paper.shared_budget_svm, problem_9),
    rs.transfer(problem_9, paper.shared_budget_svm, point=hyperplane),
    given=[non_separable],
    name="robust.thm1",
    says="On non-separable data, the worst total loss under one shared budget is problem (9)",
    place=PLACE,
    expect="certified",
)
printed = rs.transfer(
    problem_9,
    paper.budget_per_constraint_svm,
    point=hyperplane,
    given=[non_separable],
    name="robust.thm1.printed",
    says="On non-separable data, an optimum of (9) is one of (8), read constraint by constraint",
    place=PLACE,
    expect="refuted",
)

budget = radius * rs.sum(paper.equal_radii_svm.optimum()["alpha"][i], i)
at_least_twice = rs.holds(
    budget >= 2 * radius,
    given=[non_separable],
    hints="../../proofs/budget_is_twice_the_radius.py",
    name="robust.thm1.radius",
    says="On non-separable data, the budget γ′ = γ Σα_i is at least twice the radius γ",
    place="Katsumata and Takeda, after Theorem 1",
    expect="proved",
)
