"""Bounds that hold in the 2-norm, stated in another with a constant that suffices at small sizes.

By hand, with a = (3, 1, …, 1) of 16 entries: the projection onto a has the norm 2.25 as a map of
the 1-norm, and the one onto its complement 2.5. Each map below comes close to one of the two.
"""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

(n,) = rs.dims("n")
u, a, x = rs.data("u", n), rs.data("a", n), rs.variable("x", n)
S, L = rs.data("S", n, n, psd=True), rs.data("L", positive=True)
f = rs.convex_function("f", n, smooth=L)
MAPS = {
    "halfspace": u - rs.pos(rs.dot(a, u)) / rs.dot(a, a) * a,
    "resolvent": rs.inv(rs.eye(n) + S) @ u,
    "gradient": (f.grad(u) - f.grad(0 * u)) / L,
    "hyperplane": rs.minimize(rs.norm(x - u) ** 2, on=rs.eq(rs.dot(a, x), 0)).optimum()["x"],
}


@pytest.mark.parametrize("order", [1, rs.inf])
@pytest.mark.parametrize("name", MAPS)
def test_a_map_that_does_not_expand_the_2_norm_expands_the_others(name, order):
    claim = rs.holds(rs.norm(MAPS[name], order) <= 2 * rs.norm(u, order))
    assert grade(claim, prove=False).status == "refuted"


def test_but_by_no_more_than_the_root_of_the_size():
    claim = rs.holds(rs.norm(MAPS["halfspace"], 1) <= rs.sqrt(n) * rs.norm(u, 1))
    assert grade(claim, examples=20, prove=False).status == "tested"
