"""A claim and its verdict, turned into the plain data of a finding."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from fractions import Fraction
from typing import Any

from rsvm_sym.claims.argument_text import argument_html, argument_text, lemma_latex
from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.statement import Statement
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.claims.verdict_text import evidence, step_rows, verdict_text
from rsvm_sym.language.printing import to_text
from rsvm_sym.language.printing.marks import marked_as
from rsvm_sym.language.printing.mathml import MATHML
from rsvm_sym.language.printing.notation import TEXT, Notation
from rsvm_sym.runner.results import ClaimResult, Settings, Typeset


def as_json(value: Any) -> Any:
    """Nested lists of numbers. Exact ones are strings like "2/3", and so are "inf" and "nan"."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Fraction) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value if value is None or isinstance(value, int | float | str) else str(value)


def _tables(claim: Claim, verdict: Verdict | None, notation: Notation) -> list[str]:
    """The statement, side conditions and steps, on one page so that their names agree."""
    statement = Statement(claim, notation, verdict)
    page, tables = statement.page, [statement.rows(), [], []]
    if verdict is not None:
        tables[1] = page.rows("provided", verdict.conditions) + page.legend()
        if verdict.proof and notation is TEXT:
            tables[2] = step_rows(verdict.proof, page) + page.legend()
    return [notation.table(rows) if rows else "" for rows in tables]


def stated(finding: ClaimResult, claim: Claim, verdict: Verdict | None = None) -> ClaimResult:
    """The finding with its formulas."""
    statement, conditions, steps = map(
        Typeset, _tables(claim, verdict, TEXT), _tables(claim, verdict, MATHML)
    )
    return replace(finding, statement=statement, conditions=conditions, steps=steps.text)


def graded(finding: ClaimResult, claim: Claim, verdict: Verdict, settings: Settings) -> ClaimResult:
    """The finding with its verdict."""
    proof, statement = verdict.proof, Statement(claim, TEXT, verdict)
    with marked_as(statement.marks):
        conditions = [to_text(condition) for condition in verdict.conditions]
    data = {
        "category": claim.category,
        "witness": verdict.witness,
        "conditions": conditions,
        "sampling": verdict.sampling and asdict(verdict.sampling),
        "refutation": verdict.refutation and asdict(verdict.refutation),
        "stuck": verdict.stuck,
        "notes": verdict.notes,
    }
    return replace(
        stated(finding, claim, verdict),
        status=verdict.status,
        reason=verdict.reason,
        ok=verdict.meets(claim.expect),
        details=verdict_text(verdict, statement.page),
        evidence=evidence(verdict),
        lemmas=dict(proof.lemmas) if proof else {},
        obligations=tuple((o.title, o.script) for o in proof.obligations) if proof else (),
        data=as_json(data),
        oracles=dict(proof.oracles) if proof else {},
        proof=proof.document if proof else "",
        argument=(
            Typeset(argument_text(proof), argument_html(proof))
            if proof and (settings.argues or not verdict.meets(claim.expect))
            else Typeset()
        ),
        latex=lemma_latex(verdict, finding.id) if proof and settings.latex else "",
    )
