"""The ways to establish the conclusion of each kind of claim."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.claims.hints import Use
from rsvm_sym.derive.dual import dual
from rsvm_sym.kernel.terms import Term, make, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.atoms import Law
from rsvm_sym.language.conditions import FALSE, Condition, eq
from rsvm_sym.language.expression import Size
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index
from rsvm_sym.language.symmetry import are_symmetric
from rsvm_sym.language.system import System
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.cited_claims import cited
from rsvm_sym.prove.facts import Carried, Conjecture, Duality, Entailments, Fact, InteriorPoint
from rsvm_sym.prove.optima import OptimaLines, Point, require_convex
from rsvm_sym.prove.statement.claims import StatedClaim, SystemSide
from rsvm_sym.prove.statement.formulas import sizes_of
from rsvm_sym.prove.statement.problems import agree, same_value
from rsvm_sym.prove.tactics.context import Context, deducing
from rsvm_sym.prove.tactics.inequalities import note_sums_of_squares, restated
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    conjoined,
    cut,
    detach,
    discharge,
    first_success,
    generalise,
    part,
    specialise,
    unfolded,
)
from rsvm_sym.prove.tactics.positions import Positions
from rsvm_sym.prove.tactics.smt import FULL_EFFORT, QUICK_EFFORT

# The search's part in a step: it may add facts to the context that it is given.
Steps = Callable[["ClaimProof"], Any]
# For a start and an end, the ways to guess a point of the end from one of the start.
Choosers = Callable[[Program, Program], Iterable[Callable[..., Point]]]


class Established(NamedTuple):
    """A theorem of the statement's formula, some of whose steps are still on credit."""

    theorem: Theorem
    lines: tuple[Fact, ...]
    context: ClaimProof
    laws: tuple[Law, ...]


class ClaimProof(OptimaLines):
    """A claim's hypotheses, and one method for each way to establish it."""

    def __init__(self, statement: StatedClaim, lemmas: Lemmas) -> None:
        super().__init__(statement, lemmas)
        self.claim: Any = statement.claim
        self.programs = self.statement.programs
        self._goal = self.statement.conclusion.args[0]
        hypotheses = self.statement.hypotheses
        self.learn(*(self.suppose(h.formula) for h in hypotheses if h.subject is None))
        for formula, reason, subject in hypotheses:
            if isinstance(subject, Condition):
                if subject not in self._known:
                    self.supposed(subject, reason, assume(formula))
            elif isinstance(subject, Program) and reason == "optimal":
                self._take_optimum(subject, self.suppose(formula))
            elif isinstance(subject, Program):
                self._priced[subject] = self.suppose(formula)

    @property
    def goal(self) -> Condition:
        return self.statement.goal

    @property
    def attained(self) -> dict[Program, Fact]:
        """The line that takes an optimum of each problem."""
        return self._attained

    def slater(self, program: Program, point: Point, effort: int = FULL_EFFORT) -> Fact:
        return replace(super().slater(program, point, effort), about=InteriorPoint(program, point))

    def optimal(
        self, program: Program, data: Point, point: Point, effort: int = FULL_EFFORT
    ) -> Fact:
        line = super().optimal(program, data, point, effort)
        return replace(line, about=Conjecture(program, point, by_kkt=True))

    def use(self, hint: Use, theorem: Theorem) -> None:
        """Take a claim that is proved as a fact, at the hint's values."""
        title = hint.claim.name or "a claim"
        for instance in cited(self, hint.claim, theorem, hint.values):
            self.lines[self.add(instance)] = Fact(
                f"The lemma {title} holds here.", "proved apart", instance
            )

    def holds(self, effort: int = FULL_EFFORT) -> Established:
        return self._established(self.show(self.goal, "the claim", effort=effort))

    def by_induction(self, positions: Positions, size: Size, index: Index | None) -> Established:
        """Along a range of the premises, up to an index of the goal or else up to that size."""
        self.define(self.goal)
        at = None if index is None else self.names.variable(index)
        theorem = positions.by_induction(self, self.formula(self.goal), sizes_of([size])[0], at)
        reason = f"the claim, by induction over the {size} steps"
        return self._established(self.record(self.goal, reason, theorem, *self.behind(theorem)))

    def convex(self) -> Established:
        require_convex(self.claim.program)
        theorem = self.using(self.lemmas.is_convex(self.statement.problem(self.claim.program)), {})
        return self._established(Fact("The problem is convex.", "by its form", theorem))

    def transfer_by_kkt(self, completion: Point, effort: int = FULL_EFFORT) -> Established:
        """The mapped point, with values for what it leaves out, is a KKT point of the target."""
        claim, problem = self.claim, self.statement.problem(self.claim.target)
        claimed = {**claim.point, **claim.multipliers}
        point, differing = {**claimed, **completion}, {}
        for symbol, value in claimed.items():
            if point[symbol] != value:
                differing[symbol] = self.show(
                    eq(point[symbol], value), f"the claimed {symbol.name}", effort=effort
                )
        line = self.optimal(claim.target, claim.data, point, effort)
        theorem, values = line.theorem, self.names.values({**claim.data, **point})
        for symbol, same in differing.items():
            name, hole = (
                self.names.variable(symbol),
                self.session.fresh("hole", self.names.variable(symbol).type),
            )
            new = self.names.values({symbol: claimed[symbol]})[name]
            solves = substitute(problem.optimal & problem.has_multipliers, values | {name: hole})
            equation = self.deduce(agree(values[name], new), [same.theorem])
            theorem = self.apply(Theorem("rewrite", (equation,), (hole, solves)), theorem)
            values[name] = new
        return self._transferred(
            replace(line, theorem=theorem, uses=(*differing.values(), *line.uses)), point
        )

    def _transferred(self, line: Fact, point: Point) -> Established:
        values, (*fits, extends) = self.names.values(point), self._goal.args
        for value in self.claim.multipliers.values():
            self.define(value)
        left_out = [values[x] for x in self.statement.left_out]
        solved = self.exhibit(extends, left_out, lambda c, goal: c.by_algebra(goal, line.theorem))
        theorem = conjoined(*map(self.deduce, fits), solved)
        return self._established(replace(line, theorem=theorem))

    def transfer_by_comparison(self, completion: Point, steps: Steps) -> Established:
        """The mapped point is feasible, and a better feasible point leads to a contradiction.

        The target's variables stand for that rival: no hypothesis of a transfer mentions them.
        """
        claim, problem = self.claim, self.statement.problem(self.claim.target)
        certain = problem.certain
        if claim.multipliers or any(map(has_variables, claim.given)):
            raise Stuck("multipliers can only be established through the KKT system")
        if any(map(has_variables, completion.values())):
            raise Stuck("the mapped point cannot depend on its rival")
        at = {
            **{v: completion[v] for v in certain.variables if v in completion},
            **claim.point,
            **claim.data,
        }
        shown, feasible = (
            self.declared(claim.data),
            self.feasible(claim.target, at, "in the target"),
        )

        def is_least(_: Context, goal: Term) -> Theorem:
            every, other = goal.args[1], self.branch()
            is_feasible, no_better = (every.args[0](*problem.xs) if problem.xs else every).args
            other._take_feasible(
                claim.target, claim.data, assume(is_feasible), "suppose a rival that meets"
            )
            better = certain.cost.subs(claim.data) < certain.cost.subs(at)
            other.prepare(better)
            rival = other.branch()
            rival.supposed(better, "and is better", assume(self.formula(better)))
            steps(rival)
            shown.append(rival.show(FALSE, "there is no better feasible point"))
            never = discharge(rival.closed(shown[-1].theorem, other), self.formula(better))
            least = discharge(other.closed(other.by_algebra(no_better, never), self), is_feasible)
            return conjoined(
                self.by_algebra(goal.args[0], feasible.theorem),
                generalise(least, problem.xs, goal.args[1]),
            )

        theorem = self.folded(substitute(problem.optimal, self.names.values(at)), is_least)
        return self._transferred(
            Fact(
                "The mapped point is optimal.",
                "by contradiction",
                theorem,
                (*feasible.uses, *shown),
                about=Conjecture(claim.target, at, by_kkt=False),
            ),
            at,
        )

    def systems(self, choose: Callable[[ClaimProof, System, System], Point]) -> Established:
        """Each system entails the other, once `choose` gives values to the other's subgradients."""
        sides, shown, ways = self.statement.sides, list[Fact](), []
        for (premise, conclusion), goal in zip((sides, sides[::-1]), self._goal.args, strict=True):
            inner = self.branch()
            _, solved = inner.obtain(
                assume(goal.args[0]), self.names.variables(premise.system.subgradients)
            )
            for k, (name, condition) in enumerate(premise.conditions):
                inner.supposed(condition, f"suppose {name}", part(solved, k))
            chosen = choose(inner, premise.system, conclusion.system)
            theorem = inner._solves(conclusion, chosen, goal.args[1], shown)
            ways.append(discharge(inner.closed(theorem, self), goal.args[0]))
        count, words = len(sides[1].conditions), "Each system entails the other."
        about = Entailments((tuple(shown[:count]), tuple(shown[count:])))
        return self._established(
            Fact(words, "both ways", conjoined(*ways), tuple(shown), about=about)
        )

    def _solves(self, side: SystemSide, chosen: Point, goal: Term, shown: list[Fact]) -> Theorem:
        values = {
            g: chosen[g] if g in chosen and not chosen[g].free_indices else g
            for g in side.system.subgradients
        }
        shown += [self.show(condition.subs(values), name) for name, condition in side.conditions]
        return self.exhibit(goal, list(self.names.values(values).values()), deducing)

    def problems(self) -> Established:
        left, right = self.claim.left, self.claim.right
        ways = [
            self._carried(start, end, lambda *_: {}, "==")[0]
            for start, end in ((left, right), (right, left))
        ]
        theorem = self.by_algebra(self._goal, *(way.theorem for way in ways))
        words = "The problems have one feasible set and one objective."
        return self._established(Fact(words, "both ways", theorem, tuple(ways)))

    def _carried(
        self,
        start: Program,
        end: Program,
        choose: Callable[..., Point],
        operator: str,
        effort: int = FULL_EFFORT,
    ) -> tuple[Fact, list[Term]]:
        """That a feasible point of `start` gives one of `end`, whose cost is equal, or no more."""
        first, second = self.statement.problem(start), self.statement.problem(end)
        inner = self.branch()
        inner._take_feasible(start, {}, assume(first.feasible), "suppose constraint")
        chosen = choose(inner, start, end)
        point = {
            v: chosen.get(v, v)
            for v in second.certain.variables
            if v in chosen or v in first.certain.variables
        }
        if any(v.declaration.symmetric and not are_symmetric(e) for v, e in point.items()):
            raise Stuck("a symmetric variable of the other problem has no symmetric value")
        feasible = inner.feasible(end, point, "in the other problem", effort=effort)
        ours, theirs = first.certain.cost, second.certain.cost.subs(point)
        cost = inner.show(
            eq(theirs, ours) if operator == "==" else theirs <= ours, "the objective", effort=effort
        )
        theorem = conjoined(feasible.theorem, cost.theorem)
        theorem = discharge(inner.closed(theorem, self), first.feasible)
        line = Fact(
            "The other problem does as well.",
            "by that point",
            theorem,
            (*feasible.uses, cost),
            about=Carried(start, end, point),
        )
        return line, list(self.names.values(point).values())

    def _bounds_carry(
        self, start: Program, end: Program, choose: Callable[..., Point], effort: int
    ) -> tuple[Fact, Theorem]:
        """Each lower bound p on the cost of `end` is one on the cost of `start`."""
        first, second = self.statement.problem(start), self.statement.problem(end)
        (way, image), p = (
            self._carried(start, end, choose, "<=", effort),
            self.session.fresh("p", "real"),
        )
        note_sums_of_squares(
            self, first.cost, substitute(second.cost, dict(zip(second.xs, image, strict=True)))
        )
        both, known = (
            detach(way.theorem, assume(first.feasible)),
            assume(second.is_a_lower_bound(p)),
        )
        there = self.apply(specialise(unfolded(known), image), part(both, 0))
        here = discharge(restated(self, p <= first.cost, there, part(both, 1)), first.feasible)
        bound = self.folded(
            first.is_a_lower_bound(p), lambda _, goal: generalise(here, first.xs, goal)
        )
        return way, generalise(discharge(bound, known.conclusion), [p])

    def _same_bounds(self, left: Program, right: Program, choosers: Choosers, effort: int) -> Fact:
        if left.sense != right.sense:
            raise Stuck("one problem is minimised and the other maximised")
        ways = [
            first_success(
                partial(self._bounds_carry, *pair, choose, effort) for choose in choosers(*pair)
            )
            for pair in ((left, right), (right, left))
        ]
        goal = same_value(*map(self.statement.problem, (left, right)))
        theorem = self.for_any(
            goal, lambda c, p, body: c.by_algebra(body, *(specialise(r, p) for _, r in ways))
        )
        return Fact("The values are equal.", "both ways", theorem, tuple(way for way, _ in ways))

    def same_value(self, choosers: Choosers, effort: int = FULL_EFFORT) -> Established:
        """Each feasible point of either problem gives one of the other that is no worse."""
        return self._established(
            self._same_bounds(self.claim.left, self.claim.right, choosers, effort)
        )

    def strong_duality(
        self, choosers: Choosers, primal: Program, interior: Point, effort: int = FULL_EFFORT
    ) -> Established:
        """The other problem has the value of the derived dual of `primal`."""
        other = self.claim.right if primal == self.claim.left else self.claim.left
        inner, derived = self.branch(), dual(primal)
        problems = [*map(self.statement.problem, (primal, derived, other))]
        posed = [inner.show(c, "the dual is defined") for c in problems[1].about_data]
        one, slater = (
            inner._same_bounds(derived, other, choosers, effort),
            inner.slater(primal, interior),
        )
        strong = inner.using(
            self.lemmas.strong_duality(*problems[:2]), self.names.values(interior), slater.theorem
        )

        def carried_over(context: Context, bounds: list[Term], goal: Term) -> Theorem:
            p, q = bounds if primal == self.claim.left else bounds[::-1]
            return context.by_algebra(
                goal, specialise(strong, [p, q]), specialise(one.theorem, [q])
            )

        theorem = inner.for_any(self._goal, carried_over)
        line = Fact(
            "The values are equal.",
            "strong duality, with the derived dual",
            theorem,
            (*posed, one, slater),
            about=Duality(primal),
        )
        return inner._established(line)

    def _established(self, line: Fact) -> Established:
        statement, lines = self.statement, [line]
        for program in statement.priced:
            if program not in self._multipliers_exist:
                raise Stuck("a multiplier that the claim mentions is not shown to exist")
            lines.insert(-1, self._multipliers_exist[program])
        try:
            self.branch().deduce(make("or"), effort=QUICK_EFFORT)
        except Stuck:
            shown = zip(statement.conclusion.args, [line, *lines[:-1]], strict=True)
            theorem = self.closed(
                conjoined(*(self.by_algebra(goal, fact.theorem) for goal, fact in shown))
            )
            premise, needed = statement.formula.args[0], theorem.hypotheses
            laws = tuple(
                s for f, _, s in statement.hypotheses if isinstance(s, Law) and f in needed
            )
            for k, hypothesis in enumerate(premise.args):
                theorem = (
                    cut(theorem, part(assume(premise), k))
                    if hypothesis in theorem.hypotheses
                    else theorem
                )
            return Established(discharge(theorem, premise), tuple(lines), self, laws)
        raise Stuck("the hypotheses contradict each other, so the claim says nothing")
