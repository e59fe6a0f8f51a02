"""How far a point and its multipliers are from meeting each KKT condition.

A subgradient g of a norm, abs, pos or max f at v is a point of a fixed set with f(v) − g·v = 0.
That gap is continuous in v, as complementary slackness is, so no threshold has to say whether a
solver's 1e-10 is a kink. The subgradients are those that make the largest residual least.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rsvm_sym.atoms.eigenvalues import LAMBDA_MAX
from rsvm_sym.calculus.curvature import curvature
from rsvm_sym.calculus.disciplined.forms import moves
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.errors import DataError, SolverError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import And, Condition, ForAll, Relation, Subgradient
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol, stand_in, symbol
from rsvm_sym.language.symmetry import symmetric_part
from rsvm_sym.language.system import KktKey
from rsvm_sym.numbers.evaluation import Evaluator
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.dispatch import solve_program
from rsvm_sym.solve.prepared_problem import concrete_counterpart

_NEWTON_STEPS = 30
_RESTARTS = 2
_SETTLED = 1e-6
_DAMPING = 1e-3
_WORST = symbol("largest residual", (), "variable")


class _Measures(NamedTuple):
    """For each condition, expressions that it needs to be at most 0, in which only g may move."""

    excesses: dict[KktKey, tuple[Expression, ...]]
    fixed: dict[Symbol, Symbol]
    subgradients: tuple[Symbol, ...]


def kkt_residuals(program: Program, instance: Instance) -> dict[KktKey, float]:
    """The largest violation of each condition of the KKT system, and ∞ where it is undefined.

    The system describes the optimum only under its side conditions: not where a square root is 0.
    """
    measures = _measures(program)
    point = instance.floating()
    for variable in measures.fixed:
        if variable not in point.values:
            raise DataError(f"no value is given for {variable.name}. Give every variable one.")
    point = point.extended({fixed: point.values[s] for s, fixed in measures.fixed.items()})
    point = point.extended({g: np.zeros(point.shape(g.shape)) for g in measures.subgradients})
    found = _residuals(measures, point)
    if not measures.subgradients:
        return found
    search, is_exact = _search(program)
    starts: list[dict[Symbol, np.ndarray]] = []
    # Where an expression is undefined there is nothing to search, and the residual says so.
    with suppress(DataError, SolverError):
        if not is_exact:
            # At 0 a product of subgradients is flat in each, so Newton's method would not move.
            values = solve_program(_start(program), point).values
            starts = [{g: values[g] for g in measures.subgradients}] * _RESTARTS
            point = point.extended(starts[0])
        for _ in range(1 if is_exact else _NEWTON_STEPS):
            last = {g: point.values[g] for g in measures.subgradients}
            before = {_as_data(g): value for g, value in last.items()}
            values = _best(search, point.extended(before))
            point = point.extended({g: values[g] for g in last if g in values})
            found = min(_residuals(measures, point), found, key=lambda r: max(r.values()))
            if all(np.allclose(point.values[g], was) for g, was in last.items()):
                if not starts or max(found.values()) < _SETTLED:
                    break
                # Two factors can both have the wrong sign. Halfway back, either is free to turn.
                point = point.extended({g: (s + last[g]) / 2 for g, s in starts.pop().items()})
    return found


def _best(search: Program, point: Instance) -> dict[Symbol, np.ndarray]:
    """Any subgradients give a true bound on the residuals, so rough ones are better than none."""
    try:
        return solve_program(search, point, accurate=True).values
    except SolverError:
        return solve_program(search, point).values


def _residuals(measures: _Measures, point: Instance) -> dict[KktKey, float]:
    evaluator = Evaluator(point)

    def largest(excess: Expression) -> float:
        worst = evaluator.evaluate(excess).max(initial=0)
        return np.inf if np.isnan(worst) else float(worst)

    return {key: max(0.0, *map(largest, parts)) for key, parts in measures.excesses.items()}


@lru_cache(maxsize=256)
def _measures(program: Program) -> _Measures:
    certain = concrete_counterpart(program)
    system = kkt(certain)
    fixed = {s: _as_data(s) for s in (*certain.variables, *certain.multipliers)}
    excesses = {
        key: tuple(excess.subs(fixed) for excess in _excesses(condition))
        for key, condition in system.by_key.items()
    }
    return _Measures(excesses, fixed, system.subgradients)


def _excesses(condition: Condition | None) -> Iterator[Expression]:
    if isinstance(condition, Subgradient):
        yield from _excesses(explicit(condition))
    elif isinstance(condition, And | ForAll):
        for part in condition.args[: 1 if isinstance(condition, ForAll) else None]:
            yield from _excesses(part)
    elif isinstance(condition, Relation) and condition.is_loewner:
        yield LAMBDA_MAX(symmetric_part(-condition.gap))
    else:
        assert isinstance(condition, Relation)  # a concrete problem's KKT system has no other kind
        if condition.operator != ">=":
            yield condition.left - condition.right
        if condition.operator != "<=":
            yield condition.right - condition.left


@lru_cache(maxsize=256)
def _search(program: Program) -> tuple[Program, bool]:
    """A convex problem for the best subgradients, and whether one solve of it finds them.

    Nested kinks multiply their subgradients. The products are then linearised at the last values,
    and the problem is one damped step of Newton's method.
    """
    measures = _measures(program)
    last = {g: _as_data(g) for g in measures.subgradients}
    excesses = [e for parts in measures.excesses.values() for e in parts if moves(e)]
    convex = [e if curvature(e) in ("affine", "convex") else _linearised(e, last) for e in excesses]
    limits = (constraint(f"limit {k}", excess <= _WORST) for k, excess in enumerate(convex))
    steps = [(g - before) ** 2 for g, before in last.items()] if convex != excesses else []
    damping = add(*(sum_over(step) if step.shape else step for step in steps))
    return Program("minimize", _WORST + _DAMPING * damping, tuple(limits)), not steps


@lru_cache(maxsize=256)
def _start(program: Program) -> Program:
    """A convex problem for subgradients that need not make the point stationary."""
    keyed = _measures(program).excesses.items()
    excesses = [e for key, parts in keyed if key.defines_subgradient for e in parts]
    limits = (constraint(f"limit {k}", excess <= _WORST) for k, excess in enumerate(excesses))
    return Program("minimize", _WORST, (*limits, constraint("floor", _WORST >= 0)))


def _linearised(excess: Expression, last: dict[Symbol, Symbol]) -> Expression:
    """The tangent of an expression that is affine in each subgradient by itself."""
    alone = [excess.subs({h: value for h, value in last.items() if h != g}) for g in last]
    return add(*alone) - (len(alone) - 1) * excess.subs(last)


def _as_data(variable: Symbol) -> Symbol:
    return stand_in(variable, f"{variable.name} there", "data")
