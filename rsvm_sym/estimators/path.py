"""Many fits of `RobustSVC` to the same data, each started from the last."""

from collections.abc import Iterable, Mapping
from typing import Any

from rsvm_sym.errors import ModelError
from rsvm_sym.estimators.hinge.solver import HingeSolver
from rsvm_sym.estimators.robust import RobustSVC


def fit_path(
    X: Any,
    y: Any,
    settings: Iterable[Mapping[str, Any]],
    *,
    sample_weight: Any = None,
    sample_radius: Any = None,
) -> list[RobustSVC]:
    """`[RobustSVC(**s).fit(X, y) for s in settings]`, with the work shared along the sequence.

    The order affects only the time: it is least when neighbouring settings are close.
    """
    template = RobustSVC()
    known = set(template.get_params())
    models = []
    for setting in settings:
        if not isinstance(setting, Mapping) or not known.issuperset(setting):
            raise ModelError(
                f"Each setting must be a dict with keys among {sorted(known)}, not {setting!r}. "
                "To expand a grid, pass sklearn.model_selection.ParameterGrid(grid)."
            )
        models.append(RobustSVC(**setting))
    samples = template._samples(X, y, sample_weight, sample_radius)
    learned = {name: value for name, value in vars(template).items() if name not in known}
    solver = HingeSolver()
    for model in models:
        for name, value in learned.items():
            setattr(model, name, value)
        model._fit_samples(samples, solver)
    return models
