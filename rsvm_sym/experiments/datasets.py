"""The thirteen data sets of Katsumata and Takeda's Table 3, from a folder or from OpenML."""

import http.client
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.datasets import fetch_openml

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.tables import ReadOptions, Table, read_table
from rsvm_sym.experiments.tables.columns import category_key


@dataclass(frozen=True)
class Source:
    """Where a data set is found, and the counts by which a copy is recognised."""

    file: str
    openml_id: int
    minority: str
    rows: int
    minority_rows: int
    ignore: tuple[str, ...] = ()


SOURCES = {
    "breast-cancer": Source("breast-w.arff", 15, "malignant", 699, 241),
    "hepatitis1": Source("hepatitis.arff", 55, "DIE", 155, 32),
    "glass7": Source("glass.arff", 41, "headlamps", 214, 29),
    "segment1": Source("segment.arff", 36, "brickface", 2310, 330),
    "ecoli": Source("ecoli.arff", 39, "imU", 336, 35),
    "arrhythmia6": Source("arrhythmia.arff", 5, "6", 452, 25),
    # Two classes have the ratio 1:15 of Table 3; this is the one that the file declares first.
    "soybean15": Source("soybean.arff", 42, "brown-stem-rot", 683, 44),
    "sick2": Source("sick.arff", 38, "sick", 3772, 231),
    "oil-spill": Source("oil-spill.csv", 311, "1", 937, 41),
    "car4": Source("car.arff", 21, "vgood", 1728, 65),
    "yeast5": Source("yeast.data", 181, "ME2", 1484, 51, ignore=("first",)),
    "hypothyroid3": Source("hypothyroid.arff", 57, "primary_hypothyroid", 3772, 95),
    "abalone19": Source("abalone.csv", 183, "19", 4177, 32),
}


def load_datasets(folder: Path | None, names: Sequence[str] = ()) -> dict[str, Table]:
    """Load the named data sets (all by default) from `folder`, or from OpenML if it is None."""
    if unknown := [name for name in names if name not in SOURCES]:
        raise DataError(f"there is no data set {unknown[0]!r}. Choose from {', '.join(SOURCES)}.")
    chosen = {name: source for name, source in SOURCES.items() if not names or name in names}
    if folder is not None:
        if not folder.is_dir():
            raise DataError(f"{folder} is not a folder. Give --data the folder of the data sets.")
        if absent := [s.file for s in chosen.values() if not (folder / s.file).is_file()]:
            raise DataError(
                f"{folder} lacks {', '.join(absent)}. Add them, choose others with --datasets, "
                "or leave out --data to fetch from OpenML."
            )
    tables = {}
    for name, source in chosen.items():
        if folder is None:
            table = _fetch(name, source)
        else:
            options = ReadOptions(ignore=source.ignore)
            table = read_table(folder / source.file, "last", source.minority, options)
        if (len(table.y), table.y.sum()) != (source.rows, source.minority_rows):
            raise DataError(
                f"this copy of {name} has {len(table.y)} rows, {table.y.sum()} of them "
                f"{source.minority!r}, where {source.rows} and {source.minority_rows} are "
                f"expected. Put the UCI version in a folder as {source.file}, and use --data."
            )
        tables[name] = table
    return tables


def _fetch(name: str, source: Source) -> Table:
    try:
        with warnings.catch_warnings():
            # It warns at each retry, and of versions that OpenML has since replaced.
            warnings.simplefilter("ignore", UserWarning)
            bunch = fetch_openml(data_id=source.openml_id, as_frame=True, n_retries=1)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DataError(
            f"cannot fetch {name} (data set {source.openml_id}) from OpenML: {error}. "
            f"Check the connection, or put {source.file} and the others in a folder and "
            "name it with --data."
        ) from None
    features = pd.DataFrame(
        {
            label: column.astype(float if pd.api.types.is_numeric_dtype(column) else object)
            for label, column in bunch.data.dropna(axis=1, how="all").items()
        }
    )
    labels = bunch.target.astype(str).map(category_key).astype(object)
    return Table(features, labels, category_key(source.minority))
