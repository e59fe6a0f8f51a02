"""`RobustSVC` against hand calculations, plain cvxpy and scikit-learn."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from rsvm_sym.errors import ModelError
from rsvm_sym.estimators import CollapseWarning, RobustSVC, fit_path

pytestmark = [
    pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::rsvm_sym.estimators.CollapseWarning"),
    pytest.mark.filterwarnings("ignore:Solution may be inaccurate"),
]
each_ball = pytest.mark.parametrize("ball", [1, 2, np.inf])
each_penalty = pytest.mark.parametrize(("l1", "l2"), [(0, 0), (0.5, 0), (0, 2), (0.5, 2)])


def test_two_points_by_hand():
    model = RobustSVC(0.5, l2=1).fit([[1], [-1]], [1, -1], sample_weight=[2, 1])
    np.testing.assert_allclose([model.coef_[0, 0], model.intercept_[0]], [1, 0.5], atol=1e-4)
    np.testing.assert_allclose(model.multipliers_, [1, 1], atol=1e-4)
    assert model.objective_ == pytest.approx(1.5)
    plain = model.regularized_
    found = [plain.scale, plain.norm_weight, plain.l2, plain.intercept, plain.objective]
    np.testing.assert_allclose(found, [2 / 3, 1, 3 / 2, 1 / 3, 5 / 3], atol=1e-4)


def test_sample_radius_replaces_radius():
    model = RobustSVC(9.0, l2=1).fit([[1], [-1]], [1, -1], [10, 10], sample_radius=[0.5, 0])
    np.testing.assert_allclose([model.coef_[0, 0], model.intercept_[0]], [4 / 3, 1 / 3], atol=1e-6)


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 7}])
def test_with_no_radius_it_is_the_classical_svm(C, class_weight, clouds):
    X, y = clouds(0, 120, 5, distance=0.4)
    theirs = SVC(kernel="linear", C=C, tol=1e-6, class_weight=class_weight).fit(X, y)
    costs = theirs.class_weight_[(y > 0).astype(int)]
    loss = costs @ np.maximum(1 - y * theirs.decision_function(X), 0)
    ours = RobustSVC(0, l2=1 / C, class_weight=class_weight).fit(X, y)
    assert ours.objective_ == pytest.approx((theirs.coef_**2).sum() / (2 * C) + loss, rel=1e-4)


AWKWARD = {
    "plain": lambda X, y: X,
    "badly scaled": lambda X, y: X * [1e-4, 1, 1e5],
    "far from the origin": lambda X, y: X + 1e3,
    "duplicates": lambda X, y: X[np.arange(len(y)) % 10],
    "separable": lambda X, y: X + 4 * y[:, None],
    "wide": lambda X, y: np.hstack([X, np.random.default_rng(0).normal(size=(len(y), 70))]) / 20,
    "constant and repeated columns": lambda X, y: np.column_stack([X, X, np.ones(len(y))]),
}


@each_ball
@each_penalty
@pytest.mark.parametrize("kind", AWKWARD)
def test_the_optimum_agrees_with_cvxpy_and_the_gap_brackets_it(
    kind, ball, l1, l2, clouds, reference
):
    X, y = clouds(1, 30)
    X = AWKWARD[kind](X, y)
    random = np.random.default_rng(1)
    costs, radii = random.uniform(0.2, 5, len(y)), random.uniform(0, 0.3, len(y))
    model = RobustSVC(ball=ball, l1=l1, l2=l2).fit(X, y, costs, radii)
    expected = reference(X, y, costs, radii, ball, l1, l2)
    assert model.solver_ != "cvxpy"
    assert model.objective_ == pytest.approx(expected.value, rel=1e-6, abs=1e-8)
    assert model.objective_ == pytest.approx(expected.at(model.coef_, model.intercept_), abs=1e-8)
    assert model.objective_ - model.duality_gap_ <= expected.value * (1 + 1e-11) + 1e-12
    assert model.duality_gap_ <= 1e-7 * model.objective_


@each_ball
@each_penalty
def test_the_multipliers_attain_the_reported_bound(ball, l1, l2, clouds):
    X, y = clouds(2)
    model = RobustSVC(0.1, ball=ball, l1=l1, l2=l2, class_weight={1: 3}).fit(X, y)
    alpha = model.multipliers_
    assert alpha.min() >= 0 and (alpha <= np.where(y > 0, 3, 1)).all() and abs(alpha @ y) < 1e-12
    # The Lagrangian's least value, within a box that is far wider than the optimum.
    w = cp.Variable(3, bounds=[-50, 50])
    robust = 0.1 * alpha.sum() * cp.norm(w, {1: np.inf, 2: 2, np.inf: 1}[ball])
    rest = l1 * cp.norm1(w) + l2 / 2 * cp.sum_squares(w) - (alpha * y) @ X @ w
    bound = alpha.sum() + cp.Problem(cp.Minimize(robust + rest)).solve(solver=cp.CLARABEL)
    assert bound == pytest.approx(model.objective_ - model.duality_gap_, rel=1e-7)


@each_ball
@each_penalty
def test_the_regularized_model_has_the_same_hyperplane(ball, l1, l2, clouds):
    X, y = clouds(3)
    radii = np.random.default_rng(3).choice([0, 0.1, 0.4], len(y))
    model = RobustSVC(ball=ball, l1=l1, l2=l2).fit(X, y, sample_radius=radii)
    plain = model.regularized_
    w, b = cp.Variable(3), cp.Variable()
    objective = plain.l1 * cp.norm1(w) + plain.l2 / 2 * cp.sum_squares(w)
    objective += plain.norm_weight * cp.norm(w, plain.p)
    objective += plain.costs @ cp.pos(1 - cp.multiply(y, X @ w + b))
    least = cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    w.value, b.value = plain.coef, plain.intercept
    assert objective.value == pytest.approx(least, rel=1e-6) == plain.objective
    assert 0 < plain.scale < 1 and (plain.costs < 1).any()
    np.testing.assert_allclose(plain.coef, plain.scale * model.coef_[0])


@each_ball
def test_separable_balls_get_the_widest_margin(ball):
    # The third point is far off, and the balls around (±1, 0) leave 2·w₁·(1 − ¼) ≥ 2.
    model = RobustSVC(0.25, ball=ball).fit([[1, 0], [-1, 0], [5, 1]], [1, -1, 1])
    assert model.objective_ == 0
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], [4 / 3, 0, 0], atol=1e-4)


def test_a_free_intercept_takes_the_middle():
    # With l2 = 4 both points pay, w = ½, and every b from −2 to −1 is optimal.
    model = RobustSVC(0, l2=4).fit([[4], [2]], [1, -1])
    np.testing.assert_allclose([model.coef_[0, 0], model.intercept_[0]], [0.5, -1.5], atol=1e-6)


@each_ball
@pytest.mark.parametrize("radius", [0, 0.125, "some"])
@pytest.mark.parametrize("seed", range(4))
def test_ties_go_to_the_shortest_w(seed, radius, ball, clouds, reference):
    X, y = clouds(seed, 14, 2)
    X = np.round(X).clip(-1, 1)
    X = np.column_stack([X, -X[:, 0], np.eye(len(y))[0]])
    radii = np.eye(len(y))[0] / 2 if radius == "some" else np.full(len(y), radius)
    model = RobustSVC(ball=ball).fit(X, y, sample_radius=radii)
    expected = reference(X, y, 1, radii, ball)
    np.testing.assert_allclose(model.coef_[0], expected.shortest(), atol=2e-3)


@each_ball
@each_penalty
def test_a_large_radius_gives_zero_and_a_warning(ball, l1, l2, clouds):
    X, y = clouds(4)
    with pytest.warns(CollapseWarning, match="radius is so large"):
        model = RobustSVC(10, ball=ball, l1=l1, l2=l2).fit(X, y)
    assert not model.coef_.any() and model.intercept_[0] == -1
    assert model.objective_ == 2 * np.sum(y > 0)


@pytest.mark.filterwarnings("error")
def test_a_strong_penalty_is_not_mistaken_for_zero(clouds):
    X, y = clouds(4)
    assert RobustSVC(0, l2=1e6, class_weight="balanced").fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize("options", [{"radius": 0.3, "ball": np.inf}, {"radius": 0, "l1": 25}])
@pytest.mark.parametrize("l2", [0, 1])
def test_idle_features_are_exactly_zero(options, l2, clouds):
    X, y = clouds(5, 200, 2, distance=1)
    X = np.hstack([X, np.random.default_rng(5).normal(size=(200, 6)) / 2])
    coef = RobustSVC(l2=l2, **options).fit(X, y).coef_[0]
    assert coef[:2].all() and not coef[2:].any()


def test_an_unattained_infimum_is_approached_with_a_warning():
    X, y = [[1, 0], [-1, 0], [1, 1], [-1, -1]], [1, -1, 1, -1]
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        model = RobustSVC(1.0).fit(X, y)
    assert model.objective_ - model.duality_gap_ <= 2 + 1e-6 < model.objective_ < 2.001


@pytest.mark.parametrize("distance", [0.15, 3])
def test_a_path_is_the_same_as_separate_fits(distance, clouds):
    X, y = clouds(6, 1800, 12, distance)
    settings = [
        {"ball": ball, "radius": {1: radius, -1: 0.01}, "class_weight": {1: cost}}
        for ball in (2, np.inf, 1)
        for cost, radius in [(1, 0.02), (1.2, 0.02), (1.2, 0.1), (1.2, 30), (1.5, 30), (4, 0.02)]
    ]
    for setting, model in zip(settings, fit_path(X, y, settings), strict=True):
        alone = RobustSVC(**setting).fit(X, y)
        assert model.get_params() == alone.get_params()
        assert model.objective_ == pytest.approx(alone.objective_, rel=1e-7)
        np.testing.assert_allclose(
            model.decision_function(X), alone.decision_function(X), atol=5e-3
        )


def test_a_path_names_a_wrong_setting(clouds):
    with pytest.raises(ModelError, match="ParameterGrid"):
        fit_path(*clouds(0), {"radius": [0.1, 0.2]})
    with pytest.raises(ModelError, match="'C'"):
        fit_path(*clouds(0), [{"C": 1}])
