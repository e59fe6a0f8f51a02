"""Conic programs written row by row, and random robust SVMs with their plain cvxpy twins."""

import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from rsvm_sym.solve.conic import Cone, ConicProgram


def conic(q, *blocks, P=None, constant=0):
    """Each block is (kind, rows[, exponent]); a row (a₁, …, aₙ, c) is the slack aᵀx + c."""
    exact = np.frompyfunc(Fraction, 1, 1)
    n = len(q)
    rows = [row for block in blocks for row in block[1]]
    table = exact(np.array(rows, dtype=object).reshape(len(rows), n + 1))
    return ConicProgram(
        P=exact(np.array([[0] * n] * n if P is None else P, dtype=object).reshape(n, n)),
        q=exact(np.array(q, dtype=object)),
        constant=Fraction(constant),
        A=-table[:, :n],
        b=table[:, n],
        cones=tuple(Cone(block[0], len(block[1]), *block[2:]) for block in blocks),
    )


def random_svm(seed, norm, loss="hinge", m=None, n=None, digits=0):
    """Data with ties, duplicates, zero costs, zero radii, and often no regulariser."""
    rng = random.Random(f"{seed} {norm} {loss}")
    m, n = m or rng.randint(2, 12), n or rng.randint(1, 4)
    unit = 10**digits
    x = [[Fraction(rng.randint(-3 * unit, 3 * unit), unit) for _ in range(n)] for _ in range(m)]
    if rng.random() < 0.5:
        x[-1] = x[0]
    halves = [Fraction(k, 2) for k in (0, 0, 1, 2, 2, 4, 6)]
    shared = rng.choice(halves) if rng.random() < 0.6 else None
    return SimpleNamespace(
        x=x,
        y=[rng.choice([-1, 1]) for _ in range(m)],
        cost=[rng.choice([0, 1, 1, 2, 5]) for _ in range(m)],
        radius=[rng.choice(halves) if shared is None else shared for _ in range(m)],
        ridge=rng.choice([0, 0, 1]),
        penalty=rng.choice([0, 0, Fraction(1, 2), 1]),
        norm=norm,
        loss=loss,
        cone_per_point=rng.random() < 0.25,
        redundant=rng.random() < 0.3,
    )


def svm_program(svm):
    """min ridge/2 ‖w‖² + penalty ‖w‖ + Σ costᵢ loss(yᵢ(wᵀxᵢ + b) − radiusᵢ ‖w‖), as epigraphs."""
    w = [f"w{j}" for j in range(len(svm.x[0]))]
    blocks = []

    def bound_norm(t):
        parts = [f"{t}.{name}" for name in w]
        if svm.norm == 2:
            blocks.append(("soc", [{t: 1}, *({name: 1} for name in w)]))
        elif svm.norm == "inf":
            blocks.append(("nonneg", [{t: 1, name: sign} for name in w for sign in (1, -1)]))
        else:
            blocks.append(("zero", [{t: -1} | dict.fromkeys(parts, 1)]))
            for part, name in zip(parts, w, strict=True):
                if svm.norm == 1:
                    blocks.append(("nonneg", [{part: 1, name: 1}, {part: 1, name: -1}]))
                else:
                    blocks.append(("power", [{part: 1}, {t: 1}, {name: 1}], 1 / Fraction(svm.norm)))

    bound_norm("t")
    costs = {"t": svm.penalty}
    for i, (x, y, radius) in enumerate(zip(svm.x, svm.y, svm.radius, strict=True)):
        t, loss = f"t{i}" if svm.cone_per_point else "t", f"loss{i}"
        if svm.cone_per_point:
            bound_norm(t)
        costs[loss] = svm.cost[i]
        margin = {name: y * value for name, value in zip(w, x, strict=True)} | {"b": y, t: -radius}
        if svm.loss == "hinge":
            blocks.append(("nonneg", [margin | {loss: 1, 1: -1}, {loss: 1}]))
        else:
            negated = {name: -value for name, value in margin.items()}
            blocks.append(("exp", [{loss: -1}, {1: 1}, {f"u{i}": 1}]))
            blocks.append(("exp", [negated | {loss: -1}, {1: 1}, {f"v{i}": 1}]))
            blocks.append(("nonneg", [{1: 1, f"u{i}": -1, f"v{i}": -1}]))
    if svm.redundant:
        blocks.append(("zero", [{"copy": 1, "b": -1}, {"copy": -2, "b": 2}, {"unused": 0}]))
    names = sorted({name for block in blocks for row in block[1] for name in row} - {1})
    return conic(
        [costs.get(name, 0) for name in names],
        *(
            (kind, [[row.get(name, 0) for name in [*names, 1]] for row in rows], *exponent)
            for kind, rows, *exponent in blocks
        ),
        P=[[svm.ridge * (a == b and a in w) for a in names] for b in names],
    )


def svm_value(svm):
    """The optimal value from plain cvxpy, which shares no lowering with `svm_program`."""
    import cvxpy as cp

    x, y, cost, radius = (np.array(v, dtype=float) for v in (svm.x, svm.y, svm.cost, svm.radius))
    w, b = cp.Variable(x.shape[1]), cp.Variable()
    size = cp.norm(w, svm.norm)
    shortfall = radius * size - cp.multiply(y, x @ w + b)
    loss = cp.pos(1 + shortfall) if svm.loss == "hinge" else cp.logistic(shortfall)
    objective = svm.ridge / 2 * cp.sum_squares(w) + float(svm.penalty) * size + cost @ loss
    return cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")


def planted_program(seed, curved):
    """A program built around a chosen KKT point with many ties, and so its optimal value."""
    rng = random.Random(seed)
    n = rng.randint(1, 6)

    def draw(*shape):
        values = [rng.choice([-2, -1, 0, 0, 1, 3]) for _ in range(int(np.prod(shape)))]
        return np.array(values, dtype=object).reshape(shape)

    cones, s, z = [], [], []
    for _ in range(rng.randint(1, 10)):
        kind = rng.choice(["zero", "nonneg", "nonneg", "nonneg", "soc" if curved else "nonneg"])
        pairs = {
            "zero": [([0], [rng.randint(-2, 2)])],
            "nonneg": [([0], [0]), ([2], [0]), ([0], [1])],
            "soc": [
                ([5, 3, 4], [5, -3, -4]),
                ([1, 0, -1], [2, 0, 2]),
                ([0, 0, 0], [2, 1, 1]),
                ([0, 0, 0], [5, 4, 3]),
                ([2, 1, 1], [0, 0, 0]),
                ([13, 5, 12], [0, 0, 0]),
                ([0, 0, 0], [0, 0, 0]),
            ],
        }
        slack, multiplier = rng.choice(pairs[kind])
        cones.append(Cone(kind, len(slack)))
        s += slack
        z += multiplier
    A, x, root = draw(len(s), n), draw(n), draw(rng.choice([0, 0, 1, n]), n)
    P = root.T @ root
    q = -(P @ x) - A.T @ z
    return ConicProgram(P, q, 0, A, A @ x + s, tuple(cones)), Fraction(x @ P @ x, 2) + q @ x


@pytest.fixture(scope="session")
def planted():
    return planted_program


@pytest.fixture(name="conic", scope="session")
def conic_fixture():
    return conic


@pytest.fixture(scope="session")
def svms():
    return SimpleNamespace(draw=random_svm, program=svm_program, value=svm_value)
