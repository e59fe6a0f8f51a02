"""Deciding one scalar goal with z3.

Quantified facts are instantiated at the few indices in play. Most of this file chooses which
instances to send; leaving one out can only make a proof fail.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from rsvm_sym.kernel.algebra import conjuncts, unrolled
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import NOTHING, Indeterminate, Polynomial, Slot
from rsvm_sym.kernel.terms import IndexType, Term, eq, implies, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics import atom_facts
from rsvm_sym.prove.tactics.case_splits import evident_sign
from rsvm_sym.prove.tactics.encoding import Encoding, SmtTerm, call
from rsvm_sym.prove.tactics.logic import assume, part, specialise
from rsvm_sym.prove.tactics.smt import GLANCE, Smt, Stalled
from rsvm_sym.prove.tactics.spelling import atom_term, slot_term
from rsvm_sym.smt.client import SmtAnswer

MAX_INSTANCES = 400
MAX_WITNESSES = 6


@dataclass(frozen=True, eq=False)
class Premise:
    """An assertion for z3. `proof` gives its theorem, unless it is the sign of an `evident` term.

    `origin` is the fact of which it is an instance.
    """

    assertion: SmtTerm
    leaves: frozenset[Indeterminate]
    proof: Callable[[], Theorem] | None = None
    origin: Theorem | None = None
    evident: Term | None = None


@dataclass(frozen=True)
class Decision:
    """If there is a `core`, it entails the goal, as the `script` shows.

    Each of `witnesses` is a theorem that some index exists, and the name under which the core
    assumes one. If it `is_in_vain`, all the premises have a model in which the goal fails.
    """

    core: list[Premise] | None = None
    script: str = ""
    witnesses: tuple[tuple[Theorem, Term], ...] = ()
    model: dict[Term, Fraction] | None = None
    is_in_vain: bool = False


def is_over_indices(formula: Term) -> bool:
    return formula.op == "forall" and all(
        isinstance(v.type, IndexType) for v in formula.args[0].label
    )


def is_unrolled(formula: Term) -> bool:
    return formula.op == "forall" and any(unrolled(slot_of(v)) for v in formula.args[0].label)


class Entailment:
    """Whether the facts entail the goal. `signed` are facts that the normal form has absorbed.

    `vanishes` proves, on demand, that a sum is 0 if the norm of one of its factors is.
    """

    def __init__(
        self,
        encoding: Encoding,
        signs: Theorem,
        facts: Sequence[Theorem],
        signed: Sequence[Theorem],
        goal: Term,
        vanishes: Callable[[Term], Theorem] | None,
    ) -> None:
        self._vanishes = vanishes
        self._encoding, self._signs, self._facts, self._signed = encoding, signs, facts, signed
        self._normal, self._algebra = encoding.normaliser.polynomial, encoding.normaliser.algebra
        self._goal = self._normal(goal)
        self._witnesses: list[tuple[Theorem, Term]] = []

    def decide(self, smt: Smt, effort: int) -> Decision:
        encoding = self._encoding
        denial = call("not", encoding.formula(self._goal))
        tried, last, answer = set[frozenset[SmtTerm]](), SmtAnswer(), SmtAnswer()

        def ask(chosen: Sequence[Premise], effort: int, values: bool = False) -> SmtAnswer:
            assertions = [premise.assertion for premise in chosen]
            return smt.ask(encoding, [denial], assertions, effort, values=values)

        for with_witnesses in (False, True):
            pool = self._pool(with_witnesses)
            widening = _widening(pool, encoding.leaves(denial), whole=self._goal == NOTHING)
            choices = {frozenset(p.assertion for p in chosen): chosen for chosen in widening}
            new = [chosen for key, chosen in choices.items() if key not in tried]
            tried |= choices.keys()
            for number, chosen in enumerate(new):
                # Most goals do not follow, and one model of all the premises shows that.
                if number == (not with_witnesses) and new[number + 1 :]:
                    with suppress(Stalled):
                        if (answer := ask(new[-1], GLANCE, True)).model is not None:
                            break
                answer = ask(chosen, effort, chosen is new[-1])
                if answer.core is not None:
                    core = [chosen[number] for number in answer.core]
                    script = encoding.script([*(p.assertion for p in core), denial])
                    return Decision(core, script, tuple(self._witnesses))
            last = answer if answer.model is not None else last
        return Decision(model=self._lead(last) or None, is_in_vain=answer is last)

    def _premises(
        self, formula: Term, proof: Callable[[], Theorem], origin: Theorem | None = None
    ) -> Iterator[Premise]:
        for piece in conjuncts(self._normal(formula)):
            assertion = self._encoding.formula(piece)
            yield Premise(assertion, self._encoding.leaves(assertion), proof, origin)

    def _stated(self, theorem: Theorem) -> Iterator[Premise]:
        return self._premises(theorem.conclusion, lambda: theorem)

    def _pool(self, with_witnesses: bool) -> list[Premise]:
        pieces = [
            piece for fact in self._facts for piece in conjuncts(self._normal(fact.conclusion))
        ]
        ground = [self._goal, *(p for p in pieces if p.atom is None or p.atom.kind != "forall")]
        slots = {
            slot for formula in (self._goal, *pieces) for slot in formula.slots if slot.is_index
        }
        pool: list[Premise] = []
        if with_witnesses:
            for binder in dict.fromkeys((*self._worth_a_witness(ground), *self._positive_sums())):
                pool += self._witnessed(binder)
            slots |= {slot_of(index) for _, index in self._witnesses}
            types = {b.type for p in pieces if p.atom for b in p.atom.bound if b.is_index}
            slots |= {slot_of(variable("#any", t)) for t in types - {s.type for s in slots}}
        ordered = sorted(slots, key=repr)
        for fact in self._facts:
            for formula, proof in _instances(fact.conclusion, partial(_itself, fact), ordered):
                pool += self._premises(formula, proof, fact)
        for fact in self._signed:
            for formula, _ in _instances(fact.conclusion, partial(_itself, fact), ordered):
                pool += self._evident(formula, fact)
        seen: set[Indeterminate] = set()
        leaves = [
            self._encoding.leaves(self._encoding.formula(self._goal)),
            *(p.leaves for p in pool),
        ]
        while new := sorted(frozenset().union(*leaves) - seen):
            seen.update(new)
            binders = (a for a in new if a.bound and a.bound[0].is_index)
            places = (
                (a, slot) for a in binders for slot in ordered if slot.type == a.bound[0].type
            )
            bounds = (atom_facts.bound_at(a, (slot_term(s),), self._signs) for a, s in places)
            added = [
                p
                for t in itertools.islice(filter(None, bounds), MAX_INSTANCES)
                for p in self._stated(t)
            ]
            leaves, pool = [p.leaves for p in added], pool + added
        related = itertools.chain(
            self._between_sums(sorted(seen)), atom_facts.powers_and_functions(sorted(seen))
        )
        pool += [p for t in itertools.islice(related, MAX_INSTANCES) for p in self._stated(t)]
        if with_witnesses and self._vanishes:
            for formula in itertools.islice(self._vanishing(sorted(seen)), MAX_INSTANCES):
                pool += self._premises(formula, partial(self._vanishes, formula))
        return pool

    def _evident(self, formula: Term, origin: Theorem) -> Iterator[Premise]:
        comparison = formula.args[0] if formula.op == "not" else formula
        if comparison.op in ("le", "lt", "eq") and formula.op != "eq":
            term = comparison.args[1] - comparison.args[0]
            if any(
                atom.kind == "group" for atom in self._encoding.normaliser.product(term).factors
            ):
                assertion = evident_sign(self._encoding, term)
                yield Premise(assertion, self._encoding.leaves(assertion), None, origin, term)

    def _worth_a_witness(self, ground: Sequence[Polynomial]) -> list[Indeterminate]:
        """The binders of the goal, then those of facts short enough to be about their signs."""
        found: dict[Indeterminate, None] = {}
        denial = self._algebra.negation(self._goal).atom
        is_a_search = denial is not None and denial.kind == "forall"
        for number, formula in enumerate(ground):
            leaves = sorted(self._encoding.leaves(self._encoding.formula(formula)))
            is_equation = formula.atom is not None and formula.atom.kind == "zero"
            # A search for a contradiction has no goal to say which sums matter.
            is_equation = is_equation and ground[0] != NOTHING
            # A sum that equals a number has a term of its sign, which may be the one sought.
            is_equation = is_equation and not is_a_search
            is_about_signs = number == 0 or (len(leaves) <= 2 and not is_equation)
            for atom in (atom for atom in leaves if atom.bound and atom.bound[0].is_index):
                if atom.kind in ("forall", "largest") or (
                    atom.kind in ("sum", "norm") and is_about_signs
                ):
                    found[atom] = None
        return sorted(found, key=lambda atom: atom.kind != "forall")[:MAX_WITNESSES]

    def _positive_sums(self) -> Iterator[Indeterminate]:
        """Those that the normal form knows to be above 0, if the goal is about all their terms."""
        goal = {atom.order[1] for atom in self._goal.walk()}
        if not any(atom.kind == "forall" for atom in self._goal.walk()):
            return
        for sign in (fact.conclusion for fact in self._signed if fact.conclusion.op == "lt"):
            for atom in self._normal(sign.args[1]).atoms:
                if atom.kind in ("sum", "norm") and goal >= {
                    a.order[1] for a in atom.args[0].atoms
                }:
                    yield atom

    def _witnessed(self, binder: Indeterminate) -> Iterator[Premise]:
        """What holds at an index that belongs to this binder alone, and at those of inner ones."""
        existence = atom_facts.witness_for(binder)
        if existence is None:
            return
        index = variable(f"#{binder.order[2][:8]}", binder.bound[0].type)
        self._witnesses.append((existence, index))
        premises = list(self._stated(assume(existence.conclusion.args[0](index))))
        yield from premises
        is_nested = len(binder.bound) > 1 or (
            binder.kind == "forall" and binder.args[0].atoms[0].kind == "forall"
        )
        for inner in sorted({a for p in premises for a in p.leaves}) if is_nested else ():
            if inner.kind == binder.kind and slot_of(index) in inner.slots:
                yield from self._witnessed(inner)

    def _between_sums(self, atoms: Sequence[Indeterminate]) -> Iterator[Theorem]:
        """Cauchy and Schwarz, for each sum of a product and two sums of one sign."""
        product_of_terms = self._encoding.product_of_terms
        sums = [a for a in atoms if a.kind == "sum" and len(a.bound) == a.height == 1]
        signed = [a for a in sums if a.args[0].known.is_nonneg]
        pairs = defaultdict(list)
        for u, v in itertools.combinations(signed, 2):
            if u.bound == v.bound:
                pairs[u.bound, product_of_terms(u, v)].append((u, v))
        for whole in sums if pairs else ():
            for pair in pairs[whole.bound, product_of_terms(whole, whole)]:
                if whole not in pair:
                    yield atom_facts.cauchy_schwarz(whole, *pair)

    def _vanishing(self, atoms: Sequence[Indeterminate]) -> Iterator[Term]:
        """A sum with the factor v_k is 0 if a norm of v is."""
        sums = [a for a in atoms if a.kind == "sum"]
        sizes = [a for a in atoms if a.kind == "norm" or (a in sums and a.args[0].known.is_nonneg)]
        for whole, size in itertools.product(sums, sizes):
            if size is whole or size.bound[1:] or size.args[0].terms[1:]:
                continue
            for slot in (slot for slot in whole.bound if slot.type == size.bound[0].type):
                body = self._algebra.instance(size, [slot])
                inside = {a.args[0].atom if a.kind == "abs" else a for a in body.atoms}
                if inside <= set(whole.args[0].atoms):
                    yield implies(eq(0, atom_term(size)), eq(0, atom_term(whole)))
                    break

    def _lead(self, answer: SmtAnswer) -> dict[Term, Fraction]:
        """For each array, the model's value of its first entry."""
        named = self._encoding.names.items()
        arrays = {n: e.atom.positions[0] for n, e in named if e.atom and e.atom.kind == "entry"}
        values = {n: v for n, v in (answer.model or {}).items() if isinstance(v, Fraction)}
        return {slot_term(arrays[n]): values[n] for n in reversed(arrays) if n in values}


def _itself(theorem: Theorem) -> Theorem:
    return theorem


def _instances(
    formula: Term, proof: Callable[[], Theorem], slots: Sequence[Slot]
) -> Iterator[tuple[Term, Callable[[], Theorem]]]:
    """The formula's parts at the slots. A proof is made only if z3 turns out to need it."""
    if formula.op == "and":
        for k, piece in enumerate(formula.args):
            yield from _instances(piece, partial(_then, part, proof, k), slots)
        return
    if not is_over_indices(formula) or is_unrolled(formula):
        yield formula, proof
    if is_over_indices(formula):
        types = formula.args[0].type.arguments
        choices = (
            [slot_term(s) for s in slots if s.type == kind]
            or [variable("#any", kind)] * (len(types) > 1)
            for kind in types
        )
        for at in itertools.islice(itertools.product(*choices), MAX_INSTANCES):
            yield from _instances(
                formula.args[0](*at), partial(_then, specialise, proof, at), slots
            )


def _then(rule: Callable[..., Theorem], proof: Callable[[], Theorem], parameter: object) -> Theorem:
    return rule(proof(), parameter)


def _widening(
    pool: Sequence[Premise], goal: frozenset[Indeterminate], whole: bool
) -> Iterator[list[Premise]]:
    """Ever larger choices of premises, starting with those only about the goal's leaves."""
    relevant = set(goal)
    for strangers in () if whole else (0, 1, 2, 4):
        near = [p for p in pool if p.leaves & relevant and len(p.leaves - relevant) <= strangers]
        relevant.update(*(premise.leaves for premise in near))
        yield [premise for premise in pool if premise.leaves <= relevant]
    yield list(pool[:MAX_INSTANCES])
