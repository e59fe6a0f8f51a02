"""Textbook facts about matrices and sequences, each beside a slip that must not be proved."""

from functools import cache

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.kernel.axioms import CITED

m, n, T = rs.dims("m n T")
i, l, k = rs.index("i", m), rs.index("l", n), rs.index("k", n - 1)
A, B, M = rs.data("A", m, n), rs.data("B", n, m), rs.data("M", n, n)
G, H = (rs.data(name, n, n, symmetric=True) for name in "GH")
S, R = (rs.data(name, n, n, psd=True) for name in "SR")
P, Q = (rs.data(name, n, n, pd=True) for name in "PQ")
u, v, d = rs.data("u", n), rs.data("v", n), rs.data("d", n - 1, nonneg=True)
s, rho = rs.data("s"), rs.data("rho", positive=True)
w, Y = rs.variable("w", n), rs.variable("Y", n, n, psd=True)
bordered = rs.block([[P, u], [u.T, s]])
form = rs.dot(u, rs.inv(P) @ u)
rising, falling = [u[k] <= u[k + 1]], [u[k + 1] <= u[k] - d[k]]
shrinking = [u[k + 1] <= rho * u[k]]
label = rs.labels("label", m, n)


def square(vector):
    return rs.dot(vector, vector)


def largest_on_the_spectraplex(value):
    best = rs.maximize(rs.inner(G, Y), nu=rs.eq(rs.trace(Y), 1)).optimum()
    return rs.holds(rs.eq(best.value, value))


def descent(factor):
    L, step, x = rs.data("L", positive=True), rs.index("step", T), rs.data("x", T + 1, n)
    f = rs.convex_function("f", n, smooth=L)
    steps = [rs.eq(x[step + 1], x[step] - f.grad(x[step]) / L)]
    return rs.holds(f(x[-1]) - f(v) <= L * square(x[0] - v) / (factor * T), given=steps)


@cache
def pairs():
    return {
        "transpose": (rs.identity((A @ B).T, B.T @ A.T), rs.identity((M @ G).T, M.T @ G)),
        "cycle": (
            rs.identity(rs.trace(A @ M @ B), rs.trace(B @ A @ M)),
            rs.identity(rs.trace(G @ M @ H), rs.trace(H @ M @ G)),
        ),
        "inverse of a product": (
            rs.identity(rs.inv(M @ G), rs.inv(G) @ rs.inv(M)),
            rs.identity(rs.inv(M @ G), rs.inv(M) @ rs.inv(G)),
        ),
        "congruence": (rs.holds(A @ S @ A.T >> 0), rs.holds(A @ G @ A.T >> 0)),
        "self-dual": (rs.holds(rs.trace(S @ R) >= 0), rs.holds(rs.trace(S @ G) >= 0)),
        "order": (
            rs.holds(rs.trace(G) >= rs.trace(H), given=[G >> H]),
            rs.holds(S @ S >> R @ R, given=[S >> R]),
        ),
        "inverse reverses the order": (
            rs.holds(rs.inv(Q) >> rs.inv(P), given=[P >> Q]),
            rs.holds(rs.inv(P) >> rs.inv(Q), given=[P >> Q]),
        ),
        "schur": (
            rs.holds(s >= form, given=[bordered >> 0]),
            rs.holds(s >= rs.dot(u, P @ u), given=[bordered >> 0]),
        ),
        "schur backwards": (
            rs.holds(bordered >> 0, given=[s >= form]),
            rs.holds(bordered >> 0, given=[s >= 0]),
        ),
        "largest eigenvalue": (
            rs.holds(rs.lambda_max(G + H) <= rs.lambda_max(G) + rs.lambda_max(H)),
            rs.holds(rs.lambda_max(G + H) >= rs.lambda_max(G) + rs.lambda_max(H)),
        ),
        "spectraplex": (
            largest_on_the_spectraplex(rs.lambda_max(G)),
            largest_on_the_spectraplex(rs.norm(G, "spectral")),
        ),
        "given semidefinite": (
            rs.convex(rs.minimize(rs.dot(w, G @ w)), given=[G >> 0]),
            rs.convex(rs.minimize(rs.dot(w, G @ w)), given=[G << 0]),
        ),
        "telescoping": (
            rs.identity(rs.sum(u[k + 1] ** 2 - u[k] ** 2, k), u[-1] ** 2 - u[0] ** 2),
            rs.identity(rs.sum(u[k + 1] - u[k], k), u[-1]),
        ),
        "slices": (
            rs.identity(rs.sum(u[1:]) + u[0], rs.sum(u)),
            rs.identity(rs.sum(u[1:]), rs.sum(u[:-1])),
        ),
        "summed steps": (
            rs.holds(u[-1] <= u[0] - rs.sum(d), given=falling),
            rs.holds(u[-1] <= u[0] - 2 * rs.sum(d), given=falling),
        ),
        "induction": (rs.holds(u[0] <= u[l], given=rising), rs.holds(u[0] < u[-1], given=rising)),
        "linear rate": (
            rs.holds(u[l] <= rho**l * u[0], given=shrinking),
            rs.holds(u[l] <= rho ** (l + 1) * u[0], given=shrinking),
        ),
        "only at n = 1": (
            rs.holds(rs.exists(d[k] >= 0, k), given=[n >= 2]),
            rs.holds(rs.exists(d[k] >= 0, k)),
        ),
        "an empty premise": (
            rs.holds(rs.implies(n >= 2, s >= 0), given=[s >= d[k]]),
            rs.holds(s >= 0, given=[s >= d[k]]),
        ),
        "labels": (
            rs.holds(u[label[i]] <= rs.max(u[l], l)),
            rs.holds(rs.sum(u[label[i]], i) <= rs.max(u[l], l)),
        ),
        "gradient descent": (descent(2), descent(8)),
    }


@pytest.mark.parametrize("name", pairs())
def test_the_fact_is_proved(name):
    assert grade(pairs()[name][0], examples=2).status == "proved"


@pytest.mark.parametrize("name", pairs())
def test_the_slip_is_refuted_and_not_proved(name):
    # Grading raises if a claim is both proved and refuted.
    assert rs.check(pairs()[name][1]).status == "refuted"


def test_a_verdict_names_what_is_only_cited():
    axioms = grade(pairs()["spectraplex"][0], test=False).proof.axioms
    cited = [name for name, words in axioms.items() if "Only cited" in words]
    assert len(cited) == 3 and set(cited) & set(CITED) == {"semidefinite_cone_is_self_dual"}


def test_a_dual_of_a_linear_program_holds_where_both_are_infeasible():
    b, a = rs.data("b", m), rs.variable("a", m, nonneg=True)
    primal = rs.minimize(rs.dot(u, w), alpha=A @ w >= b)
    written = rs.maximize(rs.dot(b, a), w=rs.eq(A.T @ a, u))
    assert rs.check(rs.is_dual(primal, written), examples=20).status == "proved"
    assert rs.check(rs.same_value(primal, written)).status == "refuted"
    unsigned = rs.maximize(rs.dot(b, free := rs.variable("free", m)), w=rs.eq(A.T @ free, u))
    assert rs.check(rs.is_dual(primal, unsigned)).status == "refuted"


def test_the_dual_of_a_partition_problem_is_its_semidefinite_bound():
    primal, nu = rs.minimize(rs.dot(w, G @ w), nu=rs.eq(w**2, 1)), rs.variable("nu", n)
    for sign, status in ((1, "proved"), (-1, "refuted")):
        written = rs.maximize(-rs.sum(nu), Z=G + sign * rs.diag(nu) >> 0)
        assert rs.check(rs.is_dual(primal, written), examples=20).status == status


@pytest.mark.parametrize("option", ["integer", "boolean", "complex"])
def test_a_variable_that_is_not_real_is_refused_by_name(option):
    with pytest.raises(rs.Error, match=f"cannot take {option}=. Variables are real"):
        rs.variable("z", n, **{option: True})
