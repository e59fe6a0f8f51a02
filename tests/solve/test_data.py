"""Users' numbers: every container reads alike, and bad ones name the symbol and the remedy."""

import math
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import sparse

import rsvm_sym as rs
from rsvm_sym.errors import DataError

m, n = rs.dims("m n")
i, j = rs.index("i", m), rs.index("j", m)
x, y = rs.data("x", m, n), rs.data("y", m, values=(-1, 1))
cost, radius, q = rs.data("cost", m, positive=True), rs.data("radius"), rs.exponent("q")
w, b, z = rs.variable("w", n), rs.variable("b"), rs.variable("z", m)
delta = rs.uncertain("delta", n, within=rs.ball(q, radius))
svm = rs.minimize(
    rs.dot(w, w) / 2 + rs.dot(cost, z),
    alpha=y[i] * (rs.dot(w, x[i] + delta) + b) >= 1 - z[i],
    mu=z >= 0,
)
GOOD = {"x": [[1, 0], [-1, 0]], "y": [1, -1], "cost": [10, 10], "radius": 0.5, "q": 2}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"x": np.array(GOOD["x"], dtype=np.float32), "y": np.array([1, -1], dtype=np.int8)},
        {"x": pd.DataFrame({"a": [1, -1], "b": [False, False]}), "y": pd.Series([1, -1], [7, 3])},
        {"x": pd.DataFrame(GOOD["x"]).astype("Int64"), "y": pd.DataFrame({"label": [1, -1]})},
        {"x": sparse.csr_array(GOOD["x"]), "y": pd.Series([1, -1], dtype="category")},
        {"radius": Fraction(1, 2), "cost": (Decimal(10), sympy.Integer(10))},
        {"radius": "1/2", "q": "inf"},
        {"cost": 10, "q": rs.inf, "m": 2},
    ],
)
def test_containers_read_alike(change):
    assert svm.solve(**GOOD | change).value == pytest.approx(2, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"x": [[1, math.nan], [0, 0]]}, r"x\[0, 1\] is nan.*Fill it in"),
        ({"x": np.full((2, 40), math.inf)}, r"x\[0, 0\] is inf.*Make it finite"),
        ({"x": [[1, None], [0, 0]]}, r"x\[0, 1\] is None.*none missing"),
        ({"x": pd.DataFrame({"a": [1, pd.NA], "b": [0, 0]})}, r"x\[1, 0\]"),
        ({"x": np.ma.masked_equal([[1, 9], [0, 0]], 9)}, r"x\[0, 1\]"),
        ({"x": [[1, "red"], [0, 0]]}, r"x\[0, 1\] is 'red'"),
        ({"x": [[1, 1j], [0, 0]]}, r"x\[0, 0\].*not a real number"),
        ({"x": [[1, 10**400], [0, 0]]}, "x holds.*Rescale"),
        ({"x": [[1, 2], [0]]}, "x is not a regular array.*one length"),
        ({"x": []}, "x is empty"),
        ({"x": np.zeros((0, 2))}, "x is empty"),
        ({"x": [1, -1]}, "x is declared as.*list of rows"),
        ({"x": {"a": 1}}, "x is .*not a real number"),
        ({"x": 1}, "size n.*Give x as an array"),
        ({"x": np.ones((3, 2))}, "(x|y) is declared as.*cost makes m = 2"),
        ({"y": [1, 0]}, r"y\[1\] is 0.*-1, 1.*Recode"),
        ({"y": [[1], [-1]]}, "y is declared as.*flat list"),
        ({"cost": [1, 0]}, r"cost\[1\] is 0.*above 0"),
        ({"cost": math.inf}, "cost.*is inf"),
        ({"cost": w}, "cost"),
        ({"radius": -1}, "radius ≥ 0.*Change radius"),
        ({"radius": [1, 2]}, "radius is declared as a scalar.*one number"),
        ({"q": 0.5}, "q is 0.5.*at least 1"),
        ({"q": -math.inf}, "q is -inf"),
        ({"gamma": 1}, "no data is named gamma.*Give exactly"),
        ({"w": [1, 0]}, "w is not data"),
        ({"solver": "SCS"}, "using"),
        ({"m": 3}, "m is given as 3"),
    ],
)
def test_bad_data(change, words):
    for call in (svm.solve, svm.to_cvxpy):
        with pytest.raises(DataError, match=words):
            call(**GOOD | change)


def test_missing_and_misspelt_data():
    others = {name: value for name, value in GOOD.items() if name != "cost"}
    with pytest.raises(DataError, match=r"no value is given for cost \(a vector of size m\)"):
        svm.solve(**others)
    with pytest.raises(DataError, match="Is costs a misspelling of cost"):
        svm.solve(**others, costs=1)


def test_a_matrix_declared_psd_must_be():
    K = rs.data("K", n, n, psd=True)
    problem = rs.minimize(w @ K @ w)
    with pytest.raises(DataError, match=r"K.*not symmetric"):
        problem.solve(K=[[1, 1], [0, 1]])
    with pytest.raises(DataError, match=r"K.*eigenvalue -1"):
        problem.solve(K=[[1, 2], [2, 1]])


def test_data_at_which_the_problem_is_undefined():
    mean = rs.sum(x[j], j, where=y[j] > 0) / rs.sum(1, j, where=y[j] > 0)
    with pytest.raises(DataError, match=r"undefined.*Change y"):
        rs.minimize(rs.norm(w - mean)).solve(x=[[1], [2]], y=[-1, -1])
    with pytest.raises(DataError, match="n ≥ 3"):
        rs.minimize(w[2] ** 2).solve(n=2)
    with pytest.raises(DataError, match="overflows"):
        rs.minimize(b * b + rs.exp(radius) * b).solve(radius=1000)


def test_evaluation_in_floats():
    data = {"x": [[1, 2], [3, 4], [0, -1]], "y": [1, -1, 1], "w": [3, 4], "q": math.inf}
    positive, error = rs.eq(y[i], 1), rs.uncertain("error", n, within=rs.ball(2, 2))
    for expression, expected in [
        (rs.norm(x[i], q), [2, 4, 1]),
        (rs.norm(w, rs.dual_exponent(q)), 7),
        (rs.sum(y[i] * y[j] * rs.dot(x[i], x[j]), i, j), 13),
        (rs.sum(x[i], i, where=positive) / rs.sum(1, i, where=positive), [0.5, 0.5]),
        (rs.sum(rs.log(x[i, 1]), i, where=x[i, 1] > 0), math.log(8)),
        (rs.sum(y[i] * rs.sum(x[i, 0], i), i), 4),
        (rs.max(x[i], i, where=positive), [1, 2]),
        (rs.cases((positive, w), 0), [[3, 4], [0, 0], [3, 4]]),
        ((x @ x.T)[i, i] + i, [5, 26, 3]),
        (x.T @ x, [[10, 14], [14, 21]]),
        (rs.worst_case(rs.dot(w, error), error), 10),
    ]:
        np.testing.assert_allclose(rs.evaluate(expression, **data), expected)
    assert rs.evaluate(x[i, 1], **data, i=1) == 4
    assert rs.evaluate(y[i] >= -1, **data) is True and rs.evaluate(positive, **data) is False


def test_a_fraction_makes_evaluation_exact():
    value = rs.evaluate(w / rs.norm(w) * radius, w=[Fraction(3), 4], radius=0.1)
    assert value.tolist() == [Fraction(3, 50), Fraction(2, 25)]
    assert all(type(entry) is Fraction for entry in value)
    assert rs.evaluate(rs.norm(w), w=[Fraction(1), 1]) == sympy.sqrt(2)
    assert rs.evaluate(rs.eq(rs.norm(w) ** 2, 2), w=[Fraction(1), 1]) is True


def test_evaluation_says_where_it_is_undefined():
    with pytest.raises(DataError, match="w ≠ 0"):
        rs.evaluate(w / rs.norm(w), w=[0, 0])


def test_a_gram_sum_makes_no_cube():
    points = np.random.default_rng(0).normal(size=(200, 200))
    expression = rs.sum(rs.dot(x[i], x[j]) * x[j], j)
    tracemalloc.start()
    value = rs.evaluate(expression, x=points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(value, points @ points.T @ points, atol=1e-9)
    assert peak < 20 * points.nbytes
