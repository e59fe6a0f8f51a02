"""A normal form for every size: polynomials, with rational exponents, in canonical atoms.

Arrays are taken entry by entry, sums are split into canonical pieces, and bound indices get
canonical names. Different normal forms may still be equal, so a difference is never evidence
against an identity.

Every rule keeps this promise: wherever an expression is defined, its normal form has its value,
and each root and reciprocal in it is defined, apart from those in a branch that is not taken.
Such a branch still needs a value when a solver is told about it. There an undefined root,
reciprocal, logarithm, power or maximum counts as 0, and the signs of atoms hold even so.
"""

from rsvm_sym.calculus.normal_form.translation import Translator
from rsvm_sym.errors import DerivationError, LimitError
from rsvm_sym.language.conditions import eq, forall
from rsvm_sym.language.expression import Expression

__all__ = ["are_equal"]


def are_equal(a: Expression, b: Expression) -> bool:
    """Whether the normal form shows a = b wherever both are defined."""
    equation = eq(a, b)
    try:
        return Translator().formula(forall(equation, *equation.free_indices)).constant == 1
    except (DerivationError, LimitError):
        return False
