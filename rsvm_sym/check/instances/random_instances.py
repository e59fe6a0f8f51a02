"""From a few coarse choices to an instance: round numbers with ties, or generic ones."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.space import LARGEST_SIZE, MAX_ENTRIES, Space
from rsvm_sym.errors import LimitError
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Declaration, Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.matrix_functions import mirrored


def _fractions(listed: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, listed.split()))


# Each table is in order of simplicity. A repeat makes a value likelier.
SIGNED = (
    _fractions("0 1 -1 1 -1 2 -2"),
    _fractions("0 1 -1 2 -2 3 -3 4 -4"),
    _fractions("0 1 -1 2 -2 3 -3 1/2 -1/2 3/2 -3/2 5/2 1/4 -1/4 3/4 -3/4 1/3 -2/3"),
    tuple(Fraction(k, 101) for k in sorted(range(-400, 401), key=abs)),
)
NONNEGATIVE = (
    _fractions("0 1 1 2 1/2 1/2"),
    _fractions("0 1 2 3 1/2 1/2 1/4 1/4 1/10"),
    _fractions("0 1 2 5 10 1/2 3/2 1/4 3/4 1/3 1/5 1/10"),
    tuple(Fraction(k * k, 1009) for k in range(3, 60)),
)
ORDERS = (Fraction(1), Fraction(2), math.inf) * 3 + _fractions("2 3 3/2")
# How far along an interval.
_SHARES = (
    _fractions("0 1 1/2 1/2 1/4 3/4"),
    _fractions("0 1 1/2 1/4 3/4 1/10 9/10"),
    _fractions("0 1 1/2 1/3 2/3 1/5 4/5 1/20 19/20 1/100 99/100"),
    tuple(Fraction(k, 103) for k in range(1, 103)),
)
_ABOVE_A_BOUND = _fractions("0 0 0 1 1 1 1 2 1/2")
_ROWS = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 10)
_COLUMNS = (1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6)
_TERMS = (1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 7)
_SIDES = (1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5)
SIZE_CHOICES, STYLES = len(_ROWS), len(SIGNED)
_ATTEMPTS = 8


class Recipe(NamedTuple):
    """A choice below `SIZE_CHOICES` for each size, a style of number, and a seed for the rest."""

    sizes: tuple[int, ...]
    style: int
    seed: int


def size_table(space: Space, size: Dim) -> Sequence[int]:
    """The values to draw for a size, which are larger for the rows of a matrix."""
    if space.is_side_of_a_matrix(size):
        return _SIDES
    if any(matrix.shape[1] == size for matrix in space.matrices):
        return _COLUMNS
    is_rows = any(matrix.shape[0] == size for matrix in space.matrices)
    return _ROWS if is_rows or not space.matrices else _TERMS


def draw(space: Space, recipe: Recipe) -> Instance | None:
    """An instance that meets the declarations, and the premises on data if that can be done."""
    random = Random(recipe.seed)
    wanted = {s: size_table(space, s)[k] for s, k in zip(space.sizes, recipe.sizes, strict=True)}
    limits = [int(c) for c in space.constants if 5 <= c < LARGEST_SIZE]
    if wanted and limits and random.random() < 0.1:
        wanted[random.choice(space.sizes)] = random.choice(limits) + random.randrange(2)
    return draw_at(space, wanted, recipe.style, random)


class Stretch(NamedTuple):
    """Most symbols are multiplied by `scale`. With `is_level`, each has all its entries equal."""

    scale: int = 1
    is_level: bool = False


_PLAIN = Stretch()
_NO_CLAIM = Space((), (), ())


def draw_at(
    space: Space, wanted: dict[Dim, int], style: int, random: Random, stretch: Stretch = _PLAIN
) -> Instance | None:
    """The same, at given sizes or the nearest that the premises allow."""
    sizes, instance = space.fitted_sizes(wanted), None
    for _ in range(_ATTEMPTS):
        drawn = _Drawing(space, sizes, style, random, stretch).instance()
        if drawn is not None:
            instance = space.pinned(drawn)
            if space.admits(instance):
                return instance
            if space.movable:
                break
    if instance is None or not (space.movable or random.random() < 0.3):
        return instance
    return space.settled(instance) or instance


def varied(space: Space, instance: Instance, style: int, seed: int) -> Instance:
    """The instance with a third of its numbers drawn again, which often keeps its premises."""
    random = Random(seed)
    fresh = _Drawing(space, instance.sizes, style, random)
    kept, values = {s for structure in space.structures for s in structure.kept}, {}
    for symbol, array in instance.values.items():
        if symbol not in kept and not symbol.declaration.psd:
            other = fresh.array(symbol)
            redrawn = np.reshape([fresh.chance(0.3) for _ in range(array.size)], array.shape)
            values[symbol] = np.where(redrawn, other, array)
    return space.pinned(instance.extended(values))


def drawn_values(
    symbols: Sequence[Symbol], sizes: dict[Dim, int], random: Random
) -> dict[Symbol, np.ndarray]:
    """Floats that meet the symbols' declarations, with zeros and ties now and then."""
    drawing = _Drawing(_NO_CLAIM, sizes, random.randrange(STYLES), random)
    return {symbol: drawing.array(symbol).astype(float) for symbol in symbols}


class _Drawing:
    def __init__(
        self,
        space: Space,
        sizes: dict[Dim, int],
        style: int,
        random: Random,
        stretch: Stretch = _PLAIN,
    ) -> None:
        self.space, self.style, self.random, self.stretch = space, style, random, stretch
        self.result = Instance(sizes, {})
        self.is_scaled = self.chance(0.2 if style else 0)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def array(self, symbol: Symbol) -> Any:
        shape, declared = self.result.shape(symbol.shape), symbol.declaration
        if math.prod(shape) > MAX_ENTRIES:
            raise LimitError(
                f"{symbol.name} has {math.prod(shape):,} entries, and tests draw at most "
                f"{MAX_ENTRIES:,}. Give it symbolic sizes, from rs.dims."
            )
        if declared.classes is not None:
            count = self.result.size(declared.classes)
            declared = replace(declared, values=tuple(map(Fraction, range(count))))
        if declared.psd and 0 not in shape:
            return self.psd(declared, shape)
        array = self.any(declared, shape)
        return mirrored(array) if declared.symmetric else array

    def instance(self) -> Instance | None:
        values = self.result.values
        values.update((symbol, self.array(symbol)) for symbol in self.space.symbols)
        for structure in self.space.structures:
            structure.arrange(self.result, self.random)
        for size, count in self.result.sizes.items():
            if count > 1 and self.chance(0.15):
                self.duplicate(size, *self.random.sample(range(count), 2))
        doubtful = (s for s in values if s.declaration.psd or s.declaration.limits)
        if all(meets_declaration(s, values[s]) for s in doubtful):
            return self.result
        return None

    def any(self, declared: Declaration, shape: tuple[int, ...]) -> Any:
        count, table = math.prod(shape), table_of(declared, self.style)
        if self.stretch.is_level:
            entries = [self.random.choice(table[1:] or table)] * count
        elif count > 1 and self.chance(0.12):
            entries = [table[0] if self.chance(0.4) else self.random.choice(table)] * count
        else:
            entries = self.random.choices(table, k=count)
        if count and declared.values is None and not declared.may_be_infinite:
            pairs = zip(self.varied([*entries], declared), entries, strict=True)
            entries = [new if declared.is_within_bounds(new) else old for new, old in pairs]
        return np.array(entries, dtype=object).reshape(shape)

    def varied(self, entries: list[Any], declared: Declaration) -> list[Any]:
        if self.stretch != _PLAIN:
            is_scaled = len(self.space.symbols) == 1 or self.chance(0.7)
            scale = self.stretch.scale if is_scaled else 1
            return [e * scale if declared.lower is None or e > 0 else e for e in entries]
        if self.is_scaled and not declared.lower:
            # A solver cannot tell much apart across many orders of magnitude. Arithmetic can.
            widest = 1 if self.space.is_solved else self.random.choice((1, 2, 3, 6))
            factor = Fraction(10) ** self.random.randint(-widest, widest)
            entries = [entry * factor for entry in entries]
        constants = [c for c in self.space.constants if not self.space.is_solved or 1e-3 < c < 1e4]
        if constants and self.chance(0.12):
            value = self.random.choice(constants) * self.random.choice(_NEAR)
            if declared.lower is None or value > declared.lower:
                entries[self.random.randrange(len(entries))] = value
        return entries

    def psd(self, declared: Declaration, shape: tuple[int, ...]) -> Any:
        rank = self.random.randint(1, shape[-1]) if self.chance(0.4) else shape[-1] + 1
        signs = Declaration(lower=None if declared.lower is None else Fraction(0))
        factor = self.any(signs, (*shape[:-1], rank))
        matrix = factor @ factor.swapaxes(-1, -2)
        if declared.lower is not None and (declared.lower > 0 or declared.strict):
            matrix = matrix + (declared.lower + 1)
        identity = np.eye(shape[-1], dtype=int)
        if declared.pd:
            return matrix + self.random.choice(_PIVOTS) * identity
        return matrix + identity if self.chance(0.3) else matrix

    def duplicate(self, size: Dim, source: int, copy: int) -> None:
        everywhere = self.chance(0.6)
        for symbol, array in self.result.values.items():
            if (everywhere and not symbol.declaration.pd) or symbol in self.space.matrices:
                for axis in (k for k, length in enumerate(symbol.shape) if length == size):
                    view = np.moveaxis(array, axis, 0)
                    view[copy] = view[source]


_PIVOTS = _fractions("1 1 1 2 1/2 1/4 1/10")
_NEAR = _fractions("1 1 1 -1 -1 2 -2 1/2 101/100 99/100")


@lru_cache(maxsize=1024)
def table_of(declared: Declaration, style: int) -> Sequence[Any]:
    """The numbers to draw from, the simplest first."""
    if declared.values is not None:
        return declared.values
    if declared.may_be_infinite:
        return ORDERS
    if (upper := declared.upper) is not None:
        if declared.lower is None:
            below = table_of(Declaration(-upper, declared.strict_upper), style)
            return [-number for number in below]
        inside = (declared.lower + share * (upper - declared.lower) for share in _SHARES[style])
        return [*filter(declared.is_within_bounds, (*SIGNED[0][:3], *inside))]
    if declared.lower is None:
        return SIGNED[style]
    steps = _ABOVE_A_BOUND if declared.lower >= 1 else NONNEGATIVE[style]
    if declared.lower < 0:
        steps = (*steps, *(-declared.lower + step for step in steps))
    return [declared.lower + step for step in steps if step or not declared.strict]
