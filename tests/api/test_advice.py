"""Advice leads to the problem that was meant, and a diagnosis quotes a problem as it is."""

import numpy as np
import pytest

import rsvm_sym as rs

m, n = rs.dims("m n")
i, k = rs.index("i", m), rs.index("k", n)
A, a, s = rs.data("A", m, n), rs.data("a", m), rs.data("s")
t, u = rs.variable("t"), rs.variable("u")


@pytest.mark.parametrize(
    ("write", "right", "wrong"),
    [
        (lambda: rs.variable("X", n, n, PSD=True), "takes symmetric, psd", ">= 0"),
        (lambda: rs.variable("X", n, integer=True), "relaxation", ">= 0"),
        (lambda: rs.variable("X", n, nonpos=True), "X <= 0", ">= 0"),
        (lambda: rs.variable("X", n, complex=True), "imaginary part", ">= 0"),
        (lambda: rs.data("Q", above=t), "given=", "<="),
        (lambda: t ^ 2 + 1, "**", "3"),
        (lambda: rs.max(t), "rs.max", "rs.sum"),
        (lambda: rs.minimize(t, mu=t > 0), "boundary", "keyword"),
        (lambda: rs.minimize(t, mu=rs.ne(t, 0)), "only in a claim", "keyword"),
        (lambda: rs.minimize(t, mu=rs.exists(t >= a[i], i)), "only in a claim", "keyword"),
        (lambda: rs.minimize(t, mu=(t >= 0) & (t <= 1)), "keyword", "cases"),
    ],
)
def test_advice_fits_the_mistake(write, right, wrong):
    with pytest.raises(rs.Error) as caught:
        write()
    assert right in str(caught.value) and wrong not in str(caught.value)


def test_advised_formulas_agree_with_numpy():
    numbers = np.array([[1.0, 2, 3], [4, 5, 7]])
    for write, formula, expected in [
        (lambda: rs.norm(A), 'rs.norm(A, "fro")', np.linalg.norm(numbers, "fro")),
        (lambda: rs.sum(A, axis=0), "rs.sum(W[i], i)", numbers.sum(axis=0)),
        (lambda: rs.sum(A, axis=1), "rs.sum(W[:, k], k)", numbers.sum(axis=1)),
    ]:
        with pytest.raises(rs.Error) as caught:
            write()
        assert formula in str(caught.value)
        advised = eval(formula, {"rs": rs, "A": A, "W": A, "i": i, "k": k})
        assert rs.evaluate(advised, A=numbers) == pytest.approx(expected)


def test_a_variable_is_not_negated_to_shorten_a_diagnosis():
    (found,) = rs.differences(*(rs.minimize(rs.softplus(-s * t + c)) for c in (1, 2)))
    assert "the derived one has softplus(−s t + 1) where yours has softplus(−s t + 2)" in found


def test_a_change_of_sign_or_of_names_is_stated():
    first = rs.minimize(rs.exp(t) + u**2, nu=rs.eq(t + u, s))
    negated = rs.minimize(rs.exp(-t) + u**2, nu=rs.eq(u - t, 2 * s))
    exchanged = rs.minimize(rs.exp(u) + t**2, nu=rs.eq(t + u, 2 * s))
    assert "quoted with −t in place of t" in str(rs.differences(first, negated))
    assert "u in place of t" in str(rs.differences(first, exchanged))


def test_a_scaling_is_stated():
    (found,) = rs.differences([rs.eq(t + u, s)], [rs.eq(2 * t + 2 * u, 6 * s)])
    assert "has −s where yours has −3 s, once it is multiplied by 1/2" in found
