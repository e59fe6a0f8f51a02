"""Sixty true results from the literature, on which the tactics of the prover were developed.

The share of them that is proved therefore says little about new claims: see `held_out` for that.
"""

from benchmarks.seen_results import closed_forms, duals, inequalities, methods, optima

GROUPS = {
    "duals and equivalent problems": duals.claims,
    "closed forms": closed_forms.claims,
    "inequalities": inequalities.claims,
    "properties of optima": optima.claims,
    "methods, gradients and matrices": methods.claims,
}
