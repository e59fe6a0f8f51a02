"""What the text around a claim forbids: a refutation, or any verdict."""

import re
from contextlib import suppress
from itertools import chain

from rsvm_sym.documents.finding.assertions import Assertion, doubt
from rsvm_sym.documents.finding.prose import (
    not_understood,
    said_of,
    text_around,
    unknown_of_a_matrix,
    unknown_words,
)
from rsvm_sym.documents.finding.subjects import another_subject
from rsvm_sym.documents.gathering import phrases
from rsvm_sym.documents.outline import Outline
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.documents.parsing.tokens import LAYOUT, RELATIONS, normalised

_GOES_ON = "its formula may go on in the next display"

# Words that can excuse even a sign or a numerical factor, which no condition on the data can.
_RESCALING = re.compile(
    r"\b(?:(?:re)?scal(?:e[ds]?|ing)|halv\w+|half(?!.?space)|twice|doubl\w+|factors?|proportional\w*|absorb\w*"
    r"|multipl(?:y|ying|ied)|divid\w+|up to|drop\w*|omit\w*|ignor\w+|neglect\w*|approximat\w+"
    r"|signs?|negat(?:e[ds]?|ing|ion)|(?<!non-)(?<!non )negative(?! log.likelihood)"
    r"|non-?positive|minus|opposite"
    r"|flip\w*|revers\w+|swap\w*|convention\w*|replac\w+|instead|modif\w+|redefin\w+|renam\w+"
    r"|change of variables?|complex|wirtinger|wrong|incorrect|mistake\w*|erroneous\w*|tempting"
    r"|we squar\w+|squaring|(?:is|are) (?:now )?squared|off-diagonal|each (?:pair|edge))\b"
)
_ADDED_CONSTRAINT = re.compile(
    r"\b(also|further|additionally|now) (requir|demand|constrain|ask|want)\w*"
    r"|\b(add(s|ing|ed|itional)?|extra|impos\w+|enforc\w+|restrict\w*)"
    r"( +(the|an?|that|to))? +(\$|(\w+ )?constraint)",
    re.IGNORECASE,
)
_ALTERS_THE_PROBLEM = re.compile(
    r"\b(?:restrict|forbid|prohibit|disallow|rule[sd]? out|variant|modif|in addition|additional"
    r"|integer|integral|remov|long.only|short.sell|short sale)\w*"
    r"|\b(?:non-?negativ|positivity)\w* (?:constraint|solution|weight|version|case)",
    re.IGNORECASE,
)
_GENERALITY = re.compile(
    r"\b(?:whatever|regardless|irrespective|no matter|always|even (?:if|when|for|though)|deficient"
    r"|(?<!non-)singular(?! value)|(?:any|arbitrary) rank|underdetermined|(?:multi)?collinear\w*"
    r"|(?:more|fewer) \w+ than|without any|no assumptions?|(?:not|never) (?:be )?invertible)\b"
)
_OF_OTHER_SIGNS = re.compile(
    r"\b(?:(?<!non-)(?<!non )negative\w*|non-?positive|signs?|signed|seeking|eigenvalues?"
    r"|(?:below|under|than|be|or) zero|indefinite|saddle|non-?convex|concave|not convex"
    r"|loving|unrestricted|any (?:real|value|number)|(?:a|non-?|un)symmetric|directed)\b"
)
_QUANTIFIER = re.compile(r"\b(?:every|all|any|each|arbitrary|whatever)\b(?= (?:\w+ ){0,3} ?\$)")
_TURNS_A_SIGN = re.compile(
    r"\b(?:non-?positive|(?<!non-)(?<!non )negative(?! log)|opposite|flipped|reversed)\b"
)
_ASSUMED = re.compile(r"(.+?)(?: > 0| (is (?:positive \w+|symmetric)))")
_SIGNED_VARIABLES = re.compile(
    r"(?<!dual )\b(?:variables?|unknowns?|solutions?) (?:[a-z]+ ){1,4}(?:non-?negative|positive)\b"
    r"|\bover (?:the |all )?(?:non-?negative|positive)\b"
)


def doubt_surroundings(assertion: Assertion, outline: Outline) -> None:
    """The text around a claim may change what its formulas mean."""
    last = max(assertion.places)
    first = min(assertion.places) if assertion.source is None else min(assertion.source, last)
    if not assertion.is_commented:
        words = ". ".join([text_around(outline, first, last), *outline.conventions(first)])
        if rescaling := _RESCALING.search(words.lower()):
            doubt(assertion, f"the text has `{rescaling[0]}`, which was not used")
        assertion.generality = "".join(_GENERALITY.findall(words.lower())[:1])
        assertion.contrary = assertion.contrary or _contrary(
            assertion, outline, words.lower(), (first, last)
        )
        roles = assertion.readings[0].meaning.roles
        new = {*roles[-1].variables} - {*roles[0].variables}
        assertion.not_understood = next(not_understood(outline, first, last, new), "")
        own = f"{outline.lead(last)} {outline.rest_of_sentence(last)}"
        assertion.is_sentence_plain = not any(unknown_words(own))
        obstacle = another_subject(outline, first, last)
        if len({*assertion.places}) > 1 and (change := _change(assertion, outline, last)):
            obstacle = f"the text has `{change}`, and may change the problem"
        for reading in assertion.readings:
            reading.obstacle = obstacle or reading.obstacle
    if last not in outline.posed_at and (rest := _signed_sequel(outline, last)):
        doubt(assertion, _GOES_ON)
        for reading in assertion.readings if set(rest).isdisjoint(RELATIONS) else ():
            reading.obstacle = _GOES_ON


def _signed_sequel(outline: Outline, at: int) -> list[str]:
    """The tokens of a display that follows this one at once, if it starts with a sign."""
    following = (p for p in outline.passages[at + 1 : at + 3] if p.text.strip("¶ "))
    after, tokens = next(following, None), []
    if after and after.kind == "display":
        with suppress(UnreadError):
            tokens = [token for token in normalised(after.text) if token not in LAYOUT]
    return tokens if tokens[:1] in (["+"], ["-"]) else []


def _contrary(assertion: Assertion, outline: Outline, words: str, span: tuple[int, int]) -> str:
    """A word that may rule out what is assumed of a sign or of a matrix."""
    assumed = (text for reading in assertion.readings for text in reading.meaning.assumed)
    for found in filter(None, map(_ASSUMED.fullmatch, assumed)):
        sentences = list(said_of(outline, *span, found[1]))
        own = map(unknown_of_a_matrix if found[2] else _QUANTIFIER.findall, sentences)
        for word in chain(_OF_OTHER_SIGNS.findall(words), *own):
            return f"it holds if {found[0]}, which the word `{word}` may rule out"
    for word in _TURNS_A_SIGN.findall(
        outline.lead(span[1]).lower() + outline.rest_of_sentence(span[1])
    ):
        return f"it holds as it was read, but its sentence has `{word}`, which was not used"
    return ""


def _change(assertion: Assertion, outline: Outline, last: int) -> str:
    """Words, or an inline constraint, that make the claim one about another problem."""
    lead = outline.lead(last, 2)
    if found := _ADDED_CONSTRAINT.search(lead) or _ALTERS_THE_PROBLEM.search(lead):
        return found[0].strip("$ ")
    if found := _SIGNED_VARIABLES.search(text_around(outline, min(assertion.places), last)):
        return found[0]
    meaning = assertion.readings[0].meaning
    known, variables = {*meaning.parts[0].names}, {*meaning.roles[0].variables}
    count, start = outline.lead(last).count("$"), outline.tail_of(min(assertion.places)).stop
    inline = [p.text for p in outline.passages[start:last] if p.kind == "inline"]
    for latex in inline[-count:] if count else ():
        for clause in (c for phrase in phrases(latex) for c in phrase.clauses if c.op == "chain"):
            names = set(clause.names())
            is_an_inequality = {"<=", ">=", "<", ">", "<<", ">>"} & {*clause.text.split()}
            if (
                is_an_inequality
                and names & variables
                and names <= known
                and "multiplier" not in lead
            ):
                return f"${latex.strip()}$"
    return ""
