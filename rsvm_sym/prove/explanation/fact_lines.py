"""One fact of a proof that is a formula, as a sentence and a display."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.calculus.terms import unbroadcast
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.claims.argument import (
    Display,
    Phrase,
    Sentence,
    assignment,
    listed,
)
from rsvm_sym.language.conditions import FALSE, And, Condition, Relation, Subgradient, forall
from rsvm_sym.language.expression import ONE, Constant, Expression
from rsvm_sym.language.indexing import Stack, fresh_indices, stack
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing.notation import GREEK
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.prove.claim_proof import Established
from rsvm_sym.prove.explanation.landmarks import arbitrary_vector, start_of_induction
from rsvm_sym.prove.explanation.lines import Grounds, Lines, capitalised, inside_quantifiers
from rsvm_sym.prove.explanation.reader import TermReader
from rsvm_sym.prove.facts import (
    AfterSteps,
    Fact,
    Rival,
)
from rsvm_sym.prove.statement.claims import optimum_of

_GROWTH = ". The cost is convex even without its quadratic part, so it rises by at least that part"
_DECIDED = (", by SMT", ", by normal form")
# The titles of steps that say nothing to a reader.
_UNTITLED = (
    "the claim",
    "definedness",
    "a step of the script",
    "given",
    "entry by entry",
    "stationarity and slackness, added up",
)


def title_of(fact: Fact) -> str:
    title = fact.reason.removesuffix(_DECIDED[0]).removesuffix(_DECIDED[1])
    for place in ("in the target, ", "in the other problem, ", "Slater's condition, "):
        title = title.removeprefix(place)
    return title


def in_words(title: str) -> Phrase:
    """A title, in which a Greek letter is set as one."""
    return [" ".join(GREEK.get(word, word) for word in title.split(" "))]


def reachable(facts: Iterable[Fact], found: dict[Fact, None]) -> dict[Fact, None]:
    for fact in facts:
        if fact not in found:
            reachable(fact.uses, found)[fact] = None
    return found


class FactLines(Lines):
    """A subclass tells the facts that are about whole problems."""

    def __init__(self, found: Established, is_hurried: bool = False) -> None:
        context, self._conclusions = found.context, found.lines
        self._statement, self._claim = context.statement, context.claim
        facts = reachable((*found.lines, *context.lines.values()), {})
        stated = [fact.statement for fact in facts if isinstance(fact.statement, Node)]
        reader = TermReader(
            context.names, [*self._statement.nodes, *stated], context.normaliser.polynomial
        )
        super().__init__(context.session, reader, found.theorem, is_hurried)
        for fact in facts:
            self.facts.setdefault(fact.theorem, fact)
        self._normal = context.normaliser.polynomial
        self._hypotheses = {h.formula for h in self._statement.hypotheses}
        self._optima = {fact: program for program, fact in context.attained.items()}
        self._is_maximised = False
        self._done: dict[Fact, list[Phrase]] = {}
        # The passages that display, once a step cites it, a hypothesis or a fact about an optimum.
        self._homes: dict[Any, Sentence] = {}
        self._housed: dict[tuple[Condition, Sentence], Display] = {}
        self._unfixed = {fixed: index for index, fixed in self._statement.fixed.items()}
        if any(
            i in h.subject.free_indices
            for h in self._statement.hypotheses
            if isinstance(h.subject, Node)
            for i in self._unfixed
        ):
            reader.lasting |= {context.names.variable(i): i for i in self._unfixed}
            self._say(["Fix ", *listed([index] for index in self._unfixed)])
            self._unfixed = {}

    def _say(self, words: Phrase, *shown: Any, **options: Any) -> Sentence:
        self.passages.append(Sentence(capitalised(words) if words else [], [*shown], **options))
        return self.passages[-1]

    def _stated(self, condition: Any) -> Condition:
        """For all its indices, and with the names that the argument has given."""
        shown = self.reader.shortened(condition)
        if not {*self._unfixed.values()} & {*shown.free_indices}:
            shown = shown.subs(self._unfixed)
        return forall(
            shown, *(i for i in shown.free_indices if i not in self.reader.lasting.values())
        )

    def _cited_by(self, fact: Fact) -> list[Any]:
        """The lines and lemmas behind a fact that was decided."""
        own = fact.theorem if self.facts[fact.theorem] is fact else None
        return self.behind(self.grounds([fact.theorem], own))

    def _formula(self, fact: Fact) -> list[Phrase]:
        statement, title = self._stated(fact.statement), title_of(fact)
        if self.facts[fact.theorem] is not fact and title != "the claim":
            return self.cite_fact(self.facts[fact.theorem])
        if fact.reason.endswith(_DECIDED) or "by induction" in fact.reason:
            return self._decided(fact, statement, title)
        shown, home = self._display(fact, statement), None
        is_of_the_claim = fact.theorem.hypotheses <= self._hypotheses
        if isinstance(member := inside_quantifiers(statement)[0], Subgradient):
            shown.content = self._with_its_meaning(statement, member)
        if fact.uses and isinstance(fact.uses[0].statement, str) and not fact.uses[0].about:
            source = fact.uses[0]
            self.cite_fact(source)
            is_given = source not in self._optima or title.startswith(("feasibility", "needed"))
            home = self._homes.get(source) if is_given else None
            if home is not None and not home.words:
                home.words = ["The optimum of ", self._optima[source], " is feasible, so"]
        elif not fact.uses and not is_of_the_claim and not title.startswith("cited"):
            home = self._homes.get("suppose")
        if home is not None and (statement, home) in self._housed:
            shown = self._housed[statement, home]
        elif home is not None:
            self._housed[statement, home] = shown
            shown.remark = (
                in_words(title.removeprefix("suppose").strip())
                if title.startswith("stationarity")
                else ()
            )
            home.displays.append(shown)
        elif not fact.uses and not title.startswith(("some subgradient", "the rules")):
            lead = "For all to be defined," if title.startswith("needed") else "By hypothesis,"
            if title.startswith("cited: "):
                lead = f"By a cited law ({title.removeprefix('cited: ').rstrip('.')}),"
            elif not is_of_the_claim:
                lead = f"{title}," if title.startswith("suppose, ") else "Suppose that"
            if isinstance(fact.about, AfterSteps):
                count, terms = fact.about
                reached = listed([term, " of ", whole] for whole, term in terms.items())
                self._say(
                    ["Suppose that ", count, " steps lead to a term ", *reached, " with"], shown
                )
            elif self.passages and self.passages[-1].words == [lead]:
                self.passages[-1].displays.append(shown)
            else:
                self._say([lead], shown)
        else:
            self._say(self._reason(fact, title), shown)
        return [[shown]]

    def _display(self, fact: Fact, statement: Condition) -> Display:
        if fact.reason.startswith("summed over") and isinstance(fact.statement, And):
            total = fact.statement.args[0]
            bound = "at least" if total.sign == ">=" else "at most"
            return Display([self._stated(total)], [f"it is also {bound} each of its terms"])
        if isinstance(fact.about, Rival) and any(map(_is_level, fact.about.point.values())):
            return Display(
                [statement.map(simplified) if isinstance(statement, Relation) else statement]
            )
        return Display([statement])

    def _with_its_meaning(self, statement: Condition, member: Subgradient) -> Phrase:
        """A subgradient of a 1-norm or a kink is spelt out, since cases will rest on it."""
        is_plain = not isinstance(member.function, Norm) or isinstance(
            member.function.order, Constant
        )
        meaning = explicit(member) if is_plain else None
        return [statement] if meaning is None else [statement, ", that is, ", self._stated(meaning)]

    def _reason(self, fact: Fact, title: str) -> Phrase:
        used = [u for u in fact.uses if not title_of(u).startswith(("definedness", "needed for"))]
        if title.startswith("summed over"):
            terms, weight = listed(self.cite_fact(used[0]) or [["the terms"]]), fact.about
            if isinstance(weight, Expression) and weight != ONE:
                return ["Multiplying ", *terms, " by ", weight, " and summing gives"]
            return ["Summing ", *terms, " gives"]
        if title == "some subgradient":
            return ["Take a subgradient"]
        used = [u for u in used if not u.reason.endswith(_DECIDED) or self._cited_by(u)]
        cites = [cite for u in used for cite in self.cite_fact(u)]
        if title.startswith("the subgradient"):
            return ["By ", *listed(cites), f" and the form of {title},"]
        if isinstance(fact.about, Rival):
            growth = _GROWTH * title.startswith("optimality")
            return [*self._compared(fact.about, cites), growth, ":"]
        return [f"Since {title}", *([", and by ", *listed(cites)] if cites else []), ","]

    def _compared(self, rival: Rival, cites: Sequence[Phrase]) -> Phrase:
        at = optimum_of(rival.program)
        moved = {v: value for v, value in rival.point.items() if value != at[v]}
        where = listed(assignment(v, as_one_array(value)) for v, value in moved.items())
        rest = ", with the rest unchanged" * (len(moved) < len(rival.point))
        why: Phrase = (
            [", which is feasible by ", *listed(cites)] if cites else [", which is feasible"]
        )
        is_free = not rival.program.constraints and not cites
        words: Phrase = ["The optimum of ", rival.program, " is no worse than "]
        return [*words, *(where or ["itself"]), rest, *([] if is_free else why)]

    def _decided(self, fact: Fact, statement: Condition, title: str) -> list[Phrase]:
        grounds = self.grounds([fact.theorem], fact.theorem)
        if self.facts[fact.theorem] is not fact:
            grounds = Grounds([fact.theorem], [])
        is_plain = not any(map(self._is_decided, grounds.steps))
        if title in ("entry by entry", "definedness") and is_plain:
            return self.cites(grounds.steps)
        if title == "the claim" and is_plain and not grounds.steps:
            whose = "That is the claim, once" if self.passages else "The claim is plain once"
            how = "both sides are multiplied out and like terms are collected"
            if getattr(inside_quantifiers(statement)[0], "sign", "==") != "==":
                how += ", by the signs that are declared or that make its terms defined"
            self._say([f"{whose} {how}"])
            return []
        opening: Phrase = [] if title in _UNTITLED else ["for ", *in_words(title)]
        if title.startswith(("the claim, ", "term by term", "a square", "by ", "after ", "at ")):
            opening = [title.removeprefix("the claim, ").replace("a square", "as a square")]
        if "by induction" in fact.reason and (start := start_of_induction(fact.theorem)):
            opening += self.spelt(lambda: [", which starts from ", self.reader.closed(start)], [])
        is_an_order = isinstance(statement, Relation) and statement.is_loewner
        if is_an_order and title == "the claim" and (vector := arbitrary_vector(fact.theorem)):
            words = ["Compare the quadratic forms of the two sides at any vector "]
            self._say([*words, self.reader.read(vector)])
        if fact.statement == FALSE:
            self.line(statement, [], grounds)
            last = self.passages[-1]
            last.words, last.displays = [*last.words, ", we reach a contradiction"], []
            return []
        count, shown = len(self.passages), self.line(statement, opening, grounds)
        if fact.reason.startswith("in the target") and self.passages[count:]:
            self.passages[-1].opens_paragraph = True
        return [[shown]]


def _is_level(value: Expression) -> bool:
    return bool(value.shape) and isinstance(unbroadcast(value), Constant)


def as_one_array(value: Any) -> Any:
    """An array that is put together from arrays of entries, as one of those."""
    if not any(isinstance(part, Stack) for part in value.walk()) or isinstance(value, Shorthand):
        return value
    value = unbroadcast(simplified(value))
    if isinstance(value, Stack) or not any(isinstance(part, Stack) for part in value.walk()):
        return value
    indices = fresh_indices(value.shape, value)
    return stack(simplified(value[indices]), *indices)
