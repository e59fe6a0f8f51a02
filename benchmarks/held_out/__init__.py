"""Sixty true results from the literature, set aside to measure what is proved with no hints.

They were chosen before the prover saw them. Whoever works on the prover should not read them or
list their verdicts, and none is to be dropped or reworded because of its verdict.
"""

from benchmarks.held_out import closed_forms, duals, inequalities, methods, optima

GROUPS = {
    "duals and equivalent problems": duals.claims,
    "closed forms": closed_forms.claims,
    "inequalities": inequalities.claims,
    "properties of optima": optima.claims,
    "methods, gradients and matrices": methods.claims,
}
