"""A gradient, against difference quotients of its function from both sides."""

from __future__ import annotations

from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from rsvm_sym.check.findings import WrongDerivation
from rsvm_sym.language.atoms import Application, atoms_in_floats
from rsvm_sym.language.conditions import all_of
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Gradient, distinct
from rsvm_sym.language.symbols import sizes_in, symbol
from rsvm_sym.numbers.balls import Ball
from rsvm_sym.numbers.elementary import lowered, needs
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import YES, Point

_MOST_ENTRIES = 100
# Relative steps. A quotient counts only where the two give nearly the same.
_FLOAT_STEPS = (Fraction(1, 10**5), Fraction(1, 10**7))
_EXACT_STEPS = (Fraction(1, 10**24), Fraction(1, 10**36))
_TOLERANCE = 1e-4


class GradientAudit:
    def __init__(self, gradient: Gradient) -> None:
        self._gradient = gradient
        self._function, self._formula = lowered(gradient.function), lowered(gradient.formula)
        self._root, positions = root_and_positions(gradient.at)
        cases = self._function.free_indices
        self._table = symbol("_quotients", (*(i.size for i in cases), *self._root.shape), "data")
        self._quotient = self._table[(*cases, *positions)]
        self._defined = all_of(*needs(gradient.formula, gradient.function, gradient.at))
        nodes = (self._function, self._formula, self._defined, gradient.at)
        self.symbols = distinct(s for node in nodes for s in node.symbols)
        self.sizes = sizes_in(*nodes)
        self._indices = distinct(i for node in nodes for i in node.free_indices)
        atoms = {part.atom for part in gradient.function.walk() if isinstance(part, Application)}
        self._own_atoms = sorted(atom.name for atom in atoms if not atom.is_built_in)
        self._is_in_floats = bool(atoms_in_floats(self._function))

    def at(self, instance: Instance, random: Random) -> None:
        if not 0 < instance.values[self._root].size <= _MOST_ENTRIES:
            return
        if not self._disagrees(Point.of(instance, rigorous=False), _FLOAT_STEPS):
            return
        # Floats cannot tell a wrong formula from a kink that is close by. Rationals can.
        if self._is_in_floats or self._disagrees(Point.of(instance, rigorous=True), _EXACT_STEPS):
            function, at, *_ = self._gradient
            raise WrongDerivation(
                f"the gradient of {function} in {at} disagrees with difference quotients",
                self._own_atoms,
            )

    def _disagrees(self, point: Point, steps: tuple[Fraction, Fraction]) -> bool:
        rank = len(self._quotient.shape)
        is_defined = point.over(self._defined, self._indices, rank) == YES
        formula = point.over(self._formula, self._indices, rank)
        for side in (1, -1):
            rough, fine = (self._quotients(point, side * step) for step in steps)
            doubt = abs(rough.centre - fine.centre) + fine.radius + rough.radius + formula.radius
            miss = abs(fine.centre - formula.centre)
            slack = point.numbers.number(_TOLERANCE) * (1 + abs(formula.centre))
            # Beside a pole, even the shorter step is too long.
            has_settled = 100 * abs(rough.centre - fine.centre) <= 1 + abs(fine.centre)
            if np.any(is_defined & has_settled & (miss > 20 * doubt + slack)):
                return True
        return False

    def _quotients(self, point: Point, step: Fraction) -> Ball:
        """The quotient in each entry that the gradient has, with a step relative to that entry."""
        here, numbers = point[self._root], point.numbers
        shape, flat = here.centre.shape[1:], here.centre.reshape(-1)
        lengths = (abs(flat) + numbers.number(Fraction(1, 100))) * numbers.number(step)
        moved = (flat + lengths * np.eye(len(flat), dtype=int)).reshape(-1, *shape)
        there = point.updated({self._root: Ball(moved, here.radius + 0 * moved)})
        rise = there[self._function] - point[self._function]

        def tabled(array: Any, runs: Any) -> Any:
            rows = np.broadcast_to(array, (len(flat), *array.shape[1:]))
            return (np.moveaxis(rows, 0, -1) / runs).reshape(1, *array.shape[1:], *shape)

        table = Ball(tabled(rise.centre, lengths), tabled(rise.radius, abs(lengths)))
        if self._root.declaration.is_symmetric:
            table = table.map(lambda array: (array + array.swapaxes(-1, -2)) / 2)
        at = point.updated({self._table: table})
        return at.over(self._quotient, self._indices, len(self._quotient.shape))
