"""What can be claimed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rsvm_sym.claims.hints import Hint
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program, programs_in
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import System

Expectation = Literal["tested", "certified", "proved", "refuted"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A statement for all sizes, all data and every optimum that it mentions, which meet `given`.

    Each of `given` holds for all its own free indices. `expect`, `name`, `says` (the claim in
    words), `place` (where it is printed), `category` (what it is counted under) and `origin` (the
    file that made it) are for reports, and no verdict depends on them. `hints` steer the proof
    search, or name a file that lists them.
    """

    given: tuple[Condition, ...] = ()
    hints: tuple[Hint, ...] | Path = ()
    expect: Expectation = "tested"
    name: str | None = None
    says: str | None = None
    place: str | None = None
    category: str | None = None
    origin: Path | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Holds(Claim):
    """The condition holds wherever its expressions are defined. An identity is an equation."""

    condition: Condition


@dataclass(frozen=True, eq=False, repr=False)
class EquivalentSystems(Claim):
    """The systems have the same solutions. A point at which one is undefined does not solve it.

    A variable that only one has, and that is the slope of a subgradient there, may take any value.
    """

    left: System
    right: System


@dataclass(frozen=True, eq=False, repr=False)
class EquivalentProblems(Claim):
    """The problems have the same sense, variables and feasible set, and objectives equal on it."""

    left: Program
    right: Program


@dataclass(frozen=True, eq=False, repr=False)
class Convex(Claim):
    """The feasible set is convex, and so is what is minimised over it."""

    program: Program


@dataclass(frozen=True, eq=False, repr=False)
class Unique(Claim):
    """All optima agree in the variables or multipliers of these names."""

    program: Program
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class SameValue(Claim):
    """The two optimal values are equal in the extended reals."""

    left: Program
    right: Program


@dataclass(frozen=True, eq=False, repr=False)
class IsDual(Claim):
    """`written` has the value of the Lagrange dual of `primal`, in the extended reals."""

    primal: Program
    written: Program


@dataclass(frozen=True, eq=False, repr=False)
class DualValue(SameValue):
    """An `IsDual` once the dual is derived: `left` is that of `primal`."""

    primal: Program


@dataclass(frozen=True, eq=False, repr=False)
class Transfer(Claim):
    """At every optimum of `source`, `point` is optimal in `target` with its data set by `data`.

    The keys are whole symbols of the target. A variable that `point` leaves out takes its best
    value. `multipliers` are claimed to be part of a valid set of the target's multipliers. A map
    that is undefined, or that breaks a declaration of the target, makes the claim false.
    """

    source: Program
    target: Program
    data: Mapping[Symbol, Expression]
    point: Mapping[Symbol, Expression]
    multipliers: Mapping[Symbol, Expression]


@dataclass(frozen=True, eq=False, repr=False)
class Together(Claim):
    """Each of `parts` holds. Each part already carries this claim's `given`."""

    parts: tuple[Claim, ...]


def leaves_of(claim: Claim) -> Iterator[Claim]:
    """The claim itself, or else its parts, and theirs."""
    if isinstance(claim, Together):
        yield from (leaf for part in claim.parts for leaf in leaves_of(part))
    else:
        yield claim


def nodes_of(claim: Claim) -> list[Node]:
    """The conditions that it states, and the parts of its problems and systems, without `given`."""
    fields = [field for leaf in leaves_of(claim) for field in vars(leaf).values()]
    nodes = [node for field in fields if isinstance(field, Program) for node in field.parts]
    nodes += [node for field in fields if isinstance(field, System) for node in field.values()]
    return nodes + [field for field in fields if isinstance(field, Node)]


def symbols_of(claim: Claim) -> tuple[Symbol, ...]:
    nodes = [*nodes_of(claim), *(c for leaf in leaves_of(claim) for c in leaf.given)]
    nodes += [part for program in programs_in(*nodes) for part in program.parts]
    return distinct(symbol for node in nodes for symbol in node.symbols)
