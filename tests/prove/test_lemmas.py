"""`rs.hint.use` cites a claim that is proved, and no other."""

import pytest

import rsvm_sym as rs
from rsvm_sym.errors import ModelError
from rsvm_sym.prove.search import attempt

(n,) = rs.dims("n")
k = rs.index("k", n)
a, b, t = rs.data("a", n), rs.data("b", n), rs.data("t")
u, v = rs.data("u", n), rs.data("v", n)

young = rs.holds(
    2 * rs.dot(u, v) <= rs.dot(u, u) + rs.dot(v, v),
    hints=[rs.hint.show((u[k] - v[k]) ** 2 >= 0, summed=k)],
    name="young",
)
three_terms = rs.dot(a + b, a + b) <= 2 * rs.dot(a, a) + 2 * rs.dot(b, b)


def proof_of(condition, *hints, given=()):
    return attempt(rs.holds(condition, hints=list(hints), given=list(given))).verdict


def test_a_lemma_at_other_values_proves_what_is_stuck_without_it(monkeypatch):
    monkeypatch.setattr("rsvm_sym.prove.tactics.session.MAX_QUESTIONS", -1)  # no slow tactics
    bound = 2 * rs.dot(a, rs.exp(b) - b) <= rs.dot(a, a) + rs.norm(rs.exp(b) - b) ** 2
    assert proof_of(bound).status == "unknown"
    verdict = proof_of(bound, rs.hint.use(young, {u: a, v: rs.exp(b) - b}))
    assert verdict.status == "proved"
    assert any("young" in str(step.statement) for step in verdict.proof.steps)
    assert "monotone_sum" in verdict.proof.axioms


def test_a_lemma_in_the_claims_own_symbols_needs_no_values():
    bound = rs.holds(three_terms, hints=[rs.hint.use(young, {u: a, v: b})])
    goal = rs.dot(a + b, a + b) <= 4
    given = [rs.dot(a, a) <= 1, rs.dot(b, b) <= 1]
    assert proof_of(goal, rs.hint.use(bound), given=given).status == "proved"


def test_a_claim_that_is_only_tested_is_not_cited():
    series = 1 + t + t**2 / 2 + t**3 / 6 + t**4 / 24 + t**5 / 120
    true = rs.holds(rs.exp(t) >= series, name="taylor")
    assert rs.check(true, examples=20).status == "tested"
    verdict = proof_of(true.condition, rs.hint.use(true))
    assert verdict.status == "unknown"
    assert "taylor is not proved" in verdict.stuck


def test_a_lemma_is_no_use_where_its_hypotheses_may_fail():
    s = rs.data("s", positive=True)
    declared, given = rs.holds(s + 1 / s >= 2), rs.holds(t**3 >= t, given=[t >= 1])
    assert proof_of(t + 1 / t >= 2, rs.hint.use(declared, {s: t})).status == "unknown"
    assert proof_of(t**3 >= t, rs.hint.use(given)).status == "unknown"


def test_the_oracles_of_a_lemma_are_those_of_the_claim():
    w = rs.variable("w", n)
    slope = rs.identity(rs.grad(rs.norm(w, 3), w), rs.grad(rs.norm(w, 3), w))
    verdict = proof_of(three_terms, rs.hint.use(rs.together(young, slope), {u: a, v: b}))
    assert list(verdict.proof.oracles) == ["gradient"]


def test_what_is_no_claim_or_no_symbol_of_it_is_refused():
    with pytest.raises(ModelError, match="is not a claim"):
        rs.hint.use(three_terms)
    with pytest.raises(ModelError, match="the lemma's symbols"):
        rs.hint.use(young, {a: b})


def test_the_sign_of_a_square_needs_no_oracle():
    assert not attempt(young).verdict.proof.oracles
