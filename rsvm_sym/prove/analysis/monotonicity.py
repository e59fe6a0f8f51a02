"""An inequality in one number that is tight at some point, by the signs of its derivatives."""

from __future__ import annotations

import itertools
from contextlib import suppress

from rsvm_sym.kernel.polynomials import NOTHING, Polynomial
from rsvm_sym.kernel.ring import MINUS
from rsvm_sym.kernel.terms import REAL, Term, eq, function, make, number
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import is_ground, products_of
from rsvm_sym.prove.analysis.termwise import outright
from rsvm_sym.prove.checks.gradients import Slopes
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import Stuck, by_axiom, conjoined, detach, discharge, generalise
from rsvm_sym.prove.tactics.replacement import replaced
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import atom_term, polynomial_term

MAX_TRIES = 3
_ORDINALS = ("first", "second", "third")
_ONE_SIGN = "the {} derivative of the difference of the sides keeps its sign"
_CURVED = ("exp", "log", "raise")


def by_derivatives(context: Context, goal: Term) -> Theorem | None:
    test = context.normaliser.polynomial(goal).atom
    if test is None or test.kind != "nonneg":
        return None
    return _by_signs(context, goal, test.args[0]) or _by_logarithms(context, goal, test.args[0])


def _by_logarithms(context: Context, goal: Term, side: Polynomial) -> Theorem | None:
    """A positive sum is at most an exponential if its logarithm is at most the exponent."""
    algebra, terms = context.normaliser.algebra, products_of(side)
    above = [term for term in terms if term.coefficient > 0]
    below = MINUS * algebra.add(term for term in terms if term.coefficient < 0)
    if len(above) != 1 or not (above[0].known.is_positive and below.known.is_positive):
        return None
    gap = algebra.expanded(algebra.log(above[0])) - algebra.expanded(algebra.log(below))
    if not any(atom.kind == "exp" for atom in above[0].factors):
        return None
    shown = _by_signs(context, polynomial_term(gap) >= 0, gap)
    rule = by_axiom("tangent_of_exp", a=polynomial_term(gap))
    return shown and outright(context, goal, [shown, rule])


def _by_signs(context: Context, goal: Term, gap: Polynomial) -> Theorem | None:
    normal = context.normaliser.polynomial
    side, atoms = polynomial_term(gap), sorted(filter(is_ground, gap.walk()))
    curved = [a for a in atoms if a.kind in _CURVED]
    entries = [atom_term(a) for a in atoms if a.kind == "entry" and not a.known.values]
    moving = [x for x in entries if any(x in atom_term(a).walk() for a in curved if not a.height)]
    t = context.session.fresh("t", REAL)
    curves = {x: function([t], replaced(side, {x: t}.get)) for x in moving}
    tight = (
        (x, start)
        for x, start in itertools.product(moving, [number(0), number(1), *entries])
        if start is not x and normal(curves[x](start)) == NOTHING
    )
    for x, start in itertools.islice(tight, MAX_TRIES):
        with suppress(Stuck):
            cases = [_on_one_side(context, curves[x], x, start, way) for way in (1, -1)]
            return outright(context, goal, cases)
    return None


def _on_one_side(context: Context, curve: Term, x: Term, start: Term, way: int) -> Theorem:
    inner, case = context.branch(), start <= x if way > 0 else x <= start
    inner.because("suppose", inner.suppose(case))
    shown = outright(inner, curve(x) >= 0, inner.facts) or _rises(inner, curve, x, start, way, 1)
    return discharge(shown, case)


def _rises(context: Context, curve: Term, x: Term, start: Term, way: int, order: int) -> Theorem:
    """0 ≤ curve(x), since the curve does not fall on the way from the start to x."""
    session, inner = context.session, context.branch()
    at_first = context.deduce(curve(start) >= 0, effort=QUICK_EFFORT)
    z, t = session.fresh("z", REAL), session.fresh("t", REAL)
    a, b = (start, x)[::way]
    between = (a <= z) & (z <= b)
    inner.because("suppose", inner.suppose(between))
    inner.note_signs(curve(z))
    rising = function([t], way * curve(t))
    found = Slopes(inner, t).of(rising(z + t))
    slope = function([z], polynomial_term(inner.normaliser.polynomial(found.conclusion.args[1])))
    sign = outright(inner, slope(z) >= 0, inner.facts)
    if sign is None and order == len(_ORDINALS):
        raise Stuck("no derivative has one sign")
    sign = (
        inner.because("differentiated", sign)
        if sign
        else _rises(inner, slope, z, start, way, order + 1)
    )
    rule = by_axiom("rising_function", a=a, b=b, f=rising, g=slope)
    is_ordered, everywhere = rule.conclusion.args[0].args
    hole, same = session.fresh("hole", REAL), eq(found.conclusion.args[1], slope(z))
    rewriting = (hole, make("slope", found.conclusion.args[0], hole))
    simple = detach(Theorem("rewrite", (inner.by_algebra(same),), rewriting), found)
    both = inner.by_algebra(everywhere.args[0](z).args[1], simple, sign)
    each = generalise(discharge(both, between), [z], everywhere)
    whole = detach(rule, conjoined(context.deduce(is_ordered, effort=QUICK_EFFORT), each))
    whole = context.because(_ONE_SIGN.format(_ORDINALS[order - 1]), whole)
    return context.deduce(curve(x) >= 0, [whole, at_first], QUICK_EFFORT)
