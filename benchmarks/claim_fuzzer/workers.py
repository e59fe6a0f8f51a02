"""Judging claims in processes that can be stopped, so that one hung claim does not hang the run."""

import faulthandler
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, wait

from benchmarks.claim_fuzzer.generation import generate
from benchmarks.claim_fuzzer.judgement import Outcome, Settings, judge
from benchmarks.claim_fuzzer.reference.search import answer
from benchmarks.claim_fuzzer.trees import Case

Judge = Callable[[Case, Settings], Outcome]


def _serve(pipe: Connection, settings: Settings, judged: Judge) -> None:
    faulthandler.enable()
    pipe.send(None)
    while True:
        try:
            number = pipe.recv()
        except EOFError:
            return
        pipe.send(judged(generate(settings.seed, number), settings))


class _Worker:
    def __init__(self, settings: Settings, judged: Judge) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(other_end, settings, judged))
        self.process.start()
        other_end.close()
        # The time that it takes to start is charged to no claim.
        self.pipe.recv()
        self.number, self.started = 0, 0.0

    def take(self, number: int) -> None:
        self.number, self.started = number, time.monotonic()
        self.pipe.send(number)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def outcomes(
    numbers: Iterable[int], settings: Settings, jobs: int, limit: float, judged: Judge = judge
) -> Iterator[tuple[int, Outcome]]:
    """Each claim's number and outcome, as they come. A claim is stopped after `limit` seconds."""
    idle: list[_Worker] = []
    busy: list[_Worker] = []
    pending = list(numbers)[::-1]
    try:
        while pending or busy:
            while pending and len(busy) < jobs:
                busy.append(idle.pop() if idle else _Worker(settings, judged))
                busy[-1].take(pending.pop())
            wait([worker.pipe for worker in busy], busy[0].started + limit - time.monotonic())
            for worker in list(busy):
                if outcome := _collected(worker, settings, limit):
                    busy.remove(worker)
                    if not worker.pipe.closed:
                        idle.append(worker)
                    yield worker.number, outcome
    finally:
        for worker in (*idle, *busy):
            worker.stop()


def _collected(worker: _Worker, settings: Settings, limit: float) -> Outcome | None:
    """The worker's outcome, or None if it may go on. One that died or overran is stopped."""
    seconds = time.monotonic() - worker.started
    if worker.pipe.poll():
        try:
            return worker.pipe.recv()
        except (EOFError, ConnectionError):
            worker.stop()
            detail = f"exit code {worker.process.exitcode}"
            return Outcome("undecided", "crashed", "the process died", detail, seconds)
    if seconds < limit:
        return None
    worker.stop()
    # The reference's work is bounded by counts, so it is safe to repeat here.
    known = answer(generate(settings.seed, worker.number))
    return Outcome(known.status, "hung", None, f"stopped after {seconds:.0f} s", seconds)
