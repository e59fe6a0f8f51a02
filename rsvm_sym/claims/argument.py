"""A proof as people read it: sentences and displayed formulas, in no notation yet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rsvm_sym.claims.claim import Claim
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Stack
from rsvm_sym.language.node import Computed, Node
from rsvm_sym.language.printing.marks import Marks
from rsvm_sym.language.program import Program

# Prose and formulas. A problem stands for its title, and a `Display` for its tag.
Phrase: TypeAlias = Sequence["str | Node | Program | Display"]


class Nabla(Computed, Expression):
    """The gradient of `args[0]` in `args[1]`, not worked out. It is only ever printed."""

    def _finish(self) -> None:
        self.shape = self.args[1].shape


@dataclass(eq=False)
class Display:
    """A formula on a line of its own. It gets a tag if a sentence cites it."""

    content: Phrase
    remark: Phrase = ()


@dataclass(eq=False)
class Sentence:
    """A sentence, which `link` leads on to the displays if there are any, and then a `sequel`."""

    words: Phrase
    displays: list[Display | Program] = field(default_factory=list)
    link: str = ""
    sequel: Phrase = ()
    opens_paragraph: bool = False

    def phrases(self) -> Iterator[Phrase]:
        yield from (self.words, self.sequel)
        for shown in self.displays:
            yield from (shown.content, shown.remark) if isinstance(shown, Display) else ()


class Passages:
    """Sentences that are written when they are first read, since most proofs never are."""

    def __init__(self, source: Callable[[], Iterable[Sentence]] | tuple[Sentence, ...]) -> None:
        self._source = source

    def written(self) -> tuple[Sentence, ...]:
        if callable(self._source):
            self._source = tuple(self._source())
        return self._source

    def __reduce__(self) -> tuple[Any, ...]:
        return Passages, (self.written(),)


Part: TypeAlias = tuple[Claim, Passages]


@dataclass(frozen=True, eq=False)
class Argument:
    """Each part of a claim with its proof. `cited` maps each axiom that is only cited to a book."""

    parts: tuple[Part, ...]
    marks: Marks
    cited: Mapping[str, str]


def listed(phrases: Iterable[Phrase], last: str = " and ") -> list[Any]:
    """a, b and c."""
    items, joined = list(phrases), list[Any]()
    for k, phrase in enumerate(items):
        joined += [*([last if k == len(items) - 1 else ", "] if k else []), *phrase]
    return joined


def by_entries(key: Expression, value: Expression) -> tuple[Expression, Expression]:
    """An array and its value, at an index if the value is given entry by entry."""
    while isinstance(value, Stack) and value.bound_index not in key.free_indices:
        key, value = key[value.bound_index], value.body
    return key, value


def assignment(key: Expression, value: Expression) -> Phrase:
    key, value = by_entries(key, value)
    return [key, " = ", value]
