"""Facts that the indices in play suggest: instances, other orders of summation, inner products."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache, partial

from rsvm_sym.kernel.definitions import axes
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.terms import (
    TRUE,
    FunctionType,
    IndexType,
    Term,
    eq,
    exists,
    function,
    make,
    total,
    variable,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, is_ground
from rsvm_sym.prove.analysis.shares import opened, shares, summed_axes
from rsvm_sym.prove.tactics import logic
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.contractions import MULTIPLIED
from rsvm_sym.prove.tactics.inequalities import added_up, restated, sum_of_zeros
from rsvm_sym.prove.tactics.logic import by_axiom, generalise, instantiate, plainly
from rsvm_sym.prove.tactics.networks import at_new_indices
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import atom_term, body_term, polynomial_term, product_term

MAX_INSTANCES, MAX_VECTORS, MAX_TYPICAL = 12, 4, 4
_TRIANGLE = "the triangle inequality"


def at_the_goals_indices(
    context: Context, goal: Term, facts: Sequence[Theorem], *, of_sums: bool = True
) -> list[Theorem]:
    """The comparisons that hold at every index, at those of the goal."""
    own = [v for v in goal.walk() if v.op == "variable" and isinstance(v.type, IndexType)]
    found = (
        instantiate(piece, dict(zip(indices, at, strict=True)))
        for fact in (facts if own else ())
        for indices, piece in at_new_indices(context.session, fact)
        if indices and piece.conclusion.op in ("le", "eq")
        if not of_sums or any(part.op == "sum" for part in piece.conclusion.walk())
        for at in itertools.product(*([v for v in own if v.type == i.type] for i in indices))
    )
    return list(itertools.islice(found, MAX_INSTANCES))


@cache
def _either_order(first: IndexType, second: IndexType) -> tuple[Term, Theorem]:
    f, i, j = (
        variable("#f", FunctionType((first, second), "real")),
        variable("#i", first),
        variable("#j", second),
    )
    return f, plainly(eq(total([i, j], f(i, j)), total([j, i], f(i, j))))


def reordered_sums(play: InPlay) -> Iterator[Theorem]:
    """A double sum in both orders, where the inner sum of one cancels a divisor."""
    for whole in (atom for atom in play.sums if len(atom.bound) == 2):
        at, term = play.term_of(whole)
        if any(atom.kind == "sum" and e < 0 for atom, e in term.factors.items()):
            f, rule = _either_order(*(index.type for index in at))
            same = instantiate(rule, {f: function(at, product_term(term))})
            if play.normal(same.conclusion).constant is None:
                yield play.context.because("the order of summation does not matter", same)


def along_the_goals_vectors(play: InPlay) -> Iterator[Theorem]:
    """Each equation between vectors, such as stationarity, times each vector of the goal."""
    context = play.context
    vectors = [v for v in play.goal.walk() if v.op == "variable" and len(axes(v.type)) == 1]
    if vectors[2:] and (miss := _squared_vector(play.goal)):
        vectors = [miss]
    equations = [each for each in play.comparisons if each.is_equation and len(each.indices) == 1]
    for each, v in itertools.product(equations, vectors[:MAX_VECTORS]):
        (index,), is_a_sum = each.indices, len(each.value.terms) > 2 or each.value.height
        if axes(v.type) == (index.type,) and is_a_sum:
            weighted = context.equal_under(partial(Term.__mul__, v(index)), each.theorem)
            yield context.because(MULTIPLIED, sum_of_zeros(context, [index], weighted))


def _squared_vector(goal: Term) -> Term | None:
    """The v of Σ v² ≤ 0."""
    terms = goal.args[0].args[0] if goal.op == "le" and goal.args[0].op == "sum" else None
    if terms is None or terms.args[0].op != "power" or terms.args[0].label != 2:
        return None
    return function(terms.label, terms.args[0].args[0])


def triangle_inequalities(play: InPlay) -> Iterator[Theorem]:
    """|Σ t| ≤ Σ |t| for each magnitude of a sum that stands inside a sum or a maximum."""
    context, binders = play.context, (a for a in play.atoms if a.kind in ("sum", "largest"))
    for outer in [atom for atom in binders if is_ground(atom) and not atom.bound[1:]]:
        (index,) = at = context.session.fresh_for(body_term(outer))
        term = play.normal(body_term(outer)(index))
        for size in (a for a in term.atoms if a.kind == "abs" and slot_of(index) in a.slots):
            inside = play.normal(atom_term(size).args[0])
            for types in [types for types in summed_axes(inside) if not types[1:]][:1]:
                each, rest = opened(play.algebra, inside, own := play.indices(types))
                if not rest.terms:
                    t = polynomial_term(each)
                    signs = (context.deduce(abs(t) + s * t >= 0, (), QUICK_EFFORT) for s in (1, -1))
                    sums = [added_up(own, sign)[0] for sign in signs]
                    goal = total(own, abs(t)) - atom_term(size) >= 0
                    bound = context.deduce(
                        atom_term(size) <= total(own, abs(t)), sums, QUICK_EFFORT
                    )
                    bound = context.because(_TRIANGLE, restated(context, goal, bound))
                    yield generalise(bound, at)
                    yield from play.summed(at, bound, _TRIANGLE)[: outer.kind == "sum"]


@cache
def _above_the_mean(axis: IndexType) -> Theorem:
    """Some i has Σ v ≤ n·v_i."""
    context, k = Context(Session()), variable("k", axis)
    v = function([k], variable("v", FunctionType((axis,), "real"))(k))
    values = {"c": function([k], TRUE), "v": v}
    (top,), attained = context.obtain(by_axiom("largest_is_attained", axis.size, **values))
    bound = by_axiom("largest_is_a_bound", axis.size, **values, i=k)
    whole = added_up([k], context.deduce(v(top) - v(k) >= 0, [attained, bound]))[0]
    goal = exists([top], make("sum", v) <= total([k], v(top)))
    found = context.exhibit(goal, [top], lambda inner, body: restated(inner, body, whole))
    return context.session.finished(context.closed(found))


def typical_terms(play: InPlay) -> Iterator[Theorem]:
    """Some term of a sum is at least the mean of the terms."""
    sides = (
        each.value.scaled(sign)
        for each in play.comparisons
        for sign in ((1, -1) if each.is_equation else (1,))
        if not each.indices and not each.value.known.is_nonneg
    )
    summed = ((side, axes) for side in sides for axes in summed_axes(side)[:1] if not axes[1:])
    for side, types in itertools.islice(summed, MAX_TYPICAL):
        at = play.indices(types)
        terms = function(at, shares(play.context, side, at)[0])
        some = logic.at(_above_the_mean(types[0]), v=terms)
        yield play.context.because("some term is at least the mean", play.context.obtain(some)[1])
