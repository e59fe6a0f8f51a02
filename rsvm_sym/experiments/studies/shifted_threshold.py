"""Is RCSSVM more than a regularised cost-sensitive SVM with a shifted threshold?"""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from rsvm_sym.estimators import RobustSVC
from rsvm_sym.experiments.contrasts import describe_contrasts, draw_contrasts
from rsvm_sym.experiments.jobs import Runner
from rsvm_sym.experiments.methods import standard_methods
from rsvm_sym.experiments.preprocessing import make_preprocessor
from rsvm_sym.experiments.reports import Report, markdown_table
from rsvm_sym.experiments.tables import Table
from rsvm_sym.experiments.validation import Design, cross_validate

SHIFTED = "cssvm+shift"
PAIRS = [("rcssvm-l2", SHIFTED), ("rcssvm-linf", SHIFTED), (SHIFTED, "cssvm")]
RADII = (0.01, 0.1)


def replay(X: np.ndarray, y: np.ndarray, ball: float) -> dict[str, float] | None:
    """Fit RCSSVM, then the CSSVM that should equal it, and measure how far they differ.

    With γ the mean radius, δ = (γ⁺ − γ⁻)‖w‖_p/2, τ = 1/(1 + γ‖w‖_p) and A = Σα, the point
    τ(w, b − δ) is optimal for the penalty Aγ‖·‖₁ (box) or Aγ/(2τ‖w‖₂)·‖·‖₂² (ball), and the
    threshold is −τδ. Return None if the loss or w is 0, for then there is no such penalty.
    """
    weights = {0: 1.0, 1: float((y == 0).sum() / y.sum())}
    robust = RobustSVC(radius=dict(enumerate(RADII)), ball=ball, class_weight=weights).fit(X, y)
    w, b = robust.coef_[0], robust.intercept_[0]
    if robust.objective_ <= 1e-9 or not w.any():
        return None
    norm, radius = np.linalg.norm(w, 2 if ball == 2 else 1), np.mean(RADII)
    shift, scale = (RADII[1] - RADII[0]) * norm / 2, 1 / (1 + radius * norm)
    strength = robust.multipliers_.sum() * radius
    l1, l2 = (0.0, strength / (scale * norm)) if ball == 2 else (strength, 0.0)
    plain = RobustSVC(radius=0.0, l1=l1, l2=l2, class_weight=weights).fit(X, y)
    hinge = np.maximum(0, 1 - (2 * y - 1) * scale * (X @ w + b - shift))
    cost = l1 * scale * norm + l2 / 2 * (scale * norm) ** 2 + np.where(y, weights[1], 1) @ hinge
    same = (plain.decision_function(X) > -scale * shift) == robust.predict(X)
    return {"gap": abs(cost / plain.objective_ - 1), "same": 100 * same.mean()}


def _replays(tables: Mapping[str, Table]) -> str:
    rows = {}
    for label, ball in (("rcssvm-l2", 2), ("rcssvm-linf", math.inf)):
        outcomes = [
            replay(make_preprocessor(t.features).fit_transform(t.features), t.y.astype(int), ball)
            for t in tables.values()
        ]
        found = [outcome for outcome in outcomes if outcome]
        rows[label] = {
            "data sets with a positive loss": f"{len(found)} of {len(tables)}",
            "largest relative gap": f"{max((o['gap'] for o in found), default=math.nan):.0e}",
            "fewest equal predictions": f"{min((o['same'] for o in found), default=math.nan):.2f}%",
        }
    return markdown_table(pd.DataFrame(rows).T)


def run(tables: Mapping[str, Table], design: Design, runner: Runner) -> Report:
    """Replay the equivalence on each table, then compare the two as they would be tuned."""
    methods = {}
    for name, table in tables.items():
        standard = standard_methods(table.y)
        methods[name] = {
            "cssvm": standard["cssvm"],
            SHIFTED: replace(standard["cssvm"], shifts_threshold=True),
            "rcssvm-l2": standard["rcssvm-l2"],
            "rcssvm-linf": standard["rcssvm-linf"],
        }
    scores = cross_validate(tables, methods, design, runner).query("reading == 'specificity'")
    parts = [
        "# RCSSVM against a regularised CSSVM with a shifted threshold",
        f"RCSSVM with the radii {RADII[1]} and {RADII[0]}, mapped to its CSSVM: the gap between "
        "the mapped point's objective and that CSSVM's optimum, and how often the two agree.",
        _replays(tables),
        describe_contrasts(scores, PAIRS),
    ]
    figure = draw_contrasts(scores, PAIRS)
    return Report("shifted-threshold", "\n\n".join(parts), scores, asdict(design), figure)
