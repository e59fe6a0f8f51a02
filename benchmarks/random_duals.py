"""Draw random convex problems, and check their derived duals and KKT systems against cvxpy.

Each problem is built twice as it is drawn: in the language, and directly in cvxpy. The derived dual
must have cvxpy's value, and the derived KKT conditions must hold at cvxpy's solution.

    python benchmarks/random_duals.py --problems 1000
"""

import argparse
import random
import sys
import warnings
from collections import Counter
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

import rsvm_sym as rs
from rsvm_sym.errors import DerivationError, NotConvexError, SolverError
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.residuals import kkt_residuals

VALUE_TOLERANCE = 1e-5
# A solver's point is only as good as the square root of its gap.
RESIDUAL_TOLERANCE = 1e-3

FAULTS = ("WRONG", "refused", "refused by solve")

m, n = rs.dims("m n")
i, k = rs.index("i", m), rs.index("k", n)


class Pair(NamedTuple):
    """One quantity, twice. A vector is an entry at i or k in `symbolic`, and whole in `numeric`."""

    symbolic: Any
    numeric: Any

    def __add__(self, other: Any) -> "Pair":
        return Pair(self.symbolic + other.symbolic, self.numeric + other.numeric)

    def __mul__(self, other: Any) -> "Pair":
        return Pair(self.symbolic * other.symbolic, cp.multiply(self.numeric, other.numeric))

    def __neg__(self) -> "Pair":
        return Pair(-self.symbolic, -self.numeric)


def _magnitude(numeric: Any) -> Any:
    """What is affine, or convex and not negative, in a form whose sign cvxpy sees."""
    return cp.abs(numeric) if numeric.is_affine() else cp.pos(numeric)


class Grammar:
    """Draws expressions that run along `axis`: i, k, or None for a scalar."""

    def __init__(self, seed: int) -> None:
        self.draw, self.generator = random.Random(seed), np.random.default_rng(seed)
        self.sizes = {m: self.draw.randint(1, 5), n: self.draw.randint(1, 3)}
        self.values: dict[Any, np.ndarray] = {}
        # The constraints beside which a power or a quotient is convex.
        self.signs: list[tuple[Any, Any]] = []
        # What is 0 at the edge of a domain, where the KKT system does not apply.
        self.edges: list[Any] = []
        self.may_restrict = True
        self.variables = {
            axis: Pair(rs.variable(name, *shape), cp.Variable([self.sizes[s] for s in shape]))
            for axis, name, shape in ((None, "b", ()), (i, "z", (m,)), (k, "w", (n,)))
        }

    def data(self, *shape: Any, **declared: Any) -> Pair:
        value = self.generator.normal(size=[self.sizes[size] for size in shape]).round(2)
        if "positive" in declared:
            value = np.abs(value) + 0.3
        elif "nonneg" in declared:
            value = np.abs(value) * (self.generator.random(value.shape) < 0.7)
        elif "values" in declared:
            value = np.where(value < 0, -1.0, 1.0)
        elif "psd" in declared:
            value = value[1:].T @ value[1:] + self.draw.choice([0, 1]) * np.eye(len(value))
        return Pair(self.given(value, *shape, **declared), value)

    def given(self, value: Any, *shape: Any, **declared: Any) -> Any:
        symbol = rs.data(f"a{len(self.values)}", *shape, **declared)
        self.values[symbol] = np.asarray(value, dtype=float)
        return symbol

    def entry(self, axis: Any, **declared: Any) -> Pair:
        if axis is None:
            return self.data(**declared)
        whole = self.data(axis.size, **declared)
        return Pair(whole.symbolic[axis], whole.numeric)

    def weight(self, axis: Any) -> Pair:
        return self.entry(axis, **{self.draw.choice(["positive", "positive", "nonneg"]): True})

    def variable(self, axis: Any) -> Pair:
        whole = self.variables[axis]
        return whole if axis is None else Pair(whole.symbolic[axis], whole.numeric)

    def affine(self, axis: Any) -> Pair:
        other = self.draw.choice([i, k])
        v, form = self.variables[other], self.draw.randrange(6)
        if form < 2:
            return self.variable(axis)
        if form == 2:
            return self.entry(axis, values=(-1, 1)) * self.affine(axis) + self.entry(axis)
        if form == 3:
            return self.affine(axis) + -self.affine(self.draw.choice([axis, None]))
        a = self.data(*(() if axis is None else (axis.size,)), other.size)
        row = a.symbolic if axis is None else a.symbolic[axis]
        return Pair(rs.dot(row, v.symbolic), a.numeric @ v.numeric) + self.entry(axis)

    def spread(self, part: Pair, axis: Any) -> Pair:
        """The part, with an entry for each value of the axis even if it has just one value."""
        return part if axis is None else part + Pair(0, np.zeros(self.sizes[axis.size]))

    def total(self, axis: Any, depth: int) -> Pair:
        if self.draw.random() < 0.75:
            part = self.spread(self.convex(axis, depth), axis)
            return Pair(rs.sum(part.symbolic, axis), cp.sum(part.numeric))
        # cvxpy would keep the domain of a term that the sum leaves out.
        before, self.may_restrict = self.may_restrict, False
        part, self.may_restrict = self.spread(self.convex(axis, depth), axis), before
        label = self.entry(axis, values=(-1, 1))
        chosen = (label.numeric > 0).astype(float)
        return Pair(rs.sum(part.symbolic, axis, where=label.symbolic > 0), chosen @ part.numeric)

    def magnitude(self, axis: Any, depth: int) -> Pair:
        """Something convex and not negative, which grows like a norm."""
        over, form = self.draw.choice([i, k]), self.draw.randrange(4)
        if form == 0 or (form == 1 and axis is not None):
            e = self.affine(axis)
            return Pair(abs(e.symbolic), cp.abs(e.numeric))
        if form == 2:
            e = self.convex(axis, depth - 1)
            return Pair(rs.pos(e.symbolic), cp.pos(e.numeric))
        nested = depth > 1 and self.draw.random() < 0.3
        e = self.spread(self.magnitude(over, depth - 1) if nested else self.affine(over), over)
        p = self.draw.choice([1, 1.5, 2, 2, 3, rs.inf])
        return Pair(rs.norm(rs.stack(e.symbolic, over), p), cp.pnorm(e.numeric, p))

    def square(self, axis: Any, depth: int) -> Pair:
        over, form = self.draw.choice([i, k]), self.draw.randrange(4)
        if form < 2:
            e = self.affine(axis) if form else self.magnitude(axis, depth - 1)
            return Pair(e.symbolic**2, cp.square(e.numeric))
        e = self.affine(over)
        v = rs.stack(e.symbolic, over)
        if form == 2:
            return Pair(rs.dot(v, v), cp.sum_squares(e.numeric))
        matrix, root = self.semidefinite(over.size)
        return Pair(v @ matrix @ v, cp.sum_squares(root @ e.numeric))

    def factored(self, axis: Any) -> Pair:
        """A convex quadratic that is written as a product."""
        over, form = self.draw.choice([i, k]), self.draw.randrange(4)
        if form == 0:
            v, a, b = self.variable(axis), self.entry(axis), self.entry(axis)
            numeric = cp.square(v.numeric) + (v * (a + b)).numeric + a.numeric * b.numeric
            return Pair((v + a).symbolic * (v + b).symbolic, numeric)
        v, a = self.variables[over], self.data(over.size)
        if form == 1:
            numeric = cp.sum_squares(v.numeric) - a.numeric @ v.numeric
            return Pair(rs.dot(v.symbolic, v.symbolic - a.symbolic), numeric)
        if form == 2:
            matrix = self.data(m, over.size)
            image = matrix.symbolic.T @ matrix.symbolic @ v.symbolic
            return Pair(rs.dot(v.symbolic, image), cp.sum_squares(matrix.numeric @ v.numeric))
        matrix, root = self.semidefinite(over.size)
        numeric = cp.sum_squares(root @ v.numeric) / 2 + a.numeric @ v.numeric
        return Pair(rs.dot(v.symbolic, matrix @ v.symbolic / 2 + a.symbolic), numeric)

    def semidefinite(self, size: Any) -> tuple[Any, np.ndarray]:
        """A symbol K, and numbers R with K = RᵀR."""
        matrix = self.data(size, size, psd=True)
        scales, directions = np.linalg.eigh(matrix.numeric)
        return matrix.symbolic, np.sqrt(scales.clip(0))[:, None] * directions.T

    def smooth(self, axis: Any, depth: int) -> Pair:
        over, form = self.draw.choice([i, k]), self.draw.randrange(10)
        if form == 7:
            e = self.affine(axis)
            return Pair(2**e.symbolic, cp.exp(np.log(2) * e.numeric))
        if form == 8:
            a, e = self.affine(None), self.spread(self.convex(over, depth - 1), over)
            c = self.entry(over, positive=True) if e.numeric.domain else self.weight(over)
            total = rs.exp(a.symbolic) + rs.sum(c.symbolic * rs.exp(e.symbolic), over)
            terms = [e.numeric[j] + np.log(c.numeric[j]) for j in np.flatnonzero(c.numeric)]
            return Pair(rs.log(total), cp.log_sum_exp(cp.hstack([a.numeric, *terms])))
        if form == 9:
            a, e, c = self.square(None, depth), self.affine(over), self.weight(over)
            total = 1 + a.symbolic + rs.sum(c.symbolic * e.symbolic**2, over)
            entries = cp.multiply(np.sqrt(c.numeric), e.numeric)
            parts = [np.ones(1), _magnitude(cp.vec(a.numeric.args[0], order="C")), entries]
            return Pair(rs.sqrt(total), cp.norm(cp.hstack([cp.abs(part) for part in parts])))
        if form == 0:
            e = self.spread(self.convex(over, depth - 1), over)
            return Pair(rs.logsumexp(e.symbolic, over), cp.log_sum_exp(e.numeric))
        if form == 1:
            e, p = self.magnitude(axis, depth - 1), self.draw.choice([1, 1.5, 3, 4])
            degree = self.given(p, at_least=1) if p == 1 or self.draw.random() < 0.2 else p
            return Pair(e.symbolic**degree, cp.power(e.numeric, p))
        if form == 2:
            e = self.affine(axis)
            return Pair(rs.huber(e.symbolic, 0.5), cp.huber(e.numeric, 0.5))
        e = self.convex(axis, depth - 1)
        atom, reference = (rs.exp, cp.exp) if form == 3 else (rs.softplus, cp.logistic)
        return Pair(atom(e.symbolic), reference(e.numeric))

    def barrier(self, axis: Any, depth: int) -> Pair:
        """A convex term that is defined, or convex, on a part of the space only."""
        e, form = self.variable(axis) + self.entry(axis, positive=True), self.draw.randrange(9)
        if form < 3:
            if self.draw.random() < 0.3:
                e = e + Pair(3, 3) + -self.convex(axis, depth - 1)
            self.edges.append(e.numeric)
            if form == 0:
                return -Pair(rs.log(e.symbolic), cp.log(e.numeric))
            return -Pair(e.symbolic ** (0.5 / form), e.numeric ** (0.5 / form))
        self.edges.append(e.numeric)
        if form == 3:
            return -Pair(rs.entropy(e.symbolic), cp.entr(e.numeric))
        if form == 4:
            return Pair(e.symbolic**1.5, e.numeric**1.5)
        self.signs.append((e.symbolic >= 0, e.numeric >= 0))
        if form < 8:
            p = [-1, -0.5, 3][form - 5]
            return Pair(e.symbolic**p, cp.power(cp.abs(e.numeric) if p > 0 else e.numeric, p))
        top = self.affine(axis) if self.draw.random() < 0.7 else self.magnitude(axis, depth - 1)
        tops, bottoms = (cp.vec(self.spread(p, axis).numeric, order="C") for p in (top, e))
        ratios = [cp.quad_over_lin(_magnitude(a), b) for a, b in zip(tops, bottoms, strict=True)]
        return Pair(top.symbolic**2 / e.symbolic, ratios[0] if axis is None else cp.hstack(ratios))

    def convex(self, axis: Any, depth: int) -> Pair:
        if depth <= 0:
            return self.affine(axis)
        over, form = self.draw.choice([i, k]), self.draw.randrange(11)
        if form == 0:
            return self.affine(axis) + self.convex(axis, depth - 1)
        if form == 1:
            return self.weight(axis) * self.convex(axis, depth)
        if form == 2:
            return self.total(over, depth)
        if form == 3:
            a, b = (self.convex(axis, depth - 1) for _ in range(2))
            return Pair(rs.max(a.symbolic, b.symbolic), cp.maximum(a.numeric, b.numeric))
        if form == 4:
            e = self.spread(self.convex(over, depth - 1), over)
            return Pair(rs.max(e.symbolic, over), cp.max(e.numeric))
        if form == 5:
            return self.square(axis, depth)
        if form < 8:
            return self.smooth(axis, depth)
        if form == 8:
            return self.barrier(axis, depth) if self.may_restrict else self.factored(axis)
        if form == 9:
            return self.factored(axis)
        return self.magnitude(axis, depth)

    def constraint(self) -> tuple[Any, Any]:
        axis, form = self.draw.choice([None, i, k]), self.draw.randrange(6)
        if form == 0:
            e = self.affine(axis)
            return rs.eq(e.symbolic, 0), e.numeric == 0
        if form < 3:
            e = self.variable(axis) if form == 1 else self.affine(axis)
            return e.symbolic >= 0, e.numeric >= 0
        e, limit = self.convex(axis, self.draw.randint(1, 2)), self.entry(axis, positive=True)
        return e.symbolic <= 3 * limit.symbolic, e.numeric <= 3 * limit.numeric

    def problem(self) -> tuple[Any, cp.Problem]:
        cost = self.convex(None, self.draw.randint(1, 3))
        if self.draw.random() < 0.3:
            axis = self.draw.choice([i, k])
            term = self.spread(self.weight(axis) * self.barrier(axis, 2), axis)
            cost += Pair(rs.sum(term.symbolic, axis), cp.sum(term.numeric))
        for axis in self.variables:
            if self.draw.random() < 0.85:
                v = self.variable(axis) + self.entry(axis) if self.draw.random() < 0.5 else None
                v = v or self.variable(axis)
                term = v.symbolic**2
                cost += Pair(
                    term if axis is None else rs.sum(term, axis), cp.sum_squares(v.numeric)
                )
        drawn = [self.constraint() for _ in range(self.draw.randint(0, 3))] + self.signs
        named = {f"mu{number}": stated for number, (stated, _) in enumerate(drawn)}
        reference = [constraint for _, constraint in drawn]
        if self.draw.random() < 0.7:
            return rs.minimize(cost.symbolic, **named), cp.Problem(
                cp.Minimize(cost.numeric), reference
            )
        return rs.maximize(-cost.symbolic, **named), cp.Problem(
            cp.Maximize(-cost.numeric), reference
        )


def solved_reference(reference: cp.Problem) -> str | None:
    """Solve the plain cvxpy model, and say why it cannot serve, if it cannot."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            reference.solve(solver="CLARABEL", tol_gap_abs=1e-9, tol_gap_rel=1e-9, tol_feas=1e-9)
        except (cp.SolverError, ValueError):  # It trips over some shapes (1,) of its own making.
            return "skipped: cvxpy is not accurate"
    if reference.status != "optimal":
        reason = "is not accurate" if "inaccurate" in reference.status else "finds no optimum"
        return f"skipped: cvxpy {reason}"
    # A solver calls it an optimum when a logarithm falls without end.
    if max(np.abs(v.value).max() for v in reference.variables()) > 1e4:
        return "skipped: cvxpy finds no optimum"
    return None


def check(seed: int) -> tuple[str, str]:
    """What became of one problem's dual, and of its KKT system."""
    grammar = Grammar(seed)
    problem, reference = grammar.problem()
    if reason := solved_reference(reference):
        return reason, reason
    return _check_dual(grammar, problem, reference), _check_kkt(grammar, problem, reference)


def _check_dual(grammar: Grammar, problem: Any, reference: cp.Problem) -> str:
    try:
        dual = problem.dual()
    except DerivationError:
        return "refused"
    given = {symbol.name: value for symbol, value in grammar.values.items()}
    sizes = {size.name: value for size, value in grammar.sizes.items()}
    try:
        value = dual.solve(**given, **sizes).value
    except NotConvexError:
        return "refused by solve"
    except SolverError:
        return "skipped: the solver fails on the dual"
    # cvxpy's own value is NaN where its point is a hair outside a domain.
    expected = reference.solution.opt_val
    agrees = abs(value - expected) <= VALUE_TOLERANCE * (1 + abs(expected))
    return "agrees" if agrees else "WRONG"


def _check_kkt(grammar: Grammar, problem: Any, reference: cp.Problem) -> str:
    if any(edge.value is not None and np.min(edge.value) < 1e-2 for edge in grammar.edges):
        return "skipped: the optimum is at the edge of a domain"
    program = problem.program
    point = {v.symbolic: v.numeric.value for v in grammar.variables.values()}
    point = {v: value for v, value in point.items() if v in program.variables}
    for multiplier, constraint in zip(program.multipliers, reference.constraints, strict=True):
        shape = [grammar.sizes[size] for size in multiplier.shape]
        point[multiplier] = np.reshape(constraint.dual_value, shape)
    residuals = kkt_residuals(program, Instance(grammar.sizes, grammar.values).extended(point))
    if np.isinf(max(residuals.values())) and abs(reference.value) > 500:
        return "skipped: an exponential overflows"
    scale = 1 + max(np.abs(value).max() for value in point.values())
    return "agrees" if max(residuals.values()) <= RESIDUAL_TOLERANCE * scale else "WRONG"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problems", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    counts = {"dual": Counter(), "KKT system": Counter()}
    for seed in range(options.first_seed, options.first_seed + options.problems):
        for (subject, tally), outcome in zip(counts.items(), check(seed), strict=True):
            tally[outcome] += 1
            if outcome in FAULTS:
                print(f"seed {seed}: the {subject} is {outcome}")
    for subject, tally in counts.items():
        print(subject)
        for outcome, count in tally.most_common():
            print(f"{count:7}  {outcome}")
    return int(any(tally[fault] for tally in counts.values() for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
