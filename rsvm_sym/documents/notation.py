"""Formulas in the author's own notation, for repairs that can be pasted into the document."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rsvm_sym.claims.verdict import Repair
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing.latex import Latex
from rsvm_sym.language.printing.names import Names
from rsvm_sym.language.printing.page import Page
from rsvm_sym.language.printing.pieces import Level, Piece

_THIN = re.compile(r"\\, ")


class _AuthorsLatex(Latex):
    def __init__(self, source: str) -> None:
        mark = re.search(r"\^\s*(\{[^{}]*(?:T|top|intercal)\s*\}|T|\\top|\\intercal)", source)
        self.transpose = "^" + (mark[1].replace(" }", "}") if mark else r"{\top}")
        self.has_angles = mark is None or r"\langle" in source
        self.has_bars = r"\|" in source

    def form(self, name: str, *parts: str) -> str:
        if name == "norm" and self.has_bars:
            return rf"\|{parts[0]}\|"
        return parts[0] + self.transpose if name == "transpose" else super().form(name, *parts)


class _AuthorsNames(Names):
    spellings: Mapping[str, str] = {}

    def spell(self, name: str, subscripts: Sequence[str] = (), marks: str = "") -> str:
        if name not in self.spellings:
            return super().spell(name, subscripts, marks)
        written = self.spellings[name]
        return self.notation.scripts(
            f"{{{written}}}" if subscripts and "_" in written else written, subscripts, marks
        )


class _AuthorsPage(Page):
    notation: _AuthorsLatex

    def _dot(self, left: Expression, right: Expression) -> Piece:
        if self.notation.has_angles or len(left.shape) + len(right.shape) > 2:
            return super()._dot(left, right)
        row = self.notation.form("transpose", self.within(left, Level.ATOM))
        return Piece(f"{row} {self.within(right, Level.POWER)}", Level.PRODUCT)


def repair_text(repair: Repair, spellings: Mapping[str, str], source: str, is_negated: bool) -> str:
    """The change as a sentence. `source` is the display, whose habits it follows.

    With `is_negated`, the claim was checked with the objective negated and its sense reversed.
    """
    if is_negated and "objective" in repair.place:
        old, new = (
            -node if isinstance(node, Expression) else node for node in (repair.old, repair.new)
        )
        if old is not None and old == repair.new and repair.place.startswith("the objective"):
            (text,) = _written([old], spellings, source)
            return f"exchange min and max, or change the sign of ${text}$"
        repair = replace(repair, old=old, new=new)
    nodes: list[Node] = [node for node in (repair.old, repair.new) if node is not None]
    if isinstance(old := repair.old, Relation) and isinstance(new := repair.new, Relation):
        nodes = [old.right, new.right] if (old.left, old.sign) == (new.left, new.sign) else nodes
    texts = [f"${text}$" for text in _written(nodes, spellings, source)]
    if len(texts) == 2:
        return f"write {texts[1]} for {texts[0]} ({repair.kind})"
    return f"{'add' if repair.old is None else 'drop'} {texts[0]} ({repair.kind})" if texts else ""


def _written(nodes: Sequence[Node], spellings: Mapping[str, str], source: str) -> list[str]:
    page = _AuthorsPage(_AuthorsLatex(source), nodes)
    page.names = names = _AuthorsNames(page.notation, nodes, None)
    names.spellings = spellings
    texts = (_THIN.sub("", page.formula(node)).replace(" _{", "_{") for node in nodes)
    # The document counts entries from 1.
    return [re.sub(r"\[(\d+)\]", lambda m: f"_{{{int(m[1]) + 1}}}", text) for text in texts]
