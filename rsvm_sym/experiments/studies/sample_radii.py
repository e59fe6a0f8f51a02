"""Does a radius for each sample help when some training samples are measured badly?"""

import itertools
import warnings

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm_sym.estimators import CollapseWarning, RobustSVC
from rsvm_sym.experiments.jobs import Job, Runner
from rsvm_sym.experiments.reports import Report, half_width, markdown_table, with_interval
from rsvm_sym.experiments.studies.gaussians import GaussianClasses, hyperplane, mistakes

REPEATS = 100
NOISE_LEVELS = (0.5, 1.0, 2.0, 4.0, 8.0)
SLIGHT_NOISE, NOISY_SHARE = 0.25, 0.3
TRAINING, VALIDATION = 100, 500
MEAN_RADII = (0.8, 0.4, 0.2, 0.1, 0.05, 0.01)
CLASSES = GaussianClasses.at_distance(2.5, np.ones(10), 0.0)
BASELINE = "one radius"


def noisy_trial(noise: float, repeat: int) -> dict[str, float]:
    """Return the error on clean samples of each way to use the known noise of each sample."""
    random = np.random.default_rng(repeat)
    X, y = CLASSES.sample(TRAINING, random)
    deviation = np.where(random.random(TRAINING) < NOISY_SHARE, noise, SLIGHT_NOISE)
    X += deviation[:, None] * random.standard_normal(X.shape)
    validation = CLASSES.sample(VALIDATION, random)
    even = np.ones(TRAINING)
    radii_and_weights = {
        BASELINE: (even, even),
        "radii ∝ noise": (deviation, even),
        "the same radii, shuffled": (random.permutation(deviation), even),
        "weights ∝ 1/variance": (even, 1 / (1 + deviation**2)),
    }
    errors = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CollapseWarning)
        for name, (shape, weights) in radii_and_weights.items():
            planes = [
                hyperplane(
                    RobustSVC().fit(X, y, weights, sample_radius=size * shape / shape.mean())
                )
                for size in MEAN_RADII
            ]
            errors[name] = CLASSES.error(*min(planes, key=lambda p: mistakes(p, *validation)))
    return errors


def run(repeats: int, runner: Runner) -> Report:
    """Compare the four ways at each noise level, on the same samples."""
    trials = list(itertools.product(NOISE_LEVELS, range(repeats)))
    results = runner.run([Job(noisy_trial, trial) for trial in trials])
    errors = pd.DataFrame(results, pd.MultiIndex.from_tuples(trials, names=["noise", "repeat"]))
    levels = errors.groupby("noise")
    cells = errors.sub(errors[BASELINE], axis=0).groupby("noise").agg(with_interval)
    cells[BASELINE] = levels[BASELINE].mean().map("{:.2f}".format)
    text = (
        "# A radius for each sample\n\n"
        f"Error on clean samples with one radius, in per cent, and each other method's change "
        f"from it (95% interval over {repeats} paired samples; below 0 is better). "
        f"The Bayes error is {CLASSES.bayes_error():.2f}.\n\n" + markdown_table(cells, "noise")
    )
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, marker in zip(errors, "osv^", strict=True):
        spread = levels[name].agg(half_width)
        axes.errorbar(NOISE_LEVELS, levels[name].mean(), spread, marker=marker, label=name)
    axes.axhline(CLASSES.bayes_error(), color="black", linestyle=":", label="Bayes rule")
    axes.set_xscale("log")
    axes.set_xticks(NOISE_LEVELS, [f"{level:g}" for level in NOISE_LEVELS])
    axes.minorticks_off()
    axes.set_xlabel(f"noise of the badly measured {NOISY_SHARE:.0%} of the training samples")
    axes.set_ylabel("error on clean samples, % (95% interval)")
    axes.legend()
    return Report("sample-radii", text, errors.reset_index(), {"repeats": repeats}, figure)
