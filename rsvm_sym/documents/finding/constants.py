"""Problems that differ by a sign, a factor or a constant."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rsvm_sym.atoms.log import log
from rsvm_sym.calculus.terms import factors_of, has_variables, terms_of
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.documents.meaning.recipes import Call, call
from rsvm_sym.documents.parsing.tokens import LOGARITHMS
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply, split_coefficient
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ONE, ZERO, Expression
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.linear import Sum, sum_over
from rsvm_sym.language.matrices import eye, ones, trace
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program, serial_of_statement
from rsvm_sym.numbers.elementary import lowered
from rsvm_sym.prove.differences.probes import UNEVALUABLE, Probes


def negated(problem: Call) -> Call:
    """The same problem in the other sense. Its value changes sign."""
    sense = "maximize" if problem.function == "minimize" else "minimize"
    return Call(sense, (call("neg", problem.args[0]),), problem.options)


def with_objective(program: Program, objective: Expression) -> Program:
    return Program(program.sense, objective, program.constraints, serial_of_statement())


def _constant_terms(term: Expression, at_zero: bool) -> Expression:
    """The terms without variables. With `at_zero`, the others too, where the variables are 0."""
    if not has_variables(term):
        return term
    if isinstance(term, Plus):
        return add(*(_constant_terms(part, at_zero) for part in term.args))
    if isinstance(term, Times) and sum(map(has_variables, term.args)) == 1:
        return multiply(*(_constant_terms(part, at_zero) for part in term.args))
    if isinstance(term, Sum):
        return sum_over(_constant_terms(term.body, at_zero), term.bound_index, where=term.where)
    if isinstance(term, Application) and term.atom.name in LOGARITHMS:
        fixed = [f for f in factors_of(term.operand) if not (has_variables(f) or f.shape)]
        count = trace(eye(term.operand.shape[0])) if term.atom.takes_symmetric else ONE
        return count * log(abs(multiply(*fixed))) if fixed else ZERO
    variables = (symbol for symbol in term.symbols if symbol.role == "variable")
    return term.subs({v: _filled(v, ZERO) for v in variables}) if at_zero else ZERO


def _at_its_bounds(program: Program) -> Iterator[Expression]:
    """The objective where a variable is at a bound, as it is when that bound is shifted to 0."""
    for left, right in (c.relation.args for c in program.constraints if not c.is_equality):
        terms = terms_of(left - right)
        rest = add(*(term for term in terms if not has_variables(term)))
        if len(moving := [*filter(has_variables, terms)]) == 1 and rest.symbols:
            factor, entry = split_coefficient(moving[0])
            if (variable := root_and_positions(entry)[0]) in program.variables:
                yield program.objective.subs({variable: _filled(variable, -rest / factor)})


def _filled(variable: Expression, value: Expression) -> Expression:
    return value * ones(*variable.shape) if variable.shape and not value.shape else value


def _is_a_multiple(gap: Expression, term: Expression) -> bool:
    with suppress(*UNEVALUABLE), np.errstate(all="ignore"):
        ratios = [point[lowered(gap / term)].floats() for point in Probes([gap, term], ()).points]
        return len(ratios) > 1 and np.allclose(ratios, ratios[0])
    return False


def shifted(model: Program, written: Program) -> Iterator[tuple[Program, Expression]]:
    """The written problem plus each constant by which it may fall short of the model.

    A constant may be left out. One that is written, with a wrong sign or factor, is a slip.
    """
    gaps = []
    for at_zero in (False, True):
        with suppress(Error):
            ours, theirs = (_constant_terms(p.objective, at_zero) for p in (model, written))
            gaps.append(tidy(ours - theirs))
    with suppress(Error):
        gaps += (
            tidy(value)
            for value in _at_its_bounds(model)
            if not (has_variables(value) or value.free_indices)
        )
    stated = [t for t in terms_of(written.objective) if t.symbols and not has_variables(t)]
    for gap in distinct(gaps):
        if any(_is_a_multiple(gap, term) for term in stated):
            continue
        if gap.symbols or (gap != ZERO and not domain(gap)):
            yield with_objective(written, written.objective + gap), gap
