"""Each of these claims is beyond the search until a hint names the missing value."""

import pytest

import rsvm_sym as rs
from rsvm_sym.prove.search import attempt

t = rs.variable("t")


@pytest.mark.parametrize(("point", "status"), [(None, "unknown"), (6, "unknown"), (7, "proved")])
def test_an_interior_point_shows_that_multipliers_exist(point, status):
    problem = rs.minimize(t, nu=(t - 7) ** 2 <= 1)
    hints = [rs.hint.interior(problem, {t: point})] if point else []
    claim = rs.holds(problem.optimum()["nu"] > 0, hints=hints)
    assert attempt(claim).verdict.status == status


@pytest.mark.parametrize(("value", "status"), [(None, "unknown"), (1, "unknown"), (2, "proved")])
def test_a_value_for_a_variable_that_the_point_leaves_out(value, status):
    z = rs.variable("z")
    source, target = rs.minimize(t**2), rs.minimize(t**2 + (z - 2) ** 2)
    hints = [rs.hint.values(target, {z: value})] if value else []
    claim = rs.transfer(source, target, point={t: source.optimum()["t"]}, hints=hints)
    assert attempt(claim).verdict.status == status
