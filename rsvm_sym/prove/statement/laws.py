"""What books say of the functions of a matrix that the kernel knows only by name."""

from collections.abc import Iterable

from rsvm_sym.kernel.terms import Term, exists, forall
from rsvm_sym.language.atoms import Application, Law
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.prove.statement.declarations import parts_of
from rsvm_sym.prove.statement.formulas import Formulation


def with_laws(nodes: Iterable[Node]) -> list[Application]:
    return [p for p in parts_of(nodes) if isinstance(p, Application) and p.atom.laws]


def laws_of(applied: Application) -> tuple[Law, ...]:
    return distinct(applied.atom.declared("laws")(*applied.operand.shape))


def law_formula(names: Formulation, law: Law) -> Term:
    some = exists(names.variables(law.witnesses), names.closed(law.statement))
    return forall(names.variables(law.variables), some)
