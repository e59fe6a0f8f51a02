"""Expressions with a shape, and numbers and lists as expressions."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeAlias

import sympy

from rsvm_sym.errors import LimitError, ModelError, ShapeError
from rsvm_sym.language.node import Node

if TYPE_CHECKING:
    from rsvm_sym.language.conditions import Condition
    from rsvm_sym.language.sizes import Dim, Extent

Size: TypeAlias = "int | Dim | Extent"
Shape: TypeAlias = "tuple[Size, ...]"
ExpressionLike: TypeAlias = Any
Operator: TypeAlias = "Callable[[Any, Any], Expression]"
Comparison: TypeAlias = "Callable[[Any, Any], Condition]"

MAX_NUMBER_BITS = 100_000

COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
}

_NUMPY_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "matmul": operator.matmul,
    "absolute": abs,
    "right_shift": operator.rshift,
    "left_shift": operator.lshift,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
}


class Expression(Node, sympy.Expr):
    """A scalar, a vector or an array, whose sizes may be symbolic."""

    shape: Shape = ()
    may_be_infinite = False
    # Whether it is an entry or a row of the array `args[0]`, at the position `args[1]`.
    is_subscripted = False
    is_commutative = True
    _op_priority = 100.0

    # `methods.py` defines these, and the other operators.
    __add__: ClassVar[Operator]
    __radd__: ClassVar[Operator]
    __sub__: ClassVar[Operator]
    __rsub__: ClassVar[Operator]
    __mul__: ClassVar[Operator]
    __rmul__: ClassVar[Operator]
    __truediv__: ClassVar[Operator]
    __rtruediv__: ClassVar[Operator]
    __pow__: ClassVar[Operator]
    __getitem__: ClassVar[Operator]
    __abs__: ClassVar[Callable[[Any], Expression]]
    __ge__: ClassVar[Comparison]
    __le__: ClassVar[Comparison]
    __gt__: ClassVar[Comparison]
    __lt__: ClassVar[Comparison]
    T: Expression

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        # numpy comes here for `array + expression` too, not only for np.exp(expression).
        operation = _NUMPY_OPERATORS.get(ufunc.__name__)
        if operation is None or method != "__call__" or options:
            self.__array_function__(ufunc)
        return operation(*map(as_expression, inputs))

    def __array_function__(self, function: Any, *details: object) -> NoReturn:
        raise _NotConcrete(
            f"numpy's {function.__name__} cannot take the symbolic {self}. Use the functions of "
            "rsvm_sym, such as rs.sum, rs.dot, rs.norm, rs.exp and rs.max, or rs.evaluate first."
        )

    def __xor__(self, other: object) -> NoReturn:
        # It binds less tightly than +, so its operands are seldom the intended base and exponent.
        raise _NotConcrete("Python's ^ is not a power. Write ** in its place.")

    __rxor__ = __xor__

    def __neg__(self) -> Expression:
        return self * -1

    def __pos__(self) -> Expression:
        return self

    def __iter__(self) -> NoReturn:
        raise _NotConcrete(f"{self} cannot be looped over. Index it, as in rs.sum(v[i], i).")

    def __float__(self) -> float:
        raise _NotConcrete(
            f"{self} is symbolic, not a number. Use the functions of rsvm_sym, or rs.evaluate."
        )

    @property
    def is_scalar(self) -> bool:
        """Whether it has no axes."""
        return not self.shape

    def entry(self, index: Expression) -> Expression | None:
        """This expression at `index` of its first axis, if the operation lets an index through."""
        return None


class _NotConcrete(ModelError, TypeError):
    """Also a TypeError, which is how Python and numpy probe for iteration and conversion."""


class Constant(Expression):
    """An exact rational number, or +∞."""

    value: Fraction | float

    def _finish(self) -> None:
        (self.value,) = self.attributes
        self.may_be_infinite = self.value == math.inf

    def __float__(self) -> float:
        return as_float(self.value)


def exact_number(value: Any) -> Fraction | float:
    """A number as a `Fraction`, or ±∞. A float means its shortest decimal."""
    if isinstance(value, Constant):
        return value.value
    if isinstance(value, sympy.Rational):
        return Fraction(int(value.p), int(value.q))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, sympy.Basic) and not isinstance(value, sympy.Number | Node):
        raise ModelError(
            "sympy's own symbols, constants and functions cannot be mixed in. Use rs.data, a "
            "float such as math.pi (which means its decimal, not π), and rs.exp, rs.log or "
            "rs.sqrt; or define an rs.Atom."
        )
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal | sympy.Number):
        raise ModelError(f"{value!r} is not a number or an expression. Declare it with rs.data.")
    if math.isnan(value):
        raise ModelError("NaN cannot be part of an expression. Use a finite number.")
    return float(value) if math.isinf(value) else Fraction(str(value))


def bits_of(number: Fraction) -> int:
    """The length of the longer of its numerator and its denominator."""
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def require_bits(bits: int) -> None:
    """Refuse a number of this length, if it is past the limit."""
    if bits > MAX_NUMBER_BITS:
        raise LimitError(
            f"a numerator or a denominator may have {MAX_NUMBER_BITS:,} bits, and this one has "
            "more. Put data in its place, which states the claim for every such number."
        )


def as_float(number: Fraction | float) -> float:
    """The nearest float, to a number that is in their range."""
    try:
        return float(number)
    except OverflowError:
        raise LimitError(
            "a number is past 1e308, the range of floats. Measure it in other units, or give "
            "rs.evaluate its values as Fractions."
        ) from None


def constant(value: Any) -> Constant:
    """The expression for a number."""
    number = exact_number(value)
    if number == -math.inf:
        raise ModelError(
            "−∞ cannot be part of an expression. As a lower bound it says nothing: leave that out."
        )
    if isinstance(number, Fraction):
        require_bits(bits_of(number))
    return Constant.make((), (number,))


ZERO, ONE = constant(0), constant(1)


class Vector(Expression):
    """The array that lists `args`."""

    def _finish(self) -> None:
        self.shape = (len(self.args), *self.args[0].shape)
        self.may_be_infinite = any(entry.may_be_infinite for entry in self.args)

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return vector(*args)

    def entry(self, index: Expression) -> Expression | None:
        return self.args[int(index.value)] if isinstance(index, Constant) else None


def vector(*entries: ExpressionLike) -> Expression:
    """The array with these entries."""
    items = [as_expression(entry) for entry in entries]
    if not items or any(item.shape != items[0].shape for item in items):
        raise ShapeError(f"the list {items} is empty or ragged. List entries of one shape.")
    return Vector.make(items)


def as_expression(value: ExpressionLike) -> Expression:
    """An expression from an expression, a number, or nested lists of them."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, Node):
        raise ModelError(
            f"{value} is not an expression. To turn a condition into a number, use rs.cases."
        )
    if hasattr(value, "as_number"):
        return value.as_number()
    if getattr(value, "ndim", None) is not None and hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return vector(*value)
    return constant(value)


def finite(value: ExpressionLike) -> Expression:
    """`as_expression`, for an operand of arithmetic, which must not be infinite."""
    expression = as_expression(value)
    if expression.may_be_infinite:
        raise ModelError(
            f"{expression} can be infinite, so it may only be compared or be the order of a norm. "
            "Use rs.dual_exponent(q) for q/(q − 1), or rs.data(name, at_least=1) for a finite one."
        )
    return expression


def describe_shape(shape: Shape) -> str:
    """A shape in words."""
    if not shape:
        return "a scalar"
    if len(shape) == 1:
        return f"a vector of size {shape[0]}"
    return "an array of shape " + " × ".join(map(str, shape))


def common_shape(operands: Iterable[Expression], action: str) -> Shape:
    """The one shape of all the operands that are not scalars, which broadcast."""
    arrays = [operand for operand in operands if operand.shape]
    for other in arrays[1:]:
        if other.shape != arrays[0].shape:
            raise ShapeError(
                f"cannot {action} {arrays[0]}, {describe_shape(arrays[0].shape)}, and {other}, "
                f"{describe_shape(other.shape)}. Index one of them, or declare equal sizes."
            )
    return arrays[0].shape if arrays else ()


def scalar(value: ExpressionLike, role: str) -> Expression:
    """`as_expression`, where only a scalar will do."""
    expression = as_expression(value)
    if expression.shape:
        raise ShapeError(
            f"{role} must be a scalar, but {expression} is {describe_shape(expression.shape)}. "
            "Index it, or reduce it with rs.sum, rs.dot or rs.norm."
        )
    return expression


class Elementwise(Expression):
    """An operation that acts entry by entry. Its scalar operands broadcast."""

    def _finish(self) -> None:
        self.shape = next((a.shape for a in self.args if getattr(a, "shape", ())), ())

    def entry(self, index: Expression) -> Expression:
        return self.map(lambda a: a[index] if isinstance(a, Expression) and a.shape else a)
