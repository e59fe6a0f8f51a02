"""`problem.solve` against the cvxpy script that it replaces, on many tiny robust SVMs.

The contenders take turns on blocks of the same instances, in one process and on one thread, after
one solve of another shape that pays for their imports. A row holds CPU seconds, their `ratio` to
those of `problem.solve`, and how far the worst objective, recomputed here from the hyperplane, lies
above the best that any contender reached. Peak memory is that of a process which runs one block.
"""

import multiprocessing
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.fits import ACCURACY, BASELINE, Row, peak_megabytes

OURS = "problem.solve"
BLOCK = 50
Hyperplane = tuple[Any, float]


class Sample(NamedTuple):
    """Minimise η‖w‖_p^d + Σ C_i ζ_i, with each x_i anywhere in a q-ball of radius γ_i."""

    x: Any
    y: Any
    C: Any
    gamma: Any
    eta: float
    p: float = 2
    d: float = 2
    q: float = 2

    @property
    def dual_order(self) -> float:
        return {1: np.inf, np.inf: 1}.get(self.q) or self.q / (self.q - 1)

    def objective(self, w: Any, b: float) -> float:
        slack = 1 - self.y * (self.x @ w + b) + self.gamma * np.linalg.norm(w, self.dual_order)
        return self.eta * np.linalg.norm(w, self.p) ** self.d + self.C @ np.maximum(slack, 0)


def sample(random: Any, m: int, n: int, *orders: float) -> Sample:
    y = np.array([1.0, -1.0, *random.choice([1.0, -1.0], m - 2, p=[0.3, 0.7])])
    x = random.normal(size=(m, n)) + 0.7 * y[:, None]
    costs, radii = random.uniform(0.5, 2, m), random.uniform(0, 0.3, m)
    return Sample(x, y, costs, radii, random.uniform(0.2, 1), *orders)


def of_any_shape(random: Any) -> Sample:
    p, q = random.choice([1, 1.5, 2, 3, np.inf], 2).tolist()
    return sample(random, random.integers(2, 9), random.integers(1, 5), p, random.choice([1, 2]), q)


def problem_solve(s: Sample) -> Hyperplane:
    from rsvm_sym.models.robust import robust_svm

    solution = robust_svm.solve(
        x=s.x, y=s.y, C=s.C, gamma=s.gamma, eta=[s.eta], p=[s.p], d=[s.d], q=s.q
    )
    return solution["w"], solution["b"]


def cvxpy_anew(s: Sample) -> Hyperplane:
    import cvxpy as cp

    w, b, slack = cp.Variable(s.x.shape[1]), cp.Variable(), cp.Variable(len(s.y), nonneg=True)
    penalty = cp.sum_squares(w) if s.p == s.d == 2 else cp.norm(w, s.p) ** s.d
    margins = cp.multiply(s.y, s.x @ w + b) - s.gamma * cp.norm(w, s.dual_order)
    problem = cp.Problem(cp.Minimize(s.eta * penalty + s.C @ slack), [margins >= 1 - slack])
    problem.solve(solver=cp.CLARABEL)
    return w.value, float(b.value)


@cache
def _parametrised(m: int, n: int) -> Any:
    import cvxpy as cp

    w, b, slack = cp.Variable(n), cp.Variable(), cp.Variable(m, nonneg=True)
    signed, y, eta = cp.Parameter((m, n)), cp.Parameter(m), cp.Parameter(nonneg=True)
    C, gamma = cp.Parameter(m, nonneg=True), cp.Parameter(m, nonneg=True)
    margins = signed @ w + y * b - gamma * cp.norm(w, 2)
    problem = cp.Problem(cp.Minimize(eta * cp.sum_squares(w) + C @ slack), [margins >= 1 - slack])
    return problem, (signed, y, C, gamma, eta), w, b


def cvxpy_with_parameters(s: Sample) -> Hyperplane:
    problem, parameters, w, b = _parametrised(*s.x.shape)
    for parameter, value in zip(parameters, (s.y[:, None] * s.x, *s[1:5]), strict=True):
        parameter.value = value
    problem.solve(solver="CLARABEL")
    return w.value, float(b.value)


def rsome(s: Sample) -> Hyperplane:
    """RSOME on the robust counterpart, through ECOS."""
    import ecos
    from rsome import eco_solver, norm, ro, sumsqr

    model = ro.Model()
    w, b, bound, slack = model.dvar(s.x.shape[1]), model.dvar(), model.dvar(), model.dvar(len(s.y))
    model.min(s.eta * sumsqr(w) + s.C @ slack)
    model.st(s.y * (s.x @ w + b) - s.gamma * bound >= 1 - slack, slack >= 0, norm(w) <= bound)
    # RSOME has no way to silence ECOS, whose log would cost it time.
    with patch.object(ecos, "solve", partial(ecos.solve, verbose=False)):
        model.solve(eco_solver, display=False)
    return w.get(), float(b.get())


CONTENDERS: dict[str, Callable[[Sample], Hyperplane]] = {
    OURS: problem_solve,
    BASELINE: cvxpy_anew,
    "cvxpy with parameters": cvxpy_with_parameters,
    "RSOME": rsome,
}


def _peak(contender: str, samples: Sequence[Sample]) -> float:
    warnings.simplefilter("ignore")
    for s in samples:
        CONTENDERS[contender](s)
    return peak_megabytes()


def compare(work: str, samples: Sequence[Sample], rivals: Sequence[str]) -> list[Row]:
    """One row for `problem.solve` and one for each rival."""
    from threadpoolctl import threadpool_limits

    absent = [] if find_spec("rsome") and find_spec("ecos") else ["RSOME"]
    names = [name for name in (OURS, *rivals) if name not in absent]
    seconds, values = dict.fromkeys(names, 0.0), {name: [] for name in names}
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for name in names:
            CONTENDERS[name](sample(np.random.default_rng(0), 9, 5))
        for start in range(0, len(samples), BLOCK):
            block = samples[start : start + BLOCK]
            for name in names:
                before = time.process_time()
                planes = [CONTENDERS[name](s) for s in block]
                seconds[name] += time.process_time() - before
                values[name] += [s.objective(*h) for s, h in zip(block, planes, strict=True)]
    best, table = np.min(list(values.values()), axis=0), []
    for name in names:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            peak = pool.submit(_peak, name, samples[:BLOCK]).result()
        excess = float((values[name] / best - 1).max())
        table.append(
            {
                "work": work,
                "contender": name,
                "seconds": seconds[name],
                "ratio": seconds[name] / seconds[OURS],
                "peak_mb": peak,
                "excess": excess,
                "accurate": excess <= ACCURACY,
            }
        )
    skipped = (name for name in rivals if name in absent)
    return table + [{"work": work, "contender": n, "skipped": "no `bench` extra"} for n in skipped]


def rows(quick: bool = False) -> list[Row]:
    """Solves of one shape, and solves whose sizes and norms change every time."""
    random, count = np.random.default_rng(0), 100 if quick else 1000
    alike = [sample(random, 20, 3) for _ in range(count)]
    varied = [of_any_shape(random) for _ in range(count)]
    rivals = [BASELINE] if quick else [BASELINE, "cvxpy with parameters", "RSOME"]
    return [
        *compare(f"{count:,} solves at m = 20, n = 3", alike, rivals),
        *compare(f"{count:,} solves of changing shapes", varied, [BASELINE]),
    ]
