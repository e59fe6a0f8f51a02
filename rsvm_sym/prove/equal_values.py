"""The search for a proof that two problems have one optimal value."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from rsvm_sym.claims.hints import Hint
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import dual
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.program import Program
from rsvm_sym.prove.analysis.stages import by_analysis
from rsvm_sym.prove.both_duals import through_both_duals
from rsvm_sym.prove.changes_of_variables import other_points
from rsvm_sym.prove.claim_proof import Choosers, ClaimProof, Established
from rsvm_sym.prove.multipliers import with_interior_point
from rsvm_sym.prove.optima import Point, require_convex
from rsvm_sym.prove.reformulations import at_equal_cost, reformulated
from rsvm_sym.prove.tactics.logic import Stuck, first_success
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT

MAX_RENAMINGS, MAX_POINTS = 48, 6
MAX_ORDERS = 50_000
Route = Callable[[], Established]


def equal_values(theorem: ClaimProof, hints: Sequence[Hint]) -> Established:
    """By a renaming if there is one, and otherwise by a change of variables."""
    left, right = theorem.claim.left, theorem.claim.right
    thorough = theorem.branch()
    thorough.last_resort = by_analysis

    @cache
    def prepared(primal: Program) -> tuple[Program, Point]:
        require_convex(primal)
        try:
            return dual(primal), with_interior_point(theorem, primal, hints)
        except DerivationError as error:
            raise Stuck(str(error)) from error

    def by_both_duals() -> Established:
        (first, ours), (second, theirs) = prepared(left), prepared(right)
        return through_both_duals(thorough, _changes(first, second), ours, theirs)

    def as_dual(primal: Program, other: Program) -> Established:
        derived, interior = prepared(primal)
        return _by_renaming(
            partial(theorem.strong_duality, primal=primal, interior=interior), derived, other
        )

    def as_changed_dual(primal: Program, other: Program) -> Established:
        derived, interior = prepared(primal)
        return thorough.strong_duality(_changes(derived, other), primal, interior)

    quick: Sequence[Route]
    slow: Sequence[Any]
    if left.sense == right.sense:
        guesses = [reformulated, at_equal_cost]
        quick = [partial(_by_renaming, theorem.same_value, left, right)]
        quick = [*quick, *(partial(theorem.same_value, partial(_only, guess)) for guess in guesses)]
        slow = [lambda: thorough.same_value(_changes(left, right)), by_both_duals]
        slow += [partial(thorough.same_value, partial(_only, at_equal_cost))] * _gains_slacks(
            left, right
        )
    else:
        pairs = sorted([(left, right), (right, left)], key=lambda pair: pair[0].sense != "minimize")
        quick, slow = (
            [partial(route, *pair) for pair in pairs] for route in (as_dual, as_changed_dual)
        )
    try:
        return first_success(quick)
    except Stuck:
        if not theorem.session.may_search:
            raise
    with theorem.session.within_its_time():
        return first_success(
            route for k, route in enumerate(slow) if not k or theorem.session.may_search
        )


def _gains_slacks(left: Program, right: Program) -> bool:
    ours, theirs = ({*counterpart(program).variables} for program in (left, right))
    return ours < theirs or theirs < ours


def _only(guess: Callable[..., Point], *_: Program) -> list[Callable[..., Point]]:
    return [guess]


def _by_renaming(route: Callable[..., Established], left: Program, right: Program) -> Established:
    def choosers(renaming: Point) -> Choosers:
        back = {
            image.symbols[0]: v if image in image.symbols else -v for v, image in renaming.items()
        }
        return lambda start, _: [lambda *_: renaming if start is left else back]

    return first_success(
        partial(route, choosers(r), effort=QUICK_EFFORT) for r in renamings(left, right)
    )


def _changes(left: Program, right: Program) -> Choosers:
    """Nothing is proved of one way until there is a guess for the other too."""
    guesses = {}
    for start, end in ((left, right), (right, left)):
        points = itertools.islice(other_points(start, end), MAX_POINTS)
        if (first := next(points, None)) is None:
            ours, theirs = (", ".join(map(str, counterpart(p).variables)) for p in (start, end))
            raise Stuck(
                f"no values of {theirs} were found that do as well as a point {ours} of the other "
                "problem. Compare each with a problem in between, and join them by rs.together"
            )
        guesses[start] = itertools.chain([first], points)
    return lambda start, _: (partial(_fixed, point) for point in guesses[start])


def _fixed(point: Point, *_: object) -> Point:
    return point


def renamings(left: Program, right: Program) -> Iterator[Point]:
    """Ways to take the variables of `right` to those of `left`, names and signs kept first."""
    ours, theirs = counterpart(left).variables, counterpart(right).variables
    if len(ours) != len(theirs):
        raise Stuck(f"the variables {list(theirs)} cannot be matched with {list(ours)}")
    alike = [
        [
            u
            for u in ours
            if u.shape == v.shape and u.declaration.symmetric >= v.declaration.symmetric
        ]
        for v in theirs
    ]
    choices = [
        [v] * (v in us) + [u for u in us if u != v] for v, us in zip(theirs, alike, strict=True)
    ]
    orders = itertools.islice(itertools.product(*choices), MAX_ORDERS)
    matchings = [order for order in orders if len(set(order)) == len(order)]
    signed = (
        {v: -u if flip else u for v, u, flip in zip(theirs, order, flips, strict=True)}
        for flips in itertools.product((False, True), repeat=len(theirs) if matchings else 0)
        for order in matchings
    )
    return itertools.islice(signed, MAX_RENAMINGS)
