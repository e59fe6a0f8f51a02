"""Lowering to cvxpy and to conic programs, and exact certificates."""
