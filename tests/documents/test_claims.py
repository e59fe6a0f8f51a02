"""Claims are found and graded, slips are refuted, and a misreading never is."""

import pytest

import rsvm_sym as rs

LP = r"\[ \min_x c^T x \text{ s.t. } Ax = b,\ x \ge 0 \label{lp} \]"
SVM = r"""\[ \min_{w, b, \xi} \tfrac12 \|w\|^2 + C \sum_{i=1}^n \xi_i \\
\text{s.t. } y_i (w^T x_i + b) \ge 1 - \xi_i, \ \xi_i \ge 0, \quad i = 1, \dots, n \]"""
RIDGE = r"Let $f(w) = \|Xw - t\|^2 + \lambda \|w\|^2$."


def dual(text, words="Its dual is"):
    return rf"{words} \[ {text} \]"


@pytest.mark.parametrize(
    ("text", "gloss"),
    [
        (LP + dual(r"\text{maximize } b^T y \text{ subject to } A^T y \preceq c"), ""),
        (LP + dual(r"\min_y b^T y \text{ s.t. } A^T y + c \ge 0"), "up to its sign"),
        (r"\[ \max \{ cx : Ax \le b \} \]" + dual(r"\min \{ yb \mid yA = c, y \ge 0 \}"), ""),
        (
            r"A primal-dual pair: \[ \begin{array}{rlrl} \max & c^T x & \min & b^T y \\"
            r"\text{s.t.} & Ax \le b & \text{s.t.} & A^T y = c \\ & & & y \ge 0 \end{array} \]",
            "",
        ),
        (
            SVM
            + dual(r"\min_\alpha \frac12 \alpha^T Q \alpha - e^T \alpha")
            + r"subject to $y^T \alpha = 0$ and $0 \le \alpha_i \le C$, where "
            r"$Q_{ij} = y_i y_j x_i^T x_j$.",
            "up to its sign",
        ),
        (
            r"\[ \min_x \frac12 \|x - a\|^2 + \lambda \|x\|_1 \]"
            + dual(r"\max_u -\frac12 \|a - u\|^2 \text{ s.t. } \|u\|_\infty \le \lambda"),
            "up to the constant",
        ),
        (
            r"\[ \min \frac12 x^T P x + c^T x \text{ s.t. } Ax + s = b, \ s \ge 0 \]"
            + dual(r"\max -\frac12 x^T P x - b^T y \text{ s.t. } Px + A^T y + c = 0, y \ge 0"),
            "",
        ),
        (
            r"Let $0 < \tau < 1$. \[ \min_{w, u, v} \tau 1^T u + (1 - \tau) 1^T v"
            r"\text{ s.t. } Xw + u - v = y, u \ge 0, v \ge 0 \]"
            + dual(r"\max_a y^T a \text{ s.t. } X^T a = (1 - \tau) X^T 1, 0 \le a \le 1"),
            "up to the constant",
        ),
        (LP + r"Its Lagrangian is \[ L(x, s, y) = c^T x - s^T x + y^T (b - Ax) \]", ""),
        (RIDGE + r"\[ \nabla f(w) = 2 X^T (Xw - t) + 2 \lambda w \]", ""),
        (RIDGE + r"\[ \nabla f(w) = X^T (Xw - t) + \lambda w = 0 \]", "up to the factor 2"),
        (r"\[ \min_w \|Xw - t\|^2 \] The solution is \[ \hat w = (X^T X)^{-1} X^T t \]", ""),
        (
            r"\[ \min_x \|Ax - b\|_1 \] is equivalent to \[ \min_{x, s} \mathbf{1}^T s \]"
            r"\[ \text{subject to } -s \le Ax - b \le s \]",
            "",
        ),
        ("% rsvm: holds\n" r"\[ a^3 \ge 0 \quad \forall a \ge 0 \]", ""),
    ],
)
def test_what_is_right_passes(rule, text, gloss):
    verdict = rule(text).verdict
    assert verdict.meets("tested"), verdict.reason
    assert verdict.reason.startswith(gloss)
    assert ("up to" in verdict.reason) == bool(gloss)


@pytest.mark.parametrize(
    "text",
    [
        LP + dual(r"\max_y b^T y \text{ s.t. } A^T y \ge c"),
        LP + dual(r"\min_y b^T y \text{ s.t. } A^T y \le c"),
        LP + r"With $s \ge 0$ the Lagrangian is \[ L(x, s, y) = c^T x + s^T x + y^T (b - Ax) \]",
        RIDGE + r"\[ \nabla f(w) = 2 X^T (Xw - t) + \lambda w \]",
        "% rsvm: holds\n" r"\[ a^3 \ge 0 \]",
    ],
)
def test_a_slip_is_refuted(rule, text):
    assert rule(text).verdict.status == "refuted"


def test_a_repair_is_in_the_authors_notation(rule):
    primal = r"\[ \min_x \frac12 \|x\|^2 + \varepsilon \|x\|_1 - \mathbf{a}^T x \]"
    slip = r"\max_u -\frac12 \|\mathbf{a} - u\|^2 \text{ s.t. } \|u\|_\infty \le 2 \varepsilon"
    correction = rule(primal + dual(slip)).verdict.refutation.correction
    assert correction.startswith(r"write $\varepsilon$ for $2 \varepsilon$")


@pytest.mark.parametrize(
    "text",
    [
        # Each is right as its author meant it.
        LP + dual(r"\max_y b^T y \text{ s.t. } A^T y = c", "If we drop the sign, the dual is"),
        LP + "Let $s \\ge 0$." + dual(r"\max_{y, s} b^T y \text{ s.t. } A^T y + s = c"),
        r"Let $Q$ be orthogonal. \[ \min_x \|Qx - t\|^2 \] The solution is \[ x^* = Q^T t \]",
        r"Let $Q^T Q = I$. \[ \min_x \|Qx - t\|^2 \] The solution is \[ x^* = Q^T t \]",
        r"\[ \min_x \|x\|_1 + \lambda \|Ax - b\|^2 \] is equivalent to"
        r"\[ \min_x \lambda \|x\|_1 + \|Ax - b\|^2 \]",
        SVM
        + dual(
            r"\max_\alpha e^T \alpha - \frac12 \alpha^T H \alpha \text{ s.t. } 0 \le \alpha \le C"
        ),
    ],
)
def test_a_possible_misreading_is_not_refuted(rule, text):
    assert rule(text).verdict.status == "unknown"


def test_readings_that_disagree_give_a_comment_that_settles_them(rule):
    primal = r"\[ \min_x c^T x \text{ s.t. } Ax \le b, \ Gx = h \]"
    written = (
        r"\[ \max_{\nu, \mu \ge 0} -b^T \mu - h^T \nu \text{ s.t. } c + A^T \mu + G^T \nu = 0 \]"
    )
    found = rule(f"{primal} Its dual is {written}")
    assert found.verdict.status == "unknown"
    settled = rule(f"{primal} Its dual is\n% rsvm: {found.comment}\n{written}")
    assert settled.verdict.meets("tested")


def test_a_forgotten_bound_does_not_pass_as_a_variable(rule):
    primal = r"\[ \min_x c^T x \text{ s.t. } Ax = b, \ 0 \le x, \ x \le u \]"
    assert not rule(primal + dual(r"\max_y b^T y \text{ s.t. } A^T y \le c")).verdict.meets(
        "tested"
    )


@pytest.mark.parametrize(
    "text",
    [
        LP + dual(r"\min_x c^T x \text{ s.t. } Ax \le b", "We now find the dual of the following."),
        RIDGE + r"\[ \nabla f(w) = 0 \]",
        RIDGE + r"\[ \nabla f(w) = -A^T \nu \]",
        LP + "\n% rsvm: skip\n" + dual(r"\max_y b^T y \text{ s.t. } A^T y \ge c"),
    ],
)
def test_no_claim_is_made_up(read, text):
    assert read(text).assertions == {}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (r"$B \in \R^{m \times n}$, $g \in \R^n$: \[ \min_z \|Bz - g\|^2 \]", "sizes clash"),
        (r"\[ \min_{z \in \R^n} \sum_{i=1}^m z_i^2 \]", "i needs m entries of z, which has n"),
        (LP + dual(r"\max_{y, s} b^T y \text{ s.t. } y^T A + s = c, s \ge 0"), "a row is"),
        (r"\[ \min_{z, t} \|z - a\|^2 \]", "t is listed and never used"),
    ],
)
def test_warnings(read, text, warning):
    (found,) = read(text).warnings
    assert warning in found.message


def test_constraints_are_never_left_behind(read):
    for glue in ("", "(7) subject to"):
        (found,) = read(rf"\[ \min_x c^T x \] {glue} \[ Ax \le b \]").problems.values()
        assert len(found.problem.program.constraints) == 1
    assert read(r"\[ \min_x c^T x \] subject to \eqref{earlier}.").problems == {}


def test_a_new_example_is_not_refuted_as_the_dual_of_the_last(read):
    primal = r"The dual in a second form. \[ \max_z c^T z \text{ s.t. } Az \le b \]"
    document = read(LP + primal + dual(r"\min_{y \ge 0} b^T y \text{ s.t. } A^T y = c"))
    *mistaken, last = document.assertions.values()
    assert all(assertion.readings[0].doubts for assertion in mistaken)
    assert last.says == "it is the dual of line 1"


def test_letters_may_be_used_again_in_a_later_section(read):
    text = r"Let $B \in \R^{m \times n}$, $g \in \R^n$. \section{Next} \[ \min_z \|Bz - g\|^2 \]"
    document = read(text)
    assert (len(document.problems), document.warnings) == (1, [])


SAMPLES = r"\[ J(\theta) = \frac12 \sum_{i=1}^m (\theta^T x^{(i)} - y^{(i)})^2 \] Then "
SLOPE = r"\[ \frac{\partial J}{\partial \theta_j} = \sum_{i=1}^m (\theta^T x^{(i)} - y^{(i)}) %s \]"
FORM = r"\[ f(x) = x^T A x \] Then \[ \nabla f(x) = 2 A x \]"
QUADRATIC = r"\[ \min_x \frac12 x^T Q x - b^T x \] The solution is \[ x^* = Q^{-1} b \]"


def test_a_superscript_index_comes_before_the_subscripts(rule):
    assert rule(SAMPLES + SLOPE % "x_j^{(i)}").verdict.meets("tested")
    assert not rule(SAMPLES + SLOPE % "x_i^{(j)}").verdict.meets("tested")


@pytest.mark.parametrize(
    "text",
    [
        "Let $A$ be a non-symmetric matrix." + FORM,
        r"Let $A \in \R^{n \times n}$." + FORM,
        "Let $A$ be skew-symmetric." + FORM,
        r"\[ \min_x \|x\|^2 \text{ s.t. } Ax \le b \] With $\lambda \le 0$, the Lagrangian is"
        r"\[ L(x, \lambda) = \|x\|^2 + \lambda^T (Ax - b) \]",
        r"Let $A \in \R^{m \times n}$ with $m < n$. \[ \min_x \|x\|^2 \text{ s.t. } Ax = b \]"
        r"The solution is \[ x^* = (A^T A)^{-1} A^T b \]",
        "Here $B$ is symmetric but $A$ need not be." + FORM,
        "It is simpler when $A$ is symmetric. Now let" + FORM,
        r"Let $A$ be symmetric. \section{More} Let $A$ be an arbitrary matrix." + FORM,
        "Let $x > 0$. Now let $x < 0$.\n% rsvm: holds\n" + r"\[ |x| = x \]",
        r"\[ \min_x \|Ax - b\|^2 = \min_x \|Ax - b\|^2 + 1 \]",
        RIDGE + r"\[ \nabla f(w) = 2 X^T (Xw - t) + 2 \lambda w \] \[ = 2 X^T X w - 2 X^T t \]",
        "Let $Q$ be negative definite." + QUADRATIC,
        "Let $Q$ be symmetric but not positive semidefinite." + QUADRATIC,
        r"For $a \in \R$, positive or negative, \[ \arg\min_x \frac{a}{2} x^2 - b x = b / a \]",
        "Let $a$ be a non-positive scalar.\n% rsvm: holds\n" + r"\[ a \ge 0 \]",
    ],
)
def test_nothing_is_assumed_against_the_text_or_for_a_gradient(rule, text):
    assert not rule(text).verdict.meets("tested")


def test_a_declared_property_still_counts(rule):
    assert rule("Let $A$ be any symmetric matrix." + FORM).verdict.status == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ f(x) = \frac12 \|Ax - b\|^2 \] \[ \nabla f(x) = A^T (Ax - b) = A^T A x + A^T b \]",
        r"\[ \min_x c^T x \text{ s.t. } Ax = b \] The Lagrangian is"
        r"\[ L(x, \nu) = c^T x + \nu^T (Ax - b) = (c + A^T \nu)^T x + b^T \nu \]",
    ],
)
def test_each_side_of_a_chain_is_a_claim(read, text):
    claims = [assertion.readings[0].claim for assertion in read(text).assertions.values()]
    assert [rs.check(claim, examples=6).status for claim in claims] == ["refuted", "proved"]


@pytest.mark.parametrize("qualifier", ["unconstrained", "initial", "relaxed"])
def test_a_qualified_solution_is_not_refuted(rule, qualifier):
    problem = r"\[ \min_x \|x - v\|^2 \text{ s.t. } a^T x = b \]"
    assert rule(problem + rf"The {qualifier} solution is \[ x^* = v \]").verdict.status == "unknown"


def test_subject_to_may_have_a_display_of_its_own(read):
    text = r"\[ \min_x c^T x \] \[ \text{subject to:} \] \[ Ax = b \wedge x \ge 0 \]"
    (found,) = read(text).problems.values()
    assert len(found.problem.program.constraints) == 2


@pytest.mark.parametrize(
    "text",
    [
        r"Let $S$ be a permutation matrix. Then \[ \arg\min_x \|Sx - b\|_2^2 = S^T b \]",
        r"Let $f(w) = (1/2n) \|Xw - y\|_2^2$. Then \[ \nabla f(w) = (1/n) X^T (Xw - y) \]",
        r"Logarithms are to base two. Let $f(t) = \log t$. \[ \nabla f(t) = \frac{1}{t \ln 2} \]",
        r"All variables are nonnegative. \[ \max_x c^T x \text{ s.t. } Ax \le b \]"
        + dual(r"\min_y b^T y \text{ s.t. } A^T y \ge c"),
        RIDGE + r"Absorbing the 2 into the step, \[ \nabla f(w) = X^T (Xw - t) + \lambda w \]",
        RIDGE + r"\[ \nabla f(w) = 2 X^T (Xw - t) \] \[ + 2 \lambda w \]",
    ],
)
def test_what_the_text_may_make_right_is_not_refuted(rule, text):
    assert rule(text).verdict.status == "unknown"


@pytest.mark.parametrize(("factor", "status"), [("", "proved"), ("2", "refuted")])
def test_a_solution_may_be_given_entry_by_entry(rule, factor, status):
    text = (
        r"For $a_i > 0$, \[ \min_x \sum_i a_i x_i^2 - 2 b_i x_i . \]"
        rf"The solution is \[ x_i^* = \frac{{b_i}}{{{factor} a_i}} . \]"
    )
    assert rule(text).verdict.status == status


@pytest.mark.parametrize(
    ("formula", "status"), [("X^T W X w - X^T W y", "proved"), ("X^T W (y - X w)", "refuted")]
)
def test_a_product_of_matrices_times_a_vector_is_a_vector(rule, formula, status):
    text = r"Let $W$ be symmetric, and $f(w) = \frac12 (y - X w)^T W (y - X w)$. Then"
    assert rule(text + rf"\[ \nabla f(w) = {formula} \]").verdict.status == status


def test_labels_may_be_declared_with_a_plus_or_minus(rule):
    text = r"Let $y_i \in \{\pm 1\}$ and $f(w) = \sum_i (1 - y_i w^T x_i)^2$. Then"
    formula = r"\[ \nabla f(w) = 2 \sum_i (w^T x_i - y_i) x_i \]"
    assert rule(text + formula).verdict.status == "proved"


def test_a_solution_of_the_primal_after_its_dual_is_listed_as_unread(read):
    document = read(
        r"\[ \min_x x^T x \text{ s.t. } Ax = b . \] Its dual is"
        r"\[ \max_u b^T u - \frac14 u^T A A^T u . \] The solution of the primal is"
        r"\[ x^* = A^T (A A^T)^{-1} b . \]"
    )
    assert (len(document.assertions), len(document.unread)) == (1, 1)


def test_a_sign_that_costs_a_dual_its_concavity_is_named_though_nothing_is_refuted(rule):
    verdict = rule(
        r"Let $\delta > 0$. "
        r"\[ \min_x \frac12 \|x\|_2^2 \text{ s.t. } \|Ax - b\|_\infty \le \delta \]"
        r"Its dual is \[ \max_u b^T u + \delta \|u\|_1 - \frac12 \|A^T u\|_2^2 \]"
    ).verdict
    assert verdict.status == "unknown" and "‖u‖₁ is convex" in verdict.reason
    assert r"write $-\delta \|u\|_{1}$" in verdict.notes[-1]


@pytest.mark.parametrize(
    ("constant", "passes"),
    [(r"- \frac12 q^T q", True), ("", True), (r"+ \frac12 q^T q", False), ("- q^T q", False)],
)
def test_a_dual_may_leave_out_its_constant_but_not_misstate_it(rule, constant, passes):
    verdict = rule(
        r"\[ \min_x \frac12 x^T x + q^T x \text{ s.t. } Ax \le b \] Its dual is"
        r"\[ \max_{u \ge 0} -\frac12 \|A^T u\|_2^2 - q^T A^T u - b^T u " + constant + r" \]"
    ).verdict
    assert verdict.meets("tested") is passes
