"""The signs that a claim's `given` shows, put where the rules of convexity can read them.

Those rules read declarations alone. So within each problem, a formula in the data whose sign
follows from one premise is marked as `OfKnownSign`. Where the premises hold, nothing else changes.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

from rsvm_sym.calculus.disciplined.rules import some_entry
from rsvm_sym.calculus.monotonicity import sign_of
from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.check.problems.tested_problem import obstacle_in
from rsvm_sym.claims.claim import Claim, Transfer
from rsvm_sym.claims.rewriting import Rewriting
from rsvm_sym.claims.statement import problems_of
from rsvm_sym.errors import Error
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import OfKnownSign
from rsvm_sym.language.arithmetic import Power, split_coefficient
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import And, Condition, ForAll, Relation, relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing.marks import current_marks
from rsvm_sym.language.program import Optimal, Program, UniqueOptimum
from rsvm_sym.language.signs import is_nonneg, is_positive
from rsvm_sym.language.symbols import SYMMETRIC, Declaration, Symbol, symbol
from rsvm_sym.prove.scripts import hints_of


def with_given_signs(claim: Claim) -> Claim:
    """The same claim, with each problem marked that only its premises show to be convex."""
    with suppress(Error):
        gaps = [gap for premise in claim.given for gap in _gaps(premise)]
        twins = {old: new for premise in claim.given for old, new in _semidefinite(premise)}
        if (gaps or twins) and any(map(obstacle_in, problems_of(claim))):
            # What a transfer maps has other values in the target than in the premises.
            mapped = {*claim.data} if isinstance(claim, Transfer) else set()
            marking = _Marking(gaps, mapped, {s: twins[s] for s in twins if s not in mapped})
            if any(marking.program(program) != program for program in problems_of(claim)):
                return marking.fields_of(replace(claim, hints=tuple(hints_of(claim))))
    return claim


def _is_of_data(node: Node) -> bool:
    return bool(node.symbols) and all(symbol.role == "data" for symbol in node.symbols)


def _gaps(premise: Condition) -> Iterator[tuple[Expression, bool]]:
    """Scalars that are at least 0 for all their free indices, and whether they are above it."""
    if isinstance(premise, And | ForAll):
        parts = (part for part in premise.args if isinstance(part, Condition))
        yield from (gap for part in parts for gap in _gaps(part))
    elif isinstance(premise, Relation) and _is_of_data(premise) and not premise.is_loewner:
        is_finite = not any(side.may_be_infinite for side in premise.args)
        for sign in (1, -1) if is_finite else ():
            if premise.operator in ("==", *((">", ">=") if sign > 0 else ("<", "<="))):
                gap = simplified(some_entry((premise.left - premise.right) * sign))
                yield gap, "=" not in premise.operator


def _semidefinite(premise: Condition) -> Iterator[tuple[Symbol, Symbol]]:
    """A symmetric matrix that the premise says is ⪰ 0, and one like it that is declared so."""
    if isinstance(premise, And):
        yield from (pair for part in premise.args for pair in _semidefinite(part))
    elif isinstance(premise, Relation) and premise.is_loewner:
        matrix = premise.gap
        if isinstance(matrix, Symbol) and matrix.role == "data" and matrix.declaration == SYMMETRIC:
            yield matrix, symbol(matrix.name, matrix.shape, "data", Declaration(psd=True))


def _excesses(e: Expression, gap: Expression) -> Iterator[tuple[int, Expression]]:
    """Each sign s with an r such that s·e is r plus a positive multiple of a case of the gap."""
    for indices in permutations(e.free_indices, len(gap.free_indices)):
        renaming = dict(zip(gap.free_indices, indices, strict=True))
        if any(old.size != new.size for old, new in renaming.items()):
            continue
        case = gap.subs(renaming)
        theirs = {likeness(rest): c for c, rest in map(split_coefficient, terms_of(case))}
        for number, rest in map(split_coefficient, terms_of(e)):
            if rest.symbols and (other := theirs.get(likeness(rest))):
                sign = 1 if number * other > 0 else -1
                yield sign, simplified(sign * e - abs(number / other) * case)


class _Marking(Rewriting):
    def __init__(
        self, gaps: list[tuple[Expression, bool]], mapped: set[Symbol], twins: Mapping[Any, Symbol]
    ) -> None:
        self._gaps, self._mapped, self._twins = gaps, mapped, twins
        super().__init__()

    def _program(self, program: Program) -> Program:
        moved = program.transformed(self.within)
        marked = moved.transformed(self._marked) if obstacle_in(moved) else moved
        chosen = moved if obstacle_in(marked) else marked
        current_marks().originals[chosen] = program
        return chosen

    def node(self, node: Node) -> Any:
        if isinstance(node, Optimal | UniqueOptimum):
            return node.make((), self.within(node.attributes))
        return self._twins[node] if node in self._twins else node.map(self.node)

    def _marked(self, node: Node) -> Any:
        if isinstance(node, Expression) and (known := self._known(node)) is not None:
            return known
        if isinstance(node, Power | Application | OfAClass):
            # An exponent must still be seen to be an integer, and a table to be a symbol.
            return node.rebuild((self._marked(node.args[0]), *node.args[1:])).noting(node.gradients)
        return node if isinstance(node, Symbol) else node.map(self._marked)

    def _known(self, e: Expression) -> Expression | None:
        is_plain = _is_of_data(e) and self._mapped.isdisjoint(e.symbols) and not e.may_be_infinite
        if not is_plain or sign_of(e):
            return None
        entry = simplified(some_entry(e))
        found = [
            (is_strict or is_positive(excess), sign)
            for gap, is_strict in self._gaps
            for sign, excess in _excesses(entry, gap)
            if is_nonneg(excess)
        ]
        if not found:
            return None
        is_strict, sign = max(found)
        condition = relation((">" if sign > 0 else "<") + "=" * (not is_strict), e, 0)
        return OfKnownSign.make((e, condition), (sign, is_strict))
