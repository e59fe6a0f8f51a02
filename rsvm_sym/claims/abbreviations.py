"""Short names for the long terms that an argument repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from rsvm_sym.claims.argument import Nabla
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.likeness import up_to_indices
from rsvm_sym.language.node import Node

# A name must stand for this many nodes, and save this many over all its uses.
SHORTEST, LEAST_SAVING, MAX_NAMES = 11, 30, 5


def replaced(node: Node, key: Hashable, name: str) -> Any:
    """The node with the name for each part that has this key. Nothing else is simplified."""
    if isinstance(node, Named) or node.node_count < SHORTEST:
        return node
    if up_to_indices(node) == key:
        return Named.make((node,), (name,))
    return node.make([replaced(arg, key, name) for arg in node.args], node.attributes)


def length(node: Node) -> int:
    return 2 if isinstance(node, Named) else 1 + sum(map(length, node.args))


def is_long(node: Node) -> bool:
    return length(node) > 16


def named_if_long(node: Any, name: str) -> Any:
    return Named.make((node,), (name,)) if is_long(node) else node


def _terms(node: Node) -> Iterator[Node]:
    """Each occurrence of a scalar that could be named, since it holds no variable."""
    if isinstance(node, Named | Nabla) or node.node_count < SHORTEST:
        return
    is_fixed = all(symbol.role in ("data", "optimal") for symbol in node.symbols)
    if isinstance(node, Expression) and not node.shape and is_fixed and not node.may_be_infinite:
        yield node
    for arg in node.args:
        yield from _terms(arg)


def abbreviated(nodes: Sequence[Node], taken: set[str]) -> dict[Node, Node]:
    """Each of the nodes, with names that are not `taken` for the terms that save the most."""
    short = {node: node for node in nodes}
    for name in [letter for letter in "STUVWMNPQ" if letter not in taken][:MAX_NAMES]:
        terms = [term for node in nodes for term in _terms(short[node])]
        lengths = {up_to_indices(term): length(term) for term in dict.fromkeys(terms)}
        counts = Counter(map(up_to_indices, terms))
        savings = {k: (counts[k] - 1) * (n - 2) for k, n in lengths.items() if n >= SHORTEST}
        best = max(savings, key=savings.__getitem__, default=None)
        if best is None or savings[best] < LEAST_SAVING:
            break
        short = {node: replaced(form, best, name) for node, form in short.items()}
    return short
