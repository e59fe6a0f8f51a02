import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rsvm_sym.experiments.tables import Table


@pytest.fixture
def table():
    """Ninety rows of overlapping classes, with a nominal column and missing values."""
    random = np.random.default_rng(0)
    y = np.arange(90) % 4 == 0
    features = pd.DataFrame(
        {
            "size": (100 + 20 * random.normal(1.5 * y)).round(1),
            "colour": pd.Series(random.choice(["red", "green", "blue"], 90), dtype=object),
            "depth": random.normal(-0.8 * y).round(2),
        }
    )
    features.loc[[3, 40], "depth"] = np.nan
    features.loc[7, "colour"] = np.nan
    return Table(features, pd.Series(np.where(y, "ill", "well"), name="state"), "ill")


@pytest.fixture
def table_file(table, tmp_path):
    path = tmp_path / "patients.csv"
    table.features.assign(state=table.labels).to_csv(path, index=False)
    return path


@pytest.fixture
def data_folder():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the thirteen data sets are not beside the checkout")
    return folder


@pytest.fixture
def refusing_address():
    """A loopback port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"
