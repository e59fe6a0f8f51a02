"""A convex function as a supremum of affine ones: c·f(t) = sup over u of u·t − c·f*(u/c).

Applied to each function in the disciplined form of a Lagrangian, from the outside in, it leaves
something affine in the primal variables. By Fenchel's theorem the infimum over them and the
supremum over u commute. A slope u that is paired with a curved operand is that operand's weight.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rsvm_sym.atoms.geometric_mean import geometric_mean
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.disciplined.forms import TWO, Form, Function, Undisciplined, WeightedOperand
from rsvm_sym.calculus.disciplined.problems import sign_test
from rsvm_sym.calculus.disciplined.rules import TRENDS, Rewriter
from rsvm_sym.calculus.disciplined.squares import through_kernels
from rsvm_sym.calculus.monotonicity import trend
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import has_variables, is_affine, positive_part_operand, terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.perspective import Perspective, rotated_cone
from rsvm_sym.derive.supremum import (
    Supremum,
    entered,
    guard_of,
    spanning,
    total_within,
    with_plain_indices,
)
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.arithmetic import add, sqrt
from rsvm_sym.language.atoms import Apply
from rsvm_sym.language.conditions import CONES, TRUE, Condition, Relation, eq, exists, relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression, constant, finite
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import dot
from rsvm_sym.language.matrices import inner_product, inv
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Abs, choose, pos
from rsvm_sym.language.signs import bounds, is_positive
from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import NONNEGATIVE, SYMMETRIC, symbol
from rsvm_sym.language.symmetry import definiteness

NOT_JOINTLY_CONVEX = (
    "It multiplies a conjugate by a variable, since that conjugate has no perspective in convex "
    "form. It is exact, but solve does not take it."
)


class ConvexTerm(NamedTuple):
    """The sum over `scope` of `weight` ≥ 0 times the function, or its negative if it is concave."""

    function: Function
    weight: Expression
    scope: Scope


class SlopeTerm(NamedTuple):
    """The sum over `scope` of `slope` times `operand`, which is a form or an affine array."""

    slope: Expression
    operand: Form | Expression
    scope: Scope


class Gauge(NamedTuple):
    """The largest sum of `pairings` over slopes whose `size` is at most 1."""

    size: Expression
    pairings: list[SlopeTerm]
    has_kernel: bool = False


# The value and the conditions of a conjugate, at its slopes divided by a unit.
Conjugate = Callable[[Expression], tuple[Expression, Sequence[Condition]]]


def in_the_way(term: Expression, reason: str) -> DerivationError:
    return DerivationError(f"the dual has no closed form because of {term}, which {reason}.")


@dataclass
class Linearisation(Supremum):
    _pending: dict[Hashable, ConvexTerm] = field(default_factory=dict)

    def absorb(self, form: Form, weight: Expression, scope: Scope) -> None:
        """Add the sum over the scope of weight·form, which is convex."""
        for term in form.terms:
            factor, inside = entered(term, scope)
            if isinstance(term.core, Function):
                self._postpone(ConvexTerm(term.core, weight * factor * term.core.bend, inside))
            else:
                self.affine.append(inside.total(weight * factor * term.written_core))

    def finish(self) -> None:
        """Replace every function, the outermost first."""
        while self._pending:
            key = max(self._pending, key=lambda k: self._pending[k].function.source.depth)
            function, weight, scope = self._pending.pop(key)
            self._replace(function, simplified(weight), scope)
        self.affine = list(map(with_plain_indices, self.affine))
        self.costs = list(map(with_plain_indices, self.costs))

    def _postpone(self, term: ConvexTerm) -> None:
        """Gather the weights of each function, so that it gets one variable."""
        function, weight, scope = term
        needed, kept = set(function.source.free_indices), []
        for index, guard in reversed(scope.frames):
            if index is None or index in needed:
                kept.append((index, guard))
                needed |= set(guard.free_indices)
            else:
                weight = Scope((), ((index, guard),)).total(weight)
                if (guard != TRUE or may_be_empty(index.size)) and domain(function.source):
                    # Where the sum is empty, the function need not be defined.
                    kept.append((None, exists(guard, index)))
                    needed |= set(guard.free_indices)
        scope = Scope(scope.free, tuple(reversed(kept)))
        key = likeness(scope.total(function.source)), len(kept)
        if (earlier := self._pending.get(key)) is not None:
            renamed = weight.subs(dict(zip(scope.bound, earlier.scope.bound, strict=True)))
            function, weight, scope = earlier.function, earlier.weight + renamed, earlier.scope
        self._pending[key] = ConvexTerm(function, weight, scope)

    def _replace(self, f: Function, weight: Expression, scope: Scope) -> None:
        if (gauge := self._gauge(f, scope, rank=2)) is not None:
            size = gauge.size
            if isinstance(size, Abs) and positive_part_operand(f.source) is not None:
                size = size.args[0]
            self.bound("bound", size <= weight, scope)
            self._pair(gauge.pairings)
        elif f.kind == "power":
            rule = self._power if bounds(f.parameters[0]).lower >= 1 else self._low_power
            rule(f, f.parameters[0], weight, scope)
        elif f.kind == "ratio":
            self._ratio(f, weight, scope)
        elif f.kind == "largest" or f.is_weighted:
            self._mixture(f, weight, scope)
        elif f.kind == "atom":
            self._atom(f, weight, scope)
        else:
            raise in_the_way(f.source, "has no known conjugate")

    def _pair(self, pairings: Sequence[SlopeTerm], scale: Expression = ONE) -> None:
        for slope, operand, scope in pairings:
            if isinstance(operand, Form):
                self.absorb(operand, scale * slope, scope)
            else:
                self.affine.append(scope.total(inner_product(scale * slope, simplified(operand))))

    def _slope(self, operand: Form, scope: Scope, rank: int, *, signed: bool) -> Expression:
        u = self.new(scope, rank, (), NONNEGATIVE if signed and not operand.is_affine else None)
        if signed:
            self.bound("nonneg", u >= 0, scope)
        return u

    def _slopes(
        self, f: Function, scope: Scope, rank: int, direction: int
    ) -> tuple[Expression, list[SlopeTerm]]:
        """A slope for an atom's operand. With a `direction`, it is a variable ≥ 0 times that."""
        operand, sign = f.source.args[0], constant(direction or 1)
        curved = [not piece.operand.is_affine for piece in f.pieces]
        declared = SYMMETRIC if f.atom and f.atom.takes_symmetric else None
        u = self.new(scope, rank, operand.shape, NONNEGATIVE if all(curved) else declared)
        if direction or all(curved):
            self.bound("nonneg", u >= 0, scope)
        if u.shape and is_affine(operand, [s for s in operand.symbols if has_variables(s)]):
            return sign * u, [SlopeTerm(sign * u, operand, scope)]
        pairings = []
        for k, piece in enumerate(f.pieces):
            entry = u[piece.inner] if piece.inner or not u.shape else u[k]
            if curved[k] and not (direction or all(curved)):
                self.bound("nonneg", entry >= 0, scope)
            pairings.append(SlopeTerm(sign * entry, piece.operand, entered(piece, scope)[1]))
        return sign * u, pairings

    def _gauge(self, f: Function, scope: Scope, rank: int) -> Gauge | None:
        """That of a norm, an absolute value, a positive part or a root of squares."""
        e = f.source
        if isinstance(e, Norm):
            u, pairings = self._slopes(f, scope, rank, 0)
            self._grows([piece.operand for piece in f.pieces])
            (unit_ball,) = e.atom.declared("conjugate")(u, *e.parameters)[1]
            return Gauge(unit_ball.left, pairings)
        if f.kind == "largest" and (isinstance(e, Abs) or positive_part_operand(e) is not None):
            operand = f.pieces[e.args[0] == ZERO].operand
            u = self._slope(operand, scope, rank, signed=not isinstance(e, Abs))
            self._grows([operand])
            return Gauge(abs(u), [SlopeTerm(u, operand, scope)])
        if f.metric:
            v, matrices = f.metric
            u = self.new(scope, rank, v.shape)
            if len(matrices) == 1 and definiteness(matrices[0]) == 2:
                return Gauge(sqrt(dot(u, dot(inv(matrices[0]), u))), [SlopeTerm(u, v, scope)])
            size = sqrt(inner_product(u, through_kernels(u, matrices)))
            return Gauge(size, [SlopeTerm(u, through_kernels(v, matrices), scope)], True)
        if f.kind != "root":
            return None
        squares, pairings, has_kernel = [], [], False
        for piece in f.pieces:
            weight, inside = entered(piece, scope)
            part = self._magnitude(piece.operand, inside, rank)
            squares.append(total_within(scope, inside, part.size**2))
            pairings += [p._replace(slope=sqrt(weight) * p.slope) for p in part.pairings]
            has_kernel |= part.has_kernel
        return Gauge(sqrt(add(*squares)), pairings, has_kernel)

    def _magnitude(self, operand: Form, scope: Scope, rank: int) -> Gauge:
        """The gauge of |operand|, where that is affine, or convex and not negative."""
        if (only := operand.only_function) and (gauge := self._gauge(only, scope, rank)):
            return gauge
        u = self._slope(operand, scope, rank, signed=not operand.is_affine)
        self._grows([operand])
        return Gauge(abs(u), [SlopeTerm(u, operand, scope)])

    def _grows(self, operands: Sequence[Form]) -> None:
        if all(operand.is_affine for operand in operands):
            self.slopes[-1].growth = "with magnitude"

    def _power(self, f: Function, p: Expression, c: Expression, scope: Scope) -> None:
        """|t|^p for p ≥ 1."""
        base, rank = f.pieces[0].operand, 0 if p == TWO else 1
        if f.domain:
            # The power is defined for t ≥ 0 only, which makes a negative slope free.
            u = self._slope(base, scope, rank, signed=False)
            gauge = Gauge(pos(u), [SlopeTerm(u, base, scope)])
        else:
            gauge = self._magnitude(base, scope, rank)
        size, scale, may_be_linear = gauge.size, ONE, bounds(p).lower == 1
        degree = simplified(1 + 1 / (p - 1)) if not may_be_linear else ONE
        if may_be_linear:
            level = self.new(scope, 3)
            self.bound("cone", size <= p * geometric_mean(c, level, simplified(1 / p)), scope)
            cost = level
        elif has_variables(c) or (f.domain and not is_positive(c)):
            cost = self._perspective(c).of_power(size / p, degree, scope)
        elif is_positive(c) and not gauge.has_kernel:
            cost = c * (size / (c * p)) ** degree
        else:
            # With u scaled by the weight, nothing is divided by it.
            cost, scale = c * size**degree, c * p
        self.costs.append(scope.total((p - 1) * cost))
        self._pair(gauge.pairings, scale)

    def _low_power(self, f: Function, p: Expression, c: Expression, scope: Scope) -> None:
        """−t^p for 0 < p < 1, and t^p for p < 0."""
        base, degree = f.pieces[0].operand, simplified(p / (p - 1))
        u = self._slope(base, scope, 1, signed=True)
        if is_positive(c) and not has_variables(c) and isinstance(p, Constant):
            cost = c * (u / (c * abs(p))) ** degree
        elif f.bend > 0:
            cost = geometric_mean(u / -p, c, degree)
        else:
            cost = self._perspective(c).of_power(u / p, degree, scope)
        self.costs.append(scope.total((p - 1) * f.bend * cost))
        self.absorb(base, -u, scope)

    def _ratio(self, f: Function, c: Expression, scope: Scope) -> None:
        """c·s²/t is the largest u·s − v·t with u² ≤ 4cv."""
        top, bottom = (piece.operand for piece in f.pieces)
        gauge = self._magnitude(top, scope, 1)
        v = self.new(scope, 1)
        if is_positive(c) and not has_variables(c):
            self.bound("bound", gauge.size**2 / (4 * c) <= v, scope)
        else:
            self.bound("cone", rotated_cone(gauge.size / 2, c, v), scope)
        self._pair([*gauge.pairings, SlopeTerm(-v, bottom, scope)])

    def _mixture(self, f: Function, c: Expression, scope: Scope) -> None:
        """A maximum is the largest average. A weighted atom has a share for each term too."""
        shares, pairings = [], []
        for piece, weight, inside in _candidates(f, scope):
            u = self._slope(piece.operand, inside, 2, signed=True)
            if weight != ONE and is_positive(weight):
                # A weighted atom is a function of Σ c·exp(t), and c·exp(t) is exp(t + log c).
                pairings.append(SlopeTerm(u, log(weight), inside))
                weight = ONE
            shares.append((u, weight, inside))
            pairings.append(SlopeTerm(weight * u, piece.operand, inside))

        def total(term: Callable[[Expression], Expression]) -> Expression:
            return add(*(total_within(scope, inside, w * term(u)) for u, w, inside in shares))

        def conjugate(unit: Expression) -> tuple[Expression, Sequence[Condition]]:
            whole = eq(total(lambda u: u / unit), choose(guard_of(scope), 1, 0))
            if f.atom is None:
                return ZERO, [whole]
            # The conjugate is a sum over the shares, on the simplex.
            s = symbol("s", (1,), "variable")
            value = finite(f.atom.declared("conjugate")(s)[0])
            return total(lambda u: simplified(value.subs({s: u / unit}))), [whole]

        self._charge(ConvexTerm(f, c, scope), conjugate, pairings, "total")

    def _atom(self, f: Function, c: Expression, scope: Scope) -> None:
        atom = f.atom
        if atom is None or atom.conjugate is None:
            raise in_the_way(f.source, "has no conjugate. Give its atom one, by conjugate=")
        is_flat = all(piece.operand.is_affine for piece in f.pieces)
        # Slopes of one sign would extend the function past an edge of its domain on that side.
        direction = 0 if f.domain and is_flat else f.bend * TRENDS[atom.monotonicity]
        s = symbol(
            "s", f.source.args[0].shape, "variable", SYMMETRIC if atom.takes_symmetric else None
        )
        if {s < 0, s <= 0} & set(atom.conjugate(s, *f.parameters)[1]):
            direction = -1
        slope, pairings = self._slopes(f, scope, 1, direction)
        own = self.slopes[-1]

        def conjugate(unit: Expression) -> tuple[Expression, Sequence[Condition]]:
            value, conditions = atom.declared("conjugate")(simplified(slope / unit), *f.parameters)
            return finite(value), conditions

        self._charge(ConvexTerm(f, c, scope), conjugate, pairings, "bound")
        value, conditions = conjugate(ONE)
        if is_flat and isinstance(value, Apply) and trend(value, 0) > 0 and not conditions:
            is_shift = not has_variables(simplified(value.operand - slope))
            own.growth = "with value" if is_shift and not direction else None
        for excess in () if is_flat else f.domain:
            inside = spanning(scope, excess.indices)
            self.absorb(excess, self._slope(excess, inside, 2, signed=True), inside)

    def _perspective(self, weight: Expression, known: Sequence[Relation] = ()) -> Perspective:
        return Perspective(self, weight, Rewriter(sign_test(known), symbolic=True))

    def _charge(
        self,
        term: ConvexTerm,
        conjugate: Conjugate,
        pairings: list[SlopeTerm],
        kind: str,
    ) -> None:
        """Add c·f*(u/c) to the costs, and the pairings of the slopes u."""
        f, c, scope = term
        is_data = not has_variables(c)
        unit = c if is_data and is_positive(c) else ONE
        value, stated = conjugate(unit)
        conditions = [_closed(condition, value, f.source) for condition in stated]
        if not (is_data and is_positive(c)) and (not is_data or not f.is_total or value == ZERO):
            if self._in_perspective(term, value, conditions, kind):
                return self._pair(pairings)
            if not f.is_total:
                raise in_the_way(
                    f.source,
                    "has a factor that may be 0 and a conjugate with no perspective. "
                    "Put it in the objective, with a factor declared positive",
                )
            if not is_data:
                self.notes.append(NOT_JOINTLY_CONVEX)
        self.costs += [scope.total(c * part) for part in terms_of(simplified(value))]
        for condition in conditions:
            sides = (_distributed(unit, side) for side in condition.args)
            self.bound(kind, relation(condition.sign, *sides), scope, f.source)
        # With u scaled by the weight, nothing is divided by it.
        return self._pair(pairings, ONE if unit == c else c)

    def _in_perspective(
        self, term: ConvexTerm, value: Expression, conditions: Sequence[Relation], kind: str
    ) -> bool:
        source, scope = term.function.source, term.scope
        before = len(self.slopes), len(self.bounds), len(self.notes)
        margins = (c.gap for c in conditions if not c.is_loewner)
        perspective = self._perspective(term.weight, [simplified(e) >= 0 for e in margins])
        try:
            for condition in conditions:
                self.bound(kind, perspective.of_condition(condition, scope), scope, source)
            self.costs.append(scope.total(perspective.of(simplified(value), scope)))
        except Undisciplined:
            del self.slopes[before[0] :], self.bounds[before[1] :], self.notes[before[2] :]
            return False
        return True


def _candidates(f: Function, scope: Scope) -> list[tuple[WeightedOperand, Expression, Scope]]:
    """Each piece with its weight and its scope. A maximum of maxima is one maximum."""
    found = []
    for piece in f.pieces:
        (weight, inside), only = entered(piece, scope), piece.operand.only_function
        if only and f.kind == only.kind == "largest" and not isinstance(only.source, Abs):
            found += _candidates(only, inside)
        else:
            found.append((piece, weight, inside))
    return found


def _distributed(factor: Expression, e: Expression) -> Expression:
    terms = (factor * term for term in terms_of(simplified(e)))
    return simplified(broadcast(add(*terms), e.shape))


def _closed(condition: Condition, conjugate: Expression, whole: Expression) -> Relation:
    """A constraint for a condition. It may be strict only where the formula fails at the edge."""

    def edges(r: Node) -> set[Hashable]:
        if not isinstance(r, Relation) or r.sign not in ("<", ">", "!="):
            return set()
        signs = {">": (1,), "<": (-1,), "!=": (1, -1)}[r.operator]
        return {likeness(simplified((r.left - r.right) * sign)) for sign in signs}

    if isinstance(condition, Relation) and condition.sign in CONES:
        return condition
    is_strict = isinstance(condition, Relation) and condition.sign in ("<", ">")
    if is_strict and any(edges(condition) & edges(needed) for needed in domain(conjugate)):
        return relation(condition.operator + "=", *condition.args)
    raise in_the_way(whole, "has a conjugate with a condition that is not >=, <= or rs.eq")
