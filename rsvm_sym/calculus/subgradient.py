"""The chain rule with a subgradient for each kink.

For a function that is convex by the rules of composition, the formula takes exactly the values of
the subdifferential as the subgradients range over theirs, wherever the side conditions hold.
"""

from collections.abc import Collection, Hashable, Iterable

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.chain_rule import TWO, ChainRule
from rsvm_sym.calculus.gradient import checked_arguments
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import positive_part_operand, unused_name
from rsvm_sym.calculus.tidy import without_repeats
from rsvm_sym.language.abstract import Abstract
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import (
    TRUE,
    Condition,
    ForAll,
    Subgradient,
    all_of,
    argument_of_shape,
    eq,
    ne,
)
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression, ExpressionLike, vector
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.likeness import likeness, up_to_indices
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import Abs, Maximum, MaxOver, choose, maximum, pos
from rsvm_sym.language.signs import is_nonneg, is_nonpos
from rsvm_sym.language.symbols import SYMMETRIC, Symbol, symbol
from rsvm_sym.language.symmetry import is_symmetric_matrix


class SubgradientRule(ChainRule):
    """Derivatives in `symbols`, written with a new variable for each distinct kink.

    `memberships` says whose subgradient each new variable is, and `signs` restricts some further.
    A 2-norm whose operand is not 0 by one of `known`, which hold for all their free indices, is
    differentiated. The new variables avoid the names in `taken`.
    """

    def __init__(
        self, symbols: Collection[Symbol], known: Iterable[Condition], taken: Iterable[str]
    ) -> None:
        super().__init__(symbols)
        self.memberships: dict[Symbol, Subgradient] = {}
        self.signs: dict[Symbol, Condition] = {}
        self._slopes: dict[Hashable, Symbol] = {}
        self._known = {up_to_indices(_unquantified(condition)) for condition in known}
        self._taken = set(taken)

    def kink(self, node: Expression, weight: Expression, scope: Scope, value: Expression) -> None:
        is_length = isinstance(node, Norm) and node.order == TWO
        if is_length and up_to_indices(ne(node.operand, 0)) in self._known:
            super().kink(node, weight, scope, value)
        elif isinstance(node, Abs) or (
            isinstance(node, Application) and node.atom.monotonicity == "even"
        ):
            self._even(node, weight, scope)
        elif isinstance(node, Abstract | Application):
            function = node.rebuild((argument_of_shape(node.operand.shape), *node.args[1:]))
            self.pull(node.operand, weight * self._slope(node, function, node.operand), scope)
        elif (operand := positive_part_operand(node)) is not None:
            slope = self._slope(node, pos(argument_of_shape(())), operand)
            self.pull(operand, weight * slope, scope)
        elif isinstance(node, Maximum):
            point = vector(*node.args)
            slope = self._slope(point, maximum(argument_of_shape(point.shape)), point)
            self.pull(point, weight * slope, scope)
        else:
            self._maximum_over(node, weight, scope)

    def _even(self, node: Expression, weight: Expression, scope: Scope) -> None:
        operand = node.args[0]
        function = node.rebuild((argument_of_shape(operand.shape), *node.args[1:]))
        slope = self._slope(node, function, operand)
        # At a zero entry the slope may have either sign. Times the slope of an inner kink, the
        # wrong sign would give something that is no subgradient of the composition.
        if any(_has_kinks(part) and self.moves(part) for part in operand.walk()):
            root = self._slopes[up_to_indices(node)]
            if is_nonneg(operand) or is_nonpos(operand):
                self.signs[root] = root >= 0 if is_nonneg(operand) else root <= 0
            else:
                self.require_each("!=", operand, scope)
        self.pull(operand, weight * slope, scope)

    def _maximum_over(self, node: MaxOver, weight: Expression, scope: Scope) -> None:
        inside, safe = scope.enter(node)
        self.require_steady(safe.where, scope.under(TRUE, safe.bound_index))
        # An entry that is left out stands below the maximum, so its share of the slope is 0.
        point = stack(choose(safe.where, safe.body, node - 1), safe.bound_index)
        slope = self._slope(node, maximum(argument_of_shape(point.shape)), point)
        self.pull(safe.body, weight * slope[safe.bound_index], inside)

    def _slope(self, kink: Expression, function: Expression, point: Expression) -> Expression:
        key, indices = up_to_indices(kink), kink.free_indices
        if key not in self._slopes:
            is_symmetric = isinstance(kink, Application) and kink.atom.takes_symmetric
            is_entry = len(indices) > 1 and not (point.shape or function.free_indices)
            if is_entry and any(s.declaration.is_symmetric for s in point.symbols):
                # Mirrored entries of a symmetric matrix have one kink, and so share a slope.
                is_symmetric = is_symmetric_matrix(stack(point, *indices[-2:]))
            name = unused_name(self._taken, *("GH" if is_symmetric or point.shape[1:] else "gh"))
            self._taken.add(name)
            shape = (*(i.size for i in indices), *point.shape)
            slope = symbol(name, shape, "variable", SYMMETRIC if is_symmetric else None)
            self._slopes[key] = slope
            self.memberships[slope] = Subgradient.make((slope[indices], function, point))
        return self._slopes[key][indices]

    def side_conditions(self, formulas: Iterable[Node]) -> tuple[Condition, ...]:
        """What differentiability needs, and what the formulas need in order to be defined."""
        parts = (*formulas, *self.memberships.values())
        return without_repeats((*self.conditions, *(c for part in parts for c in domain(part))))


def _has_kinks(node: Node) -> bool:
    if isinstance(node, Application):
        return node.atom.subdifferential is not None
    return isinstance(node, Abs | Maximum | MaxOver | Abstract)


def _unquantified(condition: Condition) -> Condition:
    return _unquantified(condition.args[0]) if isinstance(condition, ForAll) else condition


def subdifferential(
    expr: ExpressionLike, v: Expression, *, taken: Iterable[str] = ()
) -> tuple[Expression, tuple[Condition, ...], tuple[Symbol, ...], tuple[Condition, ...]]:
    """A formula for the subgradients in `v`, the conditions on its new symbols, those symbols, and
    side conditions.

    The conditions are one `Subgradient` of a bare atom for each symbol, in order. After them comes
    a sign for the slope of each norm that is taken of something with kinks of its own.
    """
    function, root = checked_arguments(expr, v)
    known = [c for c in domain(function) if not c.free_indices]
    rule = SubgradientRule([root], known, (*taken, root.name, *(s.name for s in function.symbols)))
    rule.differentiate(function)
    formula = rule.derivative(v)
    conditions = (*rule.memberships.values(), *rule.signs.values())
    side = without_repeats((*domain(function), *rule.side_conditions([formula])))
    return formula, conditions, distinct(rule.memberships), side


def explicit(condition: Subgradient) -> Condition | None:
    """The same condition in comparisons, for a bare atom with kinks, abs, pos or largest entry.

    The last three are support functions of sets, so their subgradients at v are the points g of the
    set at which g·v attains the function's value.
    """
    g, function, v, argument = *condition.args, condition.argument
    if isinstance(function, Application) and function.operand == argument:
        is_bare = not any(parameter.has(argument) for parameter in function.parameters)
        rule = function.atom.subdifferential
        return rule(g, v, *function.parameters) if rule and is_bare and not function.shape else None
    if not v.shape and function == abs(argument):
        return all_of(g >= -1, g <= 1, eq(g * v, abs(v)))
    if not v.shape and positive_part_operand(function) == argument:
        return all_of(g >= 0, g <= 1, eq(g * v, pos(v)))
    if len(v.shape) == 1 and likeness(function) == likeness(maximum(argument)):
        return all_of(g >= 0, eq(sum_over(g), 1), eq(dot(g, v), maximum(v)))
    return None
