"""The best value of a variable that another problem has minimised out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.gradient import grad
from rsvm_sym.calculus.quadratic import degree
from rsvm_sym.errors import Error
from rsvm_sym.language.annotations import unannotated
from rsvm_sym.language.conditions import Relation, eq
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import broadcast
from rsvm_sym.language.piecewise import maximum, minimum
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.prove.expression_of_form import multiplied_out
from rsvm_sym.prove.isolated_unknown import Bound, in_components, isolate


def _bounds(program: Program, v: Symbol) -> Iterator[Bound]:
    for family in (c for c in program.constraints if v in c.relation.symbols):
        size, limit = family.relation.args[:: -1 if family.is_lower_bound else 1]
        if bound := isolate(family.relation, v):
            yield bound
        elif isinstance(size, Norm) and size.operand == v and size.order.may_be_infinite:
            yield from (
                Bound(op, broadcast(s * limit, v.shape)) for op, s in (("<=", 1), (">=", -1))
            )


def _stationary(program: Program, v: Symbol) -> Bound | None:
    equation = in_components(eq(unannotated(grad(program.cost, v)), 0))
    assert isinstance(equation, Relation)
    return isolate(eq(multiplied_out(equation.left, equation), 0), v)


def minimised_out(
    program: Program, known: Mapping[Symbol, Expression]
) -> dict[Symbol, Expression] | None:
    """If one variable is missing, and the cost is a parabola in each entry: its clipped vertex."""
    missing = [v for v in program.variables if v not in known]
    if len(missing) != 1 or degree(program.cost, frozenset(missing)) != 2:
        return None
    with suppress(Error):
        if vertex := _stationary(program, missing[0]):
            value = vertex.value
            for operator, limit in _bounds(program, missing[0]):
                value = (minimum if operator == "<=" else maximum)(value, limit)
            return {**known, missing[0]: value.subs(known)}
    return None
