"""The functions that make claims. Each checks its arguments where they are written."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from rsvm_sym.api.problem import Problem, keyed_by, member, program_of
from rsvm_sym.claims.claim import (
    Claim,
    Convex,
    EquivalentProblems,
    EquivalentSystems,
    Expectation,
    Holds,
    IsDual,
    SameValue,
    Together,
    Transfer,
    Unique,
    nodes_of,
)
from rsvm_sym.claims.hints import Hint
from rsvm_sym.derive.counterpart import refuse_guarded_bounds
from rsvm_sym.errors import ModelError
from rsvm_sym.language.abstract import require_one_class_each
from rsvm_sym.language.conditions import Condition, as_condition, eq
from rsvm_sym.language.constraints import cone_conditions
from rsvm_sym.language.expression import Expression, ExpressionLike
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import (
    Program,
    UniqueOptimum,
    programs_in,
    require_distinct_names,
)
from rsvm_sym.language.substitution import whole_symbol_mapping
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.symmetry import are_symmetric
from rsvm_sym.language.system import System


class Options(TypedDict, total=False):
    """What every claim takes. `says` is the claim in words and `place` is where it is printed.

    Reports count the claims of each verdict by their `category`, which is any short phrase.
    """

    given: Any
    expect: Expectation
    name: str
    says: str
    place: str
    category: str
    hints: Sequence[Hint] | str | os.PathLike[str]


def identity(a: ExpressionLike, b: ExpressionLike, **options: Unpack[Options]) -> Claim:
    """a = b, wherever both sides are defined."""
    return holds(eq(a, b), **options)


def holds(condition: Condition, **options: Unpack[Options]) -> Claim:
    """The condition holds, for all its free indices, wherever its expressions are defined."""
    checked = as_condition(condition)
    return Holds(checked, **_settings(_within_cones(options, [checked]), free=[checked]))


def equivalent(a: Any, b: Any, **options: Unpack[Options]) -> Claim:
    """Two systems have the same solutions, or two problems are one problem.

    A system is `problem.kkt()`, a condition, or a list or a dict of conditions.
    """
    if isinstance(a, Problem) or isinstance(b, Problem):
        left, right = program_of(a, "a second problem"), program_of(b, "a second problem")
        return EquivalentProblems(left, right, **_settings(options, free=left.parts + right.parts))
    first, second = as_system(a), as_system(b)
    for system in (first, second):
        refuse_guarded_bounds([*system.values()])
    conditions = [*first.values(), *second.values()]
    hidden = {*first.subgradients, *second.subgradients}
    options = _within_cones(options, conditions, unless_in=(first, second))
    return EquivalentSystems(first, second, **_settings(options, free=conditions, hidden=hidden))


def convex(p: Problem, **options: Unpack[Options]) -> Claim:
    """The feasible set is convex, and so is what is minimised over it."""
    return Convex(program_of(p), **_settings(options, programs=[p.program]))


def unique(p: Problem, of: Any = None, **options: Unpack[Options]) -> Claim:
    """All optima agree in the variables or multipliers `of`; by default, in all variables.

    This claim can also stand in another's `given`.
    """
    program = program_of(p)
    keys = program.variables if of is None else of if isinstance(of, list | tuple) else [of]
    chosen = [member(key, list(program.optimum), "the variables and multipliers") for key in keys]
    if not chosen or not all(isinstance(key, Symbol) for key in chosen):
        raise ModelError(f"of={of} must name whole variables or multipliers, as in of=[w, b].")
    names = tuple(key.name for key in chosen)
    return Unique(program, names, **_settings(options, programs=[program]))


def same_value(p: Problem, q: Problem, **options: Unpack[Options]) -> Claim:
    """The two optimal values are equal in the extended reals."""
    programs = [program_of(p), program_of(q)]
    return SameValue(*programs, **_settings(options, programs=programs))


def is_dual(primal: Problem, written: Problem, **options: Unpack[Options]) -> Claim:
    """For all data, `written` has the value of the Lagrange dual of `primal`.

    Neither need be feasible, and `primal` need not be convex if it is quadratic.
    """
    programs = [program_of(primal, "the primal"), program_of(written, "the written dual")]
    return IsDual(*programs, **_settings(options, programs=programs))


def transfer(
    source: Problem,
    target: Problem,
    data: Mapping[Any, ExpressionLike] | None = None,
    point: Mapping[Any, ExpressionLike] | None = None,
    multipliers: Mapping[Any, ExpressionLike] | None = None,
    **options: Unpack[Options],
) -> Claim:
    """At every optimum of `source`, `point` is optimal in `target` with its data set by `data`.

    A variable that `point` leaves out takes its best value. If `multipliers` are given, they are
    claimed to be valid there too.
    """
    start, end = program_of(source, "the source"), program_of(target, "the target")
    if not point:
        raise ModelError("a transfer needs a point, as in point={w: source.optimum()['w']}.")
    maps = [
        closed_map(data or {}, end.data, "the target's data"),
        closed_map(point, end.variables, "the target's variables"),
        closed_map(multipliers or {}, end.multipliers, "the target's multipliers"),
    ]
    for key, value in (*maps[1].items(), *maps[2].items()):
        if key.declaration.is_symmetric and not are_symmetric(value):
            raise ModelError(
                f"{key} is symmetric, and {value} is not shown to be. Take its symmetric part, "
                "(M + M.T) / 2."
            )
    # A mapped symbol that neither the source nor the data's values mention has only one meaning.
    free = start.dependencies.union(*({*v.symbols, *v.under_optima} for v in maps[0].values()))
    settled = {key: value for key, value in maps[0].items() if key not in free}
    maps = [{key: value.subs(settled) for key, value in mapping.items()} for mapping in maps]
    options["given"] = [c.subs(settled) for c in as_hypotheses(options.get("given", ()))]
    values = [value for mapping in maps for value in mapping.values()]
    _refuse_variables(values, "the map of a transfer")
    settings = _settings(options, programs=[start, end.subs(maps[0])], closed=values)
    return Transfer(start, end, maps[0], maps[1], maps[2], **settings)


def together(*claims: Claim, **options: Unpack[Options]) -> Claim:
    """Each of the claims holds. The verdict is that of the weakest."""
    if not claims or not all(isinstance(claim, Claim) for claim in claims):
        raise ModelError("rs.together takes claims, each as an argument of its own.")
    settings = _settings(options, free=[])
    return Together(tuple(_under(claim, settings) for claim in claims), **settings)


def _under(claim: Claim, settings: Mapping[str, Any]) -> Claim:
    if isinstance(claim, Together):
        claim = replace(claim, parts=tuple(_under(part, settings) for part in claim.parts))
    if not isinstance(claim, Together | Holds | EquivalentSystems | EquivalentProblems):
        _refuse_variables(settings["given"], "given")
    given = (*settings["given"], *claim.given)
    if not isinstance(claim, Together):
        require_one_class_each([*given, *nodes_of(claim)])
    return replace(claim, given=given, hints=claim.hints or settings["hints"])


def as_system(value: Any) -> System:
    """A system from a system, a condition, or a list or a dict of conditions."""
    if isinstance(value, System):
        return value
    if not isinstance(value, Mapping):
        listed = value if isinstance(value, list | tuple) else [value]
        value = {f"condition {number}": c for number, c in enumerate(listed, 1)}
    return System(tuple((str(name), as_condition(c)) for name, c in value.items()))


def closed_map(mapping: Any, choices: Sequence[Symbol], role: str) -> dict[Symbol, Expression]:
    """A map from whole symbols among `choices` to expressions without free indices."""
    whole: dict[Any, Expression] = whole_symbol_mapping(keyed_by(mapping, choices, role))
    for key, value in whole.items():
        for index in value.free_indices:
            raise ModelError(
                f"the index {index} is free in the value of {key}. If the key has an axis for "
                f"it, index the key too, as in {{{key}[{index}]: …}}."
            )
    return whole


def as_hypotheses(given: Any) -> tuple[Condition, ...]:
    """The conditions of `given`: one, or a list or a system of them."""
    if isinstance(given, System):
        return tuple(given.values())
    listed = given if isinstance(given, list | tuple) else [given]
    return tuple(
        UniqueOptimum.make((), (c.program, c.names))
        if isinstance(c, Unique) and not c.given
        else as_condition(c)
        for c in listed
    )


def _within_cones(
    options: Options, nodes: Sequence[Node], unless_in: Sequence[System] = ()
) -> Options:
    """A free variable that is declared psd or nonneg ranges over such values only.

    In a KKT system that declaration is a constraint, which the other system must state too.
    """
    given = as_hypotheses(options.get("given", ()))
    constrained = {v for s in unless_in if s.program is not None for v in s.program.variables}
    free = distinct(s for node in (*nodes, *given) for s in node.symbols if s not in constrained)
    inside = (c for variable in free for c in cone_conditions(variable).values())
    return {**options, "given": distinct((*given, *inside))}


def _refuse_variables(nodes: Iterable[Node], role: str) -> None:
    for symbol in (s for node in nodes for s in node.symbols if s.role == "variable"):
        raise ModelError(
            f"{role} mentions the variable {symbol}, which has no value there. "
            f"Write problem.optimum()[{symbol.name!r}] for its value at the optimum."
        )


def _settings(
    options: Options,
    *,
    free: Sequence[Node] | None = None,
    programs: Sequence[Program] = (),
    closed: Sequence[Node] = (),
    hidden: Iterable[Symbol] = (),
) -> dict[str, Any]:
    """The fields that all claims share. `free` is given if the claim ranges over variables."""
    for option in options.keys() - Options.__annotations__.keys():
        raise ModelError(f"a claim has no option {option}. Use {list(Options.__annotations__)}.")
    if options.get("expect", "tested") not in get_args(Expectation):
        raise ModelError(f"expect={options['expect']!r} is not one of {get_args(Expectation)}.")
    for option in ("name", "says", "place", "category"):
        if not isinstance(options.get(option) or "", str):
            raise ModelError(f"{option}={options.get(option)!r} must be a string.")
    given = as_hypotheses(options.get("given", ()))
    if free is None:
        _refuse_variables(given, "given")
    nodes = [*given, *closed, *(free or ())]
    everywhere = [*programs, *programs_in(*nodes, *(part for p in programs for part in p.parts))]
    symbols = [
        *(s for node in nodes for s in node.symbols),
        *(s for p in everywhere for s in p.data),
    ]
    require_distinct_names(s for s in symbols if s.role in ("data", "variable") and s not in hidden)
    require_one_class_each([*nodes, *(part for p in everywhere for part in p.parts)])
    origin = _file_being_run()
    hints = _as_hints(options.get("hints", ()), origin)
    return {**options, "given": given, "hints": hints, "origin": origin}


def _as_hints(hints: Any, origin: Path | None) -> tuple[Hint, ...] | Path:
    if isinstance(hints, str | os.PathLike):
        return ((origin.parent if origin else Path.cwd()) / hints).resolve()
    listed = tuple(hints) if isinstance(hints, list | tuple) else (hints,)
    if not all(isinstance(hint, Hint) for hint in listed):
        raise ModelError("hints= takes a list made with rs.hint, or the path of a proof script.")
    return listed


def _file_being_run() -> Path | None:
    """The file whose top level is running: a claim made through a function is its caller's."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    file = frame.f_globals.get("__file__") if frame else None
    return Path(file).resolve() if file else None
