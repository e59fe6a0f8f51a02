"""The proof kernel, its lemmas, the SMT bridge and the proof search."""
