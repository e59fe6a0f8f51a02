"""Replacing parts of a term, under its binders too."""

from collections.abc import Callable
from functools import cache

from rsvm_sym.kernel.terms import Term, function, make, opened


def replaced(term: Term, replacement: Callable[[Term], Term | None]) -> Term:
    @cache
    def visit(piece: Term) -> Term:
        if (new := replacement(piece)) is not None:
            return new
        if piece.op == "function":
            variables, body = opened(piece)
            return function(variables, visit(body))
        return make(piece.op, *map(visit, piece.args), label=piece.label)

    return visit(term)
