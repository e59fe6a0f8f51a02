"""Lagrangians and KKT systems, against ones worked by hand."""

import pytest

import rsvm_sym as rs
from rsvm_sym.language.conditions import Subgradient
from rsvm_sym.language.likeness import likeness
from rsvm_sym.models import robust, variance

m, n = rs.dims("m n")
i, j = rs.index("i", m), rs.index("j", m)
x, t = rs.data("x", m, n), rs.data("t", m)
w, a, b = rs.variable("w", n), rs.variable("a"), rs.variable("b")


def holds(system, **point):
    return {name for name, condition in system.items() if rs.evaluate(condition, **point)}


def test_the_signs_of_multipliers():
    problem = rs.minimize(3 * a + b, nu=rs.eq(a + b, 2), alpha=a >= 0, beta=b >= 0)
    system = problem.kkt()
    assert holds(system, a=0, b=2, nu=-1, alpha=2, beta=0) == set(system)
    assert "stationarity in b" not in holds(system, a=0, b=2, nu=1, alpha=2, beta=0)
    assert rs.evaluate(problem.lagrangian(), a=1, b=3, nu=5, alpha=7, beta=11) == 6 + 10 - 7 - 33


def test_a_maximisation_minimises_its_negative():
    system = rs.maximize(5 * a + 12 * b, mu=a**2 + b**2 <= 169).kkt()
    assert holds(system, a=5, b=12, mu=0.5) == set(system)


def test_the_system_of_the_soft_margin():
    problem, i = variance.soft_margin_svm, variance.i
    alpha, mu, system = problem.multiplier("alpha"), problem.multiplier("mu"), problem.kkt()
    expected = {
        "beta": variance.beta - rs.sum(alpha[i] * variance.y[i] * variance.x[i], i),
        "beta_0": -rs.sum(alpha[i] * variance.y[i], i),
        "zeta": variance.C - alpha[i] - mu[i],
    }
    for name, gradient in expected.items():
        assert likeness(system[f"stationarity in {name}"]) == likeness(rs.eq(gradient, 0))
    kinds = ("primal feasibility", "dual feasibility", "complementary slackness")
    assert set(system) == {f"stationarity in {name}" for name in expected} | {
        f"{kind} of {name}" for kind in kinds for name in ("alpha", "mu")
    }
    assert system.subgradients == system.side_conditions == ()


def test_each_kink_has_one_subgradient_with_an_axis_for_each_of_its_indices():
    system = robust.robust_svm.kkt()
    assert [g.shape for g in system.subgradients] == [(robust.l, robust.n), (robust.n,)]
    assert system.side_conditions == ()

    losses = rs.sum(abs(t[i] - x[i] @ w), i)
    system = rs.minimize(losses + rs.norm(w), mu=abs(t[j] - x[j] @ w) <= rs.data("g")).kkt()
    assert [(g.name, g.shape) for g in system.subgradients] == [("h", (m,)), ("g_2", (n,))]


def test_a_norm_that_cannot_be_zero_is_differentiated():
    system = variance.hard_variance_margin.kkt()
    assert not any(isinstance(condition, Subgradient) for condition in system.values())
    assert rs.ne(variance.beta, 0) in system.side_conditions


@pytest.mark.parametrize("term", [a**1.5, -rs.entropy(a), -rs.sqrt(a)], ids=str)
def test_the_edge_of_a_domain_is_excluded(term):
    assert (a > 0) in rs.minimize(term + a).kkt().side_conditions


def test_a_norm_of_kinks_admits_no_false_optimum():
    # At w = 0 the cost falls as w does, yet g = −1 and h = 1 would cancel the slope of the sum.
    system = rs.minimize(rs.norm(rs.pos(w)) + rs.sum(w)).kkt()
    assert set(system) - holds(system, w=[0], g=[-1], h=[1]) == {"sign of subgradient g"}


def test_a_maximum_over_a_class_gives_no_weight_to_the_rest():
    system = rs.minimize(rs.max(x[i] @ w, i, where=t[i] > 0)).kkt()
    given = {"x": [[1], [-1], [0]], "t": [1, 1, -1], "w": [0]}
    assert holds(system, **given, g=[0.5, 0.5, 0]) == set(system)
    assert holds(system, **given, g=[0, 0, 1]) == {"stationarity in w"}
