"""Patterns among a claim's symbols that entries drawn one by one would seldom show."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Protocol

from rsvm_sym.check.instances.matrices import SymmetricMatrices
from rsvm_sym.check.instances.two_classes import TwoClasses
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance


class Structure(Protocol):
    """It guides which instances are tried and shown, and has no say in whether one fails."""

    @property
    def kept(self) -> frozenset[Symbol]:
        """The symbols whose arrangement would be lost if some entries were drawn again."""

    def arrange(self, instance: Instance, random: Random) -> None:
        """Shape a fresh draw, in place."""

    def kinds(self, instance: Instance) -> Iterator[str]:
        """The kinds that the instance is of, each at most once."""

    def is_uninformative(self, instance: Instance) -> bool:
        """Whether the instance, though valid, persuades nobody as evidence or as a witness."""


def structures_among(symbols: Sequence[Symbol], matrices: Sequence[Symbol]) -> list[Structure]:
    """Each known structure. One that finds no symbols of its own does nothing."""
    return [TwoClasses(symbols, matrices), SymmetricMatrices(symbols)]
