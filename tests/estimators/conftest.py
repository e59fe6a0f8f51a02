import cvxpy as cp
import numpy as np
import pytest

DUAL_EXPONENT = {1: np.inf, 2: 2, np.inf: 1}


def _clouds(seed, m=40, n=3, distance=0.7):
    random = np.random.default_rng(seed)
    y = np.where(np.arange(m) % 3 == 0, 1, -1)
    X = random.normal(size=(m, n)) * np.where(y > 0, 1.5, 1)[:, None]
    return X + distance * y[:, None], y


class Reference:
    """The robust problem written down in plain cvxpy."""

    def __init__(self, X, y, costs=1.0, radii=0.0, ball=2, l1=0.0, l2=0.0):
        self.w, self.b = cp.Variable(X.shape[1]), cp.Variable()
        norm = cp.norm(self.w, DUAL_EXPONENT[ball])
        slack = cp.pos(1 - cp.multiply(y, X @ self.w + self.b) + radii * norm)
        penalty = l1 * cp.norm1(self.w) + l2 / 2 * cp.sum_squares(self.w)
        self.objective = penalty + cp.sum(cp.multiply(costs, slack))
        tight = {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}
        cp.Problem(cp.Minimize(self.objective)).solve(solver=cp.CLARABEL, **tight)
        self.value = self.objective.value

    def at(self, w, b):
        self.w.value, self.b.value = np.ravel(w), np.ravel(b)[0]
        return self.objective.value

    def shortest(self):
        level = [self.objective <= self.value * (1 + 1e-9)]
        cp.Problem(cp.Minimize(cp.norm(self.w)), level).solve(solver=cp.CLARABEL)
        return self.w.value


@pytest.fixture
def clouds():
    return _clouds


@pytest.fixture
def reference():
    return Reference
