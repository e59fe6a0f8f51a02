"""Whether exact numbers meet a declaration."""

import math
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from rsvm_sym.language.symbols import Symbol


def meets_declaration(symbol: Symbol, array: Any) -> bool:
    """Whether exact values are allowed for the symbol."""
    declared, entries = symbol.declaration, array.ravel().tolist()
    if not entries:
        return True
    if declared.classes is not None and any(entry % 1 for entry in entries):
        return False
    if declared.values is not None and not all(entry in declared.values for entry in entries):
        return False
    if math.inf in entries and not declared.may_be_infinite:
        return False
    if declared.limits and not all(map(declared.is_within_bounds, (min(entries), max(entries)))):
        return False
    if declared.is_symmetric and (array != array.swapaxes(-1, -2)).any():
        return False
    matrices = array.reshape(-1, *array.shape[-2:]) if declared.psd else ()
    return all(_is_semidefinite(matrix, declared.pd) for matrix in matrices)


def _is_semidefinite(matrix: Any, strictly: bool) -> bool:
    entries = [fmpq(*Fraction(-entry).as_integer_ratio()) for entry in matrix.flat]
    # det(x·I + A) has no positive root exactly if it has no negative coefficient.
    found = fmpq_mat(len(matrix), len(matrix), entries).charpoly().coeffs()
    return all(c >= 0 for c in found) and not (strictly and found[0] == 0)
