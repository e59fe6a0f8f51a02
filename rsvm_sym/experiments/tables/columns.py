"""From columns of text to numeric and nominal columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.experiments.tables.numbers import Number, parse_number
from rsvm_sym.experiments.tables.options import ReadOptions
from rsvm_sym.experiments.tables.text import fold, listing

MOST_CATEGORIES = 500
LARGEST_NUMBER = 1e100
MISSING = frozenset({"", "?", "na", "n/a", "n.a", "nan", "null", "#n/a", "<na>", "\\n"})
# These could be categories, so they mean "missing" only among numbers.
_MISSING_NUMBER = MISSING | {"none", "missing", "-", "--", "–", "—", "."}
_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d{1,4}([/.-])\d\d?\2\d{2,4})([ T]\d\d?:.*)?")
_PLAIN = re.compile(r"[0-9.eE+-]*")
_FEW_LEVELS = 12
_FEWEST_NAMES = 10


def is_missing_number(cell: str) -> bool:
    """Tell whether the cell is a usual mark for a missing number."""
    return fold(cell) in _MISSING_NUMBER


def category_key(cell: str) -> str:
    """Return the form in which categories compare, so that Yes is yes and 1.0 is 1."""
    key = fold(cell).replace("−", "-")
    if match := re.fullmatch(r"(?:\+|(-))?(\d+)(?:[.,]0{1,2}|\.0+(?:e\+?0+)?)?", key):
        return (match[1] or "") + match[2]
    return key


def categories(
    cells: pd.Series, missing: frozenset[str], notes: list[str], *, verbatim: bool = False
) -> pd.Series:
    """Merge the spellings of each category under the most frequent one, unless `verbatim`."""
    spellings: dict[str, list[str]] = {}
    for cell, _ in Counter(cells).most_common():
        if cell and fold(cell) not in missing:
            spellings.setdefault(cell if verbatim else category_key(cell), []).append(cell)
    if merged := [group for group in spellings.values() if len(group) > 1]:
        notes.append(
            f"column {cells.name!r}: {listing(merged[0])} are read as one value"
            + (f", and so are the spellings of {len(merged) - 1} more" if merged[1:] else "")
        )
    usual = {cell: group[0] for group in spellings.values() for cell in group}
    return cells.map(usual).astype(object)


@dataclass
class _Numbers:
    """A numeric column whose decimal mark is not settled yet."""

    cells: pd.Series
    readings: dict[str, Number]
    plain: np.ndarray | None = None

    def evidence(self) -> dict[str, str]:
        """Map each decimal mark to a cell that can be read with that mark alone."""
        found: dict[str, str] = {}
        for cell, number in self.readings.items():
            if number.with_comma is None or number.with_point is None:
                found.setdefault("." if number.with_comma is None else ",", cell)
        return found


def type_columns(
    cells: pd.DataFrame, nominal: Mapping[str, bool], options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """Return float columns and object columns of categories, with NaN for missing values.

    `nominal` holds the columns whose kind was declared. Columns that cannot be features (empty
    ones, dates, names) are left out with a note.
    """
    marks = frozenset(map(fold, options.missing))
    separator = cells.attrs.get("separator")
    # ARFF has no separator to find, prescribes the decimal point, and declares its categories.
    verbatim = separator is None
    columns: dict[str, pd.Series | _Numbers] = {}
    for name, column in cells.items():
        distinct = column.unique()
        absent = {cell for cell in distinct if _is_absent(cell, marks)}
        if nominal.get(name) and any(distinct):
            missing = marks if verbatim else marks | {"?"}
            columns[name] = _within_limit(categories(column, missing, notes, verbatim=verbatim))
        elif len(absent) == len(distinct):
            notes.append(f"left out column {name!r}: it has no values")
        elif numbers := _numbers(column.mask(column.isin(absent), ""), notes):
            columns[name] = numbers
        elif reason := _why_no_feature(column[~column.isin(absent)]):
            notes.append(f"left out column {name!r}: {reason}; --nominal keeps it as categories")
        else:
            columns[name] = _within_limit(categories(column, marks | MISSING, notes))
    pending = [column for column in columns.values() if isinstance(column, _Numbers)]
    in_file = {mark for column in pending for mark in column.evidence()}
    for name, column in columns.items():
        if isinstance(column, _Numbers):
            mark = (
                (options.decimal or _decimal_mark(column, in_file, separator)) if separator else "."
            )
            columns[name] = _values(column, mark)
    return pd.DataFrame(columns, index=cells.index)


def _is_absent(cell: str, marks: frozenset[str]) -> bool:
    if cell[-1:].isdigit() and not marks:
        return False
    return is_missing_number(cell) or fold(cell) in marks or category_key(cell) in marks


def _within_limit(column: pd.Series) -> pd.Series:
    if column.nunique() > MOST_CATEGORIES:
        raise LimitError(
            f"column {column.name!r} has {column.nunique()} categories, and the limit is "
            f"{MOST_CATEGORIES}. Group them, or leave the column out with --ignore."
        )
    return column


def _why_no_feature(present: pd.Series) -> str | None:
    distinct = present.unique()
    if len(distinct) == 1:
        return f"its only value is {distinct[0][:40]!r}"
    if all(_DATE.fullmatch(cell) for cell in distinct):
        return "it holds dates"
    if len(distinct) >= max(_FEWEST_NAMES, 0.9 * len(present)):
        return f"it holds names or free text, such as {distinct[0][:40]!r}"
    return None


def _numbers(cells: pd.Series, notes: list[str]) -> _Numbers | None:
    """Return the column's readings if it is numeric, None if nominal; refuse a doubtful mix."""
    if plain := _plain_numbers(cells):
        return plain
    counts = Counter(cells[cells != ""])
    parsed = {cell: parse_number(cell) for cell in counts}
    readings = {cell: number for cell, number in parsed.items() if number}
    words = [cell for cell in counts if cell not in readings]
    if words:
        # Levels such as 2, 3, 4, 5more: a few whole numbers, and words that are no slips.
        levels = (
            len(counts) <= _FEW_LEVELS
            and all(cell.isdecimal() for cell in readings)
            and all(counts[word] >= max(3, counts.total() / 20) for word in words)
        )
        few_numbers = 2 * sum(counts[cell] for cell in readings) < counts.total()
        if levels or (few_numbers and len(readings) <= max(len(words), 2)):
            return None
        raise DataError(
            f"{_locate(cells, words[0])} is not a number, though other values there are. Correct "
            "it, or use --missing if it marks a missing value, --nominal if the column holds "
            "categories, or --ignore."
        )
    units = {number.unit: cell for cell, number in readings.items()}
    if len(units) > 1:
        first, second = list(units.values())[:2]
        raise DataError(
            f"{_locate(cells, second)} and {first!r} have different units. Write the column in "
            "one unit, or use --nominal or --ignore."
        )
    if unit := next(iter(units)):
        notes.append(f"column {cells.name!r}: read as numbers in the unit {unit!r}")
    return _Numbers(cells, readings)


def _plain_numbers(cells: pd.Series) -> _Numbers | None:
    """The usual case, in bulk: bare numbers, one of which shows that the point is decimal."""
    if not _PLAIN.fullmatch("".join(cells.tolist())):
        return None
    try:
        values = cells.mask(cells == "", "nan").to_numpy().astype(float)
    except ValueError:
        return None
    dotted = [cell for cell in cells.tolist() if "." in cell]
    for cell in dotted:
        if (number := parse_number(cell)) and number.with_comma is None:
            return _Numbers(cells, {cell: number}, values)
    return None if dotted else _Numbers(cells, {}, values)


def _decimal_mark(column: _Numbers, in_file: set[str], separator: str) -> str:
    """Settle 1,234 and 1.234 by the column's other cells, else by the file's other columns."""
    evidence = column.evidence()
    if len(evidence) == 2:
        raise DataError(
            f"{_locate(column.cells, evidence[','])} has a decimal comma, but {evidence['.']!r} "
            "has a decimal point. Use one mark in the column."
        )
    if len(known := set(evidence) or in_file) == 1:
        return next(iter(known))
    for cell, number in column.readings.items():
        # Semicolons between fields are the habit of countries that group thousands with points.
        if number.with_point != number.with_comma and ("," in cell or separator == ";" or in_file):
            raise DataError(
                f"{_locate(column.cells, cell)} could be {number.with_point:g} or "
                f"{number.with_comma:g}. Name the decimal mark with --decimal . or --decimal ,"
            )
    return "."


def _values(column: _Numbers, mark: str) -> pd.Series:
    cells = column.cells
    read = {
        cell: number.with_point if mark == "." else number.with_comma
        for cell, number in column.readings.items()
    }
    for cell, value in read.items():
        if value is None:
            raise DataError(
                f"{_locate(cells, cell)} is not a number with the decimal mark {mark!r}. "
                "Correct it, or change --decimal."
            )
    values = pd.Series(
        cells.map(read) if column.plain is None else column.plain, cells.index, dtype=float
    )
    if (huge := values.abs() > LARGEST_NUMBER).any():
        raise DataError(
            f"{_locate(cells, cells[huge].iloc[0])} is infinite or beyond {LARGEST_NUMBER:g}. "
            "Correct it, or use --missing if it marks a missing value."
        )
    return values


def _locate(cells: pd.Series, cell: str) -> str:
    return f"line {cells.index[cells == cell][0]}, column {cells.name!r}: {cell[:40]!r}"
