"""Nodes that bind an index."""

from typing import Any

from rsvm_sym.errors import ShapeError
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import Index, fresh_index


class Binder(Node):
    """A node whose last child is an index, bound in the other children."""

    @property
    def bound_index(self) -> Index:
        return self.args[-1]

    def renamed_away_from(self, *others: Node) -> Any:
        """The same thing, with a bound index that is free in none of `others`."""
        old = self.bound_index
        if not any(old in other.free_indices for other in others):
            return self
        new = fresh_index(old.size, self, *others)
        return self.make([child.subs({old: new}) for child in self.args], self.attributes)


def checked_index(value: Any, action: str) -> Index:
    """`value`, which must be an index."""
    if not isinstance(value, Index):
        raise ShapeError(f"cannot {action} {value}. Use an index, made by rs.index('i', m).")
    return value
