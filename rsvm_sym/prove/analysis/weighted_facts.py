"""Facts about each index, multiplied by each other and by weights, and added up."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations

from rsvm_sym.kernel.definitions import axes
from rsvm_sym.kernel.terms import Term, number, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.in_play import InPlay
from rsvm_sym.prove.tactics.inequalities import nonneg, scaled, surplus
from rsvm_sym.prove.tactics.logic import Stuck, instantiate
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT

MAX_FAMILIES, MAX_WEIGHTS = 6, 3


def weighted_sums(play: InPlay) -> Iterator[Theorem]:
    """Such as Σ p_k (u_k − a)(b − u_k) ≥ 0, if it has no sum that is not in play already."""
    context, families = play.context, []
    for each in [c for c in play.comparisons if c.indices and not c.is_equation][:MAX_FAMILIES]:
        at = play.indices(index.type for index in each.indices)
        fact = instantiate(each.theorem, dict(zip(each.indices, at, strict=True)))
        if not each.value.known.is_nonneg and set(at) <= fact.conclusion.free:
            families.append((at, fact))
    products = [(at, [fact]) for at, fact in families if at[1:]]
    products += [(a[0], [a[1], b[1]]) for a, b in combinations(families, 2) if a[0] == b[0]]
    for at, facts in products:
        for weight in _weights(play, at):
            term = reduce(Term.__mul__, (surplus(fact.conclusion) for fact in facts), weight)
            if not play.strangers(total(at, term)):
                with suppress(Stuck):
                    product = nonneg(context, weight)
                    for fact in facts:
                        weak = context.deduce(surplus(fact.conclusion) >= 0, [fact], QUICK_EFFORT)
                        product = scaled(weak, product)
                    yield play.summed(at, product, "a product of factors that are not negative")[0]


def _weights(play: InPlay, at: Sequence[Term]) -> Iterator[Term]:
    """1, and for each vector that is not negative, the product of its entries at the indices."""
    yield number(1)
    vectors = (v for v in play.goal.walk() if v.op == "variable" and axes(v.type))
    fitting = (v for v in vectors if all(axes(v.type) == (index.type,) for index in at))
    signed = [v for v in fitting if play.normal(v(at[0])).known.is_nonneg]
    yield from (reduce(Term.__mul__, map(v, at)) for v in signed[:MAX_WEIGHTS])
