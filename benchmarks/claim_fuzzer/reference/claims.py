"""What each kind of claim says of one point."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.claim_fuzzer.reference import reals, slopes  # noqa: F401  (it enters meanings)
from benchmarks.claim_fuzzer.reference.evaluation import (
    Point,
    Truth,
    attempt,
    entrywise,
    every,
    flat,
    value,
)
from benchmarks.claim_fuzzer.reference.expressions import substituted
from benchmarks.claim_fuzzer.reference.models import floats
from benchmarks.claim_fuzzer.reference.problems import (
    SOLVED,
    VALUE_MARGIN,
    Solved,
    asserted,
    dual_value,
    is_feasible,
    minimum,
    solved,
)
from benchmarks.claim_fuzzer.reference.reals import Ball, Doubt, Undefined
from benchmarks.claim_fuzzer.symbols import SYMBOLS, VARIABLES
from benchmarks.claim_fuzzer.trees import PROBLEMS, Tree, fill


def premises(claim: Tree, point: Point) -> Truth:
    """Whether the point meets the claim's `given`."""
    point.setdefault(SOLVED, {})
    given = claim.keywords.get("given")
    return every(asserted(premise, point) for premise in (given.args if given else ()))


def standing(claim: Tree, point: Point) -> Truth:
    """FALSE at a counterexample, and UNDEFINED where the premises hold but the claim says nothing.

    It is TRUE where the claim holds, and also where a premise fails or has no truth value.
    """
    met = premises(claim, point)
    if met is Truth.TRUE:
        return attempt(KINDS[claim.op], claim, point)
    return met if met is Truth.DOUBTFUL else Truth.TRUE


def _holds(claim: Tree, point: Point) -> Truth:
    return asserted(claim.args[0], point)


def _identity(claim: Tree, point: Point) -> Truth:
    return asserted(Tree("eq", claim.operands), point)


def _together(claim: Tree, point: Point) -> Truth:
    return every(standing(part, point) for part in claim.operands)


def _same_value(claim: Tree, point: Point) -> Truth:
    first, second = claim.operands
    left = dual_value(first, point) if claim.op == "is_dual" else solved(first, point).value
    right = solved(second, point).value
    if isinstance(left, float) or isinstance(right, float):
        return Truth.of(left == right)
    return Truth.of(reals.compare(left, right) == 0)


def _unique(claim: Tree, point: Point) -> Truth:
    instance = solved(claim.args[0], point)
    if not _has_optimum(instance):
        return Truth.TRUE
    chosen = [arg.label for arg in claim.keywords["of"].args] if "of" in claim.keywords else None
    width = max(instance.widths[label] for label in chosen or instance.widths)
    return Truth.FALSE if width > 0.1 else Truth.DOUBTFUL


def _has_optimum(instance: Solved) -> bool:
    try:
        instance.require_optimum()
    except Undefined:
        return False
    return True


def _transfer(claim: Tree, point: Point) -> Truth:
    """Only ever FALSE or DOUBTFUL where the source has an optimum, as floats show no equality."""
    source, target = claim.operands
    if not _has_optimum(solved(source, point)):
        return Truth.TRUE
    maps = [claim.keywords.get(key, Tree("dict")) for key in ("data", "point", "multipliers")]
    try:
        data, *mapped = (
            {pair.args[0].label: value(pair.args[1], point) for pair in each.args} for each in maps
        )
    except Undefined:
        return Truth.FALSE
    for label, item in data.items():
        if not all(SYMBOLS[label].allows(entry) for entry in _decided(item)):
            return Truth.FALSE
    instance = solved(target, substituted(maps[0], point))
    if math.isinf(instance.least):
        return Truth.FALSE
    if not instance.is_moderate:
        raise Doubt
    # Data read from an optimum are only as good as that optimum.
    is_rough = any(isinstance(entry, Ball) for item in data.values() for entry in flat(item))
    margin = (50 if is_rough else 2) * VALUE_MARGIN * (1 + abs(instance.least))
    loss = max(_excess_cost(instance, mapped[0]), _duality_gap(instance, mapped[1]))
    return Truth.FALSE if loss > margin else Truth.DOUBTFUL


def _decided(item: Any) -> list[Fraction | float]:
    """The entries, of which an inexact one must be clearly on one side of 0."""
    return [float(e) if isinstance(e, Ball) and reals.sign(e) else e for e in flat(item)]


def _excess_cost(instance: Solved, claimed: dict[str, Any]) -> float:
    model, near = instance.model, []
    for label, item in claimed.items():
        radius = floats(entrywise(lambda entry: reals.ball(entry).radius, item)) + 1e-6
        near.append(cp.abs(model.variables[label] - floats(item)) <= radius)
    return minimum(model.cost, [*model.constraints, *near]) - instance.least


def _duality_gap(instance: Solved, claimed: dict[str, Any]) -> float:
    """The laws that claim multipliers have strongly convex costs, so an error matters little."""
    if not claimed:
        return 0
    model = instance.model
    cost, kept = model.cost, []
    for label, family in model.families.items():
        if label not in claimed:
            kept += family
            continue
        (member,), price = family, floats(claimed[label])
        if not isinstance(member, cp.constraints.Equality):
            if any(
                float(e) < -2 * float(reals.ball(e).radius) - 1e-6 for e in flat(claimed[label])
            ):
                return math.inf
            price = np.maximum(price, 0)
        cost = cost + cp.sum(cp.multiply(price, member.expr))
    return instance.least - minimum(cost, kept)


def _convex(claim: Tree, point: Point) -> Truth:
    """On the segment from the variables to their primed copies."""
    problem = claim.args[0]
    labels = problem.names & VARIABLES
    ends = [point, point | {label: point[f"{label}'"] for label in labels}]
    if not all(is_feasible(problem, end) for end in ends):
        return Truth.TRUE
    sense = 1 if problem.op == "minimize" else -1
    first, last = (value(problem.args[0], end) for end in ends)

    def is_below_chord(share: Fraction) -> Truth:
        between = point | {x: point[x] * (1 - share) + ends[1][x] * share for x in labels}
        if not is_feasible(problem, between):
            return Truth.FALSE
        gap = first * (1 - share) + last * share - value(problem.args[0], between)
        return Truth.of(sense * reals.sign(gap) >= 0)

    return every(attempt(is_below_chord, Fraction(1, parts)) for parts in (2, 3))


def _kkt(problem: Tree) -> list[Tree]:
    """For a smooth minimisation in z with one constraint, whose multiplier is lam."""
    constraint = problem.keywords["lam"]
    excess = Tree("-", constraint.args[::-1] if constraint.op == ">=" else constraint.args)
    texts = ["eq(grad(cost + lam * excess, z), 0)"]
    texts += [] if constraint.op == "eq" else ["lam >= 0", "eq(lam * excess, 0)"]
    return [constraint, *(fill(text, cost=problem.args[0], excess=excess) for text in texts)]


def _solves(side: Tree, point: Point) -> bool:
    """Whether the variables solve a system, or are feasible in a problem."""
    if side.op in PROBLEMS:
        return is_feasible(side, point)
    conditions = _kkt(side.args[0]) if side.op == "kkt" else side.args
    truths = (asserted(condition, point) for condition in conditions)
    return bool(every(Truth.FALSE if part is Truth.UNDEFINED else part for part in truths))


def _require_defined_data(tree: Tree, point: Point) -> None:
    """Data for which a side is undefined are outside an equivalence."""
    if tree.op == "/" and tree.args[0].names & VARIABLES:
        _require_defined_data(fill("1 / divisor", divisor=tree.args[1]), point)
    is_partial = tree.op in ("/", "log", "sqrt", "entropy", "**", "entry", "max", "min")
    if is_partial and not tree.names & VARIABLES:
        if asserted(Tree("eq", (tree, tree)), point) is Truth.UNDEFINED:
            raise Doubt
        return
    for arg in tree.args:
        _require_defined_data(arg, point)


def _equivalent(claim: Tree, point: Point) -> Truth:
    left, right = claim.operands
    for side in (left, right):
        _require_defined_data(side, point)
    solves = _solves(left, point)
    if solves != _solves(right, point):
        return Truth.FALSE
    if left.op not in PROBLEMS:
        return Truth.TRUE
    if left.op != right.op:
        return Truth.FALSE
    return asserted(Tree("eq", (left.args[0], right.args[0])), point) if solves else Truth.TRUE


KINDS: dict[str, Callable[[Tree, Point], Truth]] = {
    "holds": _holds,
    "identity": _identity,
    "together": _together,
    "same_value": _same_value,
    "is_dual": _same_value,
    "unique": _unique,
    "transfer": _transfer,
    "convex": _convex,
    "equivalent": _equivalent,
}
