"""What a plot shows, read from what a user holds and checked before anything is drawn."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.api.solution import Solution
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.errors import DataError
from rsvm_sym.language.declaring import data
from rsvm_sym.language.symbols import dims
from rsvm_sym.numbers.binding import bind
from rsvm_sym.report.plots.outlines import outlines

_m, _n = dims("m n")
_X, _Y = data("x", _m, _n), data("y", _m, values=(-1, 1))
_W, _B, _LEVELS = data("w", _n), data("b"), data("margins", 2, nonneg=True)

# The two textbook notations for a normal and its intercept.
_NOTATIONS = {"w": "b", "beta": "beta_0"}
_NORMAL = re.compile(r"(mapped |better )?(w|beta)([*']*)")


class DrawnHyperplane(NamedTuple):
    """The boundary w·x + b = 0. Its margins are where w·x + b takes each of `levels`."""

    caption: str
    w: np.ndarray
    b: float
    levels: tuple[float, float]


class Scene(NamedTuple):
    """`sets` has the corners of each sample's uncertainty set, on its second axis."""

    x: np.ndarray
    y: np.ndarray
    sets: np.ndarray | None
    hyperplanes: list[DrawnHyperplane]
    notes: list[str]


def read_scene(instance: Any, hyperplanes: Any, within: Any, notes: Sequence[Any] | None) -> Scene:
    """The checked arguments of `plot`, in floats."""
    if isinstance(instance, Verdict):
        if instance.witness is None:
            raise DataError(f"the verdict is {instance.status}, so it has no witness to plot.")
        instance = {
            **instance.witness,
            **(instance.refutation.values if instance.refutation else {}),
        }
    if not isinstance(instance, Mapping) or not {"x", "y"} <= instance.keys():
        raise DataError(
            "rs.plot takes a dict with the samples x and the labels y, such as the witness of a "
            "refuted verdict. If yours have other names, pass {**data, 'x': …, 'y': …}."
        )
    values = bind([_X, _Y], {"x": instance["x"], "y": instance["y"]}).values
    x, y = values[_X], values[_Y]
    if x.shape[1] > 2:
        raise DataError(f"x has {x.shape[1]} features, but a plot shows 1 or 2. Pass two columns.")
    if notes is not None and (np.ndim(notes) != 1 or len(notes) != len(y)):
        raise DataError(f"notes must be a list of {len(y)} texts. Give one for each sample.")
    return Scene(
        x,
        y,
        None if within is None else x[:, None] + outlines(within, instance, *x.shape),
        [_hyperplane(*item, x) for item in _captioned(hyperplanes, instance).items()],
        [""] * len(y) if notes is None else [str(note) for note in notes],
    )


def _pairs_in(values: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    pairs = {}
    for name in map(str, values):
        if found := _NORMAL.fullmatch(name):
            kind, normal, marks = found.groups("")
            intercept = _NOTATIONS[normal] + marks
            if kind + intercept in values:
                caption = f"{kind}({normal}{marks}, {intercept})"
                pairs[caption] = values[name], values[kind + intercept]
    return pairs


def _captioned(hyperplanes: Any, instance: Mapping[str, Any]) -> Mapping[Any, Any]:
    if hyperplanes is None:
        return _pairs_in(instance)
    if isinstance(hyperplanes, Mapping):
        return _pairs_in(hyperplanes) or hyperplanes
    return {"hyperplane": hyperplanes}


def _hyperplane(caption: Any, given: Any, x: np.ndarray) -> DrawnHyperplane:
    if isinstance(given, Solution):
        if given.status != "optimal":
            raise DataError(f"{caption} is of an {given.status} problem. Pass an optimal solution.")
        given = next(iter(_pairs_in(dict(given)).values()), None)
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise DataError(
            f"cannot read {str(caption)!r} as a hyperplane. Give a pair (w, b), a solution whose "
            "variables are w and b, or a dict from captions to either."
        )
    w, b, levels = (*given, 1)[:3]
    values = bind([_X, _W, _B, _LEVELS], {"x": x, "w": w, "b": b, "margins": levels}).values
    above, below = values[_LEVELS]
    return DrawnHyperplane(str(caption), values[_W], float(values[_B]), (above, -below))
