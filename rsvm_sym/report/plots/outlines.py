"""The outline of any uncertainty set in one or two dimensions, from its support function."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rsvm_sym.api.problem import Problem, minimize
from rsvm_sym.derive.counterpart import uncertain_symbols
from rsvm_sym.derive.support_function import projection
from rsvm_sym.errors import DataError, DerivationError, ModelError
from rsvm_sym.language.declaring import data, variable
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.symbols import fresh_index, index
from rsvm_sym.language.uncertainty import (
    EachRow,
    SharedBudget,
    UncertaintySet,
    ball,
    checked_set,
    uncertain,
    worst_case,
)
from rsvm_sym.numbers.binding import bind
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.solve.dispatch import solve_program

# Both are multiples of 8, so that boxes and diamonds come out exactly.
_SIDES, _SIDES_IN_A_CROWD = 360, 24
_CROWD = 200


def outlines(within: Any, values: Mapping[str, Any], samples: int, features: int) -> np.ndarray:
    """Corners of the polygon of tangents to each sample's set; or the two ends of each interval.

    The axes are the sample, of length 1 if all have one set, the corner and the feature.
    """
    region = _one_set(within)
    if features == 1:
        ends = np.array([[-1.0], [1.0]])
        return _support(region, ends, values, samples)[..., None] * ends
    sides = _SIDES if samples <= _CROWD else _SIDES_IN_A_CROWD
    angles = 2 * np.pi * np.arange(sides) / sides
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    reach = _support(region, directions, values, samples)
    # Each corner lies on two neighbouring tangents, d·δ = σ(d).
    neighbours = np.stack([directions, np.roll(directions, -1, axis=0)], axis=1)
    offsets = np.stack([reach, np.roll(reach, -1, axis=1)], axis=2)
    return np.einsum("kab,ikb->ika", np.linalg.inv(neighbours), offsets)


def _one_set(within: Any) -> UncertaintySet:
    if isinstance(within, Problem):
        found = uncertain_symbols(within.program)
        if len(found) != 1:
            raise ModelError(
                f"the problem has {len(found)} uncertain symbols, not one. Pass the set itself, "
                "as in within=rs.ball(2, gamma[i])."
            )
        within = found[0].args[0]
        if isinstance(within, EachRow):
            within = projection(within, fresh_index(found[0].shape[0], within))
    if isinstance(within, SharedBudget):
        return ball(*within.args)
    return checked_set(within)


def _support(
    region: UncertaintySet, directions: np.ndarray, values: Mapping[str, Any], samples: int
) -> np.ndarray:
    """σ(d) = max d·δ, with a row for each set and a column for each direction."""
    count, features = directions.shape
    shape = region.point_shape or (features,)
    d, k = data("plotted_direction", count, *shape), index("plotted_side", count)
    delta = uncertain("plotted_point", *shape, within=region)
    largest = worst_case(dot(d[k], delta), delta)
    sizes = {i.size.name: samples for i in region.free_indices if not isinstance(i.size, int)}
    instance = bind([largest], {**sizes, **values, d.name: directions}, ignore_unused=True)
    if [instance.size(i.size) for i in region.free_indices] not in ([], [samples]):
        raise DataError(f"{region} is neither one set nor one for each sample. Check its indices.")
    try:
        table = evaluate(largest, instance)
        return np.moveaxis(table, largest.free_indices.index(k), -1).reshape(-1, count)
    except DerivationError:
        # With no closed form, σ(d) is the least bound that holds for every point of the set.
        axes = (*region.free_indices, k)
        bound = variable("plotted_bound", *(i.size for i in axes))
        least = minimize(sum_over(bound[axes], *axes), plotted=dot(d[k], delta) <= bound[axes])
        outcome = solve_program(least.program, instance)
    if outcome.status != "optimal":
        raise DataError(f"{region} is empty or unbounded here. Give a bounded set with a point.")
    return outcome.values[bound].reshape(-1, count)
