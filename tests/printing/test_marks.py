"""A mark means one thing in a claim's statement, verdict, witness and proof."""

import pickle
from pathlib import Path

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.runner.plain_verdict import graded
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Settings

w, u, c = rs.variable("w"), rs.variable("u"), rs.data("c", values=(1,))
one, two = rs.minimize((w - c) ** 2), rs.minimize((w - 2 * c) ** 2)
at_one, at_two = one.optimum()["w"], two.optimum()["w"]


def lines(subject):
    return [" ".join(line.split()) for line in str(subject).splitlines()]


def marked_problem(claim, mark):
    """The objective that the statement gives for the problem with this mark."""
    stated = lines(claim)
    (heading,) = [k for k, line in enumerate(stated) if line.endswith(f"is marked {mark}")]
    return stated[heading + 1]


def test_the_star_of_the_statement_is_the_star_of_the_witness():
    claim = rs.holds(at_one > at_two, given=[at_two > 0])
    verdict = rs.check(claim, examples=5)
    assert dict(verdict.witness) == pytest.approx({"c": 1, "w*": 2, "w**": 1})
    assert marked_problem(claim, "*") == "minimize (w − 2 c)² over w"
    for shown in (verdict, rs.replay(claim, c=1), pickle.loads(pickle.dumps(verdict))):
        assert {"w* = 2", "w† = 1"} <= set(lines(shown))
        assert "w† has the key 'w**'" in str(shown)


def test_a_witness_of_a_later_part_has_the_marks_of_the_whole():
    claim = rs.together(rs.holds(at_one > 0), rs.holds(at_two < 0))
    verdict = rs.check(claim, examples=5)
    assert verdict.witness["w*"] == pytest.approx(2)
    assert marked_problem(claim, "†") == "minimize (w − 2 c)² over w"
    assert {"provided an optimum w† exists", "w† = 2"} <= set(lines(verdict))
    assert "w† has the key 'w*'" in str(verdict)


def test_problems_whose_keys_share_a_star_keep_their_own_marks():
    claim = rs.holds(at_one > rs.minimize((u - 3 * c) ** 2).optimum()["u"])
    verdict = rs.check(claim, examples=5)
    assert set(verdict.witness) == {"c", "w*", "u*"}
    assert "claim w* > u†" in lines(claim)
    assert "u† = 3" in lines(verdict)


def test_where_a_proof_stuck_is_said_in_the_marks_of_the_statement():
    claim = rs.holds(at_one > at_two, given=[at_two > 0])
    assert lines(claim)[0] == "claim w† > w*"
    assert "w† > w*" in grade(claim, test=False).stuck


def test_an_obstacle_to_convexity_is_worded_anew_for_each_claim():
    bumpy = rs.minimize(-((u - at_one) ** 2), low=u >= 0, high=u <= 3).optimum()["u"]
    for given, mark in (([], "*"), ([at_two > 0], "†")):
        verdict = grade(rs.holds(bumpy >= -1, given=given), examples=1, prove=False)
        assert f"u − w{mark}" in verdict.reason


def test_a_prime_keeps_its_meaning_in_side_conditions():
    s, t = rs.data("s"), rs.data("t")
    claim = rs.holds(rs.define("n", s) ** 2 + (1 / rs.define("n", t)) ** 2 > 0)
    verdict = rs.check(claim, examples=5)
    finding = graded(
        ClaimResult("id", ClaimSource(Path("a.py"), "a.py"), "tested"), claim, verdict, Settings()
    )
    assert "n′ = t" in lines(claim)
    assert verdict.reason.endswith("provided n′ ≠ 0")
    assert {"provided n′ ≠ 0", "where n′ = t"} <= set(lines(verdict))
    assert finding.data["conditions"] == ["n′ ≠ 0, where n′ = t"]
    assert "′" in finding.conditions.html


def test_the_data_of_a_witness_take_no_prime():
    t = rs.data("t")
    assert lines(rs.holds(rs.define("t", t + 1) > 2 * t))[0] == "claim t′ > 2 t"


def test_the_marks_of_a_claim_end_with_its_check():
    rs.check(rs.holds(at_one < at_two), examples=5)
    assert str(at_two) == "w*"
