"""A picture of a classification instance with one or two features."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.errors import MissingExtraError
from rsvm_sym.report.plots.scene import read_scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["plot"]


def plot(
    instance: Mapping[str, Any] | Verdict,
    hyperplanes: Any = None,
    *,
    within: Any = None,
    margins: bool = True,
    notes: Sequence[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw samples, the uncertainty set around each, and hyperplanes with their margins.

    `instance` is the data of `solve`, a witness, or a refuted verdict. It has the samples `x`, with
    one or two features, and their labels `y`, each 1 or −1.

    `hyperplanes` is a solution, a pair (w, b), or a dict from captions to either. By default they
    are those in `instance`: `w` and `b`, or `beta` and `beta_0`, with any stars or primes. A
    refuted transfer adds the mapped point and the better one.
    The margins are the lines w·x + b = 1 and −1. A triple (w, b, (s, t)) has them at s and −t.

    `within` is an uncertainty set, as in rs.ball(q, gamma[i]), or a problem with one uncertain
    symbol. Its data come from `instance`. A shared budget is drawn as far as one sample can move
    alone. `notes` has a text to write beside each sample.

    It returns the matplotlib axes: `ax`, or those of a new pyplot figure.
    """
    if find_spec("matplotlib") is None:
        raise MissingExtraError(
            "rs.plot needs matplotlib, which is not installed. "
            "Install the `plot` extra: pip install 'rsvm-sym[plot]'",
            name="matplotlib",
        )
    from rsvm_sym.report.plots.drawing import draw

    return draw(read_scene(instance, hyperplanes, within, notes), margins, ax)
