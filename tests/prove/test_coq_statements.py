"""The Coq statements of the kernel's axioms. `proofs/coq/check.sh` compiles the proofs of all."""

import inspect
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

from rsvm_sym.kernel import terms
from rsvm_sym.kernel.axioms import AXIOMS, CITED
from rsvm_sym.kernel.terms import IndexType, eq, make, number, variable
from rsvm_sym.prove import coq

ROOT = Path(__file__).parents[2]
PROVED = [name for name in AXIOMS if name not in CITED]
a, i = variable("a"), variable("i", IndexType(3))
# What no axiom happens to use.
RARE = make("and", make("odd", make("position", make("index", label=(5, "n")))), terms.FALSE)


def test_the_standard_library_alone_prints_every_axiom_that_is_not_cited():
    command = [sys.executable, "-E", "-S", "-m", "rsvm_sym.prove.coq"]
    text = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"^Theorem (\w+) :", text, re.MULTILINE) == PROVED
    assert re.findall(r"exact Proofs\.(\w+)\. Qed", text) == PROVED


def test_every_operator_has_a_rule():
    quoted = re.findall(r'"([a-z]+)"', inspect.getsource(terms._type_of))
    operators = {*terms._SIGNATURES, *quoted} - {terms.REAL, terms.TRUTH}
    formulas = [RARE, *map(coq.at_any_size, PROVED)]
    assert {part.op for formula in formulas for part in formula.walk()} == operators
    assert all(map(coq.proposition, formulas))


def test_an_unknown_operator_is_refused():
    with pytest.raises(ValueError, match="'sine' has no meaning"):
        coq.proposition(SimpleNamespace(op="sine", label=None, args=(), free=()))


def test_variables_stay_apart_whatever_their_names():
    odd_names = [variable("θ"), variable("λ"), variable("x) (*"), variable("θ", terms.TRUTH)]
    text = coq.proposition(odd_names[3] & (make("add", *odd_names[:3]) < Fraction(-1, 2)))
    assert text == (
        "forall (x'0 : R) (x'1 : R) (x'2 : Prop) (x'3 : R),\n"
        "  (x'2 /\\ ((x'1 + x'3 + x'0) < (-1/2)))"
    )


@pytest.mark.parametrize("entry", [lambda *sizes: terms.TRUE, lambda n="n": terms.TRUE])
def test_an_axiom_with_no_fixed_number_of_sizes_is_refused(monkeypatch, entry):
    monkeypatch.setitem(AXIOMS, "open_ended", entry)
    with pytest.raises(ValueError, match="'open_ended' is not one formula"):
        coq.theorems()


@pytest.mark.parametrize("size", [1, 2, 7])
def test_an_axiom_at_a_number_is_an_instance_of_what_coq_proves(size):
    def unnumbered(text):
        """Each name gives way to the order of its first use."""
        seen = {}
        return re.sub(r"\w+'\d+", lambda name: f"#{seen.setdefault(name[0], len(seen))}", text)

    for name in PROVED:
        instance = coq.proposition(coq.at_any_size(name))
        sizes = re.findall(r"\((\w'\d+) : positive\) ", instance)
        for length, n in enumerate(reversed(sizes), size):
            instance = instance.replace(f"({n} : positive) ", "").replace(
                f"(size {n})", str(length)
            )
            instance = re.sub(rf"\b{n}\b", f"{length}%positive", instance)
        if sizes:
            special = coq.proposition(AXIOMS[name](*range(size, size + len(sizes))))
            assert unnumbered(special) == unnumbered(instance), name


@pytest.fixture(scope="module")
def compiles(tmp_path_factory):
    if not shutil.which("coqc"):
        pytest.skip("Coq is not installed")
    folder = tmp_path_factory.mktemp("coq")

    def run(module, text):
        (folder / f"{module}.v").write_text(text)
        command = ["coqc", "-q", "-Q", ".", "Rsvm", f"{module}.v"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0

    assert run("Meanings", (ROOT / "proofs/coq/kernel/Meanings.v").read_text())
    return run


def test_a_falsified_axiom_no_longer_compiles(compiles, monkeypatch):
    monkeypatch.setattr(coq, "AXIOMS", {"tangent_of_exp": AXIOMS["tangent_of_exp"]})
    proof = "From Coq Require Import Reals. Definition tangent_of_exp := exp_ineq1_le."
    assert compiles("Proofs", proof)
    assert compiles("Theorems", coq.theorems())
    coq.AXIOMS["tangent_of_exp"] = lambda: make("exp", a) > 1 + a
    assert not compiles("Theorems", coq.theorems())


def test_the_operators_have_the_kernels_values_at_their_edges(compiles):
    zero, last = number(0), make("position", make("index", label=(2, 3)))
    facts = [
        eq(zero**-1, 0),
        eq(zero**zero, 1),
        eq(zero ** number(-2), 0),
        eq(make("log", 0), 0),
        eq(terms.total([i], make("position", i)), 3),
        eq(last, 2),
    ]
    proof = (
        "unfold power, raise, log, choice, sum, position; simpl; "
        "rewrite ?Rmult_0_l, ?Rinv_0; repeat destruct decide; lra"
    )
    goals = [f"Goal {coq.proposition(fact)}. {proof}. Qed." for fact in facts]
    header = "From Rsvm Require Import Meanings. From Coq Require Import Lra."
    assert compiles("Edges", "\n".join([header, *goals, f"Check {coq.proposition(RARE)}."]))
