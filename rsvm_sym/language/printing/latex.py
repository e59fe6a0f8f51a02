"""The LaTeX notation. Its output is ASCII, and needs only amsmath, whatever the names."""

import itertools
import unicodedata
from collections.abc import Mapping, Sequence
from typing import ClassVar

from rsvm_sym.language.printing.notation import ACCENTS, GREEK, Notation, Row

_MATH = {letter: f"\\{name}" for name, letter in GREEK.items()} | {
    "ε": r"\varepsilon",
    "ϵ": r"\epsilon",
    "\\": r"\backslash",
    "~": r"\sim",
    "^": r"\wedge",
    "<": "<",
    ">": ">",
    "|": "|",
    "−": "-",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "⪰": r"\succeq",
    "⪯": r"\preceq",
    "≻": r"\succ",
    "≺": r"\prec",
    "𝐈": r"\mathbf{I}",
    "𝟏": r"\mathbf{1}",
    "⁻": "{}^{-}",
    "∞": r"\infty",
    "∈": r"\in",
    "∂": r"\partial",
    "∇": r"\nabla",
    "‖": r"\|",
    "·": r"\cdot",
    "×": r"\times",
    "†": r"\dagger",
    "‡": r"\ddagger",
    "′": r"{}^{\prime}",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "ᵀ": r"{}^{\top}",
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{c: f"{{}}_{digit}" for digit, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{c: f"{{}}^{digit}" for digit, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"'}
_PUNCTUATION = {"’": "'", "‘": "`", "“": "``", "”": "''", "–": "--", "—": "---", "…": "..."}


def _text_letter(letter: str) -> str:
    if letter.isspace():
        return " "
    if letter.isascii() and letter.isprintable():
        return letter
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return _PUNCTUATION.get(letter, f"[U+{ord(letter):04X}]")


def _spelt(text: str, font: str) -> str:
    # Special characters stay in math mode, where LaTeX and notebooks' MathJax agree on them.
    runs = []
    for special, letters in itertools.groupby(text, _MATH.__contains__):
        run = "".join(letters)
        if special:
            runs += [f"{{{_MATH[letter]}}}" for letter in run]
        else:
            command = font if run.isascii() and run.isalnum() else "text"
            runs.append(f"\\{command}{{{''.join(map(_text_letter, run))}}}")
    return "".join(runs)


_TALL = (r"\frac", r"\sum", r"\begin", r"\left")
_FENCES = {
    "brackets": ("(", ")"),
    "square brackets": ("[", "]"),
    "braces": (r"\{", r"\}"),
    "angles": (r"\langle ", r"\rangle "),
    "abs": (r"\lvert ", r"\rvert "),
    "norm": (r"\lVert ", r"\rVert "),
}


class Latex(Notation):
    """LaTeX's math mode."""

    stacks_fractions = True
    forms: ClassVar[Mapping[str, str]] = {
        "root": r"\sqrt{#1}",
        "fraction": r"\frac{#1}{#2}",
        "transpose": r"#1^{\top}",
        "inverse": "#1^{-1}",
    }
    signs: ClassVar[Mapping[str, str]] = {
        "+": " + ",
        "-": " - ",
        "negative": "-",
        "times": r" \, ",
        "dot": r" \cdot ",
        "entrywise": r" \odot ",
        "each entry": r"\circ ",
        "==": " = ",
        "!=": r" \ne ",
        "<=": r" \le ",
        ">=": r" \ge ",
        "<": " < ",
        ">": " > ",
        ">>": r" \succeq ",
        "<<": r" \preceq ",
        "≻": r" \succ ",
        "≺": r" \prec ",
        "identity": r"\mathbf{I}",
        "ones": r"\mathbf{1}",
        "in": r" \in ",
        "becomes": r" \leftarrow ",
        "implies": r" \implies ",
        ",": r",\ ",
        "tight comma": ",",
        ":": r" \colon ",
        "infinity": r"\infty ",
        "partial": r"\partial ",
        "nabla": r"\nabla ",
        "placeholder": r"{\cdot}",
        "sum": r"\sum",
        "max": r"\max",
        "min": r"\min",
        "worst": r"\operatorname*{worst}",
        "meet": r" \cap ",
        "prime": r"\prime ",
        "star": "*",
        "dagger": r"\dagger ",
        "double dagger": r"\ddagger ",
    }

    def form(self, name: str, *parts: str) -> str:
        if name == "call":
            return parts[0] + self.form("brackets", parts[1])
        if name not in _FENCES:
            return super().form(name, *parts)
        (left, right), (inside,) = _FENCES[name], parts
        if any(command in inside for command in _TALL):
            left, right = rf"\left{left}", rf"\right{right}"
        return f"{left}{inside}{right}"

    def words(self, text: str) -> str:
        return _spelt(text, "text")

    def identifier(self, name: str) -> str:
        for accent, mark in ACCENTS.items():
            if name[1:] == mark:
                return f"\\{accent}{{{self.identifier(name[0])}}}"
        if name.isascii() and (name.isdigit() or (len(name) == 1 and name.isalpha())):
            return name
        return _MATH[name] if name.isalpha() and name in _MATH else _spelt(name, "mathrm")

    def function(self, name: str, latex: str | None = None) -> str:
        return latex or (self.signs[name] if name in ("max", "min") else self.identifier(name))

    def scripts(self, base: str, below: Sequence[str] = (), marks: str = "") -> str:
        lowered = f"_{{{','.join(below)}}}" if below else ""
        return base + lowered + (f"^{{{marks.strip()}}}" if marks else "")

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{{{exponent}}}"

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        # A row that began with [ would be read as an option of the line break before it.
        rows = [rf"{{{value}}} & \text{{if }} {condition}" for value, condition in branches]
        rows.append(rf"{{{otherwise}}} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        lines = (" & ".join(f"{{{cell}}}" for cell in row) for row in rows)
        return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}"

    def table(self, rows: Sequence[Row]) -> str:
        lines = [
            f"& {label} && {body}" + (rf" \qquad {remark}" if remark else "")
            for label, body, remark in rows
        ]
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


LATEX = Latex()
