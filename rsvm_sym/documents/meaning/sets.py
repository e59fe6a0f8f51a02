"""The usual names of symbols with marks, and the usual sets."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rsvm_sym.documents.parsing.syntax import NAUGHT, Syntax, UnreadError, node, stem

_NAMING_MARKS = ("star", "plus", "minus")


class KnownSet(NamedTuple):
    """What belonging to a set says: a shape if it is known, relations, and a list of values."""

    dims: tuple[Syntax, ...] | None = None
    bounds: tuple[tuple[str, Syntax], ...] = ()
    values: tuple[Syntax, ...] = ()
    is_symmetric: bool = False


def membership(tree: Syntax, defined: Mapping[str, Syntax]) -> KnownSet:
    """Of ℝⁿ, 𝕊ⁿ, their cones, an interval, a list of numbers, or a name in `defined` for one."""
    marks, dims = list[str](), list[Syntax]()
    while tree.op in ("sub", "sup"):
        script = tree.args[1]
        if script.op == "mark":
            marks.append(script.text)
        else:
            dims += _factors(script) if tree.op == "sup" or stem(tree.args[0].text) == "S" else []
            marks += ["index"] * (tree.op == "sub" and stem(tree.args[0].text) != "S")
        tree = tree.args[0]
    if tree.op == "sym" and tree.text in defined and not dims:
        known = membership(defined[tree.text], {})
        is_self_dual = known.bounds in (((">=", NAUGHT),), ((">>", NAUGHT),))
        if not marks or (marks == ["star"] and is_self_dual):
            return known
    elif tree.op == "sym" and stem(tree.text) == "R" and len(marks) < 2:
        signs = {"": "", "plus": ">=", "plusplus": ">", "minus": "<="}
        if (sign := signs.get("".join(marks))) is not None:
            return KnownSet(tuple(dims), ((sign, NAUGHT),) * bool(sign))
    elif tree.op == "sym" and stem(tree.text) == "S" and (dims or marks) and len(dims) < 3:
        if (sign := {"": "", "plus": ">>", "plusplus": "≻"}.get("".join(marks))) is not None:
            square = (dims[0], dims[-1]) if dims else None
            return KnownSet(square, ((sign, NAUGHT),) * bool(sign), is_symmetric=True)
    elif tree.op == "group" and not marks:
        shape = tuple(dims) or None
        if tree.text == "\\{\\}" and tree.args and not any(a.names() for a in tree.args):
            return KnownSet(shape, values=tree.args)
        if tree.text != "\\{\\}" and len(tree.args) == 2:
            signs = {"(": ">", "[": ">=", ")": "<", "]": "<="}
            ends = zip(tree.text, tree.args, strict=True)
            finite = ((signs[s], end) for s, end in ends if not end.names("infinity"))
            return KnownSet(shape, tuple(finite))
    shown = next((part.written for part in tree.walk() if part.written), "after ∈")
    raise UnreadError(f"the set {shown} is not known")


def _factors(tree: Syntax) -> list[Syntax]:
    if tree.op == "infix" and tree.text == "×":
        return [*_factors(tree.args[0]), *_factors(tree.args[1])]
    return _factors(tree.args[0]) if tree.op == "group" and len(tree.args) == 1 else [tree]


def subscripts_in(script: Syntax) -> tuple[Syntax, ...]:
    """i and j, of ij or of i, j."""
    is_run = script.op == "mul" and all(arg.op == "sym" for arg in script.args)
    return script.args if is_run or script.op == "list" else (script,)


def named(tree: Syntax, indices: Collection[str]) -> tuple[Syntax, tuple[Syntax, ...]] | None:
    """The symbol and its subscripts, if the tree is that. Marks and other scripts join the name."""
    if tree.op == "sym":
        return tree, ()
    inner = named(tree.args[0], indices) if tree.op in ("sub", "sup") else None
    if inner is None:
        return None
    (symbol, subscripts), script = inner, tree.args[1]
    if tree.op == "sup":
        if script.op == "group" and set(script.names()) & set(indices):
            # x_j^{(i)} is entry j of the vector x^{(i)}.
            return symbol, (*script.args, *subscripts)
        if script.text not in _NAMING_MARKS or script.op != "mark":
            return None
        mark = {"star": "*", "plus": "+", "minus": "-"}[script.text]
        return Syntax("sym", (), f"{symbol.text}_{script.text}", f"{symbol.written}^{mark}"), inner[
            1
        ]
    parts = subscripts_in(script)
    if script.op == "mul" and not set(script.names()) <= set(indices):
        parts = (script,)
    for part in parts:
        if part.op != "mul" and set(part.names()) & set(indices):
            subscripts += (part,)
            continue
        leaves = [leaf for leaf in part.walk() if leaf.op != "mul"]
        if any(leaf.op not in ("sym", "num", "mark") or "." in leaf.text for leaf in leaves):
            return None
        suffix = "".join(leaf.text for leaf in leaves)
        written = "".join(leaf.written or leaf.text for leaf in leaves)
        symbol = Syntax("sym", (), f"{symbol.text}_{suffix}", f"{symbol.written}_{{{written}}}")
    return symbol, subscripts


def call_form(tree: Syntax) -> tuple[Syntax, tuple[Syntax, ...]] | None:
    """f and its arguments, if the tree is f(x, y)."""
    if tree.op != "mul" or len(tree.args) != 2 or tree.args[1].text != "()":
        return None
    found = named(tree.args[0], ())
    return (found[0], tree.args[1].args) if found else None


def pairs_of(chain: Syntax) -> list[Syntax]:
    """Each comparison of a chain."""
    sides = zip(chain.args, chain.text.split(), chain.args[1:], strict=False)
    return [node("chain", left, right, text=sign) for left, sign, right in sides]
