"""The layout of the operations on matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rsvm_sym.language.expression import Expression
from rsvm_sym.language.matrices import Block, Diagonal, DiagonalOf, Inner, Inverse, Ones, Trace
from rsvm_sym.language.node import unknown
from rsvm_sym.language.piecewise import Sign
from rsvm_sym.language.printing.pieces import Level, Piece
from rsvm_sym.language.symmetry import outer_factors

if TYPE_CHECKING:
    from rsvm_sym.language.printing.formulas import Formulas


def matrix_piece(page: Formulas, node: Expression) -> Piece:
    notation, within = page.notation, page.within
    match node:
        case Inner() if node.args[0] == node.args[1]:
            length = notation.form("norm", within(node.args[0]))
            length = notation.scripts(length, [notation.identifier("F")])
            return Piece(notation.power(length, notation.number("2")), Level.POWER)
        case Inner():
            return Piece(notation.form("angles", page.listed(node.args)))
        case Trace():
            return page.call("tr", node.args)
        case Diagonal() if node.is_identity:
            return Piece(notation.signs["identity"])
        case Diagonal() | DiagonalOf():
            return page.call("diag", node.args)
        case Ones():
            ones = notation.signs["ones"]
            if len(node.shape) == 2:
                return Piece(ones + notation.form("transpose", ones), Level.PRODUCT)
            return Piece(ones)
        case Sign():
            return page.call("sign", node.args)
        case Inverse():
            return Piece(notation.form("inverse", within(node.args[0], Level.ATOM)), Level.POWER)
        case Block():
            cells = [
                within(part) if runs != (False, True) else _transposed(page, part)
                for part, _, runs in node.places()
            ]
            starts = range(0, len(cells), node.width)
            return Piece(notation.matrix([cells[k : k + node.width] for k in starts]))
    if (pair := outer_factors(node)) is None:
        raise unknown(node, "the printer")
    factors = within(pair[0], Level.POWER), _transposed(page, pair[1])
    return Piece(notation.join("times", factors), Level.PRODUCT)


def _transposed(page: Formulas, vector: Expression) -> str:
    return page.notation.form("transpose", page.within(vector, Level.ATOM))
