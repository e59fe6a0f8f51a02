"""The sums and cases that enclose a part of an expression."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import TRUE, Condition, implies
from rsvm_sym.language.domain import wherever
from rsvm_sym.language.expression import ZERO, Expression, Shape
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import Reduction, sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.symbols import Index


@dataclass(frozen=True)
class Scope:
    """`frames`, outermost first: an index with the condition that it meets, or a bare condition.

    `free` are the indices that are free in the whole. No index of a scope shadows another.
    """

    free: tuple[Index, ...] = ()
    frames: tuple[tuple[Index | None, Condition], ...] = ()

    @property
    def bound(self) -> tuple[Index, ...]:
        return tuple(index for index, _ in self.frames if index is not None)

    def under(self, condition: Condition, index: Index | None = None) -> Scope:
        """The scope inside a case, or inside a sum over a new index."""
        return Scope(self.free, (*self.frames, (index, condition)))

    def enter(self, binder: Binder) -> tuple[Scope, Any]:
        """The scope inside a binder, and the binder with an index that is new here."""
        safe = binder.renamed_away_from(*self.free, *self.bound)
        guard = safe.where if isinstance(safe, Reduction) else TRUE
        return self.under(guard, safe.bound_index), safe

    def over_entries(self, shape: Shape, *avoiding: Node) -> tuple[Scope, tuple[Index, ...]]:
        """The scope inside a sum over the entries of an array, and the new indices."""
        indices = fresh_indices(shape, *self.free, *self.bound, *avoiding)
        return Scope(self.free, (*self.frames, *((index, TRUE) for index in indices))), indices

    def total(self, term: Expression) -> Expression:
        """The sum of the term over the scope."""
        for index, guard in reversed(self.frames):
            if index is None:
                term = choose(guard, term, ZERO)
            else:
                term = sum_over(term, index, where=guard)
        return term

    def throughout(self, condition: Condition) -> Condition:
        """That the condition holds at every place in the scope."""
        for index, guard in reversed(self.frames):
            condition = (
                implies(guard, condition) if index is None else wherever(guard, index, condition)
            )
        return condition
