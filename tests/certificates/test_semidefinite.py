"""Certificates with the semidefinite cone, of problems whose values numpy gives."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.cli import main
from rsvm_sym.solve.exact.certificate import load
from rsvm_sym.solve.exact.search import NoOptimumError

(n,) = rs.dims("n")
C, X = rs.data("C", n, n, symmetric=True), rs.variable("X", n, n, psd=True)
B, t, w = rs.variable("B", n, n), rs.variable("t"), rs.variable("w", n)
MATRIX = np.array([[4, 1, -2], [1, 3, 1], [-2, 1, 5]])
LEAST, _, LARGEST = np.linalg.eigvalsh(MATRIX)
CLIPPED = ((np.linalg.eigvalsh(MATRIX) - 3).clip(0) ** 2).sum()
spectraplex = rs.minimize(rs.inner(C, X), nu=rs.eq(rs.trace(X), 1))

PROBLEMS = {
    "spectraplex": (spectraplex, LEAST),
    "its dual": (spectraplex.dual(), LEAST),
    "bound": (rs.minimize(t, Z=C << t * rs.eye(n)), LARGEST),
    "spread": (rs.minimize(rs.norm(C - t * rs.eye(n), "spectral")), (LARGEST - LEAST) / 2),
    "eigenvalue": (rs.maximize(rs.lambda_min(C + t * rs.eye(n)) - t**2), LEAST + 1 / 4),
    "nuclear": (rs.maximize(rs.inner(C, B), mu=rs.norm(B, "nuc") <= 1), LARGEST),
    "likelihood": (rs.minimize(rs.inner(C, X) - rs.logdet(X)), 3 + np.linalg.slogdet(MATRIX)[1]),
    "projection": (rs.minimize(rs.norm(X + C - 3 * rs.eye(n), "fro") ** 2), CLIPPED),
    "sphere": (rs.maximize(rs.dot(w, C @ w), nu=rs.eq(rs.dot(w, w), 1)).dual(), LARGEST),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "certificate.json"


@pytest.mark.parametrize("name", PROBLEMS)
def test_tight_bounds_are_saved_loaded_and_verified(name, path):
    problem, value = PROBLEMS[name]
    certificate = problem.solve(C=MATRIX).certify()
    assert value - 1e-6 < certificate.lower <= value + 1e-13
    assert value - 1e-13 <= certificate.upper < value + 1e-6
    certificate.save(path)
    assert load(path) == certificate and main(["verify", str(path)]) == 0
    assert json.loads(path.read_text())["format"] == 2


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (rs.minimize(rs.trace(X), nu=rs.inner(C, X) <= -1), "infeasible"),
        (rs.maximize(rs.inner(C, X), nu=X[0, 0] <= 1), "unbounded"),
    ],
)
def test_a_ray_is_verified(problem, status, path):
    with pytest.raises(NoOptimumError) as raised:
        problem.solve(C=MATRIX).certify()
    raised.value.certificate.save(path)
    assert json.loads(path.read_text())["status"] == status and main(["verify", str(path)]) == 0


def semidefinite_cone(document):
    return next(cone for cone in document["program"]["cones"] if cone["kind"] == "psd")


def moved_off_the_diagonal(document):
    """X₂₁ moves so that the cost falls and the trace stays. Only the cone can refuse it."""
    document["primal"][1] = str(F(document["primal"][1]) - F(1, 1000))
    document["upper"] = str(F(document["upper"]) - F(2 * int(MATRIX[1, 0]), 1000))


def priced_too_high(document):
    """ν and Z move together, so that the bound rises and the Lagrangian stays stationary."""
    for row in (0, 1, 3, 6):
        document["dual"][row] = str(F(document["dual"][row]) - F(1, 1000))
    document["lower"] = str(F(document["lower"]) + F(1, 1000))


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (moved_off_the_diagonal, 1, "primal point is not feasible in cone 1 (psd"),
        (priced_too_high, 1, "dual point is not feasible in cone 1 (psd"),
        (lambda document: document.update(format=1), 2, "cones are of format 2"),
        (lambda document: document.update(format=3), 2, "a newer rsvm-sym"),
        (lambda document: semidefinite_cone(document).update(size=5), 2, "no triangle"),
    ],
)
def test_a_tampered_certificate_is_refused(change, status, message, path, capsys):
    spectraplex.solve(C=MATRIX).certify().save(path)
    change(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    assert main(["verify", str(path)]) == status
    assert message in "".join(capsys.readouterr())


def test_a_problem_of_matrices_without_the_cone_keeps_format_one(path):
    rs.minimize(rs.norm(B - C, "fro") ** 2 + rs.trace(B)).solve(C=MATRIX).certify().save(path)
    assert json.loads(path.read_text())["format"] == 1 and main(["verify", str(path)]) == 0
