"""A conic program's optimum, and the walks from it to its other optima."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.errors import SolverError
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.least_squares import Values
from rsvm_sym.numbers.point import MAYBE, NO, YES
from rsvm_sym.numbers.undecided import Outside
from rsvm_sym.solve.cones import is_polyhedral
from rsvm_sym.solve.interior_point import solve_conic
from rsvm_sym.solve.optimal_set.conic_form import ConicForm
from rsvm_sym.solve.optimal_set.curved_boundary import (
    beyond_the_optima,
    dual_program,
    rim_of_face,
    rim_of_level_set,
)
from rsvm_sym.solve.optimal_set.optimal_face import PolishedOptimum, polished

# Errors are relative to 1 + the largest entry of a variable or multiplier.
_POLISHED, _UNPOLISHED = 1e-10, 1e-7
# Equations that break more slowly than this may have a multiple root.
_LEAST_SHARPNESS = 1e-4
_DISTINCT = 1e-6
_LARGE, _HUGE = 1e3, 1e5
_FAR = 1e6
# A level set is wider than the optimal set by about a root of its height.
_WIDER_THAN_A_POINT = 2e-2


class Depth(IntEnum):
    """How much of an optimal set is visited. Each depth includes those before it.

    WIDE adds far, curved and inner parts. THOROUGH adds more of each, for a lone instance.
    """

    CENTRE = 0
    ENDS = 1
    WIDE = 2
    THOROUGH = 3

    def headings(self, rigorous: bool) -> int:
        return 6 if self == Depth.THOROUGH else 2 if rigorous else 1


class Extremes(NamedTuple):
    """Pairs (x, z): at opposite `ends` of the optimal faces, and `far` along or on their rims."""

    ends: list[tuple[Any, Any]]
    far: list[tuple[Any, Any]]


def largest_entry(array: Any) -> Any:
    return np.max(np.abs(array), initial=0)


def distance(first: Values, second: Values, symbols: Sequence[Symbol]) -> Any:
    return max(
        (largest_entry(first[s] - second[s]) / (1 + largest_entry(first[s])) for s in symbols),
        default=0,
    )


@lru_cache(maxsize=512)
def _heading(size: int, number: int) -> Any:
    return np.random.default_rng(number).normal(size=size)


class Solved:
    """A conic program's optimum. `errors` estimates how far off each symbol's value is.

    No such estimate bounds the error of the symbols in `flat`, but their `spread` does.
    """

    def __init__(self, form: ConicForm) -> None:
        self.form = form
        self.face: PolishedOptimum | None = None
        self.centre: Values = {}
        sharp: dict[Symbol, float] = {}
        for accurate in (False, True):
            answer = solve_conic(form.conic, accurate=accurate)
            if answer.status != "optimal":
                raise SolverError("the status changes with the tolerance") if accurate else Outside
            x, z = np.array(answer.raw.x), np.array(answer.raw.z)
            self._pair, face = (x, z), polished(form.conic, x, z)
            rough, self.centre = self.centre, form.read(*((face.x, face.z) if face else (x, z)))
            # On the way to an infimum that is not attained, or to a multiplier that does not
            # exist, the residuals get as small as at an optimum, but the numbers keep growing.
            sizes = {s: largest_entry(value) for s, value in self.centre.items()}
            drifts = {s: distance(rough, self.centre, [s]) for s in rough}
            if accurate:
                is_steady = all(d < (0.01 if sizes[s] < _HUGE else 0) for s, d in drifts.items())
            else:
                is_steady = max(abs(x).max(), abs(z).max(initial=0)) < _LARGE
            if face and is_steady:
                self.face = face
                sharp = self._errors_if_sharp(face)
                if len(sharp) == len(self.centre):
                    self.errors, self.flat = sharp, set[Symbol]()
                    return
            else:
                self.face, sharp = None, {}
        floor = _UNPOLISHED + answer.accuracy**0.5
        self.errors = {s: floor + drift for s, drift in drifts.items()}
        self.errors |= {s: 1.0 for s, size in sizes.items() if size > _LARGE} | sharp
        self.flat = set() if is_polyhedral(form.conic.cones) else set(self.centre) - set(sharp)

    def _errors_if_sharp(self, face: PolishedOptimum) -> dict[Symbol, float]:
        """For the symbols that a simple root of the equations of optimality determines."""
        if not face.layout.curved:
            return dict.fromkeys(self.centre, _POLISHED)
        primal = face.sharpness(dual=False)
        rates = {False: primal, True: min(primal, face.sharpness(dual=True))}
        moved = self.form.read(face.x + 1, face.z)
        return {
            s: max(_POLISHED, face.miss / rate / (1 + largest_entry(value)))
            for s, value in self.centre.items()
            if (rate := rates[np.array_equal(moved[s], value)]) >= _LEAST_SHARPNESS
        }

    def spread(self, symbol: Symbol) -> float:
        """How far the symbol moves among nearly optimal points, which include every optimum.

        Unlike an estimate from derivatives, this holds however flat the optimum is.
        """
        conic, (x, z) = self.form.conic, self._pair
        slopes = self._slopes[symbol]
        if slopes[:, len(x) :].any():
            conic, x = dual_program(conic), np.concatenate([x, z])
        slopes, widest = slopes[:, : len(x)], 0.0
        for number in range(min(len(slopes), 2) if slopes.any() else 0):
            aim = _heading(len(slopes), number) @ slopes
            for sign in (1, -1):
                rim = beyond_the_optima(conic, x, sign * aim / abs(aim).max())
                widest = max(widest, math.inf if rim is None else abs(slopes @ (rim - x)).max())
        return float(widest / (1 + largest_entry(self.centre[symbol])))

    @cached_property
    def _slopes(self) -> dict[Symbol, Any]:
        """The matrix that gives each symbol's entries from x and z."""
        x, z = self._pair
        units = np.eye(len(x) + len(z) + 1)[:, 1:]
        origin, *moved = (self.form.read(unit[: len(x)], unit[len(x) :]) for unit in units)
        return {s: np.array([np.ravel(m[s] - origin[s]) for m in moved]).T for s in origin}

    @cached_property
    def _primal(self) -> Any:
        return self.face and self.face.directions(dual=False)

    @cached_property
    def _dual(self) -> Any:
        return self.face and self.face.directions(dual=True)

    def _moves(self, basis: Any, symbols: Sequence[Symbol], *, dual: bool) -> bool:
        assert self.face is not None
        if not basis.shape[1]:
            return False
        x, z, step = self.face.x, self.face.z, basis @ _heading(basis.shape[1], 0)
        moved = self.form.read(x, z + step) if dual else self.form.read(x + step, z)
        return any(largest_entry(moved[s] - self.centre[s]) > _DISTINCT for s in symbols)

    def _sides(self, symbols: Sequence[Symbol]) -> Iterator[bool]:
        """False if a symbol is read from x, and True if one is read from z."""
        assert self.face is not None
        moved = self.form.read(self.face.x + 1, self.face.z) if symbols else {}
        yield from sorted({np.array_equal(moved[s], self.centre[s]) for s in symbols})

    def extremes(
        self,
        symbols: Sequence[Symbol],
        headings: int,
        *,
        vertices: bool = False,
        wide: bool = False,
    ) -> Extremes:
        """Other optima, if the symbols vary over them. Only `wide` looks for far ones.

        With `vertices`, x and z both move even if only one matters: a vertex is rational.
        """
        found = Extremes([], [])
        if self.face is None:
            return found
        face = self.face
        bases = {dual: self._dual if dual else self._primal for dual in self._sides(symbols)}
        bases = {dual: b for dual, b in bases.items() if self._moves(b, symbols, dual=dual)}
        if wide and False in bases and face.layout.curved:
            rims = (rim_of_face(face, self._primal, aim) for aim in self._aims(symbols, headings))
            found.far.extend((x, face.z) for x in rims if x is not None)
        if bases and vertices:
            bases = {False: self._primal, True: self._dual}
        for number in range(2 * headings if bases else 0):
            pair, is_open = self._walk(bases, number, 0.0)
            if PolishedOptimum(face.program, face.layout, *pair).is_in_cones(1e-8):
                found.ends.append(pair)
            if wide and is_open:
                pair = self._walk(bases, number, _FAR)[0]
                is_new = distance(self.centre, self.form.read(*pair), symbols) > 2
                if is_new and face.shares_its_value_with(*pair):
                    found.far.append(pair)
        return found

    def _walk(self, bases: dict[bool, Any], number: int, reach: float) -> tuple[Any, bool]:
        assert self.face is not None
        pair, is_open = [self.face.x, self.face.z], False
        for dual, basis in bases.items():
            heading = (-1) ** (number + dual * (number // 2)) * _heading(len(basis), number // 2)
            pair[dual], is_endless = self.face.extreme(basis, heading, dual=dual, reach=reach)
            is_open = is_open or is_endless
        return tuple(pair), is_open

    def level_rims(self, symbols: Sequence[Symbol], headings: int) -> list[Values]:
        """Nearly optimal points well away from the centre. They need no polished optimum."""
        x, z = self._pair
        rims = (rim_of_level_set(self.form.conic, x, aim) for aim in self._aims(symbols, headings))
        found = (self.form.read(rim, z) for rim in rims if rim is not None)
        return [v for v in found if distance(self.centre, v, symbols) > _WIDER_THAN_A_POINT]

    def _aims(self, symbols: Sequence[Symbol], headings: int) -> Iterator[Any]:
        """Opposite directions in x that move only the symbols, and none of the lowering's own."""
        x, z = self._pair
        numbered = self.form.read(np.arange(1.0, len(x) + 1), 0 * z)
        places = np.array([place for s in symbols for place in np.ravel(numbered[s])]).round()
        columns = places[(places >= 1) & (places <= len(x))].astype(int) - 1
        for number in range(min(headings, len(columns))):
            aim = np.zeros(len(x))
            aim[columns] = _heading(len(columns), number)
            yield from (aim, -aim)

    def uniqueness(self, symbols: Sequence[Symbol], noise: float) -> int:
        """By a rank test. With noisy data, a constraint with a tiny multiplier is not relied on."""
        if self.face is None or noise > 1e-7:
            return MAYBE
        for dual in self._sides(symbols):
            if self._moves(self._dual if dual else self._primal, symbols, dual=dual):
                return NO
        if noise > 1e-13:
            wider = self.face.directions(dual=False, weakest=1e3 * noise)
            return MAYBE if self._moves(wider, symbols, dual=False) else YES
        return YES
