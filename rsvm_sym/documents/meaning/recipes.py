"""Calls of the public functions, as values. One can be carried out, or written as Python."""

from __future__ import annotations

import keyword
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import rsvm_sym as rs
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.errors import Error
from rsvm_sym.language.expression import as_expression
from rsvm_sym.language.symbols import dims

_INFIX: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
}
_OTHERS: dict[str, tuple[Callable[..., Any], str]] = {
    "neg": (operator.neg, "(-{})"),
    "abs": (abs, "abs({})"),
    "T": (lambda a: a.T, "{}.T"),
    "[]": (lambda a, k: a[k], "{}[{}]"),
    "apply": (lambda f, a: f(a), "{}({})"),
    "optimum": (lambda p, v: p.optimum()[v], "{}.optimum()[{}]"),
    "value": (lambda p: p.optimum().value, "{}.optimum().value"),
    "lagrangian": (lambda p: p.lagrangian(), "{}.lagrangian()"),
    "multiplier": (lambda p, name: p.multiplier(name), "{}.multiplier({})"),
    "subs": (lambda e, old, new: e.subs({old: new}), "{}.subs({{{}: {}}})"),
    "dims": (lambda name: dims(name)[0], "rs.dims({})[0]"),
}
_DECLARES = ("dims", "index", "data", "variable", "convex_function")


class Call(NamedTuple):
    """`function` is an operator or a name in `rs`. It never comes from a document's text."""

    function: str
    args: tuple[Any, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()


def call(function: str, /, *args: Any, **options: Any) -> Any:
    """The call, or its value if that is plain arithmetic on numbers."""
    is_arithmetic = function in ("+", "-", "*", "neg") or (function == "/" and args[1] != 0)
    if is_arithmetic and all(isinstance(arg, Fraction) for arg in args):
        return -args[0] if function == "neg" else _INFIX[function](*args)
    return Call(function, args, tuple(options.items()))


def mapped(recipe: Any, change: Callable[[Any], Any]) -> Any:
    """The recipe with each part changed, from the leaves up."""
    if isinstance(recipe, Call):
        options = tuple((key, mapped(value, change)) for key, value in recipe.options)
        recipe = Call(recipe.function, tuple(mapped(a, change) for a in recipe.args), options)
    return change(recipe)


def carried_out(recipe: Any) -> Any:
    """The expression, problem or claim. Equal parts are made once, and so share an optimum."""
    made: dict[Call, Any] = {}

    def value(part: Any) -> Any:
        if not isinstance(part, Call):
            return part
        if part not in made:
            args, name = [value(arg) for arg in part.args], part.function
            if name in _INFIX or name in ("neg", "abs", "T", "subs"):
                args[0] = as_expression(args[0]) if isinstance(args[0], Fraction) else args[0]
            if name in ("list", "tuple"):
                made[part] = args if name == "list" else tuple(args)
            else:
                function = _OTHERS[name][0] if name in _OTHERS else _INFIX.get(name)
                options = {key: value(option) for key, option in part.options}
                made[part] = (function or getattr(rs, name))(*args, **options)
        return made[part]

    try:
        return value(recipe)
    except Error as error:
        raise UnreadError(str(error).partition(". ")[0].rstrip(".")) from None


class PythonWriter:
    """Writes recipes as Python. Symbols and problems get a line of their own, in `lines`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Call, str] = {}

    def text(self, part: Any) -> str:
        if isinstance(part, Fraction):
            number = f"Fraction({part.numerator}, {part.denominator})"
            return number if part.denominator > 1 else f"({part})" if part < 0 else str(part)
        if not isinstance(part, Call):
            return "rs.inf" if part == math.inf else ascii(part)
        if part in self._names:
            return self._names[part]
        args, name = [self.text(arg) for arg in part.args], part.function
        if name in _INFIX:
            return f"({args[0]} {name} {args[1]})"
        if name in ("list", "tuple"):
            return f"[{', '.join(args)}]" if name == "list" else f"({', '.join(args)},)"
        args += [f"{key}={self.text(option)}" for key, option in part.options]
        text = (
            _OTHERS[name][1].format(*args) if name in _OTHERS else f"rs.{name}({', '.join(args)})"
        )
        if name not in (*_DECLARES, "minimize", "maximize"):
            return text
        variable = part.args[0] if name in _DECLARES else "problem"
        while keyword.iskeyword(variable) or variable in (*self._names.values(), *_RESERVED):
            variable += "_"
        self._names[part] = variable
        self.lines.append(f"{variable} = {text}")
        return variable


_RESERVED = ("rs", "abs", "Fraction", "claims", "problems")
