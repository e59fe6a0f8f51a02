"""Katsumata and Takeda, Corollary 1: with one radius, robustness (6) is a norm penalty (7)."""

import rsvm_sym as rs
from rsvm_sym.models.robust import R, b, c_svm, cost, i, q, radius, w
from rsvm_sym.models.robust import equal_radii_svm as problem_6
from rsvm_sym.models.robust import norm_regularised_svm as problem_7

PLACE = "Katsumata and Takeda, Corollary 1"

robust = problem_6.optimum()
tau = rs.define("tau", 1 / (1 + radius * rs.norm(robust["w"], rs.dual_exponent(q))))
forward = rs.transfer(
    problem_6,
    problem_7,
    data={R: radius * rs.sum(robust["alpha"][i], i)},
    point={w: tau * robust["w"], b: tau * robust["b"]},
    name="robust.cor1",
    says="An optimum of (6), scaled by τ, is optimal in (7) with R = γ Σα_i",
    place=PLACE,
    expect="proved",
)

regularised = problem_7.optimum()
A = rs.define("A", rs.sum(regularised["alpha"][i], i))
L = rs.define("L", rs.sum(regularised["zeta"][i], i))
converse = rs.transfer(
    problem_7,
    problem_6,
    data={radius: R / A},
    point={w: A / L * regularised["w"], b: A / L * regularised["b"]},
    given=[L > 0],
    name="robust.cor1.converse",
    says="An optimum of (7) with loss L > 0, scaled by Σα_i/L, is optimal in (6) with γ = R/Σα_i",
    place=PLACE,
    expect="proved",
)

# The best multiple of the optimum, of either sign, is compared with the best of all hyperplanes.
s = rs.variable("s")
mapped = problem_6.subs({radius: R / A})
converse_printed = rs.same_value(
    mapped,
    mapped.subs({w: s * regularised["w"], b: s * regularised["b"]}),
    given=[A > 0],
    name="robust.cor1.converse.printed",
    says="With no condition on the loss, some multiple of an optimum of (7) is optimal in (6)",
    place=PLACE,
    expect="refuted",
)

standard = c_svm.optimum()
from_c_svm = rs.transfer(
    c_svm,
    problem_7.subs({q: 2}),
    data={R: rs.norm(standard["w"]) / cost},
    point={w: standard["w"], b: standard["b"]},
    name="robust.csvm",
    says="An optimum of the C-SVM is one of (7) with p = 2 and R = ‖w‖/C",
    place="Katsumata and Takeda, after Corollary 1",
    expect="proved",
)
