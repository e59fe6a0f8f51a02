"""Trying a formula on random numbers, which spares z3 most of the questions that have no proof."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial

_SAMPLES = 400
_OPAQUE = ("sum", "largest", "norm", "support", "apply", "forall", "predicate")


class TrialPoints:
    """Values for each atom. Those of a sum know nothing of its terms."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self._values: dict[Indeterminate, Any] = {}

    def of(self, polynomial: Polynomial) -> Any:
        total = np.zeros(_SAMPLES)
        for monomial, coefficient in polynomial.terms:
            powers = (
                np.where(self._atom(a) == 0, 0, self._atom(a) ** float(e)) for a, e in monomial
            )
            total = total + math.prod(powers, start=float(coefficient))
        return total

    def _atom(self, atom: Indeterminate) -> Any:
        if atom not in self._values:
            self._values[atom] = 1.0 * self._new(atom)
        return self._values[atom]

    def _new(self, atom: Indeterminate) -> Any:
        args = [] if atom.kind in _OPAQUE else [*map(self.of, atom.args)]
        if args:
            return _RULES[atom.kind](*args)
        if atom.known.values or atom.kind == "size":
            return self._random.choice(
                [*map(float, sorted(atom.known.values or (1, 2, 5)))], _SAMPLES
            )
        drawn = self._random.normal(size=_SAMPLES) * np.exp(self._random.normal(size=_SAMPLES))
        return abs(drawn) if atom.known.is_nonneg else drawn


_RULES: dict[str, Any] = {
    "group": lambda t: t,
    "abs": abs,
    "max": lambda *terms: np.max(terms, axis=0),
    "exp": np.exp,
    "log": lambda t: np.log(abs(t)),
    "raise": lambda t, power: abs(t) ** power,
    "if": np.where,
    "not": lambda holds: 1 - holds,
    "and": lambda *parts: np.min(parts, axis=0),
    "nonneg": lambda t: ~(t < -1e-6),
    "zero": lambda t: ~(abs(t) > 1e-6),
}


def seems_false(goal: Polynomial, facts: Iterable[Polynomial]) -> bool:
    """Whether the goal fails on some samples that meet the facts."""
    samples = TrialPoints()
    with np.errstate(all="ignore"):
        fails = samples.of(goal) == 0
        for fact in facts:
            fails &= samples.of(fact) == 1
    return bool(fails.sum() > 1)
