"""The search for a solution of some conditions at which others fail."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from rsvm_sym.check.findings import TOO_CLOSE, Failure, Violated, assume
from rsvm_sym.check.problems.optimal_value import Cost, least_cost
from rsvm_sym.check.problems.stability import ONLY_NEARLY_SOLVED, is_near_a_solution
from rsvm_sym.check.problems.tested_problem import TestedProblem, tested_problem
from rsvm_sym.check.trials.holds import failing_sides, truth_of
from rsvm_sym.derive.counterpart import without_worst_cases
from rsvm_sym.language.conditions import (
    Condition,
    all_of,
    forall,
    negation,
)
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol, stand_in, symbol
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.least_squares import Equations
from rsvm_sym.numbers.point import NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside

Named = Mapping[str, Condition]
_ROUNDINGS_TRIED = 6


def variables_in(*nodes: Node) -> tuple[Symbol, ...]:
    return distinct(s for node in nodes for s in node.symbols if s.role == "variable")


def primed(variable: Symbol) -> Symbol:
    return stand_in(variable, f"{variable.name}'", "variable")


class Implication:
    """Each solution of `premises` at which `defined` holds meets `conclusions`.

    The conclusions may choose their `free` variables, and first try the values in `carried`.
    """

    def __init__(
        self,
        reason: str,
        premises: Sequence[Condition],
        conclusions: Named,
        defined: Sequence[Condition],
        free: Sequence[Symbol] = (),
    ) -> None:
        self.reason, self.conclusions, self.defined, self.free = reason, conclusions, defined, free
        self.equations = Equations(premises, variables_in(*premises))
        self.carried: Mapping[Symbol, Symbol] = {}
        self._open = {n: c for n, c in conclusions.items() if set(c.symbols) & set(free)}

    def failures(self) -> Iterator[Failure]:
        closed = [c for name, c in self.conclusions.items() if name not in self._open]
        broken = negation(all_of(*(forall(c, *c.free_indices) for c in closed)))
        if closed:
            yield Failure(self.reason, (*self.equations.conditions, *self.defined, broken))

    def at_a_solution_near(self, start: Point, searches: bool) -> Violated | None:
        if not searches:
            assume(start, *self.equations.conditions)
            return self._at(start)
        if start.rigorous and start.decides(*self.equations.conditions) == YES:
            with suppress(Outside, Inconclusive):
                if found := self._at(start):
                    return found
        values = self.equations.solve(start)
        if values is None or not self.equations.is_solved(start, values):
            raise Inconclusive("no solution was found")
        if start.rigorous:
            exact = self.equations.exact_solutions(start, values)
            for point in itertools.islice(exact, _ROUNDINGS_TRIED):
                try:
                    if found := self._at(point):
                        return found
                except (Outside, Inconclusive):
                    continue
        point = self.equations.near(start, values)
        parts = [p for c in self.equations.conditions for p in residuals(c)]
        assume(point, *(p.condition for p in parts if p.operator in (">", "|")))
        found = self._at(point)
        if found and start.rigorous and not is_near_a_solution(self.equations, start, values):
            raise Inconclusive(ONLY_NEARLY_SOLVED)
        return found

    def _at(self, point: Point) -> Violated | None:
        point = point.updated({own: point[other] for own, other in self.carried.items()})
        assume(point, *self.defined)
        closed = {n: c for n, c in self.conclusions.items() if n not in self._open}
        if not truth_of(point, *closed.values()):
            broken = {name: c for name, c in closed.items() if point.decides(c) == NO}
            values = failing_sides(point, broken.values()) if point.rigorous else {}
            return Violated(self.reason, point, values, tuple(broken))
        if point.snapping().decides(*self._open.values()) == YES:
            return None
        return self._without_a_choice(point)

    def _without_a_choice(self, point: Point) -> Violated | None:
        """Whether no value of the free variables will do, by minimising the largest miss."""
        model, fixed = self._least_miss
        if model.obstacle:
            search = Equations(list(self._open.values()), self.free)
            values = search.solve(point)
            if values is None or not search.is_solved(point, values):
                raise Inconclusive("no subgradient was found")
            return None
        miss = least_cost(model, point.updated({d: point[v] for v, d in fixed.items()}))
        if miss.value <= miss.error:
            return None
        if not miss.is_clearly_above(Cost(0)):
            raise Inconclusive(TOO_CLOSE)
        shown = {"least miss over all subgradients": miss.plain()}
        return Violated(self.reason, point, shown, tuple(self._open), miss.exact)

    @cached_property
    def _least_miss(self) -> tuple[TestedProblem, dict[Symbol, Symbol]]:
        parts = [part for condition in self._open.values() for part in residuals(condition)]
        others = [v for v in variables_in(*self._open.values()) if v not in self.free]
        fixed = {v: stand_in(v, f"_fixed_{k}", "data") for k, v in enumerate(others)}
        miss = symbol("_miss", (), "variable")
        sides = [part.value.subs(fixed) for part in parts]
        sides += [-part.value.subs(fixed) for part in parts if part.operator == "=="]
        bounds = [miss >= 0, *(side + miss >= 0 for side in sides)]
        families = tuple(constraint(f"_bound_{k}", bound) for k, bound in enumerate(bounds))
        return tested_problem(Program("minimize", miss, families)), fixed


def named_constraints(program: Program) -> dict[str, Condition]:
    return {f"constraint {c.name}": without_worst_cases(c.relation) for c in program.constraints}
