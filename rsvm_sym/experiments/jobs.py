"""Running many small jobs through joblib, keeping each result so that a killed run resumes."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from rsvm_sym.errors import DataError, Error
from rsvm_sym.files import write_atomically

CHECKPOINT_FORMAT = 1
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Job:
    """A call whose result is plain JSON and depends on nothing but its arguments.

    `identity` is JSON that stands for the arguments where they are not JSON themselves.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    identity: Any = None

    def key(self) -> str:
        """Return a name that changes with the function, its arguments and the release."""
        identity = self.arguments if self.identity is None else self.identity
        return str(joblib.hash(json.dumps([self.function.__name__, identity, _RELEASE])))


_RELEASE = version("rsvm-sym")


@dataclass
class Runner:
    """Where jobs run, and where their results are kept. Only this process touches the folder."""

    checkpoints: Path | None = None
    processes: int = 1
    scheduler: str | None = None
    progress: bool = False
    cpu_seconds: float = 0.0
    """The CPU time of all jobs so far, counting the resumed ones at what they first took."""

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        """Return the jobs' results in order, computing only those that are not kept yet."""
        keys = [job.key() for job in jobs]
        records = {key: record for key in keys if (record := self._load(key))}
        waiting = {key: job for key, job in zip(keys, jobs, strict=True) if key not in records}
        report = _Progress(len(records), len(records) + len(waiting), self.progress)
        if waiting:
            with self._backend(), threadpool_limits(1):
                # Batches would hold finished results back, where a kill could lose them.
                parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
                calls = (
                    joblib.delayed(_timed)(key, job.function, *job.arguments)
                    for key, job in waiting.items()
                )
                for key, record in parallel(calls):
                    text = json.dumps(record, separators=(",", ":"))
                    if self.checkpoints:
                        write_atomically(self.checkpoints / f"{key}.json", text)
                    records[key] = json.loads(text)
                    report.advance()
        self.cpu_seconds += sum(record["cpu_seconds"] for record in records.values())
        return [records[key]["result"] for key in keys]

    def _load(self, key: str) -> dict[str, Any] | None:
        if self.checkpoints is None:
            return None
        try:
            record = json.loads((self.checkpoints / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        usable = isinstance(record, dict) and record.keys() == {"format", "cpu_seconds", "result"}
        return record if usable and record["format"] == CHECKPOINT_FORMAT else None

    @contextlib.contextmanager
    def _backend(self) -> Iterator[None]:
        if self.scheduler is None:
            with joblib.parallel_config(n_jobs=self.processes):
                yield
            return
        try:
            from distributed import Client
        except ImportError:
            raise Error("--scheduler needs Dask: pip install 'rsvm-sym[dask]'.") from None
        try:
            client = Client(self.scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise DataError(
                f"cannot reach a Dask scheduler at {self.scheduler}: {error}. Check the address "
                "(tcp://HOST:PORT), or leave out --scheduler to run here."
            ) from None
        with client, joblib.parallel_config(backend="dask", n_jobs=-1) as config:
            if not client.nthreads():
                print("waiting for a Dask worker to join the scheduler", file=sys.stderr)
                client.wait_for_workers(1)
            # Told of a single thread, joblib would run everything here and not on the cluster.
            threads = max(2, sum(client.nthreads().values()))
            config["backend"].effective_n_jobs = lambda n_jobs: threads
            yield


def _timed(key: str, function: Callable[..., Any], *arguments: Any) -> tuple[str, dict[str, Any]]:
    start = time.thread_time()
    result = function(*arguments)
    seconds = time.thread_time() - start
    return key, {"format": CHECKPOINT_FORMAT, "cpu_seconds": seconds, "result": result}


class _Progress:
    """A line on standard error: rewritten in a terminal, repeated now and then in a log."""

    def __init__(self, done: int, total: int, shown: bool) -> None:
        self.resumed, self.done, self.total, self.shown = done, done, total, shown
        self.started = self.printed = time.monotonic()
        if shown and done:
            print(f"resuming: {done} of {total} jobs are already done", file=sys.stderr)

    def advance(self) -> None:
        self.done += 1
        now, live, finished = time.monotonic(), sys.stderr.isatty(), self.done == self.total
        if not self.shown or (not finished and now - self.printed < (0.2 if live else 20)):
            return
        self.printed = now
        minutes = (now - self.started) / 60
        left = minutes * (self.total - self.done) / (self.done - self.resumed)
        line = f"{self.done}/{self.total} jobs in {minutes:.1f} min, about {left:.0f} min left"
        print(f"{line:<60}", end="\r" if live and not finished else "\n", file=sys.stderr)
