"""A run of relations, cut apart: constraints or declarations, and the ranges of their indices."""

import itertools
from collections.abc import Iterator, Sequence

from rsvm_sym.documents.parsing.parser import CLOSING, parse, spelt, split
from rsvm_sym.documents.parsing.syntax import NOTHING, UNIT, Syntax, UnreadError, is_symbol, node
from rsvm_sym.documents.parsing.tokens import LAYOUT, RELATIONS, ROW, THIN, Letter

INDEX_LETTERS = ("i", "j", "k", "l", "ell")
_SEPARATORS = (",", ";", "@st", "@and", "@where", "@with", "@for")
_JOINS = ("+", "·", "×", "/", *RELATIONS)


def shown(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token not in LAYOUT]


def _relations(tokens: Sequence[str]) -> int:
    return len(split(tokens, *RELATIONS)) - 1


def _cells(tokens: Sequence[str]) -> Iterator[tuple[set[str], list[str]]]:
    """The runs of tokens outside all brackets, each with the separators before it."""
    before, run, depth = set[str](), list[str](), 0
    for token in tokens:
        depth += (token in CLOSING) - (token in CLOSING.values())
        if depth or token not in (*_SEPARATORS, *LAYOUT):
            run.append(token)
        elif run:
            yield before, run
            before, run = {token}, []
        else:
            before.add(token)
    if run:
        yield before, run


def _is_unfinished(run: Sequence[str]) -> bool:
    """Whether it ends in a sign, or in a sum or a maximum that still needs its term."""
    outside = [token for token in _outside(run) if token not in ("_", "^")]
    return bool(outside) and outside[-1] in (*_JOINS, "-", "∑", "@max", "@min")


def _outside(tokens: Sequence[str]) -> Iterator[str]:
    depth = 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if not depth and token != "}":
            yield "operand" if token == r"\frac" else token


def pieces(tokens: Sequence[str]) -> list[tuple[set[str], list[str]]]:
    """Cut at commas and words, and at those spaces and row ends that no formula runs across."""
    runs: list[tuple[set[str], list[str]]] = []
    for before, run in _cells(tokens):
        is_spaced = bool(runs) and before <= set(LAYOUT)
        if is_spaced and (run[0] in _JOINS or _is_unfinished(runs[-1][1])):
            runs[-1][1].extend(run)
        else:
            runs.append((before, run))
    found: list[tuple[set[str], list[str]]] = []
    for before, run in runs:
        last = found[-1][1] if found and before <= set(LAYOUT) else None
        are_two = bool(last and _relations(run) and (_relations(last) or ROW in before))
        if last and before == {THIN} and run[0] != "[":
            is_range = run[0] in INDEX_LETTERS and run[1:2] in (["="], ["∈"])
            ends = len(last) > 1 and last[-1] == "0" and last[-2] in RELATIONS
            if are_two and not (is_range or ends):
                raise UnreadError(f"it is not clear whether `{spelt(run)}` starts a new relation")
            is_continued = not (are_two or ends)
        else:
            is_continued = run[0] == "-" and not are_two
        if last and is_continued:
            last.extend(run)
        else:
            found.append((before, run))
    return found


def _without_remarks(tokens: Sequence[str]) -> list[str]:
    """Without the multiplier that labels a row, and a second form of it after ⇔."""
    kept = []
    for row in split(tokens, ROW):
        row = [] if shown(row)[:1] == ["@note"] else split(row, "⇔")[0]
        label, *rest = split(row, ":")
        word = [token for token in label if token in _SEPARATORS]
        if len(rest) == 1 and not _relations(label) and len(shown(label)) <= 8:
            row = word + rest[0]
        elif len(rest) == 1 and not _relations(rest[0]) and len(shown(rest[0])) <= 8:
            row = label
        kept += [*row, ROW]
    return kept


def _is_a_label(run: Sequence[str]) -> bool:
    """Such as (λ), [α], (3) or (dual feasibility)."""
    inside = run[1:-1]
    if run[0] not in ("(", "[") or run[-1] != CLOSING[run[0]] or _relations(inside):
        return False
    return "+" not in inside and "-" not in inside


def clauses(tokens: Sequence[str]) -> list[Syntax]:
    """Each relation, a `range` for each index that is given one, and each `multiplier` label."""
    found, waiting = list[Syntax](), list[Syntax]()
    runs = _with_shared_bounds(pieces(_with_plain_ranges(_without_remarks(tokens))))
    is_quantified = is_explained = False
    for at, (before, run) in enumerate(runs):
        is_quantified = "@for" in before or (is_quantified and ROW not in before)
        count = len(found)
        if run[0] == "(" and len(split(run[1:-1], ",")) <= 2 and run[-1] == ")" and "‥" in run:
            run = run[1:-1]
        if "‥" in run:
            found += _dotted_range(run, waiting)
        elif _is_a_label(run) and not waiting and not _relations(run):
            is_named = run[0] == "[" and isinstance(run[1], Letter)
            found += [node("multiplier", parse(run[1:-1]))] if is_named else []
        elif run[-1] in ("@free", "@unrestricted", "@urs") and not _relations(run):
            found += [node("free", side) for side in (*waiting, parse(run[:-1]))]
        elif _relations(run):
            chain = parse(run)
            ranges = index_range(chain, [w for w in waiting if w.op == "sym"], "@for" in before)
            if waiting and not ranges and len(chain.args) > 2:
                raise UnreadError(f"it is not clear what `{spelt(run)}` applies to")
            listed = [w for w in waiting if w.op != "dots"]
            sides = [chain._replace(args=(first, *chain.args[1:])) for first in listed]
            if len(listed) < len(waiting):
                found.append(_family(listed, chain))
            else:
                found += ranges or [*sides, chain]
        elif len(run) == 1 and isinstance(run[0], Letter) and _follows_for(runs[: at + 1]):
            if at + 1 < len(runs) and runs[at + 1][0] - {THIN} == {","}:
                waiting.append(parse(run))
                continue
            found += [node("range", w, NOTHING, NOTHING) for w in (*waiting, parse(run))]
        elif at + 1 < len(runs) and "," in runs[at + 1][0] and ROW not in runs[at + 1][0]:
            waiting.append(parse(run))
            continue
        elif len(run) == 1 and isinstance(run[0], Letter) and found and ROW not in before:
            found.append(node("remark", parse(run)))
        else:
            is_last = at == len(runs) - 1 and ROW in before and "@st" not in before
            if not (is_last and found and run[0] == "⟦"):
                raise UnreadError(f"`{spelt(run)}` is not a relation")
            found.append(node("stray"))
        is_explained = is_explained or "@where" in before
        if (
            is_explained
            and found[count:]
            and found[-1].text in ("=", ":=")
            and is_symbol(found[-1].args[0])
        ):
            found[-1] = node("defined", found[-1])
        if is_quantified:
            found[count:] = [node("quantified", c) if c.op == "chain" else c for c in found[count:]]
            # After the range of an index, a comma may start the next constraint.
            is_quantified = not found or found[-1].op != "range"
        waiting = []
    return found


def _with_shared_bounds(runs: list[tuple[set[str], list[str]]]) -> list[tuple[set[str], list[str]]]:
    """0 ≤ α, β ≤ C bounds both symbols on both sides."""
    for (_, first), (between, second) in itertools.pairwise(runs):
        low, high = split(first, "<="), split(second, "<=")
        if (
            len(low) == len(high) == 2
            and between - {THIN} == {","}
            and _relations(first) == _relations(second) == 1
        ):
            is_bound = not any(isinstance(token, Letter) for token in low[0])
            if is_bound and is_symbol(parse(low[1])) and is_symbol(parse(high[0])):
                first += ["<=", *high[1]]
                second[:0] = [*low[0], "<="]
    return runs


def _follows_for(runs: Sequence[tuple[set[str], list[str]]]) -> bool:
    for before, run in reversed(runs):
        if "@for" in before or len(run) > 1:
            return "@for" in before
    return False


def _with_plain_ranges(tokens: Sequence[str]) -> list[str]:
    """1, 2, …, n and its other spellings as 1 ‥ n."""
    found: list[str] = []
    is_after_dots = False
    for token in tokens:
        if is_after_dots and token in (",", THIN):
            continue
        is_after_dots = False
        if token == "…":
            tail = shown(found[-12:])
            while tail[-1:] == [","]:
                tail.pop()
            tail = tail[:-2] if tail[-3:] in (["1", ",", "2"], ["0", ",", "1"]) else tail
            if tail[-1:] and tail[-1].isdigit() and tail[-2:-1] in (["="], ["\\{"], ["∈"]):
                start = len(found) - 1 - found[::-1].index(tail[-2])
                found[start:], is_after_dots = [*tail[-2:], "‥"], True
                continue
        found += [",", token, ","] if token == "…" and found[-1:] != ["+"] else [token]
    return found


def _dotted_range(run: Sequence[str], waiting: Sequence[Syntax]) -> list[Syntax]:
    plain = [token for token in run if token not in ("\\{", "\\}")]
    sides = split(plain, "=", "∈", "‥")
    indices = [*waiting, parse(sides[0])]
    if len(sides) != 3 or any(index.op != "sym" for index in indices):
        raise UnreadError(f"`{spelt(run)}` is not the range of an index")
    return [node("range", index, parse(sides[1]), parse(sides[2])) for index in indices]


def _family(listed: Sequence[Syntax], chain: Syntax) -> Syntax:
    """x_1, …, x_n ≥ 0 is x_i ≥ 0 for i = 1, …, n. What stands before x_1 is kept too."""
    last = chain.args[0]
    if last.op != "sub" or not listed or listed[-1].args[:1] != last.args[:1]:
        raise UnreadError("the dots do not continue a list such as x_1, …, x_n")
    members = [tree for tree in listed if tree.args[:1] == last.args[:1]]
    index = Syntax("sym", (), "i", "i")
    others = [chain._replace(args=(t, *chain.args[1:])) for t in listed if t not in members]
    each = chain._replace(args=(node("sub", last.args[0], index), *chain.args[1:]))
    return node("family", *others, each, node("range", index, members[0].args[1], last.args[1]))


def with_definitions(trees: Sequence[Syntax], kept: Sequence[Syntax] = ()) -> list[Syntax]:
    """Each `where r = …` put in for its symbol. Of a symbol in `kept`, it stays a relation."""
    found = list(trees)
    for at in range(len(found)):
        if found[at].op == "defined":
            (chain,), found[at] = found[at].args, NOTHING
            symbol, value = chain.args[0], node("group", chain.args[-1], text="()")
            if symbol in kept or symbol.op != "sym" or symbol.text in value.names():
                found[at] = chain
            else:
                found = [tree.replaced({symbol.text: value}) for tree in found]
    return [tree for tree in found if tree != NOTHING]


def flattened(trees: Sequence[Syntax]) -> list[Syntax]:
    return [part for tree in trees for part in (tree.args if tree.op == "family" else (tree,))]


def index_range(chain: Syntax, others: Sequence[Syntax], is_quantified: bool) -> list[Syntax]:
    """The ranges that i ∈ [n], i ∈ {1, …, n}, 1 ≤ i ≤ n or 0 ≤ i < n give, or none."""
    sides, signs = chain.args, chain.text
    index = sides[len(sides) == 3] if chain.op == "chain" else NOTHING
    if index.op != "sym" or not (is_quantified or index.text in INDEX_LETTERS):
        return []
    if signs == "∈" and sides[1].op == "group":
        listed = sides[1].args
        if sides[1].text == "[]" and len(listed) == 1:
            return [node("range", i, UNIT, listed[0]) for i in (*others, index)]
        if len(listed) > 2 and listed[-2].op == "dots":
            return [node("range", i, listed[0], listed[-1]) for i in (*others, index)]
    if signs == "<=" and is_quantified and index.text in INDEX_LETTERS and sides[1].op == "sym":
        return [node("range", i, UNIT, sides[1]) for i in (*others, index)]
    if signs in ("<= <=", "<= <") and sides[0].op == "num" and not others:
        terms = sides[2].args if sides[2].op == "add" else sides[2:]
        last = sides[2] if signs == "<= <=" else node("add", *terms, node("neg", UNIT))
        return [node("range", index, sides[0], last)]
    return []
