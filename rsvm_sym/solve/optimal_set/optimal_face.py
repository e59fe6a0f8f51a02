"""All optima of a conic program, from the one that an interior-point method finds.

Such a method ends in the relative interior of the optimal faces, so its pattern of zeros tells
which constraints hold with equality at every optimum. Newton's method on those equations removes
the solver's error, and their null spaces span the other optima and the other multipliers.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rsvm_sym.numbers.linear_systems import least_squares
from rsvm_sym.solve.cones import ConeRows
from rsvm_sym.solve.cones.contract import CurvedCone
from rsvm_sym.solve.conic import ConicProgram

_RESIDUAL, _ROUNDING = 1e-12, 1e-15
_ZERO = 1e-9
_NEWTON_STEPS = 6
_LONGEST_MOVE = 3e-3


def _null_space(matrix: Any) -> Any:
    if not matrix.size:
        return np.eye(matrix.shape[1])
    _, values, vectors = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    return vectors[int((values > _ZERO * max(1.0, values[0])).sum()) :].T


_layout = lru_cache(maxsize=4096)(ConeRows)


def polished(program: ConicProgram, x: Any, z: Any) -> PolishedOptimum | None:
    """A nearby primal-dual pair that is optimal to rounding, if Newton's method finds one."""
    layout = _layout(program.cones)
    for ratio in (1e3, 1.0):
        found = _newton(program, layout, x, z, ratio)
        if found is not None and found.is_in_cones():
            return found
    return None


def _newton(
    program: ConicProgram, layout: ConeRows, x: Any, z: Any, ratio: float
) -> PolishedOptimum | None:
    """Take s as 0 where s < ratio·z, and z as 0 where z < ratio·s. Both may be."""
    P, q, A, b = program.P, program.q, program.A, program.b
    s, start, z_start = b - A @ x, x, z
    tight = layout.equal | (layout.signed & (s < ratio * z))
    priced = layout.equal | (layout.signed & (z >= ratio * abs(s)))
    touching = []
    for cone, rows in layout.curved:
        small = math.sqrt(ratio * max(abs(s[rows] @ z[rows]), 1e-14))
        zeros, is_priced = abs(s[rows]) < small, abs(z[rows]).max() >= small
        if zeros.all():
            tight[rows], priced[rows] = True, is_priced
        elif not cone.is_smooth_at(s[rows], zeros):
            if cone.edge_prices is None:
                return None
            tight[rows], priced[rows] = zeros, zeros & cone.edge_prices & is_priced
        elif (ranks := cone.ranks(s[rows], z[rows], small))[0]:
            touching.append((cone, rows, ranks))
    n, z = len(x), np.where(priced | _rows_of(touching, len(z)), z, 0.0)
    A_tight, A_priced, size = A[tight], A[priced], abs(A)
    for _ in range(_NEWTON_STEPS):
        s, curvature, normals, pushes, misses = b - A @ x, P, [], [], []
        for cone, rows, ranks in touching:
            contact = cone.contact(s[rows], z[rows], ranks)
            z[rows], curvature = contact.price, curvature - A[rows].T @ contact.bend @ A[rows]
            normals.append(contact.normals @ A[rows])
            misses.append(contact.misses)
            pushes += [(rows, push, push @ A[rows]) for push in contact.pushes]
        stationarity, slack = P @ x + q + z @ A, np.concatenate([s[tight], *misses])
        scale = 1 + abs(P) @ abs(x) + abs(q) + abs(z) @ size
        if (abs(stationarity) <= _RESIDUAL * scale).all() and (
            abs(slack) <= _RESIDUAL * (1 + abs(x).max())
        ).all():
            near = all(
                abs(new - old).max(initial=0) <= _LONGEST_MOVE * (1 + abs(old).max(initial=0))
                for new, old in ((x, start), (z, z_start))
            )
            miss = abs(np.concatenate([stationarity, slack])).max() + _ROUNDING * scale.max()
            return PolishedOptimum(program, layout, x, z, miss) if near else None
        across = np.vstack([A_priced, *(normal for _, _, normal in pushes)])
        matrix = np.zeros((n + len(slack), n + len(across)))
        matrix[:n, :n], matrix[:n, n:] = curvature, across.T
        matrix[n:, :n] = np.vstack([A_tight, *normals])
        if not np.isfinite(matrix).all():
            return None
        step = least_squares(matrix, np.concatenate([-stationarity, slack]))
        x = x + step[:n]
        z[priced] += step[n : n + len(A_priced)]
        for (rows, gradient, _), change in zip(pushes, step[n + len(A_priced) :], strict=True):
            z[rows] += change * gradient
    return None


def _rows_of(blocks: list[Any], count: int) -> Any:
    mask = np.zeros(count, dtype=bool)
    for _, rows, _ in blocks:
        mask[rows] = True
    return mask


@dataclass(frozen=True, eq=False)
class PolishedOptimum:
    """An optimal x and z, each in the relative interior of its optimal face.

    `miss` is by how much they fail the equations of optimality, rounding included.
    """

    program: ConicProgram
    layout: ConeRows
    x: Any
    z: Any
    miss: float = 0.0

    @cached_property
    def s(self) -> Any:
        return self.program.b - self.program.A @ self.x

    def is_in_cones(self, tolerance: float = 10 * _RESIDUAL) -> bool:
        for vector, dual in ((self.s, False), (self.z, True)):
            least = -tolerance * (1 + abs(vector).max(initial=0))
            if vector[self.layout.signed].min(initial=0) < least or not all(
                cone.depth(vector[rows], dual=dual) >= least for cone, rows in self.layout.curved
            ):
                return False
        return True

    def _held(self, vector: Any, image: Any, *, dual: bool, ignored: Any = None) -> list[Any]:
        """Equations for `vector + image·d` to stay in the span of its smallest face."""
        zero = _ZERO * (1 + abs(vector).max(initial=0))
        counted = np.ones(len(vector), dtype=bool) if ignored is None else ~ignored
        fixed = self.layout.signed & (vector <= zero) & counted
        equations = [image[fixed if dual else fixed | self.layout.equal]]
        for cone, rows in self.layout.curved:
            block = vector[rows]
            if not counted[rows].any():
                continue
            if abs(block).max() <= zero:
                equations.append(image[rows])
            elif cone.depth(block, dual=dual) <= zero:
                equations.append(cone.off_its_face(block, image[rows], zero, dual=dual))
        return equations

    def directions(self, *, dual: bool, weakest: float = 0.0) -> Any:
        """A basis of the optimal face. Constraints priced below `weakest` are left out of it."""
        A = self.program.A
        if dual:
            return _null_space(np.vstack([A.T, *self._held(self.z, np.eye(len(A)), dual=True)]))
        ignored = abs(self.z) < weakest
        held = self._held(self.s, A, dual=False, ignored=ignored)
        return _null_space(np.vstack([self.program.P, *held]))

    def sharpness(self, *, dual: bool) -> float:
        """The least rate at which the equations of optimality break as x, or z, leaves its face.

        The point is off by about `miss` over this rate. At a flat optimum the equations have a
        multiple root, and the rate vanishes with the miss.
        """
        A, s, z = self.program.A, self.s, self.z
        zero, curvature = _ZERO * (1 + abs(s).max(initial=0)), self.program.P
        tight, equations = self.layout.equal | (self.layout.signed & (s <= zero)), []
        free = np.zeros(len(s), dtype=bool)
        for cone, rows in self.layout.curved:
            if abs(s[rows]).max() <= zero:
                # At the apex, no equation holds a z other than 0 to the boundary of its cone.
                tight[rows], free[rows] = True, abs(z[rows]).max() > _ZERO
            elif cone.depth(s[rows]) > zero:
                continue
            elif not cone.is_smooth_at(s[rows], zeros := abs(s[rows]) <= zero):
                tight[rows] = zeros
            elif not dual:
                contact = cone.contact(s[rows], z[rows], cone.ranks(s[rows], z[rows], zero))
                curvature = curvature - A[rows].T @ contact.bend @ A[rows]
                lengths = np.linalg.norm(contact.normals, axis=1, keepdims=True)
                equations.append(contact.normals @ A[rows] / lengths)
        if dual:
            equations = [A.T, *self._held(z, np.eye(len(A)), dual=True, ignored=free)]
        else:
            equations += [curvature, A[tight]]
        matrix = np.vstack([*equations, self.directions(dual=dual).T])
        if len(matrix) < matrix.shape[1] or not np.isfinite(matrix).all():
            return 0.0
        return float(np.linalg.svd(matrix, compute_uv=False).min(initial=math.inf))

    def extreme(
        self, basis: Any, heading: Any, *, dual: bool, reach: float = 0.0
    ) -> tuple[Any, bool]:
        """Follow `heading` within the face to a vertex, and tell if an edge seemed unbounded.

        Such an edge ends at an integer, a little more than `reach` along.
        """
        point, layout = (self.z if dual else self.x), self.layout
        identity = np.eye(len(point))
        image = identity if dual else -self.program.A
        offset = 0.0 if dual else self.program.b
        reach, is_open = reach + 2 + 2 * abs(point).max(initial=0), False
        for _ in range(basis.shape[1]):
            move = basis @ (heading @ basis)
            if abs(move).max(initial=0) < 1e-7:
                break
            move /= abs(move).max()
            lead = int(abs(move).argmax())
            end = round(point[lead] + reach * move[lead])
            step, stop = abs(end - point[lead]), identity[[lead]]
            vector, rate = offset + image @ point, image @ move
            falling = np.flatnonzero(layout.signed & (rate < -_ZERO))
            room = np.maximum(vector[falling], 0) / -rate[falling]
            if room.min(initial=math.inf) < step:
                step, stop = room.min(), image[[falling[room.argmin()]]]
            for cone, rows in layout.curved:
                allowed = _room_in(cone, vector[rows], rate[rows], step, dual)
                if allowed < step:
                    step, stop = allowed, image[rows]
            point, is_open = point + step * move, is_open or step == abs(end - point[lead])
            for row in stop:
                normal = row @ basis
                if (length := math.sqrt(normal @ normal)) > _ZERO:
                    basis = basis - (basis @ normal)[:, None] * (normal / length**2)
        return point, bool(is_open)

    def shares_its_value_with(self, x: Any, z: Any) -> bool:
        """Whether a pair is as optimal as this one, by tolerances that do not grow with it."""
        program, other = self.program, PolishedOptimum(self.program, self.layout, x, z)
        along, across = x - self.x, z - self.z
        changes = (program.P @ along, across @ program.A, other.s[self.layout.equal])
        change = abs(np.concatenate([*changes, [program.q @ along, self.s @ across]])).max()
        largest = max(abs(other.s).max(initial=0), abs(z).max(initial=0))
        return bool(change <= 1e-8) and other.is_in_cones(1e-8 / (1 + largest))


def _room_in(cone: CurvedCone, block: Any, rate: Any, step: float, dual: bool) -> float:
    """How far, up to `step`, `block + t·rate` stays in the cone."""
    if abs(rate).max() <= _ZERO:
        return step
    if cone.depth(block, dual=dual) <= (zero := _ZERO * (1 + abs(block).max())):
        return min(step, cone.room_in_face(block, rate, zero, dual=dual))
    if cone.depth(block + step * rate, dual=dual) >= 0:
        return step
    inside = 0.0
    for _ in range(48):
        step /= 2
        if cone.depth(block + (inside + step) * rate, dual=dual) >= 0:
            inside += step
    return inside
