"""A time limit that long computations look at as they go."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=math.inf)
_IS_SPENT: ContextVar[Callable[[], bool]] = ContextVar("is_spent", default=bool)


class OutOfTime(Exception):
    """The deadline has passed, or z3 has stalled."""


@contextmanager
def until(deadline: float | None) -> Iterator[None]:
    """Within the block, `check_time` raises after this reading of `time.monotonic`."""
    token = _DEADLINE.set(min(_DEADLINE.get(), math.inf if deadline is None else deadline))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


@contextmanager
def unless(is_spent: Callable[[], bool]) -> Iterator[None]:
    """Within the block, `check_time` also raises once some other allowance is spent."""
    token = _IS_SPENT.set(is_spent)
    try:
        yield
    finally:
        _IS_SPENT.reset(token)


def seconds_left() -> float:
    return _DEADLINE.get() - time.monotonic()


def check_time() -> None:
    if _DEADLINE.get() < time.monotonic():
        raise OutOfTime("the time limit passed")
    if _IS_SPENT.get()():
        raise OutOfTime("the search reached its limit")
