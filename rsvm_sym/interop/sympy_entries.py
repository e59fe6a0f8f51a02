"""Each entry of an expression or a condition, written out in stock sympy at fixed sizes.

Sums are expanded and every entry is a plain symbol, since sympy's own indexed sums capture indices.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any, NoReturn

import sympy

from rsvm_sym.atoms.entropy import entropy
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.errors import DataError, ModelError
from rsvm_sym.interop.sympy_guards import (
    UNDEFINED,
    chosen,
    joined,
    magnitude,
    nonzero,
    strictly,
    total_log,
    total_power,
)
from rsvm_sym.interop.sympy_matrices import determinant, entry_of_inverse, signs_of_minors
from rsvm_sym.interop.sympy_symbols import Position, entry_symbol
from rsvm_sym.language.abstract import Abstract, AbstractGradient
from rsvm_sym.language.annotations import Named, OfKnownSign, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.atoms import Application, Apply, ApplyToArray, Atom
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.conditions import (
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    Truth,
)
from rsvm_sym.language.domain import is_true
from rsvm_sym.language.expression import Constant, Expression, Size, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose
from rsvm_sym.language.linear import Dot, DualExponent, Reduction, Sum
from rsvm_sym.language.matrices import (
    Block,
    Diagonal,
    DiagonalOf,
    Inner,
    Inverse,
    Invertible,
    Ones,
    Trace,
)
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver, Sign
from rsvm_sym.language.program import Optimal, UniqueOptimum
from rsvm_sym.language.signs import is_integer
from rsvm_sym.language.sizes import Dim, Extent, dims_of
from rsvm_sym.language.symbols import Index, Symbol

Indices = Mapping[Index, int]

# The forms that are real everywhere, of the atoms that have a domain.
_TOTAL_ATOMS: dict[Atom, Callable[..., Any]] = {
    log: total_log,
    entropy: lambda t: -t * sympy.log(magnitude(nonzero(t))),
}
_RELATIONS = {">=": sympy.Ge, "<=": sympy.Le, ">": sympy.Gt, "<": sympy.Lt, "==": sympy.Eq}


class Place(Enum):
    """Where a formula stands, which decides what it may do at a point where it is undefined."""

    # Anything, since the whole is undefined there too.
    OPEN = auto()
    # Anything but raise. The branch is not taken, yet a substitution still works it out.
    BRANCH = auto()
    # Only give a real number, since sympy compares it.
    TOTAL = auto()


class Entries:
    """Writes nodes out at the given sizes, and each distinct entry only once."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        place: Place = Place.OPEN,
        known: dict[tuple[Place, Node, Position, Position], Any] | None = None,
    ) -> None:
        self._sizes, self._place = sizes, place
        self._known = {} if known is None else known

    @property
    def _total(self) -> "Entries":
        return Entries(self._sizes, Place.TOTAL, self._known)

    def _branch(self, truth: Any) -> "Entries":
        """The writer of what is needed only where `truth` holds."""
        if truth is sympy.true or self._place is not Place.OPEN:
            return self
        return Entries(self._sizes, Place.BRANCH, self._known)

    def size(self, size: Size) -> int:
        """The number that a size stands for."""
        if isinstance(size, int):
            return size
        if isinstance(size, Extent):
            return size.at({d: self.size(d) for d in dims_of(size)})
        if size.name not in self._sizes:
            raise DataError(
                f"sympy needs a number for the size {size.name}. Give one, as in "
                f"rs.to_sympy(…, {size.name}=2)."
            )
        return self._sizes[size.name]

    def positions(self, shape: Sequence[Size]) -> Iterator[Position]:
        """Every position in an array of this shape, the last axis fastest."""
        return itertools.product(*(range(self.size(size)) for size in shape))

    def value(self, node: Node, indices: Indices, position: Position = ()) -> Any:
        """One entry of an expression, or the truth of a condition. A scalar broadcasts."""
        position = position if getattr(node, "shape", ()) else ()
        key = (self._place, node, tuple(indices[index] for index in node.free_indices), position)
        if key not in self._known:
            rule = _RULES.get(type(node), _without_rule)
            self._known[key] = rule(self, node, indices, position)
        return self._known[key]

    def truth(self, node: Condition, indices: Indices) -> Any:
        """A condition that stands alone. Being total does not make it hold where undefined."""
        truth = self.value(node, indices)
        if truth is UNDEFINED or isinstance(node, Relation):
            return truth
        return self.value(is_true(node), indices)

    def clauses(self, node: Condition, indices: Indices) -> list[Any]:
        """Truths that together mean the condition: one for each part and entry, in order."""
        if isinstance(node, And | ForAll | Subgradient):
            return [c for part, at in self._parts(node, indices) for c in self.clauses(part, at)]
        if isinstance(node, Relation) and node.is_loewner:
            return self._minors(node, indices)
        if isinstance(node, Relation) and node.operator != "!=":
            return self._compared(node.operator, node, indices)
        return [self.truth(node, indices)]

    def _parts(self, node: Node, indices: Indices) -> list[tuple[Any, Indices]]:
        if isinstance(node, ForAll):
            return [(node.args[0], inner) for inner in self._under(node, indices)]
        parts = [_explicit(node)] if isinstance(node, Subgradient) else node.args
        return [(part, indices) for part in parts]

    def _tested(self, node: Node, indices: Indices, position: Position = ()) -> Any:
        """An entry that is fit for a guard, where sympy compares even the branches not taken."""
        if self._place is Place.OPEN:
            plain = self.value(node, indices, position)
            if not plain.has(sympy.Piecewise):
                return plain
        return self._total.value(node, indices, position)

    def _chosen(self, truth: Any, then: Any, otherwise: Any) -> Any:
        is_open = truth not in (UNDEFINED, sympy.true, sympy.false)
        if self._place is Place.TOTAL and is_open and UNDEFINED in (then, otherwise):
            return otherwise if then is UNDEFINED else then
        return chosen(truth, then, otherwise)

    def _compared(self, operator: str, node: Relation, indices: Indices) -> list[Any]:
        return [
            strictly(_RELATIONS[operator], self._operands(node, indices, position))
            for position in self.positions(node.operand_shape)
        ]

    def _operands(self, node: Node, indices: Indices, position: Position) -> list[Any]:
        return [self.value(child, indices, position) for child in node.args]

    def _under(self, node: Binder, indices: Indices) -> list[Indices]:
        index = node.bound_index
        return [{**indices, index: number} for number in range(self.size(index.size))]

    def _included(self, node: Reduction, indices: Indices) -> list[tuple[Any, Indices]]:
        """(whether it counts, its indices) for each term that is not certainly left out."""
        return [
            (truth, inner)
            for inner in self._under(node, indices)
            if (truth := self._tested(node.where, inner)) is not sympy.false
        ]

    def _connected(self, node: Node, indices: Indices, position: Position) -> Any:
        truths = (self._total.value(part, at) for part, at in self._parts(node, indices))
        return joined(sympy.Or if isinstance(node, Or) else sympy.And, truths)

    def _relation(self, node: Relation, indices: Indices, position: Position) -> Any:
        if node.sign != "!=":
            return strictly(sympy.And, self.clauses(node, indices))
        equal = self._compared("==", node, indices)
        return strictly(sympy.Or, (strictly(sympy.Not, [truth]) for truth in equal))

    def _power(self, node: Power, indices: Indices, position: Position) -> Any:
        operands = self._operands(node, indices, position)
        if self._place is not Place.TOTAL:
            return strictly(sympy.Pow, operands)
        return strictly(lambda b, e: total_power(b, e, is_integer(node.exponent)), operands)

    def _maximum(self, node: Maximum, indices: Indices, position: Position) -> Any:
        writer = self if self._place is Place.OPEN else self._total
        return strictly(sympy.Max, writer._operands(node, indices, position))

    def _cases(self, node: Cases, indices: Indices, position: Position) -> Any:
        truth = self._tested(node.condition, indices)
        if truth is UNDEFINED:
            return UNDEFINED
        then = self._branch(truth).value(node.then, indices, position)
        otherwise = self._branch(~truth).value(node.otherwise, indices, position)
        return self._chosen(truth, then, otherwise)

    def _entry(self, node: Entry, indices: Indices, position: Position) -> Any:
        first = int(self.value(node.index, indices))
        if first >= self.size(node.base.shape[0]):
            return UNDEFINED
        return self.value(node.base, indices, (first, *position))

    def _lookup(self, node: Lookup, indices: Indices, position: Position) -> Any:
        place, outside = (
            self.value(node.position, indices),
            sympy.S.Zero if node.is_padded else UNDEFINED,
        )
        found = outside
        for k in reversed(range(self.size(node.base.shape[0]))):
            if (truth := sympy.Eq(place, k)) is not sympy.false:
                entry = self.value(node.base, indices, (k, *position))
                found = entry if found is UNDEFINED else self._chosen(truth, entry, found)
        return found

    def of_matrix(
        self, function: Callable[[Any], Any], matrix: Expression, indices: Indices
    ) -> Any:
        """A function of sympy's whole matrix, unless an entry is undefined."""
        entries = [self.value(matrix, indices, at) for at in self.positions(matrix.shape)]
        return strictly(
            lambda *e: function(sympy.Matrix(*map(self.size, matrix.shape), e)), entries
        )

    def _minors(self, node: Relation, indices: Indices) -> list[Any]:
        found = self.of_matrix(
            partial(signs_of_minors, is_strict=node.is_strict), node.gap, indices
        )
        return [UNDEFINED] if found is UNDEFINED else found

    def _dot(self, node: Dot, indices: Indices, position: Position) -> Any:
        rank = len(node.left.shape) - 1
        row, column = position[:rank], position[rank:]
        products = (
            self.value(node.left, indices, (*row, k))
            * self.value(node.right, indices, (k, *column))
            for k in range(self.size(node.right.shape[0]))
        )
        return strictly(sympy.Add, products)

    def _sum(self, node: Sum, indices: Indices, position: Position) -> Any:
        terms = (
            self._chosen(truth, self._branch(truth).value(node.body, inner, position), sympy.S.Zero)
            for truth, inner in self._included(node, indices)
        )
        return strictly(sympy.Add, terms)

    def _max_over(self, node: MaxOver, indices: Indices, position: Position) -> Any:
        included = self._included(node, indices)
        truths = [truth for truth, _ in included]
        is_plain = self._place is Place.OPEN and all(truth is sympy.true for truth in truths)
        writer = self if is_plain else self._total
        terms = [writer.value(node.body, inner, position) for _, inner in included]
        defined = [term for term in terms if term is not UNDEFINED]
        if not defined or UNDEFINED in truths:
            return UNDEFINED
        if not is_plain:
            # A term that is left out becomes a finite one that loses. sympy's Max drops the wrong
            # operands beside −∞, and its derivative is wrong at a tie.
            loser = sympy.Min(*defined, evaluate=False) - 1
            terms = [writer._chosen(c, t, loser) for c, t in zip(truths, terms, strict=True)]
        return self._chosen(sympy.Or(*truths), strictly(sympy.Max, terms), UNDEFINED)

    def _norm(self, node: Norm, indices: Indices, position: Position) -> Any:
        writer = self if self._place is Place.OPEN else self._total
        entries = (
            writer.value(node.operand, indices, k) for k in self.positions(node.operand.shape)
        )
        return strictly(writer._norm_of, [self._tested(node.order, indices), *entries])

    def _norm_of(self, order: Any, *entries: Any) -> Any:
        if isinstance(order, sympy.Piecewise):
            (first, test), *rest = order.args
            branches = (first, sympy.Piecewise(*rest))
            return self._chosen(test, *(self._norm_of(value, *entries) for value in branches))
        if (order < 1) is sympy.true:
            return UNDEFINED
        sizes = entries if order.is_even else [magnitude(entry) for entry in entries]
        if order is sympy.oo:
            return sympy.Max(*sizes or [0])
        may_be_infinite = not order.is_finite and not all(s.is_finite for s in order.free_symbols)
        degree = order
        if self._place is Place.TOTAL:
            degree = sympy.Max(order, 1)
            degree = 1 / nonzero(1 / degree) if may_be_infinite else degree
        finite = sympy.Add(*(size**degree for size in sizes)) ** (1 / degree)
        if may_be_infinite:
            return chosen(sympy.Eq(order, sympy.oo), sympy.Max(*sizes), finite)
        return finite

    def _dual_exponent(self, node: DualExponent, indices: Indices, position: Position) -> Any:
        order = self._tested(node.args[0], indices)
        if order is UNDEFINED or (order < 1) is sympy.true:
            return UNDEFINED
        gap = nonzero(order - 1) if self._place is Place.TOTAL else order - 1
        return chosen(sympy.Eq(order, 1), sympy.oo, 1 + 1 / gap)

    def _apply(self, node: Application, indices: Indices, position: Position) -> Any:
        atom = node.atom
        if atom.of_spectrum:
            if atom.sympy is None or self._place is Place.TOTAL:
                return _without_rule(self, node)
            return self.of_matrix(atom.sympy, node.operand, indices)
        if atom.sympy is None or atom.rank:
            if (unfolded := node.unfolded()) is None:
                raise ModelError(
                    f"sympy has no formula for your atom {atom.name}. Give it a formula=, or "
                    "write the function out with arithmetic, rs.exp, rs.log and rs.cases."
                )
            return self.value(unfolded, indices, position)
        has_guard = atom.sympy(*(sympy.Dummy() for _ in node.args)).has(sympy.Piecewise)
        write = self._tested if has_guard else self.value
        form = _TOTAL_ATOMS.get(atom, atom.sympy) if self._place is Place.TOTAL else atom.sympy
        return strictly(form, (write(child, indices, position) for child in node.args))

    def _provided(self, node: Provided, indices: Indices, position: Position) -> Any:
        truth = strictly(sympy.And, (self._tested(c, indices) for c in node.conditions))
        return self._chosen(truth, self.value(node.body, indices, position), UNDEFINED)


def _explicit(node: Subgradient) -> Node:
    condition = explicit(node)
    if condition is None:
        raise ModelError(
            f"sympy has no formula for {node}. A subgradient is written out only for a bare norm, "
            "abs, rs.pos or largest entry, so state it through those."
        )
    return condition


def _abstract(entries: Entries, node: Abstract, *place: object) -> NoReturn:
    raise ModelError(
        f"{node.name} stands for any convex function or set, so sympy has no formula for {node}. "
        "State the expression with a concrete one."
    )


def _optimum(entries: Entries, node: Node, *place: object) -> NoReturn:
    raise ModelError(
        f"{node} speaks of an optimum, for which sympy has no formula. Write the problem's "
        "variables in its place, and convert problem.kkt() for the conditions on them."
    )


def _without_rule(entries: Entries, node: Node, *place: object) -> NoReturn:
    raise ModelError(
        f"sympy has no form for {node}, which is a {type(node).__name__}. Convert an expression "
        "or a condition that does without it."
    )


Rule = Callable[[Entries, Any, Indices, Position], Any]


def _entrywise(operation: Callable[..., Any]) -> Rule:
    return lambda e, node, indices, at: strictly(operation, e._operands(node, indices, at))


def _constant(entries: Entries, node: Constant, *place: object) -> Any:
    return sympy.oo if node.value == math.inf else sympy.Rational(*node.value.as_integer_ratio())


# By exact type, so that a new kind of node is refused and never read as its parent.
_RULES: dict[type, Rule] = {
    Constant: _constant,
    Dim: lambda e, node, indices, at: sympy.Integer(e.size(node)),
    Index: lambda e, node, indices, at: sympy.Integer(indices[node]),
    Symbol: lambda e, node, indices, at: entry_symbol(node, at),
    Entry: Entries._entry,
    Lookup: Entries._lookup,
    **dict.fromkeys(
        (Inner, Trace, Diagonal, DiagonalOf, Ones, Block, Sign),
        lambda e, node, indices, at: e.value(node.body, indices, at),
    ),
    Inverse: lambda e, node, indices, at: e.of_matrix(
        partial(entry_of_inverse, at, e._place is Place.TOTAL), node.args[0], indices
    ),
    Invertible: lambda e, node, indices, at: e.of_matrix(
        lambda matrix: sympy.Ne(determinant(matrix), 0), node.args[0], indices
    ),
    Stack: lambda e, node, indices, at: e.value(
        node.body, {**indices, node.bound_index: at[0]}, at[1:]
    ),
    Vector: lambda e, node, indices, at: e.value(node.args[at[0]], indices, at[1:]),
    Transpose: lambda e, node, indices, at: e.value(node.args[0], indices, at[::-1]),
    Plus: _entrywise(sympy.Add),
    Times: _entrywise(sympy.Mul),
    Power: Entries._power,
    Abs: _entrywise(magnitude),
    Maximum: Entries._maximum,
    DualExponent: Entries._dual_exponent,
    Dot: Entries._dot,
    Sum: Entries._sum,
    MaxOver: Entries._max_over,
    Norm: Entries._norm,
    Cases: Entries._cases,
    Apply: Entries._apply,
    ApplyToArray: Entries._apply,
    Named: lambda e, node, indices, at: e.value(node.body, indices, at),
    **dict.fromkeys((Provided, OfKnownSign), Entries._provided),
    Truth: lambda e, node, indices, at: sympy.true if node.value else sympy.false,
    Relation: Entries._relation,
    And: Entries._connected,
    ForAll: Entries._connected,
    Subgradient: Entries._connected,
    Or: Entries._connected,
    Not: _entrywise(sympy.Not),
    **dict.fromkeys((Abstract, AbstractGradient), _abstract),
    Optimal: _optimum,
    UniqueOptimum: _optimum,
}
