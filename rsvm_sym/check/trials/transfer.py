"""The test of a transfer.

Optima are seldom unique, so a transfer is never tested by comparing two solutions. The mapped point
must be feasible in the target, and cost no more than the target's optimal value.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import filterfalse
from typing import Any

import numpy as np

from rsvm_sym.check.findings import TOO_CLOSE, Failure, Held, Violated, assume
from rsvm_sym.check.problems.optima import optima
from rsvm_sym.check.problems.optimal_value import (
    NO_POINT_THAT_GOOD,
    Cost,
    as_objective,
    certified_cost,
    is_borne_out,
    least_cost,
)
from rsvm_sym.check.problems.tested_problem import TestedProblem, tested_problem
from rsvm_sym.check.trials.holds import failing_sides, shortfall, truth_of
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims.claim import Transfer
from rsvm_sym.derive.lagrangian import penalty
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import TRUE, Condition, all_of, relation
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.domain import declared_conditions, is_evident, matrix_conditions
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import eye
from rsvm_sym.language.piecewise import largest
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import NONNEGATIVE, Symbol, stand_in, symbol
from rsvm_sym.language.system import KktKey, KktKind
from rsvm_sym.numbers.elementary import failing, lowered, needs
from rsvm_sym.numbers.point import NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.solve.optimal_set.other_optima import Depth
from rsvm_sym.solve.residuals import kkt_residuals

_ALLOWANCE = symbol("_allowance", (), "data", NONNEGATIVE)
_PROXIMITY = Fraction(1, 16)
_BROKEN = 1e-6
_ATTAINED_AT_FIRST = 5


class TransferTrial(Trial):
    """The maps are defined and fit the target, and the point is feasible and optimal there."""

    can_certify = True
    _attained = 0

    def __init__(self, claim: Transfer, reference: bool) -> None:
        self._target = target = tested_problem(claim.target)
        self._data, self._point, self._multipliers = (
            {key: lowered(value) for key, value in mapping.items()}
            for mapping in (claim.data, claim.point, claim.multipliers)
        )
        maps = [*self._data.values(), *self._point.values(), *self._multipliers.values()]
        free = [c for c in target.defined if not set(c.symbols) & set(claim.data)]
        super().__init__(
            claim,
            reference,
            maps,
            premises=free,
            sources=[claim.source],
            valued=[claim.target],
            mapped=list(claim.data),
        )
        self._defined = needs(
            *claim.data.values(), *claim.point.values(), *claim.multipliers.values()
        )
        self._declared = {
            f"the declaration of {key.name}": all_of(*conditions)
            for key, value in self._data.items()
            if (conditions := declared_conditions(value, key.declaration))
        }
        self._of_matrices = {
            f"the declaration of {key.name}": lowered(all_of(*conditions))
            for key, value in self._data.items()
            if (conditions := [*filterfalse(is_evident, matrix_conditions(value, key.declaration))])
        }
        certain, known = target.certain, set(claim.point)
        self._feasible = {
            KktKey(KktKind.PRIMAL_FEASIBILITY, c): target.constraints[c.name]
            for c in certain.constraints
            if _variables(target.constraints[c.name]) <= known
        }
        self._domain = [c for c in target.domain if _variables(c) <= known]
        self._fixed = {v: stand_in(v, f"_at_{v.name}", "data") for v in certain.variables}
        self._completion = _completion(certain, {v: self._fixed[v] for v in claim.point})
        self._guess = _least_slack(certain, known)
        self._open = [c for c in target.feasibility.conditions if not _variables(c) <= known]
        self._priced = {
            c.multiplier: symbol(f"_at_{c.name}", c.multiplier.shape, "data", c.dual_cone)
            for c in certain.constraints
            if c.multiplier in claim.multipliers
        }
        self._proximal = _proximal(certain, self._fixed, self._priced) if self._priced else None
        claimed = [(c, self._multipliers.get(c.multiplier)) for c in certain.constraints]
        self._signs = {
            KktKey(KktKind.DUAL_FEASIBILITY, c): lowered(c.is_priced_by(value))
            for c, value in claimed
            if value is not None and not c.is_equality
        }
        self._idle = {
            KktKey(KktKind.IDLE, c): lowered(c.is_idle_off_its_subset(value))
            for c, value in claimed
            if value is not None and c.where != TRUE
        }
        shared = {*claim.data, *(s for p in self.programs for s in p.data)}
        if ranging := [s.name for s in claim.target.data if s not in shared and s.role == "data"]:
            self.notes = (f"Only the target has {', '.join(ranging)}, left to range freely.",)

    def conclude(self, point: Point) -> Held | Violated:
        if not truth_of(point, *self._defined):
            needed = next(c for c in self._defined if point.decides(c) == NO)
            return Violated("the map is undefined at an optimum", point, broken=(str(needed),))
        there = self._there(point)
        if found := self._unfit(point, there):
            return found
        best = None
        if not self._target.obstacle:
            best = least_cost(self._target, there)
        mapped = self._mapped_cost(there, best)
        if mapped.value == math.inf:
            found = self._violated("the mapped point is infeasible in the target", point, there)
            return replace(found, broken=("primal feasibility",), exact=mapped.exact)
        near = {v: there[v].floats() for v in self._point} | (mapped.best or {})
        best = best or least_cost(self._target, there, near=near, below=mapped)
        if best.value == mapped.value == -math.inf:
            reason = "the target is unbounded, so no point is optimal in it"
            return replace(self._violated(reason, point, there), exact=best.exact)
        if mapped.agrees_with(best) or (self._target.obstacle and best.value > mapped.value):
            self._require_attainment(there)
            held = Held(provisos=(partial(is_borne_out, self._target, there, best),))
            return self._valid_multipliers(point, there, best) or held
        if not mapped.is_clearly_above(best):
            raise Inconclusive(TOO_CLOSE)
        if self._completion and self._completion.obstacle:
            raise Inconclusive(NO_POINT_THAT_GOOD)
        program = self._target.stated
        better = "best value found" if self._target.obstacle else "optimal value"
        values = {
            "value at the mapped point": as_objective(program, mapped).plain(),
            f"{better} of the target": as_objective(program, best).plain(),
        } | {f"better {v.name}": value for v, value in best.shown(program.variables).items()}
        found = self._violated(
            "the mapped point is not optimal in the target", point, there, values
        )
        broken = self._broken(point, there, near, best) if point.rigorous else ()
        return replace(found, broken=broken, exact=mapped.exact and best.exact)

    def _require_attainment(self, there: Point) -> None:
        """A point can come within any tolerance of an infimum that no point attains.

        The test is slow, so it stops once a few instances have passed it.
        """
        if self._attained < _ATTAINED_AT_FIRST and not (there.rigorous or self._target.obstacle):
            try:
                optima(self._target, there, (), (), Depth.CENTRE)
            except Outside:
                raise Inconclusive("the target's optimal value may not be attained") from None
            self._attained += 1

    def failures(self) -> Iterator[Failure]:
        maps, defined = self._data | self._point, self._defined
        if defined:
            yield Failure("the map is undefined at an optimum", (failing(all_of(*defined)),))
        fitting = [*self._declared.values(), *(c.subs(maps) for c in self._feasible.values())]
        if fitting:
            yield Failure("the mapped point does not fit", (*defined, failing(all_of(*fitting))))
        if self._completion is None:
            target = self._target
            rival = {v: stand_in(v, f"_rival_{v.name}", "variable") for v in self._point}
            better = [*target.domain, *target.constraints.values()]
            better = [condition.subs(self._data | rival) for condition in better]
            better.append(target.cost.subs(self._data | rival) < target.cost.subs(maps))
            yield Failure("the mapped point is not optimal in the target", (*defined, *better))

    def may_mend(self, found: Violated) -> bool:
        """Whether other data could help. They cannot if a constraint without them is broken."""
        keys = (key for key in found.broken if isinstance(key, KktKey))
        names = {key.owner.name for key in keys if key.kind is KktKind.PRIMAL_FEASIBILITY}
        broken = [c for key, c in self._feasible.items() if key.owner.name in names]
        return all(set(condition.symbols) & set(self._data) for condition in broken)

    def _there(self, point: Point) -> Point:
        """The point in the target's terms."""
        maps = self._data | self._point
        maps |= {self._fixed[v]: value for v, value in self._point.items()}
        maps |= {price: self._multipliers[key] for key, price in self._priced.items()}
        return point.updated({key: point[value] for key, value in maps.items()})

    def _unfit(self, point: Point, there: Point) -> Violated | None:
        checks: tuple[tuple[Point, Mapping[Any, Condition], str], ...] = (
            (point, self._declared, "the mapped data break a declaration of the target"),
            (point, self._of_matrices, "the mapped data break a declaration of the target"),
            (there, self._defined_there, "the target is undefined there"),
            (there, self._feasible, "the mapped point is infeasible in the target"),
            (point, self._signs, "a claimed multiplier is negative"),
            (point, self._idle, "a claimed multiplier is not 0 off its constraint's subset"),
        )
        for at, named, reason in checks:
            # An optimum meets its active constraints only to within its error.
            if point.rigorous and at.decides(*named.values()) != NO:
                at = at.snapping()
                if at.decides(*named.values()) == NO:
                    raise Inconclusive(TOO_CLOSE)
            if not truth_of(at, *named.values()):
                broken = {name: c for name, c in named.items() if at.decides(c) == NO}
                values = failing_sides(at, broken.values()) if point.rigorous else {}
                return replace(self._violated(reason, point, there, values), broken=tuple(broken))
        return None

    @property
    def _defined_there(self) -> dict[str, Any]:
        conditions = (*self._target.defined, *self._domain)
        return {f"the target's domain ({k})": c for k, c in enumerate(conditions, 1)}

    def _violated(
        self, reason: str, point: Point, there: Point, values: Mapping[str, Any] | None = None
    ) -> Violated:
        maps = [*self._data, *self._point] if point.rigorous else []
        shown = {f"mapped {key.name}": there[key].plain() for key in maps}
        return Violated(reason, point, {**(values or {}), **shown})

    def _mapped_cost(self, there: Point, best: Cost | None) -> Cost:
        if self._completion is None:
            return Cost.of(there[self._target.cost])
        if self._guess and best and not there.rigorous:
            # Any feasible completion that is good enough saves a solve.
            guessed = there.updated({v: there[value] for v, value in self._guess.items()})
            cost = Cost.of(guessed[self._target.cost])
            if cost.agrees_with(best) and guessed.decides(*self._open) == YES:
                return cost
        return least_cost(self._completion, self._allowing(there))

    def _allowing(self, there: Point, least: float = 0.0) -> Point:
        """The point with as much give in the completion's constraints as its error calls for."""
        assert self._completion is not None
        there = there.updated({_ALLOWANCE: there.numbers.ball(0)})
        balls = [b for b in self._completion.inputs(there).values() if not b.is_exact]
        errors = [np.max(b.errors(), where=np.isfinite(b.floats()), initial=0) for b in balls]
        allowance = 10 * max(errors) + 1e-11 if errors else 0.0
        return there.updated({_ALLOWANCE: there.numbers.ball(max(allowance, least))})

    def _valid_multipliers(self, point: Point, there: Point, best: Cost) -> Violated | None:
        if self._proximal is None:
            return None
        if self._proximal.obstacle or self._target.obstacle:
            raise Inconclusive("multipliers cannot be checked in a problem that is not convex")
        dual = least_cost(self._proximal, self._centred(there, best))
        if dual.agrees_with(best):
            return None
        if not best.is_clearly_above(dual):
            raise Inconclusive(TOO_CLOSE)
        values = {"least cost": best.plain(), "a lower value of the Lagrangian": dual.plain()}
        values |= {f"claimed {k.name}": point[v].plain() for k, v in self._multipliers.items()}
        found = self._violated("the multipliers are not valid in the target", point, there, values)
        near = (best.best or {}) | {v: there[v].floats() for v in self._point}
        broken = self._broken(point, there, near, best) if point.rigorous else ()
        return replace(found, broken=broken, exact=dual.exact and best.exact)

    def _centred(self, there: Point, best: Cost) -> Point:
        """The proximal term's centre must be optimal, as the solver's own answer is."""
        if best.best is None:
            raise Inconclusive("no optimum of the target is at hand")
        error = 0 if best.exact and not best.error else 1e-12
        return there.updated(
            {centre: there.numbers.ball(best.best[v], error) for v, centre in self._fixed.items()}
        )

    def _broken(self, point: Point, there: Point, near: Any, best: Cost) -> tuple[KktKey, ...]:
        """The fewest KKT conditions that break, with the source's or the target's multipliers."""
        program = self._target.certain
        own = {m: (best.best or {}).get(m) for m in program.multipliers}
        carried = {
            m: point[s].floats()
            for m in program.multipliers
            for s in point.balls
            if s.role == "optimal" and (s.name, s.shape) == (m.name, m.shape)
        }
        claimed = {key: point[value].floats() for key, value in self._multipliers.items()}
        options = []
        for multipliers in (own | carried | claimed, own | claimed):
            values = {v: near.get(v) for v in program.variables} | multipliers
            if all(value is not None for value in values.values()):
                floats = {s: np.asarray(value, dtype=float) for s, value in values.items()}
                with suppress(Error):
                    sizes = kkt_residuals(
                        self._target.program, self._target.floats(there).extended(floats)
                    )
                    floor = max(_BROKEN, 1e-3 * max(sizes.values()))
                    # A valid subgradient always exists. The search only spreads the miss over it.
                    keys = (key for key in sizes if not key.defines_subgradient)
                    options.append(tuple(key for key in keys if sizes[key] > floor))
        return min(filter(None, options), key=len, default=())

    def gap(self, point: Point) -> float:
        assume(point, *self._defined, *self._declared.values())
        there = self._there(point)
        assume(there.in_floats(), *self._target.defined, *self._domain)
        best = certified_cost(self._target, there)
        gaps = [shortfall(there, condition) for condition in self._feasible.values()]
        gaps += [shortfall(point, condition) for condition in self._signs.values()]
        if self._completion is None:
            mapped = Cost.of(there[self._target.cost], centre_only=True)
        else:
            is_sharp = all(ball.is_exact for ball in there.balls.values())
            gaps.append(0.0 if is_sharp else 2.0**-30)
            give = there.updated({_ALLOWANCE: there.numbers.ball(gaps[-1])})
            mapped = certified_cost(self._completion, give)
        if self._proximal is not None:
            if self._proximal.obstacle:
                raise Outside
            dual = certified_cost(self._proximal, self._centred(there, best))
            gaps.append(dual.relative_distance(best))
        return max([mapped.relative_distance(best), *gaps])


def _variables(node: Any) -> set[Symbol]:
    return {s for s in node.symbols if s.role == "variable"}


def _completion(program: Program, fixed: Mapping[Symbol, Symbol]) -> TestedProblem | None:
    """The problem in the variables that the point leaves out, with some give in each constraint."""
    if len(fixed) == len(program.variables):
        return None
    families = []
    for family in program.constraints:
        excess = family.excess.subs(fixed)
        if not _variables(excess):
            continue
        if family.cone == "psd":
            give = _ALLOWANCE * eye(excess.shape[0])
            families.append(constraint(f"_{family.name}", relation("<<", excess, give)))
            continue
        sides = [excess, -excess] if family.is_equality else [excess]
        for number, side in enumerate(sides):
            families.append(constraint(f"_{family.name}_{number}", side <= _ALLOWANCE))
    return tested_problem(Program("minimize", program.cost.subs(fixed), tuple(families)))


def _least_slack(program: Program, known: set[Symbol]) -> dict[Symbol, Expression]:
    """A guess for one left-out variable: what the constraints of its shape lack without it."""
    left_out = [v for v in program.variables if v not in known]
    if len(left_out) != 1:
        return {}
    (slack,) = left_out
    lacks = [
        stack(c.excess.subs({slack: 0}), *c.indices)
        for c in program.constraints
        if slack in c.excess.symbols
    ]
    fitting = [lack for lack in lacks if lack.shape == slack.shape]
    return {slack: lowered(largest(*fitting))} if fitting else {}


def _proximal(program: Program, centres: Mapping[Symbol, Symbol], prices: Any) -> TestedProblem:
    """The Lagrangian in the claimed multipliers plus c‖v − v*‖², under the other constraints.

    Its minimum is the optimal value exactly when the multipliers are valid. Unlike the dual
    function it is finite, and moves little when the multipliers do.
    """
    priced = [
        penalty(c, prices[c.multiplier]) for c in program.constraints if c.multiplier in prices
    ]
    squares = [(variable - centre) ** 2 for variable, centre in centres.items()]
    distance = add(*(sum_over(square) if square.shape else square for square in squares))
    others = tuple(c for c in program.constraints if c.multiplier not in prices)
    return tested_problem(
        Program("minimize", add(program.cost, *priced, _PROXIMITY * distance), others)
    )
