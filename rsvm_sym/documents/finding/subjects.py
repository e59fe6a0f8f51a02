"""Whether the words before a claim turn from the nearest problem or function to another one."""

import re
from collections.abc import Iterator

from rsvm_sym.documents.finding.comparisons import name_of
from rsvm_sym.documents.finding.prose import unknown_words
from rsvm_sym.documents.outline import Outline

_SENTENCES_OF_A_CASE = 2
_SUPPOSITION = re.compile(
    r"\b(?:if|when(?:ever)?|once|upon|suppos\w+|imagine|were|becomes?|became|would|now)\b"
)
_LOOKS_BACK = re.compile(
    r"\b(?:the (?:first(?!.order)|former|original|earlier|previous|initial)"
    r"|(?:back|return\w*) to)\b|\(\d+\w?\)"
)


def another_subject(outline: Outline, first: int, last: int) -> str:
    """Why the formula at `last` may not be about the one at `first`, if it may not."""
    between = outline.sentences(outline.tail_of(first).stop, last) if first < last else []
    for sentence in between[-_SENTENCES_OF_A_CASE:]:
        case = _SUPPOSITION.search(sentence.lower())
        word = next(unknown_words(_SUPPOSITION.sub(" ", sentence.lower())), "")
        if case and word:
            return f"the text has `{case[0]}` and `{word}`, and may speak of another case"
    words = ". ".join(between)
    cited = {*re.findall(r"⟦([^⟧]*)⟧", words)}
    if cited & {*outline.passages[first].labels}:
        return ""
    for at, is_a_twin in _rivals(outline, first):
        signs = [*cited & {*outline.passages[at].labels}, *_LOOKS_BACK.findall(words.lower())]
        signs += (word for sentence in between * is_a_twin for word in unknown_words(sentence))
        if signs:
            return f"the text has `{signs[0]}`, and may speak of {name_of(outline, at)}"
    return ""


def _rivals(outline: Outline, first: int) -> Iterator[tuple[int, bool]]:
    """The section's earlier problems or definitions, and whether each has the same symbols."""
    start = outline.section_of(first)
    for site in (s for s in outline.sites if s.at == first):
        for other in (s for s in outline.sites if start <= s.at < first and not s.is_a_step):
            if other.names & site.names:
                yield other.at, other.names == site.names
    heads = [(at, chain.args[0]) for at, chain in outline.equations if start <= at <= first]
    own = [head for at, head in heads if at == first]
    yield from ((at, True) for at, head in heads if at < first and head in own)
