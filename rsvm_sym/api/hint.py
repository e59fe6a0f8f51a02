"""Hints for the proof search. The kernel checks each, so a wrong hint can only fail."""

from collections.abc import Mapping
from typing import Any

from rsvm_sym.api.claims import closed_map
from rsvm_sym.api.problem import Problem, program_of
from rsvm_sym.claims.claim import Claim, symbols_of
from rsvm_sym.claims.hints import Attains, Compare, Hint, Interior, Show, Try, Use
from rsvm_sym.errors import ModelError
from rsvm_sym.language.binders import checked_index
from rsvm_sym.language.conditions import Condition, as_condition
from rsvm_sym.language.symbols import Index

__all__ = ["compare", "interior", "optimal", "show", "use", "values"]


def show(condition: Condition, *, summed: Index | None = None) -> Hint:
    """Prove this first. With `summed`, also add the comparison up over that index."""
    index = None if summed is None else checked_index(summed, "sum over")
    return Show(as_condition(condition), index)


def compare(problem: Problem, point: Mapping[Any, Any]) -> Hint:
    """The problem's optimum is no worse than this feasible point.

    In a transfer, the target's variables stand for a rival to the mapped point.
    """
    return Compare(*_point_of(problem, point))


def optimal(problem: Problem, point: Mapping[Any, Any]) -> Hint:
    """This point is optimal in the problem, and so gives its optimal value."""
    return Attains(*_point_of(problem, point))


def interior(problem: Problem, point: Mapping[Any, Any]) -> Hint:
    """This point meets Slater's condition, so the problem has multipliers."""
    return Interior(*_point_of(problem, point))


def values(target: Problem, mapping: Mapping[Any, Any]) -> Hint:
    """Use these values for variables and multipliers of the target that a transfer leaves out."""
    unknowns = list(program_of(target).optimum)
    return Try(closed_map(mapping, unknowns, "the target's variables and multipliers"))


def use(claim: Claim, values: Mapping[Any, Any] | None = None) -> Hint:
    """Cite a claim as a lemma, with `values` in place of some of its symbols.

    It is proved first, and its proof becomes part of this one. One that is only tested is no use.
    """
    if not isinstance(claim, Claim):
        raise ModelError(f"{claim!r} is not a claim. Make one, as in rs.holds(condition).")
    return Use(claim, closed_map(values or {}, symbols_of(claim), "the lemma's symbols"))


def _point_of(problem: Problem, point: Mapping[Any, Any]) -> tuple[Any, Any]:
    program = program_of(problem)
    return program, closed_map(point, program.variables, "the problem's variables")
