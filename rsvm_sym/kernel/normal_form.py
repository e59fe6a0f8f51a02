"""The normal form of a term: a polynomial, with rational exponents, in canonical atoms.

A term and its normal form have one value wherever the premises hold from which the normaliser has
learnt. Different normal forms may still be equal, so a difference shows nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from rsvm_sym.errors import CertificateError
from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.knowledge import Knowledge
from rsvm_sym.kernel.polynomials import (
    FIXED,
    FREE,
    Known,
    Polynomial,
    Product,
    Slot,
    is_nonneg_power,
)
from rsvm_sym.kernel.ring import MINUS, alone, product_of
from rsvm_sym.kernel.terms import TRUTH, IndexType, Term, eq, opened


def slot_of(term: Term) -> Slot:
    """That of a variable or of a fixed index."""
    if term.op == "index":
        return Slot(FIXED, term.label[0], term.type)
    return Slot(FREE, term.label[0] if term.op == "variable" else term.label[:3], term.type)


class Normaliser:
    """Takes terms to their normal forms in one algebra, and each distinct term only once."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.algebra = Algebra(knowledge)
        self._products: dict[Term, Product] = {}
        self._polynomials: dict[Term, Polynomial] = {}

    def polynomial(self, term: Term) -> Polynomial:
        """That of a formula is 1, 0, or an atom that is 1 where it holds and 0 elsewhere."""
        if term not in self._polynomials:
            self._polynomials[term] = self.algebra.expanded(self.product(term))
        return self._polynomials[term]

    def product(self, term: Term) -> Product:
        """`polynomial`, still factored."""
        if term not in self._products:
            is_formula = term.type == TRUTH and term.op not in ("variable", "bound", "apply")
            found = self.algebra.factored(self._formula(term)) if is_formula else self._value(term)
            self._products[term] = found
        return self._products[term]

    def _value(self, term: Term) -> Product:
        algebra, args, product, polynomial = self.algebra, term.args, self.product, self.polynomial
        match term.op:
            case "number":
                return Product(term.label, {})
            case "size":
                return algebra.size(term.label)
            case "position":
                return algebra.position(slot_of(args[0]))
            case "variable" | "bound":
                return algebra.entry([slot_of(term)])
            case "apply":
                positions, operands = self._arguments(args[1:])
                return algebra.entry([slot_of(args[0]), *positions], operands)
            case "function":
                slots = [*map(slot_of, term.label)]
                return alone(algebra.closed("function", [polynomial(args[0])], slots))
            case "add":
                return algebra.add(map(product, args))
            case "multiply":
                return product_of(map(product, args))
            case "power":
                return algebra.power(product(args[0]), term.label)
            case "raise":
                return algebra.raised(product(args[0]), polynomial(args[1]))
            case "abs":
                return algebra.absolute(product(args[0]))
            case "max":
                return algebra.maximum(map(polynomial, args))
            case "exp":
                return algebra.exp(polynomial(args[0]))
            case "log":
                return algebra.log(product(args[0]))
            case "if":
                return algebra.choice(polynomial(args[0]), product(args[1]), product(args[2]))
        entry, (index,) = product(args[-1].args[0]), map(slot_of, args[-1].label)
        match term.op:
            case "sum":
                return algebra.sum(entry, [index])
            case "norm":
                return algebra.norm(entry, index, polynomial(args[0]))
            case "support":
                return algebra.support(entry, index, polynomial(args[0]))
            case "largest":
                # The two functions may give their index different names, so both get a third.
                shared = index._replace(name=("shared", term.height))
                guard = algebra.renamed(
                    polynomial(args[0].args[0]), {slot_of(args[0].label[0]): shared}
                )
                entry = algebra.factored(algebra.renamed(algebra.expanded(entry), {index: shared}))
                return algebra.largest(entry, guard, shared)
        raise CertificateError(f"an operation {term.op!r} has no normal form")

    def _arguments(self, args: Sequence[Term]) -> tuple[list[Slot], list[Polynomial]]:
        indices = [slot_of(arg) for arg in args if isinstance(arg.type, IndexType)]
        return indices, [
            self.polynomial(arg) for arg in args if not isinstance(arg.type, IndexType)
        ]

    def surplus(self, comparison: Term) -> Product:
        """The right side less the left."""
        left, right = map(self.product, comparison.args)
        return self.algebra.add([right, MINUS * left])

    def _formula(self, term: Term) -> Polynomial:
        algebra, args, formula = self.algebra, term.args, self.polynomial
        match term.op:
            case "le":
                return algebra.is_nonneg(self.surplus(term))
            case "lt":
                return algebra.negation(algebra.is_nonneg(MINUS * self.surplus(term)))
            case "eq":
                return algebra.is_zero(self.surplus(term))
            case "not":
                return algebra.negation(formula(args[0]))
            case "and":
                return algebra.conjunction(map(formula, args))
            case "or":
                return algebra.disjunction(map(formula, args))
            case "implies":
                return algebra.disjunction([algebra.negation(formula(args[0])), formula(args[1])])
            case "forall":
                return algebra.for_all(formula(args[0].args[0]), [*map(slot_of, args[0].label)])
            case "exists":
                never = algebra.negation(formula(args[0].args[0]))
                return algebra.negation(algebra.for_all(never, [*map(slot_of, args[0].label)]))
            case "call" | "slope" | "odd":
                positions, operands = self._arguments(args)
                label = term.label or term.op
                return Polynomial.single(algebra.atom("predicate", label, operands, positions))
        raise CertificateError(f"an operation {term.op!r} has no normal form")

    def learnt(self, fact: Term, knowledge: Knowledge, indices: Sequence[Term] = ()) -> Knowledge:
        """The knowledge, with what a fact shows of single atoms for all values of the indices."""
        if fact.op == "forall" and (head := _symmetric_array(*opened(fact.args[0]))):
            return replace(knowledge, symmetric=knowledge.symmetric | {slot_of(head)})
        if fact.op == "forall" and all(isinstance(v.type, IndexType) for v in fact.args[0].label):
            return self.learnt(fact.args[0].args[0], knowledge, [*indices, *fact.args[0].label])
        slots = [*map(slot_of, indices)]
        if fact.op == "and":
            for part in fact.args:
                knowledge = self.learnt(part, knowledge, indices)
        elif fact.op in ("le", "lt") or (fact.op == "not" and fact.args[0].op == "eq"):
            surplus = self.surplus(fact.args[0] if fact.op == "not" else fact)
            for atom in surplus.factors if fact.op != "le" else ():
                knowledge = knowledge.adding(atom, Known(is_nonzero=True), slots)
            others = {a: e for a, e in surplus.factors.items() if not is_nonneg_power(a, e)}
            # Beside a factor that is 0, the remaining one may have either sign.
            is_alone = fact.op == "lt" or all(
                a.known.is_nonzero for a in surplus.factors.keys() - others
            )
            if fact.op != "not" and len(others) == 1 and is_alone:
                (atom,) = others
                if surplus.coefficient < 0 and atom.kind == "group":
                    atom = self.algebra.group(atom.args[0].scaled(-1))
                elif surplus.coefficient < 0:
                    return knowledge
                knowledge = knowledge.adding(atom, Known(True, fact.op == "lt"), slots)
        elif (options := fact.args if fact.op == "or" else (fact,)) and all(
            option.op == "eq"
            and option.args[0] is options[0].args[0]
            and option.args[1].op == "number"
            for option in options
        ):
            entry = self.polynomial(options[0].args[0]).atom
            values = frozenset(option.args[1].label for option in options)
            if entry is not None and entry.kind == "entry":
                knowledge = knowledge.adding(entry, Known(values=values), slots)
        return knowledge


def _symmetric_array(at: Sequence[Term], fact: Term) -> Term | None:
    """The free variable A, if the fact says A(…, i, j) = A(…, j, i) at all its arguments."""
    if fact.op != "eq" or fact.args[0].op != "apply" or len(at) < 2:
        return None
    head, types = fact.args[0].args[0], tuple(argument.type for argument in at)
    is_square = isinstance(types[-1], IndexType) and types[-1] == types[-2]
    if head.op != "variable" or head.type.arguments != types or not is_square:
        return None
    return head if fact is eq(head(*at), head(*at[:-2], at[-1], at[-2])) else None


@lru_cache(maxsize=64)
def normaliser_under(context: Term) -> Normaliser:
    """One that knows what the context says. Of a pair of facts, the second is read by the first."""
    if context.op == "and" and len(context.args) == 2 and context.args[0].op == "and":
        earlier, fact = normaliser_under(context.args[0]), context.args[1]
    else:
        earlier, fact = Normaliser(Knowledge()), context
    return Normaliser(earlier.learnt(fact, earlier.algebra.knowledge))
