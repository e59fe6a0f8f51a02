"""Tangent lines of exp and log, at the points that are in play, alone and added up."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import NOTHING, UNIT, Monomial, Polynomial, Product
from rsvm_sym.kernel.terms import Term, eq, implies, make, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, is_ground, products_of
from rsvm_sym.prove.analysis.shares import opened, summed_axes
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import about_numbers, nonneg, restated, scaled, surplus
from rsvm_sym.prove.tactics.logic import (
    assume,
    at,
    by_axiom,
    detach,
    discharge,
    generalise,
    instantiate,
    part,
)
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.spelling import polynomial_term, product_term

MAX_POINTS, MAX_ANCHORS = 5, 7
_OF_EXP = "exp lies above its tangents"
_OF_LOG = "log lies below its tangents"


def logarithms(algebra: Algebra, side: Polynomial) -> Iterator[tuple[Product, Polynomial]]:
    """Ways to read part of a side as weight·L, where L has logarithms with rational factors."""
    groups: dict[Monomial, list[Product]] = defaultdict(list)
    for term in products_of(side):
        for atom in (a for a, e in term.factors.items() if a.kind == "log" and e == 1):
            groups[tuple(term.without(atom).factors.items())].append(
                Product(term.coefficient, {atom: 1})
            )
    for factors, logs in groups.items():
        weight = Product(abs(logs[0].coefficient), dict(factors))
        unit = Product(1 / Fraction(weight.coefficient), {})
        own = algebra.expanded(unit * algebra.add(logs))
        yield weight, own
        shares = [_quotient(term, weight) for term in products_of(side)]
        rest = [s for s in shares if s and all(atom.kind != "log" for atom in s.factors)]
        if rest:
            yield weight, own + algebra.expanded(algebra.add(rest))


def _quotient(term: Product, weight: Product) -> Product | None:
    """The term over the weight, if the factors of the weight that vary or may be 0 divide it."""
    for atom, exponent in weight.factors.items():
        is_divisor = atom.known.is_nonzero and not any(slot.is_index for slot in atom.slots)
        if not is_divisor and term.factors.get(atom, 0) / exponent < 1:
            return None
        term = term * Product(1, {atom: -exponent}) if is_divisor else term.without(atom, exponent)
    return Product(term.coefficient / Fraction(weight.coefficient), term.factors)


def _exponent(algebra: Algebra, term: Product) -> Polynomial:
    """The t of the term's factor exp t."""
    rises = ((atom, e) for atom, e in term.factors.items() if atom.kind == "exp")
    return sum((atom.args[0].scaled(e) for atom, e in rises), NOTHING)


def _exponents(play: InPlay, side: Polynomial) -> list[Polynomial]:
    inside = (arg for a in side.walk() if is_ground(a) and not a.bound for arg in a.args)
    terms = (term for polynomial in (side, *inside) for term in products_of(polynomial))
    return [t for t in dict.fromkeys(_exponent(play.algebra, term) for term in terms) if t.terms]


def _tangent(context: Context, t: Polynomial) -> Theorem:
    """0 ≤ exp t − 1 − t."""
    rule = by_axiom("tangent_of_exp", a=polynomial_term(t))
    words = _OF_LOG if any(atom.kind == "log" for atom in t.atoms) else _OF_EXP
    return context.because(words, context.by_algebra(surplus(rule.conclusion) >= 0, rule))


def scalar_tangents(play: InPlay) -> list[Theorem]:
    """Each exponential against each other one, each logarithm likewise, and sums of logarithms."""
    gaps: dict[Polynomial, None] = {}
    exponents: dict[Polynomial, None] = {}
    logs: dict[Polynomial, None] = {}
    arbitrary: list[Term] = []
    free = [s for s in play.normal(play.goal).slots if s.is_index]
    for indices, side in play.sides():
        # A fact about every index is wanted at the goal's own.
        at = {slot_of(i): s for i in indices for s in sorted(free, key=repr) if s.type == i.type}
        side = play.algebra.renamed(side, at)
        arbitrary += [i for i in indices if slot_of(i) not in at]
        exponents |= dict.fromkeys(_exponents(play, side))
        own = (a for a in sorted(side.walk()) if a.kind == "log" and is_ground(a))
        logs |= dict.fromkeys(map(Polynomial.single, own))
        for _, whole in logarithms(play.algebra, side):
            gaps[whole] = None
            exponents |= dict.fromkeys(_exponents(play, play.normal(_exp(whole))))
            exponents |= {t.scaled(-1): None for t in _exponents(play, play.normal(_exp(whole)))}
    for points in (exponents, logs):
        pairs = itertools.combinations([NOTHING, *list(points)[:MAX_POINTS]], 2)
        gaps |= dict.fromkeys(a - b for a, b in pairs)
    found = []
    for gap in dict.fromkeys(gap.scaled(sign) for gap in gaps for sign in (1, -1)):
        used = [i for i in dict.fromkeys(arbitrary) if slot_of(i) in gap.slots]
        if gap.atom is None and gap.terms and len(used) < 3:
            found.append(generalise(_tangent(play.context, gap), used))
    return found


def _exp(t: Polynomial) -> Term:
    return make("exp", polynomial_term(t))


def summed_tangents(play: InPlay) -> Iterator[Theorem]:
    """A tangent to each term of a sum, as in the inequalities of Jensen and Gibbs."""
    ground = [side for indices, side in play.sides() if not indices]
    if not any(atom.kind in ("exp", "log") for atom in play.atoms):
        return
    points = [whole for side in ground for _, whole in logarithms(play.algebra, side)]
    points = [p for p in points if all(atom.kind == "log" for atom in p.atoms)]
    points += [t for side in ground for t in _exponents(play, side)]
    points += [Polynomial.single(a) for a in play.atoms if a.kind == "log" and is_ground(a)]
    signed = (p.scaled(sign) for p in points for sign in (1, -1))
    anchors, seen = (
        list(dict.fromkeys([NOTHING, UNIT, UNIT.scaled(-1), *signed]))[: 2 * MAX_ANCHORS],
        set(),
    )
    for side, types in ((p, types) for p in ground for types in summed_axes(p)):
        at = play.indices(types)
        each, slots = opened(play.algebra, side, at)[0], [*map(slot_of, at)]
        readings = list(logarithms(play.algebra, each))
        for term in products_of(each):
            if (t := _exponent(play.algebra, term.split(slots)[1])).terms:
                others = {a: e for a, e in term.factors.items() if a.kind != "exp"}
                readings.append((Product(1, others), t))
        for (weight, whole), anchor, sign in itertools.product(readings, anchors, (1, -1)):
            weight, gap = weight.split(slots)[1], whole.scaled(sign) - anchor
            key = tuple(weight.factors.items()), gap
            if weight.known.is_nonneg and gap.slots.intersection(slots) and key not in seen:
                seen.add(key)
                yield from _weighted(play, at, product_term(weight), gap)


def _weighted(play: InPlay, at: Sequence[Term], weight: Term, gap: Polynomial) -> list[Theorem]:
    context, level = play.context, gap + play.normal(make("log", weight))
    if play.normal(weight).atom and len(level.terms) < len(gap.terms):
        rule = instantiate(_entropy(), {_W: weight, _T: polynomial_term(level)})
        if not play.is_telling(at, rule.conclusion.args[1].args[0].args[1]):
            return []
        both = context.apply(rule)
        reason = "t log t lies above its tangents"
        touching = context.because(f"{reason}, and meets each only once", part(both, 1))
        return [*play.summed(at, part(both, 0), reason), generalise(touching, at)]
    if not play.is_telling(at, weight * (_exp(gap) - 1 - polynomial_term(gap))):
        return []
    tangent = _tangent(context, gap)
    each = scaled(tangent, nonneg(context, weight))
    return play.summed(at, each, context.session.reasons[tangent])[:1]


_W, _T = variable("w"), variable("t")


@cache
def _entropy() -> Theorem:
    """For w ≥ 0, w log w − wt − w + exp t is not negative, and is 0 only at w = exp t."""
    context = Context(Session())
    gap = _W * make("log", _W) - _W * _T - _W + make("exp", _T)
    goal = (gap >= 0) & implies(gap <= 0, eq(_W, make("exp", _T)))
    inside = context.branch()
    inside.learn(assume(_W > 0))
    half = by_axiom("tangent_of_exp", a=(_T - make("log", _W)) / 2)
    root, rise = _W ** Fraction(1, 2), make("exp", _T / 2)
    square = restated(inside, (root - rise) ** 2 <= gap, scaled(half, nonneg(inside, 2 * _W)))
    a, b, c = map(variable, "abc")
    rule = about_numbers((a - b) ** 2 <= c, (c >= 0) & implies(c <= 0, eq(a**2, b**2)))
    positive = inside.by_algebra(goal, detach(at(rule, a=root, b=rise, c=gap), square))
    whole = context.deduce(goal, [discharge(positive, _W > 0), assume(_W >= 0)])
    return context.session.finished(discharge(whole, _W >= 0))
