"""A claim of a document, with each way to read it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from rsvm_sym.claims.claim import Claim
from rsvm_sym.documents.meaning.interpretation import Meaning, Request, meanings
from rsvm_sym.documents.meaning.recipes import Call, call, carried_out
from rsvm_sym.documents.outline import Outline
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError
from rsvm_sym.errors import Error

NEGATED = "up to its sign"
_MOST_READINGS = 4
_CONDITIONAL = re.compile(
    r"\b(if|when|whenever|case|suppos\w+|assum\w+|without|instead|modif\w+|replac\w+|add(ing)?"
    r"|approximat\w+|wrong|incorrect|not|ignor\w+|drop\w*|setting|rescal\w+|scaled"
    r"|substitut\w+|plug\w*|eliminat\w+|single)\b",
    re.IGNORECASE,
)
_CONVENTION = re.compile(
    r"\bbase[- ](2|two|10|ten)\b|\bbits\b"
    r"|\b(variables|multipliers)\b[^.$]{0,40}(negative|positive)",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(
    r"\b(?:the|its|an?|this|their|whose|our) ((?:(?!the |an? |its )[\w-]+ ){1,2})"
    r"(?:gradient|solution|minimi[sz]er|maximi[sz]er|lagrangian|dual)\b"
)
# Words before "gradient" or "solution" that leave it what it is.
_PLAIN = re.compile(
    r"optim\w+|unique|closed|form|exact|full|analytic\w*|explicit|global|corresponding|associated"
    r"|lagrang\w+|wolfe|fenchel|following|resulting|known|well|standard|usual|classical|primal"
    r"|lasso|ridge|svm|lp|qp|sdp|least|squares?|regression|logistic|problem|program|s|has|have"
    r"|with|and|is|of|whose|function|objective|loss|cost|convex|concave|so|called|same|above"
)


@dataclass
class Reading:
    """One way to take a claim. `gloss` says how it departs from the plain one.

    If it is refuted, the claim still passes when one of `adjusted` holds. `doubts` forbid a
    refutation, and an `obstacle` forbids any verdict.
    """

    claim: Claim
    meaning: Meaning
    recipe: Call | None = None
    gloss: str = ""
    doubts: list[str] = field(default_factory=list)
    obstacle: str = ""
    adjusted: Callable[[], Iterable["Reading"]] = tuple
    excuses: Callable[[], Iterable["Reading"]] = tuple

    def varied(self, claim: Claim, gloss: str) -> "Reading":
        return Reading(claim, self.meaning, gloss=gloss)


@dataclass
class Assertion:
    """`readings` are equally likely. A refutation stands only if none of `excuses` holds.

    `places` gives the passage of each formula, and the claim stands at the last. `remedy` is a
    comment that settles its doubts.
    """

    says: str
    places: Sequence[int]
    readings: list[Reading]
    excuses: Callable[[], Iterable[Reading]]
    is_commented: bool = False
    remedy: str = ""


def reading_of(function: str, meaning: Meaning, *subjects: Any, gloss: str = "") -> Reading:
    """The claim that this function of `rs` makes of the subjects, under the meaning's premises."""
    given = {"given": call("list", *meaning.given)} if meaning.given else {}
    recipe = call(function, *subjects, **given)
    return Reading(carried_out(recipe), meaning, recipe, gloss, list(meaning.doubts))


def asserted(
    says: str, places: Sequence[int], request: Request, read: Callable[[Meaning], Reading]
) -> Assertion:
    """The likeliest meanings are the readings. The others, and narrower ones, are excuses."""
    found = meanings(request)
    best = [m for m in found if abs(m.cost - found[0].cost) < 0.01 and m.sizes == found[0].sizes]
    readings = [read(meaning) for meaning in best[:_MOST_READINGS]]
    if len(best) > _MOST_READINGS:
        readings[0].obstacle = "it can be read in too many ways"

    def others() -> Iterator[tuple[Meaning, str]]:
        yield from ((meaning, "") for meaning in found if meaning not in best)
        unsure = [name for roles in found[0].roles for name in roles.unsure]
        variants = [(replace(request, narrow=True), "")] * (not request.is_literal)
        for names in [unsure] * (len(unsure) > 1) + [[name] for name in unsure]:
            listed = ", ".join(found[0].spellings.get(name, name) for name in names)
            variants.append((replace(request, swapped=names), f"with another role for {listed}"))
        for variant, gloss in variants:
            with suppress(Error):
                if (meaning := meanings(variant)[0]).recipes != found[0].recipes:
                    yield meaning, gloss

    def excuses() -> Iterator[Reading]:
        for meaning, gloss in others():
            with suppress(Error):
                if not (reading := read(meaning)).obstacle:
                    yield replace(reading, gloss=gloss or reading.gloss)

    return Assertion(says, places, readings, excuses)


def doubt(assertion: Assertion, reason: str, applies: object = True) -> None:
    """Forbid a refutation."""
    for reading in assertion.readings if applies else ():
        reading.doubts.append(reason)


def doubt_conditions(assertion: Assertion, words: str) -> None:
    """The sentence that leads to a formula may restrict it in words."""
    qualifiers = re.findall(r"\w+", " ".join(_QUALIFIED.findall(words.lower())))
    found = [*_CONDITIONAL.finditer(words)][:1]
    unusual = [word[0] for word in found] + [w for w in qualifiers if not _PLAIN.fullmatch(w)]
    if unusual and not assertion.is_commented:
        doubt(assertion, f"its sentence has the word `{unusual[0]}`, and may state a condition")


def doubt_surroundings(assertion: Assertion, outline: Outline) -> None:
    """The text around a claim may change what its formulas mean."""
    first, last = min(assertion.places), max(assertion.places)
    words = outline.words(outline.start_of(first), outline.tail_of(last).stop + 1)
    if (found := _CONVENTION.search(words)) and not assertion.is_commented:
        doubt(assertion, f"the text has `{found[0]}`, which was not used")
    following = (p for p in outline.passages[last + 1 : last + 3] if p.text.strip("¶ "))
    goes_on = any(
        p.kind == "display" and re.match(r"\s*[+-]", p.text) for p in islice(following, 1)
    )
    doubt(assertion, "its formula may go on in the next display", goes_on and first == last)


def each_side(sides: Sequence[Syntax]) -> Iterator[tuple[Syntax, str]]:
    """The sides of a chain after its first, from the last one back, and the words for each."""
    for number in range(len(sides), 1, -1):
        yield sides[number - 1], f", by side {number} of {len(sides)}" * (len(sides) > 2)


class NoClaimError(UnreadError):
    """On a closer look the formulas claim nothing of each other."""
