"""A typeset problem as resolved rows: each constraint with the ranges of its indices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rsvm_sym.documents.meaning.facts import rational
from rsvm_sym.documents.meaning.indices import free_indices
from rsvm_sym.documents.meaning.resolution import Resolver
from rsvm_sym.documents.meaning.sets import membership, named, pairs_of
from rsvm_sym.documents.parsing.problems import Written
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, node

_UPWARD, _DOWNWARD = {"<", "<=", "<<", "≺"}, {">", ">=", ">>", "≻"}


@dataclass
class Resolved:
    """A problem, or with no `sense` a formula, which is then its `objective`.

    `optional` rows may not have been meant. `members` are the symbols that are said to lie in a
    set, each with that set. A row's text is the name of its multiplier, if it has one.
    """

    objective: Syntax
    sense: str = ""
    rows: list[Syntax] = field(default_factory=list)
    optional: list[Syntax] = field(default_factory=list)
    listed: dict[str, str] = field(default_factory=dict)
    free: set[str] = field(default_factory=set)
    symmetric: set[str] = field(default_factory=set)
    is_list_complete: bool = False

    @property
    def trees(self) -> list[Syntax]:
        return [self.objective, *self.rows, *self.optional]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for tree in self.trees for name in tree.names("ref")))

    @property
    def signed(self) -> set[str]:
        """The symbols that stand alone against a number, as in ξ ≥ 0, or between two bounds."""
        found = set(self.free)
        for left, right in (row.args[0].args for row in self.rows if row.args[0].text != "="):
            for symbol, bound in ((left, right), (right, left)):
                found |= {symbol.text} if symbol.op == "ref" and rational(bound) == 0 else set()
        return found


def trees_of(subject: Written | Syntax) -> list[Syntax]:
    if isinstance(subject, Syntax):
        return [subject]
    return [subject.objective, *subject.listed, *subject.clauses]


def resolved(subject: Written | Syntax, resolver: Resolver) -> Resolved:
    if isinstance(subject, Syntax):
        clauses = subject.args if subject.op == "clauses" else ()
        if clauses:
            result = Resolved(node("nothing"))
            result.rows = list(_rows(clauses, resolver, result))
            return result
        if subject.op == "scalar":
            return Resolved(subject._replace(args=(resolver.resolve(subject.args[0]),)))
        return Resolved(node("row", resolver.resolve(subject)))
    objective = node("scalar", resolver.resolve(subject.objective), text="its objective")
    result = Resolved(objective, subject.sense, is_list_complete=subject.is_list_complete)
    resolver.doubts += subject.doubts
    for tree in subject.listed:
        symbol = resolver.resolve(tree)
        if symbol.op != "ref":
            raise UnreadError("a listed variable is also defined as something else")
        result.listed[symbol.text] = symbol.written
    result.rows = list(_rows(subject.clauses, resolver, result))
    perhaps = [c.args[0] for c in subject.clauses if c.op == "perhaps" and c.args[0].text != "∈"]
    result.optional = list(_rows(perhaps, resolver, result))
    return result


def _comparisons(chain: Syntax, resolver: Resolver, result: Resolved) -> list[Syntax]:
    signs = set(chain.text.split())
    if chain.text == "∈":
        member, region = chain.args
        facts = (resolver.around.latest("definition", name) for name in region.names())
        known = membership(region, {f.name: f.value[1] for f in facts if f and f.is_comment})
        if known.values:
            raise UnreadError("a variable with a list of values is not read")
        if symbol := named(member, resolver.indices):
            result.free |= {symbol[0].text} if not known.bounds else set()
            result.symmetric |= {symbol[0].text} if known.is_symmetric else set()
        return [node("chain", member, bound, text=sign) for sign, bound in known.bounds]
    if len(chain.args) > 2 and not (signs <= _UPWARD or signs <= _DOWNWARD or signs == {"="}):
        raise UnreadError("a chain of relations runs both ways")
    return pairs_of(chain)


def _rows(clauses: Sequence[Syntax], resolver: Resolver, result: Resolved) -> Iterator[Syntax]:
    for at, clause in enumerate(clauses):
        if clause.op == "free":
            result.free |= set(resolver.resolve(clause.args[0]).names("ref"))
        if clause.op == "quantified" and result.sense:
            raise UnreadError("a constraint holds for all of a set that is no range of an index")
        if clause.op == "defined":
            raise UnreadError("a definition after `where` is not read here. Put it in a comment")
        if clause.op == "stray":
            resolver.assumed.append("its last row, which is no relation, is a remark")
        if clause.op != "chain":
            continue
        # The range of an index is the next that is given for it, or else the last before.
        nearest = [c for c in (*clauses[at:], *reversed(clauses[:at])) if c.op == "range"]
        ranges = {c.args[0].text: c for c in reversed(nearest)}
        after = next((c for c in clauses[at + 1 :] if c.op != "range"), clause)
        label = named(after.args[0], resolver.indices) if after.op == "multiplier" else None
        for pair in _comparisons(clause, resolver, result):
            relation = resolver.within(list(ranges), pair)
            if not relation.names("ref"):
                raise UnreadError("a condition on the indices alone is not read")
            own = [name for name in free_indices(relation) if name in ranges]
            bounds = (node("range", *ranges[name].args[1:], text=name) for name in own)
            yield node("row", relation, *bounds, text=label[0].text if label else "")
