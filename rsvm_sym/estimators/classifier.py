"""What the binary classifiers share: checks of their input, class weights and predictions."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rsvm_sym.errors import DataError, Error, ModelError
from rsvm_sym.estimators.hinge.problem import Matrix, Vector


class CollapseWarning(UserWarning):
    """The fit gives every sample the same label, or its normal vector shrinks towards 0."""


@contextmanager
def _as_data_error() -> Iterator[None]:
    """scikit-learn's messages about bad input are good; they only need the toolkit's type."""
    try:
        yield
    except (Error, NotFittedError):
        raise
    except ValueError as error:
        raise DataError(str(error)) from None


def number(name: str, value: Any, *, positive: bool = False, most: float = np.inf) -> float:
    """`value` as a float, if it is a finite number from 0 to `most`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and 0 <= value <= most and value < np.inf) or (positive and value == 0):
        wanted = "above 0" if positive else "of at least 0"
        wanted += f" and at most {most:g}" if most < np.inf else ""
        raise ModelError(f"{name} must be a finite number {wanted}, not {value!r}.")
    return float(value)


def per_sample(name: str, values: Any, count: int) -> Vector:
    """One finite, nonnegative number for each sample. A single number stands for all."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must hold numbers, one for each sample.") from None
    if array.ndim == 0:
        array = np.full(count, array)
    if array.shape != (count,):
        raise DataError(
            f"{name} has shape {array.shape}, but X has {count} samples. Give one number for each."
        )
    bad = np.flatnonzero(~(np.isfinite(array) & (array >= 0)))
    if len(bad):
        raise DataError(
            f"{name} must be finite and not negative, but entry {bad[0]} is {array[bad[0]]}."
        )
    return array


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that predicts `classes_[1]` where its decision function is positive."""

    class_weight: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "intercept_")

    def decision_function(self, X: Any) -> Vector:
        """The signed score of each sample; positive for `classes_[1]`."""
        check_is_fitted(self)
        with _as_data_error():
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self._scores(X)

    def predict(self, X: Any) -> Any:
        """The label of each sample."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _scores(self, X: Matrix) -> Vector:
        return X @ self.coef_[0] + self.intercept_[0]

    def _warn_of_one_label(self, scores: Vector, remedy: str) -> None:
        if (scores > 0).all() or not (scores > 0).any():
            message = f"The fit gives every training sample the same label. {remedy}"
            warnings.warn(message, CollapseWarning, stacklevel=3)

    def _training_data(self, X: Any, y: Any, sample_weight: Any) -> tuple[Matrix, Vector, Vector]:
        """Check the input, record its columns and classes, and return X, labels ±1 and weights."""
        # A fit that fails must not leave the last hyperplane beside the new classes.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        with _as_data_error():
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
            try:
                classes = np.unique(y)
            except TypeError:
                raise DataError("y mixes labels of different types. Convert them to one.") from None
            if len(classes) != 2:
                check_classification_targets(y)
        if len(classes) > 2:
            raise DataError(
                f"Only binary classification is supported. y has {len(classes)} classes: name "
                "one as positive, or wrap the estimator in OneVsRestClassifier."
            )
        if len(classes) < 2:
            raise DataError(f"y has only one class, {classes.tolist()[0]!r}. A fit needs two.")
        self.classes_ = classes
        signs = np.where(y == classes[1], 1.0, -1.0)
        weight = per_sample("sample_weight", 1 if sample_weight is None else sample_weight, len(y))
        if not weight.any():
            raise DataError("Every sample weight is zero. Give weight to samples of both classes.")
        for label, sign in zip(classes.tolist(), (-1, 1), strict=True):
            if not weight @ (signs == sign) > 0:
                raise DataError(
                    f"sample_weight is zero on all of class {label!r}, which leaves only one "
                    "class. A fit needs two."
                )
        return X, signs, weight

    def _per_class(self, name: str, values: Mapping[Any, Any], default: float | None) -> list[Any]:
        """The entries of `values` for the two classes."""
        labels = self.classes_.tolist()
        missing = [label for label in labels if label not in values]
        if missing and (default is None or len(values) > 2 - len(missing)):
            raise ModelError(
                f"{name} has the keys {list(values)}, but the classes are {labels}. "
                f"Give a value for {missing[0]!r}."
            )
        return [values.get(label, default) for label in labels]

    def _costs(self, y: Vector, weight: Vector) -> Vector:
        """Each sample's weight times that of its class."""
        if self.class_weight is None:
            return weight
        if isinstance(self.class_weight, Mapping):
            minus, plus = (
                number("Each class_weight", value, positive=True)
                for value in self._per_class("class_weight", self.class_weight, 1.0)
            )
        elif isinstance(self.class_weight, str) and self.class_weight == "balanced":
            minus, plus = (weight.sum() / (2 * (weight @ (y == sign))) for sign in (-1, 1))
        else:
            raise ModelError(
                "class_weight must be None, 'balanced' or a dict from label to weight, "
                f"not {self.class_weight!r}."
            )
        return weight * np.where(y > 0, plus, minus)
