"""The worst perturbation at a given point, as the solution of small convex problems."""

from typing import Any, NamedTuple

from rsvm_sym.calculus.membership import Auxiliaries, require_member
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.derive.adversary import facing
from rsvm_sym.derive.counterpart import extreme_entries, resolved, uncertain_symbols
from rsvm_sym.errors import ModelError
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import broadcast, stack
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.matrices import inner_product
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index, Symbol, stand_in, symbol
from rsvm_sym.language.uncertainty import Uncertain, WorstCase


class PerturbationSearch(NamedTuple):
    """Solve `supports`, if there is one, evaluate `direction` there, and then solve `search`.

    `search` takes that value as its data `slope`, and its variable `point` is the perturbation.
    Its first `members` axes tell constraints apart. Variables of the problem stand as `frozen`.
    """

    frozen: dict[Symbol, Symbol]
    supports: Program | None
    direction: Expression
    slope: Symbol
    search: Program
    point: Symbol
    members: int


def worst_perturbation(program: Program, wanted: Any, place: str | None) -> PerturbationSearch:
    """How to find the worst value of an uncertain symbol in one constraint, or in the objective.

    Where the expression depends on one row only, such as delta[i], that row is what is sought.
    """
    body, delta, indices = _located(program, getattr(wanted, "name", wanted), place)
    frozen = {v: stand_in(v, f"{v.name} there", "data") for v in program.variables}
    body, delta = body.subs(frozen), delta.subs(frozen)
    extra = Auxiliaries({s.name for s in program.symbols})
    scope, entries = Scope(indices).over_entries(body.shape, body, delta)
    axes = (*indices, *entries)
    body = resolved(body[entries], 1, extra, scope)
    for other in uncertain_symbols(body):
        if other != delta:
            body = extreme_entries(body, other, 1, extra, scope)

    adversary, body = facing(delta, body, extra, scope)
    if (row := adversary.only_row(body)) is not None:
        adversary, body = adversary.narrowed(body, row)
    direction = broadcast(adversary.extreme(body, 1).direction(), adversary.delta.shape)
    total = add(*(_over(term, term.free_indices) for term in extra.minimised))
    supports = Program("minimize", total, tuple(extra.constraints)) if extra.minimised else None

    shape = (*(index.size for index in axes), *direction.shape)
    slope, point = symbol("the slope", shape, "data"), symbol("the point", shape, "variable")
    inside = Auxiliaries(set(extra.taken))
    require_member(adversary.region, point[axes], inside)
    gain = _over(inner_product(slope[axes], point[axes]), axes)
    search = Program("maximize", gain, tuple(inside.constraints))
    return PerturbationSearch(
        frozen, supports, stack(direction, *axes), slope, search, point, len(axes)
    )


def _over(term: Expression, indices: tuple[Index, ...]) -> Expression:
    return sum_over(term, *indices) if indices else term


def _located(
    program: Program, name: Any, place: str | None
) -> tuple[Expression, Uncertain, tuple[Index, ...]]:
    """What the symbol of this name makes largest, the symbol, and the indices that are free."""

    def named(node: Node) -> list[Uncertain]:
        return [delta for delta in uncertain_symbols(node) if delta.name == name]

    parts: list[tuple[str, Expression, tuple[Index, ...]]] = [("objective", program.cost, ())]
    parts += [(c.name, c.excess, c.indices) for c in program.constraints]
    found = [part for part in parts if named(part[1])]
    if not found:
        names = ", ".join(distinct(s.name for s in uncertain_symbols(program))) or "there are none"
        raise ModelError(f"{name} is no uncertain symbol of this problem. Use one of: {names}.")
    chosen = [part for part in found if place in (None, part[0])]
    if len(chosen) != 1:
        raise ModelError(
            f"{name} has a worst case of its own in each of {[part[0] for part in found]}. "
            f"Name one of them, as in worst_case({name!r}, {found[0][0]!r})."
        )
    label, whole, indices = chosen[0]
    cases = [n for n in whole.walk() if isinstance(n, WorstCase) and n.args[1].name == name]
    if not cases:
        return whole, named(whole)[0], indices
    if len(cases) > 1:
        raise ModelError(
            f"{label} takes several worst cases over {name}. Give each its own symbol."
        )
    body, delta = cases[0].args
    return body, delta, distinct((*indices, *cases[0].free_indices))
