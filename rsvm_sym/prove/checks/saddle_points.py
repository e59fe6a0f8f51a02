"""Multipliers exist under Slater's condition, and a Lagrangian is linearised piece by piece."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rsvm_sym.kernel.definitions import affine, axes, convex, points
from rsvm_sym.kernel.terms import (
    REAL,
    Term,
    eq,
    forall,
    function,
    make,
    name_of,
    substitute,
    variable,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.checks.convexity import has_curvature, is_composite
from rsvm_sym.prove.checks.pieces import ConvexPiece, coefficient, decomposed, is_affine, unit
from rsvm_sym.prove.checks.subgradients import (
    shape_of,
)
from rsvm_sym.prove.statement.problems import StatedFamily, StatedProblem
from rsvm_sym.prove.tactics.context import Context, deducing
from rsvm_sym.prove.tactics.inequalities import about_numbers, added_up, restated
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    at,
    by_axiom,
    conjoined,
    detach,
    generalise,
    instantiate,
    part,
    specialise,
    unfolded,
)


def require_finite_and_convex(problem: StatedProblem) -> None:
    if any(family.is_conic for family in problem.families):
        raise Stuck("the axioms take no semidefinite constraint")
    if problem.domain or not problem.is_convex_throughout or not problem.xs:
        raise Stuck("the axioms take only functions that are finite and convex everywhere")


def _blocks(xs: Sequence[Term]) -> tuple[Any, ...]:
    return tuple(tuple(axis.size for axis in axes(x.type)) for x in xs)


def named(name: str, values: Sequence[Term]) -> dict[str, Term]:
    return {
        name_of(v): value
        for v, value in zip(points(name, [x.type for x in values]), values, strict=True)
    }


def priced_bound(
    context: Context, problem: StatedProblem, interior: Sequence[Term], bound: Theorem
) -> Theorem:
    """That some multipliers make a lower bound on the cost one on the Lagrangian."""
    xs, kinds, values, shown = problem.xs, [], {}, []
    for k, family in enumerate(problem.families):
        kind = "equation" if family.is_equation else "affine" if family.is_affine else "convex"
        kinds.append((kind, shape_of(family.indices)))
        values[f"g{k}"] = function([*family.indices, *xs], family.excess)
        bends = (affine if family.is_affine else convex)(function(xs, family.excess))
        shown.append(generalise(has_curvature(context, bends), family.indices))
    f, p = function(xs, problem.cost), bound.conclusion.args[0].args[0].args[1].args[0]
    rule = by_axiom(
        "lagrange_multipliers", _blocks(xs), *kinds, f=f, p=p, **values, **named("z", interior)
    )
    *premises, is_a_bound = rule.conclusion.args[0].args

    def from_the_bound(outer: Context, names: list[Term], implication: Term) -> Theorem:
        below = specialise(bound, names)
        return outer.supposing(
            implication,
            lambda c, _, goal: c.by_algebra(
                goal, below, c.folded(below.conclusion.args[0], deducing)
            ),
        )

    known = [has_curvature(context, convex(f)), *shown, *context.facts]
    return detach(
        rule,
        conjoined(
            *(context.deduce(p, known) for p in premises),
            context.for_any(is_a_bound, from_the_bound),
        ),
    )


def penalty(context: Context, family: StatedFamily, point: dict[Term, Term]) -> Theorem:
    """0 ≤ −λ·g at a feasible point."""
    g, price = substitute(family.excess, point), family.price
    a, c = map(variable, "ac")
    premise = eq(a, 0) if family.is_equation else (a <= 0) & (c >= 0)
    rule = at(about_numbers(premise, -c * a >= 0), a=g, c=price)
    known = context.deduce(forall(family.indices, rule.conclusion.args[0]))
    return detach(rule, specialise(known, family.indices))


def penalties(context: Context, problem: StatedProblem, point: dict[Term, Term]) -> list[Theorem]:
    """0 ≤ −Σ λ·g for each family, at a feasible point."""
    return [added_up(f.indices, penalty(context, f, point))[0] for f in problem.families]


def multipliers_exist(context: Context, problem: StatedProblem, goal: Term) -> Theorem:
    """Each optimum has multipliers. The facts put the problem's variables in the interior."""
    require_finite_and_convex(problem)

    def at_an_optimum(
        inner: Context, optimal: Theorem, exist: Term, point: dict[Term, Term]
    ) -> Theorem:
        inner.add(unfolded(part(unfolded(optimal), 0)))
        priced = priced_bound(inner, problem, problem.xs, part(unfolded(optimal), 1))
        _, chosen = inner.obtain(priced, problem.prices)
        inner.learn(inner.add(part(chosen, 0)))
        above = specialise(part(chosen, 1), list(point.values()))
        below = penalties(inner, problem, point)

        def is_a_saddle(c: Context, body: Term) -> Theorem:
            signs, attained, least = body.args
            least_of_all = c.for_any(
                least,
                lambda i, names, rule: i.supposing(
                    rule, lambda j, _, b: restated(j, b, specialise(part(chosen, 1), names))
                ),
            )
            return conjoined(c.deduce(signs), c.deduce(attained, [above, *below]), least_of_all)

        return inner.exhibit(exist, problem.prices, lambda c, call: c.folded(call, is_a_saddle))

    def for_a_point(outer: Context, names: list[Term], implication: Term) -> Theorem:
        point = dict(zip(problem.xs, names, strict=True))
        return outer.supposing(
            implication, lambda c, optimal, exist: at_an_optimum(c, optimal, exist, point)
        )

    return context.for_any(goal, for_a_point)


def linearisation(
    context: Context,
    axiom: str,
    piece: ConvexPiece,
    rest: Term,
    least: Theorem,
    xs: Sequence[Term],
    **values: Term,
) -> Theorem:
    """The conclusion of an axiom that replaces the piece, given a bound on rest + piece."""
    (v,) = context.session.fresh_for(piece.outer)
    ks, indices = [context.session.fresh("k", axis) for axis in axes(v.type)], piece.indices
    kind = "affine" if is_affine(piece.argument, xs) else "convex"
    if kind == "convex" and not (piece.name and piece.atom.is_increasing):
        raise Stuck("a function that may fall has an argument that is not affine")
    values |= {"f": function(xs, rest), "c": function(indices, piece.weight)}
    values |= {
        "h": function([*indices, v], piece.outer(v)),
        "a": function([*indices, *ks, *xs], piece.argument(*ks)),
    }
    rule = by_axiom(axiom, _blocks(xs), shape_of(indices), shape_of(ks), kind, **values)
    premise, before = rule.conclusion.args[0].args
    is_bounded = context.for_any(
        before, lambda c, names, goal: restated(c, goal, specialise(least, names))
    )
    return detach(rule, conjoined(is_composite(context, premise, piece, rest, xs), is_bounded))


def first_piece(
    context: Context, term: Term, xs: Sequence[Term]
) -> tuple[ConvexPiece | None, Term]:
    """The outermost piece, if there is any, and the rest of the term."""
    plain, pieces = decomposed(context, term, xs)
    return (pieces[0] if pieces else None), make(
        "add", plain, *(piece.term for piece in pieces[1:])
    )


def flat_in(context: Context, x: Term, xs: Sequence[Term], least: Theorem) -> Theorem:
    """An affine function that is bounded below has the coefficient 0 at each entry of x."""
    bound, value = least.conclusion.args[0](*xs).args
    indices, t = (
        [context.session.fresh("k", axis) for axis in axes(x.type)],
        context.session.fresh("t", REAL),
    )
    slope, origin = (
        coefficient(context, value, xs, x, indices),
        substitute(value, unit(xs, x, indices, 0)),
    )
    along = restated(
        context, bound <= origin + t * slope, specialise(least, [*unit(xs, x, indices, t).values()])
    )
    p, a, c = map(variable, "pac")
    rule = at(about_numbers(p <= a + ((p - a - 1) / c) * c, eq(0, c)), p=bound, a=origin, c=slope)
    return generalise(detach(rule, instantiate(along, {t: (bound - origin - 1) / slope})), indices)


def level_between(
    context: Context, value: Term, xs: Sequence[Term], others: Sequence[Term]
) -> list[Theorem]:
    """Bounds whose surpluses add up to value(xs) − value(others), for a flat affine value."""
    found = []
    for x, other in zip(xs, others, strict=True):
        indices = [context.session.fresh("k", axis) for axis in axes(x.type)]
        slope = coefficient(context, value, xs, x, indices)
        is_flat = specialise(context.deduce(forall(indices, eq(0, slope))), indices)
        a, c = map(variable, "ac")
        rule = at(about_numbers(eq(0, c), c * a >= 0), c=slope, a=x(*indices) - other(*indices))
        found.append(added_up(indices, detach(rule, is_flat))[0])
    return found
