"""Counterexamples that random instances miss. Each is confirmed here by plain arithmetic."""

import json
import math

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.check.leads import hunt
from rsvm_sym.check.leads.hunt import Hunt
from rsvm_sym.check.trials.kinds import trial_of
from rsvm_sym.cli import main
from rsvm_sym.numbers.undecided import Inconclusive

(n,) = rs.dims("n")
z, w = rs.variable("z"), rs.variable("w", n)
s, t, C, v = rs.data("s"), rs.data("t"), rs.data("C", positive=True), rs.data("v", n)
q = rs.exponent("q")
total = rs.eq(rs.sum(w), 1)


def floats(array):
    return np.array(array, dtype=float)


def hidden():
    return {
        "past a big M": (
            rs.same_value(rs.minimize((z - t) ** 2), rs.minimize((z - t) ** 2, a=z <= 10**6)),
            lambda at: at["t"] > 10**6,
        ),
        "at the root of a penalty": (
            rs.same_value(
                rs.minimize(z**2, a=C * z >= 1), rs.minimize(z**2 + 10**6 * rs.pos(1 - C * z))
            ),
            lambda at: 2 / at["C"] ** 2 > 10**6,
        ),
        "at the exponential of a number": (
            rs.holds(rs.log(C) >= -20),
            lambda at: math.log(at["C"]) < -20,
        ),
        "at the size that a reciprocal sets": (
            rs.same_value(rs.minimize(w @ w, a=total), rs.minimize(w @ w, a=total, b=w >= 0.01)),
            lambda at: at["n"] > 100,
        ),
        "at the size that an exponential sets": (
            rs.holds(rs.logsumexp(v) <= rs.max(v) + 5),
            lambda at: np.log(np.exp(floats(at["v"]) - float(max(at["v"]))).sum()) > 5,
        ),
        "at a size that it names": (rs.holds(rs.ne(n, 77)), lambda at: at["n"] == 77),
        "beside a premise's boundary": (
            rs.holds(rs.norm(v, q) <= rs.norm(v, 1.2), given=[q > 1]),
            lambda at: 1 < at["q"] < 1.2 and np.count_nonzero(at["v"]) > 1,
        ),
        "in a narrow dip": (
            rs.holds(rs.exp((s - 7.31) ** 2 + (t + 4.17) ** 2) >= 1.001),
            lambda at: math.exp((at["s"] - 7.31) ** 2 + (at["t"] + 4.17) ** 2) < 1.001,
        ),
    }


@pytest.mark.parametrize("name", hidden())
def test_the_hunt_finds_a_counterexample(name):
    claim, is_a_counterexample = hidden()[name]
    verdict = grade(claim, prove=False, examples=60)
    assert verdict.status == "refuted"
    assert is_a_counterexample(verdict.witness)


def test_a_witness_that_is_found_at_a_large_size_is_shrunk():
    verdict = grade(rs.holds(rs.norm(v) >= rs.norm(v) * rs.pos(n - 99)), examples=20)
    assert len(verdict.witness["v"]) == 101


def test_an_irrational_witness_is_exact_and_replays_from_a_report(tmp_path):
    claim = rs.holds((t**2 - 2) ** 2 > 0)
    verdict = grade(claim, examples=20)
    assert (verdict.status, verdict.refutation.exact) == ("refuted", True)
    assert abs(float(verdict.witness["t"])) == pytest.approx(math.sqrt(2))

    file, report = tmp_path / "roots.py", tmp_path / "report.json"
    file.write_text('import rsvm_sym as rs\nc = rs.holds((rs.data("t") ** 2 - 2) ** 2 > 0)\n')
    assert main(["check", str(file), "--json", str(report), "--examples", "20"]) == 1
    stored = json.loads(report.read_text())["claims"][0]["witness"]
    assert rs.replay(claim, **stored).status == "refuted"
    assert rs.replay(claim, t=math.sqrt(2)).status == "unknown"


def test_a_lead_that_is_neither_confirmed_nor_cleared_gives_unknown(monkeypatch):
    monkeypatch.setattr(hunt, "examined", lambda trial, instance: Inconclusive("undecided"))
    verdict = grade(rs.holds((t**2 - 2) ** 2 > 0), examples=20)
    assert verdict.status == "unknown"
    assert "neither confirmed nor cleared" in verdict.reason


@pytest.mark.parametrize(
    "condition",
    [(t**2 - 2) ** 2 >= 0, rs.logsumexp(v) <= rs.max(v) + rs.log(n), rs.log(C) <= C - 1],
    ids=str,
)
def test_a_tight_true_claim_survives_the_hunt(condition):
    assert grade(rs.holds(condition), prove=False, examples=40).status == "tested"


def test_the_search_on_an_optimum_goes_on_past_ties():
    m, n = rs.dims("m n")
    X, t, w = rs.data("X", m, n), rs.data("t", m), rs.variable("w", n)
    low, more = rs.data("low", positive=True), rs.data("more", positive=True)

    def length(penalty):
        return rs.norm(rs.minimize(rs.norm(t - X @ w) ** 2 + penalty * (w @ w)).optimum()["w"], 1)

    # At X = [[3, 2], [4, 3]] and t = (−1, 0), it is 1/9 under the penalty 2, and 19/169 under 4.
    trial = trial_of(rs.holds(length(low + more) <= length(low)), reference=False)
    assert any(Hunt(trial, seed, 200, is_proved=False).counterexample() for seed in range(12))
