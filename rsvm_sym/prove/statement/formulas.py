"""Expressions and conditions as terms of the kernel, which agree wherever they are defined.

A number that may be ∞, such as the order of a norm, is held as its reciprocal. Since the kernel
takes 1/0 to be 0, its term is 0 just where it is ∞.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import compress, product
from typing import Any

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel import definitions, terms
from rsvm_sym.kernel.terms import (
    REAL,
    TRUTH,
    FunctionType,
    IndexType,
    Term,
    function,
    function_of,
    make,
)
from rsvm_sym.language.abstract import Abstract, AbstractGradient, OfAClass
from rsvm_sym.language.annotations import Annotated
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    Truth,
    eq,
    forall,
)
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Constant, Expression, Size, Vector
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    Stack,
    Transpose,
    broadcast,
    root_and_positions,
)
from rsvm_sym.language.linear import Dot, DualExponent, Sum, dot
from rsvm_sym.language.matrices import Block, Inverse, Invertible, eye, inv
from rsvm_sym.language.node import Node, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import bounds, is_integer, is_nonneg
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.symmetry import is_symmetric_matrix
from rsvm_sym.language.uncertainty import WorstCase


def sizes_of(shape: Iterable[Size]) -> tuple[terms.Size, ...]:
    return tuple(size if isinstance(size, int) else size.name for size in shape)


def axes_of(shape: Iterable[Size]) -> tuple[IndexType, ...]:
    return tuple(map(IndexType, sizes_of(shape)))


def reciprocal(term: Term) -> Term:
    if term.op == "number":
        return terms.number(term.label and 1 / term.label)
    return term.args[0] if term.op == "power" and term.label == -1 else term**-1


class Formulation:
    """Gives each symbol and index a variable of its own, and translates each node once."""

    def __init__(self, uniqueness: Callable[[UniqueOptimum], Term] | None = None) -> None:
        self.owners: dict[Term, Any] = {}
        self._uniqueness = uniqueness
        self._variables: dict[Hashable, Term] = {}
        self._terms: dict[Node, Term] = {}

    def named(self, owner: Hashable, name: str, kind: terms.Type) -> Term:
        if (owner, kind) not in self._variables:
            while (chosen := terms.variable(name, kind)) in self.owners:
                name += "′"
            self._variables[owner, kind], self.owners[chosen] = chosen, owner
        return self._variables[owner, kind]

    def variable(self, node: Symbol | Index) -> Term:
        if isinstance(node, Index):
            return self.named(node, node.name, *axes_of([node.size]))
        # An uncertain symbol's set may be written with different indices in different places.
        owner = node.attributes if node.role == "uncertain" else node
        name = {"argument": "v", "optimal": f"{node.name}*"}.get(node.role, node.name)
        name = f"reciprocal_of_{name}" if node.may_be_infinite else name
        return self.named(owner, name, terms.array(*sizes_of(node.shape)))

    def variables(self, nodes: Iterable[Symbol | Index]) -> list[Term]:
        return [self.variable(node) for node in nodes]

    def values(self, point: Mapping[Symbol, Expression]) -> dict[Term, Term]:
        """What the symbols' variables are at the point."""
        found = {}
        for symbol, value in point.items():
            if value.may_be_infinite and not symbol.may_be_infinite:
                raise DerivationError(f"the value of {symbol} may be infinite")
            term = self.term(broadcast(value, symbol.shape))
            found[self.variable(symbol)] = (
                definitions.entrywise(reciprocal, term) if symbol.may_be_infinite else term
            )
        return found

    def closed(self, condition: Condition, fixed: Iterable[Index] = ()) -> Term:
        """The condition for all values of its free indices, except the fixed ones."""
        return self.term(forall(condition, *(i for i in condition.free_indices if i not in fixed)))

    def defined(self, *nodes: Node) -> list[Term]:
        """That the nodes are defined for all values of their free indices."""
        return list(dict.fromkeys(self.closed(c) for node in nodes for c in domain(node)))

    def term(self, node: Node) -> Term:
        """A formula, a number, or an array as the function of its indices."""
        if node not in self._terms:
            if isinstance(node, Condition):
                self._terms[node] = self._formula(node)
            elif isinstance(node, Expression):
                self._terms[node] = function_of(
                    axes_of(node.shape), lambda *at: self._entry(node, at)
                )
            else:
                raise unknown(node, "the prover")
        return self._terms[node]

    def _at(self, node: Any, at: Sequence[Term]) -> Term:
        return self.term(node)(*at) if getattr(node, "shape", ()) else self.term(node)

    def _position(self, position: Expression, size: Size) -> Term:
        if isinstance(position, Constant):
            return make("index", label=(int(position.value), *sizes_of([size])))
        if not isinstance(position, Index):
            raise unknown(position, "a subscript")
        return self.variable(position)

    def _entry(self, e: Expression, at: Sequence[Term]) -> Any:
        def here(part: Node) -> Term:
            return self._at(part, at)

        match e:
            case Constant():
                return 0 if e.may_be_infinite else Fraction(e.value)
            case Dim():
                return terms.size_term(e.name)
            case Index():
                return make("position", self.variable(e))
            case Symbol() if e.declaration.symmetric and e.role not in ("data", "optimal"):
                # Any array then stands for a symmetric one, and no hypothesis is needed.
                whole = self.variable(e)
                return (whole(*at) + whole(*at[:-2], at[-1], at[-2])) / 2
            case Symbol():
                return self.variable(e)(*at) ** -1 if e.may_be_infinite else self.variable(e)(*at)
            case Entry():
                return self.term(e.base)(self._position(e.index, e.base.shape[0]), *at)
            case Lookup():
                along = function_of(axes_of(e.base.shape[:1]), lambda l: self.term(e.base)(l, *at))
                return definitions.selected(along, self.term(e.position))
            case Inverse():
                return self.inverse(e.args[0])(self.term(e.args[0]), *at)
            case Vector():
                chosen = self._at(e.args[-1], at[1:])
                for k in reversed(range(len(e.args) - 1)):
                    chosen = terms.choice(
                        terms.eq(make("position", at[0]), k), self._at(e.args[k], at[1:]), chosen
                    )
                return chosen
            case Stack():
                return function([self.variable(e.bound_index)], self._at(e.body, at[1:]))(at[0])
            case Transpose():
                return self._at(e.args[0], at[::-1])
            case Annotated() | Shorthand():
                return here(e.body)
            case Plus() | Times():
                return make("add" if isinstance(e, Plus) else "multiply", *map(here, e.args))
            case Power():
                return _power(e, here(e.base), here(e.exponent))
            case Abs():
                return abs(here(e.args[0]))
            case Maximum():
                return _largest_of([*map(here, e.args)])
            case Cases():
                return terms.choice(*map(here, e.args))
            case DualExponent():
                return (1 - reciprocal(here(e.args[0]))) ** -1
            case Norm():
                return make("norm", reciprocal(self.term(e.order)), self.term(e.operand))
            case Application():
                return self._application(e, at)
            case Abstract():
                operand = self.term(e.operand)
                return (
                    make("support", self.abstract(e), operand)
                    if e.kind == "support"
                    else self.abstract(e)(operand)
                )
            case AbstractGradient():
                return self.gradient_of(e)(self.term(e.operand), *at)
            case Dot():
                row, column = at[: len(e.left.shape) - 1], at[len(e.left.shape) - 1 :]
                left, right = self.term(e.left), self.term(e.right)
                return make(
                    "sum",
                    function_of(
                        axes_of(e.right.shape[:1]), lambda k: left(*row, k) * right(k, *column), "k"
                    ),
                )
            case Sum():
                term = (
                    here(e.body)
                    if e.where == TRUE
                    else terms.choice(here(e.where), here(e.body), 0)
                )
                return terms.total([self.variable(e.bound_index)], term)
            case MaxOver():
                index = [self.variable(e.bound_index)]
                return make(
                    "largest", function(index, here(e.where)), function(index, here(e.body))
                )
            case WorstCase():
                raise DerivationError(f"the prover takes {e} only in closed form.")
        raise unknown(e, "the prover")

    def _application(self, e: Application, at: Sequence[Term]) -> Term:
        if (unfolded := e.unfolded()) is not None:
            return self._at(unfolded, at)
        args = [self._at(arg, at) if not e.atom.rank else self.term(arg) for arg in e.args]
        if e.atom.is_built_in and not e.atom.laws:
            return e.atom.declared("kernel")(*args)
        return self.named(e.atom, e.atom.name, FunctionType(tuple(a.type for a in args), REAL))(
            *args
        )

    def inverse(self, matrix: Expression) -> Term:
        """The unknown function that inverts it. Symmetric matrices have one of their own."""
        name = "symmetric_inverse" if is_symmetric_matrix(matrix) else "inverse"
        axes = axes_of(matrix.shape)
        return self.named(name, name, FunctionType((FunctionType(axes, REAL), *axes), REAL))

    def abstract(self, node: Any) -> Term:
        """The unknown function of an abstract function, or the predicate of an abstract set."""
        is_a_set = getattr(node, "kind", "support") == "support"
        root, positions = root_and_positions(
            node.tables[0] if isinstance(node, OfAClass) else node.args[0]
        )
        if not isinstance(root, Symbol):
            raise DerivationError(f"the prover takes {node.name} only with its own data.")
        *family, _, size = root.shape
        point = terms.array(*sizes_of([size]))
        kind = FunctionType((*axes_of(family), point), TRUTH if is_a_set else REAL)
        parameters = getattr(node, "parameters", ())
        if any(p.free_indices or any(s.role != "data" for s in p.symbols) for p in parameters):
            raise DerivationError(f"the prover takes {node.name} only with one class, set by data.")
        own = getattr(node, "tables", node.args)[: -len(parameters) or None]
        tables = (*(root_and_positions(t)[0] for t in own), *parameters)
        if not is_a_set and not all(isinstance(t, Symbol) and t.role == "data" for t in own):
            raise DerivationError(f"the prover takes {node.name} only with its own data.")
        whole = self.named(("abstract", tables), node.name, kind)
        member = [self._position(*pair) for pair in zip(positions, family, strict=True)]
        return function_of([point], lambda v: whole(*member, v), "v")

    def gradient_of(self, node: OfAClass) -> Term:
        """The unknown function that gives each entry of a smooth function's gradient at a point."""
        f = self.abstract(node)
        kind = FunctionType((*f.type.arguments, *axes_of(node.operand.shape)), REAL)
        return self.named(("gradient", f), f"grad_{node.name}", kind)

    def _formula(self, c: Condition) -> Term:
        match c:
            case Truth():
                return terms.TRUE if c.value else terms.FALSE
            case And() | Or() | Not():
                return make({And: "and", Or: "or", Not: "not"}[type(c)], *map(self.term, c.args))
            case ForAll():
                return terms.forall([self.variable(c.bound_index)], self.term(c.args[0]))
            case Relation() if c.is_loewner:
                return self._is_semidefinite(c.gap, c.is_strict)
            case Invertible():
                (matrix,), identity = c.args, eye(c.args[0].shape[0])
                products = dot(matrix, inv(matrix)), dot(inv(matrix), matrix)
                return make("and", *(self.term(eq(each, identity)) for each in products))
            case Relation():
                at = terms.placeholders("kl" * len(c.operand_shape), axes_of(c.operand_shape))
                everywhere = terms.forall(at, self._comparison(c, at))
                return ~everywhere if c.operator == "!=" else everywhere
            case Subgradient():
                return self._subgradient(c)
            case UniqueOptimum() if self._uniqueness:
                return self._uniqueness(c)
        raise unknown(c, "the prover")

    def _is_semidefinite(self, matrix: Expression, strictly: bool) -> Term:
        """A matrix of blocks has its quadratic form written out, with a vector for each row."""
        if not isinstance(matrix, Block):
            return (definitions.definite if strictly else definitions.semidefinite)(
                self.term(matrix)
            )
        xs = terms.placeholders("x" * matrix.width, map(terms.array, sizes_of(matrix.heights)))
        pieces = []
        for (part, _, runs), (x, y) in zip(matrix.places(), product(xs, xs), strict=True):
            at = terms.placeholders("ij", (*x.type.arguments, *y.type.arguments))
            pieces.append(
                terms.total(at, x(at[0]) * self._at(part, [*compress(at, runs)]) * y(at[1]))
            )
        form, length = make("add", *pieces), make("add", *(definitions.inner(x, x) for x in xs))
        only_at_zero = terms.implies(form <= 0, length <= 0)
        return terms.forall(xs, (form >= 0) & only_at_zero if strictly else form >= 0)

    def _comparison(self, c: Relation, at: Sequence[Term]) -> Term:
        sides = c.args[::-1] if c.operator in (">=", ">") else c.args
        low, high = (self._at(side, at) for side in sides)
        plain = make(
            {"<=": "le", ">=": "le", "<": "lt", ">": "lt", "==": "eq", "!=": "eq"}[c.operator],
            low,
            high,
        )
        if not any(side.may_be_infinite for side in sides):
            return plain
        if any(side.may_be_infinite and bounds(side).lower <= 0 for side in sides):
            raise DerivationError(f"in {c}, the prover takes ∞ only beside positive numbers.")
        is_low, is_high = (
            terms.eq(reciprocal(term), 0) if side.may_be_infinite else terms.FALSE
            for side, term in zip(sides, (low, high), strict=True)
        )
        if plain.op == "eq":
            return terms.iff(is_low, is_high) & (is_low | plain)
        return is_high | (~is_low & plain) if plain.op == "le" else ~is_low & (is_high | plain)

    def _subgradient(self, c: Subgradient) -> Term:
        if (equivalent := explicit(c)) is not None:
            return self.term(equivalent)
        v, slope, point = self.variable(c.argument), self.term(c.slope), self.term(c.point)
        f, inner = function([v], self.term(c.function)), definitions.inner
        if (
            isinstance(c.function, Abstract)
            and c.function.kind == "support"
            and c.function.operand == c.argument
        ):
            return definitions.minorant(f, slope, terms.number(0)) & terms.eq(
                inner(slope, point), f(point)
            )
        if not domain(c.function):
            return definitions.subgradient(f, point, slope)
        inside = make("and", *map(self.term, domain(c.function)))
        above = f(point) + inner(slope, v) - inner(slope, point) <= f(v)
        return terms.forall([v], terms.implies(inside, above))


def _power(e: Power, base: Term, exponent: Term) -> Term:
    if exponent is terms.number(2) and base.op == "norm" and base.args[0] is reciprocal(exponent):
        return make("sum", definitions.entrywise(lambda entry: entry**2, base.args[1]))
    if exponent.op == "number" and exponent.label.denominator == 1:
        return base ** int(exponent.label)
    if not is_integer(e.exponent) or is_nonneg(e.base):
        return base**exponent
    return signed_power(base, exponent)


def signed_power(base: Term, exponent: Term) -> Term:
    """A whole power of a base of either sign."""
    return terms.choice((base < 0) & make("odd", exponent), -1, 1) * base**exponent


def _largest_of(values: Sequence[Term]) -> Term:
    half = len(values) // 2
    return (
        terms.larger(_largest_of(values[:half]), _largest_of(values[half:])) if half else values[0]
    )
