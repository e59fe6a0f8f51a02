"""Facts under hypotheses, and proving further ones from them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

from rsvm_sym.kernel.algebra import conjuncts
from rsvm_sym.kernel.normal_form import Normaliser, normaliser_under
from rsvm_sym.kernel.terms import (
    IndexType,
    Term,
    eq,
    forall,
    function,
    make,
    total,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.case_splits import by_logic, certified, facts_about_atoms
from rsvm_sym.prove.tactics.entailment import Entailment, is_over_indices, is_unrolled
from rsvm_sym.prove.tactics.labels import class_label
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    conjoined,
    detach,
    discharge,
    folding,
    generalise,
    parts,
    specialise,
)
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import FULL_EFFORT, QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import formula_term

Tactic = Callable[["Context", Term], Theorem]


class Context:
    """`facts` may be used by `deduce`. The normal form also knows the `signed` ones."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.facts: list[Theorem] = []
        self.signed: list[Theorem] = []
        # That something exists, and the names under which it is assumed.
        self._chosen: list[tuple[Theorem, list[Term]]] = []
        self._unsigned: dict[Term, int] = {}
        self._is_termwise = False
        self.has_fallbacks = True
        # A slow tactic for a goal and its facts, which only a search at full effort reaches.
        self.last_resort: Callable[..., Theorem] | None = None

    def branch(self) -> Self:
        """A copy, whose further facts stay its own."""
        twin = copy.copy(self)
        vars(twin).update(
            {k: copy.copy(v) for k, v in vars(self).items() if type(v) in (list, dict)}
        )
        return twin

    def only(self, facts: Iterable[Theorem]) -> Self:
        """A copy with these facts in place of its own."""
        twin = self.branch()
        twin.facts = list(facts)
        return twin

    def add(self, theorem: Theorem) -> Theorem:
        if theorem not in self.facts:
            self.facts.append(theorem)
        return theorem

    def learn(self, *theorems: Theorem) -> None:
        """Tell the normal form of signs, values and symmetries."""
        if theorems:
            self.signed.append(theorems[0] if len(theorems) == 1 else conjoined(*theorems))

    def suppose(self, formula: Term) -> Theorem:
        return self.add(assume(formula))

    @property
    def normaliser(self) -> Normaliser:
        return normaliser_under(self.session.chained(self.signed).conclusion)

    def signs_for(self, terms: Iterable[Term]) -> Theorem:
        """What the normal form knows, less what rests on a choice that the terms do not mention."""
        unused = {name for _, names in self._chosen for name in names}.difference(
            *(t.free for t in terms)
        )
        idle = {name for _, names in self._chosen if unused.issuperset(names) for name in names}
        return self.session.chained([s for s in self.signed if idle.isdisjoint(s.conclusion.free)])

    def by_algebra(self, goal: Term, *premises: Theorem) -> Theorem:
        """The goal, from the normal forms of the premises and plain logic."""
        if len(premises) == 1 and premises[0].conclusion is goal:
            return premises[0]
        signs = self.signs_for([goal, *(premise.conclusion for premise in premises)])
        return by_logic(signs, premises, goal)

    def is_evident(self, formula: Term) -> bool:
        return self.normaliser.polynomial(formula).constant == 1

    def apply(self, rule: Theorem, *premises: Theorem) -> Theorem:
        """The conclusion of an implication whose premise follows by algebra, or by `deduce`."""
        try:
            return detach(rule, self.by_algebra(rule.conclusion.args[0], *premises))
        except Stuck:
            return detach(rule, self.deduce(rule.conclusion.args[0], [*premises, *self.facts]))

    def obtain(
        self, existence: Theorem, names: Sequence[Term] | None = None
    ) -> tuple[list[Term], Theorem]:
        """Names for what exists, and what holds of them. `closed` takes that back."""
        if existence.conclusion.op != "exists" or names == []:
            return [], existence
        binder = existence.conclusion.args[0]
        listed = self.session.fresh_for(binder) if names is None else list(names)
        self._chosen.append((existence, listed))
        return listed, assume(binder(*listed))

    def closed(self, theorem: Theorem, outer: Context | None = None) -> Theorem:
        """The theorem without what was chosen since this context branched from `outer`."""
        return _without_choices(theorem, self._chosen[len(outer._chosen) if outer else 0 :])

    def exhibit(self, goal: Term, values: Sequence[Term], tactic: Tactic) -> Theorem:
        """An existential goal, at these values. With no values, the goal is not quantified."""
        if not values:
            return tactic(self, goal)
        binder = goal.args[0]
        names = self.session.fresh_for(binder)
        never = forall(names, ~binder(*names))
        denial = discharge(specialise(assume(never), values), never)
        return self.by_algebra(goal, denial, tactic(self, binder(*values)))

    def folded(self, call: Term, tactic: Tactic) -> Theorem:
        """A defined predicate, by a tactic for its definition."""
        rule = folding(call)
        return detach(rule, tactic(self, rule.conclusion.args[0]))

    def for_any(self, goal: Term, proof: Callable[[Context, list[Term], Term], Theorem]) -> Theorem:
        """A universal goal, from a proof of its body at new variables."""
        inner, names = self.branch(), self.session.fresh_for(goal.args[0])
        body = proof(inner, names, goal.args[0](*names))
        return generalise(inner.closed(body, self), names, goal)

    def supposing(self, goal: Term, proof: Callable[[Context, Theorem, Term], Theorem]) -> Theorem:
        """An implication, from a proof of its conclusion under its premise."""
        inner, (premise, conclusion) = self.branch(), goal.args
        return discharge(
            inner.closed(proof(inner, inner.suppose(premise), conclusion), self), premise
        )

    def rewritten(self, theorem: Theorem, name: Term, equation: Theorem) -> Theorem:
        """The theorem with a variable replaced, by an equation whose left side is its entry."""
        return detach(Theorem("rewrite", (equation,), (name, theorem.conclusion)), theorem)

    def equal_under(self, outer: Callable[[Term], Term], equation: Theorem) -> Theorem:
        """outer(a) = outer(b), from a = b or from the equality of their entries."""
        binder, body = (f := equation.conclusion).args[0], f
        indices = self.session.fresh_for(binder) if f.op == "forall" else []
        left = function(indices, (binder(*indices) if indices else body).args[0])
        hole = self.session.fresh("hole", left.type)
        rule = Theorem("rewrite", (equation,), (hole, eq(outer(left), outer(hole))))
        return detach(rule, self.by_algebra(rule.conclusion.args[0]))

    def deduce(
        self, goal: Term, using: Sequence[Theorem] | None = None, effort: int = FULL_EFFORT
    ) -> Theorem:
        """The goal from the facts `using`; by default, from all."""
        facts, normal = self.facts if using is None else using, self.normaliser.polynomial
        wanted = conjuncts(normal(goal))
        stated = {
            p: fact
            for fact in reversed(facts if wanted else ())
            for p in conjuncts(normal(fact.conclusion))
        }
        if all(piece in stated for piece in wanted):
            used = list(dict.fromkeys(stated[piece] for piece in wanted))
            theorem = self.by_algebra(goal, *used)
            self.session.decisions.setdefault(theorem, (used, ""))
            return theorem
        if goal.op == "and":
            return conjoined(*(self.deduce(piece, facts, effort) for piece in goal.args))
        if goal.op == "forall" and not is_unrolled(goal):
            return self.for_any(goal, lambda inner, _, body: inner.deduce(body, facts, effort))
        if len(wanted) > 1 or (goal.op == "forall" and formula_term(wanted[0]) is not goal):
            return self.by_algebra(
                goal, *(self.deduce(formula_term(p), facts, effort) for p in wanted)
            )
        if (label := class_label(goal, self.normaliser)) is not None:
            with suppress(Stuck):
                return self._by_values(goal, *label, facts, effort)
        if self.last_resort and effort == FULL_EFFORT:
            return self.last_resort(self, goal, facts)
        try:
            return self.by_smt(goal, facts, effort)
        except Stuck:
            for fallback in (
                self.session.fallbacks if self.has_fallbacks and normal(goal).atom else ()
            ):
                with suppress(Stuck):
                    return fallback(self, goal, facts, effort)
            raise

    def because(self, reason: str, theorem: Theorem) -> Theorem:
        """The theorem, with the words that a printed proof gives for it."""
        self.session.reasons.setdefault(theorem, reason)
        return theorem

    def _by_values(
        self, goal: Term, entry: Term, values: Sequence[Any], facts: Sequence[Theorem], effort: int
    ) -> Theorem:
        cases = []
        for value in values:
            inner = self.branch()
            inner.learn(assume(eq(entry, value)))
            cases.append(discharge(inner.deduce(goal, facts, effort), eq(entry, value)))
        options = self.by_smt(
            make("or", *(eq(entry, value) for value in values)), self.signed, QUICK_EFFORT
        )
        return self.by_algebra(goal, options, *cases)

    def by_class(self, fact: Theorem) -> list[Theorem]:
        """What a fact about every sample says of the samples of each class."""
        if not is_over_indices(fact.conclusion):
            return []
        indices, found = self.session.fresh_for(fact.conclusion.args[0]), []
        each = specialise(fact, indices)
        entry, values = class_label(each.conclusion, self.normaliser) or (fact.conclusion, [])
        for value in values:
            inner = self.branch()
            inner.learn(assume(eq(entry, value)))
            simpler = formula_term(inner.normaliser.polynomial(each.conclusion))
            found.append(
                generalise(discharge(inner.by_algebra(simpler, each), eq(entry, value)), indices)
            )
        return found

    def by_smt(self, goal: Term, facts: Sequence[Theorem], effort: int) -> Theorem:
        session = self.session
        whole = session.chained(self.signed)
        vanishes = None if self._is_termwise else partial(self._vanishes, facts)
        failures = session.failures.setdefault((goal, whole), [])
        stated = {fact.conclusion for fact in facts}
        for earlier, spent, model in failures:
            if stated <= earlier and effort <= spent:
                raise Stuck("z3 finds no proof", model)
        problem = Entailment(session.encoding(whole), whole, facts, self.signed, goal, vanishes)
        decision = problem.decide(session.smt, effort)
        if decision.core is None:
            spent = FULL_EFFORT if decision.is_in_vain else effort
            failures += [(stated, spent, decision.model)] * bool(vanishes)
            raise Stuck("z3 finds no proof", decision.model)
        proofs = dict.fromkeys(premise.proof for premise in decision.core if premise.proof)
        premises = [proof() for proof in proofs]
        evident = [premise.evident for premise in decision.core if premise.evident]
        formulas = [goal, *(premise.conclusion for premise in premises)]
        signs = self.signs_for([*formulas, *evident])
        premises += facts_about_atoms(signs, [*formulas, *(eq(term, 1) for term in evident)])
        proof = partial(certified, session.smt, signs, premises, evident, goal)
        step = session.on_credit("z3", goal, [signs, *premises], proof)
        session.decisions[step] = [p.origin for p in decision.core if p.origin], decision.script
        return _without_choices(
            step, [(existence, [index]) for existence, index in decision.witnesses]
        )

    def _vanishes(self, facts: Sequence[Theorem], implication: Term) -> Theorem:
        """That a sum is 0 if a norm is, since each of its terms is."""

        def is_zero(inner: Context, _: Theorem, whole: Term) -> Theorem:
            indices, term = list[Term](), whole.args[1]
            while term.op == "sum":
                indices += inner.session.fresh_for(term.args[0])
                term = term.args[0](indices[-1])
            each = generalise(inner.deduce(eq(term, 0)), indices)
            return inner.by_algebra(
                whole, inner.equal_under(lambda terms: total(indices, terms(*indices)), each)
            )

        pieces = (piece for fact in facts for piece in parts(fact))
        plain = self.only(piece for piece in pieces if piece.conclusion.height == 0)
        plain._is_termwise = True
        return plain.supposing(implication, is_zero)

    def note_signs(self, *terms: Term) -> None:
        """Learn, where it follows, that each divisor is not 0 and each radicand not negative."""
        for options in needed_signs(terms):
            any(map(self._has_learnt, options))

    def _has_learnt(self, sign: Term) -> bool:
        known = self.normaliser.product(
            sign.args[0].args[0] if sign.op == "not" else sign.args[1]
        ).known
        if {"not": known.is_nonzero, "le": known.is_nonneg, "lt": known.is_positive}[sign.op]:
            return True
        formula = over_loose_indices(sign)
        if formula is None or self._unsigned.get(formula) == len(self.facts):
            return False
        self._unsigned[formula] = len(self.facts)
        with suppress(Stuck):
            self.learn(self.add(self.deduce(formula, effort=QUICK_EFFORT)))
            self._unsigned[formula] = len(self.facts)
            return True
        return False


def needed_signs(terms: Iterable[Term]) -> Iterator[list[Term]]:
    """For each divisor, radicand and logarithm, innermost first: its signs, the strongest first."""
    parts = {p: None for term in terms for p in term.walk() if p.op in ("power", "raise", "log")}
    for part in sorted(parts, key=lambda part: part.depth):
        base, exponent = part.args[0], part.args[-1]
        if part.op == "power":
            yield from [[base > 0, ~eq(base, 0)]] if part.label < 0 else ()
        elif part.op == "raise" and exponent.op == "number":
            yield [base >= 0 if exponent.label > 0 else base > 0]
        else:
            yield [base > 0, base >= 0]


def over_loose_indices(formula: Term) -> Term | None:
    """A formula about a part of a term, for all the indices bound around that part."""
    loose = [part for part in formula.walk() if part.op == "bound" and part in formula.free]
    return forall(loose, formula) if all(isinstance(v.type, IndexType) for v in loose) else None


def _without_choices(theorem: Theorem, chosen: Sequence[tuple[Theorem, list[Term]]]) -> Theorem:
    for existence, names in reversed(chosen):
        if existence.conclusion.args[0](*names) in theorem.hypotheses:
            theorem = Theorem("choose", (existence, theorem), tuple(names))
    return theorem


def deducing(context: Context, goal: Term) -> Theorem:
    return context.deduce(goal)
