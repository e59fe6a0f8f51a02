"""Norms as plain numbers, tied by the triangle inequality and by Hölder's."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

from rsvm_sym.kernel.definitions import entrywise, inner
from rsvm_sym.kernel.polynomials import NOTHING
from rsvm_sym.kernel.terms import FunctionType, Term, function, make, number, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, products_of
from rsvm_sym.prove.analysis.termwise import outright
from rsvm_sym.prove.tactics.context import Context, Tactic
from rsvm_sym.prove.tactics.inequalities import about_numbers, restated, surplus
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    at,
    by_axiom,
    discharge,
    generalise,
    instantiate,
    part,
)
from rsvm_sym.prove.tactics.replacement import replaced
from rsvm_sym.prove.tactics.session import Session

MAX_NORMS = 8
_TRIANGLE, _HOELDER = "the triangle inequality", "Hölder's inequality"


def _dual_unit(context: Context, whole: Term) -> tuple[Term, Theorem]:
    """A vector g in the dual unit ball, with ⟨g, v⟩ = ‖v‖."""
    s, v = whole.args
    rule = by_axiom("dual_norm_is_attained", v.type.arguments[0].size, s=s, v=v)
    (g,), attained = context.obtain(context.apply(rule))
    return g, context.because("a norm is an inner product with a dual unit vector", attained)


def _below_the_norm(context: Context, g: Term, attained: Theorem, s: Term, v: Term) -> Theorem:
    """⟨g, v⟩ ≤ ‖v‖."""
    a, b, c = map(variable, "abc")
    bound = context.apply(by_axiom("hoelder", v.type.arguments[0].size, s=s, g=g, v=v))
    rule = about_numbers(make("and", a <= b * c, b <= 1, c >= 0), a <= c)
    rule = at(rule, a=inner(g, v), b=attained.conclusion.args[0].args[0], c=make("norm", s, v))
    return context.because(_HOELDER, context.apply(rule, bound, part(attained, 0)))


@cache
def _triangle(kind: FunctionType, order: Any) -> Theorem:
    context, s = Context(Session()), number(order)
    u, v = (entrywise(lambda entry: entry, variable(name, kind)) for name in "uv")
    whole = make("norm", s, entrywise(Term.__add__, u, v))
    g, attained = _dual_unit(context, whole)
    bounds = [_below_the_norm(context, g, attained, s, each) for each in (u, v)]
    rule = about_numbers(*_in_place_of_a_sum())
    values = {"a": whole, "b": inner(g, u), "c": inner(g, v)}
    rule = at(rule, **values, d=make("norm", s, u), e=make("norm", s, v))
    theorem = context.apply(rule, part(attained, 1), *bounds)
    return context.session.finished(context.closed(theorem))


def _in_place_of_a_sum() -> tuple[Term, Term]:
    a, b, c, d, e = map(variable, "abcde")
    return make("and", make("eq", b + c, a), b <= d, c <= e), a <= d + e


def _signed(vector: Term, sign: int) -> Term:
    return vector if sign > 0 else entrywise(Term.__neg__, vector)


def _triangles(play: InPlay, norms: Sequence[Term]) -> Iterator[Theorem]:
    for triple in itertools.combinations(norms, 3):
        kinds = {(play.normal(n.args[0]).constant, n.args[1].type) for n in triple}
        (order, kind), *others = kinds
        if others or order is None:
            continue
        (k,), vectors = play.indices(kind.arguments), [n.args[1] for n in triple]
        entries = [play.normal(v(k)) for v in vectors]
        for signs in ((1, p, q) for p, q in itertools.product((1, -1), repeat=2)):
            a, b, c = (entry.scaled(sign) for entry, sign in zip(entries, signs, strict=True))
            if not (a + b + c).terms:
                for first, second, third in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
                    u, v = (_signed(vectors[n], signs[n]) for n in (first, second))
                    goal = triple[third] <= triple[first] + triple[second]
                    with suppress(Stuck):
                        play.context.session.untold.add(rule := _triangle(kind, order))
                        bound = restated(play.context, goal, at(rule, u=u, v=v))
                        yield play.context.because(_TRIANGLE, bound)


def _inner_products(play: InPlay, norms: Sequence[Term]) -> Iterator[Theorem]:
    for first, second in itertools.combinations(norms, 2):
        (s, v), (t, g) = first.args, second.args
        if (
            g.type == v.type
            and play.normal(s + t).constant == 1
            and not play.strangers(inner(g, v))
        ):
            for slope in (_signed(g, sign) for sign in (1, -1)):
                with suppress(Stuck):
                    rule = by_axiom("hoelder", v.type.arguments[0].size, s=s, g=slope, v=v)
                    goal = inner(slope, v) <= second * first
                    bound = restated(play.context, goal, play.context.apply(rule))
                    yield play.context.because(_HOELDER, bound)


def _norm_in(term: Term) -> Term | None:
    """The term if it is a norm, or its root if it is a sum of squares."""
    body = term.args[0].args[0] if term.op == "sum" else term
    if term.op == "sum" and body.op == "power" and body.label == 2:
        return make("norm", number(Fraction(1, 2)), function(term.args[0].label, body.args[0]))
    return term if term.op == "norm" else None


def by_lengths(play: InPlay) -> Theorem | None:
    """z3 is shown a number for each norm, and none of the sums inside."""
    context, goal = play.context, play.goal
    if goal.op == "eq" and any(slot.is_index for slot in play.normal(goal).slots):
        return None
    written = (
        _norm_in(p) for loose, p in play.stated(lambda p: _norm_in(p) is not None) if not loose
    )
    forms = {play.normal(n): n for n in written if n}
    norms = [n for form, n in forms.items() if form.terms][:MAX_NORMS]
    if not any(map(_norm_in, goal.walk())) or not (triangles := list(_triangles(play, norms))):
        return None
    names = {play.normal(n): (variable(f"length#{n.digest[:12]}"), n) for n in norms}

    def named(term: Term) -> Term | None:
        if (whole := _norm_in(term)) and play.normal(whole) in names:
            name = names[play.normal(whole)][0]
            return name if whole is term else name**2
        return term if term.op == "function" else None

    stated = [each.theorem for each in play.comparisons if not each.indices]
    facts = [*triangles, *_inner_products(play, norms), *stated]
    supposed = {assume(replaced(fact.conclusion, named)): fact for fact in facts}
    signs = [assume(name >= 0) for name, _ in names.values()]
    if (theorem := outright(context, replaced(goal, named), [*supposed, *signs])) is None:
        return None
    used = [each for each in (*supposed, *signs) if each.conclusion in theorem.hypotheses]
    for each in reversed(used):
        theorem = discharge(theorem, each.conclusion)
    context.session.untold.add(theorem)
    theorem = instantiate(theorem, dict(names.values()))
    for each in used:
        theorem = context.apply(theorem, *filter(None, [supposed.get(each)]))
    return context.by_algebra(goal, theorem)


def by_a_dual_unit_vector(play: InPlay, tactic: Tactic) -> Theorem | None:
    """A norm that is to be small is an inner product, and that can be taken term by term."""
    goal, context = play.goal, play.context.branch()
    norms = play.stated(lambda p: p.op == "norm")
    side = play.normal(surplus(goal)) if goal.op in ("le", "lt") else NOTHING
    for whole in (n for loose, n in norms if not loose and n in goal.walk()):
        own = set(play.normal(whole).atoms)
        terms = [t for t in products_of(side) if own and own <= t.factors.keys()]
        s, v = whole.args
        others = [
            (loose, n.args[1])
            for loose, n in norms
            if n.args[1].type == v.type and play.normal(n.args[0]) == play.normal(s)
            if n is not whole
        ]
        if terms and all(t.coefficient < 0 for t in terms) and any(loose for loose, _ in others):
            with suppress(Stuck):
                g, attained = _dual_unit(context, whole)
                context.facts += (
                    generalise(_below_the_norm(context, g, attained, s, _signed(u, sign)), loose)
                    for loose, u in others[:MAX_NORMS]
                    for sign in (1, -1)
                )
                linear = replaced(goal, {whole: inner(g, v)}.get)
                found = outright(context, goal, [tactic(context, linear), part(attained, 1)])
                return found and context.closed(found, play.context)
            break
    return None
