"""A conic program compiled once for a shape, which further instances only fill with numbers.

The direct lowering is run once with a symbol in place of each factor of each weight. Every entry of
the program then comes out as a polynomial in them, already in the order that the solver reads.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rsvm_sym.calculus.disciplined.forms import Function, Unknown
from rsvm_sym.calculus.disciplined.problems import DisciplinedProgram
from rsvm_sym.language.arithmetic import Times
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.numbers.evaluation import arranged
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.clarabel_driver import Columns, SparseProgram, to_sparse
from rsvm_sym.solve.lowering.direct import Layout, Reader, lower
from rsvm_sym.solve.lowering.weights import Axes, Weights

# Compiling costs about as much as this many direct lowerings, so it waits for as many.
PATIENCE = 8
MAX_WEIGHTS, MAX_EXTENT = 1000, 400
MAX_STRUCTURES = 32


def sparse_program(
    problem: DisciplinedProgram, instance: Instance, layout: Layout
) -> tuple[SparseProgram, Reader]:
    """The program for the solver: from a template if this shape and structure keep coming."""
    weights = Weights(instance)
    with np.errstate(all="ignore"):
        template = _shelf(layout).template(problem, weights)
        if template is not None:
            return template.filled(weights), template.reader
    conic, reader = lower(problem, instance, layout, weights)
    return to_sparse(conic), reader


class _Inputs(NamedTuple):
    """Where data enter. The cones depend on which `switches` are 0, and on all of `settings`."""

    weights: tuple[Expression, ...]
    switches: tuple[Expression, ...]
    settings: tuple[Node, ...]


@lru_cache(maxsize=512)
def inputs_of(problem: DisciplinedProgram) -> _Inputs:
    pieces = [piece for function in problem.functions for piece in function.pieces]
    bounds = [form for function in problem.functions for form in function.domain]
    forms = (*problem.forms, *(piece.operand for piece in pieces), *bounds)
    terms = [term for form in forms for term in form.terms]
    deciding: list[Any] = [*pieces, *(term for term in terms if isinstance(term.core, Function))]
    switches = [factor for part in deciding for factor in _factors(part.weight)]
    parameters = [parameter for function in problem.functions for parameter in function.parameters]
    unknowns = [term.core for term in terms if isinstance(term.core, Unknown)]
    places = [
        *(p for core in unknowns for p in core.positions),
        *(f.where for f in problem.families),
    ]
    groups = (
        [*switches, *(factor for term in terms for factor in _factors(term.weight))],
        switches,
        [*parameters, *places, *(part.guard for part in deciding)],
    )
    return _Inputs(*(distinct(_source(n) for n in group if n.symbols) for group in groups))


def _factors(weight: Expression) -> tuple[Expression, ...]:
    return weight.args if isinstance(weight, Times) else (weight,)


def _source(node: Any) -> Any:
    """x for x[i, k], whose array is the same and takes no time to evaluate."""
    root, positions = root_and_positions(node)
    return root if positions == node.free_indices and not root.free_indices else node


class _Shelf:
    """The templates of one layout, by structure."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.sightings: Counter[bytes] = Counter()
        self.templates: dict[bytes, _Template | None] = {}

    def template(self, problem: DisciplinedProgram, weights: Weights) -> _Template | None:
        if self.layout.extent > MAX_EXTENT:
            return None
        inputs = inputs_of(problem)
        structure = b"".join(
            [weights.value(node).astype(bool).tobytes() for node in inputs.switches]
            + [weights.value(node).tobytes() for node in inputs.settings]
        )
        if structure not in self.templates and len(self.templates) < MAX_STRUCTURES:
            if len(self.sightings) > 8 * MAX_STRUCTURES:
                self.sightings.clear()
            self.sightings[structure] += 1
            if self.sightings[structure] >= PATIENCE:
                few = sum(weights.value(node).size for node in inputs.weights) <= MAX_WEIGHTS
                compiled = _Template(problem, weights.instance, self.layout) if few else None
                self.templates[structure] = compiled
        return self.templates.get(structure)


_shelf = lru_cache(maxsize=256)(_Shelf)


class _Polynomial:
    """Coefficients by monomial. Symbols count from 1, and −k stands for √|symbol k|."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[tuple[int, ...], float]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if not other:
            return self
        terms = dict(self.terms)
        for monomial, coefficient in _terms_of(other).items():
            terms[monomial] = terms.get(monomial, 0.0) + coefficient
        return _Polynomial(terms)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        terms: dict[tuple[int, ...], float] = {}
        for right, b in _terms_of(other).items():
            for left, a in self.terms.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms.get(monomial, 0.0) + a * b
        return _Polynomial(terms) if terms else 0

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __pow__(self, half: float) -> _Polynomial:
        # The lowering takes no power but the square root of a weight, which is one product.
        ((monomial, coefficient),) = self.terms.items()
        return _Polynomial({tuple(-k for k in monomial): abs(coefficient) ** 0.5})


def _terms_of(entry: Any) -> dict[tuple[int, ...], float]:
    return entry.terms if isinstance(entry, _Polynomial) else {(): float(entry)} if entry else {}


class _SymbolicWeights(Weights):
    """Gives each weight as a polynomial, except a switch that is 0."""

    dtype = object

    def __init__(self, instance: Instance, inputs: _Inputs) -> None:
        super().__init__(instance)
        self._symbols: dict[Expression, np.ndarray] = {}
        count = 0
        for node in inputs.weights:
            numbers = self.value(node)
            symbols = self._symbols[node] = np.zeros(numbers.shape, dtype=object)
            for position, number in np.ndenumerate(numbers):
                count += 1
                if number or node not in inputs.switches:
                    symbols[position] = _Polynomial({(count,): 1.0})

    def weight(self, node: Expression, axes: Axes) -> np.ndarray:
        product = np.ones([1] * len(axes), dtype=object)
        for factor in _factors(node):
            array = self._symbols[_source(factor)] if factor.symbols else self.value(factor)
            product = product * arranged(array, factor.free_indices, axes)
        return np.asarray(product, dtype=object)


class _Template:
    def __init__(self, problem: DisciplinedProgram, instance: Instance, layout: Layout) -> None:
        inputs = inputs_of(problem)
        conic, self.reader = lower(problem, instance, layout, _SymbolicWeights(instance, inputs))
        self._weights, self._pattern = inputs.weights, to_sparse(conic)
        P, q, A, b, _, constant, *_ = self._pattern
        entries = [*P.data, *q, *A.data, *b, constant]
        self._cuts = np.cumsum([len(P.data), len(q), len(A.data), len(b)]).tolist()
        # Each entry gets a monomial, so that the sums come out with the right length.
        found = [
            (k, *t) for k, e in enumerate(entries) for t in (_terms_of(e) or {(): 0.0}).items()
        ]
        places, monomials, coefficients = zip(*found, strict=True)
        degree = max(1, *map(len, monomials))
        self._places, self._coefficients = np.array(places), np.array(coefficients)
        padded = [monomial + (0,) * (degree - len(monomial)) for monomial in monomials]
        self._symbols = list(np.array(padded).T.copy())
        self._has_roots = any(factor.min() < 0 for factor in self._symbols)

    def filled(self, weights: Weights) -> SparseProgram:
        numbers = np.concatenate([_ONE, *map(weights.value, self._weights)], axis=None)
        if self._has_roots:
            numbers = np.concatenate([numbers, np.sqrt(np.abs(numbers[:0:-1]))])
        products = self._coefficients
        for factor in self._symbols:
            products = products * numbers[factor]
        entries = np.bincount(self._places, products).tolist()
        (p, q, a, b), (P, _, A, _, cones, _, kinds, _) = self._cuts, self._pattern
        quadratic = Columns(P.shape, entries[:p], P.indices, P.indptr)
        matrix = Columns(A.shape, entries[q:a], A.indices, A.indptr)
        return SparseProgram(
            quadratic, entries[p:q], matrix, entries[a:b], cones, entries[b], kinds
        )


_ONE = np.ones(1)
