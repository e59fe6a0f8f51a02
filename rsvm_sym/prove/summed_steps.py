"""A premise about each step of a sequence, added up so that neighbouring terms cancel."""

from contextlib import suppress

from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.expression import ZERO, Expression, as_expression
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.symbols import Index
from rsvm_sym.prove.analysis.stages import by_analysis
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.facts import ADDITIVE, Fact
from rsvm_sym.prove.isolated_unknown import in_components
from rsvm_sym.prove.tactics.logic import Stuck


def _cancels_next(term: Expression, other: Expression, k: Index) -> bool:
    with suppress(ModelError, ShapeError):
        return simplified(term.subs({k: k + 1}) + other) == ZERO
    return False


def _telescoped(proof: ClaimProof, premise: Relation) -> Fact:
    (k,), each = premise.free_indices, in_components(premise)
    terms = terms_of(simplified(each.left - each.right))
    moving = [t for t in terms if any(isinstance(part, Lookup) for part in t.walk())]
    pairs = [(a, b) for a in moving for b in moving if _cancels_next(a, b, k)]
    if not pairs:
        raise Stuck("no term cancels one of the next step")
    rest = add(*(t for t in terms if not any(t in pair for pair in pairs)))
    ends = (a.subs({k: ZERO}) - a.subs({k: as_expression(k.size)}) for a, _ in pairs)
    summed = proof.add_up(proof.show(each, "given"), k)
    goal = relation(each.operator, add(*ends, sum_over(rest, k)), 0)
    return proof.show(goal, "a step of the script", [summed])


def by_summed_steps(start: ClaimProof) -> Established:
    proof, found = start.branch(), []
    for premise in start.claim.given:
        is_a_family = isinstance(premise, Relation) and len(premise.free_indices) == 1
        with suppress(Stuck):
            found += (
                [_telescoped(proof, premise)] if is_a_family and premise.sign in ADDITIVE else []
            )
    if not found:
        raise Stuck("no premise telescopes")
    proof.facts = [*start.facts, *(line.theorem for line in found)]
    proof.last_resort = by_analysis
    return proof.holds()
