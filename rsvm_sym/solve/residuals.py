"""How far a point and its multipliers are from meeting each KKT condition.

A subgradient g of a norm, abs, pos or max f at v is a point of a fixed set with f(v) − g·v = 0.
That gap is continuous in v, as complementary slackness is, so no threshold has to say whether a
solver's 1e-10 is a kink. The subgradients are those that make the largest residual least.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.errors import DataError, SolverError
from rsvm_sym.language.conditions import And, Condition, ForAll, Relation, Subgradient
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.program import Program, constraint
from rsvm_sym.language.symbols import Symbol, symbol
from rsvm_sym.solve.evaluation import Evaluator
from rsvm_sym.solve.instance import Instance
from rsvm_sym.solve.preparation import concrete_counterpart
from rsvm_sym.solve.solving import solve_program

_ROUNDS = 8
_WORST = symbol("largest residual", (), "variable")


class _Measures(NamedTuple):
    """For each condition, expressions that it needs to be at most 0, in which only g may move."""

    excesses: dict[str, tuple[Expression, ...]]
    fixed: dict[Symbol, Symbol]
    subgradients: tuple[Symbol, ...]


def kkt_residuals(program: Program, instance: Instance) -> dict[str, float]:
    """The largest violation of each condition of the KKT system, and ∞ where it is undefined."""
    measures = _measures(program)
    point = instance.floating()
    for variable in measures.fixed:
        if variable not in point.values:
            raise DataError(f"no value is given for {variable.name}. Give every variable one.")
    point = point.extended({fixed: point.values[s] for s, fixed in measures.fixed.items()})
    point = point.extended({g: np.zeros(point.shape(g.shape)) for g in measures.subgradients})
    found = _residuals(measures, point)
    for step in _searches(program):
        # Where an expression is undefined there is nothing to search, and the residual says so.
        with suppress(DataError, SolverError):
            held = {_as_data(g): point.values[g] for g in measures.subgradients}
            values = solve_program(step, point.extended(held), accurate=True).values
            point = point.extended({g: values[g] for g in measures.subgradients if g in values})
            found = _residuals(measures, point)
    return found


def _residuals(measures: _Measures, point: Instance) -> dict[str, float]:
    evaluator = Evaluator(point)

    def largest(excess: Expression) -> float:
        worst = evaluator.evaluate(excess).max()
        return np.inf if np.isnan(worst) else float(worst)

    return {name: max(0.0, *map(largest, parts)) for name, parts in measures.excesses.items()}


@lru_cache(maxsize=256)
def _measures(program: Program) -> _Measures:
    certain = concrete_counterpart(program)
    system = kkt(certain)
    fixed = {s: _as_data(s) for s in (*certain.variables, *certain.multipliers)}
    excesses = {
        name: tuple(excess.subs(fixed) for excess in _excesses(condition))
        for name, condition in system.items()
    }
    return _Measures(excesses, fixed, system.subgradients)


def _excesses(condition: Condition | None) -> Iterator[Expression]:
    if isinstance(condition, Subgradient):
        yield from _excesses(explicit(condition))
    elif isinstance(condition, And | ForAll):
        for part in condition.args[: 1 if isinstance(condition, ForAll) else None]:
            yield from _excesses(part)
    else:
        assert isinstance(condition, Relation)  # a concrete problem's KKT system has no other kind
        if condition.operator != ">=":
            yield condition.left - condition.right
        if condition.operator != "<=":
            yield condition.right - condition.left


@lru_cache(maxsize=256)
def _searches(program: Program) -> Sequence[Program]:
    """One convex problem in all the subgradients, or, if nested kinks multiply them, one each."""
    measures = _measures(program)
    if not measures.subgradients:
        return ()
    together = _search(measures, measures.subgradients)
    if convexity_obstacle(together) is None:
        return (together,)
    return [_search(measures, (g,)) for g in measures.subgradients] * _ROUNDS


def _search(measures: _Measures, free: Sequence[Symbol]) -> Program:
    held = {g: _as_data(g) for g in measures.subgradients if g not in free}
    bounded = [
        excess.subs(held)
        for parts in measures.excesses.values()
        for excess in parts
        if not set(free).isdisjoint(excess.symbols)
    ]
    limits = (constraint(f"limit {k}", excess <= _WORST) for k, excess in enumerate(bounded))
    return Program("minimize", _WORST, tuple(limits))


def _as_data(variable: Symbol) -> Symbol:
    return symbol(f"{variable.name} there", variable.shape, "data")
