"""Premises that an instance is made to meet by moving one symbol, or some of its entries."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.atoms.eigenvalues import LAMBDA_MIN
from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.deadline import check_time
from rsvm_sym.language.annotations import unannotated
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.expression import Expression, bits_of
from rsvm_sym.language.indexing import broadcast, root_and_positions, stack, subscripts_of
from rsvm_sym.language.node import distinct
from rsvm_sym.language.symbols import Declaration, Index, Symbol
from rsvm_sym.numbers.elementary import Probed, residuals
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import YES, Point

# A recurrence is followed until its numbers have this many bits, or are that large.
_LONGEST, _LARGEST = 2000, 10**100
_MIRRORED = {">=": "<=", "<=": ">=", ">": "<", "<": ">", "==": "=="}


class Pin(NamedTuple):
    """The premise `symbol operator bound`, in every entry, with a bound of the symbol's shape."""

    symbol: Symbol
    operator: str
    bound: Expression


def pins_in(condition: Condition) -> Iterator[Pin]:
    """Each part of a conjunction that compares a whole symbol with something free of it."""
    for relation in (part.condition for part in residuals(condition)):
        if isinstance(relation, Probed):
            yield from (pin for pin in pins_in(relation.sufficient) if pin.operator == "==")
        if not isinstance(relation, Relation) or relation.operator == "!=":
            continue
        for operator, side, other in (
            (relation.operator, relation.left, relation.right),
            (_MIRRORED[relation.operator], relation.right, relation.left),
        ):
            root, positions = root_and_positions(side)
            indices = distinct(p for p in positions if isinstance(p, Index))
            if (
                isinstance(root, Symbol)
                and root.role != "optimal"
                and root not in other.symbols
                and len(indices) == len(positions)
                and set(other.free_indices) <= set(indices)
                and other.shape in ((), side.shape)
            ):
                yield Pin(root, operator, stack(broadcast(other, side.shape), *indices))
                break


def _offsets(relation: Relation) -> Iterator[Pin]:
    """An equation is solved for free data that are only added in it, as a tilt is in ∇f(u) = 0."""
    if relation.operator == "==" and not relation.free_indices:
        for side, other in (relation.args, relation.args[::-1]):
            terms = terms_of(unannotated(side))
            for place, term in enumerate(terms):
                is_free = isinstance(term, Symbol) and term.declaration == Declaration()
                if is_free and term.role == "data" and term.shape == relation.operand_shape:
                    rest = other - add(*terms[:place], *terms[place + 1 :])
                    if term not in rest.symbols:
                        yield Pin(term, "==", broadcast(rest, term.shape))


class Pins:
    """What can be met by construction, of lowered premises."""

    def __init__(self, premises: Sequence[Condition]) -> None:
        self.whole = [pin for condition in premises for pin in pins_in(condition)]
        parts = (part.condition for condition in premises for part in residuals(condition))
        relations = [c for c in parts if isinstance(c, Relation) and not any(pins_in(c))]
        self.whole += [pin for relation in relations for pin in islice(_offsets(relation), 1)]
        self._steps = [step for relation in relations if (step := _step_of(relation))]
        self._orders = [r for r in relations if getattr(r.left, "atom", None) is LAMBDA_MIN]

    def met(self, instance: Instance) -> Instance:
        with suppress(OverflowError):
            for order in self._orders:
                instance = _in_order(order, instance)
        for symbol, operator, bound in self.whole * min(len(self.whole), 2):
            if (limit := exactly(bound, instance)) is not None:
                value = _moved(symbol, operator, instance.values[symbol], limit)
                if meets_declaration(symbol, value):
                    instance = instance.extended({symbol: value})
        return self.stepped(instance)

    @property
    def has_recurrences(self) -> bool:
        return bool(self._steps)

    @property
    def can_be_tight(self) -> bool:
        return (
            bool(self._orders or self._steps) or sum(pin.operator != "==" for pin in self.whole) > 1
        )

    def tight(self, instance: Instance, random: Random) -> Instance:
        """The instance with most of the inequalities met as equations."""
        for order in self._orders:
            gap: Any = exactly(order.left.args[0], instance) if random.random() < 0.8 else None
            matrices = [s for s in order.symbols if gap is not None and s.declaration.is_symmetric]
            for symbol, sign in product(random.sample(matrices, len(matrices)), (1, -1)):
                if instance.values[symbol].shape == np.shape(gap):
                    moved = instance.extended({symbol: instance.values[symbol] + sign * gap})
                    left = exactly(order.left.args[0], moved)
                    if not np.any(left) and meets_declaration(symbol, moved.values[symbol]):
                        instance = moved
                        break
        for symbol, _, bound in self.whole:
            limit = exactly(bound, instance) if random.random() < 0.8 else None
            if limit is not None and meets_declaration(symbol, limit):
                instance = instance.extended({symbol: limit})
        return self.stepped(instance, is_tight=True)

    def stepped(self, instance: Instance, *, is_tight: bool = False) -> Instance:
        """The instance with each recurrence followed from its start."""
        for _ in range(1 + max(instance.sizes.values(), default=8) if self._steps else 0):
            check_time()
            before = instance
            for entries, operator, bound in self._steps:
                sign = "==" if is_tight and "=" in operator else operator
                instance = _stepped(entries, sign, bound, instance)
            if instance is before:
                break
        return instance


def exactly(e: Expression, instance: Instance) -> Any:
    """Its value in fractions, or None if it has none."""
    with suppress(OverflowError):
        needed = Instance(instance.sizes, {s: instance.values[s] for s in e.symbols})
        value = Point.of(needed, rigorous=True)[e]
        return value.fractions() if value.noise < 1e-30 else None
    return None


def _step_of(relation: Relation) -> tuple[Expression, str, Expression] | None:
    """For a premise such as x[k + 1] = F(x[k]) or x[0] ≥ 1, the entries and their bounds."""
    if relation.operator == "!=":
        return None
    operators = relation.operator, _MIRRORED[relation.operator]
    for operator, side, other in zip(operators, relation.args, relation.args[::-1], strict=True):
        root, steps = subscripts_of(side)
        is_free = isinstance(root, Symbol) and not root.declaration.is_discrete
        fits = set(other.free_indices) <= set(side.free_indices) and other.shape in ((), side.shape)
        if (
            is_free
            and fits
            and not all(isinstance(step.args[1], Index) for step in steps)
            and side.symbols == (root,)
        ):
            bound = stack(broadcast(other, side.shape), *side.free_indices)
            return stack(side, *side.free_indices), operator, bound
    return None


def _stepped(entries: Expression, operator: str, bound: Expression, instance: Instance) -> Instance:
    (symbol,) = entries.symbols
    array = instance.values[symbol]
    numbered = Instance(instance.sizes, {symbol: np.arange(1.0 * array.size).reshape(array.shape)})
    places, limits = evaluate(entries, numbered).ravel(), exactly(bound, instance)
    if limits is None or np.isnan(places).any() or math.inf in limits:
        return instance
    moved, places = array.copy(), places.astype(int)
    moved.flat[places] = _moved(symbol, operator, array.ravel()[places], limits.ravel())
    is_new = (moved != array).any() and max(map(bits_of, moved.flat)) <= _LONGEST
    if is_new and abs(moved).max() < _LARGEST and meets_declaration(symbol, moved):
        return instance.extended({symbol: moved})
    return instance


def _in_order(order: Relation, instance: Instance) -> Instance:
    """A matrix inequality is met by adding to diagonals and to scalars, or by shrinking one."""
    point = Point.of(instance, rigorous=False)
    miss = -point[order.left].floats().min(initial=0)
    if point.decides(order) == YES or not np.isfinite(miss):
        return instance
    shift = Fraction(math.ceil(2 * miss - 1e-9) + order.is_strict, 2)
    symbols = [s for s in order.symbols if s.declaration.is_symmetric or not s.shape]
    values = {s: instance.values[s] for s in symbols if not s.may_be_infinite}
    units = {s: np.eye(a.shape[-1], dtype=int) if s.shape else 1 for s, a in values.items()}
    raised = {s: a + shift * units[s] for s, a in values.items()}
    options = [{s: value} for s, value in raised.items()]
    options += [raised, *({s: a - shift * units[s]} for s, a in values.items())]
    options += [{s: a / (4 + 4 * math.ceil(shift))} for s, a in values.items()]
    for option in options:
        moved = instance.extended(option)
        if all(meets_declaration(s, moved.values[s]) for s in option) and (
            Point.of(moved, rigorous=False).decides(order) == YES
        ):
            return moved
    return instance


def _moved(symbol: Symbol, operator: str, value: Any, limits: Any) -> Any:
    if operator == "==":
        return limits
    sign = 1 if ">" in operator else -1
    end = symbol.declaration.upper if sign > 0 else symbol.declaration.lower

    def move(entry: Any, limit: Any) -> Any:
        if sign * entry > sign * limit or (entry == limit and "=" in operator):
            return entry
        if math.inf in (entry, limit):
            return limit
        distance = abs(entry - limit) or Fraction(1, 2)
        if end is not None:
            return end + (limit - end) / (1 + math.ceil(distance))
        return limit + sign * distance

    return np.asarray(np.frompyfunc(move, 2, 1)(value, limits), dtype=object)
