"""Simultaneous substitution that never captures a bound index."""

from collections.abc import Mapping
from typing import Any

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.expression import (
    Constant,
    Expression,
    as_expression,
    constant,
    describe_shape,
)
from rsvm_sym.language.indexing import Binder, broadcast, root_and_positions, stack
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import Dim, Index, Symbol, checked_shape


def whole_symbol_mapping(mapping: Mapping[Any, Any]) -> dict[Expression, Expression]:
    """The mapping with checked shapes, and with {C[i]: e} read as {C: the stack of e over i}."""
    result: dict[Expression, Expression] = {}
    sizes = {key: as_expression(value) for key, value in mapping.items() if isinstance(key, Dim)}
    for key, given in mapping.items():
        value = as_expression(given)
        if sizes and isinstance(key, Node) and key not in sizes:
            key, value = _resized(key, sizes), _resized(value, sizes)
        root, positions = root_and_positions(key)
        indices = [position for position in positions if isinstance(position, Index)]
        if not isinstance(root, Symbol | Index | Dim) or len(set(indices)) != len(positions):
            raise ModelError(
                f"cannot replace {key!r}. A key is a symbol, an index or a size, or a symbol with "
                "distinct indices such as C[i]."
            )
        if value.shape and value.shape != key.shape:
            raise ShapeError(
                f"cannot replace {key}, {describe_shape(key.shape)}, by {value}, "
                f"{describe_shape(value.shape)}. Give the same shape, or a scalar."
            )
        if isinstance(root, Index) and isinstance(value, Index) and root.size != value.size:
            raise ShapeError(f"the indices {root} and {value} have different ranges. Match them.")
        if root in result:
            raise ModelError(f"{root} is replaced twice. Keep one of its entries in the mapping.")
        result[root] = stack(broadcast(value, key.shape), *indices)
    return result


def substitute(node: Node, mapping: Mapping[Any, Any]) -> Any:
    """Replace symbols, free indices and sizes."""
    replacements = whole_symbol_mapping(mapping)
    sizes = {key: value for key, value in replacements.items() if isinstance(key, Dim)}
    if sizes:
        node = _resized(node, sizes)
        replacements = {key: value for key, value in replacements.items() if key not in sizes}
    return _replaced(node, replacements)


def _replaced(node: Node, replacements: Mapping[Expression, Expression]) -> Any:
    if node in replacements:
        return replacements[node]
    present = {
        key: value
        for key, value in replacements.items()
        if key in (node.free_indices if isinstance(key, Index) else node.symbols)
        or (isinstance(key, Symbol) and key.role == "argument")
    }
    if not present:
        return node
    if isinstance(node, Binder):
        node = node.renamed_away_from(*present.values(), *present)
    return node.map(lambda child: _replaced(child, present))


def _resized(node: Node, sizes: Mapping[Any, Expression]) -> Any:
    def new_size(size: Any) -> Any:
        value = sizes.get(size, size)
        if isinstance(value, Constant) and value.value % 1 == 0:
            value = int(value.value)
        return checked_shape(str(size), [value])[0]

    if isinstance(node, Dim):
        size = new_size(node)
        return size if isinstance(size, Dim) else constant(size)
    if isinstance(node, Index):
        return node.make((), (node.name, new_size(node.size)))
    if isinstance(node, Symbol):
        shape = tuple(map(new_size, node.shape))
        if node.role == "optimal" and set(sizes) & set(node.attributes[4].sizes):
            raise ModelError(f"cannot change a size under {node}. Substitute in its problem first.")
        children = [_resized(child, sizes) for child in node.args]
        return node.make(children, (node.name, shape, *node.attributes[2:]))
    return node.map(lambda child: _resized(child, sizes))
