"""Axioms about single numbers."""

from rsvm_sym.kernel.axioms.table import a, b, indices, listed
from rsvm_sym.kernel.terms import (
    TRUTH,
    Size,
    Term,
    choice,
    eq,
    implies,
    larger,
    make,
    size_term,
    variable,
)


@listed
def absolute_value() -> Term:
    """|a| is a or −a, by the sign of a."""
    return implies(a >= 0, eq(abs(a), a)) & implies(a <= 0, eq(abs(a), -a))


@listed
def maximum_of_two() -> Term:
    """max(a, b) is the larger of a and b."""
    return implies(a >= b, eq(larger(a, b), a)) & implies(a <= b, eq(larger(a, b), b))


@listed
def definition_by_cases() -> Term:
    """A definition by cases has the value of the case that holds."""
    c = variable("c", TRUTH)
    return implies(c, eq(choice(c, a, b), a)) & implies(~c, eq(choice(c, a, b), b))


@listed
def reciprocal() -> Term:
    """A number other than 0 times its reciprocal is 1."""
    return eq(a, 0) | eq(a * a**-1, 1)


@listed
def tangent_of_exp() -> Term:
    """exp a ≥ 1 + a."""
    return make("exp", a) >= 1 + a


@listed
def tangents_of_log() -> Term:
    """1 − 1/a ≤ log a ≤ a − 1 for a > 0."""
    return implies(a > 0, (make("log", a) <= a - 1) & (a * make("log", a) >= a - 1))


@listed
def series_of_exp() -> Term:
    """exp a ≥ 1 + a + a²/2 + a³/6."""
    return 6 * make("exp", a) >= 6 + 6 * a + 3 * a * a + a * a * a


@listed
def rational_bound_of_log() -> Term:
    """log a ≤ (a − 1)(a + 5)/(4a + 2) for a > 0."""
    return implies(a > 0, (4 * a + 2) * make("log", a) <= (a - 1) * (a + 5))


@listed
def power_by_exp() -> Term:
    """aᵇ = exp(b log a) for a > 0."""
    return implies(a > 0, eq(a**b, make("exp", b * make("log", a))))


@listed
def simple_powers() -> Term:
    """a¹ = a, a⁰ = 1ᵇ = 1, and any other power is 0 just if its base is."""
    ones = implies(eq(b, 1), eq(a**b, abs(a))) & implies(eq(b, 0) | eq(abs(a), 1), eq(a**b, 1))
    return ones & implies(eq(a, 0), eq(b, 0) | eq(a**b, 0)) & (eq(a, 0) | (a**b > 0))


@listed
def next_power() -> Term:
    """a^(b+1) = a·aᵇ for a, b ≥ 0."""
    return implies(b >= 0, eq(a ** (b + 1), abs(a) * a**b))


@listed
def sizes_are_whole(n: Size) -> Term:
    """A size is 1, 2, 3 or at least 4."""
    size = size_term(n)
    return make("or", eq(size, 1), eq(size, 2), eq(size, 3), size >= 4)


@listed
def index_in_range(n: Size) -> Term:
    """An index is below its size."""
    (i,) = indices("i", n)
    return make("position", i) + 1 <= size_term(n)
