"""Katsumata and Takeda's Table 4, and whether the conclusions drawn from it survive."""

import itertools
from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from rsvm_sym.experiments.contrasts import describe_contrasts, draw_contrasts
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.measures import READINGS
from rsvm_sym.experiments.methods import NO_METHODS, PAPER_METHODS, Method, standard_methods
from rsvm_sym.experiments.published import printed
from rsvm_sym.experiments.reports import (
    Report,
    by_dataset,
    markdown_table,
    paired_table,
    paired_tests,
    with_spread,
)
from rsvm_sym.experiments.tables import Table
from rsvm_sym.experiments.validation import PROTOCOLS, Design, cross_validate

BASELINES, ROBUST = list(PAPER_METHODS[:3]), list(PAPER_METHODS[3:])
SIGNIFICANCE = 0.05


def run(
    tables: Mapping[str, Table],
    design: Design,
    runner: Runner,
    own: Mapping[str, Method] = NO_METHODS,
) -> Report:
    """Cross-validate the five methods and a user's `own`, and set the result beside the paper's."""
    methods = {
        name: {k: m for k, m in standard_methods(table.y).items() if k in PAPER_METHODS} | dict(own)
        for name, table in tables.items()
    }
    scores = cross_validate(tables, methods, design, runner)
    plain, parts = (
        scores[scores.reading == "specificity"],
        [describe(scores[~scores.method.isin(own)])],
    )
    if own:
        # A family of tests of their own, so that those of the paper's claims stay as they are.
        pairs = list(itertools.product(own, PAPER_METHODS))
        parts += ["## Your own methods", describe_contrasts(plain, pairs)]
    figure = draw_contrasts(plain, [(name, "cssvm") for name in (*ROBUST, *own)], printed("gm"))
    return Report("table4", "\n\n".join(parts), scores, asdict(design), figure)


def describe(scores: pd.DataFrame) -> str:
    """Return the report on a frame of scores from `cross_validate`."""
    views = {
        (reading, protocol): scores[(scores.reading == reading) & (scores.protocol == protocol)]
        for reading, protocol in itertools.product(READINGS, PROTOCOLS)
    }
    parts = [
        "# Table 4 of Katsumata and Takeda",
        f"Each cell is our mean ± the standard deviation over {scores.seed.nunique()} fold "
        "seed(s), then the printed figure in brackets. The optimistic protocol picks the grid "
        "point on the folds that it reports; the nested one picks it without them.",
    ]
    for (reading, protocol), view in views.items():
        parts.append(f"## From {READINGS[reading]}, {protocol} protocol")
        for measure in ("fm", "gm"):
            ours = by_dataset(view, measure)
            paper = printed(measure).loc[ours.index]
            cells = by_dataset(view, measure, with_spread) + paper.map(" ({:.1f})".format)
            cells.loc["mean"] = ours.mean().map("{:.1f}".format) + paper.mean().map(
                " ({:.1f})".format
            )
            cells.loc["mean distance"] = (ours - paper).abs().mean().map("{:.2f}".format)
            parts.append(markdown_table(cells, measure.upper()))
        parts += ["Wilcoxon's signed-rank test on GM, over data sets:", paired_table(_tests(view))]
    failed = views["specificity", "nested"].query("method not in ['c-svm', 'bmsvm']").failed.sum()
    parts += [*_wins(views), *_sparsity(views["specificity", "optimistic"])]
    parts.append(f"Fits that failed, and whose settings were therefore not eligible: {failed}.")
    return "\n\n".join(parts)


def _tests(view: pd.DataFrame) -> pd.DataFrame:
    return paired_tests(by_dataset(view, "gm"), list(itertools.product(ROBUST, BASELINES)))


def _win_counts(gm: pd.DataFrame) -> dict[str, int]:
    ahead = gm[ROBUST].sub(gm[BASELINES].max(axis=1), axis=0) > 1e-9
    return {
        **{name: int(count) for name, count in ahead.sum().items()},
        "both": int(ahead.all(axis=1).sum()),
        "either": int(ahead.any(axis=1).sum()),
    }


def _wins(views: Mapping[tuple[str, str], pd.DataFrame]) -> list[str]:
    means = {key: by_dataset(view, "gm") for key, view in views.items()}
    names = means["specificity", "nested"].index
    counts = {"as printed": _win_counts(printed("gm").loc[names])}
    verdicts = []
    for (reading, protocol), gm in means.items():
        label = f"{READINGS[reading]}, {protocol}"
        counts[label] = wins = _win_counts(gm)
        tests = _tests(views[reading, protocol])
        clear = (tests.holm < SIGNIFICANCE) & (tests.wins > tests.losses)
        most = [name for name in ROBUST if 2 * wins[name] > len(names)]
        verdict = {0: "does not survive", 1: f"holds for {''.join(most)} only", 2: "survives"}
        verdicts.append(
            f"- {label}: the claim **{verdict[len(most)]}**. Significant leads (Holm, "
            f"{SIGNIFICANCE:.0%}): {', '.join(tests.index[clear]) or 'none'}."
        )
    return [
        "## Does RCSSVM win in most cases?",
        f"Data sets, of {len(names)}, on which its mean GM is above that of all three other "
        "methods. The claim survives if each RCSSVM wins more than half.",
        markdown_table(pd.DataFrame(counts).T),
        "\n".join(verdicts),
    ]


def _sparsity(view: pd.DataFrame) -> list[str]:
    used = 100 * by_dataset(view, "used")[["cssvm", *ROBUST]]
    densest = by_dataset(view, "densest", "max")["rcssvm-linf"]
    sparser = int((used["rcssvm-linf"] < used["rcssvm-l2"] - 1e-9).sum())
    always = int((densest < 1).sum())
    cells = pd.concat([used, used.mean().to_frame("mean").T]).map("{:.0f}".format)
    return [
        "## Does the box give sparse hyperplanes?",
        "Per cent of features with a weight, at the settings of the first table.",
        markdown_table(cells),
        f"- The box uses fewer features than the ball on {sparser} of {len(used)} data sets: as "
        f"a tendency, the claim **{'survives' if 2 * sparser > len(used) else 'does not survive'}"
        f"**.\n- Every chosen box solution has a zero weight on {always} of {len(used)} data "
        'sets: as printed, for "every solution", it '
        f"**{'survives' if always == len(used) else 'does not survive'}**.",
    ]
