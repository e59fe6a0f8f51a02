"""Where an expression is defined, and what a declaration says, as conditions."""

from collections.abc import Callable
from functools import lru_cache

from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Power
from rsvm_sym.language.atoms import Apply
from rsvm_sym.language.conditions import (
    TRUE,
    Condition,
    ForAll,
    Relation,
    Subgradient,
    any_of,
    eq,
    exists,
    forall,
    implies,
    ne,
    negation,
)
from rsvm_sym.language.expression import ZERO, Constant, Expression, constant
from rsvm_sym.language.indexing import Binder, Entry, fresh_indices
from rsvm_sym.language.linear import DualExponent, Norm, Reduction
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import Cases, MaxOver
from rsvm_sym.language.signs import bounds, is_integer, is_nonneg, is_nonzero, is_positive
from rsvm_sym.language.symbols import Declaration, Dim


@lru_cache(maxsize=20_000)
def domain(node: Node) -> tuple[Condition, ...]:
    """The conditions for every part of `node` to be defined, innermost first.

    Each is itself defined once those before it hold, and its free indices are free in `node`.
    Those that follow from declarations are left out. What a sum's body needs regardless of the
    index is needed even if the sum is empty. Both sides of `&` and `|` must be defined.
    """
    if isinstance(node, Cases):
        taken = [implies(node.condition, c) for c in domain(node.then)]
        not_taken = [implies(negation(node.condition), c) for c in domain(node.otherwise)]
        return distinct((*domain(node.condition), *taken, *not_taken))
    if isinstance(node, Subgradient):
        value = node.function.subs({node.argument: node.point})
        return distinct((*domain(node.slope), *domain(node.point), *domain(value)))
    if isinstance(node, Binder):
        return _under_binder(node)
    inner = [condition for child in node.args for condition in domain(child)]
    return distinct((*inner, *(c for c in _own_conditions(node) if not is_evident(c))))


def _under_binder(node: Binder) -> tuple[Condition, ...]:
    index = node.bound_index
    guard = node.where if isinstance(node, Reduction) else TRUE
    guarded = [implies(guard, c) if index in c.free_indices else c for c in domain(node.args[0])]
    found = [forall(c, index) if index in c.free_indices else c for c in (*domain(guard), *guarded)]
    if isinstance(node, MaxOver) and guard != TRUE:
        found.append(exists(guard, index))
    return distinct(found)


def _own_conditions(node: Node) -> list[Condition]:
    match node:
        case Power():
            return _each_entry(node, lambda base: _power_conditions(base, node.exponent))
        case Apply() if node.atom.domain is not None:
            rule = node.atom.domain
            return _each_entry(node, lambda t: list(rule(t, *node.parameters)))
        case Norm() | DualExponent():
            return [node.args[-1] >= 1]
        case Provided():
            return list(node.conditions)
        case Entry() if isinstance(node.index, Constant) and isinstance(node.base.shape[0], Dim):
            return [node.base.shape[0] >= node.index + 1]
    return []


def _each_entry(
    node: Expression, conditions: Callable[[Expression], list[Condition]]
) -> list[Condition]:
    indices = fresh_indices(node.shape, node)
    return [forall(c, *indices) for c in conditions(node.args[0][indices])]


def _power_conditions(base: Expression, exponent: Expression) -> list[Condition]:
    nonzero = _nonzero(base)
    if is_integer(exponent):
        needs = []
    elif bounds(exponent).upper < 0 and not is_nonneg(base):
        return [base > 0]
    else:
        needs = [base >= 0]
    if is_nonneg(exponent) or is_nonzero(base):
        return needs
    return [*needs, nonzero if bounds(exponent).upper < 0 else any_of(nonzero, exponent >= 0)]


def _nonzero(base: Expression) -> Condition:
    inner = base.body if isinstance(base, Named) else base
    if isinstance(inner, Norm):
        return ne(inner.operand, 0)
    return base > 0 if is_nonneg(base) else ne(base, 0)


def is_evident(condition: Condition) -> bool:
    """Whether declarations alone show that a comparison with a number holds."""
    if isinstance(condition, ForAll):
        return is_evident(condition.args[0])
    if not isinstance(condition, Relation) or not isinstance(condition.right, Constant):
        return condition == TRUE
    left, right = condition.left, condition.right
    match condition.operator:
        case ">=":
            return bounds(left).lower >= right.value
        case "<=":
            return bounds(left).upper <= right.value
        case ">":
            return bounds(left).lower > right.value or (right == ZERO and is_positive(left))
        case "!=":
            return right == ZERO and is_nonzero(left)
    return False


def declared_conditions(value: Expression, declaration: Declaration) -> list[Condition]:
    """What `declaration` says of each entry of `value`. It leaves out `psd`."""
    entry = value[fresh_indices(value.shape, value)]
    if declaration.values is not None:
        return [any_of(*(eq(entry, allowed) for allowed in declaration.values))]
    if declaration.lower is None:
        return []
    lower = constant(declaration.lower)
    return [entry > lower if declaration.strict else entry >= lower]
