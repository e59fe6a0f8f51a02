"""The solver behind `RobustSVC`. Nothing here is public."""
