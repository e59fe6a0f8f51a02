"""The points that an optimum is worth comparing with."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress

from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.log import log
from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.terms import has_variables, is_affine
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.errors import DerivationError, Error, ModelError
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import unannotated
from rsvm_sym.language.arithmetic import Plus, add, sqrt
from rsvm_sym.language.conditions import Relation, eq
from rsvm_sym.language.expression import ONE, ZERO, Expression
from rsvm_sym.language.indexing import broadcast, root_and_positions
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Optimal, Program, programs_in
from rsvm_sym.language.signs import bounds, is_positive
from rsvm_sym.language.symbols import Symbol, symbol
from rsvm_sym.language.system import KktKind
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.completion import counterparts_in
from rsvm_sym.prove.isolated_unknown import completed, in_components, isolate, replaced
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.statement.claims import optimum_of
from rsvm_sym.prove.tactics.logic import Stuck

MAX_RIVALS = 4


def _whole(program: Program, partial_point: Point) -> Point:
    """With the tightest slacks, and the other variables at 0."""
    certain = counterpart(program)
    conditions = [c.relation for c in certain.constraints]
    missing = [v for v in certain.variables if v not in partial_point]
    slacks = [v for v in missing if v.shape and completed(conditions, [v], {})]
    known = {v: broadcast(0, v.shape) for v in missing if v not in slacks} | dict(partial_point)
    return {v: broadcast(0, v.shape) for v in slacks} | known | completed(conditions, slacks, known)


def comparisons_of(goal: Node) -> Iterator[Relation]:
    """Those that it states, and not those that guard a sum or a case."""
    if isinstance(goal, Relation):
        yield goal
    elif not isinstance(goal, Expression):
        yield from (found for part in goal.args for found in comparisons_of(part))


def _beside_the_optimum(goal: Node, optimum: Symbol) -> Iterator[Expression]:
    """The formulas in the data that are compared with the optimum, or are taken from it."""
    for part in (p for p in goal.walk() if isinstance(p, Plus | Relation) and optimum in p.args):
        others = [arg for arg in part.args if arg != optimum]
        value = add(*others) * (1 if isinstance(part, Relation) else -1)
        is_of_data = not (value.free_indices or any(isinstance(s, Optimal) for s in value.symbols))
        yield from [simplified(value)] * (is_of_data and value.shape == optimum.shape)


def claimed_points(proof: ClaimProof, program: Program) -> Iterator[Point]:
    """The closed form that the goal states, and the optimum of each other problem."""
    at, variables = optimum_of(program), counterpart(program).variables
    claimed = {}
    for equation in (p for p in proof.goal.walk() if isinstance(p, Relation) and p.sign == "=="):
        for v in variables:
            bound = isolate(equation, at[v])
            if bound and all(
                s.is_multiplier for s in bound.value.symbols if isinstance(s, Optimal)
            ):
                claimed[v] = bound.value
    if claimed and len(claimed) == len(variables):
        yield claimed
    yield from _by_the_envelope(proof.goal, program)
    yield from _scaled_to_fit(proof.goal, program)
    middles = [p for p in proof.programs if next(blends(proof, p, by_halves=False), None)]
    yield from (point for point, *_ in blends(proof, program, by_halves=not middles))
    for other in (other for other in middles or proof.programs if other != program):
        point = counterparts_in(other, variables, counterpart(other).variables)
        if point and other.sense == program.sense:
            yield _whole(program, point)
            yield from _rescaled(program, other, point)


def _rescaled(program: Program, other: Program, point: Point) -> Iterator[Point]:
    """Where a positive number is all that one of the two problems has and the other lacks."""
    extra = [s for s in (*program.data, *other.data) if (s in program.data) != (s in other.data)]
    if len(extra) == 1 and not extra[0].shape and is_positive(extra[0]):
        scale = extra[0] if extra[0] in program.data else ONE / extra[0]
        yield _whole(program, {v: scale * value for v, value in point.items()})


def _scaled_to_fit(goal: Node, program: Program) -> Iterator[Point]:
    """Where a constraint is said to be tight: the multiple of the optimum that would make it so."""
    at = optimum_of(program)
    if not isinstance(goal, Relation) or goal.sign != "==" or goal.free_indices:
        return
    for spent, budget in (goal.args, goal.args[::-1]):
        is_stated = any(budget in c.relation.args for c in program.constraints)
        if is_stated and budget != ZERO and not spent.shape and programs_in(spent) == (program,):
            yield _whole(program, {v: budget / spent * at[v] for v in program.variables})


def _by_the_envelope(goal: Node, program: Program) -> Iterator[Point]:
    """At the optimum, the objective and the claimed optimal value have one gradient in the data."""
    at, bound = optimum_of(program), {s for c in program.constraints for s in c.relation.symbols}
    for equation, v in itertools.product(comparisons_of(goal), program.variables):
        claimed = [side for side in equation.args if not programs_in(side)]
        if (
            program.variables[1:]
            or len(claimed) != 1
            or program.objective.subs(at) not in equation.args
        ):
            continue
        for given in (s for s in program.data if s.shape == v.shape and s not in bound):
            with suppress(Error):
                slopes = (unannotated(grad(side, given)) for side in (program.objective, *claimed))
                if found := isolate(eq(*slopes), v):
                    yield {v: simplified(found.value)}
                    return


def blends(
    proof: ClaimProof, program: Program, *, by_halves: bool = True
) -> Iterator[tuple[Point, Expression, Point, Point]]:
    """Each point between two other optima, with the share of the first and both ends."""
    others = [p for p in proof.programs if p != program and p.variables == program.variables]
    own = (s for s in program.data if not any(s in other.data for other in others))
    shares = [s for s in own if not s.shape and 0 <= bounds(s).lower <= bounds(s).upper <= 1]
    for share in (shares or [ONE / 2] * by_halves)[: len(others) == 2]:
        ends = [{v: optimum_of(other)[v] for v in program.variables} for other in others]
        for a, b in (ends, ends[::-1])[: 1 + bool(shares)]:
            yield {v: share * a[v] + (1 - share) * b[v] for v in a}, share, a, b


def between_two_optima(proof: ClaimProof) -> bool:
    """For one problem twice: the mean of the two costs is at most the cost halfway between."""
    if len(proof.programs) != 2 or len({(p.parts, p.variables) for p in proof.programs}) > 1:
        return False
    certain, (a, b) = counterpart(proof.programs[0]), map(optimum_of, proof.programs)
    middle = {v: (a[v] + b[v]) / 2 for v in certain.variables}
    with suppress(Stuck, DerivationError):
        both = [proof.compare(program, middle) for program in proof.programs]
        mean = certain.cost.subs(a) + certain.cost.subs(b) <= 2 * certain.cost.subs(middle)
        kept = [fact for fact in proof.facts if fact not in (line.theorem for line in both)]
        proof.facts = [*kept, proof.show(mean, "adding both", both).theorem]
        return True
    return False


def stationary_points(proof: ClaimProof, program: Program) -> Iterator[Point]:
    """The minimiser of the Lagrangian, where stationarity holds each entry in one logarithm."""
    at, point = optimum_of(program), {}
    for key, condition in kkt(program).by_key.items():
        if key.kind is KktKind.STATIONARITY and isinstance(key.owner, Symbol):
            if (
                not isinstance(condition, Relation)
                or (value := _inverted(condition, key.owner)) is None
            ):
                return
            point[key.owner] = value
    if not any(
        s in point or s in kkt(program).subgradients for v in point.values() for s in v.symbols
    ):
        yield {v: value.subs(at) for v, value in point.items()}


def _inverted(equation: Relation, v: Symbol) -> Expression | None:
    each = in_components(equation)
    for part in each.walk():
        entry = part.args[0] if part.args else part
        if getattr(part, "atom", None) is log and root_and_positions(entry)[0] == v:
            whole = symbol("value of the part", v.shape, "variable")
            bound = isolate(replaced(each, {part: whole[root_and_positions(entry)[1]]}), whole)
            if bound:
                return exp(bound.value)
    return None


def simple_points(proof: ClaimProof, program: Program) -> Iterator[Point]:
    """What else the claim mentions of the right shape, 0, and then the problem's own data."""
    variables = counterpart(program).variables
    named = distinct(s for node in (proof.goal, *proof.claim.given) for s in node.symbols)
    parts = (part for node in proof.statement.nodes for part in node.walk())
    tables = {s for p in parts if isinstance(p, OfAClass) for t in p.tables for s in t.symbols}
    named = distinct(s for s in (*named, *program.data) if s not in tables)
    points = [
        (s in program.data, {v: s})
        for s in named
        for v in variables[:1]
        if s.shape == v.shape
        and s.role != "optimal"
        and not (s.may_be_infinite or s.declaration.is_discrete)
        if s.shape or not variables[1:]
    ]
    stated = (
        distinct(_beside_the_optimum(proof.goal, optimum_of(program)[variables[0]]))
        if variables
        else ()
    )
    yield from (_whole(program, {variables[0]: value}) for value in stated)
    points = [(is_own, point) for is_own, point in points if point[variables[0]] not in stated]
    yield from (_whole(program, point) for is_own, point in points if not is_own)
    yield _whole(program, {})
    for v in variables[:1]:
        yield from (
            [{v: broadcast(ONE / v.shape[0], v.shape)}]
            if v.shape and any(c.is_equality for c in program.constraints)
            else ()
        )
    yield from _in_proportion(program)
    yield from (_whole(program, point) for is_own, point in points if is_own)


def _in_proportion(program: Program) -> Iterator[Point]:
    """Where a budget is shared out: in proportion to positive data, or to its roots."""
    for v, family in itertools.product(program.variables[:1], program.constraints):
        spent, budget = family.relation.args
        is_a_budget = not (spent.shape or spent.free_indices or has_variables(budget))
        if (
            len(v.shape) == 1
            and is_a_budget
            and is_affine(spent, [v])
            and not program.variables[1:]
        ):
            shares = [s for s in program.cost.symbols if s.shape == v.shape and s.role == "data"]
            for share in [s for s in shares if is_positive(s)][:1]:
                for each in (share, sqrt(share)):
                    yield {v: budget * each / spent.subs({v: each})}


def compared(proof: ClaimProof, program: Program, point: Point) -> bool:
    """Add that the optimum is no worse, if the point is feasible or the optimum has multipliers."""
    is_priced = any(
        isinstance(s, Optimal) and s.is_multiplier for v in point.values() for s in v.symbols
    )
    with suppress(Stuck, DerivationError, ModelError):
        if not is_priced:
            proof.compare(program, point)
            for _, share, a, b in (each for each in blends(proof, program) if each[0] == point):
                with suppress(Stuck, DerivationError):
                    proof.below_the_chord(program, share, a, b)
                return True
            with suppress(Stuck, DerivationError):
                proof.growth(program, point)
            with suppress(Stuck, DerivationError):
                if program in proof.statement.priced:
                    proof.compare_lagrangians(program, point)
            return True
    with suppress(Stuck, DerivationError, ModelError):
        proof.compare_lagrangians(program, point)
        for v, value in point.items() if is_priced else ():
            proof.show(
                in_components(eq(optimum_of(program)[v], value)), "the Lagrangian has one minimiser"
            )
        return True
    return False
