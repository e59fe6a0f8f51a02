"""Conditions, sets, problems and systems, with a legend of the names that they use."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from rsvm_sym.language.abstract import Abstract, OfAClass
from rsvm_sym.language.annotations import Named
from rsvm_sym.language.assumptions import HasOptimum, IsCompact, regularity
from rsvm_sym.language.atoms import ApplyToArray
from rsvm_sym.language.conditions import (
    TRUE,
    And,
    Condition,
    ForAll,
    Not,
    Or,
    Relation,
    Subgradient,
    Truth,
    implies,
    negation,
)
from rsvm_sym.language.expression import ONE, ZERO, constant
from rsvm_sym.language.indexing import root_and_positions
from rsvm_sym.language.matrices import Invertible
from rsvm_sym.language.node import Node
from rsvm_sym.language.piecewise import Abs
from rsvm_sym.language.printing.formulas import Formulas
from rsvm_sym.language.printing.notation import Notation, Row
from rsvm_sym.language.printing.pieces import Level, Piece
from rsvm_sym.language.printing.sets import set_piece
from rsvm_sym.language.printing.textbook import by_entries
from rsvm_sym.language.program import Program, UniqueOptimum
from rsvm_sym.language.sizes import combined, form_of_size, written
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.system import System
from rsvm_sym.language.uncertainty import UncertaintySet

Printable: TypeAlias = Node | Program | System


def nodes_of(subject: Printable) -> tuple[Node, ...]:
    """Every formula that is printed for the subject."""
    if isinstance(subject, Program):
        return (*subject.parts, *subject.multipliers)
    if isinstance(subject, System):
        return (*subject.values(), *subject.side_conditions)
    return (subject,)


class Page(Formulas):
    """Formulas that are read together, and so share their names and one legend."""

    _defined = 0
    _has_told_of_padding = False

    def piece(self, node: Node) -> Piece:
        notation, words = self.notation, self.notation.words
        match node:
            case Truth():
                return Piece(words("true" if node.value else "false"))
            case Relation():
                sides = [self.within(side) for side in node.args]
                sign = node.sign if node.is_loewner else node.operator
                return Piece(notation.join(sign, sides), Level.RELATION)
            case Invertible():
                return Piece(self.within(node.args[0]) + words(" is invertible"), Level.RELATION)
            case Or() if len(node.args) == 2 and isinstance(node.args[0], Not):
                parts = [self.within(c, Level.RELATION) for c in (~node.args[0], node.args[1])]
                return Piece(notation.join("implies", parts), Level.CONNECTIVE)
            case And() | Or():
                connective = words(" and " if isinstance(node, And) else " or ")
                parts = [self.within(part, Level.RELATION) for part in node.args]
                return Piece(connective.join(parts), Level.CONNECTIVE)
            case Not() if isinstance(node.args[0], ForAll):
                body, index = node.args[0].args
                return Piece(" ".join(self._over(negation(body), [index], "some")), Level.CLAUSE)
            case Not():
                return Piece(words("not ") + self.within(node.args[0], Level.ATOM), Level.RELATION)
            case ForAll():
                return Piece(" ".join(self._for_all(node, [])), Level.CLAUSE)
            case Subgradient():
                parts = [self.within(node.slope), self._subdifferential(node)]
                return Piece(notation.join("in", parts), Level.RELATION)
            case UniqueOptimum():
                mark = self.names.optimum_mark(node.program)
                listed = notation.join(",", [self.names.spell(n, (), mark) for n in node.names])
                verb = " is unique" if len(node.names) == 1 else " are unique"
                return Piece(listed + words(verb), Level.RELATION)
            case HasOptimum():
                rest = words(", with multipliers") if node.with_multipliers else ""
                return Piece(self._has_optimum(node.program) + rest, Level.RELATION)
            case IsCompact():
                region = self.within(node.args[0])
                return Piece(region + words(f" is {regularity(node.args[0])}"), Level.RELATION)
            case UncertaintySet():
                return set_piece(self, node)
        return super().piece(node)

    def _has_optimum(self, program: Program) -> str:
        words = self.notation.words
        if name := self.names.shared.name_of(program):
            return words(f"{name} has an optimum")
        if not program.variables:
            return words("an optimum exists")
        # The mark tells the problem, so one variable is enough to carry it.
        first = self.names.spell(program.variables[0].name, (), self.names.optimum_mark(program))
        return words("an optimum ") + first + words(" exists")

    def _over(self, body: Condition, indices: Sequence[Index], quantity: str) -> tuple[str, str]:
        """The condition, and the words that quantify it."""
        if not indices:
            return self.piece(body).text, ""
        with self.binding(indices):
            ranges = self.notation.join(",", self.ranges(indices, [body]))
            # Plain text keeps the space by which the two parts are joined.
            gap = " " * self.notation.stacks_fractions
            quantifier = self.notation.words(f"{gap}for {quantity} ") + ranges
            return self.within(body, Level.CONNECTIVE), quantifier

    def _for_all(self, body: Condition, indices: Sequence[Index]) -> tuple[str, str]:
        while isinstance(body, ForAll) and body.bound_index not in indices:
            body, indices = body.args[0], [*indices, body.bound_index]
        return self._over(body, indices, "all")

    def _subdifferential(self, node: Subgradient) -> str:
        notation, function, point = self.notation, node.function, node.point
        partial, root = notation.signs["partial"], root_and_positions(point)[0]
        if isinstance(root, Symbol) and root not in function.symbols:
            applied = function.subs({node.argument: point})
            if (
                isinstance(function, ApplyToArray | Abs | Abstract)
                and function.args[0] == node.argument
            ):
                return partial + self.within(applied)
            partial = notation.scripts(partial, [self.within(point)])
            return partial + notation.signs["times"] + self.within(applied, Level.ATOM)
        is_named = isinstance(function, ApplyToArray) and not function.atom.brackets
        if is_named and function.args == (node.argument,):
            return partial + self.call(function.atom.name, [point], function.atom.latex).text
        return notation.form(
            "call", partial + self.within(function, Level.ATOM), self.within(point)
        )

    def formula(self, node: Node) -> str:
        """An expression, or a condition for all values of its free indices."""
        if isinstance(node, Condition):
            return " ".join(self._for_all(node, node.free_indices)).rstrip()
        with self.binding(node.free_indices):
            return self.piece(node).text

    def row(self, label: str, condition: Condition) -> Row:
        """A labelled condition, for all values of its free indices."""
        stated, entries = by_entries(condition)
        indices = (*condition.free_indices, *entries)
        return (self.notation.words(label), *self._for_all(stated, indices))

    def rows(self, label: str, conditions: Iterable[Condition]) -> list[Row]:
        """Conditions under one label."""
        return [self.row("" if k else label, c) for k, c in enumerate(conditions)]

    def declaration(self, symbol: Symbol) -> list[str]:
        """What is declared of a symbol: of each entry, or of the matrix."""
        notation, known, facts = self.notation, symbol.declaration, []
        name = self.within(symbol)
        if known.classes is not None:
            last = self.within(written(combined((1, form_of_size(known.classes)), (-1, {ONE: 1}))))
            values = notation.join(",", [notation.number("0"), notation.words("…"), last])
            facts.append(notation.join("in", [name, notation.form("braces", values)]))
        elif known.values is not None:
            values = notation.form("braces", self.listed(map(constant, known.values)))
            facts.append(notation.join("in", [name, values]))
        elif known.lower is not None and known.may_be_infinite:
            both = self.listed([constant(known.lower), constant(math.inf)])
            facts.append(notation.join("in", [name, notation.form("square brackets", both)]))
        else:
            ends = ((sign, self.within(constant(bound))) for sign, bound in known.limits)
            facts += [notation.join(sign, [name, bound]) for sign, bound in ends]
        kind = (
            "positive definite"
            if known.pd
            else "positive semidefinite"
            if known.psd
            else "symmetric"
        )
        return facts + [name + notation.words(f" is {kind}")] * known.is_symmetric

    def function_class(self, function: OfAClass) -> list[str]:
        """What is declared of an abstract function, beyond that it is convex."""
        name, words = self.abstract_name(function.name, function.tables[0]), self.notation.words
        kinds = zip(function.parameters, ("-strongly convex", "-smooth"), strict=False)
        return [
            name + words(" is ") + self.within(parameter, Level.ATOM) + words(kind)
            for parameter, kind in kinds
            if parameter != ZERO or kind == "-smooth"
        ]

    def heading(self, program: Program) -> list[Row]:
        """What the problem is called, if anything, and the mark of its optimum, if it has one."""
        marks, words = self.names.shared, self.notation.words
        mark = self.names.optimum_mark(program) if program in marks.optima else ""
        if name := marks.name_of(program):
            # A name may be long, and so is kept out of the column of labels.
            remark = mark and words(", whose optimum is marked ") + mark
            return [(words("problem"), words(name) + remark, "")]
        if title := marks.titles.get(program):
            return [(words(f"{title}:"), mark and words("its optimum is marked ") + mark, "")]
        return []

    def program_rows(self, program: Program) -> list[Row]:
        """The objective, and each constraint with its multiplier."""
        notation, words = self.notation, self.notation.words
        objective = self.formula(program.objective)
        variables = words("over ") + self.listed(program.variables) if program.variables else ""
        rows = [(words(program.sense), objective, variables)]
        for k, constraint in enumerate(program.constraints):
            stated, entries = by_entries(constraint.on_its_subset)
            if constraint.where != TRUE:
                stated = implies(constraint.where, stated)
            relation, quantifier = self._over(stated, (*constraint.indices, *entries), "all")
            multiplier = notation.form("square brackets", self.within(constraint.multiplier))
            remark = quantifier + words("   ") + multiplier if quantifier else multiplier
            rows.append((words("" if k else "subject to"), relation, remark))
        return rows + [(words("note"), words(note), "") for note in program.notes]

    def system_rows(self, system: System) -> list[Row]:
        """Each condition by name, then the side conditions."""
        rows = [self.row(name, condition) for name, condition in system.named]
        return rows + self.rows("provided", system.side_conditions)

    def definitions(self) -> list[str]:
        """What the names used since the last call stand for, those in a definition included."""
        signs, lines = self.notation.signs, []
        while self._defined < len(self._definitions):
            leaf = list(self._definitions.values())[self._defined]
            self._defined += 1
            with self.binding(leaf.free_indices):
                sign = signs["==" if isinstance(leaf, Named) else "in"]
                lines.append(self.within(leaf) + sign + self.within(leaf.args[0]))
        if self._pads and not self._has_told_of_padding:
            self._has_told_of_padding = True
            lines.append(self.notation.words("an entry off its axis is 0"))
        return lines

    def legend(self) -> list[Row]:
        """The definitions, as the last rows of a table."""
        words, lines = self.notation.words, self.definitions()
        return [(words("" if k else "where"), line, "") for k, line in enumerate(lines)]


def tabulate(subject: Printable, notation: Notation) -> str:
    """The subject, with each definition of its legend on a line of its own."""
    page = Page(notation, nodes_of(subject))
    if isinstance(subject, Program):
        rows = page.heading(subject) + page.program_rows(subject)
    elif isinstance(subject, System):
        rows = page.system_rows(subject)
    else:
        rows = [("", page.formula(subject), "")]
    return notation.table(rows + page.legend())


def display(node: Node, notation: Notation) -> str:
    """A formula for a notebook, where a line does not wrap: a long legend goes below it."""
    page = Page(notation, [node])
    page.formula(node)
    return (tabulate if len(page.definitions()) > 1 else typeset)(node, notation)


def typeset(subject: Printable, notation: Notation) -> str:
    """A problem or a system as a table, and anything else on one line with its legend."""
    if isinstance(subject, Program | System):
        return tabulate(subject, notation)
    page = Page(notation, [subject])
    text = page.formula(subject)
    is_a_name = isinstance(root_and_positions(subject)[0], Symbol)
    if not is_a_name and (definitions := page.definitions()):
        text += notation.words(", where ") + notation.words(" and ").join(definitions)
    return notation.line(text)
