"""A classifier made of any stated problem."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse

from rsvm_sym.api.problem import Problem, member, program_of
from rsvm_sym.errors import ModelError, SolverError
from rsvm_sym.estimators.classifier import BinaryClassifier
from rsvm_sym.estimators.decision import DecisionFunction, decision_of
from rsvm_sym.estimators.hinge.problem import Matrix, Vector
from rsvm_sym.language.expression import Expression, as_expression
from rsvm_sym.language.node import distinct
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.binding import bind
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.solve.repeated import solve_repeatedly

_DATA = "data__"


class ProblemClassifier(BinaryClassifier):
    """A binary classifier that solves a stated problem on its training set.

    Parameters
    ----------
    problem : Problem
        A problem that is shown to be convex. It may be robust, or a dual.
    rows : symbol or str
        The problem's matrix of data that gets the training samples, one in each row.
    labels : symbol or str
        Its vector of data that gets their labels, as −1 and 1, or as 0 and 1 if it is declared with
        those values. The second of the sorted classes is 1.
    decision : expression
        The score of one row, such as `rs.dot(w, x[i]) + b`, which is positive for the second class.
        It may use variables, multipliers and data. Sums over the rows, as a kernel has them, run
        over the training set.
    data : dict, default=None
        The value of each other symbol of data, by name. Each is a parameter, such as `data__C`. A
        function is called with the training rows and labels, and with any data that its further
        parameters name.

    Attributes
    ----------
    solution_ : dict
        The value of each variable and multiplier, by name.
    objective_ : float
        The optimal value.
    coef_, intercept_ : ndarray of shape (1, n_features) and (1,)
        The hyperplane. Only a decision that is affine in the row has one.
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    """

    def __init__(
        self,
        problem: Problem,
        rows: Symbol | str,
        labels: Symbol | str,
        decision: Expression,
        data: Mapping[Any, Any] | None = None,
    ) -> None:
        self.problem = problem
        self.rows = rows
        self.labels = labels
        self.decision = decision
        self.data = data

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "objective_")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, and with `deep` also `data__NAME` for each of the data."""
        nested = self._named_data() if deep and isinstance(self.data, Mapping) else {}
        return super().get_params(deep) | {_DATA + name: value for name, value in nested.items()}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `data__NAME` sets one of the data, and leaves the caller's dict alone."""
        nested = {k.removeprefix(_DATA): params.pop(k) for k in [*params] if k.startswith(_DATA)}
        super().set_params(**params)
        known = self._named_data() if nested else {}
        if any(name not in known or known[name] is not value for name, value in nested.items()):
            self.data = known | nested
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Solve the problem for these samples."""
        X, signs, _ = self._training_data(X, y, None)
        X = X.toarray() if sparse.issparse(X) else X
        program = program_of(self.problem)
        score = as_expression(self.decision)
        known = distinct((*program.data, *(s for s in score.symbols if s.role == "data")))
        if isinstance(self.rows, Symbol) and self.rows.name not in {s.name for s in known}:
            raise ModelError(
                f"the decision does not use the rows, {self.rows}. A new sample has no entry in a "
                f"Gram matrix, so write the kernel, as in rs.dot({self.rows}[j], {self.rows}[i])."
            )
        rows, labels = (member(key, known, "the data") for key in (self.rows, self.labels))
        if not isinstance(rows, Symbol) or len(rows.shape) != 2 or labels.shape != rows.shape[:1]:
            raise ModelError(
                f"rows={rows} must be a matrix, and labels={labels} a vector with an entry for "
                "each of its rows, as in rs.data('x', m, n) and rs.data('y', m, values=(-1, 1))."
            )
        decision = decision_of(score, rows)
        targets = (signs + 1) / 2 if set(labels.declaration.values or ()) == {0, 1} else signs
        training = {rows.name: X, labels.name: targets}
        given = self._values(training, {s.name for s in known}) | training
        instance = bind((*program.parts, score), given)
        outcome = solve_repeatedly(program, instance, frozenset((rows, labels)))
        if outcome.status != "optimal":
            raise SolverError(
                f"the problem is {outcome.status} on these samples, so it gives no classifier. "
                "Change its data, or give it slack variables or a regulariser."
            )
        self._adopt(decision, instance.extended(outcome.values))
        self.solution_ = {s.name: v if v.ndim else float(v) for s, v in outcome.values.items()}
        self.objective_ = outcome.value
        self._warn_of_one_label(
            self._scores(X), "Weigh the smaller class more, or regularise less."
        )
        return self

    def _named_data(self) -> dict[str, Any]:
        if not isinstance(self.data, Mapping | None):
            raise ModelError(f"data must be a dict from names to values, not {self.data!r}.")
        return {getattr(key, "name", key): value for key, value in (self.data or {}).items()}

    def _values(self, training: Mapping[str, np.ndarray], stated: set[str]) -> dict[str, Any]:
        """The other data, with each function called. What only a function uses is left out."""
        named = self._named_data()
        if twice := sorted(named.keys() & training.keys()):
            raise ModelError(f"{twice[0]} comes from the training set. Leave it out of data.")
        values = {name: value for name, value in named.items() if not callable(value)}
        passed: set[str] = set()
        for name, function in ((name, f) for name, f in named.items() if callable(f)):
            signature = inspect.signature(function)
            further = set([*signature.parameters][len(training) :])
            further -= function.keywords.keys() if isinstance(function, partial) else set()
            options = {key: values[key] for key in further if key in values}
            try:
                signature.bind(*training.values(), **options)
            except TypeError as error:
                raise ModelError(
                    f"the function for {name} cannot be called: {error}. It gets the rows and the "
                    "labels, and each further parameter needs a value in data."
                ) from None
            # A function may centre or scale what it gets in place.
            copies = (array.copy() for array in training.values())
            values[name], passed = function(*copies, **options), passed | {*options}
        return {name: value for name, value in values.items() if name not in passed - stated}

    def _adopt(self, decision: DecisionFunction, solved: Instance) -> None:
        """Keep what predictions need, which is no training row if the decision is affine."""
        if strangers := set(decision.formula.symbols) - {decision.row, *solved.values}:
            raise ModelError(
                f"the decision uses {min(s.name for s in strangers)}, which the problem does not "
                "solve for. Use its variables, its multipliers and data."
            )
        if decision.slope is None or decision.offset is None:
            needed = {
                s: a.copy() for s, a in solved.values.items() if s in decision.formula.symbols
            }
            self.decision_ = partial(decision.scores, Instance(solved.sizes, needed))
        else:
            slope = evaluate(decision.slope, solved)
            self.coef_ = np.broadcast_to(slope, (1, self.n_features_in_)).copy()
            self.intercept_ = np.array([float(evaluate(decision.offset, solved))])

    def _scores(self, X: Matrix) -> Vector:
        if hasattr(self, "coef_"):
            return super()._scores(X)
        return self.decision_(X.toarray() if sparse.issparse(X) else X)
