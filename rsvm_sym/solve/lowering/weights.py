"""The numbers in a form: weights, where they matter, and the positions that they multiply."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, ClassVar, TypeAlias

import numpy as np

from rsvm_sym.calculus.disciplined.forms import Function, Summand, Unknown, WeightedOperand
from rsvm_sym.calculus.disciplined.problems import Family
from rsvm_sym.calculus.disciplined.squares import Factor, Pivots
from rsvm_sym.errors import CertificateError, DataError
from rsvm_sym.language.conditions import TRUE, Condition
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Index
from rsvm_sym.numbers.arithmetic import YES
from rsvm_sym.numbers.evaluation import EXACT, Evaluator, arranged
from rsvm_sym.numbers.instance import Instance

Axes: TypeAlias = tuple[Index, ...]
# The values of some indices at which a form is used. None stands for all of them.
Needed: TypeAlias = "np.ndarray | None"


class Weights(Evaluator):
    """An evaluator that also factors semidefinite matrices."""

    dtype: type = float

    def _factor(self, node: Factor | Pivots) -> np.ndarray:
        (matrix,) = node.args
        lower, pivots = _factored(self.value(matrix), matrix)
        self._known[Factor.make((matrix,))], self._known[Pivots.make((matrix,))] = lower, pivots
        return self._known[node]

    rules: ClassVar = Evaluator.rules | {Factor: _factor, Pivots: _factor}

    def weight(self, node: Expression, axes: Axes) -> np.ndarray:
        return self.over(node, axes)

    def lengths(self, axes: Axes) -> tuple[int, ...]:
        return self.instance.shape([index.size for index in axes])

    def of_term(self, term: Summand, axes: Axes, needed: Needed) -> np.ndarray:
        """The weight over `axes` and then the summed indices. It is 0 where it is not needed."""
        return self._masked(term.weight, axes + term.summed, needed)

    def needed_of_core(
        self, term: Summand, axes: Axes, needed: Needed, weight: np.ndarray
    ) -> Needed:
        """Where the term's function must be built, over the function's own indices."""
        assert isinstance(term.core, Function)
        every, own = axes + term.summed, term.core.indices
        used = self._used(weight, term.guard, term.core.is_restricted, every, needed)
        if used is None:
            return None
        used = np.asarray(used.any(axis=tuple(k for k, i in enumerate(every) if i not in own)))
        return None if used.all() else arranged(used, tuple(i for i in every if i in own), own)

    def of_piece(
        self, piece: WeightedOperand, axes: Axes, needed: Needed
    ) -> tuple[np.ndarray, Needed]:
        """The weights over `axes` and then the inner indices, and where the operand is needed."""
        every = axes + piece.inner
        weight = self._masked(piece.weight, every, needed)
        return weight, self._used(weight, piece.guard, piece.operand.is_restricted, every, needed)

    def rows(self, array: np.ndarray, axes: Axes, inner: Axes, needed: Needed) -> np.ndarray:
        """A matrix with a row for each needed value of `axes`, and a column for each of `inner`."""
        outer = self.lengths(axes)
        shape = outer + self.lengths(inner)
        full = array if array.shape == shape else np.broadcast_to(array, shape)
        matrix = full.reshape(math.prod(outer), -1)
        return matrix if needed is None else matrix[needed.ravel()]

    def groups(self, function: Function, needed: Needed) -> list[tuple[tuple[Any, ...], Any]]:
        """Each distinct value of the parameters, and which of the needed entries have it."""
        arrays = [self.over(parameter, function.indices) for parameter in function.parameters]
        if all(array.size == 1 for array in arrays):
            return [(tuple([array.item() for array in arrays]), slice(None))]
        columns = [self.rows(a, function.indices, (), needed).ravel().tolist() for a in arrays]
        members: dict[tuple[Any, ...], list[int]] = {}
        for position, values in enumerate(zip(*columns, strict=True)):
            members.setdefault(values, []).append(position)
        return list(members.items())

    def places(self, core: Unknown | Function, axes: Axes) -> np.ndarray:
        """The place of each entry in the flattened variable or function, arranged over `axes`."""
        subscripts: Sequence[Expression]
        if isinstance(core, Unknown):
            subscripts, shape = core.positions, self.instance.shape(core.symbol.shape)
        else:
            subscripts, shape = core.indices, self.lengths(core.indices)
        flat = np.zeros([1] * len(axes), dtype=int)
        for subscript, length in zip(subscripts, shape, strict=True):
            flat = flat * length + np.clip(self.positions(subscript, axes), 0, length - 1)
        return flat

    def is_void(self, term: Summand, axes: Axes) -> bool:
        """Whether the term is a sum over nothing, or is of a variable with no entries."""
        shape = term.core.symbol.shape if isinstance(term.core, Unknown) else ()
        return 0 in self.lengths(axes + term.summed) or 0 in self.instance.shape(shape)

    def is_of_nothing(self, function: Function) -> bool:
        """Whether it is a norm of no entries, which is 0. Nothing else is defined of none."""
        if any(0 not in self.lengths(piece.inner) for piece in function.pieces):
            return False
        if function.kind != "root" and getattr(function.atom, "sign", None) != "definite":
            require_some_weight(np.zeros((1, 0)), function)
        return True

    def members(self, family: Family) -> np.ndarray | None:
        """Which constraints of the family are imposed, over its axes. None stands for all."""
        if family.where == TRUE:
            return None
        return np.broadcast_to(
            self.over(family.where, family.axes) == YES, self.lengths(family.axes)
        )

    def shape_of_operand(self, function: Function) -> tuple[int, ...]:
        """That of the number, vector or matrix which an atom takes."""
        inner = function.pieces[0].inner
        return (
            (len(function.pieces),)
            if function.atom and function.atom.rank and not inner
            else self.lengths(inner)
        )

    def _masked(self, weight: Expression, axes: Axes, needed: Needed) -> np.ndarray:
        array = self.weight(weight, axes)
        return array if needed is None else np.where(_widened(needed, axes), array, 0)

    def _used(
        self, weight: np.ndarray, guard: Condition, restricted: bool, axes: Axes, needed: Needed
    ) -> Needed:
        # A function with weight 0 is left out, unless its domain still constrains the variables.
        if not restricted:
            if np.count_nonzero(weight) == weight.size:
                return None
            return np.broadcast_to(weight != 0, self.lengths(axes))
        used = self.over(guard, axes) == YES
        used = used if needed is None else used & _widened(needed, axes)
        return None if used.all() else np.broadcast_to(used, self.lengths(axes))


class ExactWeights(Weights):
    dtype = object

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance, EXACT)


def require_some_weight(weights: np.ndarray, function: Function) -> None:
    """Refuse a logarithm or a maximum over nothing."""
    if not (weights != 0).any(axis=1).all():
        raise DataError(
            f"{function.source} is undefined for these data, since it has no term with a weight "
            "above 0. Change the data."
        )


def _widened(needed: np.ndarray, axes: Axes) -> np.ndarray:
    return needed.reshape(needed.shape + (1,) * (len(axes) - needed.ndim))


def _factored(matrices: np.ndarray, source: Expression) -> tuple[np.ndarray, np.ndarray]:
    """L and d ≥ 0 with K = L·diag(d)·Lᵀ, for each matrix K in the last two axes."""
    if matrices.dtype != object:
        values, vectors = np.linalg.eigh((matrices + matrices.swapaxes(-1, -2)) / 2)
        noise = values[..., -1:] * values.shape[-1] * np.finfo(float).eps
        return vectors, np.where(values > noise, values, 0.0)
    lower = np.zeros(matrices.shape, dtype=object)
    pivots = np.zeros(matrices.shape[:-1], dtype=object)
    for position in np.ndindex(matrices.shape[:-2]):
        rest = (matrices[position] + matrices[position].T) / Fraction(2)
        for k in range(len(rest)):
            if rest[k, k] > 0:
                lower[position][:, k], pivots[position][k] = rest[k] / rest[k, k], rest[k, k]
                rest = rest - np.outer(rest[k], lower[position][:, k])
        if np.count_nonzero(rest):
            raise CertificateError(
                f"{source} is semidefinite only up to rounding, so no exact bound holds. "
                "Compute it in Fractions. Adding a little to its diagonal certifies a nearby "
                "problem, not this one."
            )
    return lower, pivots
