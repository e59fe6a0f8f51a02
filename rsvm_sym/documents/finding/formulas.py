"""The claims of single displays: a gradient, a closed-form minimiser, and whatever `holds`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from rsvm_sym.calculus.curvature import convexity_obstacle
from rsvm_sym.calculus.terms import is_affine
from rsvm_sym.documents.finding.assertions import (
    Assertion,
    NoClaimError,
    Reading,
    asserted,
    doubt,
    reading_of,
)
from rsvm_sym.documents.finding.comparisons import name_of
from rsvm_sym.documents.meaning.facts import rational
from rsvm_sym.documents.meaning.interpretation import Meaning, Request, meanings
from rsvm_sym.documents.meaning.recipes import Call, call, carried_out
from rsvm_sym.documents.meaning.roles import Roles, roles_in
from rsvm_sym.documents.meaning.sets import call_form, named
from rsvm_sym.documents.meaning.statements import Resolved
from rsvm_sym.documents.outline import Outline, Posed
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS, clauses, flattened
from rsvm_sym.documents.parsing.syntax import NOTHING, Syntax, UnreadError, node, stem
from rsvm_sym.documents.parsing.tokens import normalised
from rsvm_sym.errors import Error

_SOLVES = re.compile(
    r"solution|minimi[sz]er|maximi[sz]er|closed.form|optimum|optimal|solved", re.IGNORECASE
)


def holding(outline: Outline, at: int) -> Assertion:
    """Each relation of the display holds, for all that the declarations allow."""
    stated = flattened(clauses(normalised(outline.passages[at].text)))
    if not any(tree.op == "chain" for tree in stated):
        raise UnreadError("it states no relation")
    around = outline.around(outline.start_of(at), outline.tail_of(at))
    request = Request(
        [node("clauses", *stated)], around, lambda _: [Roles()], assumes=False, is_literal=True
    )

    def read(meaning: Meaning) -> Reading:
        if not meaning.recipes[0].args:
            raise UnreadError("it states no relation")
        first, *others = meaning.recipes[0].args
        for other in others:
            first = call("&", first, other)
        return reading_of("holds", meaning, first)

    return replace(asserted("it holds", [at], request, read), is_commented=True)


def gradient(outline: Outline, at: int, chain: Syntax, claimed: Syntax) -> Assertion | None:
    """∇f(x) = …, for an f that the document defines. An equation ∇f(x) = 0 claims nothing."""
    sides = [side for side in chain.args if rational(side) != 0]
    is_a_derivative = len(sides) > 1 and sides[0].op in ("gradient", "higher derivative")
    if set(chain.text.split()) - {"=", ":="} or not is_a_derivative:
        return None
    (over, subject), tail = sides[0].args, outline.tail_of(at)
    bare = named(subject, ())
    applied = call_form(subject) or (bare and (bare[0], None))
    around = outline.around(outline.start_of(at), tail)
    fact = applied and around.latest("function", applied[0].text)
    if not applied or not fact or claimed not in sides or claimed.names("gradient"):
        return None
    if fact.value[1] is None:
        raise UnreadError(f"the definition of {applied[0].written} is not read")
    if sides[0].op != "gradient":
        raise UnreadError("only first derivatives are checked")
    parameters, body = fact.value
    if applied[1] is not None and [p[:3] for p in parameters] != [a[:3] for a in applied[1]]:
        raise UnreadError("its arguments are not those of the function's definition")
    if over == NOTHING and len(parameters) != 1:
        return None
    point = parameters[0] if over == NOTHING else over
    around = outline.around(min(around.start, outline.start_of(fact.at)), tail)

    def roles(parts: Sequence[Resolved]) -> list[Roles]:
        function, variable, value = parts[0].objective.args[0].args
        if variable.op != "ref":
            raise UnreadError("it is taken in a formula, and not in a symbol")
        if variable.text not in function.names("ref"):
            raise NoClaimError("it is not a gradient in a symbol of the function")
        if set(value.names("ref")) - set(function.names("ref")):
            raise UnreadError("it has symbols that the function lacks")
        return [Roles([variable.text])]

    def read(meaning: Meaning) -> Reading:
        function, entry, value = meaning.recipes[0].args
        variable = meaning.symbols[meaning.roles[0].variables[0]]
        derived = _same_entry(entry, variable, call("grad", function, variable))
        reading = reading_of("identity", meaning, derived, value)
        if len(sides) < len(chain.args):
            factors = (-1, 2, -2, Fraction(1, 2), Fraction(-1, 2))
            reading.adjusted = lambda: (
                reading_of(
                    "identity",
                    meaning,
                    derived,
                    call("*", Fraction(k), value),
                    gloss=f"up to the factor {k}, since it is set to 0",
                )
                for k in factors
            )
        return reading

    request = Request([node("derivative", body, point, claimed)], around, roles, assumes=False)
    assertion = asserted(f"it is the gradient of {applied[0].written}", [at], request, read)
    assertion.source = fact.at
    meaning = assertion.readings[0].meaning
    symmetry = f"{meaning.spellings[meaning.roles[0].variables[0]]} is symmetric"
    if symmetry in meaning.assumed:
        assertion.contrary = f"it holds if {symmetry}, and that would hide a lost transpose"
    doubt(
        assertion, "the function is defined in another section", "§" in outline.words(fact.at, at)
    )
    lacks_point = not set(point.names()[:1]) & set(claimed.names())
    says_so = re.search(r"optimal|stationar|condition|KKT|satisf", outline.lead(at))
    is_condition = says_so and len(sides) == len(chain.args)
    is_fixed = lacks_point and (len(parameters) == 1 or claimed is not sides[1])
    is_fixed = is_fixed and not _is_affine(meaning)
    doubt(assertion, "it may be a condition on the point", is_condition or is_fixed)
    return assertion


def _is_affine(meaning: Meaning) -> bool:
    """Then the gradient is the same everywhere, and an equation for it picks out no point."""
    variable = carried_out(meaning.symbols[meaning.roles[0].variables[0]])
    return is_affine(carried_out(meaning.recipes[0].args[0]), [variable])


def _same_entry(entry: Call, variable: Call, array: Call) -> Call:
    """The entry of the array that `entry` is of the variable."""
    if entry == variable:
        return array
    return entry._replace(args=(_same_entry(entry.args[0], variable, array), *entry.args[1:]))


def minimiser(
    outline: Outline, site: Posed, at: int, chain: Syntax | None = None, value: Syntax = NOTHING
) -> Assertion | None:
    """argmin f(x) = …, or x* = … after a problem, where the words call it the solution."""
    problem = site.problem
    if problem is None:
        return None
    if chain is None:
        if problem.value is None or len(problem.listed) != 1:
            return None
        point, value, subscripts = problem.listed[0], problem.value, tuple[Syntax, ...]()
    else:
        symbol = named(chain.args[0], INDEX_LETTERS)
        if (
            not symbol
            or symbol[1][1:]
            or set(chain.text.split()) != {"="}
            or not _SOLVES.search(outline.lead(at))
        ):
            return None
        point = Syntax("sym", (), stem(symbol[0].text), symbol[0].written)
        subscripts = symbol[1]
        known = {name for tree in (problem.objective, *problem.clauses) for name in tree.names()}
        primal = site.primal and site.primal.problem
        if point.text not in known and primal and point.text in primal.objective.names():
            raise UnreadError("another problem stands between it and its own")
        if point.text not in known or re.search(r"_\d", symbol[0].text):
            return None
    around = outline.around(site.start, outline.tail_of(at))
    entry = node("sub", point, *subscripts) if subscripts else point

    def roles(parts: Sequence[Resolved]) -> list[Roles]:
        own = roles_in(parts[0], around)
        names = parts[1].objective.args[0].args[1].names("ref")
        if point.text not in own.variables or not names:
            raise NoClaimError("it gives no variable in terms of the data")
        if set(names) & set(own.variables):
            raise UnreadError("it is given in terms of a variable, and not of the data alone")
        return [own, Roles()]

    def read(meaning: Meaning) -> Reading:
        if meaning.data_of(1) - meaning.data_of(0):
            raise UnreadError("it has symbols that the problem lacks")
        stated, (variable, formula) = meaning.recipes[0], meaning.recipes[1].args
        whole = meaning.symbols[point.text] if subscripts else variable
        optimum = _same_entry(variable, whole, call("optimum", stated, whole))
        reading = reading_of("identity", meaning, optimum, formula)

        def excuses() -> Iterator[Reading]:
            if len(meaning.roles[0].variables) > 1 or convexity_obstacle(
                carried_out(stated).program
            ):
                raise UnreadError("the solution need not be unique")
            attained = call("subs", stated.args[0], variable, formula)
            yield reading_of(
                "identity",
                meaning,
                call("value", stated),
                attained,
                gloss="as one solution of several",
            )

        def with_less_assumed() -> Iterator[Reading]:
            """An assumption that convexity does not need may be what hides a lost case."""
            for name in meaning.spellings:
                with suppress(Error):
                    wider = meanings(replace(request, unassumed=[name]))[0]
                    dropped = [text for text in meaning.assumed if text not in wider.assumed]
                    if dropped and not convexity_obstacle(carried_out(wider.recipes[0]).program):
                        gloss = f"it fails unless {dropped[0]}, which the text does not say"
                        yield replace(read(wider), gloss=gloss)

        reading.excuses, reading.implied = excuses, with_less_assumed
        return reading

    request = Request(
        [problem, node("chain", entry, value, text="=")], around, roles, [site.tail, range(0)]
    )
    return asserted(
        "it is the solution" + f" of {name_of(outline, site.at)}" * (site.at != at),
        [site.at, at],
        request,
        read,
    )
