"""The outline of an argument: what is taken, what is checked, and what follows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.calculus.terms import unbroadcast
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.claims.argument import (
    Display,
    Nabla,
    Phrase,
    Sentence,
    assignment,
    by_entries,
    listed,
)
from rsvm_sym.claims.claim import DualValue, Holds, Transfer
from rsvm_sym.derive.counterpart import counterpart, uncertain_symbols
from rsvm_sym.derive.dual import dual
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.conditions import FALSE, Condition, Relation, Subgradient, forall
from rsvm_sym.language.expression import ONE, Constant, Expression
from rsvm_sym.language.indexing import Stack, fresh_indices, stack
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.printing.notation import GREEK
from rsvm_sym.language.program import Program
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.prove.claim_proof import Established
from rsvm_sym.prove.explanation.chain_rule import chain_rule
from rsvm_sym.prove.explanation.duality import dual_passage, infimum_passages, lagrangian_passage
from rsvm_sym.prove.explanation.landmarks import arbitrary_vector, start_of_induction
from rsvm_sym.prove.explanation.lines import Grounds, Lines, capitalised, inside_quantifiers
from rsvm_sym.prove.explanation.reader import TermReader
from rsvm_sym.prove.facts import (
    BothDuals,
    Carried,
    Conjecture,
    Duality,
    Entailments,
    Fact,
    InteriorPoint,
)
from rsvm_sym.prove.statement.claims import optimum_of

_GROWTH = (
    "The cost is convex even without its quadratic part, so a feasible point is worse than the "
    "optimum by at least that part. Hence"
)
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


def _title(fact: Fact) -> str:
    title = fact.reason.removesuffix(_DECIDED[0]).removesuffix(_DECIDED[1])
    for place in ("in the target, ", "in the other problem, ", "Slater's condition, "):
        title = title.removeprefix(place)
    return title


def _in_words(title: str) -> Phrase:
    """A title, in which a Greek letter is set as one."""
    return [" ".join(GREEK.get(word, word) for word in title.split(" "))]


def _reachable(facts: Iterable[Fact], found: dict[Fact, None]) -> dict[Fact, None]:
    for fact in facts:
        if fact not in found:
            _reachable(fact.uses, found)[fact] = None
    return found


class ProofOutline(Lines):
    def __init__(self, found: Established, is_hurried: bool = False) -> None:
        context, self._conclusions = found.context, found.lines
        self._statement, self._claim = context.statement, context.claim
        facts = _reachable((*found.lines, *context.lines.values()), {})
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

    def written(self) -> tuple[Sentence, ...]:
        self._derivations()
        for fact in self._conclusions[::-1]:
            self.cite_fact(fact)
        return tuple(p for p in self.passages if p.words or p.displays)

    def _say(self, words: Phrase, *shown: Any, **options: Any) -> Sentence:
        self.passages.append(Sentence(capitalised(words) if words else [], [*shown], **options))
        return self.passages[-1]

    def _derivations(self) -> None:
        statement = self._statement
        stated = distinct((*statement.programs, *statement.valued))
        stated_nodes = statement.nodes if isinstance(self._claim, Holds) else ()
        for gradient in distinct(g for node in stated_nodes for g in node.gradients):
            plain = Display([Nabla.make((gradient.function, gradient.at)), " = ", gradient.formula])
            self._attempt(chain_rule(gradient), Sentence(["Differentiating gives"], [plain]))
        for program in filter(uncertain_symbols, stated):
            words: Phrase = [
                "With each worst case worked out, ",
                program,
                " is its robust counterpart",
            ]
            self._say(words, counterpart(program), link=":")
        if any(uncertain_symbols(n) for n in statement.nodes) and not any(
            map(uncertain_symbols, stated)
        ):
            self._say(
                ["Each worst case is replaced by its value, from the support function of its set"]
            )
        primals = [step.source for p in stated for step in p.derivations if step.kind == "dual"]
        primals += [self._claim.primal] if isinstance(self._claim, DualValue) else []
        self._duals = set[Program]()
        for primal in primals:
            self._dual(primal)

    def _attempt(self, passages: Iterator[Sentence], otherwise: Sentence) -> None:
        self.passages += self.spelt(lambda: list(passages), [otherwise])

    def _dual(self, primal: Program) -> None:
        if primal not in self._duals:
            self._duals.add(primal)
            self.passages.append(lagrangian_passage(primal))
            plain = Sentence(
                ["Its infimum is worked out through the conjugate of each convex part"]
            )
            self._attempt(infimum_passages(primal), plain)
            self.passages.append(dual_passage(primal))

    def _named(self, program: Program) -> Any:
        is_derived = any(program == dual(primal) for primal in self._duals)
        return "the dual" if is_derived and len(self._duals) == 1 else program

    def _stated(self, condition: Any) -> Condition:
        """For all its indices, and with the names that the argument has given."""
        shown = self.reader.shortened(condition)
        if not {*self._unfixed.values()} & {*shown.free_indices}:
            shown = shown.subs(self._unfixed)
        return forall(
            shown, *(i for i in shown.free_indices if i not in self.reader.lasting.values())
        )

    def _abbreviate(self, key: Any, value: Any) -> None:
        if value.node_count > 5 and {*value.free_indices} == {*key.free_indices}:
            self.reader.abbreviate(key, value)

    def cite_fact(self, fact: Fact) -> list[Phrase]:
        if fact not in self._done:
            outside, self.standing = self.standing, fact.theorem.hypotheses
            self._done[fact] = self._fact(fact)
            self.standing = outside
        return self._done[fact]

    def _fact(self, fact: Fact) -> list[Phrase]:
        match fact.about:
            case InteriorPoint(program, point):
                self._slater(fact, program, point)
            case Conjecture():
                self._candidate(fact, fact.about)
            case Carried():
                self._carried(fact, fact.about)
            case Duality(primal):
                self._dual(primal)
                self.cite_fact(fact.uses[-1])
                self._say(["So strong duality holds: ", primal, " has the value of the dual"])
                self.cite_fact(fact.uses[-2])
            case BothDuals(primals):
                for primal in primals:
                    self._dual(primal)
                for used in fact.uses:
                    self.cite_fact(used)
                self._say(["By strong duality, each problem has the value of its dual"])
            case Entailments(ways):
                for shown, one in zip(ways, ("first", "second"), strict=True):
                    words = [f"Suppose that the {one} system holds, and check the other"]
                    self._homes["suppose"] = self._say(
                        words, link=". We have", opens_paragraph=True
                    )
                    self._checks(shown)
            case _ if fact in self._optima:
                self._homes[fact] = self._say([], link="")
            case _ if isinstance(fact.statement, str):
                return self._about_a_whole(fact)
            case _:
                return self._formula(fact)
        return []

    def _about_a_whole(self, fact: Fact) -> list[Phrase]:
        if fact.uses and fact.uses[0] in self._optima:
            self.cite_fact(fact.uses[0])
            self.cite_fact(fact.uses[1])
            program = self._optima[fact.uses[0]]
            at, families = optimum_of(program), counterpart(program).constraints
            prices = listed(
                [at[c.multiplier] >= 0 if c.cone == "nonnegative" else at[c.multiplier]]
                for c in families
            )
            words = [
                ", with the multipliers " if families[1:] else ", with the multiplier ",
                *prices,
            ] * bool(prices)
            home = self._say(
                ["So its optimum meets the KKT conditions", *words], link=". In particular,"
            )
            earlier = self._homes[fact.uses[0]]
            if not earlier.displays:
                self._homes[fact.uses[0]] = home
            self._homes[fact] = home
            return []
        if not fact.uses and fact.reason in ("declared", "proved apart"):
            self.reader.begin()
            shown = self.spelt(lambda: [Display([self.reader.closed(fact.theorem.conclusion)])], [])
            self._say([str(fact.statement).rstrip(".")], *shown, link=":")
            return [shown or ["that"]]
        for used in fact.uses:
            self.cite_fact(used)
        ending = " by the rules of composition" * (fact.reason == "by its form")
        self._say([("So t" if fact.uses else "T") + str(fact.statement)[1:].rstrip(".") + ending])
        return []

    def _slater(self, fact: Fact, program: Program, point: Any) -> None:
        problem = self._statement.problem(program)
        words: list[Any] = [program]
        if not problem.certain.constraints and not problem.about_variables:
            self._say([*words, " is convex and has no constraints"])
            return
        at = optimum_of(program)
        moved = {v: point[v] for v in problem.certain.variables if point[v] != at[v]}
        where = listed(assignment(v, _entrywise(value)) for v, value in moved.items())
        rest = ", with the rest at the optimum" * (len(moved) < len(problem.certain.variables))
        is_weak = any(family.is_affine and not family.is_conic for family in problem.families)
        remark = " (an affine constraint need not be strict)" * is_weak
        words.append(f" is convex, and meets Slater's condition{remark} at ")
        self._say([*words, *where, rest] if moved else [*words, "its optimum"])
        self._checks([used for used in fact.uses if used.scripts and self._cited_by(used)])

    def _candidate(self, fact: Fact, about: Conjecture) -> None:
        program, point, claim = about.program, about.point, self._claim
        stated = {**claim.point, **claim.multipliers} if isinstance(claim, Transfer) else {}
        for used in _reachable(fact.uses, {}):
            if used.uses and used.uses[0] in self._optima and isinstance(used.statement, str):
                self.cite_fact(used)
        for pair in claim.data.items() if isinstance(claim, Transfer) else ():
            self._abbreviate(*by_entries(*pair))
        values, certain = list[Phrase](), counterpart(program)
        for key, value in point.items():
            if stated.get(key) != value and key in (*certain.variables, *certain.multipliers):
                entry, spelt = by_entries(key, _entrywise(value))
                if isinstance(spelt, Named) and spelt.name.endswith("_new"):
                    spelt = spelt.body
                values.append([entry, " = ", self.reader.shortened(spelt)])
                self._abbreviate(key, value)
                self._abbreviate(entry, spelt)
        words: Phrase = [
            "In ",
            program,
            ", take the stated point" if stated else ", take the point",
        ]
        self._say([*words, *([", with ", *listed(values)] if values else [])], opens_paragraph=True)
        if about.by_kkt:
            self._checks(fact.uses)
            self._say(["So the point meets the KKT conditions of a convex problem, and is optimal"])
        else:
            self._checks(fact.uses[:-1])
            words = ["Suppose that some feasible point of ", program, " were better"]
            self._homes["suppose"] = self._say(words, link=". Then", opens_paragraph=True)
            self.cite_fact(fact.uses[-1])
            self._say(["So the point is optimal"])

    def _carried(self, fact: Fact, about: Carried) -> None:
        start, end = self._named(about.start), self._named(about.end)
        changes = listed(assignment(v, _entrywise(e)) for v, e in about.point.items() if v != e)
        words = [
            "Take any feasible point of ",
            start,
            *([", and put ", *changes] if changes else []),
        ]
        self._homes["suppose"] = self._say(words, link=". We have", opens_paragraph=True)
        self._is_maximised = about.start.sense == "maximize"
        self._checks(fact.uses)
        self._say(["So ", end, " has a feasible point that is no worse"])

    def _cited_by(self, fact: Fact) -> list[Any]:
        """The lines and lemmas behind a fact that was decided."""
        own = fact.theorem if self.facts[fact.theorem] is fact else None
        return self.behind(self.grounds([fact.theorem], own))

    def _checks(self, facts: Sequence[Fact]) -> None:
        """Conditions to meet. One that is evident, or that restates a line, is only named."""
        evident, restated = list[Phrase](), list[Phrase]()
        for fact in distinct(facts):
            title = _title(fact)
            if (
                title.startswith(("definedness", "needed for", "the declaration"))
                and not fact.scripts
            ):
                continue
            steps = self.grounds([fact.theorem], fact.theorem).steps
            twin = self.facts[fact.theorem]
            if twin is not fact or (
                len(steps) == 1
                and steps[0] in self.facts
                and self.facts[steps[0]].statement == fact.statement
            ):
                cites = self.cite_fact(twin) if twin is not fact else self.cites(steps)
                (restated if cites else evident).append(
                    [*_in_words(title), *([" holds by ", *listed(cites)] if cites else [])]
                )
            elif title == "the objective" and not steps:
                self._same_objective(fact.statement)
            elif not steps:
                evident.append(_in_words(title))
            else:
                self.cite_fact(fact)
        if restated:
            self._say([*listed(restated)])
        if evident:
            self._say([*listed(evident), f" hold{'s' * (len(evident) == 1)} by inspection"])

    def _same_objective(self, costs: Any) -> None:
        ours, theirs = costs.args
        if self._normal(self._statement.names.term(ours - theirs)).terms:
            self._say(["Multiplied out, the costs have"], Display([costs]))
        elif likeness(ours) == likeness(theirs):
            self._say(["The objective is the same"])
        else:
            sides = (-ours, -theirs) if self._is_maximised else costs.args
            self._say(
                ["Multiplied out, the objectives agree:"], Display([sides[0], " = ", sides[1]])
            )

    def _formula(self, fact: Fact) -> list[Phrase]:
        statement, title = self._stated(fact.statement), _title(fact)
        if self.facts[fact.theorem] is not fact and title != "the claim":
            return self.cite_fact(self.facts[fact.theorem])
        if fact.reason.endswith(_DECIDED) or "by induction" in fact.reason:
            return self._decided(fact, statement, title)
        shown, home = Display([statement]), None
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
                _in_words(title.removeprefix("suppose").strip())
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
            self._say([lead], shown)
        else:
            self._say(self._reason(fact, title), shown)
        return [[shown]]

    def _with_its_meaning(self, statement: Condition, member: Subgradient) -> Phrase:
        """A subgradient of a 1-norm or a kink is spelt out, since cases will rest on it."""
        is_plain = not isinstance(member.function, Norm) or isinstance(
            member.function.order, Constant
        )
        meaning = explicit(member) if is_plain else None
        return [statement] if meaning is None else [statement, ", that is, ", self._stated(meaning)]

    def _reason(self, fact: Fact, title: str) -> Phrase:
        used = [u for u in fact.uses if not _title(u).startswith(("definedness", "needed for"))]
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
        if title.startswith("optimality"):
            return [_GROWTH, *([", by ", *listed(cites)] if cites else []), ","]
        return [f"Since {title}", *([", and by ", *listed(cites)] if cites else []), ","]

    def _decided(self, fact: Fact, statement: Condition, title: str) -> list[Phrase]:
        grounds = self.grounds([fact.theorem], fact.theorem)
        if self.facts[fact.theorem] is not fact:
            grounds = Grounds([fact.theorem], [])
        is_plain = not any(map(self._is_decided, grounds.steps))
        if title in ("entry by entry", "definedness") and is_plain:
            return self.cites(grounds.steps)
        if title == "the claim" and is_plain and not grounds.steps:
            whose = "That is the claim, once" if self.passages else "The claim is plain once"
            self._say([f"{whose} both sides are multiplied out and like terms are collected"])
            return []
        opening: Phrase = [] if title in _UNTITLED else ["for ", *_in_words(title)]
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


def _entrywise(value: Any) -> Any:
    """An array that is put together from arrays of entries, as one of those."""
    if not any(isinstance(part, Stack) for part in value.walk()) or isinstance(value, Shorthand):
        return value
    value = unbroadcast(simplified(value))
    if isinstance(value, Stack) or not any(isinstance(part, Stack) for part in value.walk()):
        return value
    indices = fresh_indices(value.shape, value)
    return stack(simplified(value[indices]), *indices)
