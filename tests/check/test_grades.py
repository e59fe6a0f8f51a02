"""How the prover's answer and the numerical run make a verdict."""

import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsvm_sym as rs
from rsvm_sym.check import grading
from rsvm_sym.check.grading import grade
from rsvm_sym.check.leads.hunt import Hunt
from rsvm_sym.check.problems import optimal_value
from rsvm_sym.errors import SolverError
from rsvm_sym.models.variance import C, beta, i, soft_margin_svm
from rsvm_sym.prove import search
from rsvm_sym.solve.optimal_set import conic_form, other_optima

a, c, t = rs.data("a"), rs.data("c", positive=True), rs.variable("t")
nearest = rs.minimize((t - a) ** 2, alpha=t >= 0)
svm = soft_margin_svm.optimum()


def prover_answers(monkeypatch, attempt):
    monkeypatch.setattr(search, "attempt", lambda claim, **options: attempt)


@pytest.fixture
def credulous_prover(monkeypatch):
    prover_answers(monkeypatch, search.attempt(rs.identity(a + a, 2 * a)))


def test_a_proved_claim_is_tested_too():
    verdict = grade(rs.identity(a / a, 1), examples=20)
    assert (verdict.status, verdict.sampling.held) == ("proved", 20)
    assert verdict.conditions


def test_a_proof_with_a_counterexample_is_a_loud_error(credulous_prover):
    with pytest.raises(rs.Error, match="proved, and yet an instance refutes it"):
        grade(rs.holds(a >= 0))
    assert grade(rs.holds(a >= 0), test=False).status == "proved"


def test_a_proof_needs_an_instance_of_its_hypotheses(credulous_prover):
    infeasible = rs.minimize(t, alpha=t >= c, beta=t <= 0)
    for claim in rs.holds(a > 5, given=[a > 1, a < 0]), rs.holds(infeasible.optimum()["t"] > 0):
        verdict = grade(claim, examples=2)
        assert verdict.status == "unknown"
        assert "contradict" in verdict.reason


def test_a_lead_is_replayed_and_never_believed(monkeypatch):
    needle, stuck = Fraction(1234567, 1000), rs.Verdict("unknown", "no proof")
    claim = rs.holds(rs.ne(1000 * a - 1234566, 1))
    monkeypatch.setattr(Hunt, "counterexample", lambda hunt, rare: None)
    assert grade(claim, prove=False).status == "tested"
    prover_answers(monkeypatch, search.Attempt(stuck, ({a: Fraction(3)}, {a: needle})))
    assert grade(claim).witness == {"a": needle}
    assert grade(rs.holds(a**2 >= 0), examples=10).status == "tested"


def test_a_time_limit_and_a_failing_solver_give_unknown(monkeypatch):
    assert "time limit" in grade(rs.holds(a >= 0), prove=False, timeout=0).reason

    def fail(*arguments, **options):
        raise SolverError("stopped")

    monkeypatch.setattr(other_optima, "solve_conic", fail)
    smooth = rs.minimize(rs.exp(t) + (t - a) ** 2).optimum()
    for condition in nearest.optimum()["t"] >= 0, smooth["t"] < a, smooth["t"] > a:
        verdict = grade(rs.holds(condition), prove=False, examples=2)
        assert verdict.status == "unknown"
        assert "the solver failed" in verdict.reason


def test_a_refutation_needs_cvxpy_to_agree(monkeypatch):
    solve = optimal_value.solve_program

    def shifted(*arguments, reference, **options):
        outcome = solve(*arguments, reference=reference, **options)
        return replace(outcome, value=outcome.value + reference)

    monkeypatch.setattr(optimal_value, "solve_program", shifted)
    claim = rs.same_value(nearest, rs.minimize(t, alpha=t >= 0))
    assert rs.replay(claim, a=-1).status == "unknown"
    monkeypatch.undo()
    assert rs.replay(claim, a=-1).refutation.values == {"first value": 1, "second value": 0}


def test_rational_bounds_certify_claims_about_optima_but_not_identities():
    dual = rs.maximize(-(t**2) / 4 - a * t, beta=t >= 0)
    for claim in (
        rs.same_value(nearest, dual),
        rs.identity(nearest.optimum()["t"], rs.pos(a)),
        rs.transfer(nearest, dual, point={t: nearest.optimum()["alpha"]}),
    ):
        verdict = grade(claim, prove=False, examples=12)
        assert (verdict.status, verdict.sampling.certified_gap) == ("certified", 0)
    assert grade(rs.identity(a + a, 2 * a), prove=False, examples=12).status == "tested"


def test_together_is_its_weakest_part():
    tested, certified = rs.holds(a**2 >= 0), rs.holds(nearest.optimum()["t"] >= a)
    assert grade(rs.together(certified, tested), prove=False, examples=8).status == "tested"
    never = rs.holds(a > 0, given=[c < 0])
    assert grade(rs.together(tested, never), prove=False, examples=8).status == "unknown"
    assert grade(rs.together(never, rs.holds(a > 0)), prove=False, examples=8).status == "refuted"
    assert grade(rs.together(tested, rs.identity(a + a, 2 * a)), examples=8).status == "proved"


def test_the_expectation_does_not_move_the_verdict():
    claims = [rs.holds(a**2 >= a, expect=grade_) for grade_ in ("proved", "refuted")]
    assert len({str(grade(claim, prove=False)) for claim in claims}) == 1


def test_the_verdict_counts_what_was_covered():
    covered = grade(rs.unique(soft_margin_svm, of=[beta]), prove=False).sampling.covered
    kinds = ["separable classes", "overlapping classes", "imbalanced classes", "one class"]
    kinds += ["duplicate rows in x", "N < p", "beta = 0 at the optimum"]
    assert all(covered[kind] >= 3 for kind in kinds)


def test_the_reference_path_visits_extreme_multipliers(monkeypatch):
    monkeypatch.setattr(conic_form, "lower", None)
    verdict = grade(rs.holds(svm["alpha"][i] <= C), prove=False, reference=True, examples=30)
    assert verdict.meets("tested")
    assert verdict.sampling.covered["extreme optima"]


def test_data_that_only_the_target_has_are_noted():
    target = rs.minimize(c * (t - a) ** 2, alpha=t >= 0)
    claim = rs.transfer(nearest, target, point={t: nearest.optimum()["t"]})
    assert "Only the target has c" in grade(claim, prove=False, examples=4).notes[0]


def test_a_proved_correction_is_offered():
    u = rs.data("u")
    source, target = rs.minimize((t - a) ** 2), rs.minimize(t**2 - u * t)
    verdict = grade(rs.transfer(source, target, {u: a}, {t: source.optimum()["t"]}))
    assert verdict.status == "refuted"
    assert verdict.refutation.correction.startswith("u = 2")


@settings(max_examples=2, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 9))
def test_grading_works_inside_a_hypothesis_test(seed):
    assert grade(rs.holds(a**2 >= a), seed=seed, prove=False).witness == {"a": Fraction(1, 2)}


CLAIMS = """
import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.models.variance import beta, f, i, x, y, zeta
true = rs.holds(rs.dot(x[i], beta) * y[i] <= rs.norm(x[i]) * rs.norm(beta))
false = [rs.holds(y[i] * f + zeta[i] / 3 <= 5, given=[zeta[i] >= 0])]
if __name__ == "__main__":
    print(grade(true, seed=3, prove=False, examples=50), grade(false[0], seed=3, prove=False))
"""


def test_a_seed_gives_one_text_in_any_process_and_its_replay_runs(tmp_path, capsys):
    (tmp_path / "claims.py").write_text(CLAIMS)
    first, second = (
        subprocess.run(
            [sys.executable, "claims.py"],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONUTF8": "1"},
            cwd=tmp_path,
            capture_output=True,
            check=True,
        ).stdout.decode()
        for seed in "12"
    )
    assert first == second
    assert not (tmp_path / ".hypothesis").exists()
    lines = first[first.index("import rsvm_sym") :].splitlines()
    exec("\n".join(line.strip() for line in lines), {})
    assert capsys.readouterr().out.startswith("refuted")


def test_a_bad_witness_names_the_symbol():
    with pytest.raises(rs.Error, match="no value is given for a"):
        rs.replay(rs.holds(a > 0), b=1)
    with pytest.raises(rs.Error, match="c"):
        rs.replay(rs.holds(c > 1), c=-1)
    assert grading.replay(rs.holds(a > 0, given=[a > 1]), {"a": 0}).status == "unknown"
