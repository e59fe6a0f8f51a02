"""Guesses at the point of one problem that does as well as a point of another, in other variables.

A variable is taken to be a twin of its shape, scaled and shifted so that the most terms of the two
problems agree. Those that have no twin take the tightest value that their constraints allow.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.logsumexp import logsumexp
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.terms import has_variables, is_affine
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel.polynomials import Indeterminate, Monomial, Product
from rsvm_sym.kernel.ring import ONE_PRODUCT
from rsvm_sym.language.arithmetic import Plus, sqrt
from rsvm_sym.language.conditions import eq
from rsvm_sym.language.expression import ONE, Expression
from rsvm_sym.language.indexing import broadcast, fresh_indices, stack
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import pos
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index, Symbol, symbol
from rsvm_sym.prove.analysis.in_play import products_of
from rsvm_sym.prove.expression_of_form import FormReader, multiplied_out
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import completed, in_components, isolate, replaced
from rsvm_sym.prove.partial_minima import minimised_out

MAX_MATCHINGS, MAX_KEPT, MAX_CENTRES = 24, 2, 3
# Of a term that differs in the cost, and of a constraint that differs at all.
_WEIGHTS = ((1, 100), (2, 0))
Point = dict[Symbol, Expression]


def other_points(start: Program, end: Program) -> Iterator[Point]:
    """The likeliest first."""
    first, second = counterpart(start), counterpart(end)
    roots = [v for v in second.variables if _is_only_squared(second, v)]
    plain = second.transformed(lambda node: _unsquared(node, roots))
    seen = []
    for matched in itertools.chain(
        _by_logarithms(first, plain),
        _renamed_parts(first, plain),
        VariablePairing(first, plain).best(),
    ):
        for point in _completions(first, plain, matched):
            point |= {v: sqrt(pos(point[v])) for v in roots}
            for option in (point, _tightened(second, point, _slacks(second))):
                if option not in seen:
                    seen.append(option)
                    yield option


def _by_logarithms(start: Program, end: Program) -> Iterator[Point]:
    """As for a geometric program: just one of the problems has exponentials of its variables."""

    def has_exponentials(program: Program) -> bool:
        parts = (part for whole in program.parts for part in whole.walk())
        return any(getattr(p, "atom", None) in (exp, logsumexp) and has_variables(p) for p in parts)

    is_alike = [v.shape for v in start.variables] == [v.shape for v in end.variables]
    if is_alike and has_exponentials(start) != has_exponentials(end):
        change = exp if has_exponentials(start) else log
        yield dict(zip(end.variables, map(change, start.variables), strict=True))


def _renamed_parts(start: Program, end: Program) -> Iterator[Point]:
    """Where one problem has the norm of a variable, and the other that of a map of one."""
    for (named, spelt), is_forward in (((end, start), True), ((start, end), False)):
        new, old = (
            [v for v in p.variables if v not in q.variables]
            for p, q in ((named, spelt), (spelt, named))
        )
        ours, theirs = (
            [n.operand for n in p.cost.walk() if isinstance(n, Norm)] for p in (named, spelt)
        )
        if len(new) == len(old) == 1 and new[0] in ours and old[0] not in theirs:
            kept: Point = {v: v for v in named.variables if v not in new}
            for part in (e for e in theirs if e.shape == new[0].shape and old[0] in e.symbols):
                if is_forward:
                    yield kept | {new[0]: part}
                elif bound := isolate(eq(new[0], _entrywise(part)), old[0]):
                    yield kept | {old[0]: bound.value}


def _entrywise(array: Expression) -> Expression:
    """With sums against a diagonal worked out."""
    at = fresh_indices(array.shape, array)
    return stack(multiplied_out(array[at], array), *at)


def _is_only_squared(program: Program, v: Symbol) -> bool:
    hidden = {v**2: ONE}
    return not v.shape and not any(v in replaced(part, hidden).symbols for part in program.parts)


def _unsquared(node: Node, roots: Sequence[Symbol]) -> Any:
    return replaced(node, {v**2: v for v in roots})


def _slacks(program: Program) -> list[Symbol]:
    """The arrays that only add to the cost, and that the constraints bound from below."""
    conditions = [c.relation for c in program.constraints]
    return [
        v
        for v in program.variables
        if v.shape and v in program.cost.symbols and is_affine(program.cost, [v])
        if all((b := isolate(c, v)) and b.operator == ">=" for c in conditions if v in c.symbols)
    ]


def _tightened(program: Program, point: Point, loose: Sequence[Symbol]) -> Point:
    """Each takes its value after those that its lower bounds hold."""
    known, conditions = (
        {v: value for v, value in point.items() if v not in loose},
        [c.relation for c in program.constraints],
    )

    def waits_for(v: Symbol) -> int:
        bounds = filter(None, (isolate(c, v) for c in conditions))
        return sum(
            s in loose for bound in bounds if bound.operator != "<=" for s in bound.value.symbols
        )

    return point | completed(conditions, sorted(loose, key=waits_for), known)


def _completions(start: Program, end: Program, matched: Point) -> Iterator[Point]:
    """With all twins kept, and then with each number among them chosen afresh."""
    if (best := minimised_out(end, matched)) is not None:
        yield best
    scalars = [v for v in matched if not v.shape and v in end.cost.symbols]
    for dropped in (None, *scalars):
        point = {v: value for v, value in matched.items() if v != dropped}
        point = _tightened(
            end, point, [v for v in end.variables if v not in point and v != dropped]
        )
        missing = [v for v in end.variables if v not in point]
        if len(missing) == 1 and not missing[0].shape:
            (v,), level = missing, symbol("level of the cost", (), "variable")
            if bound := isolate(eq(end.cost, level), v):
                yield point | {v: simplified(bound.value.subs(point | {level: start.cost}))}
            point = _tightened(end, point, missing)
        if len(point) == len(end.variables):
            yield point


class VariablePairing:
    """Values for the variables of `end` in those of `start`."""

    def __init__(self, start: Program, end: Program) -> None:
        self._start, self._end = start, end
        self._translator = Translator([*start.parts, *end.parts])
        self._reader = FormReader(self._translator, [*start.parts, *end.parts])
        self._theirs = self._forms(start, {})

    def best(self) -> Iterator[Point]:
        ranked = sorted(itertools.islice(self._twins(), MAX_MATCHINGS), key=self._rough_misfit)
        for twins in ranked[:MAX_KEPT]:
            found = []
            for weights in _WEIGHTS:
                point: Point = dict(twins)
                for v, u in twins.items():
                    options = ({**point, v: value} for value in self._values(point, v, u))
                    point = min(options, key=partial(self._misfit, weights))
                found.append(point)
            fit = partial(self._misfit, _WEIGHTS[-1])
            splits = sorted(self._split(twins), key=fit)
            yield from (
                [*splits, *found]
                if splits and fit(splits[0]) < fit(found[-1])
                else [*found, *splits]
            )

    def _twins(self) -> Iterator[dict[Symbol, Symbol]]:
        """Each way to pair as many variables as can be paired, namesakes first."""
        ways = []
        for shape in distinct(v.shape for v in self._end.variables):
            ours, theirs = (
                [v for v in p.variables if v.shape == shape] for p in (self._end, self._start)
            )
            count = min(len(ours), len(theirs))
            pairs = itertools.product(
                itertools.combinations(ours, count), itertools.permutations(theirs, count)
            )
            listed = [
                list(zip(*pair, strict=True)) for pair in itertools.islice(pairs, 5 * MAX_MATCHINGS)
            ]
            ways.append(sorted(listed, key=lambda way: sum(v.name != u.name for v, u in way)))
        return (dict(itertools.chain(*way)) for way in itertools.product(*ways))

    def _split(self, twins: dict[Symbol, Any]) -> Iterator[Point]:
        """A free variable as the difference of two that are not negative, either way round."""
        for v, u in twins.items():
            for spare in (w for w in self._end.variables if w not in twins and w.shape == v.shape):
                yield from ({**twins, v: pos(s * u), spare: pos(s * u) - s * u} for s in (1, -1))
            for spare in (w for w in self._start.variables if w.shape == u.shape):
                yield from (
                    {**twins, v: s * (u - spare)} for s in (1, -1) if spare not in twins.values()
                )

    def _values(self, point: Point, v: Symbol, u: Symbol) -> Iterator[Expression]:
        if _is_only_squared(self._start, u):
            yield u**2
            return
        for ours, theirs in itertools.product(_centres(self._end, v), _centres(self._start, u)):
            forms = [self._forms(self._end, {**point, v: ours + k * (u - theirs)}) for k in (1, 2)]
            for scale in distinct((ONE, *self._scales(*forms))):
                yield from (simplified(ours + sign * scale * (u - theirs)) for sign in (1, -1))

    def _forms(self, program: Program, point: Point) -> list[dict[Monomial, Product]]:
        """For the cost and each constraint, the factor of each product of arrays and variables."""
        found = []
        for part in (program.cost, *(c.excess for c in program.constraints)):
            entry = in_components(part.subs(point) <= 0).left
            counts, named = Counter[object](), {}
            for index in sorted(entry.free_indices, key=lambda i: str(i.size)):
                counts[index.size] += 1
                named[index] = Index.make((), (f"#{counts[index.size]}", index.size))
            groups: dict[Monomial, list[Product]] = {}
            for term in products_of(self._translator.polynomial(entry.subs(named))):
                fixed = {a: e for a, e in term.factors.items() if self._is_a_parameter(a)}
                key = tuple((a, e) for a, e in term.factors.items() if a not in fixed)
                groups.setdefault(key, []).append(Product(term.coefficient, fixed))
            found.append(
                {key: self._translator.algebra.add(terms) for key, terms in groups.items()}
            )
        return found

    def _is_a_parameter(self, atom: Indeterminate) -> bool:
        owners = (self._translator.owner(slot) for slot in atom.slots)
        return all(isinstance(s, Symbol) and not s.shape and s.role == "data" for s in owners)

    def _scales(self, once: Sequence[Any], twice: Sequence[Any]) -> Iterator[Expression]:
        """Those that make a term of degree 1 or 2 in the variable agree with its like."""
        algebra = self._translator.algebra
        for number, (ours, doubled) in enumerate(zip(once, twice, strict=True)):
            for theirs in self._theirs[1:] if number else self._theirs[:1]:
                for key in (key for key in ours if key in theirs and key in doubled):
                    degree = {2: 1, 4: 2}.get(doubled[key].coefficient / ours[key].coefficient)
                    ratio = algebra.absolute(theirs[key] * algebra.power(ours[key], -1))
                    if degree and ratio.known.is_nonzero:
                        scale = algebra.power(ratio, Fraction(1, degree))
                        if all(e % 1 == 0 for e in scale.factors.values()):
                            with suppress(DerivationError):
                                yield self._reader.polynomial(algebra.expanded(scale))

    def _rough_misfit(self, twins: Any) -> tuple[int, int]:
        cost, *constraints = self._forms(self._end, twins)
        unlike = (
            min((len(c.keys() ^ d.keys()) for d in self._theirs[1:]), default=0)
            for c in constraints
        )
        strays = sum(twins.get(v) != v for v in self._end.variables if v in self._start.variables)
        return len(cost.keys() ^ self._theirs[0].keys()) + sum(unlike) + 4 * strays, strays

    def _misfit(self, weights: tuple[int, int], point: Point) -> int:
        """How many terms differ. A constraint may be scaled as a whole."""
        cost, *constraints = self._forms(self._end, point)
        total = weights[0] * self._unlike(cost, self._theirs[0], ONE_PRODUCT)
        for family, ours in zip(self._end.constraints, constraints, strict=True):
            options = [len(ours)]
            for theirs in self._theirs[1:]:
                for key in ours.keys() & theirs.keys():
                    ratio = theirs[key] * self._translator.algebra.power(ours[key], -1)
                    if family.is_equality or ratio.known.is_nonneg:
                        options.append(self._unlike(ours, theirs, ratio))
            total += min(options) + weights[1] * bool(min(options))
        return total

    def _unlike(self, ours: Any, theirs: Any, ratio: Product) -> int:
        expanded = self._translator.algebra.expanded
        same = sum(
            expanded(ratio * ours[key]) == expanded(theirs[key])
            for key in ours.keys() & theirs.keys()
        )
        return len(ours.keys() | theirs.keys()) - same


def _centres(program: Program, v: Symbol) -> tuple[Expression, ...]:
    """0, and the values of the variable at which a bound on it is tight or a bracket is 0."""
    parts = [c.excess for c in program.constraints]
    parts += [p for part in program.parts for p in part.walk() if isinstance(p, Plus)]
    own = (p for p in parts if [s for s in p.symbols if s.role == "variable"] == [v])
    roots = (bound.value for p in own if (bound := isolate(eq(p, 0), v)))
    return distinct(map(simplified, (broadcast(0, v.shape), *roots)))[:MAX_CENTRES]
