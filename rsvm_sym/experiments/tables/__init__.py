"""Reading a labelled table from a CSV, TSV or ARFF file, as people really save them."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.experiments.tables import attribute_relation, delimited
from rsvm_sym.experiments.tables.columns import MISSING, categories, category_key, type_columns
from rsvm_sym.experiments.tables.options import ReadOptions, find_column
from rsvm_sym.experiments.tables.rows import without_summaries
from rsvm_sym.experiments.tables.text import fold, listing, read_text

__all__ = ["ReadOptions", "Table", "read_table"]

MOST_FEATURES = 5000


@dataclass(frozen=True, eq=False)
class Table:
    """Features (float or object columns, NaN where missing) and a label for each row."""

    features: pd.DataFrame
    labels: pd.Series
    positive: str
    notes: tuple[str, ...] = ()

    @property
    def y(self) -> np.ndarray:
        """True for the rows of the positive class; all other labels are negative."""
        return (self.labels == self.positive).to_numpy(dtype=bool)

    def describe(self) -> str:
        """Say what was understood: rows, classes, column types, and every liberty taken."""
        counts = self.labels.value_counts()
        others = [f"{label} ({count})" for label, count in counts.drop(self.positive).items()]
        numeric = list(self.features.select_dtypes("number"))
        nominal = [name for name in self.features if name not in numeric]
        lines = [
            f"rows: {len(self.labels)}",
            f"target: {self.labels.name}",
            f"positive class: {self.positive} ({counts[self.positive]})",
            f"negative class: {', '.join(others[:12])}"
            + (f" and {len(others) - 12} more labels" if others[12:] else ""),
            f"numeric columns ({len(numeric)}): {listing(numeric, 30) or 'none'}",
            f"nominal columns ({len(nominal)}): {listing(nominal, 30) or 'none'}",
            f"missing values: {self.features.isna().to_numpy().sum()}",
        ]
        return "\n".join(lines)


def read_table(
    path: str | os.PathLike[str], target: str, positive: str, options: ReadOptions | None = None
) -> Table:
    """Read the file, with `target` as its column of labels and `positive` against the rest."""
    notes: list[str] = []
    try:
        return _read(Path(path), target, positive, options or ReadOptions(), notes)
    except (DataError, LimitError) as error:
        guesses = "".join(f" Note: {note}." for note in notes[:5])
        raise type(error)(f"{path}: {error}{guesses}") from None


def _read(path: Path, target: str, positive: str, options: ReadOptions, notes: list[str]) -> Table:
    text = read_text(path, options.encoding, notes)
    declared: dict[int, bool] = {}
    if attribute_relation.is_arff(text):
        cells, declared = attribute_relation.read_cells(text, notes)
    else:
        cells = delimited.read_cells(text, target, options, notes)
        cells = without_summaries(cells, find_column([*cells.columns], target), positive, notes)
    names = list(cells.columns)
    _check_width(len(names) - 1 - len(options.ignore))
    label_column = find_column(names, target)
    unused = {label_column} | {find_column(names, column) for column in options.ignore}
    declared |= {find_column(names, column): True for column in options.nominal}
    cells.columns = _distinct_names(names)
    if names[0] in ("", "Unnamed: 0") and 0 not in unused | set(declared) and _is_an_index(cells):
        notes.append("left out the first column: it has no name, and numbers the rows")
        unused.add(0)

    verbatim = bool(declared.get(label_column))
    missing = frozenset() if label_column in declared else MISSING
    missing = (missing | set(map(fold, options.missing))) - {fold(positive)}
    labels = categories(cells.iloc[:, label_column], missing, notes, verbatim=verbatim)
    if (unlabelled := labels.isna()).any():
        first = unlabelled.idxmax()
        notes.append(f"skipped {unlabelled.sum()} row(s) with no label, the first on line {first}")
    labels = labels[~unlabelled]
    positive = _find_label(labels, positive)
    if lone := [label for label, count in labels.value_counts().items() if count == 1]:
        notes.append(f"labels that only one row has, which may be no sample: {listing(lone, 5)}")

    used = cells.iloc[~unlabelled.to_numpy(), [n for n in range(len(names)) if n not in unused]]
    kinds = {cells.columns[index]: is_nominal for index, is_nominal in declared.items()}
    features = type_columns(used, kinds, options, notes)
    if not (features.nunique() > 1).any():
        raise DataError(
            "no column besides the target varies, so there is nothing to learn from. "
            "Check --separator, --ignore and --nominal."
        )
    nominal = features.select_dtypes(exclude="number")
    _check_width(features.shape[1] - nominal.shape[1] + int(nominal.nunique().sum()))
    for name in features.select_dtypes("number"):
        counts = (features[name] == features[name].iloc[0] // 1 + np.arange(len(used))).all()
        if (counts and len(used) > 2) or (name == cells.columns[0] and not names[0]):
            notes.append(f"column {name!r} seems to number the rows; --ignore leaves it out")
    return Table(features, labels, positive, tuple(notes))


def _check_width(features: int) -> None:
    if features > MOST_FEATURES:
        raise LimitError(
            f"it has {features} features, counting one for each category, and the limit is "
            f"{MOST_FEATURES}. Leave columns out, or use rsvm_sym.estimators from Python."
        )


def _distinct_names(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name or f"column {number}"
        while name in taken:
            name = f"{name} (column {number})"
        taken[name] = None
    return list(taken)


def _is_an_index(cells: pd.DataFrame) -> bool:
    """Rows may have been shuffled, appended or drawn again, which R marks as 3.1 and 3.2."""
    whole = {cell for cell in cells.iloc[:, 0] if cell.isdecimal()}
    return len(whole) > 2 and all(cell.partition(".")[0] in whole for cell in cells.iloc[:, 0])


def _find_label(labels: pd.Series, positive: str) -> str:
    found = list(labels.value_counts().index)
    matches = [label for label in found if category_key(label) == category_key(positive)]
    if not matches:
        raise DataError(
            f"no row has the label {positive!r} in column {labels.name!r}. Its labels are "
            f"{listing(found) or 'all missing'}. Check --positive, --target and --separator."
        )
    if len(found) == 1:
        raise DataError(
            f"every row has the label {positive!r} in column {labels.name!r}. "
            "A classifier needs rows of another class too."
        )
    return positive if positive in matches else str(matches[0])
