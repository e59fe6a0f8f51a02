"""The dual of a quadratic problem that need not be convex.

The infimum of xᵀQx + 2qᵀx + r is the largest r + γ with [[Q, q], [qᵀ, −γ]] ⪰ 0, or else −∞.
"""

from collections.abc import Sequence

from rsvm_sym.calculus.chain_rule import ChainRule
from rsvm_sym.calculus.quadratic import at_zero, coefficients, degree
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import has_variables, mentions, unbroadcast
from rsvm_sym.derive.lagrangian import penalty
from rsvm_sym.derive.supremum import Supremum
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ZERO
from rsvm_sym.language.matrices import block
from rsvm_sym.language.program import Program
from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import Symbol

NOT_CONVEX = "The primal is not shown to be convex, so in general this value is only a bound on it."


def by_schur_complement(program: Program, multipliers: Sequence[Symbol]) -> Supremum | None:
    """The Lagrangian at its least over the variables in which it curves, if it is quadratic."""
    parts = [program.cost, *(family.excess for family in program.constraints)]
    variables = frozenset(program.variables)
    if any(degree(part, variables) > 2 or any(map(has_variables, domain(part))) for part in parts):
        return None
    whole = add(program.cost, *map(penalty, program.constraints, multipliers))
    rule = ChainRule(variables)
    rule.differentiate(whole)
    curved = [v for v in program.variables if mentions(rule.derivative(v), variables)]
    if not curved or any(len(v.shape) > 1 or may_be_empty(*v.shape) for v in curved):
        return None
    found = Supremum(affine=[at_zero(whole, curved)], notes=[NOT_CONVEX], minimised=curved)
    rows, border = coefficients(whole, curved)
    if any(unbroadcast(part) != ZERO for part in border):
        level = found.new(Scope(), 3)
        found.affine.append(level)
        rows = [*([*row, part] for row, part in zip(rows, border, strict=True)), [*border, -level]]
    matrix = block(rows) if rows[1:] else rows[0][0]
    found.bounds.append((curved[0], "psd", relation(">>" if matrix.shape else ">=", matrix, 0)))
    return found
