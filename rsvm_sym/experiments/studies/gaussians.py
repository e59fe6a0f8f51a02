"""Two Gaussian classes, for which a hyperplane's error and the Bayes error have closed forms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats


@dataclass(frozen=True, eq=False)
class GaussianClasses:
    """Positives are N(gap/2, s₊²Σ) and negatives N(−gap/2, s₋²Σ); `spreads` is (s₋, s₊)."""

    gap: np.ndarray
    covariance: np.ndarray
    spreads: tuple[float, float] = (1.0, 1.0)
    positive_share: float = 0.5

    @classmethod
    def at_distance(
        cls, distance: float, normal: np.ndarray, correlation: float, **others: Any
    ) -> "GaussianClasses":
        """Classes at this Mahalanobis distance under Σ_jk = correlation^|j − k|.

        The best hyperplanes are perpendicular to `normal`.
        """
        places = np.arange(len(normal))
        covariance = correlation ** np.abs(places[:, None] - places)
        gap = covariance @ normal
        return cls(distance * gap / np.sqrt(normal @ gap), covariance, **others)

    def sample(self, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draw features and 0/1 labels, with the classes in their exact shares."""
        y = (np.arange(size) < round(size * self.positive_share)).astype(int)
        noise = (
            random.standard_normal((size, len(self.gap))) @ np.linalg.cholesky(self.covariance).T
        )
        return np.outer(y - 0.5, self.gap) + np.array(self.spreads)[y, None] * noise, y

    def error(self, w: np.ndarray, b: float) -> float:
        """Return the probability, in per cent, that the rule w·x + b > 0 errs."""
        width, centre = np.sqrt(w @ self.covariance @ w), w @ self.gap / 2
        if width == 0:
            return self._mix(float(b > 0), float(b <= 0))
        return self._mix(
            stats.norm.cdf((b - centre) / (self.spreads[0] * width)),
            stats.norm.cdf(-(b + centre) / (self.spreads[1] * width)),
        )

    def bayes_error(self) -> float:
        """Return the least error of any rule, in per cent.

        After whitening, the Bayes rule gives the tighter class a ball, and the squared distance
        from its centre is a noncentral χ² under either class.
        """
        normal = np.linalg.solve(self.covariance, self.gap)
        odds = np.log(self.positive_share / (1 - self.positive_share))
        minus, plus = self.spreads
        if minus == plus:
            return self.error(normal, odds * plus**2)
        distance, size = np.sqrt(normal @ self.gap), len(self.gap)
        # With the negatives at 0, twice the log posterior odds are curve·(‖x − centre‖² − edge).
        curve = 1 / minus**2 - 1 / plus**2
        centre = -distance / plus**2 / curve
        constant = 2 * odds + 2 * size * np.log(minus / plus) - (distance / plus) ** 2
        edge = centre**2 - constant / curve
        inside = [
            stats.ncx2.cdf(edge / spread**2, size, ((mean - centre) / spread) ** 2)
            for mean, spread in ((0, minus), (distance, plus))
        ]
        if curve > 0:
            return self._mix(1 - inside[0], inside[1])
        return self._mix(inside[0], 1 - inside[1])

    def _mix(self, false_alarm: float, miss: float) -> float:
        return float(100 * ((1 - self.positive_share) * false_alarm + self.positive_share * miss))


def hyperplane(model: Any) -> tuple[np.ndarray, float]:
    """Return (w, b) of a fitted linear classifier."""
    return model.coef_[0], float(model.intercept_[0])


def mistakes(plane: tuple[np.ndarray, float], X: np.ndarray, y: np.ndarray) -> int:
    """Count the samples that the hyperplane misclassifies."""
    return int(((X @ plane[0] + plane[1] > 0) != y).sum())
