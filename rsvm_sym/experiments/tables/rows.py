"""Rows of a table that are no samples: units, rules and summaries."""

import re
from itertools import takewhile

import pandas as pd

from rsvm_sym.experiments.tables.columns import category_key, is_missing_number, mostly_numbers
from rsvm_sym.experiments.tables.numbers import parse_number
from rsvm_sym.experiments.tables.text import fold

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|median|min|max|std|sd|count):?"
)
_SAMPLED_ROWS = 300


def without_summaries(
    cells: pd.DataFrame, target: int, positive: str, notes: list[str]
) -> pd.DataFrame:
    """Drop each row whose label does not recur, if it has no number or is called a summary.

    Summaries that end the table go if their label is a number, which a total may equal by chance.
    """
    labels, firsts = cells.iloc[:, target], cells.iloc[:, 0].map(fold)
    is_lone = ~labels.duplicated(keep=False) | labels.map(is_missing_number)
    ending = takewhile(lambda k: is_lone[k] or _SUMMARY.fullmatch(firsts[k]), cells.index[::-1])
    is_last = cells.index.isin([line for line in ending if parse_number(labels[line])])
    is_last &= ~firsts.duplicated(keep=False)
    numeric = [mostly_numbers(column) for column in cells.iloc[:_SAMPLED_ROWS].T.to_numpy()]

    def is_no_sample(line: int) -> bool:
        if _SUMMARY.fullmatch(firsts[line]) or _SUMMARY.fullmatch(fold(labels[line])):
            return True
        is_negative = is_lone[line] and category_key(labels[line]) != category_key(positive)
        return is_negative and any(numeric) and not any(map(parse_number, cells.loc[line][numeric]))

    lines = [*filter(is_no_sample, cells.index[is_lone | is_last])] if len(cells) > 2 else []
    if lines:
        notes.append(
            f"skipped {len(lines)} row(s) of units or summaries, the first on line {lines[0]}"
        )
    return cells.drop(lines)
