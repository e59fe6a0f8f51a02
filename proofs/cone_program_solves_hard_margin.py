"""A rival with spreads t₊ and t₋ gives a point of the cone program that costs twice its length."""

import rsvm_sym as rs
from rsvm_sym.models.variance import beta, beta_0, cone_program, spread, u

t_plus, t_minus = rs.define("t_plus", spread(u, 1)), rs.define("t_minus", spread(u, -1))
total = t_plus + t_minus
hints = [
    rs.hint.show(rs.norm(cone_program.optimum()["beta"]) > 0),
    rs.hint.compare(
        cone_program, {beta: 2 * beta / total, beta_0: (2 * beta_0 - t_plus + t_minus) / total}
    ),
]
