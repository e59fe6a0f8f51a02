"""Goals that are a weighted sum of what is known, plus a rest that holds for all values."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rsvm_sym.kernel.algebra import conjuncts
from rsvm_sym.kernel.polynomials import NOTHING, Indeterminate, Polynomial, Product
from rsvm_sym.kernel.ring import MINUS
from rsvm_sym.kernel.terms import Term, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.cancellation import factor_of
from rsvm_sym.prove.analysis.fitted_weights import fitted_multiples, is_of_sums
from rsvm_sym.prove.analysis.in_play import Comparison, InPlay, comparisons_in, is_ground
from rsvm_sym.prove.analysis.index_facts import (
    along_the_goals_vectors,
    at_the_goals_indices,
    reordered_sums,
    triangle_inequalities,
)
from rsvm_sym.prove.analysis.inner_products import BELOW_THE_LARGEST, supporting_planes
from rsvm_sym.prove.analysis.shares import summed_axes
from rsvm_sym.prove.analysis.termwise import Termwise, outright
from rsvm_sym.prove.tactics.atom_facts import bound_at, bounding_facts
from rsvm_sym.prove.tactics.contractions import Contractions
from rsvm_sym.prove.tactics.inequalities import surplus
from rsvm_sym.prove.tactics.logic import NO_SIGNS, Stuck, parts
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import (
    atom_term,
    body_term,
    polynomial_term,
    product_term,
    slot_term,
)

MAX_CONTRACTIONS, MAX_KNOWN, MAX_QUESTIONS_A_REST, MAX_PAIRS = 24, 32, 14, 2


class Combining(Termwise):
    def fitted(self, goal: Term) -> Theorem | None:
        if goal.op not in ("le", "lt", "eq"):
            return None
        context, side = self._context, self._normal(surplus(goal))
        lemmas = self._consequences(goal)
        facts = [*context.facts, *lemmas]
        is_at_an_index = 0 < len(lemmas) <= MAX_KNOWN // 2 and any(s.is_index for s in side.slots)
        if is_at_an_index and (found := outright(context, goal, facts)):
            return found
        known, premises = self._sorted(facts)
        if any(s.is_index for s in side.slots) and (found := self._by_two_facts(goal, known)):
            return found
        at, miss = self._at_any_index(goal)
        if at:
            small = total(at, miss**2) <= 0
            found = self.fitted(small)
            return found and outright(context, goal, [found, *self._squares(goal)])
        halves = []
        for half in (side, side.scaled(-1))[: 1 + (goal.op == "eq")]:
            forms = [half, *self._other_forms(half)]
            forms = forms if is_of_sums(half) else [*forms[1:], half]
            shown = (self._at_least_zero(form, known, premises) for form in forms)
            if not known or (found := next(filter(None, shown), None)) is None:
                return None
            halves.append(found)
        return outright(context, goal, halves) or outright(context, goal, [*halves, *context.facts])

    def _by_two_facts(self, goal: Term, known: Sequence[Comparison]) -> Theorem | None:
        """Two inequalities may add up to a sum that is at most 0, and has no negative term."""
        context, bounds = self._context, [each for each in known if not each.is_equation]
        pairs = [
            (a, b)
            for a, b in itertools.combinations(bounds, 2)
            if len(summed_axes(a.value + b.value))
            and len((a.value + b.value).terms) < max(len(a.value.terms), len(b.value.terms))
        ]
        pairs.sort(key=lambda pair: len((pair[0].value + pair[1].value).terms))
        for a, b in pairs[:MAX_PAIRS]:
            both = outright(
                context, polynomial_term(a.value + b.value) >= 0, [a.theorem, b.theorem]
            )
            play = InPlay(context.only([both] if both else []), goal, self._indices)
            if (zeros := list(self._squeezed(play))) and (
                found := outright(context, goal, [*zeros, *self._stated])
            ):
                return found
        return None

    def _consequences(self, goal: Term) -> list[Theorem]:
        """What the facts about each index, and about each point, say of the sums in play."""
        context = self._context
        lemmas = at_the_goals_indices(context, goal, context.facts)
        play = self._play(goal)
        lemmas += [*supporting_planes(play), *triangle_inequalities(play)]
        lemmas += along_the_goals_vectors(play)
        formulas = [goal, *(fact.conclusion for fact in (*context.facts, *lemmas))]
        lemmas += Contractions(context, context.facts, limit=MAX_CONTRACTIONS).about(formulas)
        play = InPlay(context.only([*context.facts, *lemmas]), goal, self._indices)
        for atom in filter(is_ground, self._normal(surplus(goal)).atoms):
            if atom.kind in ("log", "exp") and atom.height:
                for rule in bounding_facts(atom):
                    with suppress(Stuck):
                        lemmas += parts(context.apply(rule) if atom.kind == "log" else rule)
        for fact in context.facts:
            if squared := self._without_roots(fact.conclusion):
                with suppress(Stuck):
                    lemmas.append(context.deduce(squared, [fact], QUICK_EFFORT))
        kinks = self._below_maxima(self._normal(surplus(goal)))
        return [*lemmas, *kinks, *reordered_sums(play)]

    def _sorted(self, facts: Sequence[Theorem]) -> tuple[list[Comparison], list[Theorem]]:
        """The comparisons of sums, and the facts that a proof term by term can use."""
        known, premises = dict[Polynomial, Comparison](), []
        for fact in itertools.chain(*map(parts, facts)):
            found = list(comparisons_in(self._context, [fact]))
            if len(found) == 1 and not found[0].indices and is_of_sums(found[0].value):
                is_a_kink = any(self._kinks(found[0].value))
                if found[0].is_equation or is_a_kink or not found[0].value.known.is_nonneg:
                    known.setdefault(found[0].value, found[0])
                premises += [fact] * _compares_a_sum_with_a_number(fact.conclusion)
            elif not any(each.is_equation and is_of_sums(each.value) for each in found):
                premises.append(fact)
        return list(known.values())[:MAX_KNOWN], premises

    def _at_least_zero(
        self, side: Polynomial, known: Sequence[Comparison], premises: Sequence[Theorem]
    ) -> Theorem | None:
        context, goal = self._context, polynomial_term(side) >= 0
        forms = [self._normal(premise.conclusion) for premise in premises]
        formulas = list(dict.fromkeys(p for form in forms for p in conjuncts(form)))
        # Few instances meet an equation. A bound on a length serves better as one on its square.
        lengths = [
            f for f, p in zip(forms, premises, strict=True) if self._without_roots(p.conclusion)
        ]
        loose = [
            f for f in formulas if f not in lengths and all(a.kind != "zero" for a in f.walk())
        ]
        plain = [
            premise
            for form, premise in zip(forms, premises, strict=True)
            if form in lengths or all(a.kind != "zero" for a in form.walk())
        ]
        for assumed in (loose, formulas)[: 1 + (loose != formulas)]:
            context.session.spend()
            for multiples in fitted_multiples(
                self._algebra, side, known, [*self._absorbed, *assumed]
            ):
                rest = side - sum((each.value for each in multiples), NOTHING)
                if (shown := self._rest(rest, plain if assumed is loose else premises)) is not None:
                    used = [shown, *(each.fact.theorem for each in multiples)]
                    return outright(context, goal, used) or outright(
                        context, goal, [*used, *premises]
                    )
        return None

    def _rest(self, rest: Polynomial, premises: Sequence[Theorem]) -> Theorem | None:
        if (rest, len(premises)) not in self._rests:
            self._rests.add((rest, len(premises)))
            with suppress(Stuck), self._context.session.at_most(MAX_QUESTIONS_A_REST):
                return self._briefly(self._context.only(premises), polynomial_term(rest) >= 0)
        return None

    def _pieces(self, atom: Indeterminate) -> list[Polynomial]:
        return [atom.args[0], atom.args[0].scaled(-1)] if atom.kind == "abs" else list(atom.args)

    def _kinks(self, side: Polynomial) -> Iterator[tuple[Indeterminate, Product]]:
        for atom in side.atoms:
            if atom.kind in ("abs", "max", "largest") and any(
                a.kind in ("sum", "log", "exp") for arg in atom.args for a in arg.walk()
            ):
                yield atom, factor_of(self._algebra, side, atom)

    def _below_maxima(self, side: Polynomial) -> Iterator[Theorem]:
        for atom, _ in self._kinks(side):
            places = (s for s in side.slots if atom.bound and s.type == atom.bound[0].type)
            for slot in sorted(places, key=repr):
                with suppress(Stuck):
                    if rule := bound_at(atom, (slot_term(slot),), NO_SIGNS):
                        yield self._context.because(BELOW_THE_LARGEST, self._context.apply(rule))
            for piece in self._pieces(atom) if atom.kind != "largest" else ():
                yield self._context.deduce(
                    polynomial_term(piece) <= atom_term(atom), (), QUICK_EFFORT
                )

    def _branches(self, side: Polynomial) -> list[tuple[list[Term], Term]]:
        """A maximum of sums is at most a bound if each of them is."""
        for atom, factor in self._kinks(side):
            if factor.coefficient and (MINUS * factor).known.is_nonneg:
                rest = polynomial_term(side) - product_term(factor) * atom_term(atom)
                if atom.kind != "largest":
                    return [
                        ([], rest + product_term(factor) * polynomial_term(p) >= 0)
                        for p in self._pieces(atom)
                    ]
                index = self._context.session.fresh("i", atom.bound[0].type)
                return [([index], rest + product_term(factor) * body_term(atom)(index) >= 0)]
        return []


def _compares_a_sum_with_a_number(formula: Term) -> bool:
    return sorted(side.op for side in formula.args) == ["number", "sum"]
