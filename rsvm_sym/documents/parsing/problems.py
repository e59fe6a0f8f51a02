"""A display, cut into optimisation problems: operator, variables, objective and constraints."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rsvm_sym.documents.parsing.clauses import (
    INDEX_LETTERS,
    clauses,
    flattened,
    pieces,
    shown,
    with_definitions,
)
from rsvm_sym.documents.parsing.parser import CLOSING, parse, split
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, is_symbol, node
from rsvm_sym.documents.parsing.tokens import CELL, LAYOUT, OPERATORS, RELATIONS, ROW, THIN, WIDE

_LINKS = ("=", ":=", "∈", "⇔", "⇒", ">=", "<=", "→")


@dataclass(frozen=True)
class Drafted:
    """The tokens of one problem, what stands before it, and what links it to the one before."""

    prefix: list[str]
    tokens: list[str]
    link: str = ""


@dataclass(frozen=True)
class Written:
    """A problem as it is typeset. `value` is what an argmin is said to equal."""

    sense: str
    listed: tuple[Syntax, ...]
    objective: Syntax
    clauses: tuple[Syntax, ...]
    value: Syntax | None = None
    doubts: tuple[str, ...] = ()
    is_list_complete: bool = False


class SaddleError(UnreadError):
    """A maximum of a minimum, which is a step towards a problem and not itself one."""


def _script(tokens: Sequence[str], at: int) -> tuple[list[str], int]:
    """What stands below the operator at this place, and where the rest starts."""
    below, at = list[str](), at + 1
    while tokens[at : at + 1] in ([THIN], ["_"], [":"]):
        if tokens[at] == "_":
            end = _closing(tokens, at + 1)
            below, at = [*below, ROW, *tokens[at + 2 : end]], end
        at += 1
    return below, at


def _closing(tokens: Sequence[str], opening: int) -> int:
    depth = 0
    for at in range(opening, len(tokens)):
        depth += (tokens[at] in CLOSING) - (tokens[at] in CLOSING.values())
        if not depth:
            return at
    return len(tokens)


def _is_over_an_index(tokens: Sequence[str], at: int) -> bool:
    """Whether this max or min is of numbers, as in max_i a_i and max(a, b)."""
    if tokens[at] not in ("@min", "@max"):
        return False
    below, end = _script(tokens, at)
    if tokens[at + 1 : at + 2] == ["}"]:
        return True
    if below:
        first, second, third = (*shown(below), "", "")[:3] if shown(below) else ("", "", "")
        is_ranged = first.isdigit() and second == "<=" and third in INDEX_LETTERS
        return first in INDEX_LETTERS or is_ranged or (second == "=" and "…" in below)
    if tokens[end : end + 1] not in (["("], ["\\{"], ["["]):
        return False
    inside = tokens[end + 1 : _closing(tokens, end)]
    return len(split(inside, ",")) > 1 and len(split(inside, *RELATIONS)) == 1


def _heads(tokens: Sequence[str]) -> Iterator[int]:
    """The places of the operators that start a problem."""
    depth, last_end = 0, -1
    for at, token in enumerate(tokens):
        depth += (token in CLOSING) - (token in CLOSING.values())
        if depth or token not in OPERATORS or _is_over_an_index(tokens, at):
            continue
        before = [t for t in tokens[max(last_end, 0) : at] if t != THIN]
        if before[-1:] == ["-"]:
            before.pop()
        follows_an_operator = last_end >= 0 and not shown(before)
        edge = before[-1] if before else ROW
        last = (shown(before) or [""])[-1]
        is_start = edge in (*LAYOUT, *_LINKS, ":", ")") or edge.startswith("@")
        if is_start and not follows_an_operator and last not in ("+", "-", "@st"):
            yield at
        last_end = _script(tokens, at)[1]


def _side_by_side(tokens: list[str]) -> list[str]:
    """Two problems that share the rows of one table, as one after the other."""
    rows = [row for row in split(tokens, ROW) if shown(row)]
    for number, row in enumerate(rows[:-1]):
        heads = list(_heads(row))
        if len(heads) == 2 and any("@st" in later for later in rows[number + 1 :]):
            column = len(split(row[: heads[1]], CELL)) - 1
            cells = [split(later, CELL) for later in rows[number:]]
            if "@st" in row[heads[0] : heads[1]] or sum(r.count("@st") for r in rows) < 2:
                break
            if column == len(split(row[: heads[0]], CELL)) - 1:
                raise UnreadError("two problems share their rows, and no column parts them")
            halves = [c[:column] for c in cells] + [c[column:] for c in cells]
            return [t for half in halves for cell in (*half, [ROW]) for t in (*cell, CELL)]
    return tokens


def drafts(tokens: list[str]) -> list[Drafted]:
    """The problems of a display, not yet parsed."""
    if not any(token in OPERATORS for token in tokens):
        return []
    if shown(tokens)[0] == "⦃" and shown(tokens)[-1] == "⦄":
        tokens = [token for token in tokens if token not in ("⦃", "⦄")]
    tokens = _side_by_side(tokens)
    heads = list(_heads(tokens))
    starts = [0]
    for previous, head in itertools.pairwise(heads):
        start = head
        while start > previous and tokens[start - 1] in (*LAYOUT, "-"):
            start -= 1
        if tokens[start - 1] in _LINKS and ROW not in tokens[previous:start][-12:]:
            start -= 1
        else:
            # A title or a name, as in (D) or d* =, belongs to the problem after it.
            row = max((k for k in range(previous, start) if tokens[k] in (ROW, WIDE)), default=head)
            title = shown(tokens[row:start])
            is_title = (
                title[-1:] in ([":"], ["="], [":="])
                or title[:1] == ["("]
                or title[:1] in (["⇔"], [">="], ["<="])
            )
            start = row if is_title and len(title) <= 8 else start
        starts.append(start)
    found: list[Drafted] = []
    for start, head, end in zip(starts, heads, [*starts[1:], len(tokens)], strict=False):
        prefix = shown(tokens[start:head])
        link = prefix[0] if found and prefix[:1] and prefix[0] in _LINKS else ""
        found.append(Drafted(prefix, tokens[head:end], link))
    return found


def written(draft: Drafted) -> Written:
    """Parse one problem."""
    operator, doubts = draft.tokens[0], []
    below, start = _script(draft.tokens, 0)
    rest = draft.tokens[start:]
    while rest[:1] and rest[0] in (*LAYOUT, ":"):
        rest = rest[1:]
    if any(t in OPERATORS and not _is_over_an_index(rest, k) for k, t in enumerate(rest)):
        raise SaddleError("one optimisation stands inside another")
    if rest[:1] == ["\\{"] and not shown(rest[(end := _closing(rest, 0)) + 1 :])[1:]:
        rest = _set_builder(rest[1:end])
    first_row = split(rest, ROW)[0]
    if len(parts := split(first_row, ":")) == 2 and "@st" not in parts[0]:
        rest = [*parts[0], "@st", *rest[len(parts[0]) + 1 :]]
    rest, named = _without_variables(rest)
    runs = pieces(rest)
    if not runs:
        raise UnreadError("it has no objective")
    objective = parse(runs[0][1])
    stated = [token for before, run in runs[1:] for token in (*sorted(before), *run)]
    listed, bounds = variables_under([*below, ROW, *named])
    objective, *found = with_definitions([objective, *bounds, *flattened(clauses(stated))], listed)
    value = None
    if objective.op == "chain":
        if set(objective.text.split()) - {"=", ":="}:
            raise UnreadError("its objective is a comparison")
        if operator.startswith("@arg"):
            objective, value = objective.args[0], objective.args[-1]
        else:
            is_a_name = is_symbol(objective.args[0]) or objective.args[0].op == "mul"
            if not (is_a_name and stated):
                doubts.append("its objective is an equation, whose last side was taken")
            objective = objective.args[-1]
    sense = "minimize" if "min" in operator else "maximize"
    if draft.prefix[-1:] == ["-"]:
        sense = "maximize" if "min" in operator else "minimize"
        objective = node("neg", objective)
    return Written(sense, tuple(listed), objective, tuple(found), value, tuple(doubts))


def _set_builder(inside: list[str]) -> list[str]:
    """{f(x) | x ≥ 0} as an objective and its constraints."""
    halves = split(inside, "|")
    return [*halves[0], "@st", *halves[1]] if len(halves) == 2 else inside


def _without_variables(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The tokens without a phrase `over x, y`, and the tokens of that phrase."""
    if "@over" not in tokens:
        return tokens, []
    at = tokens.index("@over")
    named = split(tokens[at + 1 :], ROW, "@st")[0]
    return tokens[:at] + tokens[at + 1 + len(named) :], named


def variables_under(tokens: Sequence[str]) -> tuple[list[Syntax], list[Syntax]]:
    """The symbols that are listed under an operator, and the relations that stand there."""
    listed, relations = list[Syntax](), list[Syntax]()
    for row in split(tokens, ROW):
        named, *conditions = split(row, ":", "@st")
        cut = pieces(named)
        # A letter after a relation, with no comma between, is a remark on it.
        runs = [
            r
            for k, (gap, r) in enumerate(cut)
            if r != ["…"] and (not k or gap != {THIN} or len(r) > 1)
        ]
        trees = [parse(run) for run in runs]
        related = [k for k, tree in enumerate(trees) if tree.op == "chain"]
        for k, tree in enumerate(trees):
            if tree.op != "chain":
                is_list = tree.op == "group"
                listed += tree.args if is_list else [tree]
                after = next((trees[r] for r in related if r > k), None)
                if after is not None and len(after.args) == 2 and not is_list:
                    # In `w, ξ ≥ 0` the sign may be of both, or of the last alone.
                    relations.append(node("perhaps", after._replace(args=(tree, after.args[1]))))
                continue
            relations.append(tree)
            subject = tree.args[len(tree.args) == 3 or tree.args[0].op == "num"]
            listed += [subject] if is_symbol(subject) else []
        relations += (tree for part in conditions for tree in flattened(clauses(part)))
    if not all(map(is_symbol, listed)):
        raise UnreadError("what stands under its operator is not a list of variables")
    if "…" in tokens:
        listed = [t.args[0] if t.op == "sub" and _is_in_a_run(t, listed) else t for t in listed]
    return listed, relations


def _is_in_a_run(tree: Syntax, listed: Sequence[Syntax]) -> bool:
    return sum(other.args[:1] == tree.args[:1] for other in listed) > 1
