"""Finding the table in delimited text: its separator, its header, and the lines around it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pandas as pd

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.tables.columns import is_missing_number
from rsvm_sym.experiments.tables.numbers import parse_number
from rsvm_sym.experiments.tables.options import ReadOptions, find_column, is_position
from rsvm_sym.experiments.tables.text import fold, listing, tidy

# In order of preference. Commas also occur in numbers, and spaces in names, so they come last.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLED_ROWS = 300
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_cells(text: str, target: str, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """Return the table's cells as text, under its column names and indexed by line number."""
    separator = options.separator
    if directive := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = separator or directive[1], "\n" + text[directive.end() :]
    separator = (
        _SEPARATOR_NAMES.get(separator, separator) if separator else _separator(text, target)
    )
    if len(separator) != 1 or separator in '"\n\r':
        raise DataError("--separator takes one character other than a quote, or 'tab' or 'space'.")
    rows = list(_rows(text, separator))
    if not rows:
        raise DataError("it has separators but no values. Export the table again.")
    width = _usual_width(rows)
    start, has_header = _find_start(rows, width, target, options)
    if start:
        notes.append(f"skipped {start} line(s) above the table")
    names, body = (list(rows[start].cells), rows[start + 1 :]) if has_header else ([], rows[start:])
    body = _without_remarks(body, names, notes)
    if not body:
        raise DataError("it has a header but no data rows. Export the table again.")
    if has_header and len(names) == width - 1 and _first_column_names_rows(body, width):
        names.insert(0, "")
    cells = _rectangle(body, names or [""] * width)
    if not has_header:
        notes.append(f"no header, so the columns are named 1 to {cells.shape[1]}")
        cells.columns = [str(number + 1) for number in range(cells.shape[1])]
    cells.attrs["separator"] = separator
    return _without_units_and_totals(cells, find_column(list(cells.columns), target), notes)


def _rows(text: str, separator: str, *, check_quotes: bool = True) -> Iterator[_Row]:
    source = io.StringIO(text)
    lines = (line.replace("\t", " ").strip() + "\n" for line in source)
    reader = csv.reader(
        lines if separator == " " else source, delimiter=separator, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows after it, up to the next quote or the end.
            if check_quotes and any(_holds_rows(cell, separator, len(cells)) for cell in cells):
                raise csv.Error("a quoted value runs on over other rows")
            row = _Row(line, [tidy(cell) for cell in cells])
            if any(row.cells):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if check_quotes:
            raise DataError(f"line {line}: {error}. Look there for an unclosed quote.") from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    return "\n" in cell and separator != " " and cell.count(separator) >= max(width - 1, 2)


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width))


def _separator(text: str, target: str) -> str:
    """Choose the separator that sets the target's name apart, and gives most rows one width."""
    agreement = {}
    for separator in _SEPARATORS:
        rows = list(islice(_rows(text, separator, check_quotes=False), _SAMPLED_ROWS))
        if rows and (width := _usual_width(rows)) > 1:
            share = sum(len(row.cells) == width for row in rows) / len(rows)
            named = not is_position(target) and any(
                fold(target) in map(fold, row.cells) for row in rows[:20] if len(row.cells) == width
            )
            # Spaces also pad other separators and divide prose, so they must win clearly.
            agreement[separator] = (share + named) * (0.6 if separator == " " else 1)
    if not agreement:
        raise DataError(
            "it has one column only, as no comma, semicolon, tab, bar or space divides its "
            "lines. Name the separator with --separator."
        )
    return max(agreement, key=agreement.__getitem__)


def _find_start(
    rows: list[_Row], width: int, target: str, options: ReadOptions
) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header."""
    head = rows[:_SAMPLED_ROWS]
    if options.header is not False and not is_position(target):
        wanted = fold(target)
        named = [index for index, row in enumerate(head) if wanted in map(fold, row.cells)]
        # Export details may mention the target too, so the fullest such row is the header.
        index = max(named, key=lambda index: len(head[index].filled), default=None)
        if index is not None and len(head[index].cells) > 1:
            place = [fold(cell) for cell in head[index].cells].index(wanted)
            others = (row for row in head[index + 1 :] if row.cells != head[index].cells)
            repeats = sum(
                row.cells[place : place + 1] == [head[index].cells[place]] for row in others
            )
            if not repeats or options.header:
                return index, True
    start = next((index for index, row in enumerate(head) if not _is_title(row, width)), 0)
    if options.header is not None:
        return start, options.header
    return start, _is_header(head[start], head[start + 1 :])


def _is_title(row: _Row, width: int) -> bool:
    if row.cells[0].startswith("#") and len(row.cells) != width:
        return True
    if parse_number(row.filled[0]):
        return False
    if len(row.cells) < width - 1:
        return sum(parse_number(cell) is not None for cell in row.cells) <= 1
    return len(row.filled) == 1 or (len(row.filled) == 2 and width > 3 and not any(row.cells[2:]))


def _is_header(first: _Row, below: list[_Row]) -> bool:
    """A header has words above columns of numbers; with no such column, words of its own."""
    below = [row for row in below if row.cells != first.cells]
    if not below:
        return not any(map(parse_number, first.cells))
    width = _usual_width(below)
    columns = zip(*(row.cells for row in below if len(row.cells) == width), strict=True)
    pairs = list(zip(first.cells, columns, strict=False))
    tops = [top for top, column in pairs if _mostly_numbers(list(column))]
    words = [top for top in tops if not parse_number(top) and not is_missing_number(top)]
    recurring = [top for top, column in pairs if top and fold(top) in map(fold, column)]
    if 2 * len(words) > len(tops):
        return True
    counting = first.filled == [str(number) for number in range(len(first.filled))]
    new_words = [top for top, _ in pairs if top not in recurring and not parse_number(top)]
    if not words and not counting and (recurring or (tops and not new_words)):
        return False
    if not tops and not recurring:
        return True
    raise DataError(
        f"line {first.line} ({listing(first.cells, 6)}) could be column names or data. "
        "Say which with --header or --no-header."
    )


def _mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing_number(cell)]
    return 2 * sum(parse_number(cell) is not None for cell in present) > len(present)


def _without_remarks(body: list[_Row], names: list[str], notes: list[str]) -> list[_Row]:
    """Drop comments, repeats of the header, and lines of prose below the table."""
    if not body:
        return body
    width, end = _usual_width(body), len(body)
    while end and len(body[end - 1].cells) == 1 and not parse_number(body[end - 1].cells[0]):
        end -= 1
    kept = [
        row
        for row in body[:end]
        if row.cells != names and not (row.cells[0].startswith("#") and len(row.cells) != width)
    ]
    if len(kept) < len(body):
        first = min({row.line for row in body} - {row.line for row in kept})
        notes.append(
            f"skipped {len(body) - len(kept)} line(s) of remarks or repeated headers, "
            f"the first on line {first}"
        )
    return kept


def _first_column_names_rows(body: list[_Row], width: int) -> bool:
    """R writes row names with no heading, so that the header is one field short."""
    first = [row.cells[0] for row in body]
    # Decimal commas in a comma-separated file also make every row one field longer.
    counting = first == [str(number + 1) for number in range(len(body))]
    named = len(set(first)) == len(first) and not any(map(parse_number, first))
    full = all(len(row.cells) == width for row in body) and any(row.cells[-1] for row in body)
    return full and (counting or named)


def _rectangle(body: list[_Row], names: list[str]) -> pd.DataFrame:
    width = len(names)
    used = max(index + 1 for index in range(width) if names[index] or index == 0)
    if not any(names):
        used = width
        while used > 1 and not any(any(row.cells[used - 1 :]) for row in body):
            used -= 1
    usual = _usual_width(body)
    for row in body:
        # One field too many, the last of them empty, is a shifted row unless all rows are so.
        shifted = len(row.cells) > max(width, usual) and not row.cells[width - 1]
        if len(row.cells) < used or any(row.cells[width:]) or shifted:
            raise DataError(
                f"line {row.line} has {len(row.cells)} field(s) where {width} are expected. "
                "Give every row a field for each column, and put quotes around a value that "
                "contains the separator; --separator names another separator."
            )
    cells = pd.DataFrame(
        [row.cells[:width] + [""] * (width - len(row.cells)) for row in body],
        index=[row.line for row in body],
        columns=names,
        dtype=object,
    )
    return cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]


def _without_units_and_totals(cells: pd.DataFrame, target: int, notes: list[str]) -> pd.DataFrame:
    """Drop a first row of units and a last row of totals. Neither has a label that recurs."""
    labels = cells.iloc[:, target]

    def stands_alone(row: int) -> bool:
        label = labels.iloc[row]
        return len(cells) > 2 and (not label or (labels == label).sum() == 1)

    if stands_alone(0):
        below = cells.iloc[1:_SAMPLED_ROWS].T.to_numpy().tolist()
        tops = [
            top for top, rest in zip(cells.iloc[0], below, strict=True) if _mostly_numbers(rest)
        ]
        if not all(map(is_missing_number, tops)) and not any(map(parse_number, tops)):
            notes.append(f"skipped line {cells.index[0]}, which holds units and no numbers")
            cells = cells.iloc[1:]
    if stands_alone(-1) and any(_SUMMARY.fullmatch(fold(c)) for c in cells.iloc[-1, [0, target]]):
        notes.append(f"skipped line {cells.index[-1]}, which holds totals")
        cells = cells.iloc[:-1]
    return cells
