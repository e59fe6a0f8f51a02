"""Worker processes that can be killed one at a time.

A solver that hangs in C can only be stopped with its process, and joblib's own process pools fail
as a whole when one member dies. So joblib runs threads, and each thread watches one process.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from rsvm_sym.runner.results import ClaimResult, ClaimSource, Fault, Listing, Settings

# The grader stops itself at the time limit where it can, and has this long to say so.
GRACE_SECONDS = 2.0
# Starting Python and running a claim file are not charged to a claim, and get at least this long.
LOADING_SECONDS = 60.0
PYTHON_WORKER = f"{__package__}.worker"
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


class _Lost(Exception):
    """The worker gave no reply, for the reason in the message."""


class _Worker:
    def __init__(self, module: str) -> None:
        environment = dict.fromkeys(_ONE_THREAD, "1") | dict(os.environ)
        # A fixed hash seed keeps the order of sets, and so the report, the same from run to run.
        environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._ending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as stream, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(stream))
        self._replies.put(None)

    def send(self, request: Any) -> None:
        assert self.process.stdin is not None
        # A worker that has died is noticed when its reply is awaited.
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()

    def receive(self, seconds: float, late: str) -> Any:
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            self.kill()
            raise _Lost(late) from None
        if reply is None:
            # Its pipe closes just before it exits, and a kill now would hide the cause.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(GRACE_SECONDS)
            self.kill()
            status = self.process.returncode
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise _Lost(f"its process ended without an answer ({cause})")
        return reply

    def kill(self) -> None:
        """End the process, and any that it started."""
        assert self.process.stdin is not None
        with self._ending:
            if self.process.stdin.closed:
                return
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.wait()
            with contextlib.suppress(OSError):
                self.process.stdin.close()


class Pool:
    """Lists and grades claims in workers, which start on demand and end when the pool closes."""

    def __init__(self, settings: Settings, worker: str = PYTHON_WORKER) -> None:
        self.settings, self._module = settings, worker
        self._loading = max(settings.timeout, LOADING_SECONDS)
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill every worker, busy or not."""
        with self._lock:
            self._closed = True
            for worker in self._workers:
                worker.kill()

    @contextlib.contextmanager
    def _asked(self, subject: ClaimSource | ClaimResult) -> Iterator[_Worker]:
        with self._lock:
            if self._closed:
                raise _Lost("the run was interrupted")
            if not self._idle:
                self._workers.append(_Worker(self._module))
                self._idle.append(self._workers[-1])
            worker = self._idle.pop()
        last_resort = self._loading + self.settings.timeout + 2 * GRACE_SECONDS
        try:
            worker.send((subject, self.settings, last_resort))
            yield worker
        except BaseException:
            worker.kill()
            raise
        self._idle.append(worker)

    def _loaded(self, worker: _Worker) -> Any:
        late = f"the file did not finish running in {self._loading:g} s. Raise the time limit."
        return worker.receive(self._loading, late)

    def listing(self, source: ClaimSource) -> Listing | Fault:
        """The file's claims, not yet graded, or why it could not be run."""
        try:
            with self._asked(source) as worker:
                return self._loaded(worker)
        except _Lost as lost:
            return Fault(source.shown, str(lost))

    def grade(self, finding: ClaimResult) -> ClaimResult:
        """The finding with its verdict, which is `unknown` if its process hangs or dies."""
        limit = self.settings.timeout
        try:
            with self._asked(finding) as worker:
                finding = self._loaded(worker)
                late = f"stopped at the time limit of {limit:g} s"
                return worker.receive(limit + GRACE_SECONDS, late)
        except _Lost as lost:
            return replace(finding, reason=str(lost))


def in_parallel(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Iterator[tuple[int, Any]]:
    """Each item's position and result, as soon as it is ready."""
    if min(jobs, len(items)) <= 1:
        return enumerate(map(function, items))
    import joblib

    parallel = joblib.Parallel(
        min(jobs, len(items)), backend="threading", batch_size=1, return_as="generator_unordered"
    )
    call = joblib.delayed(lambda position, item: (position, function(item)))
    return parallel(call(*pair) for pair in enumerate(items))
