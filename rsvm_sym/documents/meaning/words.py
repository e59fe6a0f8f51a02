"""What the words beside a symbol say of it."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

DENIAL = "a word that denies a property"
_PROPERTIES = [
    (r"positive[ -]+semi[ -]*definite|\bpsd\b|nonnegative[ -]definite|covariance matrix", "psd"),
    (r"positive[ -]+definite|\bspd\b", "pd"),
    (r"symmetric", "symmetric"),
    (r"non-?negative(?![ -]+(semi|def))", "nonneg"),
    (r"positive(?![ -]+(semi|def))", "positive"),
]
# Words that rule out a property, or that stress its absence.
_DENIAL = re.compile(
    r"\bnon-? ?(?:symmetric|positive|psd|definite)|\basymmetric|\bindefinite|\bnot\b|n't"
    r"|(?<!non-)(?<!non )\bnegative|\bpossibly\b|(?:any|either) sign"
    r"|(?<!non-)(?<!non )\bsingular(?! value)|rank[- ]deficient"
    r"|(?:un|skew[- ]?|anti-?)symmetric"
)
_GENERALITY = re.compile(r"\b(?:any|arbitrary|general)\b")
# Words for what no declaration can say.
_STRUCTURE = re.compile(
    r"orthogonal|orthonormal|unitary|cent(e|r|er)r?ed|normali[sz]ed|standardi[sz]ed|stochastic"
    r"|diagonal|probabilit|distribution|simplex|unit\b|skew|idempotent|projection|identity"
    r"|negative[ -]+(semi|def)|laplacian|adjacency|incidence|binary|complex|hermitian|zero mean",
    re.IGNORECASE,
)


# A symbol that is described in these words alone has no property that the reader misses.
_NOUNS = """
a an the some any all each every our its their of for in on to and or with as by at is are be given
fixed known unknown arbitrary general real valued dimensional corresponding input output training
test observed data design feature sample example point observation measurement response target
label class coefficient weight parameter hyperparameter regularization regularisation regularizer
penalty tuning trade off cost step size rate learning bias offset intercept threshold slack
variable decision optimization optimisation dual primal lagrange multiplier model system sensing
signal noise error residual loss objective function matrix matrices vector scalar number constant
row column entry entries element component th respectively convex differentiable
"""
_PROPERTY_WORDS = """
symmetric positive semi definite semidefinite psd nonnegative non negative strictly invertible
nonsingular singular full rank smooth square rectangular
"""
NOUNS, PROPERTY_WORDS = frozenset(_NOUNS.split()), frozenset(_PROPERTY_WORDS.split())


def unusual_words(words: str, usual: frozenset[str] = NOUNS | PROPERTY_WORDS) -> list[str]:
    """Those that are not among the usual ones, in the singular or the plural."""
    found = re.findall(r"[a-z]+", words.lower())
    return [word for word in found if usual.isdisjoint((word, word.removesuffix("s")))]


def facts_in_words(before: str, after: str) -> Iterator[tuple[str, Any]]:
    """The kind and value of what the words on each side of a symbol say of it."""
    lead = " ".join(
        re.split(r"[.,;:¶(]|\b(?:and|but|while|is|are|be|of|to|with)\b", before)[-1].split()[-5:]
    )
    says = re.match(r"\W*(?:is|are|be|being|denotes?|:|an?)\b([^.;¶]*)", after)
    tail = (
        re.split(r"\b(?:of|with|that|which|where|if|for|so|then|when)\b", says[1])[0]
        if says
        else ""
    )
    words = f"{lead} . {tail}".lower()
    aside = re.match(r"\W*(?:,|need|may|does)([^,.;¶]*)", after.lower())
    if _DENIAL.search(words) or (aside and _DENIAL.search(aside[1])):
        yield "general", None
        yield "relation", DENIAL
        return
    if _GENERALITY.search(words):
        yield "general", None
    for pattern, option in _PROPERTIES:
        if re.search(pattern, words):
            bound = {"nonneg": "at_least", "positive": "above"}.get(option)
            yield "option", (bound, Fraction(0)) if bound else (option, True)
    if re.search(r"\bvariables?\b|\bmultipliers?\b|\bover\b", words) and "random" not in words:
        yield "variable", None
    if odd := unusual_words(says[1] if says else ""):
        yield "description", odd[0]
    if re.search(r"\bones\b|all[ -]one|all 1", f"{lead} {says[1] if says else ''}"):
        yield "ones", None
    elif structure := _STRUCTURE.search(f"{lead} {says[1] if says else ''}"):
        yield "relation", structure[0]
