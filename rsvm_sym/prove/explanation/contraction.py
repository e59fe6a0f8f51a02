"""Sums of products, folded back into inner products, norms and products of matrices."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.terms import factors_of
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus, Power, Times, add, multiply
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import ONE, ZERO, Expression, as_expression, constant
from rsvm_sym.language.indexing import Entry, transpose
from rsvm_sym.language.linear import Dot, dot, sum_over
from rsvm_sym.language.piecewise import Abs, Cases
from rsvm_sym.language.symbols import Index


def vector_of(entry: Expression, index: Index) -> Expression | None:
    """The vector with this entry at the index, if it can be written without an index."""
    if index not in entry.free_indices:
        return None
    match entry:
        case Entry() if entry.index == index and index not in entry.base.free_indices:
            return None if entry.shape else entry.base
        case Plus():
            terms = [vector_of(term, index) for term in entry.args]
            return None if any(term is None for term in terms) else add(*terms)
        case Times():
            moving = [factor for factor in entry.args if index in factor.free_indices]
            vector = None if moving[1:] else vector_of(moving[0], index)
            rest = (factor for factor in entry.args if factor not in moving)
            return None if vector is None else multiply(*rest, vector)
        case Dot():
            for row, other in (entry.args, entry.args[::-1]):
                is_a_row = isinstance(row, Entry) and row.index == index
                if is_a_row and index not in (*row.base.free_indices, *other.free_indices):
                    return dot(row.base, other)
    return None


def _along(factor: Expression, index: Index) -> Expression | None:
    """As `vector_of`, and a column of a matrix too."""
    is_in_a_matrix = isinstance(factor, Entry) and isinstance(factor.base, Entry)
    if is_in_a_matrix and factor.args[0].index == index != factor.args[1]:
        matrix = factor.args[0].base
        return None if matrix.free_indices else transpose(matrix)[factor.args[1]]
    return vector_of(factor, index)


def _summed(factors: Sequence[Expression], index: Index) -> Expression:
    for factor in factors:
        match factor:
            case Cases(condition=Relation(sign="==", args=sides)) if (
                factor.otherwise == ZERO and index in sides
            ):
                # Only one term is not 0. The language refuses a position that may be off the axis.
                there = sides[sides[0] == index]
                with suppress(Error):
                    if index not in there.free_indices:
                        rest = (factor.then if f is factor else f for f in factors)
                        return multiply(*rest).subs({index: there})
    match factors:
        case []:
            return as_expression(index.size)
        case [Power(base=base, exponent=degree)] if degree == constant(2):
            factors = [base, base]
        case [Abs(args=(inside,))] if (vector := vector_of(inside, index)) is not None:
            return norm(vector, 1)
    if len(factors) == 2:
        left, right = (_along(factor, index) for factor in factors)
        if left is not None and right is not None:
            if left == right:
                return norm(left) ** 2
            for row, other in ((left, right), (right, left)):
                if isinstance(row, Entry) and not row.base.is_subscripted and row.base != other:
                    return (
                        dot(row, other)
                        if other.free_indices
                        else Entry.make((dot(row.base, other), row.index))
                    )
            return dot(left, right)
    is_a_square = len(factors) == 2 and factors[0] == factors[1]
    return sum_over(factors[0] ** 2 if is_a_square else multiply(ONE, *factors), index)


def contracted(term: Expression, indices: Sequence[Index]) -> Expression:
    """The sum over the indices. The one that the fewest others depend on is summed first."""
    if term == ZERO:
        return ZERO
    factors, pending = list(factors_of(term)), list(indices)
    while pending:
        owned = {i: [f for f in factors if i in f.free_indices] for i in pending}
        index = min(pending, key=lambda i: len({j for f in owned[i] for j in f.free_indices}))
        factors = [f for f in factors if f not in owned[index]] + [_summed(owned[index], index)]
        pending.remove(index)
    return multiply(*factors)
