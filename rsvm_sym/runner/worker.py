"""The process in which claim files run and claims are graded.

It reads pickled requests from standard input and writes replies to standard output. Claims never
cross over, since a user's atoms hold functions: each worker runs the file itself.
"""

import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from rsvm_sym.errors import DataError, Error, LimitError, ModelError
from rsvm_sym.files import escape_unencodable_output
from rsvm_sym.python_files import beside, describe_failure
from rsvm_sym.runner.collection import claims_in
from rsvm_sym.runner.lost_claims import lost_claims
from rsvm_sym.runner.plain_verdict import graded, stated
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Fault, Listing, Settings
from rsvm_sym.runner.stored_proofs import stored_theorems


def listing(source: ClaimSource) -> Listing | Fault:
    """The claims of a Python file."""
    try:
        claims = claims_in(source.path)
    except Error as error:
        return Fault(source.shown, str(error))
    for warning in lost_claims(source.path):
        print(f"rsvm: {warning}", file=sys.stderr)
    return Listing([ClaimResult(k, source, c.expect, c.says, c.place) for k, c in claims.items()])


def grading(finding: ClaimResult, settings: Settings) -> Iterator[ClaimResult]:
    """The finding with its statement, which starts the clock, and then with its verdict."""
    try:
        from rsvm_sym.check.grading import grade

        claim = claims_in(finding.source.path).get(finding.id)
        if claim is None:
            raise DataError("its file did not make it again. Give it the same id on every run.")
        finding = stated(finding, claim)
    except Exception as error:
        yield from [failed(finding, error)] * 2
        return
    yield finding
    try:
        with beside(finding.source.path, first=False):
            verdict = grade(
                claim,
                seed=settings.seed,
                examples=settings.examples,
                timeout=settings.timeout,
                reference=settings.reference,
                stored=stored_theorems(settings.proofs, finding.id),
                argues=settings.argues,
            )
        yield graded(finding, claim, verdict, settings)
    except Exception as error:
        yield failed(finding, error)


def failed(finding: ClaimResult, error: Exception) -> ClaimResult:
    """The finding with the error that its grading raised."""
    reason = describe_failure(error, finding.source.path)
    if not isinstance(error, Error):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason += f" (raised in {Path(frame.filename).name}, line {frame.lineno})"
    bad_input = isinstance(error, ModelError | DataError | LimitError)
    return replace(finding, reason=reason, error=True, bad_input=bad_input)


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Pass requests on, and end this process and its children once the parent has gone."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


def serve(
    list_claims: Callable[[ClaimSource], Listing | Fault],
    grade_claim: Callable[[ClaimResult, Settings], Iterator[ClaimResult]],
) -> None:
    """Serve requests until standard input closes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    # What a claim file or a solver prints goes to standard error, clear of the replies.
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    escape_unencodable_output()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        subject, settings, last_resort = inbox.get()
        # This timer needs no GIL, so it ends a worker that is stuck in C after its parent died.
        faulthandler.dump_traceback_later(last_resort, file=nowhere, exit=True)
        is_a_file = isinstance(subject, ClaimSource)
        for reply in [list_claims(subject)] if is_a_file else grade_claim(subject, settings):
            sys.stdout.flush()
            replies.write(pickle.dumps(reply))
            replies.flush()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve(listing, grading)
