"""One formula, with no document around it."""

from typing import Any

from rsvm_sym.documents.comments import read_comment
from rsvm_sym.documents.loading.macros import Expander, joined, lexemes
from rsvm_sym.documents.meaning.building import OPEN_SIZE
from rsvm_sym.documents.meaning.facts import Facts, Surroundings, TextFact
from rsvm_sym.documents.meaning.interpretation import Request, meanings
from rsvm_sym.documents.meaning.recipes import Call, call, carried_out
from rsvm_sym.documents.meaning.roles import Roles, roles_in
from rsvm_sym.documents.meaning.sets import named
from rsvm_sym.documents.outline import shapes_in, with_order
from rsvm_sym.documents.parsing.clauses import clauses, flattened, pieces, with_definitions
from rsvm_sym.documents.parsing.parser import parse, split
from rsvm_sym.documents.parsing.problems import Written, drafts, variables_under, written
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, node
from rsvm_sym.documents.parsing.tokens import RELATIONS, normalised
from rsvm_sym.errors import ModelError, ShapeError
from rsvm_sym.language.expression import as_expression


def from_latex(text: str, where: str = "") -> Any:
    """The problem, condition or expression that a LaTeX formula states.

    `where` is what a comment for rsvm would hold: declarations, and `over x, y` for the variables.
    No sign is assumed. A formula with two equally likely meanings is refused.
    """
    if not isinstance(text, str) or not isinstance(where, str):
        raise ModelError(r"rs.from_latex takes strings, as in r'\min_x x^2', where=r'x \in \R'.")
    try:
        return _read(text, where)
    except (UnreadError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ModelError(f"this formula is not read: {reason}.") from None


def _subject(tokens: list[str], over: str | None) -> Written | Syntax:
    found = drafts(tokens)
    if len(found) > 1:
        raise UnreadError("it has several problems, and rs.from_latex takes one")
    if found:
        return with_order(written(found[0]), over)
    formula, *legend = split(tokens, "@where")
    if len(split(formula, *RELATIONS)) > 1:
        return node("clauses", *with_definitions(flattened(clauses(tokens))))
    definitions = clauses([token for part in legend for token in ("@where", *part)])
    expression, *others = with_definitions(
        [parse([t for _, run in pieces(formula) for t in run] if legend else formula), *definitions]
    )
    if others or (legend and len(pieces(formula)) > 1):
        raise UnreadError("what follows `where` is not a definition")
    return expression


def _read(text: str, where: str) -> Any:
    expander = Expander()
    text, where = (
        joined(list(expander.expanded(lexemes(t, "the formula")))) for t in (text, where)
    )
    comment, facts = read_comment(where), Facts()
    for order in comment.orders.keys() - {"over"}:
        raise UnreadError(f"`{order}` has a meaning only in a document")
    over = comment.orders.get("over")
    subject = _subject([t for t in normalised(text) if t not in (r"\[", r"\]", r"\(", r"\)")], over)
    for fact in comment.facts:
        facts.add(TextFact(*fact, 0, is_comment=True))
    for fact in shapes_in(subject) if isinstance(subject, Written) else ():
        facts.add(TextFact(*fact, 0))
    around = Surroundings(facts, 0, 0)
    listed = [s[0].text for t in variables_under(normalised(over or ""))[0] if (s := named(t, ()))]

    def roles(parts: Any) -> list[Roles]:
        return [roles_in(parts[0], around) if parts[0].sense else Roles(listed)]

    best, *others = meanings(Request([subject], around, roles, assumes=False))
    for _, warning in best.warnings:
        raise ShapeError(f"in this formula, {warning}. Mend it, or its declarations in where=.")
    if OPEN_SIZE in best.doubts:
        raise UnreadError("a size is neither a letter plus a number, nor a number")
    if best.given:
        raise UnreadError("where= can bound data only by numbers. Put the rest in a claim's given=")
    for other in (m for m in others if abs(m.cost - best.cost) < 0.01 and m.sizes == best.sizes):
        if other.recipes != best.recipes:
            choices = [q for q, a in other.choices.items() if best.choices.get(q) != a]
            doubtful = choices or [d for d in other.declarations if d not in best.declarations]
            raise UnreadError(f"it has two meanings, which differ in {', '.join(doubtful)}")
    recipe = best.recipes[0]
    if isinstance(subject, Syntax) and subject.op == "clauses":
        recipe, *more = recipe.args or [None]
        if recipe is None:
            raise UnreadError("it states no relation")
        for relation in more:
            recipe = call("&", recipe, relation)
    value = carried_out(recipe)
    return value if isinstance(recipe, Call) else as_expression(value)
