"""A `proved` verdict is made in one place, from a proof that the kernel has replayed."""

import ast
from pathlib import Path

import pytest

import rsvm_sym as rs
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove import search
from rsvm_sym.prove.checks.lemmas import Lemmas
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import Stuck, assume
from rsvm_sym.prove.tactics.session import Session

ROOT = Path(__file__).parents[2]
FOLDERS = ("rsvm_sym", "paper_checks", "proofs")
FILES = {file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py")}


def called(node):
    return getattr(node.func, "id", None) or getattr(node.func, "attr", None)


def is_no_new_proof(node):
    """Whether a status is a weaker one, or is copied from a verdict for a report."""
    if isinstance(node, ast.Attribute):
        return ast.unparse(node) == "verdict.status"
    if isinstance(node, ast.IfExp):
        return is_no_new_proof(node.body) and is_no_new_proof(node.orelse)
    return isinstance(node, ast.Constant) and node.value != "proved"


def makes_a_proof(source):
    """Whether some line may make a proof or a `proved` status."""
    for node in ast.walk(ast.parse(source)) if "verdict" in source.lower() else ():
        if isinstance(node, ast.Call) and called(node) in ("Proof", "Verdict", "replace"):
            statuses = [k.value for k in node.keywords if k.arg == "status"]
            statuses += node.args[:1] if called(node) == "Verdict" else []
            if called(node) == "Proof" or not all(map(is_no_new_proof, statuses)):
                return True
    return False


def test_one_module_makes_proved_verdicts():
    found = [file for file in FILES if makes_a_proof(file.read_text("utf-8"))]
    assert found == [ROOT / "rsvm_sym" / "prove" / "verdicts.py"]


@pytest.mark.parametrize(
    "line",
    [
        "Verdict('proved', '')",
        "verdict.Verdict(status=chosen, reason='')",
        "replace(verdict, status='proved')",
        "verdict.Proof((), {}, (), ())",
    ],
)
def test_another_would_be_seen(line):
    assert makes_a_proof(line)


m, n = rs.dims("m n")
i, a = rs.index("i", m), rs.data("a")
s, r, w = rs.variable("s"), rs.variable("r"), rs.variable("w", n)
floor = rs.minimize(s, alpha=s >= a)


def proof_of(claim):
    return ClaimProof(StatedClaim(claim), Lemmas(Session()))


def forged(goal):
    theorem = object.__new__(Theorem)
    vars(theorem).update(vars(assume(goal)), hypotheses=frozenset())
    return theorem


@pytest.mark.parametrize("cheat", [assume, forged])
def test_a_tactic_that_cheats_proves_nothing(monkeypatch, cheat):
    honest = Context.deduce

    def deduce(self, goal, *rest, **options):
        return cheat(goal) if goal.op == "lt" else honest(self, goal, *rest, **options)

    monkeypatch.setattr(Context, "deduce", deduce)
    verdict = search.attempt(rs.holds(a > 0)).verdict
    assert verdict.status == "unknown"
    assert "a hypothesis is left" in verdict.stuck


def test_a_proof_of_another_claim_is_no_proof_of_this_one(monkeypatch):
    other = proof_of(rs.holds(a + 1 > a)).holds()
    monkeypatch.setattr(search, "_established", lambda proof: other)
    assert search.attempt(rs.holds(a > 0)).verdict.status == "unknown"


def test_a_left_out_variable_cannot_copy_the_rival():
    # The infimum over r is not attained, so no value of r makes the point optimal.
    target = rs.minimize(s + rs.exp(r), alpha=s >= a)
    with pytest.raises(Stuck, match="rival"):
        proof_of(rs.transfer(floor, target, point={s: a})).transfer_by_comparison({r: r}, id)


def test_a_vector_cannot_be_renamed_to_a_scalar():
    # The second problem is unbounded for n ≥ 2.
    flat, sloped = rs.minimize(0 * s), rs.minimize(n * w[0] - rs.sum(w))
    with pytest.raises(Stuck, match="the objective"):
        proof_of(rs.same_value(flat, sloped)).same_value(lambda *_: [lambda *_: {w: s, s: w[0]}])
