"""The arguments that people read. Expected formulas are the textbooks', or are evaluated."""

import pickle
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade
from rsvm_sym.claims.argument import Nabla
from rsvm_sym.claims.argument_text import argument_html
from rsvm_sym.claims.verdict import Proof, Verdict
from rsvm_sym.deadline import OutOfTime
from rsvm_sym.errors import ModelError
from rsvm_sym.prove.explanation import arithmetic, outline
from rsvm_sym.prove.explanation.contraction import contracted

m, n = rs.dims("m n")
i, k, l = rs.index("i", m), rs.index("k", n), rs.index("l", n)
A, b, u, v = rs.data("A", m, n), rs.data("b", m), rs.data("u", n), rs.data("v", n)
s, t, lam = rs.data("s"), rs.data("t"), rs.data("lam", positive=True)
w, nu = rs.variable("w", n), rs.variable("nu", m)
HOSTILE = r"<b>50% \input{x} & $y_1^2$ ]"


def proved(claim):
    verdict = grade(claim, examples=1, test=False)
    assert verdict.status == "proved", verdict.stuck
    return verdict


def words(claim):
    return " ".join(str(proved(claim).proof).split())


def soft_thresholding(name=None):
    problem = rs.minimize(rs.norm(w - u) ** 2 / 2 + lam * rs.norm(w, 1))
    shrunk = (problem.named(name) if name else problem).optimum()["w"]
    return rs.holds(rs.eq(shrunk[k], rs.pos(u[k] - lam) - rs.pos(-u[k] - lam)))


def lasso_dual():
    primal = rs.minimize(rs.norm(b - A @ w) ** 2 / 2 + lam * rs.norm(w, 1))
    gain = lam * rs.dot(b, nu) - lam**2 * rs.norm(nu) ** 2 / 2
    return rs.same_value(primal, rs.maximize(gain, c=rs.norm(A.T @ nu, rs.inf) <= 1))


def direction_gradient():
    unit = rs.define("e", w / rs.norm(w))
    return rs.identity(rs.grad(rs.dot(u, unit), w), (u - rs.dot(u, unit) * unit) / rs.norm(w))


def test_a_step_of_arithmetic_gives_its_multipliers():
    text = words(rs.holds(lam * s + 3 * t <= lam + 6, given=[s <= 1, 2 * t <= 4]))
    assert "(a) s ≤ 1" in text and "(b) 2 t ≤ 4" in text
    assert "λ times (a)" in text and "3/2 times (b)" in text


@pytest.mark.parametrize(("claimed", "multiplier"), [(rs.eq(6 * s, 2), "2"), (-6 * s >= -2, "−2")])
def test_an_equation_is_multiplied_side_by_side(claimed, multiplier):
    both = claimed.rebuild([side + t for side in claimed.args])
    stated = both.rebuild([both.left, both.right - t + lam])
    assert f" {multiplier} times (a)" in words(
        rs.holds(stated, given=[rs.eq(3 * s, 1), rs.eq(t, lam)])
    )


def test_soft_thresholding_goes_by_the_sign_of_the_optimum():
    text = words(soft_thresholding())
    assert "w* − u + λ g′ = 0" in text
    assert "If w*_k > 0, then g′_k = 1" in text
    assert "If w*_k < 0, then g′_k = −1" in text
    assert "If w*_k = 0" in text
    assert "Rockafellar" in text


def test_a_dual_goes_from_the_lagrangian_to_the_change_of_variables():
    text = words(lasso_dual())
    marks = ["Lagrangian", "‖v‖_∞ ≤ λ", "−Aᵀ u + v = 0", "maximize", "ν = u/λ", "u = λ ν"]
    assert [text.index(mark) for mark in marks] == sorted(text.index(mark) for mark in marks)


def test_a_smooth_lagrangian_shows_its_minimiser():
    primal = rs.minimize(rs.norm(w) ** 2 / 2, nu=A @ w >= b)
    dual = rs.maximize(rs.dot(b, nu) - rs.norm(A.T @ nu) ** 2 / 2, sign=nu >= 0)
    text = words(rs.is_dual(primal, dual))
    assert "w = Aᵀ ν" in text
    assert "took on trust: the derived dual" in text


def test_a_transfer_states_the_new_multipliers():
    source = rs.minimize(rs.norm(w) ** 2 / 2, nu=A @ w >= b)
    target = rs.minimize(rs.norm(w) ** 2 / 2, nu=A @ w >= lam * b)
    claim = rs.transfer(source, target, point={w: lam * source.optimum()["w"]})
    assert "ν = λ ν*" in words(claim)


def test_each_link_of_a_chain_rule_agrees_with_finite_differences():
    residual = rs.define("r", rs.dot(A[i], w) - b[i])
    f = rs.sum(rs.exp(residual / rs.norm(w)), i)
    ((_, passages),) = proved(rs.identity(rs.grad(f, w), rs.grad(f, w))).proof.argument.parts
    random = np.random.default_rng(0)
    values = {"A": random.normal(size=(2, 3)), "b": random.normal(size=2)}
    point = random.normal(size=3)

    def worked_out(node):
        return rs.grad(*node.args) if isinstance(node, Nabla) else node.map(worked_out)

    def at(expression, x):
        expression = expression.subs(dict.fromkeys(expression.free_indices, 0))
        known = {**values, "w": x}
        return rs.evaluate(expression, **{s.name: known[s.name] for s in expression.symbols})

    links = passages.written()[0].displays
    assert len(links) >= 3
    for nabla, _, formula in (link.content for link in links):
        part = nabla.args[0]
        slopes = [(at(part, point + h) - at(part, point - h)) / 2e-6 for h in np.eye(3) * 1e-6]
        assert at(worked_out(formula), point) == pytest.approx(slopes, abs=1e-5)


def test_a_gradient_is_not_stated_as_its_own_value():
    verdict = proved(direction_gradient())
    assert "chain rule" in str(verdict.proof) and "∇_w ‖w‖₂ = w/‖w‖₂" in str(verdict.proof)
    assert r"\nabla" in rs.latex(verdict).partition(r"\begin{proof}")[0]


def test_a_lemma_of_the_tactics_gets_a_line_in_the_users_terms():
    text = words(rs.holds(rs.dot(u, v) <= rs.norm(u, 1) * rs.norm(v, rs.inf)))
    assert "‖v‖_∞" in text and "Summing (" in text
    assert "#" not in text


@pytest.mark.parametrize(
    ("term", "indices"),
    [
        (A[i, k] * b[i] * u[k], [i, k]),
        (A[i, k] * A[i, l] * u[k] * v[l], [k, l, i]),
        ((u[k] - lam * v[k]) ** 2, [k]),
        (abs(u[k] + v[k]), [k]),
    ],
)
def test_a_folded_sum_has_no_index_and_the_same_value(term, indices):
    random = np.random.default_rng(1)
    shapes = {"A": (2, 3), "b": 2, "u": 3, "v": 3, "lam": ()}
    values = {symbol.name: random.uniform(1, 2, shapes[symbol.name]) for symbol in term.symbols}
    folded = contracted(term, indices)
    assert "Σ" not in str(folded)
    assert rs.evaluate(folded, **values) == pytest.approx(
        rs.evaluate(rs.sum(term, *indices), **values)
    )


@pytest.mark.parametrize("failure", [KeyError("a fault"), OutOfTime("too slow")])
def test_a_failure_to_explain_leaves_the_plain_steps(monkeypatch, failure):
    def fail(_):
        raise failure

    monkeypatch.setattr(outline.ProofOutline, "written", fail)
    verdict = proved(rs.holds(s <= 2, given=[s <= 1]))
    assert "s ≤ 1" in str(verdict.proof) and "s ≤ 2" in rs.latex(verdict).replace(r"\le", "≤")


def test_what_a_case_gives_is_not_shown_unless_the_kernel_checks_it(monkeypatch):
    monkeypatch.setattr(
        arithmetic.Decided,
        "_core",
        lambda self, goal, _: self._facts() if goal.op == "eq" else None,
    )
    text = words(soft_thresholding())
    assert "If " not in text and "taking each case of" in text


def test_an_argument_survives_pickling_and_keeps_names_as_text():
    verdict = proved(soft_thresholding(HOSTILE))
    copy = pickle.loads(pickle.dumps(verdict))
    assert str(copy.proof) == str(verdict.proof) and HOSTILE in " ".join(str(copy.proof).split())
    page = ElementTree.fromstring(f"<div>{argument_html(copy.proof)}</div>")
    assert page.find(".//b") is None and HOSTILE in "".join(page.itertext())
    assert copy.proof._repr_html_() == argument_html(copy.proof)


def test_only_a_proof_has_a_lemma():
    with pytest.raises(ModelError, match=r"this one is tested.*rs\.latex\(claim\)"):
        rs.latex(Verdict("tested", "it held"))
    assert str(Proof((), {}, (), ())).startswith("Proof(")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_document_compiles_and_no_line_overflows(tmp_path):
    claims = {HOSTILE: soft_thresholding(HOSTILE), "b": lasso_dual(), "c": direction_gradient()}
    verdicts = {name: proved(claim) for name, claim in claims.items()}
    source = rs.latex({**verdicts, "d & e": Verdict("tested", "it held")})
    (tmp_path / "proofs.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "proofs.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stdout[-800:]
    assert re.search(rb"\([12] pages?,", run.stdout) and b"Overfull" not in run.stdout


def test_an_argument_that_was_not_yet_read_survives_pickling():
    s, t = rs.data("s"), rs.data("t")
    verdict = proved(rs.holds(2 * s * t <= s**2 + t**2))
    copy = pickle.loads(pickle.dumps(verdict))
    assert "with no oracle" in str(copy.proof)
    assert str(copy.proof) == str(verdict.proof)


def test_an_order_of_matrices_names_the_vectors_that_show_it():
    P, Q = rs.data("P", n, n, pd=True), rs.data("Q", n, n, pd=True)
    text = words(rs.holds(rs.inv(Q) >> rs.inv(P), given=[P >> Q]))
    assert "at any vector v" in text and "(a) at the vector P⁻¹ v" in text
    assert re.search("Q ⪰ 0 at the vector (P⁻¹ v − Q⁻¹|Q⁻¹ v − P⁻¹) v", text) and "Σ" not in text


def test_the_vector_of_a_quadratic_form_takes_no_name_of_the_users():
    P = rs.data("P", n, n, psd=True)
    assert "at any vector v₀" in words(rs.holds(P + rs.outer(v, v) >> 0))


def test_an_induction_shows_its_start():
    d, rate = rs.data("d", n + 1), rs.data("r", nonneg=True)
    claim = rs.holds(d[n] <= rate**n * d[0], given=[d[k + 1] <= rate * d[k]])
    assert "which starts from d[0] ≤ r⁰ d[0]" in words(claim)


def test_a_comparison_names_its_point():
    best = rs.minimize(rs.norm(A @ w - b) ** 2 / 2 + lam * rs.norm(w, 1)).optimum()["w"]
    text = words(rs.holds(lam * rs.norm(best, 1) <= rs.dot(b, b) / 4))
    assert "is no worse than w = 0" in text and "for each" not in text.replace("For each", "")


def test_the_inequality_of_a_class_is_shown_though_the_claim_has_only_gradients():
    f = rs.convex_function("f", n, smooth=lam)
    change = f.grad(u) - f.grad(v)
    text = words(rs.holds(lam * rs.dot(change, u - v) >= rs.dot(change, change)))
    assert "f(v) + ⟨∇f(v), u − v⟩ ≤ f(u)" in text and "⟹" not in text


def test_an_induction_shows_its_step_for_a_ratio_of_undeclared_sign():
    d = rs.data("d", n + 1)
    given = [lam <= 1, d[k + 1] <= (1 - lam) * d[k]]
    text = words(rs.holds(d[n] <= (1 - lam) ** n * d[0], given=given))
    assert "d_k ≤ (1 − λ)^k d[0] ⟹ d_{k + 1} ≤ (1 − λ)^(k + 1) d[0]" in text and "by ." not in text


def test_a_constraint_is_cited_where_only_its_sign_is_used():
    # Without z ≥ 0, the point z = −√λ is stationary too.
    z = rs.variable("z")
    least = rs.minimize(lam / z + z, sign=z >= 0).optimum().value
    text = words(rs.identity(least, 2 * rs.sqrt(lam)))
    assert "(c) z* ≥ 0" in text and "(a), (b) and (c)" in text


def test_the_size_at_which_a_range_is_empty_is_a_case_of_the_proof_and_no_part_of_the_lemma():
    j = rs.index("j", n - 1)
    claim = rs.identity(rs.sum(u[j + 1] - u[j], j), u[-1] - u[0])
    assert "It remains to check n = 1, where a range is empty" in words(claim)
    assert "Part" not in rs.latex(proved(claim))


def test_a_lemma_about_any_smooth_function_names_no_number_of_the_tester():
    f = rs.convex_function("f", n, smooth=lam)
    lemma = rs.latex(proved(rs.holds(f(v) >= f(u) + rs.dot(f.grad(u), v - u))))
    assert r"\lambda > 0" in lemma and "width" not in lemma.replace("linewidth", "")
