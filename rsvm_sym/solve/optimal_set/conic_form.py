"""The conic program of an instance, as the direct path or cvxpy writes it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.undecided import Inconclusive
from rsvm_sym.solve.clarabel_driver import from_cvxpy
from rsvm_sym.solve.conic import ConicProgram
from rsvm_sym.solve.dispatch import MAX_DIRECT_EXTENT
from rsvm_sym.solve.lowering.direct import has_cones, layout_of, lower
from rsvm_sym.solve.prepared_problem import prepared


class ConicForm(NamedTuple):
    """`read(x, z)` gives the variables and multipliers by symbol. It is linear."""

    conic: ConicProgram
    read: Callable[[Any, Any], dict[Symbol, Any]]


def conic_form(program: Program, instance: Instance, *, by_cvxpy: bool) -> ConicForm:
    problem = prepared(program).problem
    layout = layout_of(problem, instance)
    if layout.extent > MAX_DIRECT_EXTENT or not layout.unknowns:
        raise Inconclusive("the problem is too large, or has no variables")
    if has_cones(problem) and not by_cvxpy:
        return ConicForm(*lower(problem, instance, layout))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return _by_cvxpy(problem, instance)


def _by_cvxpy(problem: Any, instance: Instance) -> ConicForm:
    # Deferred, since cvxpy takes a second to load.
    from rsvm_sym.solve.lowering.reference import CvxpyModel

    model = CvxpyModel(problem, instance)
    if not model.problem.variables():
        raise Inconclusive("the problem is too large, or has no variables")
    data, chain, inverse = model.problem.get_problem_data("CLARABEL", solver_opts={})
    conic, for_cvxpy = from_cvxpy(data)
    if sum(cone.size for cone in conic.cones) != len(conic.b):
        raise Inconclusive("an atom needs a cone whose faces are not explored")
    conic = replace(conic, P=conic.P.toarray(), A=conic.A.toarray())

    def read(x: Any, z: Any) -> dict[Symbol, Any]:
        raw = SimpleNamespace(status="Solved", x=x, z=z, obj_val=0.0, solve_time=0, iterations=0)
        model.problem.unpack_results(for_cvxpy(raw), chain, inverse)
        return model.values()

    return ConicForm(conic, read)
