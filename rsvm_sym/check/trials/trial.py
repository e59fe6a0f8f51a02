"""What the tests of all kinds of claim share: premises, and a visit to each optimum."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from rsvm_sym.check.audit import Audit
from rsvm_sym.check.findings import TOO_LARGE, Failure, Finding, Held, Vacuous, Violated, assume
from rsvm_sym.check.instances.pins import Pin, pins_in
from rsvm_sym.check.instances.space import Space
from rsvm_sym.check.problems.optima import FAR, Candidate, at_zero, certified_optimum, optima
from rsvm_sym.check.problems.stability import ONLY_NEARLY_SOLVED, is_near_a_solution
from rsvm_sym.check.problems.tested_problem import obstacle_in, tested_problem
from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.statement import formulas_of
from rsvm_sym.errors import CertificateError, DataError, SolverError
from rsvm_sym.language.atoms import atoms_in_floats
from rsvm_sym.language.conditions import Condition, eq
from rsvm_sym.language.domain import declared_conditions
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Optimal, Program, UniqueOptimum, programs_in
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.numbers.elementary import lowered, needs, residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.solve.optimal_set.other_optima import Depth

SOLVER_FAILED = "the solver failed"
LOCAL_PREMISE = "it fails at a local optimum, which may not be a global one"


class Trial:
    """The test of one claim on one instance at a time. A subclass supplies `conclude`.

    `nodes` are the lowered parts of the conclusion, and `premises` add to the claim's `given`.
    The `valued` problems are solved by the subclass, which sets their `mapped` data itself.
    Instances are steered towards `aims`, but need not meet them.
    """

    notes: tuple[str, ...] = ()
    can_certify = False
    shrink_budget = 150
    depth = Depth.WIDE
    # Whether the drawn variables are only where a search for a solution starts.
    searches = False
    # The premise of each implication in the conclusion, under the kind that it gives an instance.
    implied_by: Mapping[str, Condition] = MappingProxyType({})
    # Whether each `Held` reports its slack.
    tracks_slack = False
    # Whether the conclusion says that numbers differ, which a solver's error alone can make true.
    is_strict = False
    # Where the conclusion was last judged, with the optima there.
    last_point: Point

    def __init__(
        self,
        claim: Claim,
        reference: bool,
        nodes: Sequence[Node],
        *,
        premises: Sequence[Condition] = (),
        aims: Sequence[Condition] = (),
        sources: Sequence[Program] = (),
        valued: Sequence[Program] = (),
        mapped: Sequence[Symbol] = (),
    ) -> None:
        self.reference = reference
        given = [c for g in claim.given for c in (*needs(g), lowered(g))]
        stated = (*given, *nodes, *(part for p in valued for part in p.parts))
        earlier = [p for source in sources for p in (*programs_in(*source.parts), source)]
        self.programs = distinct((*programs_in(*given), *earlier, *programs_in(*stated)))
        self._concluding = programs_in(*stated[len(given) :])
        self.stated = formulas_of(claim)
        self._is_rigorous = not atoms_in_floats(*stated)
        models = [tested_problem(program) for program in (*self.programs, *valued)]
        self.needs_overlap = any(model.may_touch for model in models)
        # Worded anew, since a cached model has the marks of the claim that first met it.
        obstacles = (obstacle_in(model.program) for model in models if model.obstacle)
        self.obstacle = next(filter(None, obstacles), None)
        self.is_local = self.obstacle is not None
        self.met_hypotheses = False
        # Whether the claim reads an optimum that was not shown to be the only one.
        self.samples_optima = False
        self._depth, self._is_audited, self._instance = self.depth, False, Instance({}, {})
        self._solves_for_values = bool(valued)
        self.has_hypotheses = bool(claim.given or self.programs)

        inside = [*given, *nodes, *(s for p in self.programs for s in p.data)]
        inside += [s for p in valued for s in p.data if s not in mapped]
        mentioned = distinct(s for node in inside for s in node.symbols)
        self._read = {s for s in mentioned if s.role == "optimal"}
        concluded = (s for node in nodes for s in node.symbols if isinstance(s, Optimal))
        # Where a vector that the conclusion reads is 0, most claims hold for no good reason.
        self.trivial_kinds = {at_zero(s) for s in concluded if s.shape and not s.is_multiplier}
        self._uniqueness = distinct(
            part for node in stated for part in node.walk() if isinstance(part, UniqueOptimum)
        )
        defined = [c for p in self.programs for c in tested_problem(p).defined]
        self._definitions: dict[int, list[Pin]] = {}
        conditions = distinct((*defined, *self._without_definitions(given), *premises))
        self._premises: list[list[Condition]] = [[] for _ in range(len(self.programs) + 1)]
        for condition in conditions:
            self._premises[self._stage(condition)].append(condition)
        derived = {pin.symbol for pins in self._definitions.values() for pin in pins}
        drawn = [s for s in mentioned if s.role in ("data", "variable") and s not in derived]
        shapes = [n for p in (*self.programs, *valued) for n in (*p.parts, *p.multipliers)]
        self.space = Space(drawn, (*nodes, *given, *shapes), (*self._premises[0], *aims))
        self.formulas = distinct((*conditions, *nodes, *shapes))
        self._audit = Audit(claim, (*self.programs, *valued))
        self.space.is_solved = bool(self.programs or valued)

    def is_telling(self, found: Finding) -> bool:
        """Whether the claim held, and not at an optimum of 0."""
        return isinstance(found, Held) and self.trivial_kinds.isdisjoint(found.kinds)

    def casts_doubt(self, instance: Instance) -> bool:
        """Whether the claim may fail near this instance, in a way that no witness could show."""
        return False

    def _stage(self, node: Node) -> int:
        """How many problems must be solved before the node has a value."""
        stages = [self.programs.index(program) + 1 for program in programs_in(node)]
        for stage, pins in self._definitions.items():
            stages += [stage for pin in pins if pin.symbol in node.symbols]
        return max(stages, default=0)

    def _without_definitions(self, given: Sequence[Condition]) -> Iterator[Condition]:
        """The premises, less those that set data from an optimum: no draw would meet them."""
        for condition in given:
            pin = next(pins_in(condition), None) if len(residuals(condition)) == 1 else None
            stage = self._stage(pin.bound) if pin and pin.operator == "==" else 0
            taken = [p.symbol for pins in self._definitions.values() for p in pins]
            taken += [
                s for pins in self._definitions.values() for p in pins for s in p.bound.symbols
            ]
            taken += [s for program in self.programs[:stage] for s in program.data]
            if (
                pin
                and stage
                and pin.symbol not in taken
                and not pin.symbol.declaration.is_symmetric
            ):
                self._definitions.setdefault(stage, []).append(pin)
                yield from declared_conditions(pin.bound, pin.symbol.declaration)
            else:
                yield condition

    def conclude(self, point: Point) -> Held | Violated:
        """Judge the conclusion at a point that meets the premises."""
        raise NotImplementedError

    def slack(self, *, relative: bool = True) -> Expression | None:
        """A scalar that falls below 0 as the conclusion fails, if there is one."""
        return None

    def failures(self) -> Iterator[Failure]:
        """The ways for the conclusion to fail at a point that meets the premises."""
        raise NotImplementedError

    @property
    def hypotheses(self) -> list[Condition]:
        """The lowered premises, of all stages."""
        pins = [eq(p.symbol, p.bound) for pins in self._definitions.values() for p in pins]
        return [*(c for conditions in self._premises for c in conditions), *pins]

    def gap(self, point: Point) -> float:
        """How far from true the conclusion can be at a point, by rational bounds."""
        raise NotImplementedError

    def judge(
        self, instance: Instance, *, rigorous: bool = False, depth: Depth | None = None
    ) -> Finding:
        """Screen the instance in floats, or examine it so that a violation is a refutation."""
        self._depth, self._is_audited = self.depth if depth is None else depth, False
        self._instance = instance
        found = self._judged(instance, rigorous, self.reference)
        if not rigorous and isinstance(found, Outside) and self._may_meet_the_premises():
            # Such an instance is no evidence, but a failure there is a lead.
            met = self.met_hypotheses
            with np.errstate(all="ignore"):
                visits = self._visit(self.space.point(instance), 0, (), {})
                found = next((f for f in visits if isinstance(f, Violated)), found)
            self.met_hypotheses = met
        if rigorous and isinstance(found, Violated) and self.space.is_solved and not self.reference:
            return self._judged(instance, rigorous, by_cvxpy=True)
        return found

    def _may_meet_the_premises(self) -> bool:
        """Whether only ties that may be none put the instance outside the premises on its data."""
        if not self.space.has_its_classes(self._instance):
            return False
        with suppress(OverflowError), np.errstate(all="ignore"):
            point = self.space.point(self._instance)
            failed = [c for c in self._premises[0] if point.decides(c) == NO]
            if failed and point.snapping(False).decides(*failed) != NO:
                return all(self.may_hold(c, c.free_indices).all() for c in failed)
        return False

    def may_hold(self, premise: Condition, indices: tuple[Index, ...]) -> Any:
        """Where the examination of the instance in hand does not rule out a premise on its data.

        A tie to 256 bits is taken to be one. A tie within the accuracy of a user's atom is not.
        """
        point = Point.of(self._instance, rigorous=True)
        return point.snapping(not atoms_in_floats(premise)).over(premise, indices) != NO

    def _judged(self, instance: Instance, rigorous: bool, by_cvxpy: bool) -> Finding:
        findings: list[Finding] = []
        try:
            with np.errstate(all="ignore"):
                for found in self._visit(self._start(instance, rigorous, by_cvxpy), 0, (), {}):
                    if isinstance(found, Violated):
                        return found
                    findings.append(found)
        except (Outside, Inconclusive) as stop:
            return stop
        held = [found for found in findings if isinstance(found, Held)]
        doubts = [found for found in findings if isinstance(found, Inconclusive)]
        if doubts and (rigorous or not held):
            return doubts[0]
        if not held:
            return Vacuous() if any(isinstance(f, Vacuous) for f in findings) else Outside()
        kinds = distinct(kind for h in held for kind in h.kinds)
        return Held(kinds, min(h.slack for h in held), held[0].provisos)

    def _start(self, instance: Instance, rigorous: bool, by_cvxpy: bool) -> Point:
        if not self.space.has_its_classes(instance):
            raise Outside
        if rigorous or by_cvxpy:
            point = Point.of(instance, rigorous=rigorous, by_cvxpy=by_cvxpy)
        else:
            point = self.space.point(instance)
        try:
            assume(point, *self._premises[0])
        except OverflowError:
            raise Inconclusive(TOO_LARGE) from None
        except (Outside, Inconclusive):
            equations = self.space.equations
            values = {s: point[s].floats() for s in equations.unknowns}
            if not (rigorous and self.space.movable and equations.is_solved(point, values)):
                raise
            if not is_near_a_solution(equations, point, values):
                raise Inconclusive(ONLY_NEARLY_SOLVED) from None
            # The equations have a solution close by, which is not rational.
            point = equations.near(point, values)
            inequalities = [
                p for c in self._premises[0] for p in residuals(c) if p.operator != "=="
            ]
            assume(point, *(part.condition for part in inequalities))
        return point

    def _visit(
        self, point: Point, stage: int, kinds: tuple[str, ...], solved: dict[Any, Any]
    ) -> Iterator[Finding]:
        try:
            if stage:
                point = self._assumed(point, stage)
            if stage == len(self.programs):
                yield self._concluded(point, kinds)
                return
            program = self.programs[stage]
            model = tested_problem(program)
            inputs = tuple(point[s] for s in program.data)
            if (program, inputs) not in solved:
                read = [s for s, optimal in program.optimum.items() if optimal in self._read]
                asked = [u for u in self._uniqueness if u.program == program]
                solved[program, inputs] = optima(
                    model, point, read, asked, self._depth, self.is_strict
                )
            for candidate in solved[program, inputs]:
                moved = _at(point, program, candidate)
                self.samples_optima |= not candidate.is_alone
                for found in self._visit(moved, stage + 1, kinds + candidate.kinds, solved):
                    if FAR not in candidate.kinds or not isinstance(found, Inconclusive):
                        yield found
        except (Outside, Inconclusive) as stop:
            yield stop
        except (SolverError, DataError, np.linalg.LinAlgError):
            yield Inconclusive(SOLVER_FAILED)
        except OverflowError:
            yield Inconclusive(TOO_LARGE)

    def _defining(self, point: Point, stage: int) -> Point:
        for pin in self._definitions.get(stage, ()):
            point = point.updated({pin.symbol: point[pin.bound]})
        return point

    def _assumed(self, point: Point, stage: int) -> Point:
        point, premises = self._defining(point, stage), self._premises[stage]
        try:
            assume(point, *premises)
        except Outside:
            if point.snaps and point.snapping(False).decides(*premises) != NO:
                raise Inconclusive("a premise is within the solver's error of failing") from None
            raise
        return point

    def _concluded(self, point: Point, kinds: tuple[str, ...]) -> Held | Violated:
        self.met_hypotheses, self.last_point = True, point
        if not self._is_audited:
            self._audit.at(point)
            self._is_audited = True
        found = self.conclude(point)
        if isinstance(found, Held):
            return replace(found, kinds=kinds + found.kinds)
        if any(tested_problem(program).obstacle for program in self.programs):
            raise Inconclusive(LOCAL_PREMISE)
        exact = self._is_rigorous and all(ball.is_exact for ball in found.point.balls.values())
        exact = found.exact and exact and YES not in point.uniqueness.values()
        if FAR in kinds and point.rigorous and self._solves_for_values and not exact:
            raise Inconclusive("a solver is not trusted that far out")
        return replace(found, exact=exact, is_tentative=FAR in kinds)

    def certify(self, instance: Instance) -> float:
        """The gap to within which rational bounds confirm the conclusion on an instance that held.

        The premises only select instances, so floats decide them, and a problem that only they
        mention is not solved again.
        """
        point, widest = Point.of(instance, rigorous=True).snapping(), 0.0
        try:
            with np.errstate(all="ignore"):
                for stage, program in enumerate(self.programs, 1):
                    if program in self._concluding or self._definitions:
                        candidate, gap = certified_optimum(tested_problem(program), point)
                        point = self._defining(_at(point, program, candidate), stage)
                        widest = max(widest, gap)
                later = [c for conditions in self._premises[1:] for c in conditions]
                assume(point.in_floats(), *(c for c in later if set(c.symbols) <= set(point.balls)))
                return max(widest, self.gap(point))
        except (Outside, Inconclusive, OverflowError, SolverError, DataError) as error:
            raise CertificateError("the certified optimum does not meet the premises") from error

    @property
    def is_about_a_point(self) -> bool:
        return bool(self._concluding)

    @property
    def is_certifiable(self) -> bool:
        """Whether `certify` applies. No bound on a value shows that an optimum is unique."""
        return self.can_certify and self._is_rigorous and not (self.is_local or self._uniqueness)


def _at(point: Point, program: Program, candidate: Candidate) -> Point:
    named = program.optimum
    return point.updated(
        {named[s]: ball for s, ball in candidate.balls.items() if s in named},
        uniqueness={**point.uniqueness, **candidate.uniqueness},
        differences=candidate.differences or point.differences,
    )
