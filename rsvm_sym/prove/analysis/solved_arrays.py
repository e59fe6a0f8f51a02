"""Putting in an array that an equation gives outright, as stationarity often does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.ring import alone
from rsvm_sym.kernel.terms import Term, eq, function, name_of, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.cancellation import factor_of
from rsvm_sym.prove.analysis.in_play import Comparison, comparisons_in
from rsvm_sym.prove.tactics.context import Context, Tactic
from rsvm_sym.prove.tactics.inequalities import note_sums_of_squares
from rsvm_sym.prove.tactics.logic import Stuck, generalise, specialise
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import polynomial_term, product_term, slot_term


def solved_arrays(context: Context) -> list[tuple[Term, Theorem]]:
    """Each array that an equation fixes, with that equation solved for it. Optima come first."""
    found = dict(
        pair for each in comparisons_in(context, context.facts) for pair in _solved(context, each)
    )
    return sorted(found.items(), key=lambda pair: "*" not in name_of(pair[0]))


def _solved(context: Context, equation: Comparison) -> Iterator[tuple[Term, Theorem]]:
    algebra, side = context.normaliser.algebra, equation.value
    slots = sorted(map(slot_of, equation.indices), key=repr)
    for atom in side.atoms if equation.is_equation and slots else ():
        if (
            atom.kind != "entry"
            or sorted(atom.positions[1:], key=repr) != slots
            or atom.known.values
            or atom.known.is_nonzero
        ):
            continue
        slope = factor_of(algebra, side, atom)
        rest = polynomial_term(side - algebra.expanded(slope * alone(atom)))
        array, *at = map(slot_term, atom.positions)
        value = -rest / product_term(slope)
        if slope.known.is_nonzero and array not in value.free:
            with suppress(Stuck):
                each = context.deduce(eq(array(*at), value), [equation.theorem], QUICK_EFFORT)
                yield array, generalise(context.because("solved for that array", each), at)


def with_it_put_in(
    context: Context, goal: Term, array: Term, equation: Theorem, tactic: Tactic
) -> Theorem:
    """The goal, by a tactic for the goal and the facts in which the array is replaced."""
    at = context.session.fresh_for(equation.conclusion.args[0])
    each = specialise(equation, at)
    value = each.conclusion.args[1]
    facts = [
        context.because("with that array put in", context.rewritten(fact, array, equation))
        if array in fact.conclusion.free
        else fact
        for fact in context.facts
    ]
    inner = context.only(facts)
    there = substitute(goal, {array: function(at, value)})
    note_sums_of_squares(inner, there, *(fact.conclusion for fact in facts))
    back = generalise(context.by_algebra(eq(value, array(*at)), each), at)
    found = inner.closed(tactic(inner, there), context)
    return context.apply(Theorem("rewrite", (back,), (array, goal)), found)
