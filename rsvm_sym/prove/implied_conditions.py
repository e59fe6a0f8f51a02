"""Leaving out the side conditions that follow from a claim's premises, or from each other."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from rsvm_sym.claims.claim import Holds
from rsvm_sym.claims.side_conditions import hidden_in
from rsvm_sym.deadline import OutOfTime
from rsvm_sym.errors import Error
from rsvm_sym.language.assumptions import HasOptimum, IsCompact
from rsvm_sym.language.conditions import Condition, all_of, implies
from rsvm_sym.language.program import programs_in
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT


def without_implied(
    conditions: Sequence[Condition], given: Sequence[Condition]
) -> tuple[Condition, ...]:
    """The conditions, less each that is proved from `given` and from those kept before it."""
    # A premise that brings in a condition would prove it in a circle.
    premises = [premise for premise in given if not hidden_in(premise)]
    kept: list[Condition] = []
    for condition in conditions:
        if isinstance(condition, HasOptimum | IsCompact):
            kept.append(condition)
            continue
        earlier = [c for c in kept if not isinstance(c, HasOptimum | IsCompact)]
        same_case = [c for c in earlier if c.free_indices]
        known = [*premises, *(c for c in earlier if not c.free_indices)]
        if not programs_in(condition):
            known = [c for c in known if not programs_in(c)]
        if not _follows(implies(all_of(*same_case), condition), known):
            kept.append(condition)
    return tuple(kept)


def _follows(condition: Condition, given: Sequence[Condition]) -> bool:
    with suppress(OutOfTime):
        return _is_shown(condition, tuple(given))
    return False


@lru_cache(maxsize=256)
def _is_shown(condition: Condition, given: tuple[Condition, ...]) -> bool:
    """The parts of a claim mostly have the same conditions."""
    try:
        theorem = ClaimProof(StatedClaim(Holds(condition, given=given)), Lemmas(Session()))
        theorem.show(theorem.goal, effort=QUICK_EFFORT)
    except (Stuck, Error):
        return False
    return True
