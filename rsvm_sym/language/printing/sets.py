"""The layout of uncertainty sets, in which · stands for the point."""

from rsvm_sym.language.printing.formulas import Formulas
from rsvm_sym.language.printing.pieces import Level, Piece
from rsvm_sym.language.uncertainty import Ball, EachRow, SetSum, UncertaintySet


def set_piece(page: Formulas, region: UncertaintySet) -> Piece:
    """The set, as the condition that its points meet."""
    notation, words = page.notation, page.notation.words
    point = notation.signs["placeholder"]
    match region:
        case Ball():
            order, radius = region.args
            inside = notation.join("<=", [page.norm(point, order), page.within(radius)])
        case SetSum():
            return Piece(notation.join("+", [page.within(a) for a in region.args]), Level.SUM)
        case EachRow():
            with page.binding([region.bound_index]):
                row = words("each row ") + page.within(region.bound_index)
                inside = notation.join("in", [row, page.within(region.args[0])])
        case _:
            return page.call(type(region).__name__, region.args)
    return Piece(notation.form("braces", inside))
