"""The outline of an argument: what is taken, what is checked, and what follows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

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
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.prove.explanation.chain_rule import chain_rule
from rsvm_sym.prove.explanation.duality import dual_passage, infimum_passages, lagrangian_passage
from rsvm_sym.prove.explanation.fact_lines import (
    FactLines,
    as_one_array,
    in_words,
    reachable,
    title_of,
)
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


class ProofOutline(FactLines):
    def written(self) -> tuple[Sentence, ...]:
        self._derivations()
        for fact in self._conclusions[::-1]:
            self.cite_fact(fact)
        return tuple(p for p in self.passages if p.words or p.displays)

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
            formula = fact.theorem.conclusion
            if formula.op == "implies" and self._normal(formula.args[0]).constant == 1:
                formula = formula.args[1]
            shown = self.spelt(lambda: [Display([self.reader.closed(formula)])], [])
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
        where = listed(assignment(v, as_one_array(value)) for v, value in moved.items())
        rest = ", with the rest at the optimum" * (len(moved) < len(problem.certain.variables))
        is_weak = any(family.is_affine and not family.is_conic for family in problem.families)
        remark = " (an affine constraint need not be strict)" * is_weak
        words.append(f" is convex, and meets Slater's condition{remark} at ")
        self._say([*words, *where, rest] if moved else [*words, "its optimum"])
        self._checks([used for used in fact.uses if used.scripts and self._cited_by(used)])

    def _candidate(self, fact: Fact, about: Conjecture) -> None:
        program, point, claim = about.program, about.point, self._claim
        stated = {**claim.point, **claim.multipliers} if isinstance(claim, Transfer) else {}
        for used in reachable(fact.uses, {}):
            if used.uses and used.uses[0] in self._optima and isinstance(used.statement, str):
                self.cite_fact(used)
        for pair in claim.data.items() if isinstance(claim, Transfer) else ():
            self._abbreviate(*by_entries(*pair))
        values, certain = list[Phrase](), counterpart(program)
        for key, value in point.items():
            if stated.get(key) != value and key in (*certain.variables, *certain.multipliers):
                entry, spelt = by_entries(key, as_one_array(value))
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
        changes = listed(assignment(v, as_one_array(e)) for v, e in about.point.items() if v != e)
        words = [
            "Take any feasible point of ",
            start,
            *([", and put ", *changes] if changes else []),
        ]
        self._homes["suppose"] = self._say(words, link=". We have", opens_paragraph=True)
        self._is_maximised = about.start.sense == "maximize"
        self._checks(fact.uses)
        self._say(["So ", end, " has a feasible point that is no worse"])

    def _checks(self, facts: Sequence[Fact]) -> None:
        """Conditions to meet. One that is evident, or that restates a line, is only named."""
        evident, restated = list[Phrase](), list[Phrase]()
        for fact in distinct(facts):
            title = title_of(fact)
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
                    [*in_words(title), *([" holds by ", *listed(cites)] if cites else [])]
                )
            elif title == "the objective" and not steps:
                self._same_objective(fact.statement)
            elif not steps:
                evident.append(in_words(title))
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
