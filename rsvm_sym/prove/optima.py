"""Steps about the optima of problems: feasibility, multipliers, sufficiency and comparison."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.calculus.terms import has_variables, terms_of
from rsvm_sym.derive.counterpart import counterpart, set_conditions
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.derive.lagrangian import lagrangian
from rsvm_sym.kernel.definitions import axes, blend
from rsvm_sym.kernel.terms import Term, exists, function_of, make, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import all_of, eq
from rsvm_sym.language.domain import declared_conditions, domain
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.printing import to_text
from rsvm_sym.language.program import Program, UniqueOptimum
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import KktKey, KktKind
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.facts import Fact, ProofLines, Rival
from rsvm_sym.prove.growth import in_the_limit, quadratic_rise
from rsvm_sym.prove.statement.claims import StatedClaim, optimum_of
from rsvm_sym.prove.statement.problems import agree, strictly
from rsvm_sym.prove.tactics.context import Context, deducing
from rsvm_sym.prove.tactics.inequalities import at_most, restated
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    detach,
    instantiate,
    part,
    parts,
    specialise,
    unfolded,
)
from rsvm_sym.prove.tactics.smt import FULL_EFFORT

Point = Mapping[Symbol, Expression]


def require_convex(program: Program) -> None:
    obstacle = convexity_obstacle(counterpart(program))
    if obstacle is not None:
        raise Stuck(f"the problem is not shown to be convex: {obstacle}")


class OptimaLines(ProofLines):
    """A context in which some problems are assumed to have an optimum."""

    def __init__(self, statement: StatedClaim, lemmas: Lemmas) -> None:
        super().__init__(statement, lemmas.session)
        self.lemmas = lemmas
        self._attained: dict[Program, Fact] = {}
        self._priced: dict[Program, Theorem] = {}
        # That an optimum, at the problem's own variables, has multipliers.
        self._multipliers_exist: dict[Program, Fact] = {}
        self._stationary: dict[Program, dict[KktKey, Fact]] = {}

    def _take_optimum(self, program: Program, optimal: Theorem) -> None:
        words = "\n".join(f"    {line}" for line in to_text(program).splitlines())
        line = Fact(f"Take an optimum of this problem.\n{words}", "hypothesis", optimal)
        self._attained[program] = line
        self._take_feasible(
            program, optimum_of(program), part(unfolded(optimal), 0), "feasibility of", [line]
        )

    def _take_feasible(
        self,
        program: Program,
        point: Point,
        feasible: Theorem,
        title: str,
        uses: Iterable[Fact] = (),
    ) -> None:
        """Record the domain and the constraints of a point that is feasible."""
        problem, whole = self.statement.problem(program), unfolded(feasible)
        named = [(c, "needed for the statement to be defined") for c in problem.about_variables]
        named += [(c.relation, f"{title} {c.name}") for c in problem.certain.constraints]
        for k, (condition, reason) in enumerate(named):
            self.record(condition.subs(point), reason, part(whole, k), uses)
        self.prepare(*(piece.subs(point) for piece in problem.certain.parts))

    def using(self, lemma: Theorem, values: Mapping[Term, Term], *premises: Theorem) -> Theorem:
        """The conclusion of a lemma at these values, whose premise the facts must entail."""
        rule = instantiate(lemma, values)
        return detach(rule, self.deduce(rule.conclusion.args[0], [*premises, *self.facts]))

    def feasible(
        self,
        program: Program,
        point: Point,
        title: str,
        strict: bool = False,
        effort: int = FULL_EFFORT,
    ) -> Fact:
        """Show that the problem is defined and feasible once `point` is put in, data and all.

        If `strict`, the point is inside the domain and every inequality that is not affine.
        """
        problem = self.statement.problem(program)
        certain = problem.certain
        if any(value.free_indices for value in point.values()) or set(certain.variables) - set(
            point
        ):
            raise Stuck(f"{title}: the point must give a value to each of {certain.variables}")
        shown = [fact for value in point.values() for fact in self.define(value)]
        for condition in set_conditions(program):
            shown.append(self.show(condition.subs(point), f"{title}, a set is not empty"))
        for piece in certain.parts:
            shown += self.define(piece.subs(point))
            for condition in filter(has_variables, domain(piece) if strict else ()):
                shown.append(self.show(strictly(condition).subs(point), f"{title}, the domain"))
        for family, stated in zip(certain.constraints, problem.families, strict=True):
            wanted = stated.interior if strict else family.relation
            shown.append(
                self.show(wanted.subs(point), f"{title}, constraint {family.name}", effort=effort)
            )
        goal = substitute(
            problem.is_interior if strict else problem.feasible, self.names.values(point)
        )
        words = "Slater's condition holds." if strict else "The point is feasible."
        place = (
            "at " + ", ".join(f"{v} = {point[v]}" for v in certain.variables) if strict else title
        )
        return Fact(
            words, place, self.deduce(goal) if strict else self.folded(goal, deducing), tuple(shown)
        )

    def slater(self, program: Program, point: Point, effort: int = FULL_EFFORT) -> Fact:
        """Show that the problem is convex and that `point` meets Slater's condition."""
        _require_keys(point, counterpart(program).variables)
        require_convex(program)
        return self.branch().feasible(program, point, "Slater's condition", True, effort)

    def priced(self, program: Program, interior: Point, effort: int = FULL_EFFORT) -> Fact:
        """That the assumed optimum has multipliers, given a point for Slater's condition."""
        if program not in self._attained:
            raise Stuck("the claim does not mention an optimum of that problem")
        problem, slater = self.statement.problem(program), self.slater(program, interior, effort)
        at, optimal = optimum_of(program), self._attained[program]
        exist = self.using(
            self.lemmas.multipliers_exist(problem), self.names.values(interior), slater.theorem
        )
        if program not in self._priced:
            there = self.names.values(at)
            some = detach(specialise(exist, [there[x] for x in problem.xs]), optimal.theorem)
            prices = [at[m] for m in problem.certain.multipliers]
            symmetric = [p for p in prices if p.declaration.is_symmetric and len(p.shape) == 2]
            self._priced[program] = self._chosen_as(some, prices, symmetric)
        self.learn(*parts(part(unfolded(self._priced[program]), 0)))
        line = Fact("The optimum has multipliers.", "Slater's condition", exist, (optimal, slater))
        self._multipliers_exist[program] = line
        return line

    def _chosen_as(
        self, existence: Theorem, symbols: Sequence[Symbol], symmetric: Sequence[Symbol]
    ) -> Theorem:
        """A formula reads only the symmetric part of a symmetric matrix, so that part will do."""
        names = self.names.variables(symbols)
        if not symmetric:
            return self.obtain(existence, names)[1]
        matrices, inner = self.names.variables(symmetric), self.branch()
        chosen, known = inner.obtain(existence)
        mirrors = [agree(m, function_of(axes(m.type), lambda i, j, m=m: m(j, i))) for m in matrices]
        goal = exists(names, make("and", existence.conclusion.args[0](*names), *mirrors))
        values = [
            function_of(axes(v.type), lambda i, j, v=v: (v(i, j) + v(j, i)) / 2)
            if n in matrices
            else v
            for n, v in zip(names, chosen, strict=True)
        ]

        def still_holds(context: Context, body: Term) -> Theorem:
            if known.conclusion.op != "call":
                return context.by_algebra(body, known)
            same = context.folded(body.args[0], lambda c, part: c.by_algebra(part, unfolded(known)))
            return context.by_algebra(body, same)

        better = inner.exhibit(goal, values, still_holds)
        both = self.obtain(inner.closed(better, self), names)[1]
        self.learn(*(part(both, k + 1) for k in range(len(mirrors))))
        return part(both, 0)

    def stationary(
        self, program: Program, interior: Point, effort: int = FULL_EFFORT
    ) -> dict[KktKey, Fact]:
        """The KKT conditions at the assumed optimum, given a point for Slater's condition."""
        if program in self._stationary:
            return self._stationary[program]
        line, problem = self.priced(program, interior, effort), self.statement.problem(program)
        system, at, optimal = kkt(program), optimum_of(program), self._attained[program]
        smooth = [self.show(c.subs(at), "differentiability") for c in system.side_conditions]
        line, there = replace(line, uses=(*line.uses, *smooth)), self.names.values(at)
        slopes = {g: self.new_symbol(g.name, g.shape) for g in system.subgradients}
        solved = self.using(
            self.lemmas.kkt_is_necessary(problem), there, optimal.theorem, self._priced[program]
        )
        symmetric = [
            new for old, new in slopes.items() if old.declaration.symmetric and len(old.shape) == 2
        ]
        whole, found = self._chosen_as(solved, list(slopes.values()), symmetric), {}
        for k, (key, condition) in enumerate(system.by_key.items()):
            here = condition.subs(at | slopes)
            found[key] = self.record(here, key.name, part(whole, k), [line, *self.define(here)])
        self._multipliers_exist[program], self._stationary[program] = line, found
        return found

    def compare(self, program: Program, point: Point) -> Fact:
        """The assumed optimum is no worse than a feasible point, which is the optimum elsewhere."""
        if program not in self._attained:
            raise Stuck("the claim does not mention an optimum of that problem")
        certain, at, optimal = counterpart(program), optimum_of(program), self._attained[program]
        _require_keys(point, certain.variables)
        rival = {v: point.get(v, at[v]) for v in certain.variables}
        feasible = self.feasible(program, rival, "a point to compare with")
        no_worse = certain.cost.subs(at) <= certain.cost.subs(rival)
        theorem = self._no_worse(optimal.theorem, rival, feasible.theorem)
        reason = "the optimum is no worse than that feasible point"
        return self.record(
            no_worse, reason, theorem, [optimal, *feasible.uses], about=Rival(program, rival)
        )

    def compare_lagrangians(self, program: Program, point: Point) -> Fact:
        """At the optimal multipliers, the optimum also minimises the Lagrangian."""
        problem, at = self.statement.problem(program), optimum_of(program)
        if program not in self._multipliers_exist or not problem.is_convex_throughout:
            raise Stuck("the optimum is not shown to have multipliers")
        rival = {v: point.get(v, at[v]) for v in problem.certain.variables}
        saddle, ours = unfolded(self._priced[program]), lagrangian(program)
        defined = self.define(ours.subs(at | rival))
        least = self.apply(specialise(part(saddle, 2), list(self.names.values(rival).values())))
        no_worse = ours.subs(at) <= ours.subs(at | rival)
        theorem = restated(self, self.formula(no_worse), least, at_most(part(saddle, 1)))
        uses = [self._multipliers_exist[program], *defined]
        return self.record(no_worse, "the optimum minimises the Lagrangian", theorem, uses)

    def growth(self, program: Program, point: Point) -> Fact:
        """Away from the optimum, a convex cost rises at least as fast as its quadratic part."""
        certain, at = counterpart(program), optimum_of(program)
        rival = {v: point.get(v, at[v]) for v in certain.variables}
        rest, rise = quadratic_rise(certain, at, rival)
        flatter = replace(certain, sense="minimize", objective=rest)
        if rise == ZERO or convexity_obstacle(flatter):
            return self.compare(program, point)
        feasible, optimal = (
            self.feasible(program, rival, "a point to compare with"),
            self._attained[program],
        )
        stated = certain.cost.subs(at) + rise <= certain.cost.subs(rival)
        self.prepare(stated)
        ours, theirs = self.names.values(at), self.names.values(rival)
        share, problem = self.session.fresh("θ", "real"), self.statement.problem(flatter)
        is_a_share = assume((share >= 0) & (share <= 1))
        ends = [*(theirs[x] for x in problem.xs), *(ours[x] for x in problem.xs), share]
        chord = self.apply(
            specialise(self.using(self.lemmas.is_convex(problem), {}), ends),
            *(feasible.theorem, part(unfolded(optimal.theorem), 0), is_a_share),
        )
        between = [blend(share, theirs[x], ours[x]) for x in theirs]
        no_worse = self.apply(
            specialise(part(unfolded(optimal.theorem), 1), between), part(chord, 0)
        )
        gain = self.names.term(certain.cost.subs(rival) - certain.cost.subs(at))
        theorem = in_the_limit(
            self, self.names.term(rise), gain, is_a_share, no_worse, part(chord, 1)
        )
        reason = (
            "optimality, since the cost is convex even without its quadratic part, and so rises "
            "by at least that part of the step from the optimum"
        )
        return self.record(
            stated, reason, theorem, [optimal, *feasible.uses], about=Rival(program, rival)
        )

    def below_the_chord(
        self, program: Program, share: Expression, first: Point, second: Point
    ) -> Fact:
        """For the terms of the cost that all the claim's problems have, feasible points or not."""
        shared = [terms_of(counterpart(other).cost) for other in self._attained]
        terms = (t for t in terms_of(counterpart(program).cost) if all(t in own for own in shared))
        free = replace(
            counterpart(program), sense="minimize", objective=add(*terms), constraints=()
        )
        require_convex(free)
        problem, cost = self.statement.problem(free), free.cost
        ends = [self.names.values(point)[x] for point in (first, second) for x in problem.xs]
        known = [
            self.feasible(free, point, "an end of the chord").theorem for point in (first, second)
        ]
        rule = specialise(
            self.using(self.lemmas.is_convex(problem), {}), [*ends, self.names.term(share)]
        )
        between = {v: share * first[v] + (1 - share) * second[v] for v in free.variables}
        stated = cost.subs(between) <= share * cost.subs(first) + (1 - share) * cost.subs(second)
        return self.record(
            stated,
            "that part of the cost is convex",
            part(self.apply(rule, *known), 1),
            [self._attained[program]],
        )

    def _no_worse(self, optimal: Theorem, rival: Point, feasible: Theorem) -> Theorem:
        rule = specialise(part(unfolded(optimal), 1), list(self.names.values(rival).values()))
        return self.apply(rule, feasible)

    def declared(self, data: Point) -> list[Fact]:
        """Show that values for a problem's data are defined, and meet the data's declarations."""
        shown = []
        for symbol, value in data.items():
            shown += self.define(value)
            for condition in declared_conditions(value, symbol.declaration):
                shown.append(self.show(condition, f"the declaration of {symbol}"))
        return shown

    def optimal(
        self, program: Program, data: Point, point: Point, effort: int = FULL_EFFORT
    ) -> Fact:
        """Show that `point`, multipliers and all, solves a convex problem's KKT system."""
        problem, system = self.statement.problem(program), kkt(program)
        unknowns = (*problem.certain.variables, *problem.certain.multipliers, *system.subgradients)
        _require_keys(data, program.data)
        if set(point) != set(unknowns):
            raise Stuck(f"a KKT point must give a value to each of {unknowns}")
        require_convex(program)
        at = {**data, **point}
        shown, feasible = (
            self.declared(data),
            self.feasible(program, at, "in the target", effort=effort),
        )
        wanted = [("differentiability", c) for c in system.side_conditions]
        wanted += [
            (key.name, c)
            for key, c in system.by_key.items()
            if key.kind is not KktKind.PRIMAL_FEASIBILITY
        ]
        shown += feasible.uses
        shown += [
            self.show(c.subs(at), f"in the target, {name}", effort=effort) for name, c in wanted
        ]
        theorem = self.using(
            self.lemmas.kkt_is_sufficient(problem), self.names.values(at), feasible.theorem
        )
        return Fact(
            "The mapped point is optimal.", "it solves the KKT system", theorem, tuple(shown)
        )

    def optimal_value(self, program: Program, point: Point, effort: int = FULL_EFFORT) -> Fact:
        """Show that a point is optimal, so that the assumed optimum has its value."""
        if program not in self._attained:
            raise Stuck("the claim does not mention an optimum of that problem")
        line, certain, at = (
            self.optimal(program, {}, point, effort),
            counterpart(program),
            optimum_of(program),
        )
        value = certain.cost.subs(at)
        same = eq(value, certain.cost.subs(point)) & eq(value, lagrangian(program).subs(point))
        ours, theirs = (self._attained[program].theorem, at), (part(line.theorem, 0), point)
        known = [part(unfolded(part(line.theorem, 1)), 1)]
        for (best, _), (other, there) in ((ours, theirs), (theirs, ours)):
            rival: Any = {v: there[v] for v in certain.variables}
            known.append(self._no_worse(best, rival, part(unfolded(other), 0)))
        self._same_as_the_only_optimum(program, point, line)
        reason = "at a KKT point, the Lagrangian is the optimal value"
        return self.record(same, reason, self.deduce(self.formula(same), known), [line])

    def _same_as_the_only_optimum(self, program: Program, point: Point, optimal: Fact) -> None:
        at, certain = optimum_of(program), counterpart(program)
        for premise, known in list(self._known.items()):
            if isinstance(premise, UniqueOptimum) and premise.program == program:
                variables = [v for v in certain.variables if v.name in premise.names]
                if len(variables) == len(premise.names):
                    ends = ({v: each[v] for v in certain.variables} for each in (at, point))
                    values = [value for end in ends for value in self.names.values(end).values()]
                    both = self._attained[program].theorem, part(optimal.theorem, 0)
                    theorem = self.apply(specialise(unfolded(known.theorem), values), *both)
                    same = all_of(*(eq(at[v], point[v]) for v in variables))
                    self.record(same, "the optimum is unique", theorem, [known, optimal])


def _require_keys(mapping: Point, allowed: Iterable[Symbol]) -> None:
    for symbol in set(mapping) - set(allowed):
        raise Stuck(f"{symbol} cannot be given a value in this step")
