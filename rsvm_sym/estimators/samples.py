"""Training data in a canonical form: no zero weights, no duplicates, and an order of its own.

A fit then depends on the weighted set of samples alone, not on how it was written down.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rsvm_sym.errors import LimitError
from rsvm_sym.estimators.hinge.problem import Matrix, Vector

LARGEST_VALUE = 1e100  # Sums of squares must stay finite.
_SMALL = 1_000_000  # A sparse matrix with no more cells than this is quicker dense.


@dataclass(frozen=True)
class Samples:
    """Distinct samples. Row `source[k]` of the input went into row `target[k]` here.

    `X` is the input minus `origin`, and `scale` is the typical size of each of its columns.
    """

    X: Matrix
    y: Vector
    weight: Vector
    radius: Vector | None
    origin: Vector
    scale: Vector
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    given_weight: Vector

    def copied_back(self, values: Vector) -> Vector:
        """For each input row, the value of its sample; 0 for a row with no weight."""
        result = np.zeros(len(self.given_weight))
        result[self.source] = values[self.target]
        return result

    def shared_back(self, totals: Vector) -> Vector:
        """Divide each sample's total among its input rows, in proportion to their weights."""
        return self.copied_back(totals / self.weight) * self.given_weight


def distinct_samples(X: Matrix, y: Vector, weight: Vector, radius: Vector | None = None) -> Samples:
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        cells = X.shape[0] * X.shape[1]
        if cells <= max(_SMALL, 4 * X.nnz):
            X = X.toarray()
    source = np.flatnonzero(weight)
    if len(source) < len(weight):
        X = X[source]
    X, order, first = _sorted_rows(X, y[source], None if radius is None else radius[source])
    source = source[order]
    target = np.cumsum(first) - 1
    if not first.all():
        X = X[np.flatnonzero(first)]
    origin, scale = _move_to_origin(X)
    return Samples(
        X=X,
        y=y[source[first]],
        weight=np.bincount(target, weight[source]).astype(float, copy=False),
        radius=None if radius is None else radius[source[first]],
        origin=origin,
        scale=scale,
        source=source,
        target=target,
        given_weight=weight,
    )


def _sorted_rows(
    X: Matrix, y: Vector, radius: Vector | None
) -> tuple[Matrix, NDArray[np.intp], NDArray[np.bool_]]:
    """A sorted copy of X, the order, and which rows differ from the one before.

    The key is a projection on a fixed direction, which brings equal rows together in one sort.
    """
    if sparse.issparse(X):
        X = X.copy()
        X.sum_duplicates()
        size = abs(X).max(axis=0).toarray().ravel()
    else:
        X = np.ascontiguousarray(X)
        size = np.maximum(X.max(axis=0), -X.min(axis=0))
    if size.max() > LARGEST_VALUE:
        raise LimitError(
            f"X holds a value of size {size.max():.3g}, and the limit is {LARGEST_VALUE:g}. "
            "Scale the features first."
        )
    direction = np.random.default_rng(0).uniform(1, 2, len(size)) / np.maximum(size, 1e-300)
    # BLAS may round equal rows differently, according to their position; einsum does not.
    key = X @ direction if sparse.issparse(X) else np.einsum("ij,j->i", X, direction)
    key += y * np.pi
    if radius is not None:
        key += radius / max(radius.max(), 1e-300) * np.e
    order = np.argsort(key)
    X, key = X[order] if sparse.issparse(X) else X.take(order, axis=0), key[order]
    first = np.ones(len(key), dtype=bool)
    tied = np.flatnonzero(key[1:] == key[:-1])
    if len(tied):
        differ = np.ravel((X[tied] != X[tied + 1]).sum(axis=1)) > 0
        for column in (y,) if radius is None else (y, radius):
            differ |= column[order[tied]] != column[order[tied + 1]]
        first[tied + 1] = differ
    return X, order, first


def _move_to_origin(X: Matrix) -> tuple[Vector, Vector]:
    """Subtract a median from each dense column, in place; return it and the root mean square.

    The intercept absorbs the shift. A median, unlike a mean, leaves indicator columns sparse.
    """
    m, n = X.shape
    if sparse.issparse(X):
        origin, squares = np.zeros(n), X.power(2).sum(axis=0)
    else:
        some = X[:: 1 + m // 256]
        origin = np.partition(some, len(some) // 2, axis=0)[len(some) // 2]
        X -= origin
        squares = np.einsum("ij,ij->j", X, X)
    return origin, np.where(squares > 0, np.sqrt(squares / m), 1.0)
