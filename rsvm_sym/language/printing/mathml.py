"""The MathML Core notation, which browsers draw with no script and nothing fetched."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from rsvm_sym.language.printing.notation import ACCENTS, TEXT, Notation, Row

_OVER = {ACCENTS["bar"]: "¯", ACCENTS["hat"]: "ˆ", ACCENTS["tilde"]: "˜"}


_TALL = ("<mfrac", "<munder", "<mtable")
_FENCES = {
    "brackets": "()",
    "square brackets": "[]",
    "braces": "{}",
    "angles": "⟨⟩",
    "abs": "||",
    "norm": "‖‖",
}


def _cells(rows: Sequence[Sequence[str]]) -> str:
    cell = '<mtd style="text-align: left">{}</mtd>'.format
    lines = "".join(f"<mtr>{''.join(map(cell, row))}</mtr>" for row in rows)
    return f"<mtable>{lines}</mtable>"


class MathML(Notation):
    """Presentation markup. A table is an HTML table of formulas, so that its rows can wrap."""

    stacks_fractions = True
    forms: ClassVar[Mapping[str, str]] = {
        "root": "<msqrt>#1</msqrt>",
        "inverse": "<msup><mrow>#1</mrow><mrow><mo>−</mo><mn>1</mn></mrow></msup>",
        "fraction": "<mfrac><mrow>#1</mrow><mrow>#2</mrow></mfrac>",
        "transpose": '<msup><mrow>#1</mrow><mi mathvariant="normal">T</mi></msup>',
    }
    signs: ClassVar[Mapping[str, str]] = {
        name: f"<mo>{escape(sign.strip())}</mo>" for name, sign in TEXT.signs.items()
    } | {
        "negative": '<mo form="prefix">−</mo>',
        "times": '<mspace width="0.17em"></mspace>',
        "sum": "<mo>∑</mo>",
        "infinity": '<mi mathvariant="normal">∞</mi>',
        "placeholder": "<mtext>·</mtext>",
        "star": "<mtext>∗</mtext>",
        "identity": "<mi>𝐈</mi>",
        "ones": "<mn>𝟏</mn>",
        "max": "<mi>max</mi>",
        "min": "<mi>min</mi>",
        "worst": "<mi>worst</mi>",
    }

    def form(self, name: str, *parts: str) -> str:
        if name == "call":
            return parts[0] + self.form("brackets", parts[1])
        if name not in _FENCES:
            return super().form(name, *parts)
        # Chromium gives a bracket that may stretch the width of its largest size.
        stretchy = str(any(tag in parts[0] for tag in _TALL)).lower()
        left, right = (f'<mo stretchy="{stretchy}">{fence}</mo>' for fence in _FENCES[name])
        return f"<mrow>{left}<mrow>{parts[0]}</mrow>{right}</mrow>"

    def words(self, text: str) -> str:
        return f"<mtext>{escape(text).replace(' ', '&#160;')}</mtext>"

    def number(self, digits: str) -> str:
        return f"<mn>{digits}</mn>"

    def identifier(self, name: str) -> str:
        if accent := _OVER.get(name[1:]):
            return f'<mover accent="true">{self.identifier(name[0])}<mo>{accent}</mo></mover>'
        return f"<mi>{escape(name)}</mi>"

    def function(self, name: str, latex: str | None = None) -> str:
        return self.identifier(name)

    def scripts(self, base: str, below: Sequence[str] = (), marks: str = "") -> str:
        if not below and not marks:
            return base
        tag = "m" + "sub" * bool(below) + "sup" * bool(marks)
        parts = (base, self.join("tight comma", below), marks)
        return f"<{tag}>{''.join(f'<mrow>{part}</mrow>' for part in parts if part)}</{tag}>"

    def power(self, base: str, exponent: str) -> str:
        if base.startswith("<msub>") and base.endswith("</msub>"):
            lowered = base.removeprefix("<msub>").removesuffix("</msub>")
            return f"<msubsup>{lowered}<mrow>{exponent}</mrow></msubsup>"
        return self.scripts(base, marks=exponent)

    def operator(self, sign: str, below: Sequence[str], body: str) -> str:
        limits = f"<mrow>{self.join('tight comma', below)}</mrow>"
        return f"<munder>{self.signs[sign]}{limits}</munder>{self.signs['times']}{body}"

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        rows = [(value, self.words("if ") + condition) for value, condition in branches]
        return f"<mrow><mo>{{</mo>{_cells([*rows, (otherwise, self.words('otherwise'))])}</mrow>"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return self.form("square brackets", _cells(rows))

    def line(self, content: str) -> str:
        return f'<math displaystyle="true">{content}</math>' if content else ""

    def table(self, rows: Sequence[Row]) -> str:
        lines = [
            f"<tr><th>{self.line(label)}</th><td>{self.line(body)} {self.line(remark)}</td></tr>"
            for label, body, remark in rows
        ]
        return f'<table class="formula">{"".join(lines)}</table>'


MATHML = MathML()
