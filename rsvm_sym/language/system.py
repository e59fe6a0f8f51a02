"""A system of named conditions, such as the KKT system of a problem."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.constraints import Constraint
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol


class KktKind(Enum):
    """What a KKT condition says. The value is how its name starts."""

    STATIONARITY = "stationarity in"
    SUBGRADIENT = "subgradient"
    SUBGRADIENT_SIGN = "sign of subgradient"
    PRIMAL_FEASIBILITY = "primal feasibility of"
    DUAL_FEASIBILITY = "dual feasibility of"
    SLACKNESS = "complementary slackness of"
    IDLE = "zero off the subset of"


class KktKey(NamedTuple):
    """One KKT condition: its kind, and the variable, subgradient or constraint that it is about."""

    kind: KktKind
    owner: Symbol | Constraint

    @property
    def name(self) -> str:
        return f"{self.kind.value} {self.owner.name}"

    @property
    def defines_subgradient(self) -> bool:
        return self.kind in (KktKind.SUBGRADIENT, KktKind.SUBGRADIENT_SIGN)


class _NoSuchCondition(ModelError, KeyError):
    """Also a KeyError, so that `in` and `get` work as for any mapping."""

    __str__ = ModelError.__str__


@dataclass(frozen=True, repr=False)
class System(Mapping[str, Condition]):
    """Conditions by name, each for all values of its free indices.

    `subgradients` are the variables that a derivation brought in: a point solves the system if
    some value of them does. `side_conditions` are those under which it was derived.
    A derived system has one of `kkt_keys` for each condition, in order, and its `program`.
    """

    named: tuple[tuple[str, Condition], ...]
    subgradients: tuple[Symbol, ...] = ()
    side_conditions: tuple[Condition, ...] = ()
    kkt_keys: tuple[KktKey, ...] = field(default=(), compare=False)
    program: Program | None = field(default=None, compare=False)

    @property
    def by_key(self) -> dict[KktKey, Condition]:
        """The conditions of a derived system. Names are for users, and code looks up keys."""
        return {key: c for key, (_, c) in zip(self.kkt_keys, self.named, strict=True)}

    def __getitem__(self, name: str) -> Condition:
        conditions = dict(self.named)
        if name not in conditions:
            raise _NoSuchCondition(
                f"no condition is named {name!r}. Use one of {list(conditions)}."
            )
        return conditions[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.named)

    def __len__(self) -> int:
        return len(self.named)
