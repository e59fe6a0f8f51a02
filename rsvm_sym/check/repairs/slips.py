"""The common slips. Each function lists what may have been meant at one site."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import Norm, norm
from rsvm_sym.calculus.terms import factors_of, positive_part_operand, terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.check.repairs.sites import Site, is_number
from rsvm_sym.language.arithmetic import (
    Plus,
    Power,
    Times,
    add,
    multiply,
    power,
    split_coefficient,
    sqrt,
)
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression, constant
from rsvm_sym.language.indexing import Entry, Transpose, transpose
from rsvm_sym.language.linear import Dot, Sum, dual_exponent
from rsvm_sym.language.piecewise import Abs, Maximum, MaxOver, pos
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol

# The symbols and sizes of the claim.
Words = Sequence[Any]
Meant = Iterator[tuple[str, Any]]
Slip = Callable[[Site, Words], Meant]

STRICT = {"<=": "<", ">=": ">", ">>": "≻", "<<": "≺"}
_HALF = Fraction(1, 2)
_REVERSED = {"<=": ">=", "<": ">", "<<": ">>"}
_REVERSED |= {new: old for old, new in _REVERSED.items()}


def scalars(words: Words) -> list[Expression]:
    """The sizes, and the data that are one finite number."""
    data = (w for w in words if isinstance(w, Dim) or w.role == "data")
    return [w for w in data if not w.shape and is_number(w)]


def _as_a_power(factor: Expression) -> tuple[Expression, Fraction]:
    if not (isinstance(factor, Power) and isinstance(factor.exponent, Constant)):
        return factor, Fraction(1)
    degree = Fraction(factor.exponent.value)
    base, inner = _as_a_power(factor.base) if degree == -1 else (factor.base, Fraction(1))
    return base, degree * inner


def _with_its_number_outside(factor: Expression) -> Expression:
    if not (isinstance(factor, Power) and factor.exponent == -ONE):
        return factor
    number, rest = split_coefficient(factor.base)
    return multiply(1 / number, power(rest, -1)) if number else factor


def scaled(term: Expression, factor: Any) -> Expression:
    """The product, in which a new factor joins an old power of itself."""
    product = multiply(factor, *map(_with_its_number_outside, factors_of(term)))
    degrees: dict[Expression, Fraction] = {}
    for base, degree in map(_as_a_power, factors_of(product)):
        degrees[base] = degrees.get(base, Fraction(0)) + degree
    if len(degrees) == len(factors_of(product)):
        return product
    return multiply(*(power(base, degree) for base, degree in degrees.items() if degree))


def comparison(site: Site, words: Words) -> Meant:
    if isinstance(node := site.node, Relation):
        if node.sign in _REVERSED:
            yield "wrong direction", relation(_REVERSED[node.sign], *node.args)
        if site.place.startswith("constraint"):
            for sign in {"==": ("<=", ">="), "<=": ("==",), ">=": ("==",)}.get(node.sign, ()):
                yield "wrong relation", relation(sign, *node.args)


def strictness(site: Site, words: Words) -> Meant:
    other = {"<": "<=", ">": ">=", **STRICT}
    if isinstance(node := site.node, Relation) and node.sign in other:
        kind = "inequality that is not strict" if node.is_strict else "lost strict inequality"
        yield kind, relation(other[node.sign], *node.args)


def sign_or_half(site: Site, words: Words) -> Meant:
    node = site.node
    if (site.is_term and node != ZERO) or node in scalars(words):
        yield "wrong sign", -node
        yield from (("wrong factor", scaled(node, factor)) for factor in (_HALF, 2))


def exponent(site: Site, words: Words) -> Meant:
    node = site.node
    if isinstance(node, Power) and isinstance(node.exponent, Constant):
        old = Fraction(node.exponent.value)
        for degree in dict.fromkeys((old - 1, old + 1, 2 * old, old / 2, -old)):
            yield from [("wrong power", power(node.base, degree))] * bool(degree)
    elif not isinstance(site.parent, Power):
        if isinstance(node, Norm | Abs) or node in scalars(words):
            yield "lost square", node**2
        if node in scalars(words):
            yield "wrong power", 1 / node
        if node in scalars(words) or (isinstance(node, Dot | Sum) and is_nonneg(node)):
            yield "lost root", sqrt(node)


def order(site: Site, words: Words) -> Meant:
    if isinstance(node := site.node, Norm):
        for other in dict.fromkeys((dual_exponent(node.order), *map(constant, (1, 2, math.inf)))):
            yield "wrong norm", norm(node.operand, other)
        if not isinstance(node.order, Constant):
            yield from (("wrong norm", norm(node.operand, s)) for s in node.order.symbols)


def name(site: Site, words: Words) -> Meant:
    node = site.node
    if node in scalars(words):
        yield from (("wrong symbol", other) for other in scalars(words))
    elif isinstance(node, Symbol):
        alike = (w for w in words if isinstance(w, Symbol) and w.shape == node.shape)
        yield from (("wrong symbol", w) for w in alike if w.role == node.role)
    elif isinstance(node, Entry) and isinstance(index := node.args[1], Index):
        around = dict.fromkeys(i for outer in site.lineage for i in outer.free_indices)
        yield from (("wrong index", node.args[0][i]) for i in around if i.size == index.size)
    if isinstance(node, Symbol | Transpose) and node.shape[1:] == node.shape[:1] != ():
        yield "wrong transpose", transpose(node)


def kink(site: Site, words: Words) -> Meant:
    node = site.node
    inner = positive_part_operand(node) if isinstance(node, Maximum) else None
    if isinstance(node, Abs):
        yield "spurious absolute value", node.args[0]
        yield "absolute value for a positive part", pos(node.args[0])
    elif inner is not None:
        yield "spurious positive part", inner
        yield "positive part for an absolute value", abs(inner)
    elif isinstance(node, MaxOver):
        yield "maximum for a minimum", -node.rebuild((-node.body, *node.args[1:]))
    elif isinstance(node, Maximum):
        yield "maximum for a minimum", -node.rebuild([-a for a in node.args])
    elif isinstance(node, Plus | Dot | Entry) and not (site.is_subscripted or is_nonneg(node)):
        if isinstance(node, Plus):
            yield "lost positive part", pos(node)
        yield "lost absolute value", abs(node)


def other_case(site: Site, words: Words) -> Meant:
    """A formula with a positive part may have lost the case in which one term changes sign."""
    inner = positive_part_operand(site.node) if is_number(site.node) else None
    terms = () if inner is None else terms_of(inner)
    for term in terms:
        mirror = pos(add(*(-t if t == term else t for t in terms)))
        yield from (("lost case", site.node + sign * mirror) for sign in (-1, 1))


def spurious(site: Site, words: Words) -> Meant:
    if isinstance(site.parent, Plus):
        yield "spurious term", ZERO
    elif isinstance(site.parent, Times) and not site.node.shape and site.node != -ONE:
        yield "spurious factor", ONE


def offset(site: Site, words: Words) -> Meant:
    node = site.node
    if isinstance(node, Dim) or (isinstance(node, Constant) and isinstance(site.parent, Plus)):
        yield from (("off by one", node + step) for step in (-1, 1))
    elif node in scalars(words) or (isinstance(node, Plus) and ONE in node.args):
        yield "a share for its complement", simplified(1 - node)


def lost_factor(site: Site, words: Words) -> Meant:
    node = site.node
    if site.is_term and node != ZERO:
        roots = [sqrt(size) for size in words if isinstance(size, Dim)]
        for factor in (constant(4), *scalars(words), *roots):
            yield from (("wrong factor", scaled(node, f)) for f in (factor, 1 / factor))
    if isinstance(site.parent, Sum) or site.is_term:
        for w in (w for w in words if isinstance(w, Symbol) and w.role == "data" and is_number(w)):
            entries = [w[i] for i in node.free_indices if w.shape == (i.size,)]
            for factor in dict.fromkeys((*entries, multiply(*entries))) if entries else ():
                yield "lost factor", multiply(factor, node)


def lost_term(site: Site, words: Words) -> Meant:
    if site.is_term and (site.parent is None or isinstance(site.parent, Relation)):
        logarithms = [log(size) for size in words if isinstance(size, Dim)]
        for term in (ONE, *scalars(words), *logarithms):
            yield from (("lost term", site.node + sign * term) for sign in (1, -1))


LIKELY: tuple[Slip, ...] = (comparison, order, sign_or_half, exponent, name, kink)
RARER: tuple[Slip, ...] = (offset, other_case, spurious, lost_factor, lost_term)
