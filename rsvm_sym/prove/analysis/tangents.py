"""Tangent lines of exp and log, at the points that are in play, alone and added up."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from operator import itemgetter
from typing import Any

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import NOTHING, UNIT, Monomial, Polynomial, Product
from rsvm_sym.kernel.ring import MINUS
from rsvm_sym.kernel.terms import Term, eq, implies, make, total, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, is_ground, products_of
from rsvm_sym.prove.analysis.shares import opened, summed_axes
from rsvm_sym.prove.tactics import logic
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import about_numbers, nonneg, restated, scaled, surplus
from rsvm_sym.prove.tactics.logic import (
    assume,
    by_axiom,
    detach,
    discharge,
    generalise,
    instantiate,
    part,
)
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.spelling import atom_term, polynomial_term, product_term

MAX_POINTS, MAX_ANCHORS, MAX_FINER, MAX_SUMMED = 6, 15, 4, 5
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
        weight = Product(abs(Fraction(logs[0].coefficient)), dict(factors))
        unit = Product(1 / Fraction(weight.coefficient), {})
        own = algebra.expanded(unit * algebra.add(logs))
        yield weight, own
        shares = [_quotient(term, weight) for term in products_of(side)]
        rest = [s for s in shares if s and all(atom.kind != "log" for atom in s.factors)]
        if rest:
            yield weight, own + algebra.expanded(algebra.add(rest))


def _quotient(term: Product, weight: Product) -> Product | None:
    """The term over the weight, if the factors of the weight that vary or may be 0 divide it."""
    for atom, exponent in ((a, e) for a, e in weight.factors.items() if e):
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
    words = _OF_LOG if {atom.kind for atom in t.atoms} == {"log"} else _OF_EXP
    return context.because(words, context.by_algebra(surplus(rule.conclusion) >= 0, rule))


def _gaps(play: InPlay) -> list[tuple[list[Term], Polynomial]]:
    """Each exponent less each other one, each logarithm likewise, and sums of logarithms."""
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
        gaps |= dict.fromkeys(_log_of_ratio(play.algebra, side))
        for _, whole in logarithms(play.algebra, side):
            gaps[whole] = None
            exponents |= dict.fromkeys(_exponents(play, play.normal(_exp(whole))))
            exponents |= {t.scaled(-1): None for t in _exponents(play, play.normal(_exp(whole)))}
    for kink in (a for t in list(exponents) for a in t.atoms if a.kind in ("abs", "max")):
        exponents |= dict.fromkeys(p.scaled(sign) for p in kink.args for sign in (1, -1) if p.terms)
    inside = (atom for t in list(exponents) for atom in t.atoms if atom.kind == "log")
    exponents |= dict.fromkeys(map(Polynomial.single, inside))
    for points in (exponents, logs):
        pairs = itertools.combinations([NOTHING, *list(points)[:MAX_POINTS]], 2)
        gaps |= dict.fromkeys(a - b for a, b in pairs)
    signed = dict.fromkeys(gap.scaled(sign) for gap in gaps for sign in (1, -1) if gap.terms)
    found = [
        ([i for i in dict.fromkeys(arbitrary) if slot_of(i) in gap.slots], gap) for gap in signed
    ]
    return [(used, gap) for used, gap in found if len(used) < 3]


def _log_of_ratio(algebra: Algebra, side: Polynomial) -> Iterator[Polynomial]:
    """Where two products are compared, and an exponential is among their factors."""
    if len(terms := products_of(side)) == 2:
        ratio = MINUS * terms[0] * algebra.power(terms[1], -1)
        if ratio.known.is_positive and any(atom.kind == "exp" for atom in ratio.factors):
            yield algebra.expanded(algebra.log(ratio))


def scalar_tangents(play: InPlay) -> list[Theorem]:
    """The tangents at 0 and at 1 are among the facts about each atom, so they are left out."""
    gaps = _gaps(play)
    return [generalise(_tangent(play.context, gap), used) for used, gap in gaps if not gap.atom]


def finer_bounds(play: InPlay) -> Iterator[list[Theorem]]:
    """Bounds of a higher order, a few at a time."""
    context, gaps = play.context, [gap for used, gap in _gaps(play) if not used][:MAX_FINER]
    for pair in zip(gaps[::2], gaps[1::2], strict=False):
        if all(atom.kind == "log" for atom in pair[0].atoms):
            rules = (by_axiom("rational_bound_of_log", a=_exp(gap)) for gap in pair)
            yield [context.because("a rational bound on log", rule) for rule in rules]
            yield [_tangent(context, gap.scaled(Fraction(1, 2))) for gap in pair]
        elif all(atom.kind != "log" for atom in pair[0].atoms):
            rules = (by_axiom("series_of_exp", a=polynomial_term(gap)) for gap in pair)
            yield [context.because("the series of exp", rule) for rule in rules]


def split_logarithms(play: InPlay) -> Iterator[Theorem]:
    """The normal form splits the logarithm of a product only if that cannot be 0."""
    for atom in (a for a in play.atoms if a.kind == "log" and is_ground(a)):
        if not atom.args[0].known.is_nonzero and not atom.args[0].atom:
            inner, is_not_zero = play.context.branch(), ~eq(polynomial_term(atom.args[0]), 0)
            inner.learn(assume(is_not_zero))
            apart = polynomial_term(inner.normaliser.polynomial(atom_term(atom)))
            same = discharge(inner.by_algebra(eq(atom_term(atom), apart)), is_not_zero)
            yield play.context.because("the logarithm of a product", same)


def _exp(t: Polynomial) -> Term:
    return make("exp", polynomial_term(t))


def summed_tangents(play: InPlay) -> Iterator[list[Theorem]]:
    """A tangent to each term of a sum, as for Jensen and Gibbs. The best fits come first."""
    if not any(atom.kind in ("exp", "log") for atom in play.atoms):
        return
    ranked: dict[Polynomial, tuple[int, Any]] = {}
    for side, at, weight, gap in _tangent_points(play):
        level = gap + play.normal(make("log", weight))
        is_entropy = play.normal(weight).atom is not None and len(level.terms) < len(gap.terms)
        term = weight * (_exp(gap) - 1 - polynomial_term(gap))
        if is_entropy:
            term = _entropy_gap(weight, polynomial_term(level))
        whole = play.normal(total(at, term))
        if whole.constant is None and not play.strangers(total(at, term)):
            misfit = len({m for m, _ in whole.terms} ^ {m for m, _ in side.terms})
            misfit += 2 * len({*whole.atoms} ^ {*side.atoms})
            lemma = (
                partial(_of_entropy, play, at, weight, level)
                if is_entropy
                else partial(_weighted, play, at, weight, gap)
            )
            ranked[whole] = min(
                ranked.get(whole, (misfit, lemma)), (misfit, lemma), key=itemgetter(0)
            )
    for _, lemma in sorted(ranked.values(), key=itemgetter(0))[:MAX_SUMMED]:
        yield lemma()


def _tangent_points(play: InPlay) -> Iterator[tuple[Polynomial, list[Term], Term, Polynomial]]:
    """For a side with sums: their indices, a weight, and the step from a point of contact."""
    ground = [side for indices, side in play.sides() if not indices]
    inside = [t for side in ground for t in _exponents(play, side)]
    inside += [atom.args[0] for side in ground for atom in side.atoms if atom.kind == "log"]
    ground += dict.fromkeys(filter(summed_axes, inside))
    points = [whole for side in ground for _, whole in logarithms(play.algebra, side)]
    points = [p for p in points if all(atom.kind == "log" for atom in p.atoms)]
    points += [t for side in ground for t in _exponents(play, side)]
    points += [Polynomial.single(a) for a in play.atoms if a.kind == "log" and is_ground(a)]
    signed = (
        p.scaled(s)
        for p in (UNIT, *points)
        for s in (1, -1)
        if not any(s.is_index for s in p.slots)
    )
    anchors, seen = list(dict.fromkeys([NOTHING, *signed]))[:MAX_ANCHORS], set()
    has_roots = any(e % 1 for atom in play.sums for m, _ in atom.args[0].terms for _, e in m)
    scales = (1, -1, Fraction(1, 2), Fraction(-1, 2))[: 4 if has_roots else 2]
    for side, types in ((p, types) for p in ground for types in summed_axes(p)):
        at = play.indices(types)
        each, slots = opened(play.algebra, side, at)[0], [*map(slot_of, at)]
        readings = list(logarithms(play.algebra, each))
        for term in products_of(each):
            if (t := _exponent(play.algebra, term.split(slots)[1])).terms:
                others = {a: e for a, e in term.factors.items() if a.kind != "exp"}
                readings.append((Product(1, others), t))
        for (weight, whole), anchor, scale in itertools.product(readings, anchors, scales):
            weight, gap = weight.split(slots)[1], (whole - anchor).scaled(scale)
            key = tuple(weight.factors.items()), gap
            if weight.known.is_nonneg and gap.slots.issuperset(slots) and key not in seen:
                seen.add(key)
                yield side, at, product_term(weight), gap


def _weighted(play: InPlay, at: Sequence[Term], weight: Term, gap: Polynomial) -> list[Theorem]:
    context, tangent = play.context, _tangent(play.context, gap)
    return play.summed(
        at, scaled(tangent, nonneg(context, weight)), context.session.reasons[tangent]
    )[:1]


def _of_entropy(play: InPlay, at: Sequence[Term], weight: Term, level: Polynomial) -> list[Theorem]:
    both = play.context.apply(instantiate(_entropy(), {_W: weight, _T: polynomial_term(level)}))
    reason = "t log t lies above its tangents"
    touching = play.context.because(f"{reason}, and meets each only once", part(both, 1))
    return [*play.summed(at, part(both, 0), reason), generalise(touching, at)]


def _entropy_gap(w: Term, t: Term) -> Term:
    return w * make("log", w) - w * t - w + make("exp", t)


_W, _T = variable("w"), variable("t")


@cache
def _entropy() -> Theorem:
    """For w ≥ 0, w log w − wt − w + exp t is not negative, and is 0 only at w = exp t."""
    context = Context(Session())
    gap = _entropy_gap(_W, _T)
    goal = (gap >= 0) & implies(gap <= 0, eq(_W, make("exp", _T)))
    inside = context.branch()
    inside.learn(assume(_W > 0))
    half = by_axiom("tangent_of_exp", a=(_T - make("log", _W)) / 2)
    root, rise = _W ** Fraction(1, 2), make("exp", _T / 2)
    square = restated(inside, (root - rise) ** 2 <= gap, scaled(half, nonneg(inside, 2 * _W)))
    a, b, c = map(variable, "abc")
    rule = about_numbers((a - b) ** 2 <= c, (c >= 0) & implies(c <= 0, eq(a**2, b**2)))
    positive = inside.by_algebra(goal, detach(logic.at(rule, a=root, b=rise, c=gap), square))
    whole = context.deduce(goal, [discharge(positive, _W > 0), assume(_W >= 0)])
    return context.session.finished(discharge(whole, _W >= 0))
