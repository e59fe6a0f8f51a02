"""A derived dual, shown from the Lagrangian through its infimum to the dual problem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rsvm_sym.calculus.chain_rule import ChainRule
from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.terms import is_affine, unused_name
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.claims.argument import Display, Phrase, Sentence, assignment, listed
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import _linearised, _variable_names, dual
from rsvm_sym.derive.dual_draft import Draft, eliminate
from rsvm_sym.derive.lagrangian import penalty
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import eq, forall
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Stack
from rsvm_sym.language.likeness import up_to_indices
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import NONNEGATIVE, Symbol, stand_in, symbol
from rsvm_sym.prove.explanation.contraction import vector_of
from rsvm_sym.prove.isolated_unknown import isolate


def _closed(condition: Node) -> Phrase:
    return [forall(condition, *condition.free_indices)]


def lagrangian_passage(primal: Program) -> Sentence:
    certain = counterpart(primal)
    prices = {c: symbol(c.name, c.multiplier.shape, "variable") for c in certain.constraints}
    whole = add(certain.cost, *(penalty(c, price) for c, price in prices.items()))
    turned = ", as a minimisation," * (primal.sense == "maximize")
    if not prices:
        words: list[Any] = ["As ", primal, " has no constraints, its Lagrangian", turned, " is"]
    else:
        named = listed(
            [
                price >= 0 if c.cone == "nonnegative" else price,
                " (semidefinite)" * (c.cone == "psd"),
            ]
            for c, price in prices.items()
        )
        plural = "s" * (len(prices) > 1)
        words = [
            f"With the multiplier{plural} ",
            *named,
            ", the Lagrangian of ",
            primal,
            turned,
            " is",
        ]
    return Sentence(words, [Display([_L, " = ", whole])], opens_paragraph=True)


_L = symbol("L", (), "variable")


def infimum_passages(primal: Program) -> Iterator[Sentence]:
    """The steps of `dual`, up to its last: a minimiser where there is one, and else conjugates."""
    certain = counterpart(primal)
    if any(v.declaration.is_symmetric for v in certain.variables):
        raise DerivationError("the steps are not shown for a symmetric variable.")
    prices = [
        symbol(c.name, c.multiplier.shape, "variable", None if c.is_equality else NONNEGATIVE)
        for c in certain.constraints
    ]
    plain = {price: stand_in(price, price.name, "variable") for price in prices}
    whole = add(certain.cost, *map(penalty, certain.constraints, prices)).subs(plain)
    least = dict(_minimisers(whole, certain.variables))
    level = [v for v in certain.variables if is_affine(whole, [v])]
    if least:
        point = [Display(assignment(*pair)) for pair in least.items()]
        words: Phrase = [
            _L,
            " is convex, and its gradient in ",
            *listed([v] for v in least),
            " is 0 at",
        ]
        yield Sentence(words, [*point])
    if (
        {*least, *level} == {*certain.variables}
        and is_affine(whole, level)
        and {*dual(primal).variables} <= {*plain.values()}
    ):
        yield from [_finite_infimum([_L], whole, level)] if level else ()
        return
    yield from _through_conjugates(primal, prices, plain)


def _gradients(function: Expression, variables: Sequence[Symbol]) -> dict[Expression, Expression]:
    rule = ChainRule(variables)
    rule.differentiate(function)
    return {entry: rule.derivative(entry) for entry in map(rule.natural_entry, variables)}


def _minimisers(whole: Expression, variables: Sequence[Symbol]) -> Iterator[Any]:
    """For each variable whose gradient is affine in it alone, where that gradient is 0."""
    for v in variables:
        with suppress(DerivationError):
            slope = grad(whole, v)
            others = {*slope.symbols} & {*variables} - {v}
            if not others and not domain(slope) and (bound := isolate(eq(slope, 0), v)):
                value = simplified(bound.value)
                vector = (
                    vector_of(value.body, value.bound_index) if isinstance(value, Stack) else None
                )
                yield v, value if vector is None else vector


def _finite_infimum(subject: Phrase, affine: Expression, variables: Sequence[Symbol]) -> Sentence:
    rows = [Display(_closed(eq(simplified(e), 0))) for e in _gradients(affine, variables).values()]
    words = [*subject, " is affine in ", *listed([v] for v in variables)]
    return Sentence([*words, ", so its infimum is finite only if"], [*rows])


def _through_conjugates(
    primal: Program, prices: Sequence[Symbol], plain: dict[Symbol, Symbol]
) -> Iterator[Sentence]:
    certain = counterpart(primal)
    linear = _linearised(certain, prices)
    if linear.minimised or not linear.slopes:
        raise DerivationError("the dual was not derived through conjugates.")
    affine, cost = add(*linear.affine), simplified(add(*linear.costs))
    # The elimination is run again, to learn which of the new variables the dual has kept.
    signs = [(p, "nonneg", p >= 0) for p in prices if p.declaration == NONNEGATIVE]
    gain = simplified(affine.subs(dict.fromkeys(certain.variables, 0)))
    draft = Draft(gain, cost, [*signs, *linear.bounds], _gradients(affine, certain.variables))
    slopes = sorted(linear.slopes, key=lambda slope: slope.rank)
    slopes = [s if draft.stands_alone(s.symbol) else replace(s, growth=None) for s in slopes]
    for entry in list(draft.balances):
        eliminate(draft, entry, prices, slopes)
    left = [draft.gain, draft.cost, *draft.balances.values(), *(r for *_, r in draft.bounds)]
    new = [slope.symbol for slope in linear.slopes]
    kept = [s for s in (*prices, *new) if any(s in part.symbols for part in left)]
    names = _variable_names(kept, certain, ())
    if {*names.values()} != {v.name for v in dual(primal).variables}:
        raise DerivationError("the steps do not end at the derived dual.")
    for s in (s for s in new if s not in names):
        names[s] = unused_name(
            {*names.values(), *(x.name for x in certain.symbols), *(p.name for p in prices)},
            *"uvsz",
        )
    plain = plain | {s: stand_in(s, names[s], "variable") for s in new}
    bounds = listed(
        map(_closed, {up_to_indices(r): r.subs(plain) for *_, r in linear.bounds}.values())
    )
    words: list[Any] = [
        "Each convex part of ",
        _L,
        " is a supremum of affine functions, by its conjugate. So ",
    ]
    words += [_L, " is the supremum, over ", *listed([plain[s]] for s in new)]
    words += [" with ", *bounds, ", of"] if bounds else [", of"]
    yield Sentence(words, [Display([(affine - cost).subs(plain)])])
    opening = "By Fenchel's theorem, that supremum and the infimum commute. This expression"
    yield _finite_infimum([opening], affine.subs(plain), certain.variables)


def dual_passage(primal: Program) -> Sentence:
    derived = dual(primal)
    turned = ", with its sign changed back" * (primal.sense == "maximize")
    words = "Putting this in, and eliminating the variables that it fixes, gives the dual problem"
    return Sentence([words + turned], [derived], link=":")
