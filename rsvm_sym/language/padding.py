"""An array at a position that may be off its axis, where it counts as 0."""

from typing import Any

from rsvm_sym.language.arithmetic import Plus, Times
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import all_of
from rsvm_sym.language.expression import Constant, Expression, Size
from rsvm_sym.language.indexing import Entry, Lookup, Stack, broadcast, padded, subscripts_of
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.positions import bounds_to_keep
from rsvm_sym.language.sizes import linear_form
from rsvm_sym.language.symbols import Index, Symbol, fresh_index


def entry_or_zero(array: Expression, position: Expression) -> Expression:
    """As `padded`, with the subscript taken as far into the array's formula as it goes."""
    size = array.shape[0]
    needed = bounds_to_keep(linear_form(position) or {}, size)
    whole = padded(array, position)
    if not (needed and isinstance(whole, Lookup)):
        return whole
    k = fresh_index(size, array, position)
    entry = array[k]
    if entry.is_subscripted and entry.args[0] == array:
        return whole
    moved = _moved(entry, k, position)
    is_zero = _vanishes(moved, position, size)
    return broadcast(moved if is_zero else choose(all_of(*needed), moved, 0), entry.shape)


def _moved(node: Node, index: Index, position: Expression) -> Any:
    if index not in node.free_indices:
        return node
    if node == index:
        return position
    if isinstance(node, Binder):
        node = node.renamed_away_from(position)
    if isinstance(node, Entry | Lookup) and index in node.args[1].free_indices:
        return padded(*(_moved(part, index, position) for part in node.args))
    return node.map(lambda child: _moved(child, index, position))


def _vanishes(e: Expression, position: Expression, size: Size) -> bool:
    """Whether it is defined, and 0, wherever the position is off an axis of this size."""
    is_along = isinstance(e, Lookup) and e.is_padded and e.base.shape[0] == size
    if is_along and linear_form(e.args[1]) == linear_form(position):
        return isinstance(subscripts_of(e)[0], Symbol)
    if e.is_subscripted or isinstance(e, Stack):
        return _vanishes(e.args[0], position, size)
    if isinstance(e, Times):
        is_total = all(isinstance(subscripts_of(f)[0], Symbol | Constant) for f in e.args)
        return is_total and any(_vanishes(factor, position, size) for factor in e.args)
    return isinstance(e, Plus) and all(_vanishes(term, position, size) for term in e.args)
