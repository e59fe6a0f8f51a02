"""The stars, daggers, primes and titles that several pages share."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from rsvm_sym.language.annotations import Named
from rsvm_sym.language.printing.notation import Notation
from rsvm_sym.language.program import Program
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.uncertainty import Uncertain

_OPTIMUM_MARKS = ("star", "dagger", "double dagger")


def _meaning(leaf: Symbol | Dim | Named) -> Hashable:
    """What a name stands for, whichever indices it is written with."""
    if isinstance(leaf, Named | Uncertain):
        neutral = {i: Index.make((), (f"#{k}", i.size)) for k, i in enumerate(leaf.free_indices)}
        return leaf.args[0].subs(neutral), leaf.shape, "defined"
    return leaf


@dataclass
class Marks:
    """What each mark stands for. A mark is handed out on first use, and is never taken back.

    `leaves` are the symbols, sizes, definitions and indices whose spellings must be kept apart on
    every page. `titles` has what each problem is called, and `numbered` those that have no name.
    A problem in `originals` was made from one of the claim's own, and has that one's marks.
    """

    optima: list[Program] = field(default_factory=list)
    meanings: dict[str, list[Hashable]] = field(default_factory=dict)
    leaves: list[Symbol | Dim | Named | Index] = field(default_factory=list)
    titles: dict[Program, str] = field(default_factory=dict)
    numbered: list[Program] = field(default_factory=list)
    originals: dict[Program, Program] = field(default_factory=dict)

    def of_optimum(self, program: Program, notation: Notation) -> str:
        """The mark of a problem's optimum: a star for the first that is met, then daggers."""
        program = self.originals.get(program, program)
        if program not in self.optima:
            self.optima.append(program)
        repeats, kind = divmod(self.optima.index(program), len(_OPTIMUM_MARKS))
        return notation.signs[_OPTIMUM_MARKS[kind]] * (repeats + 1)

    def primes(self, leaf: Symbol | Dim | Named) -> int:
        """How many other things of this name were met first."""
        known, meaning = self.meanings.setdefault(leaf.name, []), _meaning(leaf)
        if meaning not in known:
            known.append(meaning)
        return known.index(meaning)

    def name_of(self, program: Program) -> str | None:
        """The title of a problem that has a name.

        Names take no part in equality, so a cached formula may hold the problem under another.
        """
        program = self.originals.get(program, program)
        return None if program in self.numbered else self.titles.get(program, program.name)


_IN_FORCE: ContextVar[Marks | None] = ContextVar("marks", default=None)


@contextmanager
def marked_as(marks: Marks) -> Iterator[None]:
    """Within the block every new page has these marks, even the page behind `str(formula)`."""
    token = _IN_FORCE.set(marks)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def current_marks() -> Marks:
    """The marks that are in force, or else new ones."""
    return _IN_FORCE.get() or Marks()
