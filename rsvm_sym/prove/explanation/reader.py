"""From the kernel's terms back to the language, in the user's own subexpressions and names."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.errors import DerivationError, Error
from rsvm_sym.kernel.terms import REAL, TRUE, IndexType, Term, function, name_of, opened, substitute
from rsvm_sym.language import conditions
from rsvm_sym.language.abstract import Abstract, AbstractGradient, OfAClass
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import add, multiply, split_coefficient
from rsvm_sym.language.expression import ZERO, Constant, Expression, as_expression, constant
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.likeness import up_to_indices
from rsvm_sym.language.linear import DualExponent
from rsvm_sym.language.matrices import inv
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, choose, largest, maximum
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Declaration, Index, Symbol, axes_in
from rsvm_sym.prove.explanation.contraction import contracted, vector_of
from rsvm_sym.prove.statement.formulas import Formulation, reciprocal, signed_power, sizes_of

_COMPARISONS = {"le": "<=", "lt": "<", "eq": "=="}
_INVERSES = ("inverse", "symmetric_inverse")
_DENIED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!="}


class TermReader:
    """It raises `DerivationError` at a term that the language cannot write."""

    def __init__(
        self, names: Formulation, nodes: Iterable[Node], normal: Callable[[Term], Any]
    ) -> None:
        self._names, self._normal = names, normal
        parts = distinct(part for node in nodes for part in node.walk())
        stated = [part for part in parts if isinstance(part, OfAClass)]
        gradients = (f for f in stated if isinstance(f, AbstractGradient))
        self._functions = [*stated, *(Abstract.make(f.args, f.attributes) for f in gradients)]
        self._matrices = [
            p for p in parts if len(getattr(p, "shape", ())) == 2 and p.args and not p.free_indices
        ]
        self._usual = [p for p in parts if isinstance(p, Index) and p.name.isalpha()]
        leaves = [o for o in names.owners.values() if isinstance(o, Symbol | Index)]
        sizes = (*axes_in(*leaves), *(part for part in parts if isinstance(part, Dim)))
        self._sizes = {sizes_of([size])[0]: size for size in sizes}
        self._taken = {leaf.name for leaf in leaves if isinstance(leaf, Symbol)}
        # The names that hold in every line, and those of the indices of the present one.
        self.lasting: dict[Term, Any] = {}
        self._local: dict[Term, Index] = {}
        scalars = [p for p in parts if isinstance(p, Expression) and not p.shape and p.args]
        scalars.sort(key=lambda part: 0 if isinstance(part, Named) else part.node_count)
        self._shown: Sequence[Index] = ()
        self._short: dict[Hashable, tuple[Expression, tuple[Index, ...]]] = {}
        self._kinks = [test for part in scalars for test in _tests(part)]
        self._own: dict[Term, Expression] = {}
        self._indexed: list[Expression] = []
        self._orders = {
            reciprocal(names.term(p)): p for p in scalars if isinstance(p, DualExponent)
        }
        for part in scalars:
            if part.may_be_infinite or any(s.role == "argument" for s in part.symbols):
                continue
            if not part.free_indices:
                self._remember(part)
            elif len(part.free_indices) == 1 and part.node_count > 3:
                self._indexed.append(part)

    def _remember(self, part: Expression) -> None:
        with suppress(Error):
            self._own.setdefault(self._names.term(part), part)

    def abbreviate(self, key: Expression, value: Expression) -> None:
        """From here on, the value reads as `key`, which has the same free indices."""
        self._short[up_to_indices(value)] = key, value.free_indices

    def shortened(self, node: Any) -> Any:
        if not self._short or not node.args:
            return node
        if (found := self._short.get(up_to_indices(node))) is not None:
            return found[0].subs(dict(zip(found[1], node.free_indices, strict=True)))
        if isinstance(node, Named):
            return node
        return node.make([*map(self.shortened, node.args)], node.attributes)

    def begin(self, shown: Sequence[Index] = ()) -> None:
        """Start a line, whose indices take the names of those `shown` in it where they can."""
        self._local, self._shown = {}, shown

    def size(self, size: int | str) -> Any:
        if isinstance(size, str) and size not in self._sizes:
            raise DerivationError(f"the size {size} has no name.")
        return self._sizes.get(size, size)

    def index(self, variable: Term) -> Index:
        if variable not in self.lasting and variable not in self._local:
            size = self.size(variable.type.size)
            used = {leaf.name for leaf in (*self._local.values(), *self.lasting.values())}
            liked = [*(self._shown if variable.op == "variable" else ()), *self._usual]
            letters = itertools.chain(
                (i.name for i in liked if i.size == size),
                (c for c in "kjli" if all(i.name != c or i.size == size for i in self._usual)),
                (f"k{number}" for number in itertools.count(1)),
            )
            name = next(name for name in letters if name not in used | self._taken)
            self._local[variable] = Index.make((), (name, size))
        return self.lasting[variable] if variable in self.lasting else self._local[variable]

    def choose(self, variable: Term) -> Node:
        """Give a lasting name to a witness."""
        if variable not in self.lasting and isinstance(variable.type, IndexType):
            count = sum(isinstance(leaf, Index) for leaf in self.lasting.values())
            name = f"{self.index(variable).name}_{count + 1}"
            self.lasting[variable] = Index.make((), (name, self.size(variable.type.size)))
        return self.read(variable)

    def as_stated(self, term: Term, normal: Callable[[Term], Any]) -> Any:
        """A kink or a comparison from a normal form, as the claim has it if it has."""
        loose = {v.type: v for v in term.free if isinstance(v.type, IndexType)}
        for part in self._kinks:
            own = self._names.variables(part.free_indices)
            if {v.type for v in own} == {*loose} and len(own) == len(loose):
                there = substitute(self._names.term(part), {v: loose[v.type] for v in own})
                if there.type == term.type and normal(there) == normal(term):
                    indices = (self.index(loose[v.type]) for v in own)
                    at = dict(zip(part.free_indices, indices, strict=True))
                    return self.shortened(part).subs(at)
        return self.read(term)

    def closed(self, formula: Term) -> conditions.Condition:
        """The formula for all its indices that have no lasting name."""
        read, lasting = self.read(formula), self.lasting.values()
        return conditions.forall(read, *(i for i in read.free_indices if i not in lasting))

    def _opened(self, function: Term, *others: Term) -> tuple[list[Index], list[Any]]:
        """The indices that a function binds, and its body and those of the others at them."""
        variables, body = opened(function)
        if not all(isinstance(v.type, IndexType) for v in variables):
            raise DerivationError("the language quantifies only over indices.")
        for outer in sorted(function.free, key=name_of):
            if isinstance(outer.type, IndexType):
                self.index(outer)
        indices = [*map(self.index, variables)]
        bodies = [self.read(each) for each in (body, *(other(*variables) for other in others))]
        for variable in variables:
            del self._local[variable]
        return indices, bodies

    def _as_written(self, term: Term) -> Expression | None:
        """A part of the claim that has this term, at the term's own index."""
        if term in self._own:
            return self._own[term]
        loose = [v for v in term.free if isinstance(v.type, IndexType)]
        for part in self._indexed if len(loose) == 1 and term.depth > 2 else ():
            (index,), whole = part.free_indices, self._names.term(part)
            own = self._names.variable(index)
            is_alike = own.type == loose[0].type and whole.operations == term.operations
            if is_alike and substitute(whole, {own: loose[0]}) is term:
                return part.subs({index: self.index(loose[0])})
        return None

    def read(self, term: Term) -> Any:
        if term.type == REAL and term.args and (own := self._as_written(term)) is not None:
            return own
        match term.op:
            case "number":
                return constant(term.label)
            case "size":
                return as_expression(self.size(term.label))
            case "index":
                return constant(term.label[0])
            case "variable" | "bound":
                return self.index(term) if isinstance(term.type, IndexType) else self._symbol(term)
            case "apply":
                return self._applied(*term.args)
            case "function":
                for matrix in self._matrices:
                    stated = self._names.term(matrix)
                    if stated.type == term.type and self._normal(stated) == self._normal(term):
                        return matrix
                indices, (body,) = self._opened(term)
                vector = None if indices[1:] else vector_of(body, indices[0])
                return stack(body, *indices) if vector is None else vector
            case "sum":
                variables = list[Term]()
                while term.op == "sum":
                    (variable,), term = opened(term.args[0])
                    variables.append(variable)
                indices, (body,) = self._opened(function(variables, term))
                return contracted(body, indices)
            case "largest":
                (index,), (guard, body) = self._opened(*term.args)
                vector = vector_of(body.args[0], index) if isinstance(body, Abs) else None
                if vector is not None and guard == conditions.TRUE:
                    return norm(vector, math.inf)
                return maximum(body, index, where=guard)
            case "norm":
                return norm(self.read(term.args[1]), self._order(term.args[0]))
            case "forall":
                indices, (body,) = self._opened(term.args[0])
                return body if body == conditions.FALSE else conditions.forall(body, *indices)
            case "multiply" if term.args[-1].op == "raise" and term is signed_power(
                *term.args[-1].args
            ):
                return self.read(term.args[-1])
            case "implies" if term.args[0] is TRUE:
                return self.read(term.args[1])
        return _combined(term, [*map(self.read, term.args)])

    def _order(self, inverse: Term) -> Any:
        if inverse.op == "number":
            return 1 / inverse.label if inverse.label else math.inf
        owner = self._names.owners.get(inverse.args[0] if inverse.op == "apply" else inverse)
        if isinstance(owner, Symbol) and owner.may_be_infinite:
            return owner[tuple(map(self.read, inverse.args[1:]))]
        return self._orders[inverse] if inverse in self._orders else 1 / self.read(inverse)

    def _symbol(self, variable: Term) -> Expression:
        owner = self._names.owners.get(variable)
        if isinstance(owner, Symbol) and not owner.may_be_infinite:
            return owner
        axes = getattr(variable.type, "arguments", ())
        if owner is not None or not all(isinstance(axis, IndexType) for axis in axes):
            raise DerivationError(f"{name_of(variable)} has no name in the language.")
        name, shape = name_of(variable), tuple(self.size(axis.size) for axis in axes)
        liked = name.partition("#")[0] or "t"
        letters = itertools.chain([liked], (f"{liked}_{k}" for k in itertools.count()))
        free = next(letter for letter in letters if letter not in self._taken)
        attributes = (free, shape, "data", Declaration(), name)
        return self.lasting.setdefault(variable, Symbol.make((), attributes))

    def has_an_inverse(self, term: Term) -> bool:
        return any(self._names.owners.get(variable) in _INVERSES for variable in term.free)

    def _applied(self, head: Term, *arguments: Term) -> Expression:
        owner, read = self._names.owners.get(head), tuple(map(self.read, arguments))
        if owner in _INVERSES:
            return inv(read[0])[read[1:]]
        for f in self._functions:
            is_gradient = isinstance(f, AbstractGradient)
            own = self._names.gradient_of(f) if is_gradient else self._names.abstract(f)
            if own is head or (not is_gradient and not read[1:] and head in own.free):
                return f.rebuild([read[0], *f.args[1:]])[read[1:]]
        return self._symbol(head)[read]


def _combined(term: Term, args: list[Any]) -> Any:
    match term.op:
        case "add":
            shares: dict[Expression, Fraction] = defaultdict(Fraction)
            for share, rest in (split_coefficient(t) for arg in args for t in terms_of(arg)):
                shares[rest] += share
            ordered = sorted(shares.items(), key=lambda pair: pair[1] < 0)
            return add(*(multiply(share, rest) for rest, share in ordered if share))
        case "abs":
            return abs(-args[0] if split_coefficient(args[0])[0] < 0 else args[0])
        case "multiply":
            return ZERO if ZERO in args else multiply(*args)
        case "power" | "raise":
            return args[0] ** (args[1] if args[1:] else term.label)
        case "and" if conditions.FALSE in args:
            return conditions.FALSE
        case "or":
            return conditions.any_of(*(arg for arg in args if arg != conditions.FALSE))
        case "le" | "lt" | "eq":
            return _balanced(_COMPARISONS[term.op], *args)
        case "not" if isinstance(args[0], conditions.Relation) and args[0].sign in _DENIED:
            return denied(args[0])
    if term.op not in _OPERATIONS:
        raise DerivationError(f"the language has no {term.op}.")
    return _OPERATIONS[term.op](*args)


_OPERATIONS: dict[str, Any] = {
    "position": as_expression,
    "max": largest,
    "exp": exp,
    "log": log,
    "if": choose,
    "not": conditions.negation,
    "and": conditions.all_of,
    "implies": conditions.implies,
}


def denied(test: conditions.Relation) -> conditions.Relation:
    return conditions.relation(_DENIED[test.sign], *test.args)


def _tests(part: Node) -> list[Any]:
    """A kink, and the comparisons on which its value turns, as the user would write them."""
    if isinstance(part, Cases):
        tests = [p for p in part.condition.walk() if isinstance(p, conditions.Relation)]
        tests = [test for test in tests if test.sign in _DENIED and not test.operand_shape]
        return [part, *tests, *map(denied, tests)]
    if not isinstance(part, Abs | Maximum) or part.args[2:]:
        return []
    high, low = sorted((*part.args, ZERO)[:2], key=lambda side: isinstance(side, Constant))
    return [part, *(conditions.relation(sign, high, low) for sign in _DENIED)]


def _balanced(sign: str, low: Expression, high: Expression) -> conditions.Condition:
    """A comparison with 0 has its negative terms moved across, and no bare number on its left."""
    if low == ZERO:
        terms = [inner for term in terms_of(high) for inner in terms_of(term)]
        low = add(*(-term for term in terms if split_coefficient(term)[0] < 0))
        high = add(*(term for term in terms if split_coefficient(term)[0] > 0))
    if isinstance(low, Constant):
        return conditions.relation(sign.replace("<", ">"), high, low)
    return conditions.relation(sign, low, high)
