"""z3, in a process of its own.

A search that z3 breaks off can corrupt its memory, and some of its algebra ignores every limit.
Neither may take a notebook or a run down with it, so both only make the answer unknown.
"""
