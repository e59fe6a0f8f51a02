"""Both estimators as members of scikit-learn, and what they do with bad input."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import TunedThresholdClassifierCV, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks

from rsvm_sym.errors import DataError, LimitError, ModelError
from rsvm_sym.estimators import RobustSVC, VarianceMarginSVC

pytestmark = pytest.mark.filterwarnings("ignore::rsvm_sym.estimators.CollapseWarning")
both = pytest.mark.parametrize("Estimator", [RobustSVC, VarianceMarginSVC])


@parametrize_with_checks(
    [
        RobustSVC(),
        RobustSVC(ball=np.inf),
        RobustSVC(l1=0.1, l2=1.0),
        VarianceMarginSVC(),
        VarianceMarginSVC(kernel="rbf", n_components=40, n_starts=1),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@both
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-3, 7), (0.5, 1.5)])
def test_any_two_labels_and_a_data_frame(Estimator, labels, clouds):
    X, y = clouds(0)
    frame = pd.DataFrame(X, columns=list("abc"))
    model = Estimator().fit(frame, pd.Series([labels[int(k > 0)] for k in y]))
    expected = [labels[int(k > 0)] for k in Estimator().fit(X, y).predict(X)]
    assert model.predict(frame).tolist() == expected
    assert model.feature_names_in_.tolist() == list("abc")


@both
def test_the_defaults_learn(Estimator, clouds):
    model = Estimator().fit(*clouds(0, 300, distance=1))
    assert model.score(*clouds(1, 300, distance=1)) > 0.85


@both
def test_weights_are_copies_in_any_order(Estimator, clouds):
    X, y = clouds(1)
    random = np.random.default_rng(0)
    counts = random.integers(0, 4, len(y))
    rows = random.permutation(np.repeat(np.arange(len(y)), counts))
    weighted = Estimator(class_weight="balanced").fit(X, y, sample_weight=counts)
    copied = Estimator(class_weight="balanced").fit(X[rows], y[rows])
    np.testing.assert_allclose(weighted.coef_, copied.coef_, rtol=1e-10)
    totals = np.bincount(rows, copied.multipliers_, len(y))
    np.testing.assert_allclose(weighted.multipliers_, totals, atol=1e-9)


@both
def test_the_input_is_left_alone(Estimator, clouds):
    X, y = clouds(2)
    X.setflags(write=False)
    dense, compressed = Estimator().fit(X, y), Estimator().fit(sparse.csc_matrix(X), y)
    np.testing.assert_allclose(dense.coef_, compressed.coef_)


def test_sample_radius_is_routed_to_each_fold(clouds):
    X, y = clouds(3, distance=0.4)
    radii = np.linspace(0, 0.3, len(y))
    with sklearn.config_context(enable_metadata_routing=True):
        asking = RobustSVC().set_fit_request(sample_radius=True)
        folds = cross_validate(
            asking,
            X,
            y,
            params={"sample_radius": radii},
            return_estimator=True,
            return_indices=True,
        )
    for model, rows in zip(folds["estimator"], folds["indices"]["train"], strict=True):
        direct = RobustSVC().fit(X[rows], y[rows], sample_radius=radii[rows])
        assert model.objective_ == direct.objective_ != RobustSVC().fit(X[rows], y[rows]).objective_


def test_threshold_tuning_helps_the_rare_class():
    random = np.random.default_rng(0)
    y = (random.random(600) < 0.08).astype(int)
    X = random.normal(size=(600, 2)) + 1.5 * y[:, None]
    plain = RobustSVC(0, l2=1).fit(X, y)
    tuned = TunedThresholdClassifierCV(plain, cv=3, thresholds=20).fit(X, y)
    assert tuned.predict(X[y == 1]).mean() > plain.predict(X[y == 1]).mean() + 0.1


@both
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, 1, 1, 1]}, "only one class"),
        ({"y": [0, 1, 2, 1]}, "Only binary"),
        ({"y": [0, 1]}, "inconsistent"),
        ({"y": np.array([0, "a", 0, "a"], dtype=object)}, "mixes labels"),
        ({"X": [[0], [np.nan], [2], [3]]}, "NaN"),
        ({"X": [["a"], ["b"], ["c"], ["d"]]}, "string"),
        ({"sample_weight": [1, -1, 1, 1]}, "entry 1 is -1"),
        ({"sample_weight": [1, 1]}, "one number for each"),
        ({"sample_weight": [0, 0, 1, 1]}, "all of class 0"),
    ],
)
def test_bad_data(Estimator, change, message):
    good = {"X": [[0], [1], [2], [3]], "y": [0, 0, 1, 1]}
    model = Estimator().fit(**good)
    with pytest.raises(DataError, match=message):
        model.fit(**{**good, **change})
    with pytest.raises(NotFittedError):
        model.predict([[0]])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RobustSVC(-1), "radius must be"),
        (RobustSVC(np.nan), "radius must be"),
        (RobustSVC([0.1, 0.2]), "sample_radius"),
        (RobustSVC({0: 0.1}), "value for 1"),
        (RobustSVC(ball=3), "ball must be"),
        (RobustSVC(ball="inf"), "ball must be"),
        (RobustSVC(l2=np.inf), "l2 must be"),
        (RobustSVC(tol=0), "tol must be"),
        (RobustSVC(class_weight={"1": 2}), "classes are"),
        (RobustSVC(class_weight={1: 0}), "above 0"),
        (RobustSVC(class_weight="auto"), "'balanced'"),
        (VarianceMarginSVC(0), "C must be"),
        (VarianceMarginSVC(shrinkage=2), "at most 1"),
        (VarianceMarginSVC(kernel="precomputed"), "kernel must be"),
        (VarianceMarginSVC(kernel="rbf", gamma=-1), "gamma"),
        (VarianceMarginSVC(n_starts=0), "n_starts"),
        (VarianceMarginSVC(random_state="x"), "random_state"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(ModelError, match=message):
        model.fit([[0], [1], [2], [3]], [0, 0, 1, 1])


@both
def test_values_whose_squares_overflow_are_refused(Estimator):
    with pytest.raises(LimitError, match="Scale the features"):
        Estimator().fit([[0], [1], [2], [1e200]], [0, 0, 1, 1])


def test_importing_without_scikit_learn_names_the_extra():
    program = """
import sys
sys.modules["sklearn"] = None
from rsvm_sym.errors import Error
try:
    import rsvm_sym.estimators
except ImportError as error:
    print(isinstance(error, Error), error)
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert output.startswith("True") and "rsvm-sym[learn]" in output
