"""The optima of a problem at a point: a central one and extreme ones, each with its error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rsvm_sym.check.balls import RATIONALS, Ball
from rsvm_sym.check.conic_forms import ConicForm, conic_form
from rsvm_sym.check.faces import Optimum, polished
from rsvm_sym.check.findings import Inconclusive, Outside
from rsvm_sym.check.local_search import local_multipliers, local_optima
from rsvm_sym.check.model import Model
from rsvm_sym.check.point import MAYBE, NO, YES, Point
from rsvm_sym.check.settling import Values, nearest_fractions
from rsvm_sym.check.values import Cost, certified_cost, plain, require_agreement
from rsvm_sym.errors import CertificateError, SolverError
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.solve.conic import ConicProgram
from rsvm_sym.solve.exact.certificate import Certificate
from rsvm_sym.solve.exact.checker import Checker
from rsvm_sym.solve.exact.search import NoOptimumError, certify
from rsvm_sym.solve.instance import Instance
from rsvm_sym.solve.interior_point import solve_conic
from rsvm_sym.solve.solving import conic_program

# Errors are relative to 1 + the largest entry of a variable or multiplier.
_POLISHED, _UNPOLISHED, _LOCAL, _USELESS = 1e-10, 1e-7, 1e-5, 2e-3
_RIGOROUS_FACTOR = 100
_DISTINCT = 1e-6
_WIDEST_RANGE = 1e6
_LARGE, _HUGE = 1e3, 1e5
_UNSTEADY = "the optimum, or its multipliers, may not exist"


@dataclass(frozen=True)
class Candidate:
    """One optimum, and what is known of the others. `differences` shows two that differ."""

    balls: Mapping[Symbol, Ball]
    kinds: tuple[str, ...] = ()
    uniqueness: Mapping[UniqueOptimum, int] = field(default_factory=dict)
    differences: Mapping[str, Any] = field(default_factory=dict)


def optima(
    model: Model,
    point: Point,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    extreme: bool,
) -> list[Candidate]:
    """Optima that differ in the `read` symbols. Raises `Outside` if there is none."""
    if model.obstacle:
        return [_local(model, point, read, asked)]
    exact: list[Candidate] = []
    if point.rigorous and (instance := model.exact(point)) is not None:
        with suppress(CertificateError):
            exact, is_complete = _exact_optima(model, point, instance, read, asked)
            if is_complete:
                return exact
    try:
        return exact + _approximate(model, point, read, asked, extreme)
    except (Inconclusive, SolverError):
        if exact:
            return exact
        raise


def _approximate(
    model: Model,
    point: Point,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    extreme: bool,
) -> list[Candidate]:
    noise = model.noise(point)
    found = Solved(conic_form(model.program, model.floats(point), by_cvxpy=point.by_cvxpy))
    errors = {s: error + 100 * noise for s, error in found.errors.items()}
    is_steady = not point.rigorous or noise == 0
    if point.rigorous:
        if _range_of(found.form.conic) > _WIDEST_RANGE:
            raise Inconclusive("the problem is too badly scaled to trust a solver's optimum")
        errors = {s: _RIGOROUS_FACTOR * error + noise for s, error in found.errors.items()}
    if not is_steady:
        # Where the data are not exact, the optimum must stay put as they move within their errors.
        jolt = np.random.default_rng(0)
        for _ in range(2):
            other = Solved(conic_form(model.program, model.floats(point, jolt), by_cvxpy=False))
            errors = {
                s: e + 10 * _distance(found.centre, other.centre, [s]) for s, e in errors.items()
            }
    if not all(
        errors[s] <= _USELESS * (10 if point.rigorous else 1)
        for s in (*read, *model.stated.variables)
    ):
        raise Inconclusive(_UNSTEADY)
    extremes = found.extremes(read, 2 if point.rigorous else 1) if is_steady and extreme else ()
    uniqueness = {u: found.uniqueness(_named(model, u), noise) for u in asked}
    differences: dict[str, Any] = {}
    for question in (u for u in asked if uniqueness[u] == NO):
        symbols = _named(model, question)
        others = [found.form.read(*pair) for pair in found.extremes(symbols, 1)]
        differences = _differences([found.centre, *others], symbols, 1e-4)
        if point.rigorous and not (is_steady and differences):
            uniqueness[question] = MAYBE
    candidates: list[Candidate] = []
    for values in (found.centre, *(found.form.read(*pair) for pair in extremes)):
        balls = {s: _ball(point, values[s], errors[s]) for s in values}
        candidates.append(
            Candidate(balls, _kinds(model, values, bool(candidates)), uniqueness, differences)
        )
    return candidates


def _range_of(conic: ConicProgram) -> float:
    """The ratio of the largest coefficient to the smallest. A solver overlooks tiny ones."""
    sizes = abs(np.concatenate([conic.P.ravel(), conic.q, conic.A.ravel(), conic.b, [1.0]]))
    return float(sizes.max() / sizes[sizes > 0].min())


def _ball(point: Point, value: Any, error: float) -> Ball:
    return point.numbers.ball(value, float(error * (1 + abs(value).max())))


def _named(model: Model, question: UniqueOptimum) -> list[Symbol]:
    return [s for s in model.stated.optimum if s.name in question.names]


def _distance(first: Values, second: Values, symbols: Sequence[Symbol]) -> Any:
    return max(
        (np.max(abs(first[s] - second[s])) / (1 + np.max(abs(first[s]))) for s in symbols),
        default=0,
    )


def _differences(
    found: Sequence[Values], symbols: Sequence[Symbol], least: float
) -> dict[str, Any]:
    for first, second in ((a, b) for a in reversed(found) for b in reversed(found)):
        if _distance(first, second, symbols) > least:
            pairs = (("one", first), ("another", second))
            return {f"{label} optimal {s.name}": plain(v[s]) for label, v in pairs for s in symbols}
    return {}


def _kinds(model: Model, values: Values, is_extreme: bool) -> tuple[str, ...]:
    vectors = [v for v in model.stated.variables if v.shape]
    zeros = [f"{v.name} = 0 at the optimum" for v in vectors if abs(values[v]).max() < 1e-7]
    return (*zeros, "extreme optima") if is_extreme else tuple(zeros)


@lru_cache(maxsize=512)
def _heading(size: int, number: int) -> Any:
    return np.random.default_rng(number).normal(size=size)


class Solved:
    """A conic program's optimum. `errors` estimates how far off each symbol's value is."""

    def __init__(self, form: ConicForm) -> None:
        self.form = form
        self.face: Optimum | None = None
        self.centre: Values = {}
        for accurate in (False, True):
            answer = solve_conic(form.conic, accurate=accurate)
            if answer.status != "optimal":
                raise SolverError("the status changes with the tolerance") if accurate else Outside
            x, z = np.array(answer.raw.x), np.array(answer.raw.z)
            face = polished(form.conic, x, z)
            rough, self.centre = self.centre, form.read(*((face.x, face.z) if face else (x, z)))
            # On the way to an infimum that is not attained, or to a multiplier that does not
            # exist, the residuals get as small as at an optimum, but the numbers keep growing.
            sizes = {s: abs(value).max() for s, value in self.centre.items()}
            drifts = {s: _distance(rough, self.centre, [s]) for s in rough}
            if accurate:
                is_steady = all(d < (0.01 if sizes[s] < _HUGE else 0) for s, d in drifts.items())
            else:
                is_steady = max(abs(x).max(), abs(z).max(initial=0)) < _LARGE
            if face and is_steady:
                self.face, self.errors = face, dict.fromkeys(self.centre, _POLISHED)
                return
        floor = _UNPOLISHED + answer.accuracy**0.5
        self.errors = {s: floor + drift for s, drift in drifts.items()}
        self.errors |= {s: 1.0 for s, size in sizes.items() if size > _LARGE}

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
        return any(abs(moved[s] - self.centre[s]).max() > _DISTINCT for s in symbols)

    def _sides(self, symbols: Sequence[Symbol]) -> Iterator[bool]:
        """False if a symbol is read from x, and True if one is read from z."""
        assert self.face is not None
        moved = self.form.read(self.face.x + 1, self.face.z) if symbols else {}
        yield from sorted({np.array_equal(moved[s], self.centre[s]) for s in symbols})

    def extremes(
        self, symbols: Sequence[Symbol], headings: int, *, vertices: bool = False
    ) -> list[tuple[Any, Any]]:
        """Pairs (x, z) at opposite ends of the optimal faces, if the symbols vary over them.

        With `vertices`, x and z both move even if only one matters: a vertex is rational.
        """
        if self.face is None:
            return []
        face, found = self.face, []
        bases = {dual: self._dual if dual else self._primal for dual in self._sides(symbols)}
        bases = {dual: b for dual, b in bases.items() if self._moves(b, symbols, dual=dual)}
        if bases and vertices:
            bases = {False: self._primal, True: self._dual}
        for number in range(2 * headings if bases else 0):
            pair = [face.x, face.z]
            for dual, basis in bases.items():
                sign = (-1) ** (number + dual * (number // 2))
                pair[dual] = face.extreme(
                    basis, sign * _heading(len(basis), number // 2), dual=dual
                )
            if Optimum(face.program, face.layout, *pair).is_in_cones(1e-8):
                found.append((pair[0], pair[1]))
        return found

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


def _exact_optima(
    model: Model,
    point: Point,
    instance: Instance,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
) -> tuple[list[Candidate], bool]:
    """Rational optima and multipliers, each pair shown optimal by a duality gap of exactly 0.

    Also whether they stand for all the extreme ones that floats found.
    """
    conic, _, reader = conic_program(model.program, instance)
    try:
        certificate = certify(conic)
    except NoOptimumError:
        raise Outside from None
    named = [s for question in asked for s in _named(model, question)]
    solved, guesses = None, []
    with suppress(SolverError, Outside):
        P, q, A, b = (np.asarray(a, dtype=float) for a in (conic.P, conic.q, conic.A, conic.b))
        solved = Solved(ConicForm(ConicProgram(P, q, 0.0, A, b, conic.cones), reader))
        guesses = solved.extremes([*read, *named], 2, vertices=True)
        guesses += [(solved.face.x, solved.face.z)] if solved.face and not guesses else []
    own = tuple(np.array(v, dtype=object) for v in (certificate.primal, certificate.dual))
    pairs = [pair for guess in guesses if (pair := _rationalised(certificate, guess))]
    # A polyhedron's vertices are rational, so a guess that is not only seemed optimal.
    is_polyhedral = all(cone.kind in ("zero", "nonneg") for cone in conic.cones)
    is_complete = is_polyhedral or len(guesses) < 2 or len(pairs) == len(guesses)
    if len(pairs) > 1:
        pairs.append(((pairs[0][0] + pairs[1][0]) / 2, (pairs[0][1] + pairs[1][1]) / 2))
    found: list[Values] = []
    for values in (reader(*pair) for pair in pairs + ([] if certificate.gap else [own])):
        if all(_distance(values, other, [*read, *named]) for other in found):
            found.append(values)
    if found and point.by_cvxpy:
        require_agreement(model, point, Cost(certificate.upper, exact=True))
    uniqueness: dict[UniqueOptimum, int] = {}
    differences: dict[str, Any] = {}
    for question in asked:
        symbols = _named(model, question)
        shown = _differences(found, symbols, 0)
        is_unique = solved is not None and solved.uniqueness(symbols, 0.0) == YES
        uniqueness[question] = NO if shown else YES if is_unique else MAYBE
        differences = shown or differences
    candidates = [
        Candidate({s: RATIONALS.ball(v) for s, v in values.items()}, (), uniqueness, differences)
        for values in found
    ]
    return candidates, is_complete and bool(candidates)


def _rationalised(certificate: Certificate, guess: Any) -> tuple[Any, Any] | None:
    """The guess in fractions, if that is exactly optimal."""
    checker, curved = Checker(certificate.program), certificate.program.curved()
    for denominator in (10**3, 10**6):
        x, z = (nearest_fractions(part, denominator) for part in guess)
        with suppress(CertificateError):
            if checker.upper_bound(list(x)) == checker.lower_bound(list(z), [x[j] for j in curved]):
                return x, z
    return None


def _local(
    model: Model, point: Point, read: Sequence[Symbol], asked: Sequence[UniqueOptimum]
) -> Candidate:
    found = local_optima(model, point, 3, {})
    if not found:
        raise Inconclusive("local search found no feasible point")
    values = found[0].values
    if not set(read) <= set(values):
        values = values | local_multipliers(model, point, values)
    if not set(read) <= set(values):
        raise Inconclusive(_UNSTEADY)
    balls = {s: _ball(point, np.asarray(value), _LOCAL) for s, value in values.items()}
    return Candidate(balls, ("local optima",), dict.fromkeys(asked, MAYBE))


def certified_optimum(model: Model, point: Point) -> tuple[Candidate, float]:
    """Exactly feasible variables and multipliers, and their relative duality gap."""
    cost = certified_cost(model, point)
    assert cost.best is not None
    gap = float(2 * cost.error / (1 + abs(cost.value)))
    # The radius only lets a choice between cases see the ties of the true optimum.
    error = Fraction(1, 10**8) if gap else 0
    return Candidate({s: RATIONALS.ball(v, error) for s, v in cost.best.items()}), gap
