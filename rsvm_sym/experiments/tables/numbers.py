"""Numbers as people write them: either decimal mark, grouped digits, signs and units."""

import re
import unicodedata
from typing import NamedTuple


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+"
    if group == ",":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # lakhs and crores
    return re.compile(
        rf"[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII
    )


_WITH_POINT = _grammar(".", ",")
_WITH_COMMA = _grammar(",", ".")
_CURRENCY = re.compile(r"([+-]?)([$€£¥₹]) ?(.+)")
_UNIT = re.compile(r"(.*\d)( ?[%$€£¥₹]| ?°[CF]?| [^\W\d_]{1,4}(?:/[^\W\d_]{1,3})?)")
_LONGEST_NUMBER = 400


class Number(NamedTuple):
    """A cell's value under each decimal mark (None where it cannot be read so), and its unit."""

    with_point: float | None
    with_comma: float | None
    unit: str


def parse_number(cell: str) -> Number | None:
    """Read a tidy cell as a number, or return None if it is not one under either mark."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    if not cell.isascii():
        # Compatibility forms would turn 10² into 102.
        if any(unicodedata.category(character) == "No" for character in cell):
            return None
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if cell.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return Number(float("inf"), float("inf"), "")
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):
        cell = "-" + cell[:-1]
    unit = ""
    if match := _CURRENCY.fullmatch(cell):
        cell, unit = match[1] + match[3], match[2]
    elif match := _UNIT.fullmatch(cell):
        cell, unit = match[1], match[2].strip()
    digits = cell.replace(" ", "").replace("'", "").replace("’", "")
    with_point = with_comma = None
    if _WITH_POINT.fullmatch(cell):
        with_point = float(digits.replace(",", ""))
    if _WITH_COMMA.fullmatch(cell):
        with_comma = float(digits.replace(".", "").replace(",", "."))
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, unit)
