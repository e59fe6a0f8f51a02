"""A few instances of a refuted claim, at which most wrong repairs fail at little cost."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.check.findings import Held, Violated
from rsvm_sym.check.given_signs import with_given_signs
from rsvm_sym.check.instances.random_instances import Recipe, draw
from rsvm_sym.check.leads.smt_models import examined, has_roots
from rsvm_sym.check.problems.optimal_value import Cost, as_objective, least_cost
from rsvm_sym.check.problems.tested_problem import tested_problem
from rsvm_sym.check.repairs.parts import both
from rsvm_sym.check.repairs.slips import STRICT
from rsvm_sym.check.trials.kinds import trial_of
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims.claim import Claim, EquivalentProblems, EquivalentSystems, Holds, SameValue
from rsvm_sym.claims.derived_dual import with_derived_dual
from rsvm_sym.deadline import check_time
from rsvm_sym.errors import SolverError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import Condition, ForAll, Or, Relation, eq, relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.program import Program, programs_in
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.balls import FLOATS
from rsvm_sym.numbers.elementary import lowered, needs
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import NO, YES, Point
from rsvm_sym.numbers.undecided import Inconclusive
from rsvm_sym.solve.optimal_set.other_optima import Depth

_CASES, _SOLVED_CASES, _LOCAL_CASES = 24, 12, 4
_DRAWS_PER_CASE = 4
# An inequality says little if its sides never come closer than this share of their terms.
_LOOSEST, _TIE = 0.6, 1e-9


def ready(claim: Claim) -> Claim:
    return with_derived_dual(with_given_signs(claim))


@dataclass
class DrawnCase:
    """An instance with its optima, whether the claim `fails` there, and the values found so far."""

    point: Point
    fails: bool
    values: dict[Program, Cost | None] = field(default_factory=dict)

    def value(self, program: Program) -> Cost | None:
        if program not in self.values:
            self.values[program] = None
            with suppress(Inconclusive, SolverError):
                cost = least_cost(tested_problem(program), self.point)
                self.values[program] = as_objective(program, cost)
        return self.values[program]


def _case(trial: Trial, instance: Instance | None) -> DrawnCase | None:
    check_time()
    if instance is None or has_roots(instance):
        return None
    found = trial.judge(instance, depth=Depth.ENDS)
    if isinstance(found, Violated):
        return DrawnCase(found.point, True)
    return DrawnCase(trial.last_point, False) if isinstance(found, Held) else None


def drawn_cases(trial: Trial) -> Iterator[DrawnCase]:
    """Mostly of generic numbers, and of sizes that differ."""
    space = trial.space
    count = _LOCAL_CASES if trial.is_local else _SOLVED_CASES if space.is_solved else _CASES
    recipes = (
        Recipe(tuple(2 + (5 * k + 7 * a + 7) % 11 for a in range(len(space.sizes))), style, k)
        for k in range(_DRAWS_PER_CASE * count if space.symbols or space.sizes else 1)
        for style in [(3, 3, 2, 3, 1)[k % 5]]
    )
    return islice(filter(None, (_case(trial, draw(space, r)) for r in recipes)), count)


def _comparison(condition: Condition) -> Relation | None:
    """What a condition asserts, past its quantifiers and premises."""
    while isinstance(condition, ForAll | Or):
        condition = condition.args[0 if isinstance(condition, ForAll) else -1]
    return condition if isinstance(condition, Relation) else None


class Screen:
    """`cases` has the failures first. `fails_often` says whether a plain draw was one."""

    def __init__(self, claim: Claim, witness: Instance, failure: Point) -> None:
        self._claim, self._ready = claim, ready(claim)
        self._witnesses = [witness]
        self._trial = trial_of(self._ready, False)
        self.cases = sorted(drawn_cases(self._trial), key=lambda case: not case.fails)
        self.fails_often = any(case.fails for case in self.cases)
        self.cases.insert(int(self.fails_often), DrawnCase(failure.in_floats(), True))

    def remember(self, witness: Instance) -> None:
        """Keep an instance that refutes a candidate."""
        if set(self._trial.space.symbols) <= set(witness.values):
            self._witnesses.append(witness)
            if case := _case(self._trial, witness):
                self.cases.insert(1, case)

    def looseness(self, candidate: Claim) -> float | None:
        """None if the candidate fails on a case. Else 0, or more for an inequality with room."""
        if candidate.given != self._claim.given:
            fits = self._excludes_the_failures(candidate)
        elif isinstance(candidate, Holds):
            return self._room(candidate.condition)
        elif isinstance(candidate, EquivalentSystems | EquivalentProblems):
            fits = self._agrees_at_the_failures(candidate)
        else:
            fits = both(candidate)[1] is None or self._has_the_values(ready(candidate))
        return 0.0 if fits else None

    def _excludes_the_failures(self, candidate: Claim) -> bool:
        new = [c for c in candidate.given if c not in self._claim.given and not programs_in(c)]
        conditions = [*needs(*new), *map(lowered, new)]
        failures = (case.point for case in self.cases if case.fails and new)
        return not any(point.decides(*conditions) == YES for point in failures)

    def _room(self, condition: Condition) -> float | None:
        assert isinstance(self._claim, Holds)
        stated, before, defined = lowered(condition), needs(self._claim.condition), needs(condition)
        points = []
        for case in self.cases:
            if case.point.decides(*defined) != YES:
                # A repair may not escape a failure by having no value there.
                if case.fails and case.point.decides(*before) == YES:
                    return None
            elif case.point.decides(stated) == NO:
                return None
            else:
                points.append(case.point)
        last = _comparison(stated)
        if last is None or last.sign in ("==", "!=") or last.gap.may_be_infinite or not points:
            return 0.0
        size = add(*(abs(term) for side in last.args for term in terms_of(side)))
        shares = [abs(p[last.gap / size].floats()).ravel() for p in points]
        shares = np.concatenate(shares)[np.isfinite(np.concatenate(shares))]
        if {*condition.symbols} < {*self._claim.condition.symbols} and not (shares > _TIE).any():
            return None  # With a symbol gone, the two sides are the same thing.
        return float(shares.mean()) if shares.size and shares.min() < _LOOSEST else None

    def _has_the_values(self, candidate: Claim) -> bool:
        assert isinstance(candidate, SameValue)
        programs = candidate.left, candidate.right
        known = problems_in(self._ready)
        # A local search for each candidate would take too long.
        if any(tested_problem(p).obstacle for p in programs if p not in known):
            return False
        is_borne_out = False
        for case in self.cases:
            left, right = (case.value(program) for program in programs)
            if left is not None and right is not None:
                if left.is_clearly_above(right) or right.is_clearly_above(left):
                    return False
                is_borne_out = True
        return is_borne_out

    def _agrees_at_the_failures(self, candidate: EquivalentSystems | EquivalentProblems) -> bool:
        sides: list[Any] = [candidate.left, candidate.right]
        equal = []
        if isinstance(candidate, EquivalentProblems):
            equal = [lowered(eq(*(p.objective for p in sides)))]
            sides = [p.parts[1:] for p in sides]
        elif any(system.subgradients for system in sides):
            return True
        else:
            sides = [list(system.values()) for system in sides]
        for point in (case.point for case in self.cases if case.fails):
            truths = {point.decides(*needs(*side), *map(lowered, side)) for side in sides}
            if truths == {YES, NO} or (truths == {YES} and point.decides(*equal) == NO):
                return False
        return True

    def gap(self, candidate: Claim, case: DrawnCase, unknown: Symbol, number: float) -> float:
        """By how much an identity or two values differ at a case, with a number for `unknown`."""
        point = case.point.updated({unknown: FLOATS.ball(number)})
        if isinstance(candidate, SameValue):
            moved = DrawnCase(point, case.fails)
            left, right = (
                (moved if unknown in p.data else case).value(p) for p in problems_in(candidate)
            )
            return math.nan if left is None or right is None else left.value - right.value
        assert isinstance(candidate, Holds) and isinstance(self._claim, Holds)
        old, new = (_difference(claim.condition) for claim in (self._claim, candidate))
        return float(np.vdot(np.sign(case.point[old].floats()), point[new].floats()))

    def passes(self, candidate: Claim, trial: Trial) -> bool:
        """Whether a candidate's own trial holds on its own draws, and at no witness fails.

        A new inequality among the premises must leave room, or it may only pin a symbol down.
        """
        space = trial.space
        for witness in (w for w in self._witnesses if set(space.symbols) <= set(w.values)):
            # A new premise shuts the witness out, and a failure may lie just inside.
            inside = witness if has_roots(witness) else space.pinned(witness)
            inside = inside if inside is witness or space.is_declared(inside) else witness
            if isinstance(examined(trial, inside), Violated):
                return False
        new = (c for c in candidate.given if c not in self._claim.given)
        bounds = (c for c in new if isinstance(c, Relation) and c.sign in STRICT)
        strictly = [lowered(relation(STRICT[c.sign], *c.args)) for c in bounds]
        has_held = False
        for case in drawn_cases(trial):
            if case.fails:
                return False
            has_held |= all((case.point[c] == YES).any() for c in strictly)
        return has_held


def problems_in(claim: Claim) -> tuple[Program, ...]:
    return (claim.left, claim.right) if isinstance(claim, SameValue) else ()


def is_an_equation(claim: Claim) -> bool:
    """Whether `Screen.gap` applies to the claim once it is ready."""
    last = _comparison(claim.condition) if isinstance(claim, Holds) else None
    return isinstance(claim, SameValue) or (last is not None and last.sign == "==")


def _difference(condition: Condition) -> Expression:
    last = _comparison(lowered(condition))
    assert last is not None
    return last.left - last.right
