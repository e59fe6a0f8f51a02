"""Where an expression is defined, and what a declaration says, as conditions."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.atoms import Application, Apply, ApplyToArray
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    Truth,
    all_of,
    any_of,
    eq,
    exists,
    forall,
    implies,
    ne,
    negation,
    relation,
)
from rsvm_sym.language.expression import ZERO, Constant, Expression, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose, fresh_indices
from rsvm_sym.language.linear import Dot, DualExponent, Reduction, Sum
from rsvm_sym.language.matrices import Inverse, Invertible
from rsvm_sym.language.node import Computed, Node, distinct, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import bounds, is_integer, is_nonneg, is_nonzero, is_positive
from rsvm_sym.language.sizes import Dim, has_entries, may_be_empty
from rsvm_sym.language.symbols import Declaration, Index, Symbol, fresh_index
from rsvm_sym.language.symmetry import definiteness, is_symmetric_matrix
from rsvm_sym.language.uncertainty import EachRow, UncertaintySet, WorstCase

# What is defined wherever its children are, apart from the cases in `_own_conditions`.
_TOTAL = (
    *(Constant, Dim, Index, Symbol, Vector, Entry, Transpose, Named, Computed),
    *(Plus, Times, Dot, Abs, Maximum, Application, WorstCase, UncertaintySet),
    *(Shorthand, Truth, Invertible, UniqueOptimum),
)


@lru_cache(maxsize=20_000)
def domain(node: Node) -> tuple[Condition, ...]:
    """The conditions for `node` to have a value, innermost first.

    Each is itself defined once those before it hold, and its free indices are free in `node`.
    Those that follow from declarations are left out. A guard protects what it guards: a branch
    that is not taken and a term that is left out need not be defined, `true | undefined` is true,
    and `false & undefined` is false. A comparison of arrays that stands alone, as a constraint
    does, needs all its entries.
    """
    if isinstance(node, And | Or):
        return _of_connective(node) if any(map(domain, node.args)) else ()
    if isinstance(node, Not):
        return _of_part(node.args[0])
    if isinstance(node, Relation) and node.sign == "!=" and node.operand_shape:
        return _of_part(eq(*node.args))
    if isinstance(node, ForAll):
        return _of_quantifier(node)
    if isinstance(node, Cases):
        taken = [implies(node.condition, c) for c in domain(node.then)]
        not_taken = [implies(negation(node.condition), c) for c in domain(node.otherwise)]
        return distinct((*_of_part(node.condition), *taken, *not_taken))
    if isinstance(node, Subgradient):
        value = node.function.subs({node.argument: node.point})
        return distinct((*domain(node.slope), *domain(node.point), *domain(value)))
    if isinstance(node, Stack | Sum | MaxOver | EachRow):
        return _under_binder(node)
    inner = [condition for child in node.args for condition in domain(child)]
    own = [c for c in _own_conditions(node) if not is_evident(c)]
    if isinstance(node, Application) and not node.atom.is_built_in:
        # The prover reads the formula, which has no meaning outside its own domain.
        own += () if (unfolded := node.unfolded()) is None else domain(unfolded)
    return distinct((*inner, *own))


def is_true(condition: Condition) -> Condition:
    """That the condition has a truth value, and holds. This is never undefined."""
    return all_of(*domain(condition), condition)


def _of_part(part: Condition) -> tuple[Condition, ...]:
    """In a connective or a guard, a comparison of arrays is the conjunction of its entries."""
    needed = domain(part)
    if not (needed and isinstance(part, Relation) and part.operand_shape):
        return needed
    if part.is_loewner or part.operator == "!=":
        return needed

    def at(position: Index | int) -> Condition:
        return part.map(lambda side: side[position] if side.shape else side)

    size = part.operand_shape[0]
    # An index cannot reach into a written list, as a number does.
    if isinstance(size, int) and any(isinstance(inner, Vector) for inner in part.walk()):
        return _of_part(all_of(*map(at, range(size))))
    (index,) = fresh_indices((size,), part)
    return domain(forall(at(index), index))


def _of_connective(node: And | Or) -> tuple[Condition, ...]:
    """A part must be defined unless another part settles the whole."""
    settling = [is_true(part if isinstance(node, Or) else negation(part)) for part in node.args]
    found: list[Condition] = []
    for number, part in enumerate(node.args):
        others = [*settling[:number], *settling[number + 1 :]]
        for needed in _of_part(part):
            # A part that has the same need cannot settle anything where that need fails.
            excuses = [c for c in others if not (isinstance(c, And) and needed in c.args)]
            found += _unless(excuses, needed)
    return distinct(found)


def _of_quantifier(node: ForAll) -> tuple[Condition, ...]:
    """Every case must be defined unless one of them is false."""
    body, index = node.args
    exception = exists(is_true(negation(body)), index)
    return distinct(
        any_of(exception, forall(needed, index))
        if index in needed.free_indices
        else wherever(TRUE, index, needed)
        for needed in _of_part(body)
    )


def _unless(excuses: Sequence[Condition], needed: Condition) -> list[Condition]:
    return [] if needed in map(negation, excuses) else [any_of(*excuses, needed)]


def wherever(guard: Condition, index: Index, needed: Condition) -> Condition:
    """That `needed` holds for each value of the index that meets the guard."""
    if index in needed.free_indices:
        return forall(implies(guard, needed), index)
    if may_be_empty(index.size):
        return implies(has_entries(index.size) if guard == TRUE else exists(guard, index), needed)
    if guard == TRUE or _is_reflexive(guard, index):
        return needed
    return implies(exists(guard, index) if index in guard.free_indices else guard, needed)


def _is_reflexive(guard: Condition, index: Index) -> bool:
    """Whether some other index meets the guard by its form, as i does y[j] = y[i]."""
    if not isinstance(guard, Relation) or guard.sign not in ("==", "<=", ">="):
        return False
    others = (i for i in guard.free_indices if i != index and i.size == index.size)
    return any(len(set(guard.subs({index: other}).args)) == 1 for other in others)


def _under_binder(node: Binder) -> tuple[Condition, ...]:
    index = node.bound_index
    guard = node.where if isinstance(node, Reduction) else TRUE
    found = [wherever(TRUE, index, needed) for needed in _of_part(guard)]
    is_never_empty = isinstance(node, MaxOver) and (guard != TRUE or may_be_empty(index.size))
    for needed in domain(node.args[0]):
        if is_never_empty and index not in needed.free_indices:
            found.append(needed)
        elif needed != guard:
            found.append(wherever(guard, index, needed))
    some = has_entries(index.size) if guard == TRUE else exists(guard, index)
    return distinct([*found, some] if is_never_empty else found)


def _own_conditions(node: Node) -> list[Condition]:
    match node:
        case Power():
            return _each_entry(node, lambda base: _power_conditions(base, node.exponent))
        case Apply() if node.atom.domain is not None:
            rule = node.atom.domain
            return _each_entry(node, lambda t: list(rule(t, *node.parameters)))
        case ApplyToArray() if node.atom.domain is not None:
            return [
                forall(c, *(i for i in c.free_indices if i not in node.free_indices))
                for c in node.atom.domain(*node.args)
            ]
        case OfAClass():
            return node.class_conditions
        case DualExponent():
            return [node.args[-1] >= 1]
        case Provided():
            return list(node.conditions)
        case Entry() if isinstance(node.index, Constant) and not isinstance(
            node.base.shape[0], int
        ):
            return [has_entries(node.base.shape[0], int(node.index.value) + 1)]
        case Lookup():
            return [] if node.is_padded else node.bounds_to_keep
        case Inverse():
            return [Invertible.make(node.args)]
        case Relation() if node.is_loewner or node.operator:
            return []
        case _ if isinstance(node, _TOTAL):
            return []
    raise unknown(node, "the analysis of domains")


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
    if isinstance(inner, ApplyToArray) and inner.atom.sign == "definite":
        return ne(inner.operand, 0)
    return base > 0 if is_nonneg(base) else ne(base, 0)


def is_evident(condition: Condition) -> bool:
    """Whether declarations alone show that a comparison with a number holds."""
    if isinstance(condition, ForAll):
        return is_evident(condition.args[0])
    if isinstance(condition, Invertible):
        return definiteness(condition.args[0]) == 2
    if isinstance(condition, Relation) and condition.is_loewner:
        return definiteness(condition.gap) > condition.is_strict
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
    """What `declaration` says of each entry of `value`. For the rest, see `matrix_conditions`."""
    entry = value[fresh_indices(value.shape, value)]
    if declaration.values is not None:
        return [any_of(*(eq(entry, allowed) for allowed in declaration.values))]
    if declaration.classes is not None:
        label = fresh_index(declaration.classes, entry)
        return [exists(eq(entry, label), label)]
    return [relation(sign, entry, bound) for sign, bound in declaration.limits]


def matrix_conditions(value: Expression, declaration: Declaration) -> list[Condition]:
    """What `declaration` says of each matrix in the last two axes of `value`."""
    if not declaration.is_symmetric:
        return []
    matrix = value[fresh_indices(value.shape[:-2], value)]
    found = [] if is_symmetric_matrix(matrix) else [eq(matrix, matrix.T)]
    return [*found, *[relation("≻" if declaration.pd else ">>", matrix, 0)] * declaration.psd]
