"""What the formulas and words around a display say of its symbols."""

import bisect
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rsvm_sym.documents.meaning.sets import call_form, membership, named, pairs_of
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "<<": ">>", ">>": "<<", "≺": "≻", "≻": "≺"}
_OPTIONS = {">": "above", ">=": "at_least", "<": "below", "<=": "at_most"}
_PROPERTIES = [
    (r"positive[ -]+semi[ -]*definite|\bpsd\b|nonnegative[ -]definite|covariance matrix", "psd"),
    (r"positive[ -]+definite|\bspd\b", "pd"),
    (r"symmetric", "symmetric"),
    (r"non-?negative(?![ -]+(semi|def))", "nonneg"),
    (r"positive(?![ -]+(semi|def))", "positive"),
]
# Words that rule out a property, or that stress its absence.
_DENIAL = re.compile(
    r"\bnon-? ?(?:symmetric|positive|psd|definite)|\basymmetric|\bindefinite|\bnot\b|n't"
    r"|(?<!non-)(?<!non )\bnegative|\bpossibly\b|(?:any|either) sign|unsymmetric"
)
_GENERALITY = re.compile(r"\b(?:any|arbitrary|general)\b")
# Words for what no declaration can say.
_STRUCTURE = re.compile(
    r"orthogonal|orthonormal|unitary|cent(e|r|er)r?ed|normali[sz]ed|standardi[sz]ed|stochastic"
    r"|diagonal|probabilit|distribution|simplex|unit\b|skew|idempotent|projection|identity"
    r"|negative[ -]+(semi|def)|laplacian|adjacency|incidence|binary|complex|hermitian|zero mean",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TextFact:
    """What the passage at position `at` says of a name.

    kind        value
    shape       the number of its subscripts, and the sizes of what they select
    option      a keyword of `rs.data`, and its value
    range       the first and last value of an index
    definition  its subscripts, and the formula
    function    its parameters, and the formula, which is None if it was not read
    abstract    None: it is some convex function
    variable    None: it is called a variable
    ones        None: it is called the vector of ones
    general     None: no sign or symmetry is to be assumed of it
    relation    any other relation in which it stands, or a word for a property
    """

    kind: str
    name: str
    value: Any
    at: int
    is_comment: bool = False


def rational(tree: Syntax) -> Fraction | None:
    """The number, if the tree is one."""
    if tree.op == "num":
        return Fraction(tree.text)
    if tree.op == "mul" and len(tree.args) == 2 and tree.args[1].op == "slash":
        tree = Syntax("div", (tree.args[0], tree.args[1].args[0]))
    parts = [rational(arg) for arg in tree.args] if tree.op in ("neg", "div") else [None]
    if parts[0] is None or parts[-1] is None or (tree.op == "div" and not parts[1]):
        return None
    return -parts[0] if tree.op == "neg" else parts[0] / parts[-1]


def sign_option(sign: str, bound: Syntax) -> tuple[str, Any] | None:
    value = rational(bound)
    if sign in (">>", "≻"):
        return ("psd" if sign == ">>" else "pd", True) if value == 0 else None
    return (_OPTIONS[sign], value) if sign in _OPTIONS and value is not None else None


def facts_of(clause: Syntax, indices: Collection[str]) -> Iterator[tuple[str, str, Any]]:
    """The kind, name and value of each fact that one clause states."""
    clause = clause.args[0] if clause.op in ("quantified", "defined") else clause
    if clause.op == "range":
        yield "range", clause.args[0].text, clause.args[1:]
    if clause.op != "chain":
        return
    signs, left = clause.text.split(), clause.args[0]
    if signs[-1] == "∈":
        with suppress(UnreadError):
            yield from list(_of_membership(left, clause.args[-1], indices))
            if len(signs) == 1:
                return
    if signs[0] in ("=", ":="):
        if function := call_form(left):
            yield "function", function[0].text, (function[1], clause.args[1])
            return
        if (symbol := named(left, indices)) and symbol[0].text not in clause.args[1].names():
            yield "definition", symbol[0].text, (symbol[1], clause.args[1])
    for pair in pairs_of(clause):
        (left, right), sign = pair.args, pair.text
        if rational(left) is not None:
            left, right, sign = right, left, MIRRORED.get(sign, sign)
        if (symbol := named(left, indices)) and (option := sign_option(sign, right)):
            yield "option", symbol[0].text, option
        elif sign != "∈" or len(signs) == 1:
            yield from (("relation", name, pair) for name in pair.names())


def _of_membership(
    member: Syntax, region: Syntax, indices: Collection[str]
) -> Iterator[tuple[str, str, Any]]:
    if member.op == "group" and region.op == "infix" and len(member.args) == 2:
        for part, factor in zip(member.args, region.args, strict=True):
            yield from _of_membership(part, factor, indices)
        return
    if (symbol := named(member, indices)) is None:
        raise UnreadError("it declares no symbol")
    name, known = symbol[0].text, membership(region, {})
    if known.dims is not None:
        yield "shape", name, (len(symbol[1]), known.dims)
    options = [sign_option(*bound) for bound in known.bounds]
    options += [("symmetric", True)] * known.is_symmetric
    if known.values:
        values = tuple(map(rational, known.values))
        options.append(None if None in values else ("values", values))
    for option in options:
        if option is None:
            raise UnreadError("its bounds are not numbers")
        yield "option", name, option


def facts_in_words(before: str, after: str) -> Iterator[tuple[str, Any]]:
    """The kind and value of what the words on each side of a symbol say of it."""
    lead = " ".join(re.split(r"[.,;:¶(]|\b(?:and|is|are|be|of|to|with)\b", before)[-1].split()[-5:])
    says = re.match(r"\W*(?:is|are|be|being|denotes?|:|an?)\b([^.;¶]*)", after)
    tail = (
        re.split(r"\b(?:of|with|that|which|where|if|for|so|then|when)\b", says[1])[0]
        if says
        else ""
    )
    words = f"{lead} . {tail}".lower()
    aside = re.match(r"\W*,([^,.;¶]*)", after.lower())
    if _DENIAL.search(words) or (aside and _DENIAL.search(aside[1])):
        yield "general", None
        yield "relation", "a word that denies a property"
        return
    if _GENERALITY.search(words):
        yield "general", None
    for pattern, option in _PROPERTIES:
        if re.search(pattern, words):
            bound = {"nonneg": "at_least", "positive": "above"}.get(option)
            yield "option", (bound, Fraction(0)) if bound else (option, True)
    if re.search(r"\bvariables?\b|\bmultipliers?\b|\bover\b", words) and "random" not in words:
        yield "variable", None
    if re.search(r"\bones\b|all[ -]one|all 1", f"{lead} {says[1] if says else ''}"):
        yield "ones", None
    elif structure := _STRUCTURE.search(f"{lead} {says[1] if says else ''}"):
        yield "relation", structure[0]


class Facts:
    """All facts of a document, by kind and name."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], list[TextFact]] = defaultdict(list)

    def add(self, fact: TextFact) -> None:
        """Facts must come in the order of the document."""
        self._known[fact.kind, fact.name].append(fact)

    def until(self, kind: str, name: str, end: int) -> list[TextFact]:
        known = self._known.get((kind, name), [])
        return known[: bisect.bisect_right(known, end, key=lambda fact: fact.at)]


@dataclass(frozen=True)
class Surroundings:
    """The facts that one claim sees: those up to `end`. Those from `start` on are near."""

    facts: Facts
    start: int
    end: int

    def is_near(self, fact: TextFact) -> bool:
        return fact.at >= self.start

    def near(self, kind: str, name: str) -> list[TextFact]:
        return [fact for fact in self.facts.until(kind, name, self.end) if self.is_near(fact)]

    def latest(self, kind: str, name: str) -> TextFact | None:
        """A near comment, else the first near statement, else the last one before."""
        near = self.near(kind, name)
        if comments := [fact for fact in near if fact.is_comment]:
            return comments[-1]
        if near and kind == "shape":
            return near[0]
        return next(reversed(self.facts.until(kind, name, self.end)), None)

    def options(self, name: str) -> Sequence[TextFact]:
        """What is said of a sign or a symmetry, since the name was last given a new shape."""
        known = self.facts.until("option", name, self.end)
        near = [fact for fact in known if self.is_near(fact)]
        if near or not known:
            return [fact for fact in near if fact.is_comment] or near
        shapes = self.facts.until("shape", name, self.end)
        if shapes and shapes[-1].at > known[-1].at and (len(shapes) == 1 or _differ(*shapes[-2:])):
            return []
        return [fact for fact in known if fact.at == known[-1].at]


def _differ(first: TextFact, second: TextFact) -> bool:
    return bool(first.value != second.value)
