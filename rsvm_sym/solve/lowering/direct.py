"""A disciplined problem straight to a dense conic program, with no modelling layer between."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from rsvm_sym.calculus.disciplined.forms import Form, Function, Summand, Unknown
from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram, Family
from rsvm_sym.errors import ModelError
from rsvm_sym.numbers.evaluation import EXACT
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.conic import ConicProgram
from rsvm_sym.solve.lowering import epigraphs
from rsvm_sym.solve.lowering.cones import ConeBuilder
from rsvm_sym.solve.lowering.places import Reader, Slots, of_multiplier, packed_places
from rsvm_sym.solve.lowering.weights import Axes, Needed, Weights, require_some_weight


class Layout:
    """What depends on the problem and its sizes alone, and so is worked out once for them."""

    def __init__(self, problem: DisciplinedProgram, sizes: tuple[int, ...]) -> None:
        instance = Instance(dict(zip(problem.program.sizes, sizes, strict=True)), {})
        self.variables: list[Slots] = []
        self.unknowns = 0
        for symbol in problem.program.variables:
            entries = packed_places(instance.shape(symbol.shape), symbol.declaration.is_symmetric)
            self.variables.append(Slots(symbol, self.unknowns + entries))
            self.unknowns += int(entries.max(initial=-1)) + 1
        self.columns = {place.symbol: 1 + place.entries.ravel() for place in self.variables}
        self.scatters: dict[tuple[Summand, Axes], tuple[np.ndarray, np.ndarray]] = {}

        def count(axes: Axes) -> int:
            return math.prod(instance.shape([index.size for index in axes]))

        operands = sum(count(f.indices + p.inner) for f in problem.functions for p in f.pieces)
        rows = sum(count(family.axes) for family in problem.families)
        # About how many rows and columns the dense program has, together.
        self.extent = self.unknowns + rows + 2 * operands


@lru_cache(maxsize=1024)
def _layout(problem: DisciplinedProgram, sizes: tuple[int, ...]) -> Layout:
    return Layout(problem, sizes)


def layout_of(problem: DisciplinedProgram, instance: Instance) -> Layout:
    return _layout(problem, instance.shape(problem.program.sizes))


def has_cones(problem: DisciplinedProgram) -> bool:
    """Whether every function has a conic form here. An atom may have one only in cvxpy."""
    return all(f.atom is None or f.atom.cones for f in problem.functions)


def lower(
    problem: DisciplinedProgram, instance: Instance, layout: Layout, weights: Weights | None = None
) -> tuple[ConicProgram, Reader]:
    """The conic program that minimises the cost, and where the named values are in its solution.

    It is in floats, or in whatever numbers `weights` gives.
    """
    lowering = _Lowering(weights or Weights(instance), layout)
    with np.errstate(all="ignore"):
        cost = lowering.rows(problem.cost, (), None)
        multipliers = [*map(lowering.imposed, problem.families)]
        return lowering.cones.finished(cost), Reader(layout.variables, multipliers)


class _Lowering:
    def __init__(self, weights: Weights, layout: Layout) -> None:
        self.weights = weights
        self.layout = layout
        self.cones = ConeBuilder(layout.unknowns, weights.dtype, weights.arithmetic is EXACT)
        self._built: dict[Function, tuple[np.ndarray, Needed]] = {}

    def imposed(self, family: Family) -> Slots:
        """Add the family's rows, and say where its multiplier is."""
        members, rows = self.weights.members(family), -self.rows(family.excess, family.axes, None)
        shape, width, start = rows.shape[:-1], rows.shape[-1], self.cones.height
        rows = rows if members is None else rows[members]
        if family.cone == "psd":
            self.cones.semidefinite(rows.reshape(-1, *shape[-2:], width))
        else:
            self.cones.linear(rows, equal=family.cone == "zero")
        return of_multiplier(family.multiplier, shape, members, start)

    def rows(self, form: Form, axes: Axes, needed: Needed) -> np.ndarray:
        """The form as an affine row for each value of `axes`."""
        weights, bent, plain = self.weights, [], []
        for term in (term for term in form.terms if not weights.is_void(term, axes)):
            weight = weights.of_term(term, axes, needed)
            if isinstance(term.core, Function):
                used = weights.needed_of_core(term, axes, needed, weight)
                if used is None or used.any():
                    bent.append(self._combined(term, axes, weight, self._function(term.core, used)))
            else:
                plain.append((term, weight))
        shape = weights.lengths(axes)
        total = np.zeros((*shape, self.cones.width), self.cones.dtype)
        for part in bent:
            total[..., : part.shape[-1]] += part
        for term, weight in plain:
            if term.core is None:
                total[..., 0] += weight
            else:
                np.add.at(total.reshape(-1), self._scatter(term, axes, total.shape), weight)
        return total

    def _scatter(self, term: Summand, axes: Axes, shape: tuple[int, ...]) -> Any:
        """The place of each weight in the flattened rows of this shape."""
        assert isinstance(term.core, Unknown)
        found = self.layout.scatters.get((term, axes))
        if found is None:
            rows = np.arange(math.prod(shape[:-1])).reshape(shape[:-1] + (1,) * len(term.summed))
            places = self.weights.places(term.core, axes + term.summed)
            found = rows, self.layout.columns[term.core.symbol][places]
            if not any(position.symbols for position in term.core.positions):
                self.layout.scatters[term, axes] = found
        lengths = self.weights.lengths(axes + term.summed)
        return np.broadcast_to(found[0] * shape[-1] + found[1], lengths)

    def _combined(
        self, term: Summand, axes: Axes, weight: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        assert term.core is not None
        every = axes + term.summed
        if not term.core.indices:
            return weight[..., None] * rows
        own = [every.index(index) for index in term.core.indices]
        labels, last = list(range(len(every))), len(every)
        return np.einsum(weight, labels, rows, [*own, last], [*labels[: len(axes)], last])

    def _function(self, function: Function, needed: Needed) -> np.ndarray:
        """Rows over the function's indices. One bound serves every use, as all press it down."""
        if function in self._built:
            rows, covered = self._built[function]
            if covered is None or (needed is not None and covered[needed].all()):
                return rows
        axes = function.indices
        shape = self.weights.lengths(axes)
        if self.weights.is_of_nothing(function):
            return np.zeros((*shape, 1), self.cones.dtype)
        chosen: Any = slice(None) if needed is None else needed.ravel()
        for excess in function.domain_pieces:
            used = self.weights.of_piece(excess, axes, needed)[1]
            rows = self.rows(excess.operand, axes + excess.inner, used)
            rows = rows.reshape(math.prod(shape), -1, rows.shape[-1])[chosen]
            self.cones.linear(-rows.reshape(-1, rows.shape[-1]))
        rows = self._bounds(function, needed, math.prod(shape), chosen)
        if needed is not None:
            rows, some = np.zeros((needed.size, rows.shape[-1]), self.cones.dtype), rows
            rows[chosen] = some
        self._built[function] = rows.reshape(*shape, -1), needed
        return self._built[function][0]

    def _bounds(self, function: Function, needed: Needed, count: int, chosen: Any) -> np.ndarray:
        axes, cones, kind = function.indices, self.cones, function.kind
        parts, factors = [], []
        for piece in function.pieces:
            weight, used = self.weights.of_piece(piece, axes, needed)
            rows = self.rows(piece.operand, axes + piece.inner, used)
            parts.append(rows.reshape(count, -1, rows.shape[-1])[chosen])
            factors.append((weight, axes, piece.inner, needed))
        operands = np.concatenate(list(map(cones.wide, parts)), 1) if len(parts) > 1 else parts[0]
        if kind == "ratio":
            return epigraphs.ratio(cones, operands)
        if kind in ("root", "largest") or function.is_weighted:
            weights = np.hstack([self.weights.rows(*factor) for factor in factors])
            if kind == "root":
                return epigraphs.root(cones, operands, weights)
            require_some_weight(weights, function)
            build = function.atom.declared("cones") if function.atom else epigraphs.largest
            return build(cones, operands, weights)
        if kind == "power":
            build = epigraphs.power
        elif function.atom is None:
            raise ModelError(f"{function.source} has no conic form.")
        else:
            build = function.atom.declared("cones")
            axes_of_one = self.weights.shape_of_operand(function)
            operands = operands.reshape(len(operands), *axes_of_one, operands.shape[-1])
        groups = self.weights.groups(function, needed)
        built = [build(cones, operands[members], *values) for values, members in groups]
        if len(built) == 1:
            return built[0]
        bounds = np.zeros((len(operands), cones.width), cones.dtype)
        for (_, members), rows in zip(groups, built, strict=True):
            bounds[members, : rows.shape[-1]] = rows
        return bounds
