"""The `proved` verdict. It is made only from a proof that has been written out and replayed."""

from __future__ import annotations

import contextvars
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from rsvm_sym.claims.argument import Argument, Part, Passages, Sentence, listed
from rsvm_sym.claims.verdict import Obligation, Proof, Step, Verdict
from rsvm_sym.claims.verdict_text import counted
from rsvm_sym.deadline import seconds_left, until
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.json_files import parsed
from rsvm_sym.kernel.axioms.table import CITED
from rsvm_sym.kernel.proof_file import VerifiedProof, text_of, verified
from rsvm_sym.kernel.terms import Term, make
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.atoms import Application, Law
from rsvm_sym.language.expression import constant
from rsvm_sym.language.node import distinct
from rsvm_sym.language.printing.marks import current_marks
from rsvm_sym.language.sizes import Dim
from rsvm_sym.prove.claim_proof import Established
from rsvm_sym.prove.explanation.outline import ProofOutline
from rsvm_sym.prove.explanation.plain_steps import plain_steps
from rsvm_sym.prove.facts import Fact
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.tactics.logic import Stuck, conjoined

# Both are far above the usual cost, so that a busy machine gives the same words.
SECONDS_TO_EXPLAIN, SECONDS_FOR_CASES = 30, 2
_OF_AN_ATOM = (
    "It has the derivative, curvature, sign and conjugate that were declared for it. "
    "The toolkit has not proved them."
)
_STORED = Step("The claim holds.", "by a stored proof of the same statement")


def whole_statement(statement: StatedClaim, derivations: Sequence[Theorem]) -> Term:
    """The claim's formula, and that each derivation in it is right."""
    return make("and", statement.formula, *(lemma.conclusion for lemma in derivations))


def proved(statement: StatedClaim, found: Established, derivations: Sequence[Theorem]) -> Verdict:
    session, (steps, obligations) = found.context.session, _steps(found.lines)
    theorem = session.finished(conjoined(found.theorem, *derivations))
    if theorem.conclusion is not whole_statement(statement, derivations):
        raise Stuck("the proof is of another statement")
    shortfalls = [
        f"A step is left to the oracle {reason}." for reason in distinct(session.shortfalls)
    ]
    laws = _declared(statement, found.laws)
    notes = (*_notes(statement), *shortfalls)
    verdict = _verdict(*_written_and_replayed(theorem), steps, obligations, laws, notes)
    return _argued(
        verdict, [_part(statement, _passages(found, steps))], _cited(theorem, found.laws)
    )


def _passages(found: Established, steps: Sequence[Step]) -> Passages:
    """The proof is checked by now, and neither a fault nor the deadline may cost the verdict."""
    is_hurried = seconds_left() < SECONDS_FOR_CASES

    def written() -> tuple[Sentence, ...]:
        with suppress(Exception), until(time.monotonic() + SECONDS_TO_EXPLAIN):
            return ProofOutline(found, is_hurried).written()
        return plain_steps(steps)

    # A new context has no deadline.
    return Passages(lambda: contextvars.Context().run(written))


def _part(statement: StatedClaim, passages: Passages) -> Part:
    return replace(statement.claim, hints=()), passages


def _cited(theorem: Theorem, laws: Iterable[Law]) -> dict[str, str]:
    axioms = sorted({step.parameters[0] for step in theorem.steps() if step.rule == "axiom"})
    books = {name.replace("_", " ").capitalize(): CITED[name] for name in axioms if name in CITED}
    return books | {law.words.rstrip("."): law.source for law in laws}


def _argued(verdict: Verdict, parts: Iterable[Part], cited: Mapping[str, str]) -> Verdict:
    assert verdict.proof is not None
    argument = Argument(tuple(parts), current_marks(), cited)
    return replace(verdict, proof=replace(verdict.proof, argument=argument))


def proved_before(statement: StatedClaim, theorem: Theorem) -> Verdict:
    laws = [h.subject for h in statement.hypotheses if isinstance(h.subject, Law)]
    declared, notes = _declared(statement, laws), _notes(statement)
    verdict = _verdict(*_written_and_replayed(theorem), (_STORED,), (), declared, notes)
    words = "A stored proof of this statement was replayed. To read an argument, prove it afresh"
    return _argued(
        verdict, [_part(statement, Passages((Sentence([words]),)))], _cited(theorem, laws)
    )


def theorem_of(verdict: Verdict) -> Theorem:
    if verdict.proof is None:
        raise Stuck("a part is not proved")
    return _replayed(verdict.proof.document).theorem


@lru_cache(maxsize=32)
def _replayed(document: str) -> VerifiedProof:
    return verified(parsed(document.encode("ascii")))


def together(verdicts: Sequence[Verdict]) -> Verdict:
    """The proof of each part, one after the other. Each has been replayed on its own."""
    theorem = conjoined(*map(theorem_of, verdicts))
    proofs = [verdict.proof for verdict in verdicts if verdict.proof]
    steps: list[Step] = []
    for proof in proofs:
        steps += [
            Step(s.statement, s.reason, tuple(n + len(steps) for n in s.uses)) for s in proof.steps
        ]
    lemmas = {name: text for proof in proofs for name, text in proof.lemmas.items()}
    obligations = tuple(o for proof in proofs for o in proof.obligations)
    notes = distinct(note for verdict in verdicts for note in verdict.notes)
    arguments = [proof.argument for proof in proofs if proof.argument]
    return _argued(
        _verdict(VerifiedProof(theorem), text_of(theorem), steps, obligations, lemmas, notes),
        (part for argument in arguments for part in argument.parts),
        {name: book for argument in arguments for name, book in argument.cited.items()},
    )


def with_cases(general: Verdict, cases: Sequence[tuple[Mapping[Dim, int], Verdict]]) -> Verdict:
    """The proof where no range is empty, and then at each choice of sizes where one is."""
    whole = together([general, *(verdict for _, verdict in cases)])
    assert whole.proof and whole.proof.argument
    (claim, first), *others = whole.proof.argument.parts

    def written() -> tuple[Sentence, ...]:
        sentences = [*first.written()]
        for (sizes, _), (_, passages) in zip(cases, others, strict=True):
            there = listed([size, " = ", constant(count)] for size, count in sizes.items())
            words = ["It remains to check ", *there, ", where a range is empty"]
            sentences += [Sentence(words, opens_paragraph=True), *passages.written()]
        return tuple(sentences)

    return _argued(whole, [(claim, Passages(written))], whole.proof.argument.cited)


def _written_and_replayed(theorem: Theorem) -> tuple[VerifiedProof, str]:
    document = text_of(theorem)
    replayed = _replayed(document)
    if replayed.theorem.conclusion is not theorem.conclusion:
        raise Stuck("the proof that was written out has another statement")
    return replayed, document


def _verdict(
    replayed: VerifiedProof,
    document: str,
    steps: Sequence[Step],
    obligations: Sequence[Obligation],
    lemmas: dict[str, str],
    notes: Iterable[str],
) -> Verdict:
    proof = Proof(
        tuple(steps), replayed.axioms | lemmas, (), tuple(obligations), replayed.oracles, document
    )
    oracles = f"the oracle{'s' * (len(proof.oracles) > 1)} {', '.join(proof.oracles)}"
    trust = f"trusting {oracles}" if proof.oracles else "with no oracle"
    how = "by a stored proof" if {*steps} == {_STORED} else f"in {counted(len(steps), 'step')}"
    reason = f"for all sizes and data, {how}, {trust}"
    return Verdict("proved", reason, proof=proof, notes=tuple(notes))


def _declared(statement: StatedClaim, laws: Iterable[Law]) -> dict[str, str]:
    """The hypotheses that come from books, and from users' atoms."""
    parts = (
        part for node in statement.nodes for part in node.walk() if isinstance(part, Application)
    )
    return {law.words.rstrip("."): f"Only cited, from {law.source}." for law in laws} | {
        f"your atom {part.atom.name}": _OF_AN_ATOM for part in parts if not part.atom.is_built_in
    }


def _notes(statement: StatedClaim) -> tuple[str, ...]:
    programs = (*statement.programs, *statement.valued)
    return distinct(note for p in programs for note in counterpart(p).notes if note not in p.notes)


def _steps(conclusions: Iterable[Fact]) -> tuple[list[Step], tuple[Obligation, ...]]:
    """The lines that the conclusions rest on, each after those that it cites."""
    numbers: dict[Fact, int] = {}
    steps: list[Step] = []

    def visit(fact: Fact) -> int:
        if fact not in numbers:
            uses = distinct(map(visit, fact.uses))
            step = Step(fact.statement, fact.reason, tuple(sorted(uses)))
            # A line that only repeats one that it cites is that line.
            step = next(
                (steps[n - 1] for n in uses if steps[n - 1].statement == step.statement), step
            )
            if step not in steps:
                steps.append(step)
            numbers[fact] = steps.index(step) + 1
        return numbers[fact]

    for conclusion in conclusions:
        visit(conclusion)
    titles = (
        (fact.reason.removesuffix(", by SMT"), script)
        for fact in numbers
        for script in fact.scripts
    )
    return steps, distinct(Obligation(*pair) for pair in titles)
