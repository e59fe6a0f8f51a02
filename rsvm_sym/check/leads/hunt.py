"""The hunt for a counterexample to a claim that random instances did not refute."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from random import Random

from rsvm_sym.atoms.log import log
from rsvm_sym.check.findings import (
    TOO_LARGE,
    Discrepancy,
    Finding,
    Held,
    Vacuous,
    Violated,
    is_close_call,
)
from rsvm_sym.check.instances.space import Space
from rsvm_sym.check.leads.boundaries import (
    at_boundaries,
    at_corners,
    at_irrational_roots,
    comparisons_of,
    vanishing_coefficients,
)
from rsvm_sym.check.leads.degenerate import (
    degenerate_instances,
    regular_configurations,
    sparse_matrices,
    zero_one_instances,
)
from rsvm_sym.check.leads.descent import by_gradient, by_trial_and_error, by_wandering
from rsvm_sym.check.leads.evolution import by_evolution
from rsvm_sym.check.leads.extremal import (
    exact_fits,
    huber_functions,
    ill_conditioned,
    long_descents,
    nearby_points,
    tight_recurrences,
)
from rsvm_sym.check.leads.outliers import (
    at_large_numbers,
    at_large_sizes,
    at_long_sizes,
    with_a_few_spikes,
    with_smooth_profiles,
)
from rsvm_sym.check.leads.scales import (
    at_suggested_scales,
    at_suggested_sizes,
    beside_bounds,
    with_a_tiny_entry,
)
from rsvm_sym.check.leads.smt_models import examined, proposed_by_z3, rationals_near
from rsvm_sym.check.leads.two_levels import among_two_levels, at_two_levels
from rsvm_sym.check.trials.trial import SOLVER_FAILED, Trial
from rsvm_sym.deadline import check_time
from rsvm_sym.errors import LimitError
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.piecewise import pos
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.solve.optimal_set.other_optima import Depth

# The hunt is sized for this many examples at least, and for that many at most.
_LEAST_EFFORT, _MOST_EFFORT = 40, 1000
_CLOSE_CALLS = 12


class _Found(Exception):
    """Ends the hunt."""


def clears(space: Space, found: Finding) -> bool:
    """Whether a rigorous finding shows that a failure in floats was none.

    An equation that floats meet, and rationals miss, has a solution close by that may still fail.
    """
    return isinstance(found, Held | Outside) and not (isinstance(found, Vacuous) and space.movable)


def _on_a_log_scale(gap: Expression) -> Expression:
    """A relative slack is flat where one side dwarfs the other, as an exponential does."""
    return log(1 + pos(gap)) - pos(-gap)


class Hunt:
    """Its instances can refute a claim or cast doubt on it, but do not count as having held.

    `open_leads` counts those that seemed to fail, and were neither confirmed nor cleared.
    """

    def __init__(self, trial: Trial, seed: int, examples: int, *, is_proved: bool) -> None:
        self._trial, self._seed, self._is_proved = trial, seed, is_proved
        self._effort = min(max(examples, _LEAST_EFFORT), _MOST_EFFORT)
        self._close_calls = _CLOSE_CALLS
        self._found: tuple[Instance, Violated] | None = None
        self.open_leads = 0
        self.kinds: set[str] = set()

    def counterexample(self, rare: Sequence[Instance] = ()) -> tuple[Instance, Violated] | None:
        """`rare` are the few instances whose optimum was not 0, if that of most was."""
        try:
            self._search()
            steps = 0 if self._is_proved or self._trial.is_local else 15 * self._effort
            by_wandering(self._trial.space, rare, self._is_telling, Random(self._seed), steps)
        except _Found:
            return self._found
        return None

    def _search(self) -> None:
        trial, space, random = self._trial, self._trial.space, Random(self._seed)
        is_costly = space.is_solved or trial.searches
        # A proved claim is only being cross-checked, and local search is slow.
        effort = self._effort // (8 if self._is_proved or trial.is_local else 1)
        comparisons = comparisons_of(space, trial.formulas)
        lines = effort // (8 if trial.searches else 2)
        if not self._is_proved:
            self._screen(huber_functions(space, trial.stated, Random(self._seed), 2 * lines))
        self._screen(degenerate_instances(space, random, 4 + effort // 5))
        if not self._is_proved:
            self._screen(
                zero_one_instances(space, random, effort * 3 // (8 if trial.searches else 2))
            )
        self._screen(at_boundaries(space, comparisons, random, lines))
        if self._is_proved:
            return
        for root in at_irrational_roots(space, comparisons, Random(self._seed), lines // 4):
            self._pursue(root, is_a_root=True)
        self._screen(at_corners(space, Random(self._seed), lines // (4 if is_costly else 1)))
        sparse = list(sparse_matrices(space, Random(self._seed), lines // 2))
        self._screen(sparse)
        self.open_leads += any(map(trial.casts_doubt, sparse))
        if not is_costly:
            self._screen(tight_recurrences(space), is_blind=True)
            self._screen(long_descents(space, trial.stated, Random(self._seed)), is_blind=True)
        count = effort // 4 if is_costly else 4 * effort
        self._screen(ill_conditioned(space, Random(self._seed), count), is_blind=True)
        if len(trial.programs) > 1 and not trial.is_local:
            self._screen(nearby_points(space, Random(self._seed), min(effort, 60)))
            self._screen(exact_fits(space, Random(self._seed), min(effort, 60)))
        coefficients = vanishing_coefficients(space, trial.programs)
        self._screen(at_boundaries(space, coefficients, Random(self._seed), lines // 8))
        self._screen(at_suggested_scales(space, random, effort // (4 if is_costly else 1)))
        self._screen(beside_bounds(space, Random(self._seed), effort // (4 if is_costly else 1)))
        self._screen(
            () if is_costly else with_a_tiny_entry(space, Random(self._seed)), is_blind=True
        )
        # A slack is nested deeper than its claim, which may be at the limit already.
        with suppress(LimitError):
            self._descend(random, effort)
        if not trial.is_local:
            count = 2 + effort // (100 if is_costly else 10)
            self._screen(at_suggested_sizes(space, random, count, is_costly=is_costly))
            self._screen(regular_configurations(space, Random(self._seed)))
            self._screen(at_large_sizes(space, self._seed, is_costly=is_costly))
            self._screen(() if space.is_solved else with_smooth_profiles(space, self._seed))
            self._screen(() if is_costly else with_a_few_spikes(space, self._seed), is_blind=True)
            self._screen(() if is_costly else at_long_sizes(space, self._seed), is_blind=True)
            self._screen(at_large_numbers(space, self._seed), is_blind=True)
        with suppress(LimitError):
            if space.is_solved and not trial.is_local and trial.slack() is not None:
                among_two_levels(space, self._slack_at, Random(self._seed), effort)
            if not is_costly and (slack := trial.slack()) is not None:
                self._screen(at_two_levels(space, slack, Random(self._seed)), is_blind=True)
                self._screen(by_evolution(space, slack, Random(self._seed)), is_blind=True)
        for model in proposed_by_z3(trial, random, 1 + effort // 100):
            self._replay(model)

    def _descend(self, random: Random, effort: int) -> None:
        trial, slack = self._trial, self._trial.slack()
        if slack is not None and not trial.space.is_solved:
            self._screen(by_gradient(trial.space, slack, random, 2 + effort // 20))
            if (gap := trial.slack(relative=False)) is not None:
                self._screen(by_gradient(trial.space, _on_a_log_scale(gap), random, 2))
        elif slack is not None and not trial.is_local:
            by_trial_and_error(trial.space, self._slack_at, random, effort // 2)

    def _screen(self, instances: Iterable[Instance], *, is_blind: bool = False) -> None:
        # Most sources work in floats, which cannot hold every number that a claim can.
        with suppress(OverflowError):
            for instance in instances:
                self._pursue(instance, is_blind=is_blind)

    def _is_telling(self, instance: Instance) -> bool:
        return self._trial.is_telling(self._pursue(instance))

    def _slack_at(self, instance: Instance) -> float:
        self._trial.tracks_slack = True
        screened = self._pursue(instance)
        self._trial.tracks_slack = False
        return screened.slack if isinstance(screened, Held) else math.inf

    def _pursue(
        self, instance: Instance, *, is_blind: bool = False, is_a_root: bool = False
    ) -> Finding:
        """Screen an instance, and examine it if it seems to fail.

        Among huge numbers that nothing in the claim suggests, only an exact failure counts. Beside
        an irrational root, the rationals cannot clear a failure at the root itself.
        """
        check_time()
        screened = self._trial.judge(instance, depth=Depth.ENDS)
        is_close = is_close_call(screened) or (
            isinstance(screened, Inconclusive) and str(screened) == SOLVER_FAILED
        )
        if isinstance(screened, Held):
            self.kinds.update(screened.kinds)
        elif isinstance(screened, Violated) or (is_close and self._close_calls and not is_blind):
            self._close_calls -= is_close
            found = self._trial.judge(instance, rigorous=True)
            if isinstance(found, Violated) and (found.exact or not is_blind):
                self._end(instance, found)
            if isinstance(screened, Violated):
                is_noise = is_blind or screened.is_tentative or str(found) == TOO_LARGE
                is_cleared = clears(self._trial.space, found) and not is_a_root
                self.open_leads += not (is_noise or is_cleared)
            else:
                self.open_leads += isinstance(found, Discrepancy)
        return screened

    def _replay(self, model: Instance) -> None:
        """A model that refutes nothing is cleared only if the replay saw all that z3 did."""
        for instance in (*rationals_near(model), model):
            check_time()
            found = examined(self._trial, instance)
            if isinstance(found, Violated):
                self._end(instance, found)
        self.open_leads += isinstance(found, Inconclusive) or (
            isinstance(found, Held) and self._trial.samples_optima
        )

    def _end(self, instance: Instance, found: Violated) -> None:
        self._found = instance, found
        raise _Found
