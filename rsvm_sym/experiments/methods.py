"""The classifiers under comparison, each as a grid of settings and of thresholds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from rsvm_sym.experiments.fitting import Candidates, Grid

PAPER_METHODS = ("c-svm", "bmsvm", "cssvm", "rcssvm-l2", "rcssvm-linf")


@dataclass(frozen=True)
class Method:
    """What is tuned: the settings of a grid, all or the `chosen`, and perhaps the threshold."""

    grid: Candidates
    shifts_threshold: bool = False
    chosen: Sequence[int] | None = None

    def with_cost(self, cost: float) -> "Method":
        """Return the method with only those settings in which the minority has this cost."""
        assert isinstance(self.grid, Grid)
        costs = [max(setting["class_weight"]) for setting in self.grid.settings]
        return replace(self, chosen=[n for n, other in enumerate(costs) if other == cost])


NO_METHODS: Mapping[str, Method] = MappingProxyType({})


def imbalance_ratio(y: np.ndarray) -> float:
    """Return the size of the larger class over that of the smaller."""
    return float(max(y.sum(), (~y).sum()) / min(y.sum(), (~y).sum()))


def standard_methods(y: np.ndarray) -> dict[str, Method]:
    """Return the methods with their grids, over the ranges of Katsumata and Takeda.

    C lies in [1e-5, 1e5], the minority's cost in [1, 5 × the imbalance ratio], and the radii in
    [1e-3, 1e-1] with the minority's the larger. Methods on one grid share their fits.
    """
    minority_is_positive = 2 * y.sum() <= len(y)
    ratio = imbalance_ratio(y)

    def by_class(majority: float, minority: float) -> list[float]:
        return [majority, minority] if minority_is_positive else [minority, majority]

    costs = sorted({1.0, max(ratio / 2, 1.0), ratio, 2 * ratio, 5 * ratio})
    # The first of equally good settings is chosen, so the balanced cost comes first.
    costs.sort(key=lambda cost: round(abs(math.log(cost / ratio)), 9))
    weights = [by_class(1.0, cost) for cost in costs]
    plain = [
        {"radius": 0.0, "l2": 10.0**power, "class_weight": weight}
        for weight in weights
        for power in range(5, -6, -1)
    ]
    radii = [10.0 ** (-1 - step / 2) for step in range(5)]
    pairs = sorted(itertools.combinations(radii, 2), key=sum, reverse=True)

    def robust(ball: float) -> Grid:
        settings = [
            {"radius": by_class(small, large), "ball": ball, "class_weight": weight}
            for weight in weights
            for large, small in pairs
        ]
        return Grid("robust", settings)

    regularised = Grid("robust", plain)
    variance = [
        {"C": C, "shrinkage": shrinkage, "class_weight": by_class(1.0, cost), "n_starts": 2}
        for cost in dict.fromkeys((ratio, 1.0))
        for shrinkage in (0.5, 0.1)
        for C in (0.01, 0.3, 10.0)
    ]
    return {
        "c-svm": Method(regularised).with_cost(1.0),
        "bmsvm": Method(regularised, shifts_threshold=True).with_cost(1.0),
        "cssvm": Method(regularised),
        "rcssvm-l2": Method(robust(2)),
        "rcssvm-linf": Method(robust(math.inf)),
        "variance-margin": Method(Grid("variance", variance)),
    }
