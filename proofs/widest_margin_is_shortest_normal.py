"""A rival with a shorter normal, scaled to unit length, would have a wider margin."""

import rsvm_sym as rs
from rsvm_sym.models.variance import M, beta, beta_0, maximum_margin

length = rs.norm(beta)
hints = [
    rs.hint.show(length > 0),
    rs.hint.compare(maximum_margin, {beta: beta / length, beta_0: beta_0 / length, M: 1 / length}),
]
