"""A factor that is fitted to the numbers, and then recognised as a formula."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product

from rsvm_sym.check.repairs.screen import Screen, ready
from rsvm_sym.check.repairs.sites import Site, changed
from rsvm_sym.claims.claim import Claim
from rsvm_sym.derive.dual import POSITIVE
from rsvm_sym.language.arithmetic import multiply, power
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import symbol

_UNKNOWN = symbol("_factor", (), "data", POSITIVE)
_DEGREES = tuple(map(Fraction, ("1", "-1", "2", "-2", "1/2", "-1/2")))
_STEPS, _CASES_TRIED, _CASES_FITTED = 10, 4, 2
_PLAINEST, _MOST_SCALARS = 32, 6


def _root(gap: Callable[[float], float]) -> float | None:
    """A positive root by the secant method, which takes one step if the gap is linear."""
    (a, at_a), (b, at_b) = (1.0, gap(1.0)), (1.5, gap(1.5))
    for _ in range(_STEPS):
        if not math.isfinite(at_a - at_b) or at_a == at_b:
            return None
        step = min(max(b - at_b * (b - a) / (at_b - at_a), b / 8), 8 * b)
        if abs(step - b) < 1e-6 * b:
            return step
        (a, at_a), (b, at_b) = (b, at_b), (step, gap(step))
    return None


def fitted_factor(
    claim: Claim, group: Sequence[Site], scalars: Sequence[Expression], screen: Screen
) -> Expression | None:
    """A plain fraction, times powers of two `scalars` at most, that mends an equation here."""
    family = ready(changed(claim, group, "", multiply(_UNKNOWN, group[0].node)).claim)
    fits: list[tuple[float, dict[Expression, float]]] = []
    scalars = scalars[:_MOST_SCALARS]
    for case in [case for case in screen.cases if case.fails][:_CASES_TRIED]:
        if len(fits) < _CASES_FITTED and (
            root := _root(partial(screen.gap, family, case, _UNKNOWN))
        ):
            fits.append((root, {s: float(case.point[s].floats()) for s in scalars}))
    for degrees in _monomials(scalars) if fits else ():
        if all(values[s] > 0 for _, values in fits for s in degrees):
            rests = [r / math.prod(at[s] ** float(d) for s, d in degrees.items()) for r, at in fits]
            number = Fraction(rests[0]).limit_denominator(_PLAINEST)
            if number <= _PLAINEST and all(math.isclose(r, number, rel_tol=1e-4) for r in rests):
                return multiply(number, *(power(s, d) for s, d in degrees.items()))
    return None


def _monomials(scalars: Sequence[Expression]) -> Iterator[dict[Expression, Fraction]]:
    for count in range(3):
        for degrees, chosen in product(
            product(_DEGREES, repeat=count), combinations(scalars, count)
        ):
            yield dict(zip(chosen, degrees, strict=True))
