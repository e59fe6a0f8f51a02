"""Two-class data: a matrix of free data beside a two-valued vector with an entry for each row."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import nnls

from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance


class TwoClasses:
    """The `Structure` of separable, overlapping, imbalanced, mirrored and single classes."""

    def __init__(self, symbols: Sequence[Symbol], matrices: Sequence[Symbol]) -> None:
        self._pairs = [
            (matrix, labels)
            for labels in symbols
            if len(labels.shape) == 1 and len(labels.declaration.values or ()) == 2
            for matrix in matrices
            if matrix.shape[0] == labels.shape[0] and not may_be_empty(*matrix.shape)
        ]
        self.kept = frozenset(labels for _, labels in self._pairs)

    def arrange(self, instance: Instance, random: Random) -> None:
        for matrix, labels in self._pairs:
            _arrange(matrix, labels, instance, random)

    def kinds(self, instance: Instance) -> Iterator[str]:
        for matrix, labels in self._pairs[:1]:
            rows, label = (instance.values[symbol].astype(float) for symbol in (matrix, labels))
            signs = np.where(label == label[0], 1.0, -1.0)
            smaller = min((signs > 0).sum(), (signs < 0).sum())
            if not smaller:
                yield "one class"
            else:
                yield "separable classes" if _is_separable(rows, signs) else "overlapping classes"
                if 4 * smaller <= len(signs):
                    yield "imbalanced classes"

    def is_uninformative(self, instance: Instance) -> bool:
        """Whether all the samples are of one class."""
        return any(len(set(instance.values[labels].tolist())) == 1 for labels in self.kept)


def _arrange(matrix: Symbol, labels: Symbol, instance: Instance, random: Random) -> None:
    rows, label = instance.values[matrix], instance.values[labels]
    (count, width), kinds = rows.shape, list(labels.declaration.values or ())
    if count < 2 or random.random() < 0.1:
        return
    random.shuffle(kinds)
    few = 1 if random.random() < 0.25 else random.randint(count // 3 or 1, count // 2)
    label[:few], label[few:] = kinds
    if matrix.declaration.limits:
        return
    if 2 * few == count and random.random() < 0.25:
        rows[few:] = rows[:few] * random.choice((1, -1))
    if random.random() < 0.5:
        reach = max(abs(rows).max(), Fraction(1)) * random.choice((1, 1, 2, 3))
        rows[:few, random.randrange(width)] += reach * random.choice((1, -1))
    order = random.sample(range(count), count)
    rows[:], label[:] = rows[order], label[order]


def _is_separable(rows: Any, signs: Any) -> bool:
    """By Gordan's theorem, whether 0 lies outside the hull of the signed rows, each with a 1."""
    centred = rows - rows.mean(0)
    scaled = centred / (abs(centred).max() or 1.0)
    columns = np.vstack([scaled.T * signs, signs, np.ones(len(signs))])
    try:
        return bool(nnls(columns, np.eye(len(columns))[-1])[1] > 1e-9)
    except RuntimeError:
        return False
