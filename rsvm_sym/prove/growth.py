"""How fast a convex cost rises from its minimum."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

from rsvm_sym.calculus.curvature import curvature
from rsvm_sym.calculus.quadratic import degree
from rsvm_sym.calculus.terms import is_affine, mentions
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.kernel.terms import Term, forall, implies, number, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import Plus, Times, add
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import restated
from rsvm_sym.prove.tactics.logic import assume, at, discharge, generalise, specialise
from rsvm_sym.prove.tactics.session import Session

Point = Mapping[Symbol, Expression]


def _terms(e: Expression, moving: Collection[Symbol]) -> Iterator[Expression]:
    """With sums and fixed factors taken inside brackets."""
    factors = [k for k, arg in enumerate(e.args) if mentions(arg, moving)]
    if isinstance(e, Plus | Named):
        yield from (term for arg in e.args for term in _terms(arg, moving))
    elif isinstance(e, Times | Sum) and (
        factors == [0] or (isinstance(e, Times) and len(factors) == 1)
    ):
        (k,) = factors
        yield from (
            e.rebuild((*e.args[:k], term, *e.args[k + 1 :])) for term in _terms(e.args[k], moving)
        )
    else:
        yield e


def quadratic_rise(program: Program, start: Point, end: Point) -> tuple[Expression, Expression]:
    """The cost without its quadratic terms, and their homogeneous part at the step."""
    moving = frozenset(program.variables)

    def at_the_step(node: Any) -> Any:
        if not mentions(node, moving):
            return node
        return (
            simplified(node.subs(start) - node.subs(end))
            if is_affine(node, moving)
            else node.map(at_the_step)
        )

    terms = list(_terms(program.cost, moving))
    squares = [t for t in terms if degree(t, moving) == 2 and curvature(t) == "convex"]
    return add(*(t for t in terms if t not in squares)), add(*map(at_the_step, squares))


_RISE, _GAIN = variable("a"), variable("b")


def _on_the_way(share: Term, rise: Term, gain: Term) -> Term:
    return implies((share >= 0) & (share <= 1), share * (gain - (1 - share) * rise) >= 0)


@cache
def _limit() -> Theorem:
    """If θ(b − (1 − θ)a) ≥ 0 for all θ from 0 to 1, then a ≤ b."""
    share, context = variable("θ"), Context(Session())
    always = forall([share], _on_the_way(share, _RISE, _GAIN))
    inner = context.branch()
    inner.learn(assume(_RISE > 0))
    ends = [specialise(assume(always), [t]) for t in (number(1), (_RISE - _GAIN) / (2 * _RISE))]
    rising = discharge(inner.deduce(_RISE <= _GAIN, ends), _RISE > 0)
    return context.session.finished(
        discharge(context.deduce(_RISE <= _GAIN, [rising, ends[0]]), always)
    )


def in_the_limit(
    context: Context, rise: Term, gain: Term, is_a_share: Theorem, *bounds: Theorem
) -> Theorem:
    """rise ≤ gain, from bounds that add up to θ(gain − (1 − θ)·rise) ≥ 0 at an arbitrary θ."""
    share = is_a_share.conclusion.args[0].args[1]
    each = restated(context, _on_the_way(share, rise, gain).args[1], *bounds)
    return context.apply(
        at(_limit(), a=rise, b=gain), generalise(discharge(each, is_a_share.conclusion), [share])
    )
