"""A dual before it is tidied, and the elimination of the variables that it does not need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from rsvm_sym.calculus.monotonicity import sign_of
from rsvm_sym.calculus.terms import has_variables, is_affine, split_factors, terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.supremum import Slope
from rsvm_sym.language.arithmetic import Plus, Power, add
from rsvm_sym.language.conditions import TRUE, Relation, relation
from rsvm_sym.language.constraints import within_ranges
from rsvm_sym.language.domain import domain, is_evident
from rsvm_sym.language.expression import Constant, Expression
from rsvm_sym.language.indexing import broadcast, fresh_indices, root_and_positions, stack
from rsvm_sym.language.likeness import likeness, up_to_indices
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import pos
from rsvm_sym.language.signs import is_nonneg, is_nonzero, is_positive
from rsvm_sym.language.symbols import Declaration, Symbol, symbol

SEMIDEFINITE = Declaration(symmetric=True, cones=("psd",))


def _is_evident(bound: Relation) -> bool:
    if bound.is_loewner:
        return is_evident(bound)
    return bound.operator != "==" and is_nonneg(bound.gap) and not _limits(bound)


def _limits(part: Node) -> set[Symbol]:
    """The variables that must meet a condition for the part to be defined."""
    return {s for condition in domain(part) for s in condition.symbols if s.role == "variable"}


def signed_bases(part: Node) -> list[Expression]:
    """The affine bases of powers such as 1/t and t³, which are convex only where t ≥ 0."""

    def needs_sign(degree: Expression) -> bool:
        if not isinstance(degree, Constant):
            return True
        return degree.value < 0 or degree.value % 2 == 1

    powers = (p for p in part.walk() if isinstance(p, Power) and has_variables(p.base))
    return [
        p.base
        for p in powers
        if needs_sign(p.exponent) and is_affine(p.base, list(filter(has_variables, p.symbols)))
    ]


@dataclass
class Draft:
    """Maximise `gain` − `cost` subject to `bounds` and to each of `balances` = 0.

    A bound has the variable that it is named after, and a word for its kind. A balance is keyed by
    the entry of a primal variable whose coefficient it is.
    """

    gain: Expression
    cost: Expression
    bounds: list[tuple[Symbol, str, Relation]]
    balances: dict[Expression, Expression]

    def remove(
        self, variable: Symbol, value: Expression, heir: Symbol, *, keeps_bounds: bool = False
    ) -> None:
        """Put the value in the variable's place. Its bounds are then named after `heir`."""

        def replaced(e: Expression) -> Expression:
            return simplified(e.subs({variable: value})) if variable in e.symbols else e

        self.gain, self.cost = replaced(self.gain), replaced(self.cost)
        self.balances = {entry: replaced(e) for entry, e in self.balances.items()}
        self.bounds = [
            (heir if owner == variable else owner, kind, within_ranges(new, old))
            for owner, kind, old in self.bounds
            if (new := old.map(replaced)) is old or keeps_bounds or not _is_evident(new)
        ]

    def admits(self, variable: Symbol, value: Expression) -> bool:
        """Whether the dual stays defined, and is still seen to be convex, with the value put in."""
        parts = [p for p in (self.cost, *(r for *_, r in self.bounds)) if variable in p.symbols]
        if not has_variables(value) and any(variable in _limits(part) for part in parts):
            # Data that make the dual infeasible would make it undefined instead.
            return False
        bases = [base for part in parts for base in signed_bases(part) if variable in base.symbols]
        if not bases or (is_nonneg(value) and is_positive(split_factors(value, has_variables)[1])):
            return True
        # The variable's own bound then gives the sign.
        return isinstance(value, Plus) and all(root_and_positions(b)[0] == variable for b in bases)

    def stands_alone(self, variable: Symbol) -> bool:
        """Whether the variable is in one balance only, and not in the gain."""
        return sum(variable in e.symbols for e in (self.gain, *self.balances.values())) == 1

    def is_slack(self, multiplier: Symbol) -> bool:
        """Whether it has one balance and its own sign, and no other part in the dual."""
        uses = sum(multiplier in e.symbols for e in (self.cost, *(r for *_, r in self.bounds)))
        declared = multiplier.declaration
        is_signed = declared.lower == 0 or declared == SEMIDEFINITE
        return is_signed and uses == 1 and self.stands_alone(multiplier)

    def symmetrised(self, variable: Symbol) -> Symbol:
        """Make a matrix symmetric if transposing it changes nothing. Convexity allows that."""
        shape = variable.shape
        if len(shape) < 2 or shape[-1] != shape[-2] or variable.declaration.is_symmetric:
            return variable
        outer = fresh_indices(shape[:-2], variable)
        turned = {variable: stack(variable[outer].T, *outer)}
        values = [self.gain, self.cost, *self.balances.values()]
        bounds = [r for *_, r in self.bounds if variable in r.symbols]
        if all(_is_blind_to(e, turned) for e in values if variable in e.symbols) and (
            {*map(_entrywise_key, bounds)} == {_entrywise_key(r.subs(turned)) for r in bounds}
        ):
            new = symbol(
                variable.name, shape, "variable", replace(variable.declaration, symmetric=True)
            )
            self.remove(variable, new, new, keeps_bounds=True)
            return new
        return variable


def _is_blind_to(e: Expression, change: Mapping[Symbol, Expression]) -> bool:
    """Whether the value stays, by the key of one entry with a sum's indices in any order."""
    indices = fresh_indices(e.shape, e)
    before, after = (simplified(part[indices]) for part in (e, e.subs(change)))
    return Counter(map(_summed_key, terms_of(before))) == Counter(map(_summed_key, terms_of(after)))


def _summed_key(term: Expression) -> Hashable:
    total, rest = split_factors(term, lambda factor: isinstance(factor, Sum))
    inner = total.body if isinstance(total, Sum) and total.where == TRUE else None
    if isinstance(inner, Sum) and inner.where == TRUE:
        orders = permutations((total.args[-1], inner.bound_index))
        return likeness(rest), frozenset(likeness(inner.body, order) for order in orders)
    return likeness(term)


def _entrywise_key(bound: Relation) -> Hashable:
    indices = () if bound.is_loewner else fresh_indices(bound.operand_shape, bound)
    return bound.sign, up_to_indices(
        simplified(bound.gap[indices] if bound.gap.shape else bound.gap)
    )


def _isolated(
    balance: Expression, entry: Expression, variable: Symbol
) -> tuple[Expression, Expression] | None:
    """The data k ≠ 0 and the rest r of a balance that reads k·variable + r, entry for entry."""
    root, indices = root_and_positions(entry)
    terms = [term for term in terms_of(balance) if variable in term.symbols]
    is_alike = variable.declaration.is_symmetric == root.declaration.is_symmetric
    if variable.shape != root.shape or len(terms) != 1 or not is_alike:
        return None
    own, k = split_factors(terms[0], has_variables)
    if own != variable[indices] or not is_nonzero(k):
        return None
    return k, add(*(term for term in terms_of(balance) if term is not terms[0]))


def eliminate(
    draft: Draft, entry: Expression, multipliers: Sequence[Symbol], slopes: Sequence[Slope]
) -> None:
    root, indices = root_and_positions(entry)
    balance, side, sign = draft.balances[entry], 0, ">="
    present = set(balance.symbols)
    for multiplier in (candidate for candidate in multipliers if candidate in present):
        found = _isolated(balance, entry, multiplier)
        is_psd = multiplier.declaration == SEMIDEFINITE
        if found and sign_of(found[0]) and draft.is_slack(multiplier):
            if is_psd and found[0].shape:
                continue
            sign = ">>" if is_psd else sign
            # Without its slack the balance is an inequality: side·balance ≥ 0.
            balance, side = found[1], -sign_of(found[0])
            draft.bounds = [bound for bound in draft.bounds if bound[0] != multiplier]
            break
    for slope in (candidate for candidate in slopes if candidate.symbol in present):
        if not (found := _isolated(balance, entry, slope.symbol)):
            continue
        value = simplified(-found[1] / found[0])
        if not draft.admits(slope.symbol, value):
            continue
        if side:
            # The variable is then only bounded on one side, and it takes its cheapest value.
            above = side * sign_of(found[0])
            if not above or sign == ">>":
                continue
            if slope.growth == "with magnitude":
                value = simplified(above * pos(above * value))
            elif slope.growth != "with value" or above < 0:
                continue
        del draft.balances[entry]
        draft.remove(slope.symbol, stack(broadcast(value, entry.shape), *indices), root)
        return
    if side:
        del draft.balances[entry]
        bound = relation(sign, broadcast(simplified(side * balance), entry.shape), 0)
        draft.bounds.append((root, "", within_ranges(bound, entry)))
