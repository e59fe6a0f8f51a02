"""A bound on a sum whose terms depend on their positions, by that bound on its first terms."""

from __future__ import annotations

from collections.abc import Iterator

from rsvm_sym.kernel.polynomials import Product
from rsvm_sym.kernel.terms import (
    REAL,
    IndexType,
    Term,
    choice,
    eq,
    function,
    make,
    size_term,
    total,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import products_of
from rsvm_sym.prove.analysis.shares import opened
from rsvm_sym.prove.tactics.context import Context, Tactic
from rsvm_sym.prove.tactics.inequalities import (
    added_up,
    sum_of_zeros,
    surplus,
)
from rsvm_sym.prove.tactics.logic import Stuck, by_axiom, discharge
from rsvm_sym.prove.tactics.positions import inducted
from rsvm_sym.prove.tactics.replacement import replaced
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import polynomial_term


def _axis_of_positions(term: Product) -> IndexType | None:
    for atom in (a for a in term.factors if a.kind == "sum"):
        places = (a.positions[0] for a in atom.args[0].walk() if a.kind == "position")
        for slot in set(places) & set(atom.bound):
            return slot.type if isinstance(slot.type.size, str) else None
    return None


def _position(index: Term) -> Term:
    return make("position", index)


def _is_a_sum_over(axis: IndexType, part: Term) -> bool:
    return part.op == "sum" and part.args[0].type.arguments == (axis,)


def _first(context: Context, count: Term, terms: Term) -> Term:
    """The sum of so many of the terms."""
    (index,) = context.session.fresh_for(terms)
    return total([index], choice(_position(index) + 1 <= count, terms(index), 0))


def _is_zero_or_one_more(context: Context, gap: Term, axis: IndexType) -> Theorem:
    """A difference of positions is not between 0 and 1."""
    t, inner = context.session.fresh("t", REAL), context.only(())
    holds = function([t], eq(t, 0) | (t >= 1))
    inner.suppose(gap >= 0)
    found = inducted(inner, holds, axis.size, gap, lambda c, _, step: c.deduce(step))
    return context.because("positions are integers", discharge(found, gap >= 0))


def _alike(context: Context, each: Term, at: Term | None = None) -> Theorem:
    """The sum of equations, each of which holds by the position of its index against `at`."""
    (index,) = context.session.fresh_for(each)
    gaps = [] if at is None else [sign * (_position(at) - _position(index)) for sign in (1, -1)]
    facts = [_is_zero_or_one_more(context, gap, index.type) for gap in gaps]
    found = sum_of_zeros(context, [index], context.deduce(each(index), facts, QUICK_EFFORT))
    return context.because("added up", found)


def _partial_sums(context: Context, terms: Term, at: Term) -> Iterator[Theorem]:
    """How the sums of the terms before an index, and up to it, are related."""
    (index,), k = context.session.fresh_for(terms), _position(at)
    l = _position(index)
    before, here, through, below = (
        choice(test, terms(index), 0) for test in (l + 1 <= k, eq(l, k), l <= k, l < k)
    )
    yield _alike(context, function([index], eq(through, before + here)), at)
    yield _alike(context, function([index], eq(below, before)), at)
    first = context.only(())
    first.learn(first.suppose(eq(k, 0)))
    none = first.deduce(eq(before, 0), effort=QUICK_EFFORT)
    yield context.because("added up", discharge(sum_of_zeros(first, [index], none), eq(k, 0)))


def by_telescoping(context: Context, goal: Term, step: Tactic) -> Theorem:
    """Each term is at most what the bound gains when that term is counted."""
    algebra, session = context.normaliser.algebra, context.session
    terms = products_of(context.normaliser.polynomial(surplus(goal)))
    axis = next(filter(None, map(_axis_of_positions, terms)), None)
    if axis is None or goal.op not in ("le", "lt"):
        raise Stuck("no sum depends on the positions of its terms")
    at, t, size = session.fresh("k", axis), session.fresh("t", REAL), size_term(axis.size)
    summed = algebra.expanded(algebra.add(filter(_axis_of_positions, terms)))
    bound = polynomial_term(algebra.expanded(algebra.add(terms)) - summed)
    sums = [part.args[0] for part in bound.walk() if _is_a_sum_over(axis, part)]

    def shortened(part: Term) -> Term | None:
        if _is_a_sum_over(axis, part):
            return _first(context, t, part.args[0])
        return t if part is size else None

    rise = function([t], choice(t >= 1, replaced(bound, shortened), 0))
    k = _position(at)
    term = polynomial_term(opened(algebra, summed, [at])[0])
    known = [fact for each in sums for fact in _partial_sums(context, each, at)]
    cases = [_is_zero_or_one_more(context, k, axis)]
    for case, start in ((eq(k, 0), 0), (k >= 1, rise(k).args[1])):
        inner = context.only([*context.facts, *known])
        inner.because("suppose", inner.suppose(case))
        inner.learn(inner.deduce(k > 0 if case.op == "le" else case))
        gain = rise(k + 1).args[1] - start + term >= 0
        inner.note_signs(gain)
        cases.append(discharge(step(inner, gain), case))
    each = context.deduce(rise(k + 1) - rise(k) + term >= 0, cases, QUICK_EFFORT)
    lemmas = [context.because("added up", added_up([at], context.because("term by term", each))[0])]
    lemmas.append(by_axiom("telescoping", axis.size, f=rise, b=size))
    for whole_sum in sums:
        (index,) = session.fresh_for(whole_sum)
        counted = choice(_position(index) + 1 <= size, whole_sum(index), 0)
        lemmas.append(_alike(context, function([index], eq(counted, whole_sum(index)))))
    return context.deduce(goal, lemmas, QUICK_EFFORT)
