"""What a step of arithmetic comes to: the multipliers of a sum, or a few cases.

The multipliers are those of the kernel's certificate. Its cases are in the order in which a search
met them, so those shown are split on the step's kinks, and the kernel checks what each case gives.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rsvm_sym.kernel.algebra import conjuncts
from rsvm_sym.kernel.normal_form import normaliser_under
from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial, Product
from rsvm_sym.kernel.ring import ONE_PRODUCT, product_of
from rsvm_sym.kernel.terms import FALSE, TRUE, Term, eq, make, number
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.explanation.landmarks import axiom_of
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import surplus
from rsvm_sym.prove.tactics.logic import Stuck, assume
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import atom_term, formula_term, polynomial_term, product_term

MAX_SUMMANDS, MAX_CASES, MAX_KINKS, MAX_ENTRIES = 7, 4, 4, 8
_COMPARISONS = ("le", "lt", "eq")


class WeightedProduct(NamedTuple):
    """`weight` times a product of comparisons, each with its premise. None denies the goal."""

    weight: Term
    factors: tuple[tuple[Theorem, Term] | None, ...]
    is_an_equation: bool


class WorkedCase(NamedTuple):
    """The `findings` follow from the premises `behind` them, and the goal from `concluding`."""

    conditions: tuple[Term, ...]
    findings: list[Term]
    behind: list[Theorem]
    concluding: list[Theorem]


class Decided:
    """A step that z3 decided, beside the certificate that replaced it."""

    def __init__(self, step: Theorem, session: Session) -> None:
        self.goal, self.signs, self._session = step.conclusion, step.premises[0], session
        self._checked = checked = session.finished(step)
        self.is_trusted = checked.rule == "oracle"
        self.premises = [p for p in step.premises[1:] if session.finished(p) in checked.premises]
        self._normaliser = normaliser_under(self.signs.conclusion)
        self.normal = self._normaliser.polynomial

    def _lemmas(self) -> list[Theorem]:
        """Its combinations, less those that only say that a number is 0 or has a sign."""
        lemmas = (p for p in self._checked.premises[1:] if p.rule == "arithmetic")
        return [p for p in lemmas if not any(t.op == "not" for t in p.parameters[0])]

    def summands(self) -> list[WeightedProduct] | None:
        """Their sum is the goal or, if its negation is among them, a contradiction."""
        lemmas, is_equation = self._lemmas(), self.goal.op == "eq"
        if self.is_trusted or self.goal.op not in _COMPARISONS or len(lemmas) != 1 + is_equation:
            return None
        (literals, *products), algebra = lemmas[0].parameters, self._normaliser.algebra
        sources = [*map(self._source, literals)]
        if None in sources or len(products) > MAX_SUMMANDS + 1:
            return None
        terms = [
            (
                product_of([self._normaliser.product(weight), *(sources[k][1] for k in numbers)]),
                tuple(sources[k][0] for k in numbers),
                any(literals[k].op == "eq" for k in numbers),
            )
            for weight, *numbers in products
        ]
        denials, scale = [term for term in terms if None in term[1]], ONE_PRODUCT
        if len(denials) == 1 and denials[0][1] == (None,) and denials[0][0].known.is_nonzero:
            scale = algebra.power(denials[0][0], -1)
            terms.remove(denials[0])
        if is_equation and not all(term[2] and None not in term[1] for term in terms):
            return None
        return [
            WeightedProduct(product_term(w * scale), factors, is_eq) for w, factors, is_eq in terms
        ]

    def _source(self, literal: Term) -> Any:
        """The premise that a literal restates, and by what factor it has scaled that premise."""
        algebra, side = self._normaliser.algebra, self.normal(literal.args[1])
        stated = [((p, f), surplus(f), [f]) for p in self.premises for f in _comparisons(p)]
        miss = -surplus(self.goal)
        denials = [miss > 0, miss < 0] if self.goal.op == "eq" else [~self.goal]
        for source, gap, forms in [(None, miss, denials), *stated]:
            if self.normal(literal) in map(self.normal, forms):
                unit = algebra.factored(self.normal(gap))
                ratio = algebra.factored(side) * algebra.power(unit, -1)
                return source, Product(
                    ratio.coefficient, {a: e for a, e in ratio.factors.items() if e}
                )
        return None

    def kinks(self) -> list[Indeterminate]:
        """The absolute values, maxima and choices outside all sums, those of the facts first."""
        stated = [p.conclusion for p in self.premises if not is_a_definition(p)]
        found = (a for f in (*stated, self.goal) for a in _outer_atoms(self.normal(f)))
        kinks = dict.fromkeys(a for a in found if a.kind in ("abs", "max", "if"))
        return sorted(kinks, key=lambda kink: kink.kind == "if")

    def cases(self) -> list[WorkedCase] | None:
        """The plainest way to split it, if it takes several combinations and some case tells."""
        kinks = self.kinks()
        if self.is_trusted or len(self._lemmas()) < 2 or len(kinks) > MAX_KINKS:
            return None
        if any(kink.args[3:] or (kink.kind == "max" and kink.args[2:]) for kink in kinks):
            return None
        ways = []
        for split in (split for kink in kinks for split in self._splits(kink, ())):
            each = (case for condition in split for case in self._cases((condition,)))
            found = list(itertools.islice(each, MAX_CASES + 1))
            ways += [found] if len(found) <= MAX_CASES and any(c.findings for c in found) else []
        for way in sorted(ways, key=lambda cases: sum(1 + len(c.concluding) for c in cases)):
            with suppress(Stuck):
                for case in way:
                    for finding in case.findings:
                        self._check(finding, [*case.behind, *map(assume, case.conditions)])
                    self._check(
                        self.goal,
                        [*case.concluding, *map(assume, (*case.conditions, *case.findings))],
                    )
                return way
        return None

    def _check(self, finding: Term, premises: Sequence[Theorem]) -> None:
        context = Context(Session())
        context.session.smt = self._session.smt
        known = [assume(premise.conclusion) for premise in premises]
        context.signed = [assume(self.signs.conclusion)]
        context.session.finished(context.by_smt(finding, known, QUICK_EFFORT))
        if context.session.shortfalls:
            raise Stuck("what a case gives has no certificate")

    def _core(self, goal: Term, known: Sequence[Term]) -> list[Theorem] | None:
        """The premises from which z3 finds that the goal follows, beside what is known."""
        encoding, facts = self._session.encoding(self.signs), self._facts()
        fixed = [encoding.formula(self.normal(formula)) for formula in (~goal, *known)]
        stated = [encoding.formula(self.normal(fact.conclusion)) for fact in facts]
        core = self._session.smt.ask(encoding, fixed, stated, QUICK_EFFORT).core
        return None if core is None else [facts[k] for k in sorted(core)]

    def _facts(self) -> list[Theorem]:
        return [premise for premise in self.premises if not is_a_definition(premise)]

    def _cases(self, known: tuple[Term, ...]) -> Iterator[WorkedCase]:
        """The goal's kinks are settled, and the entries that are forced to 0 or ±1 are found."""
        if (core := self._core(FALSE, known)) is not None:
            yield from [WorkedCase(known, [FALSE], core, [])] if core else []
            return
        goal = formula_term(self.normal(self.goal))
        findings: dict[Term, list[Theorem]] = {}

        def settled(term: Term, options: Sequence[tuple[Term, Term]]) -> bool:
            nonlocal goal
            for test, value in options if self.normal(goal).constant != 1 else ():
                if (core := self._core(test, known)) is not None:
                    goal = _replaced(goal, term, value)
                    findings.update({test: core} if core else {})
                    return True
            return False

        own = [k for k in self.kinks() if k in self.normal(self.goal).walk()]
        unsettled = [kink for kink in own if not settled(atom_term(kink), _branches(kink))]
        for entry in self._entries():
            settled(entry, [(eq(entry, value), number(value)) for value in (0, 1, -1)])
        is_evident = self.normal(goal).constant == 1
        if unsettled and not is_evident:
            for condition in self._splits(unsettled[0], known)[0]:
                yield from self._cases((*known, condition))
            return
        shown = sorted(findings, key=lambda finding: finding.op != "eq")
        behind = list(dict.fromkeys(premise for core in findings.values() for premise in core))
        rest = [] if is_evident else self._core(self.goal, [*known, *shown])
        yield WorkedCase(known, shown, behind, self._facts() if rest is None else rest)

    def _splits(self, kink: Indeterminate, known: Sequence[Term]) -> list[list[Term]]:
        """Ways to split on a kink. Each covers all cases."""
        first = _branches(kink)[0][0]
        if kink.kind == "if":
            tests = map(formula_term, conjuncts(self.normal(first)))
            return [[test, ~test] for test in tests if self._core(test, known) is None]
        low, high = first.args
        if kink.kind == "abs":
            return [[low < high, high < low, eq(high, low)]]
        return [[low < high, high <= low], [low <= high, high < low]]

    def _entries(self) -> list[Term]:
        atoms = (a for fact in self._facts() for a in _outer_atoms(self.normal(fact.conclusion)))
        entries = dict.fromkeys(a for a in atoms if a.kind == "entry" and not a.known.is_nonzero)
        return [*map(atom_term, entries)][:MAX_ENTRIES]


_DEFINITIONS = ("absolute_value", "maximum_of_two", "definition_by_cases", "reciprocal")


def _comparisons(premise: Theorem) -> list[Term]:
    formula = consequence(premise)
    parts = formula.args if formula.op == "and" else [formula]
    return [part for part in parts if part.op in _COMPARISONS]


def consequence(premise: Theorem) -> Term:
    """What it says, less the conditions of an axiom that hold wherever its terms are defined."""
    formula, axiom = premise.conclusion, axiom_of(premise)
    if formula.op != "implies":
        return formula
    is_met = formula.args[0] is TRUE or axiom in ("cauchy_schwarz", "tangents_of_log")
    return formula.args[1] if is_met else formula


def is_a_definition(premise: Theorem) -> bool:
    return axiom_of(premise) in _DEFINITIONS


def _outer_atoms(form: Polynomial) -> Iterator[Indeterminate]:
    for atom in form.atoms:
        yield atom
        for arg in () if atom.bound else atom.args:
            yield from _outer_atoms(arg)


def _branches(kink: Indeterminate) -> list[tuple[Term, Term]]:
    """Two tests, of which one holds, and the kink's value under each."""
    if kink.kind == "if":
        test, (then, otherwise) = formula_term(kink.args[0]), map(polynomial_term, kink.args[1:])
        return [(test, then), (~test, otherwise)]
    if kink.kind == "abs":
        inside = polynomial_term(kink.args[0])
        return [(inside >= 0, inside), (inside <= 0, -inside)]
    low, high = map(polynomial_term, kink.args)
    return [(low <= high, high), (high <= low, low)]


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term is old or not term.args or term.op == "function":
        return new if term is old else term
    return make(term.op, *(_replaced(arg, old, new) for arg in term.args), label=term.label)
