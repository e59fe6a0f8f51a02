"""cvxpy is the reference: its `.value`, its optimal values and its `dual_value`."""

import inspect
import subprocess
import sys
import warnings
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
import scipy.sparse
from cvxpy.atoms.affine import wraps
from cvxpy.atoms.affine.conj import conj
from cvxpy.atoms.atom import Atom

import rsvm_sym as rs
from rsvm_sym.api.interop import from_cvxpy
from rsvm_sym.interop.cvxpy_atoms import RULES, AtomReader


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def gram(n):
    return normal(n + 2, n).T @ normal(n + 2, n)


t, x, y = cp.Variable(name="t"), cp.Variable(4, name="x"), cp.Variable(4, name="y")
X, Y = cp.Variable((3, 4), name="X"), cp.Variable((4, 4), name="Y")
T, S = cp.Variable((2, 3, 4), name="T"), cp.Variable((4, 4), symmetric=True, name="S")
column, row = cp.Variable((4, 1), name="column"), cp.Variable((1, 4), name="row")
P, M = cp.Parameter((4, 4), PSD=True, name="P"), cp.Parameter(nonneg=True, name="M")


def expressions():
    yield from (X + x, X - t, column + row, X / x, cp.multiply(X, row), t * X, T + X, x / 3, -x)
    yield from (X @ x, x @ Y, x @ y, X @ Y, row @ column, column @ row, np.ones((2, 4)) @ x)
    yield from (np.eye(4) @ x, np.diag([1, 2, 0, 3]) @ Y, normal(3, 4).T @ X + normal(4, 4))
    yield from (scipy.sparse.eye_array(3, 4, k=1) @ x, scipy.sparse.csr_array((2, 4)) @ x)
    yield from (x[1], x[-1], x[1:], x[::2], x[::-1], x[3:0:-2], x[1:2], x[None], x[:, None])
    yield from (X[1], X[:, 2], X[1:, :-1], X[1, 2], X[:1, ::3], T[1, :, 1:], T[..., 0], (X @ Y)[1:])
    yield from (x[[0, 1, 3]], x[[2, 2]], X[[0, 2, 1], [1, 1, 3]], X[[2, 0, 1]], X[:, [3, 0, 1]])
    yield from (T[normal(2, 3, 4) > 0], cp.upper_tri(Y), cp.log(x)[1:], (t + np.zeros(4))[1:])
    yield from (X[1, [0, 3, 1, 1, 2]], T[:, [2, 0, 1]][1:], row[:, [2, 3, 2, 0, 0]])
    yield from (X.T, S.T, x.T, T.T, cp.transpose(T, (1, 0, 2)), cp.transpose(X, (0, 1)))
    for order in "FC":
        yield from (cp.vec(X, order), cp.vec(T, order), cp.reshape(x, (2, 2), order))
        yield from (cp.reshape(X, (2, 6), order), cp.reshape(X, (3, 1, 4), order))
        yield from (cp.reshape(T, (6, 4), order), cp.reshape(t, (1, 1), order))
        yield cp.vec(X[None], order)
    yield from (
        cp.hstack([x, t, y, 1]),
        cp.hstack([t, 2]),
        cp.hstack([X.T, column]),
        cp.hstack([x]),
    )
    yield from (cp.vstack([x, X, row]), cp.vstack([t, 1]), cp.vstack([T, T]), cp.hstack([T, T]))
    yield from (cp.concatenate([X, x], axis=None), cp.concatenate([T, T[..., :1]], axis=2))
    yield cp.bmat([[Y, column], [row, np.ones((1, 1))]])
    yield cp.bmat([[column, Y], [np.zeros((1, 4)), np.ones((1, 1))]])
    yield from (cp.broadcast_to(x, (2, 4)), cp.diff(x, 2), cp.diff(X, axis=1), cp.outer(x, y))
    yield from (cp.diag(a, k) for a in (x, Y) for k in (0, 1, -2))
    yield from (cp.trace(Y), cp.trace(P @ Y), cp.vec_to_upper_tri(X[0, 1:]), cp.tv(x), cp.tv(X))
    yield from (cp.kron(normal(2, 3), X), cp.kron(X, normal(2, 3)), cp.convolve(normal(3), x))
    with warnings.catch_warnings(action="ignore"):
        deprecated = cp.conv(normal(3), x)
    yield from (deprecated, cp.real(x), conj(x), cp.mean(X, axis=0), cp.std(x))
    yield from (kind(Y) for kind in wraps.Wrap.__subclasses__())
    yield from (
        f(X - 1) for f in (cp.abs, cp.exp, cp.logistic, cp.pos, cp.neg, cp.square, cp.huber)
    )
    yield from (f(X) for f in (cp.log, cp.log1p, cp.entr, cp.sqrt, cp.inv_pos))
    yield from (cp.rel_entr(X, x), cp.kl_div(x, t), cp.huber(x, M), cp.scalene(x - 1, 2, 3))
    yield from (cp.maximum(X, x, 1), cp.minimum(t, X, row), cp.power(x, 0.3, approx=False))
    yield from (cp.power(x, p) for p in (0, 1, 3, 4, -2, 1.5, 1 / 3))
    for f in (cp.sum, cp.max, cp.min, cp.log_sum_exp, cp.sum_squares):
        yield from (f(t), f(X), f(X, axis=0), f(X, axis=-1, keepdims=True), f(T, axis=(0, 2)))
    for p in (1, 2, 3, "inf"):
        yield from (cp.norm(x - 1, p), cp.pnorm(X - 1, p), cp.pnorm(t - 1, p))
    for p in (1, 2, "inf"):
        yield from (cp.norm(X - 1, p, axis=0), cp.norm(X - 1, p, axis=1, keepdims=True))
    yield from (cp.norm(X - 1, p) for p in (1, 2, "inf", "fro", "nuc"))
    yield from (f(X, axis) for f in (cp.cumsum, cp.cummax) for axis in (0, 1))
    yield from (cp.cumsum(X, None), cp.sum(t + np.zeros(3)), cp.pnorm(x, 2.5, approx=False))
    yield from (cp.geo_mean(x), cp.geo_mean(x, [1, 0, 2, 5], approx=False))
    yield cp.geo_mean(X[:2, :2], [1, 2, 3, 4])
    yield from (cp.quad_form(x, Q) for Q in (P, gram(4), -gram(4), np.ones((4, 4)), np.eye(4)))
    yield from (cp.quad_form(column, P), cp.quad_form(x, gram(4) - 3 * np.eye(4)))
    yield from (cp.quad_form(x, scipy.sparse.csc_array(gram(4))), cp.quad_over_lin(X, t))
    yield from (cp.matrix_frac(x, S), cp.matrix_frac(X.T, P), cp.tr_inv(S), cp.log_det(S))
    yield from (cp.lambda_max(S), cp.lambda_min(S), cp.log_det(S + np.eye(4)))


def translated(expression):
    """As one side of a constraint, whose multiplier must have its shape."""
    target = cp.Variable(expression.shape, name="target")
    problem = from_cvxpy(cp.Problem(cp.Minimize(0), [expression == target]), names=["nu"])
    assert problem.multiplier("nu").shape == expression.shape
    return problem.program.constraints[0].relation.left


@pytest.mark.parametrize("expression", [*expressions()], ids=lambda e: type(e).__name__)
def test_an_expression_has_cvxpys_value(expression):
    ours, rng = translated(expression), np.random.default_rng(0)
    for _ in range(2):
        for leaf in (*expression.variables(), *expression.parameters()):
            value = rng.uniform(0.2, 2, leaf.shape)
            leaf.value = value @ value.T if leaf is S or leaf is P else value
        leaves = {leaf.name(): leaf for leaf in (*expression.variables(), *expression.parameters())}
        value = rs.evaluate(ours, **{s.name: leaves[s.name].value for s in ours.symbols})
        expected = np.reshape(expression.value, expression.shape)
        assert np.shape(value) in ((), expression.shape)
        np.testing.assert_allclose(value, expected, rtol=1e-9, atol=1e-12)


def subclasses(kind):
    return {found for child in kind.__subclasses__() for found in {child, *subclasses(child)}}


def classes_in(expression):
    return {type(expression).__name__}.union(*map(classes_in, expression.args))


def test_every_atom_is_tested_or_refused_by_name():
    assert set(RULES) <= set().union(*map(classes_in, expressions()))
    stock = [kind for kind in subclasses(Atom) if kind.__module__.startswith("cvxpy.")]
    assert len({kind.__name__ for kind in stock}) == len(stock)
    for kind in (k for k in stock if k.__name__ not in RULES and not inspect.isabstract(k)):
        # Only the class matters, so the atom is not given arguments that suit it.
        atom = object.__new__(kind)
        atom.__dict__.update(args=[t], _shape=(), id=-1)
        with pytest.raises(rs.Error, match=f"cvxpy's {kind.__name__}\\."):
            AtomReader({}, None)(atom)


def control():
    states, inputs, cost, constraints = cp.Variable((3, 6)), cp.Variable((2, 5)), 0, []
    for k in range(5):
        cost += cp.sum_squares(states[:, k + 1]) + cp.sum_squares(inputs[:, k])
        step = normal(3, 3) @ states[:, k] / 2 + normal(3, 2) @ inputs[:, k]
        constraints += [states[:, k + 1] == step, cp.norm(inputs[:, k], "inf") <= 0.4]
    return cp.Minimize(cost), [*constraints, states[:, 0] == normal(3)]


def models():
    A, b, c, labels = normal(6, 4), normal(6), normal(4), np.sign(normal(6, 1))
    near = cp.sum_squares(x - c)
    w = cp.Variable(4, nonneg=True)
    Z, D = cp.Variable((4, 4), PSD=True), cp.Variable((4, 4), diag=True)
    N, v = cp.Variable((4, 4), NSD=True), cp.Variable(4, nonpos=True)
    boxed = cp.Variable(4, bounds=[np.array([0.5, -np.inf, 0, -1]), 0.6])
    C, known = gram(4) - 3 * np.eye(4), normal(3, 4) > -0.3
    hinge = cp.sum(cp.pos(1 - cp.multiply(labels, A @ column - t)))
    likelihood = cp.sum(cp.multiply(b > 0, A @ x) - cp.logistic(A @ x))
    corner = cp.reshape(t, (1, 1), "F")
    with warnings.catch_warnings(action="ignore"):
        nonpos = cp.NonPos(x[3] + 3)
    low, high = cp.Minimize, cp.Maximize
    return {
        "least squares": (low(cp.sum_squares(A @ x - b)), []),
        "lasso": (low(cp.sum_squares(A @ x - b) + cp.norm1(x)), [cp.sum(x) == 1, x[1:] >= 0.1]),
        "svm": (low(hinge / 6 + 0.1 * cp.norm(column, 1)), []),
        "logistic": (high(likelihood - 0.3 * cp.norm(x, 1)), []),
        "portfolio": (high(c @ w - 0.2 * cp.quad_form(w, gram(4))), [cp.sum(w) == 1]),
        "risk limit": (high(c @ x), [cp.quad_form(x, gram(4)) <= 1, x[0] <= 1]),
        "lp": (low(-A.sum(axis=0) @ x), [A @ x <= abs(b)]),
        "socp": (low(c @ x), [cp.SOC(x[0] / 9 + 2, A @ x + b / 4), x[1] == x[2]]),
        "cones": (
            low(cp.sum_squares(X - 2) + cp.sum(x)),
            [cp.SOC(x, X), cp.SOC(y[:3], X, 1), y <= 1],
        ),
        "sdp": (low(cp.trace(C @ S)), [S >> 0, cp.trace(gram(4) @ S) == 1]),
        "max cut": (high(cp.trace(C @ Z)), [cp.diag(Z) == 1]),
        "unsymmetric": (high(-cp.sum_squares(Y - normal(4, 4))), [Y << np.eye(4) / 2]),
        "schur": (
            low(t),
            [cp.bmat([[gram(4) + np.eye(4), column], [column.T, corner]]) >> 0, column >= 1],
        ),
        "eigenvalue": (low(cp.lambda_max(Y) + cp.sum_squares(Y - normal(4, 4))), []),
        "denoising": (low(near + 0.3 * cp.tv(x)), []),
        "inpainting": (low(cp.tv(X) + cp.sum_squares(cp.multiply(known, X - normal(3, 4)))), []),
        "completion": (low(cp.normNuc(X)), [X[known] == normal(3, 4)[known]]),
        "entropy": (high(cp.sum(cp.entr(x))), [cp.sum(x) == 1, c @ x >= c.mean() + 0.1]),
        "divergence": (low(cp.sum(cp.kl_div(x, abs(c)))), [cp.sum(x) == 1]),
        "huber": (low(cp.sum(cp.huber(A @ x - 3 * b, 0.5))), []),
        "graphical lasso": (high(cp.log_det(Z) - cp.trace(gram(4) @ Z) - cp.sum(cp.abs(Z))), []),
        "control": control(),
        "transport": (
            low(cp.sum_squares(X - normal(3, 4))),
            [cp.sum(X, axis=0) == 1, row <= X, row == 0.1],
        ),
        "volume": (high(cp.geo_mean(x)), [abs(c) @ x <= 1]),
        "softmax": (
            low(cp.sum(cp.log_sum_exp(X, axis=1)) + cp.sum_squares(X)),
            [cp.cumsum(X[0]) >= c],
        ),
        "joined": (low(cp.norm(cp.hstack([x - c, t, y])) + t / 2), [cp.hstack([x, y])[2:6] >= 1]),
        "flattened": (low(cp.sum_squares(X)), [normal(2, 12) @ cp.vec(X, "F") == 1]),
        "cube": (low(cp.sum(x**3) + near), []),
        "reciprocal": (low(cp.sum(cp.inv_pos(x)) + near), []),
        "ratio": (low(cp.quad_over_lin(x - c, t) + t), [cp.sum(x) == 3]),
        "one logarithm": (low(cp.sum_squares(x + 1) - cp.log(x)[0]), []),
        "unused entry": (low(cp.hstack([-cp.log_det(S), cp.sum_squares(S - C)])[1]), []),
        "attributes": (low(cp.sum_squares(boxed - c) + cp.sum_squares(v - c)), []),
        "matrix attributes": (low(cp.sum_squares(N - C) + cp.sum_squares(D - C)), []),
        "classes": (low(near), [cp.Zero(x[0] - 3), cp.NonNeg(x[1:3] - 3), nonpos]),
        "classes, maximised": (
            high(-near),
            [cp.Zero(x[0] - 3), cp.NonNeg(x[1] - 3), -x[2] == 3],
        ),
    }


@pytest.mark.parametrize("name", [*models()])
def test_a_model_has_cvxpys_optimum_and_multipliers(name):
    model = cp.Problem(*models()[name])
    names = [f"m{k}" for k in range(len(model.constraints))]
    problem = from_cvxpy(model, names=names)
    model.solve(solver="CLARABEL", tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    solution = problem.solve()
    assert model.status == "optimal"
    assert solution.value == pytest.approx(model.value, abs=1e-5)
    for multiplier, constraint in zip(names, model.constraints, strict=True):
        expected = constraint.dual_value[0] if type(constraint) is cp.SOC else constraint.dual_value
        np.testing.assert_allclose(solution[multiplier], expected, atol=2e-3)
    assert "stationarity" in str(problem.kkt())
    assert problem.dual().solve().value == pytest.approx(model.value, abs=1e-5)


def minimised(objective, *constraints, names=None):
    return from_cvxpy(cp.Problem(cp.Minimize(objective), list(constraints)), names=names)


def test_parameters_become_data_even_if_they_have_values():
    A = cp.Parameter((6, 4), name="A", value=normal(6, 4))
    model = cp.Problem(cp.Minimize(M * cp.quad_form(x, P) + cp.norm1(A @ x - 1)))
    dual = from_cvxpy(model).dual()
    A.value, M.value, P.value = 2 * A.value, 0.5, gram(4)
    assert dual.solve(A=A.value, M=0.5, P=P.value).value == pytest.approx(model.solve(), abs=1e-4)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"nonneg": True}, {"nonneg": True}),
        ({"pos": True}, {"positive": True}),
        ({"nonpos": True}, {"at_most": 0}),
        ({"neg": True}, {"below": 0}),
        ({"symmetric": True}, {"symmetric": True}),
        ({"PSD": True}, {"psd": True}),
        ({"boolean": True}, {"values": (0, 1)}),
        ({"bounds": [1, None]}, {"at_least": 1}),
    ],
)
def test_a_parameter_keeps_its_attributes(theirs, ours):
    problem = minimised(t + cp.sum(cp.Parameter((2, 2), name="Q", **theirs)))
    assert problem.program.data == (rs.data("Q", 2, 2, **ours),)


def test_names():
    twin, odd, unnamed = cp.Variable(name="t"), cp.Variable(name="u[0]"), cp.Variable(nonneg=True)
    labelled = (t >= 0).set_label("lower bound")
    total = unnamed + t + twin + odd + cp.sum(x) + cp.Parameter()
    problem = minimised(total, labelled, twin >= 0, odd == 1, x >= 0, names=[None] * 3 + ["y"])
    assert [s.name for s in problem.program.symbols] == ["z", "t", "t_2", "u_0", "x", "p"]
    assert [m.name for m in problem.program.multipliers] == [
        *("lower_bound", "mu_1", "nu", "y", "z_nonneg")
    ]


def test_constants_are_exact_and_named_once():
    A = np.array([[0.1, 2, 0, 0], [0, 0, 3, 1e-30]])
    problem = minimised(cp.sum(A @ x) + cp.sum(x @ scipy.sparse.csr_array(A.T)))
    assert str(problem).count("A = ") == 1 and "B" not in str(problem)
    exact = 2 * (Fraction(51, 10) + Fraction(1, 10**30))
    assert rs.evaluate(problem.objective, x=[Fraction(1)] * 4) == exact
    form = minimised(cp.quad_form(x, gram(4))).objective
    assert rs.evaluate(form, x=[0, 0, 0, Fraction(1)]) == Fraction(str(gram(4)[3, 3]))


def test_large_constants_with_a_short_form_are_not_listed():
    long = cp.Variable(10**5, name="v")
    problem = minimised(np.ones(10**5) @ long, 2 * scipy.sparse.eye_array(10**5) @ long >= 1)
    assert len(str(problem)) < 200


class log(cp.log):
    """A user's class, which need not mean what its name or its parent does."""


def deep():
    expression = t
    for _ in range(400):
        expression = cp.abs(expression)
    return expression


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: from_cvxpy(x), "takes a cvxpy Problem"),
        (lambda: minimised(t, t >= 0, names="a"), "must be a list"),
        (lambda: minimised(t, t >= 0, names=["a", "b"]), "1 constraint"),
        (lambda: minimised(t, t >= 0, names=["t"]), "already names"),
        (lambda: minimised(t, t >= 0, t <= 1, names=["a", "a"]), "already names"),
        (lambda: minimised(t, t >= 0, names=["a b"]), "cannot be a name"),
        (lambda: minimised(cp.Variable(integer=True, name="k")), "k is declared integer"),
        (lambda: minimised(cp.Variable(boolean=True)), "declared boolean"),
        (lambda: minimised(cp.abs(cp.Variable(complex=True))), "declared complex"),
        (lambda: minimised(t * cp.Parameter(integer=True)), "declared integer"),
        (lambda: minimised(cp.abs(t + 1j)), "complex"),
        (lambda: minimised(t, t <= np.inf), "infinite"),
        (lambda: minimised(cp.sum_largest(x, 2)), "sum_largest"),
        (lambda: minimised(cp.lambda_sum_largest(S, 2)), "lambda_sum_largest"),
        (lambda: minimised(cp.harmonic_mean(x)), "p < 1"),
        (lambda: minimised(cp.tr_inv(Y)), "not declared symmetric"),
        (lambda: minimised(log(t)), "test_from_cvxpy.log"),
        (lambda: minimised(t, cp.ExpCone(t, t, t)), "ExpCone"),
        (lambda: minimised(t, *(t >= k for k in range(201))), "200 constraints"),
        (lambda: minimised(cp.sum(normal(7000, 4) @ x)), "cp.Parameter"),
        (lambda: minimised(cp.sum(scipy.sparse.eye_array(10**6, 4) @ x)), "cp.Parameter"),
        (lambda: minimised(cp.quad_form(cp.Variable(40), gram(40))), "PSD=True"),
        (lambda: minimised(cp.quad_form(x[:2], np.array([[1, 1], [1, 1 - 1e-15]]))), "rounding"),
        (lambda: minimised(deep()), "deep"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(rs.Error, match=message):
        attempt()


def test_cvxpy_is_loaded_only_on_use():
    script = "import sys, rsvm_sym.api.interop; print('cvxpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
