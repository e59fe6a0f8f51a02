"""The reference's answer on a claim, and its opinion of a witness."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from benchmarks.claim_fuzzer.reference import matrices, reals
from benchmarks.claim_fuzzer.reference.claims import standing
from benchmarks.claim_fuzzer.reference.evaluation import Point, Truth, array, entrywise, flat
from benchmarks.claim_fuzzer.reference.points import (
    drawn,
    finite_domain,
    samples,
    sized,
    symbols_of,
    thresholds,
)
from benchmarks.claim_fuzzer.reference.problems import NO_SAMPLING
from benchmarks.claim_fuzzer.symbols import EXTENTS, INDICES, SIZES, SYMBOLS
from benchmarks.claim_fuzzer.trees import Case, Tree

_SOLVED = frozenset({"same_value", "is_dual", "transfer", "unique", "optimum", "value", "at"})
# The search is bounded by counts, not by time, so that its answer is the same on every machine.
_POINTS, _SOLVED_POINTS, _EFFORT = 120, 15, 15_000
_REPEATS = {"grad": 8, "subgradient": 20, "worst_case": 8, "convex": 4}


class FalseLaw(Exception):
    """A claim that was built to be true has a counterexample, so the fuzzer is at fault."""


@dataclass(frozen=True)
class Answer:
    """`outside` is a point that meets the premises, at which the claim has no truth value."""

    status: Literal["false", "true", "undecided"]
    counterexample: dict[str, Any] | None = None
    outside: dict[str, Any] | None = None


def _effort(tree: Tree, point: Point) -> int:
    """Roughly, the operations that one evaluation takes."""
    if tree.op == "name":
        return np.size(point.get(tree.label, 0))
    if tree.op == "entry" and tree.args[0].op == "name":
        return 2
    repeats = math.prod(point[INDICES[index]] for index in tree.bound)
    repeats *= point["n"] if tree.op == "outer" else _REPEATS.get(tree.op, 1)
    return 1 + repeats * sum(_effort(arg, point) for arg in tree.args)


def _shown(case: Case, point: Point) -> dict[str, Any]:
    sizes = {size: point[size] for size in SIZES if size in case.claim.names}
    return sizes | {name: array(entrywise(str, point[name])).tolist() for name in symbols_of(case)}


def _affordable(case: Case) -> Iterator[Point]:
    """A law gets a third of the effort: there the search only checks the fuzzer itself."""
    is_solved, thrift = bool(case.claim.ops & _SOLVED), 3 if case.is_law else 1
    count = (_SOLVED_POINTS if is_solved else _POINTS) // thrift
    for source in (samples, thresholds):
        left = _EFFORT // thrift
        points = source(case, random.Random(0), is_solved=is_solved)
        for turn, point in enumerate(itertools.islice(points, count)):
            if left < 0 and turn > 12:
                break
            if (cost := _effort(case.claim, point)) <= _EFFORT:
                left -= min(cost, _EFFORT // 20)
                yield point


def answer(case: Case) -> Answer:
    """False with a counterexample; true as a law or by exhaustion; or else undecided."""
    whole = finite_domain(case)
    # Of an uncertain symbol's points only some are tried.
    is_exhausted, outside = whole is not None and "uncertain" not in case.claim.ops, None
    for point in whole or _affordable(case):
        found = standing(case.claim, point)
        if found is Truth.FALSE:
            if case.is_law:
                raise FalseLaw(f"it fails at {_shown(case, point)}")
            return Answer("false", _shown(case, point), outside)
        if found is Truth.UNDEFINED:
            outside = outside or _shown(case, point)
        is_exhausted = is_exhausted and found is not Truth.DOUBTFUL
    return Answer("true" if case.is_law or is_exhausted else "undecided", outside=outside)


def replay(case: Case, witness: Mapping[str, Any]) -> Truth:
    """The claim's standing at the toolkit's witness. One that breaks a declaration is UNDEFINED."""
    symbols = symbols_of(case)
    wanted = {size: int(witness[size]) for size in SIZES if size in witness}
    for name in sorted(symbols.keys() & witness.keys()):
        wanted |= dict(zip(symbols[name].shape, np.shape(witness[name]), strict=False))
    for extent in sorted(EXTENTS.keys() & wanted.keys()):
        # A witness may leave out a size that the length of an array implies.
        *others, size, offset = EXTENTS[extent]
        wanted.setdefault(size, wanted[extent] - offset - sum(wanted.get(o, 1) for o in others))
    for size, new in case.claim.resizings.items():
        if new.op == "name" and size in wanted:
            wanted.setdefault(new.label, wanted[size])
    point = sized(case, wanted)
    blurred = dict(point)
    for name, symbol in symbols.items():
        if name not in witness:
            # It has no bearing on the part of the claim that was refuted.
            point[name] = blurred[name] = drawn(symbol, point, [Fraction(1)], random.Random(0))
            continue
        given = entrywise(_plain, array(witness[name]) if symbol.shape else witness[name])
        point[name], blurred[name] = entrywise(_exact, given), entrywise(_blurred, given)
        fits = np.shape(given) == tuple(point[size] for size in symbol.shape)
        if not fits or not _is_declared(name, point):
            return Truth.UNDEFINED
    if _effort(case.claim, point) > 50 * _EFFORT:
        return Truth.DOUBTFUL
    found = standing(case.claim, point)
    if found in (Truth.FALSE, Truth.DOUBTFUL):
        return found
    # To be called bad, it must be so beyond any sample, and whatever its floats were rounded from.
    again = standing(case.claim, blurred | {NO_SAMPLING: True})
    return found if again is found else Truth.DOUBTFUL


def _plain(entry: Any) -> Fraction | float:
    """An irrational number is known here only as a float."""
    return entry if isinstance(entry, Fraction | int) else float(entry)


def _exact(entry: Any) -> Fraction | float:
    return entry if entry == math.inf else Fraction(str(entry))


def _blurred(entry: Any) -> Any:
    if isinstance(entry, float) and entry != math.inf:
        return reals.around(entry, 1e-9 * abs(entry))
    return _exact(entry)


def _is_declared(name: str, point: Point) -> bool:
    symbol, item = SYMBOLS[name.rstrip("'")], point[name]
    if symbol.classes:
        return all(entry in range(point[symbol.classes]) for entry in item)
    if symbol.is_symmetric and (item != item.T).any():
        return False
    if symbol.pd:
        return all(matrices.pivots(item) or [0])
    if symbol.psd:
        matrix = item.astype(float)
        floor = -1e-9 * np.abs(matrix).max()
        return bool(np.linalg.eigvalsh(matrix).min() >= floor)
    return all(symbol.allows(entry) for entry in flat(item))
