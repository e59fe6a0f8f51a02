"""The tree that expressions, conditions and sets share.

Nodes are sympy objects, but sympy's own substitution captures bound indices and its constructors
cancel factors that may be zero, so equality, rebuilding and substitution are defined here.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import sympy

from rsvm_sym.deadline import check_time
from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.language.sympy_base import SympyBase

if TYPE_CHECKING:
    from rsvm_sym.language.symbols import Index, Symbol

MAX_DEPTH = 100
MAX_NODES = 200_000
# Each takes an axis of the array of values, and parts of numpy stop at 32 axes.
MAX_FREE_INDICES = 24

Item = TypeVar("Item", bound=Hashable)


def distinct(items: Iterable[Item]) -> tuple[Item, ...]:
    """The items without repeats, in order of first appearance."""
    return tuple(dict.fromkeys(items))


class Gradient(NamedTuple):
    """`formula` was derived as the gradient of `function` in `at`.

    `heirs` pairs a symbol of the function with each symbol of a value that has since replaced it.
    """

    function: Any
    at: Any
    formula: Any
    heirs: tuple[tuple[Any, Any], ...] = ()

    def behind(self, symbol: Any) -> tuple[Any, ...]:
        """The function's symbols that now move with this one."""
        return distinct(old for old, new in self._lineage if new == symbol)

    def after(self, changes: Mapping[Any, Any]) -> Gradient:
        moved = ((old, changes[new]) for old, new in self._lineage if new in changes)
        heirs = ((old, new) for old, value in moved for new in value.symbols)
        return self._replace(heirs=distinct((*self.heirs, *heirs)))

    @property
    def _lineage(self) -> tuple[tuple[Any, Any], ...]:
        return (*((symbol, symbol) for symbol in self.function.symbols), *self.heirs)


class Node(SympyBase):
    """An immutable tree: `args` are the children and `attributes` is everything else.

    Classes are never called directly. Each has a function that checks shapes and builds it.
    """

    args: tuple[Any, ...]
    attributes: tuple[Any, ...]
    free_indices: tuple[Index, ...]
    symbols: tuple[Symbol, ...]
    # The gradients that went into it, for the tester to check. They take no part in equality.
    gradients: tuple[Gradient, ...]
    # The data and sizes of the problems whose optima it mentions.
    under_optima: frozenset[Node]
    # Whether it mentions a function of which only the class is known.
    is_abstract: bool
    depth: int
    node_count: int
    _iterable = False
    # `methods.py` defines this, the searches, and how a node is printed.
    subs: ClassVar[Callable[..., Any]]

    @classmethod
    def make(cls, args: Sequence[Node] = (), attributes: tuple[Any, ...] = ()) -> Self:
        """Build the node as given, with no check but the limits on size."""
        check_time()
        node = sympy.Basic.__new__(cls, *args)
        node.attributes = attributes
        node.depth = 1 + max((child.depth for child in args), default=0)
        node.node_count = 1 + sum(child.node_count for child in args)
        if node.depth > MAX_DEPTH or node.node_count > MAX_NODES:
            raise LimitError(
                f"an expression may be nested {MAX_DEPTH} deep and hold {MAX_NODES:,} operations, "
                "and this one is larger. In place of a Python loop, use indexed symbols with "
                "rs.sum or rs.max, or a variable and a constraint for each step of a recurrence."
            )
        node._mhash = hash((cls.__name__, node.args, attributes))
        bound = node.bound_index
        node.free_indices = distinct(i for a in args for i in a.free_indices if i != bound)
        if len(node.free_indices) > MAX_FREE_INDICES:
            raise LimitError(
                f"an expression, stated or derived, may have {MAX_FREE_INDICES} indices free at "
                "once. Bind each index closer to its use, or give a long product of matrices a "
                "variable and a constraint for each step."
            )
        node.symbols = distinct(symbol for child in args for symbol in child.symbols)
        node.gradients = tuple({g: None for child in args for g in child.gradients})
        node.under_optima = frozenset().union(*[child.under_optima for child in args])
        node.is_abstract = any(child.is_abstract for child in args)
        node._finish()
        return node

    def noting(self, gradients: Sequence[Gradient]) -> Self:
        """An equal node, which also remembers these gradients."""
        if all(gradient in self.gradients for gradient in gradients):
            return self
        node = self.make(self.args, self.attributes)
        node.gradients = distinct((*self.gradients, *gradients))
        return node

    def _finish(self) -> None:
        """Work out what a subclass derives from its children."""

    @property
    def bound_index(self) -> Index | None:
        """The index that this node binds. A binder keeps it as its last child."""
        return None

    def rebuild(self, args: Sequence[Any]) -> Any:
        """The same operation on other children, checked again."""
        return self.make(args, self.attributes)

    def map(self, transform: Callable[[Any], Any]) -> Any:
        """Rebuild from the transformed children. It does not guard against capture."""
        args = [transform(child) for child in self.args]
        unchanged = all(new is old for new, old in zip(args, self.args, strict=True))
        return self if unchanged else self.rebuild(args).noting(self.gradients)

    def walk(self) -> Iterator[Node]:
        """Each distinct subtree, parents first."""
        seen, pending = set(), [self]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield node
                pending.extend(reversed(node.args))

    @property
    def func(self) -> Callable[..., Any]:
        return lambda *args: self.rebuild(args)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self._mhash == other._mhash
            and type(self) is type(other)
            and self.attributes == other.attributes
            and self.args == other.args
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self._mhash

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        # One flat tuple, since each level of nesting costs joblib's pickler three more calls.
        return self._unpickled, (self.attributes, self.gradients, *self.args)

    @classmethod
    def _unpickled(cls, attributes: tuple[Any, ...], gradients: Any, *args: Node) -> Self:
        return cls.make(args, attributes).noting(gradients)

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def _sympystr(self, printer: object) -> str:
        return str(self)


class Computed(Node):
    """What a later layer computes from the values of its children, wherever they have them.

    The language knows nothing else of it, and prints it as a call.
    """


def unknown(thing: object, reader: str) -> ModelError:
    """The error of a pass that meets a node or an operator for which it has no rule."""
    name = thing if isinstance(thing, str) else type(thing).__name__
    return ModelError(
        f"{reader} has no rule for {name}. Build expressions with the functions of rsvm_sym, "
        "and a new function with rs.Atom."
    )
