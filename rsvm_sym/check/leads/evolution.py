"""Instances that are bred from thousands, by differential evolution on a claim's slack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import expit

from rsvm_sym.check.instances.random_instances import STYLES, draw_at
from rsvm_sym.check.instances.space import Space
from rsvm_sym.deadline import check_time
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Declaration, Symbol
from rsvm_sym.numbers.elementary import residuals
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Unknowns, Values, roundings
from rsvm_sym.numbers.point import Point

# The size of each run, and the range of its genes, which are about the logarithms of the numbers.
_RUNS = ((2, 2.0), (3, 2.0), (2, 4.0), (5, 2.0), (150, 3.0))
# Past this size, all entries of an array are equal.
_LARGEST_FREE = 5
_POPULATION, _GENERATIONS, _MOST_WORK = 300, 40, 200
_ROUNDING, _NOISE, _OUTSIDE, _UNDEFINED = 1e-14, 1e-9, 2, 1e9


def by_evolution(space: Space, slack: Expression, random: Random) -> Iterator[Instance]:
    """Where a relative slack is below 0. Unlike a descent, this needs no slope and no good start.

    The symbols of an equation among the premises keep the values that were drawn.
    """
    bred = [s for s in space.real if s not in space.movable]
    for count, reach in _RUNS if {*bred} & {*slack.symbols} else ():
        sizes = dict.fromkeys(space.sizes, count)
        if space.work(sizes) <= _MOST_WORK and (start := draw_at(space, sizes, STYLES - 1, random)):
            breeding = _Breeding(space, slack, bred, start, is_level=count > _LARGEST_FREE)
            if values := breeding.failure(reach, random.getrandbits(32)):
                yield from filter(space.contains, map(start.extended, roundings(values)))


def costs(space: Space, slack: Expression, unknowns: Unknowns, vectors: Any) -> Any:
    """For each vector: below 0 where the claim fails, and above 1 where a premise does."""
    check_time()
    stated = (part.value for premise in space.premises for part in residuals(premise))
    moved = (room for room in stated if not unknowns.shapes.keys().isdisjoint(room.symbols))
    slacks, *rooms = unknowns.table([slack, *moved], vectors)
    missing = sum((np.maximum(-room, 0).sum(axis=1) for room in rooms), np.zeros(len(slacks)))
    found = np.where(missing > _ROUNDING, _OUTSIDE + missing, np.tanh(slacks[:, 0]))
    return np.where(np.isfinite(found + missing), found, _UNDEFINED)


def _as_declared(declared: Declaration, genes: Any, scale: Any) -> Any:
    """Any real numbers as values that meet the declaration."""
    if declared.psd:
        factor = np.tril(np.sinh(genes), -1) + np.exp(genes) * np.eye(genes.shape[-1])
        return scale * (factor @ factor.swapaxes(-1, -2))
    low, high = declared.lower, declared.upper
    if low is not None and high is not None:
        return float(low) + float(high - low) * expit(3 * genes)
    if low is not None:
        return float(low) + scale * np.sinh(genes) ** 2
    return scale * np.sinh(genes) if high is None else float(high) - scale * np.sinh(genes) ** 2


class _Breeding:
    """A row of genes has one for the scale of each symbol, and then one for each entry."""

    def __init__(
        self,
        space: Space,
        slack: Expression,
        bred: Sequence[Symbol],
        start: Instance,
        *,
        is_level: bool,
    ) -> None:
        self._unknowns = Unknowns(bred, Point.of(start, rigorous=False))
        counts = [start.values[symbol].size for symbol in bred]
        # The gene of each entry.
        self._places = len(bred) + (
            np.repeat(np.arange(len(bred)), counts) if is_level else np.arange(sum(counts))
        )
        self._space, self._slack = space, slack

    def _vectors(self, rows: Any) -> Any:
        entries = self._unknowns.split(rows[:, self._places])
        columns = []
        for (symbol, genes), exponent in zip(entries.items(), rows.T, strict=False):
            scale = np.exp(1.5 * exponent).reshape(-1, *[1] * (genes.ndim - 1))
            values = _as_declared(symbol.declaration, genes, scale)
            columns.append(values.reshape(len(rows), values[0, ...].size))
        return np.hstack(columns)

    def failure(self, reach: float, seed: int) -> Values | None:
        width = 1 + self._places.max(initial=len(self._unknowns.shapes))
        best = differential_evolution(
            lambda genes: costs(self._space, self._slack, self._unknowns, self._vectors(genes.T)),
            [(-reach, reach)] * width,
            init=np.random.default_rng(seed).uniform(-reach, reach, (_POPULATION, width)),
            rng=seed,
            maxiter=_GENERATIONS,
            strategy="currenttobest1bin",
            recombination=0.9,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
        )
        return self._unknowns.split(self._vectors(best.x[None])[0]) if best.fun < -_NOISE else None
