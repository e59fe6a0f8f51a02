"""The disciplined form of a whole problem."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rsvm_sym.calculus.disciplined.forms import (
    Form,
    Function,
    Undisciplined,
    moves,
    unique_index,
)
from rsvm_sym.calculus.disciplined.rules import BENDS, Rewriter, some_entry
from rsvm_sym.errors import NotConvexError
from rsvm_sym.language.conditions import Condition, ConeName, Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.likeness import up_to_indices
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import absolute
from rsvm_sym.language.program import Program
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.sizes import may_be_empty
from rsvm_sym.language.symbols import Index, Symbol


@dataclass(frozen=True, eq=False)
class Family:
    """−excess lies in the cone, at the `axes` that meet `where`. Those are the multiplier's."""

    multiplier: Symbol
    excess: Form
    axes: tuple[Index, ...]
    cone: ConeName
    where: Condition


@dataclass(frozen=True, eq=False)
class DisciplinedProgram:
    """Minimise the convex `cost` subject to convex inequalities and affine equalities."""

    program: Program
    cost: Form
    families: tuple[Family, ...]

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        return (self.cost, *(family.excess for family in self.families))

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        return distinct(function for form in self.forms for function in form.functions)


@lru_cache(maxsize=512)
def disciplined(program: Program) -> DisciplinedProgram:
    """The problem in disciplined form, or `NotConvexError` with what is in the way."""
    rewriter = Rewriter(sign_test(c.relation for c in program.constraints))
    upward = 1 if program.sense == "minimize" else -1
    objective = required_form(rewriter, program.objective, upward, "the objective")
    families = []
    for constraint in program.constraints:
        entries = tuple(unique_index(size) for size in constraint.excess.shape)
        direction = int(constraint.cone == "nonnegative")
        place = f"constraint {constraint.name}"
        excess = required_form(rewriter, constraint.excess[entries], direction, place)
        axes = (*constraint.indices, *entries)
        families.append(
            Family(constraint.multiplier, excess, axes, constraint.cone, constraint.where)
        )
    return DisciplinedProgram(program, objective if upward == 1 else -objective, tuple(families))


def required_form(rewriter: Rewriter, expression: Expression, direction: int, place: str) -> Form:
    """The form, which must be convex (1), concave (−1) or affine (0), or `NotConvexError`."""
    try:
        form = rewriter.form(expression)
    except Undisciplined as obstacle:
        raise NotConvexError(f"in {place}, {obstacle}") from None
    for term in form.terms:
        if isinstance(term.core, Function) and term.bend != direction:
            found = f"in {place}, {term.core.source} is {BENDS[term.core.bend]}"
            if direction == 0:
                raise NotConvexError(
                    f"{found}, but an equality or a matrix inequality must be affine"
                )
            if term.bend is None:
                names = [symbol.name for symbol in term.weight.symbols if not is_nonneg(symbol)]
                advice = f" (declare {' or '.join(names)} nonneg if it is)" if names else ""
                raise NotConvexError(f"{found}, but its factor has no known sign{advice}")
            raise NotConvexError(f"{found}, and with its sign there it bends the wrong way")
    return form


def sign_test(constraints: Iterable[Relation]) -> Callable[[Expression], bool]:
    """`is_nonneg` on the polyhedron of the constraints that read: affine ≥ data ≥ 0."""
    magnitudes: dict[Expression, Expression] = {}
    patterns: set[Hashable] = set()
    for relation in constraints:
        high, low = relation.args[:: -1 if relation.sign == "<=" else 1]
        if relation.is_loewner or moves(low) or not is_nonneg(low) or not moves(high):
            continue
        if may_be_empty(
            *low.shape[len(high.shape) :],
            *(i.size for i in low.free_indices if i not in high.free_indices),
        ):
            continue
        entry = some_entry(high)
        root, positions = root_and_positions(entry)
        if isinstance(root, Symbol) and len(entry.free_indices) == len(positions):
            magnitudes[root] = absolute(root)
        elif _is_affine(entry):
            patterns.add(up_to_indices(entry))

    def test(expression: Expression) -> bool:
        return up_to_indices(expression) in patterns or is_nonneg(expression.subs(magnitudes))

    return test


def _is_affine(expression: Expression) -> bool:
    try:
        return Rewriter().form(expression).is_affine
    except Undisciplined:
        return False
