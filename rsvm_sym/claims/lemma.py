"""A claim in sentences, as a paper would state it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rsvm_sym.claims import claim as kinds
from rsvm_sym.claims.abbreviations import named_if_long
from rsvm_sym.claims.argument import Display, Nabla, Phrase, Sentence, assignment, listed
from rsvm_sym.claims.statement import formulas_of, problems_of
from rsvm_sym.language.conditions import forall
from rsvm_sym.language.linear import DualExponent
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program, programs_in


def with_gradients_shown(node: Node) -> Node:
    """The formula with ∇f in place of each gradient that was derived."""
    for gradient in reversed(node.gradients):
        if gradient.formula == node and not gradient.function.gradients:
            return Nabla.make((named_if_long(gradient.function, "F"), gradient.at))
    if not node.gradients:
        return node
    return node.make([*map(with_gradients_shown, node.args)], node.attributes)


def closed(condition: Node) -> Phrase:
    return [with_gradients_shown(forall(condition, *condition.free_indices))]


def unnumbered(program: Program) -> Program:
    """What two copies of one problem have in common."""
    return replace(program, serial="")


def setting(claims: Sequence[kinds.Claim]) -> Iterator[Sentence]:
    """The problems, and the optima that the claims speak of."""
    derived = [c.left for c in claims if isinstance(c, kinds.DualValue)]
    problems = [c.primal for c in claims if isinstance(c, kinds.DualValue)]
    problems += [p for c in claims for p in problems_of(c) if p not in derived]
    if shown := list({unnumbered(p): p for p in reversed(problems)}.values()):
        shown.sort(key=problems.index)
        yield Sentence([f"Consider the problem{'s' * (len(shown) > 1)}"], [*shown])
    sources = [c.source for c in claims if isinstance(c, kinds.Transfer)]
    formulas = [node for c in claims for node in formulas_of(c)]
    symbols = {symbol for node in formulas for symbol in node.symbols}
    parts = (
        part
        for node in (*formulas, *(n for p in problems for n in p.parts))
        for part in node.walk()
    )
    for exponent in distinct(part for part in parts if isinstance(part, DualExponent)):
        yield Sentence(["Here ", exponent, " is the conjugate exponent of ", exponent.args[0]])
    for program in distinct((*sources, *programs_in(*formulas))):
        point = listed(([program.optimum[v]] for v in program.variables), ", ")
        prices = [[program.optimum[m]] for m in program.multipliers]
        is_priced = any(price in symbols for (price,) in prices)
        rest = [", with multipliers ", *listed(prices)] if is_priced else []
        yield Sentence(["Let ", *point, " be any optimum of ", program, *rest])


def assertion(claim: kinds.Claim) -> Iterator[Sentence]:
    if claim.given:
        yield Sentence(["Suppose that"], [Display(closed(c)) for c in claim.given])
    match claim:
        case kinds.Holds():
            yield Sentence(["Then"], [Display(closed(claim.condition))])
        case kinds.EquivalentSystems():
            leads = "Take the first system", "It has the same solutions as the second system"
            for words, system in zip(leads, (claim.left, claim.right), strict=True):
                rows = [*system.named, *(("provided", c) for c in system.side_conditions)]
                yield Sentence([words], [Display(closed(c), [n]) for n, c in rows])
        case kinds.EquivalentProblems():
            both: Phrase = ["Then ", claim.left, " and ", claim.right]
            yield Sentence([*both, " have the same feasible set, and the same objective on it"])
        case kinds.DualValue():
            dual: Phrase = [" has the value of the Lagrange dual of ", claim.primal]
            yield Sentence(["Then ", claim.right, *dual])
        case kinds.SameValue():
            yield Sentence(["Then ", claim.left, " and ", claim.right, " have the same value"])
        case kinds.Convex():
            yield Sentence(["Then ", claim.program, " is convex"])
        case kinds.Transfer():
            if claim.data:
                data = [Display(assignment(*pair)) for pair in claim.data.items()]
                yield Sentence(["In ", claim.target, ", take"], [*data])
            point, prices = (
                listed(assignment(*pair) for pair in values.items())
                for values in (claim.point, claim.multipliers)
            )
            rest = [", and the multipliers ", *prices] if prices else []
            yield Sentence(["Then ", claim.target, " has an optimum with ", *point, *rest])
