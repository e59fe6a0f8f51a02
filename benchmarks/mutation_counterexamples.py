"""Looking for a counterexample with plain evaluation and cvxpy, and nothing of the prover or of
the grader. It only reports a failure that is far larger than the solver's error.
"""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from rsvm_sym.claims.claim import (
    Claim,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    SameValue,
    Transfer,
)
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import Error, NotConvexError
from rsvm_sym.language.abstract import concretised
from rsvm_sym.language.conditions import And, ForAll, Not, Or, Relation, Subgradient, eq
from rsvm_sym.language.declaring import data
from rsvm_sym.language.domain import declared_conditions, domain
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import Program, programs_in
from rsvm_sym.language.symbols import Symbol, sizes_in
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.dispatch import solve_program
from rsvm_sym.solve.outcome import Outcome

NOISE, MARGIN, LARGE = 1e-6, 1e-3, 1e3
SAMPLE_COUNTS = ("m", "N")


class Unusable(Exception):
    """This instance shows nothing."""


def drawn(nodes: Sequence[Node], seed: int) -> Instance:
    """Small sizes and round numbers. Each depends only on the seed and on its own name."""

    def source(name: str) -> Any:
        return np.random.default_rng([seed, zlib.crc32(name.encode())])

    sizes = {
        size: int(
            source(size.name).choice([3, 5, 6, 8] if size.name in SAMPLE_COUNTS else [1, 2, 2, 3])
        )
        for size in sizes_in(*nodes)
    }
    instance = Instance(sizes, {})
    for symbol in {s for node in nodes for s in node.symbols if s.role in ("data", "variable")}:
        random, declared, shape = (
            source(symbol.name),
            symbol.declaration,
            instance.shape(symbol.shape),
        )
        if declared.values or declared.may_be_infinite:
            array = random.choice([float(v) for v in declared.values or (1, 2, 3, math.inf)], shape)
        elif declared.lower is not None:
            steps = [0, 1] if declared.lower else [0.1, 0.1, 0.25, 0.5, 1, 2]
            array = float(declared.lower) + random.choice(steps, shape)
        else:
            array = np.round(8 * random.normal(size=shape)) / 4
        array = np.asarray(array, dtype=float)
        instance.values[symbol] = array @ array.swapaxes(-1, -2) if declared.psd else array
    return instance


def solved(program: Program, instance: Instance) -> Outcome:
    outcome = solve_program(program, instance, reference=True, accurate=True)
    # A huge point is how a solver reports an infimum that is not attained.
    if outcome.accuracy > 1e-7 or any(abs(v).max() > LARGE for v in outcome.values.values()):
        raise Unusable
    return outcome


@lru_cache(maxsize=4000)
def _solved_as_drawn(program: Program, seed: int) -> Outcome | None:
    with suppress(Unusable):
        return solved(program, with_optima(program.parts, seed))
    return None


def solved_as_drawn(program: Program, seed: int) -> Outcome:
    if (outcome := _solved_as_drawn(program, seed)) is None:
        raise Unusable
    return outcome


def optimum(program: Program, seed: int) -> dict[Symbol, Any]:
    outcome = solved_as_drawn(program, seed)
    if outcome.status != "optimal":
        raise Unusable
    return {s: np.where(abs(v) < NOISE, 0.0, v) for s, v in outcome.values.items()}


def with_optima(nodes: Sequence[Node], seed: int) -> Instance:
    """The drawn instance, with the solver's choice of each optimum that the nodes mention."""
    programs = programs_in(*nodes)
    instance = drawn([*nodes, *(part for p in programs for part in p.parts)], seed)
    for program in programs:
        values = optimum(program, seed)
        instance = instance.extended({at: values[s] for s, at in program.optimum.items()})
    return instance


@lru_cache(maxsize=4000)
def relaxed(condition: Any, weak: float, strict: float) -> Any:
    """The condition with its weak and its strict comparisons relaxed by these relative amounts."""
    if isinstance(condition, And | Or | ForAll):
        return condition.map(lambda part: relaxed(part, weak, strict))
    if isinstance(condition, Not):
        return ~relaxed(condition.args[0], -strict, -weak)
    if not isinstance(condition, Relation) or any(side.may_be_infinite for side in condition.args):
        return condition
    left, right = condition.args[:: -1 if condition.operator[0] == "<" else 1]
    scale = 1 + abs(left) + abs(right)
    if condition.operator == "!=":
        return relaxed(~eq(left, right), weak, strict)
    if condition.operator == "==":
        return abs(left - right) <= weak * scale
    return left - right >= -(weak if "=" in condition.operator else strict) * scale


def all_hold(conditions: Iterable[Any], instance: Instance) -> bool:
    """Whether they hold, the strict ones with room to spare."""
    return all(evaluate(relaxed(c, NOISE, -MARGIN), instance).all() for c in conditions)


def one_fails(conditions: Iterable[Any], instance: Instance) -> bool:
    """Whether one is clearly false, where it is defined."""
    return any(
        all_hold(domain(c), instance) and evaluate(~relaxed(c, MARGIN, MARGIN), instance).any()
        for c in conditions
    )


def exceeds(larger: float, smaller: float) -> bool:
    return larger > smaller and not math.isclose(larger, smaller, rel_tol=MARGIN, abs_tol=MARGIN)


def cost_of(outcome: Outcome, program: Program) -> float:
    return outcome.value if program.sense == "minimize" else -outcome.value


def cost_at(program: Program, point: Mapping[Symbol, Any], instance: Instance) -> float:
    """The cost once the other variables take their best values; ∞ if it is clearly infeasible."""
    fixed = {v: data(f"{v.name}_fixed", *v.shape) for v in point}
    rest = counterpart(program).transformed(concretised).subs(fixed)
    instance = instance.extended({fixed[v]: value for v, value in point.items()})
    still_open = tuple(c for c in rest.constraints if set(c.relation.symbols) & set(rest.variables))
    settled = [c.relation for c in rest.constraints if c not in still_open]
    if one_fails(settled, instance):
        return math.inf
    if not all_hold(settled, instance):
        raise Unusable
    if not rest.variables:
        return float(evaluate(rest.cost, instance))
    loose = tuple(
        c if c.is_equality else replace(c, relation=_with_room(c.relation)) for c in still_open
    )
    return cost_of(solved(replace(rest, constraints=loose), instance), program)


def _with_room(inequality: Any) -> Any:
    left, right = inequality.args
    return inequality.rebuild((left, right + (NOISE if inequality.operator == "<=" else -NOISE)))


def _transfer_fails(claim: Transfer, instance: Instance) -> bool:
    target = claim.target
    maps = [
        {key: evaluate(value, instance) for key, value in mapping.items()}
        for mapping in (claim.data, claim.point, claim.multipliers)
    ]
    values = [value for mapping in maps for value in mapping.values()]
    if any(np.isnan(value).any() for value in values):
        return True
    if any(abs(value).max() > LARGE for value in values):
        raise Unusable
    mapped, point = instance.extended(maps[0]), maps[1]
    declared = [c for key in claim.data for c in declared_conditions(key, key.declaration)]
    if one_fails(declared, mapped):
        return True
    if not all(evaluate(condition, mapped).all() for condition in declared):
        raise Unusable
    if claim.multipliers and set(point) == set(target.variables):
        signed = [c for c in target.constraints if c.multiplier in maps[2] and not c.is_equality]
        slackness = [
            eq(c.multiplier[c.indices] * c.excess, 0) & (c.multiplier >= 0) for c in signed
        ]
        if one_fails(slackness, mapped.extended(point | maps[2])):
            return True
    cost = cost_at(target, point, mapped)
    if cost == math.inf:
        return True
    try:
        return exceeds(cost, cost_of(solved(target, mapped), target))
    except NotConvexError:
        rivals = ({v: t * value for v, value in point.items()} for t in (0.5, 0.9, 1.1, 2))
        return any(exceeds(cost, cost_at(target, rival, mapped)) for rival in rivals)


def _problems_differ(claim: EquivalentProblems, instance: Instance, seed: int) -> bool:
    programs = claim.left, claim.right
    if set(claim.left.variables) != set(claim.right.variables):
        return True
    points = [{v: instance.values[v] for v in claim.left.variables}]
    points.append({v: abs(value) for v, value in points[0].items()})
    for program in programs:
        with suppress(Error, Unusable):
            best = optimum(program, seed)
            points.append({v: best.get(v, points[0][v]) for v in program.variables})
    for point in points:
        with suppress(Unusable):
            left, right = (cost_at(program, point, instance) for program in programs)
            if exceeds(left, right) or exceeds(right, left):
                return True
    return False


def _gradient(member: Subgradient, instance: Instance) -> Any:
    """The slope by finite differences, where there is only one."""
    step = data("step", *member.point.shape)
    value, shape = (
        member.function.subs({member.argument: member.point + step}),
        instance.shape(step.shape),
    )

    def at(offset: Any) -> Any:
        return evaluate(value, instance.extended({step: offset}))

    steps = 1e-5 * np.eye(math.prod(shape)).reshape(-1, *shape)
    ahead, behind = (
        np.stack([(at(side * h) - at(0 * h)) * side * 1e5 for h in steps], axis=-1)
        for side in (1, -1)
    )
    if not np.allclose(ahead, behind, atol=1e-4):
        raise Unusable
    return (ahead + behind) / 2


def _misses_a_solution(
    claim: EquivalentSystems, instance: Instance, problem: Program, seed: int
) -> bool:
    """The left system is the KKT system of `problem`, so the solver's answer solves it."""
    instance = instance.extended(optimum(problem, seed))
    members = [c for c in claim.right.values() if isinstance(c, Subgradient)]
    slopes = {root_and_positions(c.slope)[0]: _gradient(c, instance) for c in members}
    shaped = {g: value.reshape(instance.shape(g.shape)) for g, value in slopes.items()}
    known = {*problem.symbols, *problem.multipliers, *slopes}
    others = [c for c in claim.right.values() if c not in members and known.issuperset(c.symbols)]
    return one_fails(others, instance.extended(shaped))


def _nodes(claim: Claim) -> list[Node]:
    match claim:
        case Holds():
            return [claim.condition]
        case Transfer():
            maps = (claim.data, claim.point, claim.multipliers)
            values = [value for mapping in maps for value in mapping.values()]
            return [*claim.source.optimum.values(), *values, *claim.target.parts]
        case EquivalentSystems():
            return [*claim.left.values(), *claim.right.values()]
        case SameValue() | EquivalentProblems():
            return [*claim.left.parts, *claim.right.parts]
    raise Unusable


def fails_at(claim: Claim, seed: int, problem: Program | None) -> bool:
    instance = with_optima([*claim.given, *_nodes(claim)], seed)
    if not all_hold([c for given in claim.given for c in (*domain(given), given)], instance):
        raise Unusable
    match claim:
        case Holds():
            return one_fails([claim.condition], instance)
        case Transfer():
            return _transfer_fails(claim, instance)
        case SameValue():
            left, right = (solved_as_drawn(p, seed).value for p in (claim.left, claim.right))
            return exceeds(left, right) or exceeds(right, left)
        case EquivalentProblems():
            return _problems_differ(claim, instance, seed)
        case EquivalentSystems() if problem is not None:
            return _misses_a_solution(claim, instance, problem, seed)
    raise Unusable


def search(claim: Claim, instances: int, problem: Program | None = None) -> tuple[int | None, int]:
    """The seed of the first counterexample or None, and on how many instances the claim held.

    For two systems, `problem` is the one whose KKT system is the first of them.
    """
    held = 0
    for seed in range(3 * instances):
        try:
            if fails_at(claim, seed, problem):
                return seed, held
            held += 1
        except NotConvexError:
            break
        except (Unusable, Error):
            continue
        if held == instances:
            break
    return None, held
