"""A second opinion on Katsumata and Takeda, "Robust Cost Sensitive Support Vector Machine".

Only Hypothesis, cvxpy and numpy are used, so that no fault of the engine can be shared.
Optima are often not unique, so an equivalence is tested by asking whether the mapped point is
optimal in the target. Hyperplanes are compared only where tilting shows the optimum to be unique.
"""

import itertools
import warnings
from collections import Counter
from dataclasses import dataclass, replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

VALUE_TOLERANCE = 1e-6
HYPERPLANE_TOLERANCE = 1e-3
# A true 0 comes back from the solver as noise, so "positive" means above this.
CLEARLY_POSITIVE = 1e-3
# An unattained infimum comes back as "optimal" at a huge w.
LARGEST_WEIGHT = 100
DUAL_EXPONENT = {1: np.inf, 1.5: 3, 2: 2, 3: 1.5, np.inf: 1}


class Inconclusive(Exception):
    """The solver's output supports no verdict on this instance."""


@dataclass(frozen=True)
class Optimum:
    w: np.ndarray
    b: float
    value: float
    alpha: np.ndarray
    loss: float

    @property
    def plane(self):
        return np.append(self.w, self.b)

    def norm(self, p):
        return np.linalg.norm(self.w, p)


@dataclass(frozen=True)
class Svm:
    """min Σ η‖w‖_p^d + Σ C_i ζ_i  s.t.  y_i(w·x_i + b) − Σ γ_i‖w‖_p ≥ 1 − ζ_i, ζ_i ≥ 0."""

    x: np.ndarray
    y: np.ndarray
    costs: np.ndarray
    terms: tuple = ()  # of (η, p, d)
    penalties: tuple = ()  # of (γ, p), where γ is one radius or one for each sample

    def margins(self, w, b):
        return self.y * (self.x @ w + b)

    def cost(self, w, b):
        """The objective at the best slacks, by numpy alone."""
        penalty = sum(radius * np.linalg.norm(w, p) for radius, p in self.penalties)
        slacks = np.maximum(0, 1 - self.margins(w, b) + penalty)
        return (
            sum(eta * np.linalg.norm(w, p) ** d for eta, p, d in self.terms) + self.costs @ slacks
        )

    def solve(self, tilt=0.0):
        m, n = self.x.shape
        w, b, zeta = cp.Variable(n), cp.Variable(), cp.Variable(m, nonneg=True)
        penalty = sum(radius * cp.norm(w, p) for radius, p in self.penalties)
        margins = cp.multiply(self.y, self.x @ w + b) - penalty >= 1 - zeta
        objective = sum(eta * cp.norm(w, p) ** d for eta, p, d in self.terms) + self.costs @ zeta
        if tilt:
            # No edge of an optimal face of rational data is orthogonal to this direction.
            objective += tilt * (np.cos(np.arange(1, n + 1)) @ w + b)
        value = minimum(objective, [margins])
        if np.abs(w.value).max() > LARGEST_WEIGHT:
            raise Inconclusive
        alpha = np.clip(margins.dual_value, 0, self.costs)
        return Optimum(w.value, float(b.value), value, alpha, zeta.value.sum())

    def shown_unique(self):
        """Whether tilting the objective either way leaves the optimum in place."""
        try:
            return distance(self.solve(1e-6).plane, self.solve(-1e-6).plane) <= 1e-4
        except Inconclusive:
            return False


def minimum(objective, constraints):
    problem = cp.Problem(cp.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
        except cp.SolverError as error:
            raise Inconclusive from error
    if problem.status != cp.OPTIMAL:
        raise Inconclusive
    return problem.value


def distance(a, b):
    return np.max(np.abs(a - b) / (1 + np.abs(b)))


def assert_optimal(target, w, b):
    best = target.solve()
    assert distance(target.cost(w, b), best.value) <= VALUE_TOLERANCE, "mapped point not optimal"
    return best


def survey(instances, check, examples, *, shrink=True):
    """Runs `check` on seeded instances, and counts the kinds that it says it confirmed."""
    counts = Counter()

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
    )
    @given(instances)
    def run(instance):
        try:
            counts.update(["conclusive", *check(instance)])
        except Inconclusive:
            counts["inconclusive"] += 1

    run()
    return counts


def arrays(values, size):
    return st.lists(st.sampled_from(values), min_size=size, max_size=size).map(np.array)


@st.composite
def samples(draw):
    """Both classes on a grid, so that ties and duplicates occur, from overlapping to separable."""
    m, n = draw(st.sampled_from([6, 4, 8, 3, 2])), draw(st.sampled_from([2, 3, 1]))
    y = np.append([1.0, -1.0], draw(arrays([1.0, -1.0], m - 2)))
    x = draw(arrays(list(np.arange(-2, 2.25, 0.25)), m * n)).reshape(m, n)
    x[:, 0] += draw(st.sampled_from([1, 0.5, 0, 2])) * y
    return Svm(x, y, np.ones(m))


RADII = [0.25, 0.5, 0.125, 0.0, 1.0]
exponents = st.sampled_from([2, np.inf, 1, 3, 1.5])
terms = st.tuples(st.sampled_from([0.5, 0.125, 1.0]), exponents, st.sampled_from([2, 1, 3]))


@st.composite
def problems_5(draw):
    svm = draw(samples())
    m = len(svm.y)
    return replace(
        svm,
        costs=draw(arrays([1.0, 2.0, 0.5, 5.0], m)),
        terms=tuple(draw(terms) for _ in range(draw(st.sampled_from([1, 2, 0])))),
        penalties=((draw(arrays(RADII, m)), DUAL_EXPONENT[draw(exponents)]),),
    )


# Proposition 1


def problem_4(source, optimum, *, power=1, weight=np.dot, radius=np.max):
    """τ and (4), with η′ = η τ^(power − d), R = weight(α, γ) and τ built on radius(γ)."""
    ((gamma, p),) = source.penalties
    tau = 1 / (1 + radius(gamma) * optimum.norm(p))
    inside = (gamma < gamma.max()) & (tau * source.margins(optimum.w, optimum.b) <= 1)
    regulariser = [(eta * tau ** (power - d), pk, d) for eta, pk, d in source.terms]
    return tau, Svm(
        source.x,
        source.y,
        costs=np.where(inside, optimum.alpha, source.costs),
        terms=(*regulariser, (weight(optimum.alpha, gamma), p, 1)),
    )


def check_proposition_1(source):
    optimum = source.solve()
    tau, target = problem_4(source, optimum)
    best = assert_optimal(target, tau * optimum.w, tau * optimum.b)
    identity = tau * optimum.value + (1 - tau) * optimum.alpha.sum()
    assert distance(best.value, identity) <= VALUE_TOLERANCE, "v4 ≠ τ v5 + (1 − τ) A"
    unique = target.shown_unique()
    if unique:
        assert distance(best.plane, tau * optimum.plane) <= HYPERPLANE_TOLERANCE
    scaled = tau < 1 - CLEARLY_POSITIVE
    kinds = {
        "τ < 1": scaled,
        "τ < 1, hyperplanes compared": scaled and unique,
        "τ < 1, a power above 1": scaled and any(d > 1 for *_, d in source.terms),
        "τ < 1, costs changed": scaled and distance(target.costs, source.costs) > CLEARLY_POSITIVE,
        "not shown unique": not unique,
        f"p = {source.penalties[0][1]}": True,
    }
    return [kind for kind, met in kinds.items() if met]


def test_proposition_1():
    counts = survey(problems_5(), check_proposition_1, 100)
    assert counts["conclusive"] >= 80, counts
    assert counts["τ < 1"] >= 40, counts
    assert counts["τ < 1, hyperplanes compared"] >= 10, counts
    assert counts["τ < 1, a power above 1"] >= 15, counts
    assert counts["τ < 1, costs changed"] >= 15, counts
    assert counts["not shown unique"] >= 5, counts
    assert all(counts[f"p = {p}"] for p in DUAL_EXPONENT), counts


@pytest.mark.parametrize(
    "mistake",
    [
        pytest.param({"power": 2}, id="the printed power 2 - d"),
        pytest.param({"weight": lambda alpha, gamma: 1.01 * alpha @ gamma}, id="R off by 1%"),
        pytest.param({"weight": lambda alpha, gamma: alpha.sum() * gamma.max()}, id="R = A max"),
        pytest.param({"radius": np.min}, id="tau from the smallest radius"),
    ],
)
def test_proposition_1_fails_with(mistake):
    def check(source):
        optimum = source.solve()
        tau, target = problem_4(source, optimum, **mistake)
        assert_optimal(target, tau * optimum.w, tau * optimum.b)
        return []

    with pytest.raises(AssertionError, match="mapped point not optimal"):
        survey(problems_5(), check, 300, shrink=False)


def test_both_powers_on_an_instance_solved_by_hand():
    x, y = np.array([[1.0], [-1.0]]), np.array([1.0, -1.0])
    source = Svm(x, y, np.array([2.0, 1.0]), ((0.5, 2, 2),), ((np.array([0.5, 0.5]), 2),))
    optimum = source.solve()
    assert [*optimum.plane, *optimum.alpha, optimum.value] == near(1, 1 / 2, 1, 1, 3 / 2)

    tau, corrected = problem_4(source, optimum)
    (eta, *_), (weight, *_) = corrected.terms
    assert [tau, eta, weight] == near(2 / 3, 3 / 4, 1)
    best = corrected.solve()
    assert [*best.plane, best.value] == near(2 / 3, 1 / 3, 5 / 3)

    _, printed = problem_4(source, optimum, power=2)
    best = printed.solve()
    assert [*best.plane, best.value] == near(1, 0, 3 / 2)
    assert [printed.cost(tau * optimum.w, tau * optimum.b)] == near(14 / 9)


def near(*values):
    return pytest.approx(list(values), abs=1e-4)


def test_problem_3_is_5_on_polyhedral_balls():
    """(3) is written out with one constraint for each vertex of each ball."""

    def check(instance):
        source, q = instance
        ((gamma, _),), (m, n) = source.penalties, source.x.shape
        corners = itertools.product([-1, 1], repeat=n)
        vertices = np.vstack([np.eye(n), -np.eye(n)]) if q == 1 else np.array(list(corners))
        w, b, zeta = cp.Variable(n), cp.Variable(), cp.Variable(m, nonneg=True)
        value = minimum(
            cp.sum_squares(w) / 2 + source.costs @ zeta,
            [
                cp.multiply(source.y, (source.x + np.outer(gamma, vertex)) @ w + b) >= 1 - zeta
                for vertex in vertices
            ],
        )
        counterpart = replace(source, terms=((0.5, 2, 2),), penalties=((gamma, DUAL_EXPONENT[q]),))
        assert distance(counterpart.solve().value, value) <= VALUE_TOLERANCE
        return []

    counts = survey(st.tuples(problems_5(), st.sampled_from([1, np.inf])), check, 20)
    assert counts["conclusive"] >= 12, counts


# The corollaries. A map takes the data and the source's parameters, and gives the source's
# optimum, the scale s and the target. A = Σα_i and L = Σζ_i.


def problem_6(svm, gamma, p):
    return replace(svm, penalties=((gamma, p),))


def problem_7(svm, weight, p):
    return replace(svm, terms=((weight, p, 1),))


def problem_10(svm, gamma, box):
    return replace(svm, penalties=((gamma, 2), (box, 1)))


def problem_11(svm, c, box):
    return replace(svm, terms=((c, 2, 2),), penalties=((box, 1),))


def problem_12(svm, lambda1, lambda2):
    return replace(svm, terms=((lambda2 / 2, 2, 2), (lambda1, 1, 1)))


def positive(value):
    if value < CLEARLY_POSITIVE:
        raise Inconclusive
    return value


def from_6_to_7(svm, gamma, p):
    z = problem_6(svm, gamma, p).solve()
    assert distance(z.alpha.sum(), z.value) <= VALUE_TOLERANCE, "A ≠ v6"
    return z, 1 / (1 + gamma * z.norm(p)), problem_7(svm, gamma * z.alpha.sum(), p)


def from_7_to_6(svm, weight, p):
    z = problem_7(svm, weight, p).solve()
    s = z.alpha.sum() / positive(z.loss)
    return z, s, problem_6(svm, weight / z.alpha.sum(), p)


def from_10_to_11(svm, gamma, box):
    z = problem_10(svm, gamma, box).solve()
    s = 1 / (1 + gamma * positive(z.norm(2)))
    return z, s, problem_11(svm, z.alpha.sum() * gamma / (2 * s * z.norm(2)), box)


def from_10_to_12(svm, gamma, box):
    z = problem_10(svm, gamma, box).solve()
    s = 1 / (1 + gamma * positive(z.norm(2)) + box * z.norm(1))
    return z, s, problem_12(svm, z.alpha.sum() * box, z.alpha.sum() * gamma / (s * z.norm(2)))


def from_11_to_12(svm, c, box):
    z = problem_11(svm, c, box).solve()
    s = 1 / (1 + box * z.norm(1))
    return z, s, problem_12(svm, z.alpha.sum() * box, 2 * c / s)


def from_12_to_11(svm, lambda1, lambda2):
    z = problem_12(svm, lambda1, lambda2).solve()
    s = z.alpha.sum() / positive(z.alpha.sum() - lambda1 * z.norm(1))
    return z, s, problem_11(svm, lambda2 / (2 * s), lambda1 / z.alpha.sum())


def from_11_to_10(svm, c, box):
    z = problem_11(svm, c, box).solve()
    s = z.alpha.sum() / positive(z.loss)
    return z, s, problem_10(svm, 2 * c * z.norm(2) / z.alpha.sum(), box)


def from_12_to_10(svm, lambda1, lambda2):
    z = problem_12(svm, lambda1, lambda2).solve()
    s = z.alpha.sum() / positive(z.loss)
    return z, s, problem_10(svm, lambda2 * z.norm(2) / z.alpha.sum(), lambda1 / z.alpha.sum())


@st.composite
def overlapping_samples(draw):
    """Every sample twice, and the first again with the other label: L > 0, and often w ≠ 0."""
    svm = draw(samples())
    x, y = np.vstack([svm.x, svm.x[0]]), np.append(svm.y, -svm.y[0])
    return Svm(np.vstack([x, svm.x]), np.append(y, svm.y), np.ones(len(y) + len(svm.y)))


radii, weights = st.sampled_from([0.125, 0.25, 0.0625, 0.5]), st.sampled_from([1.0, 0.5, 2.0])
MAPS = {
    from_6_to_7: (radii, exponents),
    from_7_to_6: (weights, exponents),
    from_10_to_11: (radii, radii),
    from_10_to_12: (radii, radii),
    from_11_to_12: (weights, radii),
    from_12_to_11: (weights, weights),
    from_11_to_10: (weights, radii),
    from_12_to_10: (weights, weights),
}
each_map = pytest.mark.parametrize("transfer", MAPS, ids=lambda transfer: transfer.__name__)


def instances_of(transfer):
    # Separable data often have the optimal value 0, where a map has little to get wrong.
    data = st.sampled_from([overlapping_samples] * 3 + [samples]).flatmap(lambda kind: kind())
    return st.tuples(data, *MAPS[transfer])


@each_map
def test_corollary(transfer):
    def check(instance):
        z, s, target = transfer(*instance)
        assert_optimal(target, s * z.w, s * z.b)
        return ["w ≠ 0, v > 0"] if min(z.norm(2), z.value) > CLEARLY_POSITIVE else []

    counts = survey(instances_of(transfer), check, 32)
    assert counts["conclusive"] >= 12, counts
    assert counts["w ≠ 0, v > 0"] >= 8, counts


@each_map
def test_corollary_fails_with_the_scale_off_by_one_percent(transfer):
    def check(instance):
        z, s, target = transfer(*instance)
        assert_optimal(target, 1.01 * s * z.w, 1.01 * s * z.b)
        return []

    with pytest.raises(AssertionError, match="mapped point not optimal"):
        survey(instances_of(transfer), check, 100, shrink=False)


def test_converse_of_corollary_1_fails_without_loss():
    svm = Svm(np.array([[1.0], [1.0], [-1.0]]), np.array([1.0, 1.0, -1.0]), np.ones(3))
    z = problem_7(svm, 1.0, 2).solve()
    assert [*z.plane, z.loss, z.alpha.sum()] == near(1, 0, 0, 1)
    target = problem_6(svm, 1.0 / z.alpha.sum(), 2)
    assert [target.solve().value] == near(2)
    assert [target.cost(s * z.w, s * z.b) for s in (0.01, 1, 100)] == near(3, 3, 3)
