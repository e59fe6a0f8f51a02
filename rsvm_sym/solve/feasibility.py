"""Whether a problem has a feasible point in the domain that was written.

Cones are closed, so a solver takes x²/s to be 0 at x = s = 0, where the formula is undefined. For
a convex problem the least value is the same either way, provided that one feasible point lies in
the written domain.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from rsvm_sym.atoms.eigenvalues import LAMBDA_MIN
from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.errors import CertificateError, NotConvexError
from rsvm_sym.language.conditions import Condition, ForAll, Or, Relation, any_of
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.node import distinct
from rsvm_sym.language.piecewise import choose
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import symbol
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.dispatch import conic_program
from rsvm_sym.solve.prepared_problem import concrete_counterpart

_MARGIN = symbol("_margin", (), "variable")
# A solver's answer this close to the edge of a domain may stand for a point on it.
NEAR_THE_EDGE = 1e-6


def _room(condition: Condition) -> tuple[Expression, bool] | None:
    """An e such that the condition reads e > 0, if the flag is set, or else e ≥ 0."""
    if isinstance(condition, ForAll):
        return _room(condition.args[0])
    if isinstance(condition, Or):
        moving = [part for part in condition.args if has_variables(part)]
        inner = _room(moving[0]) if len(moving) == 1 else None
        excuse = any_of(*(part for part in condition.args if not has_variables(part)))
        return inner and (choose(excuse, 1, inner[0]), inner[1])
    if isinstance(condition, Relation) and condition.is_loewner:
        return LAMBDA_MIN(condition.gap), condition.is_strict
    if not isinstance(condition, Relation) or condition.operator == "==":
        return None
    # A convex problem divides only by what it keeps from being negative, so ≠ reads as >.
    left, right = condition.args[:: -1 if "<" in condition.operator else 1]
    return left - right, condition.operator in ("<", ">", "!=")


def _rooms(program: Program) -> Iterator[tuple[Expression, bool]]:
    needed = distinct(c for part in concrete_counterpart(program).parts for c in domain(part))
    for condition in filter(has_variables, needed):
        if (room := _room(condition)) is None:
            raise CertificateError(f"the domain {condition} has no conic form. Restate it.")
        yield room


@lru_cache(maxsize=512)
def margin_problem(program: Program) -> Program:
    """Maximise, up to 1, how far a feasible point is from the open edges of the domain."""
    bounds = [room >= (_MARGIN if is_open else 0) for room, is_open in _rooms(program)]
    own = (constraint(f"_edge_{k}", bound) for k, bound in enumerate([_MARGIN <= 1, *bounds]))
    return Program("maximize", _MARGIN, (*concrete_counterpart(program).constraints, *own))


def is_feasible(program: Program, instance: Instance) -> bool:
    """By an exact certificate, whether a point of the written domain meets the constraints."""
    # Deferred, since solving seldom needs it.
    from rsvm_sym.solve.exact.search import NoOptimumError, certify

    try:
        conic, _, _ = conic_program(margin_problem(program), instance)
        found = certify(conic, maximise=True)
    except NoOptimumError:
        return False
    except NotConvexError as obstacle:
        raise CertificateError(f"the problem's domain has no conic form: {obstacle}") from None
    if found.lower <= 0 < found.upper:
        raise CertificateError(
            "no feasible point is shown to lie where the problem is defined. Bound each divisor, "
            "and each operand of a logarithm, away from 0."
        )
    return found.lower > 0


@lru_cache(maxsize=512)
def _open_rooms(program: Program) -> tuple[Expression, ...]:
    return tuple(room for room, is_open in _rooms(program) if is_open)


def has_open_edges(program: Program) -> bool:
    return bool(_open_rooms(program))


def may_lie_on_an_open_edge(program: Program, point: Instance) -> bool:
    """Whether a solver's point, if it found one, leaves it open that the domain is met."""
    return not all(
        set(room.symbols) <= set(point.values)
        and np.all(evaluate(room, point.floating()) > NEAR_THE_EDGE)
        for room in _open_rooms(program)
    )
