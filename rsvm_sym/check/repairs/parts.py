"""The formulas of a claim that a repair may change. A stated or derived problem is not one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from rsvm_sym.claims.claim import (
    Claim,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    IsDual,
    SameValue,
    Transfer,
)
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import System
from rsvm_sym.prove.differences import is_derived, is_written_first

CLAIM, OBJECTIVE, CONSTRAINTS = "the claim", "the objective", "the constraints"

# Formulas by the words for their place.
Parts = Mapping[str, Any]


class Amendment(NamedTuple):
    """A changed claim, with the first four fields of its `Repair`."""

    claim: Claim
    kind: str
    old: Node | None
    new: Node | None
    place: str


def sides(claim: Claim) -> tuple[str, str] | None:
    """The fields with the problem or system that is stated, and with the one written from it."""
    match claim:
        case IsDual():
            return "primal", "written"
        case SameValue() | EquivalentProblems():
            fields = ("right", "left") if is_written_first(claim) else ("left", "right")
            return None if is_derived(getattr(claim, fields[1])) else fields
        case EquivalentSystems():
            return ("right", "left") if claim.right.kkt_keys else ("left", "right")
    return None


def both(claim: Claim) -> tuple[Any, Any]:
    """What is stated and what is written, or None twice."""
    fields = sides(claim)
    return (getattr(claim, fields[0]), getattr(claim, fields[1])) if fields else (None, None)


def rewritten(claim: Claim, written: Program | System) -> Claim:
    fields = sides(claim)
    assert fields is not None
    changes: dict[str, Any] = {fields[1]: written}
    return replace(claim, **changes)


def conclusions(claim: Claim) -> Parts:
    match claim, both(claim)[1]:
        case Holds() as holds, _:
            return {CLAIM: holds.condition}
        case Transfer() as transfer, _:
            maps = {**transfer.point, **transfer.multipliers, **transfer.data}
            return {f"the map of {key.name}": value for key, value in maps.items()}
        case _, Program() as written:
            rows = {f"constraint {c.name}": c.relation for c in written.constraints}
            return {OBJECTIVE: written.objective, **rows}
        case _, System() as system:
            return dict(system)
    return {}


def premises(claim: Claim) -> Parts:
    if len(claim.given) == 1:
        return {"the premise": claim.given[0]}
    return {f"premise {number}": c for number, c in enumerate(claim.given, 1)}


def with_parts(claim: Claim, changed: Parts) -> Claim:
    """The claim with other formulas in some places."""
    given = tuple(changed.get(place, c) for place, c in premises(claim).items())
    claim, parts = replace(claim, given=given), conclusions(claim)
    if parts.keys().isdisjoint(changed):
        return claim
    new = {**parts, **changed}
    match claim, both(claim)[1]:
        case Holds() as holds, _:
            return replace(holds, condition=new[CLAIM])
        case Transfer() as transfer, _:
            maps: dict[str, Any] = {
                field: {key: new[f"the map of {key.name}"] for key in getattr(transfer, field)}
                for field in ("data", "point", "multipliers")
            }
            return replace(transfer, **maps)
        case _, Program() as written:
            rows = tuple(
                replace(c, relation=row, indices=distinct((*c.indices, *row.free_indices)))
                for c in written.constraints
                for row in [new[f"constraint {c.name}"]]
            )
            objective = new[OBJECTIVE]
            return rewritten(
                claim, replace(written, objective=objective, constraints=rows, derivations=())
            )
        case _, system:
            return rewritten(claim, replace(system, named=tuple(new.items())))
    raise TypeError(f"{type(claim).__name__} has no parts")
