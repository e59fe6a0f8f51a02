"""A Lagrangian as the supremum, over new variables, of something affine in the primal ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from rsvm_sym.calculus.disciplined.forms import Summand, WeightedOperand, is_axis, is_unique
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.language.arithmetic import Times
from rsvm_sym.language.conditions import TRUE, And, Condition, Relation, all_of, relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ZERO, Expression, Shape
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Cases, choose
from rsvm_sym.language.symbols import Declaration, Index, Symbol, fresh_index, symbol

# The end of the working name of a slope that is a whole matrix.
MATRIX = " matrix"


@dataclass
class Slope:
    """A new dual variable. `growth` says how its cost and its bounds grow with it, if they do.

    Those of low `rank` are eliminated first.
    """

    symbol: Symbol
    rank: int
    growth: Literal["with magnitude", "with value"] | None = None


@dataclass
class Supremum:
    """The sum of `affine` less the sum of `costs`, maximised over `slopes` subject to `bounds`.

    `raisable` maps each multiplier that can be taken to be above 0 to a symbol declared so.
    The primal variables in `minimised` are gone already.
    """

    raisable: dict[Symbol, Symbol] = field(default_factory=dict)
    affine: list[Expression] = field(default_factory=list)
    costs: list[Expression] = field(default_factory=list)
    slopes: list[Slope] = field(default_factory=list)
    bounds: list[tuple[Symbol, str, Relation]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    minimised: list[Symbol] = field(default_factory=list)

    def new(
        self, scope: Scope, rank: int, shape: Shape = (), declared: Declaration | None = None
    ) -> Expression:
        """The entry of a new variable at the scope's indices. A declared sign is no constraint."""
        sizes = (*(index.size for index in scope.bound), *shape)
        u = symbol(f"·{len(self.slopes)}{MATRIX * (len(shape) == 2)}", sizes, "variable", declared)
        self.slopes.append(Slope(u, rank))
        return u[scope.bound]

    def bound(self, kind: str, condition: Relation, scope: Scope, *origins: Expression) -> None:
        """Add a constraint, named after the newest variable.

        It holds even at the indices that a sum leaves out, unless it or one of the `origins` that
        it comes from may be undefined there.
        """
        guard = guard_of(scope)
        if guard != TRUE and any(map(domain, (condition, *origins))):
            sides = (choose(guard, side, 0) for side in condition.args)
            condition = relation(condition.sign, *sides)
        self.bounds.append((self.slopes[-1].symbol, kind, with_plain_indices(condition)))


def guard_of(scope: Scope) -> Condition:
    return all_of(*(guard for _, guard in scope.frames))


def spanning(scope: Scope, indices: Iterable[Index]) -> Scope:
    """The scope inside a sum over those of the indices that it lacks."""
    for index in indices:
        scope = scope if index in scope.bound else scope.under(TRUE, index)
    return scope


def total_within(outer: Scope, inner: Scope, term: Expression) -> Expression:
    """The sum of the term over what the inner scope adds to the outer."""
    return Scope((), inner.frames[len(outer.frames) :]).total(term)


def entered(part: Summand | WeightedOperand, scope: Scope) -> tuple[Expression, Scope]:
    """The part's weight where its guard holds, and the scope inside its sum and its guard."""
    known, used = _conjuncts(part.guard), set[Condition]()

    def unguarded(weight: Expression) -> Expression:
        if isinstance(weight, Times):
            return weight.map(unguarded)
        is_guarded = isinstance(weight, Cases) and weight.otherwise == ZERO
        if not is_guarded or not set(_conjuncts(weight.condition)) <= set(known):
            return weight
        used.update(_conjuncts(weight.condition))
        return unguarded(weight.then)

    weight, guard = unguarded(part.weight), part.guard
    if isinstance(part, Summand) and not domain(part.written_core):
        # The weight is 0 off the rest of the guard, and that is enough.
        guard = all_of(*(condition for condition in known if condition in used))
    indices = part.summed if isinstance(part, Summand) else part.inner
    scope = spanning(scope, indices[:-1])
    if indices or guard != TRUE:
        scope = scope.under(guard, indices[-1] if indices else None)
    return weight, scope


def _conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.args if isinstance(condition, And) else (condition,)


def with_plain_indices(node: Node) -> Any:
    """The tree with an ordinary index, of a name of its own, for each unique one."""

    def plain(index: Index, context: Node) -> Index:
        others = (i for i in context.free_indices if not is_unique(i))
        like = None if is_axis(index) else index
        return fresh_index(index.size, *others, *context.symbols, like=like)

    def renamed(part: Node) -> Any:
        if (old := part.bound_index) is not None and is_unique(old):
            renaming = {old: plain(old, part)}
            part = part.rebuild([child.subs(renaming) for child in part.args])
        return part.map(renamed)

    for index in node.free_indices:
        if is_unique(index):
            node = node.subs({index: plain(index, node)})
    return renamed(node)
