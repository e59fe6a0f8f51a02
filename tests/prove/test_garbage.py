"""A search is timed, so no collection of a large heap may fall within it."""

import gc

import rsvm_sym as rs
from rsvm_sym.prove import search


def test_old_objects_are_not_collected_during_a_search(monkeypatch):
    generations, before, prove = [], gc.get_threshold(), search._prove

    def with_much_garbage(*arguments):
        gc.callbacks.append(lambda _, info: generations.append(info["generation"]))
        try:
            kept = [[] for _ in range(2 * len(gc.get_objects()) + 500_000)]
        finally:
            gc.callbacks.pop()
        del kept
        return prove(*arguments)

    monkeypatch.setattr(search, "_prove", with_much_garbage)
    gc.set_threshold(700, 1, 1)
    try:
        assert search.attempt(rs.holds(rs.data("t") ** 2 >= 0)).verdict.status == "proved"
        assert gc.get_threshold() == (700, 1, 1)
    finally:
        gc.set_threshold(*before)
    assert generations and 2 not in generations
