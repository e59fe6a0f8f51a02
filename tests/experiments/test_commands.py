import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from rsvm_sym.cli import learning, main
from rsvm_sym.experiments.methods import standard_methods


def command(name, path, *options):
    return main([name, str(path), "--target", "state", "--positive", "ill", *map(str, options)])


def fit(path, *options):
    output = path.with_suffix(".json")
    assert command("fit", path, "--json", output, *options) == 0
    return json.loads(output.read_text())


def design_matrix(table, model):
    known = table.features.colour.notna()
    indicators = pd.get_dummies(table.features, prefix_sep="=", dtype=float)
    indicators.loc[~known, indicators.columns.str.startswith("colour")] = np.nan
    filled = dict(zip(model["features"], model["if_missing"], strict=True))
    return indicators[model["features"]].fillna(filled).to_numpy()


def test_fit_gives_libsvm_s_hyperplane_in_the_file_s_units(table, table_file, capsys):
    model = fit(table_file, "--method", "c-svm", "--C", 2)
    assert model["features"] == ["size", "colour=blue", "colour=green", "colour=red", "depth"]
    assert model["if_missing"][-1] == table.features.depth.median()
    X = design_matrix(table, model)
    Z = X.copy()
    Z[:, [0, 4]] = ((X - X.mean(0)) / X.std(0))[:, [0, 4]]
    reference = SVC(kernel="linear", C=2, tol=1e-8).fit(Z, table.y)
    values = reference.decision_function(Z)
    np.testing.assert_allclose(X @ model["coef"] + model["intercept"], values, atol=1e-3)
    loss = np.maximum(0, 1 - np.where(table.y, values, -values)).sum()
    assert model["objective"] == pytest.approx(loss + (reference.coef_**2).sum() / 4, rel=1e-5)
    printed = capsys.readouterr().out
    for part in ("rows: 90", "ill (23)", "well (67)", "'colour'", "missing values: 3"):
        assert part in printed


@pytest.mark.parametrize("method", learning.METHODS)
def test_each_saved_model_predicts_as_it_reports(table, table_file, method):
    model = fit(table_file, "--method", method)
    predicted = design_matrix(table, model) @ model["coef"] + model["intercept"] > 0
    assert model["training"]["sensitivity"] == pytest.approx(predicted[table.y].mean())
    assert model["training"]["specificity"] == pytest.approx(1 - predicted[~table.y].mean())
    assert (predicted == table.y).mean() > 0.7


def test_a_collapse_is_a_warning(table_file, capsys):
    assert not any(fit(table_file, "--radius", 50)["coef"])
    assert "w = 0" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--C", 1], "--C does not apply to rcssvm-l2"),
        (["--method", "cssvm", "--C", 0], "above 0"),
        (["--ignore", "height"], "no column 'height'"),
    ],
)
def test_bad_options(table_file, capsys, options, message):
    assert command("fit", table_file, *options) == 2
    assert message in capsys.readouterr().err


def test_the_table_is_never_overwritten(table_file):
    before = table_file.read_bytes()
    assert command("fit", table_file, "--json", table_file) == 2
    assert table_file.read_bytes() == before


def test_compare(table, table_file, capsys):
    output = table_file.with_suffix(".json")
    methods = ["rcssvm-linf", "variance-margin"]
    options = ["--folds", 3, "--seeds", 2, "--methods", *methods, "--json", output]
    assert command("compare", table_file, *options) == 0
    saved = json.loads(output.read_text())
    scores = pd.DataFrame(saved["rows"], columns=saved["columns"])
    assert scores.method.tolist() == methods * 2
    np.testing.assert_allclose(scores.gm**2, scores.sensitivity * scores.specificity, rtol=1e-5)
    box = scores.gm[scores.method == methods[0]]
    assert f"{box.mean():.1f} ±{box.std():.1f}" in capsys.readouterr().out
    assert scores.gm.min() > 60
    assert tuple(standard_methods(table.y)) == learning.METHODS


def test_without_the_extra_help_works_and_a_run_names_it():
    program = (
        "import sys; sys.modules.update(sklearn=None, pandas=None, matplotlib=None)\n"
        "from rsvm_sym.cli import main\n"
        "table = ['x.csv', '--target', 'a', '--positive', 'b']\n"
        "runs = ['fit', *table], ['compare', *table], ['reproduce', 'elastic-net']\n"
        "print([main(words) for words in runs])\n"
        "main(['fit', '--help'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("[2, 2, 2]\nusage: rsvm fit")
    assert done.stderr.count("rsvm-sym[learn]") == 3
