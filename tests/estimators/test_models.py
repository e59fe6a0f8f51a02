"""The estimators against the symbolic problems of `rsvm_sym.models`, which share no code."""

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.estimators import RobustSVC, VarianceMarginSVC
from rsvm_sym.models import robust, variance


def robust_fit(clouds, ball, l1, l2):
    X, y = clouds(7, 24, 3, distance=0.5)
    random = np.random.default_rng(7)
    costs, radii = random.uniform(0.5, 2, len(y)), random.choice([0, 0.1, 0.2], len(y))
    model = RobustSVC(ball=ball, l1=l1, l2=l2).fit(X, y, costs, radii)
    shared = {"x": X, "y": y, "q": ball, "p": [1, 2], "d": [1, 2]}
    return model, shared, {"C": costs, "gamma": radii, "eta": [l1, l2 / 2]}


@pytest.mark.parametrize("ball", [1, 2, np.inf])
@pytest.mark.parametrize(("l1", "l2"), [(0, 0), (0.3, 1)])
def test_the_robust_fit_solves_the_robust_problem(ball, l1, l2, clouds):
    model, shared, own = robust_fit(clouds, ball, l1, l2)
    for problem in (robust.robust_svm, robust.robust_counterpart):
        solution = problem.solve(**shared, **own)
        assert model.objective_ == pytest.approx(solution.value, rel=1e-6)
        np.testing.assert_allclose(model.coef_[0], solution["w"], atol=1e-3)
        np.testing.assert_allclose(model.multipliers_, solution["alpha"], atol=1e-3)


@pytest.mark.parametrize("ball", [1, 2, np.inf])
def test_the_regularized_model_solves_the_regularised_problem(ball, clouds):
    model, shared, _ = robust_fit(clouds, ball, 0.3, 1)
    plain = model.regularized_
    solution = robust.regularised_svm.solve(
        **shared, C_reg=plain.costs, R=plain.norm_weight, eta_reg=[plain.l1, plain.l2 / 2]
    )
    assert plain.objective == pytest.approx(solution.value, rel=1e-6)
    np.testing.assert_allclose(plain.coef, solution["w"], atol=1e-3)


def test_the_hard_margin_is_the_cone_program_rescaled(clouds):
    X, y = clouds(0, 20, 3, distance=2.5)
    model, cone = VarianceMarginSVC(None).fit(X, y), variance.cone_program.solve(x=X, y=y)
    w = np.asarray(cone["beta"])
    plus, minus = (np.std(X[y == label] @ w) for label in (1, -1))
    k = (plus + minus) / (2 * np.linalg.norm(w))
    np.testing.assert_allclose(model.coef_[0], k * w, atol=1e-4)
    shift = (plus - minus) / (plus + minus)
    assert model.intercept_[0] == pytest.approx(k * (cone["beta_0"] + shift), abs=1e-4)


def test_the_soft_margin_is_stationary_for_the_derived_gradient(clouds):
    X, y = clouds(1, 20, 3, distance=0.5)
    model = VarianceMarginSVC(2).fit(X, y)
    margins = y * model.decision_function(X) / model.spreads_[(y > 0).astype(int)]
    alpha = model.multipliers_
    values = {
        "x": X,
        "y": y,
        "C": 2,
        "beta": model.coef_[0],
        "beta_0": model.intercept_[0],
        "zeta": np.maximum(1 - margins, 0),
        "alpha": alpha,
        "mu": 2 - alpha,
    }
    lagrangian = variance.soft_variance_margin.lagrangian()
    assert rs.evaluate(lagrangian, **values) == pytest.approx(model.objective_, rel=1e-7)
    gradient = rs.grad(lagrangian, variance.beta)
    residual = np.linalg.norm(rs.evaluate(gradient, **values))
    assert residual == pytest.approx(model.stationarity_residual_, abs=1e-10) and residual < 1e-8
    assert abs(rs.evaluate(rs.grad(lagrangian, variance.beta_0), **values)) < 1e-8
    assert np.linalg.norm(rs.evaluate(gradient, **{**values, "beta": model.coef_[0] + 0.1})) > 0.01
