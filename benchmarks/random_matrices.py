"""Draw random problems with matrices, cones, shifts, subsets and labels, and check them in cvxpy.

The grammar extends that of random_duals.py. Both ways of solving and the dual must have the value
of the plain cvxpy model. The KKT system must hold at our solutions and at cvxpy's.

    python -m benchmarks.random_matrices --problems 300
"""

import argparse
import sys
import warnings
from collections import Counter
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

import rsvm_sym as rs
from benchmarks.random_duals import (
    FAULTS,
    RESIDUAL_TOLERANCE,
    VALUE_TOLERANCE,
    Grammar,
    Pair,
    i,
    k,
    m,
    n,
    solved_reference,
)
from rsvm_sym.errors import DerivationError, NotConvexError, SolverError
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.lowering.template import PATIENCE
from rsvm_sym.solve.residuals import kkt_residuals

j, l = rs.index("j", n - 1), rs.index("l", n)
SPECTRAL = [
    (rs.lambda_max, cp.lambda_max),
    (lambda A: rs.norm(A, "nuc"), cp.normNuc),
    (lambda A: rs.norm(A, "spectral"), cp.sigma_max),
    (lambda A: rs.norm(A, "fro"), lambda A: cp.norm(A, "fro")),
]


class Limit(NamedTuple):
    """A family of constraints, twice. The list for cvxpy has its `members` only."""

    symbolic: Any
    numeric: list[Any]
    members: Any = ...


def _summed(entries: Any) -> Any:
    """cvxpy has no empty array, so a range that may be empty is a list."""
    return sum(entries, cp.Constant(0))


def _at_most_zero(stated: Any, entries: list[Any], members: Any = ...) -> Limit:
    return Limit(stated, [entry <= 0 for entry in entries], members)


class MatrixGrammar(Grammar):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.may_restrict = False
        self.rows, self.side = self.sizes[m], self.sizes[n]
        square = (self.side, self.side)
        self.X, self.Y = (
            Pair(rs.variable(name, n, n, **{kind: True}), cp.Variable(square, symmetric=True))
            for name, kind in (("X", "symmetric"), ("Y", "psd"))
        )
        self.B = Pair(rs.variable("B", m, n), cp.Variable((self.rows, self.side)))
        self.v = Pair(rs.variable("v", m, nonneg=True), cp.Variable(self.rows))
        self.long = Pair(rs.variable("s", m + n), cp.Variable(self.rows + self.side))
        self.unknowns = [*self.variables.values(), self.X, self.Y, self.B, self.v, self.long]
        self.label = Pair(rs.labels("y", m, n), self.generator.integers(self.side, size=self.rows))
        self.values[self.label.symbolic] = self.label.numeric.astype(float)

    def symmetric_data(self, *stack: Any) -> Pair:
        value = self.generator.normal(size=[self.sizes[s] for s in (*stack, n, n)]).round(1)
        value = value + value.swapaxes(-1, -2)
        return Pair(self.given(value, *stack, n, n, symmetric=True), value)

    def identity(self, times: Pair) -> Pair:
        return Pair(times.symbolic * rs.eye(n), times.numeric * np.eye(self.side))

    def symmetric(self) -> Pair:
        """An affine symmetric matrix of side n."""
        X, form = self.draw.choice([self.X, self.Y]), self.draw.randrange(10)
        if form == 0:
            F, z = self.symmetric_data(m), self.variables[i]
            terms = (z.numeric[row] * F.numeric[row] for row in range(self.rows))
            return Pair(rs.sum(z.symbolic[i] * F.symbolic[i], i), _summed(terms))
        if form == 1:
            w = self.vector()
            return Pair(rs.diag(w.symbolic), cp.diag(w.numeric))
        if form == 2:
            return self.symmetric() + self.identity(self.affine(None))
        if form == 3:
            A = self.data(n, n)
            return Pair(A.symbolic.T @ X.symbolic @ A.symbolic, A.numeric.T @ X.numeric @ A.numeric)
        if form == 4:
            A, B = self.data(m, n), self.rectangle()
            return Pair(*(a.T @ b + b.T @ a for a, b in zip(A, B, strict=True)))
        if form == 5:
            return -self.symmetric() + self.symmetric_data()
        if form == 6:
            b = self.variables[None]
            return X + Pair(b.symbolic * rs.ones(n, n), b.numeric * np.ones(X.numeric.shape))
        return X

    def rectangle(self) -> Pair:
        """An affine matrix of shape (m, n)."""
        A, form = self.data(m, n), self.draw.randrange(5)
        if form == 0:
            return Pair(*(a @ x for a, x in zip(A, self.symmetric(), strict=True)))
        if form == 1:
            a, w = self.data(m), self.variables[k]
            return A + Pair(rs.outer(a.symbolic, w.symbolic), cp.outer(a.numeric, w.numeric))
        return self.B if form == 2 else self.B + A

    def vector(self) -> Pair:
        """An affine vector of length n."""
        form, w = self.draw.randrange(9), self.variables[k]
        if form == 5:
            return Pair(self.long.symbolic[m:], self.long.numeric[self.rows :])
        if form == 6:
            return Pair(rs.stack(w.symbolic[n - 1 - l], l), w.numeric[::-1])
        if form == 7:
            (B, C), (a, b) = self.rectangle(), self.data(m)
            return Pair(B.T @ rs.sign(a), C.T @ np.sign(b))
        if form == 0:
            X = self.draw.choice([self.X, self.Y])
            return Pair(rs.diag(X.symbolic), X.numeric[range(self.side), range(self.side)])
        if form == 1:
            return Pair(*(X @ a for X, a in zip(self.symmetric(), self.data(n), strict=True)))
        if form == 2:
            return Pair(*(B[-1] for B in self.B))
        return w + self.data(n) if form == 3 else w

    def bordered(self) -> Pair:
        """An affine symmetric matrix of side n, n + 1 or m + n, which is definite somewhere."""
        corner, form = self.symmetric() + self.identity(Pair(3, 3)), self.draw.randrange(4)
        if form == 0:
            w, t = self.vector(), self.affine(None) + Pair(3, 3)
            column, last = (cp.reshape(part.numeric, (-1, 1), order="C") for part in (w, t))
            whole = rs.block([[corner.symbolic, w.symbolic], [w.symbolic.T, t.symbolic]])
            return Pair(whole, cp.bmat([[corner.numeric, column], [column.T, last]]))
        if form == 1:
            (B, C), first = self.rectangle(), 4 * np.eye(self.rows)
            whole = rs.block([[4 * rs.eye(m), B], [B.T, corner.symbolic]])
            return Pair(whole, cp.bmat([[first, C], [C.T, corner.numeric]]))
        if form == 2 and self.draw.random() < 0.5:
            other, gap = (
                self.symmetric() + self.identity(Pair(2, 2)),
                np.zeros(corner.numeric.shape),
            )
            whole = rs.block([[corner.symbolic, 0], [0, other.symbolic]])
            return Pair(whole, cp.bmat([[corner.numeric, gap], [gap, other.numeric]]))
        return corner

    def family(self) -> tuple[Any, list[Any]]:
        """An affine symmetric matrix for each i."""
        (F, G), (X, Y), (z, u) = self.symmetric_data(m), self.symmetric(), self.variables[i]
        each = [G[row] + Y + u[row] * np.eye(self.side) for row in range(self.rows)]
        return F[i] + X + z[i] * rs.eye(n), each

    def affine(self, axis: Any) -> Pair:
        form, y = self.draw.randrange(12), self.label
        if form > 5:
            return super().affine(axis)
        if axis == k:
            w = self.vector()
            return Pair(w.symbolic[k], w.numeric)
        if axis == i:
            if form == 0:
                return Pair(self.v.symbolic[i], self.v.numeric)
            if form < 3:
                w = self.vector()
                return Pair(w.symbolic[y.symbolic[i]], w.numeric[y.numeric])
            if form == 3:
                B = self.rectangle()
                return Pair(B.symbolic[i, y.symbolic[i]], B.numeric[range(self.rows), y.numeric])
            F, X = self.symmetric_data(m), self.symmetric()
            traces = cp.hstack([cp.trace(each @ X.numeric) for each in F.numeric])
            return Pair(rs.trace(F.symbolic[i] @ X.symbolic), traces)
        if form == 0:
            X = self.draw.choice([self.symmetric, self.bordered])()
            return Pair(rs.trace(X.symbolic), cp.trace(X.numeric))
        if form < 3:
            A, X = self.data((m, n)[form - 1], n), (self.rectangle, self.symmetric)[form - 1]()
            return Pair(rs.inner(A.symbolic, X.symbolic), cp.trace(A.numeric.T @ X.numeric))
        if form == 3:
            return Pair(*(w[-1] - 2 * w[0] for w in self.vector()))
        if form == 4:
            return Pair(*(X[0, -1] for X in self.draw.choice([self.symmetric, self.bordered])()))
        a, w = self.data(n), self.vector()
        terms = (a.numeric[t] * w.numeric[t + 1] for t in range(self.side - 1))
        return Pair(rs.dot(a.symbolic[:-1], w.symbolic[1:]), _summed(terms))

    def steps(self) -> tuple[Any, list[Any]]:
        """The differences of neighbours, by slices or by a shifted index."""
        w, numeric = self.vector()
        whole = w[1:] - w[:-1] if self.draw.random() < 0.5 else rs.stack(w[j + 1] - w[j], j)
        return whole, [numeric[t + 1] - numeric[t] for t in range(self.side - 1)]

    def convex(self, axis: Any, depth: int) -> Pair:
        form = self.draw.randrange(12)
        if depth <= 0 or form > 8 or (axis is not None and form > 3):
            return super().convex(axis, depth)
        if axis == i and form < 2:
            (X, each), (ours, theirs) = self.family(), self.draw.choice(SPECTRAL)
            return Pair(ours(X), cp.hstack([*map(theirs, each)]))
        if form < 2:
            X = self.bordered()
            if form:
                return Pair(rs.lambda_max(X.symbolic), cp.lambda_max(X.numeric))
            return -Pair(rs.lambda_min(X.symbolic), cp.lambda_min(X.numeric))
        if form < 5:
            A, kind = self.draw.choice([self.rectangle, self.symmetric])(), form - 2
            ours, theirs = ("nuc", "spectral", "fro")[kind], ("nuc", 2, "fro")[kind]
            return Pair(rs.norm(A.symbolic, ours), cp.norm(A.numeric, theirs))
        if form == 5:
            X = self.draw.choice([self.rectangle, self.symmetric])()
            if self.draw.random() < 0.5:
                steps = (
                    cp.abs(X.numeric[:, t + 1] - X.numeric[:, t]) for t in range(self.side - 1)
                )
                whole = X.symbolic[:, 1:] - X.symbolic[:, :-1]
                return Pair(rs.sum(abs(whole)), _summed(map(cp.sum, steps)))
            return Pair(rs.sum(abs(X.symbolic)), cp.sum(cp.abs(X.numeric)))
        if form == 6:
            P, w = self.data(n, n, psd=True).numeric + np.eye(self.side), self.vector()
            image = rs.inv(self.given(P, n, n, pd=True)) @ w.symbolic
            return Pair(rs.dot(w.symbolic, image), cp.quad_form(w.numeric, np.linalg.inv(P)))
        steps, entries = self.steps()
        if form == 7:
            p = self.draw.choice([1, 2, rs.inf])
            return Pair(rs.norm(steps, p), cp.norm(cp.hstack([cp.Constant(0), *entries]), p))
        ours, theirs = self.draw.choice([(abs, cp.abs), (rs.pos, cp.pos), (rs.exp, cp.exp)])
        return Pair(rs.sum(ours(steps[j]), j), _summed(map(theirs, entries)))

    def limit(self) -> Limit:
        form, y = self.draw.randrange(10), self.label
        if form < 2:
            X = self.bordered()
            return Limit(X.symbolic >> 0 if form else -X.symbolic << 0, [X.numeric >> 0])
        if form == 2:
            X, top = self.symmetric(), self.symmetric_data() + self.identity(Pair(2, 2))
            return Limit(X.symbolic << top.symbolic, [X.numeric << top.numeric])
        if form == 3:
            steps, entries = self.steps()
            return _at_most_zero(steps[j] <= -0.25, [e + 0.25 for e in entries])
        if form == 4:
            e, side = self.spread(self.convex(i, 1), i), self.entry(i, values=(-1, 1))
            stated = rs.forall(e.symbolic + side.symbolic <= 3, i, where=side.symbolic > 0)
            members = side.numeric > 0
            return _at_most_zero(stated, [e.numeric[t] - 2 for t in members.nonzero()[0]], members)
        if form == 5:
            (B, C), (v, u), own = self.B, self.v, y.symbolic[i]
            stated = rs.forall(B[i, k] - B[i, own] + 1 <= v[i], k, where=rs.ne(k, own))
            members = y.numeric[:, None] != np.arange(self.side)
            entries = [C[r, c] - C[r, y.numeric[r]] + 1 - u[r] for r, c in np.argwhere(members)]
            return _at_most_zero(stated, entries, members)
        if form == 6:
            X, A = self.draw.choice([self.X, self.Y]), self.data(n, n)
            return Limit(X.symbolic >= A.symbolic - 1, [X.numeric >= A.numeric - 1])
        if form == 7:
            (X, each), side = self.family(), self.entry(i, values=(-1, 1))
            members = side.numeric > 0
            stated = rs.forall(X >> 0, i, where=side.symbolic > 0)
            return Limit(stated, [each[row] >> 0 for row in np.flatnonzero(members)], members)
        stated, numeric = self.constraint()
        return Limit(stated, [numeric])

    def stated(self) -> tuple[Any, cp.Problem, dict[str, Limit]]:
        cost = self.convex(None, self.draw.randint(1, 2)) + self.affine(None) + self.variable(None)
        if self.draw.random() < 0.25:
            X = self.bordered()
            weight = self.draw.choice([Pair(1, 1), self.entry(None, positive=True)])
            cost += weight * -Pair(rs.logdet(X.symbolic), cp.log_det(X.numeric))
        limits = {f"mu{number}": self.limit() for number in range(self.draw.randint(0, 3))}
        named = {name: limit.symbolic for name, limit in limits.items()}
        used = {s for part in (cost.symbolic, *named.values()) for s in part.symbols}
        for x, numeric in (pair for pair in self.unknowns if pair.symbolic in used):
            if self.draw.random() < 0.97:
                square = rs.norm(x, "fro") ** 2 if len(x.shape) == 2 else rs.inner(x, x)
                cost += Pair(square, cp.sum_squares(numeric))
        for name, pair, numeric in (
            ("Y_psd", self.Y, self.Y.numeric >> 0),
            ("v_nonneg", self.v, self.v.numeric >= 0),
        ):
            limits |= {name: Limit(None, [numeric])} if pair.symbolic in used else {}
        constraints = [each for limit in limits.values() for each in limit.numeric]
        if self.draw.random() < 0.7:
            problem, objective = rs.minimize(cost.symbolic, **named), cp.Minimize(cost.numeric)
        else:
            problem, objective = rs.maximize(-cost.symbolic, **named), cp.Maximize(-cost.numeric)
        return problem, cp.Problem(objective, constraints), limits


def check(seed: int) -> dict[str, str]:
    """What became of each way to one problem's value, and of its KKT system at each solution."""
    grammar = MatrixGrammar(seed)
    problem, reference, limits = grammar.stated()
    program, reason = problem.program, solved_reference(reference)
    data = {s.name: value for s, value in grammar.values.items() if s in program.data}
    data |= {size.name: value for size, value in grammar.sizes.items() if size in program.sizes}
    if reference.status in ("infeasible", "unbounded"):
        return {"status": _outcome(lambda: problem.solve(**data).status == reference.status)}
    if reason:
        return {"reference": reason}
    expected = reference.solution.opt_val
    point = {x: numeric.value for x, numeric in grammar.unknowns if x in program.variables}
    instance = Instance(grammar.sizes, grammar.values)
    point = {x: np.zeros(instance.shape(x.shape)) if at is None else at for x, at in point.items()}
    for multiplier in program.multipliers:
        point[multiplier] = prices = np.zeros(instance.shape(multiplier.shape))
        _, numeric, members = limits[multiplier.name]
        prices[members] = np.reshape([c.dual_value for c in numeric], prices[members].shape)
    scale = 1 + max(np.abs(value).max(initial=0) for value in point.values())

    def has_the_value(value: float) -> bool:
        return abs(value - expected) <= VALUE_TOLERANCE * (1 + abs(expected))

    def is_small(residuals: dict[Any, float]) -> bool:
        return max(residuals.values()) <= RESIDUAL_TOLERANCE * scale

    named = problem.using("CLARABEL")
    trials = {
        # The last of these comes from a compiled template.
        "solve": lambda: all(has_the_value(problem.solve(**data).value) for _ in range(PATIENCE)),
        "using": lambda: has_the_value(named.solve(**data).value),
        "to_cvxpy": lambda: has_the_value(problem.to_cvxpy(**data).solve("CLARABEL")),
        "dual": lambda: has_the_value(problem.dual().solve(**data).value),
        "KKT at solve": lambda: is_small(problem.solve(**data).residuals),
        "KKT at using": lambda: is_small(named.solve(**data).residuals),
        "KKT at cvxpy's": lambda: is_small(kkt_residuals(program, instance.extended(point))),
    }
    return {subject: _outcome(trial) for subject, trial in trials.items()}


def _outcome(trial: Any) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            return "agrees" if trial() else "WRONG"
    except DerivationError:
        return "refused"
    except NotConvexError:
        return "refused by solve"
    except (SolverError, cp.SolverError):
        return "skipped: the solver fails"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problems", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    counts = Counter[tuple[str, str]]()
    for seed in range(options.first_seed, options.first_seed + options.problems):
        for subject, outcome in check(seed).items():
            counts[subject, outcome] += 1
            if outcome in FAULTS:
                print(f"seed {seed}: {subject} is {outcome}")
    for (subject, outcome), count in sorted(counts.items()):
        print(f"{count:7}  {subject}: {outcome}")
    return int(any(outcome in FAULTS for _, outcome in counts))


if __name__ == "__main__":
    sys.exit(main())
