"""The perspective w·g(u/w) of a conjugate g, for a weight w ≥ 0 that may be a variable.

It is written as its closure, so it is right and defined at w = 0 too. Where no function of the
language is that closure, a new variable, a level, bounds it from above.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rsvm_sym.atoms.entropy import entropy
from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.geometric_mean import geometric_mean
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.norm import norm
from rsvm_sym.atoms.relative_entropy import relative_entropy
from rsvm_sym.calculus.disciplined.forms import TWO, Form, Function, Undisciplined, moves
from rsvm_sym.calculus.disciplined.rules import Rewriter, some_entry
from rsvm_sym.calculus.disciplined.squares import through_kernels
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import is_affine
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.derive.supremum import Supremum, entered, spanning, total_within
from rsvm_sym.language.arithmetic import add, sqrt
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.expression import ZERO, Expression, Vector, finite, vector
from rsvm_sym.language.indexing import stack
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.piecewise import Abs, largest, maximum, pos
from rsvm_sym.language.signs import bounds, is_nonneg, is_positive

UNATTAINED = (
    "It divides by a multiplier, so it leaves out the points where that is 0. Its value is the "
    "same, but may not be attained."
)


@dataclass(frozen=True)
class Perspective:
    """Raises `Undisciplined` for a conjugate that it cannot write."""

    supremum: Supremum
    weight: Expression
    rewriter: Rewriter

    def of(self, e: Expression, scope: Scope, direction: int = 1) -> Expression:
        """That of a convex (1) or a concave (−1) scalar, or of an affine (0) array."""
        unknowns = [s for s in e.symbols if moves(s)]
        if is_affine(e, unknowns):
            offset = simplified(e.subs(dict.fromkeys(unknowns, 0)))
            return simplified(e - offset + self.weight * offset)
        return self._form(self.rewriter.bent(e, direction, e), scope)

    def of_condition(self, condition: Relation, scope: Scope) -> Relation:
        sides, direction = condition.args, {"<=": 1, ">=": -1}.get(condition.sign, 0)
        excess = condition.left - condition.right
        if excess.shape and not is_affine(excess, [s for s in excess.symbols if moves(s)]):
            sides = some_entry(excess), ZERO
            scope = spanning(scope, sides[0].free_indices)
        left, right = self.of(sides[0], scope, direction), self.of(sides[1], scope, -direction)
        return relation(condition.sign, left, right)

    def of_power(self, base: Expression, degree: Expression, scope: Scope) -> Expression:
        """That of base^degree, where the base is not negative or the degree is above 1."""
        least, most, _ = bounds(degree)
        if degree == TWO and is_positive(self.weight.subs(self.supremum.raisable)):
            if not is_positive(self.weight):
                self.supremum.notes.append(UNATTAINED)
            return base**2 / self.weight
        if least >= 0 and most < 1:
            return geometric_mean(base, self.weight, degree)
        level = self._level(scope)
        if degree == TWO:
            cone = rotated_cone(base, self.weight, level)
        elif most < 0:
            cone = self.weight <= geometric_mean(level, base, simplified(1 / (1 - degree)))
        else:
            cone = base <= geometric_mean(level, self.weight, simplified(1 / degree))
        self.supremum.bound("cone", cone, scope)
        return level

    def _level(self, scope: Scope) -> Expression:
        return self.supremum.new(scope, 3)

    def _form(self, form: Form, scope: Scope) -> Expression:
        parts = []
        for term in form.terms:
            factor, inside = entered(term, scope)
            if isinstance(term.core, Function):
                value = self._function(term.core, inside)
            else:
                value = self.of(term.written_core, inside)
            parts.append(total_within(scope, inside, factor * value))
        return add(*parts)

    def _flat(self, form: Form, scope: Scope) -> Expression:
        """The perspective of an affine form, or a variable below that of a concave one."""
        value = self._form(form, scope)
        if form.is_affine:
            return value
        level = self._level(scope)
        self.supremum.bound("bound", level <= value, scope)
        return level

    def _magnitude(self, form: Form, scope: Scope) -> Expression:
        value = self._form(form, scope)
        return abs(value) if form.is_affine else value if is_nonneg(value) else pos(value)

    def _function(self, f: Function, scope: Scope) -> Expression:
        for excess in f.domain:
            inside = spanning(scope, excess.indices)
            self.supremum.bound("bound", self._form(excess, inside) <= 0, inside)
        first = f.pieces[0].operand
        pieces = [(piece, *entered(piece, scope)) for piece in f.pieces]
        if f.kind == "largest" and isinstance(f.source, Abs):
            return abs(self._form(first, scope))
        if f.kind == "largest":
            values = ((self._form(p.operand, inside), p) for p, _, inside in pieces)
            tops = [maximum(v, *p.inner, where=p.guard) if p.inner else v for v, p in values]
            return largest(*tops) if len(tops) > 1 else tops[0]
        if f.metric:
            v = self.of(f.metric[0], scope)
            return sqrt(inner_product(v, through_kernels(v, f.metric[1])))
        if f.kind == "root":
            squares = ((s, c * self._magnitude(p.operand, s) ** 2) for p, c, s in pieces)
            return sqrt(add(*(total_within(scope, *square) for square in squares)))
        if f.kind == "power":
            (degree,) = f.parameters
            base = (self._magnitude if bounds(degree).lower >= 1 else self._form)(first, scope)
            return self.of_power(base, degree, scope)
        if f.kind == "ratio":
            top, bottom = self._magnitude(first, scope), self._flat(f.pieces[1].operand, scope)
            level = self._level(scope)
            self.supremum.bound("cone", rotated_cone(top, bottom, level), scope)
            return level
        if f.is_weighted:
            # log Σ c·exp(t) ≤ level says that Σ c·exp(t − level) ≤ 1.
            level = self._level(scope)
            shares = ((s, c * self._exp(self._form(p.operand, s) - level, s)) for p, c, s in pieces)
            total = add(*(total_within(scope, *share) for share in shares))
            self.supremum.bound("total", total <= self.weight, scope)
            return level
        if f.atom is exp:
            return self._exp(self._form(first, scope), scope)
        if f.atom is entropy:
            return -relative_entropy(self._form(first, scope), self.weight)
        if f.atom is log:
            return -relative_entropy(self.weight, self._flat(first, scope))
        return self._other_atom(f, [inside for *_, inside in pieces], scope)

    def _exp(self, exponent: Expression, scope: Scope) -> Expression:
        level = self._level(scope)
        self.supremum.bound("cone", exponent + relative_entropy(self.weight, level) <= 0, scope)
        return level

    def _other_atom(self, f: Function, scopes: Sequence[Scope], scope: Scope) -> Expression:
        e = f.source
        if not isinstance(e, Application):
            raise Undisciplined(e, "has no perspective")
        conjugate = e.atom.conjugate
        if e.atom.takes_symmetric and e.atom.domain:
            raise Undisciplined(e, "has no perspective")
        if conjugate is None or finite(conjugate(e.operand, *e.parameters)[0]) != ZERO:
            if (formula := e.unfolded()) is None or not f.is_total:
                raise Undisciplined(e, "has no perspective")
            # The symbolic rules would find the atom again in its formula.
            return self._form(Rewriter(self.rewriter.is_nonneg).bent(formula, f.bend, e), scope)
        # Its conjugate is 0, so it is homogeneous, and is its own perspective.
        is_even = e.atom.monotonicity == "even"
        entries = [
            (self._magnitude if is_even and not p.operand.is_affine else self._form)(p.operand, s)
            for p, s in zip(f.pieces, scopes, strict=True)
        ]
        listed = isinstance(e.operand, Vector) and e.atom.rank == 1
        operand = vector(*entries) if listed else stack(entries[0], *f.pieces[0].inner)
        return e.rebuild((operand, *e.parameters))


def rotated_cone(size: Expression, first: Expression, second: Expression) -> Relation:
    """size² ≤ first·second, with neither of those negative."""
    return norm(vector(2 * size, abs(first - second))) <= first + second
