"""Symmetric matrices that are singular, have repeated eigenvalues, or do not commute."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np

from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance

_TIE = 1e-12
_MOST_COMPARED = 4


class SymmetricMatrices:
    """The `Structure` of spectra, and of pairs that differ by a semidefinite matrix."""

    kept: frozenset[Symbol] = frozenset()

    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self._matrices = [s for s in symbols if s.declaration.is_symmetric and len(s.shape) == 2]

    def arrange(self, instance: Instance, random: Random) -> None:
        for number, symbol in enumerate(self._matrices):
            declared, matrix = symbol.declaration, instance.values[symbol]
            if declared.limits or declared.values or not matrix.size:
                continue
            twins = [s for s in self._matrices[:number] if s.shape == symbol.shape]
            row = np.array(random.choices((-2, -1, 0, 1, 1, 2), k=len(matrix)), dtype=object)
            rank_one = np.outer(row, row) * Fraction(random.choice((1, 2)), 2)
            if twins and random.random() < 0.2:
                twin = random.choice(twins)
                matrix[:] = instance.values[twin] + rank_one
                if declared.psd <= twin.declaration.psd and random.random() < 0.5:
                    instance.values[twin][:], matrix[:] = matrix, matrix - rank_one
            elif not declared.psd and random.random() < 0.3:
                level = random.choice((0, 0, 1, -1)) * np.eye(len(matrix), dtype=int)
                matrix[:] = level + random.choice((1, -1)) * rank_one

    def kinds(self, instance: Instance) -> Iterator[str]:
        arrays = {s.name: instance.values[s].astype(float) for s in self._matrices[:_MOST_COMPARED]}
        arrays = {name: a for name, a in arrays.items() if len(a) > 1 and np.isfinite(a).all()}
        for name, matrix in arrays.items():
            values = np.linalg.eigvalsh(matrix)
            if abs(values).min() <= _TIE * abs(values).max():
                yield f"{name} singular"
            if np.diff(values).min() <= _TIE * abs(values).max():
                yield f"a repeated eigenvalue in {name}"
        pairs = (pair for pair in combinations(arrays.values(), 2) if len({*map(len, pair)}) == 1)
        if any(not np.allclose(a @ b, b @ a) for a, b in pairs):
            yield "matrices that do not commute"

    def is_uninformative(self, instance: Instance) -> bool:
        return False
