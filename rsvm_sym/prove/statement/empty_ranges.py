"""A claim at the few sizes where one of its ranges is empty. No axis of the kernel ever is."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rsvm_sym.claims.claim import Claim, Holds
from rsvm_sym.claims.hints import Hint
from rsvm_sym.claims.rewriting import Rewriting
from rsvm_sym.claims.side_conditions import side_conditions
from rsvm_sym.derive.counterpart import uncertain_symbols
from rsvm_sym.errors import Error
from rsvm_sym.language.atoms import ApplyToArray
from rsvm_sym.language.conditions import (
    FALSE,
    TRUE,
    Condition,
    ForAll,
    Relation,
    Subgradient,
    all_of,
    forall,
)
from rsvm_sym.language.constraints import Constraint
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ZERO, Size
from rsvm_sym.language.indexing import Lookup, broadcast
from rsvm_sym.language.linear import Dot, Sum
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Optimal, Program, UniqueOptimum
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.sizes import Dim, Extent, dims_of, may_be_empty
from rsvm_sym.language.symbols import Index, Symbol, sizes_in
from rsvm_sym.language.system import System
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.prove.tactics.logic import Stuck

MAX_CASES = 16


def with_empty_ranges(
    claim: Claim, extents: Sequence[Extent], hints: Sequence[Hint]
) -> list[tuple[dict[Dim, int], Claim]]:
    """Each such choice of sizes that it speaks of, and the claim there with the hints that fit."""
    choices = distinct(choice for extent in extents for choice in _emptying(extent))
    if len(choices) > MAX_CASES:
        raise Stuck("a range is empty at too many sizes. Name the smallest size, and add to it")
    needed = [*claim.given, *side_conditions(claim)] if choices else []
    of_sizes = [c for c in needed if isinstance(c, Relation) and not (c.symbols or c.free_indices)]
    cases = []
    for sizes in map(dict, choices):
        known = (c for c in of_sizes if set(sizes_in(c)) <= set(sizes))
        if all(evaluate(c, Instance(sizes, {}).exact()) for c in known):
            emptied, kept = _Emptied(sizes), []
            for hint in hints:
                with suppress(Error, Stuck):
                    kept.append(emptied.within(hint))
            case = emptied.fields_of(replace(claim, hints=()))
            cases.append((sizes, _index_by_index(replace(case, hints=tuple(kept)))))
    return cases


def _index_by_index(claim: Claim) -> Claim:
    """A free index of a fixed size is quantified, so that the kernel writes its values out."""
    if not isinstance(claim, Holds) or uncertain_symbols(claim.condition):
        return claim
    condition = claim.condition
    short = [index for index in condition.free_indices if isinstance(index.size, int)]
    where = all_of(*(needed for needed in domain(condition) if needed.free_indices))
    return replace(claim, condition=forall(condition, *short, where=where)) if short else claim


def _emptying(extent: Extent) -> Iterator[tuple[tuple[Dim, int], ...]]:
    dims, most = dims_of(extent), min(-extent.offset, MAX_CASES + 1) * may_be_empty(extent)
    for values in itertools.product(range(1, most + 1), repeat=len(dims)):
        if not extent.at(sizes := dict(zip(dims, values, strict=True))):
            yield tuple(sizes.items())


class _Emptied(Rewriting):
    """Puts in the sizes. A sum over nothing is 0, and a condition on nothing holds."""

    def __init__(self, sizes: Mapping[Dim, int]) -> None:
        super().__init__()
        self._sizes = sizes

    def _is_empty(self, *sizes: Size) -> bool:
        extents = (s for s in sizes if isinstance(s, Extent) and set(dims_of(s)) <= {*self._sizes})
        return any(not extent.at(self._sizes) for extent in extents)

    def _program(self, program: Program) -> Program:
        constraints = tuple(
            Constraint(c.name, *self.within((c.relation, c.indices, c.where)))
            for c in program.constraints
            if not self._is_empty(*c.multiplier.shape)
        )
        objective = self.node(program.objective)
        return replace(program, objective=objective, constraints=constraints, derivations=())

    def within(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = {key: part for key, part in value.items() if not self._is_empty(*key.shape)}
        elif isinstance(value, System):
            slopes = tuple(g for g in value.subgradients if not self._is_empty(*g.shape))
            value = System(value.named, slopes, value.side_conditions)
        return super().within(value)

    def node(self, node: Node) -> Any:
        is_empty = self._is_empty
        match node:
            case Condition() if is_empty(*(index.size for index in node.free_indices)):
                return TRUE
            case ForAll() if is_empty(node.bound_index.size):
                return TRUE
            case Subgradient() if is_empty(*node.point.shape):
                return TRUE
            case Relation() if is_empty(*node.operand_shape):
                return FALSE if node.sign == "!=" else TRUE
            case Shorthand() if any(is_empty(*part.shape) for part in node.args):
                return self.node(node.body)
            case Sum() | Dot() | Lookup() if is_empty(_inner_size(node)):
                return self.node(broadcast(0, node.shape))
            case ApplyToArray() if node.atom.sign == "definite" and is_empty(*node.operand.shape):
                return ZERO
            case Optimal():
                for symbol in self.program(node.program).optimum.values():
                    if symbol.name == node.name:
                        return symbol
                raise Stuck(f"{node} drops out of its problem where a range is empty")
            case UniqueOptimum():
                return node.make((), self.within(node.attributes))
            case Symbol() | Index() | Dim():
                return node.subs(self._sizes)
        return node.map(self.node)


def _inner_size(node: Sum | Dot | Lookup) -> Size:
    """That of the axis which it adds up. A subscript off its axis is padded, or else undefined."""
    if isinstance(node, Sum):
        return node.bound_index.size
    return node.right.shape[0] if isinstance(node, Dot) else node.base.shape[0]
