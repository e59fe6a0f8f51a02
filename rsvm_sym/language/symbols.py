"""Sizes, indices, data and variables."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from rsvm_sym.errors import ModelError
from rsvm_sym.language.expression import (
    COMPARISONS,
    Expression,
    Shape,
    Size,
)
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.sizes import Dim, checked_shape, dims_of

# "argument" is the placeholder in the function that a subgradient belongs to. It is never free.
Role = Literal["data", "variable", "uncertain", "optimal", "argument"]


class Index(Expression):
    """An index that runs from 0 to `size` − 1."""

    name: str
    size: Size

    def _finish(self) -> None:
        self.name, self.size = self.attributes[:2]
        self.free_indices = (self,)


@dataclass(frozen=True)
class Declaration:
    """What is known of every entry of a symbol, or of each matrix in its last two axes.

    `strict` leaves out `lower` itself, and `strict_upper` leaves out `upper`. What is `pd` is `psd`
    too. A label is an integer below `classes`. The `cones` of a variable are no facts about it:
    each problem that mentions the variable has a constraint for each.
    """

    lower: Fraction | None = None
    strict: bool = False
    values: tuple[Fraction | float, ...] | None = None
    may_be_infinite: bool = False
    psd: bool = False
    upper: Fraction | None = None
    strict_upper: bool = False
    symmetric: bool = False
    pd: bool = False
    classes: Size | None = None
    cones: tuple[Literal["psd", "nonneg"], ...] = ()

    @property
    def is_symmetric(self) -> bool:
        return self.symmetric or self.psd

    @property
    def is_discrete(self) -> bool:
        return bool(self.values or self.classes)

    @property
    def limits(self) -> list[tuple[str, Fraction]]:
        """Each bound, with the comparison that every entry bears to it."""
        lower = [] if self.lower is None else [(">" if self.strict else ">=", self.lower)]
        upper = [] if self.upper is None else [("<" if self.strict_upper else "<=", self.upper)]
        return lower + upper

    def is_within_bounds(self, number: Any) -> bool:
        return all(COMPARISONS[sign](number, bound) for sign, bound in self.limits)


NONNEGATIVE, SYMMETRIC = Declaration(lower=Fraction(0)), Declaration(symmetric=True)


class Symbol(Expression):
    """A named array. Symbols of one name, shape, role and declaration are the same symbol."""

    name: str
    role: Role
    declaration: Declaration

    def _finish(self) -> None:
        self.name, self.shape, self.role, self.declaration = self.attributes[:4]
        self.may_be_infinite = self.declaration.may_be_infinite
        if self.role != "argument":
            self.symbols = (self, *self.symbols)


def checked_name(name: Any) -> str:
    """A name that can be a keyword of `solve`."""
    if not isinstance(name, str) or not name.isidentifier():
        raise ModelError(
            f"{name!r} cannot be a name. Use letters, digits and underscores, as in 'beta_0'."
        )
    return name


def dims(names: str) -> tuple[Dim, ...]:
    """Symbolic sizes, each at least 1: `m, n = dims("m n")`."""
    if not isinstance(names, str) or not names.strip():
        raise ModelError(f"rs.dims takes names in one string, as in 'm n', not {names!r}.")
    return tuple(Dim.make((), (checked_name(name),)) for name in names.replace(",", " ").split())


def index(name: str, size: Size) -> Index:
    """An index over `size` entries."""
    return Index.make((), (checked_name(name), *checked_shape(name, [size])))


def fresh_index(size: Size, *avoiding: Node, like: Index | None = None) -> Index:
    """An index over `size` whose name is no free index or symbol of `avoiding`."""
    taken = {leaf.name for node in avoiding for leaf in (*node.free_indices, *node.symbols)}
    usual = "ijlk" if str(getattr(size, "name", "")) in ("m", "N") else "klji"
    names = [like.name] if like is not None else []
    names += [*usual, *(f"{usual[0]}{number}" for number in range(1, len(taken) + 2))]
    return Index.make((), (next(name for name in names if name not in taken), size))


def symbol(name: str, shape: Shape, role: Role, declaration: Declaration | None = None) -> Symbol:
    """A symbol, with its name and shape unchecked."""
    return Symbol.make((), (name, shape, role, declaration or Declaration()))


def axes_in(*nodes: Node) -> tuple[Size, ...]:
    """Every size in the nodes: in shapes, in ranges of indices and labels, as a number."""
    found: dict[Size, None] = {}
    for part in (part for node in nodes for part in node.walk()):
        own = (part.size,) if isinstance(part, Index) else getattr(part, "shape", ())
        if isinstance(part, Symbol) and part.declaration.classes:
            own = (*own, part.declaration.classes)
        found.update(dict.fromkeys((part,) if isinstance(part, Dim) else own))
    return tuple(found)


def sizes_in(*nodes: Node) -> tuple[Dim, ...]:
    """The symbolic sizes among them, and in them."""
    return distinct(d for size in axes_in(*nodes) for d in dims_of(size))


def stand_in(original: Symbol, name: str, role: Role) -> Symbol:
    """A symbol that can take the original's place: of its shape, and symmetric if that is."""
    return symbol(
        name, original.shape, role, SYMMETRIC if original.declaration.is_symmetric else None
    )
