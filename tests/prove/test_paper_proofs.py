"""Every paper claim that demands a proof gets one, and a second solver agrees with each step."""

from functools import cache
from pathlib import Path

import pytest

from rsvm_sym.cli import main
from rsvm_sym.kernel.axioms import AXIOMS, CITED, in_words
from rsvm_sym.prove.search import attempt
from rsvm_sym.runner.collection import claim_files, claims_in
from tests.prove.second_solver import answer_of_cvc5

claims_of = cache(claims_in)
FILES = claim_files(Path(__file__).parents[2] / "paper_checks")
DEMANDED = {
    name: file
    for file in FILES
    for name, claim in claims_of(file).items()
    if claim.expect == "proved"
}


@cache
def verdict_on(name):
    return attempt(claims_of(DEMANDED[name])[name]).verdict


def test_the_headline_claims_are_among_them():
    assert {"robust.prop1", "robust.cor1", "variance.eq36"} <= set(DEMANDED)


@pytest.mark.parametrize("name", DEMANDED)
def test_it_is_proved_and_its_file_verifies(name, tmp_path):
    verdict = verdict_on(name)
    assert verdict.status == "proved", verdict.stuck
    (tmp_path / "proof.json").write_text(verdict.proof.document)
    assert main(["verify", str(tmp_path / "proof.json")]) == 0
    for axiom, words in verdict.proof.axioms.items():
        assert ("Only cited" in words) == (axiom in CITED)
    for number, step in enumerate(verdict.proof.steps, 1):
        assert all(0 < cited < number for cited in step.uses)


@pytest.mark.parametrize("name", DEMANDED)
def test_cvc5_decides_its_obligations_again(name):
    for obligation in verdict_on(name).proof.obligations:
        assert answer_of_cvc5(obligation.script) == "unsat", obligation


def test_cvc5_sees_an_obligation_that_has_lost_its_goal():
    obligations = verdict_on("robust.prop1").proof.obligations
    assert obligations
    for obligation in obligations:
        *facts, _goal, check = obligation.script.splitlines()
        assert answer_of_cvc5("\n".join([*facts, check])) == "sat"


def test_four_in_five_use_no_oracle():
    free = {name for name in DEMANDED if not verdict_on(name).proof.oracles}
    maps = {name for name in DEMANDED if name.startswith("robust.cor2.1")}
    assert len(maps) == 6 and {"robust.prop1", "robust.cor1", "variance.eq36", *maps} <= free
    assert len(free) >= 0.8 * len(DEMANDED)


def test_no_axiom_is_about_the_papers():
    words = " ".join([*AXIOMS, *map(in_words, AXIOMS)]).lower()
    assert not any(word in words for word in ("svm", "margin", "label", "sample"))
