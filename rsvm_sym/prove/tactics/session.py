"""What all the steps of one proof share, and the steps that are put off until it is complete."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from rsvm_sym.deadline import OutOfTime, seconds_left, unless, until
from rsvm_sym.errors import CertificateError, DerivationError, LimitError
from rsvm_sym.kernel.normal_form import normaliser_under
from rsvm_sym.kernel.terms import Term, Type, name_of, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.encoding import Encoding
from rsvm_sym.prove.tactics.logic import NO_SIGNS, Stuck, conjoined
from rsvm_sym.prove.tactics.smt import Smt

# A derivation or a step of arithmetic that is not confirmed by then stays an oracle.
MAX_SECONDS_TO_CONFIRM = 120

# The slow tactics stop after so many questions to z3, or at this CPU time of the whole search.
MAX_QUESTIONS, MAX_SECONDS_TO_SEARCH = 150, 8
_SECONDS_TO_END, _SECONDS_IF_IT_SEEMS_FALSE = 1, 3
FAILURES = (Stuck, CertificateError, DerivationError, LimitError)


class _Postponed(NamedTuple):
    proof: Callable[[], Theorem]
    may_stay: bool


class Session:
    """A search takes steps on credit, as oracles. Only those of the final proof are checked."""

    def __init__(self) -> None:
        self.smt = Smt()
        # For each step that z3 decided: the facts that it used, and the script.
        self.decisions: dict[Theorem, tuple[list[Theorem], str]] = {}
        # For a goal and its signs: each set of facts that failed, the effort spent, and z3's model.
        self.failures: dict[tuple[Term, Theorem], list[tuple[set[Term], int, Any]]] = {}
        # Why each oracle that remains could not be replaced.
        self.shortfalls: list[str] = []
        # Tried in turn on a goal that z3 fails on, with the context, the facts and the effort.
        self.fallbacks: list[Callable[..., Theorem]] = []
        # In words, why each lemma holds that a tactic brought in.
        self.reasons: dict[Theorem, str] = {}
        # General lemmas, of which a printed proof shows only the instances.
        self.untold: set[Theorem] = set()
        # The parts of each fact, at the indices that were made for them.
        self.opened: dict[Theorem, list[tuple[list[Term], Theorem]]] = {}
        self._deadline: float | None = None
        self._questions, self._allowed = 0, MAX_QUESTIONS
        self.seconds_to_search: float = MAX_SECONDS_TO_SEARCH
        self.seems_false: Callable[[], bool] = lambda: False
        self._start, self._next_look = time.process_time(), 0.0
        self._serials = itertools.count(1)
        self._postponed: dict[Theorem, _Postponed] = {}
        self._finished: dict[Theorem, Theorem] = {}
        self._chains: dict[tuple[Theorem, ...], Theorem] = {(): NO_SIGNS}
        self._encodings: dict[Term, Encoding] = {}

    def apart(self) -> Session:
        """One for a lemma, whose proof then does not depend on the claim that it serves."""
        other = Session()
        other.smt, other.shortfalls, other._deadline = self.smt, self.shortfalls, self._deadline
        other.fallbacks = self.fallbacks
        return other

    @property
    def may_search(self) -> bool:
        """Whether the slow tactics have some of their share left, and are worth it."""
        has_time = self._questions <= MAX_QUESTIONS and self._seconds <= self.seconds_to_search
        return has_time and not self.seems_false()

    @property
    def _seconds(self) -> float:
        return time.process_time() - self._start + self.smt.seconds

    @contextmanager
    def within_its_time(self, overtime: float = 0) -> Iterator[None]:
        """Even a step that is under way, or a question to z3, then ends with the search's time."""
        limit, before = self.seconds_to_search + _SECONDS_TO_END + overtime, self.smt.allowance
        self.smt.allowance = lambda: limit - self._seconds
        try:
            with unless(partial(self._is_spent, limit)):
                yield
        finally:
            self.smt.allowance = before

    def _is_spent(self, limit: float) -> bool:
        # The clock is far quicker to read than the CPU time.
        if (now := time.monotonic()) < self._next_look:
            return False
        with unless(bool):
            seconds = self._seconds
            if seconds > limit or (seconds > _SECONDS_IF_IT_SEEMS_FALSE and self.seems_false()):
                return True
        self._next_look = now + 0.05
        return False

    def spend(self, questions: int = 1) -> None:
        """Count a question of a slow tactic."""
        self._questions += questions
        if self._questions > self._allowed or not self.may_search:
            raise Stuck("the search reached its limit")

    @contextmanager
    def at_most(self, questions: int) -> Iterator[None]:
        before, self._allowed = self._allowed, min(self._allowed, self._questions + questions)
        try:
            yield
        finally:
            self._allowed = before

    def fresh(self, name: str, kind: Type) -> Term:
        return variable(f"{name.partition('#')[0]}#{next(self._serials)}", kind)

    def fresh_for(self, function: Term) -> list[Term]:
        """New variables for those that a function binds."""
        return [self.fresh(name_of(bound), bound.type) for bound in function.label]

    def chained(self, signs: Sequence[Theorem]) -> Theorem:
        """The context of a normal form that reads each of these by those before it."""
        for count in range(1, len(signs) + 1):
            if (key := tuple(signs[:count])) not in self._chains:
                earlier = self._chains[key[:-1]] if count > 1 else conjoined()
                self._chains[key] = conjoined(earlier, key[-1])
        return self._chains[tuple(signs)]

    def encoding(self, signs: Theorem) -> Encoding:
        if signs.conclusion not in self._encodings:
            self._encodings[signs.conclusion] = Encoding(normaliser_under(signs.conclusion))
        return self._encodings[signs.conclusion]

    def on_credit(
        self,
        oracle: str | None,
        goal: Term,
        premises: Sequence[Theorem],
        proof: Callable[[], Theorem],
    ) -> Theorem:
        """The goal, for now. If `proof` fails, the oracle answers for it, or else nothing does."""
        step = Theorem("oracle", tuple(premises), (oracle or "z3", goal))
        self._postponed[step] = _Postponed(proof, oracle is not None)
        return step

    def finished(self, theorem: Theorem) -> Theorem:
        """The same theorem, with a proof in place of each oracle for which one is found."""
        # Half the time is kept for the replay, since a proof with an oracle is better than none.
        self._deadline = self._deadline or time.monotonic() + min(
            seconds_left() / 2, MAX_SECONDS_TO_CONFIRM
        )
        done = self._finished
        for step in theorem.steps() if theorem not in done else ():
            if step not in done:
                done[step] = self._proof_of(step) or _rebuilt(
                    step, tuple(done[p] for p in step.premises)
                )
                done.setdefault(done[step], done[step])
        return done[theorem]

    def _proof_of(self, step: Theorem) -> Theorem | None:
        if step not in self._postponed:
            return None
        try:
            with until(self._deadline if self._postponed[step].may_stay else None):
                proof = self._postponed[step].proof()
            if proof.conclusion is not step.conclusion or not proof.hypotheses <= step.hypotheses:
                raise Stuck("a step that was put off needs more than it was given")
            return self.finished(proof)
        except (*FAILURES, OutOfTime) as failure:
            if not self._postponed[step].may_stay:
                raise
            self.shortfalls.append(f"{step.parameters[0]}: {failure}")
            return None


def _rebuilt(step: Theorem, premises: tuple[Theorem, ...]) -> Theorem:
    """The step on other premises, less what it only supplied for hypotheses that are gone."""
    if step.rule == "choose":
        witness = premises[0].conclusion.args[0](*step.parameters)
        if witness not in premises[1].hypotheses:
            return premises[1]
    if step.rule == "detach" and premises[0].rule == "discharge":
        (inner,) = premises[0].premises
        if premises[1].conclusion not in inner.hypotheses:
            return inner
    return step if premises == step.premises else Theorem(step.rule, premises, step.parameters)
