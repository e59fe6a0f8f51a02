"""Simultaneous substitution. Where it would capture, merge or miss something, it is refused."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import Relation, Subgradient
from rsvm_sym.language.expression import (
    ONE,
    Constant,
    Expression,
    as_expression,
    describe_shape,
)
from rsvm_sym.language.indexing import broadcast, root_and_positions, stack
from rsvm_sym.language.node import Node
from rsvm_sym.language.positions import bounds_to_keep
from rsvm_sym.language.sizes import (
    Dim,
    Extent,
    checked_shape,
    combined,
    form_of_size,
    may_be_empty,
    written,
)
from rsvm_sym.language.symbols import Index, Symbol, fresh_index
from rsvm_sym.language.symmetry import are_symmetric
from rsvm_sym.language.uncertainty import Uncertain, WorstCase


def whole_symbol_mapping(mapping: Mapping[Any, Any]) -> dict[Expression, Expression]:
    """The mapping with checked shapes, and with {C[i]: e} read as {C: the stack of e over i}."""
    result: dict[Expression, Expression] = {}
    sizes = _sizes_among(mapping)
    for key, given in mapping.items():
        value = as_expression(given)
        if sizes and isinstance(key, Node) and key not in sizes:
            _require_apart((*key.free_indices, *value.free_indices), sizes)
            _require_apart(value.symbols, sizes)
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
        if (
            isinstance(root, Index)
            and isinstance(value, Index)
            and bounds_to_keep({value: 1}, root.size)
        ):
            raise ShapeError(f"the indices {root} and {value} have different ranges. Match them.")
        if root in result:
            raise ModelError(f"{root} is replaced twice. Keep one of its entries in the mapping.")
        result[root] = stack(broadcast(value, key.shape), *indices)
    return result


def substitute(node: Node, mapping: Mapping[Any, Any]) -> Any:
    """Replace symbols, free indices and sizes."""
    replacements = whole_symbol_mapping(mapping)
    gradients = [g.after(replacements) for g in node.gradients]
    if sizes := _sizes_among(replacements):
        free = [*node.free_indices, *(key for key in mapping if isinstance(key, Index))]
        for key, value in mapping.items():
            free += [i for i in as_expression(value).free_indices if i not in key.free_indices]
        _require_apart(free, sizes)
        _require_apart(node.symbols, sizes)
        node = _resized(node, sizes)
    # A symbol that is replaced by itself is left alone, under an optimum too.
    changes = {key: new for key, new in replacements.items() if key not in sizes and key != new}
    for key in (key for key in changes if isinstance(key, Uncertain)):
        for twin in node.symbols:
            if twin.attributes == key.attributes and twin not in replacements:
                raise ModelError(
                    f"{key.name} lies in {twin.args[0]} here, and in {key.args[0]} as the key. "
                    "Substitute for it before its set is changed or given another index."
                )
    _require_symmetry_kept(node, changes)
    return _replaced(node, changes).noting(gradients)


def _require_symmetry_kept(node: Node, changes: Mapping[Expression, Expression]) -> None:
    """What takes only symmetric matrices was checked where it was written."""
    keys = (key for key in changes if isinstance(key, Symbol) and key.declaration.is_symmetric)
    for key in (key for key in keys if key in node.symbols and not are_symmetric(changes[key])):
        for part in (part for part in node.walk() if key in part.symbols):
            is_ordered = isinstance(part, Relation) and part.is_loewner
            if is_ordered or (isinstance(part, Application) and part.atom.takes_symmetric):
                raise ModelError(
                    f"{part} needs {key} to be symmetric, and {changes[key]} is not shown to be. "
                    "Declare it with symmetric=True, or take the symmetric part, (M + M.T) / 2."
                )


def kept_apart(indices: Sequence[Index], mapping: Mapping[Any, Any]) -> dict[Index, Index]:
    """New names for those of the indices that the mapping's sizes would merge with another."""
    sizes, renaming = _sizes_among(mapping), dict[Index, Index]()
    for position, index in enumerate(indices):
        if _merges(index, indices[:position], sizes):
            renaming[index] = fresh_index(index.size, *indices, *renaming.values())
    return renaming


def _sizes_among(mapping: Mapping[Any, Any]) -> dict[Any, Expression]:
    return {key: as_expression(value) for key, value in mapping.items() if isinstance(key, Dim)}


def _merges(leaf: Index | Symbol, others: Iterable[Any], sizes: Mapping[Any, Expression]) -> bool:
    twins = (other for other in others if other.name == leaf.name and other != leaf)
    return any(_resized(twin, sizes) == _resized(leaf, sizes) for twin in twins)


def _require_apart(leaves: Sequence[Index | Symbol], sizes: Mapping[Any, Expression]) -> None:
    for leaf in leaves:
        if _merges(leaf, leaves, sizes):
            raise ModelError(
                f"with these sizes, two indices or symbols named {leaf.name} would become one. "
                "Give them different names."
            )


def _refuse_under_optimum(node: Node, keys: Iterable[Expression]) -> None:
    """An optimum is a leaf, and yet it depends on the data and the sizes of its problem."""
    for key in keys:
        if key in node.under_optima:
            raise ModelError(
                f"cannot replace {key} in {node}, which speaks of a problem that depends on it. "
                "Substitute in that problem first, with problem.subs(…), and take the optimum of "
                "the result."
            )


def _replaced(node: Node, replacements: Mapping[Expression, Expression]) -> Any:
    if node in replacements:
        return replacements[node]
    leaves = {*node.free_indices, *node.symbols, *node.under_optima}
    present = {
        key: value
        for key, value in replacements.items()
        if key in leaves or (isinstance(key, Symbol) and key.role == "argument")
    }
    if not present:
        return node
    if not node.args:
        _refuse_under_optimum(node, present)
    if isinstance(node, Binder):
        node = _without_capture(node, present)
    if isinstance(node, WorstCase):
        return _replaced_in_worst_case(node, present)
    if isinstance(node, Subgradient):
        # The function's placeholder is bound here, though an enclosing one looks the same.
        present.pop(node.argument, None)
    return node.map(lambda child: _replaced(child, present))


def _without_capture(binder: Binder, replacements: Mapping[Expression, Expression]) -> Node:
    safe = binder.renamed_away_from(*replacements.values())
    for key in replacements:
        if safe is not binder and binder.bound_index in key.free_indices:
            raise ModelError(
                f"the set of {key} changes with {binder.bound_index}, which is bound in {binder} "
                "and free in a replacement. Substitute before you bind it."
            )
    return safe


def _replaced_in_worst_case(node: WorstCase, replacements: Mapping[Expression, Expression]) -> Any:
    body, delta = (_replaced(child, replacements) for child in node.args)
    old = node.args[1]
    if not any(isinstance(symbol, Uncertain) for symbol in delta.symbols):
        return body
    if not isinstance(delta, Uncertain):
        raise ModelError(
            f"cannot replace {old} by {delta} under a worst case over it. Replace it by another "
            "uncertain symbol or by a certain value, or substitute before rs.worst_case."
        )
    for symbol in node.args[0].symbols:
        if symbol != old and _is_loose(delta, _replaced(symbol, replacements)):
            raise ModelError(
                f"the worst case over {delta} would capture the {delta} that stands for {symbol}. "
                "Give the worst case an uncertain symbol of its own."
            )
    return node.rebuild((body, delta))


def _is_loose(delta: Uncertain, node: Node) -> bool:
    """Whether `delta` occurs outside every worst case over it."""
    if delta not in node.symbols or (isinstance(node, WorstCase) and node.args[1] == delta):
        return False
    return node == delta or any(_is_loose(delta, child) for child in node.args)


def _resized(node: Node, sizes: Mapping[Any, Expression]) -> Any:
    def new_size(size: Any) -> Any:
        value = sizes.get(size, size)
        if isinstance(size, Extent):
            forms = [(count, form_of_size(new_size(d))) for d, count in size.terms]
            value = written(combined(*forms, (size.offset, {ONE: 1})))
        if isinstance(value, Constant) and value.value % 1 == 0:
            value = int(value.value)
        (checked,) = checked_shape(str(size), [value])
        if isinstance(size, Dim) and may_be_empty(checked):
            raise ShapeError(f"the size {size} is at least 1, and {checked} may be 0. Add to it.")
        return checked

    if isinstance(node, Dim):
        return as_expression(new_size(node))
    if isinstance(node, Index):
        return node.make((), (node.name, new_size(node.size), *node.attributes[2:]))
    if not node.args:
        _refuse_under_optimum(node, [size for size in sizes if sizes[size] != size])
    if isinstance(node, Symbol):
        shape = tuple(map(new_size, node.shape))
        children = [_resized(child, sizes) for child in node.args]
        declared = node.declaration
        if declared.classes is not None:
            declared = replace(declared, classes=new_size(declared.classes))
        return node.make(children, (node.name, shape, node.role, declared, *node.attributes[4:]))
    if isinstance(node, Binder) and _merges(node.bound_index, node.free_indices, sizes):
        node = node.renamed_away_from(node.bound_index)
    return node.map(lambda child: _resized(child, sizes))
