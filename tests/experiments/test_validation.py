import numpy as np
import pandas as pd
import pytest
from scipy.stats import wilcoxon
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.fitting import THRESHOLDS, Grid
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.measures import measures
from rsvm_sym.experiments.methods import Method, standard_methods
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.reports import paired_tests
from rsvm_sym.experiments.validation import Design, cross_validate

SETTINGS = [(C, weight) for C in (0.03, 1.0) for weight in (1.0, 3.0, 9.0)]
GRID = Grid("robust", [{"radius": 0, "l2": 1 / C, "class_weight": [1, w]} for C, w in SETTINGS])


def score(table, method, design):
    scores = cross_validate({"t": table}, {"t": {"m": method}}, design, Runner())
    return scores.query("reading == 'specificity'").set_index("protocol")


def gm(y, predicted):
    return 100 * np.sqrt(recall_score(y, predicted, average=None).prod())


def test_both_protocols_agree_with_scikit_learn_and_libsvm(table):
    X, y = table.features, table.y.astype(int)
    models = [
        make_pipeline(
            make_preprocessor(X), SVC(kernel="linear", C=C, class_weight={1: w}, tol=1e-8)
        )
        for C, w in SETTINGS
    ]
    outer = list(StratifiedKFold(6, shuffle=True, random_state=3).split(X, y))
    block = np.empty(len(y), dtype=int)
    for number, (_, test) in enumerate(outer):
        block[test] = number % 3
    held_out = [cross_val_predict(model, X, y, cv=outer) for model in models]
    nested = np.empty_like(y)
    for own in range(3):
        others = block != own
        inner = PredefinedSplit(block[others])
        fits = [gm(y[others], cross_val_predict(m, X[others], y[others], cv=inner)) for m in models]
        nested[~others] = held_out[np.argmax(fits)][~others]

    scores = score(table, Method(GRID), Design((3,), folds=6, inner_folds=2))
    assert scores.gm["optimistic"] == pytest.approx(max(gm(y, p) for p in held_out))
    assert scores.gm["nested"] == pytest.approx(gm(y, nested))
    assert scores.gm["nested"] < scores.gm["optimistic"]


def test_a_shifted_threshold_agrees_with_libsvm(table):
    X, y = table.features, table.y.astype(int)
    model = make_pipeline(make_preprocessor(X), SVC(kernel="linear", tol=1e-8))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    values = cross_val_predict(model, X, y, cv=folds, method="decision_function")
    scores = score(table, Method(GRID, shifts_threshold=True, chosen=[3]), Design((0,), 3, 2))
    assert scores.gm["optimistic"] == pytest.approx(max(gm(y, values > t) for t in THRESHOLDS))
    assert scores.gm["optimistic"] > gm(y, values > 0)


def test_a_setting_that_fails_is_counted_and_never_chosen(table):
    design = Design((0,), 3, 2)
    good = GRID.settings[4]
    mixed = score(table, Method(Grid("robust", [{"radius": -1}, good])), design)
    alone = score(table, Method(Grid("robust", [good])), design)
    assert mixed.gm.tolist() == alone.gm.tolist()
    assert (mixed.failed.tolist(), alone.failed.tolist()) == ([6, 6], [0, 0])


def test_measures_under_both_readings():
    y = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], dtype=bool)
    predicted = np.array([1, 1, 1, 0, 1, 1, 0, 0, 0, 0], dtype=bool)
    counts = np.array(3), np.array(2)
    assert measures(*counts, y, "specificity") == pytest.approx((1200 / 17, 100 * 0.5**0.5))
    product = precision_score(y, predicted) * recall_score(y, predicted)
    expected = 100 * f1_score(y, predicted), 100 * product**0.5
    assert measures(*counts, y, "precision") == pytest.approx(expected)
    assert measures(np.array(0), np.array(0), y, "precision") == (0, 0)


@pytest.mark.parametrize("minority", [0, 1])
def test_grids_span_the_papers_ranges_and_favour_the_minority(minority):
    methods = standard_methods((np.arange(110) < 10) == minority)
    plain, robust = methods["cssvm"].grid.settings, methods["rcssvm-linf"].grid.settings
    assert sorted({1 / s["l2"] for s in plain}) == pytest.approx(np.logspace(-5, 5, 11))
    assert {s["class_weight"][minority] for s in robust} == {1, 5, 10, 20, 50}
    assert all(1e-3 <= s["radius"][1 - minority] < s["radius"][minority] <= 0.1 for s in robust)
    assert [plain[n]["class_weight"] for n in methods["c-svm"].chosen] == [[1, 1]] * 11


def test_too_few_rows_for_the_folds():
    with pytest.raises(DataError, match=r"4 row.*10 folds"):
        Design().assign(np.arange(50) < 4, 0)


def test_paired_tests_by_hand():
    # Six gaps of one sign have the two-sided probability 2/2⁶.
    means = pd.DataFrame({"a": [1.0, 2, 3, 4, 5, 6, 0], "b": 0.0, "c": 0.0})
    tests = paired_tests(means, [("a", "b"), ("b", "c")])
    assert tests.loc["a vs b"].tolist() == pytest.approx([3, 6, 1, 0, 1 / 32, 1 / 16])
    assert tests.loc["b vs c", "holm"] == 1
    mixed = pd.DataFrame({"a": [3.0, -1, 4, 1.5, -5, 9, 2.6, 5.3], "b": 0.0})
    assert paired_tests(mixed, [("a", "b")]).p.item() == pytest.approx(wilcoxon(mixed.a).pvalue)
