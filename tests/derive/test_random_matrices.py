"""A seeded share of the random problems of benchmarks/random_matrices.py."""

from benchmarks.random_matrices import FAULTS, check


def test_values_and_kkt_systems_agree_with_cvxpy():
    outcomes = [check(seed) for seed in range(12)]
    assert [seed for seed, found in enumerate(outcomes) if set(FAULTS) & {*found.values()}] == []
    assert sum([*found.values()] == ["agrees"] * 7 for found in outcomes) >= 9
