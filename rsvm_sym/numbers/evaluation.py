"""The values of expressions and conditions, for all values of their free indices at once."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, reduce
from string import ascii_letters
from typing import Any, ClassVar

import numpy as np

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.errors import DataError, ModelError
from rsvm_sym.language.abstract import Abstract, AbstractGradient, concretised
from rsvm_sym.language.annotations import Named, OfKnownSign, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times
from rsvm_sym.language.atoms import Application, Apply, ApplyToArray
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    Truth,
    all_of,
    forall,
)
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import COMPARISONS, ONE, Constant, Expression, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose, fresh_indices
from rsvm_sym.language.linear import Dot, DualExponent, Reduction, Sum
from rsvm_sym.language.matrices import (
    Block,
    Diagonal,
    DiagonalOf,
    Inner,
    Inverse,
    Invertible,
    Ones,
    Spectrum,
    Trace,
    eigenvalues,
    singular_values,
)
from rsvm_sym.language.node import Node, distinct, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver, Sign
from rsvm_sym.language.program import Optimal
from rsvm_sym.language.sizes import Dim, linear_form, may_be_empty
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.uncertainty import Uncertain, WorstCase
from rsvm_sym.numbers.arithmetic import YES, Arithmetic, ExactArithmetic
from rsvm_sym.numbers.instance import Instance

FLOATS, EXACT = Arithmetic(), ExactArithmetic()


def evaluate(node: Node, instance: Instance) -> np.ndarray:
    """An array with an axis for each of `node.free_indices`, then the node's own axes.

    It is NaN where an expression is undefined. A condition gives booleans, false where undefined.
    """
    return Evaluator(instance, EXACT if instance.is_exact else FLOATS).evaluate(node)


def arranged(array: np.ndarray, present: tuple[Index, ...], wanted: tuple[Index, ...]) -> Any:
    """A view whose leading axes, now for `present`, are for `wanted`: of length 1 where new."""
    return array if present == wanted else _arrangement(present, wanted, array.ndim)(array)


@lru_cache(maxsize=20_000)
def _arrangement(
    present: tuple[Index, ...], wanted: tuple[Index, ...], ndim: int, batch: int = 0, more: int = 0
) -> Callable[[Any], Any]:
    moved = [batch + present.index(index) for index in wanted if index in present]
    order = (*range(batch), *moved, *range(batch + len(present), ndim))
    axes = [slice(None) if index in present else None for index in wanted]
    key = (*[slice(None)] * batch, *axes, ..., *[None] * more)
    return lambda array: array.transpose(order)[key]


@lru_cache(maxsize=20_000)
def _subscripts(*axes: tuple[Hashable, ...]) -> str:
    """For einsum, from the names of each operand's axes and then of the result's."""
    letters = dict(zip(distinct(name for own in axes for name in own), ascii_letters, strict=False))
    *operands, kept = ("..." + "".join(letters[name] for name in own) for own in axes)
    return f"{','.join(operands)}->{kept}"


@lru_cache(maxsize=4096)
def _atom_domain(node: Application) -> tuple[Condition, tuple[Index, ...]]:
    """Where the atom is defined, and the indices of that: the node's, then one for each axis."""
    positions = fresh_indices(node.shape, node)
    inside = all_of(*node.atom.declared("domain")(node.operand[positions], *node.parameters))
    indices = (*node.free_indices, *positions)
    return forall(inside, *(i for i in inside.free_indices if i not in indices)), indices


class Evaluator:
    """Evaluates nodes on one instance in one `Arithmetic`, and each distinct node only once.

    A value has the arithmetic's batch axes, an axis for each free index, then the node's own axes.
    """

    def __init__(self, instance: Instance, arithmetic: Arithmetic = FLOATS) -> None:
        self.instance = instance
        self.arithmetic, self._batch = arithmetic, arithmetic.batch_axes
        self._known: dict[Node, Any] = {}

    def evaluate(self, node: Node) -> np.ndarray:
        """As the function `evaluate`."""
        with np.errstate(all="ignore"):
            array = self.value(node)
        return np.asarray(array == YES) if isinstance(node, Condition) else array

    def value(self, node: Node) -> Any:
        """The node's array, not to be written to. A condition gives NO, MAYBE or YES."""
        array = self._known.get(node)
        if array is None:
            array = self._known[node] = self.arithmetic.array(self.compute(node))
        return array

    def compute(self, node: Node) -> Any:
        """The value from the children's, by the rule for exactly this class."""
        rule = self.rules.get(type(node))
        if rule is None:
            raise unknown(node, "evaluation")
        return rule(self, node)

    def over(self, node: Node, indices: tuple[Index, ...], rank: int = 0) -> Any:
        """The value, ready to broadcast over these indices and `rank` further axes."""
        array = self.value(node)
        more = rank and rank - len(getattr(node, "shape", ()))
        if not more and node.free_indices == indices:
            return array
        move = _arrangement(node.free_indices, indices, array.ndim, self._batch, more)
        return self.arithmetic.moved(move, array)

    def parameter(self, node: Node, indices: tuple[Index, ...], rank: int = 0) -> Any:
        """As `over`, for an exponent or a parameter of an atom."""
        return self.over(node, indices, rank)

    def _operands(self, node: Any) -> list[Any]:
        indices, rank = node.free_indices, len(getattr(node, "shape", ()))
        return [self.over(child, indices, rank) for child in node.args]

    def _spread(self, array: Any, indices: Sequence[Index], sizes: Sequence[Any]) -> Any:
        lengths = self.instance.shape([*(index.size for index in indices), *sizes])
        shape = array.shape[: self._batch] + lengths
        if array.shape == shape:
            return array
        key = (..., *[None] * (len(shape) - array.ndim))
        return self.arithmetic.moved(lambda a: np.broadcast_to(a[key], shape), array)

    def _as(self, node: Any, equivalent: Node) -> Any:
        indices = node.free_indices
        return self._spread(self.over(equivalent, indices), indices, getattr(node, "shape", ()))

    def _only_where(self, array: Any, condition: Condition, *axes: Any) -> Any:
        undefined = self.arithmetic.constant(math.nan)
        return self.arithmetic.choose(self.over(condition, *axes), array, undefined)

    def _symbol(self, node: Symbol) -> Any:
        given = self.instance.values.get(node)
        if given is None:
            raise DataError(f"no value is given for {node.name}. Give one, as {node.name}=….")
        array, indices = self.arithmetic.load(given), node.free_indices
        if not indices:
            return array
        key = (*[slice(None)] * self._batch, *[None] * len(indices))
        return self._spread(self.arithmetic.moved(lambda a: a[key], array), indices, node.shape)

    def _entry(self, node: Entry) -> Any:
        array, outer = self.value(node.base), node.base.free_indices
        axis = self._batch + len(outer)
        if isinstance(node.index, Constant):
            if node.index.value >= array.shape[axis]:
                return self._spread(self.arithmetic.constant(math.nan), outer, node.shape)
            key = (*[slice(None)] * axis, int(node.index.value), ...)
            return self.arithmetic.moved(lambda a: a[key], array)
        if node.index not in outer:
            return array
        k = self._batch + outer.index(node.index)
        return self.arithmetic.moved(lambda a: np.moveaxis(a.diagonal(0, k, axis), -1, k), array)

    def positions(self, position: Expression, indices: tuple[Index, ...]) -> np.ndarray:
        """A subscript as plain integers with no batch axes, ready to broadcast over the indices."""
        total = np.zeros([1] * len(indices), dtype=int)
        for leaf, count in (linear_form(position) or {}).items():
            if isinstance(leaf, Index):
                found = arranged(np.arange(self.instance.size(leaf.size)), (leaf,), indices)
            elif isinstance(leaf, Dim | Constant):
                found = 1 if leaf == ONE else self.instance.sizes[leaf]
            else:
                found = self.arithmetic.integers(self.parameter(leaf, indices))
            total = total + count * found
        return total

    def _lookup(self, node: Lookup) -> Any:
        indices, moved = node.free_indices, self.arithmetic.moved
        array, axis = self.over(node.base, indices), self._batch + len(indices)
        outside = self.arithmetic.constant(0 if node.is_padded else math.nan)
        if not (length := array.shape[axis]):
            return self._spread(outside, indices, node.shape)
        key = (*[None] * self._batch, ..., *[None] * (1 + len(node.shape)))
        places = self.positions(node.position, indices)[key]
        nearest = np.clip(places, 0, length - 1)
        found = moved(lambda a: np.take_along_axis(a, nearest, axis).squeeze(axis), array)
        if not (is_inside := (places == nearest).squeeze(axis)).all():
            found = moved(lambda a, other: np.where(is_inside, a, other), found, outside)
        return self._spread(found, indices, node.shape)

    def _stack(self, node: Stack) -> Any:
        array = self.over(node.body, (*node.free_indices, node.bound_index))
        return self._spread(array, node.free_indices, node.shape)

    def _vector(self, node: Vector) -> Any:
        entries, axis = [self.over(e, node.free_indices) for e in node.args], -len(node.shape)
        return self.arithmetic.moved(lambda *a: np.stack(np.broadcast_arrays(*a), axis), *entries)

    def _power(self, node: Power) -> Any:
        exponent = self.parameter(node.exponent, node.free_indices, len(node.shape))
        return self.arithmetic.power(self.over(node.base, node.free_indices), exponent)

    def _dot(self, node: Dot) -> Any:
        left, right = node.args
        rows: Any = ("row",) * (len(left.shape) - 1)
        columns: Any = ("column",) * (len(right.shape) - 1)
        axes = (*left.free_indices, *rows, "k"), (*right.free_indices, "k", *columns)
        subscripts = _subscripts(*axes, (*node.free_indices, *rows, *columns))
        return self.arithmetic.contract(subscripts, [self.value(left), self.value(right)])

    def _terms(self, node: Reduction) -> tuple[Any, int, Any]:
        """The terms, the axis along which they lie, and the truth of the guard if there is one."""
        indices, rank = (*node.free_indices, node.bound_index), len(node.shape)
        members = None if node.where == TRUE else self.over(node.where, indices, rank)
        return self._spread(self.over(node.body, indices), indices, node.shape), -1 - rank, members

    def _sum(self, node: Sum) -> Any:
        is_product = isinstance(node.body, Times) or node.bound_index not in node.body.free_indices
        if is_product and self.arithmetic.contracts_sums:
            return self._contracted(node)
        terms, axis, members = self._terms(node)
        if members is not None:
            terms = self.arithmetic.choose(members, terms, self.arithmetic.constant(0))
        return self.arithmetic.total(terms, axis)

    def _contracted(self, node: Sum) -> Any:
        """The sum from the factors of its terms, since their product may be far larger."""
        index, guard, arithmetic = node.bound_index, node.where, self.arithmetic
        arrays, axes, zero = [], [], arithmetic.constant(0)
        is_split = isinstance(node.body, Times) and len(node.body.args) < 30  # einsum takes 31
        for factor in node.body.args if is_split else (node.body,):
            array, own = self.value(factor), factor.free_indices
            if guard != TRUE and (index in own or domain(factor)):
                # A term that is left out may be undefined, and 0·NaN is NaN.
                own = distinct((*own, *guard.free_indices))
                members = self.over(guard, own, len(factor.shape))
                array = arithmetic.choose(members, self.over(factor, own), zero)
            arrays.append(array)
            axes.append((*own, *range(len(factor.shape))))
        if index not in node.body.free_indices:
            own = distinct((*guard.free_indices, index))
            members = self._spread(self.over(guard, own), own, ())
            arrays.append(arithmetic.choose(members, arithmetic.constant(1), zero))
            axes.append(own)
        kept = (*node.free_indices, *range(len(node.shape)))
        return arithmetic.contract(_subscripts(*axes, kept), arrays)

    def _application(self, node: Application) -> Any:
        atom, axes = node.atom, (node.free_indices, len(node.shape))
        if atom.of_spectrum is not None:
            array = self._as(node, atom.of_spectrum(node.operand))
        elif self.arithmetic.unfolds(atom) and (unfolded := node.unfolded()) is not None:
            array = self._as(node, unfolded)
        else:
            operand = self.over(node.operand, *axes)
            parameters = [self.parameter(parameter, *axes) for parameter in node.parameters]
            array = self.arithmetic.apply(atom, operand, *parameters)
        if atom.domain is not None and self.arithmetic.marks_undefined:
            array = self._only_where(array, *_atom_domain(node))
        return self._spread(array, node.free_indices, node.shape)

    def _provided(self, node: Provided) -> Any:
        array = self._as(node, node.body)
        for condition in node.conditions if self.arithmetic.marks_undefined else ():
            array = self._only_where(array, condition, node.free_indices, len(node.shape))
        return array

    def _abstract(self, node: Abstract | AbstractGradient) -> Any:
        return self._as(node, concretised(node))

    def _relation(self, node: Relation) -> Any:
        if node.is_loewner:
            least = eigenvalues(node.gap)[0]
            return self._as(node, least > 0 if node.is_strict else least >= 0)
        rank, is_negated = len(node.operand_shape), node.operator == "!="
        relation, arithmetic = "==" if is_negated else node.operator, self.arithmetic
        if relation not in COMPARISONS:
            raise unknown(relation, "evaluation")
        left, right = (self.over(side, node.free_indices, rank) for side in node.args)
        truth = arithmetic.compare(relation, left, right)
        for _ in range(rank):
            truth = arithmetic.every(truth)
        return arithmetic.negation(truth) if is_negated else truth

    def _for_all(self, node: ForAll) -> Any:
        indices = (*node.free_indices, node.bound_index)
        cases = self.over(node.args[0], indices)
        if may_be_empty(node.bound_index.size):
            cases = self._spread(cases, indices, ())
        return self.arithmetic.every(cases)

    def _worst_case(self, node: WorstCase) -> Any:
        from rsvm_sym.derive.counterpart import without_worst_cases

        return self._as(node, without_worst_cases(node))

    def _subgradient(self, node: Subgradient) -> Any:
        from rsvm_sym.calculus.subgradient import explicit

        condition = explicit(node)
        if condition is None:
            raise ModelError(f"{node} has no formula to evaluate. Check it as a claim instead.")
        return self._as(node, condition)

    # A subclass adds the rules for nodes of its own.
    rules: ClassVar[dict[type, Callable[[Any, Any], Any]]] = {
        Constant: lambda e, node: e.arithmetic.constant(node.value),
        Dim: lambda e, node: e.arithmetic.constant(e.instance.sizes[node]),
        Index: lambda e, node: e.arithmetic.load(np.arange(e.instance.size(node.size))),
        **dict.fromkeys((Symbol, Uncertain, Optimal), _symbol),
        Entry: _entry,
        Lookup: _lookup,
        **dict.fromkeys(
            (Inner, Trace, Diagonal, DiagonalOf, Ones, Block, Sign),
            lambda e, node: e._as(node, node.body),
        ),
        Inverse: lambda e, node: e.arithmetic.inverse(e.value(node.args[0])),
        Spectrum: lambda e, node: e.arithmetic.spectrum(e.value(node.args[0]), node.is_singular),
        Invertible: lambda e, node: e.value(singular_values(node.args[0])[0] > 0),
        Stack: _stack,
        Vector: _vector,
        Transpose: lambda e, node: e.arithmetic.moved(np.matrix_transpose, e.value(node.args[0])),
        Plus: lambda e, node: reduce(e.arithmetic.add, e._operands(node)),
        Times: lambda e, node: reduce(e.arithmetic.multiply, e._operands(node)),
        Power: _power,
        Abs: lambda e, node: e.arithmetic.absolute(e.value(node.args[0])),
        Maximum: lambda e, node: e.arithmetic.maximum(*e._operands(node)),
        Dot: _dot,
        Sum: _sum,
        MaxOver: lambda e, node: e.arithmetic.largest(*e._terms(node)),
        DualExponent: lambda e, node: e.arithmetic.dual_exponent(e.value(node.args[0])),
        Cases: lambda e, node: e.arithmetic.choose(*e._operands(node)),
        **dict.fromkeys((Apply, ApplyToArray, Norm), _application),
        Named: lambda e, node: e.value(node.body),
        **dict.fromkeys((Provided, OfKnownSign), _provided),
        **dict.fromkeys((Abstract, AbstractGradient), _abstract),
        WorstCase: _worst_case,
        Truth: lambda e, node: e.arithmetic.truth(node.value),
        Relation: _relation,
        And: lambda e, node: e.arithmetic.all_of(*e._operands(node)),
        Or: lambda e, node: e.arithmetic.any_of(*e._operands(node)),
        Not: lambda e, node: e.arithmetic.negation(e.value(node.args[0])),
        ForAll: _for_all,
        Subgradient: _subgradient,
    }
