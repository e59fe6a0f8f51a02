"""`RobustSVC` against the cvxpy script that it replaces: grids, large fits, and the plain SVM.

Each contender runs on one thread in a process of its own, after a small fit that pays for its
imports. A row holds its CPU seconds, its peak resident memory, and how far its worst objective lies
above the best that any contender reached, recomputed here from the hyperplane. `ratio` is its time
over that of `RobustSVC`, and `accurate` says whether it came within 1e-6.
"""

import multiprocessing
import os
import resource
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ACCURACY = 1e-6
OURS, BASELINE = "RobustSVC", "cvxpy"
Row = dict[str, Any]
Hyperplanes = Iterator[tuple[Any, float]]


class Setting(NamedTuple):
    """The minority class has the cost `cost`, and the majority has 1."""

    cost: float
    minority_radius: float
    majority_radius: float
    ball: float = 2
    l2: float = 0

    @property
    def p(self) -> float:
        return 2 if self.ball == 2 else 1

    def costs(self, y: Any) -> Any:
        return np.where(y > 0, self.cost, 1.0)

    def radii(self, y: Any) -> Any:
        return np.where(y > 0, self.minority_radius, self.majority_radius)

    def objective(self, X: Any, y: Any, w: Any, b: float) -> float:
        slack = 1 - y * (X @ w + b) + self.radii(y) * np.linalg.norm(w, self.p)
        return float(self.l2 / 2 * w @ w + self.costs(y) @ np.maximum(slack, 0))


def robust_svc(X: Any, y: Any, settings: Sequence[Setting]) -> Hyperplanes:
    from rsvm_sym.estimators import fit_path

    options = [
        {
            "radius": {1: s.minority_radius, -1: s.majority_radius},
            "ball": s.ball,
            "l2": s.l2,
            "class_weight": {1: s.cost},
        }
        for s in settings
    ]
    for model in fit_path(X, y, options):
        yield model.coef_[0], model.intercept_[0]


def _cvxpy_model(X: Any, y: Any, s: Setting, costs: Any, radii: Any, named_norm: bool) -> Any:
    import cvxpy as cp

    w, b, slack = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y), nonneg=True)
    margins, bounds = cp.multiply(y, X @ w + b), []
    if s.minority_radius or s.majority_radius:
        norm = cp.Variable() if named_norm else cp.norm(w, s.p)
        bounds = [cp.norm(w, s.p) <= norm] if named_norm else []
        margins = margins - radii * norm
    objective = costs @ slack + (s.l2 / 2 * cp.sum_squares(w) if s.l2 else 0)
    problem = cp.Problem(cp.Minimize(objective), [margins >= 1 - slack, *bounds])

    def solve() -> tuple[Any, float]:
        problem.solve(solver=cp.CLARABEL, max_threads=1)
        return w.value, float(b.value)

    return solve


def cvxpy_anew(
    X: Any, y: Any, settings: Sequence[Setting], named_norm: bool = False
) -> Hyperplanes:
    """The problem as the paper writes it, or with a variable for the norm, which is sparser."""
    for s in settings:
        yield _cvxpy_model(X, y, s, s.costs(y), s.radii(y), named_norm)()


def cvxpy_with_parameters(X: Any, y: Any, settings: Sequence[Setting]) -> Hyperplanes:
    import cvxpy as cp

    cost, minority, majority = (cp.Parameter(nonneg=True) for _ in range(3))
    plus, minus = (y > 0).astype(float), (y < 0).astype(float)
    costs, radii = cost * plus + minus, minority * plus + majority * minus
    solve = _cvxpy_model(X, y, settings[0], costs, radii, named_norm=True)
    for s in settings:
        cost.value, minority.value, majority.value = s[:3]
        yield solve()


def problem_classifier(X: Any, y: Any, settings: Sequence[Setting]) -> Hyperplanes:
    """The paper's (5), as it is stated in the language. Each run compiles it anew."""
    from rsvm_sym.estimators import ProblemClassifier
    from rsvm_sym.models import robust
    from rsvm_sym.solve import repeated

    repeated._idle.clear()
    score = robust.x @ robust.w + robust.b
    model = ProblemClassifier(robust.robust_counterpart, robust.x, robust.y, score)
    for s in settings:
        data = {"q": s.ball, "p": [2], "d": [2], "eta": [s.l2 / 2]}
        model.set_params(data=data, data__C=s.costs(y), data__gamma=s.radii(y)).fit(X, y)
        yield model.coef_[0], model.intercept_[0]


def rsome(X: Any, y: Any, settings: Sequence[Setting]) -> Hyperplanes:
    """RSOME on the robust counterpart: ECOS for the 2-ball, its default LP solver for the box."""
    from rsome import eco_solver, norm, ro

    for s in settings:
        model = ro.Model()
        w, b, bound, slack = model.dvar(X.shape[1]), model.dvar(), model.dvar(), model.dvar(len(y))
        model.min(s.costs(y) @ slack)
        model.st(y * (X @ w + b) - s.radii(y) * bound >= 1 - slack)
        model.st(slack >= 0, norm(w, s.p) <= bound)
        model.solve(eco_solver if s.p == 2 else None, display=False)
        yield w.get(), float(b.get())


def libsvm(X: Any, y: Any, settings: Sequence[Setting], **options: Any) -> Hyperplanes:
    from sklearn.svm import SVC

    for s in settings:
        model = SVC(kernel="linear", C=1 / s.l2, class_weight={1: s.cost}, **options).fit(X, y)
        yield model.coef_[0], model.intercept_[0]


def liblinear(X: Any, y: Any, settings: Sequence[Setting], **options: Any) -> Hyperplanes:
    """LinearSVC also penalises the intercept, so it cannot quite reach the same optimum."""
    from sklearn.svm import LinearSVC

    for s in settings:
        model = LinearSVC(loss="hinge", C=1 / s.l2, class_weight={1: s.cost}, random_state=0)
        model.set_params(**options).fit(X, y)
        yield model.coef_[0], model.intercept_[0]


CONTENDERS: dict[str, Callable[..., Hyperplanes]] = {
    OURS: robust_svc,
    BASELINE: cvxpy_anew,
    "cvxpy, norm as a variable": partial(cvxpy_anew, named_norm=True),
    "cvxpy with parameters": cvxpy_with_parameters,
    "ProblemClassifier": problem_classifier,
    "RSOME": rsome,
    "SVC": libsvm,
    "SVC, tol=1e-6": partial(libsvm, tol=1e-6),
    "LinearSVC": liblinear,
    "LinearSVC, tol=1e-6": partial(liblinear, tol=1e-6, max_iter=100_000, intercept_scaling=10),
}


def gaussian_classes(m: int, n: int) -> tuple[Any, Any]:
    """Overlapping classes, one in ten in the minority."""
    random = np.random.default_rng(0)
    y = np.where(random.random(m) < 0.1, 1, -1)
    X = random.normal(size=(m, n))
    X += y[:, None] / np.sqrt(n)
    return X, y


def _data_set(folder: Path, name: str) -> tuple[Any, Any]:
    from rsvm_sym.experiments.datasets import load_datasets
    from rsvm_sym.experiments.preprocessing import make_preprocessor

    table = load_datasets(folder, [name])[name]
    X = make_preprocessor(table.features).fit_transform(table.features)
    return np.asarray(X, dtype=float), np.where(table.y, 1, -1)


def peak_megabytes() -> float:
    # On Linux, ru_maxrss would start from the parent's size.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _run(contender: str, data: Any, settings: Sequence[Setting]) -> tuple[float, float, Any]:
    """CPU seconds (the median of three runs, if they are short), peak memory, and objectives."""
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # RSOME has no option that silences ECOS.
    fit = CONTENDERS[contender]
    list(fit(*gaussian_classes(50, 2), settings[:1]))
    X, y = data() if callable(data) else data
    times: list[float] = []
    with threadpool_limits(1):
        while len(times) < 3 and sum(times) < 4:
            start = time.process_time()
            hyperplanes = list(fit(X, y, settings))
            times.append(time.process_time() - start)
    peak = peak_megabytes()
    values = [s.objective(X, y, *plane) for s, plane in zip(settings, hyperplanes, strict=True)]
    return float(np.median(times)), peak, np.array(values)


def compare(work: str, data: Any, settings: Sequence[Setting], rivals: Sequence[str]) -> list[Row]:
    """One row for `RobustSVC` and one for each rival. `data` is (X, y), or a function for it."""
    results, skipped = {}, []
    for contender in (OURS, *rivals):
        if contender == "RSOME" and not (find_spec("rsome") and find_spec("ecos")):
            skipped.append({"work": work, "contender": contender, "skipped": "no `bench` extra"})
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            results[contender] = pool.submit(_run, contender, data, settings).result()
    best = np.min([values for _, _, values in results.values()], axis=0)
    table = []
    for contender, (seconds, peak, values) in results.items():
        excess = float((values / best - 1).max())
        table.append(
            {
                "work": work,
                "contender": contender,
                "seconds": seconds,
                "ratio": seconds / results[OURS][0],
                "peak_mb": peak,
                "excess": excess if rivals else None,
                "accurate": excess <= ACCURACY if rivals else None,
            }
        )
    return table + skipped


def grid(y: Any, ball: float) -> list[Setting]:
    """Five costs from 1 to five times the imbalance, by six pairs of radii up to 0.1."""
    radii = [(0.003, 0.001), (0.01, 0.001), (0.03, 0.003), (0.03, 0.01), (0.1, 0.01), (0.1, 0.03)]
    costs = np.linspace(1, 5 * np.sum(y < 0) / np.sum(y > 0), 5)
    return [Setting(float(cost), *pair, ball) for cost in costs for pair in radii]


def grid_rows(data: Path | None, quick: bool = False) -> list[Row]:
    """A 30-point grid for each ball on abalone and, unless `quick`, on sick."""
    if data is None or not data.is_dir():
        return [{"work": "30-point grids", "contender": OURS, "skipped": "no folder of data sets"}]
    others = ["cvxpy, norm as a variable", "cvxpy with parameters", "ProblemClassifier"]
    table = []
    for name in ["abalone19"] if quick else ["abalone19", "sick2"]:
        X, y = _data_set(data, name)
        for shape, ball in (("2-ball", 2), ("box", np.inf)):
            rivals = [BASELINE] if quick else [BASELINE, *others]
            table += compare(f"30-point grid on {name}, {shape}", (X, y), grid(y, ball), rivals)
            if not quick:
                # RSOME shares no work along a grid, so a few points show its pace.
                work = f"3 grid points on {name}, {shape}"
                table += compare(work, (X, y), grid(y, ball)[3::11], ["RSOME"])
    return table


def large_rows(quick: bool = False) -> list[Row]:
    """One fit at m = 100,000 and one at ten times that, whose `growth` is the ratio of the times.

    With `quick`, both sizes are a tenth of these.
    """
    m, settings = 10_000 if quick else 100_000, [Setting(9.0, 0.1, 0.03)]
    small, large = (
        compare(
            f"one fit at m = {size:,}, n = 20",
            partial(gaussian_classes, size, 20),
            settings,
            rivals,
        )
        for size, rivals in ((m, [BASELINE]), (10 * m, []))
    )
    large[0]["growth"] = large[0]["seconds"] / small[0]["seconds"]
    return small + large


def plain_svm_rows(quick: bool = False) -> list[Row]:
    """The classical SVM with C = 1, where scikit-learn has solvers of its own."""
    rivals = [BASELINE, "SVC", "SVC, tol=1e-6", "LinearSVC", "LinearSVC, tol=1e-6"]
    table = []
    for m, n in [(200, 10)] if quick else [(200, 10), (4000, 20), (300, 1000)]:
        work, data = f"plain SVM at m = {m:,}, n = {n:,}", partial(gaussian_classes, m, n)
        table += compare(work, data, [Setting(9.0, 0, 0, l2=1)], rivals)
    return table


def line(row: Row) -> str:
    start = f"{row['work']:<38}{row['contender']:<27}"
    if "skipped" in row:
        return f"{start}skipped: {row['skipped']}"
    text = f"{start}{row['seconds']:9.3f} s{row['ratio']:8.1f}×{row['peak_mb']:7.0f} MB"
    if row["excess"] is not None:
        text += f"  excess {row['excess']:.0e}" + ("" if row["accurate"] else ", less accurate")
    return text + (f"  {row['growth']:.1f} times the smaller fit" if "growth" in row else "")
