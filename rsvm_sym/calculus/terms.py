"""Reading an expression as a sum of products, and telling when two are written alike."""

import itertools
from collections.abc import Callable, Collection

from rsvm_sym.language.annotations import Annotated, Named
from rsvm_sym.language.arithmetic import Plus, Times, multiply
from rsvm_sym.language.expression import ZERO, Expression, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Sum
from rsvm_sym.language.matrices import Diagonal, Inverse
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Cases, Maximum
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import is_psd
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.symmetry import definiteness


def terms_of(expression: Expression) -> tuple[Expression, ...]:
    """The terms of a sum. Zero has none."""
    if isinstance(expression, Plus):
        return expression.args
    return () if expression == ZERO else (expression,)


def factors_of(expression: Expression) -> tuple[Expression, ...]:
    """The factors of a product."""
    return expression.args if isinstance(expression, Times) else (expression,)


def split_factors(
    expression: Expression, chosen: Callable[[Expression], object]
) -> tuple[Expression, Expression]:
    """The product of the chosen factors, and the product of the others."""
    factors = factors_of(expression)
    return multiply(*filter(chosen, factors)), multiply(*(f for f in factors if not chosen(f)))


def unnamed(expression: Expression) -> Expression:
    """The expression under its names."""
    return unnamed(expression.body) if isinstance(expression, Named) else expression


def mentions(node: Node, symbols: Collection[Symbol]) -> bool:
    """Whether any of the symbols occurs in the node."""
    return any(symbol in symbols for symbol in node.symbols)


def has_variables(node: Node) -> bool:
    return any(symbol.role == "variable" for symbol in node.symbols)


def positive_part_operand(expression: Expression) -> Expression | None:
    """The t of max(0, t)."""
    if isinstance(expression, Maximum) and len(expression.args) == 2 and ZERO in expression.args:
        return expression.args[expression.args[0] == ZERO]
    return None


def quadratic_form(e: Expression) -> tuple[Expression, Expression] | None:
    """Q and v, for vᵀQv with a semidefinite Q."""
    if isinstance(e, Dot) and not e.shape:
        for v, image in (e.args, e.args[::-1]):
            for matrix, other in (image.args, image.args[::-1]) if isinstance(image, Dot) else ():
                if _is_a_kernel(matrix) and likeness(other) == likeness(v):
                    return matrix, v
    return None


def _is_a_kernel(matrix: Expression) -> bool:
    """Any other semidefinite formula, such as AᵀA, shows its squares entry by entry."""
    is_opaque = any(isinstance(part, Diagonal | Inverse) for part in matrix.walk())
    is_fixed = not any(getattr(p, "role", "") in ("variable", "argument") for p in matrix.walk())
    return is_psd(matrix) or (is_opaque and is_fixed and definiteness(matrix) > 0)


def is_affine(expression: Expression, symbols: Collection[Symbol]) -> bool:
    """Whether the expression is written as an affine function of the symbols, jointly."""
    moving = [child for child in expression.args if mentions(child, symbols)]
    if not moving:
        return True
    if isinstance(expression, Shorthand):
        return is_affine(expression.body, symbols)
    if isinstance(expression, Lookup):
        return moving == [expression.base] and is_affine(expression.base, symbols)
    if isinstance(expression, Annotated):
        return moving == [expression.body] and is_affine(expression.body, symbols)
    linear = isinstance(expression, Plus | Entry | Stack | Vector | Transpose | Sum | Cases) or (
        isinstance(expression, Times | Dot) and len(moving) == 1
    )
    return linear and all(isinstance(c, Expression) and is_affine(c, symbols) for c in moving)


def unused_name(taken: Collection[str], *preferred: str) -> str:
    """The first preferred name that is not taken, or else the very first with a number."""
    numbered = (f"{preferred[0]}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain(preferred, numbered) if name not in taken)


def unbroadcast(array: Expression) -> Expression:
    """The scalar that an array repeats, or else the array."""
    inner = array
    while isinstance(inner, Stack) and inner.bound_index not in inner.body.free_indices:
        inner = inner.body
    return array if inner.shape else inner
