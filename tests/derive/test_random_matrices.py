"""A seeded share of the random problems of benchmarks/random_matrices.py."""

import pytest

from benchmarks.random_matrices import check


@pytest.mark.parametrize("seed", range(12))
def test_values_and_kkt_systems_agree_with_cvxpy(seed):
    assert set(check(seed).values()) == {"agrees"}
