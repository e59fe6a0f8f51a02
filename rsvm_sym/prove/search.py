"""The search for a proof."""

from dataclasses import dataclass
from fractions import Fraction

from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.language.symbols import Symbol


@dataclass(frozen=True)
class Attempt:
    """A verdict of `proved` or `unknown`, and SMT models that may lead to a counterexample."""

    verdict: Verdict
    leads: tuple[dict[Symbol, Fraction], ...] = ()


def attempt(claim: Claim, *, deadline: float | None = None) -> Attempt:
    """Try to prove the claim before `deadline`, a reading of `time.monotonic`."""
    return Attempt(Verdict("unknown", "no proof was attempted", stuck="no proof was attempted"))
