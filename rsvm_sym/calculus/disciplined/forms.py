"""A form is a sum of terms: data times a variable's entry, or times a function of other forms.

Everything here is a scalar with free indices. A `Function` is only ever built from operands that
make it convex or concave on a convex domain, so curvature follows from the signs of the weights.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import Literal

from rsvm_sym.language.arithmetic import add, multiply
from rsvm_sym.language.atoms import Atom
from rsvm_sym.language.conditions import TRUE, Condition, all_of, exists
from rsvm_sym.language.expression import ONE, Constant, Expression, Size, constant
from rsvm_sym.language.indexing import padded
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.signs import is_nonneg, is_nonpos
from rsvm_sym.language.sizes import has_entries, may_be_empty
from rsvm_sym.language.symbols import Index, Symbol

TWO = constant(2)

# With operands f, their weights c and the first parameter d:
#   root       √(Σ c f²), or √(vᵀKv) if its `metric` is the array v of the f and a K for each axis
#   largest    the largest f among those with c ≠ 0
#   power      |f|^d for d ≥ 1, where f ≥ 0 unless d is even; f^d for d < 1
#   ratio      f₀² / f₁
#   atom       the atom at f, with its parameters; if it `is_weighted`, with the c as well
#   opaque     convex, with no formula to solve by
Kind = Literal["root", "largest", "power", "ratio", "atom", "opaque"]

_serial_numbers = itertools.count()


class Undisciplined(Exception):
    """No rule shows that `part` is convex or concave."""

    def __init__(self, part: Node, reason: str) -> None:
        super().__init__(part, reason)
        self.part, self.reason = part, reason

    def __str__(self) -> str:
        return f"{self.part} {self.reason}"


def unique_index(size: Size, name: str | None = None) -> Index:
    """An index that prints like any other of its name, and equals none."""
    return Index.make((), (name or "k", size, next(_serial_numbers), name is None))


def is_unique(index: Index) -> bool:
    return len(index.attributes) > 2


def is_axis(index: Index) -> bool:
    """Whether the index was made to run along an array, and stands for none that was written."""
    return is_unique(index) and index.attributes[3]


@lru_cache(maxsize=50_000)
def moves(node: Node) -> bool:
    """Whether a variable, or the argument of a function, occurs in the node."""
    own = isinstance(node, Symbol) and node.role in ("variable", "argument")
    return own or any(map(moves, node.args))


@dataclass(frozen=True, eq=False)
class Unknown:
    """One entry of a variable. At a position that is off its axis, the weight must be 0."""

    symbol: Symbol
    positions: tuple[Expression, ...]

    @cached_property
    def indices(self) -> tuple[Index, ...]:
        return distinct(index for position in self.positions for index in position.free_indices)


@dataclass(frozen=True, eq=False)
class Affine:
    """An affine function of the variables, left as it was written."""

    source: Expression

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.source.free_indices


@dataclass(frozen=True, eq=False)
class WeightedOperand:
    """An operand of a function for each value of `inner`, with its weight."""

    operand: Form
    inner: tuple[Index, ...] = ()
    weight: Expression = ONE
    guard: Condition = TRUE

    @cached_property
    def indices(self) -> tuple[Index, ...]:
        free = (*self.operand.indices, *self.weight.free_indices, *self.guard.free_indices)
        return distinct(index for index in free if index not in self.inner)


@dataclass(frozen=True, eq=False)
class Function:
    """A convex (`bend` 1) or concave (`bend` −1) function, where each of `domain` is at most 0.

    `source` is an expression with its value.
    """

    kind: Kind
    bend: int
    source: Expression
    pieces: tuple[WeightedOperand, ...]
    parameters: tuple[Expression, ...] = ()
    atom: Atom | None = None
    domain: tuple[Form, ...] = ()
    is_total: bool = True
    is_weighted: bool = False
    metric: tuple[Expression, tuple[Expression, ...]] | None = None

    @cached_property
    def indices(self) -> tuple[Index, ...]:
        data = (*self.parameters, *(self.metric[1] if self.metric else ()))
        own = (index for part in data for index in part.free_indices)
        return distinct((*(index for piece in self.pieces for index in piece.indices), *own))

    @cached_property
    def domain_pieces(self) -> tuple[WeightedOperand, ...]:
        """Each of `domain`, with the indices that run over the entries of an array argument."""
        return tuple(
            WeightedOperand(excess, tuple(i for i in excess.indices if i not in self.indices))
            for excess in self.domain
        )

    @cached_property
    def is_restricted(self) -> bool:
        """Whether it is undefined at some values of the variables, so that even 0·f says much."""
        return not self.is_total or any(piece.operand.is_restricted for piece in self.pieces)

    @property
    def is_square(self) -> bool:
        return self.kind == "power" and self.parameters == (TWO,)


@dataclass(frozen=True, eq=False)
class Summand:
    """Σ over `summed` of weight·core. With no core it is data. The weight is 0 off `guard`."""

    weight: Expression
    core: Unknown | Affine | Function | None = None
    summed: tuple[Index, ...] = ()
    guard: Condition = TRUE

    @cached_property
    def indices(self) -> tuple[Index, ...]:
        free = (*self.weight.free_indices, *(self.core.indices if self.core else ()))
        return distinct(i for i in (*free, *self.guard.free_indices) if i not in self.summed)

    @cached_property
    def bend(self) -> int | None:
        """1 if convex, −1 if concave, 0 if affine, and None if the weight has no known sign."""
        if not isinstance(self.core, Function):
            return 0
        if is_nonneg(self.weight):
            return self.core.bend
        return -self.core.bend if is_nonpos(self.weight) else None

    @property
    def written_core(self) -> Expression:
        core = self.core
        if isinstance(core, Unknown):
            return reduce(_entry_at, core.positions, core.symbol)
        return ONE if core is None else core.source

    def within(
        self, factors: Sequence[Expression], guards: Sequence[Condition], summed: Sequence[Index]
    ) -> Summand:
        """The sum of the factors times this term, over the indices that meet the guards."""
        own = self.core.indices if self.core else ()
        weight, guard = multiply(*factors, self.weight), all_of(*guards)
        absorbed = [index for index in summed if index not in own]
        if absorbed:
            weight = sum_over(weight, *absorbed, where=guard)
        elif guard != TRUE:
            weight = choose(guard, weight, 0)
        guard = all_of(guard, self.guard)
        for index in absorbed:
            if index in guard.free_indices:
                guard = exists(guard, index)
            elif may_be_empty(index.size):
                guard = all_of(guard, has_entries(index.size))
        return Summand(weight, self.core, (*(i for i in summed if i in own), *self.summed), guard)


def _entry_at(array: Expression, position: Expression) -> Expression:
    return array[position] if isinstance(position, Constant) else padded(array, position)


@dataclass(frozen=True, eq=False)
class Form:
    """The sum of `terms`."""

    terms: tuple[Summand, ...]

    @classmethod
    def of(cls, core: Unknown | Affine | Function) -> Form:
        return cls((Summand(ONE, core),))

    @cached_property
    def indices(self) -> tuple[Index, ...]:
        return distinct(index for term in self.terms for index in term.indices)

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        """Every function in it, at any depth."""
        outer = [term.core for term in self.terms if isinstance(term.core, Function)]
        inner = (g for f in outer for piece in f.pieces for g in piece.operand.functions)
        return distinct((*outer, *inner))

    @cached_property
    def is_restricted(self) -> bool:
        return any(not function.is_total for function in self.functions)

    @property
    def is_affine(self) -> bool:
        return not self.functions

    @property
    def only_function(self) -> Function | None:
        """The function that the form is, if it is one."""
        match self.terms:
            case [Summand(core=Function() as core, summed=()) as term] if term.weight == ONE:
                return core
        return None

    def bends(self, direction: int) -> bool:
        """Whether it is convex (1), concave (−1) or affine (0). An affine form is all three."""
        return all(term.bend in (0, direction) for term in self.terms)

    def __neg__(self) -> Form:
        return Form(tuple(replace(term, weight=-term.weight) for term in self.terms))


def gathered(terms: Iterable[Summand]) -> Form:
    """The form with its terms of data added into one."""
    listed = list(terms)
    weights = [term.weight for term in listed if term.core is None]
    offset = [Summand(add(*weights))] if weights else []
    return Form((*(term for term in listed if term.core is not None), *offset))
