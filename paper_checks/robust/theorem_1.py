"""Katsumata and Takeda, Theorem 1, from Xu, Caramanis and Mannor: one budget for all samples."""

from corollary_1 import from_6_to_7

import rsvm_sym as rs
from rsvm_sym.models import robust as paper
from rsvm_sym.models.robust import R, b, i, m, margin, radius, w

PLACE = "Katsumata and Takeda, Theorem 1"

non_separable = paper.hinge_loss_svm.optimum().value > 0
problem_9 = paper.norm_regularised_svm.named("(9)")
optimum = problem_9.optimum()
hyperplane = {w: optimum["w"], b: optimum["b"]}

j, loss = rs.index("j", m), rs.pos(1 - margin())
penalty = R * rs.norm(w, rs.dual_exponent(paper.q))
others = rs.sum(loss.subs({i: j}), j, where=rs.ne(j, i))
worst_loss = rs.max(rs.pos(1 - margin() + penalty) + others, i)


def budget_goes_to_one_sample(at):
    """Some sample has a loss, and the whole budget then adds the penalty to it."""
    return [
        rs.hint.compare(paper.hinge_loss_svm, {w: w.subs(at), b: b.subs(at)}),
        rs.hint.show(rs.eq(others, rs.sum(loss, i) - loss).subs(at)),
        rs.hint.show(rs.eq(worst_loss, penalty + rs.sum(loss, i)).subs(at)),
    ]


shared = rs.together(
    rs.same_value(paper.shared_budget_svm, problem_9, hints=budget_goes_to_one_sample({})),
    rs.transfer(
        problem_9,
        paper.shared_budget_svm,
        point=hyperplane,
        hints=[
            *budget_goes_to_one_sample(hyperplane),
            rs.hint.show(optimum["zeta"][i] >= optimum.at(loss), summed=i),
            *budget_goes_to_one_sample({}),
            rs.hint.compare(problem_9, {w: w, b: b}),
        ],
    ),
    given=[non_separable],
    name="robust.thm1",
    says="On non-separable data, the worst total loss under one shared budget is problem (9)",
    place=PLACE,
    expect="proved",
)

# Equivalent problems need only share a hyperplane, so the best multiple of it is allowed. Where (9)
# has several optima, or none with w ≠ 0, it has no one hyperplane to hold against the theorem.
s = rs.variable("s")
by_constraint = paper.budget_per_constraint_svm
printed = rs.same_value(
    by_constraint,
    by_constraint.subs({w: s * optimum["w"], b: s * optimum["b"]}).named("(8) on multiples"),
    given=[non_separable, rs.norm(optimum["w"]) > 0, rs.unique(problem_9, of=[w, b])],
    name="robust.thm1.printed",
    says="A multiple of the optimum of (9) is optimal in (8), read constraint by constraint",
    place=PLACE,
    category="reading that the authors may not have meant",
    expect="refuted",
)

# (8) has no margin constraints, so the optimal value of (9) stands for Σα_i, which it equals.
worst = paper.shared_budget_svm.optimum()
scale = rs.define("s", optimum.value / worst.at(rs.sum(rs.pos(1 - margin()), i)))
replicated = rs.together(
    rs.transfer(paper.equal_radii_svm, paper.shared_budget_svm, **from_6_to_7),
    rs.transfer(
        paper.shared_budget_svm,
        paper.equal_radii_svm,
        data={radius: R / optimum.value},
        point={w: scale * worst["w"], b: scale * worst["b"]},
    ),
    given=[non_separable],
    name="robust.thm1.6_and_8",
    says="On non-separable data, an optimum of (6) or of (8), rescaled, is optimal in the other",
    place="Katsumata and Takeda, Section 3.1",
    expect="certified",
)

at_least_twice = rs.holds(
    from_6_to_7["data"][R] >= 2 * radius,
    given=[non_separable],
    hints="../../proofs/budget_is_twice_the_radius.py",
    name="robust.thm1.radius",
    says="On non-separable data, the budget γ′ = γ Σα_i is at least twice the radius γ",
    place="Katsumata and Takeda, after Theorem 1",
    expect="proved",
)
