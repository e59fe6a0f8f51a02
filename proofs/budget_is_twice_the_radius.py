"""Some sample has a loss, so its α is 1; and Σ α y = 0 puts as much weight on the other class."""

import rsvm_sym as rs
from rsvm_sym.models.robust import b, equal_radii_svm, hinge_loss_svm, i, m, w, y, zeta

j = rs.index("j", m)
optimum = equal_radii_svm.optimum()
alpha = optimum["alpha"]

hints = [
    rs.hint.compare(hinge_loss_svm, {variable: optimum[variable] for variable in (w, b, zeta)}),
    rs.hint.show(optimum.value > 0),
    rs.hint.show(alpha[j] * (1 + y[i] * y[j]) >= 0, summed=j),
    rs.hint.show(rs.sum(alpha[j], j) >= 2 * alpha[i]),
]
