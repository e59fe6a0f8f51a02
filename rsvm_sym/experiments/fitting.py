"""Fitting every setting of a grid on one training set."""

import warnings
from typing import Any

import numpy as np

from rsvm_sym import estimators
from rsvm_sym.errors import Error
from rsvm_sym.experiments.methods import Grid

# A weight counts as zero below this share of the largest: interior-point zeros are not exact.
NEGLIGIBLE_WEIGHT = 1e-6


def fit_grid(grid: Grid, X: np.ndarray, y: np.ndarray) -> list[Any]:
    """Return a fitted classifier for each setting, or None where the fit failed."""
    settings = [
        {name: dict(enumerate(v)) if isinstance(v, list) else v for name, v in setting.items()}
        for setting in grid.settings
    ]
    with warnings.catch_warnings():
        # A wide grid is meant to reach settings that collapse to w = 0; they simply score badly.
        warnings.simplefilter("ignore", UserWarning)
        return _fit_all(grid.estimator, settings, X, y.astype(int))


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


def share_of_features_used(coef: np.ndarray) -> float:
    """Return the share of weights that are not zero."""
    sizes = np.abs(coef)
    return float(np.mean(sizes > max(NEGLIGIBLE_WEIGHT * sizes.max(), 1e-12)))
