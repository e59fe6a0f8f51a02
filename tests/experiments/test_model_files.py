"""`--model FILE` runs a user's classifiers through the experiments' own protocol."""

import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from rsvm_sym.cli import main
from rsvm_sym.errors import DataError, ModelError, SolverError
from rsvm_sym.experiments import table4
from rsvm_sym.experiments.fitting import Grid
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.model_files import methods_in
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.published import printed
from rsvm_sym.experiments.validation import Design, cross_validate

MODELS = """
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

import rsvm_sym as rs
from rsvm_sym.estimators import ProblemClassifier
from rsvm_sym.models.robust import C, b, i, w, x, y
from beside import WEIGHT

def costs(rows, labels):
    return np.where(labels > 0, WEIGHT, 1.0)

score, lam = rs.dot(w, x[i]) + b, rs.data("lam", nonneg=True)
problem = rs.minimize(rs.sum(C[i] * rs.softplus(-y[i] * score), i) + lam * rs.dot(w, w))
_stated = ProblemClassifier(problem, x, y, score, {"C": costs})
Mine = GridSearchCV(_stated, {"data__lam": [1e6, 0.5]})
plain, forest, scaler = LogisticRegression(), RandomForestClassifier(3), StandardScaler()
"""
DESIGN = Design((0,), 3, 2)


def written(folder, text=MODELS, weight=3):
    folder.mkdir(exist_ok=True)
    (folder / "beside.py").write_text(f"WEIGHT = {weight}")
    (folder / "models.py").write_text(text)
    return folder / "models.py"


def scores_of(table, path, runner):
    return cross_validate({"t": table}, {"t": methods_in([path], ())}, DESIGN, runner)


def test_each_classifier_is_scored_on_the_experiments_folds(table, tmp_path):
    scores = scores_of(table, written(tmp_path), Runner())
    scores = scores.query("protocol == 'nested' and reading == 'specificity'").set_index("method")
    assert list(scores.index) == ["Mine", "plain", "forest"]
    fold, y = DESIGN.assign(table.y, 0)[0], table.y
    for name, weights in (("plain", None), ("Mine", {False: 1, True: 3})):
        predicted = np.empty(len(y), dtype=bool)
        for rows in (fold == number for number in range(3)):
            model = LogisticRegression(class_weight=weights)
            pipeline = make_pipeline(make_preprocessor(table.features), model)
            pipeline.fit(table.features[~rows], y[~rows])
            predicted[rows] = pipeline.predict(table.features[rows])
        assert scores.true_positives[name] == predicted[y].sum()
        assert scores.false_positives[name] == predicted[~y].sum()


def test_each_fit_is_kept_until_a_file_is_edited(table, tmp_path):
    kept, counts = tmp_path / "kept", []
    for folder, text, weight in [
        ("a", MODELS, 3),
        ("b", MODELS, 3),
        ("c", MODELS, 4),
        ("d", MODELS + "#", 3),
    ]:
        scores_of(table, written(tmp_path / folder, text, weight), Runner(kept))
        counts.append(len(list(kept.iterdir())))
    # Four settings, on three outer and three inner training sets.
    assert counts == [24, 24, 48, 72]


def test_a_dask_worker_needs_no_copy_of_the_file(table, tmp_path):
    distributed = pytest.importorskip("distributed")
    path = written(tmp_path)
    methods = {"t": methods_in([path], ())}
    for file in tmp_path.glob("*.py"):
        file.unlink()
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        runners = Runner(scheduler=cluster.scheduler_address), Runner()
        there, here = (cross_validate({"t": table}, methods, DESIGN, r) for r in runners)
    assert there.equals(here)


def test_compare_runs_the_methods_that_are_named(table_file, tmp_path):
    out, options = tmp_path / "out.json", "--target state --positive ill --folds 3 --seeds 1"
    command = ["compare", table_file, *options.split(), "--json", out, "--model", written(tmp_path)]
    assert main([*map(str, command), "--methods", "C-SVM", "mine"]) == 0
    assert [row[1] for row in json.loads(out.read_text())["rows"]] == ["c-svm", "Mine"]


def test_table_4_tests_and_draws_a_users_method(table, tmp_path):
    own = {"plain": methods_in([written(tmp_path)], ())["plain"]}
    report = table4.run({printed("gm").index[0]: table}, DESIGN, Runner(), own)
    assert "plain vs rcssvm-linf" in report.text
    assert report.figure.axes[-1].get_title() == "plain − cssvm"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "makes no classifier"),
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        (MODELS + "cssvm = LogisticRegression()", "another method is named cssvm"),
        (MODELS + "bad = GridSearchCV(plain, {'c': [1]})", "bad cannot be used.*'c'"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        methods_in([written(tmp_path, text)], ["cssvm"])


def test_a_method_that_never_fits_gives_its_error(table, tmp_path):
    with pytest.raises(SolverError, match=r"no setting of Mine.*no value is given for lam"):
        scores_of(table, written(tmp_path, MODELS + "Mine = _stated"), Runner())


def test_a_built_in_grid_knows_no_other_estimator():
    with pytest.raises(ModelError, match="--model"):
        Grid("logistic", [{}])
