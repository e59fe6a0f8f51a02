"""Any function of a class: convex, and perhaps smooth or strongly convex."""

from dataclasses import dataclass
from typing import Any

from rsvm_sym.atoms.huber import HUBER
from rsvm_sym.errors import ModelError
from rsvm_sym.language.abstract import Abstract
from rsvm_sym.language.declaring import data
from rsvm_sym.language.expression import Constant, Expression, ExpressionLike, Size, finite, scalar
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.symbols import checked_name, dims


@dataclass(frozen=True)
class ConvexFunction:
    """Call it on a vector."""

    name: str
    tables: tuple[Expression, ...]
    attributes: tuple[Any, ...] = ("convex",)

    def __call__(self, operand: ExpressionLike) -> Abstract:
        vector = broadcast(finite(operand), self.tables[0].shape[1:])
        return Abstract.make((vector, *self.tables), (self.name, *self.attributes))

    def grad(self, operand: ExpressionLike) -> Expression:
        """The gradient at a vector. Only a smooth function has one."""
        if self.attributes[0] != "smooth":
            raise ModelError(
                f"{self.name} need not have a gradient. Declare it with smooth=L, or use "
                "rs.subgradient."
            )
        return self(operand).gradient


def convex_function(
    name: str, size: Size, *, smooth: ExpressionLike = None, strongly_convex: ExpressionLike = None
) -> ConvexFunction:
    """Any finite convex function f of a vector of this size.

    With `smooth=L`, its gradient is L-Lipschitz. With `strongly_convex=μ`, f − μ‖·‖²/2 is convex.
    """
    (pieces,) = dims(f"{checked_name(name)}_pieces")
    rows = data(f"{name}_slopes", pieces, size), data(f"{name}_offsets", pieces)
    modulus = _parameter(name, "strongly_convex", 0 if strongly_convex is None else strongly_convex)
    if smooth is None:
        tables = *rows, data(f"{name}_curvature", nonneg=True)
        if strongly_convex is None:
            return ConvexFunction(name, tables)
        return ConvexFunction(name, (*tables, modulus), ("strongly convex",))
    smoothness = _parameter(name, "smooth", smooth)
    if isinstance(gap := smoothness - modulus, Constant) and gap.value < 0:
        raise ModelError(
            f"no function is {smoothness}-smooth and {modulus}-strongly convex. Swap the two."
        )
    shape = data(f"{name}_width", nonneg=True), data(f"{name}_tilt", size), data(f"{name}_level")
    return ConvexFunction(name, (*rows, *shape, modulus, smoothness), ("smooth", HUBER))


def _parameter(name: str, option: str, value: ExpressionLike) -> Expression:
    remedy = f"{option}= of {name} must be a number from 0, or one formula in data and sizes."
    if isinstance(value, bool):
        raise ModelError(remedy)
    number = finite(scalar(value, f"{option}= of {name}"))
    is_negative = isinstance(number, Constant) and number.value < 0
    if is_negative or number.free_indices or any(s.role != "data" for s in number.symbols):
        raise ModelError(remedy)
    return number
