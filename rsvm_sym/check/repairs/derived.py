"""Repairs that are read off what the toolkit derives: a gradient, a dual or a KKT system."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rsvm_sym.calculus.terms import factors_of, terms_of, unused_name
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.check.repairs.parts import (
    CLAIM,
    CONSTRAINTS,
    OBJECTIVE,
    Amendment,
    both,
    rewritten,
    with_parts,
)
from rsvm_sym.claims.claim import Claim, Holds, IsDual
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import dual
from rsvm_sym.errors import Error
from rsvm_sym.language.annotations import Provided
from rsvm_sym.language.arithmetic import add, multiply
from rsvm_sym.language.conditions import Condition, Relation, eq
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.expression import ZERO, Constant, Expression
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Sum, sum_over
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import System
from rsvm_sym.prove.differences import unmatched
from rsvm_sym.prove.differences.matching import Matching, matching, pairings
from rsvm_sym.prove.differences.probes import Probes
from rsvm_sym.prove.differences.terms import entry_form
from rsvm_sym.prove.forms import Translator


def _as_a_sum(term: Expression, like: Sum) -> Expression | None:
    """The body of a sum over the range of `like` that equals the term, if it is a product."""
    index, factors = like.bound_index, factors_of(term)
    for k, own in enumerate(factors):
        if isinstance(own, Sum) and own.bound_index.size == index.size:
            renaming = {own.bound_index: index}
            if index not in term.free_indices and own.where.subs(renaming) == like.where:
                return multiply(*factors[:k], own.body.subs(renaming), *factors[k + 1 :])
    return None


def _within_a_term(term: Expression, correct: Expression) -> tuple[Any, Any, Expression]:
    """The factors of the term that are wrong, what they should be, and the term with that."""
    inner = next((f for f in factors_of(term) if isinstance(f, Sum)), None)
    bodies = [_as_a_sum(e, inner) for e in (term, correct)] if inner is not None else [None]
    if inner is not None and bodies[0] is not None and bodies[1] is not None:
        old, new, body = _within_a_term(bodies[0], bodies[1])
        return old, new, inner.rebuild((body, *inner.args[1:]))
    left, kept, wrong = list(factors_of(correct)), [], []
    for factor in factors_of(term):
        key = likeness(simplified(factor))
        twin = next((f for f in left if likeness(simplified(f)) == key), None)
        if twin is None:
            wrong.append(factor)
        else:
            left.remove(twin)
            kept.append(factor)
    if not wrong or all(isinstance(factor, Constant) for factor in kept):
        return term, correct, correct
    return multiply(*wrong), multiply(*left), multiply(*kept, *left)


def _mended(written: Expression, correct: Expression) -> tuple[str, Any, Any, Expression]:
    """The kind of slip, the least that must go, what comes instead, and the new formula."""
    while isinstance(correct, Provided):
        correct = correct.body
    translator = Translator([written, correct])
    lost, kept, wrong = list(terms_of(correct)), [], []
    for term in terms_of(written):
        form = entry_form(translator, term, written)
        twin = next((t for t in lost if entry_form(translator, t, written) == form), None)
        if twin is None:
            wrong.append(term)
        else:
            lost.remove(twin)
            kept.append(term)
    if len(wrong) == len(lost) == 1:
        old, new, term = _within_a_term(wrong[0], lost[0])
        if old != wrong[0]:
            return "wrong factor", old, new, add(*kept, term)
    kind = "lost term" if not wrong else "wrong term" if kept else "wrong formula"
    return kind, add(*wrong) if wrong else None, add(*lost) if lost else None, add(*kept, *lost)


def from_a_gradient(claim: Claim) -> Iterator[Amendment]:
    """For an identity with one derived side."""
    identity = claim.condition if isinstance(claim, Holds) else None
    if isinstance(identity, Relation) and identity.sign == "==":
        written, correct = sorted(identity.args, key=lambda side: bool(side.gradients))
        if correct.gradients and not written.gradients and written != ZERO:
            kind, old, new, whole = _mended(written, correct)
            yield Amendment(with_parts(claim, {CLAIM: eq(correct, whole)}), kind, old, new, CLAIM)


class Model:
    """The dual or the counterpart that a written problem should be, as far as it is derived."""

    def __init__(self, claim: Claim, ready: Claim) -> None:
        self._claim, self._written = claim, both(claim)[1]
        self._derived: Program | None = None
        self._match: Matching | None = None
        stated = both(ready)[0] if not isinstance(claim, IsDual) else claim.primal
        with suppress(Error):
            is_dual = isinstance(claim, IsDual) or stated.sense != self._written.sense
            self._derived = dual(stated) if is_dual else counterpart(stated)
            written = counterpart(self._written)
            probes = Probes([*self._derived.parts, *written.parts], claim.given)
            self._match = matching(self._derived, written, probes)

    @property
    def right_places(self) -> set[str]:
        """Where the written problem agrees with the derived one."""
        if self._match is None:
            return set()
        places = {f"constraint {name}" for _, name in self._match.twins}
        return places | {OBJECTIVE} if self._match.has_equal_objectives else places

    def _lacking(self) -> Iterator[Condition]:
        """The derived constraints, in the written variables, that may have been lost."""
        twins = dict(self._match.twins) if self._match else {}
        for family in self._derived.constraints if self._derived else ():
            own = [s for s in family.relation.symbols if s.role == "variable"]
            options = (
                [self._match.renaming] if self._match else pairings(own, self._written.variables)
            )
            if family.name not in twins:
                yield from (family.relation.subs(renaming) for renaming in options)

    def _with(self, constraints: Sequence[Any], added: Condition | None = None) -> Claim:
        if added is not None:
            taken = {named.name for named in (*constraints, *self._written.symbols)}
            constraints = [*constraints, constraint(unused_name(taken, "added"), added)]
        written = replace(self._written, constraints=tuple(constraints), derivations=())
        return rewritten(self._claim, written)

    def with_a_constraint(self) -> Iterator[Amendment]:
        """A derived constraint, a sign or a total that the written problem may have lost."""
        written = self._written
        usual = [v >= 0 for v in written.variables if not v.declaration.symmetric]
        usual += [eq(sum_over(v), 1) for v in written.variables if len(v.shape) == 1]
        for added in dict.fromkeys((*self._lacking(), *usual)):
            claim = self._with(written.constraints, added)
            yield Amendment(claim, "lost constraint", None, added, CONSTRAINTS)

    def without_a_constraint(self) -> Iterator[Amendment]:
        for family in self._written.constraints:
            claim = self._with([c for c in self._written.constraints if c != family])
            yield Amendment(claim, "spurious constraint", family.relation, None, CONSTRAINTS)

    def replacements(self) -> Iterator[Amendment]:
        """A constraint, or part of the objective, exchanged for the derived one."""
        written, right = self._written, self.right_places
        for family in (c for c in written.constraints if f"constraint {c.name}" not in right):
            for new in self._lacking():
                claim = self._with([c for c in written.constraints if c != family], new)
                place = f"constraint {family.name}"
                yield Amendment(claim, "wrong constraint", family.relation, new, place)
        if self._derived and self._match and OBJECTIVE not in right:
            correct = self._derived.objective.subs(self._match.renaming)
            kind, old, new, whole = _mended(written.objective, correct)
            if kind != "wrong formula":
                claim = with_parts(self._claim, {OBJECTIVE: whole})
                yield Amendment(claim, kind, old, new, OBJECTIVE)


def conditions(claim: Claim) -> Iterator[Amendment]:
    """A system with one condition of the other system added, or with one of its own dropped."""
    stated, written = both(claim)
    lost, extra = unmatched(stated, written)

    def with_rows(rows: dict[str, Condition]) -> Claim:
        return rewritten(claim, System(tuple(rows.items()), written.subgradients))

    for name, condition in lost:
        more = with_rows({**written, unused_name(written, name): condition})
        yield Amendment(more, "lost condition", None, condition, "the system")
    for name, condition in (row for row in extra if written[row[0]] == row[1]):
        fewer = with_rows({key: c for key, c in written.items() if key != name})
        yield Amendment(fewer, "spurious condition", condition, None, "the system")
