"""The theorems that give multipliers and subgradients, which rest on the separation of convex sets.

Each holds for a problem in any list of arrays, whose shapes are `blocks`. All functions are finite.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from rsvm_sym.kernel.axioms.table import cited
from rsvm_sym.kernel.definitions import (
    affine,
    convex,
    increasing,
    inner,
    minorant,
    points,
    semidefinite,
    subgradient,
)
from rsvm_sym.kernel.terms import (
    REAL,
    FunctionType,
    IndexType,
    Size,
    Term,
    all_of,
    array,
    eq,
    exists,
    forall,
    function,
    implies,
    make,
    require,
    substitute,
    total,
    variable,
)

Sizes: TypeAlias = Sequence[Size]
_BOOK = "Rockafellar, Convex Analysis"
bound = variable("p")


def _indices(name: str, shape: Sizes) -> list[Term]:
    return points(name, [IndexType(size) for size in shape])


def _function(name: str, *arguments: Term) -> Term:
    """An unknown function of these arguments."""
    return variable(name, FunctionType(tuple(argument.type for argument in arguments), REAL))


@cited(f"{_BOOK}, Theorem 28.2")
def lagrange_multipliers(blocks: Sequence[Sizes], *families: tuple[str, Sizes]) -> Term:
    """Let a convex problem have a feasible point that strictly meets each inequality that is not
    affine. Then each lower bound on its objective is one on its Lagrangian, at some multipliers."""
    xs, zs = (points(name, [array(*shape) for shape in blocks]) for name in "xz")
    f, premises, feasible, signs, prices = _function("f", *xs), [], [], [], []
    lagrangian = f(*xs)
    for number, (kind, shape) in enumerate(families):
        require(kind in ("convex", "affine", "equation"), "a constraint is of no known kind")
        at, price = _indices("i", shape), variable(f"λ{number}", array(*shape))
        g = _function(f"g{number}", *at, *xs)
        bends = (convex if kind == "convex" else affine)(function(xs, g(*at, *xs)))
        here, there = (
            eq(v, 0) if kind == "equation" else v <= 0 for v in (g(*at, *xs), g(*at, *zs))
        )
        premises += [forall(at, bends), forall(at, g(*at, *zs) < 0 if kind == "convex" else there)]
        feasible.append(forall(at, here))
        signs += [] if kind == "equation" else [forall(at, price(*at) >= 0)]
        prices.append(price)
        lagrangian += total(at, price(*at) * g(*at, *xs))
    is_a_bound = forall(xs, implies(make("and", *feasible), bound <= f(*xs)))
    priced = exists(prices, make("and", *signs) & forall(xs, bound <= lagrangian))
    return implies(all_of([convex(f), *premises, is_a_bound]), priced)


class _Composite(NamedTuple):
    """f(x) + Σ_i c_i·h_i(a_i(x)), where each a_i is affine, or is convex and h_i never falls."""

    xs: list[Term]
    at: list[Term]
    slopes: Term
    premise: Term
    rest: Term
    weight: Term
    outer: Term
    argument: Term
    slope: Term

    def with_terms(self, term: Any) -> Term:
        return self.rest + total(self.at, self.weight * term)


def _composite(blocks: Sequence[Sizes], shape: Sizes, entries: Sizes, kind: str) -> _Composite:
    require(
        kind == "affine" or (kind == "convex" and not entries), "an argument is of no known kind"
    )
    xs, at, ks = (
        points("x", [array(*b) for b in blocks]),
        _indices("i", shape),
        _indices("k", entries),
    )
    v, slopes = variable("v", array(*entries)), variable("g", array(*shape, *entries))
    f, weight = _function("f", *xs), variable("c", array(*shape))(*at)
    outer, entry = (
        function([v], _function("h", *at, v)(*at, v)),
        _function("a", *at, *ks, *xs)(*at, *ks, *xs),
    )
    moving = function(xs, entry)
    bends = forall(ks, affine(moving)) if kind == "affine" else convex(moving) & increasing(outer)
    premise = convex(f) & forall(at, make("and", weight >= 0, convex(outer), bends))
    argument, slope = function(ks, entry), function(ks, slopes(*at, *ks))
    return _Composite(xs, at, slopes, premise, f(*xs), weight, outer, argument, slope)


@cited(f"{_BOOK}, Theorems 16.3, 16.4 and 28.2")
def fenchel_duality(blocks: Sequence[Sizes], shape: Sizes, entries: Sizes, kind: str) -> Term:
    """A lower bound on a convex f(x) + Σ c_i h_i(a_i(x)) still holds when each h_i is replaced by
    some affine function below it."""
    whole, offsets = _composite(blocks, shape, entries, kind), variable("r", array(*shape))
    offset = offsets(*whole.at)
    before = forall(whole.xs, bound <= whole.with_terms(whole.outer(whole.argument)))
    after = forall(whole.xs, bound <= whole.with_terms(inner(whole.slope, whole.argument) - offset))
    below = forall(whole.at, minorant(whole.outer, whole.slope, offset))
    return implies(whole.premise & before, exists([whole.slopes, offsets], below & after))


@cited(f"{_BOOK}, Theorems 23.8, 23.9 and 28.2")
def subgradient_rule(blocks: Sequence[Sizes], shape: Sizes, entries: Sizes, kind: str) -> Term:
    """A minimiser z of a convex f(x) + Σ c_i h_i(a_i(x)) is still one when each h_i is replaced by
    some tangent at a_i(z)."""
    whole = _composite(blocks, shape, entries, kind)
    zs = points("z", [x.type for x in whole.xs])

    def is_least(value: Term) -> Term:
        return forall(whole.xs, function(whole.xs, value)(*zs) <= value)

    before = is_least(whole.with_terms(whole.outer(whole.argument)))
    after = is_least(whole.with_terms(inner(whole.slope, whole.argument)))
    there = substitute(whole.argument, dict(zip(whole.xs, zs, strict=True)))
    touching = forall(whole.at, subgradient(whole.outer, there, whole.slope))
    return implies(whole.premise & before, exists([whole.slopes], touching & after))


@cited(f"{_BOOK}, Theorem 23.4")
def subgradients_exist(shape: Sizes, entries: Sizes) -> Term:
    """A finite convex function has a subgradient at every point."""
    at, ks, v = _indices("i", shape), _indices("k", entries), variable("v", array(*entries))
    slopes, where = (variable(name, array(*shape, *entries)) for name in "ga")
    outer = function([v], _function("h", *at, v)(*at, v))
    touching = subgradient(outer, function(ks, where(*at, *ks)), function(ks, slopes(*at, *ks)))
    return implies(forall(at, convex(outer)), exists([slopes], forall(at, touching)))


@cited("Boyd and Vandenberghe, Convex Optimization, Example 2.24")
def semidefinite_cone_is_self_dual(n: Size) -> Term:
    """⟨A, B⟩ ≥ 0 for two positive semidefinite matrices."""
    A, B = (variable(name, array(n, n)) for name in "AB")
    return implies(semidefinite(A) & semidefinite(B), inner(A, B) >= 0)
