"""The duals and KKT systems of textbook problems read as Boyd and Vandenberghe's do."""

import pytest

import rsvm_sym as rs

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", n - 1), rs.index("k", n)
A, c, u = rs.data("A", m, n), rs.data("c", m), rs.data("u", n)
C, F = rs.data("C", n, n, symmetric=True), rs.data("F", m, n, n, symmetric=True)
lam, seen, y = rs.data("lam", positive=True), rs.data("O", m, n), rs.labels("y", m, n)
X, B = rs.variable("X", n, n, symmetric=True), rs.variable("B", m, n)
w, x = rs.variable("w", n), rs.variable("x", m)
pencil, fit = C + rs.sum(x[i] * F[i], i), rs.norm(w - u) ** 2 / 2

# Each problem, then lines of its dual, then lines of its KKT system.
PROBLEMS = {
    "standard form": (
        rs.minimize(rs.inner(C, X), nu=rs.eq(rs.inner(F[i], X), c[i]), Z=X >> 0),
        ["−Σ_i ν_i c_i", "C + Σ_i ν_i F_i ⪰ 0"],
        ["C + Σ_i ν_i F_i − Z = 0", "⟨Z, X⟩ = 0"],
    ),
    "inequality form": (
        rs.minimize(rs.dot(c, x), Z=pencil << 0),
        ["⟨Z, C⟩", "Z ⪰ 0", "0 = c_i + ⟨Z, F_i⟩   for all i"],
        ["c_i + ⟨Z, F_i⟩ = 0   for all i"],
    ),
    "max-cut": (
        rs.maximize(rs.inner(C, X), nu=rs.eq(rs.diag(X), 1), Z=X >> 0),
        ["Σ_k ν_k", "diag(ν) − C ⪰ 0"],
        ["−C + diag(ν) − Z = 0"],
    ),
    "graphical lasso": (
        rs.minimize(rs.trace(C @ X) - rs.logdet(X) + lam * rs.sum(abs(X))),
        ["logdet(C + U) + n", "|U_{k,l}| ≤ λ"],
        ["C − X⁻¹ + λ G = 0", "G_{k,l} ∈ ∂|X_{k,l}|", "X ≻ 0"],
    ),
    "smallest ellipsoid": (
        rs.minimize(-rs.logdet(X), alpha=rs.dot(A[i], X @ A[i]) <= 1),
        ["−Σ_i α_i + logdet(Σ_i α_i A_i A_iᵀ) + n"],
        ["−X⁻¹ + Σ_i α_i A_i A_iᵀ = 0"],
    ),
    "completion": (
        rs.minimize(
            rs.norm(B, "nuc"), Y=rs.forall(rs.eq(B[i, k], A[i, k]), i, k, where=seen[i, k] > 0)
        ),
        ["−Σ_{i,k: O_{i,k} > 0} Y_{i,k} A_{i,k}"],
        ["G ∈ ∂‖B‖_*", "O_{i,k} > 0 ⟹ B_{i,k} = A_{i,k}", "O_{i,k} ≤ 0 ⟹ Y_{i,k} = 0"],
    ),
    "thresholding": (
        rs.minimize(lam * rs.norm(B, "nuc") + rs.norm(B - A, "fro") ** 2 / 2),
        ["⟨U, A⟩ − ‖U‖_F²/2", "‖U‖₂ ≤ λ"],
        ["λ G + B − A = 0"],
    ),
    "largest eigenvalue": (
        rs.minimize(rs.lambda_max(pencil)),
        ["⟨U, C⟩", "U ⪰ 0", "tr(U) = 1", "0 = ⟨U, F_i⟩"],
        ["⟨G, F_i⟩ = 0", "G ∈ ∂lambda_max(C + Σ_i x_i F_i)"],
    ),
    "total variation": (
        rs.minimize(fit + lam * rs.norm(w[1:] - w[:-1], 1)),
        ["‖[−v_{k − 1} + v_k for each 0 ≤ k < n]‖₂²/2", "‖v‖_∞ ≤ λ"],
        ["w_k − u_k + λ g_{k − 1} − λ g_k = 0", "an entry off its axis is 0"],
    ),
    "isotonic": (
        rs.minimize(fit, alpha=w[j] <= w[j + 1]),
        ["‖[−α_k + α_{k − 1} for each 0 ≤ k < n]‖₂²/2"],
        ["w_k − u_k + α_k − α_{k − 1} = 0", "α_j (w_j − w_{j + 1}) = 0"],
    ),
    "margins": (
        rs.minimize(fit, alpha=rs.forall(w[y[i]] - w[k] >= c[i], k, where=rs.ne(k, y[i]))),
        ["Σ_{i,0 ≤ k < n: k ≠ y_i} α_{i,k} c_i"],
        ["k ≠ y_i ⟹ w_{y_i} − w_k ≥ c_i", "k = y_i ⟹ α_{i,k} = 0"],
    ),
    "trust region": (
        rs.minimize(rs.dot(w, C @ w) + 2 * rs.dot(u, w), mu=rs.dot(w, w) <= 1),
        ["−μ + v", "[C + μ 𝐈, u; uᵀ, −v] ⪰ 0"],
        ["2 C w + 2 u + 2 μ w = 0"],
    ),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_dual_and_a_kkt_system_have_the_textbooks_lines(name):
    problem, *expected = PROBLEMS[name]
    for derived, lines in zip((problem.dual(), problem.kkt()), expected, strict=True):
        assert [line for line in lines if line not in str(derived)] == []
        assert "invertible" not in str(derived)


def test_the_nuclear_norm_has_a_mathematical_star():
    assert rs.latex(rs.norm(B, "nuc")) == r"\lVert B\rVert _{*}"


def test_a_term_that_must_be_defined_everywhere_stays_outside_the_subset():
    chosen = rs.cases((c[i] > 0, x[i]), 0)
    assert str(rs.sum(chosen * c[i], i)) == "Σ_{i: c_i > 0} x_i c_i"
    assert "otherwise" in str(rs.sum(chosen * rs.log(c[i]), i))
