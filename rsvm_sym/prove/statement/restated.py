"""The claims that are proved in the form of another."""

from __future__ import annotations

from dataclasses import replace

from rsvm_sym.claims.claim import Claim, Holds, Unique
from rsvm_sym.claims.derived_dual import with_derived_dual
from rsvm_sym.language.conditions import all_of, eq


def as_proved(claim: Claim) -> Claim:
    """An optimum is unique if it agrees with any optimum of a copy of the problem."""
    if not isinstance(claim, Unique):
        return with_derived_dual(claim)
    program = claim.program
    twin = replace(program, serial=f"{program.serial} again")
    named = (s for s in program.optimum if s.name in claim.names)
    same = all_of(*(eq(program.optimum[s], twin.optimum[s]) for s in named))
    return Holds(same, given=claim.given, hints=claim.hints)
