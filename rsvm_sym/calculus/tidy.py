"""Rewriting a formula as a person would: like terms gathered, and scalars moved to the front.

Products of sums are not multiplied out, and named parts are left as they are.
"""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import lru_cache

from rsvm_sym.atoms.norm import Norm, norm
from rsvm_sym.calculus.kronecker import kronecker_partner, shifted_partner
from rsvm_sym.calculus.terms import (
    factors_of,
    positive_part_operand,
    quadratic_form,
    split_factors,
    terms_of,
    unbroadcast,
)
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import Named, OfKnownSign, Provided, provided
from rsvm_sym.language.arithmetic import Plus, Power, Times, add, multiply, power, split_coefficient
from rsvm_sym.language.atoms import ApplyToArray
from rsvm_sym.language.conditions import TRUE, Condition, ForAll, Relation, ne
from rsvm_sym.language.domain import domain, wherever
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression, as_expression, constant
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    Stack,
    Transpose,
    broadcast,
    outer,
    root_and_positions,
    stack,
)
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Sum, dot, sum_over
from rsvm_sym.language.matrices import (
    Diagonal,
    DiagonalOf,
    Inner,
    Inverse,
    Invertible,
    Ones,
    Trace,
    diag,
    eye,
    inner_product,
    trace,
)
from rsvm_sym.language.node import Node
from rsvm_sym.language.padding import entry_or_zero
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, absolute, choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import is_nonneg, is_nonpos, is_psd
from rsvm_sym.language.symbols import Index, Symbol, fresh_index
from rsvm_sym.language.symmetry import is_symmetric_matrix, outer_factors


def tidy(expr: Expression) -> Expression:
    """A simpler expression with the same value, which is defined only where `expr` is."""
    return restricted(simplified(expr), domain(expr))


def restricted(expression: Expression, conditions: Iterable[Condition]) -> Expression:
    """The expression, provided that the conditions hold. Those of its own are not repeated."""
    own = set(map(likeness, domain(expression)))
    return provided(expression, *(c for c in without_repeats(conditions) if likeness(c) not in own))


def without_repeats(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The conditions, less those that repeat an earlier one, and less e ≠ 0 after e > 0."""
    seen: set[Hashable] = set()
    kept = []
    for condition in conditions:
        if likeness(condition) not in seen:
            kept.append(condition)
            seen |= {likeness(condition), likeness(_weakened(condition))}
    return tuple(kept)


def _weakened(condition: Condition) -> Condition:
    if isinstance(condition, ForAll):
        return condition.rebuild((_weakened(condition.args[0]), condition.bound_index))
    if isinstance(condition, Relation) and condition.sign == "≻":
        return Invertible.make((condition.gap,))
    is_strict = isinstance(condition, Relation) and condition.sign == ">"
    return ne(*condition.args) if is_strict else condition


@lru_cache(maxsize=50_000)
def simplified(expression: Expression) -> Expression:
    """A simpler expression, equal to this one wherever this one is defined."""
    return broadcast(_rewritten(expression), expression.shape)


def _rewritten(e: Expression) -> Expression:
    """The simpler form. A scalar stands for the array that repeats it."""
    match e:
        case Symbol() | Named() | OfKnownSign():
            return e
        case Provided():
            return simplified(e.body)
        case Plus():
            return _gathered(map(_entries, e.args))
        case Times():
            return _product(*map(_entries, e.args))
        case Power():
            return _power(_entries(e.base), simplified(e.exponent))
        case Dot():
            return _dot(simplified(e.left), simplified(e.right))
        case Sum():
            terms = terms_of(_entries(e.body))
            return _gathered(_summed(term, e.where, e.bound_index) for term in terms)
        case Stack() if not e.may_be_infinite:
            return _stacked(simplified(e.body), e.bound_index)
        case Transpose():
            return _transposed(simplified(e.args[0]))
        case Norm():
            return _norm(simplified(e.operand), e.order)
        case ApplyToArray() if e.atom.is_built_in and e.atom.brackets == "norm":
            scalar, rest = _scalar_and_array(simplified(e.operand))
            return _product(_absolute(scalar), e.atom(rest))
        case Lookup() if e.is_padded:
            moved = entry_or_zero(simplified(e.base), e.position)
            return moved if isinstance(moved, Lookup) else simplified(moved)
        case Ones():
            return ONE
        case Inner():
            return _inner(*map(simplified, e.args))
        case Trace() | Diagonal() | DiagonalOf():
            terms = terms_of(_entries(e.args[0]))
            return _gathered(_along_diagonal(e, broadcast(t, e.args[0].shape)) for t in terms)
        case Inverse() if isinstance(e.args[0], Inverse):
            return simplified(e.args[0].args[0])
        case OfAClass():
            # The tables, as they are written, say which function it is.
            return e.rebuild((simplified(e.operand), *e.tables))
        case Abs():
            return _absolute(_entries(e.args[0]))
        case Cases():
            return _chosen(e.condition, _entries(e.then), _entries(e.otherwise))
    rebuilt = e.map(lambda child: simplified(child) if isinstance(child, Expression) else child)
    if e.is_subscripted and not rebuilt.is_subscripted:
        return simplified(rebuilt)
    if isinstance(rebuilt, Maximum) and (operand := positive_part_operand(rebuilt)) is not None:
        return operand if is_nonneg(operand) else ZERO if is_nonpos(operand) else rebuilt
    return rebuilt


def _entries(expression: Expression) -> Expression:
    return unbroadcast(simplified(expression))


def _gathered(parts: Iterable[Expression]) -> Expression:
    groups: dict[Hashable, tuple[Fraction, Expression]] = {}
    for term in (term for part in parts for term in terms_of(part)):
        number, rest = split_coefficient(term)
        total, first = groups.get(likeness(rest), (Fraction(0), rest))
        groups[likeness(rest)] = (total + number, first)
    return add(*(multiply(number, rest) for number, rest in groups.values() if number))


def _is_sign(expression: Expression) -> bool:
    root = root_and_positions(expression)[0]
    return isinstance(root, Symbol) and set(root.declaration.values or [0]) <= {-1, 1}


def _base_and_degree(factor: Expression) -> tuple[Expression, Fraction]:
    if isinstance(factor, Power) and isinstance(factor.exponent, Constant):
        return factor.base, Fraction(factor.exponent.value)
    return factor, Fraction(1)


def _product(*parts: Expression) -> Expression:
    number, rest = split_coefficient(multiply(*parts))
    if not number:
        return ZERO
    degrees: dict[Hashable, tuple[Expression, Fraction]] = {}
    for base, degree in map(_base_and_degree, factors_of(rest)):
        first, total = degrees.get(likeness(base), (base, Fraction(0)))
        degrees[likeness(base)] = (first, total + degree)
    factors = []
    for base, degree in degrees.values():
        reduced = degree % 2 if _is_sign(base) and degree.denominator == 1 else degree
        if reduced:
            factors.append(power(base, reduced))
    if len(factors) == 1 and isinstance(factors[0], Plus):
        return add(*(multiply(number, term) for term in factors[0].args))
    factors.sort(key=lambda factor: (bool(factor.shape), isinstance(factor, Sum)))
    return multiply(number, *factors)


def _power(base: Expression, exponent: Expression) -> Expression:
    if ONE in (base, exponent):
        return base
    if not isinstance(exponent, Constant):
        return power(base, exponent)
    degree = Fraction(exponent.value)
    if degree == 0 or (base == ZERO and degree > 0):
        return constant(int(degree == 0))
    if isinstance(base, Times) and degree.denominator == 1:
        return _product(*(_power(factor, exponent) for factor in base.args))
    inner, inner_degree = _base_and_degree(base)
    if inner is not base and (degree.denominator == 1 or is_nonneg(inner)):
        return _power(inner, constant(inner_degree * degree))
    if isinstance(base, Abs) and degree % 2 == 0:
        return _power(base.args[0], exponent)
    return _product(power(base, exponent))


def _scalar_and_array(array: Expression) -> tuple[Expression, Expression]:
    scalar, rest = split_factors(unbroadcast(array), lambda factor: not factor.shape)
    return scalar, broadcast(rest, array.shape)


def _dot(left: Expression, right: Expression) -> Expression:
    (a, left), (b, right) = _scalar_and_array(left), _scalar_and_array(right)
    if ZERO in (a, b):
        return ZERO
    for side, other in ((left, right), (right, left)):
        if isinstance(side, Diagonal) and side.is_identity:
            return _product(a, b, unbroadcast(other))
    if len(left.shape) == 1 and is_psd(right):
        left, right = right, left
    product = dot(left, right)
    if len(product.shape) < 2 and any(isinstance(side, Stack) for side in (left, right)):
        k = fresh_index(right.shape[0], left, right)
        if not product.shape and likeness(left) != likeness(right) and not quadratic_form(product):
            product = simplified(sum_over(left[k] * right[k], k))
        elif isinstance(left, Stack) and len(left.shape) == 2:
            row = fresh_index(left.shape[0], left, right)
            product = simplified(stack(dot(left[row], right), row))
    return _product(a, b, unbroadcast(product))


def _inner(left: Expression, right: Expression) -> Expression:
    (a, left), (b, right) = _scalar_and_array(left), _scalar_and_array(right)
    for side, other in ((left, right), (right, left)):
        if isinstance(side, Diagonal) and side.is_identity:
            return _product(a, b, simplified(trace(other)))
        if not unbroadcast(side).shape:
            return _product(a, b, simplified(sum_over(other)))
    return _product(a, b, inner_product(left, right))


def _along_diagonal(e: Shorthand, term: Expression) -> Expression:
    """The trace, the diagonal or the diagonal matrix, as `e` is, of one term."""
    scalar, rest = _scalar_and_array(term)
    if isinstance(e, Diagonal):
        return _product(scalar, diag(rest) if unbroadcast(rest).shape else eye(e.shape[0]))
    if isinstance(rest, Diagonal | Stack):
        return _product(scalar, unbroadcast(simplified(e.make((rest,)).body.map(_spelt_out))))
    return _product(scalar, e.make((rest,)))


def _spelt_out(node: Node) -> Node:
    return node.body if isinstance(node, Shorthand) else node


def _summed(term: Expression, where: Condition, index: Index) -> Expression:
    inside, outside = split_factors(term, lambda factor: index in factor.free_indices)
    if any(wherever(where, index, c) != c for c in domain(outside)):
        # Outside an empty sum, such a factor would have to be defined.
        partial, outside = split_factors(outside, domain)
        inside = multiply(partial, inside)
    if inside == ONE and where == TRUE:
        return _product(as_expression(index.size), outside)
    if isinstance(inside, Plus):
        return _product(outside, _gathered(_summed(part, where, index) for part in inside.args))
    for factor in factors_of(inside):
        if (partner := kronecker_partner(factor, index)) is not None:
            return _entries(choose(where, term, ZERO).subs({index: partner}))
    for factor in factors_of(inside):
        if (partner := shifted_partner(factor, index)) is not None:
            others = (other for other in factors_of(inside) if other is not factor)
            terms = stack(choose(where, multiply(factor.then, *others), ZERO), index)
            return _product(outside, _entries(entry_or_zero(simplified(terms), partner)))
    return _product(outside, sum_over(inside, index, where=where))


def _stacked(body: Expression, index: Index) -> Expression:
    if index not in body.free_indices:
        return stack(body, index)
    whole = _without_index(unbroadcast(body), index, body.shape)
    if whole is None and len(body.shape) == 1 and (pair := outer_factors(stack(body, index))):
        (a, left), (b, right) = (_scalar_and_array(simplified(side)) for side in pair)
        return _product(a, b, outer(left, right))
    if whole is None and split_coefficient(body)[0] < 0:
        return -stack(_product(constant(-1), body), index)
    return stack(body, index) if whole is None else whole


def _without_index(part: Expression, index: Index, row_shape: tuple) -> Expression | None:
    """The stack of `part` over the index, written with whole arrays, if that is easy."""
    if index not in part.free_indices:
        return None if part.shape else part
    if isinstance(part, Entry):
        whole = stack(part, index)
        return whole if part.shape == row_shape and not isinstance(whole, Stack) else None
    if isinstance(part, Stack) and row_shape == (index.size,):
        return _as_diagonal(part, index)
    if isinstance(part, Dot) and part.shape == row_shape and len(row_shape) == 1:
        row, matrix = part.args if len(part.left.shape) == 1 else (part.right, part.left.T)
        rows = _without_index(row, index, row.shape) if index not in matrix.free_indices else None
        return None if rows is None or len(rows.shape) != 2 else _dot(rows, simplified(matrix))
    if isinstance(part, Plus | Times):
        wholes = [_without_index(child, index, row_shape) for child in part.args]
        found = [whole for whole in wholes if whole is not None]
        if len(found) == len(wholes):
            return _gathered(found) if isinstance(part, Plus) else _product(*found)
    if isinstance(part, Sum) and index not in part.where.free_indices:
        inner = _without_index(part.body, index, row_shape)
        if inner is not None:
            return sum_over(inner, part.bound_index, where=part.where)
    return None


def _as_diagonal(row: Stack, index: Index) -> Expression | None:
    """The matrix of these rows, if each is 0 except at its own index."""
    k = row.bound_index
    for factor in factors_of(row.body):
        if k != index and kronecker_partner(factor, k) == index:
            return simplified(diag(stack(row.body.subs({k: index}), index)))
    return None


def _transposed(matrix: Expression) -> Expression:
    if is_symmetric_matrix(matrix):
        return matrix
    if isinstance(matrix, Plus):
        return simplified(add(*(term.T for term in matrix.args)))
    if isinstance(matrix, Dot):
        return simplified(dot(matrix.right.T, matrix.left.T))
    if isinstance(matrix, Stack):
        row = fresh_index(matrix.shape[0], matrix)
        column = fresh_index(matrix.shape[1], matrix, row)
        return simplified(stack(matrix[row, column], column, row))
    scalar, rest = _scalar_and_array(matrix)
    return _product(scalar, rest.T)


def _norm(operand: Expression, order: Expression) -> Expression:
    scalar, rest = _scalar_and_array(operand)
    if isinstance(rest, Stack):
        k = rest.bound_index
        partners = (kronecker_partner(factor, k) for factor in factors_of(rest.body))
        if (only := next((p for p in partners if p is not None and p != k), None)) is not None:
            return simplified(absolute(scalar * rest[only]))
        varying, fixed = split_factors(rest.body, lambda factor: k in factor.free_indices)
        scalar, rest = multiply(scalar, fixed), stack(varying, k)
    return _product(_absolute(scalar), norm(rest, order))


def _absolute(operand: Expression) -> Expression:
    if isinstance(operand, Times):
        return _product(*map(_absolute, operand.args))
    if _is_sign(operand):
        return ONE
    if is_nonneg(operand):
        return operand
    return _product(constant(-1), operand) if is_nonpos(operand) else absolute(operand)


def _chosen(condition: Condition, then: Expression, otherwise: Expression) -> Expression:
    if then == otherwise:
        return then
    if isinstance(condition, Relation) and condition.sign in ("==", "!="):
        same = condition.left == condition.right
        if same or all(isinstance(side, Constant) for side in condition.args):
            return then if same == (condition.operator == "==") else otherwise
    if otherwise == ZERO and split_coefficient(then)[0] < 0:
        return -choose(condition, _product(constant(-1), then), ZERO)
    return choose(condition, then, otherwise)
