"""A disciplined problem as a vectorised cvxpy model: the reference that other paths are held to."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np
from scipy import sparse

from rsvm_sym.atoms.norm import NORM
from rsvm_sym.calculus.disciplined.forms import Form, Function, Summand, Unknown, WeightedOperand
from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram, Family
from rsvm_sym.errors import DataError, ModelError, NotConvexError
from rsvm_sym.language.arithmetic import as_ratio
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.clarabel_driver import KeptSolver
from rsvm_sym.solve.lowering.cones import MAX_TREE_DENOMINATOR
from rsvm_sym.solve.lowering.places import packed_places
from rsvm_sym.solve.lowering.weights import Axes, Needed, Weights, require_some_weight

# A square that is bounded by no more than this is left as it is.
_PLAIN_BOUND = 1000.0


class Scatter(NamedTuple):
    """The entries of a matrix with `height` rows, and their places: three arrays of one shape."""

    height: int
    entries: np.ndarray
    rows: np.ndarray
    columns: np.ndarray

    def matrix(self, width: int) -> Any:
        entries, rows, columns = map(np.ravel, (self.entries, self.rows, self.columns))
        kept = entries != 0
        return sparse.csr_array((entries[kept], (rows[kept], columns[kept])), (self.height, width))


class CvxpyModel:
    """`problem` has the variables by their names, and first the constraints in their order."""

    kept_solver: KeptSolver | None = None

    def __init__(self, source: DisciplinedProgram, instance: Instance) -> None:
        self._instance, self._weights = instance, Weights(instance)
        self._auxiliary: list[Any] = []
        self._built: dict[tuple[Function, bytes | None, float], Any] = {}
        self.variables = {
            symbol: _variable(symbol, shape)
            for symbol in source.program.variables
            if 0 not in (shape := instance.shape(symbol.shape))
        }
        self._symbols = (*source.program.variables, *source.program.multipliers)
        with np.errstate(all="ignore"):
            cost = cp.sum(self._vector(source.cost, (), None))
            self._families = {family: self._imposed(family) for family in source.families}
        stated = [each for constraints in self._families.values() for each in constraints]
        objective = cp.Minimize(cost) if source.program.sense == "minimize" else cp.Maximize(-cost)
        self.problem = cp.Problem(objective, [*stated, *self._auxiliary])

    def problem_data(self) -> tuple[dict[str, Any], Any, Any]:
        """What `get_problem_data` gives for Clarabel."""
        return self.problem.get_problem_data(cp.CLARABEL, solver_opts={})

    def values(self) -> dict[Symbol, np.ndarray]:
        """The variables and multipliers after a solve. One that nothing depends on is 0."""
        found = {symbol: np.zeros(self._instance.shape(symbol.shape)) for symbol in self._symbols}
        for symbol, variable in self.variables.items():
            if variable.value is not None:
                found[symbol][...] = np.reshape(variable.value, found[symbol].shape)
        for family, constraints in self._families.items():
            prices, members = [c.dual_value for c in constraints], self._weights.members(family)
            if prices and prices[0] is not None:
                chosen = slice(None) if members is None else members.ravel()
                found[family.multiplier].reshape(-1)[chosen] = np.ravel(prices)
        return found

    def _imposed(self, family: Family) -> list[Any]:
        """One constraint for the family, or one for each of its matrix inequalities."""
        shape, members = self._weights.lengths(family.axes), self._weights.members(family)
        if 0 in shape or not (members is None or members.any()):
            return []
        excess = self._vector(family.excess, family.axes, None, self._bound(family))
        excess = _chosen(excess, members)
        if family.cone == "psd":
            size = math.prod(shape[-2:])
            parts = (excess[start : start + size] for start in range(0, excess.size, size))
            return [_reshaped(part, shape[-2:]) << 0 for part in parts]
        excess = _reshaped(excess, _in_cvxpy(shape)) if members is None else excess
        return [excess == 0 if family.cone == "zero" else excess <= 0]

    def _bound(self, family: Family) -> float:
        """The largest R² if the constraint reads Σ c f² ≤ R², and otherwise 0."""
        bound: Any = 0.0
        for term in family.excess.terms:
            if term.core is None:
                bound = bound - self._weights.of_term(term, family.axes, None)
            elif not (isinstance(term.core, Function) and term.core.is_square):
                return 0.0
        return float(np.max(bound))

    def _vector(self, form: Form, axes: Axes, needed: Needed, bound: float = 0.0) -> Any:
        """The form at every value of `axes`, flattened: a sparse matrix times each core."""
        weights, shape = self._weights, self._weights.lengths(axes)
        count, parts = math.prod(shape), []
        for term in (term for term in form.terms if not weights.is_void(term, axes)):
            weight = finite_weight(weights, term, axes, needed)
            if term.core is None:
                parts.append(self._constant(term, axes, needed, weight))
                continue
            assert isinstance(term.core, Unknown | Function)
            columns = weights.places(term.core, axes + term.summed)
            if isinstance(term.core, Unknown):
                variable = self.variables[term.core.symbol]
                core = _reshaped(variable, (variable.size,))
            else:
                used = weights.needed_of_core(term, axes, needed, weight)
                if (used is not None and not used.any()) or weights.is_of_nothing(term.core):
                    continue
                core = self._function(term.core, used, _unit(bound, weight))
                columns = columns if used is None else (np.cumsum(used.ravel()) - 1)[columns]
            rows = np.arange(count).reshape(shape + (1,) * len(term.summed))
            scatter = Scatter(count, *np.broadcast_arrays(weight, rows, columns))
            parts.append(self._product(term, axes, needed, scatter, core))
        return sum(parts[1:], parts[0]) if parts else cp.Constant(np.zeros(count))

    def _constant(self, term: Summand, axes: Axes, needed: Needed, weight: np.ndarray) -> Any:
        return cp.Constant(np.broadcast_to(weight, self._weights.lengths(axes)).ravel())

    def _product(
        self, term: Summand, axes: Axes, needed: Needed, scatter: Scatter, core: Any
    ) -> Any:
        return cp.Constant(scatter.matrix(core.size)) @ core

    def _function(self, function: Function, needed: Needed, unit: float) -> Any:
        """The function's needed entries, flattened. A square f² is written unit²·(f/unit)²."""
        key = function, None if needed is None else needed.tobytes(), unit
        if key not in self._built:
            for excess in function.domain_pieces:
                self._auxiliary.append(self._matrix(excess, function.indices, needed)[0] <= 0)
            matrices, weights = self._operands(function, needed)
            if unit == 1:
                self._built[key] = self._applied(function, matrices, weights, needed)
            else:
                self._built[key] = unit**2 * self._powers(matrices[0][:, 0] / unit, 2)
        return self._built[key]

    def _operands(self, function: Function, needed: Needed) -> tuple[list[Any], np.ndarray]:
        """A matrix for each piece, with a row for each needed entry, and all their weights."""
        pieces = (p for p in function.pieces if 0 not in self._weights.lengths(p.inner))
        found = [self._matrix(piece, function.indices, needed) for piece in pieces]
        return [matrix for matrix, _ in found], np.hstack([factors for _, factors in found])

    def _matrix(self, piece: WeightedOperand, axes: Axes, needed: Needed) -> tuple[Any, np.ndarray]:
        count = math.prod(self._weights.lengths(axes))
        weight, used = self._weights.of_piece(piece, axes, needed)
        vector = self._vector(piece.operand, axes + piece.inner, used)
        matrix = _chosen(_reshaped(vector, (count, vector.size // count)), needed)
        return matrix, self._weights.rows(weight, axes, piece.inner, needed)

    def _applied(
        self, function: Function, matrices: list[Any], weights: np.ndarray, needed: Needed
    ) -> Any:
        build: Callable[..., Any]
        match function.kind:
            case "root":
                magnitudes = _joined([_magnitude(matrix) for matrix in matrices])
                return NORM.declared("cvxpy")(cp.multiply(np.sqrt(weights), magnitudes), 2)
            case "largest":
                require_some_weight(weights, function)
                return cp.max(_without_gaps(_joined(matrices), weights)[0], axis=1)
            case "atom" if function.is_weighted:
                require_some_weight(weights, function)
                return self._atom(function, *_without_gaps(_joined(matrices), weights))
            case "ratio":
                return self._ratios(*(matrix[:, 0] for matrix in matrices))
            case "power":
                operands, build = matrices[0][:, 0], self._powers
            case "atom" if function.atom:
                if function.atom.monotonicity == "even":
                    matrices = [_magnitude(matrix) for matrix in matrices]
                operands = _joined(matrices) if function.atom.rank else matrices[0][:, 0]
                build = partial(self._atom, function)
            case _:
                raise ModelError(f"{function.source} has no form in cvxpy.")
        groups = self._weights.groups(function, needed)
        if len(groups) == 1:
            return build(operands, *groups[0][0])
        joined = cp.hstack([build(operands[members], *values) for values, members in groups])
        return joined[np.argsort(np.concatenate([members for _, members in groups]))]

    def _atom(self, function: Function, operands: Any, *parameters: Any) -> Any:
        """`operands` has a row for each value of the atom, or an entry if it takes a number."""
        atom = function.atom
        assert atom is not None
        if atom.cvxpy is None:
            raise ModelError(f"the atom {atom.name} cannot be solved for. Give it a cvxpy= form.")

        def applied(operand: Any) -> Any:
            found = atom.declared("cvxpy")(operand, *parameters)
            value, constraints = found if isinstance(found, tuple) else (found, ())
            self._auxiliary += constraints
            return value

        count = operands.shape[0]
        if atom.rank and not atom.is_batched:
            shape = self._weights.shape_of_operand(function)
            value = cp.hstack([applied(_reshaped(operands[k], shape)) for k in range(count)])
        else:
            value = applied(operands)
        if value.shape != (count,) or not (function.bend * value).is_convex():
            each = f"in each {atom.argument}" if atom.rank else "entry by entry"
            raise NotConvexError(
                f"cvxpy does not find {function.source} {atom.curvature} {each}. "
                f"Check the curvature, monotonicity and cvxpy form of the atom {atom.name}."
            )
        return value

    def _powers(self, bases: Any, degree: float) -> Any:
        if degree == 1:
            return bases
        if degree == 2:
            return cp.square(_magnitude(bases))
        exponent = as_ratio(degree)
        if max(abs(exponent.numerator), exponent.denominator) <= MAX_TREE_DENOMINATOR:
            even = cp.abs(bases) if bases.is_affine() else cp.pos(bases)
            return cp.power(even if degree > 1 else bases, exponent)
        bounds, ones = cp.Variable(bases.size), np.ones(bases.size)
        if degree > 1:
            self._auxiliary.append(cp.PowCone3D(bounds, ones, self._above(bases), 1 / degree))
        elif degree > 0:
            self._auxiliary.append(cp.PowCone3D(-self._above(-bases), ones, bounds, degree))
        else:
            self._auxiliary.append(
                cp.PowCone3D(bounds, -self._above(-bases), ones, 1 / (1 - degree))
            )
        return bounds

    def _ratios(self, numerators: Any, denominators: Any) -> Any:
        bounds, top = cp.Variable(numerators.size), self._above(numerators)
        bottom = -self._above(-denominators)
        self._auxiliary.append(cp.SOC(bounds + bottom, cp.vstack([bounds - bottom, 2 * top])))
        return bounds

    def _above(self, convex: Any) -> Any:
        """An affine upper bound, for a cone, which takes nothing else."""
        if convex.is_affine():
            return convex
        bound = cp.Variable(convex.shape)
        self._auxiliary.append(convex <= bound)
        return bound


def finite_weight(weights: Weights, term: Summand, axes: Axes, needed: Needed) -> np.ndarray:
    if not np.isfinite(weight := weights.of_term(term, axes, needed)).all():
        raise DataError(f"{term.weight} overflows for these data. Rescale them.")
    return weight


def _variable(symbol: Symbol, shape: tuple[int, ...]) -> Any:
    """cvxpy has one symmetric matrix at a time, so a stack of them is drawn from its triangles."""
    is_symmetric = symbol.declaration.is_symmetric
    if len(shape) <= 2 or not is_symmetric:
        return cp.Variable(_in_cvxpy(shape), name=symbol.name, symmetric=is_symmetric)
    places = packed_places(shape, is_symmetric).ravel()
    return cp.Variable(places.max() + 1, name=symbol.name)[places]


def _unit(bound: float, weight: np.ndarray) -> float:
    """The size of f in weight·f² ≤ bound, if it is large. Any solver loses digits on such an f²."""
    square = bound / weight.max() if bound > 0 else 1.0
    return math.sqrt(square) if _PLAIN_BOUND < square < math.inf else 1.0


def _without_gaps(matrix: Any, weights: np.ndarray) -> tuple[Any, np.ndarray]:
    """Rows with the same largest entry and the same weighted sums, and no weight of 0."""
    if not weights.all():
        # An entry that is left out becomes a copy of the heaviest, and they share its weight.
        rows, heaviest = np.arange(len(weights))[:, None], weights.argmax(axis=1)[:, None]
        columns = np.where(weights != 0, np.arange(weights.shape[1]), heaviest)
        copies = (columns == heaviest).sum(axis=1, keepdims=True)
        weights = weights[rows, columns] / np.where(columns == heaviest, copies, 1)
        flat = _reshaped(matrix, (matrix.size,))[(rows * weights.shape[1] + columns).ravel()]
        matrix = _reshaped(flat, weights.shape)
    return matrix, weights


def _magnitude(operand: Any) -> Any:
    """The operand, with its sign made plain to cvxpy if it is convex, and so not negative."""
    return operand if operand.is_affine() or operand.is_nonneg() else cp.pos(operand)


def _in_cvxpy(shape: tuple[int, ...]) -> tuple[int, ...]:
    return shape if len(shape) <= 2 else (math.prod(shape),)


def _reshaped(expression: Any, shape: tuple[int, ...]) -> Any:
    return expression if expression.shape == shape else cp.reshape(expression, shape, order="C")


def _chosen(rows: Any, needed: Needed) -> Any:
    return rows if needed is None else rows[np.flatnonzero(needed)]


def _joined(matrices: list[Any]) -> Any:
    return matrices[0] if len(matrices) == 1 else cp.hstack(matrices)
