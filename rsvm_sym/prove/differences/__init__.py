"""Pointing at the conditions and terms in which a hand derivation departs from the derived one.

This is a diagnosis and grades nothing: it lists what could not be matched.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from rsvm_sym.claims.claim import (
    Claim,
    DualValue,
    EquivalentProblems,
    EquivalentSystems,
    Holds,
    SameValue,
)
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import dual
from rsvm_sym.errors import Error
from rsvm_sym.language.conditions import And, Condition, Relation, eq, forall
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.system import System
from rsvm_sym.numbers.elementary import needs
from rsvm_sym.prove.completion import memberships
from rsvm_sym.prove.differences.matching import matching
from rsvm_sym.prove.differences.probes import Probes
from rsvm_sym.prove.differences.terms import between_sums
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.search import attempt

Conditions = Mapping[str, Condition]
Parts = list[tuple[str, Condition]]


@dataclass(frozen=True, repr=False)
class Differences:
    """One sentence for each difference. It is false when there is none."""

    found: tuple[str, ...]

    def __iter__(self) -> Iterator[str]:
        return iter(self.found)

    def __len__(self) -> int:
        return len(self.found)

    def __repr__(self) -> str:
        return "\n".join(self.found) or "Every condition and term matches."


def between_systems(derived: System, written: System, sides: tuple[str, str]) -> list[str]:
    """`sides` names the two in the sentences."""
    conditions = list(written.values())
    variables = [s for c in conditions for s in c.symbols if s.role == "variable"]
    theirs = memberships(conditions, variables)
    renaming: dict[Symbol, Symbol] = {}
    for slope, member in memberships(list(derived.values()), derived.subgradients).items():
        free = [g for g in theirs if g.shape == slope.shape and g not in renaming.values()]
        if free:
            renaming[slope] = next(
                (g for g in free if theirs[g].function == member.function), free[0]
            )
    ours = {name: condition.subs(renaming) for name, condition in derived.items()}
    return _between_conditions(ours, written, sides)


def between_problems(derived: Program, written: Program, sides: tuple[str, str]) -> list[str]:
    """The differences once the variables are matched, or else that they cannot be."""
    found = _once_matched(derived, written, sides, ())
    if found is not None:
        return found
    names = [", ".join(map(str, counterpart(p).variables)) for p in (derived, written)]
    return [
        *_senses(derived, written, sides),
        f"{sides[0].capitalize()} has the variables {names[0]}, and {sides[1]} has {names[1]}. "
        "They could not be matched, so no terms or constraints were compared.",
    ]


def _senses(first: Program, second: Program, sides: tuple[str, str]) -> list[str]:
    sentence = f"{sides[0].capitalize()} is to {first.sense}, and {sides[1]} to {second.sense}."
    return [sentence] * (first.sense != second.sense)


def _once_matched(
    derived: Program, written: Program, sides: tuple[str, str], given: Sequence[Condition]
) -> list[str] | None:
    """A part is blamed only where a point shows that it makes a difference."""
    first, second = counterpart(derived), counterpart(written)
    probes = Probes([*first.parts, *second.parts], given)
    if (match := matching(first, second, probes)) is None:
        return None
    renamed, found = first.subs(match.renaming), []
    known = [[*needs(*p.parts), *p.parts[1:]] for p in (renamed, second)]
    same = eq(renamed.objective, second.objective)
    if not match.has_equal_objectives and probes.breaks(same, known[0]):
        terms = between_sums(renamed.objective, second.objective, sides, rescale=False)
        found += [f"In the objective, {terms}."] * bool(terms)
    ours, theirs = (
        [(f"constraint {c.name}", c.relation) for c in p.constraints if c.name not in twins]
        for side, p in enumerate((renamed, second))
        for twins in [{pair[side] for pair in match.twins}]
    )
    missing = [part for part in ours if probes.breaks(part[1], known[1])]
    extra = [part for part in theirs if probes.breaks(part[1], known[0])]

    def is_suspect(condition: Condition) -> bool:
        """Whether it is neither redundant, nor a derived constraint in other words."""
        rest = [c for c in known[1] if c != condition]
        is_alone = all(
            probes.breaks(c, known[1]) or probes.breaks(condition, [*rest, c])
            for _, c in ours
            if set(c.symbols) == set(condition.symbols)
        )
        return is_alone and probes.breaks(condition, rest)

    theirs = [part for part in theirs if part in extra or (missing and is_suspect(part[1]))]
    found += _sentences(ours, theirs, missing, extra, sides)
    if found and (disguises := _disguises(match.renaming)):
        found[-1] += f" Throughout, {sides[0]} is quoted with {' and '.join(disguises)}."
    if found and (first, second) != (derived, written):
        found[-1] += " Worst cases are quoted as worked out."
    return _senses(first, second, sides) + found


def _disguises(renaming: Mapping[Symbol, Expression]) -> list[str]:
    """The changes of variables and exchanges of names, under which a formula reads as another."""
    return [
        f"{new} in place of {old}"
        for old, new in renaming.items()
        if new != old and (new in renaming or not isinstance(new, Symbol))
    ]


def behind(claim: Claim) -> tuple[str, ...]:
    """What differs between the two sides of an equivalence, or from a derived dual."""
    found, sides = None, ("the first", "the second")
    with contextlib.suppress(Error):
        match claim:
            case EquivalentSystems():
                found = between_systems(claim.left, claim.right, sides)
            case DualValue():
                sides = ("the derived dual", "the written one")
                found = _once_matched(claim.left, claim.right, sides, claim.given)
            case SameValue() if claim.left.sense != claim.right.sense:
                if is_written_first(claim):
                    sides = ("the second's derived dual", "the first")
                    found = _once_matched(dual(claim.right), claim.left, sides, claim.given)
                else:
                    sides = ("the first's derived dual", "the second")
                    found = _once_matched(dual(claim.left), claim.right, sides, claim.given)
            case EquivalentProblems():
                found = _once_matched(claim.left, claim.right, sides, claim.given)
    return tuple(found or ())


def is_written_first(claim: SameValue | EquivalentProblems) -> bool:
    """Whether the second problem is the stated one, and the first is what was made of it.

    So it is if the second is derived and the first is like it, if only the second is uncertain, or
    if the second minimises, and its constraints give their names to the first's variables.
    """

    def priced(primal: Program, other: Program) -> int:
        return len({c.name for c in primal.constraints} & {v.name for v in other.variables})

    left, right = claim.left, claim.right
    if is_derived(left) or is_derived(right):
        return left.sense == right.sense and not is_derived(left)
    uncertain = [any(s.role == "uncertain" for s in p.symbols) for p in (left, right)]
    if any(uncertain):
        return not uncertain[0]
    is_dual_first = (left.sense, right.sense) == ("maximize", "minimize")
    return is_dual_first and priced(right, left) > priced(left, right)


def is_derived(program: Program) -> bool:
    return any(derivation.result == program for derivation in program.derivations)


def unmatched(first: Conditions, second: Conditions) -> tuple[Parts, Parts]:
    """The parts of each that do not have the normal form of one in the other."""
    return _without_twins(_parts(first), _parts(second))


def _between_conditions(first: Conditions, second: Conditions, sides: tuple[str, str]) -> list[str]:
    ours, theirs = unmatched(first, second)
    return _sentences(ours, theirs, _unentailed(ours, second), _unentailed(theirs, first), sides)


def _sentences(
    ours: Parts, theirs: Parts, missing: Parts, extra: Parts, sides: tuple[str, str]
) -> list[str]:
    """Each of `ours` is set against the likest of `theirs`, if either is `missing` or `extra`."""
    found = []
    for part in sorted(ours, key=lambda part: part not in missing):
        name, condition = part
        twin = max(theirs, key=lambda other: _likeness(condition, other[1]), default=None)
        if twin is None or _likeness(condition, twin[1]) < Fraction(1, 2):
            found += [f"{sides[1].capitalize()} lacks {name}: {condition}."] * (part in missing)
        elif part in missing or twin in extra:
            theirs.remove(twin)
            found.append(f"In {name}, {sides[0]} has {condition}, and {sides[1]} has {twin[1]}.")
            if isinstance(condition, Relation) and isinstance(twin[1], Relation):
                terms = between_sums(_surplus(condition), _surplus(twin[1]), sides, rescale=True)
                found[-1] += f" With all terms on one side, {terms}." if terms else ""
    return found + [f"Only {sides[1]} has {n}: {c}." for n, c in theirs if (n, c) in extra]


def _parts(conditions: Conditions) -> Parts:
    return [(n, p) for n, c in conditions.items() for p in (c.args if isinstance(c, And) else [c])]


def _without_twins(ours: Parts, theirs: Parts) -> tuple[Parts, Parts]:
    """Each list, less the conditions that have the normal form of one in the other."""
    translator = Translator(c for _, c in (*ours, *theirs))
    form = {c: translator.polynomial(forall(c, *c.free_indices)) for _, c in (*ours, *theirs)}
    shared = {form[c] for _, c in ours} & {form[c] for _, c in theirs}
    return [p for p in ours if form[p[1]] not in shared], [
        p for p in theirs if form[p[1]] not in shared
    ]


def _unentailed(parts: Parts, others: Conditions) -> Parts:
    """The conditions that are not shown to follow from `others`."""
    return [(name, part) for name, part in parts if not _follows(part, tuple(others.values()))]


def _follows(condition: Condition, given: tuple[Condition, ...]) -> bool:
    # A point that shows the contrary is found much sooner than a search for a proof fails.
    with contextlib.suppress(Error):
        if Probes([condition, *given], ()).breaks(condition, given):
            return False
    return attempt(Holds(condition, given=given)).verdict.status == "proved"


def _likeness(a: Condition, b: Condition) -> Fraction:
    shared = Fraction(len(set(a.symbols) & set(b.symbols)), len({*a.symbols, *b.symbols}) or 1)
    kinds = [(type(c), getattr(c, "operator", None) == "==") for c in (a, b)]
    return shared if kinds[0] == kinds[1] else shared / 2


def _surplus(comparison: Relation) -> Expression:
    return comparison.left - comparison.right
