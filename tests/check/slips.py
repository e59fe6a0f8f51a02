"""Standard results, each with one slip put in."""

import rsvm_sym as rs
from rsvm_sym import dot, eq, holds, maximize, minimize, norm, same_value

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
A, b, c = rs.data("A", m, n), rs.data("b", m), rs.data("c", n)
u, v, s, t = rs.data("u", n), rs.data("v", n), rs.data("s"), rs.data("t")
y = rs.data("y", m, values=(-1, 1))
lam, C = rs.data("lam", positive=True), rs.data("C", positive=True)
x, z, xi, al = rs.variable("x", n), rs.variable("z", m), rs.variable("xi", m), rs.variable("al", m)
offset = rs.variable("offset")


def square(vector):
    return dot(vector, vector)


def nearest(penalty=0, **constraints):
    return minimize(square(x - v) / 2 + penalty, **constraints).optimum()


def first_set():
    """The search was adjusted on these."""
    ridge = minimize(square(A @ x - b) / 2 + lam * square(x) / 2)
    lp = minimize(dot(c, x), z=A @ x >= b, sign=x >= 0)
    svm = minimize(
        square(x) / 2 + C / m * rs.sum(xi),
        al=y[i] * (dot(x, A[i]) + offset) >= 1 - xi[i],
        mu=xi >= 0,
    )

    def svm_dual(gram, cap):
        gain = rs.sum(al) - rs.sum(al[i] * al[j] * gram * dot(A[i], A[j]), i, j) / 2
        return maximize(gain, low=al >= 0, high=al <= cap, balance=eq(dot(al, y), 0))

    def ridge_dual(weight):
        return maximize(dot(b, z) - square(z) / 2 - weight * square(A.T @ z))

    slope = rs.grad(rs.logsumexp(A @ x) + lam * square(x), x)
    soft = rs.sum(rs.exp(dot(A[i], x) - rs.logsumexp(A @ x)) * A[i], i)
    kkt = minimize(square(x - v) / 2, mu=dot(u, x) <= s).kkt()
    mu = rs.variable("mu")
    rows = {"slope": eq(x - v + mu * u, 0), "in": dot(u, x) <= s, "sign": mu >= 0}
    tight = {"tight": eq(mu * (dot(u, x) - s), 0)}
    return {
        "holder": holds(dot(u, v) <= norm(u, rs.inf) * norm(v, rs.inf)),
        "norms_direction": holds(norm(u, 1) <= norm(u, rs.inf)),
        "parallelogram": rs.identity(square(u + v) + square(u - v), square(u) + 2 * square(v)),
        "third": rs.identity((s + t) ** 3, s**3 + t**3 + s * t * (s + t)),
        "root_of_a_size": holds(norm(u, 1) <= norm(u)),
        "lost_sign": holds(s * square(u) >= 0),
        "strict": holds(square(u) + s**2 > 2 * s * norm(u)),
        "shrinkage": holds(eq(nearest(lam * square(x))["x"], v / (1 + lam))),
        "orthant": holds(eq(nearest(sign=x >= 0)["x"][k], abs(v[k]))),
        "gradient": rs.identity(slope, soft + lam * x),
        "ridge_dual": same_value(ridge, ridge_dual(lam / 2)),
        "ridge_is_dual": rs.is_dual(ridge, ridge_dual(3 / lam**2)),
        "lp_direction": rs.is_dual(lp, maximize(dot(b, z), x=A.T @ z >= c, sign=z >= 0)),
        "lp_sign": rs.is_dual(lp, maximize(dot(b, z), x=A.T @ z <= c)),
        "svm_cap": same_value(svm, svm_dual(y[i] * y[j], C)),
        "svm_labels": same_value(svm, svm_dual(1, C / m)),
        "dual_first": same_value(svm_dual(y[i] * y[j], 2 * C / m), svm),
        "kkt_lost": rs.equivalent(kkt, rows),
        "kkt_sign": rs.equivalent(kkt, rows | tight | {"slope": eq(x - v - mu * u, 0)}),
        "premise": holds(eq(nearest(lam * norm(x, 1))["x"], 0), given=[2 * lam >= norm(v, rs.inf)]),
    }


def second_set():
    """These were written after the search, to measure it."""
    p, q = rs.data("p", n, positive=True), rs.data("q", n, positive=True)
    Q, P = rs.data("Q", n, n, pd=True), rs.data("P", n, n)
    rho, w = rs.data("rho", nonneg=True), rs.variable("w", n)
    delta = rs.uncertain("delta", n, within=rs.ball(1, rho))
    f = rs.convex_function("f", n, smooth=C)
    mean = rs.sum(u) / n
    fit = minimize(norm(A @ x - b, 1))
    basis = minimize(norm(x, 1), z=eq(A @ x, b))
    qp = minimize(square(x) / 2 + dot(c, x), z=A @ x <= b)
    squared_hinge = minimize(square(x) / 2 + C * square(xi), al=y[i] * dot(x, A[i]) >= 1 - xi[i])
    normal = rs.sum(al[i] * y[i] * A[i], i)
    entropy = minimize(-rs.sum(rs.entropy(x[k]), k), z=A @ x <= b)
    worst = minimize(square(x - v), row=dot(u + delta, x) <= lam)
    centre = minimize(rs.sum((offset - u[k]) ** 2, k) + lam * offset**2).optimum()["offset"]
    plane = nearest(mu=eq(rs.sum(x), s))["x"]
    step = u - f.grad(u) / C
    return {
        "variance": rs.identity(rs.sum((u[k] - mean) ** 2, k), square(u) - mean**2),
        "polarisation": rs.identity(dot(u, v), (square(u + v) - square(u - v)) / 2),
        "young": holds(s * t <= lam * s**2 / 2 + lam * t**2 / 2),
        "means": holds(rs.sum(rs.log(p[k]), k) / n >= rs.log(rs.sum(p) / n)),
        "logarithm": holds(rs.log(lam) <= lam - 2),
        "reverse_triangle": holds(abs(norm(u) + norm(v)) <= norm(u - v)),
        "softplus": rs.identity(rs.softplus(s) + rs.softplus(-s), s),
        "one_norm": rs.identity(norm(u, 1), rs.sum(u)),
        "jensen": holds(dot(p, u) ** 2 <= rs.sum(p[k] * u[k] ** 2, k)),
        "total_variation": holds(norm(p - q, 1) <= 2, given=[eq(rs.sum(q), 1)]),
        "quadratic_form": rs.identity(rs.grad(dot(x, P @ x), x), 2 * P @ x),
        "transpose": rs.identity(rs.grad(square(P @ x - u), x), 2 * P @ (P @ x - u)),
        "newton": holds(eq(minimize(dot(x, Q @ x) / 2 + dot(c, x)).optimum()["x"], rs.inv(Q) @ c)),
        "descent": holds(f(step) <= f(u) - square(f.grad(u)) / C),
        "centre": holds(eq(centre, rs.sum(u) / (1 + lam))),
        "plane": holds(eq(plane[k], v[k] - (rs.sum(v) - s))),
        "box": holds(eq(nearest(high=x <= C)["x"][k], rs.max(v[k], C))),
        "fit": rs.is_dual(fit, maximize(dot(b, z), x=eq(A.T @ z, 0), ball=norm(z, 1) <= 1)),
        "basis": rs.is_dual(basis, maximize(dot(b, z), ball=A.T @ z <= 1)),
        "qp": rs.is_dual(qp, maximize(-square(A.T @ z - c) / 2 - dot(b, z), sign=z >= 0)),
        "squared_hinge": same_value(
            squared_hinge,
            maximize(rs.sum(al) - square(normal) / 2 - square(al) / (2 * C), sign=al >= 0),
        ),
        "spurious_cap": same_value(
            squared_hinge,
            maximize(
                rs.sum(al) - square(normal) / 2 - square(al) / (4 * C), sign=al >= 0, cap=al <= C
            ),
        ),
        "entropy": rs.is_dual(
            entropy, maximize(-dot(b, z) - rs.sum(rs.exp(-(A.T @ z)[k]), k), sign=z >= 0)
        ),
        "counterpart": rs.equivalent(
            worst, minimize(square(x - v), row=dot(u, x) + rho * norm(x, 1) <= lam)
        ),
        "two_slips": same_value(
            minimize(square(w - v) + lam * norm(w, 1)),
            maximize(dot(v, x) - square(x) / 2, ball=norm(x, 1) <= lam),
        ),
    }
