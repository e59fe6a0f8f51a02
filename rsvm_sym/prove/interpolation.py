"""The inequalities of a function class, at the points that a claim mentions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, permutations

from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.language.abstract import Abstract, AbstractGradient, OfAClass
from rsvm_sym.language.conditions import Subgradient
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.linear import dot
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import fresh_index
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.facts import Fact, ProofLines
from rsvm_sym.prove.statement.function_classes import class_facts
from rsvm_sym.prove.tactics.logic import Stuck, assume, specialise
from rsvm_sym.prove.tactics.smt import Stalled

MAX_POINTS, MAX_SQUARES = 5, 12
# For a function and two points, its inequality from the second to the first.
Pairs = dict[tuple[OfAClass, Expression, Expression], Fact]


def _points(nodes: Sequence[Node]) -> Iterator[tuple[OfAClass, tuple[Expression, ...]]]:
    """Each function that has parameters, with the points at which it is taken."""
    parts = [part for node in nodes for part in node.walk()]
    parts += [p.function.subs({p.argument: p.point}) for p in parts if isinstance(p, Subgradient)]
    found = [p for p in parts if isinstance(p, OfAClass) and p.parameters and not p.free_indices]
    found = [f for f in found if not any(getattr(p, "role", "") == "argument" for p in f.walk())]
    for tables, function in {f.tables: f for f in found}.items():
        yield function, distinct(f.operand for f in found if f.tables == tables)[:MAX_POINTS]


def interpolate(context: ProofLines, nodes: Sequence[Node]) -> Pairs:
    """Add the class's inequality for each ordered pair of points."""
    found: Pairs = {}
    parts = (part for node in context.statement.claim.given for part in node.walk())
    slopes = [p for p in parts if isinstance(p, Subgradient) and not p.free_indices]
    for function, points in _points(nodes):
        rule = assume(class_facts(context.names, function)[0])
        for x, y in permutations(points, 2):
            at_y = [[s.slope] for s in slopes if s.point == y]
            for more in [[]] if function.kind == "smooth" else at_y:
                theorem = specialise(rule, [*map(context.names.term, (x, y, *more))])
                words = f"The inequality of the class of {function.name} holds from {y} to {x}."
                found[function, x, y] = Fact(words, "declared", theorem)
                context.lines[context.add(theorem)] = found[function, x, y]
    return found


def stated_gradients(context: ProofLines) -> tuple[AbstractGradient, ...]:
    parts = (part for node in context.statement.nodes for part in node.walk())
    return distinct(p for p in parts if isinstance(p, AbstractGradient) and not p.free_indices)


def with_quadratic_bounds(context: ClaimProof, pairs: Pairs) -> ClaimProof:
    """A copy in which a smooth function only lies between two parabolas at each stated gradient.

    Those say less than the inequalities of its class, and are far easier to combine.
    """
    stated = stated_gradients(context)
    dropped = {fact.theorem for fact in pairs.values()}
    kept, bounds, context = [f for f in context.facts if f not in dropped], [], context.branch()
    for (function, x, y), fact in pairs.items():
        if function.kind == "smooth" and (slope := _gradient(function, y)) in stated:
            (mu, L), step = function.parameters, simplified(x - y)
            at_x, at_y = _value(function, x), _value(function, y)
            tangent = at_y + dot(slope, step)
            with suppress(Stuck, Stalled):
                bounds.append(
                    context.show(at_x >= tangent + mu * dot(step, step) / 2, "convexity", [fact])
                )
                square = _square(context, _gradient(function, x) - slope - L * step)
                used = [pairs[function, y, x], square]
                bounds.append(
                    context.show(at_x <= tangent + L * dot(step, step) / 2, "smoothness", used)
                )
    return context.only([*kept, *(b.theorem for b in bounds)])


def _value(function: OfAClass, point: Expression) -> Abstract:
    return Abstract.make((point, *function.tables), function.attributes)


def _gradient(function: OfAClass, point: Expression) -> Expression:
    return AbstractGradient.make((point, *function.tables), function.attributes)


def _square(context: ProofLines, vector: Expression) -> Fact:
    k = fresh_index(vector.shape[0], vector)
    return context.add_up(context.show(vector[k] ** 2 >= 0, "a square", []), k)


def add_squares(context: ProofLines, nodes: Sequence[Node]) -> bool:
    """Add that the squares which complete those inequalities are not negative, if there are any."""
    vectors = distinct(map(simplified, islice(_completing(nodes), MAX_SQUARES)))
    for vector in vectors:
        with suppress(Stuck):
            _square(context, vector)
    return bool(vectors)


def _completing(nodes: Sequence[Node]) -> Iterator[Expression]:
    for function, points in _points(nodes):
        if function.kind != "smooth":
            continue
        at = {p: _gradient(function, p) for p in points}
        for x, y in combinations(points, 2):
            for c in distinct((*function.parameters, ZERO)):
                yield at[x] - at[y] - c * (x - y)
                if c != ZERO:
                    yield from (at[x] - c * (x - y), at[y] - c * (y - x))
