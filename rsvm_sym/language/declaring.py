"""Declaring data, variables and labels."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NoReturn

from rsvm_sym.errors import LimitError, ModelError, ShapeError
from rsvm_sym.language.expression import Constant, Expression, Shape, Size, exact_number
from rsvm_sym.language.sizes import checked_shape, may_be_empty
from rsvm_sym.language.symbols import Declaration, Symbol, checked_name, symbol

LARGEST_DECLARED = 10**308
_MOST_LISTED_CLASSES = 8
_AS_CONSTRAINT = "State it as a constraint, which gets a multiplier: rs.minimize(…, mu=%s)."
_VARIABLE_REMEDIES = {
    "nonpos": _AS_CONSTRAINT % "{0} <= 0",
    "nsd": "Declare it symmetric. " + _AS_CONSTRAINT % "{0} << 0",
    **dict.fromkeys(
        ("positive", "pos", "negative", "neg"),
        "A constraint cannot be strict. One with >= or <= also allows 0.",
    ),
    "pd": "A constraint cannot be strict. With psd=True it may also be singular.",
    **dict.fromkeys(
        ("integer", "boolean", "binary"),
        "Variables are real. Without it you get a relaxation, whose value is only a bound.",
    ),
    "complex": "Variables are real. Declare one for the real part and one for the imaginary part.",
}
_DATA_ASSUMPTIONS = {
    "nonpos": "{0} <= 0",
    "negative": "{0} < 0",
    "nsd": "{0} << 0",
}


def variable(
    name: str,
    *shape: Size,
    symmetric: bool = False,
    psd: bool = False,
    nonneg: bool = False,
    **options: NoReturn,
) -> Symbol:
    """An unknown. `psd` and `nonneg` are constraints, with multipliers NAME_psd, NAME_nonneg."""
    for option in options:
        remedy = _VARIABLE_REMEDIES.get(option.lower(), "It takes symmetric, psd and nonneg.")
        raise ModelError(f"the variable {name} cannot take {option}=. {remedy.format(name)}")
    sizes = checked_shape(checked_name(name), shape)
    if symmetric or psd:
        _require_square(name, sizes, "psd" if psd else "symmetric", "variable")
    cones: Any = ("psd",) * bool(psd) + ("nonneg",) * bool(nonneg)
    return symbol(
        name, sizes, "variable", Declaration(symmetric=bool(symmetric or psd), cones=cones)
    )


def _require_square(name: str, sizes: Shape, option: str, role: str) -> None:
    if len(sizes) < 2 or sizes[-1] != sizes[-2]:
        raise ShapeError(
            f"{name} is declared {option}, so it must be square: rs.{role}({name!r}, n, n)."
        )


def labels(name: str, *sizes: Size) -> Symbol:
    """`labels("y", m, K)` is data of size m. Its entries, 0 to K − 1, can be subscripts."""
    shape = checked_shape(checked_name(name), sizes)
    if not shape or may_be_empty(shape[-1]):
        raise ShapeError(
            f"the last size of {name} is the number of classes, which must be at least 1, as in "
            f"rs.labels({name!r}, m, K)."
        )
    classes = shape[-1]
    is_short = isinstance(classes, int) and classes <= _MOST_LISTED_CLASSES
    values = tuple(map(Fraction, range(classes))) if isinstance(classes, int) and is_short else None
    return symbol(
        name, shape[:-1], "data", Declaration(Fraction(0), values=values, classes=classes)
    )


def data(
    name: str,
    *shape: Size,
    nonneg: bool = False,
    positive: bool = False,
    values: Iterable[Any] | None = None,
    at_least: Any = None,
    psd: bool = False,
    at_most: Any = None,
    above: Any = None,
    below: Any = None,
    symmetric: bool = False,
    pd: bool = False,
    **options: NoReturn,
) -> Symbol:
    """A given array. `symmetric`, `psd` and `pd` are of its last two axes, others of entries."""
    for option in options:
        raise ModelError(
            f"the data {name} cannot take {option}=, only nonneg, positive, at_least, at_most, "
            f"above, below, values, symmetric, psd and pd. Put any other assumption in the claim: "
            f"given=[{_DATA_ASSUMPTIONS.get(option, '…').format(name)}]."
        )
    sizes = checked_shape(checked_name(name), shape)
    lowers = [(Fraction(0), bool(positive))] if nonneg or positive else []
    lowers += _bounds(name, 1, at_least=at_least, above=above)
    lower, strict = max(lowers, default=(None, False))
    top, strict_upper = max(_bounds(name, -1, at_most=at_most, below=below), default=(None, False))
    upper = None if top is None else -top
    psd = bool(psd or pd)
    declared = Declaration(
        lower, strict, None, False, psd, upper, strict_upper, bool(symmetric) and not psd, bool(pd)
    )
    if (
        lower is not None
        and upper is not None
        and not declared.is_within_bounds((lower + upper) / 2)
    ):
        raise ModelError(f"no number meets both bounds of {name}. Widen one of them.")
    if psd and upper is not None:
        raise ModelError(f"{name} cannot be psd and have an upper bound. Put the bound in given=.")
    if declared.is_symmetric:
        _require_square(name, sizes, "pd" if pd else "psd" if psd else "symmetric", "data")
    allowed = None if values is None else _allowed_values(name, values, declared)
    infinite = allowed is not None and math.inf in allowed
    return symbol(name, sizes, "data", replace(declared, values=allowed, may_be_infinite=infinite))


def _bounds(name: str, sign: int, **options: Any) -> list[tuple[Fraction, bool]]:
    """Each bound that is given, times the sign, and whether it is the strict one, the second."""
    found = []
    for strict, (option, value) in enumerate(options.items()):
        if isinstance(value, Expression) and not isinstance(value, Constant):
            raise ModelError(
                f"{option} of {name} must be a number. Put a bound by {value} in given=."
            )
        if value is not None:
            if not isinstance(number := _declared_number(name, value), Fraction):
                raise ModelError(f"{option} of {name} must be finite. For no bound, leave it out.")
            found.append((sign * number, bool(strict)))
    return found


def _declared_number(name: str, value: Any) -> Fraction | float:
    # Data are checked against their declarations in floats.
    number = exact_number(value)
    if isinstance(number, Fraction) and max(map(abs, number.as_integer_ratio())) > LARGEST_DECLARED:
        raise LimitError(
            f"a number in the declaration of {name} has a numerator or a denominator past 1e308. "
            f"Measure {name} in other units, or state that assumption in the claim's given=."
        )
    return number


def _allowed_values(name: str, values: Any, bounds: Declaration) -> tuple[Fraction | float, ...]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    allowed = tuple(sorted({_declared_number(name, value) for value in listed}))
    if not allowed or allowed[0] == -math.inf:
        raise ModelError(f"values of {name} must list numbers above −∞, as in values=(-1, 1).")
    for value in (value for value in allowed if not bounds.is_within_bounds(value)):
        raise ModelError(f"the value {value} of {name} breaks its bound. Drop one of the two.")
    return allowed


def exponent(name: str, *shape: Size) -> Symbol:
    """Data that is the order of a norm: any number from 1 to ∞, both included."""
    declaration = Declaration(lower=Fraction(1), may_be_infinite=True)
    return symbol(checked_name(name), checked_shape(name, shape), "data", declaration)
