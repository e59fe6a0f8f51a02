"""Ridge regression in a feature space, solved through the kernel matrix alone."""

import rsvm_sym as rs

m, n = rs.dims("m n")
Phi, y, lam = rs.data("Phi", m, n), rs.data("y", m), rs.data("lam", positive=True)
w = rs.variable("w", n)

fit = rs.minimize(rs.norm(y - Phi @ w) ** 2 + lam * rs.dot(w, w)).optimum()
K = Phi @ Phi.T


def through_the_kernel(ridge, **options):
    alpha = rs.inv(K + ridge * rs.eye(m)) @ y
    return rs.holds(rs.eq(fit["w"], Phi.T @ alpha), **options)


formula = through_the_kernel(
    lam,
    name="classics.kernel_ridge",
    place="Gallery",
    says="The ridge estimate is Φᵀ(K + λI)⁻¹y",
    expect="proved",
)
slip = through_the_kernel(
    m * lam,
    name="classics.kernel_ridge.slip",
    place="Gallery, a planted slip",
    says="The ridge estimate is Φᵀ(K + mλI)⁻¹y, although the loss is not averaged",
    category="slip planted in the gallery",
    expect="refuted",
)
