from fractions import Fraction

import rsvm_sym as rs
from rsvm_sym.claims.verdict import Refutation, Sampling, Verdict

(n,) = rs.dims("n")
k = rs.index("k", n)
v, c, d = rs.variable("v", n), rs.data("c", n), rs.data("d", n)


def test_a_transfer_states_its_maps_and_both_problems():
    source, target = rs.minimize(rs.norm(v - c)), rs.minimize(rs.norm(v - d))
    claim = rs.transfer(
        source, target, data={d[k]: 2 * c[k]}, point={v: 2 * source.optimum()[v]}, given=[c >= 0]
    )
    assert [" ".join(line.split()) for line in str(claim).splitlines()] == [
        "claim each optimum of problem 1 gives an optimum of problem 2",
        "at the point v ← 2 v*",
        "with the data d_k ← 2 c_k",
        "given c ≥ 0",
        "problem 1: its optimum is marked *",
        "minimize ‖v − c‖₂ over v",
        "problem 2:",
        "minimize ‖v − d‖₂ over v",
    ]


def test_an_optimum_that_only_a_definition_mentions_is_marked():
    gap = rs.define("gap", rs.minimize(rs.norm(v - c)).optimum().value)
    assert "its optimum is marked *" in str(rs.holds(gap >= 0))


def test_a_statement_hides_no_premise():
    y, q = rs.data("y", values=(-1, 1)), rs.exponent("q")
    S, t = rs.data("S", n, n, psd=True), rs.data("t", positive=True)
    parts = rs.holds(rs.norm(S[0], q) >= y), rs.holds(t > 1, given=[t > 2])
    claim = rs.together(*parts, given=[y < 0])
    assert [" ".join(line.split()) for line in str(claim).splitlines()] == [
        "claim each of these parts holds",
        "part 1:",
        "claim ‖S[0]‖_q ≥ y",
        "part 2:",
        "claim t > 1",
        "given t > 2",
        "given y < 0",
        "declared S is positive semidefinite, q ∈ [1, ∞], y ∈ {−1, 1}, t > 0",
    ]


def test_a_refutation_shows_its_evidence_and_code_that_can_be_pasted():
    refutation = Refutation(
        {"left side": 0.25, "right side": [Fraction(1, 3)]},
        exact=True,
        broken=("stationarity in v",),
        replay="for t in (1, 2):\n    print(t)",
        correction="d = 2 c",
    )
    verdict = Verdict("refuted", "the sides differ", {"c": [Fraction(2, 3)]}, refutation=refutation)
    assert str(verdict).splitlines() == [
        "refuted: the sides differ",
        "  witness     c = [2/3]",
        "  there       left side = 0.25",
        "              right side = [1/3]",
        "  broken      stationarity in v",
        "  arithmetic  exact",
        "  correction  d = 2 c",
        "  replay:",
        "for t in (1, 2):",
        "    print(t)",
    ]


def test_a_tested_verdict_shows_side_conditions_and_coverage():
    sampling = Sampling(7, 2, {"solver failed": 1}, {"duplicates": 3})
    verdict = Verdict("tested", "it held", conditions=(rs.ne(c[k], 0),), sampling=sampling)
    assert [" ".join(line.split()) for line in str(verdict).splitlines()] == [
        "tested: it held",
        "provided c_k ≠ 0 for all k",
        "instances 7 held, 2 did not meet the premises, 1 inconclusive",
        "edge cases duplicates (3)",
        "inconclusive solver failed (1)",
    ]
