"""A normal form for every size: polynomials, with rational exponents, in canonical atoms.

Arrays are taken entry by entry, sums are split into canonical pieces, and bound indices get
canonical names. A normal form has the value of its expression wherever that is defined. Different
normal forms may still be equal, so a difference is never evidence against an identity.
"""

from rsvm_sym.calculus.normal_form.translation import Translator
from rsvm_sym.language.conditions import eq, forall
from rsvm_sym.language.expression import Expression

__all__ = ["are_equal"]


def are_equal(a: Expression, b: Expression) -> bool:
    """Whether the normal form shows a = b wherever both are defined."""
    equation = eq(a, b)
    return Translator().formula(forall(equation, *equation.free_indices)).constant == 1
