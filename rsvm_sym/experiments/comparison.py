"""The methods side by side on one table, by nested cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.measures import measures
from rsvm_sym.experiments.methods import NO_METHODS, Method, standard_methods
from rsvm_sym.experiments.reports import Report, markdown_table, with_spread
from rsvm_sym.experiments.tables import Table
from rsvm_sym.experiments.validation import Design, cross_validate


def compare(
    table: Table,
    names: Sequence[str],
    design: Design,
    runner: Runner,
    own: Mapping[str, Method] = NO_METHODS,
) -> Report:
    """Tune each method for GM inside each fold, and report how it does on the fold."""
    y = table.y
    methods = {name: m for name, m in {**standard_methods(y), **own}.items() if name in names}
    scores = cross_validate({"table": table}, {"table": methods}, design, runner)
    scores = scores.query("protocol == 'nested' and reading == 'specificity'")
    found, false = scores.true_positives, scores.false_positives
    scores = scores[["seed", "method", "gm", "failed"]].assign(
        sensitivity=100 * found / y.sum(),
        specificity=100 * (1 - false / (~y).sum()),
        precision=100 * found / (found + false).clip(lower=1),
        f1=measures(found.to_numpy(), false.to_numpy(), y, "precision")[0],
        used=100 * scores.used,
    )
    headings = {"gm": "GM", "f1": "F1", "used": "features used"}
    columns = ["gm", "sensitivity", "specificity", "precision", "f1", "used"]
    groups = scores.groupby("method", sort=False)
    cells = pd.DataFrame({headings.get(c, c): groups[c].agg(with_spread) for c in columns})
    parts = [
        f"Nested cross-validation: {design.folds} stratified folds, {design.inner_folds} inner "
        f"folds, {len(design.seeds)} fold seed(s).\nPer cent, mean ± standard deviation over the "
        "seeds. Tuned for GM = sqrt(sensitivity * specificity).",
        markdown_table(cells, "method"),
        "The spread shows only the luck of the folds. A new sample would vary more: one positive "
        f"row is {100 / y.sum():.1f} points of sensitivity.",
    ]
    parts += [
        f"{name}: {count} fit(s) in its grid failed, and their settings were not eligible."
        for name, count in groups["failed"].sum().items()
        if count
    ]
    return Report("compare", "\n\n".join(parts), scores, asdict(design))
