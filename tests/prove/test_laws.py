"""The laws of functions of a matrix are only cited, so each is held against numpy."""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.prove.statement.laws import laws_of, with_laws

(n,) = rs.dims("n")
M = rs.data("M", n, n, symmetric=True)
APPLIED = with_laws([rs.logdet(M), rs.lambda_max(M), rs.norm(M, "spectral"), rs.norm(M, "nuc")])
LAWS = {law.words: law for each in APPLIED for law in laws_of(each) if not law.witnesses}


@pytest.mark.parametrize("words", LAWS)
def test_a_law_holds_on_random_matrices(words):
    verdict = grade(rs.holds(LAWS[words].statement), prove=False, examples=15)
    assert verdict.meets("tested"), verdict
