"""Found maps, against the formulas worked out by hand."""

import pytest

import rsvm_sym as rs
from rsvm_sym.models import robust as paper
from rsvm_sym.models.robust import (
    C_reg,
    R,
    b,
    box_radius,
    d,
    eta,
    eta_reg,
    gamma,
    i,
    k,
    lambda_1,
    lambda_2,
    q,
    radius,
    w,
    weight,
    zeta,
)
from rsvm_sym.prove.search import attempt

A = rs.sum(paper.c_svm.multiplier("alpha")[i], i)
L, l2, l1 = rs.sum(zeta[i], i), rs.norm(w), rs.norm(w, 1)
TEN, ELEVEN, TWELVE = paper.rounded_box_svm, paper.box_robust_svm, paper.elastic_net_svm


def is_proved(claim):
    return attempt(claim).verdict.status == "proved"


@pytest.mark.parametrize(
    ("source", "target", "s", "expected"),
    [
        (TEN, ELEVEN, 1 / (1 + radius * l2), lambda s: {weight: A * radius / (2 * s * l2)}),
        (
            TEN,
            TWELVE,
            1 / (1 + radius * l2 + box_radius * l1),
            lambda s: {lambda_1: A * box_radius, lambda_2: A * radius / (s * l2)},
        ),
        (
            ELEVEN,
            TWELVE,
            1 / (1 + box_radius * l1),
            lambda s: {lambda_1: A * box_radius, lambda_2: 2 * weight / s},
        ),
        (
            TWELVE,
            ELEVEN,
            A / (A - lambda_1 * l1),
            lambda s: {box_radius: lambda_1 / A, weight: lambda_2 / (2 * s)},
        ),
        (ELEVEN, TEN, A / L, lambda s: {radius: 2 * weight * l2 / A}),
        (TWELVE, TEN, A / L, lambda s: {radius: lambda_2 * l2 / A, box_radius: lambda_1 / A}),
    ],
)
def test_the_maps_between_the_elastic_net_and_its_robust_forms(source, target, s, expected):
    at = source.optimum().at
    found = rs.find_map(source, target, {w: at(s * w), b: at(s * b)}, list(expected(s)))
    for symbol, value in expected(s).items():
        assert is_proved(rs.identity(found[symbol], at(value)))


optimum = paper.robust_counterpart.optimum()
tau = rs.define("tau", 1 / (1 + rs.max(gamma[i], i) * rs.norm(optimum["w"], rs.dual_exponent(q))))
scaled = {w: tau * optimum["w"], b: tau * optimum["b"]}
problems = paper.robust_counterpart, paper.regularised_svm


def test_the_strength_the_power_and_the_costs_follow_from_the_scaling():
    found = rs.find_map(*problems, scaled, [R, eta_reg, C_reg])
    assert is_proved(rs.identity(found[R], rs.sum(optimum["alpha"][i] * gamma[i], i)))
    assert is_proved(rs.identity(found[eta_reg][k], eta[k] * tau ** (1 - d[k])))

    wrong = found | {eta_reg: rs.stack(eta[k] * tau ** (2 - d[k]), k)}
    verdict = rs.check(rs.transfer(*problems, data=wrong, point=scaled))
    assert verdict.status == "refuted"
    assert "τ^(1 − d_k)" in verdict.refutation.correction


def test_no_map_is_returned_for_a_wrong_scaling():
    at = ELEVEN.optimum().at
    with pytest.raises(rs.Error, match="no map was found"):
        rs.find_map(ELEVEN, TWELVE, {w: at(2 * w), b: at(2 * b)}, [lambda_1, lambda_2])
