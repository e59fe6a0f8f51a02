"""numpy's ways to pick, repeat, reshape and join entries, as formulas with indices.

As in arithmetic, a scalar may stand for an array of equal entries, which `filled` spells out.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, compress
from typing import Any

import numpy as np

from rsvm_sym.language.arithmetic import Plus, add, multiply
from rsvm_sym.language.conditions import all_of, eq
from rsvm_sym.language.expression import Expression, as_expression
from rsvm_sym.language.indexing import fresh_indices, stack
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import Block, block, ones
from rsvm_sym.language.padding import entry_or_zero
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.symbols import Index, fresh_index
from rsvm_sym.language.symmetry import is_symmetric_matrix, symmetric_part

Sizes = tuple[Any, ...]
_MOST_LISTED = 4


def filled(array: Expression, shape: Sizes) -> Expression:
    return array if array.shape == shape else multiply(array, ones(*shape))


def _combination(start: Any, steps: Sequence[Any], indices: Sequence[Expression]) -> Expression:
    terms = (int(step) * index for step, index in zip(steps, indices, strict=True) if step)
    return add(*terms, int(start))


def _coordinates(shape: Sizes) -> list[np.ndarray]:
    """For each axis, the array of every entry's position along it."""
    grids: Any = np.indices(shape, sparse=True)
    return [np.broadcast_to(grid, shape) for grid in grids]


def _evenly_spaced(table: np.ndarray, indices: Sequence[Expression]) -> Expression | None:
    """The affine formula in the indices for a table of positions, if there is one."""
    gaps = [np.diff(table, axis=axis) for axis in range(table.ndim)]
    if any(gap.size and gap.min() != gap.max() for gap in gaps):
        return None
    return _combination(table.flat[0], [gap.flat[0] if gap.size else 0 for gap in gaps], indices)


def picked(
    array: Expression,
    pick: Callable[[np.ndarray], Any],
    constant: Callable[[np.ndarray], Expression] = as_expression,
) -> Expression:
    """What `pick` makes of an array, if it only moves, drops and repeats entries."""
    if not array.shape:
        return array
    tables = [np.asarray(pick(along)) for along in _coordinates(array.shape)]
    indices = fresh_indices(tables[0].shape, array)
    positions = [_evenly_spaced(table, indices) for table in tables]
    if all(position is not None for position in positions):
        entry = array[tuple(positions)]
        return stack(entry, *indices) if entry.free_indices else entry
    if tables[0].size <= _MOST_LISTED:
        return as_expression(
            np.frompyfunc(lambda *at: array[tuple(map(int, at))], len(tables), 1)(*tables)
        )
    # Each irregular subscript becomes a sum with one term, which a table of positions selects.
    sources: list[Index] = []
    tests = []
    for axis, table in enumerate(tables):
        if positions[axis] is None:
            positions[axis] = k = fresh_index(array.shape[axis], array, *indices, *sources)
            varies = [np.diff(table, axis=along).any() for along in range(table.ndim)]
            short = table[tuple(slice(None) if flag else 0 for flag in varies)]
            sources.append(k)
            tests.append(eq(k, constant(short)[tuple(compress(indices, varies))]))
    return stack(sum_over(array[tuple(positions)], *sources, where=all_of(*tests)), *indices)


def spread(array: Expression, shape: Sizes) -> Expression:
    """numpy's broadcasting."""
    return array if array.shape == shape else picked(array, lambda a: np.broadcast_to(a, shape))


def symmetrised(matrix: Expression) -> Expression:
    """(M + Mᵀ)/2, term by term, so that the terms that are symmetric stay as they are."""
    if isinstance(matrix, Plus) and not is_symmetric_matrix(matrix):
        return add(*(symmetrised(term) if term.shape else term for term in matrix.args))
    return symmetric_part(matrix)


def shifted(array: Expression, positions: Sequence[Expression]) -> Expression:
    """array[positions], or 0 if one is off its axis."""
    for position in positions:
        array = entry_or_zero(array, position)
    return array


def reshaped(array: Expression, shape: Sizes, order: Any = "F") -> Expression:
    sizes: Sizes = array.shape
    if sizes == shape:
        return array
    long_axes = [size for size in sizes if size > 1]
    if len(long_axes) < 2 or long_axes == [size for size in shape if size > 1]:
        return picked(array, lambda a: a.reshape(shape, order=order))

    def place(indices: Sequence[Expression], of: Sizes) -> Expression:
        before = (of[:axis] if order == "F" else of[axis + 1 :] for axis in range(len(of)))
        strides = [math.prod(faster) * (n > 1) for faster, n in zip(before, of, strict=True)]
        return _combination(0, strides, indices)

    # An entry lies on just one of the lines along the fastest axis, and is off all the others.
    indices = fresh_indices(shape, array)
    others = fresh_indices(sizes[1:] if order == "F" else sizes[:-1], array, *indices)
    first: Any = (0, *others) if order == "F" else (*others, 0)
    line = array[(slice(None), *others) if order == "F" else others]
    entry = entry_or_zero(line, place(indices, shape) - place(first, sizes))
    return stack(sum_over(entry, *others), *indices)


def joined(parts: Sequence[Expression], axis: int) -> Expression:
    """numpy's concatenate."""
    if len(parts) == 1:
        return parts[0]
    shapes: list[Sizes] = [part.shape for part in parts]
    if all(shape == (1,) for shape in shapes):
        return as_expression([part[0] for part in parts])
    if len(shapes[0]) == 2 and axis == 1:
        return block([parts])
    if len(shapes[0]) == 2:
        blocks = [part for part in parts if isinstance(part, Block)]
        if len(blocks) == len(parts) and all(b.widths == blocks[0].widths for b in blocks):
            return block([row for part in blocks for row in part.rows])
        return block([[part] for part in parts])
    *starts, total = accumulate((shape[axis] for shape in shapes), initial=0)
    indices = fresh_indices((*shapes[0][:axis], total, *shapes[0][axis + 1 :]), *parts)
    before, k, after = indices[:axis], indices[axis], indices[axis + 1 :]
    terms = (
        choose(eq(k, start), part[(*before, 0, *after)], 0)
        if part.shape[axis] == 1
        else shifted(part, (*before, k - start, *after))
        for part, start in zip(parts, starts, strict=True)
    )
    return stack(add(*terms), *indices)


def reduced(
    reduction: Callable[[Expression], Expression], array: Expression, axis: Any, keepdims: bool
) -> Expression:
    """A function from arrays to scalars, along numpy's `axis`. It sees no axis of size 1."""
    rank = len(array.shape)
    axes = range(rank) if axis is None or not rank else np.atleast_1d(axis) % rank

    def applied(part: Expression) -> Expression:
        return reduction(reshaped(part, tuple(size for size in part.shape if size != 1)))

    if len(axes) == rank:
        return applied(array)
    indices = fresh_indices(tuple(1 if a in axes else n for a, n in enumerate(array.shape)), array)
    key = tuple(slice(None) if a in axes else index for a, index in enumerate(indices))
    kept = (index for a, index in enumerate(indices) if keepdims or a not in axes)
    return stack(applied(array[key]), *kept)
