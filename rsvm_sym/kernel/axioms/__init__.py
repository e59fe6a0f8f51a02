"""The table of axioms. Each is a formula, whose free variables stand for any values.

An entry takes sizes and gives the formula at those sizes. Its docstring says it in words. Coq
proves each formula, as `rsvm_sym/prove/coq.py` states it, except those that are `CITED`.
"""

from functools import lru_cache
from typing import Any

from rsvm_sym.kernel.axioms import convex_functions, derivatives, duality, numbers, positions, sums
from rsvm_sym.kernel.axioms.table import AXIOMS, CITED
from rsvm_sym.kernel.terms import Term, require

__all__ = [
    "AXIOMS",
    "CITED",
    "axiom",
    "convex_functions",
    "derivatives",
    "duality",
    "numbers",
    "positions",
    "sums",
]


@lru_cache(maxsize=4096)
def axiom(name: str, *sizes: Any) -> Term:
    require(name in AXIOMS, f"there is no axiom {name!r:.40}")
    return AXIOMS[name](*sizes)


def in_words(name: str) -> str:
    """What the axiom says, and who vouches for it."""
    words = " ".join((AXIOMS[name].__doc__ or "").split())
    return (
        f"{words} Only cited, from {CITED[name]}." if name in CITED else f"{words} Proved in Coq."
    )
