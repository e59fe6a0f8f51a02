"""What declarations say of symbols, of abstract functions and sets, and of users' atoms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from rsvm_sym.calculus.disciplined.forms import moves
from rsvm_sym.derive.counterpart import uncertain_symbols
from rsvm_sym.errors import DerivationError
from rsvm_sym.kernel import definitions, terms
from rsvm_sym.kernel.terms import REAL, Term, eq, forall, function, implies, make
from rsvm_sym.language import conditions
from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.atoms import Application, Apply, ApplyToArray, Atom
from rsvm_sym.language.conditions import Condition, Relation, all_of
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import COMPARISONS, ZERO, Expression, as_expression, finite
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.matrices import Inverse, Invertible
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.sizes import Extent
from rsvm_sym.language.symbols import Index, Symbol, axes_in, symbol
from rsvm_sym.language.symmetry import definiteness, is_symmetric_matrix
from rsvm_sym.language.uncertainty import ConvexSet
from rsvm_sym.prove.statement.formulas import Formulation, axes_of
from rsvm_sym.prove.statement.function_classes import class_facts


def declared(names: Formulation, owner: Symbol) -> list[Term]:
    """What the declaration of a symbol says of its variable."""
    whole, said = names.variable(owner), owner.declaration
    at = terms.placeholders("ijkl" * len(owner.shape), axes_of(owner.shape))
    entry, found = whole(*at), []
    if owner.may_be_infinite and (least := min(said.values or [said.lower or 0])) <= 0:
        raise DerivationError(f"the prover takes ∞ only beside positive numbers, not in {owner}.")
    if said.values:
        values = [
            0 if v == math.inf else Fraction(v) ** (-1 if owner.may_be_infinite else 1)
            for v in said.values
        ]
        found.append(make("or", *(eq(entry, value) for value in values)))
    elif said.classes:
        (label,) = terms.placeholders("r", axes_of([said.classes]))
        found += [entry >= 0, terms.exists([label], eq(make("position", label), entry))]
    elif owner.may_be_infinite:
        found.append((entry >= 0) & make("lt" if said.strict else "le", entry, 1 / Fraction(least)))
    else:
        found += [COMPARISONS[sign](entry, bound) for sign, bound in said.limits]
        found += [entry > 0] * ((said.lower or 0) > 0) + [entry < 0] * ((said.upper or 0) < 0)
    found = [forall(at, formula) for formula in found]
    kinds = [definitions.semidefinite] * said.psd + [definitions.definite] * said.pd
    found += [forall(at[:-2], kind(function(at[-2:], entry))) for kind in kinds]
    if said.is_symmetric:
        found.append(forall(at, eq(entry, whole(*at[:-2], at[-1], at[-2]))))
    return found


def all_declared(names: Formulation, nodes: Iterable[Node]) -> list[Term]:
    """What is declared of all that the nodes mention."""
    parts = parts_of(nodes)
    found = [eq(terms.size_term(e.name), names.term(as_expression(e))) for e in extents_in(parts)]
    for part in parts:
        if isinstance(part, Symbol) and part.role in ("data", "optimal"):
            found += declared(names, part)
        elif isinstance(part, Inverse):
            found += _of_an_inverse(names, part.args[0])
        elif isinstance(part, OfAClass | ConvexSet):
            found.append(_of_every_member(names.abstract(part)))
            found += class_facts(names, part) if isinstance(part, OfAClass) else ()
        elif (
            isinstance(part, Application) and not part.atom.is_built_in and part.unfolded() is None
        ):
            found += _of_an_atom(names, part.atom, part.operand.shape if part.atom.rank else ())
    return list(distinct(found))


def parts_of(nodes: Iterable[Node]) -> tuple[Node, ...]:
    return distinct(part for node in nodes for part in _parts(node))


def extents_in(parts: Iterable[Node]) -> tuple[Extent, ...]:
    """Each is a size of its own in the kernel, and so is at least 1 there."""
    leaves = (part for part in parts if isinstance(part, Symbol | Index))
    return tuple(size for size in axes_in(*leaves) if isinstance(size, Extent))


def _of_an_inverse(names: Formulation, matrix: Expression) -> Iterator[Term]:
    """That it keeps symmetry, and that it exists if the matrix is definite by its form."""
    if is_symmetric_matrix(matrix):
        inverse = names.inverse(matrix)
        A, i, j = terms.placeholders("Aij", inverse.type.arguments)
        yield forall([A, i, j], eq(inverse(A, i, j), inverse(A, j, i)))
    if definiteness(matrix) == 2 and not moves(matrix) and not uncertain_symbols(matrix):
        yield names.closed(conditions.implies(all_of(*domain(matrix)), Invertible.make((matrix,))))


def of_a_definite_matrix(names: Formulation, condition: Condition) -> Iterator[Term]:
    """If the condition is that a matrix is definite: that it then has an inverse."""
    if isinstance(condition, Relation) and condition.is_loewner and condition.is_strict:
        matrix = condition.left if condition.right == ZERO else condition.gap
        yield from _of_an_inverse(names, matrix)
        yield names.closed(conditions.implies(condition, Invertible.make((matrix,))))


def _parts(node: Node) -> Iterator[Node]:
    """Each distinct part, with formulas unfolded, and without the data behind abstract things."""
    seen, pending = set(), [node]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            if isinstance(part, Application) and (
                part.atom.takes_symmetric or not part.atom.is_built_in
            ):
                pending += [unfolded] if (unfolded := part.unfolded()) is not None else []
            children = (part.operand, *part.parameters) if isinstance(part, OfAClass) else part.args
            pending += () if isinstance(part, ConvexSet) else reversed(children)


def _of_every_member(member: Term) -> Term:
    whole = member.args[0].args[0]
    *at, v = terms.placeholders([*"i" * (len(whole.type.arguments) - 1), "v"], whole.type.arguments)
    holds = definitions.convex if whole.type.result == REAL else definitions.attains_its_bounds
    return forall(at, holds(function([v], whole(*at, v))))


def _of_an_atom(names: Formulation, atom: Atom, shape: tuple) -> Iterator[Term]:
    """Its sign, curvature, monotonicity and derivative, on its domain."""
    t = symbol("t", shape, "variable")
    parameters = [symbol(f"parameter_{k}", (), "variable") for k in range(atom.parameters)]
    applied = (ApplyToArray if atom.rank else Apply).make((t, *parameters), (atom,))
    x, rest = names.variable(t), names.variables(parameters)
    f, inside = (
        function([x], e)
        for e in (names.term(applied), make("and", *map(names.term, domain(applied))))
    )
    y, share = terms.variable("#y", x.type), terms.variable("#θ")
    if atom.sign:
        yield forall(
            [x, *rest], implies(inside(x), f(x) > 0 if atom.sign == "positive" else f(x) >= 0)
        )
    if atom.curvature:
        between, chord = f(definitions.blend(share, x, y)), share * f(x) + (1 - share) * f(y)
        bends = between <= chord if atom.curvature == "convex" else between >= chord
        yield forall(
            [x, y, share, *rest],
            implies(make("and", inside(x), inside(y), share >= 0, share <= 1), bends),
        )
    if atom.monotonicity:
        at = terms.placeholders("kl", definitions.axes(x.type))
        ordered = {
            "even": eq(abs(x(*at)), abs(y(*at))),
            "increasing": x(*at) <= y(*at),
            "decreasing": x(*at) >= y(*at),
        }
        premise = make("and", inside(x), inside(y), forall(at, ordered[atom.monotonicity]))
        yield forall([x, y, *rest], implies(premise, f(x) <= f(y)))
    if (slope := atom.derivative(t, *parameters)) is not None:
        slope = broadcast(finite(slope), shape)
        is_smooth = make("and", inside(x), *names.defined(slope))
        yield forall([x, *rest], implies(is_smooth, definitions.gradient(f, x, names.term(slope))))
