"""Words around a display change what it claims, for a pass and for a refutation."""

import pytest

from rsvm_sym.documents.meaning.words import facts_in_words

LASSO = r"For $\lambda > 0$, \[ NAME \min_w \frac12 \|y - Xw\|_2^2 + \lambda \|w\|_1 . \]"
SHIFTED = (
    r"Its dual is \[ NAME \max_u -\frac12 \|y - u\|_2^2"
    r" \text{ s.t. } \|X^T u\|_\infty \le \lambda"
)
RIDGE = r"\[ \min_w \frac12 \|Xw - y\|_2^2 + \frac{\lambda}{2} \|w\|_2^2 . \]"
BALL = r"\[ \min_x \|x - v\|_2^2 \text{ s.t. } \|x\|_2 \le 1 . \] The solution is \[ x^* = v . \]"
NORM = r"\[ \min_x \|x\|_2 \text{ s.t. } Ax = b . \] WORDS \[ \max_u b^T u - \|A^T u\|_2^2 / 2 \]"
MEAN = r"For $w_i > 0$, \[ \min_t \sum_i w_i (x_i - t)^2 \] is solved by \[ t^* = \sum_i w_i x_i \]"
UNIT = RIDGE + r"The solution is \[ w^* = (X^T X + I)^{-1} X^T y \]"
SOFTMAX = (
    r"The loss is \[ f(z) = -\sum_k y_k \log \frac{e^{z_k}}{\sum_j e^{z_j}} . \] Its gradient is"
    r"\[ \frac{\partial f}{\partial z_i} = \frac{e^{z_i}}{\sum_j e^{z_j}} - y_i . \]"
)


@pytest.mark.parametrize(
    ("plain", "worded"),
    [
        (SOFTMAX, "The labels are one-hot. " + SOFTMAX),
        (BALL, BALL + " This assumes a point of the ball."),
        (
            RIDGE + r"The solution is \[ w^* = (X^T X)^{-1} X^T y \]",
            RIDGE + r"As $\lambda \to 0$ the solution is \[ w^* = (X^T X)^{-1} X^T y \]",
        ),
        (
            NORM.replace("WORDS", "We take the dual, which is"),
            NORM.replace("WORDS", "We square and halve the objective. Then the dual is"),
        ),
        (MEAN, "The $w_i$ form a convex combination. " + MEAN),
        (UNIT, r"We keep $\lambda$ at one. " + UNIT),
    ],
    ids=["described data", "afterthought", "limit", "altered problem", "odd word", "number"],
)
def test_words_make_a_refutation_unknown(rule, plain, worded):
    assert [rule(text).verdict.status for text in (plain, worded)] == ["refuted", "unknown"]


@pytest.mark.parametrize(
    ("name", "ending", "passes"),
    [
        ("", r". \]", True),
        ("p^* =", r". \]", False),
        ("", r", \] and there is no duality gap.", False),
        ("", r", \] and the two optima coincide.", False),
        ("", r". \] By strong duality, the two optimal values are equal.", False),
    ],
)
def test_values_that_are_called_equal_allow_no_constant(rule, name, ending, passes):
    assert rule((LASSO + SHIFTED).replace("NAME", name) + ending).verdict.meets("tested") == passes


@pytest.mark.parametrize(("sign", "passes"), [("-", True), ("+", False)])
def test_equivalent_problems_share_their_solutions(rule, sign, passes):
    text = (
        r"\[ \min_x \frac12 \|x - b\|_2^2 + \|x\|_1 \] is equivalent to"
        rf"\[ \min_x \frac12 x^T x {sign} b^T x + \|x\|_1 \]"
    )
    assert rule(text).verdict.meets("tested") == passes


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \min_x c^T x \text{ s.t. } Ax = b, x \ge 0 \] The Lagrangian is"
        r"\[ L(x, \nu, \mu) = c^T x + \nu^T (Ax - b) \]",
        r"\[ \min_x c^T x \text{ s.t. } Ax \ge b \] Its dual is"
        r"\[ \max_y b^T y \text{ s.t. } A^T y = c, 0 \le y_i \le C \]",
    ],
    ids=["an unused multiplier", "a stray bound"],
)
def test_a_symbol_with_no_role_forbids_a_pass(rule, text):
    assert rule(text).verdict.status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \min_x \|x - a\|^2 \] If we also require $x \ge 0$, the solution is \[ x^* = a \]",
        r"\[ \min_x \|x - a\|^2 \] Adding $c^T x = 0$, the solution is \[ x^* = a \]",
        r"For $\lambda > 0$, \[ \min_x \lambda \|x\|^2 \text{ s.t. } Ax = b \] The Lagrangian is"
        r"\[ L(x, \nu) = \lambda \|x\|^2 + 2 \lambda \nu^T (b - Ax) \]",
        r"Let $f(w) = \sum_i (w^T x_i)^2$. Then"
        r"\[ \frac{\partial f}{\partial w_j} = 2 w_k x_{ik} x_{ij}, \]"
        " with repeated indices summed.",
    ],
    ids=["a requirement", "an added constraint", "a scaled multiplier", "a convention after it"],
)
def test_it_is_left_open(rule, text):
    assert rule(text).verdict.status == "unknown"


def test_a_single_letter_may_describe_a_symbol():
    assert ("description", "l") in facts_in_words("where ", " is L-smooth.")


LP = r"\[ \min_x c^T x \text{ s.t. } Ax \ge b . \] WORDS The dual is \[ \max_y b^T y \text{ s.t. }"
SQUARES = r"Let $f(w) = \frac12 \|Xw - y\|^2$. WORDS Then \[ \nabla f(w) = "


@pytest.mark.parametrize(
    "words",
    [
        "Our sensors are calibrated against each other.",
        "The weights are equal.",
        r"Recall that $\operatorname{cond}(X) = 1$.",
    ],
)
@pytest.mark.parametrize(
    ("formula", "status"),
    [("w - X^T y", "unknown"), ("X^T (y - Xw)", "refuted"), ("2 X^T (Xw - y)", "refuted")],
)
def test_beside_unknown_prose_only_a_sign_or_a_number_is_refuted(rule, words, formula, status):
    assert rule(SQUARES.replace("WORDS", words) + formula + r"\]").verdict.status == status


def test_plain_prose_allows_any_refutation(rule):
    text = SQUARES.replace("WORDS", "We now differentiate the loss.") + r"w - X^T y \]"
    assert rule(text).verdict.status == "refuted"


def test_words_about_scaling_excuse_a_number(rule):
    text = SQUARES.replace("WORDS", "Constant factors are absorbed.") + r"2 X^T (Xw - y) \]"
    assert rule(text).verdict.status == "unknown"


def test_a_convention_holds_in_later_sections(rule):
    text = r"Throughout, designs are whitened. \section{Loss}" + SQUARES.replace("WORDS", "")
    assert rule(text + r"w - X^T y \]").verdict.status == "unknown"


@pytest.mark.parametrize("sign", ["=", r"\le"])
def test_signs_that_words_give_the_variables_forbid_any_verdict(rule, sign):
    text = LP.replace("WORDS", "All variables are nonnegative.") + rf"A^T y {sign} c, y \ge 0 \]"
    assert rule(text).verdict.status == "unknown"


EPIGRAPH = (
    r"\[ \min_x \|x - a\|_2^2 + c \|x\|_1 \] is equivalent to"
    r"\[ \min_{x,t} \|x - a\|_2^2 + c \mathbf{1}^T t \text{ s.t. } -t \le x \le t . \]"
)
NORMAL = r"\[ \min_w \|y - Xw\|_2^2 . \] WORDS solution is \[ w^* = (X^T X)^{-1} X^T y . \]"


@pytest.mark.parametrize(
    ("plain", "general"),
    [
        ("For $c > 0$," + EPIGRAPH, "For any real $c$," + EPIGRAPH),
        ("Let $c > 0$. Then" + EPIGRAPH, "Let $c < 0$. Then" + EPIGRAPH),
        (NORMAL.replace("WORDS", "The"), NORMAL.replace("WORDS", "Whatever the rank, the")),
    ],
    ids=["an unbounded problem", "a negative factor", "a side condition"],
)
def test_nothing_is_assumed_that_the_text_rules_out(rule, plain, general):
    assert [rule(text).verdict.meets("tested") for text in (plain, general)] == [True, False]


def test_a_symmetry_that_a_formula_needs_is_listed_or_refused(read):
    text = r"Let $f(X) = \log\det X$. For WORDS $X$, \[ \nabla f(X) = X^{-1} . \]"
    (assertion,) = read(text.replace("WORDS", "a matrix")).assertions.values()
    assert "X is symmetric" in assertion.readings[0].meaning.assumed
    denied = read(text.replace("WORDS", "a nonsymmetric"))
    assert not denied.assertions
    assert "symmetric" in denied.unread[0].message


NEWTON = r"\[ \min_d g^T d + \frac12 d^T H d \] has the solution \[ d^* = -H^{-1} g . \]"
SHRUNK = r"\[ \min_x \|x - v\|^2 + c \|x\|^2 \] has the solution \[ x^* = \frac{v}{1 + c} . \]"


@pytest.mark.parametrize(
    ("problem", "harmless", "contrary"),
    [
        (NEWTON, "Let $H$ be a covariance matrix.", "Let $H$ be the payoff of a duel."),
        (NEWTON, "We take a step.", "We are at a saddle point."),
        (SHRUNK, "The weight $c$ controls the fit.", "Let $c$ be a number of either sign."),
    ],
)
def test_words_may_rule_an_assumption_out(rule, problem, harmless, contrary):
    verdicts = [rule(f"{words} The problem {problem}").verdict for words in (harmless, contrary)]
    assert [verdict.status for verdict in verdicts] == ["proved", "unknown"]


HALVED = r"\[ \min_x \frac12 \|x - v\|^2 + c \|x\|^2 \label{halved} \]"
WHOLE = r"\[ \min_x \|x - v\|^2 + c \|x\|^2 \label{whole} \]"


@pytest.mark.parametrize("denominator", ["1 + c", "1 + c/2"])
def test_a_supposition_in_unknown_words_forbids_any_verdict(rule, denominator):
    text = rf"For $c > 0$, solve {WHOLE} If each reading is entered again, the solution becomes"
    assert rule(text + rf"\[ x^* = \frac{{v}}{{{denominator}}} \]").verdict.status == "unknown"


@pytest.mark.parametrize(("words", "status"), [("The", "refuted"), ("With copies, the", "unknown")])
def test_a_number_is_refuted_only_in_a_plain_sentence(rule, words, status):
    text = rf"For $c > 0$, solve {WHOLE} {words} solution is \[ x^* = \frac{{2 v}}{{1 + c}} \]"
    assert rule(text).verdict.status == status


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("", "proved"),
        (r"We use \eqref{whole}.", "proved"),
        (r"We use \eqref{halved}.", "unknown"),
        ("We use the first form.", "unknown"),
        ("We prefer the textbook's.", "unknown"),
    ],
)
def test_words_may_turn_to_an_earlier_problem(rule, words, status):
    text = rf"For $c > 0$, solve {HALVED} or {WHOLE} {words} The solution is"
    assert rule(text + r"\[ x^* = \frac{v}{1 + c} \]").verdict.status == status


def test_words_may_turn_to_an_earlier_definition(rule):
    text = (
        r"Let \[ f(x) = \frac12 \|x\|^2 \] or \[ f(x) = \|x\|^2 . \] WORDS \[ \nabla f(x) = 2x \]"
    )
    rulings = (rule(text.replace("WORDS", words)) for words in ("Then", "For the former,"))
    assert [found.verdict.status for found in rulings] == ["proved", "unknown"]


@pytest.mark.parametrize("left", [r"\nabla^2 f(w)", r"\nabla f(0)"])
def test_a_derivative_that_is_not_checked_is_listed(read, left):
    document = read(rf"Let $f(w) = \|Xw - y\|^2$. Then \[ {left} = X^T X \]")
    assert (len(document.assertions), len(document.unread)) == (0, 1)


def test_the_logarithm_of_a_defined_function_needs_no_brackets(rule, read):
    text = r"Let $f(w) = \sum_i \log s(w^T x_i)$. Then \[ \nabla f(w) = \sum_i s(-w^T x_i) x_i \]"
    assert rule(r"Let $s(z) = 1/(1 + e^{-z})$. " + text).verdict.meets("tested")
    assert not read(r"Let $s > 0$. " + text).assertions


def test_a_right_hand_side_is_not_assumed_to_be_positive(rule):
    text = r"\[ \min_x \|x\|^2 \text{ s.t. } a^T x \ge b . \] The solution is"
    assert not rule(text + r"\[ x^* = \frac{b}{\|a\|^2} a \]").verdict.meets("tested")


def test_a_quantifier_rules_an_assumed_sign_out(rule):
    assert rule("For every $c$, the problem" + SHRUNK).verdict.status == "unknown"


@pytest.mark.parametrize(("word", "status"), [("", "proved"), ("nonpositive", "unknown")])
def test_a_word_that_turns_a_sign_forbids_a_pass(rule, word, status):
    text = (
        rf"\[ \min_x c^T x \text{{ s.t. }} Ax \le b . \] With {word} multipliers, the Lagrangian is"
    )
    assert rule(text + r"\[ L(x, u) = c^T x + u^T (Ax - b) \]").verdict.status == status


def test_a_constant_gradient_is_no_condition_on_the_point(rule):
    text = r"For $A, B, X \in \R^{n \times n}$, let $f(X) = \operatorname{tr}(AXB)$. Then"
    assert rule(text + r"\[ \nabla f(X) = BA \]").verdict.status == "refuted"
