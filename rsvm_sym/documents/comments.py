"""The comments for rsvm: declarations, and orders for the next display."""

import re
from dataclasses import dataclass, field
from typing import Any

from rsvm_sym.documents.gathering import facts_in, phrases
from rsvm_sym.documents.meaning.facts import facts_of
from rsvm_sym.documents.meaning.indices import indices_in
from rsvm_sym.documents.meaning.sets import membership
from rsvm_sym.documents.parsing.clauses import clauses, flattened
from rsvm_sym.documents.parsing.parser import parse
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError
from rsvm_sym.documents.parsing.tokens import normalised

_ORDER = re.compile(r"(over|dual of|equivalent to|function)\s+(\S.*)|(holds|skip)", re.DOTALL)
_PROPERTY = re.compile(r"(.+?)\s+(?:is|are)\s+([a-z -]+)")


@dataclass
class Comment:
    """`orders` maps over, dual of, equivalent to, holds and skip to the text after them."""

    orders: dict[str, str] = field(default_factory=dict)
    facts: list[tuple[str, str, Any]] = field(default_factory=list)


def read_comment(text: str) -> Comment:
    """Its parts are separated by semicolons. Unlike the text, it must be read in full."""
    comment = Comment()
    for part in filter(None, map(str.strip, re.split(r"(?<!\\);", text.replace("$", "")))):
        order = _ORDER.fullmatch(part)
        if order and order[1] != "function":
            comment.orders[order[1] or order[3]] = (order[2] or "").strip()
        elif order and "=" not in part:
            function = parse(normalised(order[2].partition(":")[0]))
            if function.op != "sym":
                raise UnreadError("write `function f(x) = …`, or `function f` for any convex one")
            comment.facts.append(("abstract", function.text, None))
        elif worded := _PROPERTY.fullmatch(part):
            found = list(facts_in(phrases(worded[1]), "", f" is {worded[2]}", indices_in([])))
            if not found or any(kind == "relation" for kind, _, _ in found):
                raise UnreadError(f"`{worded[2]}` is not a property that can be declared")
            comment.facts += found
        else:
            trees = flattened(clauses(normalised(order[2] if order else part)))
            for tree in trees:
                _require_known_set(tree)
                comment.facts += facts_of(tree, indices_in(trees))
    return comment


def _require_known_set(tree: Syntax) -> None:
    if tree.op == "chain" and tree.text.endswith("∈"):
        membership(tree.args[-1], {})
