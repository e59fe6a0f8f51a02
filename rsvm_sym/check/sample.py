"""Running a trial on many instances, and shrinking one that refutes the claim."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from rsvm_sym.check.findings import TOO_CLOSE, Finding, Held, Vacuous, Violated, is_close_call
from rsvm_sym.check.instances.instance_kinds import kinds
from rsvm_sym.check.instances.nonzero_optima import Steering
from rsvm_sym.check.instances.random_instances import STYLES, Recipe, draw, varied
from rsvm_sym.check.instances.recipes import Enough, explore
from rsvm_sym.check.instances.simpler_instances import complexity, entries, shrunk
from rsvm_sym.check.leads.hunt import Hunt, clears
from rsvm_sym.check.problems.optimal_value import NOT_SHOWN_FEASIBLE, NoFiniteValue
from rsvm_sym.check.trials.trial import SOLVER_FAILED, Trial
from rsvm_sym.claims.verdict import Sampling
from rsvm_sym.deadline import OutOfTime, until
from rsvm_sym.errors import CertificateError
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.undecided import Inconclusive, Outside
from rsvm_sym.solve.optimal_set.other_optima import Depth

WIDEST_GAP = 1e-6
_SUSPICIOUS_GAP = 1e-8
_PER_RECIPE = 6
_PATIENCE = 200
_ROUNDING_BUDGET = 250
_DRAWS_PER_EXAMPLE = 25
_HOPELESS_AFTER = 600
_SHRINKING_RECIPES = 8
_EXAMINED = 40
_STRAY_FAILURES = 2
_ZEROS_AT_FIRST = 40
_WIDE_AT_FIRST, _WIDE_EVERY = 8, 8
_SOLVER_FAILURES, _NEARLY_FEASIBLE = 60, 20
_DOUBTS_PER_LOCAL_EXAMPLE = 3
_NO_CERTIFICATE = "held in floating point, but no certificate was found"


class Sample:
    """Draws instances until `wanted` have held, one refutes the claim, or a bound is reached.

    Floats screen every instance. One that fails there is examined rigorously, and so are a few
    that hold, to find errors too small for floats.
    """

    def __init__(
        self, trial: Trial, wanted: int, deadline: float | None, *, is_proved: bool
    ) -> None:
        self.trial, self.wanted, self.deadline, self.is_proved = trial, wanted, deadline, is_proved
        self.is_certified = trial.is_certifiable and not is_proved
        self.has_one_instance = not trial.space.symbols and not trial.space.sizes
        if self.has_one_instance:
            self.wanted, trial.depth = 1, Depth.THOROUGH
        elif is_proved:
            trial.depth = Depth.ENDS
        spot_checks = 1 if is_proved else 4 if trial.space.is_solved else 12
        self._patience = _PATIENCE
        self._kept: list[Instance] = []
        self.refutation: tuple[Instance, Violated] | None = None
        self.timed_out = self.needed_the_hunt = False
        self._met: set[str] = set()
        self.held = self.outside = self.vacuous = self.suspects = self._far_failures = 0
        self.inconclusive: Counter[str] = Counter()
        self._covered: Counter[str] = Counter()
        self._uncertified: list[tuple[str, ...]] = []
        self._at_zero: list[tuple[Instance, Held]] = []
        self._telling: list[Instance] = []
        self.held_at_zero = 0
        self._shuns_zero = not self.has_one_instance
        self._steering = Steering(trial.space, self._is_telling)
        self._gap = 0.0
        self._spot_checks, self._close_calls, self._examinations = (
            spot_checks,
            spot_checks,
            _EXAMINED,
        )
        self._recipes: dict[Recipe, bool] = {}
        self._shrinking_recipes = _SHRINKING_RECIPES

    @property
    def sampling(self) -> Sampling:
        doubts = self.inconclusive + Counter({_NO_CERTIFICATE: len(self._uncertified)})
        gap = self._gap if self.is_certified and self.held else None
        inconclusive, covered = (dict(sorted(c.items())) for c in (doubts, self._covered))
        apart = self.vacuous, len(self._at_zero)
        return Sampling(self.held, self.outside, inconclusive, covered, gap, *apart)

    def go(
        self, seed: int, leads: Sequence[Mapping[Symbol, Fraction]], *, shrinks: bool = True
    ) -> None:
        self._shrinks = shrinks
        if not shrinks:
            self._patience = self._shrinking_recipes = 0
        try:
            with until(self.deadline), np.errstate(all="ignore"):
                self._go(seed, leads)
        except OutOfTime:
            self.timed_out = True

    def _go(self, seed: int, leads: Sequence[Mapping[Symbol, Fraction]]) -> None:
        space = self.trial.space
        for instance in (found for lead in leads for found in self._spread(lead)):
            if self.refutation is None and not self._is_late():
                self._refutes(instance, self.trial.judge(instance), certain=True)
        if self.has_one_instance:
            if self.refutation is None and not self._is_late():
                self._try(Instance({}, {}))
            return
        if self.refutation is None:
            explore(self._fails, len(space.sizes), seed, self._most_draws)
        if self.refutation is None and not self._is_late():
            self._accept_zeros()
        if self.refutation is None and not self._is_late():
            self._hunt(seed)
        if self._shrinks and self.refutation is not None and not self.refutation[1].irrational:
            self._shrink()

    def _hunt(self, seed: int) -> None:
        hunt = Hunt(self.trial, seed, self.wanted, is_proved=self.is_proved)
        try:
            self.refutation = hunt.counterexample(self._telling if self.is_mostly_zero else ())
            self.needed_the_hunt = self.refutation is not None
        finally:
            self.suspects += hunt.open_leads
            self._met.update(hunt.kinds)

    @property
    def is_mostly_zero(self) -> bool:
        return 2 * self.held_at_zero > self.held and not self.has_one_instance

    @property
    def unmet_premises(self) -> list[str]:
        """The premises, of implications in the claim, that held on no instance."""
        return [kind for kind in self.trial.implied_by if kind not in self._met]

    @property
    def _most_draws(self) -> int:
        return max(self.wanted * _DRAWS_PER_EXAMPLE, 40)

    @property
    def _missed(self) -> int:
        return self.outside + self.vacuous + len(self._at_zero) + self.inconclusive.total()

    def _is_late(self) -> bool:
        self.timed_out = self.deadline is not None and time.monotonic() > self.deadline
        return self.timed_out

    def _is_over(self) -> bool:
        drawn = self.held + self._missed
        hopeless = drawn >= _HOPELESS_AFTER and self.held * 2 * _DRAWS_PER_EXAMPLE < drawn
        hopeless |= self.inconclusive[SOLVER_FAILED] > _SOLVER_FAILURES + 5 * self.held
        hopeless |= self.inconclusive[NOT_SHOWN_FEASIBLE] > _NEARLY_FEASIBLE + self.held
        hopeless |= self.suspects > _EXAMINED and not self.is_proved
        if self.trial.is_local and self.trial.met_hypotheses:
            # Each of these has cost several local searches.
            hopeless |= self.inconclusive.total() >= _DOUBTS_PER_LOCAL_EXAMPLE * self.wanted
        return self.held >= self.wanted or drawn >= self._most_draws or hopeless or self._is_late()

    def _fails(self, recipe: Recipe) -> bool:
        if recipe not in self._recipes:
            self._shrinking_recipes -= self._has_telling_witness()
            if self._shrinking_recipes < 0:
                raise Enough
            self._recipes[recipe] = self._follow(recipe)
        return self._recipes[recipe]

    def _has_telling_witness(self) -> bool:
        """An uninformative witness is true but persuades nobody, so a better one is looked for."""
        if self.refutation is None:
            return False
        return self._patience <= 0 or not self.trial.space.is_uninformative(self.refutation[0])

    def _follow(self, recipe: Recipe) -> bool:
        """Try instances of one recipe, and more of them while they meet the premises."""
        space, last, misses = self.trial.space, None, 0
        for number in range(_PER_RECIPE):
            if self._is_late() if self.refutation else self._is_over():
                raise Enough
            style, seed = (recipe.style + number // 2) % STYLES, hash((recipe.seed, number))
            missed = self._missed
            if last is None and number and missed > 20 + 2 * self.held and seed % 2 and self._kept:
                last = self._kept[seed // 2 % len(self._kept)]
            premises_are_rare = missed > 10 + self.held // 2
            if last is not None and premises_are_rare:
                instance: Instance | None = varied(space, last, style, seed)
            else:
                instance = draw(space, Recipe(recipe.sizes, style, seed))
                if instance and self.refutation is None and len(self._at_zero) > 4 + self.held // 8:
                    if space.is_uninformative(instance) and len(self._at_zero) <= 8 + self.held:
                        continue
                    instance = self._steering.steered(instance)
            held, refutation = self.held, self.refutation
            self._try(instance)
            if self.refutation is not refutation and self._has_telling_witness():
                return True
            if self.held > held and instance is not None:
                self._kept += [instance] if last is None else []
                last = instance
            misses += self.held == held
            if misses > (1 if last is None and self.refutation is None else 3):
                break
        return False

    def _try(self, instance: Instance | None) -> None:
        space = self.trial.space
        if instance is None:
            self.outside += 1
        elif self.refutation is None:
            found = self.trial.judge(instance, depth=self._next_depth())
            if not self._refutes(instance, found):
                self._count(instance, found)
        else:
            self._patience -= 1
            if complexity(space, instance) < complexity(space, self.refutation[0]):
                found = self.trial.judge(instance)
                if isinstance(found, Violated):
                    self._refutes(instance, found)

    def _next_depth(self) -> Depth:
        """The trial's full depth is slow, so most instances get one less."""
        if self.is_proved:
            return Depth.CENTRE if self.held % 4 else self.trial.depth
        is_due = self.held < _WIDE_AT_FIRST or self.held % _WIDE_EVERY == 0
        return self.trial.depth if is_due else Depth.ENDS

    def _refutes(self, instance: Instance, screened: Finding, *, certain: bool = False) -> bool:
        """Examine the instance rigorously if there is cause to."""
        if isinstance(screened, Violated):
            self._examinations -= 1
            certain = certain or self._examinations >= 0 or entries(instance) < 20
        elif isinstance(screened, Held) and self._is_worth_a_spot_check(instance):
            self._spot_checks, certain = self._spot_checks - 1, True
        elif is_close_call(screened) and self._close_calls > 0:
            self._close_calls, certain = self._close_calls - 1, True
        found = self.trial.judge(instance, rigorous=True) if certain else screened
        if certain and isinstance(found, Violated):
            self.refutation = instance, found
            return True
        if isinstance(screened, Violated) and self.refutation is None:
            if screened.is_tentative:
                self._far_failures += 1
                self.suspects += self._far_failures > _STRAY_FAILURES + self.held // 20
            else:
                self.suspects += not clears(self.trial.space, found)
        return False

    def _is_worth_a_spot_check(self, instance: Instance) -> bool:
        is_small = entries(instance) <= 40 or not self.trial.space.is_solved
        return self._spot_checks > 0 and is_small and (self.held % 4 == 3 or self.wanted < 4)

    def _count(self, instance: Instance, found: Finding) -> None:
        if isinstance(found, Vacuous):
            self.vacuous += 1
        elif isinstance(found, Outside):
            self.outside += 1
        elif isinstance(found, Inconclusive):
            self.inconclusive[str(found)] += 1
        elif isinstance(found, Violated):
            self.inconclusive["a failure in floating point was not confirmed"] += 1
        elif self._shuns_zero and self.trial.trivial_kinds.intersection(found.kinds):
            self._at_zero.append((instance, found))
            if not self.trial.space.is_uninformative(instance):
                self._steering.learn_from(instance)
            if len(self._at_zero) > _ZEROS_AT_FIRST + 3 * self.held:
                self._accept_zeros()
        else:
            self._add_evidence(instance, found)

    def _is_telling(self, instance: Instance) -> bool:
        return self.trial.is_telling(self.trial.judge(instance, depth=Depth.CENTRE))

    def _accept_zeros(self) -> None:
        """Other optima are too rare to steer to, as where the claim says that the optimum is 0."""
        self._shuns_zero = False
        while self._at_zero and self.held < self.wanted:
            self._add_evidence(*self._at_zero.pop())

    def _add_evidence(self, instance: Instance, found: Held) -> None:
        covered = (*kinds(self.trial.space, instance), *found.kinds)
        if self.trial.trivial_kinds and self.trial.is_telling(found):
            self._telling.append(instance)
        if self.is_proved or (self.is_certified and self._certifies(instance)):
            self._hold(covered)
        elif not all(is_met() for is_met in found.provisos):
            self.inconclusive[NOT_SHOWN_FEASIBLE] += 1
            self._refutes(instance, Inconclusive(TOO_CLOSE))
        elif self.is_certified:
            self._uncertified.append(covered)
        else:
            self._hold(covered)
        if len(self._uncertified) > 3 + self.held // 10:
            self.is_certified = False
        while self._uncertified and not self.is_certified:
            self._hold(self._uncertified.pop())

    def _hold(self, covered: tuple[str, ...]) -> None:
        self.held += 1
        self.held_at_zero += not self.trial.trivial_kinds.isdisjoint(covered)
        self._met.update(covered)
        self._covered.update(kind for kind in covered if kind not in self.trial.implied_by)

    def _certifies(self, instance: Instance) -> bool:
        try:
            gap = self.trial.certify(instance)
        except NoFiniteValue:
            self._refutes(instance, Inconclusive("the solver's optimum is none"), certain=True)
            return False
        except CertificateError:
            return False
        if gap > _SUSPICIOUS_GAP:
            self._refutes(instance, Inconclusive(TOO_CLOSE))
        if gap <= WIDEST_GAP:
            self._gap = max(self._gap, gap)
        return gap <= WIDEST_GAP

    def _spread(self, lead: Mapping[Symbol, Fraction]) -> Iterator[Instance]:
        """Small instances with the lead's numbers in all entries of their symbols, or in one."""
        space = self.trial.space
        for number, choice in enumerate((0, 1, 1, 4, 4)):
            base = draw(space, Recipe((choice,) * len(space.sizes), 0, number))
            if base is None:
                continue
            values = {s: base.values[s].copy() for s in space.symbols if s in lead}
            for symbol, array in values.items():
                array.flat[slice(None) if number in (0, 1, 3) else 0] = Fraction(lead[symbol])
            if values and space.is_declared(instance := base.extended(values)):
                yield instance

    def _shrink(self) -> None:
        self._shrink_within(self.trial.shrink_budget)
        assert self.refutation is not None
        found, space = self.refutation[1], self.trial.space
        if self.trial.searches and found.exact:
            # What was shrunk so far is the start of a search. Now round the solution itself.
            solution = {s: found.point[s].fractions() for s in space.symbols}
            self.refutation = Instance(dict(found.point.sizes), solution), found
            self.trial.searches = False
            self._shrink_within(_ROUNDING_BUDGET)

    def _shrink_within(self, budget: int) -> None:
        """Shrink by the screen, which is fast, and rigorously if that ends in no good witness."""
        assert self.refutation is not None
        trial, start = self.trial, self.refutation[0]

        def screened(instance: Instance) -> bool:
            return isinstance(trial.judge(instance), Violated)

        def confirmed(instance: Instance) -> bool:
            assert self.refutation is not None
            if is_visible and not screened(instance):
                return False
            found = trial.judge(instance, rigorous=True)
            if not isinstance(found, Violated) or (self.refutation[1].exact and not found.exact):
                return False
            self.refutation = instance, found
            return True

        if is_visible := screened(start):
            smallest = shrunk(trial.space, start, screened, budget, self._is_late)[-1]
            if smallest is start or confirmed(smallest):
                return
        shrunk(trial.space, start, confirmed, budget // 2, self._is_late)
