"""The chain rule through the operations on matrices, written with whole matrices."""

from collections.abc import Iterator

from rsvm_sym.language.conditions import eq
from rsvm_sym.language.expression import Expression, Size
from rsvm_sym.language.indexing import fresh_indices, stack
from rsvm_sym.language.linear import dot
from rsvm_sym.language.matrices import Block, Diagonal, DiagonalOf, Inner, Inverse, Trace, diag, eye
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.sizes import written
from rsvm_sym.language.symbols import fresh_index


def shares_of(node: Expression, weight: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Each operand with its weight, so that ⟨weight, node⟩ changes as they do together."""
    first = node.args[0]
    match node:
        case Inner():
            yield from ((first, weight * node.args[1]), (node.args[1], weight * first))
        case Trace():
            yield first, weight * eye(first.shape[0])
        case Diagonal() | DiagonalOf():
            yield first, diag(weight)
        case Inverse():
            yield first, -dot(dot(node.T, weight), node.T)
        case Block():
            for part, starts, runs in node.places():
                indices = iter(own := fresh_indices(part.shape, weight))
                at = (
                    written(s) + (next(indices) if has else 0)
                    for s, has in zip(starts, runs, strict=True)
                )
                if part.symbols:
                    yield part, stack(weight[tuple(at)], *own)
        case Shorthand():
            yield node.body, weight


def unit(position: Expression, size: Size, *avoiding: Node) -> Expression:
    """The vector that is 1 at the position, and 0 elsewhere."""
    k = fresh_index(size, position, *avoiding)
    return stack(choose(eq(k, position), 1, 0), k)
