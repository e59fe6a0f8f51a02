"""Axioms about the positions of indices: shifted sums, and induction."""

from rsvm_sym.kernel.axioms.table import a, b, indices, listed, vectors
from rsvm_sym.kernel.definitions import is_whole, selected
from rsvm_sym.kernel.terms import (
    REAL,
    TRUTH,
    FunctionType,
    Size,
    Term,
    eq,
    exists,
    forall,
    implies,
    make,
    number,
    size_term,
    total,
    variable,
)

f = variable("f", FunctionType((REAL,), REAL))


def _sum_of_f(n: Size, shift: int = 0) -> Term:
    (i,) = indices("i", n)
    return total([i], f(make("position", i) + shift))


@listed
def whole_numbers(n: Size) -> Term:
    """1, sizes, positions and differences of integers are integers."""
    (i,) = indices("i", n)
    wholes = map(is_whole, (number(1), size_term(n), make("position", i)))
    return make("and", *wholes, implies(is_whole(a) & is_whole(b), is_whole(a - b)))


@listed
def position_exists(n: Size) -> Term:
    """Each integer from 0 to n − 1 is the position of an index."""
    (i,) = indices("i", n)
    is_inside = make("and", is_whole(a), a >= 0, a + 1 <= size_term(n))
    return implies(is_inside, exists([i], eq(make("position", i), a)))


@listed
def entry_at_a_position(n: Size) -> Term:
    """No two indices have one position."""
    (v,), (i,) = vectors("v", n), indices("i", n)
    return implies(eq(make("position", i), a), eq(selected(v, a), v(i)))


@listed
def telescoping(n: Size) -> Term:
    """Σ f(i + 1) − Σ f(i) = f(n) − f(0), over the i below n."""
    return implies(eq(size_term(n), b), eq(_sum_of_f(n, 1) - _sum_of_f(n), f(b) - f(0)))


@listed
def last_term(m: Size, n: Size) -> Term:
    """A sum of m + 1 terms is that of the first m, and the last."""
    is_next = eq(size_term(m), b) & eq(size_term(n), b + 1)
    return implies(is_next, eq(_sum_of_f(n), _sum_of_f(m) + f(b)))


@listed
def induction(n: Size) -> Term:
    """What holds of 0, and passes from each i below n to i + 1, holds of the integers up to n."""
    (i,), holds = indices("i", n), variable("P", FunctionType((REAL,), TRUTH))
    here = make("position", i)
    step = forall([i], implies(holds(here), holds(here + 1)))
    return implies(make("and", holds(0), step, is_whole(a), a >= 0, a <= size_term(n)), holds(a))
