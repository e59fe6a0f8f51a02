"""LaTeX's tokens, and the expansion of the author's macros. No TeX is run."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rsvm_sym.errors import LimitError

DEEPEST_MACRO = 50
MOST_EXPANDED_TOKENS = 1_000_000

_VERBATIM = "verbatim|Verbatim|lstlisting|minted|comment|tikzpicture|filecontents"
_TOKEN = re.compile(
    rf"\\begin\{{({_VERBATIM})\*?\}}.*?(?:\\end\{{\1\*?\}}|\Z)|\\verb\*?([^\w\s])[^\n]*?\2"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|(%[^\n\0]*(?:\0|\n[ \t]*(?=[^\s]))?|\\[A-Za-z]+|\\.|[A-Za-z]+|\s+|#\d|.)",
    re.DOTALL,
)
_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
# A macro that programs TeX is left as it stands, and so a formula that uses it is not read.
_PROGRAMMING = re.compile(r"\\(if(?!f$).*|csname|expandafter|futurelet|[egx]?def|let|@)$|@")
_PRIMITIVE = -1


class Lexeme(NamedTuple):
    """A token, where it stands, and how many macros deep it was made."""

    text: str
    path: str
    line: int
    depth: int = 0


class Macro(NamedTuple):
    body: tuple[Lexeme, ...]
    arguments: int = 0
    default: tuple[Lexeme, ...] | None = None
    takes_star: bool = False


def lexemes(text: str, path: str, lines: Sequence[int] = ()) -> list[Lexeme]:
    """The tokens of a text, without verbatim blocks. `lines` renumbers its lines."""
    found, line = [], 0
    for match in _TOKEN.finditer(text):
        if match[3]:
            found.append(Lexeme(match[3], path, lines[line] if lines else line + 1))
        line += match[0].count("\n")
    return found


def joined(tokens: Sequence[Lexeme]) -> str:
    """The tokens as text, in which no command runs into the letters after it."""
    return "".join(t.text + " " * (t.text[0] == "\\" and t.text[-1].isalpha()) for t in tokens)


class Expander:
    """Yields tokens with the macros expanded. `include` reads a file that a command names."""

    def __init__(self, include: Callable[[Lexeme, str], list[Lexeme]] | None = None) -> None:
        self.macros: dict[str, Macro] = {}
        self._include, self._made = include, 0
        self._pending: list[Lexeme] = []

    def expanded(self, tokens: Sequence[Lexeme]) -> Iterator[Lexeme]:
        pending = self._pending = list(reversed(tokens))
        while pending:
            token = pending.pop()
            if token.text[0] != "\\" or token.depth == _PRIMITIVE:
                yield token
            elif token.text in self.macros:
                self._expand(token, self.macros[token.text])
            elif token.text in (r"\begin", r"\end"):
                name = joined(self._argument())
                if macro := self.macros.get(f"{token.text}{{{name}}}"):
                    self._expand(token, macro)
                else:
                    yield token._replace(text=f"{token.text}{{{name}}}")
            elif not self._obeyed(token):
                yield token

    def _obeyed(self, token: Lexeme) -> bool:
        """Whether the token defines a macro, includes a file or hides text, which is then done."""
        command = token.text
        if command in _COMMANDS:
            self._takes("*")
            name, macro = joined(self._argument()).strip(), self._definition()
            if command != r"\providecommand" or name not in self.macros:
                self._define(name, macro)
        elif command in (r"\newenvironment", r"\renewenvironment"):
            name, opening, closing = joined(self._argument()), self._definition(), self._argument()
            self._define(rf"\begin{{{name}}}", opening)
            self._define(rf"\end{{{name}}}", Macro(closing))
        elif command in (r"\def", r"\gdef", r"\edef"):
            name, pattern = joined(self._argument()).strip(), ""
            while self._pending and self._pending[-1].text != "{":
                pattern += self._pending.pop().text.strip()
            body, is_plain = self._argument(), re.fullmatch(r"(#\d)*", pattern)
            self._define(name, Macro(body, len(pattern) // 2) if is_plain else None)
        elif command == r"\let":
            name = joined(self._argument()).strip()
            self._takes("=")
            old = tuple(t._replace(depth=_PRIMITIVE) for t in self._argument())
            self._define(name, self.macros.get(joined(old).strip(), Macro(old)))
        elif command == r"\DeclareMathOperator":
            self._takes("*")
            name = joined(self._argument()).strip()
            text = rf"\operatorname{{{joined(self._argument())}}}"
            self._define(name, Macro(tuple(lexemes(text, token.path))))
        elif command == r"\DeclarePairedDelimiter":
            name, left, right = joined(self._argument()).strip(), self._argument(), self._argument()
            self._define(name, Macro((*left, token._replace(text="#2"), *right), 2, (), True))
        elif command == r"\iffalse":
            self._skip_branch()
        elif command in (r"\input", r"\include", r"\subfile", r"\usepackage") and self._include:
            self._optional()
            self._pending += reversed(self._include(token, self._file_name()))
        else:
            return False
        return True

    def _define(self, name: str, macro: Macro | None) -> None:
        if macro is None or any(_PROGRAMMING.match(token.text) for token in macro.body):
            # It must not keep an earlier meaning, nor take the usual one of its name.
            macro = Macro((Lexeme(name if "{" in name else name + "Macro", "", 0, _PRIMITIVE),))
        self.macros[name] = macro

    def _definition(self) -> Macro | None:
        count, default = joined(self._optional() or ()).strip(), self._optional()
        body = self._argument()
        return Macro(body, int(count or 0), default) if re.fullmatch("[0-9]?", count) else None

    def _expand(self, call: Lexeme, macro: Macro) -> None:
        if macro.takes_star:
            self._takes("*")
        values = []
        if macro.default is not None:
            given = self._optional()
            values.append(macro.default if given is None else given)
        values += [self._argument() for _ in range(macro.arguments - len(values))]
        slots = {f"#{number}": value for number, value in enumerate(values, 1)}
        made = [part for token in macro.body for part in slots.get(token.text, (token,))]
        self._made += len(made) + 1
        if call.depth >= DEEPEST_MACRO or self._made > MOST_EXPANDED_TOKENS:
            raise LimitError(
                f"the macro {call.text} at {call.path}:{call.line} does not end within "
                f"{DEEPEST_MACRO} levels and {MOST_EXPANDED_TOKENS:,} tokens. Define it without "
                "recursion."
            )
        self._pending += [
            Lexeme(t.text, call.path, call.line, t.depth if t.depth < 0 else call.depth + 1)
            for t in reversed(made)
        ]

    def _takes(self, text: str) -> bool:
        pending, ahead = self._pending, 1
        while ahead <= len(pending) and _is_blank(pending[-ahead]):
            ahead += 1
        if is_there := ahead <= len(pending) and pending[-ahead].text == text:
            del pending[-ahead:]
        return is_there

    def _until(self, closing: str) -> tuple[Lexeme, ...]:
        found, depth = [], 0
        while self._pending and ((token := self._pending.pop()).text != closing or depth):
            depth += (token.text == "{") - (token.text == "}")
            if token.text[0] != "%" or "rsvm:" in token.text:
                found.append(token)
        return tuple(found)

    def _optional(self) -> tuple[Lexeme, ...] | None:
        return self._until("]") if self._takes("[") else None

    def _argument(self) -> tuple[Lexeme, ...]:
        if self._takes("{"):
            return self._until("}")
        while self._pending and _is_blank(self._pending[-1]):
            self._pending.pop()
        if not self._pending:
            return ()
        token = self._pending.pop()
        if token.text.isalpha() and len(token.text) > 1:
            self._pending.append(token._replace(text=token.text[1:]))
            token = token._replace(text=token.text[0])
        return (token,)

    def _file_name(self) -> str:
        if self._takes("{"):
            return joined(self._until("}")).strip()
        name = ""
        while self._pending and not (name and _is_blank(self._pending[-1])):
            name += self._pending.pop().text.strip()
        return name

    def _skip_branch(self) -> None:
        depth = 0
        while self._pending:
            text = self._pending.pop().text
            if text in (r"\fi", r"\else") and not depth:
                return
            opens = text.startswith(r"\if") and text not in (r"\iff", r"\ifthenelse")
            depth += opens - (text == r"\fi")


def _is_blank(token: Lexeme) -> bool:
    return token.text.isspace() or (token.text[0] == "%" and "rsvm:" not in token.text)
