"""Is the elastic-net SVM easier to tune through the radii γ and γ′ than through λ₁ and λ₂?"""

import itertools
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone

from rsvm_sym.api.problem import minimize
from rsvm_sym.atoms.norm import norm
from rsvm_sym.errors import SolverError
from rsvm_sym.estimators import CollapseWarning, ProblemClassifier, RobustSVC, fit_path
from rsvm_sym.experiments.jobs import Job, Runner
from rsvm_sym.experiments.reports import Report, half_width, markdown_table, with_interval
from rsvm_sym.experiments.studies.gaussians import GaussianClasses, hyperplane, mistakes
from rsvm_sym.language.linear import dot
from rsvm_sym.models import robust

REPEATS = 30
FEATURES, VALIDATION = 30, 500
SIZES = (30, 100, 300)
USEFUL_FEATURES = (3, 30)
# Shares of the value at which a parameter alone makes w = 0. λ₂ has none, so it runs from 5m.
SHARES = tuple(0.5 / 2.5**step for step in range(6))
RIDGE_LIMIT = 10
BUDGETS = {"1": (2,), "4": (1, 4), "9": (0, 2, 4), "36": (0, 1, 2, 3, 4, 5)}
ROUTES = ("radii", "penalties")


_SCORE = dot(robust.w, robust.x[robust.i]) + robust.b
ROUNDED_BOX = ProblemClassifier(robust.rounded_box_svm, robust.x, robust.y, _SCORE)
# With no loss, every separating w is optimal. As in RobustSVC, the shortest breaks the tie.
_SHORTEST = ProblemClassifier(
    minimize(norm(robust.w), alpha=robust.margin(robust.rounded_box) >= 1),
    robust.x,
    robust.y,
    _SCORE,
)


def rounded_box_path(
    X: np.ndarray, y: np.ndarray, radii: list[tuple[float, float]]
) -> Iterator[dict[str, Any]]:
    """Fit the paper's (10) for each (γ, γ′), and map it to an elastic net.

    With A = Σα and s = 1/(1 + γ‖w‖₂ + γ′‖w‖₁), the point s(w, b) is optimal for λ₁ = Aγ′ and
    λ₂ = Aγ/(s‖w‖₂). `net` holds these, unless the loss or w is 0.
    """
    for ball, box in radii:
        data = {"radius": ball, "box_radius": box}
        fit = clone(ROUNDED_BOX).set_params(data=data).fit(X, y)
        w, b = hyperplane(fit)
        length, total = float(np.linalg.norm(w)), float(fit.solution_["alpha"].sum())
        scale = 1 / (1 + ball * length + box * float(np.abs(w).sum()))
        separable, collapsed = fit.objective_ < 1e-6, length < 1e-6
        plane = (0 * w if collapsed else scale * w, scale * b)
        if separable:
            with suppress(SolverError):
                plane = hyperplane(clone(_SHORTEST).set_params(data=data).fit(X, y))
        net = {"l1": total * box, "l2": total * ball / (scale * max(length, 1e-6))}
        yield {"plane": plane, "net": None if separable or collapsed else net, "flat": separable}


def tuning_trial(useful: int, size: int, repeat: int) -> dict[str, Any]:
    """Fit both 6 × 6 grids to one sample; return each fit's validation mistakes and true error."""
    normal = np.zeros(FEATURES)
    normal[:: FEATURES // useful] = 1
    classes = GaussianClasses.at_distance(2.5, normal, 0.5)
    random = np.random.default_rng([useful, size, repeat])
    (X, y), validation = classes.sample(size, random), classes.sample(VALIDATION, random)
    half_gap = (X[y == 1].mean(0) - X[y == 0].mean(0)) / 2
    ball_limit, box_limit = np.linalg.norm(half_gap), np.abs(half_gap).max()
    grid = list(itertools.product(SHARES, repeat=2))
    settings = [
        {"radius": 0.0, "l2": a * RIDGE_LIMIT * size, "l1": b * box_limit * size} for a, b in grid
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CollapseWarning)
        fits = list(rounded_box_path(X, y, [(a * ball_limit, b * box_limit) for a, b in grid]))
        planes = {
            "radii": [fit["plane"] for fit in fits],
            "penalties": [hyperplane(model) for model in fit_path(X, y, settings)],
        }
        gaps = [_map_gap(X, y, fit["plane"], **fit["net"]) for fit in fits if fit["net"]]
    return {
        "mistakes": {route: [mistakes(p, *validation) for p in planes[route]] for route in ROUTES},
        "errors": {route: [classes.error(*p) for p in planes[route]] for route in ROUTES},
        "map_gap": max(gaps, default=0.0),
        "mapped": len(gaps),
        "separable": sum(bool(fit["flat"]) for fit in fits),
    }


def _map_gap(
    X: np.ndarray, y: np.ndarray, plane: tuple[np.ndarray, float], l1: float, l2: float
) -> float:
    w, b = plane
    loss = np.maximum(0, 1 - (2 * y - 1) * (X @ w + b)).sum()
    cost = loss + l1 * np.abs(w).sum() + l2 / 2 * w @ w
    best = RobustSVC(radius=0.0, l1=l1, l2=l2).fit(X, y).objective_
    return float(abs(cost - best) / (1 + best))


def _tuned_error(result: dict[str, Any], route: str, steps: tuple[int, ...]) -> float:
    points = [a * len(SHARES) + b for a, b in itertools.product(steps, repeat=2)]
    return float(result["errors"][route][min(points, key=result["mistakes"][route].__getitem__)])


def run(repeats: int, runner: Runner) -> Report:
    """Tune by both routes with the same number of fits, on the same samples."""
    trials = list(itertools.product(USEFUL_FEATURES, SIZES, range(repeats)))
    results = runner.run([Job(tuning_trial, trial) for trial in trials])
    scores = pd.DataFrame(
        {"useful": useful, "size": size, "repeat": repeat, "fits": int(budget)}
        | {route: _tuned_error(result, route, steps) for route in ROUTES}
        for (useful, size, repeat), result in zip(trials, results, strict=True)
        for budget, steps in BUDGETS.items()
    )
    gap = (scores.radii - scores.penalties).groupby([scores.useful, scores["size"], scores.fits])
    cells = gap.agg(with_interval).unstack().rename(columns="{} fit(s)".format)
    full = scores[scores.fits == scores.fits.max()].groupby(["useful", "size"]).penalties.mean()
    cells.insert(0, "error by λ, 36 fits", full.map("{:.2f}".format))
    cells.index = [f"{useful} useful, m = {size}" for useful, size in cells.index]
    total = pd.DataFrame(results)
    text = (
        "# Tuning the elastic net through γ and γ′\n\n"
        "Error in per cent when tuned through λ₁ and λ₂, and the change when tuned through the "
        f"radii with as many fits (95% interval over {repeats} paired samples; below 0 favours "
        f"the radii).\n\n{markdown_table(cells)}\n\n"
        f"Of {len(trials) * len(SHARES) ** 2} fits by radii, {total.separable.sum()} had no loss, "
        f"which leaves no λ to map to. {total.mapped.sum()} were mapped, and missed the elastic "
        f"net's optimum by at most {total.map_gap.max():.0e}, relative."
    )
    return Report("elastic-net", text, scores, {"repeats": repeats}, _figure(scores))


def _figure(scores: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(len(USEFUL_FEATURES), len(SIZES), sharex=True, squeeze=False)
    for axes, ((useful, size), view) in zip(
        panels.flat, scores.groupby(["useful", "size"]), strict=True
    ):
        for route, label, marker in zip(ROUTES, ("γ, γ′", "λ₁, λ₂"), "os", strict=True):
            errors = view.groupby("fits")[route]
            spread = errors.agg(half_width)
            axes.errorbar(
                list(BUDGETS), errors.mean(), spread, marker=marker, label=label, capsize=3
            )
        axes.set_title(f"{useful} of {FEATURES} features useful, m = {size}", fontsize="medium")
    panels[0, 0].legend(title="tuned through")
    figure.supxlabel("fits spent on tuning", fontsize="medium")
    figure.supylabel("error, % (95% interval)", fontsize="medium")
    return figure
