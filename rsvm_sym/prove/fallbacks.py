"""Which tactics for matrices and positions a claim calls for. Others do not pay for them."""

from collections.abc import Callable

from rsvm_sym.claims.claim import Holds
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.expression import as_expression
from rsvm_sym.language.indexing import Lookup
from rsvm_sym.language.matrices import Inverse, Trace
from rsvm_sym.language.node import Node
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.statement.declarations import parts_of
from rsvm_sym.prove.tactics.matrices import by_matrices
from rsvm_sym.prove.tactics.positions import Positions


def positions_in(statement: StatedClaim) -> Positions:
    return Positions({e.name: statement.names.term(as_expression(e)) for e in statement.extents})


def fallbacks_for(statement: StatedClaim) -> list[Callable[..., Theorem]]:
    parts, found = parts_of(statement.nodes), list[Callable[..., Theorem]]()
    if statement.extents or any(isinstance(part, Lookup) for part in parts):
        found.append(positions_in(statement))
    is_plain = isinstance(statement.claim, Holds) and not (statement.programs or statement.valued)
    if any(_is_of_matrices(part) or (is_plain and _is_a_matrix(part)) for part in parts):
        found.append(by_matrices)
    return found


def _is_a_matrix(node: Node) -> bool:
    return isinstance(node, Symbol) and len(node.shape) > 1


def _is_of_matrices(node: Node) -> bool:
    match node:
        case Relation():
            return node.is_loewner
        case Application():
            return node.atom.laws is not None
        case Symbol():
            return node.declaration.symmetric or node.declaration.pd
    return isinstance(node, Inverse | Trace)
