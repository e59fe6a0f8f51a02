"""Weights for what is known, so that the rest of an inequality holds for all values.

Each candidate is a known comparison times a monomial. A linear program fits their weights on small
random instances, and they are rounded to simple fractions. The rest is then proved as any goal is.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.deadline import check_time
from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.polynomials import Indeterminate, Monomial, Polynomial, Product
from rsvm_sym.prove.analysis.in_play import Comparison
from rsvm_sym.prove.analysis.screen import SmallInstances
from rsvm_sym.prove.tactics.elimination import times

MAX_CANDIDATES, MAX_OF_ONE_FACT, _MOST_USED = 160, 24, 14
_FEWEST_INSTANCES, _NEW_ROWS, _ROUNDS, _BATCHES = 100, 120, 8, 4
_DENOMINATORS = (1, 2, 4)
_TOLERANCE, _HEAVIEST = 1e-7, 4.5


class Multiple(NamedTuple):
    weight: Product
    fact: Comparison
    value: Polynomial


def _is_a_parameter(atom: Indeterminate) -> bool:
    return not atom.bound and all(map(_is_a_parameter, (a for p in atom.args for a in p.atoms)))


def is_of_sums(side: Polynomial) -> bool:
    """Whether it is a polynomial in sums or in values of functions of sums."""
    factors = [(a, e) for monomial, _ in side.terms for a, e in monomial if not _is_a_parameter(a)]
    return any(a.kind != "largest" for a, _ in factors) and all(e > 0 == e % 1 for _, e in factors)


def _hides_a_sum(atom: Indeterminate) -> bool:
    has_a_sum = any(part.bound for arg in atom.args for part in arg.walk())
    return has_a_sum and atom.kind in ("apply", "log", "exp", "abs", "max", "largest")


def _quotient(ours: Monomial, theirs: Monomial) -> Product | None:
    factors = dict(ours)
    for atom, exponent in theirs:
        factors[atom] = factors.get(atom, 0) - exponent
        if factors[atom] < 0 and not (_is_a_parameter(atom) and atom.known.is_nonzero):
            return None
    return Product(1, {atom: e for atom, e in factors.items() if e})


def _scales(side: Polynomial) -> list[Monomial]:
    """The parameters that multiply its sums."""
    telling = (m for m, _ in side.terms if not all(_is_a_parameter(atom) for atom, _ in m))
    return list(dict.fromkeys(tuple(f for f in m if _is_a_parameter(f[0])) for m in telling))


def _multiples(algebra: Algebra, side: Polynomial, known: Sequence[Comparison]) -> list[Multiple]:
    """Those that share a monomial with the side, then with those, and so on."""
    found: dict[tuple[int, frozenset[Any]], Multiple] = {}
    targets, seen, counts = [m for m, _ in side.terms], set(), [0] * len(known)
    for is_first in (True, False, False):
        seen.update(targets)
        offers = []
        for (k, fact), target in itertools.product(enumerate(known), targets):
            check_time()
            for monomial, _ in fact.value.terms:
                is_telling = not all(_is_a_parameter(atom) for atom, _ in monomial)
                weight = _quotient(target, monomial) if is_telling or is_first else None
                if weight and (fact.is_equation or weight.known.is_nonneg):
                    sums = sum(not _is_a_parameter(atom) for atom in weight.factors)
                    if is_first or not sums:
                        offers.append(((sums, not is_telling, len(weight.factors)), k, weight))
        for k, fact in enumerate(known if is_first else ()):
            # With no sum in common, a weight can still give two terms the same factor.
            for ours, theirs in itertools.product(_scales(side), _scales(fact.value)):
                if (weight := _quotient(ours, theirs)) and weight.known.is_nonneg:
                    offers.append(((0, True, len(weight.factors)), k, weight))
            offers.append(((0, True, 0), k, Product(1, {})))
        for _, k, weight in sorted(offers, key=lambda offer: offer[0]):
            key = k, frozenset(weight.factors.items())
            if key not in found and counts[k] < MAX_OF_ONE_FACT and len(found) < MAX_CANDIDATES:
                found[key] = Multiple(weight, known[k], times(algebra, weight, known[k].value))
                counts[k] += 1
        monomials = (m for each in found.values() for m, _ in each.value.terms)
        targets = [m for m in dict.fromkeys(monomials) if m not in seen]
    return list(found.values())


def _values(
    algebra: Algebra, sides: Sequence[Polynomial], premises: Sequence[Polynomial], seed: int
) -> Any:
    """A row of the sides' values for each instance that meets those premises that many meet."""
    blocks, used = [], list(premises)
    for size in (1, 2):
        instances = SmallInstances(algebra, size, seed)
        with np.errstate(all="ignore"):
            values = np.array([*map(instances.at_some_indices, sides)]).T
            holds = {premise: instances.meeting(premise) for premise in used}
        kept = instances.is_possible & np.isfinite(values).all(axis=1)
        for premise, each in holds.items():
            if size > 1 or (kept & each).sum() >= _FEWEST_INSTANCES:
                kept &= each
            else:
                used.remove(premise)
        blocks.append(values[kept])
    rows = np.concatenate(blocks)
    lengths = abs(rows).max(axis=1, initial=0)
    return rows[lengths > _TOLERANCE] / lengths[lengths > _TOLERANCE, None]


class _Fit:
    """The search for weights w with rows·(1, −w) ≥ 0 and exact·(1, −w) = 0."""

    def __init__(self, rows: Any, exact: Any, candidates: Sequence[Multiple], scale: float) -> None:
        self._rows, self._exact = rows, exact
        self._is_free = np.array([each.fact.is_equation for each in candidates])
        smallest = [min((abs(float(c)) for _, c in m.value.terms), default=1) for m in candidates]
        self._largest = _HEAVIEST * max(scale, 1) / np.minimum(smallest, 1)
        has_sums = [not all(map(_is_a_parameter, each.weight.factors)) for each in candidates]
        self._costs = np.linspace(1, 2, len(candidates)) * np.where(has_sums, 4, 1)
        self._active = np.argsort(rows[:, 0], kind="stable")[:_NEW_ROWS]

    def _least(self, fixed: Mapping[int, Fraction]) -> Any:
        """Small values for the weights that are not fixed. Rows are added as they are broken."""
        from scipy import optimize

        weights = np.array([float(fixed.get(k, 0)) for k in range(len(self._is_free))])
        free = np.array([k for k in range(len(weights)) if k not in fixed], int)
        turned = free[self._is_free[free]]

        def system(matrix: Any) -> tuple[Any, Any]:
            columns = np.hstack([matrix[:, 1 + free], -matrix[:, 1 + turned]])
            return np.c_[columns, np.zeros(len(matrix))], matrix[:, 0] - matrix[:, 1:] @ weights

        costs = np.concatenate([self._costs[free], self._costs[turned], [1]])
        for _ in range(_ROUNDS):
            check_time()
            systems = (*system(self._rows[self._active]), *system(self._exact))
            if (answer := optimize.linprog(costs, *systems, method="highs-ds")).status != 0:
                return None
            found = weights.copy()
            found[free] += answer.x[: len(free)]
            found[turned] -= answer.x[len(free) : -1]
            slack = self._rows[:, 0] - self._rows[:, 1:] @ found
            if slack.min() > -_TOLERANCE:
                return found
            self._active = np.union1d(self._active, np.argsort(slack, kind="stable")[:_NEW_ROWS])
        return None

    def weights(self) -> dict[int, Fraction] | None:
        """The weights are settled one at a time, the smallest first, at 0 or a simple fraction."""
        if (found := self._least({})) is None:
            return None
        fixed = {k: Fraction(0) for k in range(len(found)) if abs(found[k]) < _TOLERANCE}
        if len(found) - len(fixed) > _MOST_USED or (abs(found) > self._largest).any():
            return None
        # A huge weight only hides the instances at which its fact is not tight.
        limit = 2 * abs(found).sum() + 1
        while len(fixed) < len(found):
            k = min(set(range(len(found))) - set(fixed), key=lambda k: abs(found[k]))
            for value in _simple_numbers(float(found[k])):
                is_kept = abs(value - found[k]) < _TOLERANCE
                other = found if is_kept else self._least({**fixed, k: value})
                if other is not None and abs(other).sum() <= limit:
                    found, fixed[k] = other, value
                    break
            else:
                return None
        return {k: weight for k, weight in fixed.items() if weight}


def _simple_numbers(near: float) -> Iterator[Fraction]:
    exact = Fraction(near).limit_denominator(100)
    ends = (Fraction(f(near * d), d) for d in _DENOMINATORS for f in (round, math.ceil, math.floor))
    yield from dict.fromkeys([Fraction(0), *ends, *[exact] * (abs(exact - near) < _TOLERANCE)])


def _confirmed(
    rows: Callable[[int], Any], fit: Callable[[Any], _Fit]
) -> dict[int, Fraction] | None:
    """Weights that also hold on instances to which they were not fitted."""
    seen = rows(0)
    for seed in range(1, _BATCHES):
        if not (len(seen) and (weights := fit(seen).weights())):
            break
        fresh = rows(seed)
        slack = fresh[:, 0] - sum(float(w) * fresh[:, 1 + k] for k, w in weights.items())
        if slack.min(initial=0) > -_TOLERANCE:
            return weights
        seen = np.concatenate([seen, fresh])
    return None


def fitted_multiples(
    algebra: Algebra, side: Polynomial, known: Sequence[Comparison], premises: Sequence[Polynomial]
) -> Iterator[list[Multiple]]:
    """Multiples whose sum seems to be at most the side, wherever the premises hold."""
    if not (candidates := _multiples(algebra, side, known)):
        return
    sides = [side, *(each.value for each in candidates)]
    terms = [dict(each.terms) for each in sides]
    monomials = dict.fromkeys(itertools.chain(*terms))
    hiding = [m for m in monomials if any(_hides_a_sum(atom) for atom, _ in m)]
    abstract = [m for m in hiding if any(atom.kind == "apply" for atom, _ in m)]
    scale = max((abs(float(c)) for _, c in side.terms), default=1)
    rows = cache(partial(_values, algebra, sides, premises))
    # A proof term by term cannot see into a function of a sum, so those should cancel.
    for cancelled in (hiding, abstract)[: 1 + (hiding != abstract)]:
        exact = np.array([[float(each.get(m, 0)) for each in terms] for m in cancelled])
        fit = partial(_Fit, exact=exact.reshape(-1, len(sides)), candidates=candidates, scale=scale)
        if weights := _confirmed(rows, fit):
            chosen = ((candidates[k], w) for k, w in sorted(weights.items()))
            yield [
                Multiple(Product(w, {}) * m.weight, m.fact, m.value.scaled(w)) for m, w in chosen
            ]
