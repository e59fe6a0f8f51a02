"""Addition, multiplication and powers of normal forms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import LimitError
from rsvm_sym.kernel.knowledge import Knowledge
from rsvm_sym.kernel.polynomials import (
    FORMULAS,
    MAX_TERMS,
    NOTHING,
    Indeterminate,
    Known,
    Monomial,
    Polynomial,
    Product,
    Rational,
    Slot,
    is_nonneg_power,
    is_positive_power,
    limited,
    simplest,
)

ONE_PRODUCT, ZERO_PRODUCT, MINUS = Product(1, {}), Product(0, {}), Product(-1, {})
_MAX_MULTIPLICATIONS = 200_000
_LARGEST_TRIAL_DIVISOR = 10_000


def product_of(factors: Iterable[Product]) -> Product:
    return reduce(Product.__mul__, factors, ONE_PRODUCT)


def alone(atom: Indeterminate, exponent: Rational = 1) -> Product:
    return ONE_PRODUCT * Product(1, {atom: exponent})


class Ring:
    """Makes atoms and combines them. Each rule is valid wherever the `knowledge` holds."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._atoms: dict[tuple[Any, ...], Indeterminate] = {}

    def atom(
        self,
        kind: str,
        label: Any = None,
        args: Sequence[Polynomial] = (),
        positions: Sequence[Slot] = (),
        bound: Sequence[Slot] = (),
    ) -> Indeterminate:
        """The one atom with these parts."""
        key = (kind, label, tuple(args), tuple(positions), tuple(bound))
        if key not in self._atoms:
            atom = Indeterminate(*key)
            atom.known = _by_its_form(atom).combined(self.knowledge.of(atom))
            self._atoms[key] = atom
        return self._atoms[key]

    def group(self, polynomial: Polynomial) -> Indeterminate:
        return self.atom("group", args=[polynomial])

    def factored(self, polynomial: Polynomial) -> Product:
        """The polynomial as its common factors times one bracket that starts with ±1."""
        terms = [Product(c, dict(monomial)) for monomial, c in polynomial.terms]
        if len(terms) < 2:
            return terms[0] if terms else ZERO_PRODUCT
        common, rest = self._common_part(terms)
        if len(rest.terms) < 2:
            return common * self.factored(rest)
        lead = Fraction(rest.terms[0][1])
        bracket = self.group(rest.scaled(1 / lead))
        if not bracket.known.is_nonneg and self.knowledge.has_brackets:
            turned = self.group(rest.scaled(-1 / lead))
            lead, bracket = (-lead, turned) if turned.known.is_nonneg else (lead, bracket)
        return common * Product(simplest(lead), {bracket: 1})

    def add(self, terms: Iterable[Product]) -> Product:
        present = [term for term in terms if term.coefficient]
        if len(present) < 2:
            return present[0] if present else ZERO_PRODUCT
        common, rest = self._common_part(present)
        return common * self.factored(rest)

    def _common_part(self, terms: Sequence[Product]) -> tuple[Product, Polynomial]:
        common = {}
        for atom in sorted({atom for term in terms for atom in term.factors}):
            check_time()
            if atom.known.is_nonzero or all(atom in term.factors for term in terms):
                exponents = [term.factors.get(atom, 0) for term in terms]
                common[atom] = min(exponents)
                if atom.kind == "group" and common[atom] < 0:
                    # A common denominator would multiply the bracket out in the other terms.
                    common[atom] = min(max(exponents), 0)
        shared = {atom: e for atom, e in common.items() if e}

        def rest(term: Product) -> Product:
            # Where a common factor is 0 so is the whole, and then the rest may be anything.
            left = {
                a: term.factors.get(a, 0) - shared.get(a, 0) for a in {**term.factors, **shared}
            }
            return Product(
                term.coefficient, {a: e for a, e in left.items() if e or a not in shared}
            )

        return Product(1, shared), Polynomial.of(
            t for term in terms for t in self._terms(rest(term))
        )

    def expanded(self, product: Product) -> Polynomial:
        """The product with its brackets multiplied out."""
        return Polynomial.of(self._terms(product))

    def _terms(self, product: Product) -> Iterable[tuple[Monomial, Rational]]:
        if not product.coefficient:
            return []
        if not any(atom.kind in ("group", "abs") for atom in product.factors):
            return [(self._reduced(product), product.coefficient)]
        pending, finished, count = {self._reduced(product): product.coefficient}, [], 0
        while pending:
            following: dict[Monomial, Rational] = {}
            for monomial, coefficient in pending.items():
                check_time()
                # The deepest bracket goes first: it may hold the reciprocals of the others.
                openable = [atom for atom, e in monomial if _opens(atom, e)]
                if not openable:
                    finished.append((monomial, coefficient))
                    continue
                for term in self._opened(Product(coefficient, dict(monomial)), openable[-1]):
                    inner = self._reduced(term)
                    following[inner] = limited(following.get(inner, 0) + term.coefficient)
            count += len(following)
            if len(following) > MAX_TERMS or count > _MAX_MULTIPLICATIONS:
                raise LimitError("the normal form is too large to multiply out. Split the claim.")
            pending = following
        return finished

    def _opened(self, product: Product, bracket: Indeterminate) -> Iterator[Product]:
        if (number := bracket.args[0].constant) is not None:
            taken = math.floor(product.factors[bracket])
            yield product.without(bracket, taken) * Product(number_power(number, taken), {})
            return
        rest = product.without(bracket)
        yield from (rest * Product(c, dict(inner)) for inner, c in bracket.args[0].terms)

    def _reduced(self, product: Product) -> Monomial:
        """The factors, with |t|² = t², and each exponent as low as the atom's values allow."""
        if all(type(e) is int and e == 1 for e in product.factors.values()):
            return tuple(sorted(product.factors.items(), key=lambda factor: factor[0].order))
        factors: dict[Indeterminate, Rational] = {}
        for atom, exponent in product.factors.items():
            if atom.kind == "abs" and exponent % 1 == 0 and exponent != 1:
                inner, odd = atom.args[0].atoms[0], exponent % 2
                factors[inner] = factors.get(inner, 0) + exponent - odd
                if not odd:
                    continue
                exponent = odd
            factors[atom] = factors.get(atom, 0) + exponent
        lowered = ((atom, _lowest(atom.known, exponent)) for atom, exponent in factors.items())
        return tuple(sorted((atom, simplest(e)) for atom, e in lowered if e is not None))

    def absolute(self, product: Product) -> Product:
        result = Product(max(product.coefficient, -product.coefficient), {})
        for atom, exponent in product.factors.items():
            is_nonneg = is_nonneg_power(atom, exponent)
            result *= alone(atom, exponent) if is_nonneg else self._magnitude(atom, exponent)
        return result

    def _magnitude(self, atom: Indeterminate, exponent: Rational) -> Product:
        """|atom| ** exponent, as a power of an atom that is not negative."""
        if atom.known.is_nonneg:
            return alone(atom, exponent)
        if _lowest(atom.known, 2) is None:
            return ONE_PRODUCT
        return alone(self.atom("abs", args=[Polynomial.single(atom)]), exponent)

    def _magnitudes(self, product: Product) -> Product:
        """|product| as powers of atoms that are not negative. Its coefficient becomes primes."""
        size = abs(Fraction(product.coefficient))
        parts = [self._magnitude(atom, exponent) for atom, exponent in product.factors.items()]
        for whole, direction in ((size.numerator, 1), (size.denominator, -1)):
            parts += [alone(self.group(Polynomial.number(p)), direction) for p in _primes(whole)]
        return product_of(parts)

    def power(self, base: Product, exponent: Rational) -> Product:
        """base ** exponent. For an exponent that is no integer, it is that of the magnitude."""
        if not base.coefficient or not exponent:
            return Product(int(exponent == 0), {})
        base = self._magnitudes(base) if exponent % 1 else base
        factors = {atom: simplest(e * exponent) for atom, e in base.factors.items()}
        return Product(number_power(base.coefficient, math.floor(exponent)), factors)

    def raised(self, base: Product, exponent: Polynomial) -> Product:
        """|base| ** exponent. A positive factor obeys every power law, so it is split up."""
        if exponent.constant is not None:
            return self.power(self.absolute(base), exponent.constant)
        if not base.coefficient:
            return alone(self.atom("raise", args=[NOTHING, exponent]))
        parts = []
        for atom, degree in self._magnitudes(base).factors.items():
            if not atom.known.is_nonzero:
                inner = Polynomial(((((atom, int(degree != 0)),), 1),))
                parts.append(alone(self.atom("raise", args=[inner, exponent.scaled(degree or 1)])))
                continue
            for monomial, c in exponent.terms:
                args = [Polynomial.single(atom), Polynomial(((monomial, 1),))]
                parts.append(alone(self.atom("raise", args=args) if monomial else atom, c * degree))
        return product_of(parts)

    def exp(self, argument: Polynomial) -> Product:
        parts = []
        for monomial, c in argument.terms:
            term = Polynomial(((monomial, 1),))
            inner = term.atom.args[0] if term.atom and term.atom.kind == "log" else NOTHING
            is_undone = self.factored(inner).known.is_positive
            base = self.factored(inner) if is_undone else alone(self.atom("exp", args=[term]))
            parts.append(self.power(base, c))
        return product_of(parts)

    def log(self, argument: Product) -> Product:
        if not argument.known.is_nonzero:
            return alone(self.atom("log", args=[self.expanded(argument)]))
        terms = []
        for atom, exponent in self._magnitudes(argument).factors.items():
            inner = Polynomial.single(atom)
            log = self.factored(atom.args[0]) if atom.kind == "exp" else None
            terms.append(Product(exponent, {}) * (log or alone(self.atom("log", args=[inner]))))
        return self.add(terms)

    def vanishes(self, polynomial: Polynomial) -> bool:
        """Whether it is 0 once it is multiplied by brackets that are never 0."""
        while polynomial != NOTHING:
            lowest: dict[Indeterminate, Rational] = {}
            for monomial, _ in polynomial.terms:
                for atom, e in monomial:
                    if atom.kind == "group" and atom.known.is_nonzero and e < lowest.get(atom, 0):
                        lowest[atom] = e
            if not lowest:
                return False
            clearing = alone(max(lowest), -math.floor(lowest[max(lowest)]))
            terms = (Product(c, dict(monomial)) * clearing for monomial, c in polynomial.terms)
            polynomial = Polynomial.of(t for term in terms for t in self._terms(term))
        return True


def positive_part(product: Product) -> tuple[Product, Product]:
    """A factor that is always positive, and the rest, whose coefficient is 0 or ±1."""
    positive = {a: e for a, e in product.factors.items() if is_positive_power(a, e)}
    rest = {a: e for a, e in product.factors.items() if a not in positive}
    size = abs(Fraction(product.coefficient)) or 1
    return Product(size, positive), Product(simplest(product.coefficient / Fraction(size)), rest)


@lru_cache(maxsize=4096)
def _lowest(known: Known, exponent: Rational) -> Rational | None:
    """The least exponent that gives the same power at each value, or None if the power is 1."""
    if known.is_nonzero and not exponent:
        return None
    if not known.values or exponent == 1:
        return exponent
    p, q = exponent.numerator, exponent.denominator
    with suppress(LimitError):
        for k in (0, 1, 2) if known.is_nonzero else (1, 2):
            if all(number_power(v, p) == number_power(v, k * q) for v in known.values if v):
                return k or None
    return exponent


def _by_its_form(atom: Indeterminate) -> Known:
    """What the atom's parts alone show of it."""
    parts = [arg.known for arg in atom.args]
    if atom.kind in FORMULAS:
        return Known(True, False, frozenset({0, 1}))
    match atom.kind:
        case "size" | "exp":
            return Known(True, True)
        case "position" | "norm" | "support":
            return Known(True)
        case "abs" | "raise":
            return Known(True, parts[0].is_nonzero)
        case "group":
            return Known(parts[0].is_nonneg, parts[0].is_nonzero)
        case "sum":
            return Known(parts[0].is_nonneg, parts[0].is_positive)
        case "max":
            return Known(any(p.is_nonneg for p in parts), any(p.is_positive for p in parts))
        case "if":
            return Known(all(p.is_nonneg for p in parts[1:]), all(p.is_nonzero for p in parts[1:]))
        case "largest":
            return Known(parts[0].is_nonneg, parts[0].is_positive and atom.args[1].constant == 1)
    return Known()


def number_power(number: Rational, degree: int) -> Rational:
    return simplest(Fraction(limited(number, degree)) ** degree)


@lru_cache(maxsize=1024)
def _primes(number: int) -> tuple[int, ...]:
    """Factors whose product is the number. A large one may be no prime."""
    found, divisor = [], 2
    while divisor <= _LARGEST_TRIAL_DIVISOR and divisor * divisor <= number:
        if number % divisor:
            divisor += 1
        else:
            found.append(divisor)
            number //= divisor
    return (*found, number) if number > 1 else tuple(found)


def _opens(atom: Indeterminate, exponent: Rational) -> bool:
    if atom.kind != "group":
        return False
    return exponent >= 1 or (exponent < 0 and atom.args[0].constant is not None)
