"""Whether the text around a claim is all of a kind that is known to leave the claim as it is.

The reader does not understand prose, so it cannot list the ways to state a condition. It lists the
words and phrases that state none, and takes anything else for a possible condition.
"""

import re
from collections.abc import Iterator, Set

from rsvm_sym.documents.gathering import defines_a_function, phrases
from rsvm_sym.documents.meaning.facts import facts_of
from rsvm_sym.documents.meaning.words import NOUNS, PROPERTY_WORDS, unusual_words
from rsvm_sym.documents.outline import Outline
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS

_NEAR_PASSAGES, _NEAR_SENTENCES = 40, 5
_DERIVING_WORDS = """
this that these those it we us was has have had so then thus hence therefore now here also still
again finally first second next further moreover clearly simply easily directly explicitly from
into respect which whose where let consider recall note observe see seen show shown find found get
obtain obtained give giving yield yielding lead arrive follow following read become take taking
write written writing define defined denote denoted compute computed computing calculate
calculation computation derive derived deriving derivation differentiate differentiating
differentiation solve solved solving expand expanding rearranging collecting apply applying using
use rule algebra straightforward short direct easy can will may gradient derivative solution
minimiser minimizer maximiser maximizer optimum optimal optimality unique analytic analytically
explicit exact global lagrangian introduce introducing associated attained achieved admit problem
program constraint equation inequality equality condition above below estimator estimate ridge
lasso regression logistic svm lp qp sdp socp quadratic linear since because proximal operator prox
eq lemma theorem proposition proof corollary remark section minimise minimize maximise maximize
minimising minimizing maximising maximizing minimisation minimization maximisation maximization
minimum maximum infimum supremum dualise dualize construct express expressed need want know call
called say conclude deduce start begin state stated present describe discuss associate assign
check verify prove form formulation formulated formula expression duality wolfe fenchel resulting
result standard usual classical subject such there exist over stationarity kkt equivalent
equivalently rewrite rewritten reformulate reformulated recast auxiliary soft hard margin support
machine classifier classification learn train study seek value term
entropy absolute deviation portfolio variance return risk energy likelihood hinge huber elastic net
total variation basis pursuit chebyshev transport flow production profit utility diet least
barrier slater labelled labeled euclidean denoising smoothed projection poisson softmax
norm robust onto
"""
_ANYWHERE = frozenset(_DERIVING_WORDS.split()) | NOUNS
# Such a matrix is what a quadratic form is assumed to have.
_DEFINITE = frozenset(("covariance", "kernel", "gram", "precision", "stiffness", "correlation"))
# These words are harmless only in these phrases.
_PHRASES = re.compile(
    r"\bone (?=(?:can|may|obtains|gets|finds|has|sees|checks|arrives)\b)|\b(?:"
    r"(?:non-?negative )?least.squares?|half.?space"
    r"|(?:set(?:ting)?|equating) (?:the|its|this|these|it|them)(?: partial)?"
    r"(?: gradients?| derivatives?)?(?: (?:of|in|with|respect|to|the|lagrangian|and|\$)(?!\w))*"
    r"(?: equal)? to (?:zero|0|\$)|(?:gradients?|derivatives?) vanish(?:es)?"
    r"|partial derivatives?|normal equations?|closed.form|first.order|chain rule|well.known"
    r"|for example|as before|i\.e|e\.g|s\.t|w\.r\.t|(?:substituting|plugging)(?: \w+){0,2} back"
    r"|(?:strong|weak) duality|(?:strictly|strongly) convex|semidefinite program(?:ming)?"
    r"|(?:linear|quadratic|convex) programming|(?:same|equal) optimal values?"
    r"|(?:negative )?log.likelihood|gradient descent|square.root)(?!\w)|⟦[^⟧]*⟧"
)
# Known words can still single out a case, or another object than the one in the formulas.
_PARTICULAR = re.compile(
    r"\b(?:is|are|be|at|to) (?:all )?(?:\d+|fixed|constant)\b"
    r"|[a-z]{2,} (?:is|are|be) (?:all )?(?:non-?negative|positive|symmetric)\b"
    r"|\bfor (?:an?|each) (?:\w+ )?(?:sample|example|observation)\b(?! \$)"
    r"|\b(?:sample|example|hard|soft|linear|regulari[sz]\w+|proximal|nonnegative|positive"
    r"|symmetric) (?:gradient|solution|minimi[sz]er|lagrangian)\b"
)
_ASSUMES = re.compile(r"\b(?:assum|suppos)", re.IGNORECASE)


def text_around(outline: Outline, first: int, last: int) -> str:
    """In lower case, the words from some sentences before a claim to the sentence after it."""
    before = outline.sentences(_start(outline, first), first)[-_NEAR_SENTENCES:]
    inside = (
        phrase.words
        for passage in outline.passages[first + 1 : last + 1]
        if passage.kind in ("inline", "display")
        for phrase in phrases(passage.text)
        if last not in outline.posed_at
    )
    between = outline.sentences(first, last + 1)
    between[-1] += " " + outline.rest_of_sentence(last)
    return ". ".join([*before, *between, outline.next_sentence(last), *inside]).lower()


def _start(outline: Outline, first: int) -> int:
    return max(outline.start_of(first), first - _NEAR_PASSAGES)


def unknown_words(sentence: str) -> Iterator[str]:
    plain = _PHRASES.sub(" ", sentence.lower())
    known = _ANYWHERE | PROPERTY_WORDS if "$" in sentence else _ANYWHERE
    yield from (word for word in unusual_words(plain, known) if word[1:])
    yield from _PARTICULAR.findall(plain)


def not_understood(outline: Outline, first: int, last: int, names: Set[str]) -> Iterator[str]:
    """The words and inline formulas that may qualify a claim with the new variables `names`."""
    section = outline.sentences(outline.section_of(first), first)
    assumptions = [*outline.conventions(first), *filter(_ASSUMES.search, section)]
    for sentence in (*text_around(outline, first, last).split(". "), *assumptions):
        yield from unknown_words(sentence)
    for at in range(_start(outline, first), outline.tail_of(last).stop):
        passage = outline.passages[at]
        if (
            passage.kind == "inline"
            and at not in outline.posed_at
            and _may_restrict(passage.text, names)
        ):
            yield f"${passage.text.strip()}$"


def said_of(outline: Outline, first: int, last: int, symbol: str) -> Iterator[str]:
    """In lower case, the sentences near a claim that mention a symbol, as it is written."""
    mention = re.compile(rf"(?<![A-Za-z\\]){re.escape(symbol)}(?![A-Za-z])")
    for at in range(_start(outline, first), outline.tail_of(last).stop):
        if outline.passages[at].kind == "inline" and mention.search(outline.passages[at].text):
            before = outline.sentences(max(0, at - _NEAR_SENTENCES), at)[-1]
            after = outline.sentences(at + 1, at + _NEAR_SENTENCES)[0]
            yield f"{before} $ {after}".lower()


def unknown_of_a_matrix(sentence: str) -> Iterator[str]:
    words = unusual_words(_PHRASES.sub(" ", sentence), _ANYWHERE | PROPERTY_WORDS | _DEFINITE)
    return (word for word in words if word[1:])


def _may_restrict(latex: str, names: Set[str]) -> bool:
    """Whether a formula is more than a mention, a declaration, or a step of the derivation."""
    read = phrases(latex)
    if re.search(r"\\(to|\w*arrow)\s*[+-]?\s*(\d|\\infty)|\\(gg|ll|approx|sim|perp)\b", latex):
        return True
    clauses = [clause for phrase in read for clause in phrase.clauses]
    if not clauses:
        return not any(phrase.subjects for phrase in read) and bool(
            re.search(r"[=<>]|\\in\b", latex)
        )
    steps = [c for c in clauses if names & {*c.names()} and c.text == "="]
    stated = (c for c in clauses if c not in steps and all(p.op != "gradient" for p in c.walk()))
    return any(
        kind == "relation" or (kind == "function" and not defines_a_function(*value))
        for clause in stated
        for kind, _, value in facts_of(clause, INDEX_LETTERS)
    )
