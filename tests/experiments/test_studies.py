import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rsvm_sym.cli import main
from rsvm_sym.experiments import table4
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.published import printed
from rsvm_sym.experiments.studies import (
    elastic_net,
    sample_radii,
    shifted_threshold,
    variance_datasets,
    variance_map,
)
from rsvm_sym.experiments.studies.gaussians import GaussianClasses
from rsvm_sym.experiments.validation import Design

RESULTS = Path(__file__).resolve().parents[2] / "docs" / "results"


def saved_scores(path):
    saved = json.loads(path.read_text(encoding="utf-8"))
    assert saved["format"] == 1
    return pd.DataFrame(saved["rows"], columns=saved["columns"])


@pytest.mark.parametrize("spreads", [(1.0, 1.0), (0.7, 0.7), (0.5, 1.5), (1.5, 0.5)])
def test_closed_form_errors_match_simulation(spreads):
    classes = GaussianClasses.at_distance(2, np.ones(3), 0.5, spreads=spreads, positive_share=0.3)
    X, y = classes.sample(200_000, np.random.default_rng(0))
    minus, plus = (
        prior * stats.multivariate_normal(sign * classes.gap / 2, s**2 * classes.covariance).pdf(X)
        for sign, s, prior in zip((-1, 1), spreads, (0.7, 0.3), strict=True)
    )
    assert classes.bayes_error() == pytest.approx(100 * np.mean((plus > minus) != y), abs=0.25)
    w = np.array([1, -0.5, 2])
    assert classes.error(w, -0.4) == pytest.approx(100 * np.mean((X @ w > 0.4) != y), abs=0.25)
    assert classes.error(0 * w, -1) == pytest.approx(30)


@pytest.mark.parametrize(("lead", "verdict"), [(1, "survives"), (-1, "does not survive")])
def test_table4_verdicts_follow_the_scores(lead, verdict):
    scores = pd.DataFrame(
        {
            "dataset": dataset,
            "seed": 0,
            "method": method,
            "protocol": protocol,
            "reading": reading,
            **dict.fromkeys(("fm", "gm"), 80 + lead * method.startswith("rcssvm")),
            **dict.fromkeys(("used", "densest"), 0.5 if lead > 0 and "linf" in method else 1),
            "failed": 0,
        }
        for dataset, method in printed("gm").stack().index
        for protocol in ("optimistic", "nested")
        for reading in ("specificity", "precision")
    )
    text = table4.describe(scores)
    assert text.count(f"**{verdict}**") == 6
    assert ("rcssvm-l2 vs cssvm, " in text) == (lead > 0)


def test_the_committed_table4_report_follows_from_its_scores():
    scores = saved_scores(RESULTS / "table4.json")
    assert scores.groupby(["dataset", "method", "protocol", "reading"]).ngroups == 13 * 5 * 4
    committed = (RESULTS / "table4.md").read_text(encoding="utf-8")
    assert table4.describe(scores) == committed.rstrip()


def test_the_studies_on_data_sets_share_table4_s_fits(table, tmp_path):
    tables, design, runner = {"ecoli": table}, Design((0,), 3, 2), Runner(tmp_path / "kept")
    report = table4.run(tables, design, runner)
    assert "(90.7)" in report.text
    gm = report.scores.query("reading == 'specificity'").set_index(["protocol", "method"]).gm
    assert gm["optimistic", "c-svm"] <= min(gm["optimistic", "bmsvm"], gm["optimistic", "cssvm"])
    shifted = shifted_threshold.run(tables, design, runner).scores.set_index(["protocol", "method"])
    assert len(list(runner.checkpoints.iterdir())) == 3 * 6
    assert shifted.gm["nested", "rcssvm-l2"] == gm["nested", "rcssvm-l2"]
    variance = variance_datasets.run(tables, design, runner)
    assert len(list(runner.checkpoints.iterdir())) == 4 * 6
    assert variance.scores.query("method == 'balanced variance'").gm.min() > 60


@pytest.mark.parametrize("ball", [2, math.inf])
def test_rcssvm_maps_to_an_optimum_of_a_regularised_cssvm(table, ball):
    X = make_preprocessor(table.features).fit_transform(table.features)
    assert shifted_threshold.replay(X, table.y.astype(int), ball)["gap"] < 1e-6


def test_rounded_box_by_hand():
    # Points ±1 and one of each class at 0. With γ + γ′ = ¼ the loss is 2 + w/2 + 2(1 − ¾w)₊,
    # least at w = 4/3; then s = ¾ and A = 8/3.
    X, y = np.array([[1.0], [-1], [0], [0]]), np.array([1, 0, 1, 0])
    (fit,) = elastic_net.rounded_box_path(X, y, [(0.15, 0.1)])
    assert fit["plane"][0] == pytest.approx([1], abs=1e-5)
    assert fit["net"] == pytest.approx({"l1": 4 / 15, "l2": 0.4}, abs=1e-5)


def test_simulated_studies_run_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setattr(sample_radii, "NOISE_LEVELS", (8.0,))
    monkeypatch.setattr(elastic_net, "SIZES", (60,))
    monkeypatch.setattr(elastic_net, "USEFUL_FEATURES", (3,))
    corner = {"separation": (2,), "dimension": (2,), "wide_share": (0.5,), "variance_ratio": (64,)}
    monkeypatch.setattr(variance_map, "AXES", corner)
    for name in ("sample-radii", "elastic-net", "variance-map"):
        assert main(["reproduce", name, "--repeats", "2", "--out", str(tmp_path)]) == 0
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    floor = 100 * stats.norm.cdf(-1.25)
    radii = saved_scores(tmp_path / "sample-radii.json").iloc[:, 2:]
    net = saved_scores(tmp_path / "elastic-net.json")[["radii", "penalties"]]
    for errors in (radii, net):
        assert ((errors > floor) & (errors < 35)).all(axis=None)
    (cell,) = saved_scores(tmp_path / "variance-map.json").itertuples()
    assert cell.bayes < min(cell.svm, cell.variance, cell.shrunk)
