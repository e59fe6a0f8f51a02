"""A semidefinite program and total variation, against the same models written by hand in cvxpy.

Each solve has a new process. Its CPU time and its growth in peak memory cover stating the model,
binding the data and solving, and leave out the imports.
"""

import multiprocessing
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

import rsvm_sym as rs
import rsvm_sym.api.solution
import rsvm_sym.solve.through_cvxpy
from benchmarks.fits import peak_megabytes

(n,) = rs.dims("n")


def max_cut(size: int) -> float:
    X, C = rs.variable("X", n, n, psd=True), rs.data("C", n, n, symmetric=True)
    return rs.maximize(rs.inner(C, X), nu=rs.eq(rs.diag(X), 1)).solve(C=_weights(size)).value


def max_cut_by_hand(size: int) -> float:
    X = cp.Variable((size, size), PSD=True)
    gain = cp.sum(cp.multiply(_weights(size), X))
    return cp.Problem(cp.Maximize(gain), [cp.diag(X) == 1]).solve("CLARABEL")


def _denoising() -> rs.Problem:
    w, u = rs.variable("w", n), rs.data("u", n)
    return rs.minimize(rs.norm(w - u) ** 2 / 2 + rs.norm(w[1:] - w[:-1], 1))


def variation(size: int) -> float:
    return _denoising().solve(u=_signal(size)).value


def variation_by_hand(size: int) -> float:
    w = cp.Variable(size)
    cost = cp.sum_squares(w - _signal(size)) / 2 + cp.norm1(cp.diff(w))
    return cp.Problem(cp.Minimize(cost)).solve("CLARABEL")


def flows(size: int) -> float:
    return _denoising().dual().solve(u=_signal(size)).value


def flows_by_hand(size: int) -> float:
    v = cp.Variable(size - 1)
    net = cp.diff(cp.hstack([0, v, 0]))
    gain = _signal(size) @ net - cp.sum_squares(net) / 2
    return cp.Problem(cp.Maximize(gain), [cp.norm_inf(v) <= 1]).solve("CLARABEL")


def _weights(size: int) -> np.ndarray:
    half = np.random.default_rng(0).normal(size=(size, size))
    return half + half.T


def _signal(size: int) -> np.ndarray:
    return np.arange(size) // 50 % 3 + np.random.default_rng(0).normal(size=size)


class Cost(NamedTuple):
    value: float
    seconds: float
    megabytes: float


def measured(solve: Callable[[int], float], size: int) -> Cost:
    before, start = peak_megabytes(), time.process_time()
    return Cost(solve(size), time.process_time() - start, peak_megabytes() - before)


def lines(quick: bool = False) -> list[str]:
    lengths = (10_000,) if quick else (10_000, 100_000)
    works: list[Any] = [("max-cut relaxation", max_cut, max_cut_by_hand, 25 if quick else 50)]
    works += [("total variation", variation, variation_by_hand, size) for size in lengths]
    works += [("its derived dual", flows, flows_by_hand, size) for size in lengths]
    found = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, *solves, size in works:
            ours, theirs = (pool.apply(measured, [solve, size]) for solve in solves)
            if abs(ours.value - theirs.value) > 1e-6 * abs(theirs.value):
                raise RuntimeError(f"{name} has the value {ours.value}, not {theirs.value}.")
            found.append(
                f"{f'{name}, n = {size:,}':<65}{ours.seconds:9.3f} s{ours.megabytes:16.0f} MB  "
                f"({ours.seconds / theirs.seconds:.2f} times cvxpy's CPU time, "
                f"{ours.megabytes / max(theirs.megabytes, 1):.2f} times its memory)"
            )
    return found
