"""Faults of the tester on matrices and on ranges that can be empty."""

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

(n,) = rs.dims("n")
k = rs.index("k", n - 1)
gap = rs.data("gap", n - 1)


def test_the_hunt_goes_on_where_every_array_is_empty():
    claim = rs.identity(rs.sum(gap[k], k), rs.sum(gap))
    assert grade(claim, examples=20, prove=False).status == "tested"


def test_a_claim_that_fails_only_where_its_matrix_premises_are_tight_is_refuted():
    D, E = rs.data("D", n, n, pd=True), rs.data("E", n, n, pd=True)
    P, Q, u = rs.data("P", n, n, psd=True), rs.data("Q", n, n, psd=True), rs.data("u", n)
    bounded, square = [D << 2 * rs.eye(n), E << 2.01 * rs.eye(n)], rs.outer(u, u)
    for claim in (
        rs.holds(rs.trace(D @ E) <= 4 * n, given=bounded),
        rs.holds(rs.logdet(D + E) >= rs.logdet(D) + rs.logdet(E), given=bounded),
        rs.holds(P**2 >> Q**2 + square, given=[P >> Q + square]),
    ):
        assert grade(claim, prove=False).status == "refuted"


def test_a_recurrence_is_followed_as_far_as_the_claim_suggests():
    u, j = rs.data("u", n), rs.index("j", n)
    claim = rs.holds(u[j] <= u[0] + 70, given=[u[k + 1] <= u[k] + 1])
    assert grade(claim, examples=30, prove=False).status == "refuted"
