"""The indices of a formula, and the sums that bind them."""

from collections.abc import Sequence

from rsvm_sym.documents.meaning.sets import subscripts_in
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS, index_range
from rsvm_sym.documents.parsing.syntax import NOTHING, Syntax, UnreadError, node, number


def indices_in(trees: Sequence[Syntax]) -> set[str]:
    """The letters that some range or sum binds, and those that are indices by custom."""
    found = set(INDEX_LETTERS)
    for part in (part for tree in trees for part in tree.walk()):
        if part.op == "range":
            found.add(part.args[0].text)
        elif part.op == "big":
            found |= {tree.args[0].text for tree in ranges_under(part)[0]}
    return found


def ranges_under(big: Syntax) -> tuple[list[Syntax], list[Syntax]]:
    """The ranges and the guards of a sum or a maximum."""
    below = list(big.args[0].args) if big.args[0].op == "list" else [big.args[0]]
    guards = [part.args[0] for part in below if part.op == "guard"]
    below, last = [part for part in below if part.op != "guard"], big.args[1]
    if any(part.op == "dots" for part in below):
        at = next(k for k, part in enumerate(below) if part.op == "chain" or k == len(below) - 1)
        below, last = below[: at + 1], below[-1]
    ranges, waiting = list[Syntax](), list[Syntax]()
    for part in below:
        if part.op in ("sym", "mul") and all(p.op == "sym" for p in subscripts_in(part)):
            waiting += subscripts_in(part)
            continue
        if (
            part.text == "="
            and part.args[0].op == "sym"
            and (last != NOTHING or part.args[1].text == "1")
        ):
            ranges += [node("range", i, part.args[1], last) for i in (*waiting, part.args[0])]
        elif part.text != "<=" and (given := index_range(part, waiting, True)):
            ranges += given
        else:
            raise UnreadError(f"the range of a {big.text} is not one such as i = 1, …, n")
        waiting = []
    first = NOTHING if last == NOTHING else number(1)
    return [*ranges, *(node("range", index, first, last) for index in waiting)], guards


def free_indices(tree: Syntax) -> list[str]:
    """Of a resolved tree, in order of appearance."""
    if tree.op in ("at", "index"):
        return [tree.text] if tree.text else []
    found = dict.fromkeys(name for arg in tree.args for name in free_indices(arg))
    return [name for name in found if tree.op != "over" or name != tree.args[0].text]


def trailing_sum(term: Syntax) -> Syntax | None:
    if term.op in ("neg", "mul", "infix"):
        return trailing_sum(term.args[-1])
    return term if term.op == "big" else None


def with_trailing(term: Syntax, big: Syntax) -> Syntax:
    if term.op == "big":
        return big
    return term._replace(args=(*term.args[:-1], with_trailing(term.args[-1], big)))
