"""From columns of text to numeric and nominal columns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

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
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}-[01]\d(-\d\d)?|\d{{1,4}}([/.-])(\d\d?|{_MONTH})\3\d{{1,4}}"
    rf"|(\d\d? {_MONTH}|{_MONTH}( \d\d?)?),? \d{{4}})(,?[ T]\d\d?:.*)?",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"[0-9.eE+-]*")
_FEW_LEVELS = 12
_FEWEST_NAMES = 10


def is_missing_number(cell: str) -> bool:
    return fold(cell) in _MISSING_NUMBER


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Tell whether most of the cells that are not missing are numbers."""
    present = [cell for cell in cells if not is_missing_number(cell)]
    return 2 * sum(parse_number(cell) is not None for cell in present) > len(present)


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
        alike = " and likewise ".join(listing(group) for group in merged[:3])
        notes.append(f"column {cells.name!r}: {alike} are one value; --nominal keeps them apart")
    usual = {cell: group[0] for group in spellings.values() for cell in group}
    return cells.map(usual).astype(object)


class _Numbers(NamedTuple):
    """A numeric column whose decimal mark is not settled yet. `plain` holds it if it is bare."""

    cells: pd.Series
    readings: dict[str, Number]
    plain: np.ndarray | None = None

    def evidence(self) -> dict[str, str]:
        """Map each decimal mark to a cell that can be read with that mark alone."""
        return {next(iter(n.values)): c for c, n in self.readings.items() if len(n.values) == 1}


def type_columns(
    cells: pd.DataFrame, nominal: Mapping[str, bool], options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """Return float columns and object columns of categories, with NaN for missing values.

    `nominal` holds the columns whose kind was declared. Columns that cannot be features (empty
    ones, dates, names) are left out with a note.
    """
    marks = frozenset(map(fold, options.missing))
    separator = cells.attrs.get("separator")
    columns: dict[str, pd.Series | _Numbers] = {}
    for name, column in cells.items():
        distinct = column.unique()
        # Most cells end in a digit, and are then quickly known to be present.
        doubtful = (cell for cell in distinct if marks or not cell[-1:].isdigit())
        absent = {c for c in doubtful if is_missing_number(c) or marks & {fold(c), category_key(c)}}
        if nominal.get(name) and any(distinct):
            # An ARFF file has no separator, and has its own mark for a missing value.
            missing = marks | {"?"} if separator else marks
            columns[name] = _nominal(column, missing, notes, is_declared=True)
        elif len(absent) == len(distinct):
            notes.append(f"left out column {name!r}: it has no values")
        elif all(_DATE.fullmatch(cell) for cell in distinct if cell not in absent):
            notes.append(f"left out column {name!r}: it holds dates; --nominal keeps them")
        elif numbers := _numbers(column.mask(column.isin(absent), ""), notes):
            columns[name] = numbers
            if dashes := absent & {"-", "–", "—"} - marks:
                notes.append(f"column {name!r}: {min(dashes)!r} means missing; write 0 for a zero")
        elif reason := _why_no_feature(column, absent):
            notes.append(f"left out column {name!r}: {reason}; --nominal keeps it as categories")
        else:
            columns[name] = _nominal(column, marks | MISSING, notes, is_declared=False)
    pending = [column for column in columns.values() if isinstance(column, _Numbers)]
    in_file = {mark for column in pending for mark in column.evidence()}
    for column in pending:
        mark = (options.decimal or _mark(column, in_file, separator, notes)) if separator else "."
        columns[column.cells.name] = _values(column, mark)
    return pd.DataFrame(columns, index=cells.index)


def _nominal(
    cells: pd.Series, missing: frozenset[str], notes: list[str], *, is_declared: bool
) -> pd.Series:
    column = categories(cells, missing, notes, verbatim=is_declared)
    levels, gaps = column.dropna().unique(), cells[column.isna()].unique()
    said = f"column {cells.name!r}"
    if len(levels) > MOST_CATEGORIES:
        raise LimitError(
            f"{said} has {len(levels)} categories, and the limit is "
            f"{MOST_CATEGORIES}. Group them, or leave the column out with --ignore."
        )
    if len(levels) == 1 and len(gaps) and "separator" in cells.attrs:
        notes.append(f"{said}: {levels[0][:40]!r} and its absence are read as two categories")
        return column.fillna(gaps[0] or "blank")
    if words := [cell for cell in gaps if cell.isalpha() and not is_declared]:
        notes.append(f"{said}: {listing(words)} means missing; --nominal makes it a category")
    if not is_declared and len(levels) > 2 and all(re.search(r"\d", level) for level in levels):
        notes.append(f"{said} is nominal: {listing([*levels], 3)} are not numbers in one unit")
    return column


def _why_no_feature(cells: pd.Series, absent: set[str]) -> str | None:
    if cells.nunique() == 1:
        return f"its only value is {cells.iloc[0][:40]!r}"
    present = cells[~cells.isin(absent)]
    if present.nunique() >= max(_FEWEST_NAMES, 0.9 * len(present)):
        return f"it holds names or free text, such as {present.iloc[0][:40]!r}"
    return None


def _numbers(cells: pd.Series, notes: list[str]) -> _Numbers | None:
    """Return the column's readings if it is numeric, None if nominal; refuse a doubtful mix."""
    if plain := _plain_numbers(cells):
        return plain
    counts = Counter(cells[cells != ""])
    parsed = {cell: parse_number(cell) for cell in counts}
    units = Counter(number.unit for cell in counts.elements() if (number := parsed[cell]))
    unit = max(units, key=lambda unit: (unit == "", units[unit]), default="")
    readings = {cell: number for cell, number in parsed.items() if number and number.unit == unit}
    if words := [cell for cell in counts if cell not in readings]:
        # Levels such as 2, 3, 4, 5more: a few whole numbers, and words that are no slips.
        levels = (
            len(counts) <= _FEW_LEVELS
            and all(cell.isdecimal() for cell in readings)
            and all(counts[word] >= max(3, counts.total() / 20) for word in words)
        )
        few_numbers = 2 * sum(counts[cell] for cell in readings) < counts.total()
        if unit or levels or (few_numbers and len(readings) <= max(len(words), 2)):
            return None
        cause = "has a unit" if parsed[words[0]] else "is not a number"
        raise DataError(
            f"{_locate(cells, words[0])} {cause}, unlike other values there. Correct it, or use "
            "--missing if it marks a missing value, --nominal if the column holds categories, or "
            "--ignore."
        )
    if unit:
        notes.append(
            f"column {cells.name!r}: read as numbers in the unit {unit!r}, unless --nominal"
        )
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
        if (number := parse_number(cell)) and "," not in number.values:
            return _Numbers(cells, {cell: number}, values)
    return None if dotted else _Numbers(cells, {}, values)


def _mark(column: _Numbers, in_file: set[str], separator: str, notes: list[str]) -> str:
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
        if len(values := {*number.values.values()}) > 1:
            doubt = f"{_locate(column.cells, cell)} could be {min(values):g} or {max(values):g}"
            # Semicolons between fields are the habit of countries that group thousands with points.
            if "," in cell or separator == ";" or in_file:
                raise DataError(f"{doubt}. Name the decimal mark with --decimal . or --decimal ,")
            notes.append(f"{doubt}, and is read with a decimal point, unless --decimal ,")
            break
    return "."


def _values(column: _Numbers, mark: str) -> pd.Series:
    cells = column.cells
    read = {cell: number.values.get(mark) for cell, number in column.readings.items()}
    if unread := [cell for cell, value in read.items() if value is None]:
        raise DataError(
            f"{_locate(cells, unread[0])} is not a number with the decimal mark {mark!r}. "
            "Correct it, or change --decimal."
        )
    values = pd.Series(
        cells.map(read) if column.plain is None else column.plain, cells.index, float
    )
    if (huge := values.abs() > LARGEST_NUMBER).any():
        raise DataError(
            f"{_locate(cells, cells[huge].iloc[0])} is infinite or beyond {LARGEST_NUMBER:g}. "
            "Correct it, or use --missing if it marks a missing value."
        )
    return values


def _locate(cells: pd.Series, cell: str) -> str:
    return f"line {cells.index[cells == cell][0]}, column {cells.name!r}: {cell[:40]!r}"
