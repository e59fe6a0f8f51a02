"""Reading the formulas that are no problems: declarations, definitions and equations."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from rsvm_sym.documents.meaning.facts import facts_of
from rsvm_sym.documents.meaning.sets import call_form, named
from rsvm_sym.documents.meaning.words import facts_in_words
from rsvm_sym.documents.parsing.clauses import clauses, flattened, pieces, shown
from rsvm_sym.documents.parsing.parser import parse, split
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError
from rsvm_sym.documents.parsing.tokens import (
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    Letter,
    normalised,
)

_NO_PROSE = {*(f"@{name}" for name in FUNCTIONS), *OPERATORS, "@ones", "@for", "@st"}


class Phrase(NamedTuple):
    """What was read of a run of mathematics, and the words before it in the same formula.

    `subjects` are the symbols that stand alone or are declared. `shadowed` are functions whose
    definitions were not read.
    """

    words: str
    clauses: tuple[Syntax, ...] = ()
    subjects: tuple[Syntax, ...] = ()
    shadowed: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def phrases(latex: str) -> tuple[Phrase, ...]:
    """Whatever can be read of a formula."""
    try:
        tokens = normalised(latex)
    except UnreadError:
        return ()
    prose = [token for token in tokens if token[0] == "@" and token not in _NO_PROSE]
    runs, found, words, at = split(tokens, "⇒", "⇔", *prose), [], "", 0
    for run in runs:
        if shown(run):
            found.append(_phrase(words, run))
            words = ""
        at += len(run) + 1
        words += " " + "".join(tokens[at - 1 : at]).lstrip("@")
    return (*found, Phrase(words))


def _phrase(words: str, tokens: Sequence[str]) -> Phrase:
    found, subjects, shadowed = list[Syntax](), list[Syntax](), []
    plain = shown(tokens)
    if isinstance(plain[0], Letter) and plain[1:2] == [":"] and "→" in plain:
        return Phrase(words, (), (parse(plain[:1]),), (str(plain[0]),))
    with suppress(UnreadError):
        if not any(token in RELATIONS for token in plain):
            return Phrase(
                words, (), tuple(parse(p) for p in split(plain, ",") if p not in ([], ["…"]))
            )
        try:
            found = flattened(clauses(tokens))
        except UnreadError:
            for _, run in pieces(tokens):
                sides = split(run, "=", ":=")
                for stated in (run, run[: len(sides[0]) + len(sides[1:2] and sides[1]) + 1]):
                    with suppress(UnreadError):
                        found += [tree for tree in [parse(stated)] if tree.op == "chain"]
                        break
                else:
                    with suppress(UnreadError):
                        function = call_form(parse(sides[0])) if len(sides) > 1 else None
                        shadowed += [function[0].text] if function else []
    subjects = [tree.args[0] for tree in found if tree.op == "chain" and len(tree.args) == 2]
    return Phrase(words, tuple(found), tuple(subjects), tuple(shadowed))


def defines_a_function(parameters: Sequence[Syntax], body: Syntax) -> bool:
    """h(x) = 0 is an equation, and defines nothing."""
    return any(set(parameter.names()) & set(body.names()) for parameter in parameters)


def facts_in(
    parts: Sequence[Phrase], before: str, after: str, indices: Collection[str]
) -> Iterator[tuple[str, str, Any]]:
    """The kind, name and value of each fact in a formula that stands between these words."""
    for at, phrase in enumerate(parts[:-1]):
        lead = before * (not at) + phrase.words
        tail = parts[at + 1].words + after * (at == len(parts) - 2)
        yield from (("function", name, ((), None)) for name in phrase.shadowed)
        for clause in phrase.clauses:
            for kind, name, value in facts_of(clause, indices):
                if kind != "function" or defines_a_function(*value):
                    yield kind, name, value
        symbols = [s[0].text for tree in phrase.subjects if (s := named(tree, indices))]
        if not symbols:
            continue
        for kind, value in facts_in_words(lead, tail):
            yield from ((kind, name, value) for name in symbols)
        is_convex = re.search(r"^\W*(is|be|are) (an? )?((?!not)[a-z]+,? ){0,2}convex", tail)
        if is_convex or re.search(r"\bconvex function\W*$", lead):
            yield from (("abstract", name, None) for name in symbols)
