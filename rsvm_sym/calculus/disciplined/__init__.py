"""The disciplined form of an expression, from which convexity is read and solvers are fed."""
