"""Solving the cvxpy model, by Clarabel or by the solver that the user names."""

import warnings
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import dims_to_solver_cones

from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram
from rsvm_sym.errors import SolverError
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.clarabel_driver import from_cvxpy, from_scipy
from rsvm_sym.solve.interior_point import FINE_TOLERANCE, solve_sparse
from rsvm_sym.solve.lowering.reference import CvxpyModel
from rsvm_sym.solve.outcome import Outcome, without_optimum
from rsvm_sym.solve.panics import panics_as_errors

# Other solvers do not report their residuals in one way, so none is credited with more than this.
_ASSUMED_ACCURACY = 1e-5
# By default these stop so early that their multipliers have two or three digits.
_FIRST_ORDER = {"eps_abs": 1e-8, "eps_rel": 1e-8}
_OPTIONS = {"SCS": _FIRST_ORDER, "OSQP": {**_FIRST_ORDER, "max_iter": 200_000}}


def solve_through_cvxpy(
    source: DisciplinedProgram, instance: Instance, *, accurate: bool = False
) -> Outcome:
    return solve_model(source, CvxpyModel(source, instance), accurate=accurate)


def solve_model(
    source: DisciplinedProgram, model: CvxpyModel, *, accurate: bool = False
) -> Outcome:
    solver = _installed(source.program.solver)
    status, accuracy = _solved(model, solver, accurate)
    if status == cp.OPTIMAL:
        return Outcome("optimal", float(model.problem.solution.opt_val), model.values(), accuracy)
    if solver != cp.CLARABEL:
        # Only Clarabel's rays are checked, so it has to bear the other solver out.
        claimed, status = status, _solved(model, cp.CLARABEL, accurate)[0]
        if status == cp.OPTIMAL:
            raise SolverError(
                f"{solver} calls the problem {claimed.replace('_', ' ')}, but Clarabel finds an "
                "optimum. Scale the data to be near 1, or use the default solver."
            )
    is_feasible = status == cp.UNBOUNDED
    return without_optimum("unbounded" if is_feasible else "infeasible", source.program.sense)


def _installed(name: Any) -> str:
    if name is None:
        return cp.CLARABEL
    if str(name).upper() not in cp.installed_solvers():
        raise SolverError(
            f"no solver named {name!r} is installed. Install it, or pass one of "
            f"{', '.join(cp.installed_solvers())} to problem.using(solver=…)."
        )
    return str(name).upper()


def _solved(model: CvxpyModel, solver: str, accurate: bool) -> tuple[str, float]:
    problem = model.problem
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"), panics_as_errors():
            # cvxpy warns of inaccuracy, which is measured here, and of how it writes powers.
            warnings.simplefilter("ignore", UserWarning)
            if solver == cp.CLARABEL and problem.variables():
                return _by_clarabel(model, accurate)
            problem.solve(solver=solver, **_OPTIONS.get(solver, {}))
    except cp.SolverError as error:
        raise SolverError(
            f"{solver} failed: {str(error).rstrip('. ')}. Choose another solver, or the default, "
            "with problem.using."
        ) from None
    if problem.status not in (cp.OPTIMAL, cp.INFEASIBLE, cp.UNBOUNDED, "infeasible_or_unbounded"):
        raise SolverError(
            f"{solver} stopped with the status {problem.status}. Scale the data to be near 1, or "
            "choose another solver with problem.using."
        )
    return problem.status, _ASSUMED_ACCURACY if problem.variables() else FINE_TOLERANCE


def _by_clarabel(model: CvxpyModel, accurate: bool) -> tuple[str, float]:
    data, chain, inverse = model.problem_data()
    program, for_cvxpy = from_cvxpy(data)
    # A user's atom may bring in a cone that only cvxpy can name.
    arguments = from_scipy(program, dims_to_solver_cones(data["dims"]))
    answer = solve_sparse(arguments, accurate=accurate, quick=False, kept=model.kept_solver)
    if answer.status == "optimal":
        model.problem.unpack_results(for_cvxpy(answer.raw), chain, inverse)
    return answer.status, answer.accuracy
