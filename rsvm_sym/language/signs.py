"""Bounds that follow from declarations alone. They hold for every entry, wherever it is defined."""

import math
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from rsvm_sym.language.abstract import Abstract, OfAClass
from rsvm_sym.language.annotations import Annotated, Named, OfKnownSign
from rsvm_sym.language.arithmetic import Plus, Power, Times, multiply
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import TRUE
from rsvm_sym.language.expression import Constant, Expression, Vector
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    Stack,
    Transpose,
    root_and_positions,
    subscripts_of,
)
from rsvm_sym.language.linear import Dot, DualExponent, Sum
from rsvm_sym.language.matrices import Inverse, Trace
from rsvm_sym.language.node import Computed, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.sizes import Dim, may_be_empty
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.uncertainty import WorstCase


class Bounds(NamedTuple):
    """lower ≤ value ≤ upper, and whether the value is known not to be 0."""

    lower: Any = -math.inf
    upper: Any = math.inf
    nonzero: bool = False


def is_nonneg(expression: Expression) -> bool:
    return bounds(expression).lower >= 0


def is_nonpos(expression: Expression) -> bool:
    return bounds(expression).upper <= 0


def is_nonzero(expression: Expression) -> bool:
    return bounds(expression).nonzero


def is_positive(expression: Expression) -> bool:
    return is_nonneg(expression) and is_nonzero(expression)


def is_psd(matrix: Expression) -> bool:
    """Whether this is a matrix of data that is declared positive semidefinite, or its inverse."""
    if isinstance(matrix, Inverse):
        return is_psd(matrix.args[0])
    root = root_and_positions(matrix)[0]
    return isinstance(root, Symbol) and root.declaration.psd and len(matrix.shape) == 2


def is_integer(expression: Expression) -> bool:
    """Whether every value that it can take is an integer."""
    root = subscripts_of(expression)[0]
    if isinstance(root, Plus | Times):
        return all(map(is_integer, root.args))
    if isinstance(root, Symbol):
        declared = root.declaration
        return declared.is_discrete and all(value % 1 == 0 for value in declared.values or ())
    return isinstance(root, Dim | Index) or (isinstance(root, Constant) and root.value % 1 == 0)


@lru_cache(maxsize=50_000)
def bounds(expression: Expression) -> Bounds:
    """An interval that holds every entry."""
    lower, upper, nonzero = _bounds(expression)
    return Bounds(lower, upper, nonzero or lower > 0 or upper < 0)


def _bounds(e: Expression) -> Bounds:
    match e:
        case Constant():
            return Bounds(e.value, e.value)
        case Dim() | DualExponent():
            return Bounds(1)
        case Index():
            return Bounds(0)
        case Symbol():
            declared = e.declaration
            if declared.values:
                return Bounds(declared.values[0], declared.values[-1], 0 not in declared.values)
            lower = -math.inf if declared.lower is None else declared.lower
            upper = math.inf if declared.upper is None else declared.upper
            return Bounds(lower, upper, not declared.is_within_bounds(0))
        case OfKnownSign():
            known = _multiplied(bounds(e.body), Bounds(e.sign, e.sign, True))
            known = Bounds(max(known.lower, 0), max(known.upper, 0), known.nonzero or e.is_strict)
            return _multiplied(known, Bounds(e.sign, e.sign, True))
        case Entry() | Stack() | Transpose() | Annotated() | MaxOver() | WorstCase():
            return bounds(e.args[0])
        case Lookup():
            return _hull([bounds(e.base), *[Bounds(0, 0)] * e.is_padded])
        case Trace() if is_psd(e.args[0]):
            return Bounds(0)
        case Shorthand():
            return bounds(e.body)
        case Vector():
            return _hull([bounds(part) for part in e.args])
        case Cases():
            return _hull([bounds(e.then), bounds(e.otherwise)])
        case Plus():
            total = reduce(_added, map(bounds, e.args))
            ends = (end for end in (0, 1) if total[end] == 0)
            is_open = any(_stops_short(term, end) for end in ends for term in e.args)
            return total._replace(nonzero=total.nonzero or is_open)
        case Times():
            return _product_bounds(e.args)
        case Power():
            return _power_bounds(e)
        case Abs():
            inner = bounds(e.args[0])
            return Bounds(0, max(-inner.lower, inner.upper), inner.nonzero)
        case Maximum():
            parts = [bounds(part) for part in e.args]
            positive = any(map(is_positive, e.args))
            return Bounds(max(p.lower for p in parts), max(p.upper for p in parts), positive)
        case Sum():
            is_whole = e.where == TRUE and not may_be_empty(e.bound_index.size)
            return _summed(bounds(e.body), never_empty=is_whole)
        case Dot():
            if not e.shape and (e.left == e.right or _is_quadratic_form(e)):
                return Bounds(0)
            term = _multiplied(bounds(e.left), bounds(e.right))
            return _summed(term, never_empty=not may_be_empty(e.right.shape[0]))
        case Application() if e.atom.sign:
            return Bounds(0, math.inf, e.atom.sign == "positive")
        case Abstract() if e.kind == "support":
            return Bounds(0)
        case Application() | OfAClass() | Inverse() | Computed():
            return Bounds()
    raise unknown(e, "the analysis of signs")


def _stops_short(e: Expression, end: int) -> bool:
    """Whether no entry reaches the lower (0) or the upper (1) of its bounds."""
    match root := root_and_positions(e)[0]:
        case Symbol() if not root.declaration.values:
            return (root.declaration.strict, root.declaration.strict_upper)[end]
        case Named():
            return _stops_short(root.body, end)
        case Plus():
            return any(_stops_short(term, end) for term in root.args)
        case Times(args=(Constant(value=factor), *rest)) if factor:
            return _stops_short(multiply(*rest), end if factor > 0 else 1 - end)
        case Times() if end and all(map(is_nonneg, root.args)):
            return bounds(e).upper > 0 and any(_stops_short(factor, 1) for factor in root.args)
        case Power() if end and _is_a_share(root.base) and is_positive(root.exponent):
            return bounds(root.base).upper < 1 or _stops_short(root.base, 1)
    return False


def _is_a_share(e: Expression) -> bool:
    return is_nonneg(e) and bounds(e).upper <= 1


def _is_quadratic_form(e: Dot) -> bool:
    return any(
        isinstance(inner, Dot) and v in inner.args and any(map(is_psd, inner.args))
        for v, inner in (e.args, e.args[::-1])
    )


def _hull(parts: list[Bounds]) -> Bounds:
    lowers, uppers, nonzeros = zip(*parts, strict=True)
    return Bounds(min(lowers), max(uppers), all(nonzeros))


def _added(a: Bounds, b: Bounds) -> Bounds:
    one_sign = min(a.lower, b.lower) >= 0 or max(a.upper, b.upper) <= 0
    lower = -math.inf if -math.inf in (a.lower, b.lower) else a.lower + b.lower
    upper = math.inf if math.inf in (a.upper, b.upper) else a.upper + b.upper
    return Bounds(lower, upper, one_sign and (a.nonzero or b.nonzero))


def _times(x: Any, y: Any) -> Any:
    # Beside ∞, Python would turn a Fraction into a float, which can overflow or vanish.
    if math.inf in (abs(x), abs(y)):
        return math.inf if (x > 0) == (y > 0) else -math.inf
    return x * y


def _multiplied(a: Bounds, b: Bounds) -> Bounds:
    corners = [_times(x, y) if x and y else 0 for x in a[:2] for y in b[:2]]
    return Bounds(min(corners), max(corners), a.nonzero and b.nonzero)


def _product_bounds(factors: tuple[Expression, ...]) -> Bounds:
    result = Bounds(1, 1, True)
    for factor in dict.fromkeys(factors):
        repeated = reduce(_multiplied, [bounds(factor)] * factors.count(factor))
        if factors.count(factor) % 2 == 0:
            repeated = repeated._replace(lower=max(repeated.lower, 0))
        result = _multiplied(result, repeated)
    return result


def _summed(term: Bounds, *, never_empty: bool) -> Bounds:
    if term.lower < 0 < term.upper:
        return Bounds()
    lower, upper = (0, math.inf) if term.lower >= 0 else (-math.inf, 0)
    return Bounds(lower, upper, never_empty and term.nonzero)


def _power_bounds(e: Power) -> Bounds:
    base = bounds(e.base)
    nonzero = base.nonzero or bounds(e.exponent).upper <= 0
    degree = Fraction(e.exponent.value) if isinstance(e.exponent, Constant) else None
    if _is_a_share(e.base) and is_nonneg(e.exponent):
        return Bounds(0, 1, nonzero)
    if base.lower >= 0 or (degree is not None and degree % 2 != 1):
        return Bounds(0, math.inf, nonzero)
    return Bounds(-math.inf, 0 if degree is not None and base.upper <= 0 else math.inf, nonzero)
