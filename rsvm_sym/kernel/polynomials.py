"""The pieces of a normal form: slots, atoms, polynomials and products.

A power of an atom is 0 wherever the atom is, whatever its exponent. So exponents always add, and
the exponent 0 stands for "1 unless the atom is 0". It is dropped only if the atom is never 0.
A power with an exponent that is no integer is taken only of an atom that is never negative.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import LimitError
from rsvm_sym.kernel.terms import MAX_BITS, IndexType

MAX_TERMS = 20_000
_SMALL = 2**30

Rational: TypeAlias = int | Fraction

FIXED, FREE = -1, 0

# The kinds of atom whose value is 0 or 1. A formula is 0, 1, or one such atom.
FORMULAS = frozenset({"nonneg", "zero", "not", "and", "forall", "predicate"})


class Slot(NamedTuple):
    """An index or a variable, of a type.

    At level FIXED the name is a position on an axis, and at level FREE the slot is a variable. A
    binder's slots have a level above those of all binders inside it, so none can be captured.
    """

    level: int
    name: Any
    type: Any

    @property
    def is_index(self) -> bool:
        return isinstance(self.type, IndexType)


class Known(NamedTuple):
    """What holds of a value in every case. If there are `values`, it is one of them."""

    is_nonneg: bool = False
    is_nonzero: bool = False
    values: frozenset[Rational] | None = None

    @property
    def is_positive(self) -> bool:
        return self.is_nonneg and self.is_nonzero

    def combined(self, other: Known) -> Known:
        sets = [values for values in (self.values, other.values) if values is not None]
        values = frozenset.intersection(*sets) if sets else None
        is_nonneg = self.is_nonneg or other.is_nonneg or (bool(values) and min(values or ()) >= 0)
        is_nonzero = self.is_nonzero or other.is_nonzero or (values is not None and 0 not in values)
        return Known(is_nonneg, is_nonzero, values)


@dataclass(eq=False)
class Indeterminate:
    """An indivisible factor, or atom. An algebra makes each once, and sets what is `known` of it.

    Atoms are ordered by their parts alone, so that a normal form is the same in every process.
    """

    kind: str
    label: Any
    args: tuple[Polynomial, ...]
    positions: tuple[Slot, ...]
    bound: tuple[Slot, ...]
    known: Known = field(default_factory=Known)

    @cached_property
    def slots(self) -> frozenset[Slot]:
        """The slots that it does not bind."""
        inside = frozenset(self.positions).union(*(arg.slots for arg in self.args))
        return inside - frozenset(self.bound)

    @cached_property
    def height(self) -> int:
        return max([*(s.level for s in self.bound), *(arg.height for arg in self.args)], default=0)

    @cached_property
    def order(self) -> tuple[int, str, str]:
        """Its depth, a digest that is blind to the names of indices, and a digest of all of it."""
        depth = 1 + max((atom.order[0] for arg in self.args for atom in arg.atoms), default=0)
        blind = self._digest(lambda s: s.type if s.is_index else s, lambda atom: atom.order[1])
        return depth, blind, self._digest(lambda s: s, lambda atom: atom.order[2])

    def digest_with(self, renaming: Mapping[Slot, Slot]) -> str:
        """The digest that it would have with other free slots, if nothing were simplified."""
        if self.slots.isdisjoint(renaming):
            return self.order[2]
        inner = {old: new for old, new in renaming.items() if old not in self.bound}
        return self._digest(lambda s: inner.get(s, s), lambda atom: atom.digest_with(inner))

    def _digest(self, slot: Callable[[Slot], Any], atom: Callable[[Indeterminate], str]) -> str:
        check_time()
        args = []
        for arg in self.args:
            names = {part: atom(part) for part in arg.atoms}
            terms = [(sorted((names[a], _hex(e)) for a, e in m), c) for m, c in arg.terms]
            # Which side of an equation comes first depends on the names, and does not matter.
            signs = (1, -1) if self.kind == "zero" else (1,)
            args.append(min(sorted((m, _hex(sign * c)) for m, c in terms) for sign in signs))
        args = sorted(args) if self.kind in ("and", "max") else args
        text = repr((self.kind, self.label, args, [*map(slot, self.positions)], self.bound))
        return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()

    def __lt__(self, other: Indeterminate) -> bool:
        return self.order < other.order


def _hex(number: Rational) -> str:
    return f"{number.numerator:x}/{number.denominator:x}"


Monomial: TypeAlias = tuple[tuple[Indeterminate, Rational], ...]


@dataclass(frozen=True, order=True)
class Polynomial:
    """A sum of monomials, sorted, each with a coefficient that is not 0."""

    terms: tuple[tuple[Monomial, Rational], ...] = ()

    @staticmethod
    def of(terms: Iterable[tuple[Monomial, Rational]]) -> Polynomial:
        collected: dict[Monomial, Rational] = {}
        for monomial, coefficient in terms:
            collected[monomial] = limited(collected.get(monomial, 0) + coefficient)
            if len(collected) > MAX_TERMS:
                raise LimitError(f"the normal form has over {MAX_TERMS:,} terms. Split the claim.")
        return Polynomial(tuple(sorted((m, simplest(c)) for m, c in collected.items() if c)))

    @staticmethod
    def number(value: Rational) -> Polynomial:
        return Polynomial.of([((), value)])

    @staticmethod
    def single(atom: Indeterminate) -> Polynomial:
        return Polynomial(((((atom, 1),), 1),))

    @cached_property
    def _hash(self) -> int:
        return hash(self.terms)

    def __hash__(self) -> int:
        return self._hash

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.of((*self.terms, *other.terms))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.scaled(-1)

    def scaled(self, factor: Rational) -> Polynomial:
        return Polynomial.of((monomial, factor * c) for monomial, c in self.terms)

    @property
    def constant(self) -> Rational | None:
        """Its value, if it is a number."""
        if not self.terms:
            return 0
        return self.terms[0][1] if len(self.terms) == 1 and not self.terms[0][0] else None

    @property
    def atom(self) -> Indeterminate | None:
        """The atom that it is, if it is just one."""
        match self.terms:
            case ((((atom, 1),), 1),):
                return atom
        return None

    @cached_property
    def atoms(self) -> tuple[Indeterminate, ...]:
        return tuple(sorted({atom for monomial, _ in self.terms for atom, _ in monomial}))

    @cached_property
    def slots(self) -> frozenset[Slot]:
        return frozenset().union(*(atom.slots for atom in self.atoms))

    @property
    def height(self) -> int:
        return max((atom.height for atom in self.atoms), default=0)

    @cached_property
    def known(self) -> Known:
        """The sign that its terms show."""
        signs = [Product(c, dict(monomial)).known for monomial, c in self.terms]
        if len(signs) == 1:
            return signs[0]
        is_nonneg = all(sign.is_nonneg for sign in signs)
        return Known(is_nonneg, is_nonneg and any(sign.is_nonzero for sign in signs))

    def walk(self) -> Iterator[Indeterminate]:
        """Every atom, at any depth."""
        seen, pending = set(), list(self.atoms)
        while pending:
            atom = pending.pop()
            if atom not in seen:
                seen.add(atom)
                yield atom
                pending.extend(inner for arg in atom.args for inner in arg.atoms)


NOTHING, UNIT = Polynomial(), Polynomial((((), 1),))


class Product(NamedTuple):
    """A coefficient times powers of atoms, in which a bracket is an atom of kind "group".

    Staying factored for as long as possible lets brackets cancel and come out of norms.
    """

    coefficient: Rational
    factors: Mapping[Indeterminate, Rational]

    def __mul__(self, other: Any) -> Product:
        check_time()
        factors = dict(self.factors)
        for atom, exponent in other.factors.items():
            factors[atom] = factors.get(atom, 0) + exponent
        coefficient = limited(self.coefficient * other.coefficient)
        kept = {a: e for a, e in factors.items() if coefficient and (e or not a.known.is_nonzero)}
        return Product(coefficient, kept)

    def without(self, atom: Indeterminate, exponent: Rational = 1) -> Product:
        """What gives this product when it is multiplied by that power of one of its atoms."""
        left = self.factors[atom] - exponent
        others = {other: e for other, e in self.factors.items() if other is not atom}
        return Product(self.coefficient, {**others, atom: left} if left else others)

    def split(self, slots: Iterable[Slot]) -> tuple[Product, Product]:
        """The part that does not depend on the slots, and the part that does."""
        chosen = frozenset(slots)
        inside = {a: e for a, e in self.factors.items() if a.slots & chosen}
        outside = {a: e for a, e in self.factors.items() if a not in inside}
        return Product(self.coefficient, outside), Product(1, inside)

    @property
    def known(self) -> Known:
        """The sign that its factors show."""
        factors = self.factors.items()
        is_nonneg = self.coefficient >= 0 and all(is_nonneg_power(*f) for f in factors)
        return Known(
            is_nonneg, self.coefficient != 0 and all(a.known.is_nonzero for a, _ in factors)
        )


def limited(number: Rational, degree: int = 1) -> Rational:
    """The number, unless its power of that degree would be too long."""
    if type(number) is int and degree == 1 and -_SMALL < number < _SMALL:
        return number
    bits = max(number.numerator.bit_length(), number.denominator.bit_length()) - 1
    if bits * abs(degree) > MAX_BITS:
        raise LimitError(f"a number may have {MAX_BITS:,} bits. Make this power a symbol.")
    return number


def simplest(number: Rational) -> Rational:
    """An int where possible, since ints hash and multiply much faster."""
    return number.numerator if number.denominator == 1 else number


def is_nonneg_power(atom: Indeterminate, exponent: Rational) -> bool:
    return atom.known.is_nonneg or exponent % 2 == 0


def is_positive_power(atom: Indeterminate, exponent: Rational) -> bool:
    return atom.known.is_nonzero and is_nonneg_power(atom, exponent)
