"""What each of cvxpy's atoms means. A class that `RULES` does not name is refused."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

import numpy as np

from rsvm_sym.atoms.eigenvalues import lambda_max
from rsvm_sym.atoms.entropy import entropy
from rsvm_sym.atoms.exp import exp
from rsvm_sym.atoms.geometric_mean import geometric_mean
from rsvm_sym.atoms.huber import huber
from rsvm_sym.atoms.log import log
from rsvm_sym.atoms.logdet import logdet
from rsvm_sym.atoms.logsumexp import logsumexp
from rsvm_sym.atoms.norm import norm
from rsvm_sym.atoms.relative_entropy import relative_entropy
from rsvm_sym.atoms.softplus import softplus
from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.interop.cvxpy_arrays import (
    filled,
    joined,
    picked,
    reduced,
    reshaped,
    shifted,
    spread,
    symmetrised,
)
from rsvm_sym.interop.cvxpy_leaves import AS_A_FACTOR, MAX_FACTORED, Constants
from rsvm_sym.language.arithmetic import Times, add, as_ratio, divide, multiply, power
from rsvm_sym.language.conditions import Condition, eq
from rsvm_sym.language.expression import ZERO, Expression, constant
from rsvm_sym.language.indexing import fresh_indices, stack
from rsvm_sym.language.linear import dot, sum_over
from rsvm_sym.language.matrices import diag, inner_product, inv, trace
from rsvm_sym.language.piecewise import choose, largest, maximum, minimum, pos
from rsvm_sym.language.signs import is_nonneg
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.symmetry import definiteness, is_symmetric_matrix, loewner


def class_name(thing: Any) -> str:
    """A user's class is told from cvxpy's by its module, since it may mean anything."""
    kind = type(thing)
    is_stock = kind.__module__.startswith("cvxpy.")
    return kind.__name__ if is_stock else f"{kind.__module__}.{kind.__name__}"


def refusal(atom: Any, form: str = "") -> ModelError:
    return ModelError(
        f"the language has no form for cvxpy's {class_name(atom)}{form}. Restate that part of the "
        "model with other atoms, and new variables if need be; docs/cvxpy.md lists the atoms."
    )


class AtomReader:
    """Translates the expressions of one model.

    `domain` gathers the conditions that cvxpy's atoms impose and our formulas do not.
    """

    def __init__(self, leaves: dict[int, Expression], constants: Constants) -> None:
        self.leaves, self.constants = leaves, constants
        self.domain: list[Condition] = []
        # Each entry holds on to its key's object, so that no id is used twice.
        self._known: dict[int, tuple[Any, Expression]] = {}

    def __call__(self, part: Any) -> Expression:
        """The expression, which may be a scalar if all its entries are equal."""
        if id(part) not in self._known:
            self._known[id(part)] = part, self._translated(part)
        return self._known[id(part)][1]

    def _translated(self, part: Any) -> Expression:
        kind = class_name(part)
        if part.size == 0:
            raise refusal(part, " with no entries")
        if kind == "Constant":
            return self.constants(part.value, getattr(part, "_name", None))
        if getattr(part, "id", None) in self.leaves:
            return self.leaves[part.id]
        if kind not in RULES:
            raise refusal(part)
        result = RULES[kind](self, part)
        if result.shape not in ((), part.shape):
            raise refusal(part, " with arguments of these shapes")
        return result

    def array(self, part: Any) -> Expression:
        return filled(self(part), part.shape)

    def operands(self, part: Any) -> list[Expression]:
        """The arguments, broadcast against each other."""
        return [spread(self(argument), part.shape) for argument in part.args]

    def require(self, condition: Condition) -> None:
        if any(symbol.role == "variable" for symbol in condition.symbols):
            self.domain.append(condition)

    def require_nonneg(self, expr: Expression) -> None:
        if not is_nonneg(expr):
            self.require(expr >= 0)

    def keep_domain(self, part: Any) -> None:
        """cvxpy's log(x)[0] needs all of x to be positive, and log(x[0]) does not."""
        if part.is_affine() or not hasattr(part, "_domain"):
            return
        for bound in part._domain():
            if class_name(bound) == "PSD":
                self.require(loewner(">>", symmetrised(self.array(bound.expr)), 0))
            elif class_name(bound) == "Inequality" and not bound.expr.is_nonpos():
                self.require_nonneg(self(bound.args[1]))
        for argument in part.args:
            self.keep_domain(argument)


Rule = Callable[[AtomReader, Any], Expression]


def _entrywise(function: Callable[..., Expression]) -> Rule:
    return lambda read, atom: function(*read.operands(atom))


def _of_a_matrix(function: Callable[[Expression], Expression]) -> Rule:
    return lambda read, atom: function(_matrix(read, atom))


def _matrix(read: AtomReader, atom: Any, position: int = 0) -> Expression:
    if atom.args[position].ndim != 2:
        raise refusal(atom, " of anything but one matrix")
    return read.array(atom.args[position])


def _reduction(function: Callable[[Expression], Expression]) -> Rule:
    return lambda read, atom: _along_axis(read, atom, function)


def _along_axis(read: AtomReader, atom: Any, function: Callable[..., Expression]) -> Expression:
    """For a function to which the order of the entries does not matter."""
    operand = atom.args[0]
    while atom.axis is None and class_name(operand) == "reshape":
        operand = operand.args[0]
    return reduced(function, read.array(operand), atom.axis, atom.keepdims)


def _over_entries(function: Callable[[Expression], Expression]) -> Rule:
    return _reduction(lambda array: function(array) if array.shape else array)


def _total(array: Expression) -> Expression:
    if isinstance(array, Times) and len(array.args) == 2 and all(a.shape for a in array.args):
        return inner_product(*array.args)
    return sum_over(array)


def _norm(array: Expression, order: Any) -> Expression:
    """The norm of all the entries, as one vector."""
    if len(array.shape) < 2:
        return norm(array, order) if array.shape else abs(array)
    if order in (1, inf):
        return sum_over(abs(array)) if order == 1 else maximum(abs(array))
    if order == 2 and len(array.shape) == 2:
        return norm(array, "fro")
    (row,) = fresh_indices(array.shape[:1], array)
    return norm(stack(_norm(array[row], order), row), order)


def _ratio(number: Any) -> Fraction:
    """1/3 for 0.3333333333333333, and otherwise the shortest decimal, as everywhere."""
    ratio = as_ratio(number if isinstance(number, Fraction) else float(number))
    return ratio if ratio.denominator <= 1024 else Fraction(str(number))


def _pnorm(read: AtomReader, atom: Any) -> Expression:
    if atom.p < 1:
        raise refusal(atom, " with p < 1")
    return _along_axis(read, atom, partial(_norm, order=_ratio(atom.p)))


def _quad_over_lin(read: AtomReader, atom: Any) -> Expression:
    below = reshaped(read(atom.args[1]), ())
    read.require_nonneg(below)
    return _along_axis(read, atom, lambda a: (_norm(a, 2) if a.shape else a) ** 2 / below)


def _power(read: AtomReader, atom: Any) -> Expression:
    if atom.p_used is None:
        raise refusal(atom, " with a parameter as its exponent")
    base, p = read(atom.args[0]), _ratio(atom.p_used)
    # Our other powers have that domain already.
    if p.denominator == 1 and (p < 0 or p.numerator.bit_count() > 1):
        read.require_nonneg(base)
    return power(base, p)


def _geo_mean(read: AtomReader, atom: Any) -> Expression:
    if atom.shape != () or atom.args[0].size > 64:
        raise refusal(atom, " along an axis, or of more than 64 entries")
    array = read.array(atom.args[0])
    places = (place[::-1] for place in np.ndindex(atom.args[0].shape[::-1]))
    is_kept = getattr(atom, "_keep", [True] * len(atom.w))
    entries = [array[place] for place, kept in zip(places, is_kept, strict=True) if kept]

    def mean(terms: Sequence[tuple[Expression, Fraction]]) -> Expression:
        if len(terms) == 1:
            return terms[0][0]
        left, right = terms[: len(terms) // 2], terms[len(terms) // 2 :]
        share = sum(w for _, w in left) / sum(w for _, w in terms)
        return geometric_mean(mean(left), mean(right), constant(share))

    terms = [(entry, _ratio(w)) for entry, w in zip(entries, atom.w, strict=True) if w]
    if len(terms) == 1:
        read.require_nonneg(terms[0][0])
    return mean(terms)


def _relative_entropy(x: Expression, y: Expression) -> Expression:
    indices = fresh_indices(x.shape or y.shape, x, y)
    return stack(relative_entropy(*(e[indices] if e.shape else e for e in (x, y))), *indices)


def _maximum(*operands: Expression) -> Expression:
    return pos(operands[0]) if operands[1:] == (ZERO,) else largest(*operands)


def _product(read: AtomReader, atom: Any) -> Expression:
    if any(argument.ndim > 2 for argument in atom.args):
        raise refusal(atom, " of batches of matrices")
    left, right = map(read.array, atom.args)
    return dot(left, right) if left.shape and right.shape else multiply(left, right)


def _quadratic(x: Expression, matrix: Expression) -> Expression:
    """xᵀMx, summed over the columns of x."""
    if len(x.shape) == 2 and x.shape[1] != 1:
        (k,) = fresh_indices(x.shape[1:], x, matrix)
        return sum_over(_quadratic(x[:, k], matrix), k)
    column = filled(reshaped(x, matrix.shape[:1]), matrix.shape[:1])
    return dot(column, dot(matrix, column))


def _quad_form(read: AtomReader, atom: Any) -> Expression:
    x, weights = read.array(atom.args[0]), atom.args[1]
    if weights.parameters() or weights.variables():
        return _quadratic(x, read.array(weights))
    value, size = weights.value, weights.shape[0]
    if (value != 0).sum() == np.count_nonzero(value.diagonal()):
        squares = power(filled(reshaped(x, (size,)), (size,)), 2)
        return _total(multiply(read.constants(value.diagonal()), squares))
    if size > MAX_FACTORED:
        raise LimitError(
            f"a constant in quad_form may have {MAX_FACTORED} rows, not {size}. {AS_A_FACTOR}"
        )
    sign = 1 if weights.is_psd() else -1 if weights.is_nsd() else 0
    if not sign:
        return _quadratic(x, read.array(weights))
    return multiply(sign, _quadratic(x, read.constants.factored(sign * value)))


def _inverse(read: AtomReader, atom: Any, position: int) -> Expression:
    matrix = _matrix(read, atom, position)
    if not is_symmetric_matrix(matrix):
        raise refusal(atom, " of a matrix that is not declared symmetric")
    if not definiteness(matrix):
        read.require(loewner(">>", matrix, 0))
    return inv(matrix)


def _lambda_max(read: AtomReader, atom: Any) -> Expression:
    matrix = _matrix(read, atom)
    if not is_symmetric_matrix(matrix):
        read.require(eq(matrix, matrix.T))
    return lambda_max(symmetrised(matrix))


def _picked(read: AtomReader, atom: Any) -> Expression:
    read.keep_domain(atom.args[0])
    return picked(
        read(atom.args[0]), lambda a: np.reshape(atom.numeric([a]), atom.shape), read.constants
    )


def _transpose(read: AtomReader, atom: Any) -> Expression:
    array = read(atom.args[0])
    if len(array.shape) == 2 and atom.axes in (None, (1, 0), [1, 0]):
        return array if isinstance(array, Symbol) and array.declaration.is_symmetric else array.T
    return picked(array, lambda a: atom.numeric([a]))


def _joined(read: AtomReader, atom: Any) -> Expression:
    kind, parts = class_name(atom), []
    axis = atom.axis if kind == "Concatenate" else int(kind == "Hstack" and atom.ndim > 1)
    for part in atom.args:
        shape = (part.size,) if axis is None else (1,) * (atom.ndim - part.ndim) + part.shape
        parts.append(filled(reshaped(read(part), shape, "C"), shape))
    return joined(parts, (axis or 0) % atom.ndim)


def _diagonal_matrix(read: AtomReader, atom: Any) -> Expression:
    shape = (atom.args[0].size,)
    entries = filled(reshaped(read(atom.args[0]), shape), shape)
    if atom.k == 0:
        return diag(entries)
    row, column = fresh_indices(atom.shape, entries)
    entry = shifted(entries, [row if atom.k > 0 else column])
    return stack(choose(eq(column, row + atom.k), entry, 0), row, column)


def _diagonal(read: AtomReader, atom: Any) -> Expression:
    read.keep_domain(atom.args[0])
    return _picked(read, atom) if atom.k else diag(_matrix(read, atom))


def _trace(read: AtomReader, atom: Any) -> Expression:
    read.keep_domain(atom.args[0])
    return trace(_matrix(read, atom))


def _running(reduction: Callable[..., Expression]) -> Rule:
    def rule(read: AtomReader, atom: Any) -> Expression:
        array = read(atom.args[0])
        array = filled(reshaped(array, atom.shape, "C"), atom.shape)
        if not array.shape:
            return array
        axis, indices = (atom.axis or 0) % atom.ndim, fresh_indices(atom.shape, array)
        (k,) = fresh_indices((atom.shape[axis],), array, *indices)
        entry = array[(*indices[:axis], k, *indices[axis + 1 :])]
        return stack(reduction(entry, k, where=k <= indices[axis]), *indices)

    return rule


def _convolution(read: AtomReader, atom: Any) -> Expression:
    left, right = (filled(reshaped(read(a), (a.size,)), (a.size,)) for a in atom.args)
    i, k = fresh_indices((atom.size, *left.shape), left, right)
    return reshaped(stack(sum_over(left[k] * shifted(right, [i - k]), k), i), atom.shape)


def _kron(read: AtomReader, atom: Any) -> Expression:
    left, right = _matrix(read, atom, 0), _matrix(read, atom, 1)
    i, j, k, l = fresh_indices((*atom.shape, *left.shape), left, right)
    height, width = atom.args[1].shape
    term = left[k, l] * shifted(right, [i - height * k, j - width * l])
    return stack(sum_over(term, k, l), i, j)


# A wrap only vouches for a property to cvxpy, and the other two do nothing to real numbers.
_UNCHANGED = (
    *("psd_wrap", "nsd_wrap", "nonneg_wrap", "nonpos_wrap", "symmetric_wrap", "hermitian_wrap"),
    *("skew_symmetric_wrap", "real", "conj"),
)
RULES: dict[str, Rule] = {
    **dict.fromkeys((*_UNCHANGED, "Promote", "broadcast_to"), _entrywise(lambda a: a)),
    "AddExpression": _entrywise(add),
    "NegExpression": _entrywise(lambda a: -a),
    "multiply": _entrywise(multiply),
    "DivExpression": _entrywise(divide),
    "MulExpression": _product,
    "kron": _kron,
    **dict.fromkeys(("conv", "convolve"), _convolution),
    **dict.fromkeys(("index", "special_index", "upper_tri"), _picked),
    **dict.fromkeys(("Hstack", "Vstack", "Concatenate"), _joined),
    "reshape": lambda read, atom: reshaped(read(atom.args[0]), atom.shape, atom.order),
    "transpose": _transpose,
    "diag_vec": _diagonal_matrix,
    "diag_mat": _diagonal,
    "Trace": _trace,
    "abs": _entrywise(abs),
    "exp": _entrywise(exp),
    "log": _entrywise(log),
    "log1p": _entrywise(lambda a: log(1 + a)),
    "logistic": _entrywise(softplus),
    "entr": _entrywise(entropy),
    "rel_entr": _entrywise(_relative_entropy),
    "kl_div": _entrywise(lambda x, y: _relative_entropy(x, y) - x + y),
    "maximum": _entrywise(_maximum),
    "minimum": _entrywise(minimum),
    "HuberAtom": lambda read, atom: huber(read(atom.args[0]), reshaped(read(atom.M), ())),
    **dict.fromkeys(("Power", "PowerApprox"), _power),
    "Sum": _over_entries(_total),
    "max": _over_entries(maximum),
    "min": _over_entries(minimum),
    "log_sum_exp": _over_entries(logsumexp),
    "cumsum": _running(sum_over),
    "cummax": _running(maximum),
    "norm1": _reduction(partial(_norm, order=1)),
    "norm_inf": _reduction(partial(_norm, order=inf)),
    **dict.fromkeys(("Pnorm", "PnormApprox"), _pnorm),
    **dict.fromkeys(("GeoMean", "GeoMeanApprox"), _geo_mean),
    "quad_over_lin": _quad_over_lin,
    "QuadForm": _quad_form,
    "MatrixFrac": lambda read, atom: _quadratic(read.array(atom.args[0]), _inverse(read, atom, 1)),
    "tr_inv": lambda read, atom: trace(_inverse(read, atom, 0)),
    "lambda_max": _lambda_max,
    "log_det": _of_a_matrix(lambda matrix: logdet(symmetrised(matrix))),
    "sigma_max": _of_a_matrix(partial(norm, p="spectral")),
    "normNuc": _of_a_matrix(partial(norm, p="nuc")),
}
