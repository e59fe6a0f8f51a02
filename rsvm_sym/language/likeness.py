"""Telling when two formulas are written alike."""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache

from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import Plus, Times
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Entry, Lookup, subscripts_of
from rsvm_sym.language.linear import Dot
from rsvm_sym.language.matrices import Inner
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Maximum
from rsvm_sym.language.symbols import Index, Symbol


def is_declared_symmetric(matrix: Expression) -> bool:
    root = subscripts_of(matrix)[0]
    return isinstance(root, Symbol) and root.declaration.is_symmetric and len(matrix.shape) == 2


@lru_cache(maxsize=100_000)
def likeness(node: Node, bound: tuple[Index, ...] = ()) -> Hashable:
    """A key that ignores names of bound indices and the order of terms and factors.

    Nodes with equal keys have equal values. `bound` lists enclosing indices, innermost first.
    """
    if isinstance(node, Index) and node in bound:
        return bound.index(node), node.size
    if not node.args:
        return node
    if isinstance(node, Named):
        return likeness(node.body, bound)
    if node.bound_index is not None:
        bound = (node.bound_index, *bound)
    if isinstance(node, Entry | Lookup) and node.base.is_subscripted:
        row, matrix = node.base, node.base.args[0]
        if is_declared_symmetric(matrix):
            pair = ((likeness(s.args[1], bound), s.attributes) for s in (node, row))
            return Entry, likeness(matrix, bound), frozenset(pair)
    children = tuple(likeness(child, bound) for child in node.args)
    if isinstance(node, Plus | Times | Maximum | Inner) or (
        isinstance(node, Dot) and not node.shape
    ):
        return type(node).__name__, frozenset(Counter(children).items())
    return type(node).__name__, node.attributes, children


def up_to_indices(node: Node) -> Hashable:
    """`likeness` that ignores the names of the free indices too."""
    return likeness(node, node.free_indices)
