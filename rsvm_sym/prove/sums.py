"""Proving a comparison of sums term by term."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.language.annotations import Annotated
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.conditions import Condition, Relation, relation
from rsvm_sym.language.expression import Constant, Expression, Size
from rsvm_sym.language.linear import Dot, Sum
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.symbols import Index, fresh_index
from rsvm_sym.prove.facts import ADDITIVE, Fact, ProofLines
from rsvm_sym.prove.isolated_unknown import in_components
from rsvm_sym.prove.tactics.logic import Stuck


def sum_termwise(context: ProofLines, goal: Condition) -> Fact:
    """Write the goal as Σ_i term_i compared with 0, prove that of each term, and add up."""
    if not isinstance(goal, Relation) or goal.sign not in ADDITIVE:
        raise Stuck(f"{goal} is not a comparison of sums")
    scalar = in_components(goal)
    surplus = scalar.left - scalar.right
    sizes = distinct(size for part in surplus.walk() if (size := summed_size(part)) is not None)
    failure = Stuck(f"{goal} holds no sum")
    for size in sizes:
        index = fresh_index(size, surplus)
        term = share_of(surplus, index)
        if term is None:
            continue
        try:
            each = context.show(relation(scalar.operator, term, 0), "term by term")
        except Stuck as stuck:
            failure = stuck
        else:
            return context.add_up(each, index)
    raise failure


def try_termwise(context: ProofLines, goal: Condition) -> None:
    with suppress(Stuck):
        sum_termwise(context, goal)


def added_up_in_full(context: ProofLines, facts: Iterable[Fact]) -> bool:
    """Sum each comparison over each of its indices. Say whether there was any such sum."""
    count = len(context.facts)
    for fact in facts:
        if isinstance(fact.statement, Relation) and fact.statement.sign in ADDITIVE:
            with suppress(Stuck):
                scalar = context.show(
                    each := in_components(fact.statement), "entry by entry", [fact]
                )
                for index in each.free_indices:
                    context.add_up(scalar, index)
    return len(context.facts) > count


def summed_size(node: Node) -> Size | None:
    if isinstance(node, Sum):
        return node.bound_index.size
    return node.args[0].shape[-1] if isinstance(node, Dot | Norm) else None


def share_of(e: Expression, index: Index) -> Expression | None:
    """An expression whose sum over the index is `e`, if `e` holds such a sum."""
    match e:
        case Annotated() | Shorthand():
            return share_of(e.body, index)
        case Sum() if e.bound_index.size == index.size:
            return choose(e.where, e.body, 0).subs({e.bound_index: index})
        case Dot() if not e.shape and e.right.shape[0] == index.size:
            return e.left[index] * e.right[index]
        case Norm(order=Constant(value=1)) if e.operand.shape[0] == index.size:
            return abs(e.operand[index])
        case Plus():
            shares = [share_of(term, index) for term in e.args]
            if any(share is not None for share in shares):
                return add(
                    *(
                        t / index.size if s is None else s
                        for t, s in zip(e.args, shares, strict=True)
                    )
                )
        case Times():
            for position, factor in enumerate(e.args):
                if (share := share_of(factor, index)) is not None:
                    return multiply(*e.args[:position], share, *e.args[position + 1 :])
    return None
