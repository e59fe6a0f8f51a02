"""The problem that users hold. It delegates to the layers below."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from rsvm_sym.derive.counterpart import counterpart, oriented
from rsvm_sym.derive.dual import dual
from rsvm_sym.derive.kkt import kkt
from rsvm_sym.derive.lagrangian import lagrangian
from rsvm_sym.errors import DataError, LimitError, ModelError
from rsvm_sym.language.constraints import constraint
from rsvm_sym.language.expression import Expression, ExpressionLike, as_expression
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.printing import to_latex, to_text
from rsvm_sym.language.program import MAX_CONSTRAINTS, Derivation, Program, serial_of_statement
from rsvm_sym.language.symbols import Symbol, checked_name
from rsvm_sym.language.system import System

if TYPE_CHECKING:
    import cvxpy

    from rsvm_sym.api.solution import Solution


def member(key: Any, choices: Sequence[Any], role: str) -> Any:
    """The one of `choices` that `key` is or names. An indexed key, such as C[i], stays as it is."""
    if isinstance(key, str):
        found = [choice for choice in choices if choice.name == key]
    else:
        found = (
            [key] if isinstance(key, Expression) and root_and_positions(key)[0] in choices else []
        )
    if not found:
        names = ", ".join(choice.name for choice in choices) or "there are none"
        twin = any(choice.name == getattr(key, "name", None) for choice in choices)
        remark = " One has that name but is declared differently." if twin else ""
        raise ModelError(f"{key} is not among {role}.{remark} Use one of these: {names}.")
    return found[0]


def keyed_by(mapping: Any, choices: Sequence[Any], role: str) -> dict[Any, Any]:
    """The mapping with each key checked by `member`."""
    if not isinstance(mapping, Mapping):
        raise ModelError(f"expected a dict whose keys are {role}, not {mapping!r}.")
    return {member(key, choices, role): value for key, value in mapping.items()}


@dataclass(frozen=True, repr=False)
class Optimum:
    """A global optimum with its multipliers, as symbols: `optimum["w"]`, `optimum.value`."""

    program: Program

    def __getitem__(self, name: str | Symbol) -> Expression:
        symbols = self.program.optimum
        return member(name, list(symbols), "the variables and multipliers").subs(symbols)

    @property
    def value(self) -> Expression:
        """The optimal value."""
        return self.at(self.program.objective)

    def at(self, expr: Any) -> Any:
        """An expression or a condition in the problem's variables, at this optimum."""
        node = expr if isinstance(expr, Node) else as_expression(expr)
        return node.subs(self.program.optimum)

    def __repr__(self) -> str:
        return f"an optimum ({', '.join(map(str, self.program.optimum.values()))})"


@dataclass(frozen=True, repr=False)
class Problem:
    """An optimisation problem for every size. Make one with `minimize` or `maximize`."""

    program: Program

    @property
    def objective(self) -> Expression:
        """What is minimised or maximised."""
        return self.program.objective

    def lagrangian(self) -> Expression:
        """The objective, negated in a maximisation, plus each multiplier times its constraint."""
        return lagrangian(self.program)

    def kkt(self) -> System:
        """The KKT system, with each condition named."""
        return kkt(self.program)

    def dual(self, names: Any = None) -> Problem:
        """The Lagrange dual, in the multipliers' names, which `names` may change."""
        return self._noted("dual", dual(self.program, names))

    def counterpart(self) -> Problem:
        """The same problem with every worst case worked out."""
        return self._noted("counterpart", counterpart(self.program))

    def solve(self, /, *unnamed: Any, **data: Any) -> Solution:
        """Solve one instance. Sizes are read from the data."""
        # Deferred, like cvxpy below, so that deriving does not wait for the solvers to load.
        from rsvm_sym.api.solution import solve

        if unnamed:
            raise DataError("pass the data by name: problem.solve(x=…), or problem.solve(**data).")
        return solve(self.program, data)

    def to_cvxpy(self, /, **data: Any) -> cvxpy.Problem:
        """One instance as a vectorised cvxpy model."""
        from rsvm_sym.api.solution import cvxpy_model

        return cvxpy_model(self.program, data)

    def optimum(self) -> Optimum:
        """A symbolic global optimum. Repeated calls denote the same point."""
        return Optimum(self.program)

    def subs(self, mapping: Mapping[Any, ExpressionLike]) -> Problem:
        """The problem with data, variables or sizes replaced, all at once."""
        choices = (*self.program.symbols, *self.program.sizes)
        replacements = keyed_by(mapping, choices, "the problem's symbols")
        keys = ", ".join(distinct(str(root_and_positions(key)[0]) for key in replacements))
        name = f"{self.program.name} with {keys} replaced"
        replaced = self.program.subs(replacements).with_declared_constraints()
        return self._derived(oriented(replaced), name)

    def multiplier(self, name: str) -> Symbol:
        """The variable that stands for the multiplier of this name."""
        return member(name, self.program.multipliers, "the problem's multipliers")

    def using(self, solver: str | None = None) -> Problem:
        """The same problem, solved through cvxpy by the solver of this name."""
        return Problem(replace(self.program, solver=solver))

    def named(self, name: str) -> Problem:
        """The same problem, with the same optimum, which reports call by this name."""
        if not isinstance(name, str) or not name.strip() or len(name.strip().splitlines()) > 1:
            raise ModelError(
                f"{name!r} cannot name a problem. Use one line of text, as in problem.named('(6)')."
            )
        return Problem(replace(self.program, name=name.strip()))

    def _noted(self, kind: Any, result: Program) -> Problem:
        history = (*self.program.derivations, Derivation(kind, self.program, result))
        return self._derived(
            replace(result, derivations=history), f"the {kind} of {self.program.name}"
        )

    def _derived(self, program: Program, name: str) -> Problem:
        """The derived problem, which takes `name` if it differs from this one and this has one."""
        if program == self.program or self.program.name is None:
            return Problem(replace(program, name=self.program.name))
        return Problem(replace(program, name=name))

    def __deepcopy__(self, memo: object) -> Problem:
        return self  # It never changes.

    def __repr__(self) -> str:
        return to_text(self.program)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {to_latex(self.program)}$"


def program_of(problem: Any, role: str = "a problem") -> Program:
    """What `problem` wraps."""
    if not isinstance(problem, Problem):
        raise ModelError(f"expected {role}, made by rs.minimize or rs.maximize, not {problem!r}.")
    return problem.program


def _stated(
    sense: Literal["minimize", "maximize"],
    objective: ExpressionLike,
    unnamed: Sequence[Any],
    constraints: Mapping[str, Any],
) -> Problem:
    if unnamed:
        raise ModelError(
            f"the constraint {unnamed[0]} has no name. Pass it by the keyword that names its "
            f"multiplier, as in rs.{sense}(objective, alpha=constraint)."
        )
    if len(constraints) > MAX_CONSTRAINTS:
        raise LimitError(
            f"a problem may have {MAX_CONSTRAINTS} families of constraints, not "
            f"{len(constraints)}. State a family once, with an index."
        )
    families = tuple(constraint(checked_name(name), c) for name, c in constraints.items())
    program = Program(sense, as_expression(objective), families, serial_of_statement())
    return Problem(oriented(program.with_declared_constraints()))


def minimize(objective: ExpressionLike, /, *unnamed: Any, **constraints: Any) -> Problem:
    """Minimise over every variable. Each keyword names the multiplier of its constraint."""
    return _stated("minimize", objective, unnamed, constraints)


def maximize(objective: ExpressionLike, /, *unnamed: Any, **constraints: Any) -> Problem:
    """Maximise over every variable. Each keyword names the multiplier of its constraint."""
    return _stated("maximize", objective, unnamed, constraints)
