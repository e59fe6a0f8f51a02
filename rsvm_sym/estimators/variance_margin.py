"""The SVM of Parker and Parker, "A Modified Construction for a Support Vector Machine to
Accommodate Class Imbalances", whose margins are measured in each class's own spread."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.utils import check_random_state

from rsvm_sym.errors import DataError, LimitError, ModelError
from rsvm_sym.estimators.classifier import BinaryClassifier, CollapseWarning, number
from rsvm_sym.estimators.hinge.problem import Matrix, Vector
from rsvm_sym.estimators.samples import Samples, distinct_samples
from rsvm_sym.estimators.spread.covariances import Classes
from rsvm_sym.estimators.spread.hard_margin import hard_margin
from rsvm_sym.estimators.spread.soft_margin import soft_margin

_KERNELS = ("linear", "rbf", "laplacian", "poly")
_LARGEST_RANK = 2000
_LARGEST_DENSE_COPY = 50_000_000


class VarianceMarginSVC(BinaryClassifier):
    """An SVM that leaves each class a margin in proportion to its standard deviation.

        minimise  ½‖β‖² + Σ C_i ζ_i
        subject to  y_i(x_i·β + β₀)/σ_i ≥ 1 − ζ_i  and  ζ_i ≥ 0

    σ_i is the standard deviation of sample i's class along β/‖β‖. The hard margin has ζ = 0 and is
    solved to its global optimum. The soft margin is not convex: the fit is the best local optimum
    from `n_starts` starts, which need not be global.

    Parameters
    ----------
    C : float or None, default=1
        The cost of slack, which the sample's and the class's weight multiply. None is the hard
        margin.
    shrinkage : float in [0, 1] or "auto", default="auto"
        Each covariance S becomes (1 − shrinkage)·S + shrinkage·(trace S/n_features)·I. "auto" is
        0.1 with a kernel or a singular covariance, and otherwise 0.
    kernel : {"linear", "rbf", "laplacian", "poly"} or callable, default="linear"
        A callable takes two samples, and must be positive semidefinite.
    gamma : float or "scale", default="scale"
        As in scikit-learn's kernels. "scale" is 1 over the sum of the features' variances.
    degree : int, default=3
    coef0 : float, default=1
        The "poly" kernel is (gamma·x·x′ + coef0)^degree.
    n_components : int, default=300
        The kernel is exact up to this many distinct samples. Past that, it is Nyström's
        approximation on so many random ones.
    n_starts : int, default=8
    class_weight : dict or "balanced", default=None
        A factor on the costs of each class. It does not affect the covariances.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features)
        β. Only with the linear kernel.
    intercept_ : ndarray of shape (1,)
    classes_ : ndarray of shape (2,)
    objective_ : float
        The objective above, or its infimum if the fit has collapsed.
    spreads_ : ndarray of shape (2,)
        σ for each of `classes_`.
    multipliers_ : ndarray of shape (n_samples,)
        The multipliers α of the margin constraints.
    stationarity_residual_ : float
        The 2-norm of the Lagrangian's gradient in β.
    collapsed_ : bool
        Whether β → 0 did as well as any start. Then β = 0, and the multipliers and the residual,
        which need a direction, are NaN.
    shrinkage_ : float
        The shrinkage that was used.
    """

    def __init__(
        self,
        C: float | None = 1.0,
        *,
        shrinkage: float | str = "auto",
        kernel: str | Callable[[Vector, Vector], float] = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int = 300,
        n_starts: int = 8,
        class_weight: Mapping[Any, float] | str | None = None,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.shrinkage = shrinkage
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.n_components = n_components
        self.n_starts = n_starts
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the boundary. A weight counts as copies of its sample, in the covariances too."""
        X, signs, weight = self._training_data(X, y, sample_weight)
        C = None if self.C is None else number("C", self.C, positive=True)
        automatic = isinstance(self.shrinkage, str) and self.shrinkage == "auto"
        shrinkage = (
            None if automatic else number("shrinkage, unless 'auto',", self.shrinkage, most=1)
        )
        n_starts = _count("n_starts", self.n_starts)
        try:
            random = check_random_state(self.random_state)
        except ValueError as error:
            raise ModelError(f"random_state: {error}") from None

        samples = distinct_samples(X, signs, weight)
        cost = self._costs(samples.y, samples.weight)
        self._feature_map = self._fitted_feature_map(samples, random)
        features, origin = self._features(samples)
        classes = Classes(features, samples.y, samples.weight, shrinkage, self.kernel != "linear")
        if C is None:
            data = classes.whitened()
            found = hard_margin(data)
        else:
            self._require_spread(classes)
            data = classes.whitened()
            found = soft_margin(data, C * cost, n_starts, random)

        direction = data.basis @ found.w
        length = np.linalg.norm(direction)
        self._normal = found.r * direction / length
        intercept = found.b / length - float(self._normal @ data.centre)
        self.collapsed_ = bool(found.r == 0)
        if self.collapsed_:
            warnings.warn(
                "The objective is least as β → 0, so every sample gets the same label. "
                "Set class_weight='balanced', or raise C or shrinkage.",
                CollapseWarning,
                stacklevel=2,
            )
            found = replace(found, alpha=np.full(len(cost), np.nan))
            self.stationarity_residual_ = np.nan
        else:
            gradient = classes.stationarity(self._normal, intercept, found.alpha)
            self.stationarity_residual_ = float(np.linalg.norm(gradient))
            if C is not None and not self.stationarity_residual_ <= 1e-2 * found.r:
                warnings.warn(
                    f"The fit is not stationary: the residual is {self.stationarity_residual_:.3g} "
                    f"at ‖β‖ = {found.r:.3g}. Standardise the features, or lower C.",
                    ConvergenceWarning,
                    stacklevel=2,
                )
        if self._feature_map is None:
            self.coef_ = self._normal[None]
        self.intercept_ = np.array([intercept - self._normal @ origin])
        self.objective_ = float(found.objective)
        self.spreads_ = data.spreads(found.w) / length
        self.multipliers_ = samples.shared_back(found.alpha)
        self.shrinkage_ = classes.shrinkage
        return self

    def _scores(self, X: Matrix) -> Vector:
        if self._feature_map is None:
            return super()._scores(X)
        return self._feature_map.transform(X) @ self._normal + self.intercept_[0]

    def _require_spread(self, classes: Classes) -> None:
        for label, singular in zip(self.classes_.tolist(), classes.singular, strict=True):
            if singular and classes.shrinkage == 0:
                raise DataError(
                    f"Class {label!r} has no variance along some direction, where its margin is "
                    "undefined: it has too few samples, or a feature is constant within it. "
                    "Set shrinkage above 0, or to 'auto'."
                )

    def _fitted_feature_map(self, samples: Samples, random: Any) -> Any:
        """A map whose inner products are the kernel, from a factor of the Gram matrix."""
        if not (
            callable(self.kernel) or (isinstance(self.kernel, str) and self.kernel in _KERNELS)
        ):
            raise ModelError(
                f"kernel must be a callable or one of {_KERNELS}, not {self.kernel!r}."
            )
        if self.kernel == "linear":
            return None
        options: dict[str, Any] = {}
        if not callable(self.kernel):
            if isinstance(self.gamma, str) and self.gamma == "scale":
                share = samples.weight / samples.weight.sum()
                variance = (share @ (samples.X * samples.X) - (share @ samples.X) ** 2).sum()
                options["gamma"] = 1 / variance if variance > 0 else 1.0
            else:
                options["gamma"] = number("gamma, unless 'scale',", self.gamma, positive=True)
        if self.kernel == "poly":
            options.update(degree=_count("degree", self.degree), coef0=number("coef0", self.coef0))
        rank = min(_count("n_components", self.n_components), len(samples.y))
        _refuse_if_large(len(samples.y), rank, True, "Lower n_components.")
        feature_map = Nystroem(self.kernel, n_components=rank, random_state=random, **options)
        # The map is internal, so it gives arrays whatever output the user has configured.
        return feature_map.set_output(transform="default").fit(_uncentred(samples))

    def _features(self, samples: Samples) -> tuple[Matrix, Vector]:
        """Dense features of the samples, and the origin that they are measured from."""
        if self._feature_map is not None:
            features = self._feature_map.transform(_uncentred(samples))
            return features, np.zeros(features.shape[1])
        copied = sparse.issparse(samples.X)
        m, n = samples.X.shape
        _refuse_if_large(m, n, copied, "Reduce the features first, with TruncatedSVD for instance.")
        return samples.X.toarray() if copied else samples.X, samples.origin


def _uncentred(samples: Samples) -> Matrix:
    return samples.X if sparse.issparse(samples.X) else samples.X + samples.origin


def _count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or value < 1:
        raise ModelError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _refuse_if_large(m: int, n: int, copied: bool, remedy: str) -> None:
    if min(m, n) > _LARGEST_RANK or (copied and m * n > _LARGEST_DENSE_COPY):
        raise LimitError(
            f"{m:,} samples of {n:,} features are too many for dense covariances. The limits are "
            f"{_LARGEST_RANK:,} for the smaller of the two, and {_LARGEST_DENSE_COPY:,} cells for "
            f"sparse input or a kernel. {remedy}"
        )
