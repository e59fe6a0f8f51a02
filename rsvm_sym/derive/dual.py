"""The Lagrange dual of a problem, in the form that a textbook gives.

Conjugates make the Lagrangian affine in the primal variables, so its infimum is finite just where
each variable's coefficient is 0. Those equations then eliminate the conjugates' variables and the
multipliers that are only slacks.
"""

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

from rsvm_sym.calculus.chain_rule import ChainRule
from rsvm_sym.calculus.disciplined.problems import required_form, sign_test
from rsvm_sym.calculus.disciplined.rules import Rewriter
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.calculus.terms import (
    has_variables,
    is_affine,
    mentions,
    terms_of,
    unbroadcast,
    unused_name,
)
from rsvm_sym.calculus.tidy import simplified, tidy
from rsvm_sym.derive.conjugates import NOT_JOINTLY_CONVEX, Linearisation
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual_draft import SEMIDEFINITE, Draft, eliminate, signed_bases
from rsvm_sym.derive.gram_form import in_gram_form
from rsvm_sym.derive.quadratic_dual import by_schur_complement
from rsvm_sym.derive.set_parameters import with_signs_checked
from rsvm_sym.derive.supremum import MATRIX, Supremum
from rsvm_sym.errors import DerivationError, ModelError, NotConvexError
from rsvm_sym.language.annotations import Named, Provided
from rsvm_sym.language.arithmetic import Plus, add, split_coefficient
from rsvm_sym.language.conditions import TRUE, Relation, eq, relation
from rsvm_sym.language.constraints import constraint, within_ranges
from rsvm_sym.language.expression import ONE, ZERO, Expression
from rsvm_sym.language.indexing import broadcast, root_and_positions
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.symbols import (
    NONNEGATIVE,
    Declaration,
    Symbol,
    checked_name,
    stand_in,
    symbol,
)

STRONG_DUALITY = (
    "Its value equals the primal's under strong duality, for instance if the primal is convex and "
    "meets Slater's condition."
)
SIGNS_FROM_CONSTRAINTS = (
    "The primal is convex only where its constraints fix the sign of a base or a denominator. This "
    "is the dual of a convex problem that is the same there."
)
POSITIVE = Declaration(lower=Fraction(0), strict=True)


def dual(program: Program, names: Any = None) -> Program:
    """The problem whose value is the supremum of the Lagrange dual function, for all data.

    The dual of a maximisation is a minimisation. `names` is a dict from the default names of the
    variables to others, or a list: for all of them, or for those that are not multipliers. The
    constraint that a primal variable leaves behind has that variable's name.
    """
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    if isinstance(names, Mapping):
        wanted = tuple((getattr(k, "name", k), _name(v)) for k, v in names.items())
    elif isinstance(names, Sequence | None):
        wanted = tuple((None, _name(name)) for name in names or ())
    else:
        raise ModelError(f"names must be a dict or a list of names, not {names!r}.")
    return _dual(with_signs_checked(counterpart(program), program), wanted, program.data)


def _name(value: Any) -> str:
    return value.name if isinstance(value, Symbol) else checked_name(value)


@lru_cache(maxsize=256)
def _dual(
    program: Program, wanted: tuple[tuple[str | None, str], ...], data: tuple[Symbol, ...]
) -> Program:
    declarations = {"zero": None, "nonnegative": NONNEGATIVE, "psd": SEMIDEFINITE}
    multipliers = [
        symbol(c.name, c.multiplier.shape, "variable", declarations[c.cone])
        for c in program.constraints
    ]
    linear = _linearised(program, multipliers)
    free = [v for v in program.variables if v not in linear.minimised]
    rule = ChainRule(free)
    for term in linear.affine:
        rule.differentiate(term)
    origin = dict.fromkeys(free, 0)
    signs = [
        (multiplier, "psd" if family.cone == "psd" else "nonneg", family.is_priced_by(multiplier))
        for family, multiplier in zip(program.constraints, multipliers, strict=True)
        if not family.is_equality
    ]
    draft = Draft(
        simplified(add(*(term.subs(origin) for term in linear.affine))),
        simplified(add(*linear.costs)),
        [*signs, *linear.bounds],
        {entry: rule.derivative(entry) for entry in map(rule.natural_entry, free)},
    )
    if any(v.declaration.symmetric for v in free) and NOT_JOINTLY_CONVEX not in linear.notes:
        multipliers = [*map(draft.symmetrised, multipliers)]
        linear.slopes = [replace(s, symbol=draft.symmetrised(s.symbol)) for s in linear.slopes]
    # A slope that stands elsewhere too may be worth more than its own cost.
    slopes = [
        slope if draft.stands_alone(slope.symbol) else replace(slope, growth=None)
        for slope in sorted(linear.slopes, key=lambda slope: slope.rank)
    ]
    for entry in list(draft.balances):
        eliminate(draft, entry, multipliers, slopes)
    variables = [*multipliers, *(s.symbol for s in linear.slopes)]
    noted = replace(program, notes=(*program.notes, *linear.notes))
    return _stated(draft, noted, variables, wanted, data)


def _linearised(program: Program, multipliers: Sequence[Symbol]) -> Supremum:
    """The Lagrangian from the first reading that shows it convex. The last is that of `solve`."""
    signs = sign_test(c.relation for c in program.constraints)
    for known, reading in itertools.product((is_nonneg, signs), (_tidied, _as_written)):
        try:
            linear = _lagrangian(program, multipliers, Rewriter(known, symbolic=True), reading)
        except NotConvexError as error:
            obstacle = error
            continue
        linear.notes += [SIGNS_FROM_CONSTRAINTS] if known is signs else []
        linear.finish()
        return linear
    if (quadratic := by_schur_complement(program, multipliers)) is not None:
        return quadratic
    raise DerivationError(
        "a dual is derived only for a problem that is shown to be convex, or is quadratic in "
        f"numbers and vectors, and {obstacle}. "
        "Restate it in convex form."
    )


def _as_written(node: Node) -> Any:
    """The tree without the names of parts that hold a variable."""
    if not has_variables(node):
        return node
    return _as_written(node.body) if isinstance(node, Named) else node.map(_as_written)


def _tidied(e: Expression) -> Expression:
    whole = tidy(_as_written(e))
    lost = whole.conditions if isinstance(whole, Provided) else ()
    return whole if any(map(has_variables, lost)) else simplified(whole)


def _lagrangian(
    program: Program,
    multipliers: Sequence[Symbol],
    rewriter: Rewriter,
    reading: Callable[[Expression], Expression],
) -> Linearisation:
    linear, unknowns = Linearisation(), frozenset(program.variables)
    linear.absorb(required_form(rewriter, reading(program.cost), 1, "the objective"), ONE, Scope())
    for family, multiplier in zip(program.constraints, multipliers, strict=True):
        excess = reading(family.excess)
        scope = Scope((), tuple((index, TRUE) for index in family.indices))
        if is_affine(excess, unknowns):
            term = inner_product(multiplier[family.indices], excess)
            linear.affine.append(scope.total(term))
            continue
        # If the excess is bounded below, the dual function loses little when the multiplier rises.
        moving = [term for term in terms_of(excess) if mentions(term, unknowns)]
        if family.cone == "nonnegative" and all(map(is_nonneg, moving)):
            linear.raisable[multiplier] = symbol("·", multiplier.shape, "variable", POSITIVE)
        scope, entries = scope.over_entries(excess.shape, excess)
        entry = reading(excess[entries]) if entries else excess
        form = required_form(
            rewriter, entry, int(family.cone == "nonnegative"), f"constraint {family.name}"
        )
        linear.absorb(form, multiplier[(*family.indices, *entries)], scope)
    return linear


def _two_sided(condition: Relation) -> Relation:
    """The constraint with its terms spread over both sides, so that few are subtracted."""
    if condition.is_loewner:
        terms = sorted(
            terms_of(simplified(condition.gap)), key=lambda t: split_coefficient(t)[0] < 0
        )
        return relation(">>", broadcast(add(*terms), condition.operand_shape), 0)
    excess = unbroadcast(simplified(condition.left - condition.right))
    left = add(*(term for term in terms_of(excess) if split_coefficient(term)[0] > 0))
    right, operator = unbroadcast(simplified(left - excess)), condition.operator
    if operator != "==" and not has_variables(left):
        left, right, operator = right, left, {">=": "<=", "<=": ">="}[operator]
    if right == ZERO:
        right = -add(*(term for term in terms_of(left) if not has_variables(term)))
        left, right = (unbroadcast(simplified(side)) for side in (left + right, right))
    return relation(operator, left, right)


def _stated(
    draft: Draft,
    primal: Program,
    variables: Sequence[Symbol],
    wanted: tuple[tuple[str | None, str], ...],
    data: tuple[Symbol, ...],
) -> Program:
    bounds = draft.bounds + [
        (root_and_positions(entry)[0], "", within_ranges(eq(-balance, 0), entry))
        for entry, balance in draft.balances.items()
    ]
    objective = draft.gain - draft.cost
    present = {s for part in (objective, *(r for *_, r in bounds)) for s in part.symbols}
    names = _variable_names([v for v in variables if v in present], primal, wanted)
    plain = {old: stand_in(old, name, "variable") for old, name in names.items()}

    taken = {*names.values(), *(s.name for s in data)}
    shows_signs = any(map(signed_bases, (draft.cost, *(r for *_, r in bounds))))
    families: dict[Hashable, Any] = {}
    for owner, kind, condition in bounds:
        stated = condition.map(simplified).subs(plain)
        # That such a base is not negative must show, or the dual is not seen to be convex.
        if not (kind == "nonneg" and shows_signs and isinstance(stated.left, Plus)):
            stated = _two_sided(stated)
        stated = within_ranges(stated, condition)
        key = likeness(stated, stated.free_indices)
        if key not in families and stated.args != (ZERO, ZERO):
            stem = names.get(owner, owner.name)
            name = unused_name(taken, f"{stem}_{kind}" if kind else stem)
            taken.add(name)
            families[key] = constraint(name, stated)

    sense: Literal["minimize", "maximize"]
    sense = "maximize" if primal.sense == "minimize" else "minimize"
    objective = simplified(objective if sense == "maximize" else -objective)
    objective = in_gram_form(objective.subs(plain))
    notes = distinct((*primal.notes, STRONG_DUALITY))
    return Program(sense, objective, tuple(families.values()), primal.serial, primal.solver, notes)


def _variable_names(
    variables: Sequence[Symbol], primal: Program, wanted: tuple[tuple[str | None, str], ...]
) -> dict[Symbol, str]:
    taken = {s.name for s in (*primal.symbols, *primal.multipliers)}
    names = {}
    for variable in variables:
        is_new = variable.name.startswith("·")
        is_matrix = variable.name.endswith(MATRIX) or variable.declaration.is_symmetric
        letters = "UVSZ" if is_matrix else "uvsz"
        names[variable] = unused_name(taken, *letters) if is_new else variable.name
        taken.add(names[variable])
    defaults = list(names.values())
    brought_in = [name for variable, name in names.items() if name != variable.name]
    renaming = dict(wanted)
    if None in renaming:
        order = next((n for n in (defaults, brought_in) if len(n) == len(wanted)), None)
        if order is None:
            raise ModelError(
                f"the dual's variables are {defaults}, but names lists {len(wanted)}. List a name "
                f"for each, or for each of the new ones {brought_in}, or pass a dict."
            )
        renaming = dict(zip(order, (name for _, name in wanted), strict=True))
    for old in set(renaming) - set(defaults):
        raise ModelError(f"the dual has no variable {old!r} to rename. Use one of {defaults}.")
    final = {variable: renaming.get(name, name) for variable, name in names.items()}
    every = [*final.values(), *(s.name for s in primal.data)]
    for name in (name for name in every if every.count(name) > 1):
        raise ModelError(f"two symbols of the dual would be named {name}. Choose another name.")
    return final
