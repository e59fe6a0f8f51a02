"""The sizes and numbers of one instance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rsvm_sym.language.expression import Size
from rsvm_sym.language.sizes import Dim, Extent
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.arrays import as_fractions


@dataclass(frozen=True)
class Instance:
    """Sizes, and an array for each symbol: of floats, or of `Fraction` objects when exact.

    `stated` keeps the arrays that were given more exactly than floats can hold.
    """

    sizes: dict[Dim, int]
    values: dict[Symbol, np.ndarray]
    stated: dict[Symbol, np.ndarray] = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_exact(self) -> bool:
        arrays = self.values.values()
        return bool(arrays) and all(np.asarray(array).dtype == object for array in arrays)

    def size(self, size: Size) -> int:
        if isinstance(size, Extent):
            return size.at(self.sizes)
        return size if isinstance(size, int) else self.sizes[size]

    def shape(self, sizes: Sequence[Size]) -> tuple[int, ...]:
        return tuple(
            [self.sizes[size] if isinstance(size, Dim) else self.size(size) for size in sizes]
        )

    def extended(self, more_values: Mapping[Symbol, Any]) -> Instance:
        """The instance with further or other values."""
        more = {symbol: np.asarray(value) for symbol, value in more_values.items()}
        stated = {symbol: array for symbol, array in self.stated.items() if symbol not in more}
        return Instance(self.sizes, self.values | more, stated)

    def exact(self) -> Instance:
        """The instance in rationals. A float means its shortest decimal."""
        arrays = self.values | self.stated
        return Instance(self.sizes, {symbol: as_fractions(a) for symbol, a in arrays.items()})

    def floating(self) -> Instance:
        """The instance in floats."""
        return Instance(self.sizes, {s: np.asarray(a, dtype=float) for s, a in self.values.items()})
