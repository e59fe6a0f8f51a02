"""A problem made ready for testing, and its data at a point."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rsvm_sym.atoms.entropy import entropy
from rsvm_sym.atoms.log import log
from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.calculus.terms import is_affine
from rsvm_sym.check.problems.overlap import require_overlap
from rsvm_sym.derive.counterpart import counterpart, set_conditions, uncertain_symbols
from rsvm_sym.errors import NotConvexError
from rsvm_sym.language.assumptions import may_touch
from rsvm_sym.language.atoms import Apply
from rsvm_sym.language.conditions import TRUE, Condition, Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.linear import Reduction
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.program import Program
from rsvm_sym.language.signs import is_nonneg, is_nonzero
from rsvm_sym.language.symbols import Declaration, Symbol, symbol
from rsvm_sym.numbers.balls import Ball
from rsvm_sym.numbers.elementary import lowered, needs, residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Equations, nearest_fractions
from rsvm_sym.numbers.matrix_functions import mirrored
from rsvm_sym.numbers.point import NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive
from rsvm_sym.solve.prepared_problem import prepared

_NOISIEST_DATA = 1e-3


class TestedProblem:
    """`program` is solved in place of `stated`, whose counterpart is `certain`.

    `defined` is what its data must meet, and `domain` what its variables must.

    A choice that depends on another problem's optimum is lifted out as data, so that it is made
    with error bounds, and not by the solver's plain arithmetic.
    """

    def __init__(self, stated: Program) -> None:
        self.stated = stated
        self._lifted: dict[Expression, Symbol] = {}
        self.certain = certain = counterpart(stated)
        self.program = stated.transformed(self._lift)
        self.cost = lowered(certain.cost)
        self.constraints = {c.name: lowered(c.relation) for c in certain.constraints}
        conditions = distinct((*map(lowered, set_conditions(stated)), *needs(*certain.parts)))
        self.defined = tuple(c for c in conditions if not _mentions_variables(c))
        self.domain = tuple(c for c in conditions if _mentions_variables(c))
        self.closed_domain = tuple(filter(_is_closed, self.domain))
        self.open_domain = tuple(c for c in self.domain if not _is_closed(c))
        self.obstacle = obstacle_in(self.program)
        sources = {data: lowered(formula) for formula, data in self._lifted.items()}
        self.may_touch = [d for d in uncertain_symbols(self.program) if may_touch(d.args[0])]
        self._sources = {data: sources.get(data, data) for data in self.program.data}

    def _lift(self, node: Node) -> Any:
        jumps = isinstance(node, Cases) or (isinstance(node, Reduction) and node.where != TRUE)
        roles = {s.role for s in node.symbols}
        if "optimal" not in roles or isinstance(node, Symbol):
            return node
        if not jumps or roles & {"variable", "uncertain"}:
            return node.map(self._lift)
        assert isinstance(node, Expression)
        whole = stack(node, *node.free_indices)
        sign = Declaration(Fraction(0), is_nonzero(node)) if is_nonneg(node) else None
        fresh = symbol(f"_choice_{len(self._lifted)}", whole.shape, "data", sign)
        return self._lifted.setdefault(whole, fresh)[node.free_indices]

    @cached_property
    def feasibility(self) -> Equations:
        return Equations((*self.constraints.values(), *self.domain), self.certain.variables)

    @cached_property
    def has_linear_constraints(self) -> bool:
        """Whether all constraints, and the conditions of the domain, are linear."""
        parts = (part for c in self.feasibility.conditions for part in residuals(c))
        return all(is_affine(part.value, self.certain.variables) for part in parts)

    @cached_property
    def may_mean_entropy(self) -> bool:
        """Whether it writes t·log t, which most authors take to be 0 at t = 0."""
        written = {part for node in self.program.parts for part in node.walk()}
        has_log = any(isinstance(part, Apply) and part.atom is log for part in written)
        return has_log and any(f.atom is entropy for f in prepared(self.program).problem.functions)

    def at(self, point: Point, balls: Mapping[Symbol, Ball]) -> Point:
        """The point with a solver's variables, once they meet the constraints as written.

        On an open edge of the domain the constraints may have no value, so nothing is asked.
        """
        there = point.updated({v: balls[v] for v in self.certain.variables})
        is_inside = there.decides(*self.open_domain) == YES
        if is_inside and there.decides(*self.closed_domain, *self.constraints.values()) == NO:
            raise Inconclusive("the solver's point breaks a constraint as it was written")
        return there

    def inputs(self, point: Point) -> dict[Symbol, Ball]:
        found = {data: point[source] for data, source in self._sources.items()}
        for delta in self.may_touch:
            values = {s: _declared(_snapped(ball), s.declaration) for s, ball in found.items()}
            require_overlap(delta, Instance(dict(point.sizes), values))
        return found

    def noise(self, point: Point) -> float:
        """The largest relative error in the data."""
        noise = max((ball.noise for ball in self.inputs(point).values()), default=0.0)
        if not noise <= _NOISIEST_DATA:
            raise Inconclusive("a problem's data are lost in the solver's error")
        return noise

    def floats(self, point: Point, jolt: np.random.Generator | None = None) -> Instance:
        """The data, at the centres of their balls or, with `jolt`, at random corners."""
        values = {}
        for data, ball in self.inputs(point).items():
            if jolt is None or data.declaration.psd:
                value = _snapped(ball)
            else:
                value = ball.floats() + ball.errors() * jolt.choice([-1, 1], ball.centre.shape[1:])
            value = _declared(value, data.declaration)
            values[data] = mirrored(value) if data.declaration.is_symmetric else value
        return Instance(dict(point.sizes), values)

    def exact(self, point: Point) -> Instance | None:
        """The data at a rigorous point, if they are rational."""
        inputs = self.inputs(point)
        if not all(ball.is_exact for ball in inputs.values()):
            return None
        return Instance(dict(point.sizes), {s: ball.fractions() for s, ball in inputs.items()})

    def rounded(self, point: Point) -> Instance:
        """The data at a rigorous point, rounded to 12 digits where they are not rational."""
        values = {
            data: ball.fractions()
            if ball.is_exact or data.may_be_infinite
            else nearest_fractions(_declared(_snapped(ball), data.declaration), 10**12)
            for data, ball in self.inputs(point).items()
        }
        return Instance(dict(point.sizes), values)


def _is_closed(condition: Condition) -> bool:
    """Whether the variables may lie on its edge. What data alone decide has no edge."""
    parts = (part for part in condition.walk() if isinstance(part, Relation))
    return all(p.operator in (">=", "<=", "==") for p in parts if _mentions_variables(p))


def obstacle_in(program: Program) -> str | None:
    try:
        prepared(program)
    except NotConvexError:
        return convexity_obstacle(program) or "it is not shown to be convex"
    return None


def _snapped(ball: Ball) -> Any:
    value = ball.floats()
    return np.where(abs(value) <= ball.errors(), 0.0, value)


def _declared(value: Any, declaration: Declaration) -> Any:
    """The value without the noise that would take it past its bound."""
    for sign, bound in declaration.limits:
        value = (np.maximum if ">" in sign else np.minimum)(value, float(bound))
    return np.asarray(value)


def _mentions_variables(condition: Condition) -> bool:
    return any(s.role == "variable" for s in condition.symbols)


@lru_cache(maxsize=512)
def tested_problem(program: Program) -> TestedProblem:
    return TestedProblem(program)
