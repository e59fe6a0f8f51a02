"""Tokens to a tree. Whether f(x) is a call and x_i an entry is left for the declarations."""

from collections.abc import Sequence

from rsvm_sym.documents.parsing.syntax import NOTHING, Syntax, UnreadError, node, number
from rsvm_sym.documents.parsing.tokens import (
    CELL,
    COMPOSITIONS,
    FUNCTIONS,
    LAYOUT,
    RELATIONS,
    ROW,
    Letter,
)

DEEPEST_BRACKETS = 30
_MOST_DIGITS = 30
# Marks the f(x) of log f(x), which is ambiguous unless f is a function.
MUST_BE_A_CALL = "call"
CLOSING = {"(": ")", "[": "]", "\\{": "\\}", "{": "}", "⟨": "⟩", "⟦": "⟧", "⦃": "⦄"}
_BIG = {"∑": "sum", "@max": "max", "@min": "min", "@argmin": "argmin", "@argmax": "argmax"}
_LEAVES = {"@ones": "ones", "…": "dots", "∞": "infinity"}
_STARTS = {*CLOSING, *_BIG, *_LEAVES, r"\frac", "∇", "∂", *(f"@{name}" for name in FUNCTIONS)}
_MARKS = {"*": "star", "+": "plus", "-": "minus", "⊤": "T", "'": "prime"}


def split(tokens: Sequence[str], *separators: str) -> list[list[str]]:
    """The parts between those separators that are outside all brackets."""
    parts, depth = [list[str]()], 0
    for token in tokens:
        depth += (token in CLOSING) - (token in CLOSING.values())
        if token in separators and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def spelt(tokens: Sequence[str]) -> str:
    """Tokens, for a message."""
    shown = (getattr(t, "written", t.lstrip("@")) for t in tokens if t not in LAYOUT)
    return " ".join(shown)[:60]


def parse(tokens: Sequence[str], depth: int = 0) -> Syntax:
    """One expression, or a chain of relations."""
    parser = _Parser(tokens, depth)
    tree = parser.chain()
    if parser.ahead():
        raise parser.stuck()
    return tree


class _Parser:
    def __init__(self, tokens: Sequence[str], depth: int) -> None:
        self.tokens, self.depth, self.at = tokens, depth, 0
        self.bars: list[str] = []

    def ahead(self) -> str:
        while self.at < len(self.tokens) and self.tokens[self.at] in LAYOUT:
            self.at += 1
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def take(self, *choices: str) -> str:
        token = self.ahead()
        if not token or (choices and token not in choices):
            return ""
        self.at += 1
        return token

    def stuck(self) -> UnreadError:
        if (token := self.ahead()).startswith("\\") and token[1:].isalpha():
            return UnreadError(f"{token} is not known")
        rest = spelt(self.tokens[self.at :])
        return UnreadError(f"the reader stops at `{rest}`" if rest else "a formula ends too soon")

    def inside(self, opening: str) -> Sequence[str]:
        """The tokens up to the bracket that closes the one just taken."""
        start, depth = self.at, 1
        for end in range(start, len(self.tokens)):
            token = self.tokens[end]
            depth += (token in CLOSING) - (token in CLOSING.values())
            if not depth and (token == CLOSING[opening] or {opening, token} <= set("([])")):
                self.at = end + 1
                return self.tokens[start:end]
            if not depth:
                break
        raise UnreadError(f"a bracket {opening} is not closed")

    def braced(self) -> Sequence[str]:
        if not self.take("{"):
            raise self.stuck()
        return self.inside("{")

    def part(self, tokens: Sequence[str]) -> Syntax:
        return parse(tokens, self.depth + 1)

    def listed(self, tokens: Sequence[str]) -> tuple[Syntax, ...]:
        return tuple(self.part(p) for p in split(tokens, ",", ";") if set(p) - set(LAYOUT))

    def chain(self) -> Syntax:
        sides, signs = [self.sum()], []
        while sign := self.take(*RELATIONS):
            signs.append(sign)
            sides.append(self.sum())
        return node("chain", *sides, text=" ".join(signs)) if signs else sides[0]

    def sum(self) -> Syntax:
        terms: list[Syntax] = []
        while (sign := self.take("+", "-")) or not terms:
            term = self.term()
            terms.append(node("neg", term) if sign == "-" else term)
        return node("add", *terms) if len(terms) > 1 else terms[0]

    def term(self) -> Syntax:
        self.depth += 1
        if self.depth > DEEPEST_BRACKETS:
            raise UnreadError(f"it is nested more than {DEEPEST_BRACKETS} deep")
        if self.take("-"):
            tree = node("neg", self.term())
        else:
            tree = self.product()
            if sign := self.take("·", "*", "×", "•", "⊙"):
                tree = node("infix", tree, self.term(), text=sign)
        self.depth -= 1
        return tree

    def starts_a_factor(self) -> bool:
        token = self.ahead()
        if token in ("|", "‖"):
            return self.bars[-1:] != [token]
        return isinstance(token, Letter) or token in _STARTS or _is_digit(token)

    def product(self) -> Syntax:
        factors = [self.factor()]
        while self.starts_a_factor() or self.ahead() == "/":
            factors.append(node("slash", self.factor()) if self.take("/") else self.factor())
            if len(factors) > 3 * DEEPEST_BRACKETS:
                raise UnreadError("a product has too many factors")
        return node("mul", *factors) if len(factors) > 1 else factors[0]

    def factor(self) -> Syntax:
        tree = self.primary()
        for _ in range(DEEPEST_BRACKETS):
            if self.take("'"):
                tree = node("sup", tree, Syntax("mark", text="prime"))
            elif sign := self.take("^", "_"):
                script = self.script(self.braced())
                if sign == "_" and tree.op == "sup":
                    # x^T_i and x_i^T look the same.
                    tree = node("sup", node("sub", tree.args[0], script), tree.args[1])
                else:
                    tree = node("sup" if sign == "^" else "sub", tree, script)
            else:
                break
        return tree

    def script(self, tokens: Sequence[str]) -> Syntax:
        shown = [token for token in tokens if token not in LAYOUT]
        if len(shown) == 1 and shown[0] in _MARKS:
            return Syntax("mark", text=_MARKS[shown[0]])
        if shown in (["+", "+"], ["-", "⊤"]):
            return Syntax("mark", text="plusplus" if shown[0] == "+" else "inverseT")
        if len(shown) == 1 and shown[0].startswith("@") and shown[0][1:].isascii():
            return Syntax("mark", text=shown[0][1:])
        if shown[:1] in ([">="], [">"]) and shown[1:] == ["0"]:
            return Syntax("mark", text="plus" if shown[0] == ">=" else "plusplus")
        if shown[:1] == ["⊙"]:
            return node("entrywise", self.part(shown[1:]))
        parts = self.listed(shown)
        return parts[0] if len(parts) == 1 else node("list", *parts)

    def primary(self) -> Syntax:
        token = self.ahead()
        if _is_digit(token) or token == ".":
            return self.numeral()
        if not (isinstance(token, Letter) or token in _STARTS or token in ("|", "‖")):
            raise self.stuck()
        self.at += 1
        if isinstance(token, Letter):
            return Syntax("sym", (), str(token), token.written)
        if token in _LEAVES:
            return node(_LEAVES[token])
        if token in ("|", "‖"):
            self.bars.append(token)
            body = self.sum()
            if not self.take(self.bars.pop()):
                raise self.stuck()
            return node("abs" if token == "|" else "norm", body)
        if token == r"\frac":
            return self.fraction(self.braced(), self.braced())
        if token in CLOSING:
            return self.bracket(token, self.inside(token))
        if token in _BIG:
            return self.big(_BIG[token])
        if token in ("∇", "∂"):
            order = self.script(self.braced()) if self.take("^") else None
            over = self.script(self.braced()) if self.take("_") else NOTHING
            if order is not None and token == "∇":
                return node("higher derivative", over, self.term())
            if order is not None:
                raise UnreadError("a higher derivative is not read")
            if token == "∂" and over == NOTHING:
                raise UnreadError("a subdifferential is not read")
            return node("gradient", over, self.term())
        return self.function(token[1:])

    def numeral(self) -> Syntax:
        digits = ""
        while self.at < len(self.tokens) and (
            _is_digit(token := self.tokens[self.at]) or token == "."
        ):
            digits, self.at = digits + token, self.at + 1
        if digits.count(".") > 1 or digits == "." or len(digits) > _MOST_DIGITS:
            raise UnreadError(f"{digits[:_MOST_DIGITS]} is not a number that can be read")
        return number(digits)

    def fraction(self, above: Sequence[str], below: Sequence[str]) -> Syntax:
        if above and below and above[0] == below[0] == "∂":
            function = self.part(above[1:]) if set(above[1:]) - set(LAYOUT) else self.term()
            return node("gradient", self.part(below[1:]), function)
        return node("div", self.part(above), self.part(below))

    def bracket(self, opening: str, inside: Sequence[str]) -> Syntax:
        if opening == "⟦":
            rows = [row for row in split(inside, ROW) if set(row) - set(LAYOUT)]
            cells = (node("list", *map(self.part, split(row, CELL))) for row in rows)
            return node("matrix", *cells)
        if opening == "⦃":
            return self.cases(inside)
        if opening == "[" and len(halves := split(inside, "@for")) == 2:
            return node("big", self.part(halves[1]), NOTHING, self.part(halves[0]), text="stack")
        parts = self.listed(inside)
        if opening == "⟨" and len(parts) != 2:
            raise UnreadError("an inner product needs two sides")
        if opening == "⟨":
            return node("inner", *parts)
        return node("group", *parts, text=opening + self.tokens[self.at - 1])

    def cases(self, inside: Sequence[str]) -> Syntax:
        parts = []
        for row in split(inside, ROW):
            if set(row) - set(LAYOUT):
                value, *rest = ([t for t in c if t not in LAYOUT] for c in split(row, CELL))
                guard = [t for cell in rest for t in cell if t not in ("@if", "@for")]
                is_last = guard in (["@otherwise"], ["@else"])
                parts += [NOTHING if is_last else self.part(guard), *self.listed(value)]
        return node("cases", *parts)

    def big(self, name: str) -> Syntax:
        """Its operands are what stands below it, what stands above it, and its first term."""
        below, above = list[Syntax](), NOTHING
        while sign := self.take("_", "^"):
            script = self.braced()
            if sign == "^":
                above = self.part(script)
                continue
            indices, *guards = split(script, ":")
            below += (part for row in split(_spaced_out(indices), ROW) for part in self.listed(row))
            below += (node("guard", self.part(guard)) for guard in guards)
        if name in ("max", "min") and not below:
            return self.function(name)
        return node("big", node("list", *below), above, self.term(), text=name)

    def function(self, name: str) -> Syntax:
        for (outer, inner), both in COMPOSITIONS.items():
            if name == outer and self.take(f"@{inner}"):
                name = both
        if self.ahead() in ("_", "^"):
            raise UnreadError(f"{name} with a subscript or a power is not read")
        if opening := self.take("(", "[", "\\{"):
            return node("call", *self.listed(self.inside(opening)), text=name)
        self.depth += 1
        if self.depth > DEEPEST_BRACKETS:
            raise UnreadError(f"it is nested more than {DEEPEST_BRACKETS} deep")
        operand = self.product() if name in ("tr", "trace") else self.factor()
        if operand.op in ("sym", "sub") and self.take("("):
            operand = node("mul", operand, self.bracket("(", self.inside("(")), text=MUST_BE_A_CALL)
        self.depth -= 1
        if self.starts_a_factor() or self.ahead() == "/":
            raise UnreadError(f"it is not clear where the argument of {name} ends")
        return node("call", operand, text=name)


def _is_digit(token: str) -> bool:
    return len(token) == 1 and token in "0123456789"


def _spaced_out(tokens: Sequence[str]) -> list[str]:
    """With commas around the dots, which 1 … n and 1, … n lack."""
    return [part for token in tokens for part in ((",", "…", ",") if token == "…" else (token,))]
