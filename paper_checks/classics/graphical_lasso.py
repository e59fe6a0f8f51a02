"""The dual of the graphical lasso, which is a box around the sample covariance."""

import rsvm_sym as rs

(n,) = rs.dims("n")
S, lam = rs.data("S", n, n, psd=True), rs.data("lam", positive=True)
Theta, U = rs.variable("Theta", n, n, symmetric=True), rs.variable("U", n, n, symmetric=True)

primal = rs.minimize(rs.trace(S @ Theta) - rs.logdet(Theta) + lam * rs.sum(abs(Theta)))

dual = rs.same_value(
    primal,
    rs.maximize(rs.logdet(S + U) + n, box=abs(U) <= lam),
    name="classics.graphical_lasso",
    place="Gallery",
    says="The graphical lasso has the value of the largest log det in a box, plus n",
    expect="proved",
)
slip = rs.same_value(
    primal,
    rs.maximize(rs.logdet(S + U) + n, box=rs.norm(U, "fro") <= lam),
    name="classics.graphical_lasso.slip",
    place="Gallery, a planted slip",
    says="The dual of the graphical lasso bounds the Frobenius norm",
    category="slip planted in the gallery",
    expect="refuted",
)
