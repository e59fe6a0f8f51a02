"""The kernel's language: typed terms over real numbers, truth values and indices.

Every term has a value. 0 has the reciprocal 0, `raise` and `log` read the magnitude of their base,
and log 0 and the largest of no terms are 0. A statement spells out where it needs more than that.

A size is a positive integer, or a name that stands for any positive integer. An array is a
function of its indices. A free variable of a theorem stands for any value of its type.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import CertificateError, LimitError

MAX_DEPTH = 400
MAX_OPERATIONS = 5_000_000
MAX_BITS = 14_000

Size: TypeAlias = int | str
REAL, TRUTH = "real", "truth"


class IndexType(NamedTuple):
    """The integers from 0 to `size` − 1."""

    size: Size


class FunctionType(NamedTuple):
    """The `result` is a real number or a truth value."""

    arguments: tuple[Any, ...]
    result: str


Type: TypeAlias = str | IndexType | FunctionType


class Definition(NamedTuple):
    """A name for `body`, which has no free variables other than the `parameters`."""

    name: str
    parameters: tuple[Term, ...]
    body: Term

    def __call__(self, *arguments: Any) -> Term:
        return make("call", *arguments, label=self)


class Term:
    """An operator, its `label` and its operands. Equal terms are one object, which `make` builds.

    A function binds the variables in its label. They are numbered by its `height`, which is above
    that of any function inside it, so that no variable can be captured.
    """

    op: str
    label: Any
    args: tuple[Term, ...]
    type: Any
    free: frozenset[Term]
    height: int
    depth: int
    operations: int

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a term cannot be changed")

    @cached_property
    def digest(self) -> str:
        """A name for the term that is the same in every process."""
        text = repr((self.op, self.label, self.args))
        return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()

    def __repr__(self) -> str:
        return f"<{self.op} {self.digest}>"

    def __call__(self, *arguments: Any) -> Term:
        """The value of a function or an array. With no arguments, it is the term itself."""
        if not arguments:
            return self
        if self.op != "function":
            return make("apply", self, *arguments)
        return _at(self, tuple(map(_term, arguments)))

    def walk(self) -> Iterator[Term]:
        """Each distinct part, parents first."""
        seen, pending = set(), [self]
        while pending:
            if (part := pending.pop()) not in seen:
                seen.add(part)
                yield part
                pending += reversed(part.args)

    def __add__(self, other: Any) -> Term:
        return make("add", self, other)

    def __radd__(self, other: Any) -> Term:
        return make("add", other, self)

    def __mul__(self, other: Any) -> Term:
        return make("multiply", self, other)

    def __rmul__(self, other: Any) -> Term:
        return make("multiply", other, self)

    def __neg__(self) -> Term:
        return -1 * self

    def __sub__(self, other: Any) -> Term:
        return self + -other

    def __rsub__(self, other: Any) -> Term:
        return other + -self

    def __truediv__(self, other: Any) -> Term:
        return self * _term(other) ** -1

    def __pow__(self, exponent: Any) -> Term:
        if isinstance(exponent, int):
            return make("power", self, label=exponent)
        return make("raise", self, exponent)

    def __abs__(self) -> Term:
        return make("abs", self)

    def __le__(self, other: Any) -> Term:
        return make("le", self, other)

    def __lt__(self, other: Any) -> Term:
        return make("lt", self, other)

    def __ge__(self, other: Any) -> Term:
        return make("le", other, self)

    def __gt__(self, other: Any) -> Term:
        return make("lt", other, self)

    def __and__(self, other: Term) -> Term:
        return make("and", self, other)

    def __or__(self, other: Term) -> Term:
        return make("or", self, other)

    def __invert__(self) -> Term:
        return make("not", self)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise CertificateError(complaint)


def is_size(size: object) -> bool:
    return type(size) is str or (type(size) is int and size > 0)


def is_type(kind: object) -> bool:
    if isinstance(kind, FunctionType):
        arguments = kind.arguments
        is_listed = type(arguments) is tuple and bool(arguments)
        return kind.result in (REAL, TRUTH) and is_listed and all(map(is_type, arguments))
    return is_size(kind.size) if isinstance(kind, IndexType) else kind in (REAL, TRUTH)


def array(*sizes: Size, of: str = REAL) -> Any:
    """The type of an array, or of a number if there are no sizes."""
    return FunctionType(tuple(map(IndexType, sizes)), of) if sizes else of


# The types of the operands and of the result. A last operand of ... repeats the one before it.
_SIGNATURES: dict[str, tuple[tuple[Any, ...], str]] = {
    "add": ((REAL, ...), REAL),
    "multiply": ((REAL, ...), REAL),
    "raise": ((REAL, REAL), REAL),  # |a| to the power b, where 0⁰ = 1 and any other 0ᵇ = 0
    "abs": ((REAL,), REAL),
    "max": ((REAL, REAL), REAL),
    "exp": ((REAL,), REAL),
    "log": ((REAL,), REAL),
    "if": ((TRUTH, REAL, REAL), REAL),
    "odd": ((REAL,), TRUTH),  # is an odd integer
    "le": ((REAL, REAL), TRUTH),
    "lt": ((REAL, REAL), TRUTH),
    "eq": ((REAL, REAL), TRUTH),
    "not": ((TRUTH,), TRUTH),
    "and": ((TRUTH, ...), TRUTH),
    "or": ((TRUTH, ...), TRUTH),
    "implies": ((TRUTH, TRUTH), TRUTH),
    "slope": ((FunctionType((REAL,), REAL), REAL), TRUTH),  # has this derivative at 0
}


def _type_of(op: str, label: Any, types: tuple[Any, ...]) -> Any:
    """The type of the result, or None if the term is not well formed."""
    if op in _SIGNATURES and label is None:
        wanted, result = _SIGNATURES[op]
        if wanted[-1] is ...:
            wanted = (*wanted[:-2], *[wanted[-2]] * (len(types) - len(wanted) + 2))
        return result if types == wanted else None
    match op, label, types:
        case "number", Fraction(), ():
            if max(abs(label.numerator), label.denominator).bit_length() > MAX_BITS:
                raise LimitError(f"a number in a proof may have {MAX_BITS:,} bits. Use a symbol.")
            return REAL
        case "size", str(), ():
            return REAL
        case ("variable", (str(), kind), ()) | ("bound", (int(), int(), str(), kind), ()):
            return kind if is_type(kind) else None
        case "index", (int(position), size), ():
            # The last index, if the axis is too short for that position.
            is_there = is_size(size) and position >= 0 and (type(size) is str or position < size)
            return IndexType(size) if is_there else None
        case "position", None, (IndexType(),):
            return REAL
        case "power", int(), ("real",):
            return REAL
        case "function", (_, *_), ("real" | "truth" as result,):
            return FunctionType(tuple(bound.type for bound in label), result)
        case "apply", None, (FunctionType(arguments, result), *given):
            return result if arguments == tuple(given) else None
        case "call", Definition(str(), parameters, body), _:
            is_closed = body.free <= set(parameters) and len(set(parameters)) == len(parameters)
            fits = [(p.op, p.type) for p in parameters] == [("variable", kind) for kind in types]
            return TRUTH if is_closed and fits and body.type == TRUTH else None
        case "forall" | "exists", None, (FunctionType(_, "truth"),):
            return TRUTH
        case _, None, (*first, FunctionType((IndexType(size),), "real")):
            # `largest` is among the entries that meet a guard. `norm` takes the reciprocal of its
            # order, and is the largest magnitude at 0. `support` is the least bound, of those that
            # are not negative, on the inner products with the points of a set; 0 if there is none.
            guard, region = array(size, of=TRUTH), FunctionType((array(size),), TRUTH)
            operands = {"sum": [], "largest": [guard], "norm": [REAL], "support": [region]}
            return REAL if operands.get(op) == first else None
    return None


_TERMS: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def make(op: str, *operands: Any, label: Any = None) -> Term:
    """The one term with these parts, once it is checked to be well formed."""
    check_time()
    if (term := _TERMS.get((op, label, operands))) is not None:
        return term
    args = tuple(map(_term, operands))
    if op == "apply" and args and args[0].op == "function":
        return args[0](*args[1:])
    if op != "function":
        # An array or a function is always passed with its arguments spelt out.
        args = tuple(arg if op == "apply" and not k else _spelt(arg) for k, arg in enumerate(args))
    if args != operands and (term := _TERMS.get((op, label, args))) is not None:
        return term
    kind = _type_of(op, label, tuple(arg.type for arg in args))
    require(kind is not None, f"an operation {op!r:.40} does not fit its operands")
    term = object.__new__(Term)
    free = frozenset().union(*(arg.free for arg in set(args)))
    height = max((arg.height for arg in args), default=0)
    if op in ("variable", "bound"):
        free = frozenset([term])
    elif op == "function":
        height += 1
        numbers = [(bound.op, *bound.label[:2]) for bound in label]
        require(numbers == [("bound", height, k) for k in range(len(label))], "a binder is amiss")
        free -= set(label)
    inner = (*args, label.body) if op == "call" else args
    depth = 1 + max((part.depth for part in inner), default=0)
    operations = 1 + sum(arg.operations for arg in args)
    if depth > MAX_DEPTH or operations > MAX_OPERATIONS:
        raise LimitError(
            f"a formula in a proof may be nested {MAX_DEPTH} deep and hold {MAX_OPERATIONS:,} "
            "operations. Split the claim."
        )
    vars(term).update(op=op, label=label, args=args, type=kind, free=free)
    vars(term).update(height=height, depth=depth, operations=operations)
    return _TERMS.setdefault((op, label, args), term)


def _term(value: Any) -> Term:
    if isinstance(value, Term):
        return value
    require(not isinstance(value, str), "a text is no term")
    return make("number", label=Fraction(value))


def _spelt(term: Term) -> Term:
    if not isinstance(term.type, FunctionType) or term.op == "function":
        return term
    return function_of(term.type.arguments, term)


def variable(name: str, kind: Type = REAL) -> Term:
    return make("variable", label=(name, kind))


_serials = itertools.count()


def placeholders(names: Iterable[str], types: Iterable[Type]) -> list[Term]:
    """Variables that occur nowhere else, since the height of a real binder is above 0."""
    pairs = zip(names, types, strict=False)
    return [make("bound", label=(0, next(_serials), name, kind)) for name, kind in pairs]


def name_of(term: Term) -> str:
    """That of a free or a bound variable."""
    return term.label[-2]


def function(variables: Sequence[Term], body: Any) -> Term:
    """The function that takes the variables to the body. With no variables, it is the body."""
    body = _term(body)
    if not variables:
        return body
    require(all(v.op in ("variable", "bound") for v in variables), "only a variable can be bound")
    require(len(set(variables)) == len(variables), "a variable is bound twice")
    numbered = enumerate(variables)
    bound = tuple(
        make("bound", label=(body.height + 1, k, name_of(v), v.type)) for k, v in numbered
    )
    renaming = dict(zip(variables, bound, strict=True))
    return make("function", _renamed(body, renaming, {}), label=bound)


def _renamed(term: Term, renaming: Mapping[Term, Term], done: dict[Term, Term]) -> Term:
    """Terms without binders take the place of variables, so every height stays as it is."""
    if term.free.isdisjoint(renaming) or term in renaming:
        return renaming.get(term, term)
    if term not in done:
        done[term] = make(
            term.op, *(_renamed(a, renaming, done) for a in term.args), label=term.label
        )
    return done[term]


def function_of(types: Sequence[Type], body: Callable[..., Any], names: Iterable[str] = ()) -> Term:
    """The function that a Python function describes."""
    variables = placeholders(itertools.chain(names, itertools.cycle("ijkl")), types)
    return function(variables, body(*variables))


def opened(term: Term) -> tuple[list[Term], Term]:
    """New variables for those that a function binds, and its body in them."""
    variables = placeholders(map(name_of, term.label), term.type.arguments)
    return variables, _renamed(term.args[0], dict(zip(term.label, variables, strict=True)), {})


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with values in place of variables, all at once."""
    require(all(old.type == new.type for old, new in values.items()), "a value has the wrong type")
    if all(v.height == 0 and not any(map(_has_a_binder, v.free)) for v in values.values()):
        return _renamed(term, values, {})
    done = dict(values)

    def visit(part: Term) -> Term:
        if part not in done and not part.free.isdisjoint(values):
            if part.op == "function":
                variables, body = opened(part)
                done[part] = function(variables, visit(body))
            else:
                done[part] = make(part.op, *map(visit, part.args), label=part.label)
        return done.get(part, part)

    return visit(term)


def _has_a_binder(term: Term) -> bool:
    return term.op == "bound" and term.label[0] > 0


@lru_cache(maxsize=8192)
def _at(function: Term, arguments: tuple[Term, ...]) -> Term:
    require(len(arguments) == len(function.label), "a function gets too few or too many arguments")
    return substitute(function.args[0], dict(zip(function.label, arguments, strict=True)))


def number(value: Fraction | int) -> Term:
    return _term(value)


def size_term(size: Size) -> Term:
    return make("size", label=size) if isinstance(size, str) else number(size)


def eq(left: Any, right: Any) -> Term:
    return make("eq", left, right)


def all_of(formulas: Iterable[Term]) -> Term:
    listed = list(formulas)
    return listed[0] if len(listed) == 1 else make("and", *listed)


def implies(premise: Term, conclusion: Term) -> Term:
    return make("implies", premise, conclusion)


def iff(left: Term, right: Term) -> Term:
    return implies(left, right) & implies(right, left)


def forall(variables: Sequence[Term], body: Term) -> Term:
    return make("forall", function(variables, body)) if variables else body


def exists(variables: Sequence[Term], body: Term) -> Term:
    return make("exists", function(variables, body)) if variables else body


def choice(condition: Term, then: Any, otherwise: Any) -> Term:
    return make("if", condition, then, otherwise)


def larger(left: Any, right: Any) -> Term:
    return make("max", left, right)


def total(indices: Sequence[Term], body: Any) -> Term:
    """The sum over the indices."""
    return make("sum", function(indices[:1], total(indices[1:], body))) if indices else _term(body)


TRUE, FALSE = make("and"), make("or")
