"""A claim that is proved, as a fact in the proof of another."""

from __future__ import annotations

from collections.abc import Iterator

from rsvm_sym.claims.claim import Claim, Together
from rsvm_sym.kernel.terms import IndexType, Term, name_of
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.facts import ProofLines
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.statement.restated import as_proved
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    conjoined,
    detach,
    discharge,
    generalise,
    instantiate,
    part,
)


def cited(context: ProofLines, claim: Claim, theorem: Theorem, values: Point) -> Iterator[Theorem]:
    """Its conclusion, under those of its hypotheses that the context does not show."""
    if isinstance(claim, Together):
        for k, piece in enumerate(claim.parts):
            yield from cited(context, piece, part(theorem, k), values)
        return
    rule, owners = part(theorem, 0), StatedClaim(as_proved(claim)).names.owners
    if rule.conclusion.op == "and":  # the other parts are the cases in which a range is empty
        rule = part(rule, 0)
    ours: dict[Term, Term] = {}
    for theirs in sorted(rule.conclusion.free, key=name_of):
        if isinstance(theirs.type, IndexType):
            ours[theirs] = context.session.fresh(name_of(theirs), theirs.type)
        elif (owner := owners[theirs]) in values:
            (ours[theirs],) = context.names.values({owner: values[owner]}).values()
        else:
            ours[theirs] = context.names.named(owner, name_of(theirs), theirs.type)
    rule, indices = (
        instantiate(rule, ours),
        [v for v in ours.values() if isinstance(v.type, IndexType)],
    )
    context.prepare(*values.values())
    shown, left = [], []
    for hypothesis in rule.conclusion.args[0].args:
        try:
            shown.append(context.deduce(hypothesis))
        except Stuck:
            shown.append(assume(hypothesis))
            left.append(hypothesis)
    fact = part(detach(rule, conjoined(*shown)), 0)
    for hypothesis in reversed(left):
        fact = discharge(fact, hypothesis)
    yield generalise(fact, indices)
