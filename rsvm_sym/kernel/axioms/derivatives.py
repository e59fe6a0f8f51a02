"""The rules of differentiation, at 0, for functions f and g of a number with the slopes a and b."""

from collections.abc import Callable
from typing import Any

from rsvm_sym.kernel.axioms.table import a, b, indices, listed, s, vectors
from rsvm_sym.kernel.terms import (
    REAL,
    TRUTH,
    FunctionType,
    IndexType,
    Size,
    Term,
    choice,
    forall,
    function_of,
    implies,
    larger,
    make,
    total,
    variable,
)

f, g = (variable(name, FunctionType((REAL,), REAL)) for name in "fg")


def _slope(curve: Callable[[Term], Any], value: Any) -> Term:
    return make("slope", function_of([REAL], curve, "t"), value)


_ONE, _BOTH = _slope(f, a), _slope(f, a) & _slope(g, b)


@listed
def slope_of_a_line() -> Term:
    """t ↦ a + b·t has the slope b."""
    return _slope(lambda t: a + b * t, b)


@listed
def sum_rule() -> Term:
    """(f + g)′ = f′ + g′."""
    return implies(_BOTH, _slope(lambda t: f(t) + g(t), a + b))


@listed
def product_rule() -> Term:
    """(f·g)′ = f′·g + f·g′."""
    return implies(_BOTH, _slope(lambda t: f(t) * g(t), a * g(0) + f(0) * b))


@listed
def finite_sum_rule(n: Size) -> Term:
    """(Σ f_i)′ = Σ f_i′."""
    (v,), (i,) = vectors("v", n), indices("i", n)
    terms = variable("f", FunctionType((IndexType(n), REAL), REAL))
    each = forall([i], _slope(lambda t: terms(i, t), v(i)))
    return implies(each, _slope(lambda t: total([i], terms(i, t)), make("sum", v)))


@listed
def slope_by_cases() -> Term:
    """A definition by cases, whose condition does not move, has the slope of its case."""
    c = variable("c", TRUTH)
    each = implies(c, _slope(f, a)) & implies(~c, _slope(g, b))
    return implies(each, _slope(lambda t: choice(c, f(t), g(t)), choice(c, a, b)))


@listed
def slope_of_a_reciprocal() -> Term:
    """(1/f)′ = −f′/f² where f is not 0."""
    return implies(_ONE & ~make("eq", f(0), 0), _slope(lambda t: f(t) ** -1, -a * f(0) ** -2))


@listed
def power_rule() -> Term:
    """(fˢ)′ = s·f^(s−1)·f′ where f > 0."""
    return implies(_ONE & (f(0) > 0), _slope(lambda t: f(t) ** s, s * f(0) ** (s - 1) * a))


@listed
def slope_of_exp() -> Term:
    """(exp f)′ = f′·exp f."""
    return implies(_ONE, _slope(lambda t: make("exp", f(t)), a * make("exp", f(0))))


@listed
def slope_of_log() -> Term:
    """(log f)′ = f′/f where f > 0."""
    return implies(_ONE & (f(0) > 0), _slope(lambda t: make("log", f(t)), a / f(0)))


@listed
def slope_of_a_magnitude() -> Term:
    """|f|′ = f′·f/|f| where f is not 0."""
    return implies(_ONE & ~make("eq", f(0), 0), _slope(lambda t: abs(f(t)), a * f(0) / abs(f(0))))


@listed
def slope_of_a_maximum() -> Term:
    """The larger of two functions that differ has the slope of the larger."""
    top = _slope(lambda t: larger(f(t), g(t)), choice(f(0) > g(0), a, b))
    return implies(_BOTH & ~make("eq", f(0), g(0)), top)


@listed
def slope_of_a_squared_hinge() -> Term:
    """(max(f, 0)²)′ = 2·max(f, 0)·f′."""
    return implies(_ONE, _slope(lambda t: larger(f(t), 0) ** 2, 2 * larger(f(0), 0) * a))


@listed
def rising_function() -> Term:
    """A function does not fall from a to b if it has a slope g ≥ 0 at each point between."""
    z = variable("z")
    each = implies((a <= z) & (z <= b), _slope(lambda t: f(z + t), g(z)) & (g(z) >= 0))
    return implies((a <= b) & forall([z], each), f(a) <= f(b))
