"""Small counterexamples that z3 proposes, with each optimum as a KKT point. Each is replayed."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.check.findings import Finding, Violated
from rsvm_sym.check.instances.random_instances import draw_at
from rsvm_sym.check.problems.kkt_points import at_a_kkt_point
from rsvm_sym.check.problems.tested_problem import tested_problem
from rsvm_sym.check.smt_terms import NotAlgebraic, SmtTerms, is_algebraic, must_be_numbers
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.errors import Error
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.domain import declared_conditions
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.evaluation import EXACT, Evaluator
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Values
from rsvm_sym.numbers.point import Point
from rsvm_sym.numbers.roots import MAX_DEGREE, Root, is_root, rational_near
from rsvm_sym.numbers.undecided import Inconclusive

_SIZES = (1, 2, 3)
_MOST_SHAPES = 9
_MOST_OPERATIONS = 3000


def proposed_by_z3(trial: Trial, random: Random, patience: int) -> Iterator[Instance]:
    """Models at ever larger sizes, until z3 has been at a loss `patience` times."""
    space = trial.space
    try:
        hypotheses, failures = _hypotheses(trial), list(trial.failures())
    except Error:
        return
    for sizes in _small_sizes(trial):
        for failure in failures:
            conditions = [*hypotheses, *failure.conditions]
            drawn = draw_at(space, sizes, 2, random)
            work = sum(c.node_count for c in conditions) * space.work(sizes) ** 0.5
            if drawn is None or not is_algebraic(conditions) or work > _MOST_OPERATIONS:
                continue
            fixed = must_be_numbers(conditions) | {s for s in space.symbols if s.declaration.psd}
            numbers = {s: value for s, value in drawn.values.items() if s in fixed}
            formulas = SmtTerms(Instance(drawn.sizes, numbers))
            with suppress(NotAlgebraic):
                core, model, *_ = formulas.model(conditions)
                if model is not None:
                    yield drawn.extended(_values(model, formulas, space.symbols))
                patience -= core is None and model is None
            if patience <= 0:
                return


def _hypotheses(trial: Trial) -> list[Condition]:
    symbols = [s for s in trial.space.symbols if not s.may_be_infinite]
    found = [c for s in symbols for c in declared_conditions(s, s.declaration)]
    for number, program in enumerate(trial.programs):
        found += at_a_kkt_point(tested_problem(program), f"optimum_{number}", program.optimum)[1]
    return [*found, *trial.hypotheses]


def _small_sizes(trial: Trial) -> list[dict[Dim, int]]:
    space = trial.space
    choices = itertools.product(_SIZES, repeat=min(len(space.sizes), 4))
    smallest = sorted(choices, key=lambda choice: (max(choice, default=0), sum(choice)))
    wanted = (dict(zip(space.sizes, itertools.cycle(c), strict=False)) for c in smallest)
    fitted = {tuple(sizes.values()): sizes for sizes in map(space.fitted_sizes, wanted)}
    return list(fitted.values())[:_MOST_SHAPES]


def _values(model: Mapping[str, Any], formulas: SmtTerms, drawn: Sequence[Symbol]) -> Values:
    """The drawn symbols, and those optima that are rational."""
    found = {s: _numbers(model, terms) for s, terms in formulas.unknowns.items() if s in drawn}
    for optimal in (s for s in formulas.unknowns if s.role == "optimal"):
        with suppress(NotAlgebraic):
            if not is_root(array := _numbers(model, formulas.unknowns[optimal])).any():
                found[optimal] = array
    return found


def _numbers(model: Mapping[str, Any], terms: np.ndarray) -> np.ndarray:
    def number(term: Any) -> Fraction | Root:
        if isinstance(value := model.get(term.decl().name(), Fraction(0)), Fraction):
            return value
        if len(value[0]) > MAX_DEGREE + 1:
            raise NotAlgebraic
        return Root(*value)

    return np.asarray(np.frompyfunc(number, 1, 1)(terms), dtype=object)


def _with_each(function: Any, instance: Instance) -> Instance:
    each = np.frompyfunc(function, 1, 1)
    return instance.extended(
        {s: np.asarray(each(a), dtype=object) for s, a in instance.values.items()}
    )


def rationals_near(instance: Instance) -> Iterator[Instance]:
    """The instance with its irrational numbers rounded, ever less. None if it has none."""

    def rounded(number: Any, denominator: int) -> Any:
        is_irrational = isinstance(number, Root)
        return rational_near(number).limit_denominator(denominator) if is_irrational else number

    if has_roots(instance):
        for denominator in (10, 10**3, 10**9):
            yield _with_each(lambda number, d=denominator: rounded(number, d), instance)


def has_roots(instance: Instance) -> bool:
    return any(is_root(array).any() for array in instance.values.values())


def examined(trial: Trial, instance: Instance) -> Finding:
    """The rigorous finding on an instance, which may hold irrational numbers."""
    if not has_roots(instance):
        return trial.judge(instance, rigorous=True)
    if trial.space.is_solved:
        return Inconclusive("no problem is solved exactly for irrational data")
    algebraic = _with_each(lambda e: e.exact if isinstance(e, Root) else e, instance)
    evaluator = Evaluator(algebraic, EXACT)
    for failure in trial.failures():
        with suppress(Error):
            if all(evaluator.evaluate(c).all() for c in (*_hypotheses(trial), *failure.conditions)):
                point = Point.of(_with_each(rational_near, instance), rigorous=True)
                roots = {s.name: a.tolist() for s, a in instance.values.items() if is_root(a).any()}
                return Violated(failure.reason, point, irrational=roots)
    return Inconclusive("no failure shows in exact arithmetic on these irrational numbers")
