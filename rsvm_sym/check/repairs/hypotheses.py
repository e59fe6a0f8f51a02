"""Premises that a claim may have lost."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product

from rsvm_sym.atoms.norm import norm
from rsvm_sym.check.repairs.parts import Amendment
from rsvm_sym.check.repairs.slips import Words, scalars
from rsvm_sym.claims.claim import Claim, Holds
from rsvm_sym.errors import Error
from rsvm_sym.language.conditions import Condition, eq, relation
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.signs import is_nonneg, is_positive
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol


def _free(claim: Claim, words: Words) -> list[Symbol]:
    """The symbols that a premise can narrow."""
    roles = ("data", "variable") if isinstance(claim, Holds) else ("data",)
    found = (w for w in words if isinstance(w, Symbol) and w.role in roles)
    return [s for s in found if not (s.declaration.is_discrete or s.may_be_infinite)]


def _assuming(claim: Claim, conditions: Iterator[Condition]) -> Iterator[Amendment]:
    for condition in (c for c in conditions if c not in claim.given):
        narrower = replace(claim, given=(*claim.given, condition))
        yield Amendment(narrower, "missing hypothesis", None, condition, "the premises")


def like_a_twin(claim: Claim, words: Words) -> Iterator[Amendment]:
    """What a premise says of one array may have been meant of another of its shape too."""

    def conditions() -> Iterator[Condition]:
        for premise, (old, new) in product(claim.given, permutations(_free(claim, words), 2)):
            if old.shape == new.shape != () and premise.symbols == (old,):
                with suppress(Error):
                    yield premise.subs({old: new})

    return _assuming(claim, conditions())


def usual(claim: Claim, words: Words) -> Iterator[Amendment]:
    """Signs, normalisations and orders, the weaker of two first."""
    free = _free(claim, words)
    numbers = [s for s in free if not s.shape]
    sizes = [size for size in scalars(words) if isinstance(size, Dim)]

    def conditions() -> Iterator[Condition]:
        for s in free:
            if s.declaration.is_symmetric:
                yield from (relation(sign, s, 0) for sign in (">>", "≻"))
            else:
                yield from [s >= 0] * (not is_nonneg(s)) + [s > 0] * (not is_positive(s))
        for s in free:
            if len(s.shape) == 2 and s.shape[0] == s.shape[1]:
                yield eq(s, s.T)
            elif len(s.shape) == 1:
                yield from [eq(sum_over(s), 1)] if is_nonneg(s) else [norm(s) <= 1, eq(norm(s), 1)]
        yield from (bound for s in numbers for bound in (s <= 1, s < 1))
        yield from (s * size >= 1 for s, size in product(numbers, sizes) if is_positive(s))
        yield from (s >= 1 for s in numbers)
        for a, b in permutations(numbers, 2):
            yield a <= b
            yield from (a * b <= bound for bound in (2, 1) if is_positive(a * b))
        yield from (size >= 2 for size in sizes)

    return _assuming(claim, conditions())
