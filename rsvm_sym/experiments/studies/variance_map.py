"""Where does the variance margin beat the SVM, by variance ratio, imbalance and dimension?"""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm_sym.errors import SolverError
from rsvm_sym.experiments.fitting import Grid
from rsvm_sym.experiments.jobs import Job, Runner
from rsvm_sym.experiments.reports import Report, half_width, markdown_table
from rsvm_sym.experiments.studies.gaussians import GaussianClasses, hyperplane, mistakes

REPEATS = 30
TRAINING, VALIDATION = 200, 2000
AXES = {
    # The distance between the means, in units of the sum of the classes' spreads.
    "separation": (2.0, 1.0),
    "dimension": (2, 5, 20),
    "wide_share": (0.1, 0.5, 0.9),
    "variance_ratio": (1, 4, 16, 64),
}
COSTS = (0.01, 0.1, 1.0, 100.0)
SHRINKAGE = 0.5
GRIDS = {
    "svm": Grid("robust", [{"radius": 0.0, "l2": 1 / C} for C in COSTS]),
    "variance": Grid("variance", [{"C": C, "shrinkage": "auto", "n_starts": 2} for C in COSTS]),
    "shrunk": Grid("variance", [{"C": C, "shrinkage": SHRINKAGE, "n_starts": 2} for C in COSTS]),
}
RIVALS = {"variance": "as published", "shrunk": f"shrinkage {SHRINKAGE}"}


def _classes(separation: float, dimension: int, share: float, ratio: float) -> GaussianClasses:
    # The spreads sum to 2 at every ratio, so that one range of C suits all of them.
    tight = 2 / (1 + np.sqrt(ratio))
    return GaussianClasses.at_distance(
        2 * separation, np.ones(dimension), 0.5, spreads=(tight, 2 - tight), positive_share=share
    )


def margin_trial(
    separation: float, dimension: int, share: float, ratio: float, repeat: int
) -> dict[str, float]:
    """Return the true error of each classifier, its C chosen on a validation sample."""
    classes = _classes(separation, dimension, share, ratio)
    random = np.random.default_rng(
        [int(10 * separation), dimension, int(10 * share), int(ratio), repeat]
    )
    (X, y), validation = classes.sample(TRAINING, random), classes.sample(VALIDATION, random)
    errors = {}
    for name, grid in GRIDS.items():
        planes = [hyperplane(model) for model in grid.fitted(X, y) if model is not None]
        if len(planes) < len(COSTS):
            raise SolverError(
                f"a fit of {name!r} failed in repeat {repeat}, in {dimension} dimensions."
            )
        errors[name] = classes.error(*min(planes, key=lambda plane: mistakes(plane, *validation)))
    return errors


def run(repeats: int, runner: Runner) -> Report:
    """Measure each cell of the map on its own samples, which the classifiers share."""
    trials = list(itertools.product(*AXES.values(), range(repeats)))
    results = runner.run([Job(margin_trial, trial) for trial in trials])
    errors = pd.DataFrame(results, pd.MultiIndex.from_tuples(trials, names=[*AXES, "repeat"]))
    cells = errors.groupby(list(AXES), sort=False).mean()
    cells.insert(0, "bayes", [_classes(*cell).bayes_error() for cell in cells.index])
    for rival in RIVALS:
        gains = (errors["svm"] - errors[rival]).groupby(list(AXES), sort=False)
        cells[f"{rival}_interval"] = gains.agg(half_width)
    cells = cells.reset_index()
    text = (
        "# Where the variance margin beats the SVM\n\n"
        f"Mean error in per cent over the cells with each value, {repeats} samples a cell. A cell "
        "is won or lost if the 95% interval of the paired gap to the SVM excludes 0; by chance "
        "alone, one cell in twenty would be.\n\n" + _summary(cells)
    )
    return Report("variance-map", text, cells, {"repeats": repeats}, _figure(cells))


def _clear_sign(cells: pd.DataFrame, rival: str) -> pd.Series:
    gain = cells["svm"] - cells[rival]
    return np.sign(gain) * (gain.abs() > cells[f"{rival}_interval"])


def _summary(cells: pd.DataFrame) -> str:
    views = {
        f"{axis.replace('_', ' ')} {value:g}": cells[cells[axis] == value]
        for axis, values in AXES.items()
        for value in values
    }
    rows = {}
    for label, view in (views | {"all": cells}).items():
        rows[label] = {name: f"{view[name].mean():.2f}" for name in ("bayes", *GRIDS)}
        for rival in RIVALS:
            signs = _clear_sign(view, rival)
            counts = (str((signs == sign).sum()) for sign in (1, 0, -1))
            rows[label][f"{rival}: won/open/lost"] = "/".join(counts)
    return markdown_table(pd.DataFrame(rows).T)


def _figure(cells: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11, 9), layout="constrained")
    rows = list(itertools.product(AXES["separation"], RIVALS))
    panels = figure.subplots(len(rows), len(AXES["dimension"]), sharex=True, sharey=True)
    shares, ratios = AXES["wide_share"], AXES["variance_ratio"]
    for axes, ((separation, rival), dimension) in zip(
        panels.flat, itertools.product(rows, AXES["dimension"]), strict=True
    ):
        view = cells[(cells.separation == separation) & (cells.dimension == dimension)]
        shape = (len(shares), len(ratios))
        gain = (view.svm - view[rival]).to_numpy().reshape(shape)
        image = axes.imshow(gain, cmap="RdBu", vmin=-2, vmax=2, aspect="auto")
        for (row, column), cell, sign in zip(
            np.ndindex(shape), view.itertuples(), _clear_sign(view, rival), strict=True
        ):
            style = {"ha": "center", "color": "white" if abs(gain[row, column]) > 1.2 else "black"}
            weight = "bold" if sign else "normal"
            axes.text(column, row, f"{gain[row, column]:+.2f}", weight=weight, size=9, **style)
            axes.text(column, row + 0.3, f"{cell.svm:.1f} | {cell.bayes:.1f}", size=7, **style)
        axes.set_xticks(range(len(ratios)), map(str, ratios))
        axes.set_yticks(range(len(shares)), [f"{share:.0%}" for share in shares])
        axes.set_title(f"{RIVALS[rival]}, separation {separation:g}, p = {dimension}", size=10)
    figure.colorbar(image, ax=panels, shrink=0.5, extend="both", label="points of error saved")
    figure.suptitle(
        "Error of the SVM minus that of the variance margin (bold: the 95% interval excludes 0)\n"
        "Small print: the SVM's error | the Bayes error, in per cent",
        size=11,
    )
    figure.supxlabel("ratio of the classes' variances", size=11)
    figure.supylabel("share of the wider class", size=11)
    return figure
