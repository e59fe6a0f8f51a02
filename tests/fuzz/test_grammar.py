"""The fuzzer's grammar reaches the whole language, its laws are true, and its claims repeat."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rsvm_sym as rs
from benchmarks.claim_fuzzer.generation import FAMILIES, generate, laws_of
from benchmarks.claim_fuzzer.grammar import expanded
from benchmarks.claim_fuzzer.reference.search import answer
from benchmarks.claim_fuzzer.script import build, script
from benchmarks.claim_fuzzer.slips import without_slips
from benchmarks.claim_fuzzer.trees import Case, parse

ROOT = Path(__file__).parents[2]

# Every other public name builds a node, a set, a problem or a claim, and needs a production.
NO_CONSTRUCTORS = {
    *("Claim", "Condition", "Error", "Expression", "Problem", "SlipWarning", "Solution"),
    *("check", "differences", "evaluate", "find_map", "hint", "instances", "latex"),
    *("from_cvxpy", "from_latex", "from_sympy"),
    *("Verdict", "load_claim", "plot", "replay", "to_sympy"),
}


def test_every_public_constructor_is_produced():
    text = "\n".join(script(generate(0, number)) for number in range(3000))
    assert set(rs.__all__) - NO_CONSTRUCTORS - set(re.findall(r"rs\.(\w+)", text)) == set()
    methods = (".subs(", ".dual()", ".counterpart()", ".kkt()", ".value", ".at(", ".T")
    options = ("nonneg=", "positive=", "at_least=", "values=", "psd=", "where=", "given=", "of=")
    options += ("at_most=", "above=", "below=", "smooth=", "strongly_convex=", ".grad(")
    options += ("symmetric=", " pd=", " >> ", " << ", '"fro"', '"nuc"', '"spectral"', "n - 1)")
    options += ("m + n", "k1 + 1]", "[1:]", "[:-1]", "[-1]", "[label[i]]", "mu=rs.forall(")
    assert [part for part in (*methods, *options, "n = 1\n") if part not in text] == []


@pytest.mark.parametrize("family", [f for f in FAMILIES if FAMILIES[f].laws and f != "random"])
def test_each_law_builds_and_has_no_counterexample(family):
    for law in laws_of(family):
        case = Case(expanded(without_slips(law), 0, random.Random(0)), is_law=True)
        if re.search(r"optimum\(\)(\[.*\]|\.value)\.subs\(", script(case)):
            with pytest.raises(rs.Error, match="Substitute in that problem first"):
                build(case)
        else:
            assert isinstance(build(case), rs.Claim)
        assert answer(case).status == "true"


def test_a_claim_depends_only_on_its_seed_and_number():
    code = """
from benchmarks.claim_fuzzer.generation import generate
from benchmarks.claim_fuzzer.script import script
print([script(generate(5, number)) for number in reversed(range(200))][::-1])
"""
    expected = str([script(generate(5, number)) for number in range(200)])
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
        assert printed.decode().strip() == expected


def test_python_does_no_arithmetic_of_its_own_in_a_script():
    claim = build(Case(parse("identity(1 / n, -(-1) - 2/3)"), {"n": 3}))
    assert rs.check(claim, examples=2).status == "proved"
