"""The plain sympy symbol that stands for one entry of a declared symbol."""

import re

import sympy

from rsvm_sym.language.symbols import Declaration, Symbol

Position = tuple[int, ...]

# Brackets keep the entry beta[0] apart from a scalar that is named beta_0.
_ENTRY = re.compile(r"(\w+)\[([0-9]+(?:,[0-9]+)*)\]")


def _assumptions(declaration: Declaration) -> dict[str, bool]:
    """As much of the declaration as sympy can express."""
    if declaration.may_be_infinite:
        # No sign is assumed: sympy takes Eq(q, oo) to be true of any extended_positive symbol q.
        return {"extended_real": True}
    facts = {"real": True, "integer": declaration.classes is not None}
    if (values := declaration.values) is not None:
        facts |= {
            "nonnegative": min(values) >= 0,
            "nonpositive": max(values) <= 0,
            "nonzero": 0 not in values,
            "integer": all(value % 1 == 0 for value in values),
        }
    elif (lower := declaration.lower) is not None and lower >= 0:
        facts["positive" if lower > 0 or declaration.strict else "nonnegative"] = True
    elif (upper := declaration.upper) is not None and upper <= 0:
        facts["nonpositive" if declaration.is_within_bounds(0) else "negative"] = True
    # To sympy, False would assert the opposite.
    return {fact: True for fact, known in facts.items() if known}


def entry_symbol(symbol: Symbol, position: Position) -> sympy.Symbol:
    """`x[0,1]`, with assumptions. Mirrored entries of a symmetric matrix are one symbol."""
    assumptions = _assumptions(symbol.declaration)
    if symbol.declaration.is_symmetric:
        position = (*position[:-2], *sorted(position[-2:]))
        if symbol.declaration.psd and position[-2] == position[-1]:
            assumptions["positive" if symbol.declaration.pd else "nonnegative"] = True
    subscript = f"[{','.join(map(str, position))}]" if position else ""
    return sympy.Symbol(symbol.name + subscript, **assumptions)


def name_and_position(plain: sympy.Symbol) -> tuple[str, Position]:
    """("x", (0, 1)) for the symbol `x[0,1]`."""
    match = _ENTRY.fullmatch(plain.name)
    return (match[1], tuple(map(int, match[2].split(",")))) if match else (plain.name, ())
