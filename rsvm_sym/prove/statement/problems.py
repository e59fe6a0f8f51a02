"""Feasible, optimal and "has these multipliers", as defined predicates of a problem's symbols."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from rsvm_sym.calculus.curvature import curvature
from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.derive.counterpart import counterpart, set_conditions
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.kernel import terms
from rsvm_sym.kernel.definitions import axes, blend
from rsvm_sym.kernel.terms import (
    Definition,
    Term,
    eq,
    exists,
    forall,
    function,
    implies,
    make,
    substitute,
    variable,
)
from rsvm_sym.language import conditions
from rsvm_sym.language.conditions import TRUE, Condition, ForAll, Relation, relation
from rsvm_sym.language.constraints import Constraint
from rsvm_sym.language.domain import domain
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.prove.statement.declarations import all_declared
from rsvm_sym.prove.statement.formulas import Formulation, axes_of
from rsvm_sym.prove.tactics.logic import Stuck

# For each comparison whose set has an interior, a comparison that holds only there.
STRICT = {">=": ">", "<=": "<", ">": ">", "<": "<", "!=": "!="}
STRICT |= {">>": "≻", "<<": "≺", "≻": "≻", "≺": "≺"}


def predicate(name: str, body: Term) -> Term:
    """The body under a name, as a predicate of its free variables."""
    parameters = tuple(part for part in body.walk() if part.op == "variable")
    return Definition(name, parameters, body)(*parameters)


def strictly(condition: Condition) -> Condition:
    if isinstance(condition, ForAll):
        return condition.make((strictly(condition.args[0]), condition.bound_index))
    if isinstance(condition, Relation) and condition.sign in STRICT:
        return relation(STRICT[condition.sign], *condition.args)
    raise Stuck(f"no interior is known for {condition}")


class StatedFamily:
    """A family of constraints: `excess` is at most 0, or is 0, at all `indices`."""

    def __init__(self, names: Formulation, constraint: Constraint) -> None:
        shape = constraint.relation.operand_shape
        entries = [names.named(("entry", k), "k", axis) for k, axis in enumerate(axes_of(shape))]
        self.indices = [*names.variables(constraint.indices), *entries]
        self.excess = names.term(constraint.excess)(*entries)
        self.multiplier = names.variable(constraint.multiplier)
        self.price = names.term(constraint.multiplier)(*self.indices)
        self.is_equation, self.is_conic = constraint.is_equality, constraint.cone == "psd"
        self.is_affine = curvature(constraint.excess) in ("affine", "constant")
        self._names, self._constraint = names, constraint

    @property
    def signs(self) -> list[Term]:
        """The multiplier lies in the dual cone, and is 0 off the family's subset."""
        family, closed = self._constraint, self._names.closed
        found = [] if self.is_equation else [forall(self.indices, self.price >= 0)]
        found = [closed(family.is_priced_by(family.multiplier))] if self.is_conic else found
        if family.where != TRUE:
            found.append(closed(family.is_idle_off_its_subset(family.multiplier)))
        return found

    @property
    def interior(self) -> Condition:
        """What Slater's condition asks of it."""
        family = self._constraint
        if self.is_affine and not self.is_conic:
            return family.relation
        inside = conditions.implies(family.where, strictly(family.on_its_subset))
        return conditions.forall(
            inside, *(i for i in family.indices if i not in inside.free_indices)
        )


class StatedProblem:
    """The formulas of a problem's counterpart, in variables `xs` and multipliers `prices`."""

    def __init__(self, names: Formulation, program: Program) -> None:
        self.names, self.program, self.certain = names, program, counterpart(program)
        self.xs = names.variables(self.certain.variables)
        self.prices = names.variables(self.certain.multipliers)
        self.cost = names.term(self.certain.cost)
        needed = distinct(
            (*set_conditions(program), *(c for p in self.certain.parts for c in domain(p)))
        )
        self.about_data = [c for c in needed if not has_variables(c)]
        self.about_variables = [c for c in needed if has_variables(c)]
        self.domain = [*map(names.closed, self.about_variables)]

    @cached_property
    def families(self) -> list[StatedFamily]:
        return [StatedFamily(self.names, constraint) for constraint in self.certain.constraints]

    @cached_property
    def is_well_posed(self) -> Term:
        """The data meet their declarations, and the problem is defined for them."""
        return make(
            "and",
            *all_declared(self.names, self.certain.parts),
            *map(self.names.closed, self.about_data),
        )

    @cached_property
    def feasible(self) -> Term:
        constraints = (self.names.closed(c.relation) for c in self.certain.constraints)
        return predicate("feasible", make("and", *self.domain, *constraints))

    @cached_property
    def _lower_bound(self) -> Term:
        p = self.names.named("bound", "p", terms.REAL)
        return function(
            [p], predicate("lower_bound", forall(self.xs, implies(self.feasible, p <= self.cost)))
        )

    def is_a_lower_bound(self, bound: Term) -> Term:
        """No feasible point has a cost below the bound."""
        return self._lower_bound(bound)

    def elsewhere(self, formula: Term, prefix: str = "other_") -> tuple[list[Term], Term]:
        """Other names for the variables, and the formula in them."""
        others = [self.names.named((prefix, x), prefix + terms.name_of(x), x.type) for x in self.xs]
        return others, substitute(formula, dict(zip(self.xs, others, strict=True)))

    @cached_property
    def optimal(self) -> Term:
        others, rival = self.elsewhere(implies(self.feasible, self.cost >= _BOUND))
        is_least = substitute(forall(others, rival), {_BOUND: self.cost})
        return predicate("optimal", self.feasible & is_least)

    @cached_property
    def lagrangian(self) -> Term:
        penalties = (terms.total(f.indices, f.price * f.excess) for f in self.families)
        return make("add", self.cost, *penalties)

    @cached_property
    def signs(self) -> Term:
        return make("and", *(sign for family in self.families for sign in family.signs))

    @cached_property
    def is_convex_throughout(self) -> bool:
        """Whether each part is convex on its own, and not only where the constraints hold."""
        parts = (self.certain.cost, *(c.excess for c in self.certain.constraints))
        return all(curvature(part) in ("convex", "affine", "constant") for part in parts)

    @cached_property
    def system(self) -> Term:
        """The derived KKT system, in which the `slopes` are free."""
        return make("and", *map(self.names.closed, kkt(self.program).values()))

    @cached_property
    def slopes(self) -> list[Term]:
        return self.names.variables(kkt(self.program).subgradients)

    @cached_property
    def is_smooth(self) -> Term:
        return make("and", *map(self.names.closed, kkt(self.program).side_conditions))

    @cached_property
    def has_multipliers(self) -> Term:
        """The point and the prices are a saddle point of the Lagrangian, or else a KKT point."""
        if self.is_convex_throughout:
            others, rival = self.elsewhere(
                implies(make("and", *self.domain), self.lagrangian >= _BOUND)
            )
            is_stationary = substitute(forall(others, rival), {_BOUND: self.cost})
        else:
            is_stationary = exists(self.slopes, self.system)
        return predicate(
            "multipliers", make("and", self.signs, eq(self.lagrangian, self.cost), is_stationary)
        )

    @cached_property
    def optima_have_multipliers(self) -> Term:
        return forall(self.xs, implies(self.optimal, exists(self.prices, self.has_multipliers)))

    @cached_property
    def is_interior(self) -> Term:
        """Slater's condition, at the point."""
        inside = [*map(strictly, self.about_variables), *(f.interior for f in self.families)]
        return make("and", *map(self.names.closed, inside))

    def is_convex(self) -> Term:
        """Between two feasible points all is feasible, and the cost is not above its chord."""
        share = self.names.named("share", "θ", terms.REAL)
        others, other_is_feasible = self.elsewhere(self.feasible)
        pairs = list(zip(self.xs, others, strict=True))
        between = {x: blend(share, x, y) for x, y in pairs}
        chord = share * self.cost + (1 - share) * substitute(self.cost, dict(pairs))
        premise = make("and", self.feasible, other_is_feasible, share >= 0, share <= 1)
        bends = substitute(self.feasible, between) & (substitute(self.cost, between) <= chord)
        return forall([*self.xs, *others, share], implies(premise, bends))

    def is_unique(self, names: Sequence[str]) -> Term:
        symbols = [
            s for s in (*self.certain.variables, *self.certain.multipliers) if s.name in names
        ]
        is_priced = any(s in self.certain.multipliers for s in symbols)
        ours = [*self.xs, *self.prices * is_priced]
        solves = self.optimal & self.has_multipliers if is_priced else self.optimal
        twins = {
            x: self.names.named(("twin", x), f"other_{terms.name_of(x)}", x.type) for x in ours
        }
        equal = (agree(x, substitute(x, twins)) for x in map(self.names.term, symbols))
        body = implies(solves & substitute(solves, twins), make("and", *equal))
        return predicate("unique", forall([*ours, *twins.values()], body))


_BOUND = variable("#bound")


def agree(left: Term, right: Term) -> Term:
    at = terms.placeholders("ijkl" * 8, axes(left.type))
    return forall(at, eq(left(*at), right(*at)))


def has_the_dual_value(primal: StatedProblem, dual: StatedProblem) -> Term:
    """The dual's least cost is minus the supremum of the primal's dual function."""
    p, q = (primal.names.named(("bound", name), name, terms.REAL) for name in "pq")
    is_below = forall(primal.xs, implies(make("and", *primal.domain), q <= primal.lagrangian))
    is_a_bound = forall([*primal.prices, q], implies(primal.signs & is_below, p + q <= 0))
    return forall([p], terms.iff(is_a_bound, dual.is_a_lower_bound(p)))


def same_value(left: StatedProblem, right: StatedProblem) -> Term:
    """The two optimal values are equal in the extended reals."""
    p, q = (left.names.named(("bound", name), name, terms.REAL) for name in "pq")
    if left.program.sense == right.program.sense:
        return forall([p], terms.iff(left.is_a_lower_bound(p), right.is_a_lower_bound(p)))
    # The two least costs add up to 0, or one is ∞ and the other −∞.
    here, there = left.is_a_lower_bound(p), right.is_a_lower_bound(q)
    return forall([p, q], implies(here & there, p + q <= 0) & implies(~here & ~there, p + q > 0))
