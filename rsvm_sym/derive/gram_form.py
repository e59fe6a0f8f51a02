"""Squared lengths as double sums of inner products, which is how a textbook writes a dual."""

from collections.abc import Sequence
from typing import Any

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.chain_rule import TWO
from rsvm_sym.calculus.terms import (
    factors_of,
    has_variables,
    split_factors,
    terms_of,
)
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.language.arithmetic import Power, add, multiply
from rsvm_sym.language.conditions import TRUE
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Stack, stack
from rsvm_sym.language.linear import Sum, dot, sum_over
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import fresh_index


def in_gram_form(node: Node) -> Any:
    """The tree with each ‖Σ_i c_i x_i‖² written as Σ_i Σ_j c_i c_j ⟨x_i, x_j⟩.

    A sum over the entries of two matrices becomes their inner product.
    """
    match node:
        case Power(base=Norm() as length) if node.exponent == length.order == TWO:
            return _double_sum(terms_of(length.operand), node) or node
        case Sum(body=Sum() as row) if node.where == row.where == TRUE:
            entry, at = row.body, (node.bound_index, row.bound_index)
            is_square = isinstance(entry, Power) and entry.exponent == TWO
            factors = 2 * entry.args[:1] if is_square else factors_of(entry)
            pair = [simplified(stack(factor, *at)) for factor in factors]
            is_whole = not any(isinstance(part, Stack) for side in pair for part in side.walk())
            if len(pair) == 2 and is_whole and not entry.shape:
                return inner_product(*pair)
        case Sum(body=Power(shape=()) as square) if node.where == TRUE and square.exponent == TWO:
            whole = simplified(stack(square.base, node.bound_index))
            return _double_sum(terms_of(whole), node) or node
    return node.map(in_gram_form)


def _double_sum(terms: Sequence[Expression], whole: Expression) -> Expression | None:
    sums = [split_factors(term, lambda factor: factor.shape) for term in terms]
    if not sums or not all(isinstance(s, Sum) and s.where == TRUE for s, _ in sums):
        return None
    first, *others = (s.args[-1] for s, _ in sums)
    if any(index.size != first.size for index in others):
        return None
    i = fresh_index(first.size, whole, like=first)
    bodies = (scale * s.body.subs({s.bound_index: i}) for s, scale in sums)
    points, weights = zip(*(split_factors(b, lambda f: f.shape) for b in bodies), strict=True)
    if len(set(points)) > 1 or has_variables(points[0]) or not has_variables(add(*weights)):
        return None
    j = fresh_index(i.size, whole, i)
    pairs = (factor * factor.subs({i: j}) for factor in factors_of(simplified(add(*weights))))
    return sum_over(multiply(*pairs, dot(points[0], points[0].subs({i: j}))), i, j)
