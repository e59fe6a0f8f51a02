"""The classifiers of a user's Python file, as methods of an experiment."""

import hashlib
import pickle
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import (
    GridSearchCV,
    ParameterGrid,
    ParameterSampler,
    RandomizedSearchCV,
)

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.experiments.fitting import quietly
from rsvm_sym.experiments.methods import Method
from rsvm_sym.python_files import describe_failure, load, members, source_files

MOST_SETTINGS = 1000


@dataclass(frozen=True)
class PickledGrid:
    """A classifier at each setting of its grid, pickled with the functions of its file.

    `origin` names it, and changes whenever that file or a module beside it does.
    """

    origin: str
    classifiers: Sequence[bytes]

    @property
    def size(self) -> int:
        return len(self.classifiers)

    def parts(self) -> list[tuple["PickledGrid", Any]]:
        """Each setting is a job, since nothing is known of how long a fit takes."""
        return [
            (PickledGrid(self.origin, [pickled]), [self.origin, number])
            for number, pickled in enumerate(self.classifiers)
        ]

    def fitted(self, X: np.ndarray, y: np.ndarray) -> list[Any]:
        """For each setting, the fitted classifier, or why it failed."""
        with quietly():
            return [_fitted(pickle.loads(pickled), X, y) for pickled in self.classifiers]

    def positives(self, model: Any, X: np.ndarray) -> np.ndarray:
        """Its own predictions, in one column: its threshold is not tuned."""
        return np.reshape(model.predict(X) == 1, (-1, 1))


def _fitted(classifier: Any, X: np.ndarray, y: np.ndarray) -> Any:
    try:
        classifier.fit(X, y.astype(int)).predict(X[:1])
    except MemoryError:
        raise
    except Exception as error:  # As in GridSearchCV, a setting that fails is not eligible.
        return describe_failure(error)
    return classifier


def methods_in(paths: Sequence[Path], taken: Collection[str]) -> dict[str, Method]:
    """Each module-level classifier, under its variable's name, unless that starts with _."""
    methods: dict[str, Method] = {}
    for path in paths:
        try:
            for name, grid in _grids(path).items():
                if name.lower() in {other.lower() for other in (*taken, *methods)}:
                    raise DataError(f"another method is named {name}. Rename the variable.")
                methods[name] = Method(grid)
        except DataError as error:
            raise DataError(f"--model {path}: {error}") from None
    return methods


def _grids(path: Path) -> dict[str, PickledGrid]:
    if path.suffix != ".py" or not path.is_file():
        raise DataError("it is not a Python file. Name one that makes a classifier.")
    public = {name: value for name, value in vars(load(path)).items() if name[0] != "_"}
    found = [member for member in members(public, BaseEstimator) if is_classifier(member.value)]
    if not found:
        raise DataError(
            "it makes no classifier at its top level. Assign one: mine = ProblemClassifier(…)."
        )
    digest = hashlib.sha256(b"\0".join(map(Path.read_bytes, source_files(path)))).hexdigest()
    grids = {}
    for value, _, name in found:
        try:
            pickled = [cloudpickle.dumps(classifier) for classifier in _at_each_setting(value)]
        except Exception as error:
            raise DataError(f"{name} cannot be used: {describe_failure(error)}") from None
        if not pickled:
            raise DataError(f"the grid of {name} is empty. Give it a setting.")
        grids[name] = PickledGrid(f"{name} {digest}", pickled)
    return grids


def _at_each_setting(classifier: Any) -> Iterator[Any]:
    """Unfitted copies, in the order of the search's own grid, each with a fixed seed."""
    settings: Any = [{}]
    if isinstance(classifier, GridSearchCV):
        classifier, settings = classifier.estimator, ParameterGrid(classifier.param_grid)
    elif isinstance(classifier, RandomizedSearchCV):
        seed = classifier.random_state or 0
        settings = ParameterSampler(
            classifier.param_distributions, classifier.n_iter, random_state=seed
        )
        classifier = classifier.estimator
    if len(settings) > MOST_SETTINGS:
        raise LimitError(f"its grid has {len(settings):,} settings. Keep to {MOST_SETTINGS:,}.")
    for setting in settings:
        copy = clone(clone(classifier).set_params(**setting))
        unseeded = (
            k for k, v in copy.get_params().items() if k.endswith("random_state") and v is None
        )
        yield copy.set_params(**dict.fromkeys(unseeded, 0))
