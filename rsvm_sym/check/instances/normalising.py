"""Premises such as Σp = 1 and ‖v‖ ≤ r, which an array of any length meets once it is rescaled."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.pins import exactly
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import NO, Point

_JUST_INSIDE = Fraction(999, 1000)


def normalised(premises: Sequence[Condition], instance: Instance) -> Instance:
    """The instance with each failed comparison of scalars mended by one array, if a factor does."""
    for relation in (part.condition for premise in premises for part in residuals(premise)):
        if isinstance(relation, Relation) and not (relation.free_indices or relation.operand_shape):
            for side, other in (relation.args, relation.args[::-1]):
                arrays = (s for s in side.symbols if s.shape and not s.declaration.is_discrete)
                for symbol in (s for s in arrays if s not in other.symbols):
                    with suppress(OverflowError):
                        if _fails(relation, instance):
                            factor = _factor(side, other, symbol, instance)
                            instance = _rescaled(relation, symbol, factor, instance)
    return instance


def _fails(relation: Relation, instance: Instance) -> bool:
    is_drawn = instance.values.keys() >= {*relation.symbols}
    return is_drawn and Point.of(instance, rigorous=False).decides(relation) == NO


def _factor(side: Expression, other: Expression, symbol: Symbol, instance: Instance) -> Fraction:
    """What makes the sides equal, if the first is a power of the array's scale. It may be 1."""
    doubled = instance.extended({symbol: 2 * instance.values[symbol]})
    first, second = (
        Point.of(at, rigorous=False)[side].floats().item() for at in (instance, doubled)
    )
    wanted = Point.of(instance, rigorous=False)[other].floats().item()
    if not (first and 1 < second / first < math.inf and 0 < wanted / first < math.inf):
        return Fraction(1)
    ours, theirs = exactly(side, instance), exactly(other, instance)
    if second == 2 * first and ours is not None and theirs is not None:
        return Fraction(theirs.item()) / Fraction(ours.item())
    return Fraction((wanted / first) ** (1 / math.log2(second / first))).limit_denominator(10**9)


def _rescaled(relation: Relation, symbol: Symbol, factor: Fraction, instance: Instance) -> Instance:
    for nudge in (1, _JUST_INSIDE, 1 / _JUST_INSIDE):
        moved = instance.extended({symbol: instance.values[symbol] * factor * nudge})
        if meets_declaration(symbol, moved.values[symbol]) and not _fails(relation, moved):
            return moved
    return instance
