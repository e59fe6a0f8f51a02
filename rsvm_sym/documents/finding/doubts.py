"""Words near a claim that may change what it says, and so forbid its refutation."""

import re
from collections.abc import Iterator
from itertools import islice

from rsvm_sym.documents.finding.assertions import Assertion, doubt
from rsvm_sym.documents.meaning.words import unusual_words
from rsvm_sym.documents.outline import Outline

_NEAR_SENTENCES, _NEAR_PASSAGES = 3, 12
_CONDITIONAL = re.compile(
    r"\b(if|when|whenever|case|suppos\w+|assum\w+|without|instead|modif\w+|replac\w+|add(ing)?"
    r"|approximat\w+|wrong|incorrect|mistake\w*|erroneous\w*|naive\w*|tempting|limit|not"
    r"|ignor\w+|drop\w*|setting(?! (the|this|its?) )|rescal\w+|scaled"
    r"|substitut\w+|plug\w*|eliminat\w+|single)\b",
    re.IGNORECASE,
)
_CONVENTION = re.compile(
    r"\bbase[- ](2|two|10|ten)\b|\bbits\b"
    r"|\b(variables|multipliers)\b[^.$]{0,40}(negative|positive)"
    r"|[a-z]s (are|must be) (all )?(non-?)?(negative|positive)",
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(
    r"\b(assum\w+|otherwise|provided|requires?|unless|valid|as long as|only (if|when|for))\b",
    re.IGNORECASE,
)
_ADDED_CONSTRAINT = re.compile(
    r"\b(also|further|additionally|now) (requir|demand|constrain|ask|want)\w*"
    r"|\b(add(s|ing|ed|itional)?|extra|impos\w+|enforc\w+|restrict\w*)"
    r"( +(the|an?|that|to))? +(\$|(\w+ )?constraint)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"⟦[^⟧]*⟧")
_LIMIT = re.compile(r"\\(to|\w*arrow)\s*[+-]?\s*(\d|\\infty)|\\(gg|ll)\b")
_DESCRIBED_DATA = re.compile(
    r"\b(?:labels|targets|columns|rows|features|data|design|matrix|inputs|samples|weights|entries)"
    r" (?:is|are|has|have|sum)\b([^.;$¶]*)"
)
_NUMBER_IN_WORDS = re.compile(
    r"(?<!gradient )(?<!derivative )(?<!derivatives )(?<!it )(?<!this )(?<!them )"
    r"\b(to|is|are|be|equals?|at) (one|two|unity|zero|(one |a )?half|\d+)\b"
)
_ACTION = re.compile(
    r"\b(?:we|let us|let's) (?:(?:can|will|may|now|then|first|also|thus|therefore|shall|\w+ly) )*+"
    r"(?!set \w+ (?:gradient|derivative|partial))(\w+)"
    r"|\b(?:is|are) (?:now )?(fixed|dropped|omitted|removed|absorbed|squared|relaxed)\b"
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
# A sentence that leads to a single formula in these words alone puts no condition on it.
_LEADING_WORDS = """
a an the this that these those its it their our we one us is are be was has have had and or so
then thus hence therefore now here also still again finally first next further moreover clearly
simply easily directly explicitly of to for with by from in on at as into respect which whose
where let consider recall note observe see seen show shown find found get obtain obtained give
given yield lead arrive follow following read become take taking write written writing define
defined denote compute computed computing calculate calculation computation derive derivation
differentiate differentiating differentiation solve solved solving expand expanding simplify
rearranging collecting apply applying using use chain rule algebra straightforward short direct
simple easy well known can will may equal equating setting zero vanish gradient derivative partial
solution minimiser minimizer maximiser maximizer optimum optimal optimality unique closed form
analytic analytically explicit exact global lagrangian lagrange multiplier dual primal introduce
introducing associated corresponding attained achieved admit problem program function objective
loss cost constraint equation normal condition order above below variable parameter weight vector
matrix estimator estimate ridge lasso regression least square logistic svm quadratic linear convex
strictly strongly smooth differentiable positive definite invertible since because proximal
operator prox projection each every all any i e eq lemma theorem proposition proof example
"""
_LEADING = frozenset(_LEADING_WORDS.split())
# What authors do on the way from a problem to a claim about it, which leaves the problem as it is.
_DERIVING = _LEADING - {"square", "zero", "weight", "smooth"} | {
    *("minimise", "minimize", "maximise", "maximize", "dualise", "dualize", "construct", "express"),
    *("need", "want", "know", "call", "say", "conclude", "deduce", "start", "begin", "must", "end"),
    *("state", "present", "describe", "discuss", "associate", "assign", "check", "verify", "prove"),
}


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
    if not assertion.is_commented:
        words = outline.words(outline.start_of(first), outline.tail_of(last).stop + 1)
        conventions = (found[0] for found in _CONVENTION.finditer(words))
        for unused in (*islice(conventions, 1), *islice(_changes(outline, first, last), 1)):
            doubt(assertion, f"the text has `{unused.strip()}`, which was not used")
        if first != last and (added := _ADDED_CONSTRAINT.search(outline.lead(last, 2))):
            reason = f"the text has `{added[0].strip('$ ')}`, and may add a constraint"
            for reading in assertion.readings:
                reading.obstacle = reason
    following = (p for p in outline.passages[last + 1 : last + 3] if p.text.strip("¶ "))
    goes_on = any(
        p.kind == "display" and re.match(r"\s*[+-]", p.text) for p in islice(following, 1)
    )
    doubt(assertion, "its formula may go on in the next display", goes_on and first == last)


def _changes(outline: Outline, first: int, last: int) -> Iterator[str]:
    """Words that describe the data, alter the problem, take a limit, or add a condition later."""
    # A function is defined in a display before that of its gradient.
    start = max(outline.start_of(first), first - _NEAR_PASSAGES)
    before, lead = outline.words(start, first).lower(), outline.lead(last, _NEAR_SENTENCES).lower()
    for found in _DESCRIBED_DATA.finditer(f"{before} . {lead}"):
        if _unknown_words(found[1]):
            yield found[0]
    yield from (found[0] for found in _NUMBER_IN_WORDS.finditer(before))
    for found in _ACTION.finditer(lead) if first != last else ():
        if (found[1] or found[2]) not in _DERIVING:
            yield found[0]
    near = outline.passages[max(0, last - 4) : outline.tail_of(last).stop]
    yield from (p.text for p in near if p.kind == "inline" and _LIMIT.search(p.text))
    yield from (found[0] for found in _AFTERTHOUGHT.finditer(outline.next_sentence(last)))


def doubt_unusual_words(assertion: Assertion, outline: Outline, source: int) -> None:
    """A formula follows from one problem or function, so any other word may add to that.

    That is so in its own sentence, and in those about symbols just before it or its `source`.
    """
    last = max(assertion.places)
    doubt_conditions(assertion, outline.lead(last))
    for word in _not_leading(outline.lead(last))[:1]:
        doubt(assertion, f"its sentence has the word `{word}`, and may state a condition")
    near = (s for at in (source, last) for s in outline.lead(at, _NEAR_SENTENCES).split(". "))
    about_symbols = " ".join(s for s in near if "$" in s).rpartition("§")[2]
    for word in _unknown_words(f"{about_symbols} {outline.rest_of_sentence(last)}")[:1]:
        doubt(assertion, f"a sentence about its symbols has the word `{word}`, which was not used")


def _not_leading(words: str) -> list[str]:
    """References and single letters aside, those that do more than lead to a formula."""
    return [word for word in unusual_words(_REFERENCE.sub("", words), _LEADING) if word[1:]]


def _unknown_words(words: str) -> list[str]:
    """Those that neither lead to a formula nor plainly describe a symbol."""
    return unusual_words(" ".join(_not_leading(words)))
