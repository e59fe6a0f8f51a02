"""The constraints that bound the norms of w, as the interior-point method sees them.

Each holds its own multipliers and slacks, and works on z = (t, w, b). In one step the method calls
`linearise` once, then `right_side` and `follow` for the predictor and for the corrector, then
`advance`. A constraint's `weight` is its share of the complementarity on the central path.
"""

from math import inf, sqrt

import numpy as np

from rsvm_sym.estimators.hinge.newton_system import Curvature
from rsvm_sym.estimators.hinge.problem import Vector


def longest_step(point: Vector, direction: Vector) -> float:
    """The largest a with point + a·direction ≥ 0."""
    steepest = float((direction / point).min())
    return -1 / steepest if steepest < 0 else inf


class SecondOrderCone:
    """t ≥ ‖w‖₂, with Nesterov–Todd scaling W: W·dual = W⁻¹·slack = `scaled`."""

    def __init__(self, z: Vector, weight: float, mu: float) -> None:
        self.weight = weight
        self.flip = -np.ones(len(z) - 1)
        self.flip[0] = 1
        self.slack = z[:-1].copy()
        self.dual = self.flip * self.slack * (mu * weight / self._square(self.slack))

    @staticmethod
    def _square(x: Vector) -> float:
        length = sqrt(x[1:].dot(x[1:]))
        head = float(x[0])
        if not head > length:
            raise FloatingPointError("rounding has left the cone")
        return (head - length) * (head + length)

    def complementarity(self, primal: float = 0.0, dual: float = 0.0) -> float:
        if primal == 0:
            return float(self.slack.dot(self.dual))
        return float((self.slack + primal * self.dslack).dot(self.dual + dual * self.ddual))

    def linearise(self, curvature: Curvature) -> None:
        self.squares = self._square(self.slack), self._square(self.dual)
        slack_size, dual_size = sqrt(self.squares[0]), sqrt(self.squares[1])
        self.scaled_square = slack_size * dual_size
        twice = sqrt(2 + 2 * self.slack.dot(self.dual) / self.scaled_square)
        self.mirror = self.slack * self.flip / (slack_size * twice) + self.dual / (
            dual_size * twice
        )
        self.stiffness = dual_size / slack_size
        # W⁻² = stiffness·(2·mirror·mirrorᵀ − J), where J = diag(flip).
        self.signed_stiffness = self.stiffness * self.flip
        curvature.diagonal[:-1] -= self.signed_stiffness
        padded = np.zeros(len(self.slack) + 1)
        padded[:-1] = self.mirror
        curvature.outer.append((2 * self.stiffness, padded))

    def _unscale(self, x: Vector) -> Vector:
        """W⁻¹x·√(1/stiffness), a hyperbolic rotation."""
        head, first = float(self.mirror.dot(x)), float(x[0])
        result = x + self.mirror * ((head + first) / (1 + float(self.mirror[0])))
        result[0] = head
        return result

    def right_side(self, r: Vector, target: float | None) -> None:
        """Add to `r` what the dual becomes if the slack stays put; `target` is the new μ."""
        if target is None:
            self.aim = None
            return
        # The predictor obeys W⁻¹·dslack + W·ddual = −scaled. Both carry a factor √stiffness here.
        scaled, first = self._unscale(self.slack), self._unscale(self.dslack)
        second = scaled + first
        product = first * second[0] + second * first[0]
        product[0] = first.dot(second) + target * self.weight / self.stiffness
        head = float((scaled * self.flip).dot(product)) / self.squares[0]
        quotient = (product - head * scaled) / scaled[0]
        quotient[0] = head
        self.aim = self.stiffness * self._unscale(quotient)
        r[:-1] += self.aim

    def follow(self, dz: Vector) -> tuple[float, float]:
        """Find the step that goes with `dz`, and how far the slack and the dual can take it."""
        self.dslack = dz[:-1]
        along = 2 * self.stiffness * self.mirror.dot(self.dslack)
        self.ddual = self.signed_stiffness * self.dslack - along * self.mirror - self.dual
        if self.aim is not None:
            self.ddual += self.aim
        return (
            self._longest(self.slack, self.dslack, self.squares[0]),
            self._longest(self.dual, self.ddual, self.squares[1]),
        )

    def _longest(self, x: Vector, dx: Vector, square: float) -> float:
        flipped = dx * self.flip
        a, b = float(flipped.dot(dx)), float(flipped.dot(x))
        below = sqrt(max(b * b - a * square, 0)) - b
        return square / below if below > 0 else inf

    def advance(self, primal: float, dual: float) -> None:
        self.slack = self.slack + primal * self.dslack
        self.dual = self.dual + dual * self.ddual


class _LinearBounds:
    """Linear inequalities, whose slacks a subclass derives from z."""

    slack: Vector
    dslack: Vector

    def _start(self, slack: Vector, weights: Vector, mu: float) -> None:
        self.slack, self.weights, self.weight = slack, weights, float(weights.sum())
        self.dual = mu * weights / slack

    def complementarity(self, primal: float = 0.0, dual: float = 0.0) -> float:
        if primal == 0:
            return float(self.slack.dot(self.dual))
        return float((self.slack + primal * self.dslack).dot(self.dual + dual * self.ddual))

    def _take_aim(self, target: float | None) -> Vector:
        if target is None:
            self.aim = np.zeros_like(self.slack)
        else:
            self.aim = (target * self.weights - self.dslack * self.ddual) / self.slack
        return self.aim

    def _follow_slack(self, dslack: Vector) -> tuple[float, float]:
        self.dslack = dslack
        self.ddual: Vector = self.aim - self.dual * (1 + dslack / self.slack)
        return longest_step(self.slack, dslack), longest_step(self.dual, self.ddual)

    def advance(self, primal: float, dual: float) -> None:
        self.slack = self.slack + primal * self.dslack
        self.dual = self.dual + dual * self.ddual


class LargestEntry(_LinearBounds):
    """t ≥ ‖w‖_∞, as t − w ≥ 0 and t + w ≥ 0."""

    def __init__(self, z: Vector, weight: float, mu: float) -> None:
        slack = self._rows(z)
        self._start(slack, np.full(len(slack), max(weight / len(slack), 1)), mu)

    @staticmethod
    def _rows(z: Vector) -> Vector:
        return np.concatenate([z[0] - z[1:-1], z[0] + z[1:-1]])

    def linearise(self, curvature: Curvature) -> None:
        above, below = (self.dual / self.slack).reshape(2, -1)
        both = above + below
        curvature.diagonal[0] += both.sum()
        curvature.diagonal[1:-1] += both
        curvature.cross = below - above

    def right_side(self, r: Vector, target: float | None) -> None:
        above, below = self._take_aim(target).reshape(2, -1)
        r[0] += self.aim.sum()
        r[1:-1] += below - above

    def follow(self, dz: Vector) -> tuple[float, float]:
        return self._follow_slack(self._rows(dz))


class AbsoluteValues(_LinearBounds):
    """u ≥ |w| at the price l1·Σu, and t ≥ Σu if `bounded`. Each step eliminates u."""

    def __init__(
        self, z: Vector, u: Vector, l1: float, bounded: bool, weight: float, mu: float
    ) -> None:
        self.l1, self.bounded, self.n = l1, bounded, len(u)
        slack = self._rows(z, u)
        weights = np.full(len(slack), max(weight / (2 * self.n), 1))
        weights[2 * self.n :] = weight
        self._start(slack, weights, mu)

    def _rows(self, z: Vector, u: Vector) -> Vector:
        total = [z[0] - u.sum()] if self.bounded else []
        return np.concatenate([u - z[1:-1], u + z[1:-1], total])

    def linearise(self, curvature: Curvature) -> None:
        stiffness = self.dual / self.slack
        above, below = stiffness[: self.n], stiffness[self.n : 2 * self.n]
        self.give = 1 / (above + below)
        self.lean = (below - above) * self.give
        curvature.diagonal[1:-1] += 4 * above * below * self.give
        if self.bounded:
            self.kappa = 1 / (1 / stiffness[-1] + self.give.sum())
            self.direction = np.concatenate([[1], self.lean, [0]])
            curvature.outer.append((self.kappa, self.direction))

    def right_side(self, r: Vector, target: float | None) -> None:
        aim = self._take_aim(target)
        above, below = aim[: self.n], aim[self.n : 2 * self.n]
        self.push = above + below - self.l1
        if self.bounded:
            self.push -= aim[-1]
            r[0] += aim[-1]
            r += self.kappa * self.push.dot(self.give) * self.direction
        r[1:-1] += below - above - self.lean * self.push

    def follow(self, dz: Vector) -> tuple[float, float]:
        push = self.push
        if self.bounded:
            push = push + self.kappa * (self.direction.dot(dz) - push.dot(self.give))
        return self._follow_slack(self._rows(dz, push * self.give - self.lean * dz[1:-1]))
