"""Claims about arrays of a given sum or length, which fail only when the arrays are long."""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

(n,) = rs.dims("n")
k, p, v = rs.index("k", n), rs.data("p", n, positive=True), rs.data("v", n)
ENTROPY, SIMPLEX = rs.sum(rs.entropy(p[k]), k), [rs.eq(rs.sum(p), 1)]
# By hand, with equal entries: these first fail at n = 21, 149, 101, 682, 682 and 901.
FALSE = [
    (ENTROPY <= 3, SIMPLEX),
    (ENTROPY <= 5, SIMPLEX),
    (100 * rs.dot(p, p) >= 1, SIMPLEX),
    (rs.norm(v, 1) <= 4 * rs.log(n + 1), [rs.eq(rs.norm(v), 1)]),
    (rs.norm(v, 1) <= 4 * rs.log(n + 1), [rs.eq(rs.dot(v, v), 1)]),
    (rs.sum(v) <= 30, [rs.norm(v) <= 1]),
]


@pytest.mark.parametrize(("bound", "given"), FALSE, ids=range(len(FALSE)))
def test_it_is_refuted(bound, given):
    assert grade(rs.holds(bound, given=given), examples=20, prove=False).status == "refuted"


def test_the_bound_that_equal_entries_reach_holds():
    claim = rs.holds(rs.log(n) >= ENTROPY, given=SIMPLEX)
    assert grade(claim, examples=20, prove=False).status == "tested"


def test_no_constant_bounds_a_divergence_by_its_reverse():
    # By hand: at p = (1/2, 1/2) and q = (10⁻¹², 1 − 10⁻¹²) they are 13.1 and 0.69.
    q = rs.data("q", n, positive=True)
    forward, reverse = (rs.sum(a[k] * rs.log(a[k] / b[k]), k) for a, b in ((p, q), (q, p)))
    claim = rs.holds(forward <= 10 * reverse, given=[*SIMPLEX, rs.eq(rs.sum(q), 1)])
    assert grade(claim, examples=20, prove=False).status == "refuted"


def test_one_entry_may_hold_half_of_the_mass():
    # By hand: with 1/2 and 99 equal entries, the variance of log p is log²(99)/4 = 5.28 > log 100.
    variance = rs.sum(p[k] * rs.log(p[k]) ** 2, k) - rs.sum(p[k] * rs.log(p[k]), k) ** 2
    claim = rs.holds(variance <= rs.log(n), given=SIMPLEX)
    assert grade(claim, examples=20, prove=False).status == "refuted"
