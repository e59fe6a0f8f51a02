"""Rewriting a node into one that `Point` can evaluate, and a condition into residuals."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.atoms.eigenvalues import LAMBDA_MIN
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.curvature import curvature
from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.derive.counterpart import set_conditions, without_worst_cases
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.abstract import concretised
from rsvm_sym.language.arithmetic import add, hadamard
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import (
    FALSE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    all_of,
    eq,
    forall,
    implies,
    negation,
)
from rsvm_sym.language.domain import domain, is_true
from rsvm_sym.language.expression import ONE, Expression, Size
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import Invertible, singular_values
from rsvm_sym.language.node import Computed, Node, distinct
from rsvm_sym.language.piecewise import choose, largest, maximum, minimum
from rsvm_sym.language.sizes import has_entries, may_be_empty
from rsvm_sym.language.symbols import Index, Symbol, fresh_index, stand_in
from rsvm_sym.language.symmetry import symmetric_part

_STEPS = 90
_FAR_POWERS = (4, 18, 36, 60)
_TINY = 1e-9
_NEGATED = {">=": "<", "<=": ">", ">": "<=", "<": ">=", "==": "!=", "!=": "=="}


class Probed(Condition, Computed):
    """That `slope` is a subgradient: `probes` can refute it, and `sufficient` establishes it."""

    def _finish(self) -> None:
        self.probes, self.sufficient = self.args


class Steps(Expression, Computed):
    """Fixed steps in many directions and of three lengths, one for each entry of the first axis."""

    def _finish(self) -> None:
        (self.shape,) = self.attributes

    @staticmethod
    @lru_cache(maxsize=256)
    def values(shape: tuple[int, ...]) -> Any:
        steps = np.random.default_rng(0).integers(-2, 3, shape).reshape(_STEPS, -1) / 2
        axes = np.eye(steps.shape[1])[: _STEPS // 6]
        steps[: 2 * len(axes)] = np.vstack([axes, -axes]) / 256
        steps[_STEPS // 3 : 2 * _STEPS // 3] /= 256
        steps[-_STEPS // 6 :] /= 16384
        return steps.reshape(shape)


@lru_cache(maxsize=4096)
def lowered(node: Node) -> Any:
    """The node without worst cases, abstract functions and subgradients."""
    return _elementary(_concrete(node))


def _concrete(node: Node) -> Node:
    if any(symbol.role == "uncertain" for symbol in node.symbols):
        node = without_worst_cases(node)
    return concretised(node)


@lru_cache(maxsize=50_000)
def _elementary(node: Node) -> Any:
    if isinstance(node, Subgradient):
        return _elementary(_by_comparisons(node))
    node = node.map(_elementary)
    if isinstance(node, Relation) and node.is_loewner:
        least = LAMBDA_MIN(node.gap)
        return least > 0 if node.is_strict else least >= 0
    if isinstance(node, Invertible):
        return singular_values(node.args[0])[0] > 0
    if isinstance(node, Application) and not (node.atom.enclosure or node.atom.of_spectrum):
        if isinstance(node, Norm):
            return node
        unfolded = node.unfolded()
        return node if unfolded is None else _elementary(unfolded)
    return node


def _by_comparisons(node: Subgradient) -> Condition:
    """g is a subgradient at v when f(v + d) ≥ f(v) + g·d wherever f(v + d) is defined."""
    closed = explicit(node)
    if closed is not None:
        return closed
    g, v, number = node.slope, node.point, fresh_index(_STEPS, node)

    def lies_above(step: Expression) -> Condition:
        moved = symmetric_part(v + step) if node.argument.declaration.symmetric else v + step
        there, here = (node.function.subs({node.argument: u}) for u in (moved, v))
        rise = sum_over(hadamard(g, step)) if v.shape else g * step
        return implies(all_of(*domain(there)), there >= here + rise)

    scattered = forall(lies_above(Steps.make((), ((_STEPS, *v.shape),))[number]), number)
    steps = [-v, v / 256, g / 256]
    if _as_a_convex_function(node) is None:
        # It may lie above its tangent nearby, and fall below it far away.
        far = Steps.make((), ((_STEPS, *v.shape),))[number]
        scattered &= all_of(*(forall(lies_above(2**k * far), number) for k in _FAR_POWERS))
    return Probed.make((all_of(scattered, *map(lies_above, steps)), _as_a_gradient(node)))


def _as_a_convex_function(node: Subgradient) -> tuple[Expression, Symbol, dict] | None:
    """The function, if it is shown convex, its variable, and the values of its stand-ins."""
    moving = stand_in(node.argument, "_argument", "variable")
    # Other variables are fixed numbers here, and must not count towards the curvature.
    fixed = {
        s: stand_in(s, f"_fixed_{s.name}", "data")
        for s in node.function.symbols
        if s.role == "variable"
    }
    function = node.function.subs({**fixed, node.argument: moving})
    back = {moving: node.point} | {data: variable for variable, data in fixed.items()}
    is_convex = curvature(function) in ("convex", "affine", "constant")
    return (function, moving, back) if is_convex else None


def _as_a_gradient(node: Subgradient) -> Condition:
    """Where a convex function has a gradient, that is a subgradient."""
    if (convex := _as_a_convex_function(node)) is None:
        return FALSE
    function, moving, back = convex
    try:
        return is_true(eq(node.slope, grad(function, moving).subs(back)))
    except DerivationError:
        return FALSE


def needs(*nodes: Node) -> tuple[Condition, ...]:
    """The lowered conditions for the nodes to be defined, and their sets not to be empty."""
    return distinct(condition for node in nodes for condition in _needs(node))


@lru_cache(maxsize=4096)
def _needs(node: Node) -> tuple[Condition, ...]:
    return tuple(map(lowered, (*set_conditions(node), *domain(_concrete(node)))))


class Residual(NamedTuple):
    """`value operator 0` in every entry. With "|", `value ≥ 0` only outlines `condition`."""

    operator: str
    value: Expression
    condition: Condition


@lru_cache(maxsize=4096)
def residuals(condition: Condition) -> tuple[Residual, ...]:
    """The parts of a lowered conjunction."""
    match condition:
        case And() if all(_keeps_ranges(part, condition.free_indices) for part in condition.args):
            return tuple(found for part in condition.args for found in residuals(part))
        case ForAll() if _keeps_ranges(condition.args[0], [condition.bound_index]):
            return residuals(condition.args[0])
        case Relation() if condition.operator != "!=" and _is_finite(condition):
            operator, left, right = condition.operator, *condition.args
            if operator in ("<", "<="):
                return (Residual(operator.replace("<", ">"), right - left, condition),)
            return (Residual(operator, left - right, condition),)
    return (Residual("|", slack(condition), condition),)


def _keeps_ranges(part: Condition, indices: Sequence[Index]) -> bool:
    """Whether the part, on its own, says nothing where one of the indices has no value."""
    return all(i in part.free_indices or not may_be_empty(i.size) for i in indices)


def _is_finite(relation: Relation) -> bool:
    return not any(side.may_be_infinite for side in relation.args)


@lru_cache(maxsize=4096)
def slack(condition: Condition, holds: bool = True, *, relative: bool = False) -> Expression:
    """A scalar that is negative only where the condition's truth is not `holds`.

    A `relative` one is measured against the sides, so that shrinking all data gains nothing.
    """
    inner = partial(slack, relative=relative)
    match condition:
        case Not():
            return inner(condition.args[0], not holds)
        case Probed():
            return inner(condition.probes, holds)
        case And() | Or():
            parts = [inner(part, holds) for part in condition.args]
            every = isinstance(condition, And) == holds
            return minimum(*parts) if every else largest(*parts)
        case ForAll():
            body = inner(condition.args[0], holds)
            index = condition.bound_index
            return _unless_empty((minimum if holds else maximum)(body, index), holds, index.size)
        case Relation() if _is_finite(condition):
            operator = condition.operator if holds else _NEGATED[condition.operator]
            if operator == "!=":
                return ONE
            gap = condition.left - condition.right
            if relative:
                gap = gap / (_size_of_terms(gap) + _TINY)
            room = -abs(gap) if operator == "==" else gap if ">" in operator else -gap
            every = holds or operator == "=="
            whole = (minimum if every else maximum)(room) if room.shape else room
            return _unless_empty(whole, every, *room.shape)
    return ONE


def _unless_empty(room: Expression, every: bool, *sizes: Size) -> Expression:
    """Over nothing, all hold and none does."""
    return choose(all_of(*map(has_entries, filter(may_be_empty, sizes))), room, 1 if every else -1)


def _size_of_terms(total: Expression) -> Expression:
    return add(*(abs(term) for term in terms_of(total)))


def failing(condition: Condition) -> Condition:
    """That the condition fails for some value of its free indices."""
    return negation(forall(condition, *condition.free_indices))
