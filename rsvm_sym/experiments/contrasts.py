"""Pairs of methods, compared over the data sets in words and in a figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm_sym.experiments.reports import (
    by_dataset,
    markdown_table,
    paired_table,
    paired_tests,
    with_spread,
)
from rsvm_sym.experiments.validation import PROTOCOLS


def describe_contrasts(scores: pd.DataFrame, pairs: Sequence[tuple[str, str]]) -> str:
    """Tabulate the nested GM, and test each pair."""
    nested = scores[scores.protocol == "nested"]
    means = by_dataset(nested, "gm")
    cells = by_dataset(nested, "gm", with_spread)
    cells.loc["mean"] = means.mean().map("{:.1f}".format)
    optimistic = by_dataset(scores[scores.protocol == "optimistic"], "gm")
    cells.loc["mean, optimistic"] = optimistic.mean().map("{:.1f}".format)
    cells.loc["failed fits in the grid"] = by_dataset(nested, "failed", "sum").sum().map(str)
    return "\n\n".join(
        [
            "GM of sensitivity and specificity by nested cross-validation, mean ± standard "
            f"deviation over {scores.seed.nunique()} fold seed(s).",
            markdown_table(cells, "GM"),
            "Wilcoxon's signed-rank test over the data sets:",
            paired_table(paired_tests(means, pairs)),
        ]
    )


def draw_contrasts(
    scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], printed: pd.DataFrame | None = None
) -> Figure:
    """Draw the gap in GM for each pair and data set, beside the `printed` gap if there is one."""
    figure = Figure(figsize=(max(11, 3.5 * len(pairs)), 5), layout="constrained")
    panels = figure.subplots(1, len(pairs), sharey=True, squeeze=False)[0]
    names = scores.dataset.unique()
    places = np.arange(len(names))
    for axes, (first, second) in zip(panels, pairs, strict=True):
        axes.axvline(0, color="grey", linewidth=0.8)
        if printed is not None and first in printed:
            axes.plot((printed[first] - printed[second])[names], places, "kx", label="printed")
        for protocol, offset, marker in zip(PROTOCOLS, (-0.2, 0.2), "so", strict=True):
            view = scores[scores.protocol == protocol]
            gm = view.pivot(index=["dataset", "seed"], columns="method", values="gm")
            gap = (gm[first] - gm[second]).groupby("dataset").agg(["mean", "std"]).loc[names]
            spread = gap["std"].fillna(0)
            axes.errorbar(gap["mean"], places + offset, xerr=spread, fmt=marker, label=protocol)
        axes.set_yticks(places, names)
        axes.set(title=f"{first} − {second}", ylim=(len(names) - 0.5, -0.5))
    figure.supxlabel("gap in GM, points (± standard deviation over fold seeds)", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
