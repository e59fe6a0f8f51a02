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


def test_inequalities_that_fail_only_on_long_smooth_vectors_are_refuted():
    u, j, l = rs.data("u", n), rs.index("j", n), rs.index("l", n)
    steps = rs.norm(u[1:] - u[:-1]) ** 2
    means = rs.sum(u[l], l, where=l <= j) / (j + 1)
    for claim in (
        rs.holds(u @ u <= n * steps, given=[rs.eq(rs.sum(u), 0)]),
        rs.holds(u @ u <= 4 * n * steps, given=[rs.eq(u[0], 0)]),
        rs.holds(rs.sum(means**2, j) <= 2 * (u @ u)),
    ):
        assert grade(claim, examples=20, prove=False).status == "refuted"


def test_a_recurrence_that_runs_off_is_no_error():
    e, j = rs.data("e", n + 1), rs.index("j", n)
    given = [e >= 0, e[0] <= 1, e[j + 1] <= e[j] - e[j] ** 2 / 4]
    assert grade(rs.holds(e[-1] <= 2 / (n + 2), given=given), prove=False).status == "refuted"


def test_semidefinite_programs_are_not_said_to_have_no_gap_without_slaters_condition():
    (m,) = rs.dims("m")
    i, b, y = rs.index("i", m), rs.data("b", m), rs.variable("y", m)
    P, A = rs.data("P", n, n, psd=True), rs.data("A", m, n, n, symmetric=True)
    X = rs.variable("X", n, n, psd=True)
    primal = rs.minimize(rs.inner(P, X), y=rs.eq(rs.inner(A[i], X), b[i]))
    dual = rs.maximize(b @ y, Z=P - rs.sum(y[i] * A[i], i) >> 0)
    verdict = grade(rs.same_value(primal, dual), examples=40, prove=False)
    assert verdict.status == "unknown" and "Slater" in str(verdict)
