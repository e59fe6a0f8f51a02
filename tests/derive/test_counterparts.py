"""Robust counterparts, against RSOME and against enumeration of the extreme points."""

import itertools

import cvxpy as cp
import numpy as np
import pytest
import rsome
from rsome import ro
from rsome.lp import Solution

import rsvm_sym as rs
from rsvm_sym.derive.counterpart import without_worst_cases
from rsvm_sym.errors import DataError, DerivationError, ModelError

m, n, r = rs.dims("m n r")
i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
x, y, t = rs.data("x", m, n), rs.data("y", m, values=(-1, 1)), rs.data("t", m)
gamma, size = rs.data("gamma", m, nonneg=True), rs.data("size", nonneg=True)
low, high, c = rs.data("low", n), rs.data("high", n), rs.data("c", n, nonneg=True)
P, A, limit = rs.data("P", n, 2), rs.data("A", r, n), rs.data("limit", r)
w, b, zeta = rs.variable("w", n), rs.variable("b"), rs.variable("zeta", m)

generator = np.random.default_rng(1)
Y = np.array([1, -1, 1, -1, 1])
X, T = generator.normal(size=(5, 3)) + Y[:, None], generator.normal(size=5)
GAMMA, C, SHAPE = generator.random(5), generator.random(3), generator.normal(size=(3, 2)) / 2
LOW, HIGH = np.array([-0.3, 0.1, -0.2]), np.array([0.2, 0.4, -0.1])
FACES, LIMIT = np.vstack([-np.eye(3), [[1, 2, 1]]]), np.array([0.2, -0.1, 0.3, 0.6])
CORNERS = generator.normal(size=(5, 4, 3)) / 3
DATA = {
    **{"x": X, "y": Y, "t": T, "gamma": GAMMA, "size": 0.4, "low": LOW, "high": HIGH, "c": C},
    **{"P": SHAPE, "A": FACES, "limit": LIMIT, "U_points": CORNERS},
}


def solved(problem, **changes):
    given = DATA | changes
    return problem.solve(**{s.name: given[s.name] for s in problem.program.data})


def margin(shift):
    return y[i] * (rs.dot(w, x[i] + shift) + b)


def robust_svm(shift):
    return rs.minimize(
        rs.norm(w) / 2 + rs.sum(zeta), alpha=margin(shift) >= 1 - zeta[i], mu=zeta[i] >= 0
    )


# Each set, and RSOME's constraints on sample s's point d, with spare random vectors u and v.
SETS = {
    "ball": (rs.ball(2, size), lambda d, u, v, s: [rsome.norm(d) <= 0.4]),
    "ball for each": (rs.ball(1, gamma[i]), lambda d, u, v, s: [rsome.norm(d, 1) <= GAMMA[s]]),
    "box": (rs.box(low, high), lambda d, u, v, s: [d >= LOW, d <= HIGH]),
    "one-sided box": (rs.box(0, c), lambda d, u, v, s: [d >= 0, d <= C]),
    "ellipsoid": (
        rs.ellipsoid(P, gamma[i]),
        lambda d, u, v, s: [d == SHAPE @ v[:2], rsome.norm(v[:2]) <= GAMMA[s]],
    ),
    "polyhedron": (rs.polyhedron(A, limit), lambda d, u, v, s: [FACES @ d <= LIMIT]),
    "budget": (
        rs.budget(1.5, c),
        lambda d, u, v, s: [d == C * u, abs(u) <= 1, rsome.norm(u, 1) <= 1.5],
    ),
    "sum": (
        rs.ball(2, size) + rs.box(low, high),
        lambda d, u, v, s: [rsome.norm(d - u) <= 0.4, u >= LOW, u <= HIGH],
    ),
    "intersection": (
        rs.ball(2, size) & rs.box(low, high),
        lambda d, u, v, s: [rsome.norm(d) <= 0.4, d >= LOW, d <= HIGH],
    ),
    "three sets": (
        (rs.polyhedron(A, limit) & rs.ball(rs.inf, size)) + rs.ball(1, gamma[i]),
        lambda d, u, v, s: [FACES @ u <= LIMIT, abs(u) <= 0.4, rsome.norm(d - u, 1) <= GAMMA[s]],
    ),
    "any convex set": (
        rs.convex_set("U", m, n)[i],
        lambda d, u, v, s: [d == CORNERS[s].T @ v, v >= 0, v.sum() <= 1],
    ),
}


class ThroughCvxpy:
    """A solver for RSOME's own cone program. Its usual one, ECOS, has no wheel for Python 3.13."""

    @staticmethod
    def solve(program, *options):
        v = cp.Variable(program.linear.shape[1], bounds=[program.lb, program.ub])
        excess, equal = program.linear @ v - program.const, program.sense == 1
        cones = [cp.SOC(v[bound], v[entries]) for bound, *entries in program.qmat]
        constraints = [excess[~equal] <= 0, cp.multiply(equal, excess) == 0, *cones]
        model = cp.Problem(cp.Minimize(program.obj.ravel() @ v), constraints)
        return Solution("cvxpy", model.solve(cp.CLARABEL), v.value, model.status, 0)


def svm_by_rsome(inside):
    model = ro.Model()
    weights, offset, slack, length = model.dvar(3), model.dvar(), model.dvar(5), model.dvar()
    d, u, v = model.rvar(3), model.rvar(3), model.rvar(4)
    model.min(length * 0.5 + slack.sum())
    model.st(rsome.norm(weights) <= length, slack >= 0)
    for s in range(5):
        met = Y[s] * ((X[s] + d) @ weights + offset) >= 1 - slack[s]
        model.st(met.forall(inside(d, u, v, s)))
    model.solve(ThroughCvxpy)
    return model.get()


@pytest.mark.parametrize("name", SETS)
def test_a_robust_svm_agrees_with_rsome(name):
    region, inside = SETS[name]
    expected = pytest.approx(svm_by_rsome(inside), abs=1e-5)
    shared, rows = rs.uncertain("d", n, within=region), rs.uncertain("d", m, n, within=region)
    in_objective = rs.worst_case(rs.sum(rs.pos(1 - margin(rows[i])), i), rows)
    for problem in (
        robust_svm(shared),
        robust_svm(rows[i]),
        rs.minimize(rs.norm(w) / 2 + in_objective),
    ):
        solution = solved(problem)
        assert solution.value == expected
        assert max(solution.residuals.values()) < 1e-4
        margins = Y * ((X + solution.worst_case("d")) @ solution["w"] + solution["b"])
        assert np.linalg.norm(solution["w"]) / 2 + np.maximum(0, 1 - margins).sum() == expected
    if name != "any convex set":
        assert solved(robust_svm(shared).dual()).value == expected


@pytest.mark.parametrize("name", ["ball", "box", "polyhedron", "budget", "intersection"])
def test_a_maximised_return_meets_its_smallest_value(name):
    region, inside = SETS[name]
    d = rs.uncertain("d", n, within=region)
    problem = rs.maximize(rs.worst_case((c + d) @ w, d), mu=w >= 0, nu=rs.eq(rs.sum(w), 1))
    model = ro.Model()
    shares, z, u, v = model.dvar(3), model.rvar(3), model.rvar(3), model.rvar(4)
    model.maxmin((C + z) @ shares, inside(z, u, v, 0))
    model.st(shares >= 0, shares.sum() == 1)
    model.solve(ThroughCvxpy)
    solution = solved(problem)
    assert solution.value == pytest.approx(model.get(), abs=1e-6)
    assert (C + solution.worst_case(d)) @ solution["w"] == pytest.approx(model.get(), abs=1e-5)


def test_the_worst_case_follows_its_position():
    d = rs.uncertain("d", within=rs.box(-1, 2))
    worst = rs.worst_case(b + d, d)
    assert rs.evaluate(worst, b=0) == 2
    assert rs.minimize(worst, a=b >= 0).solve().value == pytest.approx(2)
    assert rs.minimize(-worst, a=b <= 0).solve().value == pytest.approx(1)
    assert rs.minimize(b, a=worst >= 0).solve().value == pytest.approx(1)
    assert rs.maximize(b, a=worst <= 0).solve().value == pytest.approx(-2)
    assert rs.minimize(b, a=rs.support(rs.box(-1, 2), 1) + b >= 0).solve().value == pytest.approx(
        -2
    )
    with pytest.raises(ModelError, match="large or a small"):
        rs.minimize(b, a=y[i] * worst >= 1)
    problem = rs.maximize(worst, a=b <= 0)
    assert rs.evaluate(problem.objective, b=0) == -1
    assert rs.maximize(problem.objective, a=b <= 0).solve().value == pytest.approx(-1)


def test_a_ball_leaves_the_dual_norm_without_the_label():
    q = rs.exponent("q")
    robust = robust_svm(rs.uncertain("d", n, within=rs.ball(q, gamma[i]))).counterpart()
    nominal = y[i] * (rs.dot(w, x[i]) + b)
    expected = nominal - gamma[i] * rs.norm(w, rs.dual_exponent(q)) >= 1 - zeta[i]
    assert robust.program.constraints[0].relation == expected


@pytest.mark.parametrize("gap", [0, 5], ids=["overlapping", "separable"])
def test_a_shared_budget_goes_to_one_sample(gap):
    points = X + gap * Y[:, None] * np.eye(3)[0]
    points[0] *= 1 if gap else -1
    d = rs.uncertain("d", m, n, within=rs.shared_budget(1, size))
    loss = rs.worst_case(rs.sum(rs.pos(1 - margin(d[i])), i), d)
    solution = solved(rs.minimize(w @ w + loss), x=points)

    weights, offset = cp.Variable(3), cp.Variable()
    shifts = [sign * 0.4 * unit.reshape(5, 3) for unit in np.eye(15) for sign in (1, -1)]
    losses = [cp.sum(cp.pos(1 - cp.multiply(Y, (points + s) @ weights + offset))) for s in shifts]
    expected = cp.Problem(cp.Minimize(cp.sum_squares(weights) + cp.maximum(*losses))).solve(
        solver="CLARABEL"
    )
    assert solution.value == pytest.approx(expected, abs=1e-6)
    worst = solution.worst_case(d)
    margins = Y * ((points + worst) @ solution["w"] + solution["b"])
    assert np.abs(worst).sum() <= 0.4 + 1e-6
    attained = solution["w"] @ solution["w"] + np.maximum(0, 1 - margins).sum()
    assert attained == pytest.approx(expected, abs=1e-5)


def test_constraints_read_one_by_one_each_meet_the_whole_budget():
    shared = robust_svm(rs.uncertain("d", m, n, within=rs.shared_budget(2, size))[i])
    whole = robust_svm(rs.uncertain("d", n, within=rs.ball(2, size)))
    assert shared.counterpart().program.constraints == whole.counterpart().program.constraints


def test_uncertain_columns_give_the_lasso():
    d = rs.uncertain("d", n, m, within=rs.ball(2, c[k]))
    solution = solved(rs.minimize(rs.worst_case(rs.norm(t - (x + d.T) @ w), d)), c=C / 3)
    weights = cp.Variable(3)
    lasso = cp.Problem(cp.Minimize(cp.norm(T - X @ weights) + C / 3 @ cp.abs(weights)))
    assert solution.value == pytest.approx(lasso.solve(solver="CLARABEL"), abs=1e-6)
    attained = np.linalg.norm(T - (X + solution.worst_case(d).T) @ solution["w"])
    assert attained == pytest.approx(solution.value, abs=1e-5)


def vertices(lower, upper, count):
    return [np.array(v) for v in itertools.product((lower, upper), repeat=count)]


POLYTOPES = {
    "box": (rs.box(-0.2, 0.5), vertices(-0.2, 0.5, 4)),
    "cubes": (rs.ball(rs.inf, 0.3), vertices(-0.3, 0.3, 4)),
    "shared": (rs.shared_budget(1, 0.7), [s * 0.7 * u for u in np.eye(4) for s in (1, -1)]),
}


def residual(d, row=i):
    return t[row] - (x[row] + d[row]) @ w


CONVEX = {
    "affine": lambda d: rs.sum(t[i] * d[i, k] * w[k], i, k) + d[0] @ w,
    "hinge by class": lambda d: rs.sum(gamma[i] * rs.pos(residual(d)), i, where=y[i] > 0),
    "costs by class": lambda d: (
        rs.sum(abs(residual(d)), i, where=y[i] < 0)
        + 2 * rs.sum(abs(residual(d, j)), j, where=y[j] > 0)
    ),
    "squares": lambda d: rs.sum(residual(d) ** 2, i),
    "huber": lambda d: rs.sum(rs.huber(residual(d)), i),
    "logistic": lambda d: rs.sum(rs.softplus(-y[i] * residual(d)), i),
    "largest": lambda d: rs.max(rs.max(residual(d), -2 * residual(d)), i),
    "largest sum": lambda d: rs.exp(abs(rs.sum(residual(d), i))),
    "uncertain rows": lambda d: rs.norm(t - (x + d) @ w, 3),
    "uncertain columns": lambda d: rs.norm(t - (x + rs.stack(d[k, i], i, k)) @ w, rs.inf),
    "named": lambda d: rs.define("r", t - (x + d) @ w) @ t,
}


@pytest.mark.parametrize("region", POLYTOPES)
@pytest.mark.parametrize("name", CONVEX)
def test_a_convex_worst_case_is_that_of_the_worst_vertex_or_is_refused(name, region):
    within, corners = POLYTOPES[region]
    shape = (n, m) if name == "uncertain columns" else (m, n)
    d, plain = rs.uncertain("d", *shape, within=within), rs.data("d", *shape)
    worst = rs.worst_case(CONVEX[name](d), d)
    if "uncertain" in name and (
        region == "shared" or (name, region) == ("uncertain columns", "box")
    ):
        with pytest.raises(DerivationError):
            without_worst_cases(worst)
        return
    given = {"x": X[:2, :2], "y": Y[:2], "t": T[:2], "gamma": GAMMA[:2], "w": np.array([0.7, -1.2])}
    values = [rs.evaluate(CONVEX[name](plain), d=v.reshape(2, 2), **given) for v in corners]
    assert rs.evaluate(worst, **given) == pytest.approx(max(values))

    problem = rs.minimize(worst, nu=rs.eq(w, c))
    found = solved(problem, **given, c=np.array([0.7, 1.2])).worst_case(d)
    given["w"] = abs(given["w"])
    attained = rs.evaluate(CONVEX[name](plain), d=found, **given)
    assert attained == pytest.approx(rs.evaluate(worst, **given), rel=1e-5)


def test_vector_constraints_and_two_uncertain_symbols():
    d = rs.uncertain("d", m, n, within=rs.ball(2, gamma[i]))
    e = rs.uncertain("e", m, within=rs.budget(0.5))
    solution = solved(rs.maximize(c @ w, a=(x + d) @ w <= 1 + e, s=rs.norm(w) <= 2))
    weights = cp.Variable(3)
    limits = [X @ weights + GAMMA * cp.norm(weights) <= 0.5, cp.norm(weights) <= 2]
    expected = cp.Problem(cp.Maximize(C @ weights), limits).solve(solver="CLARABEL")
    assert solution.value == pytest.approx(expected, abs=1e-6)
    assert solution["a"].shape == (5,)
    unit = solution["w"] / np.linalg.norm(solution["w"])
    assert solution.worst_case(d) == pytest.approx(np.outer(GAMMA, unit), abs=1e-4)


def test_support_functions():
    assert rs.evaluate(rs.support(rs.ball(1, 2) + rs.box(0, 1), w), w=[1, -3]) == 7
    corners = [[1, 0], [0, -1]]
    assert rs.evaluate(rs.support(rs.convex_set("U", n), w), w=[1, -3], U_points=corners) == 3


def test_what_has_no_exact_counterpart_is_refused():
    d = rs.uncertain("d", n, within=rs.ball(2, size))
    indexed = rs.uncertain("d", n, within=rs.ball(2, gamma[i]))
    budgeted = rs.uncertain("e", n, within=rs.budget(1))
    rows = rs.uncertain("d", m, n, within=rs.shared_budget(2, size))
    for problem in (
        rs.minimize(b, a=rs.eq(w @ d, b)),
        rs.minimize(w @ d),
        rs.minimize(rs.worst_case(rs.sum(rs.pos(1 - margin(d)), i), d)),
        rs.minimize(b, a=rs.sum(margin(indexed), i) <= 1),
        rs.minimize(b, a=abs(w @ d + b) >= 1),
        rs.minimize(b, a=rs.max(x[i] @ d, i) >= b),
        rs.minimize(b, a=rs.cases((w @ d > 0, b), 0) >= 1),
        rs.minimize(b, a=rs.log(w @ d + b) <= 1),
        rs.minimize(b, a=budgeted @ d <= b),
        rs.minimize(b, a=rs.eq(b, rs.support(rs.budget(1), w))),
        rs.maximize(rs.worst_case(rs.sum(rs.pos(1 - margin(rows[i])), i), rows)),
    ):
        with pytest.raises(DerivationError):
            problem.counterpart()


@pytest.mark.parametrize(
    "build",
    [
        lambda: rs.ball(2, -1),
        lambda: rs.box(1, 0),
        lambda: rs.box(low, t),
        lambda: rs.budget(1, [1, -1]),
        lambda: rs.ellipsoid(c),
        lambda: rs.polyhedron(A, c),
        lambda: rs.box(low, high) & rs.box(0, t),
        lambda: rs.shared_budget(2, 1) + rs.ball(2, 1),
        lambda: rs.uncertain("d", m, within=rs.box(low, high)),
        lambda: rs.uncertain("d", n, within=rs.shared_budget(2, 1)),
        lambda: rs.uncertain("d", n, within=rs.convex_set("U", m, n)),
        lambda: rs.worst_case(b, w),
    ],
)
def test_a_malformed_set_is_refused_where_it_is_written(build):
    with pytest.raises(ModelError):
        build()


def test_data_that_leave_a_set_empty_are_refused():
    with pytest.raises(DataError):
        solved(robust_svm(rs.uncertain("d", n, within=rs.box(low, high))), low=HIGH, high=LOW)
    problem = robust_svm(rs.uncertain("d", n, within=rs.ball(2, t[i])))
    with pytest.raises(DataError):
        solved(problem, t=-GAMMA)
    assert solved(problem, t=GAMMA).status == "optimal"


def test_a_worst_case_on_a_subset_stays_inside_its_guard():
    m, n = rs.dims("m n")
    i, A, u, w = rs.index("i", m), rs.data("A", m, n), rs.data("u", m), rs.variable("w", n)
    delta = rs.uncertain("delta", n, within=rs.ball(2, 1))
    problem = rs.maximize(w[0], a=rs.forall(rs.dot(A[i] + delta, w) <= 6, i, where=u[i] > 0))
    assert "otherwise" not in str(problem.counterpart())
    # Only the first row counts: 2w + |w| ≤ 6.
    assert problem.solve(A=[[2], [9]], u=[1, 0]).value == pytest.approx(2)
