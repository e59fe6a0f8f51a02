"""The points that an optimum is worth comparing with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import ONE
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Optimal, Program
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.completion import counterparts_in
from rsvm_sym.prove.isolated_unknown import completed, isolate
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
    for other in (other for other in proof.programs if other != program):
        point = counterparts_in(other, variables, counterpart(other).variables)
        if point and other.sense == program.sense:
            yield _whole(program, point)


def simple_points(proof: ClaimProof, program: Program) -> Iterator[Point]:
    """What else the claim mentions of the right shape, 0, and then the problem's own data."""
    variables = counterpart(program).variables
    named = distinct(s for node in (proof.goal, *proof.claim.given) for s in node.symbols)
    named = distinct((*named, *program.data))
    points = [
        (s in program.data, {v: s})
        for s in named
        for v in variables[:1]
        if s.shape == v.shape
        and s.role != "optimal"
        and not (s.may_be_infinite or s.declaration.is_discrete)
        if s.shape or not variables[1:]
    ]
    yield from (_whole(program, point) for is_own, point in points if not is_own)
    yield _whole(program, {})
    for v in variables[:1]:
        yield from (
            [{v: broadcast(ONE / v.shape[0], v.shape)}]
            if v.shape and any(c.is_equality for c in program.constraints)
            else ()
        )
    yield from (_whole(program, point) for is_own, point in points if is_own)


def compared(proof: ClaimProof, program: Program, point: Point) -> bool:
    """Add that the optimum is no worse, if the point is feasible or the optimum has multipliers."""
    is_priced = any(
        isinstance(s, Optimal) and s.is_multiplier for v in point.values() for s in v.symbols
    )
    with suppress(Stuck, DerivationError):
        return bool((proof.compare_lagrangians if is_priced else proof.growth)(program, point))
    return False
