"""Claims as plain trees, and the text in which productions are written.

The text is Python in the toolkit's notation without `rs.`. Statements before the last give local
names to subtrees, as in `p = minimize(z**2); unique(p)`.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from benchmarks.claim_fuzzer.symbols import EXTENTS, INDICES, SIZES, SYMBOLS, TABLES

RELATIONS = ("<=", ">=", "<", ">", "eq", "ne")
PROBLEMS = ("minimize", "maximize")
_BINDERS = ("sum", "max", "min", "logsumexp", "stack", "forall", "exists")
_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.RShift: ">>",
    ast.LShift: "<<",
    ast.LtE: "<=",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.Gt: ">",
    ast.USub: "negative",
    ast.Invert: "~",
}
_SIZE_NAMES = frozenset(SIZES)


@dataclass(frozen=True)
class Tree:
    """`op` applied to `args`. A number, name, text, slice or keyword also has a `label`."""

    op: str
    args: tuple[Tree, ...] = ()
    label: Any = None

    def walk(self) -> Iterator[Tree]:
        """This tree and every subtree, parents first."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    def map(self, change: Callable[[Tree], Tree]) -> Tree:
        """The tree with `change` applied to each child."""
        return Tree(self.op, tuple(map(change, self.args)), self.label)

    def replace(self, changes: Mapping[Tree, Tree]) -> Tree:
        """The tree with every copy of each key replaced."""
        return changes[self] if self in changes else self.map(lambda arg: arg.replace(changes))

    @cached_property
    def operands(self) -> tuple[Tree, ...]:
        """The children that are not keywords."""
        return tuple(arg for arg in self.args if arg.op != "keyword")

    @cached_property
    def keywords(self) -> dict[str, Tree]:
        return {arg.label: arg.args[0] for arg in self.args if arg.op == "keyword"}

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset([self.op]).union(*(arg.ops for arg in self.args))

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name in the tree, with the tables and the sizes that those bring along."""
        own = self.label if self.op == "name" else self.op if self.op in TABLES else None
        found = {own, *TABLES.get(own, ())} if own else set()
        found |= {size for name in found & SYMBOLS.keys() for size in SYMBOLS[name].shape}
        found |= {INDICES[name] for name in found & INDICES.keys()}
        found |= {SYMBOLS[name].classes for name in found & SYMBOLS.keys()} - {None}
        found |= {size for name in found & EXTENTS.keys() for size in EXTENTS[name][:-1]}
        return frozenset(found).union(*(arg.names for arg in self.args))

    @cached_property
    def bound(self) -> tuple[str, ...]:
        """The indices that this node binds."""
        later = self.operands[1:] if self.op in _BINDERS else ()
        return tuple(arg.label for arg in later if arg.op == "name" and arg.label in INDICES)

    @cached_property
    def free_indices(self) -> tuple[str, ...]:
        """In order of first appearance."""
        if self.op == "name":
            return (self.label,) if self.label in INDICES else ()
        if self.op in PROBLEMS:
            return ()
        if self.op == "pair":
            key, value = self.args
            hidden = key.free_indices if key.op == "entry" else ()
            return tuple(index for index in value.free_indices if index not in hidden)
        found = [index for arg in self.args for index in arg.free_indices]
        if self.op == "subs":
            body, mapping = self.args
            keys = [pair.args[0].label for pair in mapping.args]
            found = [*(index for index in body.free_indices if index not in keys)]
            found += mapping.free_indices
        return tuple(index for index in dict.fromkeys(found) if index not in self.bound)

    @cached_property
    def numbers(self) -> tuple[Fraction, ...]:
        """The sizes of the finite numbers in the tree other than 0, sorted."""
        found = {abs(node.label) for node in self.walk() if node.op == "number"}
        return tuple(sorted(found - {0, math.inf}))

    @cached_property
    def resizings(self) -> dict[str, Tree]:
        """The sizes that a `subs` replaces, and what replaces each."""
        pairs = (node.args for node in self.walk() if node.op == "pair")
        return {key.label: value for key, value in pairs if key.label in _SIZE_NAMES}


@dataclass(frozen=True)
class Case:
    """A claim, with the sizes that are integers in it. `is_law` says that it was built true."""

    claim: Tree
    fixed: Mapping[str, int] = field(default_factory=dict)
    family: str = ""
    is_law: bool = False


def number(value: Fraction | float) -> Tree:
    """A float stands for its shortest decimal, as it does in the toolkit."""
    return Tree("number", label=value if value == math.inf else Fraction(str(value)))


def name(label: str) -> Tree:
    return Tree("name", label=label)


def fill(text: str, **parts: Tree) -> Tree:
    """The tree of `text`, with `parts` in place of those names."""
    return parse(text).replace({name(label): part for label, part in parts.items()})


@cache
def parse(text: str) -> Tree:
    *definitions, last = ast.parse(text).body
    local = {"inf": number(math.inf)}
    for definition in definitions:
        local[definition.targets[0].id] = _tree(definition.value, local)
    return _tree(last.value, local)


def _tree(node: ast.expr, local: Mapping[str, Tree]) -> Tree:
    def over(op: str, *children: ast.expr, label: str | None = None) -> Tree:
        return Tree(op, tuple(_tree(child, local) for child in children), label)

    match node:
        case ast.Constant(str(text)):
            return Tree("text", label=text)
        case ast.Constant(value):
            return number(value)
        case ast.Name(label):
            return local.get(label, name(label))
        case ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return number(-value)
        case ast.BinOp(ast.Constant(int(top)), ast.Div(), ast.Constant(int(bottom))):
            return number(Fraction(top, bottom))
        case ast.UnaryOp(op, operand):
            return over(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return over(_OPERATORS[type(op)], left, right)
        case ast.Attribute(matrix, "T"):
            return over("transpose", matrix)
        case ast.Subscript(array, ast.Tuple(positions)):
            return over("entry", array, *positions)
        case ast.Subscript(array, position):
            return over("entry", array, position)
        case ast.Slice(start, stop, None):
            return Tree(":", label=tuple(end and ast.literal_eval(end) for end in (start, stop)))
        case ast.List(entries):
            return over("list", *entries)
        case ast.Tuple(entries):
            return over("tuple", *entries)
        case ast.Dict(keys, values):
            return Tree("dict", tuple(over("pair", *p) for p in zip(keys, values, strict=True)))
        case ast.Call(ast.Name(op), operands, keywords):
            named = (over("keyword", keyword.value, label=keyword.arg) for keyword in keywords)
            return Tree(op, (*over(op, *operands).args, *named))
    raise ValueError(f"a production cannot hold {ast.unparse(node)}")
