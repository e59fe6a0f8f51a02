"""Problems that differ by a sign, a factor or a constant."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import rsvm_sym as rs
from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.documents.meaning.recipes import Call, call
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.program import Program, serial_of_statement


def negated(problem: Call) -> Call:
    """The same problem in the other sense. Its value changes sign."""
    sense = "maximize" if problem.function == "minimize" else "minimize"
    return Call(sense, (call("neg", problem.args[0]),), problem.options)


def with_objective(program: Program, objective: Expression) -> Program:
    return Program(program.sense, objective, program.constraints, serial_of_statement())


def _constant_terms(term: Expression, origin: int | None) -> Expression:
    """The terms without variables, and the others at the point whose entries are all `origin`."""
    if not has_variables(term):
        return term
    if isinstance(term, Plus):
        return add(*(_constant_terms(part, origin) for part in term.args))
    if isinstance(term, Times) and sum(map(has_variables, term.args)) == 1:
        return multiply(*(_constant_terms(part, origin) for part in term.args))
    if isinstance(term, Sum):
        return rs.sum(_constant_terms(term.body, origin), term.bound_index, where=term.where)
    if origin is None:
        return ZERO
    variables = (symbol for symbol in term.symbols if symbol.role == "variable")
    is_curved = any(
        getattr(part, "atom", None) and part.atom.name.startswith("log") for part in term.walk()
    )
    return term.subs({v: _filled(v, int(is_curved)) for v in variables})


def _filled(variable: Expression, value: int) -> Expression:
    if value and len(variable.shape) == 2 and variable.shape[0] == variable.shape[1]:
        return rs.eye(variable.shape[0])
    return value * rs.ones(*variable.shape) if variable.shape else ZERO + value


def shifted(model: Program, written: Program) -> Iterator[tuple[Program, Expression]]:
    """The written problem plus each constant by which its objective may fall short of the model's."""
    from rsvm_sym.calculus.tidy import tidy

    seen = {ZERO}
    for origin in (None, 0):
        with suppress(Error):
            ours, theirs = (_constant_terms(p.objective, origin) for p in (model, written))
            if (constant := tidy(ours - theirs)) not in seen:
                seen.add(constant)
                yield with_objective(written, written.objective + constant), constant
