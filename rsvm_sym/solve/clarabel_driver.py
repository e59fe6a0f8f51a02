"""The one place that builds Clarabel's arguments and runs it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import clarabel
import numpy as np

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import DataError, SolverError
from rsvm_sym.solve.cones import geometry, leading_cones
from rsvm_sym.solve.cones.semidefinite import solver_scales
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.panics import panics_as_errors

_KEPT = ("x", "status", "obj_val", "obj_val_dual", "r_prim", "r_dual", "solve_time", "iterations")


class Columns(NamedTuple):
    """A sparse matrix with the attributes of scipy's CSC that Clarabel reads.

    scipy's constructor checks more than a tiny problem takes to set up.
    """

    shape: tuple[int, ...]
    data: list[float]
    indices: list[int]
    indptr: list[int]
    has_canonical_format: bool = True


class SparseProgram(NamedTuple):
    """A conic program as Clarabel's arguments, with the upper triangle of P, and its constant.

    A program in scipy's matrices keeps its `source`, since it may be too large to be made dense.
    """

    P: Columns
    q: list[float]
    A: Columns
    b: list[float]
    cones: list[Any]
    constant: float
    kinds: tuple[Cone, ...]
    source: ConicProgram | None = None

    def without_cost(self) -> "SparseProgram":
        flat = Columns(self.P.shape, [], [], [0] * len(self.P.indptr))
        return self._replace(P=flat, q=[0.0] * len(self.q))

    def matrices(self) -> ConicProgram:
        if self.source:
            return self.source
        P, q, A, b = _dense(self.P), np.array(self.q), _dense(self.A), np.array(self.b)
        return ConicProgram(P + np.triu(P, 1).T, q, 0.0, A, b, self.kinds)


def to_sparse(program: ConicProgram) -> SparseProgram:
    upper = _columns(program.P * _upper_triangle(len(program.q)))
    q, b = program.q.tolist(), program.b.tolist()
    cones = [geometry(cone).for_clarabel() for cone in program.cones]
    return SparseProgram(upper, q, _columns(program.A), b, cones, program.constant, program.cones)


def from_scipy(program: ConicProgram, cones: list[Any] | None = None) -> SparseProgram:
    """`cones` are Clarabel's own, for a program that has more than it lists."""
    # Deferred, since scipy is slow to load and most problems are small.
    from scipy import sparse

    P, A = sparse.triu(program.P, format="csc"), sparse.csc_array(program.A)
    q, b = program.q.tolist(), program.b.tolist()
    cones = cones or [geometry(cone).for_clarabel() for cone in program.cones if cone.size]
    return SparseProgram(P, q, A, b, cones, 0.0, program.cones, program)


def require_finite(program: SparseProgram) -> None:
    P, q, A, b, _, constant, *_ = program
    total: Any = np.sum if program.source else sum  # each is slow on the other's input
    if not math.isfinite(total(P.data) + sum(q) + total(A.data) + sum(b) + constant):
        raise DataError("a coefficient of the problem overflows for these data. Rescale them.")
    if (largest := max(b, default=0.0)) >= clarabel.get_infinity():
        raise DataError(
            f"a constraint has the constant {largest:g}, which the solver would take for infinity. "
            "Rescale the data, or leave the constraint out if it cannot bind."
        )


def settings(options: Mapping[str, Any]) -> Any:
    chosen = clarabel.DefaultSettings()
    for name, value in {"verbose": False, **options}.items():
        setattr(chosen, name, value)
    return chosen


class KeptSolver:
    """An attempt that keeps Clarabel's ordering and memory, for programs of one pattern."""

    def __init__(self, chosen: Any) -> None:
        self._settings, self._solver = chosen, None

    def loaded(self, P: Any, q: list[float], A: Any, b: list[float], cones: list[Any]) -> Any:
        solver: Any = self._solver
        if solver is None:
            solver = self._solver = clarabel.DefaultSolver(P, q, A, b, cones, self._settings)
        else:
            solver.update(P=np.asarray(P.data).tolist(), q=q, A=np.asarray(A.data).tolist(), b=b)
        return solver


def runs(program: SparseProgram, attempts: Iterable[Any]) -> Iterator[Any]:
    """Clarabel's solution under each of the settings with which it does not break down."""
    P, q, A, b, cones = program[:5]
    if (scales := solver_scales(program.kinds, len(b))) is not None:
        entries, starts = scales[A.indices] * A.data, list(A.indptr)
        A, b = Columns(A.shape, entries.tolist(), list(A.indices), starts), (scales * b).tolist()
    for attempt in attempts:
        check_time()
        with suppress(SolverError):
            with panics_as_errors():
                if isinstance(attempt, KeptSolver):
                    raw = attempt.loaded(P, q, A, b, cones).solve()
                else:
                    raw = clarabel.DefaultSolver(P, q, A, b, cones, attempt).solve()
            yield raw if scales is None else rescaled(raw, scales)


def rescaled(raw: Any, scales: np.ndarray) -> Any:
    """A solution of the program whose rows were multiplied by the scales, as one of the first."""
    fields = {name: getattr(raw, name) for name in _KEPT if hasattr(raw, name)}
    slacks = {"s": raw.s / scales} if hasattr(raw, "s") else {}
    return SimpleNamespace(**fields, **slacks, z=raw.z * scales)


def from_cvxpy(data: Mapping[str, Any]) -> tuple[ConicProgram, Callable[[Any], Any]]:
    """cvxpy's program for Clarabel, in scipy's matrices, and the way back for a solution."""
    from scipy import sparse

    P = data["P"] if "P" in data else sparse.csc_array((len(data["c"]),) * 2)
    A, b, cones = data["A"], data["b"], leading_cones(data["dims"])
    if (scales := solver_scales(cones, len(b))) is None:
        return ConicProgram(P, data["c"], 0.0, A, b, cones), lambda raw: raw
    plain = ConicProgram(P, data["c"], 0.0, sparse.diags_array(1 / scales) @ A, b / scales, cones)
    return plain, partial(rescaled, scales=1 / scales)


def run_model(model: Any, **options: float) -> None:
    """Solve a cvxpy problem once, and leave it to the caller to judge its status."""
    with panics_as_errors():
        model.solve("CLARABEL", **options)


@lru_cache(maxsize=64)
def _upper_triangle(size: int) -> np.ndarray:
    return np.tri(size, dtype=bool).T


def _columns(matrix: np.ndarray) -> Columns:
    height, width = matrix.shape
    flat = matrix.ravel(order="F")
    (places,) = (flat != 0).nonzero()
    starts = places.searchsorted(np.arange(width + 1) * height)
    return Columns(matrix.shape, flat[places].tolist(), (places % height).tolist(), starts.tolist())


def _dense(columns: Columns) -> np.ndarray:
    matrix = np.zeros(columns.shape)
    owners = np.arange(columns.shape[1]).repeat(np.diff(columns.indptr))
    matrix[columns.indices, owners] = columns.data
    return matrix
