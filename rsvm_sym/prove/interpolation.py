"""The inequalities of a function class, at the points that a claim mentions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, permutations

from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.kernel.definitions import entrywise, inner
from rsvm_sym.kernel.terms import Term, make, variable
from rsvm_sym.kernel.terms import function as abstracted
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.abstract import Abstract, AbstractGradient, OfAClass
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.conditions import Subgradient
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.linear import dot
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import fresh_index
from rsvm_sym.prove.analysis.inner_products import between_sums
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.facts import Fact, ProofLines
from rsvm_sym.prove.statement.claims import optimum_of
from rsvm_sym.prove.statement.function_classes import class_facts
from rsvm_sym.prove.tactics.inequalities import about_numbers, note_sums_of_squares, restated
from rsvm_sym.prove.tactics.logic import Stuck, assume, at, detach, part, specialise
from rsvm_sym.prove.tactics.smt import Stalled

MAX_POINTS, MAX_SQUARES = 5, 12
_PARABOLA = "a smooth function lies below a parabola at each point"
# For a function and two points, its inequality from the second to the first.
Pairs = dict[tuple[OfAClass, Expression, Expression], Fact]


def _parts(context: ProofLines, nodes: Sequence[Node]) -> list[Node]:
    """Those with no free index but the goal's. A problem's parts are taken at its optimum."""
    at_the_goal = [context.statement.goal] * bool(context.fixed)
    optimal = {e: e.subs(optimum_of(p)) for p in context.statement.programs for e in p.parts}
    every = (piece for e in (*nodes, *at_the_goal) for piece in optimal.get(e, e).walk())
    return [piece for piece in every if context.fixed.issuperset(piece.free_indices)]


def _points(
    context: ProofLines, nodes: Sequence[Node]
) -> Iterator[tuple[OfAClass, tuple[Expression, ...]]]:
    """Each function that has parameters, with the points at which it is taken."""
    parts = _parts(context, nodes)
    parts += [p.function.subs({p.argument: p.point}) for p in parts if isinstance(p, Subgradient)]
    found = [p for p in parts if isinstance(p, OfAClass) and p.parameters]
    found = [f for f in found if not any(getattr(p, "role", "") == "argument" for p in f.walk())]
    for tables, function in {f.tables: f for f in found}.items():
        yield function, distinct(f.operand for f in found if f.tables == tables)[:MAX_POINTS]


def interpolate(context: ProofLines, nodes: Sequence[Node]) -> Pairs:
    """Add the class's inequality for each ordered pair of points."""
    found: Pairs = {}
    parts = (piece for node in context.statement.claim.given for piece in node.walk())
    slopes = [p for p in parts if isinstance(p, Subgradient) and not p.free_indices]
    for function, points in _points(context, nodes):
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
    """Those that the claim mentions, or else those at points that combine others."""
    parts = _parts(context, context.statement.nodes)
    smooth = [p for p in parts if isinstance(p, Abstract) and p.kind == "smooth"]
    between = (_gradient(p, p.operand) for p in smooth if isinstance(p.operand, Plus))
    return distinct(p for p in parts if isinstance(p, AbstractGradient)) or distinct(between)


def gradient_steps(context: ClaimProof) -> list[Abstract]:
    """For a function that is minimised, its value after a step of 1/L from each stated gradient."""
    costs = {p.cost.tables for p in context.programs if isinstance(p.cost, Abstract)}
    return [
        _value(slope, simplified(slope.operand - slope / slope.parameters[1]))
        for slope in stated_gradients(context)
        if slope.tables in costs and all(s.role != "optimal" for s in slope.symbols)
    ]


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
                there, back = (context.apply(p.theorem) for p in (fact, pairs[function, y, x]))
                below = at_x >= tangent + mu * dot(step, step) / 2
                bounds.append(
                    context.record(
                        below,
                        "the function lies above its tangents",
                        restated(context, context.formula(below), part(there, 0)),
                        [fact],
                    )
                )
                above = at_x <= tangent + L * dot(step, step) / 2
                theorem = _below_a_parabola(context, there, back, context.names.term(step))
                theorem = restated(context, context.formula(above), theorem)
                uses = [fact, pairs[function, y, x]]
                bounds.append(context.record(above, _PARABOLA, theorem, uses))
    return context.only([*kept, *(b.theorem for b in bounds)])


def _below_a_parabola(context: ProofLines, there: Theorem, back: Theorem, step: Term) -> Theorem:
    """From the class's inequalities both ways, in which a and b are the gaps to the tangents."""
    a, b, d, c, s = map(variable, "abdcs")
    premises = make("and", a >= 0, b >= 0, d >= 0, s >= 0, c <= d * b, (a + b) ** 2 <= c * s)
    square, bound = back.conclusion.args[1].args
    (k,), product = square.args[0].label, square.args[0].args[0]
    change = abstracted([k], product.args[0])
    u, v = [entrywise(lambda e: e**2, each) for each in (change, step)]
    values = {"a": there.conclusion.args[0].args[1], "b": bound.args[1], "d": bound.args[0]}
    rule = at(about_numbers(premises, a <= d * s / 4), c=square, s=inner(step, step), **values)
    known = [there, back, between_sums(context, u, v, entrywise(Term.__mul__, change, step))]
    note_sums_of_squares(context, make("sum", v))
    return detach(rule, context.deduce(rule.conclusion.args[0], [*known, *context.facts]))


def _value(function: OfAClass, point: Expression) -> Abstract:
    return Abstract.make((point, *function.tables), function.attributes)


def _gradient(function: OfAClass, point: Expression) -> AbstractGradient:
    return AbstractGradient.make((point, *function.tables), function.attributes)


def _square(context: ProofLines, vector: Expression) -> Fact:
    k = fresh_index(vector.shape[0], vector)
    return context.add_up(context.show(vector[k] ** 2 >= 0, "a square", []), k)


def add_squares(context: ProofLines, nodes: Sequence[Node]) -> bool:
    """Add that the squares which complete those inequalities are not negative, if there are any."""
    vectors = distinct(map(simplified, islice(_completing(context, nodes), MAX_SQUARES)))
    for vector in vectors:
        with suppress(Stuck):
            _square(context, vector)
    return bool(vectors)


def _completing(context: ProofLines, nodes: Sequence[Node]) -> Iterator[Expression]:
    for function, points in _points(context, nodes):
        if function.kind != "smooth":
            continue
        slope = {p: _gradient(function, p) for p in points}
        for x, y in combinations(points, 2):
            for c in distinct((*function.parameters, ZERO)):
                yield slope[x] - slope[y] - c * (x - y)
                if c != ZERO:
                    yield from (slope[x] - c * (x - y), slope[y] - c * (y - x))
