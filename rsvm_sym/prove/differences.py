"""Pointing at the conditions and terms in which a hand derivation departs from the derived one.

This is a diagnosis and grades nothing: it lists what could not be matched.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.claims.claim import Claim, EquivalentProblems, EquivalentSystems, Holds, SameValue
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import dual
from rsvm_sym.errors import Error
from rsvm_sym.kernel.polynomials import Polynomial
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.conditions import And, Condition, Relation, forall
from rsvm_sym.language.expression import Expression, constant
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.system import System
from rsvm_sym.prove.completion import memberships
from rsvm_sym.prove.equal_values import renamings
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import in_components
from rsvm_sym.prove.search import attempt
from rsvm_sym.prove.tactics.logic import Stuck

Conditions = Mapping[str, Condition]
Parts = list[tuple[str, Condition]]

MAX_RENAMINGS = 8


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
    """The differences under the renaming of variables that leaves the fewest.

    A variable is negated or exchanged only if that leaves fewer, and then the result says so.
    """
    first, second = counterpart(derived), counterpart(written)
    ours, theirs = sides[0].capitalize(), sides[1]
    found = []
    if first.sense != second.sense:
        found.append(f"{ours} is to {first.sense}, and {theirs} to {second.sense}.")
    try:
        # Only a free variable, such as an equality's multiplier, has a sign that is a convention.
        bounds = [c.relation for c in first.constraints if not c.is_equality]
        signed = {c.symbols[0] for c in bounds if len(c.symbols) == 1}
        options = [
            r
            for r in renamings(second, first)
            if all(isinstance(r[v], Symbol) for v in signed & set(r))
        ]
    except Stuck:
        options = []
    if not options:
        names = [", ".join(map(str, p.variables)) for p in (first, second)]
        return [*found, f"{ours} has the variables {names[0]}, and {theirs} has {names[1]}."]

    def under(renamed: Program) -> list[str]:
        terms = _between_sums(renamed.objective, second.objective, sides, rescale=False)
        conditions = _between_conditions(_constraints(renamed), _constraints(second), sides)
        return [f"In the objective, {terms}.", *conditions] if terms else conditions

    candidates = [(under(first.subs(r)), _disguises(r)) for r in options[:MAX_RENAMINGS]]
    best, disguises = min(candidates, key=lambda c: (len(c[0]), len(c[1]), sum(map(len, c[0]))))
    if best and disguises:
        best[-1] += f" Throughout, {sides[0]} is quoted with {' and '.join(disguises)}."
    if best and (first, second) != (derived, written):
        best[-1] += " Worst cases are quoted as worked out."
    return found + best


def _disguises(renaming: Mapping[Symbol, Expression]) -> list[str]:
    """The changes of sign and exchanges of names, under which a formula reads as another."""
    return [
        f"{new} in place of {old}"
        for old, new in renaming.items()
        if new != old and (new in renaming or not isinstance(new, Symbol))
    ]


def _constraints(program: Program) -> Conditions:
    return {f"constraint {family.name}": family.relation for family in program.constraints}


def behind(claim: Claim) -> tuple[str, ...]:
    """What differs between the two sides of an equivalence, or from a derived dual."""
    with contextlib.suppress(Error):
        match claim:
            case EquivalentSystems():
                return tuple(between_systems(claim.left, claim.right, ("the first", "the second")))
            case SameValue() if claim.left.sense != claim.right.sense:
                sides = ("the first's derived dual", "the second")
                return tuple(between_problems(dual(claim.left), claim.right, sides))
            case EquivalentProblems():
                return tuple(between_problems(claim.left, claim.right, ("the first", "the second")))
    return ()


def _between_conditions(first: Conditions, second: Conditions, sides: tuple[str, str]) -> list[str]:
    ours, theirs = _without_twins(_parts(first), _parts(second))
    missing, extra = _unentailed(ours, second), _unentailed(theirs, first)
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
                terms = _between_sums(_surplus(condition), _surplus(twin[1]), sides, rescale=True)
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
    return attempt(Holds(condition, given=given)).verdict.status == "proved"


def _likeness(a: Condition, b: Condition) -> Fraction:
    shared = Fraction(len(set(a.symbols) & set(b.symbols)), len({*a.symbols, *b.symbols}) or 1)
    kinds = [(type(c), getattr(c, "operator", None) == "==") for c in (a, b)]
    return shared if kinds[0] == kinds[1] else shared / 2


def _surplus(comparison: Relation) -> Expression:
    return comparison.left - comparison.right


def _between_sums(a: Expression, b: Expression, sides: tuple[str, str], rescale: bool) -> str:
    """The terms that only one side has, once the other is scaled to agree in as many as it can."""
    translator = Translator([a, b])
    ours, theirs = ([(t, _entry(translator, t, e)) for t in _terms(e)] for e in (a, b))
    totals = [Polynomial.of(t for _, p in side for t in p.terms) for side in (ours, theirs)]
    known = dict(totals[1].terms)
    ratios = Counter(Fraction(c) / known[m] for m, c in totals[0].terms if m in known)
    ratio = ratios.most_common(1)[0][0] if rescale and ratios else Fraction(1)
    odd = {monomial for monomial, _ in (totals[0] - totals[1].scaled(ratio)).terms}
    if not odd:
        return ""
    only = [
        tidy(constant(scale) * add(*(term for term, p in side if odd & {m for m, _ in p.terms})))
        for side, scale in ((ours, 1), (theirs, ratio))
    ]
    scaled = "" if ratio == 1 else f", once it is multiplied by {constant(ratio)}"
    return f"{sides[0]} has {only[0]} where {sides[1]} has {only[1]}{scaled}"


def _entry(translator: Translator, term: Expression, whole: Expression) -> Polynomial:
    """The normal form of a term's entry, with free indices named by their order and size alone."""
    scalar = in_components(term + 0 * whole >= 0)
    counts: Counter[object] = Counter()
    renaming = {}
    for index in dict.fromkeys((*whole.free_indices, *scalar.free_indices)):
        counts[index.size] += 1
        renaming[index] = Index.make((), (f"#{counts[index.size]}", index.size))
    return translator.polynomial(scalar.left.subs(renaming))


def _terms(e: Expression) -> list[Expression]:
    """The expression as a list of terms, with scalar factors and sums taken inside brackets."""
    if isinstance(e, Plus):
        return [term for part in e.args for term in _terms(part)]
    if isinstance(e, Sum):
        return [e.make((term, *e.args[1:])) for term in _terms(e.body)]
    if isinstance(e, Times):
        split = [k for k, factor in enumerate(e.args) if len(_terms(factor)) > 1]
        if len(split) == 1:
            (k,) = split
            return [multiply(*e.args[:k], term, *e.args[k + 1 :]) for term in _terms(e.args[k])]
    return [e]
