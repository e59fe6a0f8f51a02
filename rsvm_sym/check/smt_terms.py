"""Lowered formulas at fixed sizes, written out entry by entry for z3, with no simplification."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, ClassVar, NoReturn

import numpy as np
import z3

from rsvm_sym.atoms.norm import NORM, Norm
from rsvm_sym.deadline import check_time
from rsvm_sym.language.arithmetic import Power
from rsvm_sym.language.atoms import Application, Atom
from rsvm_sym.language.conditions import Condition, Relation, Subgradient
from rsvm_sym.language.expression import COMPARISONS, bits_of
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.linear import DualExponent
from rsvm_sym.language.matrices import Inverse, Spectrum
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.numbers.arithmetic import YES, Arithmetic
from rsvm_sym.numbers.elementary import Probed
from rsvm_sym.numbers.evaluation import EXACT, Evaluator
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.matrix_functions import mirrored
from rsvm_sym.smt.client import SmtAnswer, ask

# z3's own count of work, so that an answer does not depend on the machine's load. Some of its
# algebra escapes that count, which is what the seconds are for.
_EFFORT, _MOST_SECONDS = 200_000, 2.0
_HIGHEST_DEGREE = 12
# In bits. z3 takes a number as text, and Python writes at most 4,300 digits.
_LONGEST_NUMBER = 14_000


class NotAlgebraic(Exception):
    """A formula has no form in polynomials of low degree."""


def is_algebraic(nodes: Iterable[Node]) -> bool:
    """False if the nodes evidently have no form for z3."""
    parts = (part for node in nodes for part in node.walk() if not isinstance(part, Norm))
    return not any(
        isinstance(part, Application | UniqueOptimum | Spectrum | Inverse) for part in parts
    )


def must_be_numbers(nodes: Iterable[Node]) -> set[Symbol]:
    """Labels, and the symbols in exponents, orders and subscripts, which z3 cannot choose."""
    parts = [part for node in nodes for part in node.walk()]
    leads = (part for part in parts if isinstance(part, Power | Norm | Lookup))
    symbols = (part for part in parts if isinstance(part, Symbol))
    found = {s for s in symbols if s.may_be_infinite or s.declaration.classes}
    return found | {s for part in leads for s in part.args[1].symbols}


def _each(function: Callable[..., Any], *arrays: Any) -> np.ndarray:
    boxed = (np.asarray(array, dtype=object) for array in arrays)
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*boxed), dtype=object)


def _along_last(function: Callable[..., Any], array: np.ndarray) -> np.ndarray:
    rows = np.empty(array.shape[:-1], dtype=object)
    for place in np.ndindex(rows.shape):
        rows[place] = function(*array[place])
    return rows


def _joined(connective: Callable[..., Any], truths: Sequence[Any]) -> np.ndarray:
    return _along_last(connective, np.stack(np.broadcast_arrays(*truths), axis=-1))


def _not_algebraic(*_: Any) -> NoReturn:
    raise NotAlgebraic


def _larger(a: Any, b: Any) -> Any:
    return z3.If(a >= b, a, b)


class _Reals(Arithmetic):
    """z3's reals. A root or a reciprocal is a new unknown, tied down wherever it is defined."""

    marks_undefined = contracts_sums = False

    def __init__(self) -> None:
        self.context = z3.Context()
        self.definitions: list[Any] = []

    def unknown(self) -> Any:
        return z3.FreshReal("r", self.context)

    def _term(self, value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            return self.unknown()
        if z3.is_expr(value):
            return value
        if bits_of(Fraction(value)) > _LONGEST_NUMBER:
            raise NotAlgebraic
        return z3.RealVal(str(Fraction(value)), self.context)

    def constant(self, value: Fraction | float | int) -> np.ndarray:
        return _each(self._term, value)

    def load(self, array: np.ndarray) -> np.ndarray:
        return _each(self._term, array)

    def absolute(self, array: np.ndarray) -> np.ndarray:
        return _each(lambda a: _larger(a, -a), array)

    def total(self, terms: np.ndarray, axis: int) -> np.ndarray:
        return _along_last(
            lambda *row: z3.Sum(row or [self._term(0)]), np.moveaxis(terms, axis, -1)
        )

    def maximum(self, *operands: np.ndarray) -> np.ndarray:
        return reduce(lambda left, right: _each(_larger, left, right), operands)

    def largest(self, terms: np.ndarray, axis: int, members: Any = None) -> np.ndarray:
        rows = list(np.moveaxis(terms, axis, 0))
        if not rows:
            return self.total(terms, axis)
        if members is not None:
            # A term that is left out stands in as one that is not.
            guards = np.moveaxis(np.broadcast_to(members, terms.shape), axis, 0)
            pairs = list(zip(guards, rows, strict=True))
            some = reduce(lambda other, pair: _each(z3.If, *pair, other), pairs[1:], rows[0])
            rows = [_each(z3.If, *pair, some) for pair in pairs]
        return self.maximum(*rows)

    def contract(self, subscripts: str, operands: Sequence[np.ndarray]) -> np.ndarray:
        return self.load(super().contract(subscripts, operands))

    def power(self, base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
        return _each(self._power, base, exponent)

    def apply(self, atom: Atom, operand: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
        if atom is not NORM:
            raise NotAlgebraic
        return _each(self._norm, *parameters, _along_last(lambda *entries: entries, operand))

    def choose(self, truth: Any, then: Any, otherwise: Any) -> np.ndarray:
        return _each(z3.If, truth, then, otherwise)

    def compare(self, relation: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return _each(COMPARISONS[relation], left, right)

    def truth(self, holds: Any) -> np.ndarray:
        return _each(lambda value: z3.BoolVal(bool(value), self.context), holds)

    def negation(self, truth: np.ndarray) -> np.ndarray:
        return _each(z3.Not, truth)

    def all_of(self, *truths: np.ndarray) -> np.ndarray:
        return _joined(z3.And, truths)

    def any_of(self, *truths: np.ndarray) -> np.ndarray:
        return _joined(z3.Or, truths)

    def every(self, truth: np.ndarray) -> np.ndarray:
        return _along_last(lambda *row: z3.And(*row, self.context), truth)

    def _power(self, base: Any, degree: Any) -> Any:
        if not isinstance(degree, Fraction | int):
            raise NotAlgebraic
        if max(abs(degree.numerator), degree.denominator) > _HIGHEST_DEGREE:
            raise NotAlgebraic
        if degree.denominator > 1:
            radicand, base = base, self.unknown()
            raised = self._power(base, degree.denominator) == radicand
            self.definitions += [base >= 0, z3.Implies(radicand >= 0, raised)]
        if degree < 0:
            divisor, base = base, self.unknown()
            self.definitions.append(z3.Implies(divisor != 0, base * divisor == 1))
        return reduce(operator.mul, [base] * abs(degree.numerator) or [self._term(1)])

    def _norm(self, order: Any, entries: Sequence[Any]) -> Any:
        sizes = entries if order == 2 else [_larger(entry, -entry) for entry in entries]
        if not entries:
            return self._term(0)
        if order == math.inf:
            return reduce(_larger, sizes)
        if not order >= 1:
            return self.unknown()
        return self._power(z3.Sum([self._power(size, order) for size in sizes]), 1 / order)


class SmtTerms(Evaluator):
    """Terms and formulas of z3. The symbols that `numbers` leaves out become unknowns.

    An undefined part takes any value, so assert its domain along with a condition.
    """

    arithmetic: _Reals

    def __init__(self, numbers: Instance) -> None:
        super().__init__(Instance(numbers.sizes, dict(numbers.values)), _Reals())
        self._numbers = Evaluator(numbers, EXACT)
        self.unknowns: dict[Symbol, np.ndarray] = {}

    def compute(self, node: Node) -> Any:
        check_time()
        if isinstance(node, Symbol) and node not in self.instance.values:
            empty = np.empty(self.instance.shape(node.shape), dtype=object)
            array = _each(lambda _: self.arithmetic.unknown(), empty)
            self.unknowns[node] = mirrored(array) if node.declaration.is_symmetric else array
            self.instance.values[node] = self.unknowns[node]
        if type(node) is Relation and any(side.may_be_infinite for side in node.args):
            return self.arithmetic.truth(self.parameter(node, node.free_indices) == YES)
        return super().compute(node)

    def parameter(self, node: Node, indices: tuple[Index, ...], rank: int = 0) -> np.ndarray:
        """In exact numbers, since z3 cannot choose an exponent."""
        if not set(node.symbols) <= set(self._numbers.instance.values):
            raise NotAlgebraic
        return self._numbers.over(node, indices, rank)

    rules: ClassVar = Evaluator.rules | {
        Probed: lambda terms, node: terms._as(node, node.sufficient),
        **dict.fromkeys(
            (DualExponent, Subgradient, UniqueOptimum, Spectrum, Inverse), _not_algebraic
        ),
    }

    def model(self, conditions: Sequence[Condition]) -> SmtAnswer:
        """z3's answer on whether all can hold, for all their free indices."""
        formulas = [formula for c in conditions for formula in self.value(c).flat]
        written = z3.SimpleSolver(self.arithmetic.context)
        written.add(*formulas, *self.arithmetic.definitions)
        return ask(written.sexpr(), _EFFORT, _MOST_SECONDS)


def has_a_solution(conditions: Sequence[Condition], numbers: Instance) -> bool | None:
    """z3's word on whether some values of the other symbols meet the conditions, if it has one."""
    is_probed = any(isinstance(part, Probed) for c in conditions for part in c.walk())
    if is_probed or not is_algebraic(conditions):
        return None
    try:
        answer = SmtTerms(numbers).model(conditions)
    except NotAlgebraic:
        return None
    return True if answer.model is not None else False if answer.core is not None else None
