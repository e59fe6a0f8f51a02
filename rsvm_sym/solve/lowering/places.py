"""Where the entries of variables and multipliers stand in a conic program's x and z."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.language.symbols import Symbol
from rsvm_sym.solve.cones.semidefinite import triangle_places, triangle_size


def packed_places(shape: tuple[int, ...], is_symmetric: bool) -> np.ndarray:
    """A number for each entry, from 0 on. Mirrored entries of a symmetric matrix share theirs."""
    if not is_symmetric:
        return np.arange(math.prod(shape)).reshape(shape)
    starts = packed_places(shape[:-2], False) * triangle_size(shape[-1])
    return starts[..., None, None] + triangle_places(shape[-1])


class Slots(NamedTuple):
    """The symbol is the vector at `entries`, where −1 gives 0, over the `divisors`."""

    symbol: Symbol
    entries: np.ndarray
    divisors: np.ndarray | None = None

    def read(self, padded: np.ndarray) -> np.ndarray:
        found = padded[self.entries.ravel()].reshape(self.entries.shape)
        return found if self.divisors is None else found / self.divisors


def of_multiplier(
    symbol: Symbol, shape: tuple[int, ...], members: np.ndarray | None, start: int
) -> Slots:
    """For a family whose imposed members have the rows from `start` on."""
    is_symmetric = symbol.declaration.is_symmetric
    if members is None:
        entries = start + packed_places(shape, is_symmetric)
    else:
        entries, one = np.full(shape, -1), shape[-2:] if is_symmetric else ()
        count = int(members.sum()) // (math.prod(one) or 1)
        entries[members] = start + packed_places((count, *one), is_symmetric).ravel()
    return Slots(symbol, entries, 2 - np.eye(shape[-1], dtype=int) if is_symmetric else None)


@dataclass(frozen=True)
class Reader:
    """Finds the variables in a conic program's x, and the multipliers in its z."""

    variables: Sequence[Slots]
    multipliers: Sequence[Slots]

    def __call__(self, primal: Any, dual: Any) -> dict[Symbol, np.ndarray]:
        x, z = np.asarray(primal), np.asarray(dual)
        z = np.concatenate([z, [Fraction(0) if z.dtype == object else 0.0]])
        values = {place.symbol: place.read(x) for place in self.variables}
        return values | {place.symbol: place.read(z) for place in self.multipliers}
