"""The CPU time of derivations. Each is done once, in a new process, so that no cache helps."""

import multiprocessing
import time

import rsvm_sym as rs
from rsvm_sym.models import robust, variance


def many_families(count: int) -> rs.Problem:
    """An SVM with this many families of robust margin constraints, each with data of its own."""
    i, w, b = robust.i, robust.w, robust.b
    cost, families = rs.dot(w, w) / 2, {}
    for k in range(count):
        x, slack = rs.data(f"x{k}", robust.m, robust.n), rs.variable(f"zeta{k}", robust.m)
        region = rs.ball((1, 2, rs.inf)[k % 3], rs.data(f"gamma{k}", robust.m, nonneg=True)[i])
        delta = rs.uncertain(f"delta{k}", robust.n, within=region)
        families[f"alpha{k}"] = robust.y[i] * (rs.dot(w, x[i] + delta) + b) >= 1 - slack[i]
        cost += rs.sum(rs.pos(slack[i]), i)
    return rs.minimize(cost, **families)


DERIVATIONS = {
    "KKT system of the robust SVM": lambda: robust.robust_svm.kkt,
    "KKT system of the soft variance margin": lambda: variance.soft_variance_margin.kkt,
    "dual of the soft-margin SVM": lambda: variance.soft_margin_svm.dual,
    "KKT system, 50 robust families": lambda: many_families(50).kkt,
    "dual, 50 robust families": lambda: many_families(50).dual,
    "KKT system, 200 robust families": lambda: many_families(200).kkt,
    "dual, 200 robust families": lambda: many_families(200).dual,
}


def seconds(name: str) -> float:
    derive = DERIVATIONS[name]()
    start = time.process_time()
    derive()
    return time.process_time() - start


def lines() -> list[str]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return [f"{name:<65}{pool.apply(seconds, [name]):9.3f} s" for name in DERIVATIONS]
