"""Any stated problem is a classifier. Expected values come from libsvm, scikit-learn and cvxpy."""

import pickle
from functools import partial

import cvxpy as cp
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import rsvm_sym as rs
from rsvm_sym.estimators import CollapseWarning, ProblemClassifier, RobustSVC
from rsvm_sym.models import robust
from rsvm_sym.models.robust import b, i, m, w, x, y
from rsvm_sym.solve import repeated
from rsvm_sym.solve.lowering.compiled import CompiledProblem

SCORE = rs.dot(w, x[i]) + b
RANDOM = np.random.default_rng(0)
Y = np.where(np.arange(60) % 3, -1, 1)
X = RANDOM.normal(size=(60, 3)) + 0.7 * Y[:, None]
NEW = RANDOM.normal(size=(150, 3))


def svm(**data):
    return ProblemClassifier(robust.c_svm, x, y, SCORE, {"cost": 1.0, **data})


def balanced(rows, labels):
    return np.where(labels > 0, 2.0, 1.0)


def gram(rows, labels, width):
    return rbf_kernel(rows, gamma=width)


@parametrize_with_checks([svm()])
@pytest.mark.filterwarnings("ignore::rsvm_sym.estimators.CollapseWarning")
def test_the_contract_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("ball", [1, 2, np.inf])
def test_the_robust_counterpart_agrees_with_robust_svc(ball):
    data = {"q": ball, "p": [2], "d": [2], "eta": [0.25], "C": balanced}
    ours = ProblemClassifier(robust.robust_counterpart, "x", "y", x @ w + b, data)
    for radius in (0.2, 0, 0.05):
        ours.set_params(data__gamma=radius).fit(X, Y)
        theirs = RobustSVC(radius, ball=ball, l2=0.5, class_weight={-1: 1, 1: 2}).fit(X, Y)
        assert ours.objective_ == pytest.approx(theirs.objective_, rel=1e-6)
        np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)
    assert "gamma" not in data


def test_a_kernel_model_in_its_dual_form_agrees_with_libsvm():
    j, alpha = rs.index("j", m), rs.variable("alpha", m)
    K, width, C = rs.data("K", m, m, psd=True), rs.data("width"), rs.data("C", positive=True)
    signed = rs.stack(alpha[i] * y[i], i)
    dual = rs.minimize(
        rs.dot(signed, K @ signed) / 2 - rs.sum(alpha),
        offset=rs.eq(rs.dot(alpha, y), 0),
        low=alpha >= 0,
        high=alpha <= C,
    )
    kernel = rs.exp(-width * rs.norm(x[j] - x[i]) ** 2)
    score = rs.sum(alpha[j] * y[j] * kernel, j) + dual.multiplier("offset")
    model = ProblemClassifier(dual, x, y, score, {"K": gram, "width": 0.5, "C": 2}).fit(X, Y)
    expected = SVC(C=2, gamma=0.5, tol=1e-8).fit(X, Y).decision_function(NEW)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(copy.decision_function(NEW), expected, atol=1e-3)
    assert not hasattr(model, "coef_")


def test_labels_may_be_declared_as_0_and_1():
    t = rs.data("t", m, values=(0, 1))
    logistic = rs.minimize(rs.sum(rs.softplus(SCORE) - t[i] * SCORE, i) + rs.dot(w, w) / 2)
    names = np.where(Y > 0, "well", "ill")
    model = ProblemClassifier(logistic, x, t, SCORE).fit(X, names)
    expected = LogisticRegression(tol=1e-10).fit(X, names)
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=1e-3)
    assert (model.predict(NEW) == expected.predict(NEW)).all()


def test_data_inside_and_outside_a_function_are_compiled_once(monkeypatch):
    loss = rs.softplus(robust.radius * rs.norm(w) - y[i] * SCORE)
    problem = rs.minimize(robust.cost * rs.sum(loss, i) + robust.weight * (rs.dot(w, w) + 1))
    model, compiled = ProblemClassifier(problem, x, y, SCORE), []
    original = CompiledProblem.__init__
    monkeypatch.setattr(
        CompiledProblem, "__init__", lambda self, p: compiled.append(self) or original(self, p)
    )
    v, c = cp.Variable(3), cp.Variable()
    for radius, cost, weight in [(0.1, 1, 1), (0.3, 2, 0.5), (0.01, 0.1, 3)]:
        model.set_params(data={"radius": radius, "cost": cost, "weight": weight}).fit(X, Y)
        total = cp.sum(cp.logistic(radius * cp.norm(v) - cp.multiply(Y, X @ v + c)))
        value = cp.Problem(cp.Minimize(cost * total + weight * (cp.sum_squares(v) + 1))).solve()
        assert model.objective_ == pytest.approx(value, rel=1e-5)
    assert [each.has_one_pattern for each in compiled] == [True]


def test_a_fit_does_not_depend_on_earlier_ones(monkeypatch):
    monkeypatch.setattr(repeated, "_idle", {})
    alone = svm(cost=3).fit(X, Y).coef_
    repeated._idle.clear()
    svm(cost=1e-1).fit(X, Y)
    assert (svm(cost=3).fit(X, Y).coef_ == alone).all()


def test_a_datum_may_serve_only_a_function_and_a_bound_keyword_stays():
    def doubled(rows, labels, half):
        return 2 * half

    expected = svm(cost=3).fit(X, Y).objective_
    assert svm(cost=doubled, half=1.5).fit(X, Y).objective_ == pytest.approx(expected)
    with pytest.raises(rs.Error, match="no data is named half"):
        svm(cost=partial(doubled, half=1.5), half=7).fit(X, Y)


def test_a_grid_search_tunes_the_data():
    search = GridSearchCV(svm(), {"data__cost": [0.1, 10]}, cv=3).fit(X, Y)
    plain = GridSearchCV(SVC(kernel="linear", tol=1e-8), {"C": [0.1, 10]}, cv=3).fit(X, Y)
    scores = (found.cv_results_["mean_test_score"] for found in (search, plain))
    np.testing.assert_allclose(*scores, atol=0.02)
    assert clone(search.best_estimator_).get_params()["data__cost"] in (0.1, 10)


@pytest.mark.parametrize("model", [svm(cost=1e-3), RobustSVC(radius=0, l2=1e3)])
def test_one_label_for_all_is_a_warning(model):
    with pytest.warns(CollapseWarning, match="same label"):
        model.fit(X, Y)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": {}}, "no value is given for cost"),
        ({"data__cots": 1}, "no data is named cots"),
        ({"data__x": X}, "comes from the training set"),
        ({"data__cost": -1}, "cost"),
        ({"data__cost": lambda rows, labels, scale: scale}, "argument: 'scale'"),
        ({"problem": rs.minimize(b**2), "decision": y[i] * b}, "does not use the rows"),
        ({"rows": "y"}, "must be a matrix"),
        ({"decision": b}, "not one number for each row"),
        ({"decision": y[i] * SCORE}, "needs more of a sample"),
        ({"decision": SCORE + rs.variable("other")}, "does not solve for"),
        ({"problem": rs.minimize(b, fit=y[i] * SCORE >= 1), "data": None}, "is infeasible"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(rs.Error, match=message):
        svm().set_params(**changes).fit(X, Y)


def test_a_function_that_centres_its_rows_in_place_changes_nothing_else():
    def cost(rows, labels):
        rows -= rows.mean(axis=0)
        return 1.0

    shifted = X + 5
    fitted = svm(cost=cost).fit(shifted, Y)
    assert (shifted == X + 5).all()
    expected = SVC(kernel="linear", tol=1e-8).fit(shifted, Y).intercept_
    assert fitted.intercept_ == pytest.approx(expected, abs=1e-3)
