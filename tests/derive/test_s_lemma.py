"""Counterparts of quadratics over an ellipsoid, against a dense search over the set."""

import numpy as np
import pytest

import rsvm_sym as rs

m, n = rs.dims("m n")
i, k = rs.index("i", m), rs.index("k", n)
Q, S = rs.data("Q", n, n, symmetric=True), rs.data("S", n, n, psd=True)
A, P, c = rs.data("A", m, n), rs.data("P", n, n), rs.data("c", n)
radius, w, t = rs.data("radius", nonneg=True), rs.variable("w", n), rs.variable("t")

# Each has d, with a row for each point of the set in numpy.
QUADRATICS = {
    "indefinite": (
        lambda d: rs.dot(d, Q @ d) + rs.dot(w, d),
        lambda d, Q, w, **_: (d @ Q * d).sum(1) + d @ w,
    ),
    "concave": (
        lambda d: rs.dot(w, d) - rs.dot(d - c, d - c),
        lambda d, c, w, **_: d @ w - ((d - c) ** 2).sum(1),
    ),
    "distance": (lambda d: rs.norm(w - c - d), lambda d, c, w, **_: np.hypot(*(w - c - d).T)),
    "image": (
        lambda d: 2 * rs.norm(A @ (w + d)) ** 2 - rs.dot(c, d),
        lambda d, A, c, w, **_: 2 * (((w + d) @ A.T) ** 2).sum(1) - d @ c,
    ),
    "kernel": (
        lambda d: rs.dot(w + d, S @ (w + d)) + rs.dot(d, Q @ d),
        lambda d, S, Q, w, **_: ((w + d) @ S * (w + d)).sum(1) + (d @ Q * d).sum(1),
    ),
    "residual": (
        lambda d: (rs.dot(c + d, w) - 1) ** 2 + rs.dot(d, d),
        lambda d, c, w, **_: ((c + d) @ w - 1) ** 2 + (d * d).sum(1),
    ),
    "sum": (
        lambda d: rs.sum(rs.dot(A[i], w + d) ** 2, i) + w[0] * rs.dot(d, Q @ d),
        lambda d, A, Q, w, **_: (((w + d) @ A.T) ** 2).sum(1) + w[0] * (d @ Q * d).sum(1),
    ),
}
ANGLES = np.linspace(0, 2 * np.pi, 1500)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
DISC = np.vstack([length * CIRCLE for length in np.linspace(0, 1, 150)])


def drawn(seed):
    random = np.random.default_rng(seed)
    (half, root, shape), vectors = random.normal(size=(3, 2, 2)), random.normal(size=(5, 2))
    root[1] *= seed % 2
    given = {"Q": half + half.T, "S": root.T @ root, "P": shape, "A": vectors[:3]}
    return given | {"c": vectors[3], "radius": (0.7, 1.3, 0)[seed]}, vectors[4]


def solved(problem, given):
    return problem.solve(**{s.name: given[s.name] for s in problem.program.data if s.name in given})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_round", [True, False])
@pytest.mark.parametrize("name", QUADRATICS)
def test_the_least_level_is_the_largest_value_over_the_set(name, is_round, seed):
    (stated, plain), (given, at) = QUADRATICS[name], drawn(seed)
    region = rs.ball(2, radius) if is_round else rs.ellipsoid(P, radius)
    worst = stated(rs.uncertain("d", n, within=region))
    problem = rs.minimize(t, level=worst <= t, pin=rs.eq(w, rs.data("at", n)))
    points = given["radius"] * (DISC if is_round else DISC @ given["P"].T)
    expected = pytest.approx(plain(points, w=at, **given).max(), rel=1e-4, abs=1e-4)
    assert solved(problem, given | {"at": at}).value == expected
    assert problem.dual().solve(**given, at=at).value == expected


def test_each_member_of_a_family_has_its_own_worst_case():
    given, _ = drawn(1)
    d = rs.uncertain("d", n, within=rs.ellipsoid(P))
    found = solved(rs.minimize(t, cover=rs.norm(w - A[i] - d) ** 2 <= t), given)
    cloud = (given["A"][:, None] + CIRCLE @ given["P"].T).reshape(-1, 2)
    around = [((found["w"] + step - cloud) ** 2).sum(1).max() for step in 0.01 * CIRCLE[::50]]
    assert found.value == pytest.approx(((found["w"] - cloud) ** 2).sum(1).max(), rel=1e-4)
    assert found.value < min(around)
