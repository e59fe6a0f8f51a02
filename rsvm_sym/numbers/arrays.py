"""One symbol's numbers: read from whatever a user holds, and held to the declaration."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from rsvm_sym.errors import DataError, ModelError
from rsvm_sym.language.expression import COMPARISONS, describe_shape, exact_number
from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.matrix_functions import float_spectra

# Rounding leaves a computed Gram matrix this far from symmetric and semidefinite, relatively.
PSD_TOLERANCE = 1e-9

_IN_WORDS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}
# How a saved witness writes exact numbers.
_WRITTEN_NUMBER = re.compile(r"-?\d{1,4000}(/0*[1-9]\d{0,3999})?")


def read_array(symbol: Symbol, value: Any, exact: bool = False) -> np.ndarray:
    """A copy of `value` as numbers, with the symbol's number of axes or with none."""
    if type(value) in (np.ndarray, float, int):
        array = np.array(value)
    else:
        array = _from_container(symbol, value, exact)
    if array.ndim and array.ndim != len(symbol.shape):
        remedies = ["Give one number", "Give a flat list", "Give a list of rows, as [[1], [2]]"]
        remedy = remedies[len(symbol.shape)] if len(symbol.shape) < 3 else "Give it every axis"
        raise DataError(
            f"{symbol.name} is declared as {describe_shape(symbol.shape)}, but has shape "
            f"{array.shape}. {remedy}, or change the declaration."
        )
    if not array.size and not may_be_empty(*symbol.shape):
        raise DataError(f"{symbol.name} is empty. Give at least one entry along each axis.")
    return array if array.dtype.kind in "fiu" else _exact_entries(symbol, array)


def _from_container(symbol: Symbol, value: Any, exact: bool) -> np.ndarray:
    if isinstance(value, np.ma.MaskedArray):
        value = np.where(np.ma.getmaskarray(value), None, value.data)  # type: ignore[call-overload]
    elif hasattr(value, "toarray"):
        value = value.toarray()
    try:
        array = np.array(value)
        if array.dtype.kind in "US" or (exact and isinstance(value, list | tuple)):
            array = np.array(value, dtype=object)
    except (ValueError, TypeError):
        raise DataError(
            f"{symbol.name} is not a regular array. Give numbers, in rows of one length."
        ) from None
    if not array.size and not may_be_empty(*symbol.shape):
        raise DataError(f"{symbol.name} is empty. Give at least one entry along each axis.")
    one_column = hasattr(value, "columns") and len(symbol.shape) == 1 and array.shape[1:] == (1,)
    return array[:, 0] if one_column else array


def _exact_entries(symbol: Symbol, array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "b":
        return array.astype(int)
    if array.dtype.kind in "mM":
        raise DataError(f"{symbol.name} holds dates or durations. Convert them to numbers.")
    entries = np.empty(array.shape, dtype=object)
    for position, entry in np.ndenumerate(array):
        try:
            entries[position] = _exact_entry(entry)
        except ModelError:
            shown = entry.item() if isinstance(entry, np.generic) else entry
            raise DataError(
                f"{_entry_name(symbol, position)} is {repr(shown)[:60]}, which is not a real "
                "number. Give lists, arrays or data frames of numbers, with none missing."
            ) from None
    return entries


def _exact_entry(entry: Any) -> Fraction | float:
    if isinstance(entry, Fraction):
        return entry
    if isinstance(entry, bool | np.bool_):
        return Fraction(int(entry))
    if isinstance(entry, float | np.floating):
        return Fraction(repr(float(entry))) if math.isfinite(entry) else float(entry)
    if isinstance(entry, str) and (entry == "inf" or _WRITTEN_NUMBER.fullmatch(entry)):
        return math.inf if entry == "inf" else Fraction(entry)
    return exact_number(entry)


def as_fractions(array: Any) -> np.ndarray:
    """An array of `Fraction` objects. Only ∞ and NaN stay floats."""
    return np.asarray(np.frompyfunc(_exact_entry, 1, 1)(array), dtype=object)


def as_floats(symbol: Symbol, array: np.ndarray) -> np.ndarray:
    try:
        return array.astype(float, copy=False)
    except OverflowError:
        raise DataError(f"{symbol.name} holds a number past 1e308. Rescale it.") from None


def require_declared(symbol: Symbol, array: np.ndarray, classes: int | None) -> None:
    """Refuse floats that break the symbol's declaration. `classes` counts those of a label."""
    declared = symbol.declaration
    if not array.size:
        return
    if array.size <= 64:
        # On so few numbers, Python is quicker than a call to numpy.
        entries = array.ravel().tolist()
        least, is_finite = min(entries), math.isfinite(sum(entries))
    else:
        entries, least, is_finite = None, array.min(), np.isfinite(array).all()
    if not is_finite:
        _require_finite(symbol, array)
    if (
        classes is not None
        and (broken := (array % 1 != 0) | (array < 0) | (array >= classes)).any()
    ):
        rule = (
            f"its labels are the integers from 0 to {classes - 1}. Recode it, or give more classes"
        )
        _refuse(symbol, array, broken, rule)
    if declared.values is not None:
        allowed = _allowed_floats(symbol)
        if not allowed.issuperset(entries or np.unique(array).tolist()):
            listed = ", ".join(map(str, declared.values))
            rule = f"its declared values are {listed}. Recode it, or change the declaration"
            _refuse(symbol, array, ~np.isin(array, list(allowed)), rule)
    for sign, bound in declared.limits:
        if not COMPARISONS[sign](least if ">" in sign else array.max(), float(bound)):
            rule = f"it is declared to be {_IN_WORDS[sign]} {bound}"
            broken = ~COMPARISONS[sign](array, float(bound))
            _refuse(symbol, array, broken, f"{rule}. Give such a value, or change the declaration")
    if declared.is_symmetric:
        _require_matrices(symbol, array)


@lru_cache(maxsize=1024)
def _allowed_floats(symbol: Symbol) -> frozenset[float]:
    return frozenset(map(float, symbol.declaration.values or ()))


def _require_finite(symbol: Symbol, array: np.ndarray) -> None:
    if np.isnan(array).any():
        _refuse(symbol, array, np.isnan(array), "NaN is not a number. Fill it in, or drop it")
    if not symbol.may_be_infinite and np.isinf(array).any():
        rule = "only the order of a norm, declared by rs.exponent, may be infinite. Make it finite"
        _refuse(symbol, array, np.isinf(array), rule)


def _require_matrices(symbol: Symbol, array: np.ndarray) -> None:
    declared, slack = symbol.declaration, PSD_TOLERANCE * np.abs(array).max()
    option = "pd" if declared.pd else "psd" if declared.psd else "symmetric"
    if np.abs(array - array.swapaxes(-1, -2)).max() > slack:
        raise DataError(
            f"{symbol.name} is declared {option}, but is not symmetric. If it differs only by "
            "rounding, or stands only in quadratic forms, average it with its transpose. "
            f"Otherwise drop {option}=True."
        )
    if declared.psd:
        values, rounding = float_spectra(array, False)
        if (values <= rounding if declared.pd else values < -slack * array.shape[-1]).any():
            raise DataError(
                f"{symbol.name} is declared {option}, but has the eigenvalue {values.min():.3g}. "
                f"Give a positive {'definite' if declared.pd else 'semidefinite'} matrix."
            )


def _refuse(symbol: Symbol, array: np.ndarray, broken: np.ndarray, rule: str) -> NoReturn:
    position = tuple(np.argwhere(broken)[0])
    raise DataError(f"{_entry_name(symbol, position)} is {array[position]:g}, but {rule}.")


def _entry_name(symbol: Symbol, position: tuple[int, ...]) -> str:
    return f"{symbol.name}[{', '.join(map(str, position))}]" if position else symbol.name
