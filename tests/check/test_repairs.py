"""A refuted claim is told where its slip is. What was meant comes from the textbook result."""

import json
import pickle
from unittest.mock import Mock, patch

import pytest

import rsvm_sym as rs
from rsvm_sym.check import grading
from rsvm_sym.check.repairs import search
from rsvm_sym.deadline import OutOfTime
from rsvm_sym.prove.search import Attempt
from rsvm_sym.runner.plain_verdict import as_json
from tests.check.slips import C, c, first_set, k, lam, n, s, second_set, square, t, u, v, x

MEANT = {
    "holder": "‖u‖_∞ ‖v‖₁ in place of ‖u‖_∞ ‖v‖_∞",
    "third": "3 s t (s + t) in place of s t (s + t)",
    "root_of_a_size": "√(n) ‖u‖₂ in place of ‖u‖₂",
    "lost_sign": "add s ≥ 0",
    "strict": "s² ≥ 2 s ‖u‖₂ in place of",
    "orthant": "max(0, v_k) in place of |v_k|",
    "gradient": "2 λ x in place of λ x",
    "ridge_is_dual": "In the objective, write ⟨Aᵀ z, Aᵀ z⟩/(2 λ)",
    "lp_direction": "In constraint x, write Aᵀ z ≤ c",
    "lp_sign": "To the constraints, add z ≥ 0",
    "svm_labels": "write y_i y_j al_i al_j",
    "dual_first": "In constraint high, write C/m in place of 2 C/m",
    "kkt_lost": "add μ (⟨u, x⟩ − s) = 0",
    "premise": "In the premise, write 2 ‖v‖_∞",
    "total_variation": "add Σ_k p_k = 1",
    "transpose": "2 Pᵀ in place of 2 P",
    "spurious_cap": "From the constraints, drop al ≤ C",
    "counterpart": "In constraint row, write ρ ‖x‖_∞",
}


NO_PROOF = Attempt(rs.Verdict("unknown", "no proof was found"))


def refutation(claim, **options):
    # The search for a proof of the false claim would take most of the time.
    with patch.object(grading, "search", Mock(attempt=Mock(return_value=NO_PROOF))):
        verdict = grading.grade(claim, examples=30, **options)
    assert verdict.status == "refuted"
    return verdict.refutation


@pytest.mark.parametrize("name", MEANT)
def test_the_slip_is_named(name):
    assert MEANT[name] in refutation((first_set() | second_set())[name]).correction


def test_a_repair_is_also_given_as_formulas_and_is_the_same_each_time():
    claim = rs.identity((s + t) ** 2, s**2 + s * t + t**2)
    found = refutation(claim)
    repair = pickle.loads(pickle.dumps(found.repair))
    assert (repair.old, repair.new) == (s * t, 2 * s * t)
    assert (repair.kind, repair.place, repair.status) == ("wrong factor", "the claim", "proved")
    assert refutation(claim) == found
    assert json.dumps(as_json(vars(repair)))


def test_a_repair_that_is_not_proved_says_so(monkeypatch):
    monkeypatch.setattr(search.search, "attempt", Mock(return_value=NO_PROOF))
    found = refutation(rs.identity((s + t) ** 2, s**2 + s * t + t**2))
    assert found.repair.status == "tested"
    assert "only tested, not proved" in found.correction


def test_no_repair_is_sought_without_the_prover():
    found = refutation(first_set()["third"], prove=False)
    assert found.repair is None and found.correction is None


def test_a_deadline_in_the_search_leaves_the_refutation(monkeypatch):
    def late(*_):
        raise OutOfTime

    monkeypatch.setattr(search._RepairSearch, "_looseness", late)
    assert refutation(first_set()["third"]).repair is None


def test_no_repair_sets_a_thing_against_itself():
    assert refutation(rs.identity(rs.exp(s), rs.exp(t))).repair is None
    problem, other = (rs.minimize(square(x - c) + weight * square(x)) for weight in (lam, C))
    assert refutation(rs.same_value(problem, other)).repair is None


def test_no_repair_makes_a_premise_its_own_conclusion():
    first, second = (rs.minimize(square(x - w), sign=x >= 0).optimum()["x"] for w in (u, v))
    assert refutation(rs.holds(rs.implies(rs.eq(first[k], 0), rs.eq(second[k], 0)))).repair is None


def test_the_symbol_of_a_worst_case_is_not_scaled():
    delta = rs.uncertain("delta", n, within=rs.ball(2, lam))
    claim = rs.identity(2 * lam * rs.norm(u), rs.worst_case(rs.dot(delta, u), delta))
    assert refutation(claim).repair.kind == "wrong factor"


def test_no_hypothesis_pins_a_symbol_down():
    repair = refutation(rs.identity(rs.exp(s) + s**3, 1 + s**2, given=[s <= 0])).repair
    assert repair is None


def test_a_sign_is_not_turned_to_make_an_inequality_idle():
    repair = refutation(rs.holds(square(u) >= 9 * n * rs.norm(u, 1) ** 2)).repair
    assert repair is None or repair.kind != "wrong sign"


def test_the_primal_is_left_alone():
    # Dropping s from the primal would mend this too.
    primal = rs.minimize(square(x) + rs.dot(c, x) + s)
    y = rs.variable("y", n)
    written = rs.maximize(-square(y) / 4, x=rs.eq(y, c))
    for claim in (rs.same_value(primal, written), rs.is_dual(primal, written)):
        repair = refutation(claim).repair
        assert repair.kind == "lost term"
        assert s in repair.new.symbols


def test_the_last_factor_of_the_printed_gradient_is_named():
    found = refutation(rs.load_claim("variance.eq36.printed"))
    assert (found.repair.kind, found.repair.status) == ("wrong factor", "proved")
    assert "⊙ (‖β‖₂² − β ⊙ β)/‖β‖₂³" in found.correction
    assert not {"alpha", "beta_0"} & {symbol.name for symbol in found.repair.old.symbols}


def test_no_repair_makes_both_sides_of_an_inequality_the_same_thing():
    (n,) = rs.dims("n")
    u, v = rs.data("u", n), rs.data("v", n)
    plus, minus, first, second = (rs.norm(e, 1) ** 2 for e in (u + v, u - v, u, v))
    repair = rs.check(
        rs.holds(plus + minus <= 2 * first + 2 * second), examples=30
    ).refutation.repair
    assert {repair.old, repair.new} != {u, v}


def test_no_repair_is_an_order_of_matrices_that_only_zero_meets():
    S, R = rs.data("S", n, n, psd=True), rs.data("R", n, n, psd=True)
    repair = rs.check(rs.holds(S @ S >> R @ R, given=[S >> R]), examples=20).refutation.repair
    assert repair is None or (repair.old, repair.new) != (S, -S)


def test_no_repair_merges_two_matrices_or_makes_terms_cancel():
    P, S = rs.data("P", n, n, pd=True), rs.data("S", n, n, psd=True)
    claim = rs.holds(rs.norm(rs.inv(P + S) @ P, "spectral") <= 1)
    repair = rs.check(claim, examples=20).refutation.repair
    assert repair is None or not repair.kind.startswith("wrong symbol")
    assert search._cancellations(rs.norm(u - s * v - v + s * v) <= t) == 2
    assert search._cancellations(s + t <= t + 1) == 2 and not search._cancellations(s <= t)
