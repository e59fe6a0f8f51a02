"""A derived gradient, shown as the chain rule through the function's own inner parts."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator
from typing import Any

from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.terms import unbroadcast
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.claims.abbreviations import is_long, named_if_long
from rsvm_sym.claims.argument import Display, Nabla, Sentence
from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times, add, multiply
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import TRUE
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.indexing import root_and_positions, stack
from rsvm_sym.language.likeness import likeness, up_to_indices
from rsvm_sym.language.linear import Dot, Sum, sum_over
from rsvm_sym.language.node import Gradient, Node
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index, Symbol, fresh_index, symbol

MAX_LINKS = 6


def _bare(node: Node) -> Any:
    """The formula without the conditions under which it is defined, which the lemma states."""
    return _bare(node.body) if isinstance(node, Provided) else node.map(_bare)


def _is_a_link(part: Node, parent: Node) -> bool:
    """Whether this is a scalar with a name, a norm or its like, or what a function is of."""
    if (
        not isinstance(part, Expression)
        or part.shape
        or isinstance(root_and_positions(part)[0], Symbol)
    ):
        return False
    is_inside = isinstance(parent, Power | Application) and isinstance(
        part, Plus | Times | Sum | Dot
    )
    return (
        is_inside
        or isinstance(part, Named)
        or (isinstance(part, Application) and part.atom.rank > 0)
    )


def _apart(node: Any, indices: list[Index], at: Expression) -> Any:
    """The same formula, in which no sum binds one of these indices."""
    if (index := node.bound_index) in indices:
        new = fresh_index(index.size, at, *(p for p in node.walk() if isinstance(p, Index)))
        node = node.rebuild([arg.subs({index: new}) for arg in node.args])
    return node.map(lambda child: _apart(child, indices, at))


def _own_indices(part: Expression, function: Expression) -> tuple[Index, ...]:
    return tuple(index for index in part.free_indices if index not in function.free_indices)


def link_of_chain(
    function: Expression, at: Expression, names: Iterator[str]
) -> tuple[Expression, list[Expression]]:
    """The gradient in terms of those of the outermost inner parts, and those parts."""
    root, inner = root_and_positions(at)[0], dict[Hashable, tuple[Symbol, Expression]]()

    def hidden(part: Any, parent: Node) -> Any:
        if root not in part.symbols:
            return part
        if not _is_a_link(part, parent):
            whole = part.body if isinstance(part, Named) else part
            return whole.map(lambda child: hidden(child, whole))
        indices = _own_indices(part, function)
        new = symbol(f"inner part {len(inner)}", tuple(i.size for i in indices), "variable")
        shown = Named.make((part,), (next(names),)) if is_long(part) else part
        return inner.setdefault(likeness(part, indices), (new, shown))[0][indices]

    body = function.body if isinstance(function, Named) else function
    outer = body.map(lambda child: hidden(child, body))
    back = {new: stack(part, *_own_indices(part, function)) for new, part in inner.values()}
    terms = [simplified(_bare(grad(outer, at)).subs(back))]
    for new, part in inner.values():
        indices = _own_indices(part, function)
        weight = simplified(_bare(grad(outer, new[indices])).subs(back))
        guard: Any = TRUE
        if indices and isinstance(weight, Cases) and weight.otherwise == ZERO:
            guard, weight = weight.condition, weight.then
        term = multiply(weight, Nabla.make((part, at)))
        terms.append(sum_over(term, *indices, where=guard) if indices else term)
    return add(*(t for t in terms if unbroadcast(t) != ZERO)), [part for _, part in inner.values()]


def chain_rule(gradient: Gradient) -> Iterator[Sentence]:
    """Each link from the outside in, and then the gradient that the kernel checked."""
    function, at = gradient.function, gradient.at
    if clash := [i for i in at.free_indices if any(p.bound_index == i for p in function.walk())]:
        function = _apart(function, clash, at)
    taken = {getattr(part, "name", "") for part in function.walk()}
    names = (
        n for n in itertools.chain("GHJK", map("F_{}".format, itertools.count())) if n not in taken
    )
    function = named_if_long(function, "F")
    pending, rows = [function], list[Display | Program]()
    for part in pending:
        formula, inner = link_of_chain(part, at, names)
        if len(pending) + len(inner) > MAX_LINKS:
            formula, inner = _bare(grad(part, at)), []
        pending += [p for p in inner if up_to_indices(p) not in map(up_to_indices, pending)]
        rows.append(Display([Nabla.make((part, at)), " = ", formula]))
    whole = Display([Nabla.make((function, at)), " = ", _bare(gradient.formula)])
    if len(rows) == 1:
        yield Sentence(["Differentiating term by term gives"], [whole], opens_paragraph=True)
    else:
        yield Sentence(["By the chain rule,"], rows, opens_paragraph=True)
        yield Sentence(["Putting each into the one before gives"], [whole])
