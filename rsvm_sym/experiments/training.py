"""One classifier on a whole table, and its hyperplane in the table's own units."""

import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline

from rsvm_sym import estimators
from rsvm_sym.errors import DataError, ModelError
from rsvm_sym.experiments.fitting import THRESHOLDS
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.tables import Table

MODEL_FORMAT = 1
_PLAIN = {"C": 1.0, "l1": 0.0}
_ROBUST = {"radius": 0.05, "positive_radius": None, "positive_weight": None, "l1": 0.0, "l2": 0.0}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "c-svm": _PLAIN,
    "bmsvm": _PLAIN,
    "cssvm": {**_PLAIN, "positive_weight": None},
    "rcssvm-l2": _ROBUST,
    "rcssvm-linf": _ROBUST,
    "variance-margin": {"C": 1.0, "shrinkage": 0.1, "positive_weight": 1.0},
}
PARAMETERS = sorted({name for defaults in _DEFAULTS.values() for name in defaults})
_LONGEST_LISTING = 40


def settle(method: str, given: dict[str, float]) -> dict[str, Any]:
    """Return the method's settings, refusing any that it would ignore."""
    for name, value in given.items():
        option = "--" + name.replace("_", "-")
        if name not in _DEFAULTS[method]:
            users = [other for other, defaults in _DEFAULTS.items() if name in defaults]
            raise ModelError(
                f"{option} does not apply to {method}. Choose a --method of {', '.join(users)}."
            )
        if name in ("C", "positive_weight") and value <= 0:
            raise ModelError(f"{option} must be above 0.")
    return _DEFAULTS[method] | given


def _estimator(method: str, settings: dict[str, Any]) -> Any:
    weight = settings.get("positive_weight", 1.0)
    weights = {0: 1.0, 1: weight}
    if method == "variance-margin":
        return estimators.VarianceMarginSVC(
            C=settings["C"], shrinkage=settings["shrinkage"], class_weight=weights
        )
    if "C" in settings:
        return estimators.RobustSVC(
            radius=0.0, l1=settings["l1"], l2=1 / settings["C"], class_weight=weights
        )
    return estimators.RobustSVC(
        radius={0: settings["radius"], 1: settings["positive_radius"]},
        ball=2 if method == "rcssvm-l2" else math.inf,
        l1=settings["l1"],
        l2=settings["l2"],
        class_weight=weights,
    )


def train(table: Table, method: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Fit, and return the model as plain JSON: positive where coef·x + intercept > 0.

    `objective` is that of the problem solved, on the standardised features.
    """
    y = table.y.astype(int)
    derived = {
        "positive_weight": float((y == 0).sum() / y.sum()),
        "positive_radius": settings.get("radius"),
    }
    settings = {name: derived[name] if v is None else v for name, v in settings.items()}
    pipeline = make_pipeline(make_preprocessor(table.features), _estimator(method, settings))
    threshold = _tuned_threshold(pipeline, table.features, y) if method == "bmsvm" else 0.0
    model = pipeline.fit(table.features, y)[-1]
    features = _features(pipeline[0], table.features)
    varying = pipeline[0]["varying"].get_support()
    features["weight"] = 0.0
    features.loc[varying, "weight"] = model.coef_[0] + 0.0
    features = features.sort_values("place", kind="stable")
    coef = features["weight"] / features["scale"]
    intercept = float(model.intercept_[0]) - threshold
    predicted = pipeline.decision_function(table.features) > threshold
    return {
        "format": MODEL_FORMAT,
        "method": method,
        "settings": settings | ({"threshold": threshold} if method == "bmsvm" else {}),
        "positive": table.positive,
        "rows": len(y),
        "features": features["name"].tolist(),
        "coef": coef.tolist(),
        "intercept": intercept - float(coef @ features["mean"]),
        "objective": float(model.objective_),
        "if_missing": features["fill"].tolist(),
        "standardised": {"coef": features["weight"].tolist(), "intercept": intercept},
        "training": {
            "sensitivity": float(recall_score(y, predicted)),
            "specificity": float(recall_score(y, predicted, pos_label=0)),
        },
    }


def _geometric_mean(y: np.ndarray, predicted: np.ndarray) -> float:
    return math.sqrt(recall_score(y, predicted, average=None).prod())


def _tuned_threshold(pipeline: Pipeline, features: pd.DataFrame, y: np.ndarray) -> float:
    folds = min(5, *np.bincount(y))
    if folds < 2:
        raise DataError("bmsvm tunes its threshold on folds, so each class needs at least 2 rows.")
    search = TunedThresholdClassifierCV(
        pipeline,
        scoring=make_scorer(_geometric_mean),
        thresholds=np.array(THRESHOLDS),
        cv=StratifiedKFold(folds, shuffle=True, random_state=0),
    )
    try:
        return float(search.fit(features, y).best_threshold_)
    except ValueError as error:
        raise DataError(f"bmsvm has no threshold to tune: {error} Try --method cssvm.") from None


def _features(preprocessor: Pipeline, table: pd.DataFrame) -> pd.DataFrame:
    """Describe each transformed feature as (value − mean)/scale of a column or an indicator."""
    steps = preprocessor["columns"].named_transformers_
    numeric = list(table.select_dtypes("number"))
    nominal = list(table.select_dtypes(exclude="number"))
    rows: list[tuple[Any, ...]] = []
    if numeric:
        imputer, scaler = steps["numeric"]
        rows += zip(numeric, numeric, scaler.mean_, scaler.scale_, imputer.statistics_, strict=True)
    if nominal:
        imputer, encoder = steps["nominal"]
        for name, levels, fill in zip(
            nominal, encoder.categories_, imputer.statistics_, strict=True
        ):
            for level in levels[1:] if len(levels) == 2 else levels:
                rows.append((name, f"{name}={level}", 0.0, 1.0, float(level == fill)))
    features = pd.DataFrame(rows, columns=["column", "name", "mean", "scale", "fill"])
    return features.assign(place=table.columns.get_indexer(features["column"]))


def describe(model: dict[str, Any]) -> str:
    """Return the model for a terminal, with its heaviest features if there are many."""
    weights = model["standardised"]["coef"]
    shown = sorted(np.argsort(-np.abs(weights), kind="stable")[:_LONGEST_LISTING])
    width = max(len("intercept"), *(len(model["features"][index]) for index in shown))
    settings = ", ".join(f"{name} {value:.6g}" for name, value in model["settings"].items())
    lines = [
        f"method: {model['method']} ({settings})",
        f"objective: {model['objective']:.6g}",
        "on the training rows: sensitivity {sensitivity:.1%}, specificity {specificity:.1%} "
        "(`rsvm compare` scores unseen rows)".format(**model["training"]),
        "",
        f"{'feature':<{width}} {'coef':>12} {'standardised':>13}",
        *(
            f"{model['features'][i]:<{width}} {model['coef'][i]:>12.5g} {weights[i]:>13.5g}"
            for i in shown
        ),
        f"{'intercept':<{width}} {model['intercept']:>12.5g} "
        f"{model['standardised']['intercept']:>13.5g}",
    ]
    if len(weights) > len(shown):
        lines.append(f"These are the {len(shown)} heaviest of {len(weights)}; --json has them all.")
    return "\n".join(lines)
