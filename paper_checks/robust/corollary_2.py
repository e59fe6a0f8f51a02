"""Katsumata and Takeda, Corollary 2: the elastic net (12) and its robust forms (10) and (11).

The paper prints no maps. Its γ, γ′ and C are `radius`, `box_radius` and `weight` here.
"""

import rsvm_sym as rs
from rsvm_sym.models import robust as paper
from rsvm_sym.models.robust import b, box_radius, i, lambda_1, lambda_2, radius, w, weight, zeta

PROBLEMS = {10: paper.rounded_box_svm, 11: paper.box_robust_svm, 12: paper.elastic_net_svm}

A = rs.sum(paper.elastic_net_svm.multiplier("alpha")[i], i)
L = rs.sum(zeta[i], i)
length, l1_length = rs.norm(w), rs.norm(w, 1)


def scaled(source, target, s, data, given=(), where=""):
    """s(w, b) is optimal in the target. Every expression is read at the source's optimum."""
    at = PROBLEMS[source].optimum().at
    s = rs.define("s", at(s))
    return rs.transfer(
        PROBLEMS[source],
        PROBLEMS[target],
        data={key: at(value) for key, value in data.items()},
        point={w: s * at(w), b: s * at(b)},
        given=[at(condition) for condition in given],
        name=f"robust.cor2.{source}_to_{target}",
        says=f"An optimum of ({source}){where}, rescaled, is optimal in ({target})",
        place="Katsumata and Takeda, Corollary 2",
        expect="proved",
    )


s = 1 / (1 + radius * length)
from_10_to_11 = scaled(
    10, 11, s, {weight: A * radius / (2 * s * length)}, [length > 0], " with w ≠ 0"
)

s = 1 / (1 + radius * length + box_radius * l1_length)
from_10_to_12 = scaled(
    10,
    12,
    s,
    {lambda_1: A * box_radius, lambda_2: A * radius / (s * length)},
    [length > 0],
    " with w ≠ 0",
)

s = 1 / (1 + box_radius * l1_length)
from_11_to_12 = scaled(11, 12, s, {lambda_1: A * box_radius, lambda_2: 2 * weight / s})

s = A / (A - lambda_1 * l1_length)
from_12_to_11 = scaled(
    12,
    11,
    s,
    {box_radius: lambda_1 / A, weight: lambda_2 / (2 * s)},
    [lambda_1 * l1_length < A],
    " with Σα_i > λ₁‖w‖₁",
)

from_11_to_10 = scaled(11, 10, A / L, {radius: 2 * weight * length / A}, [L > 0], " with a loss")
from_12_to_10 = scaled(
    12,
    10,
    A / L,
    {radius: lambda_2 * length / A, box_radius: lambda_1 / A},
    [L > 0],
    " with a loss",
)
