"""Flat optima, which a solver misses by far more than it misses their equations."""

import cvxpy as cp
import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.optimal_set.conic_form import ConicForm
from rsvm_sym.solve.optimal_set.other_optima import Solved

s, t, a = rs.variable("s"), rs.variable("t"), rs.data("a")
CURVED = rs.exp(s) - 2 * s
BOWL = rs.pos(rs.exp(t - a) + rs.exp(a - t) - 2)


def power(degree):
    return rs.Atom(
        name="q",
        value=lambda t: t**degree,
        derivative=lambda t: degree * t ** (degree - 1),
        curvature="convex",
        cvxpy=lambda t: cp.power(t, degree),
    )(t - a)


# Each is least at t = a alone.
FLAT = {
    "quartic": rs.minimize(BOWL**2),
    "a user's quartic": rs.minimize(power(4)),
    "degree 8": rs.minimize(power(8)),
    "degree 20, off centre": rs.minimize(power(20), cap=t <= a + 0.1),
    "beside a curved variable": rs.minimize(BOWL**4 + CURVED),
    "lopsided": rs.minimize(rs.pos(t - a) ** 12 + rs.pos(2 * a - 2 * t) ** 9 + CURVED),
    "below rounding": rs.minimize(rs.exp(-50 * (t - a + 1)) + 2 * rs.exp(25 * (t - a - 2))),
}


@pytest.mark.parametrize("name", FLAT)
@pytest.mark.parametrize("value", [0, 1, "-106/505"])
def test_the_error_of_a_flat_optimum_refutes_nothing(name, value):
    claim = rs.identity(FLAT[name].optimum()["t"], a)
    assert rs.replay(claim, a=value).status == "unknown"


@pytest.mark.parametrize("name", ["quartic", "degree 20, off centre", "lopsided", "below rounding"])
def test_nor_does_it_show_that_numbers_differ(name):
    optimum = FLAT[name].subs({a: 1}).optimum()
    assert not grade(rs.holds(rs.ne(optimum["t"], 1)), prove=False).meets("tested")


def test_a_wide_margin_still_refutes():
    optimum = FLAT["beside a curved variable"].optimum()
    assert rs.replay(rs.identity(optimum["t"], a + 1), a=0).status == "refuted"
    assert rs.replay(rs.identity(optimum["s"], 0.7), a=0).status == "refuted"  # It is log 2.


def test_the_spread_of_a_multiplier_is_that_of_the_dual():
    """Minimise x₀ with |x₁| ≤ x₀ and x₁ = 0: the last multiplier is anywhere in [−1, 1]."""
    A, cones = np.array([[0.0, 1], [-1, 0], [0, -1]]), (Cone("zero", 1), Cone("soc", 2))
    conic = ConicProgram(np.zeros((2, 2)), np.array([1.0, 0]), 0.0, A, np.zeros(3), cones)
    found = Solved(ConicForm(conic, lambda x, z: {t: np.asarray(x[0]), s: np.asarray(z[0])}))
    assert found.spread(s) == pytest.approx(1, abs=1e-3)
    assert found.spread(t) < 1e-6


def test_two_optima_that_differ_are_shown_far_apart():
    # By hand: the optima are the segment from (1/2, 0) to (0, 1/2).
    z = rs.variable("z", 2)
    lasso = rs.minimize((rs.sum(z) - 1) ** 2 / 2 + rs.norm(z, 1) / 2)
    one, another = rs.check(rs.unique(lasso, "z"), examples=5).refutation.values.values()
    assert abs(one[0] - another[0]) > 0.2
