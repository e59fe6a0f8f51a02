"""State an optimisation problem once, for every size; derive, solve, prove or refute."""

import importlib
import sys
from math import inf
from types import ModuleType
from typing import Any

from rsvm_sym.errors import Error, SlipWarning

# Public name → where it is defined. Each is imported on first use, so that `rsvm` starts at once.
_PUBLIC = {
    "Atom": "language.atoms.Atom",
    "Claim": "claims.claim.Claim",
    "Condition": "language.conditions.Condition",
    "Expression": "language.expression.Expression",
    "Problem": "api.problem.Problem",
    "Solution": "api.solution.Solution",
    "Verdict": "claims.verdict.Verdict",
    "ball": "language.uncertainty.ball",
    "block": "language.matrices.block",
    "box": "language.uncertainty.box",
    "budget": "language.uncertainty.budget",
    "cases": "language.piecewise.cases",
    "check": "api.functions.check",
    "convex": "api.claims.convex",
    "convex_function": "api.function_classes.convex_function",
    "convex_set": "language.uncertainty.convex_set",
    "data": "language.declaring.data",
    "define": "language.annotations.define",
    "diag": "language.matrices.diag",
    "differences": "api.functions.differences",
    "dims": "language.symbols.dims",
    "dot": "language.linear.dot",
    "dual_exponent": "language.linear.dual_exponent",
    "ellipsoid": "language.uncertainty.ellipsoid",
    "entropy": "atoms.entropy.entropy",
    "eq": "language.conditions.eq",
    "equivalent": "api.claims.equivalent",
    "evaluate": "api.functions.evaluate",
    "exists": "language.conditions.exists",
    "exp": "atoms.exp.exp",
    "exponent": "language.declaring.exponent",
    "eye": "language.matrices.eye",
    "find_map": "api.functions.find_map",
    "forall": "language.conditions.forall",
    "from_cvxpy": "api.interop.from_cvxpy",
    "from_latex": "documents.single.from_latex",
    "from_sympy": "interop.from_sympy.from_sympy",
    "grad": "calculus.gradient.grad",
    "hadamard": "language.arithmetic.hadamard",
    "hint": "api.hint.",
    "holds": "api.claims.holds",
    "huber": "atoms.huber.huber",
    "identity": "api.claims.identity",
    "implies": "language.conditions.implies",
    "index": "language.symbols.index",
    "inner": "language.matrices.inner_product",
    "instances": "api.functions.instances",
    "inv": "language.matrices.inv",
    "is_dual": "api.claims.is_dual",
    "labels": "language.declaring.labels",
    "lambda_max": "atoms.eigenvalues.lambda_max",
    "lambda_min": "atoms.eigenvalues.lambda_min",
    "latex": "api.functions.latex",
    "load_claim": "api.functions.load_claim",
    "log": "atoms.log.log",
    "logdet": "atoms.logdet.logdet",
    "logsumexp": "atoms.logsumexp.logsumexp",
    "max": "api.extrema.maximum",
    "maximize": "api.problem.maximize",
    "min": "api.extrema.minimum",
    "minimize": "api.problem.minimize",
    "ne": "language.conditions.ne",
    "norm": "atoms.norm.norm",
    "ones": "language.matrices.ones",
    "outer": "language.indexing.outer",
    "plot": "report.plots.plot",
    "polyhedron": "language.uncertainty.polyhedron",
    "pos": "language.piecewise.pos",
    "replay": "api.functions.replay",
    "same_value": "api.claims.same_value",
    "shared_budget": "language.uncertainty.shared_budget",
    "sign": "language.piecewise.sign",
    "softplus": "atoms.softplus.softplus",
    "sqrt": "language.arithmetic.sqrt",
    "stack": "language.indexing.stack",
    "subgradient": "language.conditions.subgradient",
    "sum": "language.linear.sum_over",
    "support": "language.uncertainty.support",
    "to_sympy": "api.interop.to_sympy",
    "together": "api.claims.together",
    "trace": "language.matrices.trace",
    "transfer": "api.claims.transfer",
    "uncertain": "language.uncertainty.uncertain",
    "unique": "api.claims.unique",
    "variable": "language.declaring.variable",
    "worst_case": "language.uncertainty.worst_case",
}

__all__ = ["Error", "SlipWarning", "inf", *_PUBLIC]


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _PUBLIC:
            raise AttributeError(
                f"module 'rsvm_sym' has no attribute {name!r}", name=name, obj=self
            )
        path, _, attribute = _PUBLIC[name].rpartition(".")
        module = importlib.import_module(f"{__name__}.{path}")
        self.__dict__[name] = getattr(module, attribute) if attribute else module
        return self.__dict__[name]

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the subpackage `check` would otherwise hide the function of that name.
        if not (name in _PUBLIC and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*__all__, "estimators", "models"]


sys.modules[__name__].__class__ = _Package
