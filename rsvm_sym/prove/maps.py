"""Finding the data of a transfer's target, by matching two KKT systems term by term.

The matching only guesses. A map is returned once the transfer that uses it has been proved.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.claims.claim import Transfer
from rsvm_sym.deadline import OutOfTime
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel.polynomials import Polynomial, Product
from rsvm_sym.language.conditions import FALSE, Condition, Relation, Subgradient, eq, relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import broadcast, root_and_positions, stack
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol, symbol
from rsvm_sym.language.system import KktKey, KktKind
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.completion import (
    bound_multipliers,
    counterparts_in,
    memberships,
    multiplier_scalings,
    scaling_of,
    shared_subgradients,
    stationarity_in,
    with_slacks,
)
from rsvm_sym.prove.expression_of_form import FormReader
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import completed, in_components, isolate, tightest
from rsvm_sym.prove.multipliers import with_interior_point
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.search import attempt
from rsvm_sym.prove.statement.claims import StatedClaim, optimum_of
from rsvm_sym.prove.statement.problems import STRICT
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.session import Session


def find_map(
    source: Program,
    target: Program,
    point: Point,
    unknown: Sequence[Symbol],
    given: Sequence[Condition] = (),
) -> dict[Symbol, Expression]:
    """Values of `unknown` under which the transfer is proved, wherever the map is defined."""
    claim = Transfer(source, target, {}, point, {}, given=tuple(given))
    obstacle = "the terms of the two KKT systems do not determine them"
    try:
        for number, guess in enumerate(guessed_maps(claim, unknown)):
            defined = (c for value in (*point.values(), *guess.values()) for c in domain(value))
            verdict = attempt(replace(claim, data=guess, given=(*given, *defined))).verdict
            if verdict.status == "proved":
                return guess
            if number == 0:
                obstacle = f"matching gives {guess}, but the proof stuck {verdict.stuck}"
    except (Stuck, OutOfTime) as stuck:
        obstacle = str(stuck)
    raise DerivationError(
        f"no map was found for {list(unknown)}: {obstacle}. Check the point's scaling, list more "
        "of the target's data as unknown, or add a condition with given=."
    )


def guessed_maps(claim: Transfer, unknown: Sequence[Symbol]) -> Iterator[dict[Symbol, Expression]]:
    """Unproved values for `unknown`, with the rest of the claim's map kept."""
    theorem = ClaimProof(StatedClaim(claim), Lemmas(Session()))
    facts = theorem.stationary(claim.source, with_interior_point(theorem, claim.source, ()))
    source_system = {k: f.statement for k, f in facts.items() if not isinstance(f.statement, str)}
    # The source may use the same symbols, so the target's unknowns get names of their own.
    stand_ins = {u: symbol(f"{u.name}?", u.shape, "data", u.declaration) for u in unknown}
    data = {**claim.data, **stand_ins}
    matching = _Matching(claim, theorem, source_system, data, list(stand_ins.values()))
    seen = []
    for scaling in multiplier_scalings(claim.source, claim.target, claim.data, claim.point):
        for smooth, by_cases in itertools.product((False, True), repeat=2):
            found = matching.solved(scaling, smooth, by_cases)
            if found is not None and found not in seen:
                seen.append(found)
                yield {u: found[stand_in] for u, stand_in in stand_ins.items()}


class _Matching:
    def __init__(
        self,
        claim: Transfer,
        theorem: ClaimProof,
        source_system: dict[KktKey, Condition],
        data: Point,
        unknown: list[Symbol],
    ) -> None:
        self.claim, self.data, self.unknown = claim, data, unknown
        self.source_system, self.system = source_system, kkt(claim.target)
        self.target = counterpart(claim.target)
        self.point = with_slacks(claim.source, claim.target, data, claim.point)
        self.wanted = memberships(list(self.system.values()), self.system.subgradients)
        premises = list(source_system.values())
        self.slopes = shared_subgradients(theorem, self.wanted, {**data, **self.point}, premises)
        self.equations = {k: c for k, c in source_system.items() if k.kind is KktKind.STATIONARITY}
        at = optimum_of(claim.source)
        bounds = [at[m] for m in bound_multipliers(claim.source)]
        self.outright = completed(self.equations.values(), bounds, {})
        words = [*premises, *claim.point.values(), *claim.data.values()]
        words = [w for w in words if not isinstance(w, Subgradient)]
        self.translator = Translator([*words, *(part.subs(data) for part in self.target.parts)])
        self.reader = FormReader(self.translator, words)

    def solved(self, scaling: Expression, smooth: bool, by_cases: bool) -> dict | None:
        """All the unknowns, if the source's multipliers times `scaling` determine them."""
        source = counterpart(self.claim.source)
        carried = counterparts_in(self.claim.source, self.target.multipliers, source.multipliers)
        at = {**self.data, **self.point, **self.slopes}
        at |= {m: broadcast(0, m.shape) for m in self.target.multipliers}
        at |= {m: scaling * value for m, value in carried.items()}
        directions: dict[Symbol, Expression] = {}
        if smooth:
            unscaled = {v: value / scaling_of(self.claim.point) for v, value in self.point.items()}
            at |= _directions(self.wanted.values(), unscaled)
            directions = _directions(self.source_system.values(), {})
        found = self._costs_by_cases(at) if by_cases else {}
        for _ in self.unknown:
            for key, theirs in self.equations.items():
                ours = stationarity_in(self.claim.target, key.owner.name)
                if isinstance(ours, Relation):
                    difference = _aligned(ours.subs(at), theirs.subs(directions), scaling)
                    found = self._matched(difference.subs(found)) | found
        for u in (u for u in self.unknown if u not in found):
            tight = [eq(*c.relation.subs(at).subs(found).args) for c in self.target.constraints]
            if (value := tightest(tight, u)) is not None:
                found[u] = value
        found = {u: value.subs(found) for u, value in found.items()}
        closed = not any(u in value.symbols for value in found.values() for u in self.unknown)
        return found if closed and len(found) == len(self.unknown) else None

    def _costs_by_cases(self, at: Point) -> dict[Symbol, Expression]:
        """Where a bound is slack its multiplier is 0, which fixes the cost beside it."""
        found = {}
        for family in self.target.constraints:
            if family.multiplier not in bound_multipliers(self.claim.target):
                continue
            (v,) = (s for s in family.relation.symbols if s.role == "variable")
            stationarity = self.system.by_key[KktKey(KktKind.STATIONARITY, v)]
            released = {**at, family.multiplier: broadcast(0, family.multiplier.shape)}
            for u in (u for u in self.unknown if u.shape == family.multiplier.shape):
                slack, tight = (isolate(stationarity.subs(p), u) for p in (released, at))
                if slack and tight and not family.relation.operand_shape:
                    i = family.indices
                    is_slack: Condition = FALSE
                    if not family.is_equality:
                        bound = family.relation.subs(at)
                        is_slack = relation(STRICT[bound.sign], *bound.args)
                    value = choose(
                        is_slack, slack.value[i], tidy(tight.value[i].subs(self.outright))
                    )
                    found[u] = stack(value, *i)
        return found

    def _matched(self, difference: Expression) -> dict[Symbol, Expression]:
        """The unknowns that make the coefficient of some vector in the difference vanish."""
        algebra = self.translator.algebra
        component = list(map(self.translator.slot, difference.free_indices))
        families = distinct(
            self.translator.slot(part.bound_index)
            for part in difference.walk()
            if isinstance(part, Sum) and set(part.symbols) & set(self.unknown)
        )
        polynomial = self.translator.polynomial(difference)
        entrywise = any(
            self.translator.symbol_of(a) in self.unknown and a.slots & set(component)
            for a in polynomial.atoms
        )
        groups: dict[object, Polynomial] = {}
        for monomial, coefficient in polynomial.terms:
            term = Product(coefficient, dict(monomial))
            for atom in (a for a, e in monomial if a.kind == "sum" and e == 1):
                slots = [s for s in families if [s.type] == [b.type for b in atom.bound]]
                if slots and atom.slots & set(component):
                    term = term.without(atom) * algebra.factored(algebra.instance(atom, slots[:1]))
            coefficient_part, vector = term.split(() if entrywise else component)
            key = tuple(sorted(vector.factors.items()))
            groups[key] = groups.get(key, Polynomial()) + algebra.expanded(coefficient_part)
        return dict(filter(None, map(self._linear_solution, groups.values())))

    def _linear_solution(self, equation: Polynomial) -> tuple[Symbol, Expression] | None:
        algebra = self.translator.algebra
        sought = [a for a in equation.walk() if self.translator.symbol_of(a) in self.unknown]
        if len(sought) != 1 or any(s.is_index for s in equation.slots - sought[0].slots):
            return None
        (entry,) = sought
        rest = Polynomial.of((m, c) for m, c in equation.terms if entry not in dict(m))
        term = algebra.factored(equation - rest)
        if entry not in term.factors:
            return None
        slope = term.without(entry)
        value = Product(-1, {}) * algebra.factored(rest) * algebra.power(slope, -1)
        if entry in algebra.expanded(value).walk():
            return None
        indices = [*map(self.translator.owner, entry.positions[1:])]
        return self.translator.symbol_of(entry), stack(self.reader.product(value), *indices)


def _aligned(ours: Relation, theirs: Relation, scaling: Expression) -> Expression:
    """The difference of two equations' sides, at the same indices."""
    a, b = (in_components(equation) for equation in (ours, theirs))
    renaming = {j: i for j in b.free_indices for i in a.free_indices if i.size == j.size}
    return a.left - a.right - scaling * (b.left - b.right).subs(renaming)


def _directions(conditions: Iterable[Condition], at: Point) -> dict[Symbol, Expression]:
    """v/‖v‖ for each subgradient of a 2-norm, which is what it is away from 0."""
    found: dict[Any, Expression] = {}
    for c in conditions:
        if isinstance(c, Subgradient) and c.function == norm(c.argument):
            root, indices = root_and_positions(c.slope)
            v = tidy(c.point.subs(at))
            found[root] = stack(v / norm(v), *indices)
    return found
