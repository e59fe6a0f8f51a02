"""Gradients, subgradients, curvature and the normal form."""
