"""Does the variance margin help on real imbalanced data, with class costs or without?"""

from collections.abc import Mapping
from dataclasses import asdict

from rsvm_sym.experiments.contrasts import describe_contrasts, draw_contrasts
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.methods import imbalance_ratio, standard_methods
from rsvm_sym.experiments.reports import Report
from rsvm_sym.experiments.tables import Table
from rsvm_sym.experiments.validation import Design, cross_validate

PAIRS = [("variance", "c-svm"), ("variance", "balanced svm"), ("balanced variance", "balanced svm")]


def run(tables: Mapping[str, Table], design: Design, runner: Runner) -> Report:
    """Compare the variance margin with the SVM, both with equal costs and with balanced ones."""
    methods = {}
    for name, table in tables.items():
        standard, ratio = standard_methods(table.y), imbalance_ratio(table.y)
        methods[name] = {
            "c-svm": standard["c-svm"],
            "variance": standard["variance-margin"].with_cost(1.0),
            "balanced svm": standard["cssvm"].with_cost(ratio),
            "balanced variance": standard["variance-margin"].with_cost(ratio),
        }
    scores = cross_validate(tables, methods, design, runner).query("reading == 'specificity'")
    text = "# The variance margin on the thirteen data sets\n\n" + describe_contrasts(scores, PAIRS)
    return Report("variance-datasets", text, scores, asdict(design), draw_contrasts(scores, PAIRS))
