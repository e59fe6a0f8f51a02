"""The routes through the solver that small dense problems never take."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rsvm_sym.errors import SolverError
from rsvm_sym.estimators import RobustSVC, samples
from rsvm_sym.estimators.hinge import interior_point, newton_system, solver

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
SETTINGS = [
    {"ball": 2},
    {"ball": np.inf},
    {"ball": 1},
    {"ball": np.inf, "l2": 1},
    {"ball": 1, "l1": 0.1, "l2": 1},
]


def sparse_classes(m, n, per_row):
    random = np.random.default_rng(0)
    places = np.repeat(np.arange(m), per_row), random.integers(n, size=m * per_row)
    X = sparse.csr_array((random.normal(size=m * per_row), places), shape=(m, n))
    return X, np.where(X @ random.normal(size=n) + random.normal(size=m) > 0, 1, -1)


@pytest.mark.parametrize("setting", SETTINGS[:3], ids=str)
def test_working_sets_reach_the_optimum_of_all_samples(setting, clouds, reference):
    X, y = clouds(0, 10_500, 2)
    radii = np.random.default_rng(0).uniform(0, 0.2, len(y))
    model = RobustSVC(**setting).fit(X, y, sample_radius=radii)
    assert model.solver_ == ("interior point" if setting["ball"] == 2 else "simplex")
    assert model.objective_ == pytest.approx(reference(X, y, 1, radii, **setting).value, rel=1e-7)


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
@pytest.mark.parametrize(("shape", "cheap"), [((150, 20), 1500), ((50, 120), 1500), ((50, 120), 9)])
def test_sparse_matrices_give_the_dense_answer(shape, cheap, setting, monkeypatch, reference):
    monkeypatch.setattr(samples, "_SMALL", 0)
    monkeypatch.setattr(newton_system, "CHEAP_FACTOR", cheap)
    X, y = sparse_classes(*shape, 3)
    X, y = sparse.vstack([X, X[:6]]), np.concatenate([y, y[:3], -y[3:6]])
    model = RobustSVC(0.02, **setting).fit(X, y)
    assert model.solver_ != "cvxpy"
    assert model.objective_ == pytest.approx(reference(X, y, 1, 0.02, **setting).value, rel=1e-6)
    dense = RobustSVC(0.02, **setting).fit(X.toarray(), y)
    np.testing.assert_allclose(model.coef_, dense.coef_, atol=5e-3)


@pytest.mark.parametrize(("m", "n"), [(60, 100_000), (4000, 20_000)])
def test_wide_sparse_data_form_no_large_matrix(m, n):
    X, y = sparse_classes(m, n, 8)
    tracemalloc.start()
    model = RobustSVC(0.01, l2=1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.solver_ == "interior point" and model.score(X, y) > 0.9
    assert peak < 30e6  # X alone, if dense, would take 48 MB and 640 MB.


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_cvxpy_closes_a_gap_that_the_fast_method_leaves(setting, monkeypatch, clouds, reference):
    monkeypatch.setattr(solver, "LARGEST_BASIS", 0)
    monkeypatch.setattr(interior_point, "MOST_STEPS", 2)
    X, y = clouds(0)
    model = RobustSVC(0.1, **setting).fit(X, y)
    assert model.solver_ == "cvxpy" and model.duality_gap_ < 1e-7 * model.objective_
    assert model.objective_ == pytest.approx(reference(X, y, 1, 0.1, **setting).value, rel=1e-7)


def test_a_gap_that_stays_open_is_never_silent(monkeypatch, clouds):
    X, y = clouds(0)
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        RobustSVC(0.1, tol=1e-18).fit(X, y)
    monkeypatch.setattr(interior_point, "MOST_STEPS", 2)
    monkeypatch.setattr(solver, "solve_with_cvxpy", lambda p: interior_point.interior_point(p, 0))
    with pytest.raises(SolverError, match="duality gap"):
        RobustSVC(0.1).fit(X, y)
