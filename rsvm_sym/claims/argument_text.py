"""An argument as plain text, as a lemma and proof in LaTeX, and as HTML."""

from __future__ import annotations

import copy
import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from string import ascii_lowercase
from typing import ClassVar

from rsvm_sym.claims.abbreviations import abbreviated
from rsvm_sym.claims.argument import Argument, Display, Nabla, Phrase, Sentence, listed
from rsvm_sym.claims.lemma import assertion, setting, unnumbered
from rsvm_sym.claims.statement import formulas_of, problems_of
from rsvm_sym.claims.verdict import Proof, Verdict
from rsvm_sym.errors import ModelError
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.assumptions import HasOptimum
from rsvm_sym.language.conditions import Condition, forall
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.printing.latex import LATEX
from rsvm_sym.language.printing.mathml import MATHML
from rsvm_sym.language.printing.notation import TEXT, Notation, Row
from rsvm_sym.language.printing.page import Page, nodes_of
from rsvm_sym.language.printing.pieces import Level, Piece
from rsvm_sym.language.program import Program

_ORACLES = {
    "z3": "a step of arithmetic that z3 decided",
    "gradient": "the derived gradient",
    "curvature": "convexity, by the rules of composition",
    "worst case": "the derived worst case",
    "multipliers": "the existence of multipliers",
    "kkt": "the derived KKT system",
    "dual": "the derived dual",
}
_TIE = "\N{NO-BREAK SPACE}"
_SIGNS = {" = ": "==", ", ": ","}
# In glyphs: what may stand within a sentence, and what fits on a displayed line of LaTeX.
_INLINE, _WIDTH = 48, 72


class _Page(Page):
    def piece(self, node: Node) -> Piece:
        if not isinstance(node, Nabla):
            return super().piece(node)
        sign = self.notation.scripts(self.notation.signs["nabla"], [self.within(node.args[1])])
        function = self.within(node.args[0], Level.POWER)
        return Piece(sign + self.notation.signs["times"] + function, Level.PRODUCT)


class _Layout:
    """Plain text. Subclasses say how prose, formulas and displays are marked up."""

    notation: ClassVar[Notation] = TEXT

    def __init__(self, proof: Proof) -> None:
        if proof.argument is None:
            raise ModelError("this proof holds no argument. Use the verdict of rs.check(claim).")
        self._argument: Argument = proof.argument
        self._oracles, self._claims = proof.oracles, [claim for claim, _ in proof.argument.parts]
        sentences = (each for _, part in self._argument.parts for each in part.written())
        phrases = [phrase for each in sentences for phrase in each.phrases()]
        items = [item for phrase in phrases for item in phrase]
        self._stated = [n for c in self._claims for n in formulas_of(c)]
        self._stated += [n for c in self._claims for p in problems_of(c) for n in nodes_of(p)]
        nodes = [item for item in items if isinstance(item, Node)]
        taken = {getattr(part, "name", "") for n in (*nodes, *self._stated) for part in n.walk()}
        self._short = abbreviated(nodes, taken)
        self._is_in_proof = False
        self._cited = {item for item in items if isinstance(item, Display)}
        self._tags: dict[Display, str] = {}
        self._titles = {unnumbered(p): t for p, t in reversed(self._argument.marks.titles.items())}
        marks = copy.copy(self._argument.marks)
        marks.optima, marks.meanings = [*marks.optima], {k: [*v] for k, v in marks.meanings.items()}
        self._page = _Page(self.notation, [*self._stated, *self._short.values()], marks)

    def prose(self, text: str) -> str:
        return text

    def inline(self, formula: str) -> str:
        return formula.replace(" ", _TIE) if len(formula) < _WIDTH else formula

    def length(self, formula: str) -> int:
        return len(formula)

    def displayed(self, rows: Sequence[Row]) -> str:
        """Each row has a tag, a formula and a remark."""
        return (
            "".join(f"\n\t{tag:<5}{body}   {remark}".rstrip() for tag, body, remark in rows) + "\n"
        )

    def problem(self, title: str, rows: Sequence[Row]) -> str:
        return (
            "".join(f"\n\t{line}" for line in [f"{title}:", *TEXT.table(rows).splitlines()]) + "\n"
        )

    def paragraphs(self, texts: Sequence[str]) -> str:
        lines = (line for text in texts for line in [*filter(str.strip, text.splitlines()), ""])
        filled = (
            line.expandtabs(4)
            if line.startswith("\t")
            else textwrap.fill(line.strip(), 100, break_on_hyphens=False, break_long_words=False)
            for line in lines
        )
        return "\n".join(filled).rstrip().replace(_TIE, " ")

    def _title(self, program: Program) -> str:
        default = program.name or f"problem {len(self._titles) + 1}"
        return self._titles.setdefault(unnumbered(program), default)

    def _formula(self, node: Node) -> str:
        node = self._short.get(node, node) if self._is_in_proof else node
        with self._page.binding(node.free_indices):
            return self._page.piece(node).text

    def _math(self, phrase: Phrase) -> str:
        signs, words = self.notation.signs, self.notation.words
        return "".join(
            self._formula(item)
            if isinstance(item, Node)
            else signs[_SIGNS[item]]
            if item in _SIGNS
            else words(str(item))
            for item in phrase
        )

    def _sentence(self, phrase: Phrase) -> str:
        parts: list[str] = []
        if phrase and isinstance(phrase[0], Program):
            phrase = ["Problem " + self._title(phrase[0]).removeprefix("problem "), *phrase[1:]]
        for is_math, group in itertools.groupby(
            phrase, lambda i: isinstance(i, Node) or i == " = "
        ):
            run = list(group)
            parts += [self.inline(self._math(run))] if is_math else map(self._word, run)
        return "".join(parts)

    def _word(self, item: object) -> str:
        if isinstance(item, Display):
            return self._tags[item]
        return self.prose(self._title(item) if isinstance(item, Program) else str(item))

    def _row(self, display: Display) -> Row:
        if display in self._cited:
            rounds, letter = divmod(len(self._tags), len(ascii_lowercase))
            self._tags[display] = f"({ascii_lowercase[letter]}{rounds or ''})"
        remark = self._sentence(display.remark)
        return self._tags.get(display, ""), self._math(display.content), remark and f"[{remark}]"

    def _formulas(self, rows: list[Row], end: str) -> str:
        """Within the sentence if they are short and none has a tag, and otherwise displayed."""
        if len(rows) < 4 and all(not t and not r and self.length(f) < _INLINE for t, f, r in rows):
            return f" {''.join(listed([self.inline(formula)] for _, formula, _ in rows))}{end} "
        marks = (self.notation.words(mark) for mark in [*"," * (len(rows) - 1), end])
        return self.displayed([(t, f + m, r) for (t, f, r), m in zip(rows, marks, strict=True)])

    def _passage(self, passage: Sentence) -> str:
        text = self._sentence(passage.words) + passage.link * bool(passage.displays)
        problems = [p for p in passage.displays if isinstance(p, Program)]
        for program in problems:
            title = self.prose(self._title(program))
            text += self.problem(title, self._page.program_rows(_without_notes(program)))
        rows = [self._row(shown) for shown in passage.displays if isinstance(shown, Display)]
        meanings = [("", line, "") for line in self._page.definitions()]
        if rows:
            text += self._formulas(rows, "," if meanings else ".")
        elif not problems:
            text += ", " if meanings else ". "
        text += "where" + self._formulas(meanings, ".") if meanings else ""
        text += self._sentence(passage.sequel) + ". " if passage.sequel else ""
        meanings = [("", line, "") for line in self._page.definitions()]
        return text + ("Here" + self._formulas(meanings, ".") if meanings else "")

    def _passages(self, passages: Sequence[Sentence], opening: str = "") -> list[str]:
        texts = [opening]
        for k, passage in enumerate(passages):
            texts += [""] * (passage.opens_paragraph and k > 0)
            texts[-1] += self._passage(passage)
        return texts

    def _part(self, number: int) -> str:
        return f"Part {number}. " * (len(self._claims) > 1)

    def lemma(self, conditions: Sequence[Condition] = ()) -> str:
        page, parts = self._page, distinct(p for node in self._stated for p in node.walk())
        data = distinct(s for node in self._stated for s in node.symbols if s.role == "data")
        # These only say which function of its class the tester draws.
        drawn = {t for f in parts if isinstance(f, OfAClass) for t in {*f.tables} - {*f.parameters}}
        facts = [fact for s in data if s not in drawn for fact in page.declaration(s)]
        functions = [
            part for part in parts if isinstance(part, OfAClass) and part.kind != "support"
        ]
        convex = self.notation.words(" is convex")
        facts += [page.abstract_name(f.name, f.tables[0]) + convex for f in functions]
        facts += [fact for function in functions for fact in page.function_class(function)]
        declared = "".join(listed([self.inline(fact)] for fact in distinct(facts)))
        opening = list(setting(self._claims))
        if conditions := [c for c in conditions if not _is_about_an_optimum(c)]:
            needed = [Display([c]) for c in map(_for_all, conditions)]
            opening.append(Sentence(["For all to be defined, assume that"], [*needed]))
        texts = self._passages(opening, declared and f"Assume that {declared}. ")
        for number, claim in enumerate(self._claims, 1):
            texts += [""] * bool(self._part(number))
            texts[-1] += "".join(self._passages(list(assertion(claim)), self._part(number)))
        return self.paragraphs([text for text in texts if text])

    def proof(self) -> str:
        self._is_in_proof, texts = True, []
        for number, (_, passages) in enumerate(self._argument.parts, 1):
            texts += self._passages(passages.written(), self._part(number))
        return self.paragraphs([*texts, self.prose(" ".join(self._trust()))])

    def _trust(self) -> Iterator[str]:
        oracles = "; ".join(_ORACLES.get(name, name) for name in self._oracles)
        yield "The kernel checked this proof" + (
            f", and took on trust: {oracles}." if oracles else ", with no oracle."
        )
        if cited := self._argument.cited:
            yield f"It cites {'; '.join(f'{name} ({book})' for name, book in cited.items())}."


def _without_notes(program: Program) -> Program:
    return replace(program, notes=())


def _is_about_an_optimum(condition: Condition) -> bool:
    return isinstance(condition, HasOptimum)


def _for_all(condition: Condition) -> Condition:
    return forall(condition, *condition.free_indices)


class _Latex(_Layout):
    notation = LATEX

    def prose(self, text: str) -> str:
        return _escaped(text)

    def inline(self, formula: str) -> str:
        return f"${_breakable(formula) if self.length(formula) > _INLINE else formula}$"

    def length(self, formula: str) -> int:
        bare = re.sub(r"\\(left|right|text|mathrm|frac)\b|[_^]\{[^{}]{0,6}\}|\\,", "", formula)
        return len(re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+|[-+=<>]", "xx", bare))) * 5 // 6

    def _fitted(self, formula: str, room: int) -> str:
        """A long formula is set as a paragraph, in which TeX breaks it at its signs."""
        if self.length(formula) <= room:
            return formula
        box = rf"\parbox[t]{{{0.88 * room / _WIDTH:.2f}\linewidth}}"
        return rf"{box}{{\raggedright\hangindent2em$\displaystyle {_breakable(formula)}$}}"

    def _packed(self, rows: Sequence[Row]) -> list[Row]:
        """Short formulas with no tag share a line."""
        packed = list(rows[:1])
        for row in rows[1:]:
            both = rf"{packed[-1][1]} \qquad {row[1]}"
            if any((*row[::2], *packed[-1][::2])) or self.length(both) > _WIDTH:
                packed.append(row)
            else:
                packed[-1] = ("", both, "")
        return packed

    def displayed(self, rows: Sequence[Row]) -> str:
        lines = [
            self._fitted(body + (remark and rf"\quad\allowbreak\text{{{remark}}}"), _WIDTH)
            + (tag and rf" \tag{{{tag[1:-1]}}}")
            for tag, body, remark in self._packed(rows)
        ]
        if len(lines) == 1:
            return f"\n\\begin{{equation*}}\n{lines[0]}\n\\end{{equation*}}\n"
        return (
            "\n\\begin{gather*}\n" + " \\\\\n".join("{}" + s for s in lines) + "\n\\end{gather*}\n"
        )

    def problem(self, title: str, rows: Sequence[Row]) -> str:
        fitted = [
            (label, self._fitted(rf"{body} \qquad {remark}", _WIDTH - 16), "")
            for label, body, remark in rows
        ]
        table = LATEX.table(fitted)
        return f"\n\\begin{{equation*}}\n{table} \\tag*{{{title}}}\n\\end{{equation*}}\n"

    def paragraphs(self, texts: Sequence[str]) -> str:
        return "\n\n".join(re.sub(r"\n+", "\n", text.strip()) for text in texts)


def _escaped(text: str) -> str:
    """The notation escapes it for math mode, so its plain runs are taken back out."""
    pieces = re.split(r"\\text\{((?:[^{}]|\{\w\})*)\}", LATEX.words(text))
    return "".join(piece if k % 2 else piece and f"\\({piece}\\)" for k, piece in enumerate(pieces))


def _breakable(formula: str) -> str:
    """TeX breaks no line between \\left and \\right, nor within words."""
    sized = re.sub(r"\\(left|right)(?![a-z])", lambda side: rf"\Big{side[1][0]}", formula)
    return re.sub(r"(\\text\{ (?:and|or) \})", r"\1\\allowbreak ", sized)


class _Html(_Layout):
    notation = MATHML

    def prose(self, text: str) -> str:
        return escape(text)

    def inline(self, formula: str) -> str:
        return f"<math>{formula}</math>"

    def length(self, formula: str) -> int:
        return len(re.sub(r"<[^>]*>|&#160", "", formula)) * 3 // 2

    def displayed(self, rows: Sequence[Row]) -> str:
        lines = (f"<tr><th>{t}</th><td>{MATHML.line(f)} {r}</td></tr>" for t, f, r in rows)
        return f'<table class="formula">{"".join(lines)}</table>'

    def problem(self, title: str, rows: Sequence[Row]) -> str:
        return f"<div>{title}:</div>{MATHML.table(rows)}"

    def paragraphs(self, texts: Sequence[str]) -> str:
        return "".join(f'<div style="margin: 0.6em 0">{text}</div>' for text in texts)


def argument_text(proof: Proof) -> str:
    """The proof in sentences, with the marks and titles of the claim's statement."""
    return _Layout(proof).proof()


def argument_html(proof: Proof) -> str:
    """The same in HTML with MathML, which needs no script and no style sheet."""
    return _Html(proof).proof()


def lemma_latex(verdict: Verdict, name: str | None = None) -> str:
    """A `lemma` and a `proof` environment, for a document that has amsmath and amsthm."""
    if not isinstance(verdict, Verdict):
        raise ModelError(
            f"a lemma is made from a verdict, not {verdict!r:.60}. Use rs.check(claim)."
        )
    if verdict.proof is None:
        raise ModelError(
            f"only a proved claim has a lemma and proof, and this one is {verdict.status}. "
            "Use rs.latex(claim) for its statement."
        )
    layout = _Latex(verdict.proof)
    title = f"[{{{layout.prose(name)}}}]" if name else ""
    return (
        f"\\begin{{lemma}}{title}\n{layout.lemma(verdict.conditions)}\n\\end{{lemma}}\n"
        f"\\begin{{proof}}\n{layout.proof()}\n\\end{{proof}}\n"
    )


_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amsthm}
\newtheorem{lemma}{Lemma}
\allowdisplaybreaks
\setlength{\textwidth}{6.7in}\setlength{\oddsidemargin}{-0.1in}
\setlength{\textheight}{9.6in}\setlength{\topmargin}{-0.9in}
\setlength{\emergencystretch}{3em}
\begin{document}
\setlength{\abovedisplayskip}{4pt plus 2pt}\setlength{\belowdisplayskip}{4pt plus 2pt}
"""


def no_proof_latex(name: str, status: str) -> str:
    """The line that stands for a claim that is not proved."""
    return f"\\noindent {_escaped(f'{name} is {status}, so it has no proof here.')}\n"


def latex_document(paragraphs: Iterable[str]) -> str:
    """A whole LaTeX file, which declares the `lemma` environment."""
    return _PREAMBLE + ("\n".join(paragraphs) or "There are no claims.\n") + "\\end{document}\n"


def lemmas_latex(verdicts: Mapping[str, Verdict]) -> str:
    """A whole LaTeX file, with a lemma for each named verdict, or a line if it has no proof."""
    return latex_document(
        no_proof_latex(str(name), verdict.status)
        if isinstance(verdict, Verdict) and verdict.proof is None
        else lemma_latex(verdict, str(name))
        for name, verdict in verdicts.items()
    )
