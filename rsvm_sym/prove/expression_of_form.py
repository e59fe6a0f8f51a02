"""From a normal form back to an expression, in the words of expressions that are at hand."""

from collections.abc import Iterable
from fractions import Fraction

from rsvm_sym.atoms.norm import norm
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel.polynomials import Indeterminate, Polynomial, Product
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.arithmetic import Power, add, multiply
from rsvm_sym.language.expression import Expression, as_expression
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.prove.forms import Translator


class FormReader:
    """An atom reads as the shortest part of `sources`, or name, that is a power of it."""

    def __init__(self, translator: Translator, sources: Iterable[Node]) -> None:
        self.translator = translator
        self.words: dict[Indeterminate, tuple[Expression, Fraction]] = {}
        parts = {p: None for s in sources for p in s.walk() if isinstance(p, Expression)}
        parts |= {
            norm(p): None
            for p in parts
            if isinstance(p, Symbol) and len(p.shape) == 1 and not p.may_be_infinite
        }
        for part in sorted(parts, key=lambda p: 0 if isinstance(p, Named) else p.node_count):
            product = None if part.shape or part.may_be_infinite else translator.product(part)
            if product is not None and product.coefficient == 1 and len(product.factors) == 1:
                ((atom, exponent),) = product.factors.items()
                if exponent:
                    self.words.setdefault(atom, (part, Fraction(exponent)))

    def product(self, product: Product) -> Expression:
        coefficient, exponents = product.coefficient, {}
        for atom, degree in sorted(factor for factor in product.factors.items() if factor[1]):
            if (
                coefficient < 0
                and degree % 2 == 1
                and atom.kind == "group"
                and not atom.known.is_nonneg
            ):
                coefficient, base = -coefficient, self.terms(atom.args[0].scaled(-1))
                exponents[base] = as_expression(degree)
                continue
            base, exponent = self._as_power(atom)
            exponents[base] = add(exponents.get(base, 0), exponent * degree)
        return tidy(multiply(coefficient, *(base ** tidy(e) for base, e in exponents.items())))

    def polynomial(self, polynomial: Polynomial) -> Expression:
        return self.product(self.translator.algebra.factored(polynomial))

    def terms(self, polynomial: Polynomial) -> Expression:
        ordered = sorted(polynomial.terms, key=lambda term: term[1] < 0)
        return add(*(self.product(Product(c, dict(monomial))) for monomial, c in ordered))

    def _as_power(self, atom: Indeterminate) -> tuple[Expression, Expression]:
        if atom.kind == "raise":
            base, exponent = map(self.polynomial, atom.args)
            if isinstance(base, Power):
                return base.base, base.exponent * exponent
            return base, exponent
        word, degree = self.words.get(atom) or (self._spelt_out(atom), Fraction(1))
        return word, as_expression(1 / degree)

    def _spelt_out(self, atom: Indeterminate) -> Expression:
        translator = self.translator
        if any(
            type(s.type.size) is str and not s.type.size.isidentifier()
            for s in atom.bound
            if s.is_index
        ):
            raise DerivationError("a sum over a range such as n − 1 cannot be written out.")
        match atom.kind:
            case "entry":
                symbol, *positions = map(translator.owner, atom.positions)
                return symbol[tuple(positions)]
            case "size":
                return Dim.make((), (atom.label,))
            case "group":
                return self.terms(atom.args[0])
            case "abs":
                return abs(self.polynomial(atom.args[0]))
            case "sum":
                taken = [translator.owner(slot) for slot in atom.slots if slot.is_index]
                sizes = (slot.type.size for slot in atom.bound)
                shape = tuple(Dim.make((), (s,)) if isinstance(s, str) else s for s in sizes)
                indices = fresh_indices(shape, *taken)
                body = translator.algebra.instance(atom, [*map(translator.slot, indices)])
                return sum_over(self.polynomial(body), *indices)
        raise DerivationError(f"a factor of the kind {atom.kind!r} cannot be written out.")


def multiplied_out(scalar: Expression, source: Node) -> Expression:
    """The normal form of a scalar, in the words of the formula that it comes from."""
    translator = Translator([source])
    return FormReader(translator, [source]).polynomial(translator.polynomial(scalar))
