"""The points at which a claim is tried: small, degenerate, random, and near the claim's numbers."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from benchmarks.claim_fuzzer.reference.evaluation import Point, array
from benchmarks.claim_fuzzer.symbols import EXTENTS, SIZES, SYMBOLS, VARIABLES, Symbol
from benchmarks.claim_fuzzer.trees import Case

_UNITS = [Fraction(k) for k in (-1, 0, 1)]
_INTEGERS = [Fraction(k) for k in range(-3, 4)]
_QUARTERS = [Fraction(k, 4) for k in range(-14, 15)]
_GENERIC = [Fraction(k, 7) for k in range(-60, 61, 3)]
_EXTREME = [s * Fraction(10) ** k for k in (-12, -7, -3, 0, 2, 4, 7, 12) for s in (1, -1)]
_ORDERS = [Fraction(1), Fraction(2), math.inf, Fraction(3), Fraction(3, 2), Fraction(11, 10)]
_LARGEST_SIZE = 200
_MOST_POINTS = 300


def symbols_of(case: Case) -> dict[str, Symbol]:
    """What a point gives values to. A primed variable is the other end of a segment."""
    found = {name: symbol for name, symbol in SYMBOLS.items() if name in case.claim.names}
    if "convex" in case.claim.ops:
        found |= {f"{name}'": symbol for name, symbol in found.items() if name in VARIABLES}
    return found


def sized(case: Case, wanted: Mapping[str, int]) -> Point:
    """The sizes, which are those `wanted` unless the claim fixes or replaces them."""
    sizes = {size: wanted.get(size, 1) for size in SIZES} | dict(case.fixed)
    for size, new in case.claim.resizings.items():
        sizes[size] = sizes[new.label] if new.op == "name" else int(new.label)
    for extent, (*parts, offset) in EXTENTS.items():
        sizes[extent] = max(0, offset + sum(sizes[part] for part in parts))
    return sizes


def drawn(symbol: Symbol, sizes: Point, pool: Sequence[Fraction], rng: random.Random) -> Any:
    """A value with entries from the pool, as far as the declaration allows."""
    shape = [sizes[size] for size in symbol.shape]
    if symbol.psd or symbol.pd:
        rank = rng.randint(1, 2)
        factor = array(rng.choices(pool, k=shape[0] * rank)).reshape(shape[0], rank)
        ridge = [abs(entry) or Fraction(1) for entry in rng.choices(pool, k=shape[0] * symbol.pd)]
        return np.dot(factor, factor.T) + (np.diag(ridge) if ridge else 0)
    if symbol.values or symbol.classes:
        choices = [Fraction(entry) for entry in symbol.values or range(sizes[symbol.classes])]
        choices = choices if len(pool) > 1 else [rng.choice(choices)]
    elif symbol.maker == "exponent":
        choices = [*_ORDERS, *(entry for entry in pool[:4] if 1 <= entry <= 20)]
    else:
        choices = [entry for entry in pool if symbol.allows(entry)]
        choices = choices or [
            next(filter(symbol.allows, (abs(pool[0]), Fraction(1), Fraction(1, 2))))
        ]
    entries = rng.choices(choices, k=math.prod(shape))
    found = array(entries).reshape(shape) if shape else entries[0]
    return np.where(np.tri(shape[0]), found, found.T) if symbol.symmetric else found


def finite_domain(case: Case) -> list[Point] | None:
    """Every point, if the claim has only a few."""
    symbols, sizes = symbols_of(case), sized(case, {})
    if (case.claim.names & set(SIZES)) - case.fixed.keys():
        return None
    choices = []
    for symbol in symbols.values():
        shape = [sizes[size] for size in symbol.shape]
        if symbol.values is None:
            return None
        tuples = itertools.product(map(Fraction, symbol.values), repeat=math.prod(shape))
        choices.append([array(t).reshape(shape) if shape else t[0] for t in tuples])
    if math.prod(map(len, choices)) > _MOST_POINTS:
        return None
    return [sizes | dict(zip(symbols, c, strict=True)) for c in itertools.product(*choices)]


def _unusual(numbers: Sequence[Fraction]) -> list[Fraction]:
    return [x for x in numbers if not Fraction(1, 20) < x < 20]


def _near_numbers(numbers: Sequence[Fraction]) -> list[Fraction]:
    """At, beside and beyond each number that could be a threshold."""
    found = []
    for number in numbers:
        for centre in (number, 1 / number):
            found += [centre, centre, 2 * centre, centre / 2, centre * Fraction(101, 100)]
    return [*found, *(-entry for entry in found), Fraction(0), Fraction(1)]


def _large_sizes(numbers: Sequence[Fraction]) -> list[int]:
    thresholds = [t for x in map(float, numbers) for t in (x, 1 / x, x * x, math.exp(min(x, 9)))]
    sizes = {int(t) + step for t in thresholds for step in (0, 1)}
    return sorted({7, 12} | {size for size in sizes if 4 < size <= _LARGEST_SIZE})


def samples(case: Case, rng: random.Random, *, is_solved: bool) -> Iterator[Point]:
    """Points without end. Where a solver is needed, they are extreme only if the claim is."""
    symbols, numbers = symbols_of(case), case.claim.numbers
    unusual = _unusual(numbers)
    near, large = _near_numbers(unusual or numbers), _large_sizes(unusual or numbers)
    pools = [_INTEGERS, _UNITS, _QUARTERS, near, _GENERIC, _INTEGERS]
    pools += [_QUARTERS] if is_solved else [_EXTREME, _near_numbers(numbers), _UNITS]
    is_square = bool(case.claim.ops & {"eye", "ones", "diag", "trace", "lambda_max", "logdet"})
    is_square |= any(symbol.shape == ("n", "n") for symbol in symbols.values())
    for turn in itertools.count():
        pool = [Fraction(0)] if turn == 2 else pools[turn % len(pools)]
        wanted = {size: rng.choice((1, 2, 2, 3, 3, 4)) for size in SIZES} if turn % 6 != 1 else {}
        is_large = turn % 11 == 5 and bool(unusual or not is_solved)
        if is_large:
            free = sorted(case.claim.names & {"m", "n"}) or ["n"]
            wanted = {rng.choice(free): large[-1 - turn // 11 % len(large)]}
        sizes = sized(case, wanted)
        if is_square and max(sizes["n"], sizes["m"] * ("eye" in case.claim.ops)) > 12:
            continue
        point = dict(sizes)
        for name, symbol in symbols.items():
            own = _INTEGERS if turn > 12 and rng.random() < 0.2 else pool
            is_level = is_large or (turn > 3 and rng.random() < 0.1)
            point[name] = drawn(symbol, sizes, [rng.choice(own)] if is_level else own, rng)
        yield point


def thresholds(case: Case, rng: random.Random, *, is_solved: bool) -> Iterator[Point]:
    """Small points in which one scalar after another is just past a number of the claim."""
    symbols, numbers = symbols_of(case), case.claim.numbers
    marks = [mark for x in _unusual(numbers) for mark in (2 * x, x / 2, 1 / (2 * x), 2 / x)]
    if not is_solved:
        nudge = min([*numbers, Fraction(1, 1000)]) / 2
        marks += [mark for x in numbers for mark in (x, x + nudge, x - nudge)]
        marks += [Fraction(1, 10**12), Fraction(10**12)]
    scalars = [name for name, s in symbols.items() if not s.shape and s.maker != "exponent"]
    scalars = [name for name in scalars if not (is_solved and name in VARIABLES)]
    for _, side, mark, name in itertools.product(range(3), (1, -1), marks, scalars):
        if symbols[name].allows(side * mark):
            sizes = sized(case, {size: rng.choice((1, 2)) for size in SIZES})
            others = {x: drawn(symbol, sizes, _INTEGERS, rng) for x, symbol in symbols.items()}
            yield sizes | others | {name: side * mark}
