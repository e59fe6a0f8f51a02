"""The names on one page. Different things never look the same there."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from rsvm_sym.language.annotations import Named
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing.marks import Marks, current_marks
from rsvm_sym.language.printing.notation import ACCENTS, GREEK, Notation
from rsvm_sym.language.program import Optimal, Program
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol

_LETTERS = GREEK | {"lam": "λ", "eps": "ε"}


def _parts(name: str) -> tuple[str, ...]:
    """The letter and its subscripts: β and 0 for beta_0, and x̄ for xbar or x_bar."""
    parts = name.removesuffix("_").split("_")
    if not all(parts) or parts[0] == "Sigma":
        # A capital sigma would read as a sum.
        return (name,)
    if (stem := parts[0].removesuffix("bar")) != parts[0] and len(_LETTERS.get(stem, stem)) == 1:
        parts[:1] = stem, "bar"
    letter, *rest = (_LETTERS.get(part, part) for part in parts)
    if len(letter) == 1 and rest and rest[0] in ACCENTS:
        letter += ACCENTS[rest.pop(0)]
    return (letter, *rest)


class Names:
    """Spells the symbols, sizes and definitions in `nodes`, and any that are met later."""

    def __init__(self, notation: Notation, nodes: Iterable[Node], marks: Marks | None) -> None:
        self.notation = notation
        self.shared = marks or current_marks()
        parts = [*self.shared.leaves, *(part for node in nodes for part in node.walk())]
        self._values = {p.name for p in parts if isinstance(p, Symbol | Dim | Named)}
        self._indices = {p.name for p in parts if isinstance(p, Index)}
        self._spellings = Counter(map(_parts, self._values | self._indices))

    def _split(self, name: str) -> tuple[str, ...]:
        parts = _parts(name)
        return parts if self._spellings[parts] <= 1 else (name,)

    def optimum_mark(self, program: Program) -> str:
        """The mark of a problem's optimum."""
        return self.shared.of_optimum(program, self.notation)

    def marks(self, leaf: Symbol | Dim | Named) -> str:
        """What is raised after the name."""
        if isinstance(leaf, Optimal):
            return self.optimum_mark(leaf.program)
        return self.notation.signs["prime"] * self.shared.primes(leaf)

    def spell(self, name: str, subscripts: Sequence[str] = (), marks: str = "") -> str:
        """The name, with more subscripts after its own."""
        letter, *own = map(self.notation.identifier, self._split(name))
        return self.notation.scripts(letter, [*own, *subscripts], marks)

    def takes_subscripts(self, name: str) -> bool:
        """Whether x[i] may be written x_i, which it may not beside a symbol named x_i."""
        own = self._split(name)
        return not any(
            parts[: len(own)] == own and parts[len(own)] in self._indices
            for parts in self._spellings
            if len(parts) > len(own)
        )

    def index_name(self, index: Index, in_scope: Iterable[str]) -> str:
        """The index's own name, unless a symbol or another index in scope has it."""
        taken = {*in_scope, *self._values}
        if index.name not in taken:
            return index.name
        taken |= self._indices | {part for parts in self._spellings for part in parts[1:]}
        numbered = (f"{index.name}{number}" for number in itertools.count(2))
        return next(name for name in itertools.chain("jlkst", numbered) if name not in taken)
