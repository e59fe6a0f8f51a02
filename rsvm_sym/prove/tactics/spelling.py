"""From a normal form back to a term that has it."""

from fractions import Fraction
from functools import lru_cache, reduce

from rsvm_sym.kernel.polynomials import (
    FIXED,
    FORMULAS,
    FREE,
    Indeterminate,
    Polynomial,
    Product,
    Slot,
)
from rsvm_sym.kernel.terms import (
    FALSE,
    REAL,
    TRUE,
    Definition,
    FunctionType,
    IndexType,
    Term,
    choice,
    eq,
    forall,
    function,
    larger,
    make,
    number,
    total,
    variable,
)


def slot_term(slot: Slot) -> Term:
    if slot.level == FIXED:
        return make("index", label=(slot.name, slot.type.size))
    if slot.level == FREE:
        return variable(slot.name, slot.type)
    return make("bound", label=(0, -1 - slot.name, f"k{slot.level}", slot.type))


def formula_term(formula: Polynomial) -> Term:
    return atom_term(formula.atom) if formula.atom else TRUE if formula.constant else FALSE


def polynomial_term(polynomial: Polynomial) -> Term:
    terms = [product_term(Product(c, dict(monomial))) for monomial, c in polynomial.terms]
    return terms[0] if len(terms) == 1 else make("add", *terms)


def product_term(product: Product) -> Term:
    factors = (
        [number(product.coefficient)] if product.coefficient != 1 or not product.factors else []
    )
    for atom, exponent in product.factors.items():
        base = choice(atom_term(atom), 1, 0) if atom.kind in FORMULAS else atom_term(atom)
        if exponent in (0, 1):
            factors.append(base if exponent else base / base)
        else:
            factors.append(base ** (Fraction(exponent) if exponent % 1 else int(exponent)))
    return factors[0] if len(factors) == 1 else make("multiply", *factors)


def body_term(atom: Indeterminate, part: int = 0) -> Term:
    """A part of a binder, as a function of its slots."""
    body = atom.args[part]
    is_a_guard = atom.kind == "forall" or (atom.kind == "largest" and part == 1)
    is_formula = is_a_guard or (
        atom.kind == "function" and bool(body.atom and body.atom.kind in FORMULAS)
    )
    return function(
        [*map(slot_term, atom.bound)], (formula_term if is_formula else polynomial_term)(body)
    )


@lru_cache(maxsize=20_000)
def atom_term(atom: Indeterminate) -> Term:
    """A formula for an atom whose value is 0 or 1, and otherwise a number or a function."""
    bound = [*map(slot_term, atom.bound)]
    match atom.kind:
        case "entry" | "apply" | "predicate":
            return _applied(atom)
        case "size":
            return make("size", label=atom.label)
        case "position":
            return make("position", slot_term(atom.positions[0]))
        case "function":
            return body_term(atom)
        case "sum":
            return total(bound, polynomial_term(atom.args[0]))
        case "norm" | "support":
            return make(atom.kind, polynomial_term(atom.args[1]), body_term(atom))
        case "largest":
            return make("largest", body_term(atom, 1), body_term(atom))
        case "forall":
            return forall(bound, formula_term(atom.args[0]))
        case "not" | "and":
            return make(atom.kind, *map(formula_term, atom.args))
        case "if":
            return choice(formula_term(atom.args[0]), *map(polynomial_term, atom.args[1:]))
    args = [*map(polynomial_term, atom.args)]
    match atom.kind:
        case "group":
            return args[0]
        case "nonneg":
            return args[0] >= 0
        case "zero":
            return eq(0, args[0])
        case "max":
            return reduce(larger, args)
    return make(atom.kind, *args)


def _applied(atom: Indeterminate) -> Term:
    positions, args = map(slot_term, atom.positions), iter(atom.args)

    def argument(kind: object) -> Term:
        if isinstance(kind, IndexType):
            return next(positions)
        value = next(args)
        if getattr(kind, "result", None) == REAL and value.atom and value.atom.bound:
            # A vector of zeros and ones has the normal form of a predicate.
            return function(
                [*map(slot_term, value.atom.bound)], polynomial_term(value.atom.args[0])
            )
        return polynomial_term(value)

    if isinstance(atom.label, Definition):
        return atom.label(*(argument(parameter.type) for parameter in atom.label.parameters))
    if atom.label is not None:
        return make(atom.label, *map(polynomial_term, atom.args))
    head = next(positions)
    return (
        head(*map(argument, head.type.arguments)) if isinstance(head.type, FunctionType) else head
    )
