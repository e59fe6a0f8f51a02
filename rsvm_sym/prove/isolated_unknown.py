"""Solving conditions for one unknown, to guess the values that a proof needs."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.errors import DerivationError
from rsvm_sym.language.conditions import Condition, Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import Entry, broadcast, fresh_indices, root_and_positions, stack
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import maximum, minimum
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.prove.expression_of_form import FormReader
from rsvm_sym.prove.forms import Translator


class Bound(NamedTuple):
    """The unknown is at least, at most or exactly `value`, which has its shape."""

    operator: str
    value: Expression


def in_components(comparison: Relation) -> Relation:
    """The comparison of scalars that says the same, for all its free indices."""
    indices = fresh_indices(comparison.operand_shape, comparison)
    return comparison.map(lambda side: side[indices] if side.shape else side)


def isolate(condition: Condition, unknown: Symbol) -> Bound | None:
    """What a comparison says of an unknown that it holds once, with a coefficient of one sign."""
    if not isinstance(condition, Relation) or condition.sign not in (">=", "<=", "=="):
        return None
    scalar = in_components(condition)
    entries = set(_occurrences(scalar, unknown))
    if len(entries) != 1:
        return None
    (entry,) = entries
    positions = root_and_positions(entry)[1]
    indices = [p for p in positions if isinstance(p, Index) and p in scalar.free_indices]
    if entry.shape or len(set(indices)) != len(positions):
        return None
    surplus = scalar.left - scalar.right
    at_zero, at_one = (surplus.subs({unknown: broadcast(v, unknown.shape)}) for v in (0, 1))
    translator = Translator([surplus])
    slope = translator.polynomial(at_one - at_zero)
    linear = translator.polynomial(surplus - at_zero - (at_one - at_zero) * entry).constant == 0
    if not linear or not (slope.known.is_positive or slope.scaled(-1).known.is_positive):
        return None
    divisor = at_one - at_zero
    with suppress(DerivationError):
        divisor = FormReader(translator, [surplus]).polynomial(slope)
    value = tidy(-at_zero / (divisor if slope.constant is None else slope.constant))
    flipped = {">=": "<=", "<=": ">=", "==": "=="}
    operator = scalar.operator if slope.known.is_positive else flipped[scalar.operator]
    others = [index for index in value.free_indices if index not in indices]
    if others:
        value = (minimum if operator == "<=" else maximum)(value, *others)
    return Bound(operator, stack(value, *indices))


def _occurrences(node: Node, unknown: Symbol) -> Iterable[Expression]:
    if unknown not in node.symbols:
        return []
    if isinstance(node, Entry | Symbol) and root_and_positions(node)[0] == unknown:
        return [node]
    # Under a binder the entry is another one, whatever its index is called.
    found = [entry for child in node.args for entry in _occurrences(child, unknown)]
    return [unknown if node.bound_index in entry.free_indices else entry for entry in found]


def tightest(conditions: Iterable[Condition], unknown: Symbol, room: int = 0) -> Expression | None:
    """The value that an equation gives, else the least or the greatest that bounds allow."""
    bounds = [bound for c in conditions if (bound := isolate(c, unknown)) is not None]
    for operator, combine, sign in (("==", None, 0), (">=", maximum, 1), ("<=", minimum, -1)):
        values = [bound.value for bound in bounds if bound.operator == operator]
        if values:
            best = combine(*values) if combine and len(values) > 1 else values[0]
            return best + sign * room
    return None


def completed(
    conditions: Iterable[Condition], unknowns: Iterable[Symbol], known: dict, room: int = 0
) -> dict[Symbol, Expression]:
    """Values for as many unknowns as follow, one by one, from conditions that hold no other."""
    listed, pending = list(conditions), list(unknowns)
    found: dict[Symbol, Expression] = {}
    for _ in list(pending):
        for unknown in pending:
            others = set(pending) - {unknown}
            usable = [c for c in listed if unknown in c.symbols and not others & set(c.symbols)]
            value = tightest(usable, unknown, room)
            if value is not None:
                found[unknown] = value.subs(known | found)
                pending.remove(unknown)
                break
    return found


def replaced(node: Node, parts: dict[Any, Any]) -> Any:
    """The tree with whole parts exchanged, which `subs` does only for symbols."""
    return parts[node] if node in parts else node.map(lambda child: replaced(child, parts))
