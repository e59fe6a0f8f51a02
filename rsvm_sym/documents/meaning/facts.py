"""What the formulas and words around a display say of its symbols."""

import bisect
import itertools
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
    description a word for it that the reader does not know, and that may state a property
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

    def withdrawn(self, name: str) -> list[TextFact]:
        """The signs and symmetries that a later "arbitrary", or an opposite sign, takes back."""
        known = self.facts.until("option", name, self.end)
        fresh = [fact.at for fact in self.facts.until("general", name, self.end)[-1:]]
        fresh += [
            b.at for a, b in itertools.pairwise(known) if _exclude_each_other(a.value, b.value)
        ]
        return [fact for fact in known if not fact.is_comment and fact.at < max(fresh, default=0)]

    def options(self, name: str) -> Sequence[TextFact]:
        """What is said of a sign or a symmetry, since the name was last given a new shape."""
        withdrawn = set(map(id, self.withdrawn(name)))
        known = [f for f in self.facts.until("option", name, self.end) if id(f) not in withdrawn]
        near = [fact for fact in known if self.is_near(fact)]
        if near or not known:
            return [fact for fact in near if fact.is_comment] or near
        shapes = self.facts.until("shape", name, self.end)
        if shapes and shapes[-1].at > known[-1].at and (len(shapes) == 1 or _differ(*shapes[-2:])):
            return []
        return [fact for fact in known if fact.at == known[-1].at]


def _differ(first: TextFact, second: TextFact) -> bool:
    return bool(first.value != second.value)


def _exclude_each_other(*options: tuple[str, Any]) -> bool:
    lower = [value for key, value in options if key in ("above", "at_least")]
    upper = [value for key, value in options if key in ("below", "at_most")]
    return bool(lower and upper and lower[0] >= upper[0])
