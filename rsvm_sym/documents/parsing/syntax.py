"""The tree of a formula, and the error of one that cannot be read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rsvm_sym.errors import ModelError


class UnreadError(ModelError):
    """A formula is outside what the reader knows, or could mean more than one thing."""


class Syntax(NamedTuple):
    """An operation with its operands. A symbol's name is its `text`, and its LaTeX is `written`."""

    op: str
    args: tuple[Syntax, ...] = ()
    text: str = ""
    written: str = ""

    def walk(self) -> Iterator[Syntax]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self, op: str = "sym") -> list[str]:
        """The text of each node of this kind, once, in order of appearance."""
        return list(dict.fromkeys(node.text for node in self.walk() if node.op == op))

    def replaced(self, values: dict[str, Syntax]) -> Syntax:
        """The tree with symbols replaced."""
        if self.op == "sym":
            return values.get(self.text, self)
        return self._replace(args=tuple(arg.replaced(values) for arg in self.args))


def node(op: str, *args: Syntax, text: str = "") -> Syntax:
    return Syntax(op, args, text)


def number(value: object) -> Syntax:
    return Syntax("num", text=str(value))


def stem(name: str) -> str:
    """The letter of a name, without its font, accent or subscript."""
    return name.partition("_")[0]


def is_symbol(tree: Syntax) -> bool:
    """Whether it is a letter, perhaps with a subscript or a mark."""
    if tree.op == "sup":
        is_mark = tree.args[1].op in ("mark", "group") and tree.args[1].text not in ("T", "prime")
        return is_mark and is_symbol(tree.args[0])
    return is_symbol(tree.args[0]) if tree.op == "sub" else tree.op == "sym"


NAUGHT, UNIT, NOTHING = number(0), number(1), Syntax("nothing")
