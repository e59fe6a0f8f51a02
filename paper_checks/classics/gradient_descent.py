"""The rate of gradient descent on a smooth convex function, with the step 1/L."""

import rsvm_sym as rs

n, T = rs.dims("n T")
k, L = rs.index("k", T), rs.data("L", positive=True)
x, z = rs.data("x", T + 1, n), rs.data("z", n)
f = rs.convex_function("f", n, smooth=L)


def gap_is_within(divisor, **options):
    steps = rs.eq(x[k + 1], x[k] - f.grad(x[k]) / L)
    bound = L * rs.norm(x[0] - z) ** 2 / divisor
    return rs.holds(f(x[-1]) - f(z) <= bound, given=[steps], **options)


rate = gap_is_within(
    2 * T,
    name="classics.gradient_descent",
    place="Gallery",
    says="After T steps, gradient descent is within L‖x₀ − z‖²/(2T) of f(z)",
    expect="proved",
)
slip = gap_is_within(
    8 * T,
    name="classics.gradient_descent.slip",
    place="Gallery, a planted slip",
    says="After T steps, gradient descent is within L‖x₀ − z‖²/(8T) of f(z)",
    category="slip planted in the gallery",
    expect="refuted",
)
