"""Typed expressions on sympy, conditions, uncertainty sets and problems."""
