from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from sklearn.utils import Bunch

from rsvm_sym.cli import main
from rsvm_sym.errors import DataError
from rsvm_sym.experiments import datasets
from rsvm_sym.experiments.preprocessing import make_preprocessor


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(**_):
        raise URLError("no route")

    monkeypatch.setattr(datasets, "fetch_openml", refuse)


def test_the_thirteen_files_have_their_documented_features(data_folder):
    widths = [table.features.shape[1] for table in datasets.load_datasets(data_folder).values()]
    # The two thyroid files declare 29 features, one of which is never measured.
    assert widths == [9, 19, 9, 19, 7, 279, 35, 28, 49, 6, 8, 28, 8]


def test_fetching_takes_openml_frames_and_checks_their_counts(monkeypatch):
    frame = pd.DataFrame(
        {
            "age": np.arange(155),
            "sex": pd.Categorical(["m", "f", "f", "f", None] * 31),
            "never": np.nan,
        }
    )
    labels = pd.Series(["DIE"] * 32 + ["LIVE"] * 123, dtype="category")
    bunches = {55: Bunch(data=frame, target=labels), 41: Bunch(data=frame, target=labels)}
    monkeypatch.setattr(datasets, "fetch_openml", lambda data_id, **_: bunches[data_id])
    table = datasets.load_datasets(None, ["hepatitis1"])["hepatitis1"]
    assert table.y.tolist() == [True] * 32 + [False] * 123
    X = make_preprocessor(table.features).fit_transform(table.features)
    assert X[:5, 1].tolist() == [1, 0, 0, 0, 0]
    with pytest.raises(DataError, match="glass7 has 155 rows"):
        datasets.load_datasets(None, ["glass7"])


def test_it_says_plainly_when_it_cannot_fetch(tmp_path, capsys):
    assert main(["reproduce", "table4", "--out", str(tmp_path)]) == 2
    message = capsys.readouterr().err
    assert "cannot fetch breast-cancer" in message
    assert "--data" in message


def test_missing_files_and_unknown_names(tmp_path):
    with pytest.raises(DataError, match=r"lacks glass\.arff, ecoli\.arff"):
        datasets.load_datasets(tmp_path, ["ecoli", "glass7"])
    with pytest.raises(DataError, match="no data set 'iris'"):
        datasets.load_datasets(tmp_path, ["iris"])
