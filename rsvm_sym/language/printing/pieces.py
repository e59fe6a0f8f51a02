"""Laid-out formulas, how tightly they bind, and the brackets and fractions that follow from it."""

import math
from collections.abc import Sequence
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from rsvm_sym.language.printing.notation import Notation


class Level(IntEnum):
    """How tightly a formula binds. Σ and max reach to the end of their term, and no further."""

    CLAUSE = 0
    CONNECTIVE = 1
    RELATION = 2
    SUM = 3
    OPERATOR = 4
    FRACTION = 5
    PRODUCT = 6
    POWER = 7
    ATOM = 8


class Piece(NamedTuple):
    """Part of a formula. `numeral` says that it starts with a digit."""

    text: str
    level: Level = Level.ATOM
    numeral: bool = False


def at_least(notation: Notation, piece: Piece, level: Level) -> Piece:
    """The piece, in brackets if it binds less tightly than `level`."""
    return piece if piece.level >= level else Piece(notation.form("brackets", piece.text))


def decimal_digits(number: Fraction) -> str | None:
    """An integer's digits, or those of a decimal that reads better than its fraction."""
    # Decimal has no limit on digits, where str(int) has one.
    if number.denominator == 1:
        return format(Decimal(number.numerator), "f")
    places = next((k for k in range(1, 25) if 10**k % number.denominator == 0), None)
    if places is None or (number.denominator <= 16 and number.denominator != 10):
        return None
    digits = format(Decimal(int(number * 10**places)), "f").rjust(places + 1, "0")
    return f"{digits[:-places]}.{digits[-places:]}"


def numerals(notation: Notation, magnitude: Fraction) -> tuple[list[Piece], list[Piece]]:
    """The factors that a coefficient ≥ 0 puts above and below a fraction bar."""
    whole = decimal_digits(magnitude)
    sides = (
        [whole, "1"]
        if whole
        else [decimal_digits(Fraction(side)) or "" for side in magnitude.as_integer_ratio()]
    )
    above, below = (
        [] if digits == "1" else [Piece(notation.number(digits), numeral=True)] for digits in sides
    )
    return above, below


def negated(notation: Notation, piece: Piece) -> Piece:
    """−piece."""
    inside = at_least(notation, piece, Level.OPERATOR)
    return Piece(notation.signs["negative"] + inside.text, Level.SUM)


def number(notation: Notation, value: Fraction | float) -> Piece:
    """A rational number, or ∞."""
    if value == math.inf:
        return Piece(notation.signs["infinity"])
    magnitude = quotient(notation, *numerals(notation, abs(Fraction(value))))
    return negated(notation, magnitude) if value < 0 else magnitude


def product(notation: Notation, factors: Sequence[Piece]) -> Piece:
    """The factors side by side. Only the last may be a Σ without brackets."""
    if len(factors) < 2:
        return factors[0] if factors else Piece(notation.number("1"), numeral=True)
    needed = Level.FRACTION if notation.stacks_fractions else Level.PRODUCT
    ends_open = factors[-1].level == Level.OPERATOR
    kept = [at_least(notation, factor, needed) for factor in factors]
    if ends_open:
        kept[-1] = factors[-1]
    text = kept[0].text
    for factor in kept[1:]:
        text += notation.signs["dot" if factor.numeral else "times"] + factor.text
    return Piece(text, Level.OPERATOR if ends_open else Level.PRODUCT, kept[0].numeral)


def quotient(notation: Notation, above: Sequence[Piece], below: Sequence[Piece]) -> Piece:
    """The product of `above` over that of `below`."""
    if not below:
        return product(notation, above)
    if above and above[-1].level == Level.OPERATOR:
        return product(notation, [quotient(notation, above[:-1], below), above[-1]])
    top, bottom = product(notation, above), product(notation, below)
    if not notation.stacks_fractions:
        top = at_least(notation, top, Level.PRODUCT)
        bottom = at_least(notation, bottom, Level.POWER)
    # After a digit, a stacked fraction would read as a mixed number.
    numeral = top.numeral or notation.stacks_fractions
    return Piece(notation.form("fraction", top.text, bottom.text), Level.FRACTION, numeral)
