"""The fuzzer's reference, on cases that are worked out by hand."""

import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from benchmarks.claim_fuzzer.reference import reals
from benchmarks.claim_fuzzer.reference.claims import standing
from benchmarks.claim_fuzzer.reference.evaluation import Truth, array, entrywise, truth, value
from benchmarks.claim_fuzzer.reference.problems import dual_value, solved
from benchmarks.claim_fuzzer.reference.search import FalseLaw, answer, replay
from benchmarks.claim_fuzzer.trees import Case, parse

ROOT = Path(__file__).parents[2]


def point(**changes):
    values = {
        "t": 0,
        "s": -2,
        "c": 2,
        "z": 1,
        "v": [3, -4],
        "w": [1, 2],
        "a": [1, 0, 2],
        "y": [-1, -1, -1],
        "x": [[1, 0], [0, 2], [1, 1]],
        "hull_points": [[1, 1], [2, 0]],
        "f_slopes": [[1, 0], [0, 1]],
        "f_offsets": [0, 9],
        "f_curvature": 1,
        "sq": [[0, 2], [1, 3]],
        "sym": [[1, 2], [2, -2]],
        "pd": [[2, 1], [1, 1]],
        "label": [1, 1, 0],
    } | changes
    exact = {
        name: entrywise(Fraction, array(item) if isinstance(item, list) else item)
        for name, item in values.items()
    }
    return exact | {"m": 3, "n": 2, "n - 1": 1, "n - 2": 0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t**0 + s**-2 + 8**(1/3)", 3.25),
        ("[norm(v, 1), norm(v), norm(v, inf), norm(v, 3)]", [7, 5, 4, 91 ** (1 / 3)]),
        ("[dual_exponent(3), norm(v, dual_exponent(1))]", [1.5, 4]),
        ("[huber(s), huber(s, 3), entropy(t), entropy(c)]", [3, 4, 0, -2 * math.log(2)]),
        ("[softplus(c), logsumexp(v)]", [2.1269280110429727, 3.0009114664537742]),
        ("x.T @ a", [3, 2]),
        ("outer(v, w)[:, 1]", [6, -8]),
        ("sum(i / a[i], i, where=ne(a[i], 0))", 1),
        ("sum(x[i], i, where=y[i] > 0)", [0, 0]),
        ("cases((ne(t, 0), 1 / t), (s < 0, 5), 6)", 5),
        ("min(a[i] - a[j], i, j, where=i < j)", -2),
        ("f(v)", 30),
        ("subs(s - t, {s: t, t: s})", 2),
        ("subs(sum(a), {a[i]: i * c})", 6),
        ("grad(norm(v), v)", [0.6, -0.8]),
        ("grad(a @ (x @ v), x[2])", [6, -8]),
        ("support(box(1, 2), v)", 2),
        ("support(ball(1, 2) + ball(2, 1), v)", 13),
        ("support(ball(3, 1), v)", (3**1.5 + 8) ** (2 / 3)),
        ("support(ellipsoid([[1, 0], [0, 0]], 2), v)", 6),
        ("support(budget(1.5), v)", 5.5),
        ("support(hull, v)", 6),
        ("support(box(0, 1) & polyhedron([[2, -1]], 1), v)", 1.5),
        ("d = uncertain(box(0, 1), n); worst_case(norm(d), d)", math.sqrt(2)),
        ("e = uncertain(box(-1, 2)); worst_case((1 + e)**2, e)", 9),
        ("d = uncertain(ball(2, 1), n); worst_case(abs(s + v @ d), d)", 7),
        ("d = uncertain(ball(1, 1), m, n); worst_case(sum(x[i] @ d[i], i), d)", 4),
        ("d = uncertain(shared_budget(1, 1), m, n); worst_case(sum(x[i] @ d[i], i), d)", 2),
        ("inv(sq)", [[-1.5, 1], [0.5, 0]]),
        ("[trace(sq), inner(sq, pd), logdet(c * pd), sign(s)]", [3, 6, math.log(4), -1]),
        ("[lambda_max(sym), lambda_min(sym), lambda_max(pd)]", [2, -3, (3 + math.sqrt(5)) / 2]),
        ('[norm(sym, "fro")**2, norm(sym, "nuc"), norm(sym, "spectral")]', [13, 5, 3]),
        ("diag(diag(sym)) + eye(n) + ones(n, n)", [[3, 1], [1, 0]]),
        ("block([[sq, v], [0, c]])", [[0, 2, 3], [1, 3, -4], [0, 0, 2]]),
        ("grad(trace(sq @ sym), sym)", [[0, 1.5], [1.5, 3]]),
        ("[a[-1], sum(a[:-1]), sum(v[1:-1]), sum(c, k2), sum(v[k1 + 1], k1)]", [2, 1, 0, 0, -4]),
        ("sum(x[i, label[i]], i)", 3),
    ],
)
def test_values(text, expected):
    found = array(value(parse(text), point())).astype(float)
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("eq(t, 0) | (1 / t > 0)", "true"),
        ("ne(t, 0) & (1 / t > 0)", "false"),
        ("eq(t, 0) & (1 / t > 0)", "undefined"),
        ("implies(t > 0, log(t) > 9)", "true"),
        ("eq(0 * (1 / t), 0)", "undefined"),
        ("exists(1 / a[i] > 0, i)", "true"),
        ("forall(1 / a[i] > 0, i)", "undefined"),
        ("forall(1 / a[i] >= 1, i)", "false"),
        ("1 / a >= 1", "undefined"),
        ("max(a[i], i, where=y[i] > 0) > 0", "undefined"),
        ("v[2] > 0", "undefined"),
        ("sqrt(s) > 0", "undefined"),
        ("ne(v, 3)", "true"),
        ("log(c) < 0.69314718056", "true"),
        ("eq(sqrt(c)**2, c)", "doubtful"),
        ("eq(sqrt(c)**2, c + 1e-40)", "false"),
        ("eq(grad(abs(t), t), 1)", "undefined"),
        ("eq(grad(t * abs(t), t), 1)", "doubtful"),
        ("subgradient(1, abs(t), t)", "true"),
        ("subgradient(s, abs(t), t)", "false"),
        ("subgradient([1, 0], norm(w, 1), w)", "false"),
        ("(sym << c * eye(n)) & (outer(v, v) >> 0)", "true"),
        ("[[0, 1], [1, 9]] >> 0", "false"),
        ("sq >> 0", "doubtful"),
        ("lambda_max(sym) < 2", "false"),
        ("logdet(-pd) < 9", "undefined"),
        ("inv(outer(v, v)) >= 0", "undefined"),
        ("v[-3] > 0", "undefined"),
        ("forall(c < 0, k2) & ~exists(c > 0, k2)", "true"),
        ("forall(1 / a[i] > 0, i, where=a[i] > 0)", "true"),
        ("exists(a[i] > 0, i, where=y[i] > 0)", "false"),
    ],
)
def test_truth_values(text, expected):
    assert truth(parse(text), point()) is Truth(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("minimize((z - s)**2, mu=z >= 1)", 9),
        ("maximize(v @ w, mu=norm(w) <= c)", 10),
        ("minimize(z, mu=z >= a[i])", 2),
        ("maximize(z, mu=z >= 0)", math.inf),
        ("minimize(z, mu=z >= 1, nu=z <= 0)", math.inf),
        ("minimize(z**2 / eta, mu=eta >= 0, nu=eta <= 0)", math.inf),
        ("minimize(z**2 / eta + eta, mu=eta >= 0)", 0),
        ("subs(minimize((z - 1)**2 + c), {c: 2 * c})", 4),
        ("d = uncertain(ball(2, 1), n); minimize(z, mu=z >= v @ d)", 5),
        ("e = uncertain(box(1, 3)); maximize(worst_case(e * z, e), mu=z <= 2)", 2),
        ("minimize(inner(sym, cov), nu=eq(trace(cov), 1))", -3),
        ("minimize(z, mu=block([[pd, v], [v.T, z]]) >> 0)", 65),
        ("minimize(v @ share, mu=share <= 1)", -4),
        ("minimize(z, mu=forall(z >= a[i], i, where=i < 2))", 1),
        ("d = uncertain(ball(2, c), n); minimize(z, mu=(v + d) @ (v + d) <= z)", 49),
    ],
)
def test_optimal_values(text, expected):
    assert float(solved(parse(text), point()).value) == pytest.approx(expected, abs=1e-5)


def test_the_dual_of_a_quadratic_problem_can_fall_short_of_it():
    # Three signs cannot all differ, so the least cost is 1. Three unit vectors can add up to 0.
    problem = parse("minimize(w @ (sym @ w), nu=eq(w[k]**2, 1))")
    found = dual_value(problem, point(sym=[[1] * 3] * 3) | {"n": 3})
    assert float(found) == pytest.approx(0, abs=1e-5)


def test_a_value_within_the_solvers_tolerance_of_infeasible_is_not_trusted():
    with pytest.raises(reals.Doubt):
        solved(parse("minimize(z, mu=exp(z) <= 2, nu=z >= 0.69314718056)"), point())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("holds(t > 0, given=[eq(t, 0) | (1 / t > 0)])", "false"),
        ("holds(t > 0, given=[1 / t > 0])", "true"),
        ("holds(value(minimize(s * z, mu=z >= 0)) >= 0)", "undefined"),
        ("holds(optimum(minimize(z**2 / eta + eta, mu=eta >= 0), eta) > 0)", "undefined"),
        ("holds(abs(optimum(minimize((z - s)**2, lam=z >= 1), lam) - 6) < 0.1)", "true"),
        ("holds(abs(optimum(maximize(-(z**2), lam=eq(z, c)), lam) + 4) < 0.1)", "true"),
        ("unique(minimize(pos(z)))", "false"),
        ("unique(minimize(z**2))", "doubtful"),
        ("transfer(minimize(z**2), minimize((z - 1)**2), point={z: t})", "false"),
        ("transfer(minimize(z**2), minimize((z - 1)**2), point={z: t + 1})", "doubtful"),
        ("transfer(minimize(z**2), minimize(c * z**2), data={c: t}, point={z: t})", "false"),
        ("equivalent([log(z - 1) <= 0], [z <= 2])", "false"),
        ("equivalent([z / t <= 0], [z <= 2])", "doubtful"),
        ("equivalent(kkt(minimize(z**2, lam=z >= 1)), [eq(lam, 2)])", "true"),
        ("equivalent(kkt(minimize(z**2, lam=z >= 1)), [eq(lam, -2)])", "false"),
        ("convex(minimize(z / z))", "false"),
        ("convex(minimize(z**2))", "true"),
        ("convex(maximize(z**2))", "false"),
    ],
)
def test_claims_at_a_point(text, expected):
    assert standing(parse(text), point(lam=2, **{"z'": -1})) is Truth(expected)


@pytest.mark.parametrize(
    "text",
    [
        "holds(log(c) >= -20)",
        "holds(logsumexp(v) <= max(v) + 5)",
        "holds(norm(v, q) <= norm(v, 1.2), given=[q > 1])",
        "holds((t <= 0.1) | (t >= 0.101))",
        "holds(exists(y[i] > 0, i))",
        "same_value(minimize((z - t)**2), minimize((z - t)**2, mu=z <= 1000000))",
        "same_value(minimize(w @ w, nu=eq(sum(w), 1)),"
        " minimize(w @ w, nu=eq(sum(w), 1), mu=w >= 0.01))",
    ],
)
def test_thin_counterexamples_are_found(text):
    assert answer(Case(parse(text))).status == "false"


def test_a_claim_is_true_only_as_a_law_or_by_exhaustion():
    claim = parse("holds(abs(sum(y)) <= 3)")
    assert answer(Case(claim, {"m": 3})).status == "true"
    assert answer(Case(claim, {"m": 4})).status == "false"
    assert answer(Case(parse("holds(t**2 >= 0)"))).status == "undecided"


def test_a_false_law_is_loud():
    with pytest.raises(FalseLaw):
        answer(Case(parse("holds(t**2 > 0)"), is_law=True))


@pytest.mark.parametrize(
    ("text", "witness", "expected"),
    [
        ("holds(sum(v) < n)", {"v": [Fraction(1), Fraction(1)]}, "false"),
        ("holds(sum(v) < n)", {"v": [Fraction(1), Fraction(0)]}, "true"),
        ("holds(1 / t > 0)", {"t": Fraction(0)}, "undefined"),
        ("holds(c > 0)", {"c": Fraction(-1)}, "undefined"),
        ("holds(trace(pd) > 1)", {"pd": [[Fraction(0)]]}, "undefined"),
        ("holds(label[i] < n)", {"n": 2, "label": [Fraction(2)]}, "undefined"),
        ("holds(sum(path) > 0)", {"path": [Fraction(0)] * 3}, "false"),
        ("holds((t**2 - 2)**2 > 0)", {"t": math.sqrt(2)}, "doubtful"),
        ("holds(optimum(minimize(pos(abs(z) - 1)), z) < 0.9)", {}, "doubtful"),
        ("holds(optimum(minimize(z**2), z) < 0.9)", {}, "true"),
    ],
)
def test_witnesses(text, witness, expected):
    assert replay(Case(parse(text)), witness) is Truth(expected)


def test_the_reference_shares_no_code_with_the_toolkit():
    for file in (ROOT / "benchmarks" / "claim_fuzzer" / "reference").glob("*.py"):
        assert "rsvm_sym" not in file.read_text("utf-8"), file
    code = """
import sys
sys.modules["rsvm_sym"] = sys.modules["sympy"] = None
from benchmarks.claim_fuzzer.generation import generate
from benchmarks.claim_fuzzer.reference.search import answer
print(sum(answer(generate(0, number)).status == "false" for number in range(40)))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 0
