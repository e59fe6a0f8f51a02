"""Which sizes are the same. Sizes that the author named apart clash when they meet."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from rsvm_sym.documents.meaning.recipes import call
from rsvm_sym.documents.parsing.syntax import UnreadError

_LARGEST = 100


class ClashError(UnreadError):
    """Sizes meet that cannot be equal, such as 2 and 3."""


class Length(NamedTuple):
    """A size plus an offset. The key is a name, "" for a number, or an integer if not yet known."""

    key: str | int
    offset: int = 0

    def plus(self, more: int) -> "Length":
        return Length(self.key, self.offset + more)

    def __str__(self) -> str:
        if not self.key:
            return str(self.offset)
        return f"{self.key}" + f" {'+' if self.offset > 0 else '−'} {abs(self.offset)}" * bool(
            self.offset
        )


class Lengths:
    def __init__(self) -> None:
        self._same_as: dict[str | int, Length] = {}
        self._keys = itertools.count(1)
        self._names: dict[str | int, str] = {}
        self.named: set[str] = set()

    def unknown(self) -> Length:
        return Length(next(self._keys))

    def root(self, length: Length) -> Length:
        while length.key in self._same_as:
            length = self._same_as[length.key].plus(length.offset)
        return length

    def join(self, first: Length, second: Length) -> tuple[Length, Length] | None:
        """Make two sizes the same. If they clash, return what they were."""
        a, b = self.root(first), self.root(second)
        if a == b:
            return None
        if a.key == b.key:
            if isinstance(a.key, int):
                raise UnreadError("its sizes do not fit together")
            raise ClashError(f"sizes clash: {a} entries meet {b}")
        loose, firm = sorted((b, a), key=lambda size: (isinstance(size.key, str), not size.key))
        self._same_as[loose.key] = firm.plus(-loose.offset)
        return (a, b) if isinstance(loose.key, str) else None

    def recipe(self, length: Length, taken: Iterable[str]) -> Any:
        """The size in the language. One that the author left unnamed gets a free letter."""
        key, offset = self.root(length)
        if not key:
            if not 0 < offset <= _LARGEST:
                raise UnreadError(f"the size {offset} is not from 1 to {_LARGEST}")
            return offset
        if key not in self._names:
            used = {*taken, *self.named, *self._names.values()}
            letters = itertools.chain("nmpqr", (f"n{k}" for k in itertools.count(1)))
            self._names[key] = (
                key if isinstance(key, str) else next(x for x in letters if x not in used)
            )
        size = call("dims", self._names[key])
        return call("+", size, offset) if offset else size

    @property
    def count(self) -> int:
        """How many different sizes have been put in recipes."""
        return len(self._names)

    @property
    def has_unnamed(self) -> bool:
        return any(isinstance(key, int) for key in self._names)
