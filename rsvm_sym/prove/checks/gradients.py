"""A derived gradient is the derivative, by one axiom for each operation along a line."""

from __future__ import annotations

from typing import Any

from rsvm_sym.kernel.definitions import axes, entrywise
from rsvm_sym.kernel.terms import REAL, Term, eq, function, make, number, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.checks.pieces import HALF, coefficient, is_affine
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import sum_of_zeros
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    by_axiom,
    conjoined,
    detach,
    discharge,
    generalise,
)

_LONGEST_PRODUCT = 12
_OF_ONE_FUNCTION = {"exp": "slope_of_exp", "log": "slope_of_log", "abs": "slope_of_a_magnitude"}


def is_the_gradient(context: Context, call: Term) -> Theorem:
    def along(inner: Context, directions: list[Term], goal: Term) -> Theorem:
        (t,), wanted = inner.session.fresh_for(goal.args[0]), goal.args[1]
        found = Slopes(inner, t).of(goal.args[0](t))
        hole = inner.session.fresh("hole", REAL)
        same = _same_slope(inner, found.conclusion.args[1], wanted, directions[0])
        rule = Theorem("rewrite", (same,), (hole, make("slope", found.conclusion.args[0], hole)))
        return inner.by_algebra(goal, detach(rule, found))

    return context.folded(call, lambda inner, goal: inner.for_any(goal, along))


def _same_slope(context: Context, found: Term, wanted: Term, direction: Term) -> Theorem:
    """Two linear functions of the direction are equal, outright or entry by entry."""
    if context.is_evident(eq(found, wanted)):
        return context.by_algebra(eq(found, wanted))
    at = [context.session.fresh("k", axis) for axis in axes(direction.type)]
    ours, theirs = (
        coefficient(context, side, [direction], direction, at) for side in (found, wanted)
    )
    each = context.deduce(
        eq(ours * direction(*at), theirs * direction(*at)), [context.deduce(eq(ours, theirs))]
    )
    return context.deduce(eq(found, wanted), [sum_of_zeros(context, at, each)])


class Slopes:
    """The slope at t = 0 of each part of a term."""

    def __init__(self, context: Context, t: Term) -> None:
        self._context, self._t = context, t
        self._known: dict[Term, Theorem] = {}

    def of(self, term: Term) -> Theorem:
        if term not in self._known:
            self._known[term] = self._exactly(term, self._by_a_rule(term))
        return self._known[term]

    def _exactly(self, term: Term, theorem: Theorem) -> Theorem:
        """The same slope, of the term as it is written."""
        curve, slope = theorem.conclusion.args
        if curve(self._t) is term:
            return theorem
        same = generalise(self._context.by_algebra(eq(curve(self._t), term)), [self._t])
        hole = self._context.session.fresh("hole", curve.type)
        return self._context.apply(
            Theorem("rewrite", (same,), (hole, make("slope", hole, slope))), theorem
        )

    def _rule(self, name: str, *known: Theorem, **values: Any) -> Theorem:
        for names, theorem in zip(("fa", "gb"), known, strict=False):
            values |= dict(zip(names, theorem.conclusion.args, strict=True))
        rule = by_axiom(name, **values)
        return detach(rule, self._supplied(rule.conclusion.args[0], known))

    def _supplied(self, premise: Term, known: tuple[Theorem, ...]) -> Theorem:
        if premise.op == "and":
            return conjoined(*(self._supplied(piece, known) for piece in premise.args))
        exact = (theorem for theorem in known if theorem.conclusion is premise)
        return next(exact, None) or self._context.deduce(
            premise, [*known, *self._context.facts] if premise.op == "slope" else None
        )

    def _by_a_rule(self, term: Term) -> Theorem:
        context, t, args = self._context, self._t, term.args
        if is_affine(term, [t]):
            start, rise = substitute(term, {t: number(0)}), coefficient(context, term, [t], t, ())
            return by_axiom("slope_of_a_line", a=start, b=rise)
        match term.op:
            case "add" | "multiply" if args[1:]:
                rest = args[1] if len(args) == 2 else make(term.op, *args[1:])
                return self._rule(
                    "sum_rule" if term.op == "add" else "product_rule",
                    self.of(args[0]),
                    self.of(rest),
                )
            case "add" | "multiply":
                return self.of(args[0])
            case "sum":
                (index,) = context.session.fresh_for(args[0])
                each = self.of(args[0](index))
                curves, slopes = (
                    function([index, t], args[0](index)),
                    function([index], each.conclusion.args[1]),
                )
                rule = by_axiom("finite_sum_rule", index.type.size, f=curves, v=slopes)
                return context.apply(rule, generalise(each, [index]))
            case "if" if t not in args[0].free:
                return self._by_cases(*args)
            case "power":
                return self._of_a_power(args[0], term.label)
            case "raise" if t not in args[1].free:
                return self._rule("power_rule", self.of(args[0]), s=args[1])
            case "max":
                return self._rule("slope_of_a_maximum", *map(self.of, args))
            case "norm" if context.is_evident(eq(args[0], HALF)):
                return self.of(make("sum", entrywise(lambda entry: entry**2, args[1])) ** HALF)
            case "norm" if context.is_evident(eq(args[0], 1)):
                return self.of(make("sum", entrywise(abs, args[1])))
            case op if op in _OF_ONE_FUNCTION:
                return self._rule(_OF_ONE_FUNCTION[op], self.of(args[0]))
        raise Stuck(f"no axiom gives the slope of this {term.op}")

    def _of_a_power(self, base: Term, degree: int) -> Theorem:
        if degree == -1:
            return self._rule("slope_of_a_reciprocal", self.of(base))
        if degree == 2 and base.op == "max" and number(0) in base.args:
            return self._rule(
                "slope_of_a_squared_hinge", self.of(base.args[base.args[0] is number(0)])
            )
        if abs(degree) > _LONGEST_PRODUCT:
            raise Stuck("the power is too high to be written as a product")
        return self.of(make("multiply", *[base if degree > 0 else base**-1] * abs(degree)))

    def _by_cases(self, condition: Term, then: Term, otherwise: Term) -> Theorem:
        values, cases = {"c": condition}, []
        for names, holds, branch in (("fa", condition, then), ("gb", ~condition, otherwise)):
            inner = self._context.branch()
            inner.suppose(holds)
            theorem = Slopes(inner, self._t).of(branch)
            values |= dict(zip(names, theorem.conclusion.args, strict=True))
            cases.append(discharge(theorem, holds))
        return self._context.apply(by_axiom("slope_by_cases", **values), conjoined(*cases))
