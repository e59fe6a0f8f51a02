"""Which problem is said to be the dual of which, and which are called equivalent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rsvm_sym.documents.loading.files import is_named
from rsvm_sym.documents.outline import Outline, Posed
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS
from rsvm_sym.documents.parsing.syntax import UnreadError, stem

_DUAL = re.compile(
    r"\bdual(?:s|e|es)?(?![a-z])(?![ -]+(?:norm|cone|space))"
    r"|[对對]偶|双対|쌍대|двойствен|\( ?D ?\)",
    re.IGNORECASE,
)
_DUAL_HEADING = re.compile(r"§[^¶.§]{0,30}\bdual\b[^§]*$", re.IGNORECASE)
_INTRODUCES = re.compile(
    r"\b(of|for|to) the following\b(?! dual)|\b(consider|recall|given)\b(?! by)(?!.*\bdual)"
    r"|dual of an? (?!.*\b(is|as)\b)|dual of the dual"
    r"|(?<!of the )(?<!to the )(?<!for the )(?<!of this )\bprimal\b(?!.*dual)",
    re.IGNORECASE,
)
_EQUIVALENT = re.compile(
    r"equivalen|re-?writ|reformulat|recast|(written|expressed|formulated|cast) as"
    r"|same as|same optimal value as|동치|等价",
    re.IGNORECASE,
)
_MOST_EARLIER = 8
_FURTHEST = 150


@dataclass
class ProblemPair:
    """`second` is the dual of `first`, or equivalent to it. `rivals` may be meant for `first`."""

    kind: str
    first: Posed
    second: Posed
    is_commented: bool = False
    is_sure: bool = True
    doubt: str = ""
    rivals: Sequence[Posed] = ()


def _letters(site: Posed) -> set[str]:
    return {
        stem(name).lower() for name in site.names - {*INDEX_LETTERS, "T", "R_bb", "R", "n", "m"}
    }


def _listed(site: Posed) -> set[str]:
    listed = site.problem.listed if site.problem else ()
    return {stem(tree.names()[0]).lower() for tree in listed}


def _named(outline: Outline, label: str, site: Posed) -> Posed | None:
    shown = outline.passages[site.at].path
    label = re.sub(r"^\\(?:eq)?ref ?\{(.*)\}$", r"\1", label.strip())
    found = [
        s
        for s in outline.sites
        if s is not site
        and (
            is_named(outline.passages[s.at], label, shown)
            or is_named(outline.passages[s.at], label.strip("()"), shown)
        )
    ]
    return found[0] if found else None


def pairing_of(outline: Outline, number: int) -> ProblemPair | None:
    """What the problem of this number is said to be."""
    site = outline.sites[number]
    beside = [s for s in outline.sites[number + 1 : number + 6] if s.at == site.at]
    for order, kind in (("dual of", "dual"), ("equivalent to", "equivalent")):
        if not beside and (label := outline.orders.get(site.at, {}).get(order)):
            if (first := _named(outline, label, site)) is None:
                raise UnreadError(f"no problem has the label or the line {label}")
            return ProblemPair(kind, first, site, is_commented=True)
    earlier = [
        s
        for s in outline.sites[max(0, number - _MOST_EARLIER) : number]
        if site.at - s.at < _FURTHEST
    ]
    earlier = [s for s in reversed(earlier) if not s.is_a_step]
    title = " ".join(token.lstrip("@") for token in site.draft.prefix)
    sentence = outline.lead(site.at) + " " + title
    labels = re.findall(r"⟦([^⟧]*)⟧", outline.lead(site.at))
    cited = [s for label in labels if (s := _named(outline, label, site)) and s.at < site.at]
    if site.problem is None or site.problem.value is not None or not (earlier or cited):
        return None
    last = (cited or earlier)[0]
    is_linked = site.draft.link in ("=", "⇔") and last.at == site.at
    says_equivalent = is_linked or (not site.place and _EQUIVALENT.search(sentence))
    restates = bool(_listed(site) & _listed(last)) or last.primal or not _DUAL.search(sentence)
    if says_equivalent and restates and not (is_linked and _DUAL.search(sentence) and not beside):
        if len(_letters(site) & _letters(last)) < 2:
            return None
        return ProblemPair("equivalent", last, site, rivals=[] if cited else earlier[1:3])
    if beside and not _DUAL.search(title):
        return None
    return _dual(outline, site, cited or earlier, sentence, bool(cited))


def _dual(
    outline: Outline, site: Posed, earlier: list[Posed], sentence: str, is_cited: bool
) -> ProblemPair | None:
    assert site.problem is not None
    sense, own = site.problem.sense, _letters(site)

    def may_be_primal(other: Posed) -> bool:
        if other.problem is None or (other.at == site.at and site.draft.link == "="):
            return False
        # What was taken for a dual may be the primal of a new example.
        is_new = other is earlier[0] and other.problem.sense != sense and not own <= _letters(other)
        is_new = is_new and bool(_DUAL.search(sentence)) and not _INTRODUCES.search(sentence)
        if other.primal and not (is_cited or is_new):
            return False
        signs = (
            other.problem.sense == sense,
            own <= _letters(other),
            _listed(site) & _listed(other),
        )
        is_restated = sum(map(bool, signs)) > 1
        shares = (own - _listed(site)) & _letters(other) or not own - _listed(site)
        is_numeric = (
            other.problem.sense != sense and other is earlier[0] and not own & _letters(other)
        )
        return bool(shares or is_numeric) and not is_restated

    def misfit(other: Posed) -> int:
        return len(own - _listed(site) - _letters(other)) + len(
            _letters(other) - _listed(other) - own
        ) * bool(_listed(other))

    candidates = list(filter(may_be_primal, earlier))
    if not candidates:
        return None
    close = [c for c in candidates if "§" not in outline.words(c.at, candidates[0].at)]
    first = min(close, key=misfit) if _listed(site) else candidates[0]
    assert first.problem is not None
    is_opposite = first.problem.sense != sense
    words = (
        sentence
        + " "
        + outline.words(site.tail.start, site.tail.stop + 1)[:80] * (first.at == site.at)
    )
    is_said = _DUAL.search(words) or (is_opposite and _DUAL.search(outline.lead(site.at, 2)))
    is_sure = bool(is_said) and (first.at == site.at or not _INTRODUCES.search(sentence))
    is_mentioned = re.search("dual", outline.words(first.start, site.tail.stop), re.IGNORECASE)
    is_headed = _DUAL_HEADING.search(outline.words(first.at, site.at)) and first is earlier[0]
    if not (is_sure or is_headed) and not (is_opposite and (is_said or is_mentioned)):
        return None
    between = earlier[: earlier.index(first)]
    doubt = "" if is_sure else "the text does not plainly call it a dual"
    derivations = {s.at for s in outline.sites if s.is_a_step or s.primal} | {site.at}
    if any(other.at not in derivations for other in between) and not is_cited:
        doubt = "another problem stands between the two"
    elif outline.words(first.at, site.at).count("§") > 2 and not is_cited:
        doubt = "the two problems are several sections apart"
    rivals = [other for other in candidates if other is not first][:3]
    return ProblemPair("dual", first, site, False, is_sure, doubt, rivals)
