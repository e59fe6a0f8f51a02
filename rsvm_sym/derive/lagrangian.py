"""The Lagrangian of a problem."""

from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.constraints import Constraint
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.program import Program


def difference(family: Constraint) -> Expression:
    """The left side less the right side."""
    left, right = family.relation.args
    return left if right == ZERO else left - right


def penalty(family: Constraint, multiplier: Expression) -> Expression:
    """What a family adds: Σ α(a − b) for a ≤ b or a = b, and −Σ α(a − b) for a ≥ b."""
    term = inner_product(multiplier[family.indices], difference(family))
    total = sum_over(term, *family.indices) if family.indices else term
    return -total if family.is_lower_bound else total


def lagrangian(program: Program) -> Expression:
    """The cost of the robust counterpart plus each multiplier times its constraint's excess."""
    certain = counterpart(program)
    return add(certain.cost, *(penalty(c, c.multiplier) for c in certain.constraints))
