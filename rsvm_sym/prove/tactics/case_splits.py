"""Replacing z3's word by a proof: cases, in each of which a combination is checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rsvm_sym.kernel.cases import Case, is_refuted
from rsvm_sym.kernel.normal_form import normaliser_under
from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial
from rsvm_sym.kernel.ring import MINUS, alone
from rsvm_sym.kernel.terms import Term, eq, number
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.atom_facts import bounding_facts, defining_facts, reciprocal_fact
from rsvm_sym.prove.tactics.combinations import contradiction
from rsvm_sym.prove.tactics.elimination import Side
from rsvm_sym.prove.tactics.encoding import Encoding, SmtTerm, call, sign
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.smt import FULL_EFFORT, QUICK_EFFORT, Smt
from rsvm_sym.prove.tactics.spelling import atom_term, polynomial_term, product_term

MAX_CASES, MAX_FAILURES = 200, 3


def evident_sign(encoding: Encoding, term: Term) -> SmtTerm:
    """What the factors of a term show of it, which its expanded form may not."""
    product = encoding.normaliser.product(term)
    value = encoding.real(encoding.normaliser.algebra.expanded(product))
    if not product.known.is_nonneg:
        return call("not", sign("=", value)) if product.known.is_nonzero else SmtTerm("true")
    return sign(">" if product.known.is_nonzero else ">=", value)


def facts_about_atoms(signs: Theorem, formulas: Sequence[Term]) -> list[Theorem]:
    """The instances of axioms that z3's encoding of the formulas takes for granted."""
    normal = normaliser_under(signs.conclusion).polynomial
    facts: dict[Theorem, None] = {}
    pending, seen = [(normal(formula), False) for formula in formulas], set()
    while pending:
        polynomial, is_real = pending.pop()
        for atom, exponent in (factor for monomial, _ in polynomial.terms for factor in monomial):
            key = atom, is_real, exponent <= 0 and not atom.known.is_nonzero
            if key in seen:
                continue
            seen.add(key)
            found = [*bounding_facts(atom), *defining_facts(atom)] if is_real else []
            found += [reciprocal_fact(atom)] if key[2] else []
            pending += [(normal(fact.conclusion), False) for fact in found]
            facts |= dict.fromkeys(found)
            if atom.kind in ("not", "and", "nonneg", "zero", "group"):
                pending += [(arg, atom.kind not in ("not", "and")) for arg in atom.args]
    return list(facts)


def _open_atom(case: Case) -> Indeterminate | None:
    alternatives = min(case.open_alternatives(), key=len, default=None)
    if alternatives is None:
        return None
    atom = alternatives[0].atoms[0]
    return atom.args[0].atoms[0] if atom.kind == "not" else atom


def by_logic(signs: Theorem, premises: Sequence[Theorem], goal: Term) -> Theorem:
    """The goal from the normal forms of the premises, by cases but with no arithmetic."""
    normal, budget = normaliser_under(signs.conclusion).polynomial, iter(range(MAX_CASES))

    def splits(case: Case) -> Any:
        if case.is_impossible:
            return ()
        if (atom := _open_atom(case)) is None or next(budget, None) is None:
            raise Stuck("two normal forms differ")
        cases = (Case([(Polynomial.single(atom), value)], case) for value in (True, False))
        return (atom_term(atom), *map(splits, cases))

    supposed = [(normal(goal), False), *((normal(p.conclusion), True) for p in premises)]
    return Theorem("cases", (signs, *premises), (goal, splits(Case(supposed))))


def certified(
    smt: Smt, signs: Theorem, premises: Sequence[Theorem], evident: Sequence[Term], goal: Term
) -> Theorem:
    """The goal from premises in which all but arithmetic is unknown. `evident` terms have signs."""
    return _Splitting(smt, signs, evident).proof(premises, goal)


class _Splitting:
    def __init__(self, smt: Smt, signs: Theorem, evident: Sequence[Term]) -> None:
        self._smt, self._signs, self._evident = smt, signs, evident
        self._normaliser = normaliser_under(signs.conclusion)
        self._encoding = Encoding(self._normaliser, bare=True)
        self._lemmas: list[Theorem] = []
        self._count = self._failures = 0

    def proof(self, premises: Sequence[Theorem], goal: Term) -> Theorem:
        normal, encoding = self._normaliser.polynomial, self._encoding
        denial = normal(~goal)
        optional = [encoding.formula(normal(premise.conclusion)) for premise in premises]
        optional += [evident_sign(encoding, term) for term in self._evident]
        core = self._least([encoding.formula(denial)], optional, FULL_EFFORT)
        if core is not None:
            self._evident = [self._evident[k - len(premises)] for k in core if k >= len(premises)]
            premises = [premises[k] for k in core if k < len(premises)]

        def case(facts: Sequence[Theorem]) -> Case:
            return Case([(denial, True), *((normal(fact.conclusion), True) for fact in facts)])

        splits = self._splits(case(premises))
        used = [*premises, *self._lemmas]
        for fact in list(used) if len(used) < 40 else ():
            fewer = [other for other in used if other is not fact]
            used = fewer if is_refuted(case(fewer), splits, self._normaliser) else used
        return Theorem("cases", (self._signs, *used), (goal, splits))

    def _least(
        self, fixed: list[SmtTerm], optional: list[SmtTerm], effort: int
    ) -> list[int] | None:
        """Few of the optional assertions that cannot hold with the fixed ones."""
        return self._smt.ask(self._encoding, fixed, optional, effort, least=True).core

    def _splits(self, case: Case) -> Any:
        normal = self._normaliser.polynomial
        while not case.is_impossible:
            case = Case([(normal(lemma.conclusion), True) for lemma in self._lemmas], case)
            self._count += 1
            if case.is_impossible:
                break
            if self._count > MAX_CASES:
                raise Stuck("there are too many cases")
            count = len(self._lemmas)
            atom = self._after_arithmetic(case)
            if len(self._lemmas) == count:
                if (atom := atom or _open_atom(case)) is None:
                    raise Stuck("no combination was found")
                formula = Polynomial.single(atom)
                further = [self._splits(Case([(formula, value)], case)) for value in (True, False)]
                return (atom_term(formula.atoms[0]), *further)
        return ()

    def _after_arithmetic(self, case: Case) -> Indeterminate | None:
        """Add a lemma against the case's comparisons, if they clash, or name one to split on."""
        literals = [(a, value) for a, value in case.values.items() if a.kind in ("nonneg", "zero")]
        literals = [(a, value) for a, value in literals if value or not self._has_a_sign(a, case)]
        encoding = self._encoding
        stated = [
            encoding.atom(a) if value else call("not", encoding.atom(a)) for a, value in literals
        ]
        stated += [evident_sign(encoding, term) for term in self._evident]
        core = self._least([], stated, QUICK_EFFORT)
        if core is None and any(case.open_alternatives()):
            return None
        core = list(range(len(stated))) if core is None else core
        chosen = [literals[k] for k in core if k < len(literals)]
        evident = [self._evident[k - len(literals)] for k in core if k >= len(literals)]
        for atom in (atom for atom, value in chosen if atom.kind == "zero" and not value):
            return self._trichotomy(atom)
        if self._combined(chosen, evident):
            return None
        return self._helpful_split(case, [atom for atom, _ in chosen])

    def _has_a_sign(self, atom: Indeterminate, case: Case) -> bool:
        """Whether the case says that the side of an equation is above 0 or is below it."""
        side, normal = polynomial_term(atom.args[0]), self._normaliser.polynomial
        return atom.kind == "zero" and False in (case.value(normal(t >= 0)) for t in (side, -side))

    def _trichotomy(self, equation: Indeterminate) -> Indeterminate | None:
        """Add that a number other than 0 is above or below it, or else name those cases."""
        side = polynomial_term(equation.args[0])
        literals = (side >= 0, -side >= 0, ~eq(0, side))
        if all(other.parameters[0] != literals for other in self._lemmas):
            products = (number(1), 0, 1), (number(1), 2, 2)
            self._lemmas.append(Theorem("arithmetic", (self._signs,), (literals, *products)))
            return None
        return self._normaliser.polynomial(literals[0]).atom

    def _combined(
        self, literals: Sequence[tuple[Indeterminate, bool]], evident: Sequence[Term]
    ) -> bool:
        terms, sides, product = [], list[Side](), self._normaliser.product
        for atom, value in literals:
            side = polynomial_term(atom.args[0])
            terms.append(eq(0, side) if atom.kind == "zero" else side >= 0 if value else -side > 0)
            signed = product(side) if value else MINUS * product(side)
            sides.append(Side(signed, not value, atom.kind == "zero", own=(len(sides),)))
        for term in evident:
            whole = product(term) if product(term).known.is_nonneg else product(term * term)
            sides.append(Side(whole, whole.known.is_nonzero, scale=whole))
        found = contradiction(self._normaliser.algebra, sides)
        if found is None:
            self._failures += 1
            if self._failures > MAX_FAILURES:
                raise Stuck("no combination was found")
            return False
        cited = sorted({k for _, numbers in found for k in numbers})
        products = [(product_term(weight), *map(cited.index, numbers)) for weight, numbers in found]
        self._lemmas.append(
            Theorem("arithmetic", (self._signs,), (tuple(terms[k] for k in cited), *products))
        )
        return True

    def _helpful_split(
        self, case: Case, comparisons: Sequence[Indeterminate]
    ) -> Indeterminate | None:
        """Whether a factor is 0, or its sign: with that settled, a lower degree may do."""
        algebra = self._normaliser.algebra
        uses = Counter(atom for comparison in comparisons for atom in comparison.args[0].atoms)
        factors = [a for c in comparisons for a in algebra.factored(c.args[0]).factors]
        for atom in sorted((*factors, *uses), key=lambda atom: uses[atom] == 1):
            factor = alone(atom)
            for formula in (algebra.is_zero(factor), algebra.is_nonneg(factor)):
                if case.value(formula) is None:
                    return formula.atoms[0]
        return None
