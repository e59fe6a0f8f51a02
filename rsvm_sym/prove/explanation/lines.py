"""The lemmas and the steps of arithmetic of a proof, each as a sentence and a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.claims.argument import Display, Phrase, Sentence, listed
from rsvm_sym.errors import Error
from rsvm_sym.kernel.terms import FALSE, Term, implies, make
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.conditions import Condition, ForAll, Relation
from rsvm_sym.language.expression import ONE, Constant, Expression
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.prove.explanation.arithmetic import (
    MAX_KINKS,
    Decided,
    WeightedProduct,
    WorkedCase,
    consequence,
)
from rsvm_sym.prove.explanation.landmarks import matrix_behind, vector_tried
from rsvm_sym.prove.explanation.reader import TermReader
from rsvm_sym.prove.facts import Fact
from rsvm_sym.prove.tactics.context import needed_signs
from rsvm_sym.prove.tactics.contractions import MULTIPLIED
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import Stalled
from rsvm_sym.prove.tactics.spelling import atom_term

UNEXPLAINED = (Error, Stuck, Stalled)

_SELF_DUALITY = "the self-duality of the semidefinite cone"
# The axioms that a reader would want named. The others define a function or bound a size.
_AXIOMS = {
    "tangent_of_exp": "the tangent of exp",
    "tangents_of_log": "the tangents of log",
    "cauchy_schwarz": "the Cauchy–Schwarz inequality",
    "hoelder": "Hölder's inequality",
    "largest_is_a_bound": "the definition of the maximum",
    "norm_bounds_an_entry": "the definition of the norm",
    "monotone_sum": "the signs of the terms",
    "semidefinite_cone_is_self_dual": _SELF_DUALITY,
    "telescoping": "telescoping",
    "induction": "induction",
}
_INVERSE = "the definition of the inverse"
# The tactics' labels that are no clause and name no theorem.
_OPENINGS = {
    "term by term": "For each term",
    "one case of the maximum": "For one case of the maximum",
    "added up": "Summing",
    "a square": "As a square",
    "differentiated": "Differentiating",
    "solved for that array": "Solving",
    "with that array put in": "Substituting",
    MULTIPLIED: "Multiplying and summing",
}


class Grounds(NamedTuple):
    """What a theorem rests on: lines or theorems that get one, and axioms in words."""

    steps: list[Theorem]
    axioms: list[str]
    # The one step of arithmetic that it is, if it is no more than that.
    decided: Decided | None = None


def inside_quantifiers(statement: Any) -> tuple[Any, list[Any]]:
    indices: list[Any] = []
    while isinstance(statement, ForAll):
        statement, indices = statement.args[0], [*indices, statement.bound_index]
    return statement, indices


class Lines:
    """Writes `passages`. A subclass says what a `Fact` becomes."""

    def __init__(
        self, session: Session, reader: TermReader, whole: Theorem, is_hurried: bool
    ) -> None:
        self.session, self.reader, self._is_hurried = session, reader, is_hurried
        self.passages: list[Sentence] = []
        self.facts: dict[Theorem, Fact] = {}
        # The hypotheses of the fact that is being explained. Any other is a case or a choice.
        self.standing: frozenset[Term] = frozenset()
        self._cites: dict[Theorem, list[Phrase]] = {}
        self._shown: dict[tuple[Node, frozenset[Term]], Display] = {}
        self._choices = {
            step.premises[0].conclusion.args[0](*step.parameters): step
            for step in whole.steps()
            if step.rule == "choose"
        }

    def cite_fact(self, fact: Fact) -> list[Phrase]:
        raise NotImplementedError

    def _is_decided(self, step: Theorem) -> bool:
        return step.rule == "oracle" and step in self.session.decisions

    def _is_a_choice(self, step: Theorem) -> bool:
        is_local = step.rule == "assume" and step.conclusion not in self.standing
        return is_local and step.conclusion in self._choices

    def grounds(self, starts: Iterable[Theorem], own: Theorem | None = None) -> Grounds:
        found, seen, pending = Grounds([], []), set(), list(starts)[::-1]
        while pending:
            if (step := pending.pop()) in seen:
                continue
            seen.add(step)
            is_a_line = step in self.facts or step in self.session.reasons
            if (is_a_line and step is not own) or self._is_decided(step) or self._is_a_choice(step):
                found.steps.append(step)
            elif step.rule == "axiom" and step.parameters[0] in _AXIOMS:
                found.axioms.append(_AXIOMS[step.parameters[0]])
            elif step not in self.session.untold:
                pending += step.premises[step.rule in ("cases", "arithmetic", "choose") :][::-1]
        is_alone = len(found.steps) == 1 and "induction" not in found.axioms
        if own and is_alone and self._is_decided(step := found.steps[0]):
            is_a_line = step in self.facts or step in self.session.reasons
            if step is own or not is_a_line:
                return found._replace(decided=Decided(step, self.session))
        return found

    def behind(self, grounds: Grounds) -> list[Theorem]:
        """The steps that a line with these grounds cites."""
        if not (step := grounds.decided):
            return grounds.steps
        return self.grounds([*step.premises, *self._constraints_read_by(step)]).steps

    def _constraints_read_by(self, step: Decided) -> list[Theorem]:
        """The constraints that give a divisor or a radicand of the step its sign."""
        formulas = [step.goal, *(premise.conclusion for premise in step.premises)]
        needed = {name for signs in needed_signs(formulas) for name in signs[0].free}
        lines = self._past_arithmetic(self.grounds([step.signs]).steps) if needed else []
        facts = (self.facts[line] for line in lines if line in self.facts)
        constraints = (f.theorem for f in facts if f.reason.startswith("feasibility"))
        return [line for line in constraints if line.conclusion.free <= needed]

    def cites(self, steps: Iterable[Theorem]) -> list[Phrase]:
        """How a sentence refers to each step. One that has no line yet gets one."""
        found: list[Phrase] = []
        for step in steps:
            if step not in self._cites:
                fact = self.facts.get(step)
                self._cites[step] = self.cite_fact(fact) if fact else self._lemma(step)
            found += [cite for cite in self._cites[step] if cite not in found]
        return found

    def _premise(self, premise: Theorem) -> list[Phrase]:
        """A premise of a step of arithmetic: its line, or the instance of an axiom in full."""
        steps, axioms, _ = self.grounds([premise])
        if form := self.spelt(lambda: self._quadratic_form(premise, steps), None):
            return [form]
        is_supposed = premise.rule == "assume" and premise.conclusion in self.standing
        if steps or not (axioms or is_supposed):
            return [*self.cites(steps), *([name] for name in axioms if name == _SELF_DUALITY)]
        formula = self.spelt(lambda: self.reader.read(consequence(premise)), None)
        if formula is None or axioms[:1] in (["telescoping"], ["induction"]):
            return [axioms[:1]] if axioms else []
        if not axioms or axioms[0].startswith(("the definition", "the signs")):
            return [] if len({*formula.args}) == 1 < len(formula.args) else [[formula]]
        return [[axioms[0], " (", formula, ")"]]

    def _quadratic_form(self, premise: Theorem, steps: Sequence[Theorem]) -> Phrase:
        """That a matrix is semidefinite, with the vector at which that is used."""
        if (vector := vector_tried(premise)) is None:
            return []
        there = self.reader.read(vector)
        if (matrix := matrix_behind(premise)) is None:
            return [] if steps or not there.shape else [norm(there) ** 2 >= 0]
        source = listed(self.cites(steps)) or [self.reader.read(matrix) >> 0]
        return [*source, " at the vector ", there]

    def _premises(self, premises: Iterable[Theorem]) -> list[Phrase]:
        cites = [cite for premise in premises for cite in self._premise(premise)]
        cites = [cite for k, cite in enumerate(cites) if cite not in cites[:k]]
        return sorted(cites, key=lambda cite: not isinstance(cite[0], Display))

    def spelt(self, attempt: Callable[[], Any], otherwise: Any) -> Any:
        with suppress(*UNEXPLAINED):
            return attempt()
        return otherwise

    def _lemma(self, step: Theorem) -> list[Phrase]:
        label = self.session.reasons.get(step, "")
        if self._is_a_choice(step):
            return self._choice(step)
        if label == "suppose":
            return []
        grounds = self.grounds([step], step)
        names_a_theorem = bool(label) and label not in _OPENINGS
        if names_a_theorem and not self._is_decided(step):
            grounds = Grounds(self._past_arithmetic(grounds.steps), [])
        cites = self.cites(self.behind(grounds))
        if label == MULTIPLIED and not cites and self.reader.has_an_inverse(step.conclusion):
            return [[_INVERSE]]
        self.reader.begin()
        if (statement := self.spelt(lambda: self._conditional(step), None)) is None:
            return [
                *cites,
                *([words] for words in distinct([label] * names_a_theorem or grounds.axioms)),
            ]
        opening = [_OPENINGS.get(label) or _introducing(label)] if label else []
        if (
            any(self.session.reasons.get(used) == label for used in grounds.steps)
            and names_a_theorem
        ):
            opening = ["Multiplying"]
        return [[self.line(statement, opening, grounds._replace(axioms=[]) if label else grounds)]]

    def _past_arithmetic(self, steps: Sequence[Theorem]) -> list[Theorem]:
        """The lines behind the steps, without those that only check a theorem's conditions."""
        found = []
        for step in steps:
            grounds = self.grounds([step], step)
            is_a_line = step in self.facts or step in self.session.reasons or not grounds.decided
            found += [step] if is_a_line else self._past_arithmetic(self.behind(grounds))
        return found

    def _conditional(self, step: Theorem) -> Condition:
        """The conclusion, under the cases in which it was shown."""
        local = sorted(step.hypotheses - self.standing - set(self._choices), key=repr)
        cases = make("and", *local)
        return self.reader.closed(implies(cases, step.conclusion))

    def _choice(self, step: Theorem) -> list[Phrase]:
        self.reader.begin()
        chosen, formula = self._choices[step.conclusion], step.conclusion
        with suppress(*UNEXPLAINED):
            names = listed([self.reader.choose(name)] for name in chosen.parameters)
            if formula.op == "call" and formula.label.name == "subgradient":
                f, point, _ = formula.args
                value = self.reader.read(f(point))
                self.passages.append(Sentence(["Let ", *names, " be a subgradient for ", value]))
                return []
            shown = Display([self.reader.closed(formula)])
            self.passages.append(Sentence(["Choose ", *names, " such that"], [shown]))
            return [[shown]]
        return [["the choice of a witness"]]

    def line(self, statement: Condition, opening: Phrase, grounds: Grounds) -> Display:
        """Display a statement with its reasons, unless it has been displayed."""
        steps, axioms, decided = grounds
        self.cites(self.behind(grounds))
        if (statement, self.standing) in self._shown:
            return self._shown[statement, self.standing]
        sequel: Phrase = ()
        if decided:
            body, indices = inside_quantifiers(statement)
            self.reader.begin([*indices, *statement.free_indices])
            reason, sequel = self._arithmetic(decided, body)
        else:
            cites = [*self.cites(steps), *([a] for a in distinct(axioms) if a not in str(opening))]
            reason = ["by ", *listed(cites)] if cites else []
            if (
                opening in (["Summing"], ["Multiplying"], ["Multiplying and summing"], ["Solving"])
                and cites
            ):
                opening, reason = [*opening, " ", *listed(cites)], []
            elif opening == ["Multiplying and summing"]:
                opening = ["Multiplying and summing what is declared"]
        if reason[:1] == ["by "] and opening and str(opening[0]).startswith("By "):
            opening, reason = [], [*opening, " and ", *reason[1:]]
        words = listed(filter(None, [opening, reason]), ", ") or [
            "we claim" if sequel else "by algebra"
        ]
        shown = self._shown[statement, self.standing] = Display([statement])
        link = ", we get" if reason else ":"
        self.passages.append(Sentence(capitalised(words), [shown], link, sequel))
        return shown

    def _arithmetic(self, step: Decided, statement: Any) -> tuple[Phrase, Phrase]:
        """The words before the statement, and those after it."""
        cites = self._premises([*step.premises, *self._constraints_read_by(step)])
        plain = ["by ", *listed(cites)] if cites else []
        if step.is_trusted:
            return [*plain, ", " * bool(plain), "on the word of z3"], ()
        is_turned = isinstance(statement, Relation) and ">" in statement.sign
        with suppress(*UNEXPLAINED):
            if summands := step.summands():
                return self._sum(summands, is_turned) or plain, ()
        with suppress(*UNEXPLAINED):
            if not self._is_hurried and (cases := step.cases()) and cases[1:]:
                texts = [self._case(case, step) for case in cases]
                return [], [item for text in texts for item in (". ", *text)][1:]
        kinks = self.spelt(
            lambda: [[self.reader.as_stated(atom_term(k), step.normal)] for k in step.kinks()], []
        )
        if 0 < len(kinks) <= MAX_KINKS:
            return [
                *plain,
                ", " * bool(plain),
                "taking each case of " if cites else "by the definition of ",
                *listed(kinks),
            ], ()
        return plain or ["by arithmetic"], ()

    def _sum(self, summands: Sequence[WeightedProduct], is_turned: bool) -> Phrase:
        kept = [
            summand
            for summand in summands
            if not any(f and self._premise(f[0]) == [[_INVERSE]] for f in summand.factors)
        ]
        terms = [term for summand in kept if (term := self._summand(summand, is_turned))]
        cancelled = [", with each inverse cancelled against its matrix"] * (kept != summands)
        if any(None in summand.factors for summand in kept):
            return ["as otherwise the sum of ", *listed(terms), " would be absurd", *cancelled]
        is_alone = (
            len(terms) == 1
            and " times " not in terms[0]
            and not isinstance(terms[0][0], Expression)
        )
        verb = "by " if is_alone else "adding " if terms[1:] else "taking "
        return [verb, *listed(terms), *cancelled] if terms else []

    def _summand(self, summand: WeightedProduct, is_turned: bool) -> Phrase:
        weight, factors, is_an_equation = summand
        scale = simplified(self.reader.read(weight) * (-1 if is_turned and is_an_equation else 1))
        if not factors:
            return [] if isinstance(scale, Constant) else [scale >= 0]
        named = listed(map(self._factor, factors))
        if factors == factors[:1] * 2:
            named = ["the square of ", *self._factor(factors[0])]
        elif factors[1:]:
            named = ["the product of ", *named]
        factor = ["(", scale, ")"] if isinstance(scale, Plus) else [scale]
        return named if scale == ONE else [*factor, " times ", *named]

    def _factor(self, source: tuple[Theorem, Term] | None) -> Phrase:
        """Its tag if a line displays just this comparison, and otherwise the comparison itself."""
        if source is None:
            return ["the denial of the next formula"]
        premise, comparison = source
        cites = self._premise(premise)
        if len(cites) == 1 and vector_tried(premise) is not None and matrix_behind(premise):
            return cites[0]
        shown = cites[0][0] if len(cites) == 1 else None
        stated = inside_quantifiers(shown.content[0])[0] if isinstance(shown, Display) else None
        if isinstance(stated, Relation) and self._restates(premise):
            return cites[0]
        formula = self.reader.read(comparison)
        if len(cites) == 1 and formula in cites[0]:
            return cites[0]
        names = [cite[:1] for cite in cites if not isinstance(cite[0], Node)]
        return [formula, " from ", *listed(names)] if names else [formula]

    def _restates(self, premise: Theorem) -> bool:
        """Whether it is a line at some indices, with the sides that the line shows."""
        while premise not in self._cites and premise.rule in (
            "specialise",
            "generalise",
            "instantiate",
        ):
            premise = premise.premises[0]
        return premise in self.facts or premise in self.session.reasons

    def _case(self, case: WorkedCase, step: Decided) -> Phrase:
        conditions, findings = (
            listed([self.reader.as_stated(t, step.normal)] for t in terms) for terms in case[:2]
        )
        behind, concluding = (listed(self._premises(p)) for p in (case.behind, case.concluding))
        if case.findings == [FALSE]:
            return ["The case ", *conditions, " is ruled out", *([" by ", *behind] * bool(behind))]
        words = ["If ", *conditions, ", "]
        if findings:
            words += ["then ", *findings, *([" by ", *behind] if behind else []), ", so "]
        return [*words, *(["it follows from ", *concluding] if concluding else ["it holds"])]


def _introducing(label: str) -> str:
    return f"By {label}" if label.endswith(("inequality", "on log")) else f"Since {label}"


def capitalised(words: Phrase) -> list[Any]:
    first, *rest = words
    return [first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest]
