"""One formula means what it means in a textbook, or is refused."""

from collections import Counter

import numpy as np
import pytest

import rsvm_sym as rs
from benchmarks.read_back import DIFFERENT, REFUSED, SAME, outcome, subjects

A, x, y = np.array([[1.0, 2], [3, 5]]), np.array([1.0, -2]), np.array([3.0, 4])
WHERE = r"A \in \R^{n \times n}, x, y \in \R^n, t \in \R"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\frac12 x^\top A y", x @ A @ y / 2),
        (r"y'A'x", y @ A.T @ x),
        (r"x y^T x", np.outer(x, y) @ x),
        (r"(1/2)||Ax - y||_2^2", ((A @ x - y) ** 2).sum() / 2),
        (r"\left\lVert x \right\rVert_1 + \Vert y\Vert_\infty", 7),
        (r"\sum_{i=1}^n x_i y_i + t", x @ y + 2),
        (r"\sum_i t - x_i + y_i", (2 - x + y).sum()),
        (r"\sum_{i=1}^{n-1} (x_{i+1} - x_i)^2", 9),
        (r"\sum_{i=1}^n i x_i", -3),
        (r"\sum_{i,j} A_{ij} x_i y_j", x @ A @ y),
        (r"x_2 + \mathbf{1}^T y", 5),
        (r"\operatorname{tr}(A^{-1}) + \langle A, A \rangle", np.trace(np.linalg.inv(A)) + 39),
        (r"\max_i (Ax)_i + \max\{0, t\} + (-t)_+", -1),
        (r"\log(1 + e^{-t}) + t(t + 1)", np.log(1 + np.exp(-2)) + 6),
        (r"r^T r, \text{ where } r = x - y", 40),
    ],
)
def test_an_expression_has_its_value(text, value):
    read = rs.from_latex(text, where=WHERE)
    values = {"A": A, "x": x, "y": y, "t": 2}
    assert np.allclose(rs.evaluate(read, **{s.name: values[s.name] for s in read.symbols}), value)


def test_a_problem_takes_its_shapes_from_its_formulas():
    lasso = rs.from_latex(r"\min_w \|Xw - t\|_2^2 + \lambda \|w\|_1", where=r"\lambda > 0")
    # (w − 3)² + 2|w| is least at w = 2.
    assert lasso.solve(X=[[1], [0]], t=[3, 0], lam=2).value == pytest.approx(5, abs=1e-5)


def test_two_symbols_share_the_bounds_around_them():
    problem = rs.from_latex(r"\max_{a, b} a - b \text{ s.t. } 0 \le a, b \le 3")
    assert problem.solve().value == pytest.approx(3, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\phi(x) + 1", "function .phi is not known"),
        (r"t / t t", "two meanings"),
        (r"\|A\|_2", "two meanings"),
        (r"\log t t", "where the argument of log ends"),
        (r"\min_x t \text{ s.t. } x \in K", "set K is not known"),
        (r"\min_x \|x\| \text{ s.t. } u^T x \le 1 \ \forall \|u\| \le 1", "for all of a set"),
        (r"\sum_{i=1}^m x_i", "range does not fit"),
        (r"\int x", r"\\int is not known"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(rs.Error, match=message):
        rs.from_latex(text, where=WHERE)


def test_what_is_printed_reads_back_or_is_refused():
    counts = Counter(outcome(subject)[0] for subject in subjects(seed=1, claims=120))
    assert counts[DIFFERENT] == 0
    assert counts[SAME] > 3 * counts[REFUSED]
