"""The claims that one problem is the dual of another, or is equivalent to it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from rsvm_sym.api.claims import transfer
from rsvm_sym.api.problem import Problem
from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.claims.claim import IsDual, SameValue
from rsvm_sym.documents.finding.assertions import (
    NEGATED,
    Assertion,
    NoClaimError,
    Reading,
    asserted,
    doubt,
    reading_of,
)
from rsvm_sym.documents.finding.constants import negated, shifted, with_objective
from rsvm_sym.documents.finding.pairs import ProblemPair
from rsvm_sym.documents.meaning.interpretation import Meaning, Request, names_for
from rsvm_sym.documents.meaning.recipes import carried_out
from rsvm_sym.documents.meaning.roles import Roles, roles_in
from rsvm_sym.documents.meaning.statements import Resolved
from rsvm_sym.documents.outline import Outline, Posed
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.errors import Error
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.printing import to_text
from rsvm_sym.language.program import Program

_EQUAL_VALUES = re.compile(
    r"\b(same|equals?|identical|coincid\w+|agree\w*|match\w*|gap|tight|strong duality|difference"
    r"|is that of|attains?|recovers? the (optim|value))\b",
    re.IGNORECASE,
)


def _both(*sources: Callable[[], Iterable[Reading]]) -> Iterator[Reading]:
    return (reading for source in sources for reading in source())


def name_of(outline: Outline, at: int) -> str:
    """A display's label, or else its line."""
    passage = outline.passages[at]
    return passage.labels[0] if passage.labels else f"line {passage.line}"


def comparison(outline: Outline, pairing: ProblemPair) -> Assertion:
    assertion = _compared(outline, pairing, pairing.first)
    label = name_of(outline, pairing.first.at).removeprefix("line ")
    order = "dual of" if pairing.kind == "dual" else "equivalent to"
    assertion.is_commented, assertion.remedy = pairing.is_commented, f"{order} {label}"
    doubt(assertion, pairing.doubt, pairing.doubt)
    own, second = assertion.excuses, pairing.second
    is_equation = second.draft.link == "=" and not second.draft.tokens[0].startswith("@arg")
    words = outline.lead(second.at) + outline.rest_of_sentence(second.tail.start - 1)
    name = second.draft.prefix
    is_equation = is_equation or (name[-1:] == ["="] and name == pairing.first.draft.prefix)
    if is_equation or _EQUAL_VALUES.search(words + outline.next_sentence(second.tail.start - 1)):
        # What is right only up to a constant then does not pass.
        for reading in assertion.readings:
            reading.excuses = partial(_both, reading.adjusted, reading.excuses)
            reading.adjusted = tuple
            if reading.gloss == NEGATED:
                reading.obstacle = "a minimum is said to equal a maximum, perhaps up to its sign"

    def excuses() -> Iterator[Reading]:
        yield from own()
        for rival in pairing.rivals:
            with suppress(Error):
                other = _compared(outline, pairing, rival)
                yield from (replace(r, gloss=other.says) for r in other.readings if not r.obstacle)

    assertion.excuses = excuses
    return assertion


def _compared(outline: Outline, pairing: ProblemPair, first: Posed) -> Assertion:
    second, is_dual = pairing.second, pairing.kind == "dual"
    if first.problem is None or second.problem is None:
        raise UnreadError(f"the problem at {name_of(outline, first.at)} is not read")
    earlier, later = sorted((first, second), key=lambda site: site.at)
    around = outline.around(earlier.start, later.tail)

    def roles(parts: Sequence[Resolved]) -> list[Roles]:
        a, b = parts
        listed = [] if is_dual else [name for name in b.listed if name in a.names and not a.listed]
        ours = roles_in(a, around, names_for(a, b), listed)
        kept = [] if is_dual and b.listed else [name for name in ours.variables if name in b.names]
        theirs = roles_in(b, around, names_for(b, a), kept, is_dual=True)
        strays = (set(ours.variables) & set(b.names)) ^ (set(theirs.variables) & set(a.names))
        if strays and (
            is_dual or any(name not in a.listed for name in strays & set(ours.variables))
        ):
            error = UnreadError if pairing.is_commented else NoClaimError
            raise error(f"{min(strays)} is a variable of one problem, and not of the other")
        theirs.variables += sorted(strays & set(ours.variables))
        return [ours, theirs]

    request = Request([first.problem, second.problem], around, roles, [first.tail, second.tail])
    relation = "the dual of" if is_dual else "equivalent to"
    says = f"it is {relation} {name_of(outline, first.at)}"
    read = _dual if is_dual else _equivalent
    return asserted(says, [first.at, second.at], request, lambda m: read(m, pairing.is_commented))


def _reading(function: str, meaning: Meaning, is_negated: bool, is_commented: bool) -> Reading:
    first, second = meaning.recipes
    gloss = NEGATED * is_negated
    reading = reading_of(
        function, meaning, first, negated(second) if is_negated else second, gloss=gloss
    )
    if meaning.data_of(0) and not meaning.data_of(0) & meaning.data_of(1) and not is_commented:
        raise NoClaimError("the two problems share no data")
    if strangers := sorted(meaning.data_of(1) - meaning.data_of(0)):
        name = meaning.spellings[strangers[0]]
        reading.obstacle = (
            f"nothing ties {name} to the first problem. Define it in a comment: {name} = …"
        )
    for name in meaning.roles[1].unsure:
        spelt = meaning.spellings.get(name, name)
        if _is_an_idle_bound(name, carried_out(second).program):
            reading.obstacle = f"nothing ties the bound {spelt} to the first problem"
        reading.doubts.append(f"{spelt} is not listed, and may not be a variable")
    return reading


def _is_an_idle_bound(name: str, program: Program) -> bool:
    """Whether, as a variable, it only makes void the one inequality of which it is a side."""
    own = {v for v in program.variables if v.name == name}
    others = set(program.variables) - own
    tied = [
        c
        for c in program.constraints
        if own & {*c.relation.symbols} and others & {*c.relation.symbols}
    ]
    if len(tied) != 1 or tied[0].is_equality or own & {*program.objective.symbols}:
        return False
    return any(root_and_positions(side)[0] in own for side in tied[0].relation.args)


def _flipped(program: Program) -> Program:
    return replace(program, sense="maximize" if program.sense == "minimize" else "minimize")


def _is_convex_somehow(program: Program) -> bool:
    return not (convexity_obstacle(program) and convexity_obstacle(_flipped(program)))


def _require_convex(*programs: Program) -> None:
    for obstacle in filter(None, map(convexity_obstacle, programs)):
        raise UnreadError(f"as it was read, a problem is not shown to be convex ({obstacle})")


def _dual(meaning: Meaning, is_commented: bool) -> Reading:
    is_negated = meaning.recipes[0].function == meaning.recipes[1].function
    reading = _reading("is_dual", meaning, is_negated, is_commented)
    claim = reading.claim
    assert isinstance(claim, IsDual)
    written = claim.written
    if (
        is_negated
        and meaning.parts[1].objective.op == "scalar"
        and meaning.parts[1].objective.args[0].op == "norm"
    ):
        reading.doubts.append("a norm may stand for its square, which has the same minimiser")

    def with_constants(program: Program, gloss: str) -> Iterator[Reading]:
        with suppress(Error):
            for other, constant in shifted(Problem(claim.primal).dual().program, program):
                yield reading.varied(
                    replace(claim, written=other), f"{gloss} the constant {to_text(constant)}"
                )

    def excuses() -> Iterator[Reading]:
        is_assumed = any("definite" in text for text in meaning.assumed)
        _require_convex(
            *[written] * (not _is_convex_somehow(written)), *[claim.primal] * is_assumed
        )
        # As a premise, any formula in the optimal value says that there is one.
        value = Problem(claim.primal).optimum().value
        solvable = value <= value + 1
        yield reading.varied(
            replace(claim, given=(*claim.given, solvable)), "wherever the primal has an optimum"
        )
        if is_negated:
            plain = carried_out(meaning.recipes[1]).program
            yield reading.varied(
                SameValue(claim.primal, plain, given=claim.given), "as another form of the primal"
            )
        scalars = [s for s in claim.primal.data if not s.shape and s.declaration.lower == 0][:2]
        factors = [
            *scalars,
            *(1 / s for s in scalars),
            *claim.primal.sizes[:2],
            *(1 / n for n in claim.primal.sizes[:2]),
        ]
        for factor in [Fraction(1, 2), 2] * is_negated + factors:
            scaled = with_objective(written, factor * written.objective)
            yield reading.varied(replace(claim, written=scaled), f"up to the factor {factor}")
            if is_negated and not hasattr(factor, "shape"):
                yield from with_constants(scaled, f"up to the factor {factor} and")

    reading.adjusted = lambda: with_constants(
        written, "up to its sign and" if is_negated else "up to"
    )
    reading.excuses = excuses
    return reading


def _equivalent(meaning: Meaning, is_commented: bool) -> Reading:
    first, second = meaning.recipes
    reading = _reading("same_value", meaning, first.function != second.function, is_commented)
    claim = reading.claim
    assert isinstance(claim, SameValue)
    ours, theirs = (set(roles.variables) for roles in meaning.roles)

    def solving(source: Program, target: Program, gloss: str) -> Iterator[Reading]:
        if shared := [meaning.symbols[name] for name in sorted(ours & theirs)]:
            with suppress(Error):
                start, end = Problem(source), Problem(target)
                point = {v: start.optimum()[v] for v in map(carried_out, shared)}
                yield reading.varied(transfer(start, end, point=point, given=claim.given), gloss)

    def adjusted() -> Iterator[Reading]:
        back = partial(solving, claim.left, claim.right, "the first problem has other solutions")
        for way in solving(
            claim.right, claim.left, "in that its solutions solve the first problem"
        ):
            yield replace(way, implied=back)
        for other, constant in shifted(claim.left, claim.right):
            yield reading.varied(
                replace(claim, right=other), f"up to the constant {to_text(constant)}"
            )

    def excuses() -> Iterator[Reading]:
        _require_convex(claim.left, claim.right)
        yield from ()

    reading.adjusted, reading.excuses = adjusted, excuses
    if not is_commented and (ours <= theirs or theirs <= ours):
        order = (claim.right, claim.left) if ours <= theirs else (claim.left, claim.right)
        reading.implied = partial(solving, *order, "the values agree, but the solutions differ")
    adds_variables = (ours < theirs or theirs < ours) and first.function == second.function
    if not is_commented and not (adds_variables and meaning.data_of(0) == meaning.data_of(1)):
        reading.doubts.append("`equivalent` may allow a change of variables or of data")
    return reading
