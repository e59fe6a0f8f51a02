"""Problems that differ by a sign, a factor or a constant."""

from collections.abc import Iterator
from contextlib import suppress

from rsvm_sym.atoms.log import log
from rsvm_sym.calculus.terms import factors_of, has_variables
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.documents.meaning.recipes import Call, call
from rsvm_sym.documents.parsing.tokens import LOGARITHMS
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.expression import ONE, ZERO, Expression
from rsvm_sym.language.linear import Sum, sum_over
from rsvm_sym.language.matrices import eye, ones, trace
from rsvm_sym.language.program import Program, serial_of_statement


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
    return (
        term.subs({v: 0 * ones(*v.shape) if v.shape else 0 for v in variables}) if at_zero else ZERO
    )


def shifted(model: Program, written: Program) -> Iterator[tuple[Program, Expression]]:
    """The written problem plus each constant by which it may fall short of the model."""
    seen = {ZERO}
    for at_zero in (False, True):
        with suppress(Error):
            ours, theirs = (_constant_terms(p.objective, at_zero) for p in (model, written))
            if (constant := tidy(ours - theirs)) not in seen:
                seen.add(constant)
                yield with_objective(written, written.objective + constant), constant
