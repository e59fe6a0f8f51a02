"""Scalar formulas of stock sympy, as expressions and conditions."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import sympy

from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.log import log
from rsvm_sym.errors import ModelError
from rsvm_sym.interop.sympy_symbols import entry_symbol, name_and_position
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import add, multiply, power
from rsvm_sym.language.conditions import (
    FALSE,
    TRUE,
    Condition,
    all_of,
    any_of,
    implies,
    negation,
    relation,
)
from rsvm_sym.language.declaring import data
from rsvm_sym.language.expression import ZERO, Expression, constant
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import absolute, cases, choose, largest
from rsvm_sym.language.signs import is_integer, is_nonneg
from rsvm_sym.language.symbols import Symbol


def _piecewise(*branches: tuple[Expression, Condition]) -> Expression:
    """Where no branch holds, or the branch is NaN, sympy's has no value, and neither has this."""
    result = _UNDEFINED
    for value, condition in reversed(branches):
        if result is _UNDEFINED and condition != TRUE:
            result = provided(value, condition)
        else:
            result = choose(condition, value, result)
    return result


_UNDEFINED = provided(ZERO, FALSE)
_RULES: dict[Any, Callable[..., Any]] = {
    sympy.Add: add,
    sympy.Mul: multiply,
    sympy.Pow: power,
    sympy.exp: exp,
    sympy.log: log,
    type(sympy.E): lambda: exp(1),
    type(sympy.nan): lambda: _UNDEFINED,
    sympy.cosh: lambda t: (exp(t) + exp(-t)) / 2,
    sympy.sinh: lambda t: (exp(t) - exp(-t)) / 2,
    sympy.tanh: lambda t: 1 - 2 / (exp(2 * t) + 1),
    sympy.Abs: absolute,
    sympy.Max: largest,
    sympy.Min: lambda *operands: -largest(*(-operand for operand in operands)),
    # These two are what sympy's diff makes of Abs and Max.
    sympy.sign: lambda t: cases((t > 0, 1), (t < 0, -1), 0),
    sympy.Heaviside: lambda t, at_zero: cases((t > 0, 1), (t < 0, 0), at_zero),
    sympy.Piecewise: _piecewise,
    sympy.functions.elementary.piecewise.ExprCondPair: lambda *pair: pair,
    type(sympy.true): lambda: TRUE,
    type(sympy.false): lambda: FALSE,
    sympy.And: all_of,
    sympy.Or: any_of,
    sympy.Not: negation,
    sympy.Implies: implies,
    sympy.ITE: lambda test, then, other: all_of(implies(test, then), any_of(test, other)),
}


def _entry(plain: sympy.Symbol, declared: Mapping[str, Symbol]) -> Expression:
    name, position = name_and_position(plain)
    if position and name not in declared:
        raise ModelError(
            f"{plain} is an entry of an array whose shape sympy does not know. Pass the array "
            f"too, as in rs.from_sympy(formula, {name})."
        )
    symbol = declared.get(name)
    if symbol is None:
        symbol = data(name, positive=bool(plain.is_positive), nonneg=bool(plain.is_nonnegative))
    if len(position) != len(symbol.shape):
        raise ModelError(
            f"{plain} has {len(position)} subscript(s), but {name} is declared with "
            f"{len(symbol.shape)}. Take the symbols from rs.to_sympy({name}, …)."
        )
    # Dropping an assumption would widen the claim, and a true one could then be refuted.
    kept = entry_symbol(symbol, position).assumptions0
    lost = {fact: truth for fact, truth in plain.assumptions0.items() if kept.get(fact) != truth}
    if lost:
        facts = sorted(fact for fact in lost if lost[fact] and not fact.startswith("extended"))
        assumed = ", ".join(f"{fact}={lost[fact]}" for fact in facts or sorted(lost))
        raise ModelError(
            f"sympy assumes {assumed} of {plain}, which its declaration would lose. "
            f"Pass a symbol that declares it, as in rs.from_sympy(formula, {name}); "
            "or use a real symbol, and put the assumption in the claim's given."
        )
    return symbol[position]


def _require_same_domain(plain: sympy.Pow, base: Expression, exponent: Expression) -> None:
    """Refuses an integer power that would silently lose its values at a negative base."""
    if not (is_integer(exponent) or is_nonneg(base) or plain.base.is_nonnegative):
        raise ModelError(
            f"sympy knows that the exponent of {plain} is an integer, but the language does not, "
            "so the power would be undefined for a negative base. Write the exponent with sums "
            "and products of data that have integer values=, or take a Piecewise out of it."
        )


def from_sympy(formula: Any, /, *symbols: Symbol) -> Any:
    """The expression or the condition for a scalar formula of stock sympy.

    A sympy symbol becomes real data, `positive` or `nonneg` as it is assumed to be. If one of
    `symbols` has its name, it becomes that symbol, or the entry of it that `to_sympy` named so.
    """
    if not isinstance(formula, sympy.Basic) or isinstance(formula, Node):
        raise ModelError(
            f"rs.from_sympy takes one scalar formula of sympy, not {formula!r}. Build it from "
            "sympy.symbols, and convert a matrix entry by entry. Text is never parsed."
        )
    for symbol in symbols:
        if not isinstance(symbol, Symbol):
            raise ModelError(
                f"{symbol!r} is not a whole symbol. Pass one from rs.data or rs.variable."
            )
    declared = {symbol.name: symbol for symbol in symbols}
    seen: dict[str, sympy.Symbol] = {}

    @cache
    def converted(part: Any) -> Any:
        if isinstance(part, sympy.Symbol):
            if seen.setdefault(part.name, part) != part:
                raise ModelError(f"two different sympy symbols are named {part.name}. Rename one.")
            return _entry(part, declared)
        if isinstance(part, sympy.Rational | sympy.Float) or part is sympy.oo:
            return constant(part)
        if isinstance(part, sympy.Rel):
            return relation(part.rel_op, *map(converted, part.args))
        if type(part) not in _RULES:
            raise ModelError(
                f"the language has no form for sympy's {type(part).__name__}, in {part}. Rewrite "
                "it with arithmetic, exp, log, Abs, Max, Min and Piecewise; .doit() works out a "
                "sum or a derivative."
            )
        if isinstance(part, sympy.Pow) and part.exp.is_integer:
            _require_same_domain(part, *map(converted, part.args))
        return _RULES[type(part)](*map(converted, part.args))

    return converted(formula)
