import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

import rsvm_sym as rs

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
x, a, c = rs.data("x", m, n), rs.data("a", m), rs.data("c", m)
w, t = rs.variable("w", n), rs.variable("t")


def test_substituting_an_index_does_not_capture_it():
    e = rs.sum(a[i] * c[j], i).subs({j: i})
    assert rs.evaluate(rs.stack(e, i), a=[1, 2], c=[10, 100]).tolist() == [30, 300]


def test_substituting_a_symbol_does_not_capture_its_index():
    e = rs.sum(a[i] * t, i).subs({t: c[i]})
    assert rs.evaluate(rs.stack(e, i), a=[1, 2], c=[10, 100]).tolist() == [30, 300]


def test_indexing_a_sum_by_its_own_bound_index_does_not_capture_it():
    e = rs.sum(a[i] * c, i)[i]
    assert rs.evaluate(rs.stack(e, i), a=[1, 2], c=[10, 100]).tolist() == [30, 300]


def test_an_inner_sum_shadows_the_outer_index():
    assert rs.evaluate(rs.sum(a[i] * rs.sum(c[i], i), i), a=[1, 2], c=[10, 100]) == 330


def test_maps_apply_at_once_and_may_be_indexed():
    e = rs.sum(a[j] - 2 * c[j], j).subs({a[i]: c[i] ** 2, c: a})
    assert rs.evaluate(e, a=[1, 2], c=[3, 4]) == 25 - 6


def test_sizes_and_symbols_can_be_replaced_together():
    e = (rs.sum(a[i], i) / m).subs({m: 2, a: [t, 3]})
    assert rs.evaluate(e, t=1) == 2


def test_rows_columns_and_products_agree_with_numpy():
    X, W = np.array([[1.0, 2, 3], [4, 5, 7]]), np.array([1.0, -1, 2])
    assert rs.evaluate((x @ w)[1], x=X, w=W) == (X @ W)[1]
    assert rs.evaluate((x.T @ x)[:, 2], x=X).tolist() == (X.T @ X)[:, 2].tolist()
    assert rs.evaluate(rs.outer(w, x[0]), x=X, w=W).tolist() == np.outer(W, X[0]).tolist()


def test_an_array_may_stand_on_the_left():
    v = rs.variable("v", 2)
    assert rs.evaluate(np.array([[1, 2], [3, 4]]) @ v - np.ones(2), v=[1, 1]).tolist() == [2, 6]
    assert rs.evaluate(np.ones(2) >= v, v=[1, 0]) and not rs.evaluate(np.ones(2) >= v, v=[2, 0])


def test_a_maximum_over_pairs_skips_an_index_that_has_no_partner():
    assert rs.evaluate(rs.max(a[j] - a[i], i, j, where=i < j), a=[5, 1, 3]) == 2
    widest = rs.minimize(rs.max(abs(t - a[i] - a[j]), i, j, where=i < j))
    assert widest.solve(a=[5, 1, 3]).value == pytest.approx(2, abs=1e-6)


def test_a_float_is_its_shortest_decimal():
    assert rs.evaluate(0.1 * t + np.float64(0.2) * t, t=Fraction(1)) == Fraction(3, 10)
    assert rs.inf is math.inf


@pytest.mark.parametrize(("q", "p"), [(1, "∞"), (2, "2"), (3, "3/2"), (rs.inf, "1")])
def test_dual_exponents(q, p):
    assert str(rs.dual_exponent(q)) == p


@pytest.mark.parametrize(
    "e",
    [
        rs.cases((t > 0, 1), (t < 0, -1), 0),
        rs.cases((1, t > 0), (-1, t < 0), (0, True)),
        rs.cases((t > 0, 1), (t < 0, -1), otherwise=0),
    ],
)
def test_each_way_to_write_cases(e):
    assert [rs.evaluate(e, t=value) for value in (-2, 0, 2)] == [-1, 0, 1]


def test_expressions_are_sympy_objects():
    e = sympy.Rational(1, 2) * rs.norm(w)
    assert isinstance(e, sympy.Expr)
    assert sympy.latex(e) == rs.latex(e)
    assert e.free_symbols == {w}
    assert pickle.loads(pickle.dumps(e)) == e


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: w + a, "cannot add w"),
        (lambda: w * w, "rs.dot"),
        (lambda: rs.dot(w, a), "inner sizes"),
        (lambda: w[i], "rs.index"),
        (lambda: a[i + 1], "can leave the axis"),
        (lambda: t[i], "scalar"),
        (lambda: rs.norm(x), "takes a vector"),
        (lambda: rs.norm(w, 0.5), "at least 1"),
        (lambda: w >= a, "cannot compare"),
        (lambda: t + math.nan, "NaN"),
        (lambda: t + rs.inf, "infinite"),
        (lambda: rs.exponent("q") - 1, "rs.dual_exponent"),
        (lambda: t + "1", "rs.data"),
        (lambda: 0 <= t <= 1, "as two"),
        (lambda: sum(w), "rs.sum"),
        (lambda: rs.sum(a[i], i, i), "twice"),
        (lambda: rs.ball(2, -1), "negative"),
        (lambda: rs.data("x y"), "letters"),
        (lambda: rs.data("z", (m, n)), "argument of its own"),
        (lambda: rs.data("z", m, n, psd=True), "square"),
        (lambda: rs.minimize(a[i] * t), "index i is free"),
        (lambda: rs.minimize(w), "must be a scalar"),
        (lambda: rs.minimize(t, nu=t == 1), "rs.eq"),
        (lambda: rs.minimize(t, nu=t > 1), "one >="),
        (lambda: rs.minimize(t, t >= 1), "has no name"),
        (lambda: rs.minimize(t, t=t >= 1), "named t"),
        (lambda: rs.minimize(t * rs.data("t")), "named t"),
        (lambda: rs.data("level", nonpos=True), "given="),
        (lambda: rs.sum(x, axis=0), "Name the index"),
        (lambda: rs.norm(w, "inf"), "rs.inf"),
        (lambda: np.exp(w), "rs.exp"),
        (lambda: np.sum(w), "rs.sum"),
        (lambda: t ^ 2, "not a power"),
        (lambda: t + sympy.pi, "math.pi"),
        (lambda: rs.minimize(t, cap=t <= math.inf), "Leave out"),
        (lambda: rs.minimize(t * t).solve({}), "by name"),
        (lambda: t.diff(t), "rs.grad"),
    ],
)
def test_bad_input_fails_where_it_is_written(write, words):
    with pytest.raises(rs.Error, match=words):
        write()


@pytest.mark.parametrize("grow", [lambda e: abs(e) + 1, lambda e: abs(e) * abs(e + 1)])
def test_nesting_and_size_are_limited(grow):
    with pytest.raises(rs.Error, match="nested 100 deep"):
        e = t
        for _ in range(1000):
            e = grow(e)
