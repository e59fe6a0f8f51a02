"""Goals that are a weighted sum of what is known, plus a rest that holds for all values."""

from __future__ import annotations

import itertools
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

from rsvm_sym.kernel.algebra import conjuncts
from rsvm_sym.kernel.polynomials import NOTHING, Polynomial
from rsvm_sym.kernel.terms import Term, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.analysis.fitted_weights import fitted_multiples, is_of_sums
from rsvm_sym.prove.analysis.in_play import Comparison, InPlay, comparisons_in, is_ground
from rsvm_sym.prove.analysis.index_facts import (
    along_the_goals_vectors,
    at_the_goals_indices,
    reordered_sums,
    triangle_inequalities,
)
from rsvm_sym.prove.analysis.inner_products import supporting_planes
from rsvm_sym.prove.analysis.termwise import Termwise, outright
from rsvm_sym.prove.tactics.atom_facts import bounding_facts
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.contractions import Contractions
from rsvm_sym.prove.tactics.inequalities import surplus
from rsvm_sym.prove.tactics.logic import Stuck, parts
from rsvm_sym.prove.tactics.spelling import polynomial_term

MAX_CONTRACTIONS, MAX_KNOWN, MAX_QUESTIONS_A_REST = 24, 32, 14


class Combining(Termwise):
    @abstractmethod
    def _briefly(self, context: Context, goal: Term) -> Theorem: ...

    def fitted(self, goal: Term) -> Theorem | None:
        if goal.op not in ("le", "lt", "eq"):
            return None
        context, side = self._context, self._normal(surplus(goal))
        lemmas = self._consequences(goal)
        facts = [*context.facts, *lemmas]
        is_at_an_index = lemmas and any(slot.is_index for slot in side.slots)
        if is_at_an_index and (found := outright(context, goal, facts)):
            return found
        at, miss = self._at_any_index(goal)
        if at:
            small = total(at, miss**2) <= 0
            found = self.fitted(small)
            return found and outright(context, goal, [found, *self._squares(goal)])
        known, premises = self._sorted(facts)
        halves = []
        for half in (side, side.scaled(-1))[: 1 + (goal.op == "eq")]:
            forms = [half, *self._other_forms(half)]
            forms = forms if is_of_sums(half) else [*forms[1:], half]
            shown = (self._at_least_zero(form, known, premises) for form in forms)
            if not known or (found := next(filter(None, shown), None)) is None:
                return None
            halves.append(found)
        return outright(context, goal, halves) or outright(context, goal, [*halves, *context.facts])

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
        return [*lemmas, *reordered_sums(play)]

    def _sorted(self, facts: Sequence[Theorem]) -> tuple[list[Comparison], list[Theorem]]:
        """The comparisons of sums, and the facts that a proof term by term can use."""
        known, premises = dict[Polynomial, Comparison](), []
        for fact in itertools.chain(*map(parts, facts)):
            found = list(comparisons_in(self._context, [fact]))
            if len(found) == 1 and not found[0].indices and is_of_sums(found[0].value):
                if not found[0].value.known.is_nonneg or found[0].is_equation:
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
        # Few instances meet an equation, and those are not typical.
        loose = [form for form in formulas if all(atom.kind != "zero" for atom in form.walk())]
        for assumed in (loose, formulas)[: 1 + (loose != formulas)]:
            context.session.spend()
            for multiples in fitted_multiples(self._algebra, side, known, assumed):
                rest = side - sum((each.value for each in multiples), NOTHING)
                if (shown := self._rest(rest, premises)) is not None:
                    used = [shown, *(each.fact.theorem for each in multiples)]
                    return outright(context, goal, used) or outright(
                        context, goal, [*used, *premises]
                    )
        return None

    def _rest(self, rest: Polynomial, premises: Sequence[Theorem]) -> Theorem | None:
        if (rest, True) not in self._tried:
            self._tried.add((rest, True))
            with suppress(Stuck), self._context.session.at_most(MAX_QUESTIONS_A_REST):
                return self._briefly(self._context.only(premises), polynomial_term(rest) >= 0)
        return None


def _compares_a_sum_with_a_number(formula: Term) -> bool:
    return sorted(side.op for side in formula.args) == ["number", "sum"]
