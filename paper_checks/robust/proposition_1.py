"""Katsumata and Takeda, Proposition 1: the robust SVM (5) is a regularised SVM (4)."""

import rsvm_sym as rs
from rsvm_sym.models.robust import (
    C,
    C_reg,
    R,
    b,
    d,
    eta,
    eta_reg,
    gamma,
    i,
    k,
    margin,
    q,
    regularised_svm,
    robust_counterpart,
    w,
)

PLACE = "Katsumata and Takeda, Proposition 1"

optimum = robust_counterpart.optimum()
alpha = optimum["alpha"]
dual_norm = rs.norm(optimum["w"], rs.dual_exponent(q))
largest_radius = rs.max(gamma[i], i)
tau = rs.define("tau", 1 / (1 + largest_radius * dual_norm))
scaled = {w: tau * optimum["w"], b: tau * optimum["b"]}
scaled_margin = tau * optimum.at(margin())

data = {
    R: rs.sum(alpha[i] * gamma[i], i),
    eta_reg[k]: eta[k] * tau ** (1 - d[k]),
    C_reg[i]: rs.cases(((gamma[i] < largest_radius) & (scaled_margin <= 1), alpha[i]), C[i]),
}
mapped = regularised_svm.subs(data).named("(4) with the mapped data")
other = mapped.optimum()

corrected = rs.transfer(
    robust_counterpart,
    regularised_svm,
    data=data,
    point=scaled,
    name="robust.prop1",
    says="τ(w, b) is optimal in (4) with R = Σα_iγ_i and the corrected weights η_k τ^(1−d_k)",
    place=PLACE,
    expect="proved",
)
printed = rs.transfer(
    robust_counterpart,
    regularised_svm,
    data=data | {eta_reg[k]: eta[k] * tau ** (2 - d[k])},
    point=scaled,
    name="robust.prop1.printed",
    says="τ(w, b) is optimal in (4) with R = Σα_iγ_i and the printed weights η_k τ^(2−d_k)",
    place=PLACE,
    category="error in a formula",
    expect="refuted",
)
value = rs.identity(
    other.value,
    tau * optimum.value + (1 - tau) * rs.sum(alpha[i], i),
    hints=[rs.hint.optimal(mapped, scaled)],
    name="robust.prop1.value",
    says="The optimal values obey v₄ = τ v₅ + (1 − τ) Σα_i",
    place=PLACE,
    expect="proved",
)
hyperplane = rs.holds(
    rs.eq(other["w"], scaled[w]) & rs.eq(other["b"], scaled[b]),
    given=[rs.unique(mapped, of=[w, b])],
    name="robust.prop1.hyperplane",
    says="Solving (5) and (4) gives one hyperplane, up to τ, wherever (4) has only one",
    place=PLACE,
    hints=[rs.hint.optimal(mapped, scaled)],
    expect="proved",
)
every_optimum = rs.holds(
    rs.eq(other["b"] * optimum["w"], optimum["b"] * other["w"]),
    given=[largest_radius > 0, rs.norm(optimum["w"]) > 0, rs.norm(other["w"]) > 0],
    name="robust.prop1.unique.printed",
    says="(4) and (5) “produce the same optimal hyperplane”, read as: every optimum of (4) does",
    place=PLACE,
    category="reading that the authors may not have meant",
    expect="refuted",
)
