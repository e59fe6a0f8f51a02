"""The contract of an atom. One `Atom` holds all that the toolkit knows of a function."""

from __future__ import annotations

import pickle
import pkgutil
import uuid
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import (
    Elementwise,
    Expression,
    ExpressionLike,
    describe_shape,
    finite,
    scalar,
)
from rsvm_sym.language.indexing import fresh_indices, stack
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import Symbol, checked_name

# Atoms are compared by identity, so a process has one object for each, however often it arrives.
_LIVING: WeakValueDictionary[str, Atom] = WeakValueDictionary()
_RANKS = {"number": 0, "vector": 1, "matrix": 2}
_IS_PACKING: ContextVar[bool] = ContextVar("is_packing", default=False)


class Law(NamedTuple):
    """The `statement` holds for all values of the `variables`, at some of the `witnesses`."""

    words: str
    source: str
    variables: tuple[Symbol, ...]
    statement: Condition
    witnesses: tuple[Symbol, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Atom:
    """A function f with a number as its value: `atom(t, *parameters)`.

    Its `argument` t is a number, to which it is applied entry by entry, or a vector or a matrix.
    Each callable takes t, then the parameters, which are scalars. They are symbolic, except:

    - `value` takes numpy arrays, and `cvxpy` cvxpy expressions, to which it may add constraints by
      returning a pair. For a number they act on each entry. For an array they get one array, or if
      the atom `is_batched`, a stack of them, in which cvxpy's matrices are flattened by rows.
    - `enclosure` takes python-flint's `arb` balls, or an array of them, and `sympy` takes scalars.
    - `cones` takes a `ConeBuilder` and affine rows, and gives rows that bound f.

    `formula` is f in other terms, and stands in for `enclosure`, `sympy`, `cones` and `cvxpy`.
    f must be differentiable wherever `derivative` is defined. Either may give None for some
    parameters, and then the other is used. `domain` lists the conditions for f to be defined.
    `subdifferential` takes a slope before t, and gives the condition for it to be a subgradient.
    `conjugate` gives f*(s) and the conditions for it to be finite, of −f if f is concave.
    An "even" f depends only on the magnitudes of entries, and a "definite" one is above 0 except
    at 0. `brackets` prints it as ‖t‖ or |t|, with the parameters as subscripts.

    """

    name: str
    value: Callable[..., Any]
    derivative: Callable[..., ExpressionLike]
    curvature: Literal["convex", "concave"] | None = None
    monotonicity: Literal["increasing", "decreasing", "even"] | None = None
    sign: Literal["nonneg", "positive", "definite"] | None = None
    domain: Callable[..., Sequence[Condition]] | None = None
    cvxpy: Callable[..., Any] | None = None
    conjugate: Callable[..., tuple[ExpressionLike, Sequence[Condition]]] | None = None
    latex: str | None = None
    parameters: int = 0
    argument: Literal["number", "vector", "matrix"] = "number"
    is_batched: bool = False
    formula: Callable[..., ExpressionLike] | None = None
    subdifferential: Callable[..., Condition] | None = None
    enclosure: Callable[..., Any] | None = None
    sympy: Callable[..., Any] | None = None
    cones: Callable[..., Any] | None = None
    brackets: Literal["norm", "abs"] | None = None
    # For one of our own atoms that has no formula: its term, from the terms of its arguments.
    kernel: Callable[..., Any] | None = None
    # For our own atoms of matrices: whether those must be symmetric; the value in terms of a
    # `Spectrum`, which bounds its errors; the square, if that is smooth; a subscript for the
    # brackets; and what proofs may assume, from the two sizes of the matrix.
    takes_symmetric: bool = False
    of_spectrum: Callable[..., Expression] | None = None
    square: Callable[..., Expression] | None = None
    subscript: str | None = None
    laws: Callable[..., Sequence[Law]] | None = None
    # Where one of the toolkit's own atoms is imported from.
    _home: str | None = field(default=None, init=False, repr=False)
    _token: str = field(default_factory=lambda: uuid.uuid4().hex, init=False, repr=False)

    def __post_init__(self) -> None:
        checked_name(self.name)
        choices = {
            "curvature": ("convex", "concave"),
            "monotonicity": ("increasing", "decreasing", "even"),
            "sign": ("nonneg", "positive", "definite"),
            "brackets": ("norm", "abs"),
        }
        for option, allowed in choices.items():
            if getattr(self, option) not in (*allowed, None):
                raise ModelError(f"{option} of the atom {self.name} must be one of {allowed}.")
        if self.argument not in _RANKS:
            raise ModelError(f"argument of the atom {self.name} must be one of {tuple(_RANKS)}.")
        _LIVING[self._token] = self

    @property
    def rank(self) -> int:
        """The number of axes of its argument."""
        return _RANKS[self.argument]

    @property
    def is_built_in(self) -> bool:
        return self._home is not None

    def declared(self, option: str) -> Callable[..., Any]:
        """The callable of this name, which the caller cannot do without."""
        if (found := getattr(self, option)) is None:
            raise ModelError(f"the atom {self.name} has no {option}= form. Give it one.")
        return found

    def __copy__(self) -> Atom:
        return self

    def __deepcopy__(self, memo: object) -> Atom:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._home is not None:
            return pkgutil.resolve_name, (self._home,)
        if _IS_PACKING.get():
            # The fields come after the object, since a derivative may mention its own atom.
            return _atom_of_token, (self._token,), vars(self)
        return pickle.loads, (self._packed(),)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        if not vars(self):
            vars(self).update(fields)

    def _packed(self) -> bytes:
        """The atom through joblib's pickler, which takes lambdas as the standard one does not."""
        from joblib import wrap_non_picklable_objects

        before = _IS_PACKING.set(True)
        try:
            return pickle.dumps(wrap_non_picklable_objects(self, keep_wrapper=False))
        except (pickle.PicklingError, TypeError) as error:
            raise _NotPicklable(
                f"the atom {self.name} cannot be pickled, because of what one of its functions "
                f"holds: {error}. Define its functions at the top level of an importable module."
            ) from error
        finally:
            _IS_PACKING.reset(before)

    def __call__(self, operand: ExpressionLike, *parameters: ExpressionLike) -> Expression:
        if len(parameters) != self.parameters:
            raise ModelError(
                f"{self.name} takes an operand and {self.parameters} parameter(s), "
                f"not {len(parameters)}."
            )
        fixed = [finite(scalar(p, f"a parameter of {self.name}")) for p in parameters]
        if any(s.role in ("variable", "uncertain") for p in fixed for s in p.symbols):
            raise ModelError(f"the parameters {fixed} of {self.name} must be numbers or data.")
        t = finite(operand)
        if self.rank and len(t.shape) != self.rank:
            raise ShapeError(
                f"{self.name} takes a {self.argument}, but {t} is {describe_shape(t.shape)}. "
                "Index it, or build one with rs.stack."
            )
        return (ApplyToArray if self.rank else Apply).make((t, *fixed), (self,))


def built_in(atom: Atom, home: str) -> None:
    """Mark one of the toolkit's own atoms, which `pickle` then finds at `module:variable`."""
    object.__setattr__(atom, "_home", home)


def cvxpy() -> Any:
    """cvxpy, which is slow to import, and which most claims do without."""
    import cvxpy

    return cvxpy


class _NotPicklable(ModelError, pickle.PicklingError):
    """Also what `pickle` itself raises."""


def _atom_of_token(token: str) -> Atom:
    """The atom if this process has it, or else a blank one for `pickle` to fill."""
    return _LIVING.setdefault(token, object.__new__(Atom))


class Application(Expression):
    """`atom` at `operand`."""

    atom: Atom
    operand: Expression
    parameters: tuple[Expression, ...]

    def _finish(self) -> None:
        super()._finish()
        (self.atom,), self.operand, self.parameters = self.attributes, self.args[0], self.args[1:]

    def rebuild(self, args: Sequence[Any]) -> Expression:
        return self.atom(*args)

    def unfolded(self) -> Expression | None:
        """The same value by the atom's formula, wherever this is defined."""
        if self.atom.formula is None:
            return None
        entries = fresh_indices(self.shape, self)
        found = self.atom.formula(self.operand[entries], *self.parameters)
        role = f"the formula of {self.atom.name}"
        return None if found is None else stack(finite(scalar(found, role)), *entries)


class Apply(Application, Elementwise):
    """An atom of a number, at each entry."""


class ApplyToArray(Application):
    """An atom of a vector or of a matrix."""


def atoms_in_floats(*nodes: Node) -> tuple[Atom, ...]:
    """The atoms whose values are known only in floating point, with no bound on their error."""
    found: list[Atom] = []
    for part in (part for node in nodes for part in node.walk()):
        if isinstance(part, Application) and not (part.atom.enclosure or part.atom.is_built_in):
            unfolded = part.unfolded()
            found += [part.atom] if unfolded is None else atoms_in_floats(unfolded)
    return distinct(found)
