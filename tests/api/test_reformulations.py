"""A slack and the maximum that it stands for give one problem."""

import pytest

import rsvm_sym as rs
from rsvm_sym.models.variance import C, beta, beta_0, f, i, soft_margin_svm, y
from rsvm_sym.prove.search import attempt


def hinge_form(threshold):
    return rs.minimize(rs.dot(beta, beta) / 2 + C * rs.sum(rs.pos(threshold - y[i] * f), i))


def carried(source, target):
    optimum = source.optimum()
    return rs.transfer(source, target, point={v: optimum[v] for v in (beta, beta_0)})


@pytest.mark.parametrize("claim", [rs.same_value, carried])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("threshold", "status"), [(1, "proved"), (0, "unknown"), (2, "unknown")])
def test_the_hinge_loss_is_the_slack_form(claim, order, threshold, status):
    problems = [soft_margin_svm, hinge_form(threshold)][::order]
    assert attempt(claim(*problems)).verdict.status == status
