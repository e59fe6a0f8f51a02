"""Faults of the tester on matrices and on ranges that can be empty."""

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

(n,) = rs.dims("n")
k = rs.index("k", n - 1)
gap = rs.data("gap", n - 1)


def test_the_hunt_goes_on_where_every_array_is_empty():
    claim = rs.identity(rs.sum(gap[k], k), rs.sum(gap))
    assert grade(claim, examples=20, prove=False).status == "tested"
