"""Gradients by differences, and subgradients by their defining inequality."""

import itertools
from fractions import Fraction
from typing import Any

import numpy as np

from benchmarks.claim_fuzzer.reference import reals
from benchmarks.claim_fuzzer.reference.evaluation import (
    Point,
    Truth,
    array,
    attempt,
    every,
    flat,
    means,
    value,
)
from benchmarks.claim_fuzzer.reference.reals import Ball, Doubt, Real, Ties, Undefined
from benchmarks.claim_fuzzer.symbols import SYMBOLS
from benchmarks.claim_fuzzer.trees import Tree

_STEP = Fraction(1, 10**22)
_MOST_ENTRIES = 12


def _moved(body: Tree, point: Point, label: str, shift: Any) -> Real:
    """The value with the flat list `shift` added to the symbol."""
    old = point[label]
    new = array([entry + step for entry, step in zip(flat(old), shift, strict=True)])
    new = new.reshape(old.shape) if np.ndim(old) else new[0]
    return value(body, point | {label: (new + new.T) / 2 if SYMBOLS[label].is_symmetric else new})


@means("grad")
def _gradient(tree: Tree, point: Point) -> Any:
    body, target = tree.args
    root = target.args[0] if target.op == "entry" else target
    count = len(flat(point[root.label]))
    if count > _MOST_ENTRIES:
        raise Doubt
    places = np.arange(count).reshape(np.shape(point[root.label]))
    if target.op == "entry":
        places = places[tuple(int(value(index, point)) for index in target.args[1:])]
    ties = Ties.count
    centre = value(body, point)
    is_tied = Ties.count > ties
    partials = [_partial(body, point, root.label, k, centre, is_tied) for k in np.ravel(places)]
    if is_tied:
        # It may be smooth all the same, like t·|t|, but the toolkit is free to leave the point out.
        raise Doubt
    return array(partials).reshape(np.shape(places)) if np.ndim(places) else partials[0]


def _partial(body: Tree, point: Point, label: str, k: int, centre: Real, is_tied: bool) -> Real:
    slopes, bends = [], []
    for step in (_STEP, 2 * _STEP):
        unit = [step * int(k == place) for place in range(len(flat(point[label])))]
        ahead, behind = (_moved(body, point, label, [s * e for e in unit]) for s in (1, -1))
        slopes.append((ahead - behind) * (1 / (2 * step)))
        bends.append(reals.absolute(ahead + behind - 2 * centre) * (1 / step))
    # At a kink the one-sided slopes stay apart as the step shrinks.
    if is_tied and reals.sign(bends[0] - Fraction(9, 10) * bends[1]) > 0:
        raise Undefined
    if not isinstance(slopes[0], Ball) and slopes[0] == slopes[1]:
        return slopes[0]
    return reals.around(slopes[0], 10 * (slopes[0] - slopes[1]))


@means("subgradient")
def _subgradient(tree: Tree, point: Point) -> Truth:
    """f(v + d) ≥ f(v) + g·d wherever that is defined. Short steps decide it, as f is convex."""
    slope, body, target = tree.args
    centre, count = value(body, point), len(flat(point[target.label]))
    claimed = np.broadcast_to(array(value(slope, point)), count)
    if count > 4:
        raise Doubt

    def is_below(direction: tuple[Real, ...]) -> Truth:
        shift = [_STEP * entry for entry in direction]
        try:
            rise = _moved(body, point, target.label, shift) - centre
        except Undefined:
            return Truth.TRUE
        return Truth.of(reals.sign(rise - np.dot(claimed, array(shift))) >= 0)

    corners = itertools.product((-1, 0, 1), repeat=count)
    found = every(attempt(is_below, d) for d in (*filter(any, corners), tuple(claimed)))
    # Only a line has so few directions that all were tried.
    return found if count == 1 or found is Truth.FALSE else Truth.DOUBTFUL
