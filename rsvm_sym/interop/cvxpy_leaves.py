"""cvxpy's variables, parameters and constants, and the names that they get."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain, count
from typing import Any

import numpy as np
import scipy.sparse

from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.language.annotations import define
from rsvm_sym.language.declaring import data, variable
from rsvm_sym.language.expression import Expression, as_expression, exact_number
from rsvm_sym.language.matrices import diag, ones
from rsvm_sym.language.symbols import Symbol

MAX_ENTRIES, MAX_FACTORED = 25_000, 30
AS_A_FACTOR = "Make it a cp.Parameter with PSD=True, or write cp.sum_squares of a factor."
_MOST_UNNAMED = 3
_OF_VARIABLES = {"nonneg", "pos", "nonpos", "neg", "symmetric", "PSD", "NSD", "diag", "bounds"}
_OF_PARAMETERS: dict[str, dict[str, Any]] = {
    "nonneg": {"nonneg": True},
    "pos": {"positive": True},
    "nonpos": {"at_most": 0},
    "neg": {"below": 0},
    "symmetric": {"symmetric": True},
    "PSD": {"psd": True},
    "boolean": {"values": (0, 1)},
}


class LeafNames:
    """Gives out each name once."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = set(taken)

    def first_free(self, choices: Sequence[str]) -> str:
        numbered = (f"{choices[0]}_{number}" for number in count(2))
        name = next(name for name in chain(choices, numbered) if name not in self.taken)
        self.taken.add(name)
        return name

    def for_all(self, wishes: Sequence[tuple[str | None, Sequence[str]]]) -> list[str]:
        """A name for each pair of a given name and defaults. Names that can stay come first."""
        names: dict[int, str] = {}
        for k, (given, _) in enumerate(wishes):
            if given and given.isidentifier() and given not in self.taken:
                names[k] = self.first_free([given])
        for k, (given, defaults) in enumerate(wishes):
            if k not in names:
                plain = re.sub(r"\W+", "_", given or "").strip("_")
                names[k] = self.first_free([plain] if plain.isidentifier() else defaults)
        return [names[k] for k in range(len(wishes))]


def given_name(leaf: Any) -> str | None:
    return None if leaf.name() in (f"var{leaf.id}", f"param{leaf.id}") else leaf.name()


def attributes_of(leaf: Any) -> set[str]:
    return {key for key, value in leaf.attributes.items() if not (value is None or value is False)}


def as_variable(leaf: Any, name: str) -> Symbol:
    """Without the attributes that the language states as constraints. Of `diag`, the diagonal."""
    declared = attributes_of(leaf)
    for attribute in sorted(declared - _OF_VARIABLES):
        remedy = {
            "sparsity": "Set the other entries to 0 by a constraint.",
            "integer": "Without it you get a relaxation, whose value is only a bound.",
            "boolean": "With bounds=[0, 1] you get a relaxation, whose value is only a bound.",
        }.get(attribute, "Declare one variable for the real part and one for the imaginary part.")
        raise ModelError(
            f"the variable {name} is declared {attribute}, which ours cannot be. {remedy}"
        )
    return variable(
        name,
        *(leaf.shape[1:] if "diag" in declared else leaf.shape),
        symmetric=bool(declared & {"symmetric", "NSD"}),
        psd="PSD" in declared,
        nonneg=bool(declared & {"nonneg", "pos"}),
    )


def as_data(leaf: Any, name: str) -> Symbol:
    """Dropping an attribute would widen every claim, so one that data cannot have is refused."""
    options: dict[str, Any] = {}
    for attribute in sorted(attributes_of(leaf)):
        if attribute in _OF_PARAMETERS and leaf.attributes[attribute] is True:
            options |= _OF_PARAMETERS[attribute]
        elif attribute == "bounds" and all(map(_is_one_number, leaf.bounds)):
            for key, tighter, bound in zip(
                ("at_least", "at_most"), (max, min), leaf.bounds, strict=True
            ):
                if np.isfinite(number := float(np.max(bound))):
                    options[key] = tighter(number, options.get(key, number))
        else:
            raise ModelError(
                f"the parameter {name} is declared {attribute} in a way that data cannot be. Data "
                "are real, and take a sign, symmetric, PSD, boolean, and one number for each "
                "bound. Build it from such parameters, or put the assumption in a claim's given=."
            )
    return data(name, *leaf.shape, **options)


def _is_one_number(bound: Any) -> bool:
    return isinstance(bound, np.ndarray | float | int) and np.min(bound) == np.max(bound)


class Constants:
    """Exact arrays. A long one gets a name, which it shares with its copies and its transpose."""

    def __init__(self, names: LeafNames) -> None:
        self._names, self._entries = names, 0
        self._named: dict[tuple[Any, bytes], Expression] = {}

    def __call__(self, value: Any, name: str | None = None) -> Expression:
        """The array, or the one number that all its entries are."""
        is_sparse = scipy.sparse.issparse(value)
        stored = value.tocoo().data if is_sparse else (value := np.asarray(value))
        if np.iscomplexobj(stored) or not np.isfinite(stored).all():
            raise ModelError(
                "a constant of the model is complex, infinite or NaN. Use finite real numbers, and "
                "leave out the bounds that always hold."
            )
        if value.min() == value.max():
            return as_expression(float(value.max()))
        if value.ndim == 2 and value.shape[0] == value.shape[1]:
            diagonal = value.diagonal()
            if np.count_nonzero(stored) == np.count_nonzero(diagonal):
                entries = self(diagonal)
                return diag(entries) if entries.shape else entries * diag(ones(len(diagonal)))
        self._require_room(value.shape, 0)
        return self._listed((value.toarray() if is_sparse else value).astype(float), name)

    def _listed(self, array: np.ndarray, name: str | None) -> Expression:
        if array.ndim == 1 and array.size <= _MOST_UNNAMED and name is None:
            return as_expression(array)
        key, transposed = (array.shape, array.tobytes()), (array.T.shape, array.T.tobytes())
        if key not in self._named and array.ndim == 2 and transposed in self._named:
            return self._named[transposed].T
        if key not in self._named:
            self._require_room(array.shape, self._entries)
            self._entries += array.size
            (free,) = self._names.for_all([(name, "bcdahr" if array.ndim == 1 else "ABCDEGH")])
            self._named[key] = define(free, array)
        return self._named[key]

    def _require_room(self, shape: tuple[int, ...], used: int) -> None:
        if used + np.prod(shape, dtype=float) > MAX_ENTRIES:
            raise LimitError(
                f"the constants of a model may have {MAX_ENTRIES:,} entries in all, and one of "
                f"shape {shape} takes it past that. Make it a cp.Parameter, and pass its value to "
                "solve."
            )

    def factored(self, matrix: Any) -> Expression:
        """A semidefinite matrix as exactly L·diag(d)·Lᵀ, the form in which it is seen to be one."""
        rest = np.frompyfunc(exact_number, 1, 1)(scipy.sparse.coo_array(matrix).toarray())
        rest, columns, pivots = (rest + rest.T) / 2, [], []
        for k in range(len(rest)):
            if rest[k, k] < 0 or (rest[k, k] == 0 and rest[k].any()):
                raise ModelError(
                    f"a matrix in quad_form is semidefinite only up to rounding. {AS_A_FACTOR}"
                )
            pivots.append(rest[k, k])
            columns.append(rest[k] / (rest[k, k] or Fraction(1)))
            rest = rest - np.outer(columns[-1], rest[k])
        whole = self._names.first_free("PQ")
        lower = define(self._names.first_free("L"), np.array(columns).T)
        return define(whole, lower @ diag(pivots) @ lower.T)
