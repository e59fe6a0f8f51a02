"""Forms with the same value as a formula, in which a textbook would print it."""

from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.conditions import Condition, Relation, all_of, implies, negation, relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.indexing import Stack, stack
from rsvm_sym.language.piecewise import Cases
from rsvm_sym.language.symbols import Index, fresh_index
from rsvm_sym.language.symmetry import outer_factors


def _listed(e: Expression) -> list[Index]:
    """The index of each term that would be printed as [… for each k]."""
    if isinstance(e, Plus | Times):
        return [index for part in e.args for index in _listed(part)]
    return [e.bound_index] if isinstance(e, Stack) and not outer_factors(e) else []


def as_one_array(total: Expression) -> Expression:
    """[a_k for each k] − [b_k for each k] as [a_k − b_k for each k]."""
    if not all(map(_listed, total.args)):
        return total
    k = fresh_index(total.shape[0], *total.free_indices, like=_listed(total)[0])
    return stack(total[k], k)


def _under_guards(e: Expression) -> tuple[list[Condition], Expression]:
    """Conditions off which it is 0, and what it is where they hold."""
    if isinstance(e, Cases) and ZERO in (e.then, e.otherwise):
        guards, rest = _under_guards(e.then if e.otherwise == ZERO else e.otherwise)
        return [e.condition if e.otherwise == ZERO else _opposite(e.condition), *guards], rest
    if isinstance(e, Plus | Times) and not domain(e):
        found, parts = zip(*map(_under_guards, e.args), strict=True)
        if isinstance(e, Times):
            return [guard for guards in found for guard in guards], multiply(*parts)
        if all(guards == found[0] for guards in found):
            return found[0], add(*parts)
    return [], e


def _opposite(test: Condition) -> Condition:
    if not isinstance(test, Relation) or test.operand_shape:
        return negation(test)
    signs = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    return relation(signs[test.sign], *test.args)


def over_its_subset(body: Expression, where: Condition) -> tuple[Expression, Condition]:
    """Σ_i {a_i if c_i; 0 otherwise} as a sum over the i with c_i."""
    guards, rest = _under_guards(body)
    return (
        (rest, all_of(where, *guards)) if guards and not any(map(domain, guards)) else (body, where)
    )


def by_entries(stated: Condition) -> tuple[Condition, tuple[Index, ...]]:
    """A comparison that stands alone, with an index in place of each [… for each k].

    One between two zeros off a subset becomes an implication.
    """
    indices: tuple[Index, ...] = ()
    if not isinstance(stated, Relation) or stated.is_strict:
        return stated, indices
    while not stated.is_loewner and (listed := [k for e in stated.args for k in _listed(e)]):
        k = fresh_index(listed[0].size, *stated.free_indices, *indices, like=listed[0])
        stated = stated.rebuild([side[k] if side.shape else side for side in stated.args])
        indices += (k,)
    (guards, left), (others, right) = map(_under_guards, stated.args)
    if guards and (others == guards or stated.right == ZERO) and not domain(stated):
        return implies(all_of(*guards), stated.rebuild((left, right))), indices
    return stated, indices
