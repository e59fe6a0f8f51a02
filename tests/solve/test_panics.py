"""A panic in Clarabel's Rust code is a failure of the solver, wherever Clarabel is called."""

import clarabel
import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

import rsvm_sym as rs
from rsvm_sym.errors import SolverError
from rsvm_sym.estimators.hinge.reference import solve_quietly
from rsvm_sym.experiments.studies.elastic_net import rounded_box_path
from rsvm_sym.solve.panics import panics_as_errors

SOLVER = clarabel.DefaultSolver
t = rs.variable("t")


def panic(*arguments):
    """A real panic, from a matrix with a row number that is out of range."""
    A, settings = sparse.csc_matrix([[1.0]]), clarabel.DefaultSettings()
    A.indices[0], A.has_canonical_format, settings.verbose = 5, True, False
    cones = [clarabel.NonnegativeConeT(1)]
    SOLVER(sparse.csc_matrix((1, 1)), [1.0], A, [1.0], cones, settings).solve()


@pytest.mark.parametrize("solver", [None, "CLARABEL"])
def test_solving_fails_with_a_solver_error(monkeypatch, solver):
    monkeypatch.setattr(clarabel, "DefaultSolver", panic)
    with pytest.raises(SolverError, match=r"internal error.*Scale the data"):
        rs.minimize(t, low=t**2 <= 1).using(solver).solve()


@pytest.mark.parametrize("solver", [None, "CLARABEL"])
@pytest.mark.parametrize(("sign", "value"), [(1, 3), (-1, -np.inf)])
def test_the_next_settings_are_tried(monkeypatch, solver, sign, value):
    turns = iter([panic, SOLVER] * 2)
    monkeypatch.setattr(clarabel, "DefaultSolver", lambda *given: next(turns)(*given))
    assert rs.minimize(sign * t, low=t >= 3).using(solver).solve().value == pytest.approx(value)


def test_the_estimators_and_the_studies_see_a_failure(monkeypatch):
    monkeypatch.setattr(clarabel, "DefaultSolver", panic)
    x = cp.Variable()
    assert solve_quietly(x, [x >= 1]) == cp.SOLVER_ERROR
    with pytest.raises(SolverError, match="internal error"):
        next(rounded_box_path(np.eye(2), np.array([0, 1]), [(0.1, 0.1)]))


def test_an_interrupt_is_no_failure_of_the_solver():
    with pytest.raises(KeyboardInterrupt), panics_as_errors():
        raise KeyboardInterrupt
