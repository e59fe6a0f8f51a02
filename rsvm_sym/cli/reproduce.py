"""`rsvm reproduce`: run Table 4, or a study of one of the papers' open questions."""

import argparse
import importlib
import sys
from pathlib import Path

from rsvm_sym.cli import learning

# The module in rsvm_sym.experiments, and the question.
ON_DATA_SETS = {
    "table4": ("table4", "five methods on thirteen data sets, beside the printed figures"),
    "shifted-threshold": (
        "studies.shifted_threshold",
        "RCSSVM against a regularised CSSVM with a shifted threshold",
    ),
    "variance-datasets": (
        "studies.variance_datasets",
        "the variance margin on the thirteen data sets",
    ),
}
SIMULATED = {
    "sample-radii": ("studies.sample_radii", "a radius for each sample, under uneven noise"),
    "elastic-net": ("studies.elastic_net", "tuning the elastic net through two radii"),
    "variance-map": ("studies.variance_map", "where the variance margin beats the SVM"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the experiments and their options."""
    experiments = parser.add_subparsers(dest="experiment", required=True, metavar="NAME")
    whole = learning.whole_number
    for name, (_, question) in (ON_DATA_SETS | SIMULATED).items():
        experiment = experiments.add_parser(name, help=question, description=question)
        add = experiment.add_argument
        if name in ON_DATA_SETS:
            add("--data", type=Path, metavar="DIR", help="the data sets (default: from OpenML)")
            add("--datasets", nargs="+", default=[], metavar="NAME", help="run on these only")
            add("--seeds", type=whole(1, 1000), default=3, metavar="N", help="fold seeds (3)")
        else:
            add("--repeats", type=whole(2, 10_000), metavar="N", help="samples for each condition")
        if name == "table4":
            learning.add_model_argument(experiment)
        add(
            "--out",
            type=Path,
            default=Path("rsvm-results"),
            metavar="DIR",
            help="for the results, and the finished work that a rerun resumes (rsvm-results)",
        )
        learning.add_runner_arguments(experiment)


def run(arguments: argparse.Namespace) -> int:
    """Run the experiment, print its report, and save it with its scores and figure."""
    learning.start("reproduce")
    from rsvm_sym.experiments.datasets import load_datasets
    from rsvm_sym.experiments.model_files import methods_in
    from rsvm_sym.experiments.validation import Design

    module, _ = (ON_DATA_SETS | SIMULATED)[arguments.experiment]
    experiment = importlib.import_module(f"rsvm_sym.experiments.{module}")
    runner = learning.make_runner(arguments, arguments.out / "checkpoints")
    if arguments.experiment in SIMULATED:
        report = experiment.run(arguments.repeats or experiment.REPEATS, runner)
    else:
        own = {"own": methods_in(arguments.model, learning.METHODS)} if "model" in arguments else {}
        if arguments.data is None:
            print("no --data folder, so the data sets come from OpenML", file=sys.stderr)
        tables = load_datasets(arguments.data, arguments.datasets)
        report = experiment.run(tables, Design(tuple(range(arguments.seeds))), runner, **own)
    report.design["cpu_seconds"] = round(runner.cpu_seconds)
    print(report.text, flush=True)
    report.save(arguments.out)
    print(f"saved {arguments.out / report.name}.md, .json and .png", file=sys.stderr)
    return 0
