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


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PARTS = re.compile(
    r"([+-]?)((?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3}(?= ))?) ?([\d.,+\-'’ ]*?[\d.](?:[eE][+-]?\d+)?)"
    r"( ?(?:[%$€£¥₹°]|[^\W\d_²³¹⁰-⁹¼-¾⅐-⅞]).{0,15})?"
)
_ACCOUNTING_ZERO = re.compile(r"^([$€£¥₹]) *-$|^- *(?=[$€£¥₹]$)")
_LONGEST_NUMBER = 400


class Number(NamedTuple):
    """A cell's value under each decimal mark with which it can be read, and its unit."""

    values: dict[str, float]
    unit: str


def parse_number(cell: str) -> Number | None:
    """Read a tidy cell as a number, or return None if it is not one under either mark."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    # Compatibility forms would turn 10² into 102.
    if not (cell.isascii() or any(unicodedata.category(sign) == "No" for sign in cell)):
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if cell.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return Number(dict.fromkeys(_GRAMMARS, float("inf")), "")
    cell = _ACCOUNTING_ZERO.sub(r"\g<1>0", cell)
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):
        cell = "-" + cell[:-1]
    if not (match := _PARTS.fullmatch(cell)):
        return None
    cell, unit = match[1] + match[3], match[2] + (match[4] or "").strip()
    marks = (mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(cell))
    values = {m: float(re.sub(rf"[^\deE+{m}-]", "", cell).replace(m, ".")) for m in marks}
    return Number(values, unit) if values else None
