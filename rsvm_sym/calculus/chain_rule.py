"""The chain rule in reverse mode, on the expression tree.

`pull(node, weight, scope)` records the derivative of ⟨weight, node⟩ summed over the scope, with the
weight held fixed. At a kink this class differentiates on one side and excludes the kink itself.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.matrix_shares import shares_of, unit
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import mentions, positive_part_operand, split_factors, unnamed
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.abstract import Abstract, AbstractGradient
from rsvm_sym.language.annotations import Annotated, Named, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times, add, multiply, split_coefficient
from rsvm_sym.language.atoms import Application, Apply
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    all_of,
    any_of,
    eq,
    forall,
    implies,
    ne,
    negation,
    relation,
)
from rsvm_sym.language.domain import domain, is_evident
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression, Vector, constant, finite
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    Stack,
    Transpose,
    broadcast,
    fresh_indices,
    outer,
    root_and_positions,
    stack,
)
from rsvm_sym.language.linear import Dot, Sum, dot
from rsvm_sym.language.matrices import Inverse, inner_product
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver, choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import bounds, is_integer, is_nonneg, is_nonpos, is_nonzero
from rsvm_sym.language.symbols import Index, Symbol, fresh_index, stand_in
from rsvm_sym.language.symmetry import symmetric_part

TWO = constant(2)


def is_inside_bounds(moving: Symbol) -> bool:
    declared = moving.declaration
    is_on_an_edge = declared.is_discrete or declared.psd > declared.pd
    return not (is_on_an_edge or any("=" in sign for sign, _ in declared.limits))


def _renamed(node: Node, part: Expression, named: Expression) -> Any:
    """The node with a part under the user's name for it."""
    if node == part or named is part or node.bound_index in part.free_indices:
        return named if node == part else node
    return node.map(lambda child: _renamed(child, part, named))


@dataclass(frozen=True)
class _Occurrence:
    """One place where a symbol stands, with these subscripts and this weight."""

    positions: tuple[Expression, ...]
    weight: Expression
    scope: Scope

    def share(self, axes: Sequence[Index]) -> Expression:
        """Its part of the derivative in the symbol at `axes`, which are new indices."""
        weight, frames, positions = self.weight, self.scope.frames, list(self.positions)
        tests = []
        for number, axis in enumerate(axes[: len(positions)]):
            position = positions[number]
            if any(index == position for index, _ in frames):
                # The Kronecker delta picks one term of the sum.
                renaming = {position: axis}
                weight = weight.subs(renaming)
                positions = [axis if other == position else other for other in positions]
                frames = tuple((None if i == position else i, g.subs(renaming)) for i, g in frames)
            else:
                tests.append((None, eq(axis, position)))
        weight = weight[tuple(axes[len(positions) :])]
        return Scope((), (*tests, *frames)).total(weight)


class ChainRule:
    """Derivatives in `symbols`, and the `conditions` under which they hold."""

    def __init__(self, symbols: Collection[Symbol]) -> None:
        self.symbols = frozenset(symbols)
        self.conditions: list[Condition] = []
        self._occurrences: dict[Symbol, list[_Occurrence]] = {symbol: [] for symbol in symbols}

    def differentiate(self, expression: Expression, scope: Scope | None = None) -> None:
        """Add the derivatives of a scalar."""
        self.pull(expression, ONE, scope or Scope(expression.free_indices))

    def derivative(self, target: Expression) -> Expression:
        """The derivative so far in a symbol, or in an entry or a row of one."""
        root, given = root_and_positions(target)
        if not root.declaration.is_symmetric:
            return self._entry_by_entry(target)
        # Mirrored entries move together, so the gradient is taken among symmetric matrices.
        outer, inner = given[: len(root.shape) - 2], given[len(root.shape) - 2 :]
        rest = fresh_indices(root.shape[len(outer) : -2], target, *self._indices_in_use())
        matrix = symmetric_part(self._entry_by_entry(root[(*outer, *rest)]))
        return simplified(stack(matrix[inner], *rest))

    def _indices_in_use(self) -> list[Index]:
        return [i for found in self._occurrences.values() for o in found for i in o.scope.free]

    def _entry_by_entry(self, target: Expression) -> Expression:
        root, given = root_and_positions(target)
        shares = []
        for occurrence in self._occurrences[root]:
            rank = max(len(given), len(occurrence.positions))
            axes = [Index.make((), (f"·{k}", size)) for k, size in enumerate(root.shape[:rank])]
            share = occurrence.share(axes)
            rest = fresh_indices(root.shape[len(given) : rank], share, target)
            shares.append(stack(share.subs(dict(zip(axes, (*given, *rest), strict=True))), *rest))
        return simplified(broadcast(add(*shares), target.shape))

    def natural_entry(self, symbol: Symbol) -> Expression:
        """The symbol with as many subscripts as it always has, such as ζ[i] but w."""
        occurrences = self._occurrences[symbol]
        written = min((o.positions for o in occurrences), key=len, default=())
        indices: list[Index] = []
        written = written[: len(symbol.shape) - 2] if symbol.declaration.is_symmetric else written
        for size, position in zip(symbol.shape, written, strict=False):
            like = position if isinstance(position, Index) else None
            indices.append(fresh_index(size, symbol, *indices, like=like))
        return symbol[tuple(indices)]

    def require(self, condition: Condition, scope: Scope) -> None:
        """Note a condition for differentiability."""
        if not is_evident(condition):
            self.conditions.append(scope.throughout(condition))

    def require_each(self, operator: str, array: Expression, scope: Scope) -> None:
        inside, indices = scope.over_entries(array.shape, array)
        self.require(relation(operator, array[indices], 0), inside)

    def moves(self, node: Node) -> bool:
        return mentions(node, self.symbols)

    def pull(
        self, node: Expression, weight: Expression, scope: Scope, name: Expression | None = None
    ) -> None:
        """`name` is the node under the user's name, for derivatives that mention the node."""
        if not self.moves(node):
            return
        # A term whose factor is 0 has no kink, though its domain may still have an edge.
        if not split_coefficient(weight)[0] and not any(map(self.moves, domain(node))):
            return
        value = node if name is None else name
        match node:
            case Symbol() | Entry() | Lookup():
                self._entry(node, weight, scope)
            case Shorthand() | Inverse():
                for operand, share in shares_of(node, weight):
                    self.pull(operand, share, scope)
            case Annotated():
                self.pull(node.body, weight, scope, value if isinstance(value, Named) else None)
            case Plus():
                for term in node.args:
                    self._operand(term, weight, ONE, scope)
            case Times():
                self._product(node, weight, scope, value)
            case Power():
                self._power(node, weight, scope, value)
            case Application() if any(map(self.moves, node.parameters)):
                self._refuse(node, "An atom is differentiated in its operand only")
            case Apply() if node.shape and node.atom.subdifferential:
                inside, indices = scope.over_entries(node.shape, node, weight)
                self.pull(node[indices], weight[indices], inside)
            case Application():
                (self.kink if node.atom.subdifferential else self._atom)(node, weight, scope, value)
            case Dot():
                self._dot(node.left, node.right, weight, scope)
            case Transpose():
                self.pull(node.args[0], weight.T, scope)
            case Vector():
                for position, entry in enumerate(node.args):
                    self.pull(entry, weight[position], scope)
            case Stack():
                inside, safe = scope.enter(node)
                self.pull(safe.body, weight[safe.bound_index], inside)
            case Sum():
                inside, safe = scope.enter(node)
                self.require_steady(safe.where, scope.under(TRUE, safe.bound_index))
                self.pull(safe.body, weight, inside)
            case Cases():
                self.require_steady(node.condition, scope)
                self._operand(node.then, weight, ONE, scope.under(node.condition))
                self._operand(node.otherwise, weight, ONE, scope.under(negation(node.condition)))
            case Abs() | Maximum() | MaxOver() if node.shape:
                inside, indices = scope.over_entries(node.shape, node, weight)
                self.pull(node[indices], weight[indices], inside)
            case Abs() if sign := self._steady_sign(node.args[0]):
                self.pull(node.args[0], multiply(sign, weight), scope)
            case Abstract() if not any(map(self.moves, node.tables)):
                if node.kind == "smooth":
                    self.pull(node.operand, weight * node.gradient, scope)
                else:
                    self.kink(node, weight, scope, value)
            case AbstractGradient():
                self._refuse(node, "A smooth function need not have a second derivative")
            case Abs() | Maximum() | MaxOver():
                self.kink(node, weight, scope, value)
            case _:
                self._refuse(node, "Take the counterpart first, or differentiate in another symbol")

    def _steady_sign(self, e: Expression) -> int:
        """1 or −1 if `e` keeps that sign, or is 0, all around the point. Otherwise 0.

        A symbol that moves can cross its declared bound, unless the bound is strict.
        """
        crossing = [s for s in e.symbols if s in self.symbols and not is_inside_bounds(s)]
        free = e.subs({s: stand_in(s, s.name, "variable") for s in crossing})
        return 1 if is_nonneg(free) else -1 if is_nonpos(free) else 0

    def _refuse(self, node: Node, remedy: str) -> NoReturn:
        names = ", ".join(s.name for s in node.symbols if s in self.symbols)
        raise DerivationError(f"{node} has no formula for its derivative in {names}. {remedy}.")

    def _operand(
        self, operand: Expression, weight: Expression, slope: Expression, scope: Scope
    ) -> None:
        """Pull through an operation on entries, in which a scalar operand broadcasts."""
        if not self.moves(operand):
            return
        if operand.shape == weight.shape:
            self.pull(operand, multiply(weight, slope), scope)
        else:
            self.pull(operand, inner_product(weight, broadcast(slope, weight.shape)), scope)

    def _entry(self, node: Expression, weight: Expression, scope: Scope) -> None:
        root, positions = root_and_positions(node)
        if isinstance(root, Symbol):
            if root not in self.symbols:
                self._refuse(root, "Its set depends on that symbol, so take the counterpart first")
            self._occurrences[root].append(_Occurrence(positions, weight, scope))
        elif isinstance(root, Lookup):
            if self.moves(root.position):
                self._refuse(root, "A subscript is an integer, so differentiate in another symbol")
            (k,) = scope.over_entries(root.base.shape[:1], node, weight)[1]
            self.pull(root.base[k][positions], weight, scope.under(eq(k, root.position), k))
        elif isinstance(root, Inverse):
            inside, at = scope.over_entries(node.shape, node, weight)
            row, column = (unit(p, root.shape[0], weight, *inside.bound) for p in (*positions, *at))
            self.pull(root, weight[at] * outer(row, column), inside)
        elif isinstance(root, Annotated):
            self.pull(root.body[positions], weight, scope)
        elif isinstance(root, Transpose):
            inside, (row,) = scope.over_entries(node.shape, node, weight)
            self.pull(root.args[0][row][positions], weight[row], inside)
        elif isinstance(root, Vector):
            for number, entry in enumerate(root.args):
                self.pull(entry[positions[1:]], weight, scope.under(eq(positions[0], number)))
        else:
            self._refuse(root, "Take the counterpart first")

    def _product(self, node: Times, weight: Expression, scope: Scope, value: Expression) -> None:
        if len(node.args) == 2 and len(node.shape) == 1:
            vector, scale = node.args if node.args[0].shape else node.args[::-1]
            if isinstance(scale, Power) and scale.exponent == constant(-1):
                length = unnamed(scale.base)
                if isinstance(length, Norm) and length.args == (vector, TWO):
                    # A unit vector moves only at right angles to itself.
                    self.require(ne(vector, 0), scope)
                    d, size = split_factors(weight, lambda factor: factor.shape)
                    self.pull(vector, size * scale * (d - dot(d, value) * value), scope)
                    return
        for position, factor in enumerate(node.args):
            others = multiply(*node.args[:position], *node.args[position + 1 :])
            self._operand(factor, weight, others, scope)

    def _dot(self, left: Expression, right: Expression, weight: Expression, scope: Scope) -> None:
        ranks = len(left.shape), len(right.shape)
        if ranks == (1, 1):
            self.pull(left, weight * right, scope)
            self.pull(right, weight * left, scope)
        elif ranks == (2, 1):
            if self.moves(left):
                self.pull(left, outer(weight, right), scope)
            self.pull(right, dot(left.T, weight), scope)
        elif ranks == (1, 2):
            self._dot(right.T, left, weight, scope)
        else:
            self.pull(left, dot(weight, right.T), scope)
            self.pull(right, dot(left.T, weight), scope)

    def _power(self, node: Power, weight: Expression, scope: Scope, value: Expression) -> None:
        base, degree, inner = node.base, node.exponent, unnamed(node.base)
        if self.moves(degree):
            self.require_each(">", base, scope)
            self._operand(degree, weight, multiply(value, log(base)), scope)
        if not self.moves(base):
            return
        least = bounds(degree).lower
        # A high enough power smooths the kink of its base.
        if least >= 2 and isinstance(inner, Norm) and inner.order == TWO:
            self.pull(inner.operand, weight * degree * base ** (degree - 2) * inner.operand, scope)
        elif least >= 2 and isinstance(inner, Abs):
            slope = multiply(degree, base ** (degree - 2), inner.args[0])
            self._operand(inner.args[0], weight, slope, scope)
        elif least > 1 and (operand := positive_part_operand(inner)) is not None:
            self._operand(operand, weight, degree * base ** (degree - 1), scope)
        else:
            if not is_integer(degree) and not (least >= 1 and self._steady_sign(base) > 0):
                self.require_each(">", base, scope)
            is_root = isinstance(degree, Constant) and degree.value * 2 == 1
            slope = value**-1 / 2 if is_root else degree * base ** (degree - 1)
            if is_integer(degree) and not (is_nonzero(degree) or is_nonzero(base)):
                # The term of degree 0 is constant, and must not ask for a base other than 0.
                slope = choose(ne(degree, 0), slope, 0)
            self._operand(base, weight, ZERO if degree == ZERO else slope, scope)

    def _atom(self, node: Application, weight: Expression, scope: Scope, value: Expression) -> None:
        inside, indices = scope.over_entries(node.shape, node, weight)
        operand, atom = node.operand[indices], node.atom
        # On the edge of its domain a function has more subgradients than its one-sided slope.
        for condition in atom.domain(operand, *node.parameters) if atom.domain else ():
            if isinstance(condition, Relation) and condition.is_loewner:
                self.require(relation("≻", condition.gap, 0), inside)
            elif isinstance(condition, Relation) and condition.operator in (">=", "<="):
                if self.moves(condition):
                    self.require(relation(condition.operator[0], *condition.args), inside)
            elif not isinstance(condition, Relation) or condition.operator == "==":
                self.require_steady(condition, inside)
        try:
            slope = atom.derivative(operand, *node.parameters)
        except DerivationError as remedy:
            self._refuse(node, str(remedy))
        if slope is None:
            unfolded = node.unfolded()
            if unfolded is None:
                self._refuse(node, f"Give {atom.name} a derivative or a formula")
            return self.pull(unfolded, weight, scope)
        slope = finite(slope)
        if isinstance(slope, Provided):
            for condition in slope.conditions:
                self.require(condition, inside)
            slope = slope.body
        if atom.rank:
            slope = _renamed(broadcast(slope, operand.shape), node, value)
        return self.pull(node.operand, multiply(weight, stack(slope, *indices)), scope)

    def require_steady(self, condition: Condition, scope: Scope) -> None:
        """Require that the condition keeps its truth value near the point."""
        if not self.moves(condition):
            return
        if isinstance(condition, Relation) and not condition.is_loewner:
            if any(side.may_be_infinite for side in condition.args):
                self._refuse(condition, "Compare finite values")
            inside, indices = scope.over_entries(condition.operand_shape, condition)
            left, right = (side[indices] if side.shape else side for side in condition.args)
            self.require(ne(left, right), inside)
            # Differentiable sides are continuous.
            sides = ChainRule(self.symbols)
            sides.differentiate(left - right, inside)
            self.conditions += sides.conditions
        elif isinstance(condition, ForAll):
            inside, safe = scope.enter(condition)
            self.require_steady(safe.args[0], inside)
        elif isinstance(condition, And | Or | Not):
            for part in condition.args:
                self.require_steady(part, scope)
        else:
            self._refuse(condition, "Branch on a comparison")

    def kink(self, node: Expression, weight: Expression, scope: Scope, value: Expression) -> None:
        """Pull through a scalar atom with kinks, absolute value, maximum or abstract function."""
        if isinstance(node, Application):
            self._atom(node, weight, scope, value)
        elif isinstance(node, Abs):
            self.require(ne(node.args[0], 0), scope)
            self.pull(node.args[0], weight * node.args[0] / value, scope)
        elif isinstance(node, Maximum):
            self._largest(node.args, weight, scope)
        elif isinstance(node, MaxOver):
            self._largest_over(node, weight, scope, value)
        else:
            self._refuse(node, "It need not be smooth, so use rs.subgradient")

    def _largest(self, operands: Sequence[Expression], weight: Expression, scope: Scope) -> None:
        pairs = [(a, [b for b in dict.fromkeys(operands) if b != a]) for a in operands]
        wins = {a: all_of(*(a > b for b in others)) for a, others in pairs}
        if len(wins) == 2:
            self.require(ne(*sorted(wins, key=lambda a: isinstance(a, Constant))), scope)
        elif len(wins) > 2:
            self.require(any_of(*wins.values()), scope)
        for operand, is_largest in wins.items():
            self.pull(operand, weight * choose(is_largest, 1, 0), scope)

    def _largest_over(
        self, node: MaxOver, weight: Expression, scope: Scope, value: Expression
    ) -> None:
        inside, safe = scope.enter(node)
        i = safe.bound_index
        self.require_steady(safe.where, scope.under(TRUE, i))
        j = fresh_index(i.size, safe, *inside.free, *inside.bound)
        rival = implies(all_of(safe.where.subs({i: j}), ne(j, i)), safe.body.subs({i: j}) < value)
        self.require(any_of(safe.body < value, forall(rival, j)), inside)
        self.pull(safe.body, weight * choose(safe.body >= value, 1, 0), inside)
