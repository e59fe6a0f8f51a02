"""Factors that are 0 at all values of an index but one."""

from rsvm_sym.calculus.terms import unbroadcast
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.positions import form_of_position
from rsvm_sym.language.sizes import combined, form_of_size, written
from rsvm_sym.language.symbols import Index


def shifted_partner(factor: Expression, index: Index) -> Expression | None:
    """The p of a factor that is 0 unless index = p, where p is an index, shifted, or a label."""
    if isinstance(factor, Cases) and unbroadcast(factor.otherwise) == ZERO:
        return _solved_for(factor.condition, index)
    return None


def _solved_for(test: Condition, index: Index) -> Expression | None:
    if (
        not isinstance(test, Relation)
        or test.sign != "=="
        or any(s.shape or s.may_be_infinite for s in test.args)
    ):
        return None
    form = form_of_position(test.gap) or {}
    if abs(sign := form.pop(index, 0)) != 1 or any(index in leaf.free_indices for leaf in form):
        return None
    return written(combined((-sign, form))) if set(form) - {ONE} else None


def kronecker_partner(factor: Expression, index: Index) -> Expression | None:
    """The j of a factor that is 0 unless index = j, if j is sure to be in the index's range."""
    if not isinstance(factor, Cases) or unbroadcast(factor.otherwise) != ZERO:
        return None
    test = factor.condition
    if not isinstance(test, Relation) or test.sign != "==" or index not in test.args:
        return None
    other = test.args[test.left == index]
    if isinstance(other, Constant):
        least_size = sum(form_of_size(index.size).values())
        return other if 0 <= other.value < least_size and other.value % 1 == 0 else None
    return other if isinstance(other, Index) and other.size == index.size else None
