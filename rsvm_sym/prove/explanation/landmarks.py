"""The few terms, deep in a theorem's steps, without which a reader could not follow it."""

from rsvm_sym.kernel.definitions import axes
from rsvm_sym.kernel.terms import IndexType, Term
from rsvm_sym.kernel.theorems import Theorem


def axiom_of(step: Theorem) -> str | None:
    root = step.premises[0] if step.rule == "instantiate" else step
    return root.parameters[0] if root.rule == "axiom" else None


def start_of_induction(theorem: Theorem) -> Term | None:
    """What the last induction among its steps shows after no step."""
    uses = [s for s in theorem.steps() if s.rule == "instantiate" and axiom_of(s) == "induction"]
    return uses[-1].conclusion.args[0].args[0] if uses else None


def _is_a_vector(term: Term) -> bool:
    return [*map(type, axes(term.type))] == [IndexType]


def arbitrary_vector(theorem: Theorem) -> Term | None:
    """The vector at which it compares the quadratic forms of two matrices."""
    general = (step for step in reversed(theorem.steps()) if step.rule == "generalise")
    return next((s.parameters[1] for s in general if _is_a_vector(s.parameters[1])), None)


def vector_tried(premise: Theorem) -> Term | None:
    """The vector, if the premise is a quadratic form at one."""
    while premise.rule == "generalise":
        premise = premise.premises[0]
    is_a_form = premise.rule == "specialise" and premise.conclusion.op == "le"
    return (
        premise.parameters[0]
        if is_a_form and [*map(_is_a_vector, premise.parameters)] == [True]
        else None
    )


def matrix_behind(premise: Theorem) -> Term | None:
    """The semidefinite matrix whose definition was unfolded to give the premise."""
    calls = (step.parameters[0] for step in premise.steps() if step.rule == "unfold")
    return next((c.args[0] for c in calls if c.label.name in ("semidefinite", "definite")), None)
