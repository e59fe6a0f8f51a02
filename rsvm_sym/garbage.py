"""Keeping Python's search for cycles out of the time of a check, or of reading a document."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS, _NEVER = 100_000, 2**30


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Young objects are collected seldom, and old ones only after the block.

    A full collection takes seconds in a process that has checked many claims. That would count
    against the limit of a search, and so make a verdict depend on what ran before.
    """
    young, middle, _ = before = gc.get_threshold()
    gc.set_threshold(young and max(young, _YOUNG_OBJECTS), middle, _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*before)
