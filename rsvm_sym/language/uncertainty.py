"""Uncertainty sets, uncertain symbols and worst cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.abstract import Abstract
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.binders import Binder
from rsvm_sym.language.declaring import data
from rsvm_sym.language.expression import (
    Constant,
    Expression,
    ExpressionLike,
    Shape,
    Size,
    Vector,
    common_shape,
    describe_shape,
    finite,
    scalar,
)
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.linear import checked_order, dot, sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.sizes import checked_shape, may_be_empty
from rsvm_sym.language.symbols import Declaration, Symbol, checked_name, dims, fresh_index


class UncertaintySet(Node):
    """A closed convex set that is not empty. Sets add with `+` and intersect with `&`."""

    @property
    def point_shape(self) -> Shape:
        """The shape of its points, or () if it fits any."""
        return ()

    def __add__(self, other: Any) -> UncertaintySet:
        return SetSum.make(_of_one_size(self, other))

    def __and__(self, other: Any) -> UncertaintySet:
        return Intersection.make(_of_one_size(self, other))


class NormBall(UncertaintySet):
    """{δ : ‖δ‖_q ≤ radius}, with `args` = (q, radius)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return ball(*args)


class Box(UncertaintySet):
    """{δ : lower ≤ δ ≤ upper}, with `args` = (lower, upper)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return box(*args)

    @property
    def point_shape(self) -> Shape:
        return self.args[0].shape or self.args[1].shape


class Ellipsoid(UncertaintySet):
    """{P·u : ‖u‖₂ ≤ radius}, with `args` = (P, radius)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return ellipsoid(*args)

    @property
    def point_shape(self) -> Shape:
        return self.args[0].shape[:1]


class Polyhedron(UncertaintySet):
    """{δ : A·δ ≤ b}, with `args` = (A, b)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return polyhedron(*args)

    @property
    def point_shape(self) -> Shape:
        return self.args[0].shape[1:]


class Budget(UncertaintySet):
    """{deviation ∘ z : ‖z‖_∞ ≤ 1, ‖z‖₁ ≤ total}, with `args` = (total, deviation)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return budget(*args)

    @property
    def point_shape(self) -> Shape:
        return self.args[1].shape


class ConvexSet(UncertaintySet):
    """Any compact convex set that contains 0. Tests take the hull of 0 and the rows of `args[0]`.

    With one more axis there, it is a family of sets, which an index picks from.
    """

    @property
    def name(self) -> str:
        return self.attributes[0]

    @property
    def point_shape(self) -> Shape:
        return self.args[0].shape[-1:]

    def __getitem__(self, index: Any) -> UncertaintySet:
        if len(self.args[0].shape) == 2:
            raise ShapeError(
                f"{self.name} is one set, so it takes no index. For a set for each of m samples, "
                f"use rs.convex_set({self.name!r}, m, n)."
            )
        return self.make((self.args[0][index],), self.attributes)


class _Combination(UncertaintySet):
    @property
    def point_shape(self) -> Shape:
        return self.args[0].point_shape or self.args[1].point_shape


class SetSum(_Combination):
    """{a + b : a in args[0], b in args[1]}."""


class Intersection(_Combination):
    """The points that lie in both `args[0]` and `args[1]`."""


class EachRow(Binder, UncertaintySet):
    """The matrices whose row at `bound_index` lies in `args[0]`."""


class SharedBudget(UncertaintySet):
    """The matrices with Σ_i ‖row i‖_q ≤ total, with `args` = (q, total)."""

    def rebuild(self, args: Sequence[Any]) -> UncertaintySet:
        return shared_budget(*args)


class Uncertain(Symbol):
    """A symbol that can be any point of the set `args[0]`."""


class WorstCase(Expression):
    """The largest value of each entry of `args[0]` over the uncertain symbol `args[1]`.

    Until it `is_settled`, a problem in which it is stated may turn it into the smallest.
    """

    @property
    def is_settled(self) -> bool:
        return self.attributes[0]

    def _finish(self) -> None:
        self.shape = self.args[0].shape


def checked_set(value: Any) -> UncertaintySet:
    """`value`, which must be one uncertainty set."""
    if not isinstance(value, UncertaintySet):
        raise ModelError(f"{value} is not an uncertainty set. Make one, as in rs.ball(2, radius).")
    if isinstance(value, ConvexSet) and len(value.args[0].shape) > 2:
        raise ShapeError(f"{value.name} is a family of sets. Pick one, as in {value.name}[i].")
    return value


def _of_one_size(first: Any, second: Any) -> tuple[UncertaintySet, UncertaintySet]:
    pair = checked_set(first), checked_set(second)
    if any(isinstance(region, SharedBudget) for region in pair):
        raise ModelError(
            "a shared budget cannot be added to or intersected with another set. For a sum, "
            "declare two uncertain symbols and add them."
        )
    if len({region.point_shape for region in pair} - {()}) > 1:
        raise ShapeError(f"the points of {first} and {second} differ in size. Match the sizes.")
    return pair


def _parameter(value: ExpressionLike, role: str, ranks: tuple[int, ...]) -> Expression:
    array = finite(value)
    if len(array.shape) not in ranks:
        wanted = " or ".join(("a scalar", "a vector", "a matrix")[rank] for rank in ranks)
        raise ShapeError(
            f"{role} must be {wanted}, but {array} is {describe_shape(array.shape)}. "
            "For a set for each sample, index it."
        )
    if any(symbol.role == "uncertain" for symbol in array.symbols):
        raise ModelError(f"{role} is {array}, which is uncertain. Describe a set by data.")
    return array


def _magnitude(value: ExpressionLike, role: str, ranks: tuple[int, ...] = (0,)) -> Expression:
    array = _parameter(scalar(value, f"a {role}") if ranks == (0,) else value, f"a {role}", ranks)
    for entry in array.args if isinstance(array, Vector) else (array,):
        if isinstance(entry, Constant) and entry.value < 0:
            raise ModelError(f"the {role} {entry} is negative. Use a {role} of at least 0.")
    return array


def ball(q: ExpressionLike, radius: ExpressionLike) -> UncertaintySet:
    """{δ : ‖δ‖_q ≤ radius}. The radius may carry an index, as may what describes any set."""
    return NormBall.make((checked_order(q), _magnitude(radius, "radius")))


def box(lower: ExpressionLike, upper: ExpressionLike) -> UncertaintySet:
    """{δ : lower ≤ δ ≤ upper}. Each bound is a vector, or one scalar for all entries."""
    low, high = (_parameter(side, "a bound of a box", (0, 1)) for side in (lower, upper))
    common_shape((low, high), "make a box of")
    if isinstance(low, Constant) and isinstance(high, Constant) and low.value > high.value:
        raise ModelError(f"the box from {low} to {high} is empty. Give the lower bound first.")
    return Box.make((low, high))


def ellipsoid(shape_matrix: ExpressionLike, radius: ExpressionLike = 1) -> UncertaintySet:
    """{P·u : ‖u‖₂ ≤ radius} for the matrix P, which need not be square or of full rank.

    For {δ : δᵀΣ⁻¹δ ≤ radius²}, pass any P with P·Pᵀ = Σ, such as a Cholesky factor.
    """
    matrix = _parameter(shape_matrix, "the shape matrix of an ellipsoid", (2,))
    return Ellipsoid.make((matrix, _magnitude(radius, "radius")))


def polyhedron(A: ExpressionLike, b: ExpressionLike) -> UncertaintySet:
    """{δ : A·δ ≤ b}. It must not be empty, and a bounded set must result from any `&`."""
    matrix = _parameter(A, "the matrix of a polyhedron", (2,))
    limits = _parameter(b, "the right side of a polyhedron", (0, 1))
    return Polyhedron.make((matrix, broadcast(limits, matrix.shape[:1])))


def budget(total: ExpressionLike, deviation: ExpressionLike = 1) -> UncertaintySet:
    """Bertsimas and Sim's set: δ_k = deviation_k·z_k with each |z_k| ≤ 1 and Σ|z_k| ≤ total."""
    return Budget.make((_magnitude(total, "budget"), _magnitude(deviation, "deviation", (0, 1))))


def shared_budget(q: ExpressionLike, total: ExpressionLike) -> UncertaintySet:
    """For an uncertain matrix: the q-norms of its rows add up to at most `total`."""
    return SharedBudget.make((checked_order(q), _magnitude(total, "budget")))


def convex_set(name: str, *shape: Size) -> ConvexSet:
    """Any compact convex set that holds 0: `convex_set("U", n)` or `convex_set("U", m, n)[i]`."""
    sizes = checked_shape(checked_name(name), shape)
    if len(sizes) not in (1, 2):
        raise ShapeError(f"give the set {name} the size n of its points, or m and n for a family.")
    (corners,) = dims(f"{name}_corners")
    return ConvexSet.make((data(f"{name}_points", *sizes[:-1], corners, sizes[-1]),), (name,))


def uncertain(name: str, *shape: Size, within: UncertaintySet) -> Uncertain:
    """A perturbation that lies in a set. A matrix has each row in the set, or shares a budget."""
    sizes, region = checked_shape(checked_name(name), shape), checked_set(within)
    if len(sizes) > 2 or (isinstance(region, SharedBudget) and len(sizes) != 2):
        raise ShapeError(
            f"{name} is {describe_shape(sizes)}. An uncertain symbol has at most two axes, and "
            "under a shared budget exactly two: a row for each sample."
        )
    if may_be_empty(*sizes):
        raise ShapeError(
            f"{name} is uncertain, so it may not be empty. Name the smallest size, and add to it."
        )
    if region.point_shape not in ((), sizes[-1:]):
        raise ShapeError(
            f"{name} is {describe_shape(sizes)}, but each point of {region} is "
            f"{describe_shape(region.point_shape)}. Give {name} that size as its last."
        )
    if len(sizes) == 2 and not isinstance(region, SharedBudget):
        rows = [index for index in region.free_indices if index.size == sizes[0]]
        region = EachRow.make((region, rows[0] if rows else fresh_index(sizes[0], region)))
    return Uncertain.make((region,), (name, sizes, "uncertain", Declaration()))


def worst_case(expr: ExpressionLike, delta: Uncertain) -> Expression:
    """The worst value of `expr` over `delta`, for the place where it stands.

    It is the largest, except in a problem that gains from a large value there: in a maximised
    objective, or on the left of >=, it is the smallest.
    """
    if not isinstance(delta, Uncertain):
        raise ModelError(f"{delta} is not an uncertain symbol. Pass a whole one from rs.uncertain.")
    return WorstCase.make((finite(expr), delta), (False,))


def support(region: UncertaintySet, direction: ExpressionLike) -> Expression:
    """The support function: the largest direction·δ over the points δ of the set."""
    d, region = finite(direction), checked_set(region)
    if isinstance(region, ConvexSet):
        operand = broadcast(d, region.point_shape)
        return Abstract.make((operand, *region.args), (region.name, "support"))
    if len(d.shape) == 2 and not isinstance(region, SharedBudget):
        raise ShapeError(f"the direction {d} is a matrix. Take the support of one row, as d[i].")
    # Named after its sizes, since one name in a problem has one shape.
    point = uncertain("_".join(["point", *map(str, d.shape)]), *d.shape, within=region)
    product = dot(d, point) if len(d.shape) == 1 else multiply(d, point)
    return WorstCase.make((sum_over(product) if product.shape else product, point), (True,))
