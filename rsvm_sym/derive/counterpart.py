"""The robust counterpart: the same problem with every worst case worked out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rsvm_sym.calculus.membership import Auxiliaries
from rsvm_sym.calculus.monotonicity import trend
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.calculus.tidy import restricted, tidy
from rsvm_sym.derive.adversary import facing
from rsvm_sym.derive.support_function import own_conditions
from rsvm_sym.errors import DerivationError, ModelError
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import Times, multiply
from rsvm_sym.language.assumptions import IsCompact, doubtful_sets
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Or,
    Relation,
    forall,
    negation,
    relation,
)
from rsvm_sym.language.constraints import guarded, within_ranges
from rsvm_sym.language.domain import domain, is_evident
from rsvm_sym.language.expression import ZERO, Expression, constant
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.likeness import up_to_indices
from rsvm_sym.language.linear import Reduction, sum_over
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.program import Program
from rsvm_sym.language.uncertainty import Uncertain, UncertaintySet, WorstCase


def uncertain_symbols(node: Node | Program) -> tuple[Uncertain, ...]:
    return tuple(s for s in node.symbols if isinstance(s, Uncertain))


def oriented(program: Program) -> Program:
    """The problem with each worst case made the smallest, where the problem gains from a large one.

    A `WorstCase` node always means the largest, so the smallest of e is written −largest(−e).
    """

    def turned(node: Node, sign: int) -> Any:
        if not uncertain_symbols(node) or isinstance(node, Uncertain):
            return node
        args = [turned(child, sign * trend(node, k)) for k, child in enumerate(node.args)]
        if isinstance(node, WorstCase) and not node.is_settled:
            if not sign:
                raise ModelError(
                    f"it is not clear whether a large or a small {node.args[0]} is worse where it "
                    "stands. Put rs.worst_case around the whole of that side, in an inequality, "
                    "or declare its factors nonneg if they are."
                )
            return multiply(sign, WorstCase.make((multiply(sign, args[0]), args[1]), (True,)))
        return node if tuple(args) == node.args else node.rebuild(args)

    if not uncertain_symbols(program):
        return program
    return replace(
        program,
        objective=turned(program.objective, 1 if program.sense == "minimize" else -1),
        constraints=tuple(c.transformed(lambda r: turned(r, 1)) for c in program.constraints),
    )


@lru_cache(maxsize=256)
def _counterpart(program: Program, notes: tuple[str, ...]) -> Program:
    refuse_guarded_bounds(program.parts)
    extra = Auxiliaries({s.name for s in (*program.symbols, *program.multipliers)})
    sign = 1 if program.sense == "minimize" else -1
    objective = _certain(resolved(program.objective, sign, extra, Scope()))
    constraints = []
    for family in program.constraints:
        robust = for_every_case(family.relation, extra)
        constraints.append(replace(family, relation=robust))
    # A variable that cancels is still one of the problem's, and its solutions must name it.
    parts = (objective, *(c.relation for c in (*constraints, *extra.constraints)))
    kept = {symbol for part in parts for symbol in part.symbols}
    for v in (v for v in program.variables if v not in kept):
        objective += multiply(0, sum_over(v) if v.shape else v)
    for region in doubtful_sets(*program.parts):
        notes += (f"It is assumed that {IsCompact.make((region,))}.",)
    for condition in set_conditions(program):
        if has_variables(condition):
            extra.require("set_not_empty", _as_a_constraint(condition))
        else:
            notes += (f"The sets need {condition}.",)
    return replace(
        program, objective=objective, constraints=(*constraints, *extra.constraints), notes=notes
    )


def _as_a_constraint(condition: Condition) -> Relation:
    """A set that a variable describes exists only for some of its values."""
    while isinstance(condition, ForAll):
        condition = condition.args[0]
    if not isinstance(condition, Relation):
        raise DerivationError(
            f"a set under a guard depends on a variable, and needs {condition}. Describe the set "
            "by data, and multiply the uncertain symbol by the variable."
        )
    return condition


def counterpart(program: Program) -> Program:
    """The problem without uncertain symbols. Each constraint meets its own worst case.

    A set whose support function has no closed form brings in variables, and constraints that come
    after the stated ones.
    """
    return _counterpart(program, program.notes) if uncertain_symbols(program) else program


def without_worst_cases(node: Node) -> Any:
    """The same expression or condition, through support functions in closed form.

    An inequality that mentions an uncertain symbol holds for every point of its set.
    """
    if not uncertain_symbols(node):
        return node
    if isinstance(node, Relation):
        return for_every_case(node, None)
    if isinstance(node, And | ForAll):
        return node.map(without_worst_cases)
    return _certain(resolved(node, 0, None, Scope(node.free_indices)))


def _certain(node: Node) -> Any:
    for delta in uncertain_symbols(node):
        raise DerivationError(
            f"{node} depends on the uncertain {delta.name}, so it has no one value. "
            f"Say which part meets its worst case, with rs.worst_case(…, {delta.name})."
        )
    return node


def resolved(node: Node, sign: int, extra: Auxiliaries | None, scope: Scope) -> Any:
    """The node without `WorstCase`. `sign` is 1 where smaller is better, and −1 where larger is."""
    if not uncertain_symbols(node) or isinstance(node, Uncertain):
        return node
    if isinstance(node, WorstCase):
        body = resolved(node.args[0], sign, extra, scope)
        return extreme_entries(body, node.args[1], 1, extra if sign > 0 else None, scope)
    scopes = [scope] * len(node.args)
    if isinstance(node, Binder):
        scopes[0], node = scope.enter(node)
    elif isinstance(node, Cases) and not uncertain_symbols(node.condition):
        scopes[1:] = scope.under(node.condition), scope.under(negation(node.condition))
    children = enumerate(zip(node.args, scopes, strict=True))
    result = node.rebuild([resolved(c, sign * trend(node, k), extra, s) for k, (c, s) in children])
    # −largest(−e), the smallest value, reads better with its signs multiplied out.
    return tidy(result) if isinstance(node, Times) and node.args[0] == constant(-1) else result


def extreme_entries(
    array: Expression, delta: Uncertain, sign: int, extra: Auxiliaries | None, scope: Scope
) -> Expression:
    """The largest (`sign` 1) or smallest (−1) value of each entry, taken one by one."""
    inside, indices = scope.over_entries(array.shape, array, delta)
    adversary, entry = facing(delta, array[indices], extra, inside)
    # A parameter of the set, or an entry of the symbol, may cancel, but it still has to exist.
    needed = (c for c in domain(array[indices]) if not uncertain_symbols(c))
    return stack(restricted(adversary.extreme(entry, sign).value, needed), *indices)


def for_every_case(stated: Relation, extra: Auxiliaries | None) -> Relation:
    """The comparison without uncertain symbols, which holds where `stated` does for them all."""
    if (guard := _guard_of(stated)) is not None:
        # A worst case in closed form stays inside the guard. New variables would escape it.
        with suppress(DerivationError):
            inside = stated.map(lambda side: side.then if isinstance(side, Cases) else side)
            return guarded(guard, for_every_case(inside, None))
    scope = Scope(stated.free_indices)
    robust = resolved(stated, 1, extra, scope)
    for delta in uncertain_symbols(robust):
        sign, (left, right) = trend(robust, 0), robust.args
        if robust.is_loewner:
            raise DerivationError(
                f"{stated} would have to hold for every value of {delta.name}, and a matrix "
                "inequality has no exact counterpart here. State it at each vertex of the set."
            )
        if not sign:
            raise DerivationError(
                f"{stated} would have to hold for every value of {delta.name}. For exactly that, "
                "state both <= and >=. A tolerance between them gives a looser problem."
            )
        if delta not in left.symbols:
            right = extreme_entries(right, delta, -sign, extra, scope)
        else:
            if delta in right.symbols:
                left, right = left - right, 0
            left = extreme_entries(left, delta, sign, extra, scope)
        robust = relation(robust.operator, left, right)
    return within_ranges(robust, stated)


def _guard_of(stated: Relation) -> Condition | None:
    """The certain condition outside which an uncertain relation is one between two zeros."""
    sides = [side for side in stated.args if side != ZERO]
    if uncertain_symbols(stated) and all(
        isinstance(s, Cases) and s.otherwise == ZERO for s in sides
    ):
        guard, *others = distinct(side.condition for side in sides)
        return None if others or uncertain_symbols(guard) else guard
    return None


def open_in(node: Node) -> tuple[Uncertain, ...]:
    """The uncertain symbols that no worst case in the node binds."""
    if isinstance(node, Uncertain):
        return (node,)
    if isinstance(node, WorstCase):
        return tuple(delta for delta in open_in(node.args[0]) if delta != node.args[1])
    return distinct(
        delta for part in filter(uncertain_symbols, node.args) for delta in open_in(part)
    )


def set_conditions(subject: Program | Node) -> tuple[Condition, ...]:
    """What the parameters of the sets must meet, such as radius ≥ 0, beyond their declarations.

    A guard protects a set as it does a divisor. That a polyhedron or an intersection is bounded
    and not empty is no comparison of its parameters, and is stated apart.
    """
    if isinstance(subject, Program):
        return distinct(c for part in subject.parts for c in set_conditions(part))
    everywhere = _of_every_set(subject)
    if everywhere and any(_is_a_guard(part) and _of_every_set(part) for part in subject.walk()):
        # What has no closed form keeps the stronger conditions.
        with suppress(DerivationError):
            known = domain(without_worst_cases(subject))
            return tuple(c for c in domain(_provided_not_empty(subject)) if c not in known)
    return distinct(forall(condition, *condition.free_indices) for condition in everywhere)


def refuse_guarded_bounds(parts: Sequence[Node]) -> None:
    """A bound on a variable would cut off points at which a guard leaves its set unused."""
    always = [c for part in parts for delta in _unguarded(part) for c in _of_every_set(delta)]
    met = set(map(up_to_indices, (*always, *parts)))
    for condition in (c for part in parts for c in _of_every_set(part)):
        if has_variables(condition) and up_to_indices(condition) not in met:
            raise DerivationError(
                f"a set under a guard depends on a variable, and needs {condition} only where the "
                "guard holds. State that as a constraint, or describe the set by data and multiply "
                "the uncertain symbol by the variable."
            )


def _unguarded(node: Node) -> tuple[Uncertain, ...]:
    """The uncertain symbols that stand outside all branches and all terms that may be left out."""
    if isinstance(node, Uncertain):
        return (node,)
    if isinstance(node, Cases) or (isinstance(node, Reduction) and node.where != TRUE):
        return ()
    parts = node.args[:1] if isinstance(node, WorstCase) else node.args
    return distinct(d for part in filter(uncertain_symbols, parts) for d in _unguarded(part))


def _of_every_set(node: Node) -> tuple[Condition, ...]:
    parts = (part for delta in uncertain_symbols(node) for part in delta.walk())
    regions = (part for part in parts if isinstance(part, UncertaintySet))
    return distinct(c for region in regions for c in own_conditions(region) if not is_evident(c))


def _is_a_guard(node: Node) -> bool:
    is_filtered = isinstance(node, Reduction) and node.where != TRUE
    return is_filtered or isinstance(node, Cases | And | Or | ForAll)


def _provided_not_empty(node: Node) -> Any:
    """The node without worst cases, each of which is defined only where its sets are not empty."""
    is_robust = isinstance(node, Relation) and open_in(node)
    if not (is_robust or isinstance(node, WorstCase)):
        return node.map(_provided_not_empty) if uncertain_symbols(node) else node
    certain = without_worst_cases(node)
    needed = _of_every_set(node)
    if is_robust:
        return certain.rebuild((provided(certain.left - certain.right, *needed), 0))
    return provided(certain, *needed)
