"""The optima of a problem at a point: a central one and extreme ones, each with its error."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from rsvm_sym.check.problems.local_optima import local_multipliers, local_optima
from rsvm_sym.check.problems.optimal_value import Cost, certified_cost, plain, require_agreement
from rsvm_sym.check.problems.stability import UNSTABLE
from rsvm_sym.check.problems.tested_problem import TestedProblem
from rsvm_sym.errors import CertificateError, SolverError
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.signs import bounds
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import RATIONALS, Ball
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.least_squares import Values, nearest_fractions, roundings
from rsvm_sym.numbers.point import MAYBE, NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.solve.cones import is_polyhedral
from rsvm_sym.solve.conic import ConicProgram
from rsvm_sym.solve.dispatch import conic_program
from rsvm_sym.solve.exact.certificate import Certificate
from rsvm_sym.solve.exact.checker import Checker
from rsvm_sym.solve.exact.search import NoOptimumError, certify
from rsvm_sym.solve.optimal_set.conic_form import ConicForm, conic_form
from rsvm_sym.solve.optimal_set.other_optima import Depth, Solved, distance, largest_entry
from rsvm_sym.solve.slater import Slater

# Errors are relative to 1 + the largest entry of a variable or multiplier.
_FAR_OUT, _LOCAL, _USELESS = 1e-8, 1e-5, 2e-3
_RIGOROUS_FACTOR, _SPREAD_FACTOR = 100, 3
_WIDEST_RANGE = 1e6
# Where a segment between two optima is visited. A short visit takes only the first two.
_SHARES = (
    Fraction(1, 3),
    *dict.fromkeys(Fraction(k, n) for n in (2, 4, 10) for k in range(1, n)),
    Fraction(2, 3),
)
# A level set overshoots the optimal set, so its rim is drawn in by these factors.
_DRAWN_IN = (0.97, 1.0, 0.9, 0.5)
FAR = "optima far from the solver's"
_ON_AN_EDGE = "the optimum may lie where the problem is undefined"
_UNSTEADY = "the optimum, or its multipliers, may not exist"


@dataclass(frozen=True)
class Candidate:
    """One optimum, and what is known of the others. `differences` shows two that differ.

    `is_alone` is false if the screen did not show that all optima agree in what is read.
    """

    balls: Mapping[Symbol, Ball]
    kinds: tuple[str, ...] = ()
    uniqueness: Mapping[UniqueOptimum, int] = field(default_factory=dict)
    differences: Mapping[str, Any] = field(default_factory=dict)
    is_alone: bool = True


def optima(
    model: TestedProblem,
    point: Point,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    depth: Depth,
    encloses: bool = False,
) -> list[Candidate]:
    """Optima that differ in the `read` symbols. Raises `Outside` if there is none.

    The error of a flat optimum is only estimated, unless the point is rigorous or it `encloses`.
    """
    if model.obstacle:
        return [_local(model, point, read, asked)]
    found = _over_the_closure(model, point, read, asked, depth, encloses or point.rigorous)
    inside = [model.at(point, c.balls).decides(*model.open_domain) for c in found]
    if YES not in inside:
        raise Inconclusive(_ON_AN_EDGE) if MAYBE in inside or point.rigorous else Outside
    return [candidate for candidate, truth in zip(found, inside, strict=True) if truth == YES]


def _over_the_closure(
    model: TestedProblem,
    point: Point,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    depth: Depth,
    encloses: bool,
) -> list[Candidate]:
    exact: list[Candidate] = []
    if point.rigorous and (instance := model.exact(point)) is not None:
        with suppress(CertificateError):
            exact, is_complete = _exact_optima(model, point, instance, read, asked, depth)
            if is_complete:
                return exact
    try:
        return exact + _approximate(model, point, read, asked, depth, encloses)
    except (Inconclusive, SolverError):
        if exact:
            return exact
        raise


def _approximate(
    model: TestedProblem,
    point: Point,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    depth: Depth,
    encloses: bool,
) -> list[Candidate]:
    noise = model.noise(point)
    found = Solved(conic_form(model.program, model.floats(point), by_cvxpy=point.by_cvxpy))
    errors = {s: error + 100 * noise for s, error in found.errors.items()}
    is_steady = not point.rigorous or noise == 0
    if point.rigorous:
        if _range_of(found.form.conic) > _WIDEST_RANGE:
            raise Inconclusive("the problem is too badly scaled to trust a solver's optimum")
        if not Slater(found.form.conic, noise).holds():
            raise Inconclusive(UNSTABLE)
        errors = {s: _RIGOROUS_FACTOR * error + noise for s, error in found.errors.items()}
    if not is_steady:
        # Where the data are not exact, the optimum must stay put as they move within their errors.
        jolt = np.random.default_rng(0)
        for _ in range(2):
            other = Solved(conic_form(model.program, model.floats(point, jolt), by_cvxpy=False))
            errors = {
                s: e + 10 * distance(found.centre, other.centre, [s]) for s, e in errors.items()
            }
    if not all(
        errors[s] <= _USELESS * (10 if point.rigorous else 1)
        for s in (*read, *model.stated.variables)
    ):
        raise Inconclusive(_UNSTEADY)
    for s in found.flat.intersection(read) if encloses else ():
        errors[s] += _SPREAD_FACTOR * found.spread(s)
        if not errors[s] < 1:
            raise Inconclusive("the optimum is too flat for a solver to place it")
    uniqueness = {u: found.uniqueness(_named(model, u), noise) for u in asked}
    differences: dict[str, Any] = {}
    for question in (u for u in asked if uniqueness[u] == NO):
        symbols = _named(model, question)
        others = [found.form.read(*pair) for pair in found.extremes(symbols, 1).ends]
        differences = _differences([found.centre, *others], symbols, 1e-4)
        if point.rigorous and not (is_steady and differences and found.flat.isdisjoint(symbols)):
            uniqueness[question] = MAYBE
    is_alone = depth == Depth.CENTRE or not read or found.uniqueness(read, noise) == YES
    candidates = []
    for values, kind in _visits(found, read, depth if is_steady else Depth.CENTRE, point.rigorous):
        least = _FAR_OUT * (_RIGOROUS_FACTOR if point.rigorous else 1) if FAR in kind else 0
        balls = {s: _ball(point, values[s], max(errors[s], least)) for s in values}
        kinds = (*_zeros(model, values), *kind)
        candidates.append(Candidate(balls, kinds, uniqueness, differences, is_alone))
    return candidates


def _visits(
    found: Solved, read: Sequence[Symbol], depth: Depth, rigorous: bool
) -> Iterator[tuple[Values, tuple[str, ...]]]:
    """Optima in floats, each with its kind. Only the screen gets those that are mere guesses."""
    yield found.centre, ()
    if depth == Depth.CENTRE:
        return
    headings, is_wide = depth.headings(rigorous), depth >= Depth.WIDE
    ends, far = found.extremes(read, headings, wide=is_wide)
    yield from ((found.form.read(*pair), ("extreme optima",)) for pair in ends)
    shares = _SHARES if depth == Depth.THOROUGH else _SHARES[: int(is_wide)]
    yield from (
        (found.form.read(*p), ("inner optima",)) for p in _between(ends, map(float, shares))
    )
    yield from ((found.form.read(*pair), (FAR,)) for pair in far)
    if is_wide and not rigorous and found.face is None:
        for rim in found.level_rims(read, headings):
            yield _drawn_in(found.centre, rim, _DRAWN_IN[0]), (FAR,)


def _between(ends: Sequence[tuple[Any, Any]], shares: Iterable[Any]) -> list[tuple[Any, Any]]:
    if len(ends) < 2:
        return []
    (x, z), (other_x, other_z) = ends[:2]
    return [(x + share * (other_x - x), z + share * (other_z - z)) for share in shares]


def _drawn_in(centre: Values, rim: Values, factor: float) -> Values:
    return {s: np.asarray(centre[s] + factor * (rim[s] - centre[s])) for s in centre}


def _range_of(conic: ConicProgram) -> float:
    """The ratio of the largest coefficient to the smallest. A solver overlooks tiny ones."""
    sizes = abs(np.concatenate([conic.P.ravel(), conic.q, conic.A.ravel(), conic.b, [1.0]]))
    return float(sizes.max() / sizes[sizes > 0].min())


def _ball(point: Point, value: Any, error: float) -> Ball:
    return point.numbers.ball(value, float(error * (1 + largest_entry(value))))


def _named(model: TestedProblem, question: UniqueOptimum) -> list[Symbol]:
    return [s for s in model.stated.optimum if s.name in question.names]


def _differences(
    found: Sequence[Values], symbols: Sequence[Symbol], least: float
) -> dict[str, Any]:
    """The two optima that are farthest apart, if that is more than `least`."""
    pairs = itertools.combinations(reversed(found), 2)
    farthest = max(pairs, key=lambda pair: distance(pair[0], pair[1], symbols), default=None)
    if farthest is None or not distance(*farthest, symbols) > least:
        return {}
    labelled = zip(("one", "another"), farthest, strict=True)
    return {f"{label} optimal {s.name}": plain(v[s]) for label, v in labelled for s in symbols}


def at_zero(variable: Symbol) -> str:
    """The kind of an instance at whose optimum a vector vanishes."""
    return f"{variable.name} = 0 at the optimum"


def _zeros(model: TestedProblem, values: Values) -> list[str]:
    vectors = [v for v in model.stated.variables if v.shape]
    return [at_zero(v) for v in vectors if largest_entry(values[v]) < 1e-7]


def _exact_optima(
    model: TestedProblem,
    point: Point,
    instance: Instance,
    read: Sequence[Symbol],
    asked: Sequence[UniqueOptimum],
    depth: Depth,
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
    wanted, headings, is_wide = [*read, *named], depth.headings(True), depth >= Depth.WIDE
    solved = None
    guesses: list[Any] = []
    far: list[Any] = []
    with suppress(SolverError, Outside):
        P, q, A, b = (np.asarray(a, dtype=float) for a in (conic.P, conic.q, conic.A, conic.b))
        solved = Solved(ConicForm(ConicProgram(P, q, 0.0, A, b, conic.cones), reader))
        guesses, far = solved.extremes(wanted, headings, vertices=True, wide=is_wide)
        guesses += [(solved.face.x, solved.face.z)] if solved.face and not guesses else []
    own = tuple(np.array(v, dtype=object) for v in (certificate.primal, certificate.dual))
    pairs = [pair for guess in guesses if (pair := _rationalised(certificate, guess))]
    far_pairs = [pair for guess in far if (pair := _rationalised(certificate, guess))]
    # A polyhedron's vertices are rational, so a guess that is not only seemed optimal.
    is_flat = is_polyhedral(conic.cones)
    is_complete = is_flat or len(guesses) < 2 or len(pairs) == len(guesses)
    is_complete = is_complete and len(far_pairs) == len(far)
    shares = _SHARES if depth == Depth.THOROUGH else _SHARES[int(not is_wide) : 2]
    pairs += _between(pairs, shares) + ([] if certificate.gap else [own])
    near, further = ([reader(*pair) for pair in group] for group in (pairs, far_pairs))
    if is_wide and solved and not is_flat and (depth == Depth.THOROUGH or not solved.face):
        priced = {} if certificate.gap else reader(*own)
        if set(wanted) <= {*priced, *model.certain.variables}:
            rims = solved.level_rims(wanted, headings)
            flat = _flat_optima(model, point, solved.centre, rims, certificate.lower)
            further += [priced | values for values in flat]
    if set(wanted) <= set(model.certain.variables):
        near[:0] = _suggested(model, point, certificate.lower)

    found: list[Values] = []
    kinds: list[tuple[str, ...]] = []
    for number, values in enumerate(near + further):
        if all(distance(values, other, wanted) for other in found):
            found.append(values)
            kinds.append(() if number < len(near) else (FAR,))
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
        Candidate({s: RATIONALS.ball(v) for s, v in values.items()}, kind, uniqueness, differences)
        for values, kind in zip(found, kinds, strict=True)
    ]
    return candidates, is_complete and bool(near)


def _suggested(model: TestedProblem, point: Point, least: Fraction) -> Iterator[Values]:
    """The optimum that the instance itself names, if it is feasible and meets a lower bound."""
    named = {v: point.balls[s] for v, s in model.stated.optimum.items() if s in point.balls}
    balls = {v: named[v] for v in model.certain.variables if v in named}
    if len(balls) == len(model.certain.variables):
        there = point.updated(balls)
        is_feasible = there.decides(*model.domain, *model.constraints.values()) == YES
        if is_feasible and _at_most(there[model.cost], least):
            yield {v: ball.fractions() for v, ball in balls.items()}


def _flat_optima(
    model: TestedProblem, point: Point, centre: Values, rims: Sequence[Values], least: Fraction
) -> Iterator[Values]:
    """Rational points near the rims that are feasible, and cost no more than a lower bound."""
    # At a flat minimum a certificate seldom closes its gap, but each term may be at its own bound.
    terms = model.cost.args if isinstance(model.cost, Plus) else (model.cost,)
    moving = [term for term in terms if any(s.role == "variable" for s in term.symbols)]
    for rim, factor in itertools.product(rims, _DRAWN_IN):
        guess = _drawn_in(centre, rim, factor)
        for values in roundings({v: guess[v] for v in model.certain.variables}):
            there = point.updated({v: RATIONALS.ball(value) for v, value in values.items()})
            if there.decides(*model.domain, *model.constraints.values()) == YES and (
                _at_most(there[model.cost], least)
                or all(_at_most(there[term], bounds(term).lower) for term in moving)
            ):
                yield values


def _at_most(ball: Ball, bound: Any) -> bool:
    cost = Cost.of(ball)
    return bool(cost.value + cost.error <= bound)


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
    model: TestedProblem, point: Point, read: Sequence[Symbol], asked: Sequence[UniqueOptimum]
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


def certified_optimum(model: TestedProblem, point: Point) -> tuple[Candidate, float]:
    """Exactly feasible variables and multipliers, and their relative duality gap."""
    cost = certified_cost(model, point)
    assert cost.best is not None
    gap = float(2 * cost.error / (1 + abs(cost.value)))
    # The radius only lets a choice between cases see the ties of the true optimum.
    error = Fraction(1, 10**8) if gap else 0
    return Candidate({s: RATIONALS.ball(v, error) for s, v in cost.best.items()}), gap
