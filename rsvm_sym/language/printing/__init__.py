"""Formulas as people write them: one layout, in plain text, LaTeX or MathML."""

from rsvm_sym.language.printing.latex import LATEX
from rsvm_sym.language.printing.notation import TEXT
from rsvm_sym.language.printing.page import Printable, typeset

__all__ = ["to_latex", "to_text"]


def to_text(subject: Printable) -> str:
    """An expression, a condition, a set, a problem or a system, in Unicode text."""
    return typeset(subject, TEXT)


def to_latex(subject: Printable) -> str:
    """The same for LaTeX's math mode, without delimiters. It needs only amsmath."""
    return typeset(subject, LATEX)
