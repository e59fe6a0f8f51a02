"""A conic program under construction, in floats or in exact rationals.

An affine function of the unknowns is a row: its constant, then its coefficients. A row that was
made before further unknowns were added is shorter, and stands for itself padded with zeros.
"""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

from rsvm_sym.solve.cones.semidefinite import triangle_places, triangle_size
from rsvm_sym.solve.conic import Cone, ConicProgram

# Solvers reach far more digits on second-order cones than on a power cone, so a power with a
# denominator up to this is written as a tree of them.
MAX_TREE_DENOMINATOR = 64
# A longer row gets an unknown of its own, since its square has a term for each pair of entries.
_LONGEST_SQUARED = 24


class ConeBuilder:
    """Collects cones. Arrays of rows may have any leading axes."""

    def __init__(self, unknowns: int, dtype: type, exact: bool) -> None:
        self.width = 1 + unknowns
        self.height = 0
        self.exact = exact
        self.dtype: Any = dtype
        self._blocks: list[np.ndarray] = []
        self._cones: list[Cone] = []
        self._squares: list[tuple[int, np.ndarray]] = []

    def fresh(self, count: int) -> np.ndarray:
        """The rows of new unknowns."""
        start, self.width = self.width, self.width + count
        rows = np.zeros((count, self.width), self.dtype)
        rows.ravel()[start :: self.width + 1] = 1
        return rows

    def fresh_symmetric(self, count: int, side: int) -> np.ndarray:
        """The rows of new symmetric matrices."""
        rows = self.fresh(count * triangle_size(side))
        return rows.reshape(count, -1, self.width)[:, triangle_places(side)]

    def times_identity(self, rows: np.ndarray, side: int) -> np.ndarray:
        return np.eye(side, dtype=int)[..., None] * self.wide(rows)[:, None, None]

    def ones(self, count: int) -> np.ndarray:
        return np.ones((count, 1), self.dtype)

    def wide(self, rows: np.ndarray) -> np.ndarray:
        """The rows with a coefficient for every unknown so far."""
        if rows.shape[-1] == self.width:
            return rows
        padded = np.zeros((*rows.shape[:-1], self.width), self.dtype)
        padded[..., : rows.shape[-1]] = rows
        return padded

    def linear(self, rows: np.ndarray, *, equal: bool = False) -> slice:
        """rows ≥ 0, or rows = 0. The result is where they stand among all the rows."""
        flat, start = rows.reshape(-1, rows.shape[-1]), self.height
        self._append(flat, [Cone("zero" if equal else "nonneg", len(flat))])
        return slice(start, self.height)

    def semidefinite(self, matrices: np.ndarray) -> slice:
        """Each symmetric matrix of the stack is ⪰ 0. The result is where their triangles stand."""
        (count, side), start = matrices.shape[:2], self.height
        rows = matrices[:, *np.tril_indices(side)].reshape(-1, matrices.shape[-1])
        self._append(rows, [Cone("psd" if side > 1 else "nonneg", triangle_size(side))] * count)
        return slice(start, self.height)

    def at_most(self, low: np.ndarray, high: np.ndarray) -> None:
        self.linear(self.wide(high) - self.wide(low))

    def magnitudes(self, rows: np.ndarray) -> np.ndarray:
        """Bounds on the absolute values."""
        bounds = self.fresh(len(rows))
        self.at_most(np.stack([rows, -rows]), bounds)
        return bounds

    def second_order(self, bounds: np.ndarray, vectors: np.ndarray) -> None:
        """‖vectors[i]‖₂ ≤ bounds[i]."""
        count, size, width = vectors.shape
        rows = np.zeros((count, 1 + size, self.width), self.dtype)
        rows[:, 0, : bounds.shape[-1]], rows[:, 1:, :width] = bounds, vectors
        self._append(rows.reshape(-1, self.width), [Cone("soc", 1 + size)] * count)

    def exponential(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> None:
        """y·exp(x/y) ≤ z."""
        self._triples(Cone("exp", 3), x, y, z)

    def below_mean(self, z: np.ndarray, x: np.ndarray, y: np.ndarray, share: Fraction) -> None:
        """|z| ≤ x^share · y^(1 − share), with x, y ≥ 0."""
        parts, whole = share.numerator, share.denominator
        if whole > MAX_TREE_DENOMINATOR:
            self._triples(Cone("power", 3, share), x, y, z)
            return
        # s ≤ x^a·y^(1−a) says that s is at most the geometric mean of 2^k copies of x, y and s.
        leaves = 1 << (whole - 1).bit_length()
        if leaves > whole:
            magnitude, z = z, self.fresh(len(z))
            self.at_most(np.stack([magnitude, -magnitude]), z)
        self._tree(z, [x, y, z], Counter({0: parts, 1: whole - parts, 2: leaves - whole}))

    def _tree(self, bounded: np.ndarray, rows: list[np.ndarray], copies: Counter[int]) -> None:
        """Pair off the odd copies and halve the rest, until two are left."""
        while copies.total() > 2:
            odd = [leaf for leaf, count in copies.items() if count % 2]
            copies = Counter({leaf: count // 2 for leaf, count in copies.items()})
            for left, right in zip(odd[::2], odd[1::2], strict=True):
                copies[len(rows)] = 1
                rows.append(self.fresh(len(bounded)))
                self.rotated(rows[-1], rows[left], rows[right])
        self.rotated(bounded, *(rows[leaf] for leaf in copies.elements()))

    def rotated(self, z: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
        """z² ≤ x·y, with x, y ≥ 0."""
        x, y = self.wide(x), self.wide(y)
        self._triples(Cone("soc", 3), x + y, x - y, 2 * z)

    def squares(self, rows: np.ndarray) -> np.ndarray:
        """Bounds on the squares. Those that only the cost uses become its quadratic part."""
        if self.exact and np.count_nonzero(rows) > len(rows) * max(len(rows), _LONGEST_SQUARED):
            long, rows = rows, self.fresh(len(rows))
            self.linear(rows - self.wide(long), equal=True)
        self._squares.append((self.width, rows))
        return self.fresh(len(rows))

    def finished(self, cost: np.ndarray) -> ConicProgram:
        """The program that minimises the row `cost`. The first unknowns keep their places."""
        cost, in_cost = self.wide(cost), []
        for start, rows in reversed(self._squares):
            columns = slice(start, start + len(rows))
            others = [*self._blocks, *(operand for _, operand in self._squares)]
            if any(
                np.count_nonzero(block[:, columns]) for block in others if block.shape[1] > start
            ):
                bounds = np.eye(len(rows), self.width, start, dtype=int).astype(self.dtype)
                self.rotated(rows, bounds, self.ones(len(rows)))
            else:
                in_cost.append((columns, rows))
        matrix, top = np.zeros((self.height, self.width), self.dtype), 0
        for block in self._blocks:
            matrix[top : top + len(block), : block.shape[1]] = block
            top += len(block)
        quadratic: Any = np.zeros((self.width, self.width), self.dtype)
        if in_cost:
            kept = np.ones(self.width, dtype=bool)
            for columns, rows in in_cost:
                width, kept[columns] = rows.shape[1], False
                quadratic[:width, :width] += self._gram(rows, cost[columns])
            cost = cost + 2 * quadratic[0]
            cost[0] -= quadratic[0, 0]
            places = kept.nonzero()[0]
            quadratic = 2 * quadratic.take(places, 0).take(places, 1)
            cost, matrix = cost[places], matrix.take(places, 1)
        cones = tuple(self._cones)
        return ConicProgram(
            quadratic[1:, 1:], cost[1:], cost[0], -matrix[:, 1:], matrix[:, 0], cones
        )

    def _gram(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if self.dtype is float:
            return (rows.T * weights) @ rows
        # Most entries are 0, and each product of objects is slow.
        gram = np.zeros((rows.shape[1],) * 2, dtype=object)
        for row, weight in zip(rows, weights, strict=True):
            (used,) = row.nonzero()
            gram[np.ix_(used, used)] += np.outer(row[used] * weight, row[used])
        return gram

    def _triples(self, cone: Cone, *parts: np.ndarray) -> None:
        rows = np.zeros((len(parts[0]), 3, self.width), self.dtype)
        for k, part in enumerate(parts):
            rows[:, k, : part.shape[-1]] = part
        self._append(rows.reshape(-1, self.width), [cone] * len(rows))

    def _append(self, rows: np.ndarray, cones: list[Cone]) -> None:
        self._blocks.append(rows)
        self._cones += [cone for cone in cones if cone.size]
        self.height += len(rows)
