"""A claim of a document, with each way to read it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rsvm_sym.claims.claim import Claim
from rsvm_sym.documents.meaning.interpretation import Meaning, Request, meanings
from rsvm_sym.documents.meaning.recipes import Call, call, carried_out
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError
from rsvm_sym.errors import Error

NEGATED = "up to its sign"
_MOST_READINGS = 4
_LONGER_SUMS = ((0,), (1,), (0, 1))


@dataclass
class Reading:
    """One way to take a claim. `gloss` says how it departs from the plain one.

    If it is refuted, the claim still passes when one of `adjusted` holds. `doubts` forbid a
    refutation, and an `obstacle` forbids any verdict. It does not pass if one of `implied`, which
    a reader would take it to say too, is refuted.
    """

    claim: Claim
    meaning: Meaning
    recipe: Call | None = None
    gloss: str = ""
    doubts: list[str] = field(default_factory=list)
    obstacle: str = ""
    adjusted: Callable[[], Iterable["Reading"]] = tuple
    excuses: Callable[[], Iterable["Reading"]] = tuple
    implied: Callable[[], Iterable["Reading"]] = tuple

    def varied(self, claim: Claim, gloss: str) -> "Reading":
        return Reading(claim, self.meaning, gloss=gloss)


@dataclass
class Assertion:
    """`readings` are equally likely. A refutation stands only if none of `excuses` holds.

    `places` gives the passage of each formula, and the claim stands at the last. `remedy` is a
    comment that settles its doubts, and `source` is the passage that defines its function. If some
    text around it is `not_understood`, only a wrong sign or number is refuted, and only if its own
    sentence is plain. Words of `generality` forbid a pass that needs a side condition, and a
    `contrary` any pass.
    """

    says: str
    places: Sequence[int]
    readings: list[Reading]
    excuses: Callable[[], Iterable[Reading]]
    is_commented: bool = False
    remedy: str = ""
    source: int | None = None
    not_understood: str = ""
    is_sentence_plain: bool = True
    generality: str = ""
    contrary: str = ""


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
        for sums in _LONGER_SUMS:
            gloss = "if a sum without brackets takes in the terms after it"
            variants.append((replace(request, longer_sums=sums), gloss))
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


def each_side(sides: Sequence[Syntax]) -> Iterator[tuple[Syntax, str]]:
    """The sides of a chain after its first, from the last one back, and the words for each."""
    for number in range(len(sides), 1, -1):
        yield sides[number - 1], f", by side {number} of {len(sides)}" * (len(sides) > 2)


class NoClaimError(UnreadError):
    """On a closer look the formulas claim nothing of each other."""
