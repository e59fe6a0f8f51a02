"""The solution of one instance."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rsvm_sym.errors import CertificateError, ModelError, SolverError
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.uncertainty import Uncertain
from rsvm_sym.numbers.binding import bind
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.dispatch import conic_program, solve_program, to_cvxpy
from rsvm_sym.solve.feasibility import (
    has_open_edges,
    is_feasible,
    margin_problem,
    may_lie_on_an_open_edge,
)
from rsvm_sym.solve.outcome import Outcome, Status, without_optimum

if TYPE_CHECKING:
    import cvxpy

    from rsvm_sym.solve.exact.certificate import Certificate

__all__ = ["Solution"]


class _NoSuchName(ModelError, KeyError):
    """Also a KeyError, as for any lookup."""

    __str__ = ModelError.__str__


class Solution:
    """What `problem.solve` returns. `solution["w"]` is a variable or a multiplier."""

    def __init__(self, program: Program, instance: Instance, outcome: Outcome) -> None:
        self._program, self._instance, self._outcome = program, instance, outcome

    @property
    def status(self) -> Status:
        """One of "optimal", "infeasible" and "unbounded"."""
        return self._outcome.status

    @property
    def value(self) -> float:
        """The optimal value. It is infinite if the problem is infeasible or unbounded."""
        return self._outcome.value

    @property
    def accuracy(self) -> float:
        """The largest of the solver's relative residuals and its relative duality gap."""
        return self._outcome.accuracy

    def __getitem__(self, key: str | Symbol) -> Any:
        """The value of a variable or a multiplier: a float, or an array."""
        values = self._point(f"value of {key}")
        for symbol, array in values.items():
            if key == (symbol.name if isinstance(key, str) else symbol):
                return array.copy() if array.ndim else float(array)
        names = ", ".join(symbol.name for symbol in values)
        raise _NoSuchName(f"{key!r} is no variable or multiplier. Use one of these: {names}.")

    def __contains__(self, key: object) -> bool:
        return any(key in (symbol.name, symbol) for symbol in self._outcome.values)

    def keys(self) -> list[str]:
        """The names of the variables and multipliers, so that `dict(solution)` works."""
        return [symbol.name for symbol in self._outcome.values]

    @cached_property
    def residuals(self) -> dict[str, float]:
        """The largest violation of each named condition of the KKT system."""
        from rsvm_sym.solve.residuals import kkt_residuals

        found = kkt_residuals(self._program, self._instance.extended(self._point("residual")))
        return {key.name: size for key, size in found.items()}

    def certify(self) -> Certificate:
        """Rational bounds `.lower` and `.upper` on the optimal value, which trust no solver."""
        from rsvm_sym.solve.exact.search import NoOptimumError, certify

        program, instance = self._program, self._instance
        if has_open_edges(program) and not is_feasible(program, instance):
            # The cones may admit points on the edge, which would give bounds on a value of ∞.
            with suppress(NoOptimumError):
                certify(conic_program(margin_problem(program), instance)[0])
                raise CertificateError(
                    "the problem is undefined at every point that meets its constraints, so it has "
                    "no value to bound. Let each divisor and operand of a logarithm be positive."
                )
        conic, maximise, _ = conic_program(program, instance)
        return certify(conic, maximise=maximise)

    def worst_case(self, delta: str | Uncertain, constraint: str | None = None) -> Any:
        """The perturbation that is worst at this solution.

        In a family of constraints each member has its own, so there is first an axis for each of
        the multiplier's. Name the `constraint`, or "objective", if `delta` is in several places.
        """
        from rsvm_sym.solve.worst_case import worst_perturbation

        point = self._instance.extended(self._point("worst case"))
        array = worst_perturbation(self._program, delta, constraint, point)
        return array if array.ndim else float(array)

    def _point(self, wanted: str) -> dict[Symbol, np.ndarray]:
        if self.status != "optimal":
            raise SolverError(
                f"the problem is {self.status}, so there is no {wanted}. Check .status first."
            )
        return self._outcome.values

    def __repr__(self) -> str:
        if self.status != "optimal":
            return f"{self.status}, with value {self.value:g}"
        multipliers = {constraint.name for constraint in self._program.constraints}
        lines = [f"optimal, with value {self.value:.8g}"]
        for symbol, array in self._outcome.values.items():
            start = f"  {symbol.name} = "
            remark = "  (multiplier)" if symbol.name in multipliers else ""
            lines.append(start + _rounded_text(array, start) + remark)
        return "\n".join(lines)


def _rounded_text(array: np.ndarray, start: str) -> str:
    """Six digits, with what is only a solver's noise beside the other entries shown as 0."""
    noise = 1e-7 * np.abs(array).max(initial=0)
    return np.array2string(
        np.where(np.abs(array) <= noise, 0.0, array),
        separator=", ",
        prefix=start,
        threshold=24,
        formatter={"float_kind": lambda number: f"{number:.6g}"},
    )


def solve(program: Program, data: Mapping[str, Any]) -> Solution:
    instance = _instance(program, data)
    outcome = solve_program(program, instance, compiled=True)
    if outcome.status != "infeasible" and _misses_its_domain(program, instance, outcome):
        outcome = without_optimum("infeasible", program.sense)
    return Solution(program, instance, outcome)


def _misses_its_domain(program: Program, instance: Instance, outcome: Outcome) -> bool:
    """Whether a certificate shows that the problem is undefined at every feasible point."""
    with suppress(CertificateError):
        is_doubtful = may_lie_on_an_open_edge(program, instance.extended(outcome.values))
        return is_doubtful and not is_feasible(program, instance)
    return False


def cvxpy_model(program: Program, data: Mapping[str, Any]) -> cvxpy.Problem:
    return to_cvxpy(program, _instance(program, data))


def _instance(program: Program, data: Mapping[str, Any]) -> Instance:
    # A derived problem takes the data of its source, some of which it may no longer mention.
    derived = bool(program.notes)
    return bind(program.parts, data, roles=("data", "optimal"), ignore_unused=derived)
