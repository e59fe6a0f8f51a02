"""A cvxpy model, as an objective and named constraints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse

from rsvm_sym.atoms.norm import norm
from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.interop.cvxpy_arrays import filled, reduced, reshaped, symmetrised
from rsvm_sym.interop.cvxpy_atoms import AtomReader, class_name, refusal
from rsvm_sym.interop.cvxpy_leaves import (
    Constants,
    LeafNames,
    as_data,
    as_variable,
    attributes_of,
    given_name,
)
from rsvm_sym.language.conditions import Condition, relation
from rsvm_sym.language.constraints import cone_conditions
from rsvm_sym.language.expression import ZERO, Expression
from rsvm_sym.language.matrices import diag
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import MAX_CONSTRAINTS
from rsvm_sym.language.symbols import Symbol, checked_name
from rsvm_sym.language.symmetry import loewner

_SIGNS = {"Equality": "==", "Zero": "==", "Inequality": "<=", "NonPos": "<=", "NonNeg": ">="}
_LETTERS = {"Equality": "nu", "Zero": "nu", "PSD": "Z"}


def _condition(read: AtomReader, constraint: Any) -> Condition:
    """Its multiplier has the shape and the sign of `dual_value`, or of its first part for SOC."""
    kind = class_name(constraint)
    if kind == "PSD":
        if constraint.expr.ndim != 2:
            raise refusal(constraint, " of a batch of matrices")
        return loewner(">>", symmetrised(read.array(constraint.expr)), 0)
    if kind == "SOC":
        bound, vectors = constraint.args
        lengths = reduced(
            lambda v: norm(v) if v.shape else abs(v), read.array(vectors), constraint.axis, False
        )
        return lengths <= (read(bound) if lengths.shape else reshaped(read(bound), ()))
    if kind not in _SIGNS:
        raise refusal(constraint)
    left, right = (*read.operands(constraint), ZERO)[:2]
    if not left.shape and not right.shape:
        left = filled(left, constraint.shape)
    # cvxpy stores x >= 0 as 0 <= x.
    if kind == "Inequality" and not constraint.args[0].variables():
        return relation(">=", right, left)
    return relation(_SIGNS[kind], left, right)


def _declared(read: AtomReader, leaf: Any, symbol: Symbol) -> Iterator[tuple[str, Condition]]:
    """The attributes of a variable that ours cannot have, as constraints."""
    declared = attributes_of(leaf)
    if declared & {"nonpos", "neg"}:
        yield f"{symbol.name}_nonpos", symbol <= 0
    if "NSD" in declared:
        yield f"{symbol.name}_nsd", loewner("<<", symbol, 0)
    for side, bound in zip(("lower", "upper"), leaf.bounds or (), strict=False):
        entries = leaf
        if not isinstance(bound, cp.Expression):
            bound = bound.toarray() if scipy.sparse.issparse(bound) else np.asarray(bound)
            is_finite = np.isfinite(bound)
            if not is_finite.any():
                continue
            if not is_finite.all():
                entries, bound = leaf[is_finite], bound[is_finite]
        stated = entries >= bound if side == "lower" else entries <= bound
        yield f"{symbol.name}_{side}", _condition(read, stated)


def _chosen_names(model: Any, names: Any) -> list[str | None]:
    wanted = len(model.constraints)
    if names is None:
        return [None] * wanted
    if not isinstance(names, list | tuple) or len(names) != wanted:
        raise ModelError(
            f"names= must be a list with a name for each of the model's {wanted} constraint(s), "
            f"not {names!r}. None in the list leaves a name to be chosen."
        )
    uses = Counter(checked_name(name) for name in names if name is not None)
    uses.update(
        leaf.name() for leaf in (*model.variables(), *model.parameters()) if leaf.name() in uses
    )
    for name in (name for name in uses if uses[name] > 1):
        raise ModelError(
            f"{name} in names= already names a constraint, a variable or a parameter. Change it."
        )
    return list(names)


def _default_names(constraints: Sequence[Any]) -> list[str]:
    """mu, nu and Z, with the constraint's position if several would share a letter."""
    letters = [_LETTERS.get(class_name(constraint), "mu") for constraint in constraints]
    return [f"{x}_{k}" if letters.count(x) > 1 else x for k, x in enumerate(letters)]


def objective_and_constraints(model: Any, names: Any) -> tuple[Expression, dict[str, Condition]]:
    """The model's own constraints come first, in their order."""
    if not isinstance(model, cp.Problem):
        raise ModelError(
            f"rs.from_cvxpy takes a cvxpy Problem, not this {type(model).__name__}. Wrap an "
            "expression, as in cp.Problem(cp.Minimize(expression))."
        )
    if len(model.constraints) > MAX_CONSTRAINTS:
        raise LimitError(
            f"a model may have {MAX_CONSTRAINTS} constraints, not {len(model.constraints)}. State "
            "those of a loop as one constraint on slices, as in x[:, 1:] == A @ x[:, :-1]."
        )
    chosen = _chosen_names(model, names)
    pool = LeafNames(name for name in chosen if name)
    parameters, variables = model.parameters(), model.variables()
    leaves = [*parameters, *variables]
    wishes = [(given_name(p), "MNRS" if p.ndim > 1 else "pqst") for p in parameters]
    wishes += [(given_name(v), "XYWV" if v.ndim > 1 else "xyzwv") for v in variables]
    symbols = {
        leaf.id: (as_variable if isinstance(leaf, cp.Variable) else as_data)(leaf, name)
        for leaf, name in zip(leaves, pool.for_all(wishes), strict=True)
    }
    implied = {name: c for s in symbols.values() for name, c in cone_conditions(s).items()}
    for name in implied.keys() & pool.taken:
        raise ModelError(f"{name} names the multiplier of a variable's attribute. Choose another.")
    pool.taken.update(implied)
    defaults = _default_names(model.constraints)
    unnamed = [k for k, name in enumerate(chosen) if name is None]
    picks = iter(pool.for_all([(model.constraints[k].label, [defaults[k]]) for k in unnamed]))
    multipliers = [name or next(picks) for name in chosen]

    arrays: dict[int, Expression] = dict(symbols)
    arrays |= {v.id: diag(symbols[v.id]) for v in variables if "diag" in attributes_of(v)}
    read = AtomReader(arrays, Constants(pool))
    objective = reshaped(read(model.objective.expr), ())
    stated = {n: _condition(read, c) for n, c in zip(multipliers, model.constraints, strict=True)}
    for leaf in variables:
        for name, condition in _declared(read, leaf, symbols[leaf.id]):
            stated[pool.first_free([name])] = condition
    for condition in distinct(read.domain):
        if condition not in (*stated.values(), *implied.values()):
            stated[pool.first_free(["domain"])] = condition
    return objective, stated
