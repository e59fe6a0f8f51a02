"""Normal forms as SMT-LIB terms over the reals.

Each sum, norm and array entry becomes one real constant, with facts that are true of it. A model
of the result may therefore be spurious, but if there is no model then there is no real instance.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.normal_form import Normaliser
from rsvm_sym.kernel.polynomials import FORMULAS, Indeterminate, Polynomial, Rational
from rsvm_sym.prove.tactics.atom_facts import bounding_facts

# A larger power or root is left as an unknown real.
MAX_DEGREE = 12


@dataclass(frozen=True)
class SmtTerm:
    """SMT-LIB text, and the names that it uses."""

    text: str
    names: frozenset[str] = frozenset()


@dataclass
class SmtName:
    """A name's declaration, and what is always true of it. A leaf is not defined by others."""

    command: SmtTerm
    atom: Indeterminate | None = None
    is_leaf: bool = False
    facts: list[SmtTerm] = field(default_factory=list)


def call(operator: str, *operands: SmtTerm | str) -> SmtTerm:
    terms = [SmtTerm(operand) if isinstance(operand, str) else operand for operand in operands]
    if len(terms) == 1 and operator in ("+", "*", "and", "or"):
        return terms[0]
    text = " ".join([operator, *(term.text for term in terms)])
    return SmtTerm(f"({text})", frozenset().union(*(term.names for term in terms)))


def number(value: Rational) -> SmtTerm:
    size = abs(Fraction(value))
    # Decimal has no limit on digits, where str(int) has one.
    top, bottom = (SmtTerm(f"{Decimal(part):f}.0") for part in size.as_integer_ratio())
    term = top if size.denominator == 1 else call("/", top, bottom)
    return call("-", term) if value < 0 else term


def sign(operator: str, term: SmtTerm) -> SmtTerm:
    return call(operator, term, "0.0")


def _factors(polynomial: Polynomial) -> list[Polynomial]:
    """The atoms that divide every term, and the quotient. It is 0 just where one of them is.

    Solvers find α = 0 or g = 0 far easier than the product αg = 0 multiplied out.
    """
    terms = [(dict(monomial), c) for monomial, c in polynomial.terms]
    exponents = {atom: [m.get(atom, 0) for m, _ in terms] for atom in polynomial.atoms}
    common = {a: min(each) for a, each in exponents.items() if all(e > 0 == e % 1 for e in each)}
    quotient = Polynomial.of(
        (tuple((a, e - common.get(a, 0)) for a, e in m.items() if e != common.get(a)), c)
        for m, c in terms
    )
    return [*map(Polynomial.single, common), *([] if common and quotient.constant else [quotient])]


def _product_of_terms(algebra: Algebra, u: Indeterminate, v: Indeterminate) -> Polynomial:
    return algebra.expanded(algebra.factored(u.args[0]) * algebra.factored(v.args[0]))


class Encoding:
    """Names are numbered, so nothing that a user wrote is ever read as SMT-LIB.

    A `bare` one says no more than the kernel's rule of arithmetic knows: an absolute value, a
    maximum and a choice are then unknown reals too.
    """

    def __init__(self, normaliser: Normaliser, *, bare: bool = False) -> None:
        self.normaliser, self._is_bare = normaliser, bare
        self.names: dict[str, SmtName] = {}
        self._terms: dict[Any, SmtTerm] = {}
        self._leaves: dict[SmtTerm, frozenset[Indeterminate]] = {}
        self.product_of_terms = cache(partial(_product_of_terms, normaliser.algebra))

    def formula(self, formula: Polynomial) -> SmtTerm:
        if formula.atom is None:
            return SmtTerm("true" if formula.constant else "false")
        return self.atom(formula.atom)

    def real(self, polynomial: Polynomial) -> SmtTerm:
        terms = []
        for monomial, coefficient in polynomial.terms:
            factors = [part for atom, e in monomial for part in self._power(atom, Fraction(e))]
            scale = [number(coefficient)] if coefficient != 1 or not factors else []
            terms.append(call("*", *scale, *factors))
        return call("+", *terms) if terms else number(0)

    def _power(self, atom: Indeterminate, exponent: Fraction) -> list[SmtTerm]:
        base = self._indicator(atom) if atom.kind in FORMULAS else self.atom(atom)
        if max(abs(exponent.numerator), exponent.denominator) > MAX_DEGREE:
            return [self._declared((base, exponent), "Real", atom)[0]]
        if not exponent:
            if self._is_bare:
                return [base, *self._power(atom, Fraction(-1))]
            return [call("ite", sign("=", base), "0.0", "1.0")]
        if exponent.denominator > 1:
            radicand, (base, facts) = base, self._declared((base, exponent.denominator), "Real")
            facts[:] = [
                sign(">=", base),
                call("=", call("*", *[base] * exponent.denominator), radicand),
            ]
        if exponent < 0:
            divisor, (base, facts) = base, self._declared((base, -1), "Real")
            undone = call("=", call("*", base, divisor), "1.0")
            undone = SmtTerm("true") if self._is_bare and not atom.known.is_nonzero else undone
            facts[:] = [call("ite", sign("=", divisor), sign("=", base), undone)]
        return [base] * abs(exponent.numerator)

    def _indicator(self, atom: Indeterminate) -> SmtTerm:
        if not self._is_bare:
            return call("ite", self.atom(atom), "1.0", "0.0")
        term, facts = self._declared((atom, "indicator"), "Real")
        facts[:] = [call("or", sign("=", term), call("=", term, "1.0"))]
        return term

    def _declared(
        self, key: Any, sort: str, leaf: Indeterminate | None = None
    ) -> tuple[SmtTerm, list[SmtTerm]]:
        if key not in self._terms:
            name = f"t{len(self.names)}"
            self.names[name] = SmtName(
                SmtTerm(f"(declare-const {name} {sort})"), leaf, leaf is not None
            )
            self._terms[key] = SmtTerm(name, frozenset([name]))
        return self._terms[key], self.names[self._terms[key].text].facts

    def atom(self, atom: Indeterminate) -> SmtTerm:
        if atom not in self._terms:
            sort = "Bool" if atom.kind in FORMULAS else "Real"
            body = self._body(atom)
            if body is None:
                term, facts = self._declared(atom, sort, atom)
            else:
                name = f"t{len(self.names)}"
                self.names[name] = SmtName(call(f"define-fun {name} () {sort}", body), atom)
                term, facts = SmtTerm(name, frozenset([name])), self.names[name].facts
                self._terms[atom] = term
            facts += self._signs(atom, term) if sort == "Real" else ()
            for fact in () if self._is_bare else bounding_facts(atom):
                facts.append(self.formula(self.normaliser.polynomial(fact.conclusion)))
        return self._terms[atom]

    def _signs(self, atom: Indeterminate, term: SmtTerm) -> list[SmtTerm]:
        known = atom.known
        found = [sign(">=", term)] * known.is_nonneg + [
            call("not", sign("=", term))
        ] * known.is_nonzero
        return [sign(">", term)] if known.is_positive else found

    def _body(self, atom: Indeterminate) -> SmtTerm | None:
        args = atom.args
        match atom.kind:
            case "group":
                return self.real(args[0])
            case "nonneg":
                return sign(">=", self.real(args[0]))
            case "zero":
                return call("or", *(sign("=", self.real(f)) for f in _factors(args[0])))
            case "not" | "and":
                return call(atom.kind, *map(self.formula, args))
            case _ if self._is_bare:
                return None
            case "abs":
                inner = self.real(args[0])
                return call("ite", sign(">=", inner), inner, call("-", inner))
            case "max":
                # By halves, so that a wide maximum is not a deep recursion.
                halves = args[: len(args) // 2], args[len(args) // 2 :]
                algebra = self.normaliser.algebra
                first, rest = (self.real(algebra.expanded(algebra.maximum(h))) for h in halves)
                return call("ite", call(">=", first, rest), first, rest)
            case "if":
                return call("ite", self.formula(args[0]), self.real(args[1]), self.real(args[2]))
        return None

    def closure(self, terms: Iterable[SmtTerm]) -> list[str]:
        """The names that the terms depend on, in the order of their definitions."""
        found, pending = set(), [name for term in terms for name in term.names]
        while pending:
            name = pending.pop()
            if name not in found:
                found.add(name)
                entry = self.names[name]
                pending += [n for t in (entry.command, *entry.facts) for n in t.names]
        return sorted(found, key=lambda name: int(name[1:]))

    def leaves(self, term: SmtTerm) -> frozenset[Indeterminate]:
        if term not in self._leaves:
            entries = (self.names[name] for name in self.closure([term]))
            self._leaves[term] = frozenset(e.atom for e in entries if e.is_leaf and e.atom)
        return self._leaves[term]

    def script(self, assertions: Iterable[SmtTerm]) -> str:
        """The assertions, after the declarations and facts that they need."""
        listed = list(assertions)
        needed = [self.names[name] for name in self.closure(listed)]
        lines = [entry.command.text + _remark(entry) for entry in needed]
        lines += [f"(assert {t.text})" for t in (*(f for e in needed for f in e.facts), *listed)]
        return "\n".join(["(set-logic QF_NRA)", *lines, "(check-sat)", ""])


def _remark(entry: SmtName) -> str:
    if not entry.is_leaf or entry.atom is None:
        return ""
    name = ascii(entry.atom.positions[0].name) if entry.atom.kind == "entry" else ""
    return f" ; {entry.atom.kind} {name}".rstrip()
