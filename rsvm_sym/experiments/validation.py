"""Cross-validation of whole grids, by the optimistic protocol and by the nested one.

scikit-learn's search would fit each setting afresh, for each method, measure and outer fold.
Here a grid is fitted once for each training set, along a warm path, and only its confusion
counts are kept; every protocol, reading and threshold is then a selection among counts.

The folds are dealt into blocks. The setting for a fold is chosen by cross-validation over the
*other* blocks, which never see that fold, and is refitted on all the other folds. Leaving out
blocks a and b validates on b for the folds of a, and on a for the folds of b, so it is one fit.
"""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from rsvm_sym.errors import DataError, SolverError
from rsvm_sym.experiments.fitting import THRESHOLDS, Candidates, share_of_features_used
from rsvm_sym.experiments.jobs import Job, Runner
from rsvm_sym.experiments.measures import READINGS, measures
from rsvm_sym.experiments.methods import Method
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.tables import Table

PROTOCOLS = ("optimistic", "nested")


@dataclass(frozen=True)
class Design:
    """The seeds that deal the rows into stratified folds, and the numbers of folds."""

    seeds: Sequence[int] = (0,)
    folds: int = 10
    inner_folds: int = 4

    def assign(self, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's fold and block."""
        if not 2 <= self.inner_folds < self.folds:
            raise DataError(
                f"{self.folds} folds with {self.inner_folds} inner folds cannot be nested. "
                "Use at least 2 inner folds, and more outer folds than inner ones."
            )
        if (smallest := min(y.sum(), (~y).sum())) < self.folds:
            raise DataError(
                f"the smaller class has {smallest} row(s), too few for {self.folds} folds. "
                "Lower --folds (to 3 at least), or collect more rows."
            )
        fold = np.empty(len(y), dtype=int)
        splitter = StratifiedKFold(self.folds, shuffle=True, random_state=seed)
        for number, (_, rows) in enumerate(splitter.split(y, y)):
            fold[rows] = number
        return fold, fold % (self.inner_folds + 1)

    def held_out(self, y: np.ndarray, seed: int) -> list[list[np.ndarray]]:
        """Return, for each training set, the masks of what it leaves out: a fold or two blocks."""
        fold, block = self.assign(y, seed)
        return [[fold == number] for number in range(self.folds)] + [
            [block == a, block == b] for a, b in self.block_pairs()
        ]

    def block_pairs(self) -> list[tuple[int, int]]:
        """Return the pairs of blocks that the inner fits leave out."""
        return list(itertools.combinations(range(self.inner_folds + 1), 2))


def cross_validate(
    tables: Mapping[str, Table],
    methods: Mapping[str, Mapping[str, Method]],
    design: Design,
    runner: Runner,
) -> pd.DataFrame:
    """Score each table's methods: a row for each seed, method, protocol and reading.

    `fm` and `gm` come from the counts pooled over the folds, at the settings of best GM in that
    reading. `used` is the mean share of features with a weight, `densest` the largest such
    share, and `failed` the number of fits in the method's grid that raised an error.
    """
    jobs: list[Job] = []
    places: dict[tuple[str, int, int], list[slice]] = {}
    # Seed by seed, so that a run that is cut short has whole seeds to show.
    for seed, (name, table) in itertools.product(design.seeds, tables.items()):
        y = table.y
        splits, fingerprint = design.held_out(y, seed), _fingerprint(table)
        for grid in {id(method.grid): method.grid for method in methods[name].values()}.values():
            places[name, seed, id(grid)] = spans = []
            for held_out in splits:
                rows, start = hashlib.sha256(np.array(held_out).tobytes()).hexdigest(), len(jobs)
                for part, settings in grid.parts():
                    identity = [fingerprint, rows, settings, THRESHOLDS]
                    jobs.append(
                        Job(count_predictions, (table.features, y, held_out, part), identity)
                    )
                spans.append(slice(start, len(jobs)))
    results = runner.run(jobs)

    def outcomes(name: str, seed: int, method: Method) -> list[list[Any]]:
        return [[*itertools.chain(*results[span])] for span in places[name, seed, id(method.grid)]]

    return pd.DataFrame(
        {"dataset": name, "seed": seed, "method": label, **row}
        for name, table in tables.items()
        for seed in design.seeds
        for label, method in methods[name].items()
        for row in _select(outcomes(name, seed, method), label, method, table.y, design, seed)
    )


def _fingerprint(table: Table) -> str:
    rows = pd.util.hash_pandas_object(table.features, index=False).to_numpy()
    return hashlib.sha256(rows.tobytes() + table.y.tobytes()).hexdigest()


def count_predictions(
    features: pd.DataFrame, y: np.ndarray, held_out: list[np.ndarray], grid: Candidates
) -> list[dict[str, Any] | str | None]:
    """Fit preprocessing and grid on the other rows, and count positives in each held-out part.

    For each setting, `counts[part][0 or 1][threshold]` are the true and the false positives. A
    setting that failed has None or the reason in their place.
    """
    train = ~np.any(held_out, axis=0)
    if not (features[train].nunique() > 1).any():
        return [None] * grid.size
    X = make_preprocessor(features).fit(features[train]).transform(features)
    outcomes: list[dict[str, Any] | str | None] = []
    for model in grid.fitted(X[train], y[train]):
        if model is None or isinstance(model, str):
            outcomes.append(model)
            continue
        counts = []
        for rows in held_out:
            above = grid.positives(model, X[rows])
            counts.append([above[y[rows]].sum(0).tolist(), above[~y[rows]].sum(0).tolist()])
        outcomes.append({"counts": counts, "used": share_of_features_used(model)})
    return outcomes


def _select(
    results: list[Any], label: str, method: Method, y: np.ndarray, design: Design, seed: int
) -> list[dict[str, Any]]:
    chosen = range(method.grid.size) if method.chosen is None else method.chosen
    results = [[outcomes[setting] for setting in chosen] for outcomes in results]
    reasons = [o for outcomes in results for o in outcomes if isinstance(o, str)]
    results = [[None if isinstance(o, str) else o for o in outcomes] for outcomes in results]
    advice = "Check that the features vary within each class, or leave it out with --methods."
    cause = f"The first failure was: {reasons[0]}" if reasons else advice
    failure = SolverError(f"no setting of {label} could be fitted on every fold. {cause}")
    thresholds = len(THRESHOLDS) if method.shifts_threshold else 1

    def counts(outcomes: list[Any], part: int) -> np.ndarray:
        """True and false positives of each candidate; smaller shifts come first, to win ties."""
        table = np.full((len(outcomes), 2, thresholds), np.nan)
        for row, outcome in zip(table, outcomes, strict=True):
            row[:] = np.array(outcome["counts"][part])[:, :thresholds] if outcome else np.nan
        return table.transpose(1, 2, 0).reshape(2, -1)

    outer = np.array([counts(outcomes, 0) for outcomes in results[: design.folds]])
    inner = np.zeros((design.inner_folds + 1, *outer.shape[1:]))
    for (a, b), outcomes in zip(design.block_pairs(), results[design.folds :], strict=True):
        inner[a] += counts(outcomes, 1)
        inner[b] += counts(outcomes, 0)
    fold, block = design.assign(y, seed)
    block_of = [block[fold == number][0] for number in range(design.folds)]

    rows = []
    for reading, protocol in itertools.product(READINGS, PROTOCOLS):
        if protocol == "optimistic":
            picks = [_best(outer.sum(0), y, reading, failure)] * design.folds
        else:
            # Adding 0 × the refit's counts rules out only the settings whose refit failed.
            picks = [
                _best(inner[own] + 0 * outer[number], y[block != own], reading, failure)
                for number, own in enumerate(block_of)
            ]
        found, false = outer[np.arange(design.folds), :, picks].sum(0)
        fm, gm = measures(found, false, y, reading)
        used = [results[number][pick % len(chosen)]["used"] for number, pick in enumerate(picks)]
        rows.append(
            {
                "protocol": protocol,
                "reading": reading,
                "fm": float(fm),
                "gm": float(gm),
                "true_positives": int(found),
                "false_positives": int(false),
                "used": float(np.mean(used)),
                "densest": max(used),
                "failed": sum(outcomes.count(None) for outcomes in results),
            }
        )
    return rows


def _best(counts: np.ndarray, y: np.ndarray, reading: str, failure: SolverError) -> int:
    _, gm = measures(counts[0], counts[1], y, reading)
    if np.isnan(gm).all():
        raise failure
    return int(np.nanargmax(gm))
