"""Finding the table in delimited text: its separator, its header, and the lines above it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
from clevercsv import Detector

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.tables.columns import is_missing_number, mostly_numbers
from rsvm_sym.experiments.tables.numbers import parse_number
from rsvm_sym.experiments.tables.options import ReadOptions, is_position
from rsvm_sym.experiments.tables.text import fold, listing, tidy

_SEPARATORS = ["\t", ";", "|", ",", " "]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 300, 30_000
_LIBSVM = re.compile(r"(?:\s*#.*\n)*(?:[+-]?[\d.]+(?:[ \t]+\d+:[\d.eE+-]+)+\s*\n){2}")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_cells(text: str, target: str, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """Return the table's cells as text, under its column names and indexed by line number."""
    separator = options.separator
    if not separator and _LIBSVM.match(text[:_SAMPLED_CHARACTERS]):
        raise DataError(
            "it is in the libsvm format of index:value pairs, which is not read. Convert it with "
            "sklearn.datasets.load_svmlight_file, and save it as CSV."
        )
    if directive := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = separator or directive[1], "\n" + text[directive.end() :]
    separator, quote, escape = _dialect(text, _SEPARATOR_NAMES.get(separator or "", separator))
    if not (rows := list(_rows(text, separator, quote, escape))):
        raise DataError("it has separators but no values. Export the table again.")
    width = _usual_width(rows)
    start, names = _find_header(rows, width, target, options)
    if start > bool(names):
        notes.append(f"skipped {start - bool(names)} line(s) above the table")
    if not (body := _without_remarks(rows[start:], names, notes)):
        raise DataError("it has a header but no data rows. Export the table again.")
    if names and rows[start - 1].cells != names:
        notes.append(f"the comment on line {rows[start - 1].line} is taken for the header")
    # Decimal commas can also make each row one field longer, but R quotes the names of its rows.
    is_plain = separator == "," and text.split("\n")[body[0].line - 1][0] != '"'
    if len(names) == width - 1 and _has_row_names(body, width, is_plain):
        names = ["", *names]
    cells = _rectangle(body, names or [""] * width)
    if not names:
        notes.append(f"no header, so the columns are named 1 to {cells.shape[1]}")
        cells.columns = [str(number + 1) for number in range(cells.shape[1])]
    cells.attrs["separator"] = separator
    return cells


def _dialect(text: str, separator: str | None) -> tuple[str, str, str | None]:
    """Return the separator, the quote (Weka's is single) and its escape (R's is a backslash)."""
    if separator and (len(separator) != 1 or separator in '"\n\r'):
        raise DataError("--separator takes one character other than a quote, or 'tab' or 'space'.")
    sample = re.sub(" +", " ", text[:_SAMPLED_CHARACTERS])
    found = Detector().detect(sample, delimiters=[separator] if separator else _SEPARATORS)
    if not (separator := separator or (found.delimiter if found else None)):
        raise DataError(
            "no comma, semicolon, tab, bar or space divides its lines evenly. Name the separator "
            "with --separator."
        )
    quote = "'" if found and found.quotechar == "'" and '"' not in text else '"'
    return separator, quote, "\\" if found and found.escapechar == "\\" else None


def _rows(text: str, separator: str, quote: str, escape: str | None) -> Iterator[_Row]:
    lines = list(io.StringIO(text))
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    split = partial(csv.reader, delimiter=separator, quotechar=quote, skipinitialspace=True)
    reader, line = split(lines, escapechar=escape), 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows after it, and then breaks the strict rules.
            if reader.line_num > line:
                next(split(lines[line - 1 : reader.line_num], escapechar=escape, strict=True))
            if any((row := _Row(line, [tidy(cell) for cell in cells])).cells):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line}: {error}. Look there for an unclosed quote.") from None


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _find_header(
    rows: list[_Row], width: int, target: str, options: ReadOptions
) -> tuple[int, list[str]]:
    """Return the index of the first row of data, and the names of the columns if there are any."""
    head = rows[:_SAMPLED_ROWS]
    start = next((index for index, row in enumerate(head) if not _is_title(row, width)), 0)
    if options.header is False:
        return start, []
    # numpy writes its header as a comment.
    names = [_uncommented(row.cells, width) for row in head]
    named = [index for index, own in enumerate(names) if fold(target) in map(fold, own)]
    if named and not is_position(target):
        # Export details may mention the target too, so the fullest such row is the header.
        index = max(named, key=lambda index: len(head[index].filled))
        place = list(map(fold, names[index])).index(fold(target))
        below = (own[place : place + 1] for own in names[index + 1 :] if own != names[index])
        if names[index][1:] and (options.header or [names[index][place]] not in below):
            return index + 1, names[index]
    is_commented = start and head[start - 1].cells[0][:1] == "#" and len(names[start - 1]) == width
    for index in (start, start - 1)[: 1 + bool(is_commented)]:
        if _is_header(_Row(head[index].line, names[index]), head[index + 1 :], options.header):
            return index + 1, names[index]
    return (start + 1, names[start]) if options.header else (start, [])


def _uncommented(cells: list[str], width: int) -> list[str]:
    if cells[0] in ("#", "%") and len(cells) > width:
        return [cell.removesuffix(",") for cell in cells[1:]]
    return [cells[0].removeprefix("# "), *cells[1:]]


def _is_title(row: _Row, width: int) -> bool:
    if row.cells[0].startswith("#") and len(row.cells) != width:
        return True
    if _unit(row.filled[0]) == "":
        return False
    if len(row.cells) < width - 1:
        return sum(_unit(cell) == "" for cell in row.cells) <= 1
    return len(row.filled) == 1 or (len(row.filled) == 2 and width > 3 and not any(row.cells[2:]))


def _unit(cell: str) -> str | None:
    """Return the unit of a number, which may be empty, or None for a word."""
    return number.unit if (number := parse_number(cell)) else None


def _is_header(first: _Row, below: list[_Row], is_said: bool | None) -> bool:
    """A header has words above columns of numbers; with no such column, words of its own."""
    below = [row for row in below if row.cells != first.cells]
    if not below:
        return not any(map(parse_number, first.cells))
    width = _usual_width(below)
    columns = list(zip(*(row.cells for row in below if len(row.cells) == width), strict=True))
    # R's header is one field short, since the names of the rows have no heading.
    pairs = list(zip(first.cells, columns[len(first.cells) == width - 1 :], strict=False))
    tops = [(top, column) for top, column in pairs if mostly_numbers(column)]
    words = [
        t
        for t, c in tops
        if _unit(t) not in {"", *map(_unit, c)} - {None} and not is_missing_number(t)
    ]
    recurring = [top for top, column in pairs if top and fold(top) in map(fold, column)]
    if 2 * len(words) > len(tops) or not (tops or recurring):
        return True
    counting = first.filled == [str(number) for number in range(len(first.filled))]
    new_words = [top for top, _ in pairs if top not in recurring and not parse_number(top)]
    if is_said or (not words and not counting and (recurring or not new_words)):
        return False
    raise DataError(
        f"line {first.line} ({listing(first.cells, 6)}) could be column names or data. "
        "Say which with --header or --no-header."
    )


def _without_remarks(body: list[_Row], names: list[str], notes: list[str]) -> list[_Row]:
    """Drop comments, repeats of the header, and lines of prose."""
    width, firsts = _usual_width(body), {row.cells[0] for row in body}

    def is_a_remark(first: str, *others: str) -> bool:
        """An identifier such as #12, or #N/A, starts no comment."""
        is_apart = len(others) + 1 != width or first[1:2] == " " or first[1:] in firsts
        return is_apart if first[:1] == "#" else not others and _unit(first) != ""

    kept = [row for row in body if row.cells != names and not is_a_remark(*row.cells)]
    if skipped := {row.line for row in body} - {row.line for row in kept}:
        notes.append(f"skipped {len(skipped)} remark(s) or header(s), from line {min(skipped)} on")
    return kept


def _has_row_names(body: list[_Row], width: int, is_plain: bool) -> bool:
    first = [row.cells[0] for row in body]
    counting = first == [str(number + 1) for number in range(len(body))]
    named = len(set(first)) == len(first) and not (is_plain and any(map(parse_number, first)))
    is_even = all(len(row.cells) == width for row in body)
    return any(any(row.cells[width - 1 :]) for row in body) and (counting or (named and is_even))


def _rectangle(body: list[_Row], names: list[str]) -> pd.DataFrame:
    width, usual = len(names), _usual_width(body)
    filled = [names] if any(names) else [row.cells[:width] for row in body]
    used = max((k + 1 for cells in filled for k, cell in enumerate(cells) if cell), default=1)
    for row in body:
        # One field too many, the last of them empty, is a shifted row unless all rows are so.
        shifted = len(row.cells) > max(width, usual) and not row.cells[width - 1]
        if len(row.cells) < used or any(row.cells[width:]) or shifted:
            raise DataError(
                f"line {row.line} has {len(row.cells)} field(s) where {width} are expected. "
                "Give every row a field for each column, and put quotes around a value that "
                "contains the separator; --separator names another separator."
            )
    padded = [row.cells[:width] + [""] * (width - len(row.cells)) for row in body]
    cells = pd.DataFrame(padded, [row.line for row in body], names, dtype=object)
    return cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]
