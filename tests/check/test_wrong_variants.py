"""Small slips in true claims are refuted, and the true claims themselves pass."""

from fractions import Fraction

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.models import robust, variance
from rsvm_sym.models.robust import C, C_reg, R, b, d, eta, eta_reg, gamma, i, k, q, w


def proposition(strength=1, order=None, radius=None, power=1):
    optimum = robust.robust_counterpart.optimum()
    alpha, largest = optimum["alpha"], rs.max(gamma[i], i)
    length = rs.norm(optimum["w"], rs.dual_exponent(q) if order is None else order)
    tau = 1 / (1 + (largest if radius is None else radius) * length)
    is_cheaper = (gamma[i] < largest) & (tau * optimum.at(robust.margin()) <= 1)
    data = {
        R: strength * rs.sum(alpha[i] * gamma[i], i),
        eta_reg[k]: eta[k] * tau ** (power - d[k]),
        C_reg[i]: rs.cases((is_cheaper, alpha[i]), C[i]),
    }
    point = {w: tau * optimum["w"], b: tau * optimum["b"]}
    return rs.transfer(robust.robust_counterpart, robust.regularised_svm, data, point)


def stationarity(sign=1):
    v, j = variance, variance.i
    alpha, deviation = rs.variable("alpha", v.N), v.centred(v.y[j])
    covariance_u = v.class_sum(rs.dot(deviation, v.u) * deviation, v.y[j]) / v.class_size(v.y[j])
    last = (covariance_u - sign * v.sigma**2 * v.u) / rs.norm(v.beta)
    by_hand = (
        v.beta
        - rs.sum(alpha[j] * v.y[j] * v.x[j] / v.sigma, j)
        + rs.sum(alpha[j] * v.y[j] * v.f / v.sigma**3 * last, j)
    )
    return rs.identity(rs.grad(v.soft_variance_margin.lagrangian(), v.beta), by_hand)


@pytest.mark.parametrize("claim", [proposition(), stationarity()], ids=["transfer", "gradient"])
def test_the_true_claim_passes(claim):
    assert grade(claim, prove=False, examples=24).meets("tested")


@pytest.mark.parametrize(
    "claim",
    [
        pytest.param(proposition(strength=Fraction(101, 100)), id="R off by 1%"),
        pytest.param(proposition(order=q), id="the wrong dual norm"),
        pytest.param(proposition(radius=rs.min(gamma[i], i)), id="the smallest radius"),
        pytest.param(proposition(power=2), id="the printed power"),
        pytest.param(stationarity(sign=-1), id="one sign"),
    ],
)
def test_a_wrong_variant_is_refuted_by_a_small_witness(claim):
    verdict = grade(claim, prove=False)
    assert verdict.status == "refuted"
    assert len(verdict.witness["x"]) <= 4
    assert len(verdict.witness["x"][0]) <= 2


def test_the_printed_power_fails_by_the_values_worked_out_by_hand():
    data = {"x": [[1], [-1]], "y": [1, -1], "C": [2, 1], "gamma": ["1/2", "1/2"], "q": 2}
    data |= {"eta": ["1/2"], "p": [2], "d": [2]}
    verdict = rs.replay(proposition(power=2), **data)
    refutation = verdict.refutation
    assert (verdict.witness["w*"], verdict.witness["b*"]) == ([1], Fraction(1, 2))
    assert verdict.witness["alpha*"] == [1, 1]
    assert refutation.exact
    assert refutation.values["value at the mapped point"] == Fraction(14, 9)
    assert refutation.values["optimal value of the target"] == Fraction(3, 2)
    assert refutation.broken == ("stationarity in w",)
    assert rs.replay(proposition(), **data).reason == "it holds on this one instance"
