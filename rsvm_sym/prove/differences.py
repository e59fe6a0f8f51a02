"""Pointing at the conditions and terms in which a hand derivation departs from the derived one.

This is a diagnosis and grades nothing: it lists what could not be matched.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from rsvm_sym.calculus.normal_form.terms import Polynomial
from rsvm_sym.calculus.normal_form.translation import Translator
from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.claims.claim import Claim, EquivalentProblems, EquivalentSystems, Holds, SameValue
from rsvm_sym.derive.counterpart import counterpart
from rsvm_sym.derive.dual import dual
from rsvm_sym.errors import Error
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.conditions import And, Condition, Relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Index
from rsvm_sym.language.system import System
from rsvm_sym.prove.completion import memberships
from rsvm_sym.prove.isolation import in_components
from rsvm_sym.prove.kernel.facts import Stuck
from rsvm_sym.prove.search import attempt, renamings

Conditions = Mapping[str, Condition]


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
    renaming = {}
    for slope, member in memberships(list(derived.values()), derived.subgradients).items():
        free = [g for g in theirs if g.shape == slope.shape and g not in renaming.values()]
        free.sort(key=lambda g, member=member: theirs[g].function != member.function)
        if free:
            renaming[slope] = free[0]
    ours = {name: condition.subs(renaming) for name, condition in derived.items()}
    return _between_conditions(ours, written, sides)


def between_problems(derived: Program, written: Program, sides: tuple[str, str]) -> list[str]:
    """The differences under the renaming of variables that leaves the fewest."""
    first, second = counterpart(derived), counterpart(written)
    found = []
    if first.sense != second.sense:
        found.append(
            f"{sides[0].capitalize()} is to {first.sense}, and {sides[1]} to {second.sense}."
        )
    try:
        options = list(renamings(second, first))[:8]
    except Stuck:
        options = []
    if not options:
        ours, theirs = (", ".join(map(str, p.variables)) for p in (first, second))
        return [
            *found,
            f"{sides[0].capitalize()} has the variables {ours}, and {sides[1]} has {theirs}.",
        ]

    def under(renamed: Program) -> list[str]:
        terms = _between_sums(renamed.objective, second.objective, sides, rescale=False)
        named = (
            {f"constraint {c.name}": c.relation for c in p.constraints} for p in (renamed, second)
        )
        return [f"In the objective, {terms}."] * bool(terms) + _between_conditions(*named, sides)

    return found + min(
        (under(first.subs(renaming)) for renaming in options),
        key=lambda d: (len(d), sum(map(len, d))),
    )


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
    ours, theirs = _unmatched(first, second), _unmatched(second, first)
    found = []
    for name, condition in ours:
        twin = max(theirs, key=lambda other: _likeness(condition, other[1]), default=None)
        if twin is None or _likeness(condition, twin[1]) < Fraction(1, 2):
            found.append(f"{sides[1].capitalize()} lacks {name}: {condition}.")
            continue
        theirs.remove(twin)
        sentence = (
            f"In {name}, {sides[0]} has {condition}, and {sides[1]} has {twin[1]} ({twin[0]})"
        )
        if isinstance(condition, Relation) and isinstance(twin[1], Relation):
            terms = _between_sums(_surplus(condition), _surplus(twin[1]), sides, rescale=True)
            sentence += f". With all terms on one side, {terms}" if terms else ""
        found.append(sentence + ".")
    return found + [f"Only {sides[1]} has {name}: {condition}." for name, condition in theirs]


def _unmatched(conditions: Conditions, others: Conditions) -> list[tuple[str, Condition]]:
    """The conditions that are not shown to follow from `others`."""
    parts = [(n, p) for n, c in conditions.items() for p in (c.args if isinstance(c, And) else [c])]
    given = tuple(others.values())
    if not _follows_at_all(given):
        return [(n, p) for n, p in parts if not any(_follows(p, (other,)) for other in given)]
    return [(name, part) for name, part in parts if not _follows(part, given)]


def _follows_at_all(given: tuple[Condition, ...]) -> bool:
    """Whether the conditions are free of an evident contradiction, which would block any proof."""
    return not given or _follows(given[0], given)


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
    translator = Translator()
    ours, theirs = ([(t, _entry(translator, t, e)) for t in _terms(e)] for e in (a, b))
    totals = [Polynomial.of(t for _, p in side for t in p.terms) for side in (ours, theirs)]
    known = dict(totals[1].terms)
    ratios = Counter(Fraction(c) / known[m] for m, c in totals[0].terms if m in known)
    ratio = ratios.most_common(1)[0][0] if rescale and ratios else Fraction(1)
    odd = {monomial for monomial, _ in (totals[0] - totals[1].scaled(ratio)).terms}
    if not odd:
        return ""
    only = [
        tidy(scale * add(*(term for term, p in side if odd & {m for m, _ in p.terms})))
        for side, scale in ((ours, 1), (theirs, ratio))
    ]
    return f"{sides[0]} has {only[0]} where {sides[1]} has {only[1]}"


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
