"""A seeded share of the random problems of benchmarks/random_duals.py."""

import runpy
from collections import Counter
from pathlib import Path

check = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "random_duals.py"))["check"]


def test_duals_and_kkt_systems_of_random_problems_agree_with_cvxpy():
    outcomes = {seed: check(seed) for seed in (*range(70), 665, 875)}
    assert [seed for seed, outcome in outcomes.items() if "WRONG" in outcome] == []
    assert Counter(outcomes.values())["agrees", "agrees"] >= 50
