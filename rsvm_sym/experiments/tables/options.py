"""What a user can say about a file where the file itself is ambiguous."""

from collections.abc import Sequence
from dataclasses import dataclass

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.tables.text import fold, listing, tidy


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of its name; None means "work it out"."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    ignore: Sequence[str] = ()
    nominal: Sequence[str] = ()
    missing: Sequence[str] = ()


def is_position(column: str) -> bool:
    """Tell whether `column` can mean a place in the row, as opposed to a name only."""
    return fold(column) in ("first", "last") or (column.isdecimal() and len(column) < 9)


def find_column(names: Sequence[str], column: str) -> int:
    """Return the index of a column given by name, by number from 1, or as `first` or `last`."""
    for form in (tidy, fold):
        matches = [index for index, name in enumerate(names) if form(name) == form(column)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise DataError(
                f"columns {matches[0] + 1} and {matches[1] + 1} are both named {column!r}. "
                "Give the column's number instead."
            )
    if is_position(column):
        number = {"first": 1, "last": len(names)}.get(fold(column)) or int(column)
        if 1 <= number <= len(names):
            return number - 1
    raise DataError(
        f"it has no column {column!r}. Its columns are {listing(list(names))}. "
        f"Give a name, a number from 1 to {len(names)}, or 'last'."
    )
