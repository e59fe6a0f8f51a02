"""Smooth functions of one number. One `Atom` holds all that the toolkit knows of a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Elementwise, Expression, ExpressionLike, finite, scalar
from rsvm_sym.language.symbols import checked_name


@dataclass(frozen=True, eq=False, kw_only=True)
class Atom:
    """A function f of one number, applied entry by entry: `atom(t, *parameters)`.

    Each callable takes t, then the parameters. `value` takes numpy arrays, `cvxpy` takes cvxpy
    expressions, and the others take symbolic scalars. f must be differentiable wherever
    `derivative` is defined, and `domain` lists the conditions under which f itself is. `conjugate`
    gives f*(s) and the conditions for it to be finite, of −f if f is concave.
    """

    name: str
    value: Callable[..., Any]
    derivative: Callable[..., ExpressionLike]
    curvature: Literal["convex", "concave"] | None = None
    monotonicity: Literal["increasing", "decreasing", "even"] | None = None
    sign: Literal["nonneg", "positive"] | None = None
    domain: Callable[..., Sequence[Condition]] | None = None
    cvxpy: Callable[..., Any] | None = None
    conjugate: Callable[..., tuple[ExpressionLike, Sequence[Condition]]] | None = None
    latex: str | None = None
    parameters: int = 0

    def __post_init__(self) -> None:
        checked_name(self.name)
        choices = {
            "curvature": ("convex", "concave"),
            "monotonicity": ("increasing", "decreasing", "even"),
            "sign": ("nonneg", "positive"),
        }
        for option, allowed in choices.items():
            if getattr(self, option) not in (*allowed, None):
                raise ModelError(f"{option} of the atom {self.name} must be one of {allowed}.")

    def __call__(self, operand: ExpressionLike, *parameters: ExpressionLike) -> Expression:
        if len(parameters) != self.parameters:
            raise ModelError(
                f"{self.name} takes an operand and {self.parameters} parameter(s), "
                f"not {len(parameters)}."
            )
        fixed = [finite(scalar(p, f"a parameter of {self.name}")) for p in parameters]
        if any(s.role in ("variable", "uncertain") for p in fixed for s in p.symbols):
            raise ModelError(f"the parameters {fixed} of {self.name} must be numbers or data.")
        return Apply.make((finite(operand), *fixed), (self,))


class Apply(Elementwise):
    """`atom` applied to each entry of `operand`."""

    atom: Atom
    operand: Expression
    parameters: tuple[Expression, ...]

    def _finish(self) -> None:
        super()._finish()
        (self.atom,), self.operand, self.parameters = self.attributes, self.args[0], self.args[1:]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return self.atom(*args)
