"""A cvxpy model with parameters, which cvxpy compiles once while some of its data change."""

import hashlib
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from rsvm_sym.calculus.disciplined.forms import Function, Summand, Unknown
from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram, Family
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.interior_point import kept_solver
from rsvm_sym.solve.lowering.compiled import CompiledProblem
from rsvm_sym.solve.lowering.reference import CvxpyModel, Scatter, finite_weight
from rsvm_sym.solve.lowering.template import inputs_of
from rsvm_sym.solve.lowering.weights import Axes, Needed, Weights


class Dependence(NamedTuple):
    """How a model depends on its data.

    Its `free` data only scale terms, so they become parameters. The signs of the `switches` and all
    of the other data decide its cones.
    """

    free: frozenset[Symbol]
    switches: tuple[Expression, ...]

    def structure(self, instance: Instance) -> bytes:
        """A digest that is equal for instances which one model can serve."""
        digest, weights = (
            hashlib.blake2b(repr([*instance.sizes.values()]).encode()),
            Weights(instance),
        )
        for symbol, array in instance.values.items():
            digest.update(b"" if symbol in self.free else array.tobytes())
        with np.errstate(all="ignore"):
            for switch in self.switches:
                digest.update(np.sign(weights.value(switch)).astype(np.int8).tobytes())
        return digest.digest()


@lru_cache(maxsize=64)
def dependence(problem: DisciplinedProgram, fixed: frozenset[Symbol]) -> Dependence:
    """The `fixed` data are never parameters, since they are large and seldom change."""
    inputs = inputs_of(problem)
    pieces = (piece.weight for function in problem.functions for piece in function.pieces)
    shaping = {symbol for node in (*inputs.settings, *pieces) for symbol in node.symbols}
    free = frozenset(problem.program.data) - fixed - shaping
    return Dependence(free, tuple(s for s in inputs.switches if not free.isdisjoint(s.symbols)))


class _Slot(NamedTuple):
    parameter: Any
    term: Summand
    axes: Axes
    needed: Needed
    shape: tuple[int, ...]


class ParametrisedModel(CvxpyModel):
    """`fill` gives it another instance of the same structure."""

    def __init__(
        self, source: DisciplinedProgram, instance: Instance, free: frozenset[Symbol]
    ) -> None:
        self._free, self._slots = free, list[_Slot]()
        super().__init__(source, instance)

    def fill(self, instance: Instance) -> None:
        weights = Weights(instance)
        for parameter, term, axes, needed, shape in self._slots:
            with np.errstate(all="ignore"):
                weight = finite_weight(weights, term, axes, needed)
            parameter.save_value(np.broadcast_to(weight, shape).ravel())

    @cached_property
    def _compiled(self) -> CompiledProblem:
        compiled = CompiledProblem(self.problem)
        self.kept_solver = kept_solver() if compiled.has_one_pattern else None
        return compiled

    def problem_data(self) -> tuple[dict[str, Any], Any, Any]:
        return self._compiled.problem_data()

    def _parameter(
        self, term: Summand, axes: Axes, needed: Needed, like: np.ndarray, **sign: bool
    ) -> Any:
        parameter = cp.Parameter(like.size, **sign)
        self._slots.append(_Slot(parameter, term, axes, needed, like.shape))
        return parameter

    def _bound(self, family: Family) -> float:
        # It sets the unit of a square, which must not depend on the instance that came first.
        is_fixed = all(self._free.isdisjoint(t.weight.symbols) for t in family.excess.terms)
        return super()._bound(family) if is_fixed else 0.0

    def _constant(self, term: Summand, axes: Axes, needed: Needed, weight: np.ndarray) -> Any:
        if self._free.isdisjoint(term.weight.symbols):
            return super()._constant(term, axes, needed, weight)
        return self._parameter(term, axes, needed, np.empty(self._weights.lengths(axes)))

    def _product(
        self, term: Summand, axes: Axes, needed: Needed, scatter: Scatter, core: Any
    ) -> Any:
        if self._free.isdisjoint(term.weight.symbols):
            return super()._product(term, axes, needed, scatter, core)
        entries, sign = scatter.entries, {}
        # cvxpy compiles a product once only if a factor has no parameter. It would also write out
        # a shared function, such as a 1-norm, in each row that uses it.
        if core.parameters() or (scatter.height > core.size and not core.is_affine()):
            assert isinstance(term.core, Function)
            bound = cp.Variable(core.shape)
            self._auxiliary.append(term.core.bend * (core - bound) <= 0)
            core = bound
        if not core.is_affine():
            sign = {"nonneg" if (entries >= 0).all() else "nonpos": True}
        # An entry of a function whose weight is 0 is not built, so its column means nothing.
        ones = (
            np.ones(entries.shape) if isinstance(term.core, Unknown) else np.abs(np.sign(entries))
        )
        each = np.arange(entries.size).reshape(entries.shape)
        picked = Scatter(entries.size, ones, each, scatter.columns).matrix(core.size)
        summed = Scatter(scatter.height, ones, scatter.rows, each).matrix(entries.size)
        parameter = self._parameter(term, axes, needed, entries, **sign)
        return cp.Constant(summed) @ cp.multiply(parameter, cp.Constant(picked) @ core)
