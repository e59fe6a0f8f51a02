"""Instances meet their declarations, vary, and shrink."""

import numpy as np
import pytest
from hypothesis import find, given, settings

import rsvm_sym as rs
from rsvm_sym.check.instances.random_instances import Recipe, draw
from rsvm_sym.check.instances.space import Space
from rsvm_sym.models.robust import robust_svm
from rsvm_sym.models.variance import soft_margin_svm

QUICK = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def test_drawn_data_meet_their_declarations_and_reach_the_edges():
    m, n = rs.dims("m n")
    x, S = rs.data("x", m, n), rs.data("S", n, n, psd=True)
    c, d, q = rs.data("c", m, positive=True), rs.data("d", at_least=2), rs.exponent("q")
    space = Space([x, S, c, d, q], (), ())
    drawn = [draw(space, Recipe((s % 16, s // 16), s % 3, s)).floating() for s in range(256)]
    least = [np.linalg.eigvalsh(instance.values[S])[0] for instance in drawn]
    assert min(least) > -1e-3
    assert sum(abs(value) < 1e-9 for value in least) > 10
    assert all(i.values[c].min() > 0 and i.values[d] >= 2 for i in drawn)
    assert {float(i.values[q]) for i in drawn} == {1, 1.5, 2, 3, np.inf}
    assert {(1, 1), (10, 1)} <= {i.values[x].shape for i in drawn}
    plain = Space([x], (), ())
    shapes = {draw(plain, Recipe((s % 16, s // 16), 0, s)).values[x].shape for s in range(256)}
    assert {(1, 1), (1, 6), (10, 6)} <= shapes


@QUICK
@given(rs.instances(robust_svm))
def test_the_public_strategy_gives_data_for_solve(data):
    solution = robust_svm.solve(**data)
    assert -1e-6 <= solution.value <= data["C"].sum() + 1e-6


def test_the_public_strategy_shrinks():
    data = find(rs.instances(soft_margin_svm), lambda data: data["x"].any(), settings=QUICK)
    assert data["x"].tolist() == [[1]]


def test_an_optimum_cannot_be_drawn():
    with pytest.raises(rs.Error, match="optimum of another problem"):
        rs.instances(rs.minimize((rs.variable("t") - soft_margin_svm.optimum()["beta_0"]) ** 2))
