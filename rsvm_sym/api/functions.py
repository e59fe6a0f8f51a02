"""The public functions that take problems and claims."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsvm_sym.api.claims import as_hypotheses, as_system, closed_map
from rsvm_sym.api.problem import Problem, member, program_of
from rsvm_sym.claims.argument_text import lemma_latex, lemmas_latex
from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.statement import statement_latex
from rsvm_sym.claims.verdict import Verdict
from rsvm_sym.errors import DataError, ModelError
from rsvm_sym.language.expression import Expression, as_expression
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing import to_latex
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import System

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from rsvm_sym.prove.differences import Differences

# The solvers, Hypothesis and z3 are imported where they are needed: they take seconds to load.


def latex(anything: Any) -> str:
    """LaTeX for an expression, a condition, a set, a system, a problem, a claim or a map.

    Those are for math mode. A proved verdict gives a `lemma` and a `proof` environment,
    and a dict of named verdicts gives a whole document.

    """
    if isinstance(anything, Verdict):
        return lemma_latex(anything)
    if isinstance(anything, Mapping) and any(isinstance(v, Verdict) for v in anything.values()):
        return lemmas_latex(anything)
    if isinstance(anything, Claim):
        return statement_latex(anything)
    if isinstance(anything, Problem):
        return to_latex(anything.program)
    if isinstance(anything, Node | System):
        return to_latex(anything)
    if isinstance(anything, Mapping):
        return r",\quad ".join(rf"{latex(k)} \mapsto {latex(v)}" for k, v in anything.items())
    if isinstance(anything, list | tuple) and not all(isinstance(a, int | float) for a in anything):
        return r",\quad ".join(map(latex, anything))
    return to_latex(as_expression(anything))


def evaluate(expr: Any, /, **values: Any) -> Any:
    """The value of an expression or a condition; exact when a value is a `Fraction`."""
    from rsvm_sym.numbers.user_values import evaluate_for_user

    return evaluate_for_user(expr if isinstance(expr, Node) else as_expression(expr), values)


def check(
    claim: Claim, *, seed: int = 0, examples: int = 200, timeout: float | None = None
) -> Verdict:
    """Prove, certify, test or refute a claim. `timeout` is in seconds."""
    from rsvm_sym.check.grading import grade

    if isinstance(claim, list | tuple | dict):
        raise ModelError("rs.check takes one claim. Loop over them, or join them with rs.together.")
    if not isinstance(claim, Claim):
        raise ModelError(f"{claim!r} is not a claim. Make one, as in rs.holds(condition).")
    if not isinstance(examples, int) or examples < 1 or not isinstance(seed, int):
        raise ModelError(f"seed={seed!r} and examples={examples!r} must be integers, examples ≥ 1.")
    return grade(claim, seed=seed, examples=examples, timeout=timeout)


def instances(problem: Problem) -> SearchStrategy[dict[str, Any]]:
    """A Hypothesis strategy of data for `problem.solve(**data)`."""
    from rsvm_sym.check.instances import strategy as strategies

    return strategies.instances(program_of(problem))


def find_map(
    source: Problem,
    target: Problem,
    point: Mapping[Any, Any],
    unknown: Sequence[Any],
    *,
    given: Any = (),
) -> dict[Symbol, Expression]:
    """The `unknown` data of the target under which `point` is optimal there.

    It matches the two KKT systems term by term. Pass the result to `transfer` as `data=`.
    """
    from rsvm_sym.prove import maps

    start, end = program_of(source, "the source"), program_of(target, "the target")
    keys = unknown if isinstance(unknown, list | tuple) else [unknown]
    sought: list[Any] = [
        root_and_positions(member(k, end.data, "the target's data"))[0] for k in keys
    ]
    mapped = closed_map(point, end.variables, "the target's variables")
    return maps.find_map(start, end, mapped, sought, as_hypotheses(given))


def replay(claim: Claim, /, **witness: Any) -> Verdict:
    """Grade the one instance that a witness names: `refuted`, or `unknown` with what was seen.

    Numbers may be strings such as "2/3". Optima are solved for again, through cvxpy.
    """
    from rsvm_sym.check import grading

    if not isinstance(claim, Claim):
        raise ModelError(f"{claim!r} is not a claim. Make one, as in rs.holds(condition).")
    return grading.replay(claim, witness)


def load_claim(name: str, path: str | os.PathLike[str] | None = None) -> Claim:
    """The claim with this id in a file or a folder; by default, among the built-in checks."""
    from rsvm_sym.python_files import built_in_checks
    from rsvm_sym.runner import collection

    for file in collection.claim_files(built_in_checks() if path is None else Path(path)):
        if name in (claims := collection.claims_in(file)):
            return claims[name]
    raise DataError(f"no claim there has the id {name!r}. `rsvm check` lists the ids.")


def differences(derived: Any, by_hand: Any) -> Differences:
    """The conditions and terms in which your KKT system or dual departs from the derived one.

    Pass two systems or two problems. The result lists sentences, and is false if all matches.
    """
    from rsvm_sym.prove.differences import Differences, between_problems, between_systems

    sides = ("the derived one", "yours")
    if isinstance(derived, Problem):
        return Differences(tuple(between_problems(derived.program, program_of(by_hand), sides)))
    return Differences(tuple(between_systems(as_system(derived), as_system(by_hand), sides)))
