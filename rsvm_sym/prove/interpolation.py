"""The inequalities of a function class, at the points that a claim mentions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, permutations

from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.language.abstract import AbstractGradient, OfAClass
from rsvm_sym.language.conditions import Subgradient
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import fresh_index
from rsvm_sym.prove.facts import Fact, ProofLines
from rsvm_sym.prove.statement.function_classes import class_facts
from rsvm_sym.prove.tactics.logic import Stuck, assume, specialise

MAX_POINTS, MAX_SQUARES = 5, 12


def _points(nodes: Sequence[Node]) -> Iterator[tuple[OfAClass, tuple[Expression, ...]]]:
    """Each function that has parameters, with the points at which it is taken."""
    parts = [part for node in nodes for part in node.walk()]
    parts += [p.function.subs({p.argument: p.point}) for p in parts if isinstance(p, Subgradient)]
    found = [p for p in parts if isinstance(p, OfAClass) and p.parameters and not p.free_indices]
    found = [f for f in found if not any(getattr(p, "role", "") == "argument" for p in f.walk())]
    for tables, function in {f.tables: f for f in found}.items():
        yield function, distinct(f.operand for f in found if f.tables == tables)[:MAX_POINTS]


def interpolate(context: ProofLines, nodes: Sequence[Node]) -> None:
    """Add the class's inequality for each ordered pair of points."""
    parts = (part for node in context.statement.claim.given for part in node.walk())
    slopes = [p for p in parts if isinstance(p, Subgradient) and not p.free_indices]
    for function, points in _points(nodes):
        rule = assume(class_facts(context.names, function)[0])
        for x, y in permutations(points, 2):
            at_y = [[s.slope] for s in slopes if s.point == y]
            for more in [[]] if function.kind == "smooth" else at_y:
                theorem = specialise(rule, [*map(context.names.term, (x, y, *more))])
                words = f"The inequality of the class of {function.name} holds from {y} to {x}."
                context.lines[context.add(theorem)] = Fact(words, "declared", theorem)


def add_squares(context: ProofLines, nodes: Sequence[Node]) -> bool:
    """Add that the squares which complete those inequalities are not negative, if there are any."""
    vectors = distinct(map(simplified, islice(_completing(nodes), MAX_SQUARES)))
    for vector in vectors:
        k = fresh_index(vector.shape[0], vector)
        with suppress(Stuck):
            context.add_up(context.show(vector[k] ** 2 >= 0, "a square"), k)
    return bool(vectors)


def _completing(nodes: Sequence[Node]) -> Iterator[Expression]:
    for function, points in _points(nodes):
        if function.kind != "smooth":
            continue
        at = {p: AbstractGradient.make((p, *function.tables), function.attributes) for p in points}
        for x, y in combinations(points, 2):
            for c in distinct((*function.parameters, ZERO)):
                yield at[x] - at[y] - c * (x - y)
                if c != ZERO:
                    yield from (at[x] - c * (x - y), at[y] - c * (y - x))
