"""One instance of a convex problem in plain cvxpy."""

import math
import operator
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.claim_fuzzer.reference import matrices, reals, sets
from benchmarks.claim_fuzzer.reference.evaluation import Point, array, over, truth, value
from benchmarks.claim_fuzzer.reference.expressions import subscripts
from benchmarks.claim_fuzzer.reference.reals import Doubt, Undefined
from benchmarks.claim_fuzzer.symbols import SYMBOLS, VARIABLES
from benchmarks.claim_fuzzer.trees import Tree, parse


def floats(item: Any) -> np.ndarray:
    return np.array(item, dtype=object).astype(float)


def _norm(vector: Any, order: Any = 2) -> Any:
    if isinstance(order, str):
        return cp.sigma_max(vector) if order == "spectral" else cp.norm(vector, order)
    return cp.norm(vector, "inf" if order == math.inf else float(order))


def quadratic_form(function: Callable[[np.ndarray], Any], size: int) -> Any:
    """The symmetric Q with function(v) = (v, 1)ᵀ Q (v, 1), from the values at a few points."""
    if size > 4:
        raise Doubt
    axes, origin = matrices.eye(size), function(0 * matrices.ones(size))
    edge = [(function(a) - function(-a)) / 4 for a in axes]
    rows = [
        [(function(a + b) - function(a) - function(b) + origin) / 2 for b in axes] for a in axes
    ]
    return cp.bmat([*([*row, end] for row, end in zip(rows, edge, strict=True)), [*edge, origin]])


_FORMS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": cp.multiply,
    "hadamard": cp.multiply,
    "/": operator.truediv,
    "**": lambda base, exponent: cp.power(base, float(exponent)),
    "@": operator.matmul,
    "dot": operator.matmul,
    "negative": operator.neg,
    "define": lambda body: body,
    "abs": cp.abs,
    "pos": cp.pos,
    "sqrt": cp.sqrt,
    "exp": cp.exp,
    "log": cp.log,
    "softplus": cp.logistic,
    "entropy": cp.entr,
    "huber": lambda t, threshold=1: cp.huber(t, float(threshold)),
    "norm": _norm,
    "logsumexp": cp.log_sum_exp,
    "sum": cp.sum,
    "transpose": lambda matrix: matrix.T,
    "inner": lambda left, right: cp.sum(cp.multiply(left, right)),
    "trace": cp.trace,
    "diag": lambda a: (
        cp.multiply(np.eye(a.shape[0]), a) @ np.ones(a.shape[:1]) if a.ndim > 1 else cp.diag(a)
    ),
    "logdet": cp.log_det,
    "lambda_max": cp.lambda_max,
    "max": lambda *terms: cp.maximum(*terms) if terms[1:] else cp.max(*terms),
    "min": lambda *terms: cp.minimum(*terms) if terms[1:] else cp.min(*terms),
}


def declared_cones(problem: Tree) -> list[Tree]:
    """The constraints that the declarations of its variables stand for."""
    symbols = {label: SYMBOLS[label] for label in sorted(problem.names & VARIABLES)}
    cones = [f"{label} >> 0" for label, symbol in symbols.items() if symbol.psd]
    return [*map(parse, cones + [f"{label} >= 0" for label, s in symbols.items() if s.nonneg])]


def members(constraint: Tree, point: Point) -> list[tuple[Tree, Point]]:
    """Each comparison of a family of constraints, with the values of its indices."""
    body = constraint.args[0] if constraint.op == "forall" else constraint
    guard = constraint.keywords.get("where")
    points = over((*constraint.free_indices, *constraint.bound), point)
    return [(body, inner) for inner in points if guard is None or truth(guard, inner)]


class Model:
    """Minimise `cost` subject to `constraints`, where each of `positives` is above 0.

    cvxpy closes a domain, so `positives` keeps the arguments of logarithms and the divisors.
    Each inequality is kept as excess ≤ 0.
    """

    def __init__(self, problem: Tree, point: Point) -> None:
        self.variables = {
            name: cp.Variable(
                [point[size] for size in SYMBOLS[name].shape], symmetric=SYMBOLS[name].is_symmetric
            )
            for name in sorted(problem.names & VARIABLES)
        }
        self.positives: list[Any] = []
        self._implied = [self._constraint(tree, point) for tree in declared_cones(problem)]
        self.sense = 1 if problem.op == "minimize" else -1
        self.cost = self.sense * self._robust(problem.args[0], point, self.sense)
        self.families = {
            name: [self._constraint(*member) for member in members(tree, point)]
            for name, tree in problem.keywords.items()
        }
        self.constraints = [member for family in self.families.values() for member in family]
        self.constraints += self._implied

    def _constraint(self, tree: Tree, point: Point) -> cp.Constraint:
        difference = Tree("-", tree.args[::-1] if tree.op in (">=", "<<") else tree.args)
        if tree.op in (">>", "<<"):
            return self.form(difference, point, 1) >> 0
        if tree.op == "eq":
            return self.form(difference, point, 1) == 0
        return self._robust(difference, point, 1) <= 0

    def _robust(self, tree: Tree, point: Point, side: int) -> Any:
        delta = sets.free_perturbation(tree)
        whole = tree if delta is None else Tree("worst_case", (tree, delta))
        return cp.Constant(0) + self.form(whole, point, side)

    def form(self, tree: Tree, point: Point, side: int) -> Any:
        """The cvxpy expression. `side` is 1 where a large value is the worse, and −1 elsewhere."""
        op, args = tree.op, tree.args
        if op == "worst_case":
            return self._worst_case(*args, point, side)
        if op == "text":
            return tree.label
        if op == "uncertain" or (not tree.names & VARIABLES and "worst_case" not in tree.ops):
            try:
                return floats(value(tree, point))
            except Undefined:
                raise Doubt from None
        if op == "name":
            return self.variables[tree.label]
        if op == "entry":
            whole = self.form(args[0], point, side)
            key = subscripts(tree, point, whole.shape)
            # cvxpy has no empty arrays. The laws take only norms of slices, so a 0 will do.
            return whole[key] if np.empty(whole.shape)[key].size else cp.Constant([0])
        if op == "block":
            rows = [[self.form(part, point, side) for part in row.args] for row in args[0].args]
            return cp.bmat(matrices.tiles(rows, lambda part, shape: cp.reshape(part, shape, "C")))
        if tree.bound:
            guard = tree.keywords.get("where")
            points = [p for p in over(tree.bound, point) if guard is None or truth(guard, p)]
            terms = [self.form(args[0], inner, side) for inner in points]
            return _FORMS[op](cp.hstack(terms)) if terms else cp.Constant(0)
        if op == "/" and args[1].names & VARIABLES:
            return self._quotient(*args, point)
        if op in ("@", "dot") and args[0] == args[1]:
            return cp.sum_squares(self.form(args[0], point, side))
        sides = {"-": [side, -side], "negative": [-side]}.get(op, [side] * len(args))
        operands = [self.form(arg, point, s) for arg, s in zip(args, sides, strict=True)]
        if op in ("log", "logdet"):
            self.positives.append(operands[0] if op == "log" else cp.lambda_min(operands[0]))
        return _FORMS[op](*operands)

    def _quotient(self, top: Tree, bottom: Tree, point: Point) -> Any:
        """A number or a square over a divisor, which the law's constraints keep from being < 0."""
        divisor = self.form(bottom, point, 1)
        self.positives.append(divisor)
        if not top.names & VARIABLES:
            return self.form(top, point, 1) * cp.inv_pos(divisor)
        return cp.quad_over_lin(self.form(top.args[0], point, 1), divisor)

    def _worst_case(self, body: Tree, delta: Tree, point: Point, side: int) -> Any:
        region, size = delta.args[0], point["n"] if delta.args[1:] else 1

        def at(move: np.ndarray) -> Any:
            inner = point | {sets.key(delta): move if delta.args[1:] else move[0]}
            return cp.Constant(0) + side * self.form(body, inner, side)

        if any(t.op == "@" and all(delta in arg.walk() for arg in t.args) for t in body.walk()):
            return side * self._largest_quadratic(at, region, point)
        corners = None if region.names & VARIABLES else sets.vertices(region, point, size)
        if corners is not None:
            return side * cp.max(cp.hstack([at(corner) for corner in corners]))
        # Over a round set, the laws' bodies are affine.
        origin = at(array([0] * size))
        slopes = cp.hstack([at(array(axis)) - origin for axis in np.eye(size, dtype=int).tolist()])
        if region.names & VARIABLES:
            # Only a ball's radius is ever a variable, and then the slopes are numbers.
            radius = self.form(region.args[1], point, 1)
            self._implied.append(-radius <= 0)
            length = _norm(slopes, reals.dual_exponent(value(region.args[0], point))).value
            return side * (origin + float(length) * radius)
        return side * (origin + _support(region, point, slopes))

    def _largest_quadratic(self, at: Callable[..., Any], region: Tree, point: Point) -> Any:
        """Over a round ball or an ellipsoid, where the S-lemma is exact."""
        first, radius = (value(arg, point) for arg in region.args)
        axes = radius * (matrices.eye(point["n"]) if region.op == "ball" else first)
        size, bound, price = axes.shape[1], cp.Variable(), cp.Variable()
        form = quadratic_form(lambda unit: at(np.dot(axes, unit)), size)
        self._implied += [cp.diag(cp.hstack([*[price] * size, bound - price])) >> form, -price <= 0]
        return bound


def _support(region: Tree, point: Point, direction: Any) -> Any:
    corners = sets.vertices(region, point, direction.size)
    if corners is not None:
        return cp.max(floats(corners) @ direction)
    if region.op == "+":
        return sum(_support(part, point, direction) for part in region.args)
    first, *rest = (value(arg, point) for arg in region.args)
    radius = float(rest[0]) if rest else 1
    if region.op == "ball":
        return radius * _norm(direction, reals.dual_exponent(first))
    return radius * cp.norm(floats(first).T @ direction)
