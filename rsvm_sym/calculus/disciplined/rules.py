"""The rules that turn an expression into a form of the same value, or say why none applies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from rsvm_sym.atoms.entropy import entropy
from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.logsumexp import LOGSUMEXP
from rsvm_sym.atoms.norm import Norm, norm
from rsvm_sym.atoms.softplus import softplus
from rsvm_sym.calculus.disciplined.forms import (
    TWO,
    Affine,
    Form,
    Function,
    Summand,
    Undisciplined,
    Unknown,
    WeightedOperand,
    gathered,
    is_axis,
    moves,
    unique_index,
)
from rsvm_sym.calculus.disciplined.squares import (
    Square,
    SummedProduct,
    as_square,
    opened,
    through_kernels,
)
from rsvm_sym.calculus.terms import is_affine, quadratic_form, terms_of
from rsvm_sym.language.abstract import Abstract
from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times, divide, multiply, power, sqrt
from rsvm_sym.language.atoms import Application, Apply
from rsvm_sym.language.conditions import Condition, Relation, all_of, eq, negation
from rsvm_sym.language.domain import is_evident
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression, Vector, constant
from rsvm_sym.language.indexing import Lookup, root_and_positions, stack, subscripts_of
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.linear import Dot, sum_over
from rsvm_sym.language.matrices import Inverse, inner_product
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver, choose
from rsvm_sym.language.signs import bounds, is_nonneg, is_nonpos, is_positive, is_psd
from rsvm_sym.language.symbols import Index, Symbol, symbol
from rsvm_sym.language.uncertainty import WorstCase

BENDS = {1: "convex", -1: "concave", 0: "affine"}
TRENDS = {"increasing": 1, "decreasing": -1, "even": 0, None: 0}
MINUS_ONE = constant(-1)


def some_entry(array: Expression) -> Expression:
    """The array at new indices, which are then free."""
    return array[tuple(unique_index(size) for size in array.shape)]


class Rewriter:
    """Rewrites scalars. A function that is met twice is the same object both times.

    A form has the expression's value wherever all that `is_nonneg` accepts is indeed at least 0.
    A solver needs it taken apart into entries. A formula for every size needs the same rules to
    stop early, so if it is `symbolic`, affine parts, ‖v‖² and vᵀKv stay whole.
    """

    def __init__(
        self, is_nonneg: Callable[[Expression], bool] = is_nonneg, *, symbolic: bool = False
    ) -> None:
        self.is_nonneg, self.symbolic = is_nonneg, symbolic
        self._forms: dict[Expression, Form] = {}

    def form(self, expression: Expression) -> Form:
        return gathered(self._terms(SummedProduct((expression,)), expression))

    def bent(self, operand: Expression, direction: int, whole: Expression) -> Form:
        """The form of an operand of `whole`, which needs it convex, concave or affine."""
        form = self.form(operand)
        if not form.bends(direction):
            raise Undisciplined(whole, f"needs {operand} to be {BENDS[direction]}")
        return form

    def _terms(self, product: SummedProduct, source: Expression) -> list[Summand]:
        while True:
            moving = [k for k, factor in enumerate(product.factors) if moves(factor)]
            if not moving:
                return [Summand(ONE).within(*product)]
            if self.symbolic and len(moving) == 1:
                whole = self._whole(product.factors[moving[0]])
                if whole is not None:
                    return _times(product.replacing(moving[0], SummedProduct(())), whole)
            if len(moving) == 1 and (found := _in_a_kernel(product.factors[moving[0]])):
                product = product.replacing(moving[0], found.factored())
            elif len(moving) == 2 and (square := as_square(product)):
                if self.symbolic:
                    return self._whole_square(square)
                product = square.factored()
            elif len(moving) == 2 and (known := _as_entropy(product, *moving)):
                product = known
            elif step := next(_openings(product, moving), None):
                product = step
            else:
                break
        if len(moving) > 1:
            return self._nonlinear_product(product, moving, source)
        (position,) = moving
        if alternatives := _alternatives(product.factors[position]):
            return self._distributed(product, position, alternatives, source)
        factor = product.factors[position]
        if factor not in self._forms:
            self._forms[factor] = self._single(factor)
        return _times(product.replacing(position, SummedProduct(())), self._forms[factor])

    def _whole(self, factor: Expression) -> Form | None:
        if is_affine(factor, [s for s in factor.symbols if moves(s)]):
            return Form.of(Affine(factor))
        if isinstance(factor, Dot) and likeness(factor.left) == likeness(factor.right):
            return self.form(norm(factor.left) ** 2)
        if (found := quadratic_form(factor)) is not None:
            return self._quadratic_form(found[1], found[:1])
        return None

    def _whole_square(self, square: Square) -> list[Summand]:
        outside, base, kernels = square
        tied = distinct(index for index, _ in kernels)
        entry = base._replace(summed=tuple(i for i in base.summed if i not in tied)).total()
        if tied:
            matrices = tuple(multiply(*(K for i, K in kernels if i == index)) for index in tied)
            return _times(outside, self._quadratic_form(stack(entry, *tied), matrices))
        used = {i for part in (*outside.factors, *outside.guards) for i in part.free_indices}
        for k in outside.summed[-1:]:
            if is_axis(k) and k not in used:
                outside, entry = outside._replace(summed=outside.summed[:-1]), norm(stack(entry, k))
        return _times(outside, self.form(entry**2))

    def _quadratic_form(self, array: Expression, kernels: tuple[Expression, ...]) -> Form:
        source = inner_product(array, through_kernels(array, kernels))
        inner = tuple(map(unique_index, array.shape))
        piece = WeightedOperand(self.bent(array[inner], 0, source), inner)
        root = Form.of(Function("root", 1, sqrt(source), (piece,), metric=(array, kernels)))
        return Form.of(Function("power", 1, source, (WeightedOperand(root),), (TWO,)))

    def _distributed(
        self,
        product: SummedProduct,
        position: int,
        parts: Iterable[SummedProduct],
        source: Expression,
    ) -> list[Summand]:
        terms = []
        for part in parts:
            # A term of a plain sum is the clearest thing to name if it has no form.
            alone = len(product.factors) == 1 and len(part.factors) == 1
            terms += self._terms(
                product.replacing(position, part), part.factors[0] if alone else source
            )
        return terms

    def _nonlinear_product(
        self, product: SummedProduct, moving: Sequence[int], source: Expression
    ) -> list[Summand]:
        factors = [product.factors[k] for k in moving]
        if len(set(map(likeness, factors))) == 1:
            data = (factor for factor in product.factors if not moves(factor))
            repeated = (*data, power(factors[0], len(factors)))
            return self._terms(product._replace(factors=repeated), source)
        for position, factor in zip(moving, factors, strict=True):
            if isinstance(factor, Power) and factor.exponent == MINUS_ONE:
                return self._quotient(
                    product.replacing(position, SummedProduct(())), factor, source
                )
        if len(moving) == 2:
            for position, factor in enumerate(product.factors):
                if (part := opened(factor)) and _ties(factor, product):
                    return self._terms(product.replacing(position, part), source)
            for position, factor in enumerate(product.factors):
                if (moves(factor) or _ties(factor, product)) and (parts := _alternatives(factor)):
                    return self._distributed(product, position, parts, source)
        raise Undisciplined(source, "multiplies variables, and is not seen to be a sum of squares")

    def _quotient(
        self, numerator: SummedProduct, reciprocal: Power, source: Expression
    ) -> list[Summand]:
        """Σ c f² / g is convex for c ≥ 0 and a concave g > 0."""
        if not self.is_nonneg(reciprocal.base):
            raise Undisciplined(source, f"divides by {reciprocal.base}, which may be negative")
        denominator = WeightedOperand(self.bent(reciprocal.base, -1, source))
        outer = tuple(index for index in numerator.summed if index in reciprocal.free_indices)
        inner = tuple(index for index in numerator.summed if index not in outer)
        terms = []
        for term in self._terms(numerator._replace(summed=inner), source):
            if term.core is None:
                top, value = WeightedOperand(Form((Summand(ONE),))), reciprocal
            elif isinstance(term.core, Function) and term.core.is_square:
                top, value = term.core.pieces[0], multiply(term.core.source, reciprocal)
            else:
                raise Undisciplined(source, "divides by a variable, and what is above is no square")
            ratio = Function("ratio", 1, value, (top, denominator), is_total=False)
            terms.append(replace(term, core=ratio).within((), (), outer))
        return terms

    def _single(self, factor: Expression) -> Form:
        root, positions = root_and_positions(factor)
        match root:
            case Symbol() if root.role in ("variable", "argument"):
                return Form.of(Unknown(root, positions))
            case Lookup() if isinstance(variable := subscripts_of(factor)[0], Symbol):
                steps = subscripts_of(factor)[1]
                pads = (s for s in steps if isinstance(s, Lookup) and s.is_padded)
                inside = all_of(*(c for step in pads for c in step.bounds_to_keep))
                entry = Unknown(variable, tuple(step.args[1] for step in steps))
                return Form((Summand(choose(inside, 1, 0), entry),))
            case Inverse():
                raise Undisciplined(
                    root, "inverts a variable. Bound it by a Schur complement, with rs.block"
                )
            case Provided() if not any(map(moves, root.conditions)):
                return self.form(root.body[positions])
            case Abs():
                form = self._magnitude(root.args[0], root)
                if not form.is_affine:
                    return form
                return Form.of(
                    Function("largest", 1, root, (WeightedOperand(form), WeightedOperand(-form)))
                )
            case Maximum():
                pieces = tuple(
                    WeightedOperand(self.bent(operand, 1, root)) for operand in root.args
                )
                return Form.of(Function("largest", 1, root, pieces))
            case MaxOver() if not moves(root.where):
                k = unique_index(root.bound_index.size, root.bound_index.name)
                body, where = (part.subs({root.bound_index: k}) for part in root.args[:2])
                piece = WeightedOperand(self.bent(body, 1, root), (k,), choose(where, 1, 0), where)
                return Form.of(Function("largest", 1, root, (piece,)))
            case Power():
                return self._power(root)
            case Application():
                return self._apply(root)
            case Abstract() if not any(map(moves, root.tables)):
                k = unique_index(root.operand.shape[0])
                piece = WeightedOperand(self.bent(root.operand[k], 0, root), (k,))
                return Form.of(Function("opaque", 1, root, (piece,), root.tables))
            case WorstCase() if not any(map(moves, root.args[1:])):
                piece = WeightedOperand(self.bent(root.args[0][positions], 1, root))
                return Form.of(Function("opaque", 1, root, (piece,), root.args[1:]))
        raise Undisciplined(factor, "has a variable in a condition, or where only data may be")

    def _magnitude(self, operand: Expression, whole: Expression) -> Form:
        """A form with the operand's absolute value: affine, or convex and not negative."""
        form = self.form(operand)
        if form.is_affine or (form.bends(1) and self.is_nonneg(operand)):
            return form
        if form.bends(-1) and is_nonpos(operand):
            return -form
        raise Undisciplined(whole, f"needs {operand} to be affine, or convex and not negative")

    def _power(self, node: Power) -> Form:
        base, exponent = node.base, node.exponent
        if moves(exponent):
            if moves(base) or not is_positive(base):
                raise Undisciplined(
                    node, "has a variable exponent, so needs a base of data above 0"
                )
            return self.form(exp(exponent * log(base)))
        degree = exponent.value if isinstance(exponent, Constant) else None
        if degree == 2 and isinstance(base, Norm) and base.order == TWO and not self.symbolic:
            if isinstance(base.operand, Vector):
                return self.form(sum((entry**2 for entry in base.operand.args), ZERO))
            k = unique_index(base.operand.shape[0])
            return self.form(sum_over(base.operand[k] ** 2, k))
        if degree is not None and 0 < degree < 1:
            if 2 * degree >= 1 and (root := self._gathering(base, node, of_squares=True)):
                return root if 2 * degree == 1 else self.form(sqrt(base) ** (2 * degree))
            piece = WeightedOperand(self.bent(base, -1, node))
            return Form.of(Function("power", -1, node, (piece,), (exponent,), is_total=False))
        if degree and degree > 0 and degree % 2 == 0:
            piece = WeightedOperand(self._magnitude(base, node))
            return Form.of(Function("power", 1, node, (piece,), (exponent,)))
        least, most, _ = bounds(exponent)
        if least < 1 and most >= 0:
            raise Undisciplined(node, "needs an exponent declared by at_least=1, or a number")
        # A fractional power of a negative number is undefined, which bounds the base by itself.
        signed = self.is_nonneg(base)
        if not signed and (degree is None or degree % 1 == 0):
            raise Undisciplined(node, f"needs {base} ≥ 0, from a declaration or a constraint")
        form = self.bent(base, -1 if most < 0 else 1 if signed else 0, node)
        domain = () if signed or most < 0 else (-form,)
        total = signed and least >= 1
        return Form.of(
            Function("power", 1, node, (WeightedOperand(form),), (exponent,), None, domain, total)
        )

    def _gathering(
        self, operand: Expression, whole: Expression, *, of_squares: bool
    ) -> Form | None:
        """√(Σ c f²) or log Σ c·exp(f), if the operand is such a sum with every c ≥ 0."""
        pieces = []
        for term in self.form(operand).terms:
            core = term.core
            if not is_nonneg(term.weight) or isinstance(core, Unknown | Affine):
                return None
            if core is None:
                inner = Form((Summand(ONE if of_squares else ZERO),))
            elif core.is_square if of_squares else core.atom is exp:
                inner = core.pieces[0].operand
            else:
                return None
            pieces.append(WeightedOperand(inner, term.summed, term.weight, term.guard))
        if of_squares:
            return Form.of(Function("root", 1, whole, tuple(pieces)))
        return Form.of(Function("atom", 1, whole, tuple(pieces), atom=LOGSUMEXP, is_weighted=True))

    def _apply(self, node: Application) -> Form:
        atom, operand = node.atom, node.operand
        if atom is log and self.symbolic and (exponent := _beside_one(operand)) is not None:
            return self.form(softplus(exponent))
        if atom is log and (found := self._gathering(operand, node, of_squares=False)):
            return found
        if any(map(moves, node.parameters)):
            raise Undisciplined(node, "has a variable in a parameter")
        is_total = atom.domain is None or not any(map(moves, atom.domain(*node.args)))
        is_bare = atom.cones is None or (self.symbolic and atom.conjugate is None)
        if is_total and is_bare and (unfolded := node.unfolded()) is not None:
            with suppress(Undisciplined):
                return self.form(unfolded)
        if atom.curvature is None:
            raise Undisciplined(node, f"applies {atom.name}, which declares no curvature")
        bend = 1 if atom.curvature == "convex" else -1

        def piece(entry: Expression, inner: tuple[Index, ...] = ()) -> WeightedOperand:
            if atom.monotonicity == "even":
                return WeightedOperand(self._magnitude(entry, node), inner)
            return WeightedOperand(self.bent(entry, bend * TRENDS[atom.monotonicity], node), inner)

        if isinstance(operand, Vector) and atom.rank == 1:
            pieces = tuple(map(piece, operand.args))
        else:
            inner = tuple(map(unique_index, operand.shape))
            pieces = (piece(operand[inner], inner),)
        domain: tuple[Form, ...] = ()
        if not atom.is_built_in:
            # The atom's own domain must be convex, and so must the operand make a convex set.
            self._domain(node, symbol("t", operand.shape, "variable"))
            domain = self._domain(node, operand)
        return Form.of(
            Function("atom", bend, node, pieces, node.parameters, atom, domain, is_total)
        )

    def _domain(self, node: Application, operand: Expression) -> tuple[Form, ...]:
        conditions = node.atom.domain(operand, *node.parameters) if node.atom.domain else ()
        forms = []
        for condition in conditions:
            if not moves(condition) or is_evident(condition):
                continue
            if not isinstance(condition, Relation) or condition.sign not in ("<", "<=", ">", ">="):
                raise Undisciplined(node, f"needs {condition}, which is no plain bound")
            left, right = condition.args[:: 1 if "<" in condition.operator else -1]
            forms.append(self.bent(some_entry(left - right), 1, node))
        return tuple(forms)


def _in_a_kernel(factor: Expression) -> Square | None:
    """vᵀKv for a semidefinite formula K, whose entries do not show that."""
    if (found := quadratic_form(factor)) is None or is_psd(found[0]):
        return None
    k = unique_index(found[1].shape[0])
    return Square(SummedProduct(()), SummedProduct((found[1][k],), (), (k,)), ((k, found[0]),))


def _times(outside: SummedProduct, form: Form) -> list[Summand]:
    return [term.within(*outside) for term in form.terms]


def _beside_one(e: Expression) -> Expression | None:
    """The t of 1 + exp(t)."""
    match [term for term in terms_of(e) if term != ONE]:
        case [Apply() as only] if only.atom is exp and len(terms_of(e)) == 2:
            return only.operand
    return None


def _openings(product: SummedProduct, moving: Sequence[int]) -> Iterator[SummedProduct]:
    """The product with one moving factor opened: plain products first, which may hide patterns."""
    order = sorted(moving, key=lambda k: not isinstance(product.factors[k], Times | Named))
    for position in order:
        part = opened(product.factors[position])
        if part is None:
            continue
        if any(map(moves, part.guards)):
            raise Undisciplined(product.factors[position], "has a variable in its condition")
        yield product.replacing(position, part)


def _alternatives(factor: Expression) -> list[SummedProduct]:
    """Products that add up to the factor, if it is a sum, a choice by data or a list's entry."""
    root, positions = root_and_positions(factor)
    match root:
        case Plus():
            return [SummedProduct((term,)) for term in root.args]
        case Cases() if not moves(root.condition):
            guards: list[Condition] = [root.condition, negation(root.condition)]
            return [SummedProduct((b,), (g,)) for b, g in zip(root.args[1:], guards, strict=True)]
        case Vector():
            rest = positions[1:]
            return [
                SummedProduct((e[rest],), (eq(positions[0], k),)) for k, e in enumerate(root.args)
            ]
    return []


def _ties(factor: Expression, product: SummedProduct) -> bool:
    """Whether a factor of data depends on more than one summed index, as a kernel does."""
    return len(set(factor.free_indices) & set(product.summed)) > 1


def _as_entropy(product: SummedProduct, first: int, second: int) -> SummedProduct | None:
    """t·log(ct) as −entropy(ct)/c, for data c > 0."""
    for plain, logarithm in ((first, second), (second, first)):
        factor = product.factors[logarithm]
        if not (isinstance(factor, Apply) and factor.atom is log):
            continue
        parts = factor.operand.args if isinstance(factor.operand, Times) else (factor.operand,)
        scale = multiply(*(part for part in parts if not moves(part)))
        rest = multiply(*filter(moves, parts))
        if is_positive(scale) and likeness(rest) == likeness(product.factors[plain]):
            factors = list(product.factors)
            factors[plain], factors[logarithm] = divide(-1, scale), entropy(factor.operand)
            return product._replace(factors=tuple(factors))
    return None
