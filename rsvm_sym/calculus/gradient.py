"""Gradients for every size."""

from rsvm_sym.calculus.chain_rule import ChainRule, is_inside_bounds
from rsvm_sym.calculus.tidy import restricted
from rsvm_sym.errors import DerivationError, ModelError
from rsvm_sym.language.annotations import unannotated
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression, ExpressionLike, finite, scalar
from rsvm_sym.language.indexing import Lookup, root_and_positions, subscripts_of
from rsvm_sym.language.likeness import likeness
from rsvm_sym.language.node import Gradient
from rsvm_sym.language.program import programs_in
from rsvm_sym.language.symbols import Symbol, stand_in


def checked_arguments(expr: ExpressionLike, v: Expression) -> tuple[Expression, Symbol]:
    """The scalar to differentiate, and the symbol that `v` is or is an entry of."""
    function = finite(scalar(expr, "what is differentiated"))
    root = root_and_positions(v)[0]
    if not isinstance(root, Symbol) or root.may_be_infinite:
        raise ModelError(
            f"cannot differentiate in {v!r}. Use a finite symbol, or an entry such as zeta[i]."
        )
    if any(root in program.data for program in programs_in(function)):
        raise DerivationError(
            f"{function} mentions an optimum that moves with {root}, in a way that has no formula. "
            "For the partial derivative with the optimum held fixed, differentiate first and then "
            "substitute the optimum. That leaves out how the optimum moves."
        )
    for inner in function.gradients:
        for declared in inner.behind(root):
            _refuse_if_simplified_by(declared, inner)
    return function, root


def _refuse_if_simplified_by(root: Symbol, inner: Gradient) -> None:
    """A gradient may use a declaration, as y² = 1 for a label, which a change in y then breaks."""
    if not is_inside_bounds(root):
        free = stand_in(root, root.name, root.role)
        function, at = (part.subs({root: free}) for part in (inner.function, inner.at))
        rule = ChainRule([root_and_positions(at)[0]])
        rule.differentiate(function)
        general = rule.derivative(at).subs({free: root})
        if likeness(unannotated(general)) != likeness(unannotated(inner.formula)):
            raise DerivationError(
                f"the gradient of {inner.function} was simplified by what is declared of {root}, "
                f"so it cannot be differentiated in {root}. Declare {root} with no options, and "
                "put those in the claim's given=."
            )


def grad(expr: ExpressionLike, v: Expression) -> Expression:
    """The gradient of a scalar in a symbol, or in an entry or a row of one. It has `v`'s shape.

    It is defined only where `expr` is, and only away from kinks and the edges of cases.
    """
    if isinstance(v, Expression) and isinstance(root_and_positions(v)[0], Lookup):
        whole, steps = subscripts_of(v)
        return grad(expr, whole)[tuple(step.args[1] for step in steps)]
    function, root = checked_arguments(expr, v)
    rule = ChainRule([root])
    rule.differentiate(function)
    formula = restricted(rule.derivative(v), (*domain(function), *domain(v), *rule.conditions))
    return formula.noting([*function.gradients, Gradient(function, v, formula)])
