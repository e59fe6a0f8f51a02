"""The Karush–Kuhn–Tucker system of a problem."""

from functools import lru_cache

from rsvm_sym.calculus.subgradient import SubgradientRule
from rsvm_sym.calculus.tidy import without_repeats
from rsvm_sym.derive.counterpart import counterpart, set_conditions
from rsvm_sym.derive.lagrangian import difference, lagrangian, penalty
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.conditions import TRUE, Condition, eq, forall
from rsvm_sym.language.constraints import within_ranges
from rsvm_sym.language.domain import domain
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.node import Gradient
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import KktKey, KktKind, System


@lru_cache(maxsize=256)
def kkt(program: Program) -> System:
    """Stationarity, feasibility and complementary slackness, of the robust counterpart.

    For a convex problem, and under the side conditions, the solutions are exactly the saddle
    points of the Lagrangian.
    """
    certain = counterpart(program)
    defined = [condition for part in certain.parts for condition in domain(part)]
    names = [symbol.name for symbol in (*program.symbols, *certain.symbols, *certain.multipliers)]
    rule = SubgradientRule(certain.variables, defined, names)
    rule.differentiate(certain.cost)
    for family in certain.constraints:
        rule.differentiate(penalty(family, family.multiplier))

    gradients = {v: rule.derivative(rule.natural_entry(v)) for v in certain.variables}
    side = (*set_conditions(program), *defined, *rule.side_conditions(gradients.values()))
    closed = without_repeats(forall(condition, *condition.free_indices) for condition in side)

    found: dict[KktKey, Condition] = {}
    whole = lagrangian(program)
    for v, gradient in gradients.items():
        derived = Gradient(whole, rule.natural_entry(v), provided(gradient, *closed))
        is_smooth = rule.memberships.keys().isdisjoint(derived.formula.symbols)
        stationary = within_ranges(eq(gradient, 0), derived.at)
        found[KktKey(KktKind.STATIONARITY, v)] = stationary.noting([derived] * is_smooth)
    found |= {KktKey(KktKind.SUBGRADIENT, g): member for g, member in rule.memberships.items()}
    found |= {KktKey(KktKind.SUBGRADIENT_SIGN, g): sign for g, sign in rule.signs.items()}
    for family in certain.constraints:
        found[KktKey(KktKind.PRIMAL_FEASIBILITY, family)] = family.relation
        if not family.is_equality:
            product = inner_product if family.cone == "psd" else multiply
            slackness = eq(product(family.multiplier[family.indices], difference(family)), 0)
            found[KktKey(KktKind.DUAL_FEASIBILITY, family)] = family.is_priced_by(family.multiplier)
            found[KktKey(KktKind.SLACKNESS, family)] = slackness
        if family.where != TRUE:
            found[KktKey(KktKind.IDLE, family)] = family.is_idle_off_its_subset(family.multiplier)
    named = tuple((key.name, condition) for key, condition in found.items())
    return System(named, tuple(rule.memberships), closed, tuple(found), program)
