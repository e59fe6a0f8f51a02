"""The hypotheses and the conclusion of each kind of claim."""

from __future__ import annotations

from typing import Any, NamedTuple

from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.claims.claim import (
    Claim,
    Convex,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    SameValue,
    Transfer,
)
from rsvm_sym.derive.counterpart import counterpart, set_conditions, without_worst_cases
from rsvm_sym.kernel.terms import Term, eq, exists, iff, implies, make, substitute
from rsvm_sym.language.atoms import Law
from rsvm_sym.language.conditions import Condition, Subgradient
from rsvm_sym.language.domain import domain
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Optimal, Program, programs_in
from rsvm_sym.language.symbols import Declaration, Index, Symbol
from rsvm_sym.language.system import System
from rsvm_sym.prove.statement.declarations import (
    all_declared,
    declared,
    extents_in,
    of_a_definite_matrix,
    parts_of,
)
from rsvm_sym.prove.statement.formulas import Formulation
from rsvm_sym.prove.statement.laws import law_formula, laws_of, with_laws
from rsvm_sym.prove.statement.problems import StatedProblem, same_value
from rsvm_sym.prove.tactics.logic import Stuck


class Hypothesis(NamedTuple):
    """`subject` is the condition or the law that the formula says, or the problem it is about."""

    formula: Term
    reason: str
    subject: Condition | Program | Law | None = None


class SystemSide(NamedTuple):
    """A point solves a system if all its `conditions` hold for some values of the `slopes`."""

    system: System
    conditions: tuple[tuple[str, Condition], ...]


def optimum_of(program: Program) -> dict[Symbol, Any]:
    """The symbols of an optimum of the counterpart, which extends one of the problem.

    They all belong to the problem, since a claim may also mention an optimum of the counterpart.
    """
    extension = counterpart(program).optimum.items()
    own = {s: optimal.make((), (*optimal.attributes[:4], program)) for s, optimal in extension}
    return own | program.optimum


def _subjects(claim: Claim) -> tuple[list[Node], list[Program]]:
    """The formulas that the claim mentions apart from its `given`, and its problems as wholes."""
    match claim:
        case Holds():
            return [claim.condition], []
        case Transfer():
            source = [claim.source.optimum[v] for v in claim.source.variables]
            maps = [*claim.data.values(), *claim.point.values(), *claim.multipliers.values()]
            return [*source, *maps, *(s for s in claim.target.data if s not in claim.data)], [
                claim.target
            ]
        case EquivalentSystems():
            return [
                c
                for side in (claim.left, claim.right)
                for c in (*side.values(), *side.side_conditions)
            ], []
        case EquivalentProblems() | SameValue():
            return [*claim.left.parts, *claim.right.parts], [claim.left, claim.right]
        case Convex():
            return [*claim.program.parts], [claim.program]
    raise Stuck("there is no proof rule for this kind of claim")


class StatedClaim:
    """One claim: for all values of the free variables, the `hypotheses` imply the `conclusion`."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.names = Formulation(lambda node: self.problem(node.program).is_unique(node.names))
        self._problems: dict[Program, StatedProblem] = {}
        own, self.valued = _subjects(claim)
        self.programs = programs_in(*claim.given, *own)
        self.nodes = [*claim.given, *own, *(part for p in self.programs for part in p.parts)]
        symbols = distinct(s for node in self.nodes for s in node.symbols)
        self.priced = distinct(
            s.program for s in symbols if isinstance(s, Optimal) and s.is_multiplier
        )
        self.fixed: dict[Index, Index] = {}
        self.hypotheses = [
            Hypothesis(f, "declared") for f in all_declared(self.names, self._declaring())
        ]
        self.extents = extents_in(parts_of(self._declaring()))
        for law in distinct(law for applied in with_laws(self.nodes) for law in laws_of(applied)):
            self.hypotheses.append(Hypothesis(law_formula(self.names, law), "cited", law))
        for program in self.programs:
            self._assume_optimum(program)
        for condition in claim.given:
            self._assume_true(condition, "given")
        exist = (self.problem(program).optima_have_multipliers for program in self.priced)
        self.conclusion = make("and", self._concluded(), *exist)

    def _declaring(self) -> list[Node]:
        # The multiplier of a matrix inequality is symmetric, whether or not the claim names it.
        prices = (p.optimum[m] for p in self.priced for m in p.multipliers if m.shape[1:])
        nodes = [*self.nodes, *(price for price in prices if price.declaration.is_symmetric)]
        if not isinstance(self.claim, Transfer):
            return nodes
        return [*nodes, *(part.subs(self.claim.data) for part in self.claim.target.parts)]

    @property
    def formula(self) -> Term:
        return implies(make("and", *distinct(h.formula for h in self.hypotheses)), self.conclusion)

    def problem(self, program: Program) -> StatedProblem:
        if program not in self._problems:
            self._problems[program] = StatedProblem(self.names, program)
        return self._problems[program]

    def at_optimum(self, program: Program) -> dict[Term, Term]:
        return self.names.values(optimum_of(program))

    def _assume(self, condition: Condition, reason: str) -> None:
        self.hypotheses.append(
            Hypothesis(self.names.closed(condition, self.fixed.values()), reason, condition)
        )

    def _assume_defined(self, condition: Condition) -> Condition:
        certain = without_worst_cases(condition)
        for needed in set_conditions(condition):
            for part in (*domain(needed), needed):
                self._assume(part, "needed for a set not to be empty")
        for needed in domain(certain):
            self._assume(needed, "needed for the statement to be defined")
        return certain

    def _assume_true(self, condition: Condition, reason: str) -> None:
        self._assume(self._assume_defined(condition), reason)

    def _assume_well_posed(self, program: Program) -> None:
        for condition in self.problem(program).about_data:
            self._assume(condition, "needed for the problem to be defined")

    def _assume_optimum(self, program: Program) -> None:
        self._assume_well_posed(program)
        problem, there = self.problem(program), self.at_optimum(program)
        self.hypotheses.append(Hypothesis(substitute(problem.optimal, there), "optimal", program))
        for condition in problem.about_variables:
            for fact in of_a_definite_matrix(self.names, condition.subs(optimum_of(program))):
                self.hypotheses.append(Hypothesis(fact, "declared", None))
        if program in self.priced:
            self.hypotheses.append(
                Hypothesis(substitute(problem.has_multipliers, there), "multipliers", program)
            )

    def _concluded(self) -> Term:
        claim = self.claim
        match claim:
            case Holds():
                # Each value of a free index is a case of its own, defined or not.
                indices = claim.condition.free_indices
                self.fixed = {i: Index.make((), (i.name + "₀", i.size)) for i in indices}
                self.goal = self._assume_defined(claim.condition.subs(self.fixed))
                return self.names.term(self.goal)
            case Transfer():
                return self._transfer(claim)
            case EquivalentSystems():
                return self._systems(claim)
        for program in self.valued:
            self._assume_well_posed(program)
        if isinstance(claim, Convex):
            return self.problem(claim.program).is_convex()
        left, right = map(self.problem, self.valued)
        if isinstance(claim, SameValue):
            return same_value(left, right)
        if left.program.sense != right.program.sense or set(left.program.variables) != set(
            right.program.variables
        ):
            raise Stuck("the two problems differ in their sense or their variables")
        if set(left.xs) != set(right.xs):
            raise Stuck("the two counterparts differ in their variables")
        return iff(left.feasible, right.feasible) & implies(
            left.feasible, eq(left.cost, right.cost)
        )

    def _transfer(self, claim: Transfer) -> Term:
        """The map is defined and fits the target, and extends to an optimum there."""
        target, maps = (
            self.problem(claim.target),
            {**claim.data, **claim.point, **claim.multipliers},
        )
        solves = target.optimal & target.has_multipliers if claim.multipliers else target.optimal
        values = self.names.values(maps)
        self.left_out = [
            x for x in (*target.xs, *target.prices * bool(claim.multipliers)) if x not in values
        ]
        others = [
            self.names.named(("best", x), f"best_{x.label[0]}", x.type) for x in self.left_out
        ]
        fits = [f for symbol in claim.data for f in declared(self.names, symbol)]
        fits += map(self.names.closed, target.about_data)
        extends = exists(
            others, substitute(solves, values | dict(zip(self.left_out, others, strict=True)))
        )
        return make(
            "and",
            *self.names.defined(*maps.values()),
            substitute(make("and", *fits), values),
            extends,
        )

    def _systems(self, claim: EquivalentSystems) -> Term:
        self.sides = [
            self._side(claim.left, claim.right, 0),
            self._side(claim.right, claim.left, 1),
        ]
        solved = [
            exists(
                self.names.variables(s.system.subgradients),
                make("and", *(self.names.closed(c) for _, c in s.conditions)),
            )
            for s in self.sides
        ]
        return iff(*solved)

    def _side(self, system: System, other: System, number: int) -> SystemSide:
        """A point at which a system is undefined, or breaks a side condition, does not solve it."""
        elsewhere = {s for c in other.values() for s in c.symbols} - set(other.subgradients)
        elsewhere.update(s for condition in self.claim.given for s in condition.symbols)
        parts = (part for condition in system.values() for part in condition.walk())
        roots: list[Any] = [
            root_and_positions(p.slope)[0] for p in parts if isinstance(p, Subgradient)
        ]
        own = [
            r
            for r in roots
            if isinstance(r, Symbol) and r.role == "variable" and r not in elsewhere
        ]
        new = {
            g: Symbol.make(
                (), (g.name + "′" * (number + 1), g.shape, "data", Declaration(), "slope")
            )
            for g in distinct((*system.subgradients, *own))
        }
        named = tuple((name, without_worst_cases(c).subs(new)) for name, c in system.items())
        needed = [
            *system.side_conditions,
            *(c for part in system.values() for c in set_conditions(part)),
        ]
        needed = [part for c in needed for part in (*domain(c.subs(new)), c.subs(new))]
        needed = list(distinct((*needed, *(c for _, part in named for c in domain(part)))))
        of_data = [
            c for c in needed if not has_variables(c) and set(new.values()).isdisjoint(c.symbols)
        ]
        for condition in of_data:
            self._assume(condition, "needed for both systems to be defined")
        sides = tuple(("a side condition", c) for c in needed if c not in of_data)
        return SystemSide(System(named, tuple(new.values())), (*sides, *named))
