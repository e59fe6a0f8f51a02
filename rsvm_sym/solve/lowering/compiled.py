"""What cvxpy compiles a model with parameters to: a conic program that is affine in them."""

from contextlib import suppress
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np
from scipy import sparse


class _AffineMatrix(NamedTuple):
    """A sparse matrix with a fixed pattern, whose entries are `tensor` times a vector."""

    tensor: Any
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    def at(self, vector: np.ndarray) -> Any:
        return sparse.csc_array((self.tensor @ vector, self.indices, self.indptr), self.shape)


def _affine_matrix(tensor: Any, shape: tuple[int, int]) -> _AffineMatrix:
    """The tensor has a row for each entry of the matrix, column by column. Later rows are left."""
    entries, size = sparse.coo_array(tensor), shape[0] * shape[1]
    kept = entries.row < size
    places, rows = np.unique(entries.row[kept], return_inverse=True)
    small = (entries.data[kept], (rows, entries.col[kept])), (len(places), entries.shape[1])
    starts = np.searchsorted(places, np.arange(shape[1] + 1, dtype=np.int64) * shape[0])
    return _AffineMatrix(sparse.csr_array(*small), places % max(shape[0], 1), starts, shape)


class CompiledProblem:
    """`get_problem_data` for Clarabel, without the 2 ms that cvxpy spends on each call.

    It reads the tensors of cvxpy's `ParamConeProg`, which map the parameters and a final 1 to the
    program. If that does not give cvxpy's own first program, every call goes to cvxpy.
    """

    def __init__(self, problem: Any) -> None:
        self._problem, self._is_read = problem, False
        self._data, self._chain, self._inverse = self.problem_data()
        with suppress(AttributeError, LookupError, ValueError):
            self._read(self._data[cp.settings.PARAM_PROB])
            ours, theirs = self._filled()[0], self._data
            keys = (key for key in "AbcP" if key in theirs)
            self._is_read = all(_agree(ours[key], theirs[key]) for key in keys)

    @property
    def has_one_pattern(self) -> bool:
        """Whether P and A keep their pattern. The scaling of a semidefinite cone drops zeros."""
        return self._is_read and not self._data["dims"].psd

    def _read(self, source: Any) -> None:
        height, width = self._data["A"].shape
        self._columns = [(p, source.param_id_to_col[p.id]) for p in self._problem.parameters()]
        self._length = source.total_param_size + 1
        self._A = _affine_matrix(-source.A, (height, width))
        entries = sparse.coo_array(source.A)
        last = entries.row >= height * width
        places = entries.row[last] - height * width, entries.col[last]
        self._b = sparse.csr_array((entries.data[last], places), (height, self._length))
        self._cost = sparse.csr_array(source.q)
        self._P = _affine_matrix(source.P, (width, width)) if "P" in self._data else None

    def _filled(self) -> tuple[dict[str, Any], float]:
        vector = np.zeros(self._length)
        vector[-1] = 1
        for parameter, start in self._columns:
            vector[start : start + parameter.size] = parameter.value
        cost = self._cost @ vector
        data = {"A": self._A.at(vector), "b": self._b @ vector, "c": cost[:-1]}
        return self._data | data | ({"P": self._P.at(vector)} if self._P else {}), cost[-1]

    def problem_data(self) -> tuple[dict[str, Any], Any, Any]:
        if not self._is_read:
            return self._problem.get_problem_data(cp.CLARABEL, solver_opts={})
        data, self._inverse[-1].inverse_data[cp.settings.OFFSET] = self._filled()
        return data, self._chain, self._inverse


def _agree(ours: Any, theirs: Any) -> bool:
    gap, size = (np.abs(a.data if sparse.issparse(a) else a) for a in (ours - theirs, theirs))
    return bool(gap.max(initial=0) <= 1e-12 * size.max(initial=0))
