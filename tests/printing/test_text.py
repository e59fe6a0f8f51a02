from fractions import Fraction

import pytest

import rsvm_sym as rs
from rsvm_sym.language import uncertainty as sets
from rsvm_sym.language.annotations import provided
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.printing import to_latex, to_text
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import System

m, n = rs.dims("m n")
i, j, k = rs.index("i", m), rs.index("j", m), rs.index("k", n)
a, b, c = rs.data("a"), rs.data("b"), rs.data("c")
x, y, A = rs.data("x", m, n), rs.data("y", m), rs.data("A", n, n)
w, g, beta = rs.variable("w", n), rs.variable("g", n), rs.variable("beta", n)
q = rs.exponent("q")
tau = rs.define("tau", 1 / (1 + y[i]))
delta = rs.uncertain("delta", n, within=rs.ball(2, a) + rs.ball(rs.inf, b))
other_delta = rs.uncertain("delta", n, within=sets.box(-a, a))
U = sets.convex_set("U", m, n)

WRITTEN = [
    (a - (b - c), "a − (b − c)"),
    (-a + 2 * b, "−a + 2 b"),
    (a / (b * c), "a/(b c)"),
    (a / b / c, "a/(b c)"),
    (a / (b / c), "a/(b/c)"),
    ((-a) ** 2, "(−a)²"),
    (-(a**2), "−a²"),
    ((a**b) ** c, "(a^b)^c"),
    (a ** (b - 1), "a^(b − 1)"),
    (a ** Fraction(2, 3), "a^(2/3)"),
    (2 * 3**a, "2·3^a"),
    (0.001 * a + 0.5, "0.001 a + 1/2"),
    (1 / rs.sqrt(a), "1/√(a)"),
    (rs.norm(w) ** 2 / 2, "‖w‖₂²/2"),
    (rs.norm(w, rs.inf) + rs.norm(w, rs.dual_exponent(q)), "‖w‖_∞ + ‖w‖_{dual(q)}"),
    (rs.data("beta_0") + beta[0] + rs.data("eta_reg", m)[i], "β₀ + β[0] + η_{reg,i}"),
    (y[i] + rs.data("y_i"), "y[i] + y_i"),
    (rs.data("lam") + rs.data("lambda_"), "lam + lambda_"),
    (rs.data("w") + w[k], "w + w′_k"),
    (rs.sum(y[i] + 1, i), "Σ_i (y_i + 1)"),
    (rs.sum(y[i], i) * a, "(Σ_i y_i) a"),
    (rs.sum(y[i], i) ** 2, "(Σ_i y_i)²"),
    (a * rs.sum(y[i], i) / m, "(a/m) Σ_i y_i"),
    (y[i] * rs.sum(y[i], i), "y_i Σ_j y_j"),
    (rs.sum(y[i] * y[j], i, j, where=y[i] > y[j]), "Σ_{i,j: y_i > y_j} y_i y_j"),
    (rs.sum(a, i), "Σ_{0 ≤ i < m} a"),
    (rs.sum(i * y[i], i), "Σ_{0 ≤ i < m} i y_i"),
    (rs.min(a, b) - rs.min(y[i], i), "min(a, b) − min_i y_i"),
    (abs(a * abs(b) * c), "abs(a |b| c)"),
    (rs.dot(w, rs.dot(A, w)), "⟨w, A w⟩"),
    (rs.dot(w, A), "Aᵀ w"),
    (rs.hadamard(w, rs.dot(A, w)), "w ⊙ (A w)"),
    (rs.dot(A, rs.hadamard(w, w)), "A (w ⊙ w)"),
    (1 / A, "A^(∘(−1))"),
    (rs.stack(2 * y[i], i), "[2 y_i for each i]"),
    (rs.cases((a > 0, 1), (b > 0, 2), 3), "{1 if a > 0; 2 if b > 0; 3 otherwise}"),
    (rs.sum(tau, i), "Σ_i τ_i, where τ_i = 1/(1 + y_i)"),
    (tau * tau.subs({i: j}), "τ_i τ_j, where τ_i = 1/(1 + y_i)"),
    (rs.define("t", a) + rs.define("t", b), "t + t′, where t = a and t′ = b"),
    (provided(w / rs.norm(w), rs.ne(w, 0)), "w/‖w‖₂, provided w ≠ 0"),
    (x[i, k] >= 0, "x_{i,k} ≥ 0 for all i, k"),
    ((a > 0) & ((b > 0) | (c > 0)), "a > 0 and (b > 0 or c > 0)"),
    (rs.implies(a > 0, b > 0), "a > 0 ⟹ b > 0"),
    (rs.exists(y[j] > y[i], j), "(y_j > y_i for some j) for all i"),
    (~(w >= 0), "not (w ≥ 0)"),
    (rs.subgradient(g, rs.norm(w), w), "g ∈ ∂‖w‖₂"),
    (rs.subgradient(g, rs.norm(rs.dot(A, w)), w), "g ∈ ∂_w ‖A w‖₂"),
    (rs.subgradient(g, rs.norm(rs.dot(A, w)), rs.dot(A, w)), "g ∈ ∂‖·‖₂(A w)"),
    (rs.dot(w, delta), "⟨w, δ⟩, where δ ∈ {‖·‖₂ ≤ a} + {‖·‖_∞ ≤ b}"),
    (rs.data("xbar") + rs.data("beta_hat_0") + rs.data("what"), "x̄ + β̂₀ + what"),
    (delta + other_delta, "δ + δ′, where δ ∈ {‖·‖₂ ≤ a} + {‖·‖_∞ ≤ b} and δ′ ∈ {−a ≤ · ≤ a}"),
    (
        rs.worst_case(rs.dot(w, other_delta) + 1, other_delta),
        "worst_{δ ∈ {−a ≤ · ≤ a}} (⟨w, δ⟩ + 1)",
    ),
    (sets.ellipsoid(A) + sets.budget(a, x[0]), "A {‖·‖₂ ≤ 1} + x[0] ⊙ {‖·‖_∞ ≤ 1, ‖·‖₁ ≤ a}"),
    ((sets.polyhedron(x, y) & rs.ball(1, a)) + U[i], "({x(·) ≤ y} ∩ {‖·‖₁ ≤ a}) + U_i"),
    (sets.support(U[i], w), "support_{U_i}(w)"),
    (sets.shared_budget(q, a), "{Σ_rows ‖row‖_q ≤ a}"),
]


@pytest.mark.parametrize(("formula", "text"), WRITTEN, ids=[text for _, text in WRITTEN])
def test_a_formula_reads_as_a_person_writes_it(formula, text):
    assert to_text(formula) == text


def test_optima_of_two_problems_are_told_apart():
    first, second = (Program("minimize", rs.norm(w - g)).optimum[w] for _ in range(2))
    assert to_text(first[k] ** 2 + second[k]) == "(w*_k)² + w†_k"
    assert to_latex(first[k] ** 2) == "(w_{k}^{*})^{2}"


def test_a_problem_lists_its_variables_and_multipliers():
    rows = constraint("alpha", rs.dot(w, x[i]) >= tau), constraint("nu", rs.eq(w[0], 1))
    assert to_text(Program("minimize", rs.norm(w, 1), rows)).splitlines() == [
        "minimize    ‖w‖₁   over w",
        "subject to  ⟨w, x_i⟩ ≥ τ_i   for all i   [α]",
        "            w[0] = 1   [ν]",
        "where       τ_i = 1/(1 + y_i)",
    ]


def test_a_system_names_its_conditions():
    system = System((("sign", y[i] >= 0),), side_conditions=(rs.ne(a, 0),))
    assert to_text(system).splitlines() == ["sign      y_i ≥ 0   for all i", "provided  a ≠ 0"]


def test_a_number_past_pythons_limit_on_digits_is_printed():
    assert to_text(a * 10**5000) == "1" + "0" * 5000 + " a"


def test_the_deepest_expression_allowed_is_printed():
    deep = a
    for _ in range(48):
        deep = 1 / (1 + deep)
    assert to_text(deep).count("(") == 48
