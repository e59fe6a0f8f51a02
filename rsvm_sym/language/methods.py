"""The operators and methods of nodes, which build on the files that import the node classes.

They are attached here, when the package is imported, so that imports point one way.
"""

import numbers
from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from rsvm_sym.errors import warn_of_slip
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.arithmetic import add, divide, power, scale, subtract
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import (
    Constant,
    Expression,
    ExpressionLike,
    as_expression,
    constant,
)
from rsvm_sym.language.indexing import counted_from_the_end, subscript, transpose
from rsvm_sym.language.linear import dot
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import absolute, pos
from rsvm_sym.language.positions import bounds_to_keep
from rsvm_sym.language.printing import to_latex, to_text
from rsvm_sym.language.printing.latex import LATEX
from rsvm_sym.language.printing.page import display
from rsvm_sym.language.sizes import Dim, Extent, form_of_size, linear_form, written
from rsvm_sym.language.substitution import substitute
from rsvm_sym.language.symbols import Index, sizes_in
from rsvm_sym.language.symmetry import loewner
from rsvm_sym.language.system import System


def attach(cls: type, **methods: Any) -> None:
    for name, method in methods.items():
        setattr(cls, name, method)


def subs(self: Node, mapping: Any, replacement: Any = None, /) -> Any:
    """Replace symbols, indices or sizes, all at once. A key may be indexed: `{C[i]: …}`."""
    return substitute(self, dict(mapping) if replacement is None else {mapping: replacement})


def free_symbols(self: Node) -> set[Node]:
    """The symbols, the free indices, and the sizes that are used as numbers."""
    return {*self.symbols, *self.free_indices, *find(self, Dim)}


def _as_test(query: Any) -> Callable[[Node], bool]:
    if isinstance(query, type):
        return lambda node: isinstance(node, query)
    if callable(query) and not isinstance(query, sympy.Basic):
        return lambda node: bool(query(node))
    is_number = isinstance(query, sympy.Number) or not isinstance(query, sympy.Basic)
    wanted = as_expression(query) if is_number else query
    return lambda node: node == wanted


def find(self: Node, query: Any) -> set[Node]:
    """The subtrees that equal an expression or a number, are of a class, or pass a test."""
    return set(filter(_as_test(query), self.walk()))


def count(self: Node, query: Any) -> int:
    """How often the subtrees that `find` gives occur."""
    return sum(map(_as_test(query), sympy.preorder_traversal(self)))


def has(self: Node, *queries: Any) -> bool:
    """Whether `find` gives anything for one of the queries."""
    return any(find(self, query) for query in queries)


def is_number(self: Expression) -> bool:
    """Whether it is a scalar that depends on no symbol, index or size."""
    return not (self.shape or free_symbols(self) or sizes_in(self))


def _raised(self: Expression, other: ExpressionLike) -> Expression:
    is_square = isinstance(other, numbers.Real | Constant) and as_expression(other) == constant(2)
    if is_square and isinstance(self, Application) and self.atom.square:
        return self.atom.square(*self.args)
    result = power(self, other)
    if len(self.shape) == 2 and self.shape[0] == self.shape[1]:
        exponent = as_expression(other)
        if isinstance(exponent, Constant) and exponent.value < 0:
            warn_of_slip(
                f"** raises each entry of the matrix {self} to the power {exponent}, and "
                "inverts no matrix. For an inverse, write rs.inv(M). If you mean "
                "each entry, write 1 / M or 1 / M**p."
            )
    return result


def _entry(self: Expression, key: Any) -> Expression:
    """A fixed entry needs its axis to be long enough, even if its formula does not show that."""
    result = subscript(self, key)
    places = zip(self.shape, key if isinstance(key, tuple) else (key,), strict=False)
    for size, place in places:
        if isinstance(place, Index | slice) or result.may_be_infinite:
            continue
        form = counted_from_the_end(place, size) or linear_form(as_expression(place)) or {}
        needed = [c for c in bounds_to_keep(form, size) if c not in domain(result)]
        result = provided(result, *needed)
    return result


def _length(self: Extent) -> Expression:
    form = form_of_size(self)
    return written(form) if sum(form.values()) >= 0 else pos(written(form))


def _operator(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    return lambda self, other: operation(other, self) if reflected else operation(self, other)


attach(
    Node,
    subs=subs,
    xreplace=subs,
    free_symbols=property(free_symbols),
    find=find,
    count=count,
    has=has,
    __str__=to_text,
    __repr__=to_text,
    _latex=lambda self, printer=None: to_latex(self),
    _repr_latex_=lambda self: f"$\\displaystyle {display(self, LATEX)}$",
)
attach(System, __repr__=to_text, _repr_latex_=lambda self: f"$\\displaystyle {to_latex(self)}$")
attach(
    Expression,
    __pow__=_raised,
    __rpow__=_operator(power, reflected=True),
    __abs__=absolute,
    __getitem__=_entry,
    T=property(transpose),
    is_number=property(is_number),
)
attach(Extent, as_number=_length)
_ARITHMETIC: dict[str, Any] = {
    "add": add,
    "sub": subtract,
    "mul": scale,
    "truediv": divide,
    "matmul": dot,
    "rshift": partial(loewner, ">>"),
    "lshift": partial(loewner, "<<"),
}
for _name, _operation in _ARITHMETIC.items():
    for _class in (Expression, Extent):
        setattr(_class, f"__{_name}__", _operator(_operation))
        setattr(_class, f"__r{_name}__", _operator(_operation, reflected=True))
for _name, _sign in {"ge": ">=", "le": "<=", "gt": ">", "lt": "<"}.items():
    setattr(Expression, f"__{_name}__", _operator(partial(relation, _sign)))
