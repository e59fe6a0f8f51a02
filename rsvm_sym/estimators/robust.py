"""The classifier of Katsumata and Takeda, "Robust Cost Sensitive Support Vector Machine"."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rsvm_sym.errors import ModelError, SolverError
from rsvm_sym.estimators.classifier import BinaryClassifier, CollapseWarning, number, per_sample
from rsvm_sym.estimators.hinge.problem import HingeProblem, HingeSolution, Vector
from rsvm_sym.estimators.hinge.solver import HingeSolver
from rsvm_sym.estimators.samples import Samples, distinct_samples

_DUAL_EXPONENT = {1: np.inf, 2: 2.0, np.inf: 1.0}
_USELESS_GAP = 1e-3


@dataclass(frozen=True, eq=False)
class RegularizedModel:
    """A problem without uncertainty that has a robust fit's hyperplane among its optima:

        minimise  l1‖w‖₁ + l2/2 ‖w‖₂² + norm_weight·‖w‖_p + Σ costs_i·max(0, 1 − y_i(w·x_i + b))

    `coef` and `intercept` are the robust ones times `scale` = 1/(1 + ‖w‖_p·max γ_i). They attain
    `objective`, with the robust fit's multipliers. The problem can have other optima too.
    """

    scale: float
    l1: float
    l2: float
    norm_weight: float
    p: float
    costs: Vector
    coef: Vector
    intercept: float
    objective: float


class RobustSVC(BinaryClassifier):
    """A linear SVM that guards against every move of each sample within a ball around it.

        minimise  l1‖w‖₁ + l2/2 ‖w‖₂² + Σ C_i ζ_i
        subject to  y_i(w·x_i + b) − γ_i‖w‖_p ≥ 1 − ζ_i  and  ζ_i ≥ 0

    C_i is the sample's weight times its class's, γ_i is its radius, and p is dual to `ball`. Among
    several optima, the fit has the least ‖w‖₂, and the midpoint of the intercepts optimal for it.

    Parameters
    ----------
    radius : float or dict, default=0.05
        The radius of every ball, in the units of the features, or a dict from label to radius.
    ball : {1, 2, inf}, default=2
        The norm that defines the balls. `inf` is a box, and gives sparse hyperplanes.
    l1, l2 : float, default=0
        Weights of the regulariser. With `radius=0`, `l2=1/C` is the classical SVM.
    class_weight : dict or "balanced", default=None
        A factor on the costs of each class. "balanced" gives both classes the same total cost.
    tol : float, default=1e-7
        The largest duality gap to accept, relative to the objective.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features)
    intercept_ : ndarray of shape (1,)
    classes_ : ndarray of shape (2,)
        The labels, sorted. The second has y = +1.
    objective_ : float
        The objective at `coef_` and `intercept_`.
    multipliers_ : ndarray of shape (n_samples,)
        The multipliers α of the margin constraints. Those of ζ ≥ 0 are C − α.
    duality_gap_ : float
        `objective_` minus the dual objective at `multipliers_`.
    regularized_ : RegularizedModel
        The equivalent problem without uncertainty.
    solver_ : {"interior point", "simplex", "cvxpy"}
        The method that found the optimum.
    """

    def __init__(
        self,
        radius: float | Mapping[Any, float] = 0.05,
        *,
        ball: float = 2,
        l1: float = 0.0,
        l2: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
        tol: float = 1e-7,
    ) -> None:
        self.radius = radius
        self.ball = ball
        self.l1 = l1
        self.l2 = l2
        self.class_weight = class_weight
        self.tol = tol

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_radius: Any = None) -> Self:
        """Fit the hyperplane. `sample_radius`, one radius for each sample, replaces `radius`."""
        samples = self._samples(X, y, sample_weight, sample_radius)
        return self._fit_samples(samples, HingeSolver())

    def _samples(self, X: Any, y: Any, sample_weight: Any, sample_radius: Any) -> Samples:
        X, signs, weight = self._training_data(X, y, sample_weight)
        if sample_radius is not None:
            sample_radius = per_sample("sample_radius", sample_radius, len(signs))
        return distinct_samples(X, signs, weight, sample_radius)

    def _problem(self, samples: Samples) -> HingeProblem:
        if not isinstance(self.ball, Real) or self.ball not in _DUAL_EXPONENT:
            raise ModelError(f"ball must be 1, 2 or numpy.inf, not {self.ball!r}.")
        if samples.radius is not None:
            radius = samples.radius
        elif isinstance(self.radius, Mapping):
            radii = self._per_class("radius", self.radius, None)
            minus, plus = (number("Each radius", value) for value in radii)
            radius = np.where(samples.y > 0, plus, minus)
        elif np.ndim(self.radius) > 0:
            raise ModelError(
                "radius must be a number, or a dict from label to radius. "
                "A radius for each sample goes to fit(X, y, sample_radius=...)."
            )
        else:
            radius = np.full(len(samples.y), number("radius", self.radius))
        return HingeProblem(
            X=samples.X,
            y=samples.y,
            cost=self._costs(samples.y, samples.weight),
            radius=radius,
            scale=samples.scale,
            p=_DUAL_EXPONENT[float(self.ball)],
            l1=number("l1", self.l1),
            l2=number("l2", self.l2),
        )

    def _fit_samples(self, samples: Samples, solver: HingeSolver) -> Self:
        problem, tol = self._problem(samples), number("tol", self.tol, positive=True, most=1)
        found = solver.solve(problem, tol)
        if not found.within(tol):
            message = (
                f"The duality gap is {found.gap:.3g} at an objective of {found.objective:.6g}, "
                f"which misses tol={tol:g}. Standardise the features, or raise l2 or tol."
            )
            if not found.within(_USELESS_GAP):
                raise SolverError(message)
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if not found.w.any():
            warnings.warn(_collapse_message(problem), CollapseWarning, stacklevel=3)
        else:
            remedy = "Lower l2 or l1, or set class_weight='balanced'."
            self._warn_of_one_label(problem.X @ found.w + found.b, remedy)
        intercept = found.b - float(found.w @ samples.origin)
        self.coef_ = found.w[None].copy()
        self.intercept_ = np.array([intercept])
        self.objective_ = found.objective
        self.duality_gap_ = found.gap
        self.multipliers_ = samples.shared_back(found.alpha)
        self.regularized_ = _regularized(problem, found, samples, intercept)
        self.solver_ = found.method
        return self


def _collapse_message(problem: HingeProblem) -> str:
    remedies = ["lower the radius"] * problem.is_robust + ["lower l1"] * (problem.l1 > 0)
    if abs(problem.cost @ problem.y) > 1e-9 * problem.cost.sum():
        remedies.append("set class_weight='balanced'")
    cause = (
        "The radius is so large, or the classes overlap so much,"
        if problem.is_robust
        else ("The classes overlap so much")
    )
    advice = f" To get a hyperplane, {' or '.join(remedies)}." if remedies else ""
    return f"{cause} that w = 0 is optimal, and every sample gets the same label.{advice}"


def _regularized(
    problem: HingeProblem, found: HingeSolution, samples: Samples, intercept: float
) -> RegularizedModel:
    """Proposition 1 of the paper, with the factor τ^(1−d) on a term of degree d."""
    largest, norm = problem.radius.max(), problem.norm(found.w)
    scale = float(1 / (1 + largest * norm))
    slack = 1 - scale * problem.y * (problem.X @ found.w + found.b)
    costs = np.where((problem.radius < largest) & (slack >= 0), found.alpha, problem.cost)
    norm_weight = float(found.alpha @ problem.radius)
    penalty = scale * (problem.penalty(found.w) + norm_weight * norm)
    return RegularizedModel(
        scale=scale,
        l1=problem.l1,
        l2=problem.l2 / scale,
        norm_weight=norm_weight,
        p=problem.p,
        costs=samples.shared_back(costs),
        coef=scale * found.w,
        intercept=scale * intercept,
        objective=penalty + float(costs @ np.maximum(slack, 0)),
    )
