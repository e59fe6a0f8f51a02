"""Facts that the indices in play suggest: instances, other orders of summation, inner products."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache

from rsvm_sym.kernel.terms import FunctionType, IndexType, Term, eq, function, total, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import instantiate, plainly
from rsvm_sym.prove.tactics.networks import at_new_indices
from rsvm_sym.prove.tactics.spelling import product_term

MAX_INSTANCES = 12


def at_the_goals_indices(context: Context, goal: Term, facts: Sequence[Theorem]) -> list[Theorem]:
    """The comparisons of sums that hold at every index, at those of the goal."""
    own = [v for v in goal.walk() if v.op == "variable" and isinstance(v.type, IndexType)]
    found = (
        instantiate(piece, dict(zip(indices, at, strict=True)))
        for fact in (facts if own else ())
        for indices, piece in at_new_indices(context.session, fact)
        if indices and piece.conclusion.op in ("le", "eq")
        if any(part.op == "sum" for part in piece.conclusion.walk())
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
