"""How each construct is spelt. The base class spells it in plain text."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import ClassVar

# A line of a table: a label, a formula and a remark, each already in the notation.
Row = tuple[str, str, str]

_LOWER = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "  # noqa: SIM905
        "tau upsilon phi chi psi omega".split(),
        "αβγδεζηθικλμνξπρστυφχψω",
        strict=True,
    )
)
# The capitals that do not look like Latin letters.
_UPPER = {name.title(): c.upper() for name, c in _LOWER.items() if c in "γδθλξπσυφψω"}
GREEK = _LOWER | _UPPER
ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}

_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdigit()


def display_width(text: str) -> int:
    """The columns that `text` takes in a terminal."""
    visible = [c for c in text if not unicodedata.combining(c)]
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


class Notation:
    """Plain text. In `forms`, #1 and #2 stand for the parts; `signs` stand between or before."""

    stacks_fractions = False
    forms: ClassVar[Mapping[str, str]] = {
        "brackets": "(#1)",
        "square brackets": "[#1]",
        "braces": "{#1}",
        "angles": "⟨#1⟩",
        "abs": "|#1|",
        "norm": "‖#1‖",
        "root": "√(#1)",
        "fraction": "#1/#2",
        "call": "#1(#2)",
        "transpose": "#1ᵀ",
        "inverse": "#1⁻¹",
    }
    signs: ClassVar[Mapping[str, str]] = {
        "+": " + ",
        "-": " − ",
        "negative": "−",
        "times": " ",
        "dot": "·",
        "entrywise": " ⊙ ",
        "each entry": "∘",
        "==": " = ",
        "!=": " ≠ ",
        "<=": " ≤ ",
        ">=": " ≥ ",
        "<": " < ",
        ">": " > ",
        ">>": " ⪰ ",
        "<<": " ⪯ ",
        "≻": " ≻ ",
        "≺": " ≺ ",
        "identity": "𝐈",
        "ones": "𝟏",
        "in": " ∈ ",
        "becomes": " ← ",
        "implies": " ⟹ ",
        ",": ", ",
        "tight comma": ",",
        ":": ": ",
        "infinity": "∞",
        "partial": "∂",
        "nabla": "∇",
        "placeholder": "·",
        "sum": "Σ",
        "max": "max",
        "min": "min",
        "worst": "worst",
        "meet": " ∩ ",
        "prime": "′",
        "star": "*",
        "dagger": "†",
        "double dagger": "‡",
    }

    def form(self, name: str, *parts: str) -> str:
        """The construct `name` around its parts."""
        return re.sub(r"#(\d)", lambda slot: parts[int(slot[1]) - 1], self.forms[name])

    def join(self, sign: str, parts: Sequence[str]) -> str:
        """The parts with a sign between them."""
        return self.signs[sign].join(parts)

    def words(self, text: str) -> str:
        """Prose, with its spaces."""
        return text

    def number(self, digits: str) -> str:
        """An unsigned decimal number."""
        return digits

    def identifier(self, name: str) -> str:
        """A name, letter for letter."""
        return name

    def function(self, name: str, latex: str | None = None) -> str:
        """The name of a function, which may bring its own LaTeX."""
        return name

    def scripts(self, base: str, below: Sequence[str] = (), marks: str = "") -> str:
        """`base` with subscripts, and with raised marks such as a star."""
        if not below:
            return base + marks
        joined = ",".join(below)
        if _is_digits(joined):
            return base + joined.translate(_SUBSCRIPT_DIGITS) + marks
        bare = joined in ("∞", "*") or (joined.isalnum() and joined.isidentifier())
        return f"{base}{marks}_{joined}" if bare else f"{base}{marks}_{{{joined}}}"

    def power(self, base: str, exponent: str) -> str:
        """`base`, which has no superscript yet, raised to `exponent`."""
        if _is_digits(exponent):
            return base + exponent.translate(_SUPERSCRIPT_DIGITS)
        return f"{base}^{exponent}" if exponent.isalpha() else f"{base}^({exponent})"

    def operator(self, sign: str, below: Sequence[str], body: str) -> str:
        """A sum or a maximum over what is `below`."""
        return f"{self.scripts(self.signs[sign], below)} {body}"

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        """The value of the first (value, condition) whose condition holds."""
        listed = "".join(f"{value} if {condition}; " for value, condition in branches)
        return f"{{{listed}{otherwise} otherwise}}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        """A matrix of blocks."""
        return f"[{'; '.join(', '.join(row) for row in rows)}]"

    def line(self, content: str) -> str:
        """A whole formula of one line."""
        return content

    def table(self, rows: Sequence[Row]) -> str:
        """A whole formula of several lines, with the labels in a column."""
        width = max((display_width(label) for label, body, _ in rows if body), default=0)
        lines = []
        for label, body, remark in rows:
            margin = label + " " * (width - display_width(label) + 2) if width else label
            lines.append(f"{margin}{body}   {remark}".rstrip())
        return "\n".join(lines)


TEXT = Notation()
