"""Floating-point guesses from Clarabel. Nothing here is trusted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.solve.clarabel_driver import runs, settings, to_sparse
from rsvm_sym.solve.cones import ConeRows
from rsvm_sym.solve.cones.contract import RayFacedCone
from rsvm_sym.solve.conic import ConicProgram
from rsvm_sym.solve.exact.program import Entry, RationalProgram

_FIXED = {"presolve_enable": False, "max_threads": 1}
_TIGHT = {"tol_gap_abs": 1e-13, "tol_gap_rel": 1e-13, "tol_feas": 1e-13, "tol_ktratio": 1e-10}
_REFINED = {
    "iterative_refinement_reltol": 1e-16,
    "iterative_refinement_abstol": 1e-16,
    "iterative_refinement_max_iter": 20,
    "iterative_refinement_stop_ratio": 1.5,
}
# Clarabel stalls at different points under each, so a later one often succeeds where one fails.
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    _TIGHT | _REFINED,
    _TIGHT | _REFINED | {"max_step_fraction": 0.8, "static_regularization_constant": 1e-11},
    _TIGHT | _REFINED | {"max_step_fraction": 0.9, "equilibrate_enable": False},
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10, "max_step_fraction": 0.7},
    {},
)


_SHIFTS = (3e-11, 2e-10)


class Guess(NamedTuple):
    """Clarabel's last iterate. With an infeasible status, x or z is a ray."""

    status: str
    x: np.ndarray
    s: np.ndarray
    z: np.ndarray

    @property
    def is_ray(self) -> bool:
        """Whether Clarabel believes that there is no optimum."""
        return "Infeasible" in self.status


def guesses(program: RationalProgram) -> Iterator[Guess]:
    """Clarabel's finite answers under several settings, the likeliest to be accurate first."""
    n, m = len(program.q), len(program.b)
    P, A = _dense(program.P, n, n), _dense(program.A, m, n)
    q, b = np.array(program.q, dtype=float), np.array(program.b, dtype=float)
    if n == 0:
        yield Guess("Solved", q, b, np.zeros(m))
        return
    # Clarabel's tolerances are absolute below 1, and the optimal value may be of the order of the
    # largest cost or of the smallest.
    costs = [abs(cost) for cost in (*q, *P[P != 0]) if cost] or [1.0]
    scales = dict.fromkeys((max(costs), max(min(costs), 1e-12 * max(costs))))
    if not all(isinstance(shape, RayFacedCone) for shape, _ in ConeRows(program.cones).curved):
        yield from _well_inside(ConicProgram(P, q, 0.0, A, b, program.cones), max(costs))
    for options, scale in product(_ATTEMPTS, scales):
        scaled = ConicProgram(P * (1 / scale), q / scale, 0.0, A, b, program.cones)
        for answer in runs(to_sparse(scaled), [settings(_FIXED | options)]):
            with np.errstate(over="ignore"):
                x, s, z = np.array(answer.x), np.array(answer.s), np.array(answer.z) * scale
            if all(np.all(np.abs(part) < 1e150) for part in (x, s, z)):
                yield Guess(str(answer.status), x, s, z)


def _well_inside(program: ConicProgram, scale: float) -> Iterator[Guess]:
    """Optima with each curved cone and its dual drawn in, so that rounding leaves them inside.

    Cuts do that for other cones, but a matrix with a large null space would need many.
    """
    inward = ConeRows(program.cones).inward
    for shift, options in zip(_SHIFTS, _ATTEMPTS, strict=False):
        q, b = program.q / scale + shift * inward @ program.A, program.b - shift * inward
        shifted = replace(program, P=program.P / scale, q=q, b=b)
        for answer in runs(to_sparse(shifted), [settings(_FIXED | options)]):
            if "Solved" in str(answer.status):
                s, z = answer.s + shift * inward, (answer.z + shift * inward) * scale
                yield Guess(str(answer.status), np.array(answer.x), s, z)


def _dense(entries: tuple[Entry, ...], height: int, width: int) -> np.ndarray:
    matrix = np.zeros((height, width))
    for i, j, value in entries:
        matrix[i, j] = value
    return matrix
