"""State an optimisation problem once, for every size; derive, solve, prove or refute."""
