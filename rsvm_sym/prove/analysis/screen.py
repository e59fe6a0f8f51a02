"""Trying a formula on random numbers, which spares z3 most of the questions that have no proof."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.polynomials import FIXED, FORMULAS, Indeterminate, Polynomial, Slot

_SMALL = (0, 1, -1, 1, -1, 2, -2, 0.5, -0.5)
_OPAQUE = ("sum", "largest", "norm", "support", "apply", "forall", "predicate")


class TrialPoints:
    """Values for each atom. Those of a sum know nothing of its terms."""

    count = 400

    def __init__(self, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._values: dict[Indeterminate, Any] = {}

    def of(self, polynomial: Polynomial) -> Any:
        total = np.zeros(self.count)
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
                [*map(float, sorted(atom.known.values or (1, 2, 5)))], self.count
            )
        drawn = self._random.normal(size=self.count) * np.exp(self._random.normal(size=self.count))
        return abs(drawn) if atom.known.is_nonneg else drawn


class SmallInstances(TrialPoints):
    """Every axis has this size, and sums are worked out. Most numbers are small and often equal."""

    count = 4000

    def __init__(self, algebra: Algebra, size: int, seed: int) -> None:
        super().__init__(seed)
        self._algebra, self._size = algebra, size
        self._places: dict[Slot, Slot] = {}
        # The instances at which each atom so far has the sign that is known of it.
        self.is_possible = np.ones(self.count, bool)

    def meeting(self, premise: Polynomial) -> Any:
        """Where a formula holds, or where any other polynomial is at least 0 at all indices."""
        if premise.constant is not None or (premise.atom and premise.atom.kind in FORMULAS):
            return self.at_some_indices(premise) == 1
        free = sorted((s for s in premise.slots if s.is_index and s.level != FIXED), key=repr)
        places = itertools.product(
            *([Slot(FIXED, k, s.type) for k in range(self._size)] for s in free)
        )
        each = (self._algebra.renamed(premise, dict(zip(free, at, strict=True))) for at in places)
        return np.min([*map(self.of, each)], axis=0) >= 0

    def at_some_indices(self, polynomial: Polynomial) -> Any:
        """Its values, with a position for each index that is free."""
        free = sorted((slot for slot in polynomial.slots if slot.is_index), key=repr)
        for slot in (slot for slot in free if slot.level != FIXED):
            self._places.setdefault(slot, Slot(FIXED, len(self._places) % self._size, slot.type))
        return self.of(self._algebra.renamed(polynomial, self._places))

    def _instances(self, binder: Indeterminate, part: int = 0) -> Any:
        places = ([Slot(FIXED, k, s.type) for k in range(self._size)] for s in binder.bound)
        terms = (self._algebra.instance(binder, at, part) for at in itertools.product(*places))
        return np.array([*map(self.of, terms)])

    def _new(self, atom: Indeterminate) -> Any:
        value = self._worked_out(atom)
        self.is_possible &= ~(value < 0) if atom.known.is_nonneg else True
        self.is_possible &= value != 0 if atom.known.is_nonzero else True
        return value

    def _worked_out(self, atom: Indeterminate) -> Any:
        match atom.kind:
            case "size" | "position" | "predicate":
                at = atom.positions[0].name if atom.kind == "position" else 1
                return np.full(self.count, self._size if atom.kind == "size" else at)
            case "sum":
                return self._instances(atom).sum(axis=0)
            case "forall":
                is_of_indices = all(slot.is_index for slot in atom.bound)
                return self._instances(atom).min(axis=0) if is_of_indices else np.ones(self.count)
            case "largest":
                guards = self._instances(atom, 1) == 1
                top = np.where(guards, self._instances(atom), -np.inf).max(axis=0)
                return np.where(guards.any(axis=0), top, 0)
            case "norm":
                sizes, reciprocal = abs(self._instances(atom)), self.of(atom.args[1])
                whole = (sizes ** (1 / reciprocal)).sum(axis=0) ** reciprocal
                return np.where(reciprocal == 0, sizes.max(axis=0), whole)
        value = super()._new(atom)
        if atom.known.values or atom.kind in _RULES:
            return value
        small = self._random.choice(_SMALL[atom.known.is_nonzero :], self.count)
        small = abs(small) if atom.known.is_nonneg else small
        # Wide scales tell a weight from the same weight times a parameter.
        return np.where(np.arange(self.count) % 3, small, value * abs(value) + np.sign(value) / 50)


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
