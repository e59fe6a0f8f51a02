"""The instances of axioms that speak of the atoms of a normal form."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce

from rsvm_sym.kernel.polynomials import FORMULAS, Indeterminate
from rsvm_sym.kernel.terms import Term, eq, function, implies, larger, make, variable
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.logic import (
    assume,
    by_axiom,
    detach,
    discharge,
    part,
    plainly,
    specialise,
)
from rsvm_sym.prove.tactics.spelling import (
    atom_term,
    body_term,
    formula_term,
    polynomial_term,
    slot_term,
)


@lru_cache(maxsize=4096)
def defining_facts(atom: Indeterminate) -> tuple[Theorem, ...]:
    """What an absolute value, a maximum, a choice or the 0 or 1 of a formula is, case by case."""
    if atom.kind in FORMULAS:
        return (by_axiom("definition_by_cases", c=atom_term(atom), a=1, b=0),)
    match atom.kind:
        case "abs":
            return (by_axiom("absolute_value", a=polynomial_term(atom.args[0])),)
        case "if":
            then, otherwise = map(polynomial_term, atom.args[1:])
            return (
                by_axiom("definition_by_cases", c=formula_term(atom.args[0]), a=then, b=otherwise),
            )
        case "max":
            args = [*map(polynomial_term, atom.args)]
            pairs = ((reduce(larger, args[:k]), args[k]) for k in range(1, len(args)))
            return tuple(by_axiom("maximum_of_two", a=a, b=b) for a, b in pairs)
    return ()


@lru_cache(maxsize=4096)
def bounding_facts(atom: Indeterminate) -> tuple[Theorem, ...]:
    """What is true of a size, an index, a power, an exponential or a logarithm."""
    match atom.kind:
        case "size":
            return (by_axiom("sizes_are_whole", atom.label),)
        case "position":
            (slot,) = atom.positions
            return (by_axiom("index_in_range", slot.type.size, i=slot_term(slot)),)
        case "raise":
            base, exponent = map(polynomial_term, atom.args)
            return (by_axiom("simple_powers", a=base, b=exponent),)
        case "exp" | "log":
            name = "tangent_of_exp" if atom.kind == "exp" else "tangents_of_log"
            return (by_axiom(name, a=polynomial_term(atom.args[0])),)
    return ()


def reciprocal_fact(atom: Indeterminate) -> Theorem:
    return by_axiom("reciprocal", a=atom_term(atom))


@lru_cache(maxsize=4096)
def bound_at(binder: Indeterminate, indices: tuple[Term, ...], signs: Theorem) -> Theorem | None:
    """What a quantifier, a maximum, a norm or a sum of one sign says of one of its terms."""
    size, whole = binder.bound[0].type.size, atom_term(binder)
    match binder.kind:
        case "forall":
            return discharge(specialise(assume(whole), indices), whole)
        case "largest":
            return by_axiom(
                "largest_is_a_bound", size, c=whole.args[0], v=whole.args[1], i=indices[0]
            )
        case "norm":
            return by_axiom(
                "norm_bounds_an_entry", size, s=whole.args[0], v=whole.args[1], i=indices[0]
            )
        case "sum" if binder.args[0].known.is_nonneg:
            rule = by_axiom("monotone_sum", size, v=whole.args[0])
            each = Theorem("cases", (signs,), (rule.conclusion.args[0],))
            return specialise(part(detach(rule, each), 1), indices)
    return None


@lru_cache(maxsize=4096)
def witness_for(binder: Indeterminate) -> Theorem | None:
    """That some index shows an exception, the largest term, or the sign of a sum or a norm."""
    size, whole = binder.bound[0].type.size, atom_term(binder)
    match binder.kind:
        case "forall":
            return _exception(whole)
        case "largest":
            return by_axiom("largest_is_attained", size, c=whole.args[0], v=whole.args[1])
        case "norm":
            return by_axiom("norm_of_zero", size, s=whole.args[0], v=whole.args[1])
        case "sum":
            return by_axiom("sign_of_a_sum", size, v=whole.args[0])
    return None


def _exception(universal: Term) -> Theorem:
    """Some index makes the body false, if any does."""
    index = variable("#exception", universal.args[0].type.arguments[0])
    shown = implies(universal.args[0](index), universal)
    goal = make("exists", function([index], shown))
    never = make("forall", function([index], ~shown))
    return plainly(goal, discharge(plainly(make("or"), assume(never)), never))


def congruence(first: Indeterminate, second: Indeterminate) -> Theorem:
    """Two values of one function of numbers are equal if their arguments are."""
    ours, theirs = atom_term(first), atom_term(second)
    theorem, hole = plainly(eq(ours, ours)), variable("#hole")
    equations = []
    for k, (old, new) in enumerate(zip(ours.args, theirs.args, strict=True)):
        if old is not new:
            mixed = make(ours.op, *theirs.args[:k], hole, *ours.args[k + 1 :])
            equations.append(eq(old, new))
            theorem = detach(
                Theorem("rewrite", (assume(equations[-1]),), (hole, eq(ours, mixed))), theorem
            )
    return reduce(discharge, equations, theorem)


def powers_and_functions(atoms: Sequence[Indeterminate]) -> Iterator[Theorem]:
    """Facts that tie two powers, or two values of one function, together."""
    plain = [
        a for a in atoms if a.kind in ("raise", "exp", "log", "apply") and not _takes_an_array(a)
    ]
    for a, b in itertools.combinations(plain, 2):
        if (a.kind, a.positions) == (b.kind, b.positions):
            yield congruence(a, b)
            for low, high in (
                ((a, b), (b, a)) if a.kind == "raise" and a.args[0] == b.args[0] else ()
            ):
                if (high.args[1] - low.args[1]).constant == 1:
                    base, exponent = map(polynomial_term, low.args)
                    yield by_axiom("next_power", a=base, b=exponent)


def _takes_an_array(atom: Indeterminate) -> bool:
    return any(arg.atom is not None and arg.atom.kind == "function" for arg in atom.args)


@lru_cache(maxsize=1024)
def cauchy_schwarz(whole: Indeterminate, u: Indeterminate, v: Indeterminate) -> Theorem:
    vectors = dict(zip("wuv", map(body_term, (whole, u, v)), strict=True))
    return by_axiom("cauchy_schwarz", whole.bound[0].type.size, **vectors)
