"""`VarianceMarginSVC` against hand calculations, a dense search and finite differences."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.covariance import empirical_covariance, shrunk_covariance
from sklearn.datasets import make_circles
from sklearn.svm import SVC

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.estimators import CollapseWarning, VarianceMarginSVC

SEARCH = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "soft_margin.py"))


def margins(X, y, point, shrinkage=0.0):
    beta, intercept = point[:-1], point[-1]
    u = beta / np.linalg.norm(beta)
    plus, minus = (shrunk_covariance(empirical_covariance(X[y == k]), shrinkage) for k in (1, -1))
    return y * (X @ beta + intercept) / np.sqrt(np.where(y > 0, u @ plus @ u, u @ minus @ u))


def point_of(model):
    return np.append(model.coef_[0], model.intercept_)


def test_the_hard_margin_divides_the_gap_by_the_spreads():
    model = VarianceMarginSVC(None).fit([[4], [8], [-1], [-2]], [1, 1, -1, -1])
    np.testing.assert_allclose(point_of(model), [0.5, 0], atol=1e-8)
    np.testing.assert_allclose(model.spreads_, [0.5, 2])
    np.testing.assert_allclose(model.multipliers_, [0.2, 0, 0.05, 0], atol=1e-8)
    assert model.objective_ == pytest.approx(1 / 8)


def test_equal_covariances_give_the_svm_of_the_whitened_data():
    plus = np.array([[1, 1], [1, 5], [3, 1], [3, 5]])
    beta = VarianceMarginSVC(None).fit(np.vstack([plus, -plus]), [1] * 4 + [-1] * 4).coef_[0]
    assert beta[0] / beta[1] == pytest.approx(4, rel=1e-4)


def test_equal_round_covariances_give_the_classical_svm(clouds):
    X = clouds(0, 30)[0]
    X = 2 * np.linalg.qr(X - X.mean(axis=0))[0] * np.sqrt(30) + [1, 0.5, 0]  # covariance 4·I
    X, y = np.vstack([X, -X]), np.repeat([1, -1], 30)
    classical = SVC(kernel="linear", C=3 / 4, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(VarianceMarginSVC(3).fit(X, y).coef_, 2 * classical.coef_, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_hard_margin_solves_the_problem_as_stated(seed, clouds):
    X, y = clouds(seed, 24, distance=2.5)
    model = VarianceMarginSVC(None).fit(X, y)
    direct = minimize(
        lambda point: point[:-1] @ point[:-1] / 2,
        [1, 1, 1, 0],
        constraints={"type": "ineq", "fun": lambda point: margins(X, y, point) - 1},
        tol=1e-12,
    )
    assert margins(X, y, point_of(model)).min() == pytest.approx(1)
    assert model.objective_ == pytest.approx(direct.fun, rel=1e-6)


@pytest.mark.parametrize("C", [1e3, 1e7])
def test_a_large_cost_gives_the_hard_margin(C, clouds):
    X, y = clouds(0, 30, 8, distance=2)
    soft, hard = VarianceMarginSVC(C).fit(X, y), VarianceMarginSVC(None).fit(X, y)
    assert soft.objective_ == pytest.approx(hard.objective_, rel=1e-3)
    assert soft.stationarity_residual_ < 1e-8


def test_the_soft_margin_reaches_the_optimum_of_a_dense_search():
    excesses = np.array([SEARCH["excess"](seed, directions=180)[0] for seed in range(20)])
    assert np.abs(excesses).max() < 1e-5


def test_several_starts_beat_one():
    def objectives(n_starts):
        fits = (SEARCH["instance"](seed) for seed in range(100, 130))
        return np.array(
            [VarianceMarginSVC(C, n_starts=n_starts).fit(X, y).objective_ for X, y, C in fits]
        )

    with pytest.warns(CollapseWarning):
        ratios = objectives(8) / objectives(1)
    assert ratios.max() < 1 + 1e-7 and ratios.min() < 0.999


@pytest.mark.parametrize(("C", "distance"), [(0.5, 0.8), (20, 0.8), (None, 3)])
@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_the_fit_meets_the_kkt_conditions(C, distance, shrinkage, clouds):
    X, y = clouds(1, 60, 4, distance)
    X = X * [1, 3, 0.5, 1] + 2
    model = VarianceMarginSVC(C, shrinkage=shrinkage).fit(X, y)
    point, alpha = point_of(model), model.multipliers_

    def lagrangian(at):
        return at[:-1] @ at[:-1] / 2 - alpha @ margins(X, y, at, shrinkage)

    gradient = [(lagrangian(point + h) - lagrangian(point - h)) / 2e-6 for h in 1e-6 * np.eye(5)]
    assert np.linalg.norm(gradient) < 1e-5 and model.stationarity_residual_ < 1e-5
    shortfall = 1 - margins(X, y, point, shrinkage)
    loss = (C or 0) * np.maximum(shortfall, 0).sum()
    assert alpha.min() >= 0 and alpha.max() <= (C or np.inf)
    assert alpha @ shortfall == pytest.approx(loss, rel=1e-7, abs=1e-7)
    assert model.objective_ == pytest.approx(point[:-1] @ point[:-1] / 2 + loss)


def test_without_shrinkage_the_units_and_idle_columns_do_not_matter(clouds):
    X, y = clouds(2)
    changed = np.column_stack([X * [1e-5, 1, 1e6] + 7, X[:, 0] + X[:, 1], np.full(len(y), 0.1)])
    first, second = VarianceMarginSVC().fit(X, y), VarianceMarginSVC().fit(changed, y)
    assert second.shrinkage_ == 0 and second.objective_ == pytest.approx(first.objective_)
    assert (first.predict(X) == second.predict(changed)).all()


def test_a_collapse_reports_the_infimum():
    # Both classes have mean 0. The tight one sits on its margin; each of the others pays 1 + ½.
    X, y = [[-1], [1], [-1], [1], [-2], [2]], [0, 0, 0, 0, 1, 1]
    with pytest.warns(CollapseWarning, match="β → 0"):
        model = VarianceMarginSVC().fit(X, y)
    assert model.collapsed_ and model.objective_ == pytest.approx(3)
    assert not model.coef_.any() and not model.predict(X).any()
    assert np.isnan(model.stationarity_residual_)


def test_inseparable_data_have_no_hard_margin(clouds):
    with pytest.raises(DataError, match="No hyperplane separates"):
        VarianceMarginSVC(None).fit(*clouds(0, distance=0.1))
    with pytest.raises(DataError, match="No hyperplane separates"):
        VarianceMarginSVC(None).fit([[0], [1], [1], [2]], [0, 0, 1, 1])


@pytest.mark.parametrize("C", [None, 10])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [1, 0], [0, 1], [5, 5]], [0, 0, 0, 1]),
        ([[0], [3]], [0, 1]),
        ([[0, 0], [0, 1], [3, 0], [3, 2]], [0, 0, 1, 1]),
        ([[0.1], [0.1], [0.1], [3], [4]], [0, 0, 0, 1, 1]),
        (np.random.default_rng(0).normal(size=(8, 30)), [0, 1] * 4),
    ],
    ids=["one point", "two points", "flat classes", "copies of a point", "wide"],
)
def test_no_variance_is_shrunk_or_refused(X, y, C):
    model = VarianceMarginSVC(C).fit(X, y)
    assert model.shrinkage_ == 0.1 and model.predict(X).tolist() == y
    assert model.spreads_.min() > 0.01 and model.stationarity_residual_ < 1e-5
    with pytest.raises(DataError, match="Set shrinkage above 0"):
        VarianceMarginSVC(C, shrinkage=0).fit(X, y)


def test_identical_samples_are_refused():
    with pytest.raises(DataError, match="same point"):
        VarianceMarginSVC().fit([[1, 2]] * 4, [0, 1, 0, 1])


@pytest.mark.parametrize("C", [None, 1])
@pytest.mark.parametrize(
    "options",
    [{"kernel": "rbf"}, {"kernel": "rbf", "n_components": 25}, {"kernel": "poly", "degree": 2}],
)
def test_kernels_separate_circles(options, C):
    train, test = (make_circles(80, noise=0.05, factor=0.4, random_state=k) for k in (0, 1))
    assert VarianceMarginSVC(C, **options).fit(*train).score(*test) > 0.97


def test_a_kernel_is_the_linear_problem_on_its_features(clouds):
    X, y = clouds(3, 40, 2)

    def squares(X):
        return np.column_stack([X**2, np.sqrt(2) * X[:, 0] * X[:, 1]])

    explicit = VarianceMarginSVC(shrinkage=0, class_weight="balanced").fit(squares(X + 2), y)
    kernel = VarianceMarginSVC(
        shrinkage=0, class_weight="balanced", kernel=lambda a, b: (a @ b) ** 2
    )
    assert kernel.fit(X + 2, y).objective_ == pytest.approx(explicit.objective_, rel=1e-6)
    assert (kernel.predict(X + 2) == explicit.predict(squares(X + 2))).all()


def test_data_too_large_for_dense_covariances_are_refused():
    with pytest.raises(LimitError, match="TruncatedSVD"):
        VarianceMarginSVC().fit(sparse.eye_array(5000, format="csr"), np.arange(5000) % 2)
