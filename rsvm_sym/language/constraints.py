"""Families of constraints, and their multipliers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import (
    CONES,
    TRUE,
    And,
    Condition,
    ConeName,
    ForAll,
    Not,
    Or,
    Relation,
    all_of,
    as_condition,
    eq,
    negation,
    relation,
)
from rsvm_sym.language.expression import ZERO, Expression, Size
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import Cases, choose
from rsvm_sym.language.sizes import has_entries, may_be_empty
from rsvm_sym.language.substitution import kept_apart
from rsvm_sym.language.symbols import NONNEGATIVE, SYMMETRIC, Declaration, Index, Symbol, symbol

_IN_THE_DUAL_CONE = {
    "zero": Declaration(),
    "nonnegative": NONNEGATIVE,
    "psd": Declaration(psd=True),
}


@dataclass(frozen=True)
class Constraint:
    """A family of constraints: `relation` for all values of `indices`.

    The multiplier has an axis for each index, in order of first appearance, then the relation's.
    Where the data fail `where`, both sides of the relation are 0, and so is the multiplier.
    """

    name: str
    relation: Relation
    indices: tuple[Index, ...]
    where: Condition = TRUE

    def __post_init__(self) -> None:
        # Over an empty range a constraint says nothing, even if its index has cancelled.
        for index in self.indices:
            if may_be_empty(index.size) and index not in self.relation.free_indices:
                object.__setattr__(self, "relation", guarded(index >= 0, self.relation))

    @property
    def cone(self) -> ConeName:
        """The cone that −`excess` lies in. The multiplier lies in its dual."""
        return CONES[self.relation.sign]

    @property
    def is_equality(self) -> bool:
        return self.cone == "zero"

    @property
    def dual_cone(self) -> Declaration:
        """What holds of a valid multiplier."""
        return _IN_THE_DUAL_CONE[self.cone]

    @property
    def is_lower_bound(self) -> bool:
        return self.relation.sign in (">=", ">>")

    @property
    def on_its_subset(self) -> Relation:
        """The relation, in the form that it has wherever `where` holds."""

        def plain(side: Expression) -> Expression:
            return side.then if isinstance(side, Cases) and side.condition == self.where else side

        return self.relation.map(plain)

    def is_priced_by(self, multiplier: Expression) -> Condition:
        """That a multiplier of an inequality lies in the dual cone."""
        return relation(">>" if self.cone == "psd" else ">=", multiplier[self.indices], 0)

    def is_idle_off_its_subset(self, multiplier: Expression) -> Condition:
        return eq(choose(self.where, 0, multiplier[self.indices]), 0)

    @cached_property
    def excess(self) -> Expression:
        """The g of g ≤ 0 or g = 0. The Lagrangian adds the multiplier times it."""
        left, right = self.relation.left, self.relation.right
        return right - left if self.is_lower_bound else left - right

    @cached_property
    def multiplier(self) -> Symbol:
        sizes = tuple(index.size for index in self.indices)
        declared = SYMMETRIC if self.cone == "psd" else None
        return symbol(self.name, sizes + self.relation.operand_shape, "variable", declared)

    def transformed(self, transform: Callable[[Any], Any]) -> Constraint:
        """The family with a transformed relation. Its multiplier keeps its axes."""
        relation = transform(self.relation)
        indices = distinct((*self.indices, *relation.free_indices))
        return Constraint(self.name, relation, indices, transform(self.where))

    def subs(self, mapping: Mapping[Any, Any]) -> Constraint:
        """The family with symbols or sizes replaced. Its multiplier keeps its axes."""
        renaming = kept_apart(self.indices, mapping)
        indices = tuple(renaming.get(index, index).subs(mapping) for index in self.indices)
        relation = self.relation.subs(renaming).subs(mapping)
        where = _checked_guard(self.name, self.where.subs(renaming).subs(mapping))
        return replace(constraint(self.name, relation), indices=indices, where=where)


def constraint(name: str, condition: Any) -> Constraint:
    """A checked family of constraints."""
    try:
        relation = as_condition(condition)
    except ModelError as error:
        raise ModelError(f"constraint {name}: {error}") from None
    guards, listed = list[Condition](), list[Index]()
    while isinstance(relation, ForAll) or _is_under_a_guard(relation):
        if isinstance(relation, ForAll):
            safe = relation.renamed_away_from(*guards, *listed)
            relation, listed = safe.args[0], [*listed, safe.bound_index]
        else:
            guards, relation = [*guards, *map(negation, relation.args[:-1])], relation.args[-1]
    if not isinstance(relation, Relation) or relation.sign not in CONES:
        raise ModelError(
            f"constraint {name} is {relation}, but a constraint is one >=, <=, >>, << or rs.eq. "
            + _remedy_for(relation)
        )
    if relation.left.may_be_infinite or relation.right.may_be_infinite:
        raise ModelError(
            f"constraint {name} is {relation}, and a side can be infinite. Leave out a bound that "
            "always holds, such as t <= ∞, and declare a finite one with rs.data."
        )
    where = _checked_guard(name, all_of(*guards))
    indices = distinct((*relation.free_indices, *where.free_indices, *listed))
    return Constraint(name, guarded(where, relation), indices, where)


def _is_under_a_guard(condition: Condition) -> bool:
    return isinstance(condition, Or) and all(isinstance(c, Not) for c in condition.args[:-1])


def _checked_guard(name: str, where: Condition) -> Condition:
    for other in (s for s in where.symbols if s.role != "data"):
        raise ModelError(
            f"constraint {name} holds where {where}, but {other} is not data. For a choice between "
            "conditions on variables, solve a problem for each and take the best."
        )
    return where


def guarded(where: Condition, stated: Relation) -> Relation:
    """The relation where the condition holds, and one between two zeros elsewhere."""
    if where == TRUE:
        return stated
    left, right = (choose(where, side, 0) for side in stated.args)
    return stated.rebuild((left, ZERO if stated.right == ZERO else right))


def within_ranges(stated: Relation, *origins: Any) -> Relation:
    """The relation, void wherever a range of its origins is empty that it has since lost."""

    def ranges(node: Any) -> list[Size]:
        shape = node.operand_shape if isinstance(node, Relation) else node.shape
        return [*shape, *(index.size for index in node.free_indices)]

    lost = (size for origin in origins for size in ranges(origin) if size not in ranges(stated))
    return guarded(all_of(*distinct(has_entries(s) for s in lost if may_be_empty(s))), stated)


def cone_conditions(variable: Symbol) -> dict[str, Condition]:
    """What the options psd and nonneg say of a variable, by the names of their multipliers."""
    matrix = variable[fresh_indices(variable.shape[:-2], variable)]
    return {
        f"{variable.name}_{cone}": relation(">>", matrix, 0) if cone == "psd" else variable >= 0
        for cone in variable.declaration.cones
    }


def _remedy_for(condition: Condition) -> str:
    match condition:
        case And():
            return "Give each comparison a keyword of its own."
        case Or():
            return (
                "To impose a <= b only where a condition on data or indices holds, write "
                "rs.forall(a <= b, i, where=condition). For a choice between conditions on "
                "variables, solve a problem for each and take the best."
            )
        case Relation(sign="<" | ">"):
            return "Write it with >= or <= if points on its boundary may count as feasible."
    return "Restate it in those if you can. Any other condition can stand only in a claim."
