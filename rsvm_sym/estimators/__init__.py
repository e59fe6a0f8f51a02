"""Classifiers for imbalanced data, with scikit-learn's interface."""

from importlib.util import find_spec

from rsvm_sym.errors import MissingExtraError

for _module, _package in (("sklearn", "scikit-learn"), ("highspy", "highspy")):
    if find_spec(_module) is None:
        raise MissingExtraError(
            f"rsvm_sym.estimators needs {_package}, which is not installed. "
            "Install the `learn` extra: pip install 'rsvm-sym[learn]'",
            name=_module,
        )

from rsvm_sym.estimators.classifier import CollapseWarning  # noqa: E402
from rsvm_sym.estimators.path import fit_path  # noqa: E402
from rsvm_sym.estimators.problem import ProblemClassifier  # noqa: E402
from rsvm_sym.estimators.robust import RegularizedModel, RobustSVC  # noqa: E402
from rsvm_sym.estimators.variance_margin import VarianceMarginSVC  # noqa: E402

__all__ = [
    "CollapseWarning",
    "ProblemClassifier",
    "RegularizedModel",
    "RobustSVC",
    "VarianceMarginSVC",
    "fit_path",
]
