"""Polynomials of degree 2 in some symbols, and their coefficients."""

import math
from collections.abc import Collection, Sequence

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.chain_rule import TWO, ChainRule
from rsvm_sym.calculus.terms import mentions
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Constant, Expression, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose, fresh_indices, stack
from rsvm_sym.language.linear import Dot, Sum
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.symmetry import symmetric_part


def degree(e: Node, symbols: Collection[Symbol]) -> float:
    """The degree as it is written, or ∞ if it is no polynomial in the symbols."""
    if not mentions(e, symbols) or isinstance(e, Symbol):
        return int(e in symbols)
    if isinstance(e, Shorthand | Named):
        return degree(e.body, symbols)
    if isinstance(e, Power) and isinstance(e.exponent, Constant) and e.exponent.value in (1, 2):
        is_length = isinstance(e.base, Norm) and e.base.order == e.exponent == TWO
        return e.exponent.value * degree(e.base.args[0] if is_length else e.base, symbols)
    parts = [degree(child, symbols) for child in e.args]
    if isinstance(e, Times | Dot):
        return sum(parts)
    is_linear = isinstance(
        e, Plus | Entry | Lookup | Stack | Vector | Transpose | Sum | Cases | Provided
    )
    is_steady = not any(isinstance(c, Condition) and mentions(c, symbols) for c in e.args)
    return max(parts) if is_linear and is_steady else math.inf


def slope_in(e: Expression, x: Symbol) -> Expression:
    """The derivative of a scalar or of each entry of a vector, with the axis of `x` last."""
    rule, rows = ChainRule([x]), fresh_indices(e.shape, e)
    rule.differentiate(e[rows])
    return simplified(stack(rule.derivative(x), *rows))


def at_zero(e: Expression, symbols: Collection[Symbol]) -> Expression:
    return simplified(e.subs(dict.fromkeys(symbols, 0)))


def coefficients(
    e: Expression, xs: Sequence[Symbol]
) -> tuple[list[list[Expression]], list[Expression]]:
    """The blocks of the symmetric Q and of q in xᵀQx + 2qᵀx + r, for scalars and vectors x."""
    halves = [simplified(slope_in(e, x) / 2) for x in xs]
    blocks = [[slope_in(half, x) for x in xs] for half in halves]
    for r, row in enumerate(blocks):
        row[r] = simplified(symmetric_part(row[r])) if row[r].shape else row[r]
        row[:r] = [blocks[c][r].T for c in range(r)]
    return blocks, [at_zero(half, xs) for half in halves]
