"""What Clarabel's answers are worth, and what to try when one is in doubt."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rsvm_sym.errors import SolverError
from rsvm_sym.solve.clarabel_driver import (
    KeptSolver,
    SparseProgram,
    from_scipy,
    require_finite,
    runs,
    settings,
    to_sparse,
)
from rsvm_sym.solve.cones.second_order import product_heads
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.outcome import Status
from rsvm_sym.solve.rays import shows_descent_for_ever, shows_feasibility, shows_infeasibility
from rsvm_sym.solve.scaled_accuracy import REMOTE, has_settled

if TYPE_CHECKING:
    from rsvm_sym.solve.units import Units

TOLERANCE, FINE_TOLERANCE = 1e-8, 1e-10
# A run that stalls short of its tolerance is still an optimum if it got this far.
ACCEPTABLE = 1e-7
# When `_is_lopsided` asks for other units. |x − y| > 0.98·(x + y) means a ratio of about 100.
_LOPSIDED, _LARGE, _MAGNIFIED, _TINY = 0.98, 1e3, 100.0, 1e-4
_CHANGES_OF_UNITS = 5

# Refining each linear solve takes a third of the time, and convergence is tested without it.
QUICK: Mapping[str, Any] = {"iterative_refinement_enable": False, "max_iter": 40}
# For a solver that is kept. Scaling and presolve would carry the first data over to later ones.
# Refining only roughly saves a fifth, where not refining stalls on a few hundred rows.
_REUSABLE: Mapping[str, Any] = {
    "equilibrate_enable": False,
    "presolve_enable": False,
    "chordal_decomposition_enable": False,
    "iterative_refinement_reltol": 1e-8,
    "iterative_refinement_abstol": 1e-9,
    "max_iter": 60,
}
CAREFUL: tuple[Mapping[str, Any], ...] = (
    {},
    {"max_step_fraction": 0.9, "static_regularization_constant": 1e-11},
    {"equilibrate_min_scaling": 1e-12, "equilibrate_max_scaling": 1e12, "tol_infeas_rel": 1e-14},
    {"max_step_fraction": 0.8, "equilibrate_enable": False},
)


class Answer(NamedTuple):
    """`raw` is Clarabel's solution, and `units` are those that its squares needed, if any."""

    status: Status
    raw: Any
    accuracy: float
    units: "Units | None" = None


def _best_answer(program: SparseProgram, attempts: Sequence[Any]) -> Answer:
    """Run Clarabel with one set of options after another, until an answer bears scrutiny."""
    stalled, status = [], "an internal error"
    for raw in runs(program, attempts):
        status = str(raw.status)
        if status == "PrimalInfeasible" and shows_infeasibility(program.matrices(), raw):
            return Answer("infeasible", raw, 0.0)
        if status == "DualInfeasible" and shows_descent_for_ever(program.matrices(), raw):
            return _unbounded_if_feasible(raw, program, attempts)
        if status not in ("Solved", "AlmostSolved"):
            continue
        if math.hypot(*raw.x) > REMOTE and not has_settled(program.matrices(), raw):
            continue
        gap = abs(raw.obj_val - raw.obj_val_dual) / max(1.0, abs(raw.obj_val))
        answer = Answer("optimal", raw, max(gap, raw.r_prim, raw.r_dual))
        if status == "Solved":
            return answer
        if answer.accuracy <= ACCEPTABLE:
            stalled.append(answer)
    if not stalled:
        doubt = ", on evidence that does not hold" if "Infeasible" in status else ""
        raise SolverError(
            f"Clarabel found no reliable answer (its last status was {status}{doubt}). Scale the "
            "data to be near 1, check that the optimum is attained, or try problem.using(solver=…)."
        )
    return min(stalled, key=lambda answer: answer.accuracy)


def _unbounded_if_feasible(descent: Any, program: SparseProgram, attempts: Sequence[Any]) -> Answer:
    """A direction of endless descent shows unboundedness only if some point is feasible."""
    for raw in runs(program.without_cost(), (a for a in attempts if not isinstance(a, KeptSolver))):
        if "PrimalInfeasible" in str(raw.status):
            if shows_infeasibility(program.matrices(), raw):
                return Answer("infeasible", raw, 0.0)
        elif shows_feasibility(program.matrices(), raw):
            return Answer("unbounded", descent, 0.0)
    raise SolverError(
        "the problem is infeasible or unbounded, and Clarabel cannot tell which: its constraints "
        "can at best only just be met. Scale the data to be near 1. Loosening the "
        "constraints gives a nearby problem, whose status may differ."
    )


def solve_conic(program: ConicProgram, *, accurate: bool = False) -> Answer:
    return solve_sparse(to_sparse(program), accurate=accurate)


def solve_sparse(
    program: SparseProgram,
    *,
    accurate: bool = False,
    quick: bool = True,
    kept: KeptSolver | None = None,
) -> Answer:
    """The best answer, or a better one in other units if squares are far from 1.

    Without `quick`, the first attempt is already a careful one. A `kept` solver comes first.
    """
    require_finite(program)
    try:
        attempts = _settings(accurate)[0 if quick else 1 :]
        answer = _best_answer(program, [kept, *attempts] if kept else attempts)
    except SolverError:
        if better := _in_other_units(program.matrices(), None, accurate):
            return better
        raise
    if answer.status == "optimal" and _is_lopsided(answer.raw, program.kinds, program.b):
        return _in_other_units(program.matrices(), answer, accurate) or answer
    return answer


def _is_lopsided(raw: Any, cones: Sequence[Cone], b: Sequence[float]) -> bool:
    """Whether some cone z² ≤ x·y has x far from y, in a way that can cost digits.

    A square that is simply 0 costs none. One does if it is large, if its multiplier magnifies the
    tolerance beside the value, or if a bound is so small that the tolerance hides it.
    """
    if not (heads := product_heads(cones)):
        return False
    s, z, harmless = raw.s, raw.z, max(1.0, _MAGNIFIED * abs(raw.obj_val))
    lopsided = [k for k in heads if abs(s[k + 1]) > _LOPSIDED * s[k]]
    return any(s[k] > _LARGE or s[k] * z[k] > harmless for k in lopsided) or (
        bool(lopsided) and any(0 < abs(bound) < _TINY for bound in b)
    )


def _in_other_units(program: ConicProgram, answer: Answer | None, accurate: bool) -> Answer | None:
    """Solve in the units of the last answer, or in guessed ones, until they no longer change."""
    # Deferred, since scipy is slow to load and most problems are solved as they are.
    from rsvm_sym.solve.units import Products

    if sum(cone.size for cone in program.cones) != len(program.b):
        return None  # a user's atom has brought in a cone that has no file
    products = Products(program)
    if not len(products.firsts):
        return None
    units = products.measured_units(answer.raw) if answer else products.guessed_units()
    with suppress(SolverError):
        for _ in range(_CHANGES_OF_UNITS):
            found = _best_answer(from_scipy(products.in_units(units)), _settings(accurate))
            found = found._replace(raw=products.restored(found.raw, units))
            used = units
            if found.status == "optimal":
                units = products.measured_units(found.raw)
            if units.is_near(used):
                return found._replace(units=used)
            # Guessed units may hide a term that matters, so with no first answer they must settle.
            answer = answer and found
    return answer


@cache
def _settings(accurate: bool) -> list[Any]:
    tolerance = FINE_TOLERANCE if accurate else TOLERANCE
    shared = {"tol_gap_abs": tolerance, "tol_gap_rel": tolerance, "tol_feas": tolerance}
    return [settings({**shared, **options}) for options in (QUICK, *CAREFUL)]


def kept_solver() -> KeptSolver:
    return KeptSolver(settings(_REUSABLE))
