"""Whether an operation rises or falls with each of its operands, from declarations alone."""

from rsvm_sym.language.abstract import OfAClass
from rsvm_sym.language.annotations import Annotated
from rsvm_sym.language.arithmetic import Plus, Power, Times, multiply
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import And, ForAll, Not, Or, Relation, Subgradient
from rsvm_sym.language.expression import Expression, Vector
from rsvm_sym.language.indexing import Entry, Lookup, Stack, Transpose
from rsvm_sym.language.linear import Dot, DualExponent, Sum
from rsvm_sym.language.matrices import Inverse, Invertible
from rsvm_sym.language.node import Computed, Node, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.signs import is_nonneg, is_nonpos, is_positive
from rsvm_sym.language.uncertainty import WorstCase

# In their first child.
_RISING = Annotated | Entry | Lookup | Stack | Transpose | Sum | MaxOver | WorstCase | ForAll
_UNORDERED = (Power | Application | OfAClass | DualExponent | Computed | Shorthand | Inverse) | (
    Relation | Or | Not | Subgradient | Invertible
)


def sign_of(expression: Expression) -> int:
    """1 if no entry is negative, −1 if none is positive, and 0 if neither is known."""
    return 1 if is_nonneg(expression) else -1 if is_nonpos(expression) else 0


def trend(node: Node, position: int) -> int:
    """1 if the node never falls as its child at `position` rises, −1 if it never rises, else 0.

    A condition rises as it comes closer to failing.
    """
    match node:
        case Plus() | Maximum() | Vector() | And():
            return 1
        case Cases():
            return int(position > 0)
        case Times() | Dot():
            others = node.args[:position] + node.args[position + 1 :]
            return sign_of(multiply(*others))
        case Relation() if not node.is_loewner and node.operator not in ("==", "!="):
            return 1 if (position == 0) == node.operator.startswith("<") else -1
        case _ if isinstance(node, _RISING):
            return int(position == 0)
        case Power() | Application() if position > 0:
            return 0
        case Abs():
            return sign_of(node.args[0])
        case Power() if is_positive(node.base) or (
            is_nonneg(node.base) and is_nonneg(node.exponent)
        ):
            return sign_of(node.exponent)
        case Application() if node.atom.monotonicity == "even":
            return sign_of(node.operand) if node.atom.curvature == "convex" else 0
        case Application() if node.atom.monotonicity is not None:
            return 1 if node.atom.monotonicity == "increasing" else -1
        case _ if isinstance(node, _UNORDERED):
            return 0
    raise unknown(node, "the analysis of monotonicity")
