"""The largest or smallest value of an expression over one uncertain symbol.

Every rule is exact. What no rule covers is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

from rsvm_sym.atoms.norm import Norm, norm
from rsvm_sym.calculus.chain_rule import TWO, ChainRule
from rsvm_sym.calculus.curvature import curvature
from rsvm_sym.calculus.membership import Auxiliaries, projection
from rsvm_sym.calculus.monotonicity import trend
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import is_affine, split_factors
from rsvm_sym.calculus.tidy import simplified, tidy
from rsvm_sym.derive.s_lemma import largest_over_ellipsoid
from rsvm_sym.derive.support_function import (
    INFINITY,
    has_projection,
    is_hull_of_rows,
    is_product,
    is_symmetric,
    support_function,
)
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import Plus, Power, add, multiply
from rsvm_sym.language.atoms import Apply
from rsvm_sym.language.conditions import all_of, eq, ne, negation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression
from rsvm_sym.language.indexing import Entry, broadcast, stack
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Sum, sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import (
    Abs,
    Cases,
    Maximum,
    MaxOver,
    choose,
    largest,
    maximum,
    minimum,
)
from rsvm_sym.language.symbols import Index, Symbol, fresh_index, symbol
from rsvm_sym.language.uncertainty import NormBall, SharedBudget, Uncertain, UncertaintySet


class Extreme(NamedTuple):
    """An extreme value. It is attained wherever `direction()`·δ is largest in the set."""

    value: Expression
    direction: Callable[[], Expression]


def facing(
    delta: Uncertain, expression: Expression, extra: Auxiliaries | None, scope: Scope
) -> tuple[Adversary, Expression]:
    """The adversary that chooses `delta`, and the expression in its terms."""
    for part in expression.walk():
        if isinstance(part, Uncertain) and part.name == delta.name and part != delta:
            raise DerivationError(
                f"{delta.name} lies in two different sets in {expression}. Use two symbols."
            )
        if part.bound_index in delta.free_indices and delta in part.symbols:
            raise DerivationError(
                f"all terms of {part} share {delta.name}, but its set changes with "
                f"{part.bound_index}. If each term has a perturbation of its own, declare a row "
                "for each: rs.uncertain(name, m, n, …). If they share one, give it one set."
            )
    plain = symbol(delta.name, delta.shape, "uncertain")

    def exposed(node: Node) -> Any:
        if delta not in node.symbols:
            return node
        if isinstance(node, Named):
            return exposed(node.body)
        return plain if node == delta else node.map(exposed)

    free = (*scope.free, *expression.free_indices, *delta.free_indices)
    return Adversary(plain, delta.args[0], extra, Scope(free, scope.frames)), exposed(expression)


@dataclass(frozen=True)
class Adversary:
    """Chooses `delta` in `region`, inside `scope`. `extra` is None if only closed forms will do."""

    delta: Symbol
    region: UncertaintySet
    extra: Auxiliaries | None
    scope: Scope

    def extreme(self, e: Expression, sign: int) -> Extreme:
        """The largest value of a scalar if `sign` is 1, and the smallest if it is −1."""
        try:
            return self._in_closed_form(e, sign)
        except DerivationError:
            if self.extra is None:
                raise
            found = largest_over_ellipsoid(multiply(sign, e), self.delta, self.region, self.extra)
            if found is None:
                raise
        return Extreme(multiply(sign, found), _without_a_formula)

    def _in_closed_form(self, e: Expression, sign: int) -> Extreme:
        if self.delta not in e.symbols:
            return Extreme(e, lambda: broadcast(0, self.delta.shape))
        if (position := self.only_row(e)) is not None:
            row, in_row = self.narrowed(e, position)
            found = row.extreme(in_row, sign)
            return Extreme(found.value, lambda: self._in_row(position, found.direction()))
        if is_affine(e, [self.delta]):
            d = simplified(sign * self._slope(e, self.delta))
            return Extreme(add(self.nominal(e), simplified(sign * self._support(d))), lambda: d)
        moving = [k for k, child in enumerate(e.args) if self.delta in child.symbols]
        match e:
            case Sum() if moving == [0]:
                return self._sum(e, sign)
            case Cases() if 0 not in moving:
                return self._cases(e, sign)
            case MaxOver() if moving == [0] and sign > 0:
                return self._largest_over(e)
            case Maximum() if len(moving) > 1 and sign > 0:
                return _larger([self.extreme(operand, 1) for operand in e.args])
            case Norm() if sign > 0:
                return self._norm(e)
            case Dot() if e.left == e.right:
                return self.extreme(norm(e.left) ** 2, sign)
            case Dot():
                (k,) = self.scope.over_entries(e.left.shape, e)[1]
                return self.extreme(sum_over(e.left[k] * e.right[k], k), sign)
            case Plus() if len(moving) > 1:
                return self._plus(e, sign)
        # Terms under a bound index share the symbol, so they cannot take turns to choose it.
        if len(moving) == 1 and e.bound_index is None:
            operand = e.args[moving[0]]
            if isinstance(operand, Expression) and not operand.shape:
                return self._composition(e, moving[0], sign)
        raise self._refusal(e, sign)

    def _refusal(self, e: Expression, sign: int) -> DerivationError:
        return DerivationError(
            f"the {'largest' if sign > 0 else 'smallest'} value of {e} over {self.delta.name} has "
            "no exact counterpart. It has one if it is affine in the uncertain symbol, or a "
            "maximum of such terms, or a monotone function of one that is defined everywhere. In a "
            "problem it also has one if it is quadratic and the set is an ellipsoid. A row of its "
            "own for each term of a sum gives a different, more cautious problem."
        )

    def nominal(self, e: Expression) -> Expression:
        return tidy(e.subs({self.delta: 0}))

    def _slope(self, e: Expression, target: Expression) -> Expression:
        rule = ChainRule([self.delta])
        rule.differentiate(e)
        return rule.derivative(target)

    def _support(self, d: Expression) -> Expression:
        return support_function(self.region, d, self.delta.name, self.extra, self.scope)

    def only_row(self, e: Expression) -> Expression | None:
        """The position of the one row or entry that the expression depends on, if there is one."""

        def positions(node: Node) -> set[Any]:
            if isinstance(node, Entry) and node.base == self.delta:
                return {node.index}
            if node == self.delta:
                return {None}
            found = {p for a in node.args if self.delta in a.symbols for p in positions(a)}
            return {None} if node.bound_index in found else found

        found = positions(e) if has_projection(self.region) else set()
        return found.pop() if len(found) == 1 else None

    def narrowed(self, e: Expression, position: Expression) -> tuple[Adversary, Expression]:
        """The adversary of the only row, and the expression in its terms."""
        row = symbol(self.delta.name, self.delta.shape[1:], "uncertain")
        adversary = replace(self, delta=row, region=projection(self.region, position))
        return adversary, e.subs({self.delta: stack(row, fresh_index(self.delta.shape[0], row))})

    def _in_row(self, position: Expression, direction: Expression) -> Expression:
        k = fresh_index(self.delta.shape[0], position, direction)
        return stack(choose(eq(k, position), direction, 0), k)

    def _composition(self, e: Expression, position: int, sign: int) -> Extreme:
        operand, rising = e.args[position], trend(e, position)
        if isinstance(e, Apply) and e.atom.domain is not None:
            needs = e.atom.domain(operand, *e.parameters)
            # The worst case must be defined only if every case is.
            if any(self.delta in c.symbols for c in needs) and (
                sign * rising != -1
                or any(c != (operand > 0) and c != (operand >= 0) for c in needs)
            ):
                raise self._refusal(e, sign)
        if rising:
            found = self.extreme(operand, sign * rising)
        elif sign > 0 and position == 0 and _rises_with_magnitude(e):
            found = self._magnitude(operand)
        else:
            raise self._refusal(e, sign)
        value = e.rebuild((*e.args[:position], found.value, *e.args[position + 1 :]))
        return Extreme(found.value if isinstance(e, Abs) and not rising else value, found.direction)

    def _magnitude(self, e: Expression) -> Extreme:
        """The largest |e|."""
        if (position := self.only_row(e)) is not None:
            row, in_row = self.narrowed(e, position)
            found = row._magnitude(in_row)
            return Extreme(found.value, lambda: self._in_row(position, found.direction()))
        if is_affine(e, [self.delta]) and is_symmetric(self.region):
            nominal, d = self.nominal(e), self._slope(e, self.delta)
            return Extreme(abs(nominal) + self._support(d), lambda: _side(nominal) * d)
        found = _larger([self.extreme(e, 1), self.extreme(-e, 1)])
        sides = found.value.args if isinstance(found.value, Maximum) else (found.value,)
        return Extreme(largest(0, *sides), found.direction)

    def _cases(self, e: Cases, sign: int) -> Extreme:
        then = replace(self, scope=self.scope.under(e.condition)).extreme(e.then, sign)
        other = replace(self, scope=self.scope.under(negation(e.condition)))
        otherwise = other.extreme(e.otherwise, sign)
        return Extreme(
            choose(e.condition, then.value, otherwise.value),
            lambda: choose(e.condition, then.direction(), otherwise.direction()),
        )

    def _largest_over(self, e: MaxOver) -> Extreme:
        inside, safe = self.scope.enter(e)
        i, found = safe.bound_index, replace(self, scope=inside).extreme(safe.body, 1)
        value = maximum(found.value, i, where=safe.where)

        def direction() -> Expression:
            first = minimum(i, i, where=all_of(safe.where, found.value >= value))
            return sum_over(found.direction(), i, where=eq(i, first))

        return Extreme(value, direction)

    def _plus(self, e: Plus, sign: int) -> Extreme:
        """Multiples of one term are one term, and so are several sums over the rows."""
        i = fresh_index((self.delta.shape or (1,))[0], e, *self.scope.free, *self.scope.bound)
        fixed, bodies = [], []
        multiples: dict[Hashable, tuple[Expression, Expression]] = {}
        for term in e.args:
            core, scale = split_factors(term, lambda factor: self.delta in factor.symbols)
            if core == ONE:
                fixed.append(term)
            elif isinstance(core, Sum) and core.bound_index.size == i.size:
                body, where = (part.subs({core.bound_index: i}) for part in core.args[:2])
                guarded = choose(where, body, 0) if domain(body) else choose(where, 1, 0) * body
                bodies.append(scale * guarded)
            else:
                first, total = multiples.get(likeness(core), (core, ZERO))
                multiples[likeness(core)] = first, total + scale
        moving = [total * core for core, total in multiples.values()]
        moving += [sum_over(add(*bodies), i)] if bodies else []
        if len(moving) > 1:
            raise self._refusal(e, sign)
        return self.extreme(add(*fixed, *moving), sign)

    def _sum(self, e: Sum, sign: int) -> Extreme:
        inside, safe = self.scope.enter(e)
        i, where = safe.bound_index, safe.where
        if self.only_row(safe.body) != i:
            raise self._refusal(e, sign)
        row, term = replace(self, scope=inside).narrowed(safe.body, i)
        found = row.extreme(term, sign)
        if is_product(self.region):
            value = sum_over(found.value, i, where=where)
            return Extreme(value, lambda: stack(choose(where, found.direction(), 0), i))
        if not is_hull_of_rows(self.region) or not _is_convex(term, row.delta, sign):
            raise self._refusal(e, sign)
        # A convex function is largest at an extreme point, where one row has the whole budget.
        j = fresh_index(i.size, e, *inside.free, *inside.bound)
        others = all_of(where.subs({i: j}), ne(j, i))
        total = choose(where, found.value, 0) + sum_over(
            row.nominal(term).subs({i: j}), j, where=others
        )
        best = maximum(sign * total, i)

        def direction() -> Expression:
            first = minimum(i, i, where=sign * total >= best)
            return stack(choose(all_of(eq(i, first), where), found.direction(), 0), i)

        return Extreme(multiply(sign, best), direction)

    def _norm(self, e: Norm) -> Extreme:
        v, order = e.args
        inside, (i,) = self.scope.over_entries(v.shape, e)
        if is_product(self.region) and self.only_row(v[i]) == i:
            row, entry = replace(self, scope=inside).narrowed(v[i], i)
            found = row._magnitude(entry)
            return Extreme(norm(stack(found.value, i), order), lambda: stack(found.direction(), i))
        if not is_affine(v, [self.delta]) or self.delta.shape[-1:] != v.shape:
            raise self._refusal(e, 1)
        # ‖r + Σ c_k δ_k‖ is largest with each δ_k along r, if the balls are of the same norm.
        rows = inside.over_entries(self.delta.shape[:-1], e)[1]
        region = projection(self.region, rows[0]) if rows else self.region
        j = fresh_index(i.size, e, *inside.free, *inside.bound, *rows)
        scale = _on_diagonal(self._slope(v[i], self.delta[(*rows, j)]), i, j)
        if scale is None or not isinstance(region, NormBall) or region.args[0] != order:
            raise self._refusal(e, 1)
        nominal, gain = self.nominal(v), simplified(abs(region.args[1] * scale))
        if rows:
            gain = (maximum if isinstance(self.region, SharedBudget) else sum_over)(gain, *rows)
        return Extreme(
            norm(nominal, order) + gain, lambda: stack(scale * _outward(nominal, order), *rows)
        )


def _without_a_formula() -> NoReturn:
    raise DerivationError(
        "the worst point of a quadratic over an ellipsoid has no formula. It solves a trust-region "
        "problem, whose value the counterpart has as its level."
    )


def _larger(candidates: list[Extreme]) -> Extreme:
    value = largest(*(candidate.value for candidate in candidates))

    def direction() -> Expression:
        chosen = candidates[-1].direction()
        for candidate in candidates[-2::-1]:
            chosen = choose(candidate.value >= value, candidate.direction(), chosen)
        return chosen

    return Extreme(value, direction)


def _side(number: Expression) -> Expression:
    return choose(number >= 0, 1, -1)


def _rises_with_magnitude(e: Expression) -> bool:
    if isinstance(e, Power):
        degree = e.exponent
        return isinstance(degree, Constant) and degree.value > 0 and degree.value % 2 == 0
    if isinstance(e, Apply):
        return e.atom.monotonicity == "even" and e.atom.curvature == "convex"
    return isinstance(e, Abs)


def _is_convex(e: Expression, delta: Symbol, sign: int) -> bool:
    """Whether sign·e is convex in `delta`, with the variables held fixed."""
    roles = {
        s: symbol(s.name, s.shape, "variable" if s == delta else "data", s.declaration)
        for s in e.symbols
        if s == delta or s.role == "variable"
    }
    return curvature(sign * e.subs(roles)) in ("constant", "affine", "convex")


def _on_diagonal(slope: Expression, i: Index, j: Index) -> Expression | None:
    """The c of a slope that is c where i = j, whatever i is, and 0 elsewhere."""

    def given(node: Node, same: bool) -> Any:
        if isinstance(node, Cases) and node.condition in (eq(i, j), eq(j, i)):
            return given(node.then if same else node.otherwise, same)
        return node if node.bound_index in (i, j) else node.map(lambda child: given(child, same))

    on, off = simplified(given(slope, True)), simplified(given(slope, False))
    return on if off == ZERO and not {i, j} & set(on.free_indices) else None


def _outward(r: Expression, order: Expression) -> Expression:
    """A direction whose farthest points in a ball of this order add their whole length to ‖r‖."""
    k = fresh_index(r.shape[0], r, order)
    if order == INFINITY:
        first = minimum(k, k, where=abs(r[k]) >= maximum(abs(r[k]), k))
        return stack(choose(eq(k, first), _side(r[k]), 0), k)
    if order.may_be_infinite:
        raise DerivationError(f"the worst perturbation of a norm of order {order} needs a number.")
    signed_power = stack(_side(r[k]) * abs(r[k]) ** (order - ONE), k)
    return choose(ne(r, 0), r if order == TWO else signed_power, 1)
