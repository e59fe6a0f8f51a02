"""All that narrows a claim beyond its declarations and its `given`."""

from collections.abc import Iterable, Iterator

from rsvm_sym.calculus.terms import has_variables
from rsvm_sym.claims.claim import (
    Claim,
    Convex,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    IsDual,
    SameValue,
    Transfer,
    Unique,
)
from rsvm_sym.derive.counterpart import counterpart, set_conditions, without_worst_cases
from rsvm_sym.language.annotations import Provided
from rsvm_sym.language.assumptions import HasOptimum, IsCompact, doubtful_sets
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.domain import domain
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.program import Optimal, Program, UniqueOptimum, programs_in


def side_conditions(claim: Claim, *, has_multipliers: bool = False) -> tuple[Condition, ...]:
    """The conditions under which one claim speaks: sets, optima, domains and smoothness.

    `has_multipliers` says that each multiplier which it mentions has been shown to exist.
    """
    nodes, valued, own = _subjects(claim)
    nodes = [*claim.given, *nodes, *(part for program in valued for part in program.parts)]
    solved = programs_in(*nodes)
    nodes += [part for program in solved for part in program.parts]
    priced = set() if has_multipliers else set(_with_multipliers(nodes))
    return distinct(
        (
            *(IsCompact.make((region,)) for region in doubtful_sets(*nodes)),
            *(c for program in solved for c in well_posedness(program)),
            *(HasOptimum.make((), (program, program in priced)) for program in solved),
            *(c for premise in claim.given for c in hidden_in(premise)),
            *own,
        )
    )


def _subjects(claim: Claim) -> tuple[list[Node], list[Program], list[Condition]]:
    """The claim's formulas, the problems that it speaks of as wholes, and what they need."""
    match claim:
        case Holds():
            return [claim.condition], [], _needs(claim.condition)
        case Unique():
            return [UniqueOptimum.make((), (claim.program, claim.names))], [], []
        case Convex():
            return [], [claim.program], well_posedness(claim.program)
        case SameValue() | EquivalentProblems():
            both = [claim.left, claim.right]
            return [], both, [c for program in both for c in well_posedness(program)]
        case IsDual():
            both = [claim.primal, claim.written]
            return [], both, [c for program in both for c in well_posedness(program)]
        case EquivalentSystems():
            sides = (claim.left, claim.right)
            parts = [part for side in sides for part in side.values()]
            needed = [c for side in sides for c in side.side_conditions]
            needed += [c for part in parts for c in _needs(part)]
            return [*parts], [], _about_data(needed)
        case Transfer():
            source = [claim.source.optimum[v] for v in claim.source.variables]
            maps = [*claim.data.values(), *claim.point.values(), *claim.multipliers.values()]
            unmapped = [
                c for c in well_posedness(claim.target) if not set(c.symbols) & {*claim.data}
            ]
            return [*source, *maps], [claim.target], unmapped
    raise TypeError(f"{type(claim).__name__} is not a single claim")


def _needs(node: Node) -> list[Condition]:
    return [*set_conditions(node), *domain(without_worst_cases(node))]


def _about_data(conditions: Iterable[Condition]) -> list[Condition]:
    return [condition for condition in conditions if not has_variables(condition)]


def well_posedness(program: Program) -> list[Condition]:
    """What the data must meet for the problem to be defined."""
    defined = (c for part in counterpart(program).parts for c in domain(part))
    return _about_data((*set_conditions(program), *defined))


def hidden_in(premise: Condition) -> list[Condition]:
    """What a premise needs that its own formula does not show, such as a gradient's smoothness."""
    is_plain = not any(isinstance(part, Provided) for part in premise.walk())
    return [*set_conditions(premise)] if is_plain else _needs(premise)


def _with_multipliers(nodes: Iterable[Node]) -> Iterator[Program]:
    for part in (part for node in nodes for part in node.walk()):
        if isinstance(part, Optimal) and part.is_multiplier:
            yield part.program
