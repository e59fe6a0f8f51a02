from fractions import Fraction
from pathlib import Path

import pytest

import rsvm_sym as rs
from rsvm_sym.claims.argument import Argument, Display, Passages, Sentence
from rsvm_sym.claims.verdict import Obligation, Proof, Refutation, Step, Verdict
from rsvm_sym.language.printing.marks import Marks
from rsvm_sym.runner.plain_verdict import graded
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Fault, Run, Settings


@pytest.fixture(scope="session")
def run():
    """A run with every kind of evidence, and with markup wherever a user's text can go."""
    markup, source = '<b>&"', ClaimSource(Path("paper.py"), "<b>.py")
    (n,) = rs.dims("n")
    k, v = rs.index("k", n), rs.data("v", n)
    long_side = sum(rs.sum(v[k] ** power, k) / rs.norm(v) for power in range(2, 12))
    claim = rs.equivalent({markup: long_side >= 0}, [v >= 0])
    steps = Step(v[k] ** 2 >= 0, markup), Step(markup, "adding up", (1,))
    obligations = (Obligation("two\n(assert true) lines", "(assert false)\n(check-sat)"),)
    passages = Passages((Sentence([markup], [Display([long_side >= 0])]),))
    argument = Argument(((claim, passages),), Marks(), {})
    lemmas = {markup: markup, "sums": "sums are linear"}
    proof = Proof(steps, lemmas, (), obligations, argument=argument)
    values = {"left side": float("inf"), "right side": 0.5}
    verdicts = {
        markup: Verdict("proved", markup, conditions=(rs.ne(v, 0),), proof=proof),
        "../up": Verdict("proved", "by hand", proof=proof),
        "slip": Verdict(
            "refuted",
            "the sides differ\x1b[2J",
            {"v": [Fraction(2, 3), Fraction(-1)]},
            refutation=Refutation(values, replay=f"print({markup!r})  # {'long ' * 40}"),
        ),
        "open": Verdict("unknown", "time ran out", stuck=markup),
    }
    findings = tuple(
        graded(
            ClaimResult(name, source, "tested", markup, markup),
            claim,
            verdict,
            Settings(latex=True),
        )
        for name, verdict in verdicts.items()
    )
    return Run(Settings(), findings, (Fault(markup, markup),))
