import pickle
import subprocess
import sys

import pytest

import rsvm_sym as rs
from rsvm_sym.models.robust import R, b, c_svm, cost, i, norm_regularised_svm, w, zeta
from rsvm_sym.prove.search import attempt

optimum = c_svm.optimum()
point = {w: optimum["w"], b: optimum["b"]}


def test_repeated_calls_denote_one_optimum_but_separate_problems_do_not():
    t = rs.variable("t")
    first, second = (rs.minimize(rs.pos(abs(t) - 1)) for _ in range(2))
    same = rs.identity(first.optimum()["t"], first.optimum()["t"])
    assert rs.check(same, examples=5).status == "proved"
    assert rs.check(rs.identity(first.optimum()["t"], second.optimum()["t"])).status == "refuted"


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: rs.holds(cost == 1), "rs.eq"),
        (lambda: rs.holds(cost > 0, expect="true"), "expect"),
        (lambda: rs.holds(cost > 0, gvien=[]), "no option gvien"),
        (lambda: rs.holds(cost > rs.data("cost")), "named cost"),
        (lambda: optimum["gamma"], "w, zeta, b, alpha, beta"),
        (lambda: rs.transfer(c_svm, norm_regularised_svm), "needs a point"),
        (lambda: rs.transfer(c_svm, norm_regularised_svm, point={w: w}), "optimum"),
        (lambda: rs.transfer(c_svm, norm_regularised_svm, {cost: 1}, point), "target's data"),
        (lambda: rs.transfer(c_svm, norm_regularised_svm, {R: optimum["zeta"][i]}, point), "free"),
        (lambda: rs.same_value(c_svm, c_svm, given=[zeta[i] >= 0]), "variable"),
        (lambda: rs.same_value(c_svm, 3), "rs.minimize"),
        (lambda: rs.check(cost > 0), "not a claim"),
        (lambda: rs.check([rs.holds(cost > 0)]), "one claim"),
    ],
)
def test_a_malformed_claim_names_the_remedy(write, words):
    with pytest.raises(rs.Error, match=words):
        write()


def test_the_function_check_is_not_hidden_by_the_subpackage():
    program = "import rsvm_sym.check.grading, rsvm_sym as rs; assert callable(rs.check)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_verdict_cannot_be_asserted_as_if_it_were_true():
    with pytest.raises(rs.Error, match="status"):
        assert rs.check(rs.holds(cost >= 1))


def test_a_problem_survives_pickling_after_its_optimum_was_taken():
    copy = pickle.loads(pickle.dumps(c_svm))
    assert copy.optimum()["w"] == optimum["w"]
    assert copy.solve(x=[[1], [-1]], y=[1, -1], cost=1).value == pytest.approx(0.5, abs=1e-6)


def test_a_point_where_one_system_is_undefined_does_not_solve_it():
    t, z = rs.variable("t"), rs.variable("z")
    barrier = rs.minimize(t**2 / 2 - cost * rs.log(t)).kkt()
    for a, b_, status in [
        (rs.eq(t / z, 1), rs.eq(t, z), "unknown"),
        (rs.eq(t / z, 1), [rs.eq(t, z), rs.ne(t, 0)], "proved"),
        (barrier, rs.eq(t**2, cost), "unknown"),
        (barrier, [rs.eq(t**2, cost), t > 0], "proved"),
    ]:
        assert attempt(rs.equivalent(a, b_)).verdict.status == status
