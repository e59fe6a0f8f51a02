"""Sums of products that are squares: Σ_ij a_i a_j ⟨x_i, x_j⟩ = Σ_k (Σ_i a_i x_ik)²."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rsvm_sym.calculus.disciplined.forms import TWO, moves, unique_index
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import Power, Times, multiply, power
from rsvm_sym.language.conditions import TRUE, And, Condition, all_of, eq
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    fresh_indices,
    root_and_positions,
    stack,
    subscripts_of,
)
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Sum, dot, sum_over
from rsvm_sym.language.node import Computed, Node
from rsvm_sym.language.piecewise import absolute, choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import is_psd
from rsvm_sym.language.symbols import Index, Symbol

# The search for a symmetry tries every pairing of this many indices, and no more.
MAX_PAIRED_INDICES = 8


class Factor(Expression, Computed):
    """The L of K = L·diag(d)·Lᵀ, for the semidefinite matrix K = `args[0]`."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape


class Pivots(Expression, Computed):
    """The d ≥ 0 that goes with `Factor`."""

    def _finish(self) -> None:
        self.shape = self.args[0].shape[1:]


class SummedProduct(NamedTuple):
    """The sum of the product of scalar `factors`, over the `summed` that meet all `guards`."""

    factors: tuple[Expression, ...]
    guards: tuple[Condition, ...] = ()
    summed: tuple[Index, ...] = ()

    def replacing(self, position: int, part: "SummedProduct") -> "SummedProduct":
        factors = (*self.factors[:position], *part.factors, *self.factors[position + 1 :])
        return SummedProduct(factors, self.guards + part.guards, self.summed + part.summed)

    def total(self) -> Expression:
        product, guard = multiply(*self.factors), all_of(*self.guards)
        if self.summed:
            return sum_over(product, *self.summed, where=guard)
        return choose(guard, product, 0)


class Square(NamedTuple):
    """`outside` times the square of `base`.

    Each of `kernels` is a summed index i of the base with a semidefinite K, and makes the square
    Σ_ij K_ij base_i base_j.
    """

    outside: SummedProduct
    base: SummedProduct
    kernels: tuple[tuple[Index, Expression], ...]

    def factored(self) -> SummedProduct:
        """The sum of plain squares, by K[i, j] = Σ_l d_l L_il L_jl."""
        (factors, guards, summed), base = self.outside, self.base
        for index, matrix in self.kernels:
            l = unique_index(index.size, "l")
            factors, summed = (*factors, absolute(Pivots.make((matrix,))[l])), (*summed, l)
            base = base._replace(factors=(Factor.make((matrix,))[index, l], *base.factors))
        return SummedProduct((*factors, power(base.total(), 2)), guards, summed)


def opened(factor: Expression) -> SummedProduct | None:
    """A product, a sum or an inner product, over indices that occur nowhere else."""
    root, positions = root_and_positions(factor)
    if isinstance(root, Named):
        return SummedProduct((root.body[positions],))
    if isinstance(root, Lookup) and not isinstance(subscripts_of(root)[0], Symbol):
        k = unique_index(root.base.shape[0])
        return SummedProduct((root.base[k][positions],), (eq(k, root.position),), (k,))
    match factor:
        case Shorthand():
            return SummedProduct((factor.body,))
        case Times():
            return SummedProduct(factor.args)
        case Power() if _semidefinite_entry(factor.base) and factor.exponent == TWO:
            return SummedProduct((factor.base, factor.base))
        case Dot():
            k = unique_index(factor.right.shape[0])
            return SummedProduct((factor.left[k], factor.right[k]), (), (k,))
        case Sum():
            old = factor.bound_index
            new = unique_index(old.size, old.name)
            where = factor.where.subs({old: new})
            guards = where.args if isinstance(where, And) else () if where == TRUE else (where,)
            return SummedProduct((factor.body.subs({old: new}),), guards, (new,))
    return None


def _semidefinite_entry(part: Node) -> tuple[Expression, Expression, Expression] | None:
    """K, i and j, for K[i, j] with a semidefinite K."""
    if isinstance(part, Entry) and isinstance(part.base, Entry) and is_psd(part.base.base):
        return part.base.base, part.base.index, part.index
    return None


def _kernel(part: Node, pairing: Mapping[Index, Index]) -> tuple[Index, Expression] | None:
    """i and K, for a semidefinite K[i, j] that joins i with its partner and with no other."""
    entry = _semidefinite_entry(part)
    if entry is None or {*pairing, *pairing.values()} & set(entry[0].free_indices):
        return None
    return next(((i, entry[0]) for i, j in pairing.items() if {i, j} == set(entry[1:])), None)


def as_square(product: SummedProduct) -> Square | None:
    """The same sum as one of squares, if its two moving factors mirror each other."""
    first, second = (factor for factor in product.factors if moves(factor))
    fixed: list[Any] = [*(f for f in product.factors if not moves(f)), *product.guards]
    candidates = product.summed if len(product.summed) <= MAX_PAIRED_INDICES else ()
    for pairing in _pairings(candidates):
        own, other = set(pairing), set(pairing.values())
        ours, theirs = tuple(pairing), tuple(pairing.values())
        if other & set(first.free_indices) or likeness(first, ours) != likeness(second, theirs):
            continue
        kernels = tuple(kernel for part in fixed if (kernel := _kernel(part, pairing)))
        data = [part for part in fixed if not _kernel(part, pairing)]
        left = [part for part in data if own & set(part.free_indices)]
        right = [part for part in data if other & set(part.free_indices)]
        if any(other & set(part.free_indices) for part in left):
            continue
        if Counter(likeness(p, ours) for p in left) != Counter(likeness(p, theirs) for p in right):
            continue
        common = [part for part in data if not (own | other) & set(part.free_indices)]
        weights, guards = _split(left)
        summed = tuple(index for index in product.summed if index not in own | other)
        base = SummedProduct((*weights, first), guards, tuple(pairing))
        return Square(SummedProduct(*_split(common), summed), base, kernels)
    return None


def through_kernels(array: Expression, kernels: Sequence[Expression]) -> Expression:
    """The array with a matrix applied along each of its axes."""
    if len(kernels) == 1:
        return dot(kernels[0], array)
    indices = fresh_indices(2 * array.shape, array, *kernels)
    rows, columns = indices[: len(kernels)], indices[len(kernels) :]
    entries = (K[i, j] for K, i, j in zip(kernels, rows, columns, strict=True))
    return stack(sum_over(multiply(*entries, array[columns]), *columns), *rows)


def _split(parts: Sequence[Node]) -> tuple[tuple[Expression, ...], tuple[Condition, ...]]:
    expressions = tuple(part for part in parts if isinstance(part, Expression))
    return expressions, tuple(part for part in parts if isinstance(part, Condition))


def _pairings(indices: Sequence[Index]) -> Iterator[dict[Index, Index]]:
    """Each way to map some of the indices, one to one, to others of their size."""
    if not indices:
        yield {}
        return
    head, *rest = indices
    yield from _pairings(rest)
    for partner in (index for index in rest if index.size == head.size):
        for pairing in _pairings([index for index in rest if index != partner]):
            yield {head: partner, **pairing}
            yield {partner: head, **pairing}
