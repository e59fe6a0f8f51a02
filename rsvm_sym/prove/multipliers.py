"""Bringing in the KKT system at an optimum, and the identity that its sums give."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from functools import reduce

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.claims.hints import Hint, Interior
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import Relation, eq
from rsvm_sym.language.expression import ONE, Expression
from rsvm_sym.language.indexing import broadcast, outer
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import eye, inner_product
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import minimum
from rsvm_sym.language.program import Program
from rsvm_sym.language.signs import is_positive
from rsvm_sym.language.symbols import Symbol, symbol
from rsvm_sym.language.system import KktKey, KktKind
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.expression_of_form import FormReader
from rsvm_sym.prove.facts import Fact
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import completed, in_components, isolate
from rsvm_sym.prove.optima import Point, require_convex
from rsvm_sym.prove.statement.claims import optimum_of
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT

MAX_INTERIOR_POINTS = 12


def interior_points(
    theorem: ClaimProof, program: Program, hints: Sequence[Hint]
) -> Iterator[Point]:
    """Guesses at a point for Slater's condition: the optimum or 0, with slacks moved inwards."""
    certain = counterpart(program)
    variables, conditions = certain.variables, [c.relation for c in certain.constraints]
    origin = {v: broadcast(0, v.shape) for v in variables}
    starts = [
        origin | dict(h.point) for h in hints if isinstance(h, Interior) and h.program == program
    ]
    starts += (origin | point for point in _definite_points(certain))
    if program in theorem.programs:
        starts.append({v: optimum_of(program)[v] for v in variables})
    for given in dict.fromkeys(s for condition in theorem.claim.given for s in condition.symbols):
        starts += [
            origin | {v: given}
            for v in variables
            if v.shape == given.shape and given not in program.data
        ]
    starts += (origin | point for point in _positive_points(certain))
    even = {v: broadcast(ONE / (v.shape[0] if v.shape else 1), v.shape) for v in variables}
    for start in (*starts, origin, even):
        yield start
        slacks = [v for v in reversed(variables) if completed(conditions, [v], start)]
        # Slacks that share no constraint can all move at once, so try the widest sets first.
        for moved in ([v for v in slacks if v.shape], *([v] for v in slacks)):
            values = dict(start)
            for v in moved:
                values |= completed(conditions, [v], values, room=1)
            if values != start:
                yield values


def _central_points(program: Program) -> Iterator[Point]:
    """Data, a ball's centre, equal entries that meet an equation or use half a budget, and ±1."""
    conditions = [c.relation for c in program.constraints]
    origin = {v: broadcast(0, v.shape) for v in program.variables}
    for v in program.variables:
        stated = distinct(s for c in conditions for s in c.symbols if s.role == "data")
        yield from (
            origin | {v: s}
            for s in stated
            if v.shape and s.shape == v.shape and not s.may_be_infinite
        )
        balls = (p.operand for c in conditions for p in c.walk() if isinstance(p, Norm))
        centres = (isolate(eq(p, 0), v) for p in balls if p != v and p.shape == v.shape)
        yield from (origin | {v: c.value.subs(origin)} for c in centres if c)
        level = symbol("level of each entry", (), "variable")
        even = origin | {v: broadcast(level, v.shape)}
        bounds = [b for c in conditions if (b := isolate(c.subs(even), level))] if v.shape else []
        tops = [b.value for b in bounds if b.operator == "<="]
        levels = [b.value for b in bounds if b.operator == "=="][:1]
        if tops and not levels:
            levels = [reduce(minimum, tops) / 2]
        yield from (origin | {v: broadcast(value, v.shape)} for value in levels)
        yield from (origin | {v: unit} for unit in (ONE, -ONE) if not v.shape)


def _positive_points(program: Program) -> Iterator[dict[Symbol, Expression]]:
    """Where there are equations to meet: positive data, and a product of two marginals."""
    positive = [s for s in program.data if len(s.shape) == 1 and is_positive(s)]
    positive = [s for s in positive if not s.may_be_infinite]
    options = [*positive, *(outer(a, b) for a, b in itertools.permutations(positive[:3], 2))]
    for v in program.variables if any(c.is_equality for c in program.constraints) else ():
        yield from ({v: value} for value in options if value.shape == v.shape)


def _definite_points(program: Program) -> Iterator[dict[Symbol, Expression]]:
    """For the symmetric variables: definite data, and multiples of the identity."""
    matrices = [v for v in program.variables if v.declaration.symmetric and len(v.shape) == 2]
    if not matrices:
        return
    bound = distinct(s for c in program.constraints for s in c.relation.symbols if s.role == "data")
    for data in (s for s in bound if s.declaration.pd):
        yield {v: data if v.shape == data.shape else eye(v.shape[0]) for v in matrices}
    squares = (inner_product(s, s) for s in bound if not s.may_be_infinite)
    for divisor in (ONE, add(*(v.shape[0] for v in matrices)), add(1, *squares)):
        yield {v: eye(v.shape[0]) / divisor for v in matrices}


def with_interior_point(theorem: ClaimProof, program: Program, hints: Sequence[Hint]) -> Point:
    """The first guess that meets Slater's condition."""
    require_convex(program)
    guesses = interior_points(theorem, program, hints), _central_points(counterpart(program))
    for point in (p for each in guesses for p in itertools.islice(each, MAX_INTERIOR_POINTS)):
        with contextlib.suppress(Stuck):
            theorem.slater(program, point, QUICK_EFFORT)
            return point
    raise Stuck(
        "no point was found that meets Slater's condition, so multipliers may not exist. "
        "If there is one, name it with rs.hint.interior"
    )


def summed(theorem: ClaimProof, fact: Fact, weight: Expression = ONE) -> Fact:
    """An equation, times `weight`, summed over all its free indices."""
    assert isinstance(fact.statement, Relation)
    for index in dict.fromkeys((*fact.statement.free_indices, *weight.free_indices)):
        fact, weight = theorem.add_up(fact, index, weight), ONE
    return fact


def summed_sign(theorem: ClaimProof, fact: Fact) -> None:
    assert isinstance(fact.statement, Relation)
    if len(fact.statement.free_indices) == 1:
        theorem.add_up(fact, fact.statement.free_indices[0])


def value_identity(theorem: ClaimProof, program: Program, system: dict[KktKey, Fact]) -> None:
    """Establish Σ x·∇L = Σ λ·g = 0 as one equation, in which most sums cancel.

    For a linear problem it says that the primal and the dual values are equal.
    """
    certain, at = counterpart(program), optimum_of(program)
    terms, parts = [], []

    def include(fact: Fact, weight: Expression) -> None:
        equation = fact.statement
        assert isinstance(equation, Relation)
        term = weight * (equation.left - equation.right)
        terms.append(sum_over(term, *term.free_indices) if term.free_indices else term)
        parts.append(summed(theorem, fact, weight))

    def in_scalars(fact: Fact) -> Fact:
        assert isinstance(fact.statement, Relation)
        scalar = in_components(fact.statement)
        return fact if scalar == fact.statement else theorem.show(scalar, "entry by entry", [fact])

    for v in certain.variables:
        fact = in_scalars(system[KktKey(KktKind.STATIONARITY, v)])
        include(fact, _entry_like(at[v], fact))
    for family in certain.constraints:
        feasible = system[KktKey(KktKind.PRIMAL_FEASIBILITY, family)]
        if family.is_equality:
            fact = in_scalars(feasible)
            include(fact, -_entry_like(at[family.multiplier], fact))
        else:
            if family.cone != "psd" and all(s.role != "data" for s in family.relation.symbols):
                # The sign of a sum such as Σζ is what turns the identity into a bound.
                summed_sign(theorem, in_scalars(feasible))
            sign = 1 if family.is_lower_bound else -1
            include(in_scalars(system[KktKey(KktKind.SLACKNESS, family)]), ONE * sign)
    total = add(*terms)
    with contextlib.suppress(DerivationError):
        translator = Translator([total])
        total = FormReader(translator, [total]).terms(translator.polynomial(total))
    theorem.show(eq(total, 0), "stationarity and slackness, added up", parts)


def _entry_like(array: Expression, fact: Fact) -> Expression:
    """The entry of `array` at the fact's free indices, matched by their sizes."""
    assert isinstance(fact.statement, Relation)
    indices = list(fact.statement.free_indices)
    for size in array.shape:
        index = next((i for i in indices if i.size == size), None)
        if index is None:
            raise Stuck(f"{fact.statement} has no index for an axis of {array}")
        indices.remove(index)
        array = array[index]
    return array
