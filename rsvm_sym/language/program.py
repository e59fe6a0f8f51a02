"""An optimisation problem as a plain value, and the symbols of its optimum."""

from __future__ import annotations

import inspect
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import (
    Condition,
)
from rsvm_sym.language.constraints import Constraint, cone_conditions, constraint
from rsvm_sym.language.expression import Expression, finite, scalar
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.substitution import whole_symbol_mapping
from rsvm_sym.language.symbols import (
    SYMMETRIC,
    Declaration,
    Symbol,
    sizes_in,
)

# Of a stated problem. What is derived from it may have a few times as many.
MAX_CONSTRAINTS = 200

_stated_in_module: Counter[str] = Counter()


def serial_of_statement() -> str:
    """The `serial` of a problem that is being stated: no other problem has it, in any process.

    What a module states as it is imported is the same problem in every process, as a function of
    that module is to `pickle`. So a proof script's hints fit a claim that was sent from elsewhere.
    """
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    scope = frame.f_globals if frame else {}
    name = scope.get("__name__", "__main__")
    if name in ("__main__", "__mp_main__") or not getattr(sys.modules.get(name), "__spec__", None):
        return uuid.uuid4().hex
    _stated_in_module[name] += 1
    return f"{name}:{_stated_in_module[name]}"


class Derivation(NamedTuple):
    """`result` was derived as the dual or the robust counterpart of `source`."""

    kind: Literal["dual", "counterpart"]
    source: Program
    result: Program


@dataclass(frozen=True)
class Program:
    """Minimise or maximise `objective` over all its variables, subject to `constraints`.

    `serial` tells apart problems that were stated separately, so that their optima are separate
    points even if they read alike. `notes` are assumptions under which it was derived, in words.
    `name` is what reports call it. Under any name it is the same problem, with the same optimum.
    `derivations` are those that went into it, for the prover to confirm.
    """

    sense: Literal["minimize", "maximize"]
    objective: Expression
    constraints: tuple[Constraint, ...] = ()
    serial: str = field(default_factory=lambda: uuid.uuid4().hex)
    solver: str | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)
    name: str | None = field(default=None, compare=False)
    derivations: tuple[Derivation, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        finite(scalar(self.objective, "the objective"))
        for index in self.objective.free_indices:
            raise ModelError(
                f"the index {index} is free in the objective {self.objective}. "
                f"Bind it, as in rs.sum(…, {index}) or rs.max(…, {index})."
            )
        stated = [s for s in self.symbols if s.role != "optimal"]
        require_distinct_names(stated, [c.name for c in self.constraints])

    def __hash__(self) -> int:
        # Each symbol of the optimum is hashed with its problem, which must not cost its size.
        return hash((self.serial, self.objective, len(self.constraints)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what is cached: the symbols of the optimum point back to this problem.
        return Program, tuple(getattr(self, entry.name) for entry in fields(self))

    @cached_property
    def parts(self) -> tuple[Node, ...]:
        return (self.objective, *(c.relation for c in self.constraints))

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        return distinct(s for part in self.parts for s in part.symbols)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(s for s in self.symbols if s.role == "variable")

    @cached_property
    def data(self) -> tuple[Symbol, ...]:
        """What must be known to solve it: data, and the optima of other problems."""
        return tuple(s for s in self.symbols if s.role in ("data", "optimal"))

    @cached_property
    def multipliers(self) -> tuple[Symbol, ...]:
        return tuple(c.multiplier for c in self.constraints)

    @cached_property
    def sizes(self) -> tuple[Dim, ...]:
        return sizes_in(*self.parts, *self.multipliers)

    @cached_property
    def dependencies(self) -> frozenset[Node]:
        """The data and sizes that its optimum depends on, through other optima too."""
        return frozenset((*self.data, *self.sizes)).union(*(p.under_optima for p in self.parts))

    @property
    def cost(self) -> Expression:
        """What is minimised: a maximisation minimises the negated objective."""
        return self.objective if self.sense == "minimize" else -self.objective

    def with_declared_constraints(self) -> Program:
        """The problem with a constraint for each variable that is declared psd or nonneg."""
        own = {c.name: c.relation for c in self.constraints}
        wanted = (pair for v in self.variables for pair in cone_conditions(v).items())
        more = [constraint(name, c) for name, c in wanted if own.get(name) != c]
        return replace(self, constraints=(*self.constraints, *more)) if more else self

    def transformed(self, transform: Callable[[Any], Any]) -> Program:
        """The problem with a transformed objective and constraints."""
        constraints = tuple(c.transformed(transform) for c in self.constraints)
        return replace(self, objective=transform(self.objective), constraints=constraints)

    def subs(self, mapping: Mapping[Any, Any]) -> Program:
        """The problem with symbols or sizes replaced, all at once."""
        replacements = whole_symbol_mapping(mapping)
        for key, value in replacements.items():
            for index in value.free_indices:
                raise ModelError(
                    f"the index {index} is free in what replaces {key}. If the key has an "
                    f"axis for it, index the key too, as in {{{key}[{index}]: …}}."
                )
        constraints = tuple(c.subs(mapping) for c in self.constraints)
        return replace(self, objective=self.objective.subs(mapping), constraints=constraints)

    @cached_property
    def optimum(self) -> dict[Symbol, Optimal]:
        """The symbol for the optimal value of each variable and multiplier."""
        declared = {v: SYMMETRIC for v in self.variables if v.declaration.symmetric}
        declared |= {c.multiplier: c.dual_cone for c in self.constraints}
        return {
            s: Optimal.make(
                (),
                (s.name, s.shape, "optimal", declared.get(s, Declaration()), self),
            )
            for s in (*self.variables, *self.multipliers)
        }


def require_distinct_names(symbols: Iterable[Symbol], multipliers: Iterable[str] = ()) -> None:
    """Refuse two different things of one name."""
    seen: dict[str, Any] = {}
    # An uncertain symbol's set may be written with different indices in different places.
    entries = [(s.name, s.attributes[:4]) for s in symbols]
    for name, meaning in [*entries, *((name, object()) for name in multipliers)]:
        if seen.setdefault(name, meaning) != meaning:
            raise ModelError(
                f"two different symbols or multipliers are named {name}. Declare it once and "
                "reuse it, give both the same shape and sign, or rename one."
            )


class Optimal(Symbol):
    """The variable or multiplier `name` at a global optimum of `program`."""

    program: Program

    def _finish(self) -> None:
        super()._finish()
        self.program = self.attributes[4]
        self.under_optima = self.program.dependencies

    @property
    def is_multiplier(self) -> bool:
        return any(c.name == self.name for c in self.program.constraints)


class UniqueOptimum(Condition):
    """All optima of `program` agree in the variables or multipliers named by `names`."""

    program: Program
    names: tuple[str, ...]

    def _finish(self) -> None:
        self.program, self.names = self.attributes
        self.under_optima = self.program.dependencies


def programs_in(*nodes: Node) -> tuple[Program, ...]:
    """The problems whose optima the nodes mention, each after those that its data mention."""
    found: list[Program] = []
    for part in (part for node in nodes for part in node.walk()):
        if isinstance(part, Optimal | UniqueOptimum) and part.program not in found:
            found += [*programs_in(*part.program.parts), part.program]
    return distinct(found)
