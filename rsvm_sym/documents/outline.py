"""The outline of a document: its problems, its equations, its facts, and the words around them."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from rsvm_sym.documents.comments import read_comment
from rsvm_sym.documents.gathering import facts_in, phrases
from rsvm_sym.documents.loading.passages import Passage
from rsvm_sym.documents.meaning.facts import Facts, Surroundings, TextFact, facts_of
from rsvm_sym.documents.meaning.indices import indices_in
from rsvm_sym.documents.meaning.statements import trees_of
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS, shown
from rsvm_sym.documents.parsing.parser import split
from rsvm_sym.documents.parsing.problems import (
    Drafted,
    SaddleError,
    Written,
    drafts,
    variables_under,
    written,
)
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError
from rsvm_sym.documents.parsing.tokens import RELATIONS, ROW, normalised
from rsvm_sym.runner.results import Remark

_HAS_AN_OPERATOR = re.compile(r"min|max|\\inf\b|\\sup\b", re.IGNORECASE)
_SUBJECT_TO = re.compile(
    r"\W*(subject to|s\. ?t\b|such that|under the constraints?)"
    r"(\W+(the )?(following )?constraints?)?\W*",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^[¶ ]*\(\d+[a-z]?\)")
_AND = re.compile(r"\W*(and|for( all| each| every)?)?\W*")
_ENDS_IN_AN_OPERATOR = re.compile(r"(?:^|¶) *(minimi|maximi)[sz]e:? *$", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\bEq)(?<!\beq)(?<!\.)[.!?。](?:\s|$)"
)
_FULL_STOP = re.compile(r"(?<!right)(?<!right )\.(?:[\s}]|\\(?:end\{\w+\*?\}|nonumber)?)*$")
_SUPPOSES = re.compile(r"\b(case|if|when|whenever|unless)\b", re.IGNORECASE)
_STANDS = re.compile(
    r"\b(throughout|from now on|henceforth|hereafter|in what follows|in the sequel|convention"
    r"|without loss of|w\.?l\.?o\.?g|standing assumption|unless (stated|noted|otherwise)"
    r"|always (assum|tak|mean|denot)|logarithms?\b|(rest|remainder) of th)",
    re.IGNORECASE,
)
_LONGEST_TAIL, _LONGEST_SECTION = 40, 400


@dataclass(eq=False)
class Posed:
    """A problem in the document. `tail` holds the passages of the rest of its sentence."""

    at: int
    draft: Drafted
    tail: range
    start: int = 0
    place: int = 0
    problem: Written | None = None
    failure: UnreadError | None = None
    primal: "Posed | None" = None

    @property
    def names(self) -> set[str]:
        trees = trees_of(self.problem) if self.problem else ()
        return {name for tree in trees for name in tree.names()}

    @property
    def is_a_step(self) -> bool:
        return isinstance(self.failure, SaddleError)


@dataclass
class Outline:
    passages: list[Passage]
    facts: Facts = field(default_factory=Facts)
    sites: list[Posed] = field(default_factory=list)
    equations: list[tuple[int, Syntax]] = field(default_factory=list)
    orders: dict[int, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    unread: list[Remark] = field(default_factory=list)

    def words(self, start: int, end: int) -> str:
        """The prose of these passages, with $ for each formula and § before each heading."""
        marks = {"heading": "§", "comment": ""}
        return " ".join(
            p.text if p.kind == "prose" else marks.get(p.kind, "$")
            for p in self.passages[start:end]
        )

    def sentences(self, start: int, end: int) -> list[str]:
        return _SENTENCE_END.split(self.words(start, end))

    @cached_property
    def posed_at(self) -> frozenset[int]:
        """The passages that state a problem."""
        return frozenset(site.at for site in self.sites)

    @cached_property
    def _conventions(self) -> list[tuple[int, str]]:
        prose = ((at, p.text) for at, p in enumerate(self.passages) if p.kind == "prose")
        found = ((at, text) for at, text in prose if _STANDS.search(text))
        return [
            (at, s) for at, text in found for s in _SENTENCE_END.split(text) if _STANDS.search(s)
        ]

    def conventions(self, end: int) -> list[str]:
        """The earlier sentences that speak for the rest of the document."""
        return [sentence for at, sentence in self._conventions if at < end]

    def section_of(self, at: int) -> int:
        """The passage of the last heading."""
        nearby = range(at, max(0, at - _LONGEST_SECTION), -1)
        return next((k for k in nearby if self.passages[k].kind == "heading"), nearby.stop)

    def lead(self, at: int, sentences: int = 1) -> str:
        """The last sentences before a formula, since the display before it."""
        start = at
        while start and at - start < 60 and self.passages[start - 1].kind != "display":
            start -= 1
        parts = [part for part in self.sentences(start, at) if re.search(r"\w", part)]
        return ". ".join(parts[-sentences:])

    def rest_of_sentence(self, at: int) -> str:
        """The words after a formula, up to the full stop."""
        words = self.words(at + 1, self.tail_of(at).stop + 1)
        return "" if _FULL_STOP.search(self.passages[at].text) else _SENTENCE_END.split(words)[0]

    def next_sentence(self, at: int) -> str:
        """The sentence after that of a formula, unless it leads to a display of its own."""
        end = start = self.tail_of(at).stop
        while end < min(len(self.passages), start + _LONGEST_TAIL):
            if self.passages[end].kind in ("display", "heading"):
                break
            end += 1
        *whole, last = _SENTENCE_END.split(self.words(at + 1, end) + " ")
        is_closed = end == len(self.passages) or self.passages[end].kind != "display"
        sentences = [*whole, last] if is_closed else whole
        is_over = bool(_FULL_STOP.search(self.passages[at].text))
        return "".join(sentences[1 - is_over : 2 - is_over])

    def start_of(self, at: int) -> int:
        """The first passage after the last heading, or after the sentence of the last problem."""
        ends = (
            s.tail.stop
            for s in reversed(self.sites)
            if s.at < at and s.tail.stop <= at and self.passages[s.at].kind == "display"
        )
        start = next(ends, 0)
        return next((k for k in range(at, start, -1) if self.passages[k].kind == "heading"), start)

    def tail_of(self, last: int) -> range:
        """The passages after a formula, for as long as its sentence goes on."""
        end, is_over = last + 1, _FULL_STOP.search(self.passages[last].text)
        while end < min(len(self.passages), last + _LONGEST_TAIL):
            passage = self.passages[end]
            text = passage.text.lstrip("¶ ,*-")
            if passage.kind in ("heading", "comment"):
                break
            if passage.kind == "display" and not re.search(
                r"\b(where|with)\b", passage.text[:40] + self.words(end - 1, end)[-8:]
            ):
                break
            if passage.kind == "prose":
                is_first = end == last + 1
                if (
                    is_first
                    and (is_over or text[:1].isupper() or text[:1] == ".")
                    and not re.match(r"\W*(Here|Where)", text)
                ):
                    break
                if _SENTENCE_END.search(text) or re.search(r"¶ [A-Z]", text[1:]):
                    break
            end += 1
            if passage.kind == "display" and _FULL_STOP.search(passage.text):
                break
        return range(last + 1, end)

    def around(self, start: int, tail: range) -> Surroundings:
        return Surroundings(self.facts, start, tail.stop - 1)


def outline_of(passages: list[Passage]) -> Outline:
    outline, stated = Outline(passages), defaultdict[int, list[tuple[str, str, Any]]](list)
    _read_comments(outline, stated)
    at, others = 0, []
    while at < len(passages):
        last = at
        if passages[at].kind in ("inline", "display") and "skip" not in outline.orders.get(at, ()):
            count = len(outline.sites)
            last = _read_problems(outline, at)
            others += [at] * (len(outline.sites) == count)
        at = last + 1
    read = {at: phrases(passages[at].text) for at in others}
    ranges = (c for parts in read.values() for p in parts for c in p.clauses if c.op == "range")
    indices = {*INDEX_LETTERS, *(c.args[0].text for c in ranges)}
    for at, parts in read.items():
        before, after = (outline.words(k, k + 1) if k >= 0 else "" for k in (at - 1, at + 1))
        if "holds" in outline.orders.get(at, ()):
            # What it claims declares nothing, but what it quantifies over does.
            premises = (c for p in parts for c in p.clauses if c.op == "quantified")
            stated[at] += (fact for clause in premises for fact in facts_of(clause, indices))
            continue
        is_an_aside = passages[at].kind == "inline" and _is_in_a_case_apart(outline, at)
        for kind, name, value in facts_in(parts, before[-200:], after[:200], indices):
            is_supposed = is_an_aside and kind == "option"
            stated[at].append(("relation", name, "a case") if is_supposed else (kind, name, value))
        if passages[at].kind == "display":
            outline.equations += _continued(outline, at)
            outline.equations += [(at, c) for p in parts for c in p.clauses if c.op == "chain"]
    for site in outline.sites:
        stated[site.at] += shapes_in(site.problem) if site.problem else ()
    for at in sorted(stated):
        for kind, name, value in stated[at]:
            is_ordered = passages[at].kind == "comment" or "holds" in outline.orders.get(at, ())
            outline.facts.add(TextFact(kind, name, value, at, is_ordered))
    return outline


def _is_in_a_case_apart(outline: Outline, at: int) -> bool:
    """Whether its sentence is about some case, and has no display."""
    if not _SUPPOSES.search(_SENTENCE_END.split(outline.words(max(0, at - 8), at))[-1]):
        return False
    for passage in outline.passages[at + 1 : at + _LONGEST_TAIL]:
        if passage.kind != "inline" and (
            passage.kind != "prose" or _SENTENCE_END.search(passage.text)
        ):
            return passage.kind == "prose"
    return False


def _continued(outline: Outline, at: int) -> list[tuple[int, Syntax]]:
    """A display that starts with =, as an equation with the first side of the one just above."""
    if not outline.equations or shown(_tokens(outline.passages[at]))[:1] != ["="]:
        return []
    above, chain = outline.equations[-1]
    if outline.words(above + 1, at).strip("¶ "):
        return []
    found = (c for p in phrases("z" + outline.passages[at].text)[:1] for c in p.clauses[:1])
    return [(at, c._replace(args=(chain.args[0], *c.args[1:]))) for c in found]


def shapes_in(problem: Written) -> list[tuple[str, str, Any]]:
    """The shapes that a problem gives its own symbols."""
    with suppress(UnreadError):
        indices = indices_in([problem.objective, *problem.clauses])
        found = (fact for c in problem.clauses if c.text == "∈" for fact in facts_of(c, indices))
        return [fact for fact in found if fact[0] == "shape"]
    return []


def _read_comments(outline: Outline, stated: dict[int, list[tuple[str, str, Any]]]) -> None:
    waiting: dict[str, str] = {}
    for at, passage in enumerate(outline.passages):
        if passage.kind == "comment":
            try:
                comment, last = read_comment(passage.text), passage
            except (UnreadError, RecursionError) as error:
                message = f"this comment is not read: {error}"
                outline.unread.append(Remark(passage.path, passage.line, message, is_required=True))
                continue
            waiting |= comment.orders
            stated[at] += comment.facts
        elif waiting and passage.kind == "display":
            outline.orders[at], waiting = waiting, {}
    if waiting:
        message = "this comment is about the next display, and there is none"
        outline.unread.append(Remark(last.path, last.line, message, is_required=True))


def _tokens(passage: Passage) -> list[str]:
    with suppress(UnreadError):
        return normalised(passage.text) if passage.kind in ("inline", "display") else []
    return []


def _read_problems(outline: Outline, at: int) -> int:
    """Add the problems of a formula, and return the last passage that they take up."""
    passages = outline.passages
    passage, orders = passages[at], outline.orders.get(at, {})
    in_prose = _ENDS_IN_AN_OPERATOR.search(outline.words(max(0, at - 1), at))
    if "holds" in orders or not (in_prose or _HAS_AN_OPERATOR.search(passage.text)):
        return at
    last, failure = at, None
    try:
        tokens = [f"@{in_prose[1].lower()}ze"] if in_prose else []
        tokens += normalised(passage.text)
        found = drafts(tokens)
        if found:
            more, last = _continuation(passages, at)
            found[-1] = replace(found[-1], tokens=found[-1].tokens + more)
    except UnreadError as error:
        found, failure = [Drafted([], [])], error
    for place, draft in enumerate(found):
        site = Posed(at, draft, outline.tail_of(last), outline.start_of(at), place, failure=failure)
        try:
            site.problem = None if failure else with_order(written(draft), orders.get("over"))
        except UnreadError as error:
            site.failure = error
        # g(λ) = inf L(x, λ) defines a function, and an inline minimum is mostly a mention.
        defines = draft.prefix[-2:] in ([")", "="], [")", ":="]) and "@st" not in draft.tokens
        is_whole = site.problem and ("@st" in draft.tokens or site.problem.objective.op == "add")
        is_mentioned = passage.kind == "inline" and not is_whole
        if orders or not (defines or is_mentioned):
            outline.sites.append(site)
    return last if outline.sites and outline.sites[-1].at == at else at


def with_order(problem: Written, over: str | None) -> Written:
    """`over` says which symbols are variables, and a sign there is of the one symbol before it."""
    if over is None:
        return problem
    listed, relations = variables_under(normalised(over))
    kept = [c for c in (*problem.clauses, *relations) if c.op != "perhaps"]
    return replace(problem, listed=tuple(listed), clauses=tuple(kept), is_list_complete=True)


def _continuation(passages: list[Passage], at: int) -> tuple[list[str], int]:
    """The constraints that follow in displays of their own, or after the words `subject to`."""
    tokens, last, is_open = list[str](), at, False
    while True:
        following = passages[last + 1 : last + 3]
        has_words = bool(following) and following[0].kind == "prose"
        words = _NUMBERING.sub("", following.pop(0).text) if has_words else ""
        formula = _tokens(following[0]) if following else []
        first = (shown(formula) or [""])[0]
        is_a_relation = any(token in RELATIONS for token in formula) and not drafts(formula)
        is_joined = _AND.fullmatch(words) and "." not in words
        goes_on = is_open and not _FULL_STOP.search(passages[last].text)
        is_below = passages[last].kind == "display" and _is_a_constraint(formula)
        is_below = is_below and not words.strip("¶ ") and not _FULL_STOP.search(passages[last].text)
        is_next = is_joined and (first in ("@st", "@and") or goes_on or is_below)
        if not (is_a_relation and (_SUBJECT_TO.fullmatch(words) or is_next)):
            if _SUBJECT_TO.match(words):
                raise UnreadError("the constraints after it are not formulas that can be read")
            return tokens, last
        is_open = following[0].kind == "inline" or bool(_SUBJECT_TO.fullmatch(words))
        tokens += [ROW, "@for" if "for" in words.split() else "@st"]
        tokens += (token for token in formula if token != ":" or first not in ("@st", "@and"))
        last += 1 + has_words


def _is_a_constraint(formula: list[str]) -> bool:
    """Whether it is a bare relation, and no definition f(x) = … or solution x* = …."""
    left = shown(split(formula, *RELATIONS)[0])
    is_defined = left[1:2] == ["("] or "*" in left or any("_hat" in token for token in left)
    return not is_defined and not {"@where", "∇", "∂", "⇒", "⇔"} & set(formula)
