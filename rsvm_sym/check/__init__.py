"""Random instances, numerical tests and the grading of a claim."""
