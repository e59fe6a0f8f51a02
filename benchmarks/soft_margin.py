"""How often `VarianceMarginSVC` finds the global optimum of its non-convex soft margin.

    python -m benchmarks.soft_margin [INSTANCES]

The reference is a dense search over directions in the plane, which shares no code with the
estimator. Along one direction the problem is convex in the length of β and in β₀.
"""

import sys
import time
import warnings
from typing import Any

import numpy as np

from rsvm_sym.estimators import CollapseWarning, VarianceMarginSVC

TOLERANCE = 1e-6


def instance(seed: int) -> tuple[Any, Any, float]:
    """Two Gaussian classes of unequal size, shape and spread, and a cost C."""
    random = np.random.default_rng(seed)
    sizes = random.integers(5, 41, 2)
    clouds = [
        random.normal(size=(size, 2)) @ random.normal(size=(2, 2)) * 10 ** random.uniform(-0.5, 0.5)
        for size in sizes
    ]
    clouds[1] += random.normal(size=2) * random.uniform(0.3, 3)
    return np.vstack(clouds), np.repeat([-1, 1], sizes), 10 ** random.uniform(-1.5, 1.5)


def objective(X: Any, y: Any, C: float, beta: Any, intercept: float) -> float:
    along = X @ beta / np.linalg.norm(beta)
    sigma = np.where(y > 0, along[y > 0].std(), along[y < 0].std())
    return beta @ beta / 2 + C * np.maximum(1 - y * (X @ beta + intercept) / sigma, 0).sum()


def best_along(X: Any, y: Any, C: float, angles: Any) -> Any:
    """The least objective along each direction: β₀ at the best kink, ‖β‖ by golden section."""
    along = np.column_stack([np.cos(angles), np.sin(angles)]) @ X.T
    spreads = [along[:, y == sign].std(axis=1, keepdims=True) for sign in (1, -1)]
    sigma = np.where(y > 0, *spreads)
    descent = (1 / sigma)[:, y > 0].sum(axis=1, keepdims=True)
    each = np.arange(len(angles))

    def value(length: Any) -> Any:
        kinks = y * sigma - length[:, None] * along
        order = kinks.argsort(axis=1)
        rising = np.take_along_axis(1 / sigma, order, axis=1).cumsum(axis=1) >= descent
        intercept = kinks[each, order[each, rising.argmax(axis=1)]]
        slack = np.maximum(y * (kinks - intercept[:, None]) / sigma, 0)
        return length**2 / 2 + C * slack.sum(axis=1)

    low, high = np.zeros(len(angles)), np.full(len(angles), np.sqrt(2 * C * len(y)))
    for _ in range(48):
        step = (high - low) * (np.sqrt(5) - 1) / 2
        left = value(high - step) < value(low + step)
        low, high = np.where(left, low, high - step), np.where(left, low + step, high)
    return value(low)


def dense_search(X: Any, y: Any, C: float, directions: int = 1440) -> float:
    """The least objective on a circle of directions, refined around its four best dips."""
    width = 2 * np.pi / directions
    angles = width * np.arange(directions)
    values = best_along(X, y, C, angles)
    dips = np.flatnonzero((values <= np.roll(values, 1)) & (values <= np.roll(values, -1)))
    centres = angles[dips[values[dips].argsort()[:4]]]
    for _ in range(5):
        angles = centres[:, None] + np.linspace(-width, width, 21)
        values = best_along(X, y, C, angles.ravel()).reshape(angles.shape)
        centres, width = angles[np.arange(len(angles)), values.argmin(axis=1)], width / 10
    return float(values.min())


def excess(seed: int, directions: int = 1440) -> tuple[float, bool, float]:
    """The fit's objective over the search's, less 1; whether it collapsed; its CPU seconds."""
    X, y, C = instance(seed)
    start = time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CollapseWarning)
        model = VarianceMarginSVC(C, shrinkage=0).fit(X, y)
    seconds = time.process_time() - start
    if model.collapsed_:
        reached = model.objective_
    else:
        reached = objective(X, y, C, model.coef_[0], model.intercept_[0])
    return reached / dense_search(X, y, C, directions) - 1, model.collapsed_, seconds


def rows(instances: int = 100) -> list[dict[str, Any]]:
    excesses, collapses, seconds = np.array([excess(seed) for seed in range(instances)]).T
    return [
        {
            "work": "the soft margin against a dense search over directions in the plane",
            "instances": instances,
            "reached": int((excesses <= TOLERANCE).sum()),
            "collapsed": int(collapses.sum()),
            "worst_excess": float(excesses.max()),
            "seconds": float(seconds.mean()),
        }
    ]


if __name__ == "__main__":
    (row,) = rows(*map(int, sys.argv[1:2]))
    for name, figure in row.items():
        print(f"{name}: {figure}")
    sys.exit(row["reached"] < 0.98 * row["instances"])
