"""The largest value of a quadratic over an ellipsoid, as the least level that a cone allows.

By the S-lemma, a quadratic in u is at most τ on the unit ball just if, for a λ ≥ 0, it is at most
τ − λ(1 − uᵀu) everywhere. That is a matrix inequality. A square of something that holds variables
enters it by a Schur complement, so that it stays affine.
"""

from collections.abc import Iterator

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.chain_rule import TWO
from rsvm_sym.calculus.membership import Auxiliaries
from rsvm_sym.calculus.quadratic import at_zero, coefficients, degree, slope_in
from rsvm_sym.calculus.terms import has_variables, quadratic_form, split_factors
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.language.arithmetic import Plus, Power, Times, add
from rsvm_sym.language.conditions import relation
from rsvm_sym.language.expression import ONE, ZERO, Expression
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, Sum, dot
from rsvm_sym.language.matrices import block, eye
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import Symbol, symbol
from rsvm_sym.language.uncertainty import Ellipsoid, NormBall, UncertaintySet


def _weighted_terms(
    e: Expression, weight: Expression, u: Symbol
) -> Iterator[tuple[Expression, Expression]]:
    core, scale = split_factors(e, lambda factor: u in factor.symbols)
    for term in core.args if isinstance(core, Plus) else ():
        yield from _weighted_terms(term, weight * scale, u)
    if not isinstance(core, Plus):
        yield weight * scale, core


def _as_a_square(e: Expression) -> tuple[Expression, Expression] | None:
    """v and a semidefinite K, or 1, for vᵀKv. A scalar v is a vector of one entry."""
    if (form := quadratic_form(e)) is not None:
        return form[1], form[0]
    match e:
        case Power(base=Norm() as length) if e.exponent == length.order == TWO:
            return length.operand, ONE
        case Power() if e.exponent == TWO:
            return e.base, ONE
        case Dot() | Times() if len(e.args) == 2 and likeness(e.args[0]) == likeness(e.args[1]):
            return e.args[0], ONE
        case Sum() if (each := _as_a_square(e.body)) and not each[0].shape:
            return stack(choose(e.where, each[0], 0), e.bound_index), ONE
    return None


def _identity(v: Expression) -> Expression:
    return eye(v.shape[0]) if v.shape else ONE


def largest_over_ellipsoid(
    e: Expression, delta: Symbol, region: UncertaintySet, extra: Auxiliaries
) -> Expression | None:
    """The maximum of a quadratic, or of a 2-norm, over `delta`. None if it is neither."""
    is_round = isinstance(region, NormBall) and region.args[0] == TWO
    if not (is_round or isinstance(region, Ellipsoid)):
        return None
    u = symbol("·u", delta.shape if is_round else region.args[0].shape[1:], "uncertain")
    e = e.subs({delta: region.args[1] * (u if is_round else dot(region.args[0], u))})
    if any(s.role == "uncertain" and s != u for s in e.symbols):
        return None
    # Each square is v with the matrix K, where None stands for the level times the identity.
    squares: list[tuple[Expression, Expression | None]] = []
    rest = []
    if isinstance(e, Norm) and e.order == TWO:
        squares.append((e.operand, None))
    for weight, term in () if squares else _weighted_terms(e, ONE, u):
        square = _as_a_square(term) if is_nonneg(weight) and not has_variables(weight) else None
        if square and has_variables(term):
            squares.append(
                (square[0], weight * (square[1] if square[1].shape else _identity(square[0])))
            )
        else:
            rest.append(weight * term)
    vectors = [v for v, _ in squares]
    is_quadratic = degree(add(*rest), [u]) <= 2 and all(degree(v, [u]) <= 1 for v in vectors)
    if not is_quadratic or may_be_empty(*u.shape, *(size for v in vectors for size in v.shape)):
        return None
    level = extra.variable(f"{delta.name}_level", e.free_indices, ())
    price = extra.variable(f"{delta.name}_price", e.free_indices, ())
    ((curving,),), (border,) = coefficients(add(*rest), [u])
    rows = [[price * _identity(u) - curving, -border], [-border, level - price]]
    for v, kernel in squares:
        tied = [slope_in(v, u), at_zero(v, [u])]
        if kernel is not None:
            tied = [dot(kernel, part) if kernel.shape else kernel * part for part in tied]
        tied += [ZERO] * (len(rows) - 2)
        corner = level * _identity(v) if kernel is None else kernel
        rows = [*([*row, part.T] for row, part in zip(rows, tied, strict=True)), [*tied, corner]]
    extra.require(f"{delta.name}_price_sign", price >= 0)
    extra.require(f"{delta.name}_cone", relation(">>", simplified(block(rows)), 0))
    extra.minimised.append(level)
    return at_zero(add(*rest), [u]) + level
