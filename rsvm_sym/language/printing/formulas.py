"""The layout of expressions, the same in every notation."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from rsvm_sym.language.abstract import AbstractGradient, OfAClass
from rsvm_sym.language.annotations import Named, OfKnownSign, Provided
from rsvm_sym.language.arithmetic import Plus, Power, Times, split_coefficient
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import TRUE
from rsvm_sym.language.expression import ONE, Constant, Expression, Vector, constant
from rsvm_sym.language.indexing import (
    Entry,
    Lookup,
    Stack,
    Transpose,
    root_and_positions,
    subscripts_of,
)
from rsvm_sym.language.linear import Dot, DualExponent, Reduction, Sum
from rsvm_sym.language.matrices import Inverse
from rsvm_sym.language.node import Computed, Node, unknown
from rsvm_sym.language.piecewise import Abs, Cases, Maximum, MaxOver
from rsvm_sym.language.printing import pieces
from rsvm_sym.language.printing.marks import Marks
from rsvm_sym.language.printing.matrices import matrix_piece
from rsvm_sym.language.printing.names import Names
from rsvm_sym.language.printing.notation import Notation
from rsvm_sym.language.printing.pieces import Level, Piece
from rsvm_sym.language.printing.textbook import as_one_array, over_its_subset
from rsvm_sym.language.shorthand import Shorthand
from rsvm_sym.language.sizes import Dim, form_of_size, written
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.symmetry import outer_factors
from rsvm_sym.language.uncertainty import Uncertain, WorstCase


def _is_minimum(node: Node) -> bool:
    """Whether this is max(−a, −b), which is how −min(a, b) is stored."""
    if not isinstance(node, Maximum | MaxOver):
        return False
    terms = [node.body] if isinstance(node, MaxOver) else node.args
    return all(isinstance(t, Constant) or split_coefficient(t)[0] < 0 for t in terms)


def _range_is_evident(index: Index, scope: Iterable[Node]) -> bool:
    """Whether the index is used, and only as a subscript, so that its range goes without saying."""
    uses = [
        isinstance(part, Entry) and part.index == index
        for node in scope
        for part in node.walk()
        if index in part.args and part.bound_index != index
    ]
    return bool(uses) and all(uses)


class Formulas:
    """Lays out expressions, and remembers the definitions that they use."""

    def __init__(
        self, notation: Notation, nodes: Iterable[Node] = (), marks: Marks | None = None
    ) -> None:
        self.notation = notation
        self.names = Names(notation, nodes, marks)
        self._definitions: dict[tuple[str, int], Named | Uncertain] = {}
        self._scope: list[tuple[Index, str]] = []
        self._worst_cases: list[Uncertain] = []
        # Whether an entry that may be off its axis has been laid out.
        self._pads = False

    def piece(self, node: Node) -> Piece:
        """The layout of any node."""
        notation = self.notation
        match node:
            case Constant():
                return pieces.number(notation, node.value)
            case Index():
                name = dict(self._scope).get(node, node.name)
                return Piece(self.names.spell(name))
            case Symbol() | Dim() | Named() | Entry() | Lookup():
                return self._entry(node)
            case Plus():
                whole = as_one_array(node)
                return self._sum(node.args) if whole is node else self.piece(whole)
            case Times() | Power() | Maximum() | MaxOver():
                negative, magnitude = self._term(node)
                return pieces.negated(notation, magnitude) if negative else magnitude
            case Sum():
                return self._reduction("sum", node)
            case Dot():
                return self._dot(node.left, node.right)
            case Transpose():
                return Piece(
                    notation.form("transpose", self.within(node.args[0], Level.ATOM)), Level.POWER
                )
            case Application() if node.atom.brackets:
                fenced = notation.form(node.atom.brackets, self.within(node.operand))
                scripts = [self.within(parameter) for parameter in node.parameters]
                if own := node.atom.subscript:
                    scripts += [notation.signs["star"] if own == "*" else notation.identifier(own)]
                return Piece(notation.scripts(fenced, scripts) if scripts else fenced)
            case Abs():
                if any(isinstance(part, Abs) for part in node.args[0].walk()):
                    # |a |b| c| has two readings.
                    return self.call("abs", node.args)
                return Piece(notation.form("abs", self.within(node.args[0])))
            case DualExponent():
                return self.call("dual", node.args)
            case Application():
                return self.call(node.atom.name, node.args, node.atom.latex)
            case OfAClass():
                name = self.abstract_name(node.name, node.tables[0])
                name = notation.signs["nabla"] * isinstance(node, AbstractGradient) + name
                if node.kind == "support":
                    name = notation.scripts(notation.function("support"), [name])
                return Piece(notation.form("call", name, self.within(node.operand)))
            case Vector():
                entries = self.listed(node.args) + notation.signs["tight comma"] * (
                    len(node.args) == 1
                )
                return Piece(notation.form("brackets", entries))
            case Shorthand() | Inverse():
                return matrix_piece(self, node)
            case Stack() if outer_factors(node):
                return matrix_piece(self, node)
            case Stack():
                with self.binding([node.bound_index]):
                    over = self.ranges([node.bound_index], [node.body])[0]
                    inside = self.within(node.body) + notation.words(" for each ") + over
                return Piece(notation.form("square brackets", inside))
            case Cases():
                return self._cases(node)
            case OfKnownSign():
                return self.piece(node.body)
            case Provided():
                conditions = [self.within(c, Level.RELATION) for c in node.conditions]
                proviso = notation.words(", provided ") + notation.words(" and ").join(conditions)
                return Piece(self.within(node.body) + proviso, Level.CLAUSE)
            case WorstCase():
                return self._worst_case(*node.args)
            case Computed():
                return self.call(type(node).__name__, node.args)
        raise unknown(node, "the printer")

    def within(self, node: Node, level: Level = Level.SUM) -> str:
        """The node, bracketed if it binds less tightly than `level`."""
        return pieces.at_least(self.notation, self.piece(node), level).text

    def listed(self, nodes: Iterable[Node]) -> str:
        """The nodes with commas between them."""
        return self.notation.join(",", [self.within(node) for node in nodes])

    def call(self, name: str, operands: Iterable[Node], latex: str | None = None) -> Piece:
        """name(operands)."""
        function = self.notation.function(name, latex)
        return Piece(self.notation.form("call", function, self.listed(operands)))

    def abstract_name(self, name: str, table: Expression) -> str:
        """An abstract function or set, with the index that picks it from its family."""
        return self.names.spell(name, [self.within(p) for p in root_and_positions(table)[1]])

    def norm(self, inside: str, order: Expression) -> str:
        """‖inside‖ of this order."""
        return self.notation.scripts(self.notation.form("norm", inside), [self.within(order)])

    @contextmanager
    def binding(self, indices: Sequence[Index]) -> Iterator[None]:
        """Bring indices into scope, each under a name that hides no other."""
        outside = len(self._scope)
        for index in indices:
            taken = [name for _, name in self._scope]
            self._scope.append((index, self.names.index_name(index, taken)))
        try:
            yield
        finally:
            del self._scope[outside:]

    def ranges(self, indices: Sequence[Index], scope: Sequence[Node]) -> list[str]:
        """Each index, as 0 ≤ i < m unless the arrays that it subscripts show its range."""
        signs = self.notation.signs
        spelt = []
        for index in indices:
            text = self.within(index)
            if index in scope or not _range_is_evident(index, scope):
                size = written(form_of_size(index.size))
                text = self.notation.number("0") + signs["<="] + text + signs["<"]
                text += self.within(size)
            spelt.append(text)
        return spelt

    def _entry(self, node: Any) -> Piece:
        root, steps = subscripts_of(node)
        positions = [step.args[1] for step in steps]
        self._pads |= any(isinstance(step, Lookup) and step.is_padded for step in steps)
        notation, subscripts = self.notation, [self.within(position) for position in positions]
        # β[0] is an entry of β, and β₀ is a symbol of its own.
        lowered = all(position.free_indices for position in positions)
        if isinstance(root, Symbol) and root.role == "argument":
            base, lowered = Piece(notation.signs["placeholder"]), False
        elif isinstance(root, Symbol | Dim | Named):
            self._remember(root)
            own = [self.within(i) for i in root.free_indices] if isinstance(root, Named) else []
            if not self.names.takes_subscripts(root.name):
                own, subscripts, lowered = [], own + subscripts, False
            marks = self.names.marks(root)
            text = self.names.spell(root.name, own + subscripts if lowered else own, marks)
            base = Piece(text, Level.POWER if marks else Level.ATOM)
            if lowered:
                return base
        else:
            base = Piece(notation.form("brackets", self.piece(root).text))
        if not subscripts:
            return base
        if lowered:
            return Piece(notation.scripts(base.text, subscripts))
        return Piece(base.text + notation.form("square brackets", notation.join(",", subscripts)))

    def _remember(self, leaf: Node) -> None:
        if isinstance(leaf, Named | Uncertain) and leaf not in self._worst_cases:
            self._definitions.setdefault((leaf.name, self.names.shared.primes(leaf)), leaf)

    def _sum(self, terms: Sequence[Expression]) -> Piece:
        signs, text = self.notation.signs, ""
        for term in terms:
            negative, magnitude = self._term(term)
            sign = signs["-" if negative else "+"] if text else signs["negative"] * negative
            text += sign + pieces.at_least(self.notation, magnitude, Level.OPERATOR).text
        return Piece(text, Level.SUM)

    def _term(self, term: Expression) -> tuple[bool, Piece]:
        """Whether the term has a minus sign, and the rest of it."""
        coefficient, rest = split_coefficient(term)
        factors = () if rest == ONE else rest.args if isinstance(rest, Times) else (rest,)
        above: list[tuple[Expression, Piece]] = []
        below: list[tuple[Expression, Piece]] = []
        for factor in factors:
            if isinstance(factor, Power):
                degree = factor.exponent
                # 1/A would read as the inverse of a matrix.
                if isinstance(degree, Constant) and degree.value < 0 and len(factor.shape) < 2:
                    below.append((factor, self._power(factor.base, -degree)))
                else:
                    above.append((factor, self._power(factor.base, degree)))
            elif isinstance(factor, Maximum | MaxOver):
                smallest = _is_minimum(factor) and (coefficient < 0 or isinstance(factor, MaxOver))
                coefficient *= -1 if smallest else 1
                above.append((factor, self._extremum(factor, smallest)))
            else:
                above.append((factor, self.piece(factor)))
        notation = self.notation
        top, bottom = pieces.numerals(notation, abs(coefficient))
        if bottom and above and not below and notation.stacks_fractions:
            top, bottom = [pieces.quotient(notation, top, bottom)], []
        top, bottom = top + self._entrywise(above), bottom + self._entrywise(below)
        return coefficient < 0, pieces.quotient(notation, top, bottom)

    def _entrywise(self, factors: Sequence[tuple[Expression, Piece]]) -> list[Piece]:
        """The factors, with those that are arrays joined by ⊙."""
        arrays = [piece for factor, piece in factors if factor.shape]
        if len(arrays) < 2:
            return [piece for _, piece in factors]
        parts = [pieces.at_least(self.notation, piece, Level.POWER).text for piece in arrays]
        joined = Piece(self.notation.join("entrywise", parts), Level.PRODUCT)
        return [*(piece for factor, piece in factors if not factor.shape), joined]

    def _power(self, base: Expression, exponent: Expression) -> Piece:
        notation = self.notation
        if exponent == ONE:
            return self.piece(base)
        if exponent == constant(Fraction(1, 2)) and len(base.shape) < 2:
            return Piece(notation.form("root", self.within(base)), Level.POWER)
        lower = pieces.at_least(notation, self.piece(base), Level.ATOM)
        upper = self.within(exponent)
        if base.shape:
            upper = notation.signs["each entry"] + self.within(exponent, Level.ATOM)
        return Piece(notation.power(lower.text, upper), Level.POWER, lower.numeral)

    def _extremum(self, node: Maximum | MaxOver, smallest: bool) -> Piece:
        sign = "min" if smallest else "max"
        if isinstance(node, MaxOver):
            return self._reduction(sign, node)
        return self.call(sign, [-operand if smallest else operand for operand in node.args])

    def _reduction(self, sign: str, node: Reduction) -> Piece:
        indices, where = [node.bound_index], node.where
        body = -node.body if sign == "min" else node.body
        while type(body) is type(node) and where == TRUE and sign != "min":
            if body.bound_index in indices:
                break
            indices, where, body = [*indices, body.bound_index], body.where, body.body
        body, where = over_its_subset(body, where) if sign == "sum" else (body, where)
        with self.binding(indices):
            below = self.ranges(indices, [body, where])
            if where != TRUE:
                below[-1] += self.notation.signs[":"] + self.within(where, Level.CONNECTIVE)
            text = self.notation.operator(sign, below, self.within(body, Level.OPERATOR))
        return Piece(text, Level.OPERATOR)

    def _worst_case(self, body: Expression, delta: Uncertain) -> Piece:
        self._worst_cases.append(delta)
        over = self.within(delta) + self.notation.signs["in"] + self.within(delta.args[0])
        # Not "max": where a problem gains from a large value, the worst is the smallest.
        text = self.notation.operator("worst", [over], self.within(body, Level.OPERATOR))
        self._worst_cases.pop()
        return Piece(text, Level.OPERATOR)

    def _dot(self, left: Expression, right: Expression) -> Piece:
        if len(left.shape) == len(right.shape) == 1:
            return Piece(self.notation.form("angles", self.listed([left, right])))
        if len(left.shape) == 1:
            left, right = right.T, left
        # Vectors are columns, and so products of matrices associate.
        factors = [
            self.within(side, Level.PRODUCT if isinstance(side, Dot) else Level.POWER)
            for side in (left, right)
        ]
        return Piece(self.notation.join("times", factors), Level.PRODUCT)

    def _cases(self, node: Expression) -> Piece:
        branches = []
        while isinstance(node, Cases):
            branches.append((self.within(node.then), self.within(node.condition, Level.CONNECTIVE)))
            node = node.otherwise
        text = self.notation.cases(branches, self.within(node))
        # A brace on the left alone does not show where the cases end.
        return Piece(text, Level.OPERATOR if self.notation.stacks_fractions else Level.ATOM)
