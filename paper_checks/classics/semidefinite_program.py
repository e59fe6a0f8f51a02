"""The dual of a semidefinite program in standard form."""

import rsvm_sym as rs

m, n = rs.dims("m n")
i = rs.index("i", m)
C, A, b = rs.data("C", n, n, symmetric=True), rs.data("A", m, n, n, symmetric=True), rs.data("b", m)
X, y = rs.variable("X", n, n, psd=True), rs.variable("y", m)

primal = rs.minimize(rs.inner(C, X), y=rs.eq(b[i], rs.inner(A[i], X)))
slack = C - rs.sum(y[i] * A[i], i)

dual = rs.is_dual(
    primal,
    rs.maximize(rs.dot(b, y), X=slack >> 0),
    name="classics.sdp",
    place="Gallery",
    says="The dual of a semidefinite program is one too",
    expect="proved",
)
slip = rs.is_dual(
    primal,
    rs.maximize(rs.dot(b, y), X=slack >= 0),
    name="classics.sdp.slip",
    place="Gallery, a planted slip",
    says="The dual of a semidefinite program bounds its slack entry by entry",
    category="slip planted in the gallery",
    expect="refuted",
)
