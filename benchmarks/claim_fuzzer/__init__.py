"""A fuzzer of whole claims, judged by a literal reference that shares no code with the toolkit.

| file | holds |
|---|---|
| `trees.py`, `symbols.py` | the trees that stand for claims, and the names in them |
| `grammar.py` | the productions of random terms, conditions and sets |
| `laws.py`, `problem_laws.py`, `matrix_laws.py` | claims that are true for all terms in them |
| `slips.py`, `generation.py` | small errors in a claim; claim number k of a seed |
| `script.py` | a tree as a Python script, which is run to build the claim |
| `reference/` | what a tree means, and the search for a counterexample |
| `judgement.py`, `workers.py`, `summary.py` | one claim's outcome; processes; the table |

To add a node, write a production for it in `grammar.py` and a law about it in `laws.py`, and give
its meaning in `reference/expressions.py`. If it can be applied to a problem's variable, give its
cvxpy form in `reference/models.py`. `script.py` writes `name(…)` as `rs.name(…)`, so it needs an
entry only for another notation.
"""
