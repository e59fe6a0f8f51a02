"""What is left of an inequality once multiples of known ones are taken from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.polynomials import FORMULAS, Indeterminate, Polynomial, Product
from rsvm_sym.kernel.ring import MINUS, ONE_PRODUCT
from rsvm_sym.prove.analysis.in_play import Comparison, products_of
from rsvm_sym.prove.tactics.elimination import times

MAX_STEPS, MAX_KEPT = 4, 12
# What a scalar step cannot see into.
_OPAQUE = ("sum", "apply", "largest", "norm", "support")


def factor_of(algebra: Algebra, side: Polynomial, atom: Indeterminate) -> Product:
    """What multiplies the atom's first power."""
    return algebra.add(t.without(atom) for t in products_of(side) if t.factors.get(atom) == 1)


def remainders(
    algebra: Algebra, side: Polynomial, known: Sequence[Comparison]
) -> list[tuple[Polynomial, tuple[Comparison, ...]]]:
    """The side less multiples of comparisons, each of which cancels a sum or a function's value."""
    level: list[tuple[Polynomial, tuple[Comparison, ...]]] = [(side, ())]
    seen, found = {side}, []
    for _ in range(MAX_STEPS):
        following = []
        for rest, used in level:
            for each in (each for each in known if each not in used):
                for less in _steps(algebra, rest, each):
                    if less not in seen:
                        seen.add(less)
                        following.append((less, (*used, each)))
        level = sorted(following, key=lambda pair: _weight(pair[0]))[:MAX_KEPT]
        found += level
    return sorted(found, key=lambda pair: (_weight(pair[0])[0], len(pair[1])))


def _weight(side: Polynomial) -> tuple[int, int]:
    """How many of its parts are not polynomial, and how many sums it has."""
    others = sum(
        atom.kind not in ("entry", "sum", "group", "size", "apply", "function")
        for atom in side.walk()
    )
    others += sum(atom.kind == "apply" for atom in side.atoms)
    return others, len({atom for atom in side.walk() if atom.kind in _OPAQUE})


def _steps(algebra: Algebra, side: Polynomial, known: Comparison) -> Iterator[Polynomial]:
    shared = (atom for atom in side.atoms if atom.kind in _OPAQUE and atom in known.value.atoms)
    multiples = {}
    for atom in shared:
        ours, theirs = (factor_of(algebra, p, atom) for p in (side, known.value))
        if ours.coefficient and theirs.known.is_nonzero:
            multiple = ours * algebra.power(theirs, -1)
            if known.is_equation or multiple.known.is_nonneg:
                multiples[algebra.expanded(multiple)] = multiple
    if known.is_equation and not multiples:
        multiples = {algebra.expanded(m): m for m in _plain_multiples(algebra, side, known.value)}
    return (side - times(algebra, multiple, known.value) for multiple in multiples.values())


def _plain_multiples(algebra: Algebra, side: Polynomial, equation: Polynomial) -> list[Product]:
    """For an equation over an axis of the side: what cancels the rest, or ±1 beside a count."""
    axes = {a.bound[0].type for a in equation.atoms if a.kind == "sum"}
    sums = [a for a in side.atoms if a.kind == "sum" and a.bound[0].type in axes]
    ours, theirs = (
        algebra.add(t for t in products_of(p) if not any(a.height for a in t.factors))
        for p in (side, equation)
    )
    if sums and theirs.known.is_nonzero:
        return [ours * algebra.power(theirs, -1)] * bool(ours.coefficient)
    has_a_count = any(part.kind in FORMULAS for whole in sums for part in whole.args[0].atoms)
    return [ONE_PRODUCT, MINUS] * has_a_count
