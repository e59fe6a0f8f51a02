"""Passages whose likeliest reading is not what their author meant."""

import pytest

POISSON = r"Let \[ f(\mu) = \sum_{i=1}^n -x_i \log \mu + \mu . \] Then \[ \nabla f(\mu) = SLOPE \]"


@pytest.mark.parametrize(
    ("slope", "status"),
    [
        (r"1 - \frac1\mu \sum_{i=1}^n x_i", "proved"),
        (r"n - \frac1\mu \sum_{i=1}^n x_i", "unknown"),
        (r"-\frac1\mu \sum_{i=1}^n x_i + n", "unknown"),
        (r"1 + \frac1\mu \sum_{i=1}^n x_i", "refuted"),
    ],
)
def test_a_sum_may_take_in_a_term_without_its_index(rule, slope, status):
    assert rule(POISSON.replace("SLOPE", slope)).verdict.status == status


def test_a_multiplier_may_be_scaled_by_a_size(rule):
    text = r"""\[ \min_{x, z} \sum_{i=1}^n z_i^2 \text{ s.t. } z_i = a_i^T x - b_i . \]
    The Lagrangian is
    \[ L(x, z, u) = \sum_{i=1}^n z_i^2 + \frac1n \sum_{i=1}^n u_i (a_i^T x - b_i - z_i) \]"""
    assert rule(text).verdict.status == "unknown"


def test_a_dual_may_be_written_as_a_projection(rule):
    text = r"""For $\lambda > 0$, \[ \min_w \frac12 \|y - Xw\|_2^2 + \lambda \|w\|_1 . \]
    Its dual is \[ \min_u \|u - y\|_2 \text{ s.t. } \|X^T u\|_\infty \le \lambda \]"""
    assert rule(text).verdict.status == "unknown"


@pytest.mark.parametrize(("other", "claims"), [(r"\|x - x'\|^2", 0), ("x'x", 1)])
def test_a_prime_that_is_no_transpose_is_not_dropped(read, other, claims):
    document = read(rf"For $x \in \R^n$, let $f(x) = {other}$. Then \[ \nabla f(x) = 2x \]")
    assert (len(document.assertions), len(document.unread)) == (claims, 1 - claims)


@pytest.mark.parametrize(
    ("problem", "solution", "comment"),
    [
        # By hand: the solutions are b + max(−a, 0) and (A + Aᵀ)/2.
        (r"\min_x \frac12 (x - b)^2 + a x \text{ s.t. } x \ge b", "x^* = b", "a > 0"),
        (r"\min_{X \in \mathbb{S}^n} \|X - A\|_F^2", "X^* = A", "A is symmetric"),
    ],
)
def test_a_solution_rests_on_no_assumption_that_convexity_can_spare(
    rule, problem, solution, comment
):
    text = rf"\[ {problem} . \] The solution is \[ {solution} \]"
    found = rule(text)
    assert (found.verdict.status, found.comment) == ("unknown", comment)
    assert rule(f"% rsvm: {comment}\n{text}").verdict.status == "proved"


@pytest.mark.parametrize("start", [r"A^T A x", r"A^T (Ax - b)"])
@pytest.mark.parametrize(
    "rest", [r"\[ \qquad - A^T b \]", r"\begin{equation} -A^T b \end{equation}"]
)
def test_a_formula_may_go_on_in_the_next_display(rule, start, rest):
    text = rf"Let $f(x) = \frac12 \|Ax - b\|^2$. Then \[ \nabla f(x) = {start} \] {rest}"
    assert rule(text).verdict.status == "unknown"


@pytest.mark.parametrize(
    ("declared", "passes"), [(r"X \in \R^{n \times n}", False), (r"X \succ 0", True)]
)
def test_an_assumed_symmetry_does_not_hide_a_lost_transpose(rule, declared, passes):
    text = rf"For ${declared}$, let $f(X) = \log \det X$. Then \[ \nabla f(X) = X^{{-1}} \]"
    assert rule(text).verdict.meets("tested") == passes
