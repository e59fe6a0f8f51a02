"""`certify` against hand calculations, planted optima and plain cvxpy."""

import dataclasses
import math
import random
from fractions import Fraction as F

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.errors import CertificateError, DataError, LimitError
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.exact import search
from rsvm_sym.solve.exact.guesses import Guess
from rsvm_sym.solve.exact.search import NoOptimumError, certify


def bounds(program, **options):
    certificate = certify(program, **options)
    assert type(certificate.lower) is F and type(certificate.upper) is F
    return certificate.lower, certificate.upper


def test_lp_vertex(conic):
    # x + 2y ≥ 1 and 3x + y ≥ 1 meet at (1/5, 2/5), and (1, 1) = 2/5 (1, 2) + 1/5 (3, 1).
    found = certify(conic([1, 1], ("nonneg", [[1, 2, -1], [3, 1, -1]]), constant=2))
    assert found.lower == found.upper == F(13, 5)
    assert found.primal == (F(1, 5), F(2, 5)) and found.dual == (F(2, 5), F(1, 5))
    assert str(found) == "minimum = 13/5 exactly; variables: 2, rows: 2"
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.lower = 0


def test_qp_with_redundant_equalities_and_an_unused_variable(conic):
    rows = [[1, 1, 0, -1], [2, 2, 0, -2], [0, 0, 0, 0]]
    program = conic([0, 0, 0], ("zero", rows), P=[[1, 0, 0], [0, 2, 0], [0, 0, 0]])
    assert bounds(program) == (F(1, 3), F(1, 3))  # at (2/3, 1/3)


def test_programs_without_rows_or_variables(conic):
    assert bounds(conic([-1], P=[[3]])) == (F(-1, 6), F(-1, 6))
    assert bounds(conic([0], constant=4)) == (4, 4)
    assert bounds(conic([], constant=4)) == (4, 4)
    assert bounds(conic([], ("nonneg", [[1]]), ("soc", [[5], [3], [4]]), constant=4)) == (4, 4)


def test_data_that_floats_cannot_tell_apart(conic):
    tiny = F(1, 10**400)
    rows = [[1, -1], [1, -1 - tiny], [1, -1 + tiny]]
    assert bounds(conic([1], ("nonneg", rows))) == (1 + tiny, 1 + tiny)
    with pytest.raises(NoOptimumError, match="infeasible"):
        certify(conic([1], ("nonneg", [[1, -1 - tiny], [-1, 1]])))
    with pytest.raises(NoOptimumError, match="unbounded"):
        certify(conic([1, -tiny], ("nonneg", [[1, 0, 0], [0, 1, 0]])))


def test_irrational_maximum(conic):
    disc = ("soc", [[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    found = certify(conic([-1, -1], disc), maximise=True)
    assert found.lower > 0 and found.lower**2 < 2 < found.upper**2 and found.gap < 1e-8
    assert found.lower == sum(found.primal)
    low, _, name, _, high, *_ = str(found).split()
    assert name == "maximum" and F(low) <= found.lower and found.upper <= F(high)


def test_the_gap_is_relative_for_a_small_value(conic):
    unit = F(1, 10**12)
    lower, upper = bounds(conic([unit, unit], ("soc", [[0, 0, 1], [1, 0, 0], [0, 1, 0]])))
    assert upper**2 < 2 * unit**2 < lower**2 and upper - lower < 1e-8 * unit


def test_rational_optimum_on_a_cone_gives_equal_bounds(conic):
    assert bounds(conic([3, 4], ("soc", [[0, 0, 1], [1, 0, 0], [0, 1, 0]]))) == (-5, -5)
    # t ≥ x² as a rotated cone: t − 3x is least at x = 3/2.
    parabola = ("soc", [[1, 0, 1], [1, 0, -1], [0, 2, 0]])
    assert bounds(conic([1, -3], parabola)) == (F(-9, 4), F(-9, 4))


def test_a_cone_that_the_constraints_only_touch(conic):
    # 3x + 4y ≥ 5 touches the first disc at one point. The second disc makes the value −√2.
    program = conic(
        [0, 0, 1, 1],
        ("soc", [[0, 0, 0, 0, 1], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0]]),
        ("nonneg", [[3, 4, 0, 0, -5]]),
        ("soc", [[0, 0, 0, 0, 1], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]),
    )
    found = certify(program)
    assert found.primal[:2] == (F(3, 5), F(4, 5)) and found.upper**2 < 2 < found.lower**2


@pytest.mark.parametrize("a", [F(1, 3), F(2, 3), F(1234, 3001)])
def test_power_cone(conic, a):
    lower, upper = bounds(conic([-1], ("power", [[0, 2], [0, 1], [1, 0]], a)), maximise=True)
    assert lower**a.denominator <= 2**a.numerator <= upper**a.denominator
    assert upper - lower < 1e-8


def test_exponential_cone(conic):
    e = sum(F(1, math.factorial(k)) for k in range(40))
    lower, upper = bounds(conic([1], ("exp", [[0, 1], [0, 1], [1, 0]])))
    assert lower < e < upper < lower + 1e-8


def test_a_feasible_set_without_a_rational_point_is_reported(conic):
    # x ≥ ‖(1, 1)‖ and 2 ≥ ‖(x, x)‖ leave only x = √2.
    program = conic([1], ("soc", [[1, 0], [0, 1], [0, 1]]), ("soc", [[0, 2], [1, 0], [1, 0]]))
    with pytest.raises(CertificateError, match="no exactly feasible primal point"):
        certify(program)


def test_bounds_past_the_tolerance_are_not_returned(conic):
    with pytest.raises(CertificateError, match="apart"):
        certify(conic([1, 1], ("soc", [[0, 0, 1], [1, 0, 0], [0, 1, 0]])), tolerance=0)


@pytest.mark.parametrize(
    ("status", "q", "blocks"),
    [
        ("infeasible", [1], [("nonneg", [[1, -1], [-1, 0]])]),
        ("infeasible", [-1, 0], [("zero", [[0, 1, 0], [0, 1, 1]])]),
        ("infeasible", [1], [("soc", [[0, 1], [1, 0]]), ("nonneg", [[1, -2]])]),
        ("infeasible", [1], [("soc", [[0, 1], [1, 0], [0, 1]]), ("nonneg", [[1, -2]])]),
        ("unbounded", [1], []),
        ("unbounded", [1, -2], [("soc", [[1, 0, 0], [0, 1, 0], [0, 0, 1]])]),
    ],
)
def test_no_optimum(conic, status, q, blocks):
    with pytest.raises(NoOptimumError, match=status) as caught:
        certify(conic(q, *blocks))
    assert caught.value.certificate.status == status


@pytest.mark.parametrize("curved", [False, True])
def test_planted_optima(planted, curved):
    for seed in range(300):
        program, value = planted(seed, curved)
        lower, upper = bounds(program)
        assert lower <= value <= upper <= lower + F(curved * abs(value), 10**8), seed


def outcome(program):
    try:
        return bounds(program)
    except NoOptimumError as error:
        return error.certificate.status


@pytest.mark.parametrize("solver", ["silent", "lying"])
def test_lp_and_qp_need_no_solver(planted, monkeypatch, solver):
    rng = np.random.default_rng(0)

    def useless(program):
        n, m = len(program.q), len(program.b)
        if solver == "lying":
            for status in ("PrimalInfeasible", "Solved"):
                yield Guess(status, rng.normal(size=n), rng.random(m), rng.random(m))

    cases = []
    for seed in range(200):
        program, value = planted(seed, False)
        shaken = dataclasses.replace(
            program,
            q=program.q + rng.integers(-1, 2, len(program.q)),
            b=program.b + rng.integers(-1, 2, len(program.b)),
        )
        cases += [(program, (value, value)), (shaken, outcome(shaken))]
    assert {"infeasible", "unbounded"} < {expected for _, expected in cases}
    monkeypatch.setattr(search, "guesses", useless)
    for program, expected in cases:
        assert outcome(program) == expected


def test_a_wrong_search_cannot_pass_the_checker(conic, monkeypatch):
    monkeypatch.setattr(search, "complementary_point", lambda *_: ((F(0),), (F(1),)))
    with pytest.raises(CertificateError, match="not feasible"):
        certify(conic([1], ("nonneg", [[1, -1]])))


@pytest.mark.parametrize(
    ("norm", "loss", "count"),
    [(1, "hinge", 100), ("inf", "hinge", 100), (2, "hinge", 300), (3, "hinge", 40), (2, "log", 20)],
)
def test_degenerate_robust_svms_agree_with_cvxpy(svms, norm, loss, count):
    for seed in range(count):
        svm = svms.draw(seed, norm, loss)
        lower, upper = bounds(svms.program(svm))
        assert float(lower) == pytest.approx(svms.value(svm), rel=1e-6, abs=1e-6), seed
        if norm in (1, "inf"):
            assert lower == upper, seed
        assert upper - lower <= 1e-8 * max(lower, loss == "log"), seed


@pytest.mark.parametrize("norm", [1, 2])
def test_badly_scaled_and_nearly_tied_svms(svms, norm):
    for seed in range(20):
        svm, rng = svms.draw(seed, norm), random.Random(seed)
        value = svms.value(svm)
        svm.x = [[a + F(rng.randint(-1, 1), 10**9) for a in x] for x in svm.x]
        assert float(bounds(svms.program(svm))[0]) == pytest.approx(value, abs=1e-5), seed
        svm = svms.draw(seed, norm)
        svm.cost = [cost * 10**6 for cost in svm.cost]
        lower, upper = bounds(svms.program(svm))
        assert upper - lower <= (norm == 2) * 1e-8 * lower, seed


def test_floats_mean_their_shortest_decimals():
    arrays = np.zeros((1, 1)), np.array([0.1]), 0.0, np.array([[-1.0]]), np.array([-0.3])
    assert bounds(ConicProgram(*arrays, (Cone("nonneg", 1),))) == (F(3, 100), F(3, 100))


def test_bad_programs_are_refused(conic):
    with pytest.raises(CertificateError, match="positive semidefinite"):
        certify(conic([0, 0], P=[[1, 2], [2, 1]]))
    with pytest.raises(DataError, match="symmetric"):
        certify(conic([0, 0], P=[[1, 1], [0, 1]]))
    with pytest.raises(DataError, match="finite"):
        certify(dataclasses.replace(conic([0]), constant=math.nan))
    with pytest.raises(DataError, match="tolerance"):
        certify(conic([0]), tolerance=-1)
    with pytest.raises(LimitError, match="1e100"):
        certify(conic([10**400]))
    with pytest.raises(LimitError, match="limited to 1000"):
        certify(conic([1], ("nonneg", [[1, 0]] * 1000)))


def test_a_long_sum_under_a_square_is_not_multiplied_out():
    # By symmetry each entry is t, and (60 t − 1)² + 60 t² is least at t = 1/61.
    x = rs.variable("x", 60)
    solution = rs.minimize((rs.sum(x) - 1) ** 2 + rs.dot(x, x), low=x >= 0).solve()
    certificate = solution.certify()
    assert certificate.lower == certificate.upper == F(1, 61)
    assert len(certificate.program.P) == 61


def test_a_cost_that_is_concave_by_less_than_rounding_gets_no_certificate():
    P = np.array([[F(1), F(1)], [F(1), 1 - F(1, 10**20)]], dtype=object)
    box = np.vstack([np.eye(2, dtype=int), -np.eye(2, dtype=int)])
    program = ConicProgram(P, np.zeros(2), 0, box, np.ones(4), (Cone("nonneg", 4),))
    with pytest.raises(CertificateError, match="not positive semidefinite"):
        certify(program)
