"""The search for a repair: list candidates, screen them, and test and prove the few left."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, product

import numpy as np

from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.check.findings import WrongDerivation
from rsvm_sym.check.repairs import derived, hypotheses, slips
from rsvm_sym.check.repairs.fitted import fitted_factor
from rsvm_sym.check.repairs.parts import (
    CLAIM,
    OBJECTIVE,
    Amendment,
    Parts,
    both,
    conclusions,
    premises,
)
from rsvm_sym.check.repairs.screen import Screen, is_an_equation, ready
from rsvm_sym.check.repairs.sites import Site, changed, groups, is_a_change
from rsvm_sym.check.trials.kinds import trial_of
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims.claim import Claim, Holds, Unique, symbols_of
from rsvm_sym.claims.statement import formulas_of
from rsvm_sym.claims.verdict import Repair
from rsvm_sym.deadline import check_time, seconds_left
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.conditions import Condition, Or, Relation, negation
from rsvm_sym.language.expression import ZERO, Constant
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program, UniqueOptimum
from rsvm_sym.language.symbols import sizes_in
from rsvm_sym.language.system import System
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import Point
from rsvm_sym.prove import search
from rsvm_sym.prove.differences import unmatched
from rsvm_sym.prove.differences.probes import UNEVALUABLE
from rsvm_sym.prove.tactics.logic import Stuck

# Whether a trial earns `tested`, briefly or in full, and the instance that refutes it, if any.
Test = Callable[[Trial, bool], tuple[bool, Instance | None]]

# How many candidates each list may give to the screen: fewer if each needs a problem solved.
_SCREENED, _SCREENED_BY_SOLVING, _FITTED = 400, 90, 16
# How many of each list get a trial of their own, and how many in all a trial, a test and a proof.
_TRIED_OF_A_LIST, _TRIED, _TESTED, _PROOFS = 8, 24, 4, 2
# A trial that needs local search counts as this many.
_LOCAL_SEARCH = 2
_SHARE_OF_A_PROOF = 0.8
# A changed formula may be ill-formed in ways that no stated one is. That must not cost the verdict.
_UNFIT = (*UNEVALUABLE, Stuck, WrongDerivation, AssertionError, AttributeError, LookupError)


def repair_of(claim: Claim, witness: Instance, failure: Point, test: Test) -> Repair | None:
    """A small change after which the claim is proved, or else tested. It may raise `OutOfTime`.

    The claim fails at the point `failure` of the `witness`.
    """
    with suppress(*_UNFIT), np.errstate(all="ignore"):
        claim = replace(claim, hints=())
        return _RepairSearch(claim, Screen(claim, witness, failure), test).repair()
    return None


def _cancellations(condition: Condition) -> int:
    """How many terms stand beside their negatives, in one sum or across a comparison."""
    sums = [part.args for part in condition.walk() if isinstance(part, Plus)]
    for part in (p for p in condition.walk() if isinstance(p, Relation) and not p.gradients):
        if not any(side.may_be_infinite for side in part.args):
            sums.append((*terms_of(part.left), *(-term for term in terms_of(part.right))))
    return sum(-term in terms for terms in sums for term in terms if not term.may_be_infinite)


def _merges_two_symbols(candidate: Amendment, claim: Claim) -> bool:
    """That leaves a special case of an inequality, and seldom the one that was meant."""
    is_poorer = len(symbols_of(candidate.claim)) < len(symbols_of(claim))
    return is_poorer and candidate.kind.startswith("wrong symbol") and not is_an_equation(claim)


def _is_trivial(candidate: Claim, claim: Claim) -> bool:
    """Whether it sets a thing against itself, compares bare numbers, or drops an optimum."""
    stated, written = both(candidate)
    if isinstance(written, Program):
        return [*map(likeness, stated.parts)] == [*map(likeness, written.parts)]
    if isinstance(candidate, Holds) and isinstance(claim, Holds):
        new, old = candidate.condition, claim.condition
        for part in new.walk():
            if isinstance(part, Relation) and not part.gradients:
                is_of_numbers = all(isinstance(side, Constant) for side in part.args)
                if is_of_numbers or likeness(part.left) == likeness(part.right):
                    return True
            elif isinstance(part, Or) and any(negation(c) in part.args for c in part.args):
                return True
        if _cancellations(new) > _cancellations(old):
            return True
        return not new.symbols or any(s.role == "optimal" for s in {*old.symbols} - {*new.symbols})
    return False


def _compares_two_terms(site: Site) -> bool:
    sides = site.parent.args if isinstance(site.parent, Relation) else ()
    return bool(sides) and not any(isinstance(side, Plus) for side in sides)


def _of_other_names(claim: Unique) -> Iterator[Amendment]:
    """Where an optimum is not unique, a part of it may be."""
    program = claim.program
    for name in distinct((*claim.names, *(v.name for v in program.variables))):
        if (name,) != claim.names:
            old, new = (UniqueOptimum.make((), (program, n)) for n in (claim.names, (name,)))
            yield Amendment(replace(claim, names=(name,)), "wrong variable", old, new, CLAIM)


class _RepairSearch:
    def __init__(self, claim: Claim, screen: Screen, test: Test) -> None:
        self._claim, self._test, self._screen = claim, test, screen
        own = {s for part in conclusions(claim).values() for s in part.symbols}
        symbols = [s for s in symbols_of(claim) if s.role == "data" or s in own]
        self._words = (*symbols, *sizes_in(*formulas_of(claim)))
        self._trials_left, self._tests_left, self._proofs_left = _TRIED, _TESTED, _PROOFS

    def _edits(
        self, parts: Parts, kinds: Sequence[slips.Slip], *, whole_sides: bool = False
    ) -> Iterator[Amendment]:
        sites = [g for g in groups(parts) if not whole_sides or _compares_two_terms(g[0])]
        for slip, group in product(kinds, sites):
            with suppress(*_UNFIT):
                for kind, new in slip(group[0], self._words):
                    if is_a_change(group, new):
                        with suppress(*_UNFIT):
                            yield changed(self._claim, group, kind, new)

    def _fitted(self, parts: Parts) -> Iterator[Amendment]:
        def is_scalable(site: Site) -> bool:
            return (site.is_term and site.node != ZERO) or site.node in scalars

        scalars = slips.scalars(self._words)
        chosen = [g for g in groups(parts) if is_scalable(g[0]) and (g[0].is_term or len(g) > 1)]
        for group in chosen[:_FITTED] if is_an_equation(ready(self._claim)) else ():
            with suppress(*_UNFIT):
                if (factor := fitted_factor(self._claim, group, scalars, self._screen)) is not None:
                    new = slips.scaled(group[0].node, factor)
                    yield changed(self._claim, group, "wrong factor", new)

    def _lists(self) -> Iterator[Iterable[Amendment]]:
        """The likeliest and smallest changes come first."""
        claim, parts, written = self._claim, conclusions(self._claim), both(self._claim)[1]
        yield hypotheses.like_a_twin(claim, self._words)
        yield self._edits(premises(claim), [slips.strictness])
        last: Iterable[Amendment] = derived.from_a_gradient(claim)
        if isinstance(written, Program):
            model = derived.Model(claim, ready(claim))
            right = model.right_places
            parts = {place: part for place, part in parts.items() if place not in right}
            yield model.without_a_constraint()
            # A bound that is too loose is to be changed, though a second one would do as well.
            if right and parts.keys() - {OBJECTIVE}:
                last = chain(model.with_a_constraint(), model.replacements())
            else:
                yield model.with_a_constraint()
                last = model.replacements()
        elif isinstance(written, System):
            parts = {name: parts[name] for name, _ in unmatched(*both(claim))[1]}
            yield derived.conditions(claim)
        else:
            yield self._edits(parts, [slips.strictness])
        if isinstance(claim, Holds) and not is_an_equation(claim):
            yield self._edits(parts, [slips.sign_or_half], whole_sides=True)
            # Many other changes mend an inequality, so all compete to be the sharpest.
            yield self._edits(parts, slips.LIKELY + slips.RARER)
        else:
            yield self._edits(parts, slips.LIKELY)
            yield self._fitted(parts)
            yield self._edits(parts, slips.RARER)
        yield last
        yield self._edits(premises(claim), slips.LIKELY + slips.RARER)
        yield hypotheses.usual(claim, self._words)
        if isinstance(claim, Unique):
            yield _of_other_names(claim)

    def _looseness(self, candidate: Amendment) -> float | None:
        check_time()
        with suppress(*_UNFIT):
            is_a_special_case = isinstance(self._claim, Holds) and _merges_two_symbols(
                candidate, self._claim
            )
            if not (is_a_special_case or _is_trivial(candidate.claim, self._claim)):
                return self._screen.looseness(candidate.claim)
        return None

    def _survivors(self, candidates: Iterable[Amendment]) -> Iterator[Amendment]:
        """Those that the screen lets through. Inequalities wait, and come sharpest first."""
        is_solved = isinstance(both(self._claim)[1], Program)
        loose = []
        with suppress(*_UNFIT):
            for candidate in islice(candidates, _SCREENED_BY_SOLVING if is_solved else _SCREENED):
                if (room := self._looseness(candidate)) == 0:
                    yield candidate
                elif room is not None:
                    is_poorer = len(symbols_of(candidate.claim)) < len(symbols_of(self._claim))
                    loose.append(((is_poorer, round(room, 2)), candidate))
        ordered = (candidate for _, candidate in sorted(loose, key=lambda pair: pair[0]))
        # The screen may have learnt an instance since.
        yield from (candidate for candidate in ordered if self._looseness(candidate) is not None)

    def repair(self) -> Repair | None:
        for candidates in self._lists():
            for candidate in islice(self._survivors(candidates), _TRIED_OF_A_LIST):
                with suppress(*_UNFIT):
                    if repair := self._graded(candidate):
                        return repair
                if min(self._trials_left, self._tests_left, self._proofs_left) <= 0:
                    return None
        return None

    def _graded(self, candidate: Amendment) -> Repair | None:
        claim, repair = ready(candidate.claim), partial(Repair, *candidate[1:])
        trial = trial_of(claim, False)
        self._trials_left -= _LOCAL_SEARCH if trial.is_local else 1
        if not self._screen.passes(candidate.claim, trial):
            return None
        self._tests_left -= 1
        is_tested, witness = (False, None) if trial.is_local else self._test(trial, False)
        if witness is not None:
            self._screen.remember(witness)
            return None
        self._proofs_left -= 1
        is_offered = is_tested and self._is_evidence(candidate.claim)
        # A proof that runs out of time must leave some for the report of a tested repair.
        deadline = time.monotonic() + seconds_left() * _SHARE_OF_A_PROOF
        if search.attempt(claim, deadline=deadline).verdict.status == "proved":
            return repair("proved")
        if is_tested and not is_offered:
            self._tests_left = 0  # The next candidate's tests would be worth no more.
        if is_offered:
            is_offered, witness = self._test(trial_of(claim, False), True)
            if witness is not None:
                self._screen.remember(witness)
        return repair("tested") if is_offered else None

    def _is_evidence(self, candidate: Claim) -> bool:
        """Tests say nothing for a repair unless they catch the claim itself.

        Any premise can shut out a rare failure by chance, so there a few plain draws must catch it.
        """
        if self._screen.fails_often or candidate.given != self._claim.given:
            return self._screen.fails_often
        return self._is_caught

    @cached_property
    def _is_caught(self) -> bool:
        return self._test(trial_of(ready(self._claim), False), True)[1] is not None
