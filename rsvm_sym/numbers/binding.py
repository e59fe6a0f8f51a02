"""A user's numbers, checked against the declarations and made into an instance."""

from __future__ import annotations

import difflib
import numbers
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rsvm_sym.derive.counterpart import set_conditions
from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Size, describe_shape
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.sizes import Dim, Extent
from rsvm_sym.language.symbols import Symbol, sizes_in
from rsvm_sym.numbers.arrays import as_floats, as_fractions, read_array, require_declared
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance

MAX_SIZE = 100_000_000
# Conditions on data, each with what its failure means.
DataConditions: TypeAlias = tuple[tuple[Condition, str], ...]


class _Requirements(NamedTuple):
    symbols: tuple[Symbol, ...]
    sizes: tuple[Dim, ...]
    names: frozenset[str]
    conditions: DataConditions


def bind(
    nodes: Sequence[Node],
    given: Mapping[str, Any],
    *,
    roles: Sequence[str] = ("data",),
    exact: bool = False,
    ignore_unused: bool = False,
) -> Instance:
    """The checked instance that `given` makes for the symbols of these roles in `nodes`.

    Sizes are read from the arrays. One that no array shows is given by its name, as in `n=3`.
    With `ignore_unused`, the array of a symbol that has dropped out of a gradient shows it too.
    """
    needed = _requirements(tuple(nodes), tuple(roles))
    if any(s.name not in given for s in needed.symbols) or not (
        ignore_unused or needed.names.issuperset(given)
    ):
        raise DataError(_wrong_names(needed, given, nodes))
    arrays = {symbol: read_array(symbol, given[symbol.name], exact) for symbol in needed.symbols}
    spare = [name for name in given if name not in needed.names]
    sources = (part for node in nodes for g in node.gradients for part in (g.function, g.at))
    dropped = {
        symbol: read_array(symbol, given[symbol.name], exact)
        for part in (sources if spare else ())
        for symbol in part.symbols
        if symbol.name in spare and symbol.shape
    }
    instance = Instance(_read_sizes(needed.sizes, arrays | dropped, given, spare), {})
    for symbol, array in arrays.items():
        floats = as_floats(symbol, array)
        value = as_fractions(array) if exact else floats
        if symbol.shape and not array.ndim:
            floats = np.broadcast_to(floats, instance.shape(symbol.shape))
            value, array = (np.broadcast_to(a, floats.shape) for a in (value, array))
        classes = symbol.declaration.classes
        require_declared(symbol, floats, None if classes is None else instance.size(classes))
        instance.values[symbol] = value
        if array.dtype.kind != "f" and not exact:
            instance.stated[symbol] = array
    require_conditions(needed.conditions, instance)
    return instance


def data_conditions(nodes: Sequence[Node]) -> DataConditions:
    """What data must meet for the nodes to be defined and their uncertainty sets to be valid."""
    return _requirements(tuple(nodes), ("data", "optimal")).conditions


@lru_cache(maxsize=1024)
def _requirements(nodes: tuple[Node, ...], roles: tuple[str, ...]) -> _Requirements:
    mentioned = distinct(symbol for node in nodes for symbol in node.symbols)
    symbols = tuple(symbol for symbol in mentioned if symbol.role in roles)
    conditions = {c: "an expression is undefined" for node in nodes for c in domain(node)}
    if any(symbol.role == "uncertain" for symbol in mentioned):
        cause = "an uncertainty set is not valid"
        conditions |= {c: cause for node in nodes for c in set_conditions(node)}
    sizes = sizes_in(*nodes)
    return _Requirements(
        symbols,
        sizes,
        frozenset([*(s.name for s in symbols), *(size.name for size in sizes)]),
        tuple(pair for pair in conditions.items() if set(pair[0].symbols) <= set(symbols)),
    )


def _wrong_names(needed: _Requirements, given: Mapping[str, Any], nodes: Sequence[Node]) -> str:
    names = [symbol.name for symbol in needed.symbols]
    missing = [symbol for symbol in needed.symbols if symbol.name not in given]
    unused = [name for name in given if name not in needed.names]
    expected = f"Give exactly: {', '.join(names)}." if names else "It takes no data."
    if missing:
        listed = ", ".join(f"{s.name} ({describe_shape(s.shape)})" for s in missing)
        spelt = {s.name.lower(): s.name for s in missing}
        guesses = [
            f" Is {name} a misspelling of {spelt[close]}?"
            for name in unused
            for close in difflib.get_close_matches(name.lower(), spelt, n=1)
        ]
        others = f" Nothing is named {', '.join(unused)}." if unused and not guesses else ""
        return f"no value is given for {listed}.{''.join(guesses)}{others} {expected}"
    name = unused[0]
    if any(s.name == name for node in nodes for s in node.symbols):
        return f"{name} is not data, so it takes no value. Fix it with .subs, or leave it out."
    if name == "solver":
        return "solver is not data of this problem. Choose one with problem.using(solver=…)."
    return f"no data is named {', '.join(unused)}. {expected}"


def _read_sizes(
    dimensions: Sequence[Dim],
    arrays: Mapping[Symbol, np.ndarray],
    given: Mapping[str, Any],
    spare: Sequence[str],
) -> dict[Dim, int]:
    sizes: dict[Dim, int] = {}
    axes = [(s, *axis) for s, a in arrays.items() for axis in zip(s.shape, a.shape, strict=False)]
    for symbol, size, length in axes:
        if isinstance(size, Extent):
            continue
        if length != (size if isinstance(size, int) else sizes.setdefault(size, length)):
            raise DataError(_mismatch(symbol, size, sizes, arrays))
    named = [d for d in dimensions if d.name in given and all(s.name != d.name for s in arrays)]
    stated = {size: _stated_size(size, given[size.name]) for size in named}
    sums = [(s, whole, length) for s, whole, length in axes if isinstance(whole, Extent)]
    for _, whole, length in sums * len(sums):
        sizes |= _size_within(whole, length, stated | sizes)
    for size in dimensions:
        if size in stated:
            length = stated[size]
            if sizes.setdefault(size, length) != length:
                raise DataError(
                    f"{size.name} is given as {length}, but the data have {size.name} = "
                    f"{sizes[size]}. Leave {size.name} out: sizes are read from the data."
                )
        elif size not in sizes:
            holders = [symbol.name for symbol in arrays if size in symbol.shape]
            remedy = f"Give {holders[0]} as an array, or pass" if holders else "Pass"
            if spare and not holders:
                remedy = f"Check the spelling and the shape of {', '.join(spare)}, or pass"
            raise DataError(f"no array shows the size {size.name}. {remedy} it, as {size.name}=3.")
    for symbol, whole, length in sums:
        if whole.at(sizes) != length:
            raise DataError(
                f"{symbol.name} is declared as {describe_shape(symbol.shape)}, but has shape "
                f"{arrays[symbol].shape}, while {whole} = {whole.at(sizes)}. Make the sizes agree."
            )
    return sizes


def _size_within(whole: Extent, length: int, known: Mapping[Dim, int]) -> dict[Dim, int]:
    """The one size of a sum that is not known yet, if the length of the sum settles it."""
    missing = [(size, count) for size, count in whole.terms if size not in known]
    if len(missing) != 1:
        return {}
    ((size, count),) = missing
    rest = whole.offset + sum(c * known[d] for d, c in whole.terms if d != size)
    value = max(1, (length - rest) // count)
    return {size: value} if length or value == 1 else {}


def _stated_size(size: Dim, value: Any) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or value < 1:
        raise DataError(f"the size {size.name} is {value!r}. Give an integer of at least 1.")
    if int(value) > MAX_SIZE:
        raise LimitError(f"the size {size.name} is past {MAX_SIZE:,}. Give a smaller one.")
    return int(value)


def _mismatch(
    symbol: Symbol, size: Size, sizes: Mapping[Dim, int], arrays: Mapping[Symbol, np.ndarray]
) -> str:
    shape = arrays[symbol].shape
    found = f"{symbol.name} is declared as {describe_shape(symbol.shape)}, but has shape {shape}"
    if isinstance(size, Dim):
        source = next(s for s, array in arrays.items() if size in s.shape and array.ndim)
        found += f", while {source.name} makes {size.name} = {sizes[size]}"
    advice = ", or transpose it" if len(shape) == 2 and shape[0] != shape[1] else ""
    return f"{found}. Make the sizes agree{advice}."


def require_conditions(conditions: DataConditions, instance: Instance) -> None:
    """Refuse an instance at the first condition that fails."""
    if not conditions:
        return
    for condition, cause in conditions:
        holds = evaluate(condition, instance)
        if not holds.all():
            position = zip(condition.free_indices, np.argwhere(~holds)[0], strict=True)
            place = ", ".join(f"{index.name} = {k}" for index, k in position)
            names = [s.name for s in condition.symbols] or [d.name for d in sizes_in(condition)]
            raise DataError(
                f"{cause} for these values: it needs {condition}, which fails"
                f"{' at ' + place if place else ''}. Change {' or '.join(names) or 'the formula'}."
            )
