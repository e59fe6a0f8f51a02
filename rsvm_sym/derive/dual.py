"""The Lagrange dual of a problem."""

from typing import Any

from rsvm_sym.errors import DerivationError
from rsvm_sym.language.program import Program


def dual(program: Program, names: Any = None) -> Program:
    """The Lagrange dual."""
    raise DerivationError("duals are not derived yet.")
