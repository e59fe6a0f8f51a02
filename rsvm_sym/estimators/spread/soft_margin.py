"""The soft margin, which is not convex, by a primal-dual barrier method from several starts.

    minimise  r²/2 + Σ C_i max(0, 1 − y_i(r·z_i·w + b)/s_K(w))   over ‖w‖ = 1, r and b

With the length r of β apart from its direction, β → 0 is the ordinary point r = 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import blas, lapack

from rsvm_sym.estimators.hinge.cones import longest_step
from rsvm_sym.estimators.hinge.problem import Matrix, Vector
from rsvm_sym.estimators.spread.covariances import Whitened

# A stronger first barrier smooths nearby local optima into one, and not always into the best.
_FIRST_BARRIER = 0.003
_STEPS_PER_STAGE = 40


@dataclass(frozen=True)
class Hyperplane:
    """β = r·w/‖w‖ and β₀ = b/‖w‖, with the multipliers of the margin constraints."""

    w: Vector
    r: float
    b: float
    alpha: Vector
    objective: float


def collapsed(data: Whitened, cost: Vector) -> Hyperplane:
    """The best that β → 0 can do: one class sits on its margin, where it is relatively tightest."""
    totals = np.bincount(data.side, cost)
    best = Hyperplane(np.eye(1, data.Z.shape[1])[0], 0.0, 0.0, np.zeros_like(cost), totals.sum())
    for side, sign in enumerate((-1, 1)):
        ratios = np.sqrt(data.variances[side] / data.variances[1 - side])
        j = int(ratios.argmin())
        value = totals[1 - side] * (1 + ratios[j])
        if value < best.objective:
            b = sign * np.sqrt(data.variances[side, j])
            best = Hyperplane(np.eye(1, len(ratios), j)[0], 0.0, b, best.alpha, value)
    return best


def soft_margin(
    data: Whitened, cost: Vector, n_starts: int, random: np.random.RandomState
) -> Hyperplane:
    """The best local optimum found, or the collapse if that is as good.

    All starts follow the barrier down together. One is dropped when it meets another, or when it
    trails the leader by more than the barrier could still gain.
    """
    limit = collapsed(data, cost)
    live = [_Descent(data, cost, w) for w in _directions(data, cost, n_starts, random)]
    mu, total = _FIRST_BARRIER, float(cost.sum())
    while True:
        for descent in live:
            descent.centre(mu, tight=False)
        live.sort(key=lambda descent: descent.objective)
        leader, gain = live[0].objective, 2 * mu * total
        live = [
            descent
            for k, descent in enumerate(live)
            if descent.objective <= leader + gain and not any(map(descent.meets, live[:k]))
        ]
        if gain < 1e-9 * leader or mu < 1e-13:
            break
        if leader - gain > limit.objective:
            return limit
        mu *= 0.15 if gain > 1e-3 * leader else 0.04
    best = live[0]
    best.centre(mu, tight=True)
    if best.objective >= limit.objective * (1 - 1e-12):
        return limit
    sign = np.sign(best.r)
    return Hyperplane(sign * best.w, abs(best.r), best.b, cost * best.share, best.objective)


def _directions(
    data: Whitened, cost: Vector, count: int, random: np.random.RandomState
) -> list[Vector]:
    """Fisher's direction, the same under each class's covariance alone, then random ones."""
    totals = np.bincount(data.side, cost)
    difference = (cost * data.y / totals[data.side]) @ data.Z
    starts = [difference, *(difference / data.variances)] if difference.any() else []
    while len(starts) < count:
        starts.append(random.standard_normal(len(difference)))
    return [w / np.linalg.norm(w) * (-1 if w @ difference < 0 else 1) for w in starts[:count]]


def _solve_for_free(factor: Matrix, free: Matrix, right: Vector) -> Vector:
    return lapack.dpotrs(factor, right * free)[0]


class _Descent:
    """One start. `share` is α/C; the slacks are always the barrier's best for the hyperplane."""

    def __init__(self, data: Whitened, cost: Vector, w: Vector) -> None:
        self.data, self.cost, self.w = data, cost, w
        means = np.bincount(data.side, cost * (data.Z @ w)) / np.bincount(data.side, cost)
        spreads = data.spreads(w)
        distance = (means[1] - means[0]) / spreads.sum()
        self.r = min(1 / max(distance, 1), cost.sum() * max(distance, 0.1))
        self.b = -self.r * float(means @ spreads[::-1]) / spreads.sum()
        self.share = np.full(len(cost), 0.5)
        self.rest = 1 - self.share  # kept apart, since 1 − share loses it near 1
        self.ridge, self.objective = 0.0, np.inf

    def meets(self, other: "_Descent") -> bool:
        apart = np.linalg.norm(self.r * self.w - other.r * other.w) + abs(self.b - other.b)
        return bool(apart < 1e-2 * abs(self.r))

    def _margins(self, w: Vector, r: float, b: float) -> Vector:
        data = self.data
        return data.y * (r * (data.Z @ w) + b) / data.spreads(w)[data.side]

    def _barrier(self, margins: Vector, r: float, mu: float) -> tuple[float, Vector, Vector]:
        """The least r²/2 + Σ C(ζ − μ log ζ − μ log s) with s = ζ + margin − 1, then ζ and s."""
        shortfall = 1 - margins
        size = np.abs(shortfall)
        small = mu + 2 * mu * mu / (np.sqrt(size * size + 4 * mu * mu) + size)
        zeta = small + np.maximum(shortfall, 0)
        surplus = small - np.minimum(shortfall, 0)
        return r * r / 2 + float(self.cost @ (zeta - mu * np.log(zeta * surplus))), zeta, surplus

    def _derivatives(self, margins: Vector) -> tuple[Matrix, Matrix]:
        """The margins' Jacobian, transposed, and the Lagrangian's Hessian, in (w, r, b)."""
        data, w, r, n = self.data, self.w, self.r, len(self.w)
        spreads = data.spreads(w)
        signed = data.y / spreads[data.side]
        tilts = data.variances * w / spreads[:, None] ** 2
        member = data.side == np.arange(2)[:, None]
        jacobian = np.empty((n + 2, len(margins)))
        jacobian[:n] = data.Z.T * (r * signed) - tilts.T @ (member * margins)
        jacobian[n], jacobian[n + 1] = signed * (data.Z @ w), signed

        alphas = member * (self.cost * self.share)
        pulls, works = (alphas * signed) @ data.Z, alphas @ margins
        slopes = np.column_stack(
            [r * pulls - 1.5 * works[:, None] * tilts, pulls @ w, alphas @ signed]
        )
        half = np.zeros((n + 2, n + 2))
        half[:n] = tilts.T @ slopes
        half[:n, n] -= pulls.sum(axis=0)
        hessian = half + half.T
        hessian.flat[:: n + 3] += np.append(works / spreads**2 @ data.variances, [1, 0])
        return jacobian, hessian

    def _inverse(self, matrix: Matrix) -> Callable[[Vector], Vector]:
        """A solver with the least ridge that makes `matrix` definite; w's largest entry stays."""
        free = np.arange(len(matrix)) != np.abs(self.w).argmax()
        matrix[~free], matrix[:, ~free] = 0, 0
        diagonal, ridge = matrix.diagonal() + ~free, 0.0
        while ridge < np.inf:
            matrix.flat[:: len(diagonal) + 1] = diagonal + ridge
            factor, failed = lapack.dpotrf(matrix, clean=0)
            if not failed:
                self.ridge = ridge or self.ridge
                return partial(_solve_for_free, factor, free)
            ridge = 5 * ridge or self.ridge / 4 or 1e-3 * self.objective
        return np.zeros_like

    def _moved(self, step: Vector) -> tuple[Vector, float, float]:
        w = self.w + step[:-2]
        size = float(np.linalg.norm(w))
        return w / size, self.r + step[-2], (self.b + step[-1]) / size

    def centre(self, mu: float, tight: bool) -> None:
        """Newton's method with a line search on the barrier function for `mu`."""
        cost, n = self.cost, len(self.w)
        margins = self._margins(self.w, self.r, self.b)
        merit, zeta, surplus = self._barrier(margins, self.r, mu)
        if self.objective == np.inf:
            self.share, self.rest, self.objective = mu / surplus, mu / zeta, abs(merit)
        enough = mu * float(cost.min()) * (1e-8 if tight else 0.1)
        for _ in range(6 if tight else _STEPS_PER_STAGE):
            jacobian, matrix = self._derivatives(margins)
            stiffness = 1 / (surplus / self.share + zeta / self.rest)
            matrix += blas.dsyrk(1.0, (jacobian * np.sqrt(cost * stiffness)).T, trans=1)
            central = mu / surplus
            gradient = -(jacobian @ (cost * central))
            gradient[n] += self.r
            solve = self._inverse(matrix)
            step = -solve(gradient)
            slopes = step @ jacobian
            decrease = -float(gradient @ step)

            change = central - stiffness * slopes - self.share
            room = min(longest_step(self.share, change), longest_step(self.rest, -change))
            change *= min(1, 0.995 * room)
            self.share, self.rest = self.share + change, self.rest - change

            length = min(1, 1 / (np.linalg.norm(step[:n]) + 1e-300))
            bend = np.zeros_like(step)
            for attempt in range(30):
                trial = self._moved(length * step + length**2 * bend)
                moved = self._margins(*trial)
                found = self._barrier(moved, trial[1], mu)
                if found[0] <= merit - 1e-4 * length * decrease + 1e-14 * abs(merit):
                    break
                if attempt == 0:
                    # The margins curve away from their tangents, which a large cost punishes
                    # until steps crawl. A second-order correction bends the path along them.
                    error = (moved - margins - length * slopes) / length**2
                    bend = -solve(jacobian @ (cost * stiffness * error))
                    continue
                length *= 0.4
            else:
                break
            (self.w, self.r, self.b), margins, (merit, zeta, surplus) = trial, moved, found
            if decrease < enough + 1e-15 * abs(merit) and room > 1:
                break
        self.objective = self.r**2 / 2 + float(cost @ np.maximum(1 - margins, 0))
