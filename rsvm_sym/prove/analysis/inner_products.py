"""Bounds on the inner products that are in play: Cauchy and Schwarz, Hölder, supporting planes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from rsvm_sym.kernel.definitions import entrywise, inner
from rsvm_sym.kernel.polynomials import Product
from rsvm_sym.kernel.ring import MINUS
from rsvm_sym.kernel.terms import Term, function, function_of, make, total, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, is_ground, products_of
from rsvm_sym.prove.checks.subgradients import some_subgradients
from rsvm_sym.prove.tactics.atom_facts import bound_at
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import about_numbers, nonneg, restated, surplus
from rsvm_sym.prove.tactics.logic import (
    NO_SIGNS,
    Stuck,
    by_axiom,
    conjoined,
    detach,
    generalise,
    instantiate,
    part,
    specialise,
    unfolded,
)
from rsvm_sym.prove.tactics.logic import at as at_values
from rsvm_sym.prove.tactics.networks import at_new_indices, halves, network_of
from rsvm_sym.prove.tactics.spelling import atom_term, body_term, polynomial_term, product_term

MAX_VECTORS, MAX_POINTS = 12, 4
_HALF = Fraction(1, 2)
BELOW_THE_LARGEST = "no term is above the largest"
_CAUCHY_SCHWARZ, _HOELDER = "the Cauchy–Schwarz inequality", "Hölder's inequality"


def _vectors(play: InPlay) -> list[Term]:
    """What was written squared, in a norm or in an inner product, and the halves of sums."""
    found = []
    for loose, whole in play.stated(lambda part: part.op in ("sum", "norm")):
        (k,), body = whole.args[-1].label, whole.args[-1].args[0]
        is_square = whole.op == "sum" and body.op == "power" and body.label == 2
        is_product = whole.op == "sum" and body.op == "multiply" and len(body.args) == 2
        entries = body.args if is_square or is_product else [body]
        found += [function([k], entry) for entry in entries if not loose and k in entry.free]
    found += [half for atom in play.sums for half in halves(network_of(play.context, atom))]
    squared = {
        play.normal(inner(v, v)): v for v in reversed(found) if not play.strangers(inner(v, v))
    }
    return list(reversed(squared.values()))[:MAX_VECTORS]


def cauchy_schwarz(play: InPlay) -> Iterator[Theorem]:
    context, vectors = play.context, _vectors(play)
    vectors += [
        function_of(t.arguments, lambda _: 1) for t in dict.fromkeys(v.type for v in vectors)
    ]
    triples = []
    for u, v in itertools.combinations(vectors, 2):
        for a, b in ((u, v), (entrywise(abs, u), entrywise(abs, v))) if u.type == v.type else ():
            squares = (entrywise(lambda entry: entry**2, each) for each in (u, v))
            triples.append((*squares, entrywise(Term.__mul__, a, b)))
    bodies = [body_term(a) for a in play.sums if not a.bound[1:] and a.args[0].known.is_nonneg]
    written = (whole.args[0] for loose, whole in play.stated(lambda p: p.op == "sum") if not loose)
    product = context.normaliser.product
    bodies += [
        v
        for v in written
        if product(v.args[0]).known.is_nonneg > play.normal(v.args[0]).known.is_nonneg
    ]
    bodies += [function_of(t.arguments, lambda _: 1) for t in dict.fromkeys(v.type for v in bodies)]
    for u, v in itertools.combinations(bodies[:MAX_VECTORS], 2):
        if u.type == v.type:
            triples.append((u, v, entrywise(lambda a, b: (a * b) ** _HALF, u, v)))
    seen = set()
    for u, v, w in triples:
        sums = [make("sum", each) for each in (u, v, w)]
        form = (
            play.normal(sums[2] ** 2 <= sums[0] * sums[1]) if not play.strangers(sums[2]) else None
        )
        if form and form.atom and form not in seen:
            seen.add(form)
            with suppress(Stuck):
                yield between_sums(context, u, v, w)


def between_roots(play: InPlay) -> Iterator[Theorem]:
    """Cauchy and Schwarz with lengths in place of their squares, if the goal has two lengths."""
    terms = products_of(play.normal(surplus(play.goal))) if play.goal.op in ("le", "lt") else []
    if not any(sum(e % 1 > 0 and bool(a.height) for a, e in t.factors.items()) > 1 for t in terms):
        return
    a, b, c = map(variable, "abc")
    rule = about_numbers(make("and", a >= 0, b >= 0, c**2 <= a * b), abs(c) <= a**_HALF * b**_HALF)
    for squared in itertools.islice(cauchy_schwarz(play), MAX_POINTS):
        square, product = squared.conclusion.args
        each = at_values(rule, a=product.args[0], b=product.args[1], c=square.args[0])
        with suppress(Stuck):
            yield play.context.because(_CAUCHY_SCHWARZ, play.context.apply(each, squared))


def at_each_index(play: InPlay) -> Iterator[Theorem]:
    """Cauchy and Schwarz for an inner product inside another sum, and the sum of that."""
    for loose, whole in play.stated(lambda part: part.op == "sum"):
        (k,), body = whole.args[0].label, whole.args[0].args[0]
        if not (loose and body.op == "multiply" and len(body.args) == 2):
            continue
        u, v = (function([k], entry**2) for entry in body.args)
        bound = make("sum", u) * make("sum", v)
        if u is v or (play.strangers(bound) and play.strangers(total(loose, bound))):
            continue
        with suppress(Stuck):
            each = between_sums(play.context, u, v, whole.args[0])
            yield generalise(each, loose)
            if not play.strangers(total(loose, surplus(each.conclusion))):
                gap = restated(play.context, surplus(each.conclusion) >= 0, each)
                yield play.summed(loose, gap, _CAUCHY_SCHWARZ)[0]


def between_sums(context: Context, u: Term, v: Term, w: Term) -> Theorem:
    """(Σ w)² ≤ Σ u · Σ v, where w² = u·v."""

    def each(inner: Context, _: object, body: Term) -> Theorem:
        signs = (nonneg(inner, piece.args[1]) for piece in body.args[:2])
        return conjoined(*signs, inner.by_algebra(body.args[2]))

    rule = by_axiom("cauchy_schwarz", u.type.arguments[0].size, u=u, v=v, w=w)
    signs = context.only(()).for_any(rule.conclusion.args[0], each)
    return context.because(_CAUCHY_SCHWARZ, detach(rule, signs))


def entry_bounds(play: InPlay) -> Iterator[Theorem]:
    """For each maximum that is in play, that no term is above it."""
    for atom in (a for a in play.atoms if a.kind == "largest" and is_ground(a)):
        at = play.indices([atom.bound[0].type])
        rule = bound_at(atom, tuple(at), NO_SIGNS)
        if rule and play.context.is_evident(rule.conclusion.args[0]):
            yield generalise(play.context.because(BELOW_THE_LARGEST, play.context.apply(rule)), at)


def hoelder(play: InPlay) -> Iterator[Theorem]:
    """For norms of dual orders, and for a sum of magnitudes beside a bound on other magnitudes."""
    context = play.context
    norms = [atom_term(a) for a in play.atoms if a.kind == "norm" and is_ground(a)]
    for first, second in itertools.combinations(norms[:MAX_POINTS], 2):
        (s, v), (t, g) = first.args, second.args
        if g.type == v.type and play.normal(s + t).constant == 1:
            for slope in (g, entrywise(Term.__neg__, g)):
                with suppress(Stuck):
                    rule = by_axiom("hoelder", v.type.arguments[0].size, s=s, g=slope, v=v)
                    yield context.because(_HOELDER, context.apply(rule))
    for bound, whole in itertools.product(play.comparisons, play.sums):
        at, term = play.term_of(whole)
        if bound.is_equation or [i.type for i in bound.indices] != [i.type for i in at]:
            continue
        each = instantiate(bound.theorem, dict(zip(bound.indices, at, strict=True)))
        side = play.normal(surplus(each.conclusion))
        small = [t for t in products_of(side) if _magnitudes(t) and (MINUS * t).known.is_nonneg]
        if len(small) == 1 and _magnitudes(term) and term.known.is_nonneg:
            u, v = (_signed(product) for product in (MINUS * small[0], term))
            limit = polynomial_term(side) + abs(u)
            for sign in (1, -1):
                with suppress(Stuck):
                    rule = at_values(_product_bound(), a=u, b=sign * v, c=limit)
                    yield play.summed(at, context.only([each]).apply(rule, each), _HOELDER)[0]


def _magnitudes(term: Product) -> bool:
    return any(atom.kind == "abs" for atom in term.factors)


def _signed(term: Product) -> Term:
    """A number whose magnitude is the product."""
    factors = {a.args[0].atoms[0] if a.kind == "abs" else a: e for a, e in term.factors.items()}
    return product_term(Product(term.coefficient, factors))


def _product_bound() -> Theorem:
    a, b, c = map(variable, "abc")
    return about_numbers(abs(a) <= c, c * abs(b) - a * b >= 0)


def supporting_planes(play: InPlay) -> Iterator[Theorem]:
    """A convex function lies above its plane at each point in play, at each of the others."""
    applied = play.stated(
        lambda p: p.op == "apply" and p.type == "real" and p.args[-1].op == "function"
    )
    known = [p for f in play.context.facts for p in at_new_indices(play.context.session, f)]
    planes = [
        p
        for p in known
        if p[1].conclusion.op == "call" and p[1].conclusion.label.name == "subgradient"
    ]
    applied += [
        (own, p.conclusion.args[0](p.conclusion.args[1]))
        for own, p in planes
        if p.conclusion.args[0].args[0].op == "apply"
    ]
    applied = list({play.normal(value): (loose, value) for loose, value in applied}.values())
    for loose, value in applied[:MAX_POINTS]:
        outer = function_of(
            [value.args[-1].type], lambda v, f=value: f.args[0](*f.args[1:-1], v), "v"
        )
        has_one = any(
            play.normal(p.conclusion.args[0](p.conclusion.args[1])) == play.normal(value)
            for _, p in planes
        )
        is_smooth = any(_is_its_gradient(f.conclusion, outer) for f in play.context.facts)
        if not (loose or has_one or is_smooth) and applied[1:]:
            with suppress(Stuck):
                planes.append(
                    (
                        [],
                        play.context.obtain(
                            some_subgradients(play.context, [], outer, value.args[-1])
                        )[1],
                    )
                )
    for (own, plane), (loose, value) in itertools.product(planes, applied):
        f, point = plane.conclusion.args[0], value.args[-1]
        if f.type.arguments == (point.type,) and play.normal(f(point)) == play.normal(value):
            above = play.context.because(
                "a convex function lies above its tangent planes",
                specialise(unfolded(plane), [point]),
            )
            yield generalise(above, [*own, *loose])
            for rule in (fact for fact in play.context.facts if _is_of_a_class(fact.conclusion, f)):
                with suppress(Stuck):
                    more = play.context.apply(
                        specialise(rule, [point, *plane.conclusion.args[1:]]), plane
                    )
                    yield generalise(play.context.because("strong convexity", more), [*own, *loose])
    yield from _of_norms(play)


def _is_its_gradient(formula: Term, f: Term) -> bool:
    body = formula.args[0].args[0] if formula.op == "forall" else formula
    return body.op == "call" and body.label.name == "gradient" and body.args[0].free == f.free


def _is_of_a_class(formula: Term, f: Term) -> bool:
    """Whether it speaks of any two points of the function, and of a subgradient at the second."""
    is_of_three = formula.op == "forall" and formula.args[0].type.arguments == f.type.arguments * 3
    return is_of_three and f.free <= formula.free


def definite_forms(play: InPlay) -> Iterator[Theorem]:
    """What a definite matrix says of each vector that was written, if that is in play."""
    for fact in play.context.facts:
        if fact.conclusion.op == "call" and fact.conclusion.label.name == "definite":
            only_at_zero = part(unfolded(fact), 1)
            for v in _vectors(play):
                if only_at_zero.conclusion.args[0].type.arguments == (v.type,):
                    each = specialise(only_at_zero, [v])
                    if not play.strangers(each.conclusion.args[0]):
                        yield play.context.because("the matrix is definite", each)


def _of_norms(play: InPlay) -> Iterator[Theorem]:
    """The orders 1, 2 and ∞ have a normal form that serves better, unless norms are summed."""
    context, norms = play.context, play.stated(lambda part: part.op == "norm")
    for _, whole in [norm for norm in norms if not norm[0]][:MAX_POINTS]:
        s, v = whole.args
        others = [n for n in norms if n[1] is not whole and n[1].args[1].type == v.type]
        others = [n for n in others if play.normal(n[1].args[0]) == play.normal(s)]
        is_plain = play.normal(s).constant in (0, _HALF, 1)
        if others and (not is_plain or any(loose for loose, _ in others)):
            with suppress(Stuck):
                size = v.type.arguments[0].size
                (g,), attained = context.obtain(
                    context.apply(by_axiom("dual_norm_is_attained", size, s=s, v=v))
                )
                yield context.because(
                    "a norm is an inner product with a dual unit vector", attained
                )
                for loose, other in others:
                    bound = context.apply(by_axiom("hoelder", size, s=s, g=g, v=other.args[1]))
                    below = context.deduce(
                        inner(g, other.args[1]) <= other, [bound, part(attained, 0)]
                    )
                    yield generalise(context.because(_HOELDER, below), loose)
