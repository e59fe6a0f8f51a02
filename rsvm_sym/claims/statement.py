"""A claim as a mathematical statement, followed by the problems that it speaks of."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec

from rsvm_sym.claims.claim import (
    Claim,
    Convex,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    IsDual,
    SameValue,
    Together,
    Transfer,
    Unique,
)
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.errors import ModelError
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Stack
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.printing.latex import LATEX
from rsvm_sym.language.printing.marks import Marks, marked_as
from rsvm_sym.language.printing.notation import TEXT, Notation, Row
from rsvm_sym.language.printing.page import Page, Printable, nodes_of
from rsvm_sym.language.program import Optimal, Program, programs_in
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol, sizes_in

Options = ParamSpec("Options")


def _subjects(claim: Claim) -> Iterator[Printable]:
    match claim:
        case Holds():
            yield claim.condition
        case EquivalentSystems() | EquivalentProblems() | SameValue():
            yield from (claim.left, claim.right)
        case IsDual():
            yield from (claim.primal, claim.written)
        case Convex() | Unique():
            yield claim.program
        case Transfer():
            yield from (claim.source, claim.target)
            for mapping in (claim.point, claim.multipliers, claim.data):
                yield from (*mapping.keys(), *mapping.values())
        case Together():
            for part in claim.parts:
                yield from _subjects(part)
        case _:
            raise ModelError(
                f"{type(claim).__name__} is no kind of claim. Make one, as in rs.holds(…)."
            )
    yield from claim.given


def formulas_of(claim: Claim) -> list[Node]:
    """Every formula in the claim, in its `given` and in the problems that it names."""
    return [node for subject in _subjects(claim) for node in nodes_of(subject)]


def problems_of(claim: Claim) -> list[Program]:
    """The problems that the claim speaks of. One may come twice, and under two names."""
    stated = [subject for subject in _subjects(claim) if isinstance(subject, Program)]
    return [*stated, *(p for node in formulas_of(claim) for p in programs_in(node))]


def _all_formulas(claim: Claim) -> list[Node]:
    return [*formulas_of(claim), *(n for p in distinct(problems_of(claim)) for n in nodes_of(p))]


def _solved(claim: Claim) -> Iterator[Program]:
    """The problems whose optima the claim reads, in the order of a witness: premises first."""
    yield from programs_in(*claim.given)
    match claim:
        case Together():
            for part in claim.parts:
                yield from _solved(part)
        case Transfer():
            yield from (*programs_in(*claim.source.parts), claim.source)
        case Unique():
            yield from (*programs_in(*claim.program.parts), claim.program)
    yield from programs_in(*formulas_of(claim))


def _give_titles(problems: Sequence[Program], marks: Marks) -> None:
    """Each problem's first name, or else its number. No two problems get one title."""
    for number, program in enumerate(distinct(problems), 1):
        name = next((p.name for p in problems if p.name and p == program), None)
        if name is None:
            marks.numbered.append(program)
        wanted = name or f"problem {number}"
        titles = itertools.chain([wanted], (f"{wanted} [{k}]" for k in itertools.count(2)))
        marks.titles[program] = next(t for t in titles if t not in marks.titles.values())


def _marks_of(claim: Claim) -> Marks:
    """The marks of the statement. They depend on the claim alone, and not on what is printed."""
    nodes = _all_formulas(claim)
    parts = distinct(part for node in nodes for part in node.walk())
    data = [part for part in parts if isinstance(part, Symbol) and part.role == "data"]
    marks = Marks(list(distinct(_solved(claim))))
    marks.leaves = [part for part in parts if isinstance(part, Symbol | Dim | Named | Index)]
    # A witness lists data, sizes and variables under their bare names, so those take no prime.
    variables = [part for part in parts if isinstance(part, Symbol) and part.role == "variable"]
    for leaf in (*data, *sizes_in(*nodes), *variables, *marks.leaves):
        if isinstance(leaf, Symbol | Dim | Named) and not isinstance(leaf, Optimal):
            marks.primes(leaf)
    _give_titles(problems_of(claim), marks)
    return marks


def with_the_claims_marks(
    judge: Callable[Concatenate[Claim, Options], Verdict],
) -> Callable[Concatenate[Claim, Options], Verdict]:
    """Make all that `judge` puts into words, and its verdict, use the marks of the statement."""

    @wraps(judge)
    def marked(claim: Claim, /, *arguments: Options.args, **options: Options.kwargs) -> Verdict:
        marks = _marks_of(claim)
        with marked_as(marks):
            return replace(judge(claim, *arguments, **options), marks=marks)

    return marked


def _is_declared(symbol: Symbol) -> bool:
    return symbol.role == "data" or (symbol.role == "variable" and symbol.declaration.symmetric)


class Statement:
    """A claim on a page of its own. A proof that is laid out on `page` keeps the claim's marks."""

    def __init__(self, claim: Claim, notation: Notation, verdict: Verdict | None = None) -> None:
        nodes = _all_formulas(claim)
        self.claim = claim
        self.programs = distinct(problems_of(claim))
        self._functions = [p for node in nodes for p in node.walk() if isinstance(p, OfAClass)]
        self._data = distinct(s for node in nodes for s in node.symbols if _is_declared(s))
        if verdict is not None:
            steps = [step.statement for step in verdict.proof.steps] if verdict.proof else []
            nodes += [*verdict.conditions, *(step for step in steps if isinstance(step, Node))]
        self.marks = verdict.marks if verdict is not None and verdict.marks else _marks_of(claim)
        self.page = Page(notation, nodes, self.marks)
        self._words = notation.words

    def rows(self) -> list[Row]:
        """The claim, its premises, its problems and the legend."""
        page, words = self.page, self._words
        rows = self._assertion(self.claim) + page.rows("given", self.claim.given)
        declared = [fact for symbol in self._data for fact in page.declaration(symbol)]
        declared += distinct(fact for f in self._functions for fact in page.function_class(f))
        if declared:
            rows.append((words("declared"), page.notation.join(",", declared), ""))
        for program in self.programs:
            rows += page.heading(program) + self._indented(page.program_rows(program))
        return rows + page.legend()

    def _indented(self, rows: list[Row]) -> list[Row]:
        return [(self._words("  ") + label, body, remark) for label, body, remark in rows]

    def _title(self, program: Program) -> str:
        return self.marks.titles[program]

    def _sentence(self, text: str) -> list[Row]:
        return [(self._words("claim"), self._words(text), "")]

    def _assertion(self, claim: Claim) -> list[Row]:
        page, words, title = self.page, self._words, self._title
        match claim:
            case Holds():
                return [page.row("claim", claim.condition)]
            case EquivalentSystems():
                rows = self._sentence("systems 1 and 2 have the same solutions")
                for number, system in enumerate((claim.left, claim.right), 1):
                    rows.append((words(f"system {number}:"), "", ""))
                    rows += self._indented(page.system_rows(system))
                return rows
            case EquivalentProblems():
                both = f"{title(claim.left)} and {title(claim.right)}"
                return self._sentence(f"{both} have the same feasible set and objective")
            case SameValue():
                both = f"{title(claim.left)} and {title(claim.right)}"
                return self._sentence(f"{both} have the same optimal value")
            case IsDual():
                dual = f"the Lagrange dual of {title(claim.primal)}"
                return self._sentence(f"{title(claim.written)} has the value of {dual}")
            case Convex():
                return self._sentence(f"{title(claim.program)} is convex")
            case Unique():
                names = page.notation.join(",", [page.names.spell(name) for name in claim.names])
                opening = words(f"all optima of {title(claim.program)} agree in ")
                return [(words("claim"), opening + names, "")]
            case Transfer():
                source, target = title(claim.source), title(claim.target)
                return [
                    *self._sentence(f"each optimum of {source} gives an optimum of {target}"),
                    *self._assignments("at the point", claim.point),
                    *self._assignments("with multipliers", claim.multipliers),
                    *self._assignments("with the data", claim.data),
                ]
            case Together():
                rows = self._sentence("each of these parts holds")
                for number, part in enumerate(claim.parts, 1):
                    own = page.rows("given", [c for c in part.given if c not in claim.given])
                    rows.append((words(f"part {number}:"), "", ""))
                    rows += self._indented(self._assertion(part) + own)
                return rows
        raise TypeError(f"{type(claim).__name__} is not a kind of claim")

    def _assignments(self, label: str, mapping: Mapping[Symbol, Expression]) -> list[Row]:
        page, rows = self.page, list[Row]()
        for symbol, value in mapping.items():
            key: Expression = symbol
            while isinstance(value, Stack) and value.bound_index not in key.free_indices:
                key, value = key[value.bound_index], value.body
            with page.binding(distinct((*key.free_indices, *value.free_indices))):
                line = page.notation.join("becomes", [page.within(key), page.within(value)])
            rows.append((self._words("" if rows else label), line, ""))
        return rows


def statement_text(claim: Claim) -> str:
    """The claim in Unicode text."""
    return TEXT.table(Statement(claim, TEXT).rows())


def statement_latex(claim: Claim) -> str:
    """The claim for LaTeX's math mode."""
    return LATEX.table(Statement(claim, LATEX).rows())
