"""Guesses at the point of one problem that does as well as a point of another."""

from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol, fresh_index
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.isolated_unknown import completed
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.sums import share_of, try_termwise
from rsvm_sym.prove.tactics.logic import Stuck


def reformulated(theorem: ClaimProof, start: Program, end: Program) -> Point:
    """The point of `end` that shares what variables it can, and has the tightest slacks."""
    first, second = counterpart(start), counterpart(end)
    point: dict[Symbol, Expression] = {v: v for v in second.variables if v in first.variables}
    conditions = [family.relation for family in second.constraints]
    spare = [v for v in first.variables if v not in point]
    point |= completed(conditions, [v for v in second.variables if v not in point], point)
    for v in second.variables:
        twin = next((u for u in spare if u.shape == v.shape), None)
        if twin is not None and v not in point:
            point[v] = twin
            spare.remove(twin)
    point |= completed(conditions, [v for v in second.variables if v not in point], point)
    if len(point) == len(second.variables):
        pairs = [(second.cost, first.cost)]
        pairs += [
            (c.excess, d.excess)
            for c in second.constraints
            for d in first.constraints
            if c.name == d.name and c.excess.shape == d.excess.shape
        ]
        for ours, theirs in pairs:
            try_termwise(theorem, ours.subs(point) <= theirs)
    return point


def at_equal_cost(theorem: ClaimProof, start: Program, end: Program) -> Point:
    """A vector of slacks that `start` lacks takes the terms of the sum that it stands for."""
    first, second = counterpart(start), counterpart(end)
    missing = [v for v in second.variables if v not in first.variables]
    if [len(v.shape) for v in missing] != [1]:
        return reformulated(theorem, start, end)
    (slack,), index = missing, fresh_index(missing[0].shape[0], first.cost, second.cost)
    rest = simplified(first.cost - second.cost.subs({slack: 0}))
    term, weight = share_of(rest, index), simplified(grad(second.cost, slack[index]))
    if term is None or has_variables(weight):
        raise Stuck(f"no value was found for {slack}")
    return {slack: stack(term / weight, index)}
