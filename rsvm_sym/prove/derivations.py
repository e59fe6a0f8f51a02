"""The derivations that went into a claim, each as a lemma beside the claim's own formula.

A claim about a derived gradient, worst case, KKT system or dual means that the derivation is right
too. So the statement of its proof says so, and the proof shows it or names an oracle.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.claims.claim import DualValue, EquivalentSystems
from rsvm_sym.derive.counterpart import (
    open_in,
    resolved,
    set_conditions,
    uncertain_symbols,
    without_worst_cases,
)
from rsvm_sym.derive.lagrangian import lagrangian
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel import definitions
from rsvm_sym.kernel.terms import (
    Term,
    choice,
    eq,
    exists,
    forall,
    function,
    function_of,
    iff,
    implies,
    make,
    name_of,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.conditions import And, Condition, ForAll, Relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Gradient, Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import KktKind, System
from rsvm_sym.language.uncertainty import Uncertain, WorstCase
from rsvm_sym.prove.checks.gradients import is_the_gradient
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.checks.worst_cases import largest_value
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.statement.declarations import all_declared
from rsvm_sym.prove.statement.formulas import axes_of
from rsvm_sym.prove.statement.sets import membership
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import Stuck


class Derivations:
    def __init__(self, statement: StatedClaim, lemmas: Lemmas) -> None:
        self._statement, self._names, self._lemmas = statement, statement.names, lemmas

    def all(self) -> tuple[Theorem, ...]:
        statement, claim, found = self._statement, self._statement.claim, []
        stated = distinct((*statement.programs, *statement.valued))
        history = distinct(step for program in stated for step in program.derivations)
        programs = distinct((*stated, *(step.source for step in history)))
        parts = [part for program in programs for part in program.parts]
        for gradient in distinct(g for node in (*statement.nodes, *parts) for g in node.gradients):
            found.append(self._gradient(gradient))
        for node in (
            node for node in statement.nodes if node not in parts and uncertain_symbols(node)
        ):
            found += self._worst_cases(node, without_worst_cases(node))
        for program in filter(uncertain_symbols, programs):
            found += self._counterpart(program)
        found += [self._dual(step.source, step.result) for step in history if step.kind == "dual"]
        for system in (claim.left, claim.right) if isinstance(claim, EquivalentSystems) else ():
            found += self._system(system, system.program) if system.program else ()
        if isinstance(claim, DualValue):
            found += self._counterpart(claim.primal) if uncertain_symbols(claim.primal) else ()
            problems = map(statement.problem, (claim.primal, claim.left))
            found.append(self._lemmas.lagrange_dual(*problems))
        return distinct(found)

    def _premises(self, *nodes: Node, needed: Iterable[Condition] = ()) -> list[Term]:
        """The declarations, and that the nodes are defined at their free indices."""
        conditions = [*needed, *(c for node in nodes for c in domain(node))]
        stated = distinct(part for c in conditions for part in (*domain(c), c))
        return [
            make("and", *all_declared(self._names, (*nodes, *stated))),
            *map(self._names.term, stated),
        ]

    def _gradient(self, gradient: Gradient) -> Theorem:
        f, formula = (without_worst_cases(node) for node in (gradient.function, gradient.formula))
        root, positions = root_and_positions(gradient.at)
        names, premises = self._names, self._premises(f, formula, gradient.at)
        x, part = names.variable(root), names.term(gradient.at)
        places = [names.term(position) for position in positions]

        def moved(v: Term) -> Term:
            """The function, with v in place of the entry or the row that moves."""

            def entry(*at: Term) -> Term:
                is_there = (
                    choice(eq(make("position", a), place), 1, 0)
                    for a, place in zip(at, places, strict=False)
                )
                rest = at[len(places) :]
                return (
                    x(*at) + make("multiply", *is_there, v(*rest) - part(*rest))
                    if places
                    else v(*at)
                )

            def mirrored(*at: Term) -> Term:
                return (entry(*at) + entry(*at[:-2], at[-1], at[-2])) / 2

            is_mirrored = root.declaration.is_symmetric
            there = function_of(definitions.axes(x.type), mirrored if is_mirrored else entry)
            return function([x], names.term(f))(there)

        goal = definitions.gradient(
            function_of([part.type], moved, [name_of(x)]), part, names.term(formula)
        )
        return self._lemmas.stated(
            "gradient", premises, goal, lambda c, _, call: is_the_gradient(c, call)
        )

    def _counterpart(self, program: Program) -> Iterator[Theorem]:
        certain = self._statement.problem(program).certain
        if set(certain.variables) != set(program.variables):
            yield self._lemmas.unchecked("worst case", "a support function has no closed form")
            return
        for stated, derived in zip(program.parts, certain.parts, strict=False):
            yield from self._worst_cases(stated, derived) if uncertain_symbols(stated) else ()

    def _worst_cases(self, stated: Node, derived: Any) -> Iterator[Theorem]:
        """Each worst case in a formula is right, and so is the formula that was derived from it."""
        if isinstance(stated, And | ForAll):
            for piece in filter(uncertain_symbols, stated.args):
                yield from self._worst_cases(piece, without_worst_cases(piece))
            return
        try:
            yield from list(self._lemmas_about(stated, derived))
        except DerivationError as error:
            yield self._lemmas.unchecked("worst case", str(error))

    def _lemmas_about(self, stated: Any, derived: Any) -> Iterator[Theorem]:
        names = self._names
        for node in (part for part in stated.walk() if isinstance(part, WorstCase)):
            body, value = _with_values(node.args[0]), _with_values(node)
            at = [
                names.named(("entry", k), "k", axis) for k, axis in enumerate(axes_of(node.shape))
            ]
            delta, (ours, top) = (
                names.variable(node.args[1]),
                (names.term(e)(*at) for e in (body, value)),
            )
            inside = membership(names, node.args[1].args[0], delta)
            goal = forall([delta], implies(inside, ours <= top)) & exists(
                [delta], inside & eq(ours, top)
            )
            yield self._largest(node, [node.args[1]], value, ours, top, goal)
        literal, deltas = _with_values(stated), open_in(stated)
        if not deltas:
            ours, theirs = names.term(literal), names.term(derived)
            at = [
                names.named(("entry", k), "k", axis)
                for k, axis in enumerate(definitions.axes(ours.type))
            ]
            goal = (
                iff(ours, theirs) if isinstance(stated, Condition) else eq(ours(*at), theirs(*at))
            )
            premises = self._premises(literal, derived, needed=set_conditions(stated))
            yield self._lemmas.stated(
                "worst case", premises, goal, lambda c, _, same: c.deduce(same)
            )
            return
        if not isinstance(stated, Relation):
            raise DerivationError("an uncertain symbol stands outside a comparison")
        at = [
            names.named(("entry", k), "k", axis)
            for k, axis in enumerate(axes_of(stated.operand_shape))
        ]
        ours, top = (
            names.term(r.left - r.right if "<" in r.operator else r.right - r.left)
            for r in (literal, derived)
        )
        ours, top = (e(*at) if definitions.axes(e.type) else e for e in (ours, top))
        every, op = (
            make("le" if "=" in stated.operator else "lt", ours, 0),
            "le" if "=" in derived.operator else "lt",
        )
        for delta in reversed(deltas):
            every = forall(
                [names.variable(delta)],
                implies(membership(names, delta.args[0], names.variable(delta)), every),
            )
        yield self._largest(stated, deltas, derived, ours, top, iff(every, make(op, top, 0)))

    def _largest(
        self, stated: Node, deltas: Any, derived: Node, body: Term, value: Term, goal: Term
    ) -> Theorem:
        def check(context: Context, _: object, wanted: Term) -> Theorem:
            if deltas[1:]:
                raise Stuck("only one uncertain symbol at a time is checked")
            delta = self._names.variable(deltas[0])
            return largest_value(
                context, self._names, deltas[0].args[0], delta, body, value, wanted
            )

        premises = self._premises(derived, needed=set_conditions(stated))
        premises[0] = make("and", *all_declared(self._names, [stated, derived]))
        return self._lemmas.stated("worst case", premises, goal, check)

    def _dual(self, primal: Program, dual: Program) -> Theorem:
        problems = [self._statement.problem(program) for program in (primal, dual)]
        if convexity_obstacle(problems[0].certain):
            return self._lemmas.unchecked("dual", "the problem is not shown to be convex")
        try:
            return self._lemmas.strong_duality(*problems)
        except (Stuck, DerivationError) as obstacle:
            return self._lemmas.unchecked("dual", str(obstacle))

    def _system(self, system: System, program: Program) -> Iterator[Theorem]:
        """Stationarity is among the gradients if it is smooth. The rest is the textbook's."""
        problem, names = self._statement.problem(program), self._names
        yield from self._counterpart(program) if uncertain_symbols(program) else ()
        if any(family.is_conic for family in problem.families):
            yield self._lemmas.unchecked("kkt", "the axioms take no semidefinite constraint")
            return
        kinds = (KktKind.PRIMAL_FEASIBILITY, KktKind.DUAL_FEASIBILITY, KktKind.SLACKNESS)
        derived = make(
            "and", *(names.closed(c) for key, c in system.by_key.items() if key.kind in kinds)
        )
        stated = [
            forall(
                f.indices,
                eq(f.excess, 0)
                if f.is_equation
                else make("and", f.excess <= 0, f.price >= 0, eq(f.price * f.excess, 0)),
            )
            for f in problem.families
        ]
        goal = iff(derived, make("and", *stated)) & eq(
            names.term(lagrangian(program)), problem.lagrangian
        )
        yield self._lemmas.stated(
            "kkt", [problem.is_well_posed], goal, lambda c, _, same: c.deduce(same)
        )
        if system.subgradients and convexity_obstacle(problem.certain):
            yield self._lemmas.unchecked(
                "kkt", "the problem is neither smooth nor shown to be convex"
            )
        elif system.subgradients:
            yield from (
                self._lemmas.kkt_is_necessary(problem),
                self._lemmas.kkt_is_sufficient(problem),
            )


def _with_values(node: Node) -> Any:
    """The node with each worst case in closed form, each derived on its own."""
    if isinstance(node, WorstCase):
        return resolved(node, 0, None, Scope(node.free_indices))
    return (
        node.map(_with_values)
        if uncertain_symbols(node) and not isinstance(node, Uncertain)
        else node
    )
