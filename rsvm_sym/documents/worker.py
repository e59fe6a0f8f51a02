"""The worker process of `rsvm check`, which serves documents as well as Python files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from rsvm_sym.errors import Error
from rsvm_sym.runner import worker
from rsvm_sym.runner.collection import is_document
from rsvm_sym.runner.plain_verdict import graded, stated
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Fault, Listing, Settings

if TYPE_CHECKING:
    from rsvm_sym.documents.reading import Document

_COMMENTS = {".tex": "% rsvm: {}", ".rst": ".. rsvm: {}"}


@cache
def _document(source: ClaimSource) -> "Document":
    from rsvm_sym.documents.reading import read_document

    return read_document(source.path, source.shown)


def _listing(source: ClaimSource) -> Listing | Fault:
    if not is_document(source.path):
        return worker.listing(source)
    try:
        document = _document(source)
    except Error as error:
        return Fault(source.shown, str(error))
    claims = []
    for name, assertion in document.assertions.items():
        passage = document.passages[assertion.places[-1]]
        place = f"{passage.path}:{passage.line}"
        expected = "tested" if assertion.is_commented else "not refuted"
        claims.append(
            ClaimResult(
                name,
                source,
                expected,
                assertion.says,
                place,
                ok=not assertion.is_commented,
                line=passage.line,
                file=passage.path,
                key=name,
            )
        )
    return Listing(claims, document.warnings, document.unread)


def _grading(finding: ClaimResult, settings: Settings) -> Iterator[ClaimResult]:
    if not is_document(finding.source.path):
        yield from worker.grading(finding, settings)
        return
    from rsvm_sym.documents.checking import provided, ruling

    document = _document(finding.source)
    assertion = document.assertions[finding.key]
    first = assertion.readings[0]
    yield (finding := replace(stated(finding, first.claim), assumed=tuple(first.meaning.assumed)))
    try:
        found = ruling(
            assertion, finding.id, document.passages[assertion.places[-1]].text, settings
        )
        assumed, verdict = found.reading.meaning.assumed, found.verdict
        reason = verdict.reason + f"; assuming that {' and that '.join(assumed)}" * bool(assumed)
        form = _COMMENTS.get(finding.source.path.suffix.lower(), "<!-- rsvm: {} -->")
        comment = found.comment and form.format(found.comment)
        reason += f". If that is meant, write above it: {comment}" * bool(comment)
        if verdict.refutation:
            loading = (
                f"# `rsvm read --python` writes the claims. Set `claim` to {finding.key!r} of them."
            )
            code = re.sub(r"# Set `claim`.*", lambda _: loading, verdict.refutation.replay)
            verdict = replace(verdict, refutation=replace(verdict.refutation, replay=code))
        gloss = found.reading.gloss if verdict.meets("tested") else ""
        needs = provided(verdict) * verdict.meets("tested")
        finding = replace(finding, says=f"{finding.says}{gloss and ', '}{gloss}{needs}")
        result = graded(finding, found.reading.claim, replace(verdict, reason=reason), settings)
        is_excused = result.status == "unknown" and not assertion.is_commented
        yield replace(result, ok=result.ok or is_excused, assumed=tuple(assumed), comment=comment)
    except Exception as error:
        yield replace(worker.failed(finding, error), ok=False, bad_input=False)


if __name__ == "__main__":
    worker.serve(_listing, _grading)
