"""A claim about a Lagrange dual, as one about the value of the dual that is derived."""

from dataclasses import fields

from rsvm_sym.claims.claim import Claim, DualValue, IsDual
from rsvm_sym.claims.side_conditions import well_posedness
from rsvm_sym.derive.dual import SIGNS_FROM_CONSTRAINTS, dual
from rsvm_sym.errors import DerivationError


def with_derived_dual(claim: Claim) -> Claim:
    """Any other kind of claim stays as it is."""
    if not isinstance(claim, IsDual):
        return claim
    derived = dual(claim.primal)
    if SIGNS_FROM_CONSTRAINTS in derived.notes:
        raise DerivationError(
            "the problem is convex only where its constraints fix the sign of a base or a "
            "denominator, so its Lagrange dual depends on which of them are kept as a domain. "
            "Compare optimal values instead, with rs.same_value."
        )
    shared = {field.name: getattr(claim, field.name) for field in fields(Claim)}
    shared["given"] = (*claim.given, *well_posedness(claim.primal))
    return DualValue(derived, claim.written, claim.primal, **shared)
