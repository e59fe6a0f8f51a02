"""Claims on which a careless numerical test goes wrong. The prover is switched off throughout."""

from fractions import Fraction

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade

m, n = rs.dims("m n")
i, k = rs.index("i", m), rs.index("k", n)
x, y = rs.data("x", m, n), rs.data("y", m, values=(-1, 1))
a, c, v, d = rs.data("a"), rs.data("c", positive=True), rs.data("v", n), rs.data("d", n)
radius, gamma = rs.data("radius", nonneg=True), rs.data("gamma", m, nonneg=True)
S, q = rs.data("S", n, n, psd=True), rs.exponent("q")
w, b, zeta = rs.variable("w", n), rs.variable("b"), rs.variable("zeta", m)
t, s, g = rs.variable("t"), rs.variable("s"), rs.variable("g", n)
TINY = Fraction(1, 10**9)

margin = y[i] * (rs.dot(w, x[i]) + b)
svm = rs.minimize(
    rs.dot(w, w) / 2 + c * rs.sum(zeta[i], i), alpha=margin >= 1 - zeta[i], mu=zeta[i] >= 0
)
best = svm.optimum()
shrinkage = rs.minimize(rs.dot(w - v, w - v) / 2 + radius * rs.norm(w))
shrunk = shrinkage.optimum()["w"]
flat = rs.minimize(rs.pos(t - c) + rs.pos(-t))  # every t from 0 to c is optimal
doubled = rs.minimize(t, first=t >= a, second=t >= a)  # any multipliers that add up to 1
nearest = rs.minimize((t - a) ** 2)
unattained = rs.minimize(rs.exp(-t) + a**2)
no_multiplier = rs.minimize(t, alpha=(t - a) ** 2 <= 0)
two_wells = rs.minimize((t**2 - 1) ** 2 + c * t)
at_least_a = rs.minimize(t, alpha=t >= a)
u = rs.data("u", nonneg=True)


def each(claims):
    return pytest.mark.parametrize("claim", claims.values(), ids=list(claims))


each_false_claim = each(
    {
        "only up to n = 3": rs.holds(rs.norm(v, 1) ** 2 <= 3 * rs.dot(v, v)),
        "only up to n = 20": rs.holds(n <= 20),
        "only below 1000": rs.holds(a < 1000),
        "not at 7": rs.holds(rs.ne(a, 7)),
        "not at w = 0": rs.holds(rs.norm(w) > 0),
        "not at a tie": rs.identity(rs.sum(1, i, where=gamma[i] >= rs.max(gamma)), 1),
        "off by 1e-9": rs.identity(rs.exp(a) * rs.sqrt(c), rs.sqrt(c * rs.exp(2 * a)) + TINY),
        "off by 1e-27": rs.identity(rs.norm(v) ** 2, rs.dot(v, v) * (1 + TINY**3)),
        "a value off by 1e-9": rs.same_value(at_least_a, rs.maximize(t + TINY, alpha=t <= a)),
        "a point off by 1e-9": rs.transfer(nearest, at_least_a, point={t: a + TINY}),
        "only for the 2-norm": rs.holds(rs.dot(v, d) <= rs.norm(v, q) * rs.norm(d, q)),
        "not for a singular matrix": rs.holds(rs.dot(v, S @ v) > 0, given=[rs.ne(v, 0)]),
        "on an affine premise": rs.holds(v[k] <= 1, given=[rs.eq(rs.sum(v), 1)]),
        "on a curved premise": rs.holds(rs.norm(v, 1) <= 1, given=[rs.eq(rs.norm(v), 1)]),
        "on an irrational premise": rs.holds(a > 0, given=[rs.eq(a**2, 2)]),
        "not at an optimum w = 0": rs.holds(rs.norm(shrunk) > 0, given=[rs.ne(v, 0)]),
        "only at the solver's optimum": rs.holds(flat.optimum()["t"] < c),
        "only at the solver's optimum, below": rs.holds(flat.optimum()["t"] > 0),
        "only for the solver's multipliers": rs.holds(doubled.optimum()["first"] > 0),
        "two optima are separate points": rs.identity(
            flat.optimum()["t"], rs.minimize(flat.objective).optimum()["t"]
        ),
        "the offset is not unique": rs.unique(svm, of=[b]),
        "data set by an optimum": rs.holds(u < 1, given=[rs.eq(u, doubled.optimum()["first"])]),
        "an undefined map": rs.transfer(shrinkage, at_least_a, point={t: a + 0 / rs.norm(shrunk)}),
        "a map past a declaration": rs.transfer(
            nearest, rs.minimize((t - u) ** 2), data={u: a}, point={t: a}
        ),
        "target data range freely": rs.transfer(nearest, rs.minimize((t - u) ** 2), point={t: a}),
        "a wrong multiplier": rs.transfer(
            nearest, at_least_a, point={t: a}, multipliers={"alpha": Fraction(99, 100)}
        ),
        "a KKT point that is no optimum": rs.transfer(
            nearest, rs.minimize((t**2 - 1) ** 2), point={t: 0}
        ),
        "an unbounded target": rs.transfer(nearest, rs.minimize(t, alpha=t <= a), point={t: a}),
        "finite against infinite": rs.same_value(nearest, rs.minimize(a * t)),
        "a better local point": rs.same_value(two_wells, rs.minimize(t**2)),
        "two wells": rs.convex(two_wells),
        "a hole": rs.convex(rs.minimize(b, alpha=rs.norm(w) >= c, beta=b >= 0)),
        "a sphere": rs.convex(rs.minimize(rs.dot(v, w), nu=rs.eq(rs.norm(w), 1))),
        "systems false at random points": rs.equivalent(rs.eq(w, v), rs.eq(w, 2 * v)),
        "one root of two": rs.equivalent(rs.eq(t**2, c), rs.eq(t, rs.sqrt(c))),
        "strict against not": rs.equivalent(t > a, t >= a),
        "a missing condition": rs.equivalent(
            svm.kkt(), {n: c for n, c in svm.kkt().items() if n != "complementary slackness of mu"}
        ),
        "a wrong sign at a kink": rs.equivalent(
            shrinkage.kkt(), [rs.eq(w - v, radius * g), rs.subgradient(g, rs.norm(w), w)]
        ),
        "no subgradient": rs.holds(rs.subgradient(w, rs.dot(w, w) + rs.norm(w, 1), w)),
        "another feasible set": rs.equivalent(
            at_least_a, rs.minimize(t, alpha=t >= a + TINY * 10**6)
        ),
        "another objective": rs.equivalent(at_least_a, rs.minimize(abs(t), alpha=t >= a)),
        "another sense": rs.equivalent(at_least_a, rs.maximize(t, alpha=t >= a)),
        "one part of two": rs.together(rs.holds(a**2 >= 0), rs.holds(a**2 > 0)),
    }
)

on_margin = best.at(rs.eq(margin, 1))
each_true_claim = each(
    {
        "cancellation": rs.identity((a + 10**9) ** 2 - 10**18 - 2 * 10**9 * a, a**2),
        "undefined points": rs.identity(rs.norm(v / rs.norm(v)), 1),
        "Hölder": rs.holds(rs.dot(v, d) <= rs.norm(v, q) * rs.norm(d, rs.dual_exponent(q))),
        "a quadratic form": rs.holds(rs.dot(v, S @ v) >= 0),
        "a tie of sums": rs.identity(rs.cases((a / 3 + 2 * a / 3 >= a, 1), 0), 1),
        "atoms": rs.identity(rs.softplus(a) - rs.softplus(-a) + rs.log(c), a - rs.entropy(c) / c),
        "a pinned size": rs.holds(rs.norm(v, 1) ** 2 <= 12 * rs.dot(v, v), given=[rs.eq(n, 12)]),
        "pinned data": rs.holds(rs.sum(gamma) <= m * c, given=[gamma[i] <= c]),
        "a simplex": rs.holds(gamma[i] <= 1, given=[rs.eq(rs.sum(gamma), 1)]),
        "a sphere": rs.holds(rs.norm(v, 1) >= 1, given=[rs.eq(rs.norm(v), 1)]),
        "noise is not w ≠ 0": rs.holds(rs.norm(v) > radius, given=[rs.norm(shrunk) > 0]),
        "noise is not α > 0": rs.holds(rs.implies(best["alpha"][i] > 0, best.at(margin) <= 1)),
        "samples on the margin": rs.identity(
            rs.sum(best["alpha"][i], i, where=on_margin | (best["zeta"][i] > 0)),
            rs.sum(best["alpha"]),
        ),
        "the normal is unique": rs.unique(svm, of=[w]),
        "data set by an optimum": rs.holds(u <= 1, given=[rs.eq(u, doubled.optimum()["first"])]),
        "a subgradient": rs.holds(rs.subgradient(2 * w, rs.dot(w, w) + c, w)),
        "a left-out variable": rs.transfer(
            nearest, rs.minimize((t - a) ** 2 + s**2, nu=rs.eq(s + b, t), mu=b <= t), point={t: a}
        ),
        "some of the multipliers": rs.transfer(
            svm, svm, point={w: best["w"]}, multipliers={"alpha": best["alpha"]}
        ),
        "convex beyond the rules": rs.convex(
            rs.minimize(t**4 - 2 * t**3 + 2 * t**2, alpha=t**3 >= a)
        ),
        "systems that differ in form": rs.equivalent(
            [rs.eq(t + s, a), rs.eq(t - s, c)], [rs.eq(2 * t, a + c), rs.eq(2 * s, a - c)]
        ),
        "a repeated root": rs.equivalent(rs.eq((t - a) ** 2, 0), rs.eq(t, a)),
        "a kink solved by hand": rs.equivalent(
            rs.minimize((t - a) ** 2 / 2 + c * abs(t)).kkt(),
            rs.eq(t, rs.pos(a - c) - rs.pos(-a - c)),
        ),
        "an empty set": rs.holds(
            rs.dot(v, rs.uncertain("delta", n, within=rs.ball(2, a))) <= a * rs.norm(v)
        ),
        "a flat optimum": rs.identity(rs.minimize((t - a) ** 4).optimum()["t"], a),
        "a scaled constraint": rs.equivalent(at_least_a, rs.minimize(t, beta=c * t >= c * a)),
    }
)

each_undecidable_claim = each(
    {
        "contradictory premises": rs.holds(a > 5, given=[a > 1, a < 0]),
        "an infimum that is not attained": rs.holds(unattained.optimum()["t"] < 0),
        "no multiplier": rs.holds(no_multiplier.optimum()["alpha"] < 1),
        "never finite": rs.same_value(rs.minimize(c * t), rs.maximize(t, alpha=t**2 <= -c)),
        "only local optima": rs.holds(two_wells.optimum()["t"] < 0),
        "a local optimum refutes nothing": rs.holds(two_wells.optimum()["t"] > 0),
        "a target that is not convex": rs.transfer(
            nearest, rs.minimize((t**2 - 1) ** 2), point={t: 1}
        ),
    }
)


@each_false_claim
def test_a_false_claim_is_refuted_and_replays(claim):
    verdict = grade(claim, prove=False)
    assert verdict.status == "refuted", verdict
    assert rs.replay(claim, **verdict.witness).status == "refuted"


@each_true_claim
def test_a_true_claim_passes(claim):
    verdict = grade(claim, prove=False, examples=40)
    assert verdict.meets("tested"), verdict


@each_undecidable_claim
def test_what_numbers_cannot_decide_is_unknown(claim):
    verdict = grade(claim, prove=False, examples=2)
    assert verdict.status == "unknown", verdict


@pytest.mark.parametrize("slope", [TINY**2, TINY**2 * rs.sqrt(2 * c)], ids=["rational", "not"])
def test_a_slope_too_small_for_the_solver_refutes_nothing(slope):
    ramp = rs.minimize(slope * t + s**2, low=t >= a, high=t <= a + 1)
    for claim in rs.identity(ramp.optimum()["t"], a), rs.unique(ramp):
        assert rs.replay(claim, a=0, c=1).status == "unknown"
