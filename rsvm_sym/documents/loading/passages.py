"""A document as a list of passages: prose, formulas, headings and comments for rsvm."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rsvm_sym.documents.loading.macros import Lexeme, joined

_DISPLAYS = re.compile(
    r"\\begin\{(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|IEEEeqnarray"
    r"|dmath|empheq|(?:arg)?m(?:in|ax)i[e!]?)\*?\}"
)
_HEADINGS = {r"\chapter", r"\section", r"\subsection", r"\subsubsection"}
_REFERENCES = {r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\equationref"}
_LABEL = re.compile(r"\\(label|tag) ?\*?\s*\{([^{}]*)\}")
_SUBJECT_TO = re.compile(r"\W*(?:text\w*|mbox|mathrm)\W*(?:subject to|s\. ?t)\W*", re.IGNORECASE)
_COMMENT = re.compile(r"%+\s*rsvm:(.*)", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    """In prose, a reference to a label is ⟦label⟧ and the end of a paragraph is ¶."""

    kind: Literal["prose", "inline", "display", "heading", "comment"]
    text: str
    path: str
    line: int
    labels: tuple[str, ...] = ()
    last_line: int = 0


def passages(tokens: Iterator[Lexeme]) -> list[Passage]:
    """Cut the expanded tokens of a document into passages."""
    found, prose, outer_labels = list[Passage](), list[Lexeme](), list[str]()
    is_in_subequations = False

    def end_prose() -> None:
        if text := " ".join("".join(token.text for token in prose).split()):
            found.append(Passage("prose", text, prose[0].path, prose[0].line))
        prose.clear()

    for token in tokens:
        text, closing = token.text, None
        if text == r"\end{document}" and token.path == (found[0] if found else token).path:
            break
        if text in ("$", r"\(", r"\[") or _DISPLAYS.match(text):
            closing = {"$": "$", r"\(": r"\)", r"\[": r"\]"}.get(text, text.replace("begin", "end"))
            formula = _formula(token, closing, tokens, outer_labels)
            if len(formula) == 1 and _SUBJECT_TO.fullmatch(formula[0].text):
                prose.append(token._replace(text=" subject to "))
            else:
                end_prose()
                found += formula
        elif comment := _comment(token):
            end_prose()
            found.append(comment)
        elif text in _HEADINGS:
            end_prose()
            found.append(Passage("heading", "", token.path, token.line))
        elif text in _REFERENCES or text == r"\label":
            inside = itertools.takewhile(lambda t: t.text != "}", tokens)
            label = "".join(t.text for t in inside).strip("{* ")
            if text != r"\label":
                prose.append(token._replace(text=f"⟦{label}⟧"))
            elif is_in_subequations:
                outer_labels.append(label)
        elif text.endswith("{subequations}"):
            is_in_subequations = text.startswith(r"\begin")
        elif text[0] != "%":
            prose.append(token._replace(text=_in_prose(text)))
    end_prose()
    return found


def _in_prose(text: str) -> str:
    if text in (r"\par", r"\item") or text.startswith(r"\end") or text.count("\n") > 1:
        return " ¶ "
    return " " if text[0] in "\\{}~" else text


def _comment(token: Lexeme) -> Passage | None:
    match = token.text[0] == "%" and _COMMENT.match(token.text)
    return Passage("comment", match[1].strip("\0 \n\t"), token.path, token.line) if match else None


def _formula(
    opening: Lexeme, closing: str, tokens: Iterator[Lexeme], outer_labels: list[str]
) -> list[Passage]:
    """The comments within a formula, and then the formula."""
    inside, comments, depth, token = list[Lexeme](), list[Passage](), 0, opening
    is_display = closing not in ("$", r"\)")
    for count, token in enumerate(tokens):
        if token.text == "$" == closing and not count:
            is_display = True
        elif token.text == closing and (closing != "$" or depth <= 0):
            if closing == "$" and is_display:
                next(tokens, None)
            break
        elif closing == "$" and not is_display and token.text.count("\n") > 1:
            return []
        elif token.text[0] == "%":
            comments += filter(None, [_comment(token)])
        else:
            depth += (token.text == "{") - (token.text == "}")
            inside.append(token)
    text = joined(inside)
    if closing.startswith(r"\end"):
        text = opening.text + text + closing
    if not is_display:
        return [*comments, Passage("inline", text, opening.path, opening.line, (), token.line)]
    marks = sorted(_LABEL.findall(text), key=lambda mark: mark[0])
    labels = (*outer_labels, *(re.sub(r"\s+", " ", name).strip() for _, name in marks))
    outer_labels.clear()
    text = _LABEL.sub(" ", text)
    return [*comments, Passage("display", text, opening.path, opening.line, labels, token.line)]
