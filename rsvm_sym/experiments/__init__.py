"""Tables in, cross-validation, and the studies."""
