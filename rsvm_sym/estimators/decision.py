"""The decision function of a stated model, as a formula in a new row."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rsvm_sym.calculus.gradient import grad
from rsvm_sym.errors import Error, ModelError
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.matrices import ones
from rsvm_sym.language.node import Node
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol, fresh_index, symbol
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance

# The space keeps these names apart from any that a user can declare.
_COUNT = Dim.make((), ("new rows",))
_PLACE = Index.make((), ("new row", _COUNT))
# A kernel compares each new row with each training row, so new rows are scored in batches.
_BATCH = 128


class DecisionFunction(NamedTuple):
    """`formula` is the score of the vector `row`. An affine one has a `slope` and an `offset`."""

    row: Symbol
    formula: Expression
    slope: Expression | None
    offset: Expression | None

    def scores(self, fitted: Instance, X: np.ndarray) -> np.ndarray:
        rows = symbol("new rows", (_COUNT, *self.row.shape), "data")
        each, found = self.formula.subs({self.row: rows[_PLACE]}), []
        for start in range(0, len(X), _BATCH):
            batch = X[start : start + _BATCH]
            instance = Instance(fitted.sizes | {_COUNT: len(batch)}, fitted.values | {rows: batch})
            found.append(np.broadcast_to(evaluate(each, instance), len(batch)))
        return np.concatenate(found)


@lru_cache(maxsize=64)
def decision_of(decision: Expression, rows: Symbol) -> DecisionFunction:
    """Row i of `rows` is the new row if i is the free index. Summed rows are the training rows."""
    count, width = rows.shape
    if decision.shape == (count,) and not decision.free_indices:
        decision = decision[fresh_index(count, decision)]
    if decision.shape or [index.size for index in decision.free_indices] != [count]:
        raise ModelError(
            f"the decision {decision} is not one number for each row of {rows}. Write the score of "
            f"one row, as in rs.dot(w, {rows.name}[i]) + b."
        )
    row, own = symbol("new row", (width,), "data"), rows[decision.free_indices[0]]

    def at_the_new_row(node: Node) -> Node:
        if node == own:
            return row
        return node.map(at_the_new_row) if set(own.free_indices) & set(node.free_indices) else node

    formula = at_the_new_row(decision)
    assert isinstance(formula, Expression)
    if formula.free_indices:
        raise ModelError(
            f"the decision {decision} needs more of a sample than its row {own}, and a new sample "
            "has nothing else. Use only that row, the variables, and sums over the training set."
        )
    with suppress(Error):
        if row not in (slope := grad(formula, row)).symbols:
            return DecisionFunction(row, formula, slope, formula.subs({row: 0 * ones(width)}))
    return DecisionFunction(row, formula, None, None)
