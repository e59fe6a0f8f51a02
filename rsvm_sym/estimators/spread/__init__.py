"""The solvers behind `VarianceMarginSVC`. Nothing here is public."""
