"""A polynomial in sums as one sum: what each index contributes to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from rsvm_sym.kernel.algebra import Algebra, unused_slots
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial, Product
from rsvm_sym.kernel.terms import IndexType, Term, choice, eq, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay, products_of
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import sum_of_zeros
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import formula_term, polynomial_term, product_term


def summed_axes(side: Polynomial) -> list[tuple[IndexType, ...]]:
    """The axes that its sums run over: each alone, and then those of each double sum."""
    sums = [atom for atom in side.atoms if atom.kind == "sum"]
    single = Counter((slot.type,) for atom in sums for slot in atom.bound)
    double = (tuple(slot.type for slot in atom.bound) for atom in sums if len(atom.bound) == 2)
    return list(dict.fromkeys((*(axes for axes, _ in single.most_common()), *double)))


def opened(algebra: Algebra, side: Polynomial, at: Sequence[Term]) -> tuple[Polynomial, Polynomial]:
    """A term whose sum over the indices is part of the side, and the rest of the side."""
    terms, rest = [], []
    for term in products_of(side):
        options = (_at(algebra, atom, at) for atom, e in term.factors.items() if e >= 1)
        if found := next(filter(None, options), None):
            terms.append(term.without(found[0]) * found[1])
        else:
            rest.append(term)
    return algebra.expanded(algebra.add(terms)), algebra.expanded(algebra.add(rest))


def _at(
    algebra: Algebra, atom: Indeterminate, at: Sequence[Term]
) -> tuple[Indeterminate, Product] | None:
    """A sum with some of its indices held at these, if it has such indices."""
    if atom.kind != "sum":
        return None
    slots = unused_slots([slot.type for slot in atom.bound], [*atom.slots, *map(slot_of, at)])
    others = list(slots)
    for index in at:
        # Where the axis is summed twice, the index that most factors share holds them together.
        places = [k for k, slot in enumerate(slots) if slot in others and slot.type == index.type]
        if not places:
            return None
        place = max(places, key=lambda k: sum(atom.bound[k] in a.slots for a in atom.args[0].atoms))
        others.remove(slots[place])
        slots[place] = slot_of(index)
    return atom, algebra.sum(algebra.factored(algebra.instance(atom, slots)), others)


def shares(context: Context, side: Polynomial, at: Sequence[Term]) -> list[Term]:
    """The term of the side's sums, with an even share of the rest and then without."""
    each, rest = opened(context.normaliser.algebra, side, at)
    if len(at) == 2 and at[0].type == at[1].type:
        # A double sum over one axis is the same with its indices exchanged.
        first, second = map(slot_of, at)
        mirrored = context.normaliser.algebra.renamed(each, {first: second, second: first})
        each = (each + mirrored).scaled(Fraction(1, 2))
    term = polynomial_term(each)
    return [term + polynomial_term(rest) / total(at, 1), term] if rest.terms else [term]


def complements(play: InPlay) -> Iterator[Theorem]:
    """A sum over the indices that fail a test is the whole sum, less that over those that pass."""
    for whole in play.sums:
        at, term = play.term_of(whole)
        for failing in (atom for atom in term.factors if atom.kind == "not"):
            rest = product_term(term.without(failing))
            passing = choice(formula_term(failing.args[0]), rest, 0)
            with suppress(Stuck):
                each = play.context.deduce(eq(product_term(term), rest - passing), (), QUICK_EFFORT)
                yield play.context.because(
                    "a sum less some of its terms", sum_of_zeros(play.context, at, each)
                )
