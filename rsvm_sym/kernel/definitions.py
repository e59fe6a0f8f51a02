"""The defined predicates of convex analysis, for functions of any list of arrays."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from rsvm_sym.kernel.terms import (
    REAL,
    Definition,
    FunctionType,
    IndexType,
    Term,
    Type,
    choice,
    eq,
    exists,
    forall,
    function_of,
    implies,
    make,
    placeholders,
    total,
    variable,
)


def axes(kind: Type) -> tuple[IndexType, ...]:
    """Those of an array. A number has none."""
    return kind.arguments if isinstance(kind, FunctionType) else ()


def entrywise(operation: Callable[..., Any], *arrays: Term) -> Term:
    """The array of the operation's values at the entries of arrays of one type."""
    return function_of(axes(arrays[0].type), lambda *at: operation(*(a(*at) for a in arrays)))


def inner(left: Term, right: Term) -> Term:
    """The sum of the products of the entries."""
    indices = placeholders("ijklmnopqrstuvwxyzabcdefgh", axes(left.type))
    return total(indices, left(*indices) * right(*indices))


def blend(share: Term, left: Term, right: Term) -> Term:
    return entrywise(lambda a, b: share * a + (1 - share) * b, left, right)


def points(name: str, types: Sequence[Type]) -> list[Term]:
    """Free variables of these types."""
    return [variable(f"{name}{k + 1}" if types[1:] else name, t) for k, t in enumerate(types)]


@cache
def _chord(name: str, types: tuple[Type, ...]) -> Definition:
    f, share = variable("f", FunctionType(types, REAL)), variable("θ")
    xs, ys = points("x", types), points("y", types)
    between = f(*(blend(share, x, y) for x, y in zip(xs, ys, strict=True)))
    chord = share * f(*xs) + (1 - share) * f(*ys)
    holds = between <= chord if name == "convex" else eq(between, chord)
    return Definition(
        name, (f,), forall([*xs, *ys, share], implies((share >= 0) & (share <= 1), holds))
    )


def convex(f: Term) -> Term:
    """f is nowhere above a chord."""
    return _chord("convex", f.type.arguments)(f)


def affine(f: Term) -> Term:
    """f agrees with its chords."""
    return _chord("affine", f.type.arguments)(f)


def increasing(f: Term) -> Term:
    """The function of a number never falls."""
    h, s, t = variable("f", f.type), variable("s"), variable("t")
    return Definition("increasing", (h,), forall([s, t], implies(s <= t, h(s) <= h(t))))(f)


def minorant(f: Term, slope: Term, offset: Term) -> Term:
    """v ↦ slope·v − offset is nowhere above f, so that offset ≥ f*(slope)."""
    h, (g, v), r = variable("f", f.type), (variable(n, slope.type) for n in "gv"), variable("r")
    return Definition("minorant", (h, g, r), forall([v], inner(g, v) - r <= h(v)))(f, slope, offset)


def subgradient(f: Term, point: Term, slope: Term) -> Term:
    """The plane of this slope through f at the point is nowhere above f."""
    h, (x, g, v) = variable("f", f.type), (variable(name, slope.type) for name in "xgv")
    body = forall([v], h(x) + inner(g, v) - inner(g, x) <= h(v))
    return Definition("subgradient", (h, x, g), body)(f, point, slope)


def gradient(f: Term, point: Term, slope: Term) -> Term:
    """In every direction d, the derivative of f at the point is slope·d."""
    h, (x, g, d) = variable("f", f.type), (variable(name, slope.type) for name in "xgd")
    along = function_of([REAL], lambda t: h(entrywise(lambda a, b: a + t * b, x, d)), "t")
    body = forall([d], make("slope", along, inner(g, d)))
    return Definition("gradient", (h, x, g), body)(f, point, slope)


def semidefinite(matrix: Term) -> Term:
    """The matrix is symmetric, and its quadratic form is never negative."""
    K, (row, _) = variable("K", matrix.type), axes(matrix.type)
    v, i, j = variable("v", FunctionType((row,), REAL)), variable("i", row), variable("j", row)
    body = forall([i, j], eq(K(i, j), K(j, i))) & forall(
        [v], total([i, j], v(i) * K(i, j) * v(j)) >= 0
    )
    return Definition("semidefinite", (K,), body)(matrix)


def definite(matrix: Term) -> Term:
    """The matrix is semidefinite, and its quadratic form is 0 only at 0."""
    K, (row, _) = variable("K", matrix.type), axes(matrix.type)
    v, i, j = variable("v", FunctionType((row,), REAL)), variable("i", row), variable("j", row)
    only_at_zero = implies(total([i, j], v(i) * K(i, j) * v(j)) <= 0, inner(v, v) <= 0)
    return Definition("definite", (K,), semidefinite(K) & forall([v], only_at_zero))(matrix)


def is_whole(t: Term) -> Term:
    """The number is an integer."""
    return make("odd", 2 * t + 1)


def selected(vector: Term, position: Term) -> Term:
    """The entry at a position that is a number, or 0 if no index has that position."""
    at = placeholders("l", axes(vector.type))
    return total(at, choice(eq(make("position", *at), position), vector(*at), 0))


def attains_its_bounds(region: Term) -> Term:
    """The set holds 0, and each linear function has a maximum on it, as on any compact set."""
    U, (kind,) = variable("U", region.type), region.type.arguments
    v, x, y = (variable(name, kind) for name in "vxy")
    attained = exists([x], U(x) & forall([y], implies(U(y), inner(y, v) <= inner(x, v))))
    body = U(entrywise(lambda entry: 0, v)) & forall([v], attained)
    return Definition("attains_its_bounds", (U,), body)(region)
