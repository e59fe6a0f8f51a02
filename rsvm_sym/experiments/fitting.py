"""Fitting every setting of a grid on one training set."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.pipeline import Pipeline

from rsvm_sym import estimators
from rsvm_sym.errors import Error, ModelError

# Steps of 0.15 margins. They miss ±1 on purpose: a collapsed SVM scores every sample ±1, and a
# threshold there would classify by rounding error.
THRESHOLDS = tuple(0.15 * step for step in sorted(range(-13, 14), key=abs))
# A weight counts as zero below this share of the largest: interior-point zeros are not exact.
NEGLIGIBLE_WEIGHT = 1e-6


class Candidates(Protocol):
    """The settings of one classifier, among which cross-validation chooses."""

    @property
    def size(self) -> int: ...

    def parts(self) -> Sequence[tuple["Candidates", Any]]:
        """Those that one job fits, each with the JSON that stands for them in a checkpoint."""

    def fitted(self, X: np.ndarray, y: np.ndarray) -> list[Any]:
        """A classifier for each setting. One that failed is None, or the reason."""

    def positives(self, model: Any, X: np.ndarray) -> np.ndarray:
        """Which rows are called positive, with a column for each of the first `THRESHOLDS`."""


@dataclass(frozen=True)
class Grid:
    """Settings of one estimator, "robust" or "variance", most regularised first.

    A setting is plain JSON: a pair stands for the values of the negative and positive classes.
    """

    estimator: str
    settings: Sequence[dict[str, Any]]

    def __post_init__(self) -> None:
        if self.estimator not in ("robust", "variance"):
            raise ModelError(f"there is no estimator {self.estimator!r}. Use --model for your own.")

    @property
    def size(self) -> int:
        return len(self.settings)

    def parts(self) -> list[tuple["Grid", Any]]:
        """The whole grid is one job, since each fit starts from the last."""
        return [(self, asdict(self))]

    def fitted(self, X: np.ndarray, y: np.ndarray) -> list[Any]:
        settings = [
            {name: dict(enumerate(v)) if isinstance(v, list) else v for name, v in setting.items()}
            for setting in self.settings
        ]
        with quietly():
            return _fit_all(self.estimator, settings, X, y.astype(int))

    def positives(self, model: Any, X: np.ndarray) -> np.ndarray:
        return model.decision_function(X)[:, None] > np.array(THRESHOLDS)


def quietly() -> warnings.catch_warnings:
    """A wide grid is meant to reach settings that collapse to w = 0; they simply score badly."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def _fit_all(
    estimator: str, settings: list[dict[str, Any]], X: np.ndarray, y: np.ndarray
) -> list[Any]:
    if estimator == "robust" or len(settings) == 1:
        try:
            if estimator == "robust":
                return list(estimators.fit_path(X, y, settings))
            return [estimators.VarianceMarginSVC(**settings[0]).fit(X, y)]
        except Error:
            if len(settings) == 1:
                return [None]
    return [model for setting in settings for model in _fit_all(estimator, [setting], X, y)]


def share_of_features_used(model: Any) -> float:
    """Return the share of weights that are not zero, or 1 for a model that has none."""
    last = model[-1] if isinstance(model, Pipeline) else model
    sizes = np.abs(getattr(last, "coef_", 1.0))
    return float(np.mean(sizes > max(NEGLIGIBLE_WEIGHT * sizes.max(), 1e-12)))
