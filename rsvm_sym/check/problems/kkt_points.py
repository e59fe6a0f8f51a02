"""An optimum as a solution of its KKT system, for z3. What z3 finds there is only a lead."""

from __future__ import annotations

from collections.abc import Mapping

from rsvm_sym.check.problems.tested_problem import TestedProblem
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Symbol, stand_in
from rsvm_sym.numbers.elementary import lowered
from rsvm_sym.solve.prepared_problem import concrete_counterpart


def at_a_kkt_point(
    model: TestedProblem, mark: str, named: Mapping[Symbol, Symbol] | None = None
) -> tuple[Expression, list[Condition]]:
    """The objective and the KKT system, in the `named` symbols or in new ones with the mark."""
    program = concrete_counterpart(model.stated)
    system = kkt(program)
    unknowns = (*program.variables, *program.multipliers, *system.subgradients)
    at = {s: stand_in(s, f"_{mark}_{s.name}", "variable") for s in unknowns} | dict(named or {})
    conditions = (*system.side_conditions, *system.values())
    objective, *there = (
        part.subs({s: at[s] for s in part.symbols if s in at})
        for part in map(lowered, (program.objective, *conditions))
    )
    return objective, there
