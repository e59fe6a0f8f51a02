"""A rival with a wider margin M, divided by M, would have a shorter normal."""

import rsvm_sym as rs
from rsvm_sym.models.variance import M, beta, beta_0, hard_margin_svm

hints = [
    rs.hint.show(rs.norm(hard_margin_svm.optimum()["beta"]) > 0),
    rs.hint.compare(hard_margin_svm, {beta: beta / M, beta_0: beta_0 / M}),
]
