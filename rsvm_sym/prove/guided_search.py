"""What every search starts from: the KKT system of each optimum, and the hints."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import partial

from rsvm_sym.claims.claim import (
    Claim,
)
from rsvm_sym.claims.hints import Attains, Compare, Hint, Interior, Show, Try, Use
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import DerivationError, ModelError
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.program import Program, programs_in
from rsvm_sym.language.system import KktKey
from rsvm_sym.prove.analysis.stages import analysing
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.completion import (
    kkt_points,
)
from rsvm_sym.prove.facts import Fact
from rsvm_sym.prove.isolated_unknown import completed
from rsvm_sym.prove.multipliers import value_identity, with_interior_point
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.sums import sum_termwise
from rsvm_sym.prove.tactics.logic import Stuck, first_success
from rsvm_sym.prove.tactics.session import MAX_SECONDS_TO_SEARCH

Route = Callable[[], Established]


class GuidedSearch:
    """`lemma` proves a claim that a hint cites."""

    def __init__(
        self, theorem: ClaimProof, hints: Sequence[Hint], lemma: Callable[[Claim], Theorem]
    ) -> None:
        self.theorem, self.hints, self._lemma = theorem, hints, lemma
        # Whoever writes hints has asked for those steps, however long they take.
        theorem.session.seconds_to_search += MAX_SECONDS_TO_SEARCH * len(hints)
        self.without_multipliers, self._has_stalled = theorem.branch(), False
        self.systems: dict[Program, dict[KktKey, Fact]] = {}
        self.obstacles: dict[Program, Stuck] = {}
        for program in theorem.programs:
            try:
                interior = with_interior_point(theorem, program, hints)
                self.systems[program] = theorem.stationary(program, interior)
            except (Stuck, DerivationError) as obstacle:
                self.obstacles[program] = Stuck(str(obstacle))

    def prepared(
        self, theorem: ClaimProof | None = None, hints: Sequence[Hint] | None = None
    ) -> ClaimProof:
        """The theorem with the hints followed, in order."""
        theorem = theorem or self.theorem
        for hint in self.hints if hints is None else hints:
            match hint:
                case Show():
                    fact = self.show(theorem, hint)
                    if hint.summed is not None:
                        theorem.add_up(fact, hint.summed)
                case Compare():
                    self.compare(theorem, hint.program, hint.point)
                case Attains():
                    self.attains(theorem, hint)
                case Use():
                    theorem.use(hint, self._lemma(hint.claim))
                case Try() | Interior():
                    pass  # Each is read by the step that needs a point.
                case _:
                    raise ModelError(f"{type(hint).__name__} is no kind of hint. Use rs.hint.")
        return theorem

    def show(self, theorem: ClaimProof, hint: Show) -> Fact:
        direct = partial(theorem.show, hint.condition, "a step of the script")

        def by_termwise() -> Fact:
            sum_termwise(theorem, hint.condition)
            return direct()

        def thorough() -> Fact:
            with analysing(theorem):
                return direct()

        return first_success([direct, by_termwise, thorough])

    def compare(self, theorem: ClaimProof, program: Program, point: Point) -> Fact:
        certain = counterpart(program)
        missing = [v for v in certain.variables if v not in point]
        slacks = completed([c.relation for c in certain.constraints], missing, dict(point))
        return theorem.compare(program, {**slacks, **point})

    def attains(self, theorem: ClaimProof, hint: Attains) -> None:
        source = (*programs_in(*hint.point.values()), hint.program)[0]
        guesses = kkt_points(theorem, source, hint.program, {}, hint.point)
        first_success(partial(theorem.optimal_value, hint.program, guess) for guess in guesses)

    def with_identities(self, theorem: ClaimProof) -> ClaimProof:
        for program, system in self.systems.items():
            with contextlib.suppress(Stuck):
                value_identity(theorem, program, system)
        return theorem
